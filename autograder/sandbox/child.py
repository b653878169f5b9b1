"""The process that runs one job. It is told the inputs, and never what to expect.

It appends one JSON line to the replies file for each event: ["enforced", names], ["loading",
block], ["outcome", outcome] or ["stopped", file, line]. An empty line is a sign of life.
"""

import __future__

import json
import os
import signal
import sys
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NoReturn

import numpy as np

from autograder.sandbox.call import Error, InputCalled, Outcome, call, describe, unattended
from autograder.sandbox.guard import Guard
from autograder.sandbox.process import JOB, REPLIES
from autograder.values import Json

Reply = Callable[..., None]


def run_job(guard: Guard, once_confined: Callable[[], None] = lambda: None) -> NoReturn:
    try:
        job = json.loads(Path(JOB).read_bytes())
        replies = os.open(REPLIES, os.O_WRONLY | os.O_APPEND)

        def reply(*event: object) -> None:
            os.write(replies, json.dumps(event).encode() + b"\n")

        def stopped(_: int, frame: FrameType | None) -> None:
            for outer, line in traceback.walk_stack(frame):
                if outer.f_code.co_filename.startswith("<block "):
                    reply("stopped", outer.f_code.co_filename, line)
                    break
            os._exit(1)

        signal.signal(signal.SIGTERM, stopped)
        # A large library may take longer to import than a call is given.
        reply("enforced", guard.confine(on_import=lambda: os.write(replies, b"\n")))
        once_confined()
        sys.dont_write_bytecode = True
        sys.path.append(str(Path.cwd()))
        compiled: dict[int, CodeType] = {}
        for trial in job["trials"]:
            _run_trial(trial, job["blocks"], compiled, reply)
    finally:
        os._exit(0)


def _run_trial(trial: Json, blocks: Json, compiled: dict[int, CodeType], reply: Reply) -> None:
    # A notebook always has these, even when its set-up cell has been deleted.
    namespace: dict[str, Any] = {"__name__": "__main__", "np": np, "display": print}
    failed: dict[str, Error] = {}
    waiting = trial["blocks"]
    for _ in range(2):  # a block may need one that comes after it
        failed, again = {}, []
        for index in waiting:
            text, binds = blocks[str(index)]
            reply("loading", index)
            with unattended(namespace):
                try:
                    if index not in compiled:
                        flags = __future__.annotations.compiler_flag
                        compiled[index] = compile(text, f"<block {index}>", "exec", flags)
                    exec(compiled[index], namespace)
                except (Exception, SystemExit, InputCalled) as raised:
                    failed |= dict.fromkeys(binds, describe(raised, namespace))
                    again.append(index)
        waiting = again
    reply("loading", None)

    name = trial["function"]
    for arguments in trial["calls"]:
        if name in namespace:
            outcome = call(namespace[name], arguments, namespace)
        else:
            outcome = Outcome(error=Error("NameError", f"name '{name}' is not defined"))
        if outcome.error and outcome.error.type == "NameError":
            causes = (error for lost, error in failed.items() if f"'{lost}'" in outcome.error.text)
            outcome = replace(outcome, error=next(causes, outcome.error))
        reply("outcome", outcome.to_json())

"""The process that runs a student's jobs. It is told the inputs, and never what to expect.

It appends one JSON line to the replies file for each event: ["enforced", names], ["loading",
block], ["importing"], ["imported"], ["outcome", outcome], ["turns", count] or ["stopped",
outcome]. An empty line is a sign of life.
"""

import builtins
import io
import json
import os
import pickle
import re
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from operator import length_hint
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

import numpy as np

from autograder.sandbox.call import (
    BLOCK,
    CAUGHT,
    Endless,
    Error,
    Outcome,
    call,
    student_frames,
    unattended,
)
from autograder.sandbox.guard import Guard
from autograder.sandbox.instruments import compiled
from autograder.sandbox.libraries import StandIn
from autograder.sandbox.loading import Loader, Namespace
from autograder.sandbox.loops import HIDDEN_STATE
from autograder.sandbox.process import JOB, MACHINE_FAILED, REPLIES
from autograder.submission.syntax import without_comments
from autograder.values import NOTHING, Array, Json, as_array

DEEPEST_RECURSION = 5_000  # a recursive descent goes one level down for each step
MOST_SEEN = 20_000  # numbers
MOST_TRACED = 5_000  # values in one call on a small input, after which a loop is given up
MAY_HOLD_NUMBERS = float, int, list, np.ndarray, np.number
NEEDS_LENIENCY = re.compile(r"converted to one number|element with a sequence|\bptp\b")
RAISED = Outcome(error=Error("raised")).to_json()


class _Replies:
    """The file that the grader reads. Each job has a new one."""

    def __init__(self) -> None:
        self.file = os.open(REPLIES, os.O_WRONLY | os.O_APPEND)

    def renew(self) -> None:
        os.close(self.file)
        self.file = os.open(REPLIES, os.O_WRONLY | os.O_APPEND)

    def write(self, line: bytes = b"\n") -> None:
        with suppress(OSError):
            if os.write(self.file, line) == len(line):
                return
        os._exit(MACHINE_FAILED)  # the disk is full

    def __call__(self, *event: object) -> None:
        self.write(json.dumps(event).encode() + b"\n")


def run_jobs(
    guard: Guard,
    *,
    once_confined: Callable[[], None] = lambda: None,
    has_next: Callable[[], bool] = lambda: False,
) -> NoReturn:
    try:
        reply = _Replies()
        enforced = guard.confine(on_import=reply.write)
        once_confined()
        loader = Loader(reply)
        while True:
            sys.setrecursionlimit(DEEPEST_RECURSION)
            job = pickle.loads(Path(JOB).read_bytes())
            reply("enforced", enforced)
            loader.take(job)
            for trial in job["trials"]:
                with unattended() as printed:
                    calls = _Calls(loader, trial, printed)
                    signal.signal(signal.SIGTERM, calls.stopped)
                    calls.try_edits() if trial["edits"] else calls.run()
            if not has_next():
                break
            reply.renew()
    finally:
        os._exit(0)


class _Calls:
    """One trial: a program, and the inputs to call its function on."""

    def __init__(self, loader: Loader, trial: Json, printed: io.StringIO) -> None:
        self.loader, self.trial, self.printed, self.reply = loader, trial, printed, loader.reply
        self.seen: dict[float, int] = {}
        self.traced = 0
        self.instruments = list(trial["instruments"])
        texts = (loader.blocks[number][0] for number in trial["blocks"])
        if not any(HIDDEN_STATE.search(without_comments(t)) for t in texts):
            self.instruments.append("watch")
        vars(builtins)["__seen__"] = self._see

    def run(self) -> None:
        namespace, outcome = self.loader.load(self.trial, self.instruments), Outcome()
        for arguments in self.trial["calls"]:
            is_endless = outcome.error and outcome.error.type == "timeout"
            if not is_endless or "trace" in self.instruments:
                outcome = self._outcome(namespace, arguments)
            if outcome.error and NEEDS_LENIENCY.search(outcome.error.text):
                self.instruments = [*{*self.instruments, "lenient"}]
                namespace = self.loader.load(self.trial, self.instruments)
                outcome = self._outcome(namespace, arguments)
            self.reply("outcome", outcome.to_json())

    def _outcome(self, namespace: Namespace, arguments: Json) -> Outcome:
        self.printed.truncate(self.printed.seek(0))
        self.seen, self.traced = {}, 0
        name, value, error = self.trial["function"], NOTHING, None
        changed: tuple[int, ...] = ()
        try:
            if name not in namespace:
                raise NameError(f"name '{name}' is not defined")
            value, changed = call(namespace[name], arguments)
        except CAUGHT as raised:
            error = self.loader.cause(raised)
        printed, lenient = self.printed.getvalue(), "lenient" in self.instruments
        return Outcome(value, error, changed, printed, tuple(self.seen.items()), lenient)

    def try_edits(self) -> None:
        """Call each edited program. Loops get a count of turns, the same on every machine."""
        trial, turns = self.trial, 0
        vars(builtins)["__other_turn__"] = iter(range(10**5)).__next__  # for loading
        loaded = self.loader.load(trial, ["count", *trial["instruments"]])
        loaded |= dict.fromkeys(("print", "display", "plt"), StandIn())
        time.sleep = StandIn()  # type: ignore[assignment]
        before, instruments = dict(loaded), ["count-rows", *trial["instruments"]]
        for edited, text in trial["edits"]:
            replies = [RAISED] * len(trial["calls"])
            with suppress(*CAUGHT):
                loaded.update(before)
                for number in trial["volatile"]:
                    code = self.loader.code(number) if number != edited else None
                    exec(code or compiled(text, f"{BLOCK}{number}>", instruments), loaded)
                for i, (arguments, most) in enumerate(
                    zip(trial["calls"], trial["turns"], strict=True)
                ):
                    # The functions that it calls are right, but may loop inside its own loops.
                    own, other = iter(range(most)), iter(range(10 * most))
                    vars(builtins).update(__turn__=own.__next__, __other_turn__=other.__next__)
                    try:
                        value, changed = call(loaded[trial["function"]], arguments)
                    finally:
                        turns += 11 * most - length_hint(own) - length_hint(other)
                    replies[i] = Outcome(value, None, changed).to_json()
            for each in replies:
                self.reply("outcome", each)
        self.reply("turns", turns)

    def _see(self, value: Any) -> Any:
        self.traced += 1
        if self.traced > MOST_TRACED:
            raise Endless
        if sys._getframe(1).f_code.co_filename in self.trial["traced"]:
            for part in value if isinstance(value, tuple) else [value]:
                if len(self.seen) < MOST_SEEN and isinstance(part, MAY_HOLD_NUMBERS):
                    with suppress(TypeError, ValueError, OverflowError):
                        self._note(as_array(part))
        return value

    def _note(self, numbers: Array) -> None:
        for number in numbers[np.isfinite(numbers)][:MOST_SEEN].tolist():
            self.seen[number] = min(numbers.size, self.seen.get(number, numbers.size))

    def stopped(self, _: int, frame: FrameType | None) -> None:
        frames = student_frames(reversed(list(traceback.walk_stack(frame))))
        outcome = Outcome(error=Error("timeout", "", frames), printed=self.printed.getvalue())
        self.reply("stopped", outcome.to_json())
        os._exit(1)

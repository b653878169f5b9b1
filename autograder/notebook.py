"""`check(f)`: the self-check of one function, in a notebook or a running script.

It marks the code that has been run so far exactly as `pytest` marks a saved file, in a process of
its own. So the verdict is the same, and an endless loop ends by itself.
"""

import atexit
import inspect
import linecache
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from html import escape
from pathlib import Path
from types import FrameType
from typing import Any

from autograder.marking.marker import mark
from autograder.result import Verdict
from autograder.sandbox.process import Sandbox
from autograder.selfcheck import sketch, terminal
from autograder.selfcheck.built_homework import BuiltHomework, homeworks_in, homeworks_near
from autograder.selfcheck.command import survive_any_console
from autograder.submission.code import Code
from autograder.submission.files import Submission
from autograder.values import show
from autograder.wording import Wording, engine_wording

COLOURS = {"passed": sketch.GREEN, "failed": sketch.RED}


@dataclass(frozen=True, repr=False)
class Points:
    """nbgrader scores a cell by its last value's repr, and gives full marks for a non-number."""

    score: float
    words: str

    def __repr__(self) -> str:
        return str(float(self.score))

    def _repr_html_(self) -> str:
        return f"<small>{escape(self.words)}</small>"


def check(function: Callable[..., object] | str, hint: bool = False) -> Points:
    """Check one exercise. With `hint=True`, also show the formula and look for the wrong line."""
    caller = sys._getframe(1)
    namespace = caller.f_globals
    # By the name it has in the notebook: a lambda or a decorated function has another of its own.
    names = [getattr(function, "__name__", str(function))]
    names[:0] = sorted((n for n in namespace if namespace[n] is function), key=names[0].__ne__)
    homework, name = _exercise_among(names, namespace)

    code = _code_run_so_far(caller, name, function)
    submission = Submission(Path.cwd() / name, code, (), homework.folder)
    try:
        result = mark(submission, homework.key, _sandbox(), only=[name], hint=hint, sketch=True)
    except KeyboardInterrupt:
        _sandbox().close()
        _sandbox.cache_clear()
        raise KeyboardInterrupt from None
    wording = homework.wording()
    if result.problem:
        raise RuntimeError(wording.say(result.problem))
    verdict = result.exercises[name]
    _show(name, verdict, wording, hint, "get_ipython" in namespace)
    points = wording("label.points", score=show(verdict.score), most=show(verdict.max_score))
    return Points(verdict.score, points)


@cache
def _sandbox() -> Sandbox:
    atexit.register((sandbox := Sandbox()).close)
    return sandbox


def _exercise_among(names: list[str], namespace: Mapping[str, Any]) -> tuple[BuiltHomework, str]:
    """Of two homeworks with such an exercise: the one in this folder, or else the one in use."""
    homeworks = (homeworks_in(Path.cwd()) or homeworks_near(Path.cwd())).values()
    found = [(h, n) for h in homeworks for n in names if n in h.key.exercises]
    if not found:
        wording = next((each.wording() for each in homeworks), engine_wording("en"))
        raise ValueError(wording("label.not-an-exercise"))
    said = "\n".join([*namespace.get("_ih", []), Path(namespace.get("__file__", "")).name])
    return max(found, key=lambda pair: said.count(pair[0].name))


def _code_run_so_far(caller: FrameType, name: str, function: object) -> Code:
    """IPython's cells as they were typed, or the running script down to this check."""
    file = caller.f_code.co_filename
    if shell := caller.f_globals.get("get_ipython", lambda: None)():
        cells = list(shell.history_manager.input_hist_raw)
        # Spyder and `%run` leave only a command in the history, and the code in a file.
        home = getattr(inspect.unwrap(function), "__code__", None) if callable(function) else None
        file = home.co_filename if home else ""
        if Path(file).is_file() and Path(file).resolve().parent == Path.cwd().resolve():
            cells.append(Path(file).read_text(encoding="utf-8-sig", errors="replace"))
    else:
        cells = ["".join(linecache.getlines(file)[: caller.f_lineno])]
    code = Code.of((None, cell) for cell in cells)
    blocks = [block for block in code.blocks if block.kind != "lesson"]
    # The cell that now holds a syntax error is, most likely, the one that held the function.
    if (defined := code.definitions(name)) and defined[-1].kind == "broken":
        blocks = [block for block in blocks if name not in block.binds or block is defined[-1]]
    return replace(code, blocks=tuple(blocks))


def _show(name: str, verdict: Verdict, wording: Wording, hint: bool, in_notebook: bool) -> None:
    how_to_hint = None if hint else f"check({name}, hint=True)"
    text = terminal.describe(name, verdict, wording, how_to_hint)
    if os.environ.get("NBGRADER_VALIDATING") and verdict.status != "passed":
        print(text, file=sys.stderr)  # `nbgrader validate` quotes standard error
    elif in_notebook:
        display = sys.modules["IPython.display"].display
        # Each line wraps by itself at the page's width, and keeps its indent when it does.
        lines = terminal.describe(name, verdict, wording, how_to_hint, wrap=False).split("\n")
        style = "white-space: pre-wrap; word-break: normal; overflow-wrap: anywhere; margin: 0"
        row = f'<pre style="{style}; padding-left: {{}}ch">{{}}</pre>'
        rows = "".join(row.format(len(x) - len(x.lstrip()), escape(x.strip())) for x in lines)
        border = f"border-left: 4px solid {COLOURS.get(verdict.status, sketch.GREY)}"
        html = f'<div style="{border}; padding: 4px 10px">{rows}</div>'
        display({"text/plain": text, "text/html": html}, raw=True)
        if verdict.sketch:
            display({"image/svg+xml": sketch.svg(verdict.sketch, wording)}, raw=True)
    else:
        survive_any_console()
        print(text)

"""`check(f)`: the self-check of a live function, in a notebook or a running script."""

import inspect
import linecache
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from autograder.marking.marker import mark
from autograder.sandbox.call import Error, Outcome, call
from autograder.sandbox.process import Sandbox
from autograder.sandbox.trials import Trial
from autograder.selfcheck import sketch, terminal
from autograder.selfcheck.built_homework import homeworks_near
from autograder.selfcheck.command import survive_any_console
from autograder.submission.code import Code
from autograder.submission.files import Submission
from autograder.values import show
from autograder.wording import engine_wording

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


def check(function: Callable[..., object], hint: bool = False) -> Points:
    """Check one exercise. With `hint=True`, also show the formula and look for the wrong line."""
    namespace = sys._getframe(1).f_globals
    near = homeworks_near(Path.cwd()).values()
    # By the name it has in the notebook: a lambda or a decorated function has another of its own.
    names = [name for name, value in namespace.items() if value is function]
    names.append(getattr(function, "__name__", ""))
    found = next(((h, name) for h in near for name in names if name in h.key.exercises), None)
    if not found:
        wording = next((homework.wording() for homework in near), engine_wording("en"))
        raise ValueError(wording("label.not-an-exercise"))
    homework, name = found

    def live(trials: Sequence[Trial]) -> list[list[Outcome]]:
        return [[one(trial.function, arguments) for arguments in trial.calls] for trial in trials]

    def one(called: str, arguments: object) -> Outcome:
        target = function if called == name else namespace.get(called)
        if target is None:
            return Outcome(error=Error("NameError", f"name '{called}' is not defined"))
        return call(target, arguments, getattr(target, "__globals__", namespace))

    submission = Submission(
        Path.cwd() / name, _code_run_so_far(namespace, function), (), homework.folder
    )
    with closing(Sandbox()) as sandbox:
        result = mark(
            submission, homework.key, sandbox, only=[name], hint=hint, sketch=True, live=live
        )
    wording = homework.wording()
    if result.problem:
        raise RuntimeError(wording.say(result.problem))
    verdict = result.exercises[name]
    text = terminal.describe(name, verdict, wording, None if hint else f"check({name}, hint=True)")

    if os.environ.get("NBGRADER_VALIDATING") and verdict.status != "passed":
        print(text, file=sys.stderr)  # `nbgrader validate` quotes standard error
    elif "get_ipython" in namespace:
        display = sys.modules["IPython.display"].display
        border = f"border-left: 4px solid {COLOURS.get(verdict.status, sketch.GREY)}"
        html = (
            f'<pre style="{border}; padding: 4px 10px; white-space: pre-wrap">{escape(text)}</pre>'
        )
        display({"text/plain": text, "text/html": html}, raw=True)
        if verdict.sketch:
            display({"image/svg+xml": sketch.svg(verdict.sketch, wording)}, raw=True)
    else:
        survive_any_console()
        print(text)
    points = wording("label.points", score=show(verdict.score), most=show(verdict.max_score))
    return Points(verdict.score, points)


def _code_run_so_far(namespace: dict[str, Any], function: Callable[..., object]) -> Code:
    """IPython's history or the running script, and last the cell or file of the live function."""
    cells = [*namespace.get("_ih", []), "".join(linecache.getlines(namespace.get("__file__", "")))]
    with suppress(TypeError, OSError):
        cells.append("".join(inspect.findsource(inspect.unwrap(function))[0]))
    return Code.of((None, cell) for cell in cells)

"""What a lesson's own cells use: a guard for unfinished work, and words in their language."""

import inspect
import io
import sys
import traceback
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any, TextIO

import numpy as np

from autograder.sandbox.call import MOST_PRINTED
from autograder.selfcheck.built_homework import homeworks_in
from autograder.selfcheck.terminal import printed_lines
from autograder.values import Array, as_array
from autograder.wording import Wording, engine_wording

CHINESE_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "Noto Sans CJK JP"),
    *("Microsoft YaHei", "SimHei", "PingFang SC", "Hiragino Sans GB", "WenQuanYi Zen Hei"),
)


@contextmanager
def when_ready() -> Iterator[None]:
    """Run a cell that needs the student's functions. If one is unwritten or fails, say so.

    What those functions print is cut to a few lines. The cell's own prints show whole.
    """
    import matplotlib.pyplot as plt

    namespace = sys._getframe(2).f_globals  # past contextlib's frame, to the cell's
    answers = _code_of_answers(namespace)
    open_before = set(plt.get_fignums())
    try:
        with (
            _prints_cut_short(answers),
            warnings.catch_warnings(action="ignore", category=RuntimeWarning),
        ):
            yield
    except Exception as error:
        for number in set(plt.get_fignums()) - open_before:
            plt.close(number)
        if name := _missing_function(error, namespace):
            print(say("lesson.needs", name=name))
        else:
            print(say("lesson.failed", error=_describe(error, answers)))


def flat(returned: object) -> Array:
    """A student's result as a flat array, whichever accepted style it came in."""
    return np.ravel(as_array(returned))


def say(id: str, /, **values: object) -> str:
    """Words to print."""
    return _wording(Path.cwd(), None)(id, **values)


def label(id: str, /, **values: object) -> str:
    """Words to draw: in English where matplotlib has no font for the lesson's language.

    Keep `$...$` out of them, as matplotlib's maths loses Chinese characters.
    """
    wording = _wording(Path.cwd(), None)
    if wording.language == "zh" and not _use_chinese_font():
        wording = _wording(Path.cwd(), "en")
    return wording(id, **values)


@cache
def _exercises(folder: Path) -> list[str]:
    return [name for homework in homeworks_in(folder).values() for name in homework.key.exercises]


def _code_of_answers(namespace: Mapping[str, Any]) -> dict[CodeType, str]:
    """The code that each exercise's name stands for now, be it a lambda, an alias or an import."""
    return {
        function.__code__: name
        for name in _exercises(Path.cwd())
        if name in namespace
        for function in (namespace[name], inspect.unwrap(namespace[name]))
        if inspect.isfunction(function)
    }


def _missing_function(error: Exception, namespace: Mapping[str, Any]) -> str | None:
    """One that is unwritten, whose cell was not run, or that `rmse = rmse(y, h)` has replaced."""
    exercises = _exercises(Path.cwd())
    if isinstance(error, NotImplementedError):
        return traceback.extract_tb(error.__traceback__)[-1].name
    if isinstance(error, NameError) and error.name in exercises:
        return error.name
    if isinstance(error, TypeError) and "not callable" in str(error):
        return next((n for n in exercises if n in namespace and not callable(namespace[n])), None)
    return None


def _describe(error: Exception, answers: Mapping[CodeType, str]) -> str:
    """The error, after the student's function in which it arose, if it did."""
    frames = traceback.walk_tb(error.__traceback__)
    inside = [answers[frame.f_code] for frame, _ in frames if frame.f_code in answers]
    return ": ".join([*inside[-1:], type(error).__name__, str(error)])


@dataclass(eq=False)
class _Diverted:
    """A stream that holds back whatever is written while one of `answers` is running."""

    stream: TextIO
    answers: Collection[CodeType]
    held: io.StringIO

    def write(self, text: str) -> int:
        if any(frame.f_code in self.answers for frame, _ in traceback.walk_stack(sys._getframe())):
            self.held.write(text[: MOST_PRINTED + 1 - self.held.tell()])
            return len(text)
        return self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


@contextmanager
def _prints_cut_short(answers: Collection[CodeType]) -> Iterator[None]:
    held = io.StringIO()
    try:
        with (
            redirect_stdout(_Diverted(sys.stdout, answers, held)),
            redirect_stderr(_Diverted(sys.stderr, answers, held)),
        ):
            yield
    finally:
        for line in printed_lines(held.getvalue(), _wording(Path.cwd(), None)):
            print(line)


@cache
def _wording(folder: Path, language: str | None) -> Wording:
    wordings = [homework.wording(language) for homework in homeworks_in(folder).values()]
    wordings = wordings or [engine_wording(language or "en")]
    entries = {id: text for wording in wordings for id, text in wording.entries.items()}
    return Wording(wordings[-1].language, entries)


def _use_chinese_font() -> bool:
    from matplotlib import font_manager, rcParams

    installed = {font.name for font in font_manager.fontManager.ttflist}
    if font := next((name for name in CHINESE_FONTS if name in installed), None):
        rcParams["font.family"] = ["DejaVu Sans", font]
    return font is not None

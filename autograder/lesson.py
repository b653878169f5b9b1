"""What a lesson's own cells use: a guard for unfinished work, and words in their language."""

import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np

from autograder.selfcheck.built_homework import homeworks_in
from autograder.values import Array, as_array
from autograder.wording import Wording, engine_wording

CHINESE_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "Noto Sans CJK JP"),
    *("Microsoft YaHei", "SimHei", "PingFang SC", "Hiragino Sans GB", "WenQuanYi Zen Hei"),
)


@contextmanager
def when_ready() -> Iterator[None]:
    """Run a cell that needs the student's functions. If one is unwritten or fails, say so."""
    import matplotlib.pyplot as plt

    open_before = set(plt.get_fignums())
    try:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            yield
    except Exception as error:
        for number in set(plt.get_fignums()) - open_before:
            plt.close(number)
        if isinstance(error, NotImplementedError):
            print(say("lesson.needs", name=traceback.extract_tb(error.__traceback__)[-1].name))
        else:
            print(say("lesson.failed", error=f"{type(error).__name__}: {error}"))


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

"""Every line that a course has handed out, by which a student's own words are told from them.

A student may work in either language, and in a handout from before the lesson was last edited.
"""

import json
from contextlib import suppress
from itertools import product
from pathlib import Path

from autograder.authoring.cells import lesson_cells
from autograder.authoring.disk import write_whole
from autograder.authoring.homework_source import load_source
from autograder.submission.answers import lesson_lines
from autograder.wording import LANGUAGES


def handout_lines(root: Path, name: str) -> frozenset[str]:
    path = _path(root, name)
    return frozenset(path.read_text(encoding="utf-8").split("\n") if path.exists() else ())


def remember_handouts(root: Path, name: str, released: Path) -> None:
    """Call this before a build replaces the `released` notebook, and the script beside it."""
    source = load_source(root, name)
    texts = [
        cell.text
        for language, script in product(LANGUAGES, (False, True))
        for cell in lesson_cells(source, language, solved=False, script=script)
    ]
    with suppress(OSError, ValueError):
        texts += ["".join(cell["source"]) for cell in json.loads(released.read_bytes())["cells"]]
        texts.append(released.with_suffix(".py").read_text(encoding="utf-8"))
    lines = handout_lines(root, name) | lesson_lines(texts)
    write_whole(_path(root, name), "\n".join(sorted(lines)).encode())


def _path(root: Path, name: str) -> Path:
    return root / "private" / f"{name}.lines.txt"

"""Every line that a course has handed out, by which a student's own words are told from them.

A student may work in either language, and in a handout from before the lesson was last edited.
"""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path

from autograder.authoring.cells import as_notebook, as_script, lesson_cells
from autograder.authoring.disk import write_whole
from autograder.authoring.homework_source import load_source
from autograder.authoring.line_breaks import without_breaks_in_chinese
from autograder.submission.answers import lesson_lines
from autograder.wording import LANGUAGES


def handout_lines(root: Path, name: str) -> frozenset[str]:
    path = _path(root, name)
    return frozenset(path.read_text(encoding="utf-8").split("\n") if path.exists() else ())


def remember_handouts(root: Path, name: str, released: Path) -> None:
    """Call this before a build replaces the `released` notebook, and the files beside it."""
    source, texts = load_source(root, name), []
    for language in LANGUAGES:
        cells = partial(lesson_cells, source, language, solved=False)
        texts += [as_script(cells(script=True)), *_cell_texts(as_notebook(cells(script=False)))]
        readme = source.wording(language)("handout.readme", name=name)
        texts.append(without_breaks_in_chinese(readme))
    with suppress(OSError, ValueError):
        texts += _cell_texts(released.read_text(encoding="utf-8"))
        beside = released.with_suffix(".py"), released.with_name("README.md")
        texts += [path.read_text(encoding="utf-8") for path in beside]
    lines = handout_lines(root, name) | lesson_lines(texts)
    write_whole(_path(root, name), "\n".join(sorted(lines)).encode())


def _cell_texts(notebook: str) -> list[str]:
    return ["".join(cell["source"]) for cell in json.loads(notebook)["cells"]]


def _path(root: Path, name: str) -> Path:
    return root / "private" / f"{name}.lines.txt"

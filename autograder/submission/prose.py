"""A file's text as a reader meets it: Markdown, comments and strings, and the code between."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.values import Json


@dataclass(frozen=True)
class Prose:
    """A Markdown cell, or a run of a script's comments."""

    text: str
    grade_id: str = ""


def cell_prose(cell: Json, text: str) -> Iterator[Prose]:
    """`text` is the source of this cell of a notebook."""
    yield Prose("") if cell.get("cell_type") == "code" else Prose(text, _grade_id(cell))


def _grade_id(cell: Json) -> str:
    match cell:
        case {"metadata": {"nbgrader": {"grade_id": str(grade_id)}}} | {"id": str(grade_id)}:
            return grade_id
    return ""


def script_prose(text: str) -> Iterator[Prose]:
    """Jupyter exports Markdown as comments, and Colab as strings."""
    for comments, string in re.findall(r'((?:^#.*\n?\n?)+)|^"""((?s:.*?))"""', text, re.M):
        for cell in re.split(r"^# ?(?:%%|In\[).*$", comments, flags=re.M):
            yield Prose(re.sub(r"^# ?", "", cell, flags=re.M) + string)
        yield Prose("")

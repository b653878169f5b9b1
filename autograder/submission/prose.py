"""A file's text as a reader meets it: Markdown, comments and strings, and the code between."""

import keyword
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from autograder.values import Json

CELL_MARKER = re.compile(r"^# ?(?:%%|In\[).*$", re.M)
PIECE = re.compile(
    r"""
    (?P<comments>(?:^\#.*\n?)+)
    | ^(?:(?P<name>\w+)\ *=\ *\(?|print\()?[rf]?
      (?: (?P<quotes>\"{3}|'{3})(?>(?P<long>(?s:.*?))(?P=quotes))
        | ["'](?P<short>[^"'\n].{9,})["'] )\)?\ *$
    | (?P<code>(?:[^\n\#"']+|\"{3}(?s:.*?)\"{3}|'{3}(?s:.*?)'{3}|"[^"\n]*"|'[^'\n]*'|["'])++)
    | \#(?P<remark>.*)
    """,
    re.M | re.X,
)
# Python cannot begin a line in these ways, so it is a sentence that was typed into a code cell.
NOT_A_KEYWORD = rf"(?!(?:{'|'.join(keyword.kwlist)})\b)"
SENTENCE = re.compile(rf"\*\*|[一-鿿]{{4}}|{NOT_A_KEYWORD}\w+ {NOT_A_KEYWORD}\w|[A-Z]\w* \w+ \w+ ")


@dataclass(frozen=True)
class Prose:
    """A cell of a notebook or of a script."""

    text: str
    grade_id: str = ""
    is_code: bool = False


@dataclass(frozen=True)
class Passage:
    """A "remark" is a comment beside or among code. "text" stands by itself."""

    kind: Literal["text", "remark", "code"]
    text: str


def cell_prose(cell: Json, text: str) -> Iterator[Prose]:
    """`text` is the source of this cell of a notebook."""
    yield Prose(text, _grade_id(cell), cell.get("cell_type") == "code")


def _grade_id(cell: Json) -> str:
    match cell:
        case {"metadata": {"nbgrader": {"grade_id": str(grade_id)}}} | {"id": str(grade_id)}:
            return grade_id
    return ""


def script_prose(text: str) -> Iterable[Prose]:
    return (Prose(cell, is_code=True) for cell in CELL_MARKER.split(text))


def passages(cell: Prose) -> tuple[Passage, ...]:
    if not cell.is_code:
        return (Passage("text", cell.text),)
    # Most of a class's cells are the lesson's, unchanged.
    return (_remembered_passages if len(cell.text) < 5000 else _code_passages)(cell.text)


def _code_passages(code: str) -> tuple[Passage, ...]:
    """Jupyter exports Markdown as comments and Colab as strings, and students write in both."""
    found = []
    for piece in PIECE.finditer(code):
        if piece["comments"]:
            found.append(Passage("text", re.sub(r"^# ?", "", piece[0], flags=re.M)))
        elif piece["remark"] is not None:
            found.append(Passage("remark", piece["remark"].strip()))
        elif not piece["code"]:  # a string's name may say which question it answers
            text = piece["long"] or piece["short"] or ""
            numbered = re.fullmatch(r"(?:answer|ans|question|q)_?(\d+)", piece["name"] or "", re.I)
            found.append(Passage("text", f"Answer {numbered[1]}: {text}" if numbered else text))
        elif piece[0].strip():
            found.append(Passage("text" if SENTENCE.match(piece[0]) else "code", piece[0]))
    return tuple(found)


_remembered_passages = lru_cache(maxsize=512)(_code_passages)

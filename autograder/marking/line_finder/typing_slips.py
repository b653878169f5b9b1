"""Edits to the text of a function that does not parse."""

import re
from collections.abc import Iterator
from itertools import islice

from autograder.marking.errors import as_ascii
from autograder.submission.blocks import UNPARSABLE, parse

MOST_TRIES = 400
# What other languages and formulas write, and Python's way.
FOREIGN = [
    (
        r"(?<![\w.])(\d+(?:\.\d+)?) ?(?!e-?\d|(?:and|or|if|else|for|in|is|not)\b)([^\W\d]|\()",
        r"\1 * \2",
    ),
    (r"(?<=[\w)\]]) (?!(?:and|or|if|else|for|in|is|not)\b)(?=[\w(])(?=[^=]*$)", " * "),
    (r"(?<=\))(?=[^\W\d])", " * "),
    (r"\.\^", "**"),
    (r"%\*%", "@"),
    (r"<-|:=", "="),
    (r"(?<=\d) ?%(?! *[\w(])", " / 100"),
    (r"(?<=\w)'(?![^']*')|(?<=\w)\^(?=2 *=)", "_"),
    (r"\.([*/])", r"\1"),
    (r"(?<=[\w)])'(?![^']*')", ".T"),
    (r"^(\s*)else\s*if\b", r"\1elif"),
    (r"^\s*end\w*;?\s*$", ""),
    (r"(\w+)\+\+", r"\1 += 1"),
    (r"&&", " and "),
    (r"\|\|", " or "),
    (r"=([<>])", r"\1="),
    (r"^(\s*(?:if|elif|while)\b.*?[^=!<>])=(?!=)", r"\1=="),
    (r"^(\s*(?:def|for|while|if|elif|else)\b[^#]*[^:\s#])\s*(#.*)?$", r"\1:"),
    (r"^(\s*)(Return|Def|For|If|While|Else)\b", lambda found: found[0].lower()),
]


def parsable_versions(text: str, line: int) -> list[str]:
    """Of code that has a syntax error on this line, counted from 1."""
    tries = islice(dict.fromkeys(_versions(text, line - 1)), MOST_TRIES)
    return list(filter(_parses, tries))


def _versions(text: str, at: int) -> Iterator[str]:
    yield "".join(map(as_ascii, text))
    yield from (text.expandtabs(4), text.lstrip())
    rows = text.rstrip().split("\n")
    at = min(at, len(rows) - 1)

    def with_rows(start: int, end: int, *new: str) -> str:
        return "\n".join([*rows[:start], *new, *rows[end:]])

    for pattern, instead in FOREIGN:
        yield with_rows(at, at + 1, re.sub(pattern, instead, rows[at]))  # type: ignore[call-overload]
        yield "\n".join(re.sub(pattern, instead, row) for row in rows)  # type: ignore[call-overload]

    # One line, the lines up to it, or the lines from it on have lost or gained some indentation.
    first = next((i for i in range(1, at + 1) if rows[i][:1].strip()), at)
    spans = [(at, end) for end in range(at + 1, len(rows) + 1)]
    for start, end in dict.fromkeys([*spans, (at - 1, at), (first, at), (first, len(rows))]):
        for shift in 4, -4, 1, -1, 2, -2, 3, -3, 8:
            shifted = (
                " " * (len(r) - len(r.lstrip()) + shift) + r.lstrip() for r in rows[start:end]
            )
            yield with_rows(start, end, *shifted)

    # A bracket, a comma or an operator too few, or a character too many.
    for row in dict.fromkeys([at, max(at - 1, 0)]):
        code = rows[row].partition("#")[0]
        for found in reversed(list(re.finditer(r"\w+|\S", code))):
            before, after = code[: found.start()], code[found.end() :]
            others = [found[0] + ")", "(" + found[0], found[0] + "]", found[0] + ","]
            others += [] if found[0].isalnum() else ["", *")]" * (found[0] in ")]}")]
            yield from (with_rows(row, row + 1, before + other + after) for other in others)


def _parses(text: str) -> bool:
    try:
        return bool(parse(text).body)
    except UNPARSABLE:
        return False

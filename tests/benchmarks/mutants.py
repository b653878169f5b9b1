"""Right answers in many styles, and everything that one small edit makes of them."""

import ast
import tomllib
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from pathlib import Path

from tests.benchmarks.edits import edited

ASSIGNMENTS = ("hw1", "hw2")


@dataclass(frozen=True)
class Mutant:
    assignment: str
    exercise: str
    code: str  # replaces the exercise's function in tests.students.script
    lines: tuple[int, ...]  # those of `code` that the edit touched, from 1
    style: str = ""
    kind: str = ""


@cache
def styles(assignment):
    """{exercise: {style: code}}"""
    path = Path(__file__).parent / f"styles/{assignment}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


def mutants(assignment):
    return [
        mutant
        for exercise, written in styles(assignment).items()
        for style in written
        for mutant in mutants_of(assignment, exercise, style)
    ]


@cache
def mutants_of(assignment, exercise, style):
    # Written out afresh, so that a mutant's text differs from it only where it was edited.
    original = ast.unparse(ast.parse(styles(assignment)[exercise][style]))
    found = {}
    for kind, code in edited(original):
        pairs = enumerate(zip_longest(original.splitlines(), code.splitlines()), 1)
        if lines := tuple(number for number, (old, new) in pairs if old != new):
            found.setdefault(code, Mutant(assignment, exercise, code + "\n", lines, style, kind))
    return tuple(found.values())

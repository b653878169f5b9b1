"""Weave a lesson's text, its code and its exercises into a notebook or a script.

`lesson.<language>.md` is the text. A line `<!-- code: name -->` takes the cell `# %% name` from
`cells.py`, and `<!-- exercise: name -->` and `<!-- question: id -->` place those. Exercises and
questions that the lesson does not place come at its end.
"""

import ast
import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from autograder.authoring.docstring import docstring
from autograder.authoring.homework_source import DIRECTIVE, HomeworkSource, read_text
from autograder.authoring.line_breaks import without_breaks_in_chinese
from autograder.authoring.starting_code import setup_cell
from autograder.values import Json, show
from autograder.wording import Refusal, Wording


@dataclass(frozen=True)
class Cell:
    kind: str  # "markdown" or "code"
    text: str
    grade_id: str = ""
    solution: bool = False
    points: float | None = None
    name: str = ""  # in cells.py


def check_id(exercise: str) -> str:
    """The id of the cell that holds an exercise's marks. The answer's cell has the bare name."""
    return f"check-{exercise}"


def lesson_cells(
    assignment: HomeworkSource, language: str, *, solved: bool, script: bool
) -> list[Cell]:
    wording, code = assignment.wording(language), code_cells(assignment)
    code["setup"] = setup_cell(assignment.name, code.get("setup", ""), wording, script=script)
    left_out = cells_left_out(assignment)
    cells: list[Cell] = []
    earlier: list[str] = []
    pieces = DIRECTIVE.split(_with_everything_placed(assignment, language))
    for prose, kind, name in zip(
        pieces[::3], [*pieces[1::3], ""], [*pieces[2::3], ""], strict=True
    ):
        sections = re.split(r"^(?=## )", prose, flags=re.M)
        cells += [Cell("markdown", section.strip()) for section in sections if section.strip()]
        if kind == "code" and name not in code:
            path = assignment.folder / "cells.py"
            raise Refusal(f"The lesson places the code {name}, but {path} has no `# %% {name}`.")
        if kind == "code" and name not in left_out:
            cells.append(Cell("code", code[name], name=name))
        elif kind == "exercise" and name in assignment.exercises:
            cells += _exercise(assignment, name, earlier, wording, solved)
            earlier.append(name)
        elif kind == "question" and name in assignment.questions:
            cells += _question(assignment, name, wording, solved)
    return cells


def _with_everything_placed(assignment: HomeworkSource, language: str) -> str:
    text = assignment.lesson(language)
    placed = DIRECTIVE.findall(text)
    for kind, names in ("exercise", assignment.exercises), ("question", assignment.questions):
        if twice := next((name for name in names if placed.count((kind, name)) > 1), None):
            raise Refusal(f"{assignment.name}: the lesson places the {kind} {twice} twice.")
        text += "".join(f"\n<!-- {kind}: {n} -->\n" for n in names if (kind, n) not in placed)
    if ("code", "setup") not in placed:
        text = DIRECTIVE.sub(r"<!-- code: setup -->\n\g<0>", text, count=1)
    return text


def code_cells(assignment: HomeworkSource) -> dict[str, str]:
    """What comes before the first marker only tells ruff and mypy about the exercises."""
    path = assignment.folder / "cells.py"
    text = read_text(path) if path.exists() else ""
    own = f"from solutions.{assignment.name} import pictures"
    text = text.replace(own, f"import {assignment.name}_pictures as pictures")
    _, *pieces = re.split(r"^# %% ([\w-]+) *$", text, flags=re.M)
    return {name: code.strip() for name, code in zip(pieces[::2], pieces[1::2], strict=True)}


def nodes_of(code: str) -> list[ast.AST]:
    """None of code that does not parse: running the lesson reports that, with its cell."""
    with suppress(SyntaxError):
        return list(ast.walk(ast.parse(code)))
    return []


def cells_left_out(assignment: HomeworkSource) -> list[str]:
    """Those that need an exercise that is left out, or a function that such a cell defines."""
    gone, cells = set(assignment.left_out), []
    for name, code in code_cells(assignment).items() if gone else []:
        nodes = nodes_of(code)
        defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        gone -= defined
        if name != "setup" and gone & {node.id for node in nodes if isinstance(node, ast.Name)}:
            gone |= defined
            cells.append(name)
    return cells


def _exercise(
    assignment: HomeworkSource, name: str, earlier: Sequence[str], wording: Wording, solved: bool
) -> Iterator[Cell]:
    source, points = assignment.sources[name], assignment.points[name]
    heading = wording("lesson.exercise", number=len(earlier) + 1, name=name)
    yield Cell("markdown", _with_points(heading, points, wording))
    if solved:
        body = f"### BEGIN SOLUTION\n{source.inlined(earlier)}### END SOLUTION"
    else:
        body = f"# {wording('lesson.code-stub')}\nraise NotImplementedError()"
    body = f"{docstring(assignment.exercises[name], wording)}\n{body}"
    yield Cell("code", source.definition(name, body), name, solution=True)
    yield Cell("code", f"check({name})", check_id(name), points=points)


def _with_points(heading: str, points: float, wording: Wording) -> str:
    entry = {0.0: "optional", 1.0: "one-point"}.get(points, "points")
    return wording(f"weaving.{entry}", heading=heading, points=show(points))


def _question(
    assignment: HomeworkSource, id: str, wording: Wording, solved: bool
) -> Iterator[Cell]:
    number, points = list(assignment.questions).index(id) + 1, assignment.questions[id]
    for entry in f"questions.{id}.text", f"questions.{id}.answer":
        if entry not in wording.entries:
            path = assignment.folder / f"lesson.{wording.language}.toml"
            raise Refusal(f"{path} needs an entry {entry}.")
    asked = f"{wording('lesson.question', number=number)} {wording(f'questions.{id}.text')}"
    yield Cell("markdown", _with_points(asked, points, wording) if points else asked)
    model = f"### BEGIN SOLUTION\n{wording(f'questions.{id}.answer')}\n### END SOLUTION"
    answer = model if solved else wording("lesson.answer-stub")
    text = f"{wording('lesson.answer', number=number)}\n\n{answer}"
    yield Cell("markdown", text, id, solution=True, points=points)


def as_notebook(cells: Sequence[Cell]) -> str:
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook = {
        "cells": [_notebook_cell(cell, number) for number, cell in enumerate(cells, 1)],
        "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def _notebook_cell(cell: Cell, number: int) -> Json:
    stored: Json = {"cell_type": cell.kind, "id": cell.grade_id or f"cell-{number}", "metadata": {}}
    text = cell.text if cell.kind == "code" else without_breaks_in_chinese(cell.text)
    stored["source"] = text.splitlines(keepends=True)
    if cell.kind == "code":
        stored |= {"execution_count": None, "outputs": []}
    if cell.grade_id:
        graded = cell.points is not None
        stored["metadata"]["nbgrader"] = {
            "schema_version": 3,
            "grade_id": cell.grade_id,
            "grade": graded,
            "solution": cell.solution,
            "locked": not cell.solution,
        } | ({"points": cell.points} if graded else {})
    return stored


def as_script(cells: Sequence[Cell]) -> str:
    """In the percent format, whose cells VS Code and Spyder run one by one."""

    def written(cell: Cell) -> str:
        if cell.kind == "code":
            return f"# %%\n{cell.text}\n"
        commented = textwrap.indent(cell.text, "# ", lambda _: True)
        return "# %% [markdown]\n" + re.sub(r" +$", "", commented, flags=re.M) + "\n"

    return "\n\n".join(map(written, cells))

"""Weave a lesson's text, its code and its exercises into a notebook or a script.

`lesson.<language>.md` is the text. A line `<!-- code: name -->` takes the cell `# %% name` from
`cells.py`, and `<!-- exercise: name -->` and `<!-- question: id -->` place those. Any that the
lesson does not place come at its end.
"""

import inspect
import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autograder.authoring.homework_source import HomeworkSource
from autograder.values import Json, pack, show, unpack, value_of
from autograder.wording import Refusal, Wording

DIRECTIVE = re.compile(r"^<!-- (code|exercise|question): ([\w-]+) -->$", re.M)

COLAB = """\
import importlib
import sys
import zipfile
from pathlib import Path

if "google.colab" in sys.modules and not Path("{name}.key.json").exists():
    from google.colab import files

    print("{upload}")
    for upload in files.upload():
        with zipfile.ZipFile(upload) as handout:
            handout.extractall(members=[n for n in handout.namelist() if not Path(n).exists()])
    importlib.invalidate_caches()
"""
SCRIPT = """\
import os
from pathlib import Path

os.chdir(Path(__file__).parent)
"""
CHECK = "from autograder.notebook import check\n"


@dataclass(frozen=True)
class Cell:
    kind: str  # "markdown" or "code"
    text: str
    grade_id: str = ""
    solution: bool = False
    points: float | None = None


def check_id(exercise: str) -> str:
    """The id of the cell that holds an exercise's marks. The answer's cell has the bare name."""
    return f"check-{exercise}"


def lesson_cells(
    assignment: HomeworkSource, language: str, *, solved: bool, script: bool
) -> list[Cell]:
    wording = assignment.wording(language)
    texts = [assignment.folder / f"lesson.{code}.md" for code in (language, "en")]
    text = next(path for path in texts if path.exists()).read_text(encoding="utf-8-sig")
    placed = DIRECTIVE.findall(text)
    for kind, names in ("exercise", assignment.exercises), ("question", assignment.questions):
        text += "".join(f"\n<!-- {kind}: {n} -->\n" for n in names if (kind, n) not in placed)
    code = _code_cells(assignment)
    start = (
        SCRIPT if script else COLAB.format(name=assignment.name, upload=wording("lesson.upload"))
    )
    code["setup"] = f"{start}\n{code['setup']}\n{CHECK}".strip()

    cells: list[Cell] = []
    pieces = DIRECTIVE.split(text)
    for prose, kind, name in zip(
        pieces[::3], [*pieces[1::3], ""], [*pieces[2::3], ""], strict=True
    ):
        sections = re.split(r"^(?=## )", prose, flags=re.M)
        cells += [Cell("markdown", section.strip()) for section in sections if section.strip()]
        try:
            if kind == "code":
                cells.append(Cell("code", code[name]))
            elif kind == "exercise" and name in assignment.exercises:
                cells += _exercise(assignment, name, wording, solved)
            elif kind == "question" and name in assignment.questions:
                cells += _question(assignment, name, wording, solved)
        except KeyError as missing:
            raise Refusal(f"{assignment.name}: {kind} {name} needs {missing}.") from missing
    return cells


def _code_cells(assignment: HomeworkSource) -> dict[str, str]:
    """What comes before the first marker only tells ruff and mypy about the exercises."""
    text = (assignment.folder / "cells.py").read_text(encoding="utf-8-sig")
    own = f"from solutions.{assignment.name} import pictures"
    text = text.replace(own, f"import {assignment.name}_pictures as pictures")
    _, *pieces = re.split(r"^# %% ([\w-]+)$", text, flags=re.M)
    return {name: code.strip() for name, code in zip(pieces[::2], pieces[1::2], strict=True)}


def _exercise(
    assignment: HomeworkSource, name: str, wording: Wording, solved: bool
) -> Iterator[Cell]:
    exercise, source = assignment.exercises[name], assignment.sources[name]
    number = list(assignment.exercises).index(name) + 1
    yield Cell("markdown", wording("lesson.exercise", number=number, name=name))

    arguments = exercise.examples[0]
    result = exercise.solution(*unpack(pack(arguments)))
    parameters = inspect.signature(exercise.solution).parameters
    outputs = zip(exercise.returns, [result] if len(exercise.returns) == 1 else result, strict=True)
    lines = [f"{p} = {show(a, 6)}" for p, a in zip(parameters, arguments, strict=True)]
    lines += [f"{wording('lesson.gives')} {n} = {show(value_of(value))}" for n, value in outputs]
    example = "\n    ".join([wording("lesson.example"), *lines])
    if solved:
        earlier = list(assignment.exercises)[: number - 1]
        body = f"### BEGIN SOLUTION\n{source.inlined(earlier)}### END SOLUTION"
    else:
        body = f"# {wording('lesson.code-stub')}\nraise NotImplementedError()"
    body = f'"""{wording(f"{name}.doc")}\n\n{example}\n"""\n{body}'
    yield Cell("code", source.definition(name, body), name, solution=True)
    yield Cell("code", f"check({name})", check_id(name), points=assignment.points[name])


def _question(
    assignment: HomeworkSource, id: str, wording: Wording, solved: bool
) -> Iterator[Cell]:
    number = list(assignment.questions).index(id) + 1
    asked = wording(f"questions.{id}.text")
    yield Cell("markdown", f"{wording('lesson.question', number=number)} {asked}")
    model = f"### BEGIN SOLUTION\n{wording(f'questions.{id}.answer')}\n### END SOLUTION"
    answer = model if solved else wording("lesson.answer-stub")
    text = f"{wording('lesson.answer', number=number)}\n\n{answer}"
    yield Cell("markdown", text, id, solution=True, points=assignment.questions[id])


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
    stored["source"] = cell.text.splitlines(keepends=True)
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

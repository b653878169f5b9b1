"""Run a lesson from top to bottom, blank and solved, in a handout of its own."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from autograder.authoring import handout
from autograder.authoring.cells import Cell, lesson_cells
from autograder.authoring.homework_source import HomeworkSource
from autograder.authoring.lesson_inputs import running_order
from autograder.wording import LANGUAGES, Refusal

MOST_SECONDS = 300
# `when_ready()` hides errors from students, and must hide none of the solved lesson's.
PROGRAM = """
import contextlib, json, pathlib, sys, traceback
cells, solved, report = json.loads(sys.stdin.read())
if solved:
    import autograder.lesson
    autograder.lesson.when_ready = contextlib.nullcontext
namespace = {"__name__": "__main__", "__file__": str(pathlib.Path("lesson.py").resolve())}
for place, code in cells:
    pathlib.Path(report).write_text(place, "utf-8")
    try:
        exec(compile(code, place, "exec"), namespace)
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        numbers = [frame.lineno for frame in frames if frame.filename == place]
        line = code.splitlines()[(numbers or [error.lineno or 1])[0] - 1].strip()
        cause = traceback.format_exception_only(error)[-1].strip()
        pathlib.Path(report).write_text(f"{place}, at `{line}`: {cause}", "utf-8")
        sys.exit(1)
pathlib.Path(report).unlink()
"""


def prove_lesson(assignment: HomeworkSource, key: bytes) -> None:
    """Refuses with the cell and the cause. It takes seconds, so unchanged code is not run again."""
    if handout.lesson_has_run(assignment):
        return
    print(f"{assignment.name}: running the lesson, blank and solved...", file=sys.stderr)
    for language in {running_order(assignment, code): code for code in LANGUAGES[::-1]}.values():
        for solved in True, False:
            _run(assignment, language, key, solved)


def _run(assignment: HomeworkSource, language: str, key: bytes, solved: bool) -> None:
    lesson = lesson_cells(assignment, language, solved=solved, script=True)
    cells = [(_place(cell), cell.text) for cell in lesson if cell.kind == "code"]
    with tempfile.TemporaryDirectory() as temporary:
        folder, report = Path(temporary, "handout"), Path(temporary, "report")
        handout.write_files(handout.student_files(assignment, language, key, bundle=True), folder)
        report.write_text("its start")
        try:
            subprocess.run(
                [sys.executable, "-c", PROGRAM],
                input=json.dumps([cells, solved, str(report)]).encode(),
                cwd=folder,
                env=os.environ | {"MPLBACKEND": "Agg"},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=MOST_SECONDS,
            )
            ending = ""
        except subprocess.TimeoutExpired:
            ending = f": it was still running after {MOST_SECONDS} seconds"
        if report.exists():
            state, where = "solved" if solved else "blank", report.read_text("utf-8") + ending
            advice = (
                "" if solved else "\nPut code that needs an exercise under `with when_ready():`."
            )
            raise Refusal(f"{assignment.name}: the {state} lesson stops in {where}{advice}")


def _place(cell: Cell) -> str:
    return f"the cell `{cell.name}` of cells.py" if cell.name else f"the cell {cell.grade_id}"

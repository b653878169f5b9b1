"""The plugin behind `nbgrader export`, with the columns and options of nbgrader's own."""

import csv
import io
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbgrader.api import Grade, Gradebook, SubmittedAssignment, SubmittedNotebook
from nbgrader.plugins import CsvExportPlugin
from sqlalchemy import case, func, select

from autograder.authoring.disk import write_whole
from autograder.instructor.spreadsheet import as_text

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
)


@dataclass(frozen=True)
class Scores:
    """As they are, the zeros that nbgrader gives a student who handed in nothing."""

    timestamp: object = None
    raw: float | None = 0.0
    penalty: float = 0.0

    @property
    def final(self) -> float | None:
        return None if self.raw is None else max(0.0, self.raw - self.penalty)


class CsvExport(CsvExportPlugin):  # type: ignore[misc]
    """Quotes its cells, makes no formulas, and leaves blank what could not be graded."""

    def export(self, gradebook: Gradebook) -> None:
        path = Path(self.to or "grades.csv")
        self.log.info("Exporting grades to %s", path)
        names, ids = {*map(str, self.assignment)}, {*map(str, self.student)}
        students = [student for student in gradebook.students if not ids or student.id in ids]
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(COLUMNS)
        for assignment in gradebook.assignments:
            if names and assignment.name not in names:
                continue
            submitted = _scores(gradebook, assignment)
            for student in students:
                scores = submitted.get(student.id, Scores())
                if scores.raw is None:
                    self.log.warning("%s has no score for %s yet", student.id, assignment.name)
                row = [assignment.name, assignment.duedate, scores.timestamp, student.id]
                row += [student.last_name, student.first_name, student.email]
                row += [scores.raw, scores.penalty, scores.final, assignment.max_score]
                writer.writerow(_cell(value) for value in row)
        content = text.getvalue().encode(errors="replace")
        if path.exists() and (path.is_symlink() or not path.is_file()):  # such as /dev/stdout
            path.write_bytes(content)
        else:
            write_whole(path, content)


def _cell(value: object) -> object:
    # Before Python 3.13, csv quotes only the line break that ends its own rows.
    return as_text(value.replace("\r", " ")) if isinstance(value, str) else value


def _scores(gradebook: Gradebook, assignment: Any) -> dict[str, Scores]:
    """By student. Asked one at a time, as nbgrader does, SQLite scans every grade each time."""
    answers = {(n.id, cell.name) for n in assignment.notebooks for cell in n.solution_cells}
    tests = [
        cell.id
        for notebook in assignment.notebooks
        for cell in notebook.grade_cells
        if cell.cell_type == "code" and (notebook.id, cell.name) not in answers
    ]
    # Only a person marks an answer's cell. A test's cell has no score when nothing could be run.
    unscored = func.coalesce(Grade.manual_score, Grade.auto_score).is_(None)
    never_run = func.sum(case((unscored & Grade.cell_id.in_(tests), 1), else_=0))
    by_page = select(Grade.notebook_id, func.sum(Grade.score), never_run).group_by(
        Grade.notebook_id
    )
    sums = {id: None if missing else raw for id, raw, missing in gradebook.db.execute(by_page)}

    page, submission = SubmittedNotebook, SubmittedAssignment
    query = select(submission.student_id, submission.timestamp, page.id)
    query = query.add_columns(page.late_submission_penalty.label("penalty"))
    query = query.outerjoin_from(submission, page, page.assignment_id == submission.id)
    pages = defaultdict(list)
    for row in gradebook.db.execute(query.where(submission.assignment_id == assignment.id)):
        pages[row.student_id].append(row)
    found = {}
    for student, rows in pages.items():
        raws: list[Any] = [sums.get(row.id, 0.0) for row in rows]
        penalty = sum(row.penalty or 0.0 for row in rows)
        found[student] = Scores(rows[0].timestamp, None if None in raws else sum(raws), penalty)
    return found

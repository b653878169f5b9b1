"""The plugin behind `nbgrader export`, with the columns and options of nbgrader's own."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import CsvExportPlugin

from autograder.authoring.disk import write_whole
from autograder.authoring.homework_source import assignment_names
from autograder.instructor.course import Course
from autograder.instructor.notices import untimed_notice
from autograder.instructor.record import refuse_newer_records
from autograder.instructor.spreadsheet import as_text
from autograder.instructor.standing import standings
from autograder.wording import Refusal

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
)


@dataclass(frozen=True)
class Scores:
    """As they are, the zeros that nbgrader gives a student who handed in nothing."""

    raw: float | None = 0.0
    penalty: float | None = 0.0
    total: float | None = 0.0
    why_blank: str = ""


class CsvExport(CsvExportPlugin):  # type: ignore[misc]
    """Quotes its cells, makes no formulas, and leaves blank a mark that is not final."""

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
            scores = self._scores(assignment)
            gradebook.db.expire(assignment)  # a build may just have changed its points
            most, times = (
                assignment.max_score,
                {s.student_id: s.timestamp for s in assignment.submissions},
            )
            for id, own in scores.items():
                if own.why_blank and (not ids or id in ids):
                    self.log.warning(
                        "%s has no score for %s: %s", id, assignment.name, own.why_blank
                    )
            for student in students:
                own = scores.get(student.id, Scores())
                row = [assignment.name, assignment.duedate, times.get(student.id), student.id]
                row += [student.last_name, student.first_name, student.email]
                writer.writerow(map(_cell, [*row, own.raw, own.penalty, own.total, most]))
        content = text.getvalue().encode(errors="replace")
        if path.exists() and (path.is_symlink() or not path.is_file()):  # such as /dev/stdout
            path.write_bytes(content)
        else:
            write_whole(path, content)

    def _scores(self, assignment: Any) -> dict[str, Scores]:
        """Of those who have handed in."""
        coursedir, name = CourseDirectory(config=self.config), assignment.name
        course = Course(Path(coursedir.root), self.config, coursedir)
        if name not in assignment_names(course.root):
            return {each.student_id: _stock_scores(each) for each in assignment.submissions}
        handed_in = [*course.students("submitted", name)]
        handed_in += [submission.student_id for submission in assignment.submissions]
        ungraded = Scores(None, None, None, f"not graded yet: run `linreg grade {name}`")
        if not (scores := dict.fromkeys(handed_in, ungraded)):
            return {}
        try:
            with course.locked():
                refuse_newer_records(course, name)
                course.make_ready(name)
                class_list = standings(course, course.private_key(name))
        except Refusal as refusal:
            raise SystemExit(str(refusal)) from None
        wording = course.homework(name).wording("en")
        for standing in class_list:
            scores[standing.student] = (
                Scores(None, None, None, standing.why_no_total(wording))
                if standing.total is None
                else Scores(float(standing.earned), float(standing.penalty), float(standing.total))
            )
        for notice in untimed_notice(class_list):
            self.log.warning("%s: %s", name, notice)
        return scores


def _stock_scores(submission: Any) -> Scores:
    """For an assignment of the instructor's own, as nbgrader has it."""
    raw, penalty = submission.score, submission.late_submission_penalty
    return Scores(raw, penalty, max(0.0, raw - penalty))


def _cell(value: object) -> object:
    # Before Python 3.13, csv quotes only the line break that ends its own rows.
    return as_text(value.replace("\r", " ")) if isinstance(value, str) else value

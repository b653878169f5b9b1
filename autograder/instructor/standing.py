"""Where each student stands: the grader's record, the markers' work and any late penalty."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal

from nbgrader.api import BaseCell, Comment, Grade, Student, SubmittedAssignment, SubmittedNotebook
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import select, update

from autograder.instructor.course import Course
from autograder.instructor.freshness import is_current
from autograder.instructor.gradebook import grade_ids
from autograder.instructor.record import Record, load_record, save_record
from autograder.key import Key
from autograder.wording import Wording

# Mistakes on which the instructor may want to overrule the grader.
WORTH_A_LOOK = ("unrecognised", "fails-on-new-inputs")


@dataclass(frozen=True)
class Mark:
    """For one exercise or question."""

    score: float | None  # with any manual mark and extra credit; None while nobody has given one
    max_score: float
    manual: float | None
    doubt: str  # why a manual mark cannot count until someone has looked again, or ""
    comment: str

    @property
    def by_hand(self) -> bool:
        return self.manual is not None

    @property
    def outcome(self) -> Literal["full", "part", "none", "waiting"]:
        if self.score is None or self.doubt:
            return "waiting"
        return "full" if self.score >= self.max_score else "part" if self.score > 0 else "none"


@dataclass(frozen=True)
class Standing:
    student: str
    name: str  # from the gradebook's roster, or ""
    record: Record
    marks: Mapping[str, Mark]
    seconds_late: float
    penalty: float
    outdated: bool = False  # the work, the key or the engine has changed since it was graded
    untimed: bool = False  # a late policy is set, and there is no time to judge it by

    @property
    def earned(self) -> float:
        """So far, and before any penalty."""
        return round(sum(mark.score or 0 for mark in self.marks.values()), 2)

    @property
    def waiting(self) -> list[str]:
        """The answers that need a marker."""
        return [name for name, mark in self.marks.items() if mark.outcome == "waiting"]

    @property
    def flagged(self) -> dict[str, str]:
        """The exercises whose automatic mark counts, but which a person should see, and why."""
        found = {}
        for name, verdict in self.record.result.exercises.items():
            mark = self.marks.get(name)
            if verdict.status == "passed" or not mark or mark.by_hand or not mark.max_score:
                continue
            ids = [finding.id for finding in verdict.mistakes]
            if doubtful := [id for id in ids if id in WORTH_A_LOOK]:
                found[name] = ", ".join(doubtful)
            elif self.record.work.get(name) and not verdict.score:
                found[name] = "started, but earned 0" + f" ({', '.join(ids)})" * bool(ids)
        return found

    @property
    def has_fault(self) -> bool:
        """Whether more than ordinary marking stands between this student and a total."""
        doubts = any(mark.doubt for mark in self.marks.values())
        return doubts or bool(self.record.result.problem and self.waiting)

    @property
    def total(self) -> float | None:
        """The final mark, for every page and export. None while `why_no_total` has a reason."""
        return None if self.outdated or self.waiting else round(self.earned - self.penalty, 2)

    def why_no_total(self, wording: Wording) -> str:
        """For the instructor. "" if there is a total."""
        result = self.record.result
        if self.outdated:
            return f"new or changed since grading: run `linreg grade {result.assignment}`"
        if not self.waiting:
            return ""
        if result.problem:
            return wording.say(result.problem)
        return f"waiting for a marker ({', '.join(self.waiting)})"

    @property
    def max_score(self) -> float:
        return round(sum(mark.max_score for mark in self.marks.values()), 2)

    def attention(self, wording: Wording) -> list[str]:
        """Why the instructor should look. Written answers that merely wait are not listed."""
        result = self.record.result
        reasons = [wording.say(result.problem)] if result.problem and self.waiting else []
        reasons += map(wording.say, result.warnings)
        reasons += ["The next run tries again."] * self.record.failed
        reasons += [f"{name} {mark.doubt}." for name, mark in self.marks.items() if mark.doubt]
        reasons += [
            f"{name}: no answer was found under the question, but there is other text to read."
            for name in self.waiting
            if name in self.record.other_text and not self.record.work.get(name)
        ]
        return reasons + [f"{name}: {why}" for name, why in self.flagged.items()]


def standings(
    course: Course,
    key: Key,
    records: Mapping[str, Record] | None = None,
    only: Collection[str] | None = None,
) -> list[Standing]:
    """Of every graded student or `only` some, in order. Late penalties are brought up to date.

    `records` are those that the caller has just graded or found to be current.
    """
    name, found, penalties = key.assignment, [], []
    late_policy = AssignLatePenalties(config=course.config)
    late_policy.init_plugin()
    policy = late_policy.plugin_inst
    has_policy = type(policy) is not LateSubmissionPlugin or policy.penalty_method != "none"
    with course.gradebook() as gradebook:
        notebook = gradebook.find_notebook(name, name)
        due = notebook.assignment.duedate
        grades = _by_page(gradebook, notebook, Grade)
        comments = _by_page(gradebook, notebook, Comment)
        for row in gradebook.db.execute(_submissions(notebook)).all():
            student = row.student_id
            if only is not None and student not in only:
                continue
            folder = course.folder("autograded", student, name)
            if not (record := (records or {}).get(student) or load_record(folder)):
                continue
            marks = {
                id: _mark(key, record, id, grades[row.id][cell], comments[row.id][id])
                for id, cell in grade_ids(key).items()
            }
            full_name = " ".join(filter(None, [row.first_name, row.last_name]))
            submitted = course.folder("submitted", student, name)
            outdated = student not in (records or {}) and not is_current(record, submitted, key)
            late = _seconds_late(row, due)
            standing = Standing(student, full_name, record, marks, late, 0, outdated)

            # Set anew each time, so that it follows an extension, a manual mark or a new policy.
            penalty = row.late_submission_penalty
            if penalty is None or penalty in record.penalties:
                penalty = _penalty(policy, standing)
            if penalty != row.late_submission_penalty:
                penalties.append({"id": row.id, "late_submission_penalty": penalty})
                if penalty and penalty not in record.penalties:
                    save_record(replace(record, penalties=[*record.penalties, penalty]), folder)
            untimed = has_policy and not row.timestamp and penalty is None
            found.append(replace(standing, penalty=penalty or 0, untimed=untimed))
        if penalties:
            gradebook.db.execute(update(SubmittedNotebook), penalties)
            gradebook.db.commit()
    return sorted(found, key=lambda standing: standing.student)


def _seconds_late(row: Any, due: datetime | None) -> float:
    if not (due and row.timestamp):
        return 0
    late: timedelta = row.timestamp - due - (row.extension or timedelta())
    return max(late.total_seconds(), 0)


def _penalty(policy: Any, standing: Standing) -> float | None:
    if not standing.seconds_late:
        return None
    asked = policy.late_submission_penalty(standing.student, standing.earned, standing.seconds_late)
    return min(max(asked or 0, 0), standing.earned) or None


def _submissions(notebook: Any) -> Any:
    page, submission = SubmittedNotebook, SubmittedAssignment
    columns = [page.id, page.late_submission_penalty, Student.first_name, Student.last_name]
    columns += [submission.student_id, submission.timestamp, submission.extension]
    return (
        select(*columns)
        .join_from(page, submission, page.assignment_id == submission.id)
        .join(Student, submission.student_id == Student.id)
        .where(page.notebook_id == notebook.id)
    )


def _by_page(gradebook: Any, notebook: Any, table: Any) -> dict[str, dict[str, Any]]:
    """One query for the class. Asked student by student, SQLite scans the table each time."""
    query = select(table.__table__, BaseCell.name).join(BaseCell, table.cell_id == BaseCell.id)
    rows: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in gradebook.db.execute(query.where(BaseCell.notebook_id == notebook.id)):
        rows[row.notebook_id][row.name] = row
    return rows


def _mark(key: Key, record: Record, name: str, grade: Any, comment: Any) -> Mark:
    by_hand = grade.manual_score is not None
    score = grade.manual_score if by_hand else grade.auto_score
    most = key.questions[name] if name in key.questions else key.exercises[name].points
    doubt = ""
    if name in record.changed and grade.needs_manual_grade:
        doubt = "has changed since it was marked by hand"
    elif by_hand and score > most:
        doubt = f"was given {score:g} by hand, and now has only {most:g} points"
    total = None if score is None else score + (grade.extra_credit or 0)
    return Mark(total, most, grade.manual_score, doubt, comment.manual_comment or "")

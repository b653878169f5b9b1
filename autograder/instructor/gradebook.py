"""Write marks into nbgrader's gradebook.

These are the rows that `Gradebook.add_submission` and `SaveAutoGrades` write. Those commit once
for each cell, which takes longer than the grading, so here a batch of students is one transaction.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from nbgrader.api import (
    Comment,
    Grade,
    Gradebook,
    Student,
    SubmittedAssignment,
    SubmittedNotebook,
    new_uuid,
)
from sqlalchemy import insert, select, update

from autograder.authoring.cells import check_id
from autograder.instructor.record import Record
from autograder.key import Key
from autograder.wording import Wording

Row = dict[str, Any]
NO_RESPONSE = "No response."  # nbgrader's own words
# Parents before children, for the foreign keys.
TABLES = (Student, SubmittedAssignment, SubmittedNotebook, Grade, Comment)


def grade_ids(key: Key) -> dict[str, str]:
    """For each exercise and question, the cell with its marks. Its comment is under its name."""
    return {name: check_id(name) for name in key.exercises} | {id: id for id in key.questions}


def students_in(gradebook: Gradebook, assignment: str) -> set[str]:
    """Those who have a submission."""
    query = select(SubmittedAssignment.student_id).where(
        SubmittedAssignment.assignment_id == gradebook.find_assignment(assignment).id,
        SubmittedAssignment.notebooks.any(),
    )
    return set(gradebook.db.scalars(query))


def save_marks(
    gradebook: Gradebook,
    key: Key,
    graded: Mapping[str, tuple[Record, Record | None]],
    wording: Wording,
) -> dict[str, Record]:
    """Store each student's (new, previous) record, leaving manual marks and comments as they are.

    Returns the new records, with the manually marked answers that have changed.
    """
    notebook = gradebook.find_notebook(key.assignment, key.assignment)
    grade_cells = {cell.name: cell.id for cell in notebook.grade_cells}
    answer_cells = {cell.name: cell.id for cell in notebook.solution_cells}
    rows = _Rows(gradebook, notebook, list(graded))
    saved = {}
    for student, (record, previous) in graded.items():
        problem, changed = record.result.problem, []
        rows.put(Student, {"id": student})
        stamp = record.timestamp and datetime.fromisoformat(record.timestamp)
        identity = {"student_id": student, "assignment_id": notebook.assignment_id}
        submission = rows.put(SubmittedAssignment, identity, timestamp=stamp)
        identity = {"assignment_id": submission["id"], "notebook_id": notebook.id}
        # A marker's own flag stays. One that was raised for an unreadable file goes with it.
        before = rows.old(SubmittedNotebook, identity)
        flagged = before.get("flagged", False)
        flagged = bool(problem or (flagged and not (previous and previous.result.problem)))
        # Without the record, a penalty from a policy could not be told from one entered by hand.
        penalty = before.get("late_submission_penalty") if previous else None
        page = rows.put(
            SubmittedNotebook, identity, flagged=flagged, late_submission_penalty=penalty
        )

        for name, grade_id in grade_ids(key).items():
            work = record.to_read(name)
            comment_row = {"notebook_id": page["id"], "cell_id": answer_cells[name]}
            remark = wording.say(problem) if problem else None if work else NO_RESPONSE
            comment = rows.put(Comment, comment_row, auto_comment=remark)

            grade_row = {"notebook_id": page["id"], "cell_id": grade_cells[grade_id]}
            old = rows.old(Grade, grade_row)
            marked = old.get("manual_score") is not None
            touched = marked or old.get("extra_credit") or comment.get("manual_comment")
            unresolved = previous and name in previous.changed and old.get("needs_manual_grade")
            if touched and (unresolved or _has_changed(name, record, previous)):
                changed.append(name)
            score = _automatic_score(record, key, name)
            waits = name in changed or (score is None and not marked)
            rows.put(Grade, grade_row, auto_score=score, needs_manual_grade=waits)
        penalties = previous.penalties if previous else ()
        saved[student] = replace(record, changed=changed, penalties=penalties)
    rows.commit()
    return saved


def save_manual_marks(
    gradebook: Gradebook, key: Key, marks: Mapping[tuple[str, str], tuple[float | None, str]]
) -> None:
    """Store a (mark, comment) for each (student, item), as formgrader would. None is no mark."""
    notebook = gradebook.find_notebook(key.assignment, key.assignment)
    grade_cells = {cell.name: cell.id for cell in notebook.grade_cells}
    answer_cells = {cell.name: cell.id for cell in notebook.solution_cells}
    rows, ids = _Rows(gradebook, notebook, [*{student for student, _ in marks}]), grade_ids(key)
    for (student, name), (score, comment) in marks.items():
        identity = {"student_id": student, "assignment_id": notebook.assignment_id}
        submission = rows.old(SubmittedAssignment, identity)["id"]
        page = rows.old(
            SubmittedNotebook, {"assignment_id": submission, "notebook_id": notebook.id}
        )
        comment_row = {"notebook_id": page["id"], "cell_id": answer_cells[name]}
        rows.put(Comment, comment_row, manual_comment=comment or None)
        if score is not None:
            grade_row = {"notebook_id": page["id"], "cell_id": grade_cells[ids[name]]}
            rows.put(Grade, grade_row, manual_score=score, needs_manual_grade=False)
    rows.commit()


def _has_changed(name: str, record: Record, previous: Record | None) -> bool:
    """Whether what a marker saw is no longer what the student has handed in."""
    if not previous:
        return True
    before, now = previous.to_read(name), record.to_read(name)
    same_files = previous.fingerprint == record.fingerprint
    if record.result.problem:  # the answers are not known, so any other file may hold other ones
        return not same_files
    if name in record.result.exercises:  # a new engine may quote the same code in another way
        return not same_files and before != now
    return before.split() != now.split() and bool(before or not same_files)


def _automatic_score(record: Record, key: Key, name: str) -> float | None:
    """None where a person has to decide."""
    if name in key.questions:
        return (
            None if key.questions[name] and (record.to_read(name) or record.result.problem) else 0
        )
    return None if record.result.problem else record.result.exercises[name].score


class _Rows:
    """These students' rows, read at once, and the inserts and updates to make."""

    def __init__(self, gradebook: Gradebook, notebook: Any, students: Sequence[str]) -> None:
        self.session = gradebook.db
        self.inserts: dict[Any, list[Row]] = defaultdict(list)
        self.updates: dict[Any, list[Row]] = defaultdict(list)
        self.existing: dict[tuple[Any, ...], Row] = {}
        cells = [cell.id for cell in (*notebook.grade_cells, *notebook.solution_cells)]
        self._read(Student, id=students)
        submissions = self._read(
            SubmittedAssignment, student_id=students, assignment_id=[notebook.assignment_id]
        )
        pages = self._read(SubmittedNotebook, assignment_id=submissions, notebook_id=[notebook.id])
        for table in Grade, Comment:
            self._read(table, notebook_id=pages, cell_id=cells)

    def _read(self, table: Any, **wanted: Sequence[str]) -> list[str]:
        columns = table.__table__.columns
        query = select(table.__table__).where(*(columns[c].in_(wanted[c]) for c in wanted))
        rows = [dict(row) for row in self.session.execute(query).mappings()]
        self.existing |= {(table, *(row[column] for column in wanted)): row for row in rows}
        return [row["id"] for row in rows]

    def old(self, table: Any, identity: Row) -> Row:
        return self.existing.get((table, *identity.values()), {})

    def put(self, table: Any, identity: Row, **values: Any) -> Row:
        if not (old := self.old(table, identity)):
            self.inserts[table].append({"id": new_uuid()} | identity | values)
            return self.inserts[table][-1]
        if any(old[column] != value for column, value in values.items()):
            self.updates[table].append({"id": old["id"]} | values)
        return old | values

    def commit(self) -> None:
        for table in TABLES:
            if self.inserts[table]:
                self.session.execute(insert(table.__table__), self.inserts[table])
            if self.updates[table]:
                self.session.execute(update(table), self.updates[table])
        self.session.commit()

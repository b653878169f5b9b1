"""Moodle's worksheet. Its headers are in the instructor's language, so their own is filled in."""

import re
from collections.abc import Sequence
from dataclasses import replace
from html import escape, unescape

from autograder.instructor.spreadsheet import Cell, Table, as_number, read_number
from autograder.key import Key
from autograder.platforms.exports.class_list import Line
from autograder.platforms.exports.marks_file import Marks, as_csv, for_column
from autograder.platforms.exports.roster import GRADE, Roster, last_modified_column
from autograder.result import explain
from autograder.selfcheck.terminal import headline
from autograder.wording import Refusal, Wording

MAXIMUM = ("Maximum Grade", "最高成绩", "最高分", "Bestwertung")
SCALE = ("Scale", "量表", "等级", "Bewertungsskala", "Barème", "Escala")
MARKS_FIRST = (
    "Upload the marks before the feedback zip. Moodle skips a mark if feedback has arrived since "
    "the worksheet was downloaded; then download the worksheet again, and export again."
)


def moodle_file(
    key: Key, lines: Sequence[Line], roster: Roster | None, wording: Wording
) -> tuple[bytes, Marks]:
    if not roster or roster.kind != "moodle":
        raise Refusal(
            "Give Moodle's grading worksheet as --roster. It is under the assignment's grading "
            'actions, once "Offline grading worksheet" is on in its feedback types.'
        )
    table = roster.table
    grade, feedback, most = _columns(table)
    marks = for_column(key, lines, table, grade, most, "Moodle")
    rows: dict[int, list[Cell]] = {number: [*row] for number, row in table.rows.items()}
    for number, mark in marks.by_row().items():
        rows[number][grade] = mark
    for line in marks.included:
        text = _short_feedback(line, wording)
        for row in (rows[number] for number in line.rows):
            if feedback is not None and text and not _by_hand(str(row[feedback]), key, wording):
                row[feedback] = escape(text, quote=False)  # Moodle reads it as HTML
    marks = replace(marks, notices=[*marks.notices, MARKS_FIRST])
    return as_csv([table.header, *rows.values()]), marks


def _by_hand(comment: str, key: Key, wording: Wording) -> bool:
    """Whether a comment in the worksheet is a person's, and no earlier export's."""
    text = unescape(re.sub(r"<[^>]*>", "", comment)).strip()
    exported = re.match(rf"[\d.]+/{as_number(key.max_score)}( \||$)", text)
    return bool(text) and not exported and not text.endswith(wording("feedback.tell"))


def _columns(table: Table) -> tuple[int, int | None, float | None]:
    """Where the grade and the comments go, and the maximum grade if the worksheet states it.

    Where their names are unknown, the maximum comes right after the grade, and the comments last.
    """

    def shared(at: int) -> str:
        cells = {row[at].strip() for row in table.rows.values() if at < len(row) and row[at]}
        return cells.pop() if len(cells) == 1 else ""

    def maximum(at: int) -> float | None:
        return None if "\n" in shared(at) else read_number(shared(at), grouped=False)

    modified, grade = last_modified_column(table), table.column(*GRADE)
    # In place of the maximum, a scale lists its values, one to a line.
    if table.columns(*SCALE) or (grade is not None and "\n" in shared(grade + 1)):
        raise Refusal(f"{table.file} is graded on a scale. Set the assignment's grade to points.")
    if grade is None:
        if not (maxima := [at for at in range(2, modified or 0) if maximum(at)]):
            raise Refusal(f"{table.file} has no column of grades in points. Is it on a scale?")
        grade = maxima[-1] - 1
    stated = next(iter(table.columns(*MAXIMUM)), grade + 1)
    feedback, last = table.column("Feedback comments"), len(table.header) - 1
    if feedback is None and modified == last - 1 and last not in (grade, stated):
        feedback = last
    return grade, feedback, maximum(stated)


def _short_feedback(line: Line, wording: Wording) -> str:
    if not (standing := line.standing):
        return ""
    result = standing.record.result
    if result.problem and standing.waiting:
        return f"{wording.say(result.problem)} {wording('feedback.tell')}"
    if line.total is None:
        return ""
    parts = [f"{as_number(line.total)}/{as_number(standing.max_score)}"]
    if standing.penalty:
        parts.append(wording("feedback.penalty", penalty=as_number(standing.penalty)))
    for name, mark in standing.marks.items():
        said = [mark.comment] if mark.comment else []
        if (verdict := result.exercises.get(name)) and verdict.status != "passed":
            titles = [explain(finding, name, wording)[0] for finding in verdict.mistakes]
            said[:0] = titles or [headline(verdict, name, wording)]
        if said:
            parts.append(f"{name}: {', '.join(said)}")
    return " | ".join(parts)

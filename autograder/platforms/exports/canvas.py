"""Canvas's import file: one column, and only rows with a mark, as a blank would erase one."""

import re
from collections.abc import Sequence

from autograder.instructor.spreadsheet import Cell, Table, read_number
from autograder.key import Key
from autograder.platforms.downloads.labels import assignment_pattern
from autograder.platforms.exports.class_list import Line
from autograder.platforms.exports.marks_file import Marks, as_csv, choose_column, for_column
from autograder.platforms.exports.roster import Roster, is_points_row
from autograder.wording import Refusal

COLUMNS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
TITLE = re.compile(r"(.*) \(\d+\)")


def canvas_file(
    key: Key, lines: Sequence[Line], roster: Roster | None, column: str
) -> tuple[bytes, Marks]:
    if roster and roster.kind == "moodle":
        raise Refusal(f"{roster.table.file} is Moodle's worksheet. Use --format moodle.")
    table = roster.table if roster and roster.kind == "canvas" else None
    at = _column(table, key.assignment, column) if table else None
    if table and at is not None:
        title = table.header[at]
        marks = for_column(key, lines, table, at, _points_possible(table, at), "Canvas")
    else:
        title = column or key.assignment
        known = dict.fromkeys(line for line in lines if _id(line) and (line.listed or not roster))
        notice = f'They are in a column "{title}". Canvas asks which that is, if it has none.'
        marks = Marks(
            [*known], [line for line in lines if line not in known], key.max_score, [notice]
        )
    if not any(line.handed_in for line in marks.included):
        raise Refusal(
            "Nobody who handed in could be matched to a Canvas ID. Give this course's gradebook "
            "export from Canvas as --roster. After anonymous marking, download and grade again."
        )
    copied = [table.column(name) if table else None for name in COLUMNS[2:]]
    rows: list[list[Cell]] = [[*COLUMNS, title], ["Points Possible", "", "", "", "", marks.most]]
    for line in (line for line in marks.included if line.total is not None):
        others = [table.rows[line.rows[0]][i] if table and i is not None else "" for i in copied]
        rows.append(
            [line.name or line.student.id, _id(line), *others, line.mark_out_of(marks.most)]
        )
    return as_csv(rows), marks


def _id(line: Line) -> str:
    own = {} if line.group else line.student.numbers  # a group's work bears one member's
    return {**own, **(line.listed.numbers if line.listed else {})}.get("canvas", "")


def _column(table: Table, assignment: str, asked: str) -> int | None:
    """Canvas heads a column "Title (id)", and makes a new assignment for any other heading."""
    titles = {at: m[1] for at, m in enumerate(map(TITLE.fullmatch, table.header)) if m}
    mentioned = any(map(assignment_pattern(assignment).search, titles.values()))
    if (asked == assignment or not (asked or mentioned)) and assignment not in map(
        str.lower, titles.values()
    ):
        return None
    try:
        return choose_column(table, titles, assignment, asked)
    except Refusal as refusal:
        raise Refusal(f"{refusal}\n  --column {assignment}, for a new assignment") from None


def _points_possible(table: Table, at: int) -> float | None:
    cell = next((row[at].strip() for row in table.rows.values() if is_points_row(row)), "")
    if (points := read_number(cell, grouped=True)) is None and cell:
        raise Refusal(f'{table.file}: Points Possible, "{cell}", is no number. Export it again.')
    return points

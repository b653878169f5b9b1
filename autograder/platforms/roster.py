"""Who is in the class, from Canvas's gradebook, Moodle's worksheet or a plain list."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autograder.instructor.spreadsheet import NUMBER, Row, Table, read_table, squashed
from autograder.wording import Refusal

IDS = (
    *("student id", "student number", "学号", "Matrikelnummer", "id", "username", "用户名"),
    *("login", "user id", "id number", "SIS Login ID", "SIS User ID"),
    *("email", "email address", "E-Mail-Adresse", "邮箱", "电子邮件"),
)
CANVAS_IDS = ("lms_user_id", "Canvas ID")
FULL_NAMES = ("full name", "student name", "student", "name", "姓名")
FIRST_NAMES = ("first name", "given name", "Vorname")
LAST_NAMES = ("last name", "surname", "family name", "Nachname")
# Moodle's columns, where they are known by name. In other languages they are known by place.
IDENTIFIER = ("Identifier", "标识符", "ID")
GRADE = ("Grade", "成绩", "Bewertung")
MAXIMUM = ("Maximum Grade", "最高成绩", "最高分", "Bestwertung")
STATUS = ("Status", "状态")
KNOWN = {squashed(title) for title in (*IDS, *FULL_NAMES, *FIRST_NAMES, *LAST_NAMES, *IDENTIFIER)}

PARTICIPANT = re.compile(r"\s*[^\W\d_][^\d@]*([0-9]+)\s*")
ROUNDED = re.compile(r"[0-9]([.,][0-9]+)?E\+[0-9]+", re.IGNORECASE)
WHOLE = re.compile(r"'?([0-9]+)([.,]00?)?")
POSTING = re.compile(r"\s*((muted|manual posting).*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Member:
    row: int
    name: str
    platform_id: str  # Canvas's user id, Moodle's participant number, or ""
    ids: Sequence[str]  # logins, student numbers and email addresses, the most telling first

    @property
    def id(self) -> str:
        return next(iter(self.ids), self.platform_id)

    @property
    def pretend(self) -> bool:
        """Canvas makes this student for its Student View."""
        return squashed(self.name) in ("studenttest", "teststudent")


@dataclass(frozen=True)
class Roster:
    kind: Literal["canvas", "moodle", "list"]
    table: Table
    members: Sequence[Member]
    skipped: Sequence[int]  # rows that name no student


def read_roster(path: Path) -> Roster:
    if not (table := read_table(path, _rate_as_header)):
        raise Refusal(
            f"{path.name} has no row of headers with students under it. It should be Canvas's "
            "gradebook, Moodle's grading worksheet, or a table with a column headed id or name."
        )
    kind: Literal["canvas", "moodle", "list"] = "list"
    rows, read = list(table.rows), _listed
    if table.columns("ID") and table.columns("Student", "LastName") and _has_canvas_ids(table):
        kind, read = "canvas", _canvas_student
        rows = [number for number in rows if not _about_assignments(table.rows[number])]
    elif _is_worksheet(table):
        kind, read = "moodle", _participant
    found = dict(zip(rows, read(table, rows), strict=True))
    members = [member for member in found.values() if member]
    if not members:
        raise Refusal(f"{path.name} lists no students.")
    skipped = [number for number in rows if not found[number]]
    return Roster(kind, table, _without_repeats(table, members), skipped)


def _rate_as_header(row: Row, below: Row) -> int:
    # A column of roles says "Student" all the way down.
    known = sum(
        squashed(cell) in KNOWN and [cell] != below[i : i + 1] for i, cell in enumerate(row)
    )
    above_participant = PARTICIPANT.fullmatch(below[0]) and not PARTICIPANT.fullmatch(row[0])
    return known or bool(above_participant and len(row) > 5 and all(row[:6]))


def _has_canvas_ids(table: Table) -> bool:
    sections = table.columns("Section") and table.columns("Student")
    return bool(sections or table.columns("SIS User ID", "SIS Login ID"))


def is_points_row(row: Row) -> bool:
    return any(squashed(cell) == "pointspossible" for cell in row[:6])


def _about_assignments(row: Row) -> bool:
    return is_points_row(row) or all(POSTING.fullmatch(cell) for cell in row)


def _is_worksheet(table: Table) -> bool:
    """Moodle's identifiers are one word with a number, but so are many logins, such as s123."""
    first = next(iter(table.rows.values()), None)
    if not first or not PARTICIPANT.fullmatch(first[table.column(*IDENTIFIER) or 0]):
        return False
    named = table.columns("Identifier", "标识符") and table.columns(*GRADE)
    return bool(named) or last_modified_column(table) is not None


def last_modified_column(table: Table) -> int | None:
    """Moodle's "Last modified (grade)": in any language, the last header with brackets."""
    bracketed = [i for i, title in enumerate(table.header) if title.endswith((")", "）"))]
    first = next(iter(table.rows.values()))
    dates = [i for i in bracketed if i > 3 and first[i] and not NUMBER.fullmatch(first[i])]
    return max(dates, default=None)


def _canvas_student(table: Table, rows: Sequence[int]) -> list[Member | None]:
    names = table.columns("Student")[:1] or table.columns("LastName", "FirstName")
    ids, at = table.columns("SIS Login ID", "SIS User ID"), table.columns("ID")[0]

    def read(number: int) -> Member | None:
        row = table.rows[number]
        if not (id := _id(table, number, at)):
            return None
        if not WHOLE.fullmatch(id):
            raise table.fault(number, f'"{id}" is no Canvas ID. Export the gradebook again.')
        # A student number that a spreadsheet has rounded does no harm beside a sound ID.
        others = [cell for cell in _cells(row, ids) if not ROUNDED.fullmatch(cell)]
        return Member(number, ", ".join(_cells(row, names)), id.lstrip("0"), others)

    return [read(number) for number in rows]


def _participant(table: Table, rows: Sequence[int]) -> list[Member | None]:
    at, ids = table.column(*IDENTIFIER) or 0, table.columns(*IDS)
    # Under anonymous marking there are no names.
    names = table.columns(*FULL_NAMES)[:1] or sorted({at + 1} - {*table.columns(*STATUS, *GRADE)})

    def read(number: int) -> Member | None:
        row = table.rows[number]
        if not (found := PARTICIPANT.fullmatch(row[at])):
            return None
        emails = [cell.strip() for cell in row[: at + 6] if re.fullmatch(r"\S+@\S+", cell)]
        others = [*_cells(row, [i for i in ids if i != at]), *emails]
        return Member(number, "".join(_cells(row, names)), found[1], others)

    return [read(number) for number in rows]


def _listed(table: Table, rows: Sequence[int]) -> list[Member | None]:
    names = table.columns(*FIRST_NAMES)[:1] + table.columns(*LAST_NAMES)[:1]
    if len(names) < 2:  # beside a first name, "Name" is the family's
        names += table.columns(*FULL_NAMES)[:1]
    ids, on_canvas = table.columns(*IDS), table.columns(*CANVAS_IDS)[:1]

    def read(number: int) -> Member | None:
        name = " ".join(_cells(table.rows[number], names))
        own = [id for at in ids if (id := _id(table, number, at))]
        canvas_id = "".join(_id(table, number, at) for at in on_canvas)
        return Member(number, name, canvas_id, own) if name or own else None

    return [read(number) for number in rows]


def _cells(row: Row, columns: Sequence[int]) -> list[str]:
    return [row[i].strip() for i in columns if i < len(row) and row[i].strip()]


def _id(table: Table, number: int, column: int) -> str:
    cell = table.rows[number][column].strip()
    cell = re.sub(r'^="(.*)"$', r"\1", cell)  # how some systems keep an id's zeros in Excel
    if ROUNDED.fullmatch(cell):
        raise table.fault(
            number,
            f'a spreadsheet has rounded the id to "{cell}", and its digits are lost. '
            "Download the file again, and use it without saving it from the spreadsheet.",
        )
    return whole[1] if (whole := WHOLE.fullmatch(cell)) else cell


def _without_repeats(table: Table, members: Sequence[Member]) -> list[Member]:
    """A student who is in two sections may be listed twice."""
    first: dict[str | int, Member] = {}
    for member in members:
        id = member.platform_id or member.id.casefold()
        other = first.setdefault(id or member.row, member)
        if squashed(other.name) != squashed(member.name):
            raise table.fault(member.row, f"{member.name} has the id {id}, as has row {other.row}.")
    return list(first.values())

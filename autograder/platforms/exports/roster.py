"""Who is in the class, from Canvas's gradebook, Moodle's worksheet or any list of ids or names."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autograder.instructor.spreadsheet import NUMBER, Row, Table, read_table, squashed
from autograder.platforms.students import Student
from autograder.wording import Refusal

IDS = (
    *("student id", "student number", "student no", "学号", "学号/工号", "Matrikelnummer", "id"),
    *("OrgDefinedId", "username", "用户名", "login", "login id", "user id", "id number"),
    *(
        "SIS Login ID",
        "SIS User ID",
        "email",
        "email address",
        "E-Mail-Adresse",
        "邮箱",
        "电子邮件",
    ),
)
CANVAS_IDS = ("lms_user_id", "Canvas ID", "canvas_user_id")
FULL_NAMES = ("full name", "student name", "student", "name", "姓名", "学生姓名")
FIRST_NAMES = ("first name", "given name", "Vorname")
LAST_NAMES = ("last name", "surname", "family name", "Nachname")
GROUPS = ("group", "group name", "team", "team name", "小组", "组别", "分组", "Gruppe")
# Moodle's columns, where they are known by name. In other languages they are known by place.
IDENTIFIER = ("Identifier", "标识符", "ID")
GRADE = ("Grade", "成绩", "Bewertung")
STATUS = ("Status", "状态")
KNOWN = {squashed(title) for title in (*IDS, *FULL_NAMES, *FIRST_NAMES, *LAST_NAMES, *IDENTIFIER)}

PARTICIPANT = re.compile(r"\s*[^\W\d_][^\d@]*([0-9]+)\s*")
ROUNDED = re.compile(r"[0-9]([.,][0-9]+)?E\+[0-9]+", re.IGNORECASE)
WHOLE = re.compile(r"'?([0-9]+|[0-9]{1,3}(?:[.,\s][0-9]{3})+)([.,]00?)?")  # as a number is shown
POSTING = re.compile(r"\s*((muted|manual posting).*)?", re.IGNORECASE)
STUDENT_VIEW = ("studenttest", "teststudent")  # the student whom Canvas makes up


@dataclass(frozen=True)
class Roster:
    kind: Literal["canvas", "moodle", "list"]
    table: Table
    rows: Mapping[Student, Sequence[int]]  # one who is in two sections may be listed twice
    skipped: Sequence[int]  # rows that name no student

    def groups(self) -> dict[str, list[Student]]:
        """Each group's members. In any language, Moodle's column is one of its first few."""
        by_place = range(1, min(len(self.table.header), 10) if self.kind == "moodle" else 0)
        columns, members = self.table.columns(*GROUPS) or by_place, defaultdict(list)
        for student, numbers in self.rows.items():
            for name in {c for n in numbers for c in _cells(self.table.rows[n], columns)} - {
                student.name
            }:
                members[name].append(student)
        return members

    def is_no_name(self, name: str) -> bool:
        """Under blind marking, Moodle's download calls everyone what the worksheet's rows do."""
        identifier = _first_participant(self.table)[self.table.column(*IDENTIFIER) or 0]
        return squashed(name) in ("participant", squashed(identifier).rstrip("0123456789"))


def read_roster(path: Path) -> Roster:
    if not (table := read_table(path, _rate_as_header)):
        raise Refusal(
            f"{path.name} has no row of headers with students under it. It should be a platform's "
            "gradebook or grading worksheet, or a table with a column headed id or name."
        )
    kind: Literal["canvas", "moodle", "list"] = "list"
    numbers, read = list(table.rows), _listed
    on_canvas = (
        table.columns("SIS User ID", "SIS Login ID") or table.columns("Section", "Student")[1:]
    )
    if on_canvas and table.columns("ID") and table.columns("Student", "LastName"):
        kind, read = "canvas", _canvas_student
        numbers = [number for number in numbers if not _about_assignments(table.rows[number])]
    elif _is_worksheet(table):
        kind, read = "moodle", _participant
    rows: dict[Student, list[int]] = defaultdict(list)
    first: dict[str | int, Student] = {}
    skipped = []
    for number in numbers:
        if not (student := read(table, number)):
            skipped.append(number)
        elif squashed(student.name) not in STUDENT_VIEW:
            id = next(iter(student.numbers.values()), student.id.casefold())
            other = first.setdefault(id or number, student)
            if squashed(other.name) != squashed(student.name):
                raise table.fault(
                    number, f"{student.name} has the id {id}, as has row {rows[other][0]}."
                )
            rows[other].append(number)
    if not rows:
        raise Refusal(f"{path.name} lists no students.")
    return Roster(kind, table, dict(rows), skipped)


def _rate_as_header(row: Row, below: Row) -> int:
    # A column of roles says "Student" all the way down.
    known = sum(
        squashed(cell) in KNOWN and [cell] != below[i : i + 1] for i, cell in enumerate(row)
    )
    above_participant = PARTICIPANT.fullmatch(below[0]) and not PARTICIPANT.fullmatch(row[0])
    return known or bool(above_participant and len(row) > 5 and all(row[:6]))


def is_points_row(row: Row) -> bool:
    return any(squashed(cell) == "pointspossible" for cell in row[:6])


def _about_assignments(row: Row) -> bool:
    return is_points_row(row) or all(POSTING.fullmatch(cell) for cell in row)


def _is_worksheet(table: Table) -> bool:
    """Moodle's identifiers are one word with a number, but so are many logins, such as s123."""
    is_login = table.column(*IDENTIFIER) is None and 0 in table.columns(*IDS)
    if is_login or not _first_participant(table):
        return False
    named = table.columns("Identifier", "标识符") and table.columns(*GRADE)
    return bool(named) or last_modified_column(table) is not None


def _first_participant(table: Table) -> Row:
    at = table.column(*IDENTIFIER) or 0
    return next((row for row in table.rows.values() if PARTICIPANT.fullmatch(row[at])), [])


def last_modified_column(table: Table) -> int | None:
    """Moodle's "Last modified (grade)": in any language, the last header with words in brackets."""
    bracketed = [i for i, title in enumerate(table.header) if re.search(r"[(（]\D+[)）]$", title)]
    first = _first_participant(table)
    dates = [i for i in bracketed if i > 3 and first[i] and not NUMBER.fullmatch(first[i])]
    return max(dates, default=None)


def _canvas_student(table: Table, number: int) -> Student | None:
    row, names = (
        table.rows[number],
        table.columns("Student")[:1] or table.columns("LastName", "FirstName"),
    )
    if not (id := _id(table, number, table.columns("ID")[0])):
        return None
    if not WHOLE.fullmatch(id):
        raise table.fault(number, f'"{id}" is no Canvas ID. Export the gradebook again.')
    # A student number that a spreadsheet has rounded does no harm beside a sound ID.
    others = _cells(row, table.columns("SIS Login ID", "SIS User ID"))
    ids = [other for other in others if not ROUNDED.fullmatch(other)]
    return _student(", ".join(_cells(row, names)), ids, canvas=id.lstrip("0"))


def _participant(table: Table, number: int) -> Student | None:
    row, at = table.rows[number], table.column(*IDENTIFIER) or 0
    if not (found := PARTICIPANT.fullmatch(row[at])):
        return None
    # Under anonymous marking there are no names.
    names = table.columns(*FULL_NAMES)[:1] or sorted({at + 1} - {*table.columns(*STATUS, *GRADE)})
    emails = [cell.strip() for cell in row[: at + 6] if re.fullmatch(r"\S+@\S+", cell)]
    ids = _cells(row, [i for i in table.columns(*IDS) if i != at]) + emails
    return _student("".join(_cells(row, names)), ids, moodle=found[1])


def _listed(table: Table, number: int) -> Student | None:
    names = table.columns(*FIRST_NAMES)[:1] + table.columns(*LAST_NAMES)[:1]
    if len(names) < 2:  # beside a first name, "Name" is the family's
        names += table.columns(*FULL_NAMES)[:1]
    name = " ".join(_cells(table.rows[number], names))
    ids = [id for at in table.columns(*IDS) if (id := _id(table, number, at))]
    on_canvas = "".join(_id(table, number, at) for at in table.columns(*CANVAS_IDS)[:1])
    return _student(name, ids, canvas=on_canvas) if name or ids else None


def _student(name: str, ids: Sequence[str], **numbers: str) -> Student:
    numbers = {platform: number for platform, number in numbers.items() if number}
    return Student(next(iter([*ids, *numbers.values()]), ""), name, ids, numbers)


def _cells(row: Row, columns: Sequence[int]) -> list[str]:
    return [row[i].strip() for i in columns if i < len(row) and row[i].strip()]


def _id(table: Table, number: int, column: int) -> str:
    # These are how Brightspace and others keep an id's zeros in Excel.
    cell = re.sub(r'^="(.*)"$|^#', r"\1", table.rows[number][column].strip())
    if ROUNDED.fullmatch(cell):
        raise table.fault(
            number,
            f'a spreadsheet has rounded the id to "{cell}", and its digits are lost. '
            "Download the file again, and use it without saving it from the spreadsheet.",
        )
    return re.sub(r"\D", "", whole[1]) if (whole := WHOLE.fullmatch(cell)) else cell

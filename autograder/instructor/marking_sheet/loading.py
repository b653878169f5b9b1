"""Take filled-in sheets into the gradebook. Whatever is in doubt is listed and not applied."""

import json
import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from autograder.authoring.disk import write_whole
from autograder.instructor.course import Course
from autograder.instructor.gradebook import save_manual_marks
from autograder.instructor.marking_sheet.rows import answer_tag, row_tag, shown_answer
from autograder.instructor.spreadsheet import as_text, read_number, read_table, squashed
from autograder.instructor.standing import Mark, Standing
from autograder.key import Key
from autograder.values import Json
from autograder.wording import Refusal, Wording, refuse_newer_format

NEEDED = ("student", "item", "mark")
OPTIONAL = ("comment", "answer", "out of", "tag")
FORMAT = 1


@dataclass(frozen=True)
class Entry:
    """A row with a mark or a comment. A column that the sheet does not have is ""."""

    sheet: Path
    row: int
    student: str
    item: str
    mark: str
    comment: str
    answer: str
    out_of: str
    tag: str

    @property
    def place(self) -> str:
        return f"{self.sheet.name}, row {self.row}"

    @cached_property
    def score(self) -> float | None:
        return _number(self.mark)


@dataclass(frozen=True)
class Loaded:
    changes: dict[tuple[str, str], tuple[float | None, str]] = field(default_factory=dict)
    unchanged: list[tuple[str, str]] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)


class NotApplied(Exception):
    """Its text says why."""


def read_sheet(path: Path) -> list[Entry]:
    table = read_table(
        path, lambda row, _: {*NEEDED} <= {*map(squashed, row[:50])}, may_be_empty=True
    )
    if not table:
        raise Refusal(f"{path} is no marking sheet: it needs the columns {', '.join(NEEDED)}.")
    if twice := [title for title in NEEDED + OPTIONAL if len(table.columns(title)) > 1]:
        raise Refusal(f"{table.file} has two columns named {twice[0]}. Rename or delete one.")
    columns = [table.column(title) for title in NEEDED + OPTIONAL]
    sheet, entries = path.resolve(), []
    for number, row in table.rows.items():
        cells = ("" if i is None else row[i].strip().replace("\r\n", "\n") for i in columns)
        entries.append(Entry(sheet, number, *cells))
    return [entry for entry in entries if entry.mark or entry.comment]


def load_entries(
    course: Course, key: Key, class_list: Sequence[Standing], entries: Sequence[Entry]
) -> Loaded:
    name, loaded = key.assignment, Loaded()
    wording, log = course.homework(name).wording("en"), _read_log(_log_path(course, name))
    students = {standing.student: standing for standing in class_list}
    tags = {row_tag(name, s.student, item): (s, item) for s in class_list for item in s.marks}
    by_item: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        try:
            standing, item = _identify(entry, students, tags)
            _check(entry, standing, item, wording)
            by_item[standing.student, item].append(entry)
        except NotApplied as reason:
            loaded.refused.append(f"{entry.place}: {entry.student}, {entry.item}: {reason}")

    for (student, item), rows in by_item.items():
        mark, of_student = students[student].marks[item], log.setdefault(student, {})
        earlier = {} if mark.doubt else of_student.get(item, {})
        try:
            score = _agreed_mark(rows, mark, earlier)
        except NotApplied as reason:
            loaded.refused.append(f"{student}, {item}: {reason}")
            continue
        comment = _joint_comment(rows, mark, earlier)
        of_student[item] = earlier | {
            str(row.sheet): {"mark": row.score, "comment": row.comment} for row in rows
        }
        if (score is None or (score == mark.manual and not mark.doubt)) and comment == mark.comment:
            loaded.unchanged.append((student, item))
        else:
            loaded.changes[student, item] = score, comment
    with course.gradebook() as gradebook:
        save_manual_marks(gradebook, key, loaded.changes)
    write_whole(_log_path(course, name), json.dumps({"format": FORMAT, "students": log}).encode())
    return loaded


def has_unloaded_rows(course: Course, name: str, sheet: Path) -> bool:
    path = str(sheet.resolve())
    loaded = Counter(
        (item, by_sheet[path]["mark"], by_sheet[path]["comment"])
        for items in _read_log(_log_path(course, name)).values()
        for item, by_sheet in items.items()
        if path in by_sheet
    )
    return not Counter((e.item, e.score, e.comment) for e in read_sheet(sheet)) <= loaded


def _log_path(course: Course, name: str) -> Path:
    return course.root / "private" / f"{name}.marking.json"


def _read_log(path: Path) -> Json:
    """By student, item and sheet, what was loaded. It tells a correction from a second opinion."""
    try:
        stored = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    refuse_newer_format(path, stored["format"], FORMAT)
    return stored["students"]


def _number(cell: str) -> float | None:
    text = unicodedata.normalize("NFKC", cell).replace("。", ".").lstrip("'")
    if len(text.split()) > 1:  # "2 3" is not 23
        return None
    return read_number("0" + text if text[:1] in (".", ",") else text, grouped=False)


def _identify(
    entry: Entry, students: Mapping[str, Standing], tags: Mapping[str, tuple[Standing, str]]
) -> tuple[Standing, str]:
    if tagged := tags.get(entry.tag.partition("-")[0]):
        if tagged[1].casefold() == entry.item.casefold() and _is_id(
            entry.student, tagged[0].student
        ):
            return tagged
        raise NotApplied(
            f"this row was written for {tagged[0].student}, {tagged[1]}. "
            "Were some columns sorted without the others?"
        )
    if not (standing := students.get(entry.student) or students.get(entry.student.lstrip("'"))):
        raise NotApplied("no student with this id has been graded")
    if entry.item not in standing.marks:
        raise NotApplied(f"{standing.record.result.assignment} has no such question or exercise")
    if entry.tag:
        raise NotApplied("its tag is not one of this homework's")
    return standing, entry.item


def _is_id(cell: str, id: str) -> bool:
    """Also as a spreadsheet saves an id that it takes for a number: 7 for 007, or 2.02E+11."""
    if cell.lstrip("'").casefold() == id.strip().lstrip("'").casefold() or cell == as_text(id):
        return True
    try:
        rounding = 0.01 if "E+" in cell.upper() else 1e-14
        return math.isclose(float(cell.replace(",", ".")), float(id), rel_tol=rounding)
    except ValueError:
        return False


def _check(entry: Entry, standing: Standing, item: str, wording: Wording) -> None:
    most = standing.marks[item].max_score
    if standing.outdated:
        raise NotApplied(standing.why_no_total(wording))
    if entry.tag:
        is_same = entry.tag.endswith(answer_tag(standing.record, item))
    else:  # someone has deleted the column
        shown = shown_answer(standing.record, item, wording)
        is_same = entry.answer.split() in ([], shown.split(), as_text(shown).split())
    if not is_same:
        raise NotApplied("the answer has changed since the sheet was written")
    if not entry.mark:
        return
    if entry.score is None:
        raise NotApplied(f'the mark "{entry.mark}" is not a number')
    if not 0 <= entry.score <= most:
        raise NotApplied(f"the mark {entry.mark} is out of range (0 to {most:g})")
    if (out_of := _number(entry.out_of)) is not None and abs(out_of - most) > 0.01:
        raise NotApplied(f"it was marked out of {out_of:g}, and now has {most:g} points")


def _agreed_mark(rows: Sequence[Entry], mark: Mark, earlier: Json) -> float | None:
    """A sheet may correct a mark that it alone gave. `earlier` is from the log, by sheet."""
    given = {row.score: row.place for row in rows if row.score is not None}
    if given and mark.manual is not None and not mark.doubt:
        givers = {Path(sheet) for sheet, was in earlier.items() if was["mark"] == mark.manual}
        if not givers:
            given.setdefault(mark.manual, "the gradebook")
        elif others := givers - {row.sheet for row in rows}:
            given.setdefault(mark.manual, min(others).name)
    if len(given) > 1:
        marks = " and ".join(f"{value:g} ({place})" for value, place in given.items())
        raise NotApplied(f"the markers disagree: {marks}")
    return next(iter(given), None)


def _joint_comment(rows: Sequence[Entry], mark: Mark, earlier: Json) -> str:
    """Another marker's comment is kept, unless it was on an answer that has since changed."""
    kept = "" if mark.doubt and any(row.comment for row in rows) else mark.comment
    for row in rows:
        old = earlier.get(str(row.sheet), {}).get("comment", "")
        if old and old in kept:
            kept = kept.replace(old, row.comment, 1).strip()
        elif row.comment != old and f"\n{row.comment}\n" not in f"\n{kept}\n":
            kept = f"{kept}\n\n{row.comment}".strip()
    return kept

"""Take filled-in sheets into the gradebook. Whatever is in doubt is listed and not applied."""

import json
import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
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

    @property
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
    table = read_table(path, lambda row, _: {*NEEDED} <= {*map(squashed, row[:50])})
    if not table:
        raise Refusal(f"{path} is no marking sheet: it needs the columns {', '.join(NEEDED)}.")
    if twice := [title for title in NEEDED + OPTIONAL if len(table.columns(title)) > 1]:
        raise Refusal(f"{table.file} has two columns named {twice[0]}. Rename or delete one.")
    columns = [table.column(title) for title in NEEDED + OPTIONAL]
    entries = (
        Entry(path.resolve(), number, *("" if i is None else row[i].strip() for i in columns))
        for number, row in table.rows.items()
    )
    return [entry for entry in entries if entry.mark or entry.comment]


def load_entries(
    course: Course, key: Key, class_list: Sequence[Standing], entries: Sequence[Entry]
) -> Loaded:
    name, loaded = key.assignment, Loaded()
    wording, origins = course.homework(name).wording("en"), _loaded_before(course, name)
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
        mark, origin = students[student].marks[item], origins.get(student, {}).get(item, {})
        try:
            score, comment = _agreed(rows, mark, origin)
        except NotApplied as reason:
            loaded.refused.append(f"{student}, {item}: {reason}")
            continue
        if (score is None or (score == mark.manual and not mark.doubt)) and comment == mark.comment:
            loaded.unchanged.append((student, item))
            continue
        loaded.changes[student, item] = score, comment
        if score is not None or not origin:
            origins.setdefault(student, {})[item] = {
                "sheets": sorted({str(row.sheet) for row in rows}),
                "mark": score,
                "comments": [row.comment for row in rows],
            }
    if loaded.changes:
        with course.gradebook() as gradebook:
            save_manual_marks(gradebook, key, loaded.changes)
        write_whole(_log(course, name), json.dumps({"format": FORMAT, "items": origins}).encode())
    return loaded


def _log(course: Course, name: str) -> Path:
    return course.root / "private" / f"{name}.marking.json"


def _loaded_before(course: Course, name: str) -> Json:
    """By student and item, which sheets gave a mark. That tells a correction from a second view."""
    try:
        stored = json.loads(_log(course, name).read_bytes())
    except (OSError, ValueError):
        return {}
    refuse_newer_format(_log(course, name), stored["format"], FORMAT)
    return stored["items"]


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


def _agreed(rows: Sequence[Entry], mark: Mark, origin: Json) -> tuple[float | None, str]:
    """The mark and the comment to store. A sheet may correct what it gave itself."""
    is_own = any(str(row.sheet) in origin.get("sheets", ()) for row in rows)
    given = {row.score: row.place for row in rows if row.score is not None}
    score = next(iter(given), None)
    is_last_loaded = mark.manual == origin.get("mark")
    if given and mark.manual is not None and not mark.doubt and not (is_own and is_last_loaded):
        where = Path(origin["sheets"][0]).name if is_last_loaded else "the gradebook"
        given.setdefault(mark.manual, where)
    if len(given) > 1:
        marks = " and ".join(f"{value:g} ({place})" for value, place in given.items())
        raise NotApplied(f"the markers disagree: {marks}")
    return score, "\n\n".join(_comments(rows, mark, origin["comments"] if is_own else []))


def _comments(rows: Sequence[Entry], mark: Mark, superseded: Sequence[str]) -> Iterator[str]:
    """Another marker's comment is kept, unless it was on an earlier answer."""
    new = dict.fromkeys(row.comment.replace("\r\n", "\n") for row in rows if row.comment)
    kept = "" if new and mark.doubt else mark.comment
    for comment in superseded if new else ():
        kept = kept if comment in new else kept.replace(comment.replace("\r\n", "\n"), "").strip()
    if kept and not any(kept in comment for comment in new if comment != kept):
        yield kept
    yield from (comment for comment in new if f"\n{comment}\n" not in f"\n{kept}\n")

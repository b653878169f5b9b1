"""`linreg export`: write the marks or the feedback, and say who is left without."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from autograder.authoring.disk import write_whole
from autograder.instructor.course import Course
from autograder.instructor.pages import feedback_page
from autograder.instructor.spreadsheet import as_cell, csv_bytes
from autograder.key import Key
from autograder.platforms.classlist import NOTHING, Line, class_list
from autograder.platforms.origin import load, save
from autograder.platforms.roster import read_roster
from autograder.platforms.sheets import canvas_sheet, moodle_sheet, plain_sheet
from autograder.wording import Refusal, Wording

# A filled-in worksheet looks just like Moodle's own, so exports are known by their digests.
EXPORTED = "private/exported.json"


def export(
    course: Course, name: str, format: str, out: Path, roster_file: Path | None, column: str = ""
) -> list[str]:
    """Returns what to tell the instructor. The caller has made the assignment ready."""
    if column and format != "canvas":
        raise Refusal("--column names a column of Canvas's gradebook. Use --format canvas.")
    _check_out(course, out, ".zip" if format == "feedback" else ".csv", roster_file)
    key, homework = course.private_key(name), course.homework(name)
    roster = read_roster(roster_file) if roster_file else None
    lines = class_list(course, key, homework.wording("en"), roster)
    if not any(line.standing for line in lines):
        raise Refusal(f"No current marks are there to export. Run `linreg grade {name}` first.")

    if format == "feedback":
        _write(course, out, _feedback_zip(key, lines, homework.wording()))
        written = f"Wrote {sum(bool(line.standing) for line in lines)} feedback pages to {out}."
        return [written, *_listed("No page", [line for line in lines if not line.standing])]
    if format == "canvas":
        sheet = canvas_sheet(key, lines, roster, column)
    elif format == "moodle":
        sheet = moodle_sheet(key, lines, roster, homework.wording())
    else:
        sheet = plain_sheet(key, lines)
    _write(course, out, csv_bytes(map(as_cell, row) for row in sheet.rows))

    marks = sum(line.total is not None for line in sheet.included)
    told = [f"Wrote {marks} marks to {out}.", *sheet.notices]
    told += _listed("Left blank", [line for line in sheet.included if line.blank])
    included = {(line.student, line.member and line.member.row) for line in sheet.included}
    left = [e for e in lines if (e.student, e.member and e.member.row) not in included]
    if left := [line for line in left if line.blank != NOTHING]:
        told += ["", "Not in the file, as no one row or id is theirs. Enter these by hand:"]
        told += [f"  {_who(line)}: {line.blank or as_cell(line.total)}" for line in left]
    elif roster and (left := [line for line in lines if not line.member]):
        told += ["", f"In the file, but not on the roster: {', '.join(map(_who, left))}"]
    if roster and roster.skipped:
        rows = ", ".join(map(str, roster.skipped))
        told += ["", f"These rows of {roster.table.file} name no student: {rows}"]
    return told


def _check_out(course: Course, out: Path, suffix: str, roster_file: Path | None) -> None:
    if out.is_dir() or out.suffix.lower() in {".xlsx", ".xls", ".ods", ".csv", ".zip"} - {suffix}:
        name = f"{out.stem or 'marks'}{suffix}"
        raise Refusal(f"This export is a {suffix} file. Give it a name such as {name}.")
    if not out.exists():
        return
    if roster_file and roster_file.exists() and out.samefile(roster_file):
        raise Refusal(f"{out} is the roster, which is only read. Give --out another name.")
    if (content := out.read_bytes()) and sha256(content).hexdigest() not in _exported(course):
        raise Refusal(
            f"{out} exists, and is no export of this course or has been edited since. "
            "Give --out another name, or delete the file."
        )


def _exported(course: Course) -> list[str]:
    return list(load(course.root / EXPORTED).get("digests", []))


def _write(course: Course, out: Path, content: bytes) -> None:
    save(course.root / EXPORTED, digests=sorted({*_exported(course), sha256(content).hexdigest()}))
    write_whole(out, content)


def _who(line: Line) -> str:
    names = dict.fromkeys(filter(None, [line.name, line.student]))
    return " / ".join(names)


def _listed(title: str, lines: Sequence[Line]) -> list[str]:
    by_reason = defaultdict(list)
    for line in lines:
        by_reason[line.blank].append(_who(line))
    listed = [f"  {'; '.join(names)}: {reason}" for reason, names in by_reason.items()]
    return ["", f"{title}:", *listed] if listed else []


def _feedback_zip(key: Key, lines: Sequence[Line], wording: Wording) -> bytes:
    """Moodle takes back a zip whose folders are named like those that it gave out."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for line in lines:
            if line.standing:
                folder = (line.origin and line.origin.entry) or line.student
                page = feedback_page(line.standing, key, wording)
                archive.writestr(f"{folder}/{key.assignment}-feedback.html", page)
    return content.getvalue()

"""`linreg export`: write the marks or the feedback, and say who is left without."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from autograder.authoring.disk import write_whole
from autograder.instructor.course import Course
from autograder.instructor.notices import untimed_notice
from autograder.instructor.pages import feedback_page
from autograder.instructor.spreadsheet import as_number
from autograder.key import Key
from autograder.platforms.downloads.records import load, save
from autograder.platforms.exports.canvas import canvas_file
from autograder.platforms.exports.class_list import Line, class_list
from autograder.platforms.exports.marks_file import NO_GROUPS, Marks, plain_file
from autograder.platforms.exports.moodle import MARKS_FIRST, moodle_file
from autograder.platforms.exports.own_sheet import own_sheet
from autograder.platforms.exports.roster import Roster, read_roster
from autograder.wording import Refusal, Wording

EXPORTED = "private/exported.json"


@dataclass(frozen=True)
class _Exported:
    """A filled-in worksheet looks just like Moodle's own, so exports are known by their digests."""

    digests: list[str] = field(default_factory=list)


def export(
    course: Course, name: str, format: str, out: Path, roster_file: Path | None, column: str = ""
) -> list[str]:
    """Returns what to tell the instructor. The caller has made the assignment ready."""
    if column and format not in ("canvas", "roster"):
        raise Refusal("--column names the column to fill. Use --format canvas or --format roster.")
    roster = read_roster(roster_file) if roster_file else None
    _check_out(course, out, _suffixes(format, roster, roster_file), roster_file)
    key, homework = course.private_key(name), course.homework(name)
    lines = class_list(course, key, homework.wording("en"), roster)
    if not any(line.standing for line in lines):
        raise Refusal(f"No current marks are there to export. Run `linreg grade {name}` first.")

    if format == "feedback":
        pages = {line.student.id: line for line in lines if line.standing}.values()
        _write(course, out, _feedback_zip(key, [*pages], homework.wording()))
        told = [f"Wrote {len(pages)} feedback pages to {out}."]
        told += [MARKS_FIRST] * any(line.origin.platform == "moodle" for line in pages)
        return told + _by_reason("No page", [line for line in lines if not line.standing])
    content, marks = {
        "csv": lambda: plain_file(key, lines),
        "canvas": lambda: canvas_file(key, lines, roster, column),
        "moodle": lambda: moodle_file(key, lines, roster, homework.wording()),
        "roster": lambda: own_sheet(key, lines, roster, column),
    }[format]()
    _write(course, out, content)
    count = sum(line.total is not None for line in marks.included)
    untimed = untimed_notice([line.standing for line in lines if line.standing])
    return [f"Wrote {count} marks to {out}.", *marks.notices, *untimed, *_exceptions(marks, roster)]


def _exceptions(marks: Marks, roster: Roster | None) -> list[str]:
    """Everyone who did not simply get their own mark in their own row."""
    groups = defaultdict(list)
    for line in marks.included:
        if line.group and line.total is not None:
            groups[line.group].append(line.name or (line.listed or line.student).id)
    told = [f"The mark of {group} goes to {'; '.join(names)}." for group, names in groups.items()]
    told += _by_reason("Left blank", [line for line in marks.included if line.blank])
    if renamed := [line for line in marks.included if line.may_be_a_groups]:
        told += ["", "Handed in under another name, as a group's work is:"]
        told += [f"  {line.name}: {line.origin.name}" for line in renamed]
    strangers = [line for line in marks.included if roster and not line.listed]
    if strangers:
        told += ["", f"In the file, but not on the roster: {', '.join(s.who for s in strangers)}"]
    if by_hand := [line for line in marks.left_out if line.handed_in]:
        told += ["", "Not in the file, as no one row or id is theirs. Enter these by hand:"]
    for line in by_hand:
        mark = line.mark_out_of(marks.most)
        shown = line.blank if mark is None else f"{as_number(mark)} of {as_number(marks.most)}"
        told.append(f"  {line.who}: {shown}")
    told += [NO_GROUPS] * bool((renamed or strangers or by_hand) and not groups)
    if roster and roster.skipped:
        rows = ", ".join(map(str, roster.skipped))
        told += ["", f"These rows of {roster.table.file} name no student: {rows}"]
    return told


def _by_reason(title: str, lines: Sequence[Line]) -> list[str]:
    by_reason = defaultdict(list)
    for line in lines:
        by_reason[line.blank].append(line.who)
    listed = [f"  {'; '.join(names)}: {reason}" for reason, names in by_reason.items()]
    return ["", f"{title}:", *listed] if listed else []


def _suffixes(format: str, roster: Roster | None, roster_file: Path | None) -> list[str]:
    """What --out may end in. Blackboard's text file goes by the suffix .xls."""
    if format == "roster" and roster and roster_file:
        return [".xlsx"] if roster.table.grid.sheet else [".csv", roster_file.suffix.lower()]
    return [".zip" if format == "feedback" else ".csv"]


def _check_out(course: Course, out: Path, suffixes: list[str], roster_file: Path | None) -> None:
    if out.is_dir() or out.suffix.lower() in {".xlsx", ".xls", ".ods", ".csv", ".zip"} - {
        *suffixes
    }:
        name = f"{out.stem or 'marks'}{suffixes[0]}"
        raise Refusal(f"This export is a {suffixes[0]} file. Give it a name such as {name}.")
    if not out.exists():
        return
    if roster_file and out.samefile(roster_file):
        raise Refusal(f"{out} is the roster, which is only read. Give --out another name.")
    exported = load(course.root / EXPORTED, _Exported).digests
    if (content := out.read_bytes()) and sha256(content).hexdigest() not in exported:
        raise Refusal(
            f"{out} exists, and is no export of this course or has been edited since. "
            "Give --out another name, or delete the file."
        )


def _write(course: Course, out: Path, content: bytes) -> None:
    earlier = load(course.root / EXPORTED, _Exported).digests
    save(course.root / EXPORTED, _Exported(sorted({*earlier, sha256(content).hexdigest()})))
    write_whole(out, content)


def _feedback_zip(key: Key, lines: Sequence[Line], wording: Wording) -> bytes:
    """Moodle takes back a zip whose folders are named like those that it gave out."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for line in lines:
            assert line.standing
            name = f"{line.origin.entry or line.student.id}/{key.assignment}-feedback.html"
            archive.writestr(name, feedback_page(line.standing, key, wording))
    return content.getvalue()

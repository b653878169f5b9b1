"""Each platform's way to name a file, which gives a student, an attempt and the file's own name."""

import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from autograder.platforms.downloads.files import File
from autograder.platforms.downloads.records import Origin

CANVAS_REST = r"(?:(?P<attachment>[0-9]{1,20})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
# A name keeps its letters, marks and digits in every script. ada_2027_03_01_hw1.py has a date.
CANVAS = (
    r"(?P<name>[-\w\x80-\U0010ffff]{0,200}%s)(?<!LATE)(?<!_late)(?<!_20\d\d)(?:_|^(?=LATE_))"
    rf"(?P<late>(?:LATE|late)_)?(?!20\d\d_\d\d?_\d\d?(?!\d))(?P<id>[0-9]+)_{CANVAS_REST}"
)
CANVAS_FIRST, CANVAS_LAST = re.compile(CANVAS % "?"), re.compile(CANVAS % "")
CANVAS_ANONYMOUS = re.compile(
    rf"_?(?P<name>)(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+)_{CANVAS_REST}"
)
# Canvas adds a number, and from the eighth time a UUID, to a name that the student has used before.
RENUMBERED = re.compile(
    r"(?<=.)(-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=\.\w+$)|(-[0-9]{1,3})+(?=\.(ipynb|py|zip)$))",
    re.I,
)
# The number is a participant's or a group's. The default group has none.
MOODLE = re.compile(r"((.*?)(?:_([0-9]+))?_assignsubmission_[a-z0-9]+(?:_|$))(.*)")
BLACKBOARD = re.compile(r"(.+?_.+?)_attempt_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt|)")
BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<date>(?:(?! - ).)*?\d{4}.*?) "
    r"(?P<hour>\d\d?)[-_.:h]?(?P<minute>\d\d)\s?(?P<half>[AP]\.?M\.?)?(?: ?- ?(?P<file>.+))?",
    re.I,
)
# What no plain file is called. Read as one, each attempt would become a student.
FROM_A_PLATFORM = re.compile(r"_assignsubmission_|_attempt_\d{4}-|^\d+-\d+ - |^index\.html$")
BRIGHTSPACE_DATES = ("%b %d %Y", "%d %b %Y", "%Y %m %d")


@dataclass(frozen=True)
class Upload:
    origin: Origin
    file: str  # the student's name for it; "" for the platform's own folder or receipt
    attempt: int = 0  # grows with each upload; 0 if the name does not say


Entries = Mapping[str, Sequence[File]]
Reader = Callable[[Entries, Collection[str]], dict[str, Upload]]


def canvas(entries: Entries, known_ids: Collection[str]) -> dict[str, Upload]:
    """`lovelaceada_[LATE_]11_70001_hw1.py`, or `anon_x7Kp2_70001_hw1.py`.

    The first number is the user's, as Canvas itself has it. Only a Canvas ID that the course knows
    shows that `team_2_31_507_hw1.py` is from user 31.
    """

    def named(name: str) -> re.Match[str] | None:
        first, last = CANVAS_FIRST.fullmatch(name), CANVAS_LAST.fullmatch(name)
        is_last = first and last and last["id"] in known_ids and first["id"] not in known_ids
        return last if is_last else first

    matches = {name: CANVAS_ANONYMOUS.fullmatch(name) or named(name) for name in entries}
    if any(match and match["name"] for match in matches.values()):  # then Anon is a name too
        matches = {name: named(name) for name in entries}
    return {
        name: Upload(
            Origin("canvas", match["id"], match["name"].strip("-_"), bool(match["late"])),
            RENUMBERED.sub("", match["file"] or match["page"]),
            int(match["attachment"] or 0),
        )
        for name, match in matches.items()
        if match
    }


def moodle(entries: Entries, _: Collection[str]) -> dict[str, Upload]:
    """`Ada Lovelace_11_assignsubmission_file`, as a folder or in front of a file's name."""
    return {
        match[0]: Upload(
            Origin("moodle", match[3] or match[2], match[2].strip(), False, match[1]), match[4]
        )
        for match in filter(None, map(MOODLE.fullmatch, entries))
    }


def blackboard(entries: Entries, _: Collection[str]) -> dict[str, Upload]:
    """`Homework 1_alove_attempt_2027-01-03-11-20-00_hw1.py`, with a .txt receipt for each attempt.

    Both the title and a username may hold "_". A receipt begins "Name: Ada Lovelace (alove)",
    which shows where the title ends. Without one, the title is what all the names begin with.
    """
    matches = list(filter(None, map(BLACKBOARD.fullmatch, entries)))
    starts = sorted({match[1] for match in matches})
    shared = os.path.commonprefix(starts)  # noqa: RUF071 (these are no paths)
    title = shared[: (shared.rfind("_") if starts[1:] else shared.find("_")) + 1]
    names = {}
    for match in matches:
        said = re.fullmatch(r".*?[:：]\s*(.*) \((.+)\)", entries[match[0]][0].first_line)
        if said and not match[3] and match[1].endswith(f"_{said[2]}"):
            title, names[match[1]] = match[1].removesuffix(said[2]), said[1]
    return {
        match[0]: Upload(
            Origin("blackboard", match[1].removeprefix(title), names.get(match[1], "")),
            match[3] or "",
            int(match[2].replace("-", "")),
        )
        for match in matches
        if title and match[1].startswith(title)
    }


def brightspace(entries: Entries, _: Collection[str]) -> dict[str, Upload]:
    """`397064-2557369 - Bo Chen - Jan 2, 2027 1015 AM`, as a folder or before ` - hw1.py`."""
    return {
        match[0]: Upload(
            Origin("brightspace", match["id"], match["name"]), match["file"] or "", _time(match)
        )
        for match in filter(None, map(BRIGHTSPACE.fullmatch, entries))
    }


def _time(match: re.Match[str]) -> int:
    """As the digits of a date and time, or 0 if the month is in another language."""
    hour, half = int(match["hour"]), (match["half"] or "").upper()
    hour = hour % 12 + 12 * half.startswith("P") if half else hour
    date = " ".join(
        number or word for number, word in re.findall(r"(\d+)|([A-Za-z]{3})\w*", match["date"])
    )
    for pattern in BRIGHTSPACE_DATES:
        with suppress(ValueError):
            return int(f"{datetime.strptime(date, pattern):%Y%m%d}{hour:02}{match['minute']}00")
    return 0


READERS: Sequence[Reader] = (moodle, blackboard, brightspace, canvas)

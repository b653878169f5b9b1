"""Tell whose each file of a download is, by its name."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from statistics import median_low

from autograder.platforms.archives import Entry, without_clutter
from autograder.platforms.origin import Origin
from autograder.submission.files import NOT_WORK

MOODLE = re.compile(r"(?P<entry>(?P<name>.*?)_(?P<id>[0-9]+)_assignsubmission_[a-z0-9]+(_|$))")
CANVAS_REST = r"(?:(?P<attachment>[0-9]{1,20})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
CANVAS = re.compile(rf"(?P<late>(?:LATE|(?<=_)late)_)?(?P<id>[0-9]+)_{CANVAS_REST}")
CANVAS_ANONYMOUS = re.compile(rf"_?(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+)_{CANVAS_REST}")
# Canvas numbers a file when the student has already uploaded one of that name.
RENUMBERED = re.compile(r"(?<=.)(-[0-9]{1,3})+(?=\.(ipynb|py|zip)$)", re.I)
DATE = re.compile(r"20\d\d_\d\d?_\d\d?(?!\d)")
WORK = re.compile(r"(\.(ipynb|py))+(\.txt|\.json)?$|\.zip$", re.I)
# These cannot be marked, but whoever handed one in should be flagged, not overlooked.
WRONG_FORMAT = re.compile(r"\.(pdf|docx?|html?|rar|7z|tar|tar\.gz|tgz)$", re.I)

Unplaced = list[tuple[str, str]]


@dataclass(frozen=True)
class Handin:
    origin: Origin
    files: list[tuple[tuple[str, ...], Entry]]  # each under the path that the student gave it
    attachment: int = 0  # Canvas's highest number for these files. It grows with each upload.


@dataclass(frozen=True)
class Download:
    handins: list[Handin] = field(default_factory=list)
    unplaced: Unplaced = field(default_factory=list)

    def leave(self, entries: Sequence[Entry], reason: str) -> None:
        self.unplaced.extend((entry.name, reason) for entry in entries if entry.kind != "folder")


def sort_out(
    entries: Sequence[Entry], assignment: str, students: Collection[str], users: Collection[str]
) -> Download:
    """Known `students` (ids, in lower case) and Canvas `users` settle names that read two ways."""
    # Clutter still shows whose folder it is in, so that nobody vanishes with it.
    folders = {
        entry.parts[:depth]: entry for entry in entries for depth in range(1, len(entry.parts))
    }
    above = [replace(e, parts=parts, kind="folder", zipped="") for parts, e in folders.items()]
    kept = sorted(without_clutter([*entries, *above]), key=lambda entry: entry.parts)
    return _moodle(kept) or _canvas(kept, users) or _folder(kept, assignment, students)


def is_work(entry: Entry) -> bool:
    name = entry.parts[-1]
    return entry.kind == "file" and bool(WORK.search(name)) and not NOT_WORK.fullmatch(name)


def _mostly_placed(placed: int, strays: Sequence[Entry]) -> bool:
    return placed > 0 and placed >= sum(map(is_work, strays))


def _moodle(entries: Sequence[Entry]) -> Download | None:
    found: dict[str, Handin] = {}
    strays = []
    for entry in entries:
        matches = ((depth, MOODLE.match(part)) for depth, part in enumerate(entry.parts))
        depth, match = next((pair for pair in matches if pair[1]), (0, None))
        if not match:
            strays.append(entry)
            continue
        origin = Origin("moodle", match["id"], match["name"].strip(), False, match["entry"])
        handin = found.setdefault(match["id"], Handin(origin, []))
        rest = (match.string[match.end() :], *entry.parts[depth + 1 :])
        handin.files.append((tuple(filter(None, rest)), entry))
    if not _mostly_placed(len(found), strays):
        return None
    download = Download(list(found.values()))
    download.leave(strays, "is not named as Moodle names a student's file")
    return download


@dataclass(frozen=True)
class _Upload:
    """One way to read a Canvas file name."""

    origin: Origin
    attachment: int
    path: tuple[str, ...]
    entry: Entry


def _canvas(entries: Sequence[Entry], users: Collection[str]) -> Download | None:
    readings = [_readings(entry) for entry in entries]
    strays = [entry for entry, ways in zip(entries, readings, strict=True) if not ways]
    plain = [ways[0].attachment for ways in readings if len(ways) == 1 and ways[0].attachment]
    typical = median_low(plain) if plain else None
    # Someone may be called Anon, but then the others have names too.
    anonymous = all(ways[0].origin.anonymous for ways in readings if ways)

    def likeliest(ways: list[_Upload]) -> _Upload:
        """Is `li_2_31_507_hw1.py` from user 2, or from user 31, whose name is li_2?

        Files are named with a number far more often than people are. So the first reading holds,
        unless the roster or the class's other attachment numbers speak against it.
        """
        ways = [way for way in ways if way.origin.anonymous == anonymous] or ways

        def doubt(way: _Upload) -> tuple[bool, int]:
            distance = abs(way.attachment - typical) if typical else 0
            return way.origin.platform_id not in users, distance * (1 if way is ways[0] else 10)

        return min(ways, key=doubt)

    by_user: dict[str, list[_Upload]] = defaultdict(list)
    for upload in map(likeliest, filter(None, readings)):
        by_user[upload.origin.platform_id].append(upload)
    # One number under several names is a year or a class, and no user id.
    if any(len({upload.origin.name for upload in own}) > 1 for own in by_user.values()):
        return None
    if not _mostly_placed(len(by_user), strays):
        return None
    download = Download()
    download.leave(strays, "is not named as Canvas names a student's file")
    for uploads in by_user.values():
        uploads.sort(key=lambda upload: upload.attachment)
        newest, files = {upload.path[0]: upload.attachment for upload in uploads}, []
        last = uploads[-1]
        for upload in uploads:
            if upload.attachment == newest[upload.path[0]] and upload.origin == last.origin:
                files.append((upload.path, upload.entry))
            else:
                download.leave([upload.entry], "was followed by a later upload, which counts")
        download.handins.append(Handin(last.origin, files, last.attachment))
    return download


def _readings(entry: Entry) -> list[_Upload]:
    for depth, part in enumerate(entry.parts):
        matches = [("", CANVAS_ANONYMOUS.fullmatch(part))]
        if stem := re.match(r"[\w-]{1,200}", part):
            for cut in re.finditer("(?<!LATE)(?<!_late)_", stem[0]):
                matches.append((part[: cut.start()], CANVAS.fullmatch(part, cut.end())))
        if not any(match for _, match in matches) and part.startswith("LATE_"):
            matches.append(("", CANVAS.fullmatch(part)))
        ways = [
            _Upload(
                Origin("canvas", match["id"], name.strip("-_"), bool(match["late"]), ""),
                int(match["attachment"] or 0),
                (RENUMBERED.sub("", match["file"] or match["page"]), *entry.parts[depth + 1 :]),
                entry,
            )
            for name, match in matches
            if match and not DATE.match(part, match.start("id"))
        ]
        if ways:
            return ways
    return []


def naming(assignment: str) -> re.Pattern[str]:
    """An assignment's name, as people write it in a file's: hw1, HW_01, Homework 1."""
    name = re.escape(assignment)
    if numbered := re.fullmatch(r"hw(\d+)", assignment):
        name = rf"(?:hw|homework|作业)[ _-]?0?{numbered[1]}"
    return re.compile(rf"(?<![a-z]){name}(?![0-9a-z])", re.I)


def _owner(name: str, assignment: str, *, is_file: bool) -> str:
    """What is left of a name without its suffix and the assignment's name."""
    if is_file:
        suffix = WORK.search(name) or WRONG_FORMAT.search(name) or re.search(r"(\.\w*)?$", name)
        name = name[: suffix.start()] if suffix else name
    before, *after = naming(assignment).split(name, maxsplit=1)
    if not after:
        return name
    rest = "_".join(filter(None, (piece.strip(" _-.,+") for piece in (before, *after))))
    return "" if re.fullmatch(r"\(\d+\)", rest) else rest


def _by_owner(entries: Sequence[Entry], depth: int, assignment: str) -> dict[str, list[Entry]]:
    owners: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if len(entry.parts) > depth:
            is_file = len(entry.parts) == depth + 1 and entry.kind != "folder"
            owners[_owner(entry.parts[depth], assignment, is_file=is_file)].append(entry)
    return owners


def _folder(entries: Sequence[Entry], assignment: str, students: Collection[str]) -> Download:
    download, depth = Download(), 0
    while wrapper := _wrapper(entries, depth, assignment, students):
        download.leave([e for e in entries if e.parts[depth] != wrapper], f"is outside {wrapper}")
        entries = [e for e in entries if e.parts[depth] == wrapper and len(e.parts) > depth + 1]
        depth += 1
    for owner, own in _by_owner(entries, depth, assignment).items():
        if not owner:
            download.leave(own, "has no student's name in its own")
        elif any(_could_be_handed_in(entry, depth) for entry in own):
            files = [(entry.parts[depth + 1 :] or entry.parts[depth:], entry) for entry in own]
            download.handins.append(Handin(Origin("folder", owner, "", False, ""), files))
        else:
            download.leave(own, "is no notebook, Python file or zip of a student's")
    return download


def _could_be_handed_in(entry: Entry, depth: int) -> bool:
    in_folder = entry.kind == "folder" or len(entry.parts) > depth + 1
    return in_folder or is_work(entry) or bool(WRONG_FORMAT.search(entry.parts[-1]))


def _wrapper(
    entries: Sequence[Entry], depth: int, assignment: str, students: Collection[str]
) -> str | None:
    """The one folder that holds all the work, unless it is the folder of a class of one."""
    work = [entry for entry in entries if is_work(entry)]
    tops = {entry.parts[depth] for entry in work}
    tops -= {f"{top}.zip" for top in tops}  # unpacked beside its zip
    work = [entry for entry in work if entry.parts[depth] in tops]
    if len(tops) != 1 or len(work[0].parts) == depth + 1 or depth > 10:
        return None
    top = tops.pop()
    owner = _owner(top, assignment, is_file=False)
    if owner.casefold() in students:
        return None
    inside = _by_owner(work, depth + 1, assignment)
    nameless = bool(inside.pop("", None))
    likely_students = sum(
        name.casefold() in students
        or any(len(e.parts) > depth + 2 or naming(assignment).search(e.parts[-1]) for e in own)
        for name, own in inside.items()
    )
    is_class = likely_students > nameless or len(inside) > (3 if nameless else 1)
    # In `submitted/ada/hw1`, the assignment's name comes below the student's.
    below = nameless and not inside and any(len(e.parts) > depth + 2 for e in work)
    if below and len(_by_owner(work, depth + 2, assignment).keys() - {""}) > 3:
        return top
    return top if is_class or not owner else None

"""Tell whose each file of a download is, by its name."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from statistics import median_low

from autograder.platforms.archives import Entry, without_clutter
from autograder.platforms.folders import Known, read_folder
from autograder.platforms.handin import Download, Handin, is_work
from autograder.platforms.origin import Origin

MOODLE = re.compile(r"(?P<entry>(?P<name>.*?)_(?P<id>[0-9]+)_assignsubmission_[a-z0-9]+(_|$))")
CANVAS_REST = r"(?:(?P<attachment>[0-9]{1,20})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
CANVAS = re.compile(rf"(?P<late>(?:LATE|(?<=_)late)_)?(?P<id>[0-9]+)_{CANVAS_REST}")
CANVAS_ANONYMOUS = re.compile(rf"_?(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+)_{CANVAS_REST}")
# Canvas numbers a file when the student has already uploaded one of that name.
RENUMBERED = re.compile(r"(?<=.)(-[0-9]{1,3})+(?=\.(ipynb|py|zip)$)", re.I)
DATE = re.compile(r"20\d\d_\d\d?_\d\d?(?!\d)")


def sort_out(entries: Sequence[Entry], known: Known) -> Download:
    # Clutter still shows whose folder it is in, so that nobody vanishes with it.
    folders = {
        entry.parts[:depth]: entry for entry in entries for depth in range(1, len(entry.parts))
    }
    above = [replace(e, parts=parts, kind="folder", zipped="") for parts, e in folders.items()]
    kept = sorted(without_clutter([*entries, *above]), key=lambda entry: entry.parts)
    return _moodle(kept) or _canvas(kept, known.users) or read_folder(kept, known)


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

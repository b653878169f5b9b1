"""Tell whose each file of a download is. Nothing here touches the disk."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from autograder.platforms.downloads.files import File, entries, entry_name, inside, with_members
from autograder.platforms.downloads.folders import class_in, read_folder, several_names, top_level
from autograder.platforms.downloads.handins import Download, Handin, Known
from autograder.platforms.downloads.labels import assignment_pattern
from autograder.platforms.downloads.readers import READERS, Entries, Upload
from autograder.platforms.downloads.unpacking import Unusable


def sort_out(files: Sequence[File], known: Known, *, is_folder: bool) -> Download:
    """`files` are a folder's, or else the one file that was given. Raises Unusable."""
    levels, wrappers = [files], []
    while wrapper := _around_all_work(entries(levels[-1])):
        wrappers.append(wrapper)
        levels.append(inside(entries(levels[-1])[wrapper]))
    readings = [_read_platform(entries(level), known) for level in levels]
    # A folder around a download may happen to be named like an upload, but is only one.
    depth = max(range(len(levels)), key=lambda depth: len(readings[depth].handins))
    download, top = readings[depth], top_level(wrappers, levels[-1], known, not is_folder)
    one_upload = [handin.origin.platform for handin in download.handins] == ["canvas"]
    # ML_101_2027_hw1 is named like a Canvas upload, and may hold a class.
    two_ways = one_upload and wrappers[depth:] and class_in("", levels[-1], known)
    if two_ways or (top is None and not download.handins):
        names = [*entries(file for file in levels[-1] if file.is_work)]
        return Download([], [("/".join(wrappers), several_names(names, known))])
    if top is not None and not download.handins:
        depth, download = top, read_folder(levels[top], known, downloaded=is_folder or top > 0)
    for level, wrapper in zip(levels[:depth], wrappers, strict=False):
        for name, entry in entries(level).items():
            if name not in (wrapper, f"{wrapper}.zip"):
                download.leave(entry, f"is outside {wrapper}")
    return _without_other_homework(download, known)


def _around_all_work(found: Entries) -> str | None:
    """The one folder or zip that holds all the work. It may lie unpacked beside its zip."""
    names = {name for name, entry in found.items() if any(f.is_work or f.members for f in entry)}
    names -= {f"{name}.zip" for name in names}
    return name if len(names) == 1 and inside(found[name := min(names)]) else None


def _read_platform(found: Entries, known: Known) -> Download:
    """A download is a platform's if at least half of its work is named in that platform's way."""
    readings = [reader(found, known.canvas_ids) for reader in READERS]
    uploads = max(readings, key=len)
    by_student: dict[str, dict[str, Upload]] = defaultdict(dict)
    for name, upload in uploads.items():
        by_student[upload.origin.platform_id][name] = upload
    strays = {name: entry for name, entry in found.items() if name not in uploads}
    # One number under several names is a year or a class, and no user's.
    shared = any(len({u.origin.name for u in own.values()}) > 1 for own in by_student.values())
    if shared and uploads is readings[-1]:
        return Download()
    if not uploads or len(by_student) < sum(any(f.is_work for f in e) for e in strays.values()):
        return Download()
    platform = next(iter(uploads.values())).origin.platform.title()
    if other := next((r[name].origin for r in readings for name in r if name in strays), None):
        raise Unusable(f"mixes downloads from {platform} and {other.platform.title()}")
    if shared:
        raise Unusable(f"has one {platform} number under two names, so it may mix two downloads")
    download = Download()
    for name, entry in strays.items():
        if (platform, name) != ("Brightspace", "index.html"):
            download.leave(entry, f"is not named as {platform} names a student's file")
    download.handins.extend(_latest(own, found, download) for own in by_student.values())
    return download


def _latest(uploads: dict[str, Upload], found: Entries, download: Download) -> Handin:
    """One student's latest attempt. Canvas numbers each file, so there each name has a latest."""
    ordered = sorted(uploads.items(), key=lambda item: item[1].attempt)
    last = ordered[-1][1]
    by_file = last.origin.platform == "canvas"
    newest = {upload.file: upload.attempt for _, upload in ordered}
    dates = {name.removesuffix(upload.file) for name, upload in ordered}
    undated = last.origin.platform == "brightspace" and len(dates) > 1 and not ordered[0][1].attempt
    files, names = [], []
    for name, upload in ordered:
        entry = found[name]
        latest = newest[upload.file] if by_file else last.attempt
        if undated:
            download.leave(entry, "has a date that cannot be read. Give only the latest attempt")
        elif not upload.file and not inside(entry):
            continue  # the platform's own receipt
        elif upload.attempt < latest or upload.origin.late != last.origin.late:
            download.leave(entry, "was followed by a later upload, which counts")
        else:
            own = (upload.file,) if upload.file else ()
            files += [replace(file, parts=(*own, *file.parts[1:])) for file in entry]
            names.append(entry_name(entry))
    return Handin(last.origin, files, names, last.attempt)


def _without_other_homework(download: Download, known: Known) -> Download:
    homeworks = [_homework(handin, known) for handin in download.handins]
    counts = Counter(filter(None, homeworks))
    for other, count in counts.items():
        if count > counts[known.assignment]:
            raise Unusable(f"holds mostly work for {other}, not {known.assignment}")
    kept = Download([], download.unplaced)
    for handin, homework in zip(download.handins, homeworks, strict=True):
        if homework in ("", known.assignment):
            kept.handins.append(handin)
            continue
        kept.hold_back(handin, f"is for {homework}")
        if not handin.label:  # a platform's student is flagged, and does not just go missing
            kept.handins.append(replace(handin, files=[]))
    return kept


def _homework(handin: Handin, known: Known) -> str:
    """Which assignment the work is for: this one if any file is, and "" if nothing tells."""
    by_content: set[str] = set()
    by_name: set[str] = set()
    for file in (file for file in with_members(handin.files) if file.is_work):
        counts = {name: len(file.functions & own) for name, own in known.exercises.items()}
        by_content |= {name for name, n in counts.items() if n and n == max(counts.values())}
        by_name |= {name for name in counts if assignment_pattern(name).search(file.parts[-1])}
    found = by_content or by_name
    return known.assignment if known.assignment in found else min(found, default="")

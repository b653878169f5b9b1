"""Hold back what is not plainly one student's work on this assignment, before it replaces any."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from autograder.instructor.spreadsheet import squashed
from autograder.platforms.archives import (
    Entry,
    Unusable,
    file_entry,
    unzipped_entry,
    without_clutter,
)
from autograder.platforms.contents import functions
from autograder.platforms.downloads import sort_out
from autograder.platforms.folders import NOBODY, SECTION, Known, rivals, several_names
from autograder.platforms.handin import Download, Handin, is_work, is_zip
from autograder.platforms.labels import naming


def screened(source: Path, entries: Sequence[Entry], known: Known, zips: ExitStack) -> Download:
    """Raises Unusable for another assignment's download. What it opens stays open in `zips`."""
    download = sort_out(entries, known)
    if _is_students_zip(source, download, entries):
        download = sort_out([file_entry(source)], known)
    elif packed := _packed_download(download, entries, known):
        download = sort_out(zips.enter_context(unzipped_entry(packed)), known)
        beside = (entry for entry in without_clutter(entries) if entry != packed)
        download.leave(beside, f"is outside {packed.name}")

    homeworks = [_homework(handin, known) for handin in download.handins]
    counts = Counter(filter(None, homeworks))
    for other, count in counts.items():
        if count > counts[known.assignment]:
            raise Unusable(f"holds mostly work for {other}, not {known.assignment}")

    kept = Download([], download.unplaced)
    for handin, homework in zip(download.handins, homeworks, strict=True):
        if homework not in ("", known.assignment):
            kept.leave(handin.entries, f"is for {homework}")
            if not handin.label:  # a platform's student is flagged, and does not just go missing
                kept.handins.append(replace(handin, files=[]))
        elif names := _class_in(handin, known):
            kept.leave(handin.entries, several_names(names, known.assignment))
        else:
            kept.handins.append(handin)
    return kept


def _is_students_zip(source: Path, download: Download, entries: Sequence[Entry]) -> bool:
    """One that came by mail has its student's name on it, and nobody's inside."""
    nameless = all(NOBODY.fullmatch(squashed(handin.label)) for handin in download.handins)
    loose_work = any(is_work(entry) and not is_zip(entry) for entry in entries)
    named_zip = source.suffix.lower() == ".zip" and not SECTION.fullmatch(source.stem)
    return source.is_file() and named_zip and nameless and loose_work


def _packed_download(download: Download, entries: Sequence[Entry], known: Known) -> Entry | None:
    """The download's own zip, if it is all the work. Several may be of different days."""
    work = list(filter(is_work, without_clutter(entries)))
    if len(work) != 1 or not is_zip(work[0]):
        return None
    owner = next((handin for handin in download.handins if work[0] in handin.entries), None)
    if not owner or SECTION.fullmatch(owner.label) or _class_in(owner, known, fewest=1):
        return work[0]
    return None


def _class_in(handin: Handin, known: Known, fewest: int = 2) -> list[str]:
    """Some of the students in a zip that only looks like one student's."""
    if not handin.label or handin.label.casefold() in known.students:
        return []
    for entry in filter(is_zip, handin.entries):
        with suppress(Unusable), unzipped_entry(entry) as inner:
            uploads = [h.origin for h in sort_out(inner, known).handins if not h.label]
            if len(uploads) >= fewest:
                return [origin.name or origin.platform_id for origin in uploads]
            if names := rivals(without_clutter(inner), 0, known):
                return names
    return []


def _homework(handin: Handin, known: Known) -> str:
    """Which assignment the work is for: this one if any file is, and "" if nothing tells."""
    by_content: set[str] = set()
    by_name: set[str] = set()
    for file, defined in functions(handin.entries):
        counts = {name: len(defined & own) for name, own in known.exercises.items()}
        by_content |= {name for name, n in counts.items() if n and n == max(counts.values())}
        by_name |= {name for name in known.exercises if naming(name).search(file)}
    found = by_content or by_name
    return known.assignment if known.assignment in found else min(found, default="")

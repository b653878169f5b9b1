"""Put one student's files in `submitted/`, unless the work that is there should stay.

The folder is written under a hidden name and then renamed, and the one that it replaces is moved,
never deleted. So a run that is killed loses nothing, and the next one completes it.
"""

import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path

from autograder.instructor.course import Course
from autograder.instructor.freshness import NO_WORK, RECEIPTS, folder_digest
from autograder.platforms.downloads.enrolling import WINDOWS_DEVICE
from autograder.platforms.downloads.files import File, Parts, is_clutter
from autograder.platforms.downloads.handins import Handin
from autograder.platforms.downloads.records import (
    RECEIPT,
    Receipt,
    Unplaced,
    attempts_folder,
    receipt,
    save,
)

DEEPEST, LONGEST_NAME = 10, 60  # folders, and characters of up to four bytes


class Kept(Exception):
    """The work that is there stays. The text says why, and follows the new file's name."""


def place(course: Course, assignment: str, student: str, handin: Handin, left: Unplaced) -> bool:
    """Returns whether it is a resubmission, and adds what was left out to `left`. Raises Kept."""
    target = course.folder("submitted", student, assignment)
    target.mkdir(parents=True, exist_ok=True)  # if it stays empty, the student is flagged
    hidden, history = target.with_name(".incoming"), attempts_folder(course, assignment) / student
    shutil.rmtree(hidden, ignore_errors=True)
    try:
        write_files(handin.files, incoming := hidden / target.name, left)
        # Only the platform's own zip tells when it was made. Others give the student's clock.
        zipped = "" if handin.label else max((file.zipped for file in handin.files), default="")
        new = Receipt(folder_digest(incoming), handin.attempt, zipped, handin.label)
        if new.digest == NO_WORK:
            return False
        old, there = receipt(target), folder_digest(target)
        if new.digest in (old.digest, there):
            if _order(new, old) >= 0 and (old.label or not new.label):
                save(target / RECEIPT, replace(new, zipped=new.zipped or old.zipped))
            return False
        # A zip that was left packed, and now is not, is no resubmission.
        was_work = any(path.suffix.lower() != ".zip" for path in target.glob("[!.]*"))
        if any(target.iterdir()):
            # Format 1 took Chaoxing's zips for mail. They are the only plain work with no label.
            mailed = old.label and (old.format > 1 or handin.origin.platform != "folder")
            by_hand = there != NO_WORK and (bool(mailed) or there != old.digest)
            _check_newer(new, old, by_hand, history, os.path.relpath(target, course.root))
            history.mkdir(parents=True, exist_ok=True)
            shutil.move(target, next(p for n in count(1) if not (p := history / str(n)).exists()))
        else:
            target.rmdir()
        save(incoming / RECEIPT, new)
        incoming.rename(target)
        return was_work and not (new.attachment and new.attachment == old.attachment)
    finally:
        shutil.rmtree(hidden, ignore_errors=True)


def _order(new: Receipt, old: Receipt) -> int:
    """Positive if `new` is the later, and 0 if that cannot be known."""
    if new.attachment and old.attachment and new.attachment != old.attachment:
        return new.attachment - old.attachment
    return (new.zipped > old.zipped) - (new.zipped < old.zipped) if new.zipped and old.zipped else 0


def _check_newer(new: Receipt, old: Receipt, by_hand: bool, history: Path, target: str) -> None:
    order, advice = _order(new, old), "move that away if this should count"
    superseded = (receipt(each).digest or folder_digest(each) for each in history.glob("*/"))
    if order < 0 or (order == 0 and new.digest in superseded):
        raise Kept(f"is older than the work in {target}; {advice}")
    if by_hand and not new.label:
        raise Kept(f"may be older than the work in {target}, which is not the platform's; {advice}")


def _laid_out(
    files: Sequence[File], left: Unplaced, *, in_zip: bool = False
) -> Iterator[tuple[Parts, Path]]:
    """With zips unpacked and without the folders around it all, so that nbgrader finds the work."""
    kept = []
    for file in files:
        parts = tuple(map(_safe, file.parts))
        if parts[-1].casefold() in RECEIPTS:
            left.append((file.name, "came with the work, so it is no proof of the time"))
        elif file.path and not any(map(is_clutter, parts)):
            kept.append((parts, file, file.path))
    # Beside work in a student's zip, another zip is only data or the handout.
    packed = in_zip and any(file.functions for _, file, _ in kept)
    left += [(file.name, file.fault) for file in files if file.fault and not (packed and file.path)]
    levels = zip(*(parts[:-1] for parts, _, _ in kept), strict=False)
    wrapping = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    # Loose files come first, so that they keep their names.
    for parts, file, path in sorted(kept, key=lambda each: bool(each[1].members)):
        parts = parts[wrapping:][-DEEPEST:]
        if file.members and not packed:
            members = _laid_out(file.members, left, in_zip=True)
            yield from ((parts[:-1] + inner, content) for inner, content in members)
        else:
            yield parts, path


def _safe(name: str) -> str:
    """A name that Linux, macOS and Windows all store as it is, and that is not hidden."""
    name = re.sub(r'[\x00-\x1f\x7f<>:"|?*]|^\.(?= )', "_", name).rstrip(". ") or "_"
    if len(name) > LONGEST_NAME:
        name = name[: LONGEST_NAME - 12] + name[-12:]
    return f"_{name}" if WINDOWS_DEVICE.match(name) else name


def write_files(files: Sequence[File], root: Path, left: Unplaced) -> None:
    """Into a new folder, under names that differ even where letter case does not count."""
    root.mkdir(parents=True)
    folders: dict[Parts, Path] = {(): root}
    # A folder of this name would keep the instructor from adding the file.
    uses = Counter((root, name) for name in RECEIPTS)

    def new_path(parts: Parts) -> Path:
        if (above := parts[:-1]) not in folders:
            folders[above] = new_path(above)
            folders[above].mkdir()
        name = parts[-1]
        while uses[key := (folders[above], name.casefold())]:
            uses[key] += 1
            name = f"{uses[key]}_{name}"
        uses[key] = 1
        return folders[above] / name

    for parts, content in _laid_out(files, left):
        shutil.copyfile(content, new_path(parts))

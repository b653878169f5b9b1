"""Bring a download into the course's `submitted/` folder.

A student's folder is written under a hidden name and then renamed, and the one that it replaces
is moved, never deleted. So a run that is killed loses nothing, and the next one completes it.
"""

import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from tqdm import tqdm

from autograder.authoring.homework_source import assignment_names
from autograder.instructor.course import Course
from autograder.platforms.archives import Entry, Unusable, opened
from autograder.platforms.folders import Known
from autograder.platforms.handin import Handin, Unplaced
from autograder.platforms.identity import Person, enrol, enrolled, identify
from autograder.platforms.mail import addressed
from autograder.platforms.origin import (
    RECEIPT,
    Origin,
    Receipt,
    attempts_folder,
    load,
    origins,
    receipt,
    save,
    save_origins,
)
from autograder.platforms.screening import screened
from autograder.platforms.unpacking import NO_WORK, Damaged, digest, unpack
from autograder.selfcheck.built_homework import homeworks_in
from autograder.values import printable
from autograder.wording import Refusal


@dataclass(frozen=True)
class Collected:
    students: list[str]  # placed, or already there
    unplaced: Unplaced  # a file, and a reason that follows its name: "is a link"
    replaced: list[str] = field(default_factory=list)  # whose earlier work moved to `attempts/`


class Kept(Exception):
    """The work that is there stays. The text says why."""


def unplaced(course: Course, assignment: str) -> Unplaced:
    """What the latest import could not place."""
    stored = load(attempts_folder(course, assignment) / ".unplaced.json")
    return [(file, reason) for file, reason in stored.get("files", [])]


def collect(course: Course, assignment: str, path: Path) -> Collected:
    """The caller holds the course's lock. A Refusal comes before anything is written."""
    source = path.resolve()
    if course.root.resolve().is_relative_to(source):
        raise Refusal(f"{path} holds the course itself. Give the download's own zip or folder.")
    try:
        with ExitStack() as zips:
            return _collect(course, assignment, source, zips)
    except Unusable as error:
        raise Refusal(printable(f"{path} {error}. Nothing was imported.")) from error


def _collect(course: Course, assignment: str, source: Path, zips: ExitStack) -> Collected:
    people, earlier = enrolled(course), origins(course, assignment)
    listed = {person.id for person in people}
    present = course.students("submitted", assignment)
    known = people + [Person(id) for id in present if id not in listed]
    there, entries = _already_there(course, assignment, source, zips.enter_context(opened(source)))
    download = screened(source, entries, _known(course, assignment, known), zips)
    download = addressed(download, known, earlier)
    handins, left = download.handins, download.unplaced
    if not handins and not there:
        examples = "".join(f"\n  {file} {reason}" for file, reason in left[:5])
        raise Refusal(printable(f"{source.name} holds no work that can be placed.{examples}"))

    earlier |= _revealed(course, assignment, handins, earlier)
    ids = identify([handin.origin for handin in handins], known, earlier)
    arrivals = dict(zip(ids, handins, strict=True))
    # The ids are settled first, so that a run that resumes gives the same ones.
    current = {id: handin.origin for id, handin in arrivals.items()} | earlier
    save_origins(course, assignment, current)
    replaced = []
    for id, handin in tqdm(arrivals.items(), f"Importing {assignment}", leave=False, disable=None):
        try:
            notes, moved = _place(course, assignment, id, handin, source)
        except Damaged as error:
            left.append((error.args[0], f"{error.args[1]}, so nothing new was placed for {id}"))
            course.folder("submitted", id, assignment).mkdir(exist_ok=True)  # to be flagged
        except Kept as reason:
            download.leave(handin.entries, str(reason))
        else:
            left += notes
            replaced += [id] * moved
            # After a file that came by mail, the mark must still go back to the platform.
            if handin.origin.platform != "folder" or current[id].platform == "folder":
                current[id] = handin.origin
    enrol(course, people, {id: current[id] for id in ids}, earlier)
    save_origins(course, assignment, current)
    left = sorted((printable(file), printable(reason)) for file, reason in left)
    save(attempts_folder(course, assignment) / ".unplaced.json", files=left)
    return Collected(sorted({*ids, *there}), left, sorted(replaced))


def _already_there(
    course: Course, assignment: str, source: Path, entries: list[Entry]
) -> tuple[list[str], list[Entry]]:
    """If the source is part of `submitted/`: who is in place, and the entries that are not."""
    root = Path(course.around_student("submitted", assignment)[0]).resolve()
    if not source.is_dir() or not (source.is_relative_to(root) or root.is_relative_to(source)):
        return [], entries
    places = {
        course.folder("submitted", student, name).resolve().parts: (student, name)
        for name in {assignment, *assignment_names(course.root)}
        for student in course.students("submitted", name)
    }
    depths, there, others = set(map(len, places)), set(), []
    for entry in entries:
        parts = source.parts + entry.parts
        if place := next(filter(None, (places.get(parts[:depth]) for depth in depths)), None):
            there.add(place)
        elif entry.kind != "folder":
            others.append(entry)
    return [student for student, name in there if name == assignment], others


def _known(course: Course, assignment: str, people: Sequence[Person]) -> Known:
    homeworks = homeworks_in(*course.root.glob("assignments/*"))
    exercises = {name: set(homework.key.exercises) for name, homework in homeworks.items()}
    return Known(assignment, {p.id.casefold() for p in people}, {p.user for p in people}, exercises)


def _revealed(
    course: Course, assignment: str, handins: Sequence[Handin], earlier: Mapping[str, Origin]
) -> dict[str, Origin]:
    """Those who were marked anonymously on Canvas, and whose uploads now come with a name."""
    named = {h.attachment: h.origin for h in handins if h.attachment and not h.origin.anonymous}
    uploads = {
        id: receipt(course.folder("submitted", id, assignment)).attachment
        for id, origin in earlier.items()
        if origin.anonymous
    }
    return {id: named[upload] for id, upload in uploads.items() if upload in named}


def _place(
    course: Course, assignment: str, student: str, handin: Handin, source: Path
) -> tuple[Unplaced, bool]:
    """Returns what was left out, and whether earlier work was moved away."""
    target = course.folder("submitted", student, assignment)
    incoming, history = target.with_name(".incoming"), attempts_folder(course, assignment) / student
    shutil.rmtree(incoming, ignore_errors=True)
    try:
        left = unpack(handin, incoming)
        if not any(incoming.iterdir()):
            target.mkdir(exist_ok=True)  # to be flagged, unless earlier work is there
            return left, False
        # Only the platform's own zip tells when it was made. Others give the student's clock.
        times = [entry.zipped for _, entry in handin.files if handin.origin.platform != "folder"]
        new = Receipt(digest(incoming), handin.attachment, max(times, default=""), handin.label)
        if moved := target.exists() and any(target.iterdir()):
            old = receipt(target)
            if new.digest == old.digest or new.digest == (there := digest(target)):
                if _order(new, old) >= 0 and (old.label or not new.label):
                    save(target / RECEIPT, **vars(replace(new, zipped=new.zipped or old.zipped)))
                return left, False
            real = target.resolve()
            if source.is_relative_to(real) or real.is_relative_to(source):
                raise Kept(f"lies beside the folder of {student}, which counts")
            by_hand = there != NO_WORK and (bool(old.label) or there != old.digest)
            _check_newer(new, old, by_hand, history, os.path.relpath(target, course.root))
            history.mkdir(parents=True, exist_ok=True)
            shutil.move(target, next(p for n in count(1) if not (p := history / str(n)).exists()))
        elif target.exists():
            target.rmdir()
        save(incoming / RECEIPT, **vars(new))
        incoming.rename(target)
        return left, moved
    finally:
        shutil.rmtree(incoming, ignore_errors=True)


def _order(new: Receipt, old: Receipt) -> int:
    """Positive if `new` is the later, and 0 if that cannot be known."""
    if new.attachment and old.attachment and new.attachment != old.attachment:
        return new.attachment - old.attachment
    if new.zipped and old.zipped:
        return (new.zipped > old.zipped) - (new.zipped < old.zipped)
    return 0


def _check_newer(new: Receipt, old: Receipt, by_hand: bool, history: Path, target: str) -> None:
    order = _order(new, old)
    superseded = (receipt(attempt).digest or digest(attempt) for attempt in history.glob("*/"))
    if order < 0 or (order == 0 and new.digest in superseded):
        raise Kept(f"is older than the work in {target}; move that away if this should count")
    if by_hand and not new.label:
        raise Kept(
            f"may be older than the work in {target}, which did not come from the platform; "
            "move that away if this should count"
        )

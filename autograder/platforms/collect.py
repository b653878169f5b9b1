"""Bring a download into the course's `submitted/` folder.

A student's folder is written under a hidden name and then renamed, and the one that it replaces
is moved, never deleted. So a run that is killed loses nothing, and the next one completes it.
"""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from tqdm import tqdm

from autograder.authoring.assignment import assignment_names
from autograder.instructor.course import Course
from autograder.platforms.archives import Entry, Unusable, opened
from autograder.platforms.downloads import Handin, Unplaced, is_work, naming, sort_out
from autograder.platforms.identity import Person, enrol, enrolled, identify
from autograder.platforms.origin import Origin, attempts_folder, load, origins, save, save_origins
from autograder.platforms.unpacking import Damaged, digest, unpack
from autograder.values import printable
from autograder.wording import Refusal

# It lies in the student's folder, so that it cannot get out of step with the work.
RECEIPT = ".download.json"


@dataclass(frozen=True)
class Collected:
    students: list[str]  # placed, or already there
    unplaced: Unplaced  # a file, and a reason that follows its name: "is a link"
    replaced: list[str] = field(default_factory=list)  # whose earlier work moved to `attempts/`


@dataclass(frozen=True)
class Receipt:
    """What tells one download of a student's work from another."""

    digest: str = ""
    attachment: int = 0
    zipped: str = ""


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
        with opened(source) as entries:
            return _collect(course, assignment, source, entries)
    except Unusable as error:
        raise Refusal(printable(f"{path} {error}. Nothing was imported.")) from error


def _collect(course: Course, assignment: str, source: Path, entries: list[Entry]) -> Collected:
    people, earlier = enrolled(course), origins(course, assignment)
    listed = {person.id for person in people}
    present = course.students("submitted", assignment)
    known = people + [Person(id) for id in present if id not in listed]
    there, entries = _already_there(course, assignment, source, entries)
    download = sort_out(
        entries, assignment, {p.id.casefold() for p in known}, {p.user for p in people}
    )
    handins, left = download.handins, download.unplaced
    if not handins and not there:
        examples = "".join(f"; {file} {reason}" for file, reason in left[:3])
        raise Unusable(f"holds no work that belongs to a student{examples}")
    _check_assignment(course, assignment, handins)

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
            left += [(e.name, str(reason)) for _, e in handin.files if e.kind != "folder"]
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


def _check_assignment(course: Course, assignment: str, handins: Sequence[Handin]) -> None:
    """The wrong download would replace the whole class's work."""

    def named_for(name: str) -> int:
        pattern = naming(name)
        return sum(
            any(is_work(entry) and pattern.search(entry.parts[-1]) for _, entry in handin.files)
            for handin in handins
        )

    for other in assignment_names(course.root):
        if other != assignment and named_for(other) > len(handins) / 2 > named_for(assignment):
            raise Unusable(f"holds mostly files that are named for {other}, not {assignment}")


def _revealed(
    course: Course, assignment: str, handins: Sequence[Handin], earlier: Mapping[str, Origin]
) -> dict[str, Origin]:
    """Those who were marked anonymously on Canvas, and whose uploads now come with a name."""
    named = {h.attachment: h.origin for h in handins if h.attachment and not h.origin.anonymous}
    uploads = {
        id: _receipt(course.folder("submitted", id, assignment)).attachment
        for id, origin in earlier.items()
        if origin.anonymous
    }
    return {id: named[upload] for id, upload in uploads.items() if upload in named}


def _receipt(folder: Path) -> Receipt:
    return Receipt(**load(folder / RECEIPT))


def _place(
    course: Course, assignment: str, student: str, handin: Handin, source: Path
) -> tuple[Unplaced, bool]:
    """Returns what was left out, and whether earlier work was moved away."""
    target = course.folder("submitted", student, assignment)
    incoming, history = target.with_name(".incoming"), attempts_folder(course, assignment) / student
    shutil.rmtree(incoming, ignore_errors=True)
    try:
        left = unpack(handin, incoming)
        # Only the platform's own zip tells when it was made. Others give the student's clock.
        times = [entry.zipped for _, entry in handin.files if handin.origin.platform != "folder"]
        new = Receipt(digest(incoming), handin.attachment, max(times, default=""))
        if moved := target.exists() and any(target.iterdir()):
            old = _receipt(target)
            if new.digest == old.digest or new.digest == digest(target):
                if _order(new, old) < 0:
                    return left, False
                save(target / RECEIPT, **vars(replace(new, zipped=new.zipped or old.zipped)))
                return left, False
            real = target.resolve()
            if source.is_relative_to(real) or real.is_relative_to(source):
                raise Kept(f"lies beside the folder of {student}, which counts")
            _check_newer(new, old, history, os.path.relpath(target, course.root))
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


def _check_newer(new: Receipt, old: Receipt, history: Path, target: str) -> None:
    order = _order(new, old)
    superseded = (_receipt(attempt).digest or digest(attempt) for attempt in history.glob("*/"))
    if order < 0 or (order == 0 and new.digest in superseded):
        raise Kept(f"is older than the work in {target}; move that away if this should count")

"""Bring downloads into the course: unpack, sort, give ids, place, and keep the records."""

import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from autograder.instructor.course import Course
from autograder.platforms.downloads import records
from autograder.platforms.downloads.enrolling import course_students, enrol, give_ids, slug
from autograder.platforms.downloads.handins import Download, Known
from autograder.platforms.downloads.placing import Kept, place
from autograder.platforms.downloads.records import Origin, Unplaced
from autograder.platforms.downloads.sorting import sort_out
from autograder.platforms.downloads.unpacking import Unusable, unpack
from autograder.platforms.students import Evidence, Matcher, Student
from autograder.selfcheck.built_homework import homeworks_in
from autograder.values import printable
from autograder.wording import Refusal


@dataclass(frozen=True)
class Imported:
    students: dict[Path, int] = field(default_factory=dict)  # how many each download holds
    merged: dict[str, Sequence[str]] = field(default_factory=dict)  # by student
    resubmitted: list[str] = field(default_factory=list)
    unplaced: Unplaced = field(default_factory=list)


def import_all(course: Course, assignment: str, paths: Sequence[Path]) -> Imported:
    """The caller holds the course's lock. Every download is read before any is placed."""
    scratch, imported = course.root / "private/unpacked", Imported()
    shutil.rmtree(scratch, ignore_errors=True)  # a run that was killed leaves it behind
    scratch.mkdir()
    try:
        known = _known(course, assignment)
        distinct = {path.resolve(): path for path in paths}.values()
        downloads = {path: _read(course, path, scratch, known) for path in distinct}
        labels = Counter(h.label for each in downloads.values() for h in each.handins if h.label)
        for path, download in downloads.items():
            for handin in [h for h in download.handins if labels[h.label] > 1]:
                download.handins.remove(handin)
                advice = "Rename one or, if they are one student's, give only the one that counts"
                download.hold_back(handin, f"has a name that is in another path too. {advice}")
            imported.students[path] = _take_in(course, assignment, download, imported)
            above = f"{path.name}/" if path.is_dir() and paths[1:] else ""
            left = ((printable(above + file), printable(why)) for file, why in download.unplaced)
            imported.unplaced.extend(sorted(left))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    if not any(imported.students.values()):
        examples = "".join(f"\n  {file} {reason}" for file, reason in imported.unplaced[:5])
        names = ", ".join(path.resolve().name for path in paths)
        raise Refusal(printable(f"{names} holds no work that can be placed.{examples}"))
    records.save_unplaced(course, assignment, imported.unplaced)
    return imported


def _known(course: Course, assignment: str) -> Known:
    students = course_students(course, assignment)
    matcher, ids = Matcher(students), {student.id.casefold() for student in students}

    def is_student(label: str) -> bool:
        match = matcher.find(Student(ids=[label], label=label))
        by_id = match.student and (match.evidence < Evidence.NAME or match.student.enrolled)
        return bool(by_id) or slug(label).casefold() in ids

    homeworks = homeworks_in(*course.root.glob("assignments/*"))
    exercises = {name: set(homework.key.exercises) for name, homework in homeworks.items()}
    return Known(assignment, exercises, is_student, {s.numbers.get("canvas", "") for s in students})


def _read(course: Course, path: Path, scratch: Path, known: Known) -> Download:
    if course.root.resolve().is_relative_to(source := path.resolve()):
        raise Refusal(f"{path} holds the course itself. Give the download's own zip or folder.")
    submitted = Path(course.around_student("submitted", known.assignment)[0]).resolve()
    if source.is_dir() and (source.is_relative_to(submitted) or submitted.is_relative_to(source)):
        raise Refusal(
            f"Work in {path} is graded where it is. Give no path, or move a download out."
        )
    try:
        return sort_out(unpack(source, scratch), known, is_folder=source.is_dir())
    except Unusable as error:
        raise Refusal(printable(f"{path} {error}. Nothing was imported.")) from error


def _take_in(course: Course, assignment: str, download: Download, imported: Imported) -> int:
    """Returns the number of its students."""
    earlier = records.origins(course, assignment)
    earlier |= _revealed(course, assignment, download, earlier)
    if not (arrivals := give_ids(download, course_students(course, assignment), earlier)):
        return 0
    # The ids are settled first, so that a run that resumes gives the same ones.
    current = {id: handin.origin for id, handin in arrivals.items()} | earlier
    records.save_origins(course, assignment, current)
    progress = tqdm(arrivals.items(), f"Importing {assignment}", leave=False, disable=None)
    for id, handin in progress:
        try:
            if place(course, assignment, id, handin, download.unplaced):
                imported.resubmitted.append(id)
        except Kept as reason:
            download.hold_back(handin, str(reason))
            continue
        if handin.merged:
            imported.merged[id] = handin.merged
        # After a file that came by mail, the mark must still go back to the platform.
        if handin.origin.platform != "folder":
            current[id] = handin.origin
    enrol(course, {id: current[id] for id in arrivals}, earlier)
    records.save_origins(course, assignment, current)
    return len(arrivals)


def _revealed(
    course: Course, assignment: str, download: Download, earlier: Mapping[str, Origin]
) -> dict[str, Origin]:
    """Those who were marked anonymously on Canvas, and whose uploads now come with a name."""
    named = {h.attempt: h.origin for h in download.handins if h.attempt and not h.origin.anonymous}
    uploads = {
        id: records.receipt(course.folder("submitted", id, assignment)).attachment
        for id, origin in earlier.items()
        if origin.anonymous
    }
    return {id: named[upload] for id, upload in uploads.items() if upload in named}

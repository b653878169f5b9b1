"""The first half of `linreg grade hw1 PATH...`: take downloads in, and say what became of them."""

from collections.abc import Sequence
from pathlib import Path

from autograder.instructor.course import Course
from autograder.platforms.downloads.importing import import_all


def import_downloads(course: Course, name: str, paths: Sequence[Path]) -> list[str]:
    submitted = Path(course.around_student("submitted", name)[0]).resolve()
    if not (paths := [path for path in paths if path.resolve() != submitted]):
        return []
    imported = import_all(course, name, paths)
    told = [
        f"{path.name or path} holds work from {count} student{'s' * (count != 1)}."
        for path, count in imported.students.items()
    ]
    if imported.resubmitted:
        students = ", ".join(sorted(set(imported.resubmitted)))
        told.append(f"Resubmitted, with earlier work in attempts/: {students}")
    if imported.merged:
        told += [
            "",
            "Taken for one student's, whose best file counts. Rename any that is another's:",
        ]
        told += [f"  {student}: {', '.join(files)}" for student, files in imported.merged.items()]
    if imported.unplaced:
        told += ["", "Not placed:", *(f"  {file} {why}" for file, why in imported.unplaced)]
    return [*told, ""]

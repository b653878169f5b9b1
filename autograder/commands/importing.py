"""The first half of `linreg grade hw1 PATH...`: take downloads in, and say what became of them."""

from collections.abc import Sequence
from pathlib import Path

from autograder.instructor.course import Course
from autograder.platforms.collect import collect


def import_downloads(course: Course, name: str, downloads: Sequence[Path]) -> list[str]:
    return [line for download in downloads for line in _import(course, name, download)]


def _import(course: Course, name: str, download: Path) -> list[str]:
    collected = collect(course, name, download)
    count = len(collected.students)
    told = [f"{download.name or download} holds work from {count} student{'s' * (count != 1)}."]
    if collected.replaced:
        told.append(f"Resubmitted, with earlier work in attempts/: {', '.join(collected.replaced)}")
    if collected.unplaced:
        told += ["", "Not placed:", *(f"  {file} {why}" for file, why in collected.unplaced)]
    return [*told, ""]

"""What an import stores: where each student's work came from, and what it could not place."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

from autograder.authoring.disk import write_whole
from autograder.instructor.course import Course
from autograder.wording import Refusal, refuse_newer_format

FORMAT = 2
# It lies in the student's folder, so that it cannot get out of step with the work.
RECEIPT = ".download.json"
Platform = Literal["canvas", "moodle", "blackboard", "brightspace", "folder"]
Unplaced = list[tuple[str, str]]  # a file, and a reason that follows its name: "is a link"
Stored = TypeVar("Stored")


@dataclass(frozen=True)
class Origin:
    platform: Platform
    platform_id: str  # its number or login for the student, or the name of a plain file or folder
    name: str = ""  # as the download spells it. It may be a group's.
    late: bool = False
    entry: str = ""  # the folder name or file prefix that Moodle's feedback upload needs

    @property
    def anonymous(self) -> bool:
        return self.platform == "canvas" and not self.platform_id.isdigit()


@dataclass(frozen=True)
class Receipt:
    """What tells one download of a student's work from another."""

    digest: str = ""
    attachment: int = 0  # grows with each upload: Canvas's number for it, or its time
    zipped: str = ""  # when the platform made the zip
    label: str = ""  # what a plain file or folder was named; "" for a platform's upload
    format: int = FORMAT


@dataclass(frozen=True)
class _Origins:
    students: dict[str, Origin] = field(default_factory=dict)


@dataclass(frozen=True)
class _Unplaced:
    files: Unplaced = field(default_factory=list)


def attempts_folder(course: Course, assignment: str) -> Path:
    return course.root / "attempts" / assignment


def receipt(folder: Path) -> Receipt:
    return load(folder / RECEIPT, Receipt)


def origins(course: Course, assignment: str) -> dict[str, Origin]:
    """By student id. Those whose work was not imported have none."""
    return load(attempts_folder(course, assignment) / ".origins.json", _Origins).students


def save_origins(course: Course, assignment: str, students: Mapping[str, Origin]) -> None:
    save(attempts_folder(course, assignment) / ".origins.json", _Origins(dict(students)))


def unplaced(course: Course, assignment: str) -> Unplaced:
    """What the latest import could not place."""
    return load(attempts_folder(course, assignment) / ".unplaced.json", _Unplaced).files


def save_unplaced(course: Course, assignment: str, files: Unplaced) -> None:
    save(attempts_folder(course, assignment) / ".unplaced.json", _Unplaced(files))


def load(path: Path, kind: type[Stored]) -> Stored:
    """An empty record if there is no file yet."""
    if not path.exists():
        return kind()
    import cattrs  # here, because a first run has no records to pay for it

    try:
        stored = json.loads(path.read_bytes())
        refuse_newer_format(path, stored["format"], FORMAT)
        return cattrs.structure(stored, kind)
    except (ValueError, TypeError, KeyError, cattrs.BaseValidationError):
        raise Refusal(f"{path} is damaged. Move it away, and run the command again.") from None


def save(path: Path, record: object) -> None:
    write_whole(path, json.dumps({"format": FORMAT} | vars(record), default=vars).encode())

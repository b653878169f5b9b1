"""Where each student's work came from, which an export needs to send the marks back."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from autograder.authoring.disk import write_whole
from autograder.instructor.course import Course
from autograder.wording import Refusal

FORMAT = 1
# It lies in the student's folder, so that it cannot get out of step with the work.
RECEIPT = ".download.json"
Platform = Literal["canvas", "moodle", "folder"]


@dataclass(frozen=True)
class Origin:
    platform: Platform
    # Canvas's user id or "anon_...", Moodle's participant id, or the name in a plain folder
    platform_id: str
    name: str  # as the download spells it; "" if it gives none
    late: bool
    entry: str  # the folder name or file prefix that Moodle's feedback upload needs

    @property
    def anonymous(self) -> bool:
        return self.platform == "canvas" and not self.platform_id.isdigit()


@dataclass(frozen=True)
class Receipt:
    """What tells one download of a student's work from another."""

    digest: str = ""
    attachment: int = 0
    zipped: str = ""
    label: str = ""  # what a plain file or folder was named; "" for a platform's upload


def receipt(folder: Path) -> Receipt:
    return Receipt(**load(folder / RECEIPT))


def attempts_folder(course: Course, assignment: str) -> Path:
    return course.root / "attempts" / assignment


def origins(course: Course, assignment: str) -> dict[str, Origin]:
    """By student id. Those whose work was not imported have none."""
    stored = load(attempts_folder(course, assignment) / ".origins.json")
    return {student: Origin(**fields) for student, fields in stored.get("students", {}).items()}


def save_origins(course: Course, assignment: str, students: Mapping[str, Origin]) -> None:
    save(attempts_folder(course, assignment) / ".origins.json", students=students)


def load(path: Path) -> dict[str, Any]:
    """One of the import's own records, or {} if there is none yet."""
    try:
        stored: dict[str, Any] = json.loads(path.read_bytes())
        if stored.pop("format") == FORMAT:
            return stored
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError, KeyError, AttributeError):
        pass
    raise Refusal(f"{path} is damaged or from a later version. Move it away, and import again.")


def save(path: Path, **fields: object) -> None:
    content = json.dumps({"format": FORMAT} | fields, default=vars, sort_keys=True).encode()
    write_whole(path, content)

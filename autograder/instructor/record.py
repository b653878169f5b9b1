"""What is kept of a graded submission, as `result.json` beside its autograded notebook."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.authoring.disk import write_whole
from autograder.instructor.course import Course
from autograder.result import Result
from autograder.values import Json
from autograder.wording import refuse_newer_format

FORMAT = 2
FILE_NAME = "result.json"
# What a marker reads above a question's `other_text`.
NOT_FOUND = "No answer was found under the question. It may be in this text or these files:"
ALSO_WRITTEN = "The student also wrote:"


@dataclass(frozen=True)
class Record:
    result: Result
    work: Mapping[str, str]  # exercise or question -> what the student wrote
    fingerprint: str  # of the submitted files
    timestamp: str | None  # ISO, in UTC
    changed: Sequence[str] = ()  # answers that have changed since someone marked or commented
    penalties: Sequence[float] = ()  # that a late policy has given; any other was entered by hand
    files: Mapping[str, str] = field(default_factory=dict)  # exercises marked from another file
    # By question: a different answer from another file, and prose that has no label.
    other_text: Mapping[str, str] = field(default_factory=dict)
    comments: Sequence[str] = ()  # the student's own, from their code
    engine: str = ""  # a digest of the code that marked it
    receipts: str = ""  # a digest of the files that the exchange adds
    format: int = FORMAT

    def to_read(self, name: str) -> str:
        """What a marker judges: the work itself, or else any text that may hold the answer."""
        return self.work.get(name) or self.other_text.get(name, "")

    @property
    def failed(self) -> bool:
        """Whether the grader itself failed, so that the next run has to try again."""
        return bool(self.result.problem and self.result.problem.id == "problem.grader")


def save_record(record: Record, folder: Path) -> None:
    write_whole(folder / FILE_NAME, json.dumps(record, default=vars).encode())


def load_record(folder: Path) -> Record | None:
    """None if there is none that can be read, which means that the student is graded again."""
    if not (stored := _stored(folder)):
        return None
    import cattrs  # here, because a first run has no records to pay for it

    try:
        return cattrs.structure(stored, Record)
    except cattrs.BaseValidationError:
        return None


def refuse_newer_records(course: Course, assignment: str) -> None:
    """Called before anything is written, so that a refusal leaves the course as it was."""
    for student in course.students("autograded", assignment):
        _stored(course.folder("autograded", student, assignment))


def _stored(folder: Path) -> Json:
    try:
        stored = json.loads((folder / FILE_NAME).read_bytes())
        refuse_newer_format(folder / FILE_NAME, stored.get("format"), FORMAT)
    except (OSError, ValueError, AttributeError):
        return None
    return stored

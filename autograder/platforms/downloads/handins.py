"""A download, sorted into what each student handed in and what could not be placed."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from autograder.platforms.downloads.files import File, entry_name
from autograder.platforms.downloads.records import Origin, Unplaced


@dataclass(frozen=True)
class Known:
    """What the course knows that bears on whose a file is."""

    assignment: str
    exercises: Mapping[str, set[str]]  # by assignment
    is_student: Callable[[str], bool]  # whether a label holds the id of one
    canvas_ids: Collection[str] = ()


@dataclass(frozen=True)
class Handin:
    origin: Origin
    files: Sequence[File]  # each under the path that the student gave it
    entries: Sequence[str]  # what the download calls them, for messages
    attempt: int = 0
    label: str = ""  # whose a plain file or folder says that it is; "" from a platform
    merged: Sequence[str] = ()  # differently named work that was taken for one student's


@dataclass(frozen=True)
class Download:
    handins: list[Handin] = field(default_factory=list)
    unplaced: Unplaced = field(default_factory=list)

    def leave(self, entry: Sequence[File], reason: str) -> None:
        if any(file.parts[-1] for file in entry):
            self.unplaced.append((entry_name(entry), reason))

    def hold_back(self, handin: Handin, reason: str) -> None:
        self.unplaced.extend((name, reason) for name in handin.entries)

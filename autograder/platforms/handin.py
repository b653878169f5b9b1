"""A download, sorted into what each student handed in and what could not be placed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.platforms.archives import Entry
from autograder.platforms.origin import Origin
from autograder.submission.files import NOT_WORK

WORK = re.compile(r"(\.(ipynb|py))+(\.txt|\.json)?$|\.zip$", re.I)

Unplaced = list[tuple[str, str]]


@dataclass(frozen=True)
class Handin:
    origin: Origin
    files: list[tuple[tuple[str, ...], Entry]]  # each under the path that the student gave it
    attachment: int = 0  # Canvas's highest number for these files. It grows with each upload.
    label: str = ""  # whose a plain file or folder says that it is; "" from a platform

    @property
    def entries(self) -> list[Entry]:
        return [entry for _, entry in self.files]


@dataclass(frozen=True)
class Download:
    handins: list[Handin] = field(default_factory=list)
    unplaced: Unplaced = field(default_factory=list)

    def leave(self, entries: Iterable[Entry], reason: str) -> None:
        self.unplaced.extend((entry.name, reason) for entry in entries if entry.kind != "folder")


def is_work(entry: Entry) -> bool:
    name = entry.parts[-1]
    return entry.kind == "file" and bool(WORK.search(name)) and not NOT_WORK.fullmatch(name)


def is_zip(entry: Entry) -> bool:
    return entry.kind == "file" and entry.name.lower().endswith(".zip")

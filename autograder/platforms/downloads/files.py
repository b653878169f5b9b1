"""An unpacked file of a download, and the names that are clutter."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.submission.files import NOT_WORK, SKIPPED_FOLDERS

WORK = re.compile(r"(\.(ipynb|py))+(\.txt|\.json)?$|\.zip$", re.I)
# These cannot be marked, but whoever handed one in should be flagged, not overlooked.
WRONG_FORMAT = re.compile(r"\.(pdf|docx?|html?|rar|7z|tar|tar\.gz|tgz)$", re.I)
CLUTTER = SKIPPED_FOLDERS | {"Thumbs.db", "desktop.ini", "node_modules"}
ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}

Parts = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class File:
    name: str  # its whole path in the download, for messages
    parts: Parts  # its path below the folder in question. A folder's own ends in "".
    path: Path | None = None  # where its content is, unless it is a folder or a link
    fault: str = ""  # why it is left out or, if it is a zip, left packed
    zipped: str = ""  # a zip's time for it, by an unknown clock
    members: Sequence["File"] = ()  # if it is a zip
    functions: frozenset[str] = frozenset()  # that it defines. Its name can say anything.
    first_line: str = ""  # if it is a .txt file

    @property
    def is_work(self) -> bool:
        name = self.parts[-1]
        return bool(WORK.search(name)) and not NOT_WORK.fullmatch(name)


def with_members(files: Iterable[File]) -> Iterator[File]:
    for file in files:
        yield file
        yield from with_members(file.members)


def entries(files: Iterable[File]) -> dict[str, list[File]]:
    """By the name of the top-level file or folder that they are, or are in."""
    found = defaultdict(list)
    for file in sorted(files, key=lambda file: file.parts):
        if file.parts[0]:
            found[file.parts[0]].append(file)
    return dict(found)


def inside(entry: Sequence[File]) -> list[File]:
    """What a top-level folder or zip holds."""
    in_folder = [replace(file, parts=file.parts[1:]) for file in entry if file.parts[1:]]
    return in_folder or [member for file in entry for member in file.members]


def entry_name(entry: Sequence[File]) -> str:
    return entry[0].name.rsplit("/", len(entry[0].parts) - 1)[0]


def is_clutter(name: str) -> bool:
    # A Moodle user who has only one name is often given "." as the other.
    return name in CLUTTER or (name.startswith(".") and not name.startswith(". "))


def without_clutter(paths: Sequence[Parts]) -> list[Parts]:
    """With each piece of clutter as the folder that it is in, so that nobody vanishes with it."""
    # A virtual environment can have any name, so it is known by what it holds.
    environments = {p[:i] for p in paths for i, name in enumerate(p) if name in ENVIRONMENT_MARKS}
    # Some make their working folder itself the environment.
    environments -= {p[:-1] for p in paths if re.search(r"\.ipynb$|^hw.*\.py$", p[-1])} | {()}

    def cut(parts: Parts) -> Parts:
        for i, name in enumerate(parts):
            if is_clutter(name) or parts[: i + 1] in environments:
                return (*parts[:i], "")
        return parts

    return list(map(cut, paths))

"""Write one student's files into a folder, with their own zip unpacked."""

import hashlib
import os
import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from autograder.instructor.freshness import RECEIPTS
from autograder.platforms.archives import Entry, Unusable, is_clutter, unzipped, without_clutter
from autograder.platforms.handin import Handin, Unplaced
from autograder.platforms.identity import WINDOWS_DEVICE
from autograder.submission.files import MOST_FILES

MOST_ZIP_MEGABYTES = 250  # of a student's own zip, unpacked
DEEPEST, LONGEST_NAME = 10, 60  # folders, and characters of up to four bytes
NO_WORK = hashlib.sha256().hexdigest()  # the digest of an empty folder

Files = Sequence[tuple[tuple[str, ...], Entry]]


class Damaged(Exception):
    """The download's copy of a file cannot be read. The arguments are its name and the reason."""


def unpack(handin: Handin, folder: Path) -> Unplaced:
    """Into a new folder. Returns what was left out, or left packed."""
    folder.mkdir(parents=True)
    files, left = _chosen(handin.files)
    paths = _Paths(folder)
    # Loose files come first, so that they keep their names.
    for parts, entry in sorted(files, key=lambda file: _is_zip(file[0])):
        try:
            _write(entry, path := paths.new(parts))
        except Unusable as error:
            raise Damaged(entry.name, str(error)) from error
        if _is_zip(parts):
            try:
                inner = _unzip(path, parts[:-1], paths)
                left += [(f"{entry.name}/{name}", reason) for name, reason in inner]
                path.unlink()
            except Unusable as error:
                left.append((entry.name, f"{error}, so it was left packed"))
    return left


def _is_zip(parts: Sequence[str]) -> bool:
    return parts[-1].lower().endswith(".zip")


def _unzip(path: Path, beside: tuple[str, ...], paths: "_Paths") -> Unplaced:
    """All or nothing: what is readable of a damaged zip may be only the stubs."""
    with unzipped(path) as entries:
        files, left = _chosen([(entry.parts, entry) for entry in without_clutter(entries)])
        if len(files) > MOST_FILES:
            raise Unusable(f"holds more than the limit of {MOST_FILES:,} files")
        if sum(entry.size for _, entry in files) > MOST_ZIP_MEGABYTES * 2**20:
            raise Unusable(f"holds more than the limit of {MOST_ZIP_MEGABYTES} MB")
        if not files:
            raise Unusable("holds no work")
        written = []
        try:
            for parts, entry in files:
                written.append(paths.new(beside + parts))
                _write(entry, written[-1])
        except Unusable:
            for each in written:
                each.unlink()
            raise
    return left


def _chosen(files: Files) -> tuple[Files, Unplaced]:
    """Without the folders that wrap them all, so that nbgrader finds the notebook too."""
    kept, left = [], []
    for parts, entry in files:
        parts = tuple(map(_safe, parts or entry.parts[-1:]))
        if entry.kind == "folder" or any(map(is_clutter, parts)):
            continue
        if entry.kind == "link":
            left.append((entry.name, "is a link, and links are not followed"))
        elif parts[-1].casefold() in RECEIPTS:
            left.append((entry.name, "came with the work, so it is no proof of the time"))
        else:
            kept.append((parts, entry))
    levels = zip(*(parts[:-1] for parts, _ in kept), strict=False)
    wrapping = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return [(parts[wrapping:][-DEEPEST:], entry) for parts, entry in kept], left


def _safe(name: str) -> str:
    """A name that Linux, macOS and Windows all store as it is, and that is not hidden."""
    name = re.sub(r'[\x00-\x1f\x7f<>:"|?*]|^\.(?= )', "_", name).rstrip(". ") or "_"
    if len(name) > LONGEST_NAME:
        name = name[: LONGEST_NAME - 12] + name[-12:]
    return f"_{name}" if WINDOWS_DEVICE.match(name) else name


class _Paths:
    """Hands out paths that differ even where letter case does not count."""

    def __init__(self, root: Path) -> None:
        self.folders: dict[tuple[str, ...], Path] = {(): root}
        # A folder of this name would keep the instructor from adding the file.
        self.uses = {(root, name): 1 for name in RECEIPTS}

    def new(self, parts: tuple[str, ...]) -> Path:
        above = parts[:-1]
        if above not in self.folders:
            self.folders[above] = self.new(above)
            self.folders[above].mkdir()
        folder, name = self.folders[above], parts[-1]
        while uses := self.uses.get(key := (folder, name.casefold())):
            self.uses[key] += 1
            name = f"{uses + 1}_{name}"
        self.uses[key] = 1
        return folder / name


def _write(entry: Entry, path: Path) -> None:
    with path.open("xb") as file:
        file.writelines(entry.chunks())


def digest(folder: Path) -> str:
    """Of the work in a folder, whenever it was handed in."""
    whole = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and not name.startswith(".") and name not in RECEIPTS:
            with path.open("rb") as file:
                whole.update(os.fsencode(name) + hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()

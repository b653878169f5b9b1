"""List what a zip or a folder holds, and read it without trusting its names or sizes."""

import io
import os
import re
import stat
import unicodedata
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from autograder.submission.files import SKIPPED_FOLDERS

MOST_ENTRIES = 250_000
MOST_GIGABYTES = 20
ENCRYPTED, UTF8 = 0x1, 0x800  # flags of a zip's entry
# zipfile raises all of these for damaged input.
DAMAGE = (BadZipFile, EOFError, NotImplementedError, OSError, OverflowError, ValueError, zlib.error)
CLUTTER = SKIPPED_FOLDERS | {"Thumbs.db", "desktop.ini", "node_modules"}
ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}


class Unusable(Exception):
    """Its text says why, and follows the file's name."""


@dataclass(frozen=True, slots=True)
class Entry:
    parts: tuple[str, ...]
    kind: Literal["file", "folder", "link"]
    size: int
    open: Callable[[], IO[bytes]]
    zipped: str = ""  # a zip's time for it, by an unknown clock

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    def chunks(self) -> Iterator[bytes]:
        try:
            with self.open() as stream:
                while chunk := stream.read(2**18):
                    yield chunk
        except PermissionError as error:
            raise Unusable("may not be read") from error
        except DAMAGE as error:
            raise Unusable("is cut short or damaged") from error


def is_clutter(name: str) -> bool:
    # A Moodle user who has only one name is often given "." as the other.
    return name in CLUTTER or (name.startswith(".") and not name.startswith(". "))


def without_clutter(entries: Sequence[Entry]) -> list[Entry]:
    """A virtual environment can have any name, so it is known by what it holds."""
    environments = {
        entry.parts[:depth]
        for entry in entries
        for depth, part in enumerate(entry.parts)
        if part in ENVIRONMENT_MARKS
    }
    # Some make their working folder itself the environment.
    environments -= {entry.parts[:-1] for entry in entries if entry.name.endswith(".ipynb")} | {()}
    return [
        entry
        for entry in entries
        if not any(map(is_clutter, entry.parts))
        and not any(entry.parts[:depth] in environments for depth in range(len(entry.parts) + 1))
    ]


@contextmanager
def opened(path: Path) -> Iterator[list[Entry]]:
    """The entries of a folder, a zip or a single file. Raises Unusable."""
    if path.is_dir():
        yield _within_limits(_walk(path))
    elif not path.is_file():
        raise Unusable("is no file or folder")
    elif path.suffix.lower() in (".ipynb", ".py"):
        yield [file_entry(path)]
    else:
        with unzipped(path) as entries:
            yield entries


def file_entry(path: Path) -> Entry:
    parts = _split(os.fsencode(path.name))
    return Entry(parts, "file", path.stat().st_size, partial(io.FileIO, path))


@contextmanager
def unzipped(path: Path) -> Iterator[list[Entry]]:
    with path.open("rb") as stream, _unzipped(stream) as entries:
        yield entries


@contextmanager
def unzipped_entry(entry: Entry) -> Iterator[list[Entry]]:
    """A zip inside a download. It is copied out, as every seek in a zip would read it again."""
    with SpooledTemporaryFile(2**24) as copy:
        for chunk in entry.chunks():
            copy.write(chunk)
        with _unzipped(copy) as entries:
            yield entries


@contextmanager
def _unzipped(stream: IO[bytes]) -> Iterator[list[Entry]]:
    _check_count(_declared_count(stream))
    try:
        archive = ZipFile(stream)
    except DAMAGE as error:
        raise Unusable("is no zip, or is cut short or damaged") from error
    with archive:
        entries = (_member(archive, info) for info in archive.infolist())
        yield _within_limits(entry for entry in entries if entry.parts)


def _declared_count(stream: IO[bytes]) -> int:
    """From the record that ends a zip of over 65,535 entries: zipfile would first load them all."""
    stream.seek(max(stream.seek(0, os.SEEK_END) - 98, 0))
    record = stream.read()
    return int.from_bytes(record[32:40], "little") if record.startswith(b"PK\x06\x06") else 0


def _check_count(count: int) -> None:
    if count > MOST_ENTRIES:
        raise Unusable(f"holds more than the limit of {MOST_ENTRIES:,} files and folders")


def _within_limits(entries: Iterator[Entry]) -> list[Entry]:
    """zipfile never gives more than an entry's declared size, so that size can be relied on."""
    found, size = [], 0
    for entry in entries:
        found.append(entry)
        _check_count(len(found))
        if (size := size + entry.size) > MOST_GIGABYTES * 2**30:
            raise Unusable(f"holds more than the limit of {MOST_GIGABYTES} GB")
    return found


def _member(archive: ZipFile, info: ZipInfo) -> Entry:
    name = _decode(info.orig_filename.encode("utf-8" if info.flag_bits & UTF8 else "cp437"))
    parts = _split(name.encode())
    if ".." in parts or (parts and re.match(r"([A-Za-z]:)?[/\\]", name)):
        raise Unusable(f"has a path that leads outside it ({name[:200]})")
    if info.flag_bits & ENCRYPTED:
        raise Unusable("is protected by a password")
    # zipfile expands the other methods without a bound on memory.
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise Unusable("is not compressed in the ordinary way (deflate)")
    read = partial(archive.open, info)
    if name.endswith(("/", "\\")):
        return Entry(parts, "folder", 0, read)
    if stat.S_ISLNK(info.external_attr >> 16):
        return Entry(parts, "link", 0, read)
    zipped = ""
    with suppress(ValueError):
        zipped = datetime(*info.date_time).isoformat()
    return Entry(parts, "file", info.file_size, read, zipped)


def _walk(root: Path) -> Iterator[Entry]:
    waiting: list[tuple[str, tuple[str, ...]]] = [(str(root), ())]
    while waiting:
        folder, above = waiting.pop()
        with os.scandir(folder) as found:
            for each in found:
                parts = above + _split(os.fsencode(each.name))
                read = partial(io.FileIO, each.path)
                if each.is_dir(follow_symlinks=False):
                    yield Entry(parts, "folder", 0, read)
                    if not is_clutter(each.name):
                        waiting.append((each.path, parts))
                elif each.is_file(follow_symlinks=False):
                    yield Entry(parts, "file", each.stat().st_size, read)
                else:
                    yield Entry(parts, "link", 0, read)


def _split(name: bytes) -> tuple[str, ...]:
    # macOS stores an accent apart from its letter.
    text = unicodedata.normalize("NFC", _decode(name))
    return tuple(part for part in re.split(r"[/\\]", text) if part not in ("", "."))


def _decode(name: bytes) -> str:
    """A zip need not say how its names are encoded. macOS writes UTF-8, Chinese Windows GBK."""
    for encoding in "utf-8", "gbk":
        with suppress(UnicodeDecodeError):
            return name.decode(encoding)
    return name.decode("cp437")

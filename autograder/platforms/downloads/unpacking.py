"""Turn a zip or a folder into plain files, once, without trusting its names or sizes."""

import errno
import os
import re
import shutil
import stat
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from tqdm import tqdm

from autograder.platforms.downloads.files import (
    WORK,
    WRONG_FORMAT,
    File,
    Parts,
    is_clutter,
    without_clutter,
)
from autograder.submission.files import MOST_FILES, MOST_MEGABYTES

MOST_ENTRIES, MOST_GIGABYTES = 250_000, 20  # of a download
MOST_ZIP_MEGABYTES, MOST_NESTED = 250, 3  # of a student's zip, with the zips inside it
LONGEST_PATH = 1000  # characters, in a zip
LINK = "is a link, and links are not followed"
ENCRYPTED, UTF8 = 0x1, 0x800  # flags of a zip's entry
# zipfile raises all of these for damaged input.
DAMAGE = (BadZipFile, EOFError, NotImplementedError, OSError, OverflowError, ValueError, zlib.error)
# The text is searched and not parsed, which is a hundred times faster and enough for this.
DEFINITION = re.compile(rb"def +(\w+) *\(")


class Unusable(Exception):
    """Its text says why, and follows the file's name."""


@dataclass
class _Allowance:
    """What one student's zip has unpacked so far."""

    files: int = 0
    size: int = 0

    def spend(self, sizes: Sequence[int]) -> None:
        if self.files + len(sizes) > MOST_FILES:
            raise Unusable(f"holds more than the limit of {MOST_FILES:,} files")
        if self.size + sum(sizes) > MOST_ZIP_MEGABYTES * 2**20:
            raise Unusable(f"holds more than the limit of {MOST_ZIP_MEGABYTES} MB")
        self.files, self.size = self.files + len(sizes), self.size + sum(sizes)


def unpack(source: Path, scratch: Path) -> list[File]:
    """A folder's files, or else the one file. What zips hold goes to `scratch`. Raises Unusable."""

    def opened(files: list[File]) -> list[File]:
        progress = tqdm(files, f"Reading {source.name}", leave=False, disable=None)
        return [_opened(file, scratch, _Allowance(), MOST_NESTED) for file in progress]

    if source.is_dir():
        return opened(_in_folder(source))
    if not source.is_file():
        raise Unusable("is no file or folder")
    (name,) = _decoded([os.fsencode(source.name)])
    file = File(name, (name,), source)
    if name.lower().endswith(".zip") or not (WORK.search(name) or WRONG_FORMAT.search(name)):
        return [replace(file, members=opened(_in_zip(source, "", scratch, None)))]
    return opened([file])


def _opened(file: File, scratch: Path, allowance: _Allowance, depth: int) -> File:
    """With what the sorting needs of its content: a zip's members, functions, a first line."""
    name = file.parts[-1].lower()
    try:
        if file.path and name.endswith(".zip") and depth:
            members = _in_zip(file.path, f"{file.name}/", scratch, allowance)
            return replace(
                file, members=[_opened(m, scratch, allowance, depth - 1) for m in members]
            )
        if file.path and file.is_work and file.path.stat().st_size <= MOST_MEGABYTES * 2**20:
            defined = DEFINITION.findall(file.path.read_bytes())
            return replace(file, functions=frozenset(map(bytes.decode, defined)))
        if file.path and name.endswith(".txt"):
            with file.path.open(encoding="utf-8", errors="replace") as text:
                return replace(file, first_line=text.readline(500).strip())
    except Unusable as error:
        return replace(file, fault=f"{error}, so it was left packed")
    return file


def _check_limits(count: int, size: int = 0) -> None:
    if count > MOST_ENTRIES:
        raise Unusable(f"holds more than the limit of {MOST_ENTRIES:,} files and folders")
    if size > MOST_GIGABYTES * 2**30:
        raise Unusable(f"holds more than the limit of {MOST_GIGABYTES} GB")


def _in_folder(root: Path) -> list[File]:
    def walk(folder: Path) -> Iterator[Path]:
        for path in folder.iterdir():
            yield path
            if path.is_dir() and not path.is_symlink() and not is_clutter(path.name):
                yield from walk(path)

    modes, size = {}, 0
    for path in walk(root):
        modes[path], size = (status := path.lstat()).st_mode, size + status.st_size
        _check_limits(len(modes), size)
    names = [os.fsencode(p.relative_to(root)) + b"/" * stat.S_ISDIR(m) for p, m in modes.items()]
    files = []
    for path, parts in zip(modes, without_clutter([*map(_split, _decoded(names))]), strict=True):
        content = path if parts[-1] and stat.S_ISREG(modes[path]) else None
        files.append(
            File("/".join(parts), parts, content, LINK if parts[-1] and not content else "")
        )
    return files


def _in_zip(path: Path, prefix: str, scratch: Path, allowance: _Allowance | None) -> list[File]:
    """All or nothing: what is readable of a damaged zip may be only the stubs."""
    with path.open("rb") as stream:
        # From the record that ends a zip of over 65,535 entries: zipfile would load them all.
        stream.seek(max(path.stat().st_size - 98, 0))
        if (record := stream.read()).startswith(b"PK\x06\x06"):
            _check_limits(int.from_bytes(record[32:40], "little"))
    try:
        archive = ZipFile(path)
    except DAMAGE as error:
        raise Unusable("is no zip, or is cut short or damaged") from error
    with archive:
        infos = archive.infolist()
        # zipfile never gives more than an entry's declared size, so that size can be relied on.
        _check_limits(len(infos), sum(info.file_size for info in infos))
        listed = list(zip(infos, without_clutter(_checked_names(infos)), strict=True))
        if allowance:
            allowance.spend([info.file_size for info, parts in listed if parts[-1]])
        progress = tqdm(listed, "Unpacking", leave=False, disable=True if allowance else None)
        files = [_extracted(archive, info, prefix, parts, scratch) for info, parts in progress]
    if allowance and not any(file.path for file in files):
        raise Unusable("holds no work")
    return files


def _checked_names(infos: Sequence[ZipInfo]) -> list[Parts]:
    unflagged = [i.orig_filename.encode("cp437") for i in infos if not i.flag_bits & UTF8]
    decoded = iter(_decoded(unflagged))
    names = [info.orig_filename if info.flag_bits & UTF8 else next(decoded) for info in infos]
    for info, name in zip(infos, names, strict=True):
        if ".." in _split(name) or re.match(r"([A-Za-z]:)?[/\\].", name):
            raise Unusable(f"has a path that leads outside it ({name[:200]})")
        if len(name) > LONGEST_PATH:
            raise Unusable(f"has a path over the limit of {LONGEST_PATH:,} characters")
        if info.flag_bits & ENCRYPTED:
            raise Unusable("is protected by a password")
        # zipfile expands the other methods without a bound on memory.
        if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise Unusable("is not compressed in the ordinary way (deflate)")
    return list(map(_split, names))


def _extracted(archive: ZipFile, info: ZipInfo, prefix: str, parts: Parts, scratch: Path) -> File:
    name, path = prefix + "/".join(parts), scratch / uuid4().hex
    if not parts[-1] or stat.S_ISLNK(info.external_attr >> 16):
        return File(name, parts, fault=LINK if parts[-1] else "")
    try:
        with archive.open(info) as content, path.open("xb") as copy:
            shutil.copyfileobj(content, copy)
    except DAMAGE as error:
        if getattr(error, "errno", None) == errno.ENOSPC:  # the machine's fault, not the file's
            raise
        raise Unusable(f"is cut short or damaged ({parts[-1]})") from error
    return File(
        name, parts, path, "", "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}".format(*info.date_time)
    )


def _split(name: str) -> Parts:
    # macOS stores an accent apart from its letter.
    *folders, last = re.split(r"[/\\]", unicodedata.normalize("NFC", name))
    return (*(folder for folder in folders if folder not in ("", ".")), last)


def _decoded(names: Sequence[bytes]) -> list[str]:
    """All in one encoding, which a zip need not state: macOS writes UTF-8, Chinese Windows GBK.

    Some GBK is valid UTF-8 too, but then mixes alphabets: 郑伟 reads as a Hebrew and a Greek sign.
    """
    whole = b"\0".join(names)
    as_utf8 = unicodedata.normalize("NFC", whole.decode("utf-8", "replace"))
    runs = re.findall(r"[\x80-\u07ff]+", as_utf8)
    mixed = (len({unicodedata.name(c, "?").split()[0] for c in run}) > 1 for run in runs)
    encoding = "cp437" if "\ufffd" in as_utf8 else "utf-8"
    is_utf8 = encoding == "utf-8" and (re.search(r"[^\0-\u07ff]", as_utf8) or not any(mixed))
    if not is_utf8 and "\ufffd" not in whole.decode("gbk", "replace"):
        encoding = "gbk"
    return [unicodedata.normalize("NFC", name.decode(encoding)) for name in names]

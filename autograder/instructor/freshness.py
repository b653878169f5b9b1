"""Tell whether a stored mark still follows from today's work, key and engine."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from autograder.authoring.disk import digest
from autograder.authoring.handout import engine_files
from autograder.instructor.record import Record
from autograder.key import Key
from autograder.submission.files import MOST_MEGABYTES, Unreadable, files_in

# nbgrader's exchange adds these to the work, and finds a student's feedback by them.
RECEIPTS = ("timestamp.txt", "submission_secret.txt")
NO_WORK = hashlib.sha256().hexdigest()  # the digest of an empty folder


def folder_digest(folder: Path) -> str:
    """Of the work in a folder, whenever it was handed in. Hidden files and links do not count."""
    whole = hashlib.sha256()
    try:
        for path in files_in(folder):
            if (name := path.relative_to(folder).as_posix()) not in RECEIPTS:
                with path.open("rb") as file:
                    whole.update(os.fsencode(name) + hashlib.file_digest(file, "sha256").digest())
    except (Unreadable, OSError) as error:  # too many files, or one that cannot be opened
        whole.update(os.fsencode(repr(error)))
    return whole.hexdigest()


def read_receipts(folder: Path) -> dict[str, bytes]:
    receipts = {}
    for name in RECEIPTS:
        path = folder / name
        with suppress(OSError):
            if path.is_file() and not path.is_symlink() and path.stat().st_size < 1000:
                receipts[name] = path.read_bytes()
    return receipts


def receipts_digest(folder: Path) -> str:
    return hashlib.sha256(repr(read_receipts(folder)).encode()).hexdigest()[:16]


@cache
def engine_digest() -> str:
    """Of the code that marks."""
    return digest([*engine_files(), Path(__file__).with_name("attempt.py")])


def is_current(record: Record, submitted: Path, key: Key) -> bool:
    if record.result.key != key.fingerprint:
        return False
    if not submitted.is_dir():  # it cannot be graded again, and its points are still right
        return True
    return (
        record.engine == engine_digest()
        and record.receipts == receipts_digest(submitted)
        and record.fingerprint == folder_digest(submitted)
    )


def current_fingerprint(record: Record, submitted: Path) -> str:
    """A record's `fingerprint` as `folder_digest` gives it. Format 1 had a digest of its own."""
    if record.format > 1:
        return record.fingerprint
    whole = hashlib.sha256()
    try:
        for path in files_in(submitted):
            size = path.stat().st_size
            whole.update(os.fsencode(f"{path.relative_to(submitted)}\0{size}\0"))
            whole.update(path.read_bytes() if size <= MOST_MEGABYTES * 2**20 else b"")
    except (Unreadable, OSError):
        whole.update(b"unreadable")
    is_same = record.fingerprint == whole.hexdigest()
    return folder_digest(submitted) if is_same else record.fingerprint

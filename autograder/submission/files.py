"""Read a notebook or a script as students really save them."""

from __future__ import annotations

import ast
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from autograder.submission.blocks import UNPARSABLE, parse
from autograder.submission.code import Code
from autograder.submission.prose import Prose, cell_prose, script_prose
from autograder.values import printable
from autograder.wording import Phrase, phrase

MOST_MEGABYTES = 100  # of one file, saved plots included
MOST_CODE = 500_000  # characters
MOST_FILES = 2_000
WORK_SUFFIXES = (".ipynb", ".py")
# Mail programs and browsers append these to a file's name.
ADDED_SUFFIXES = (".txt", ".json", "")
NOT_WORK = re.compile(
    r"test_hw\w*\.py|conftest\.py|\w+_pictures\.py|.*\.(key|text)\.json|.*-checkpoint\.\w+"
    r"|timestamp\.txt|submission_secret\.txt",
    re.I,
)
SKIPPED_FOLDERS = {"__MACOSX", "__pycache__", "autograder", "feedback", "site-packages", "venv"}
OTHER_FORMATS = {b"%PDF": "PDF", b"PK\x03\x04": "zip/Word", b"\x89PNG": "PNG", b"<": "HTML"}


class Unreadable(Exception):
    def __init__(self, problem: Phrase) -> None:
        self.problem = problem


def _because(cause: str, path: Path, **values: object) -> Unreadable:
    return Unreadable(phrase(f"problem.{cause}", file=printable(path.name), **values))


@dataclass(frozen=True)
class Submission:
    path: Path
    code: Code
    prose: tuple[Prose, ...] = ()
    data: Path | None = None  # where the assignment's own files are, if not beside the work


def files_in(folder: Path, *, nested: bool = True) -> list[Path]:
    """A folder's regular files, without checkpoints, hidden files, links or the bundled engine."""
    found: list[Path] = []
    waiting = [folder]
    while waiting:
        with os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if entry.name.startswith(".") or entry.name in SKIPPED_FOLDERS:
                    continue
                if entry.is_file(follow_symlinks=False):
                    found.append(Path(entry))
                elif nested and entry.is_dir(follow_symlinks=False):
                    waiting.append(Path(entry))
        if len(found) + len(waiting) > MOST_FILES:
            raise _because("too-many-files", folder, limit=MOST_FILES)
    return sorted(found)


def may_hold_work(path: Path) -> bool:
    suffix = path.suffix.lower()
    return suffix in WORK_SUFFIXES + ADDED_SUFFIXES and not NOT_WORK.fullmatch(path.name)


def decode(content: bytes) -> str:
    # A comment in another encoding must not cost the code around it.
    return _tidy(content.decode("utf-8-sig", errors="replace"))


def _tidy(text: str) -> str:
    """With plain newlines, and without the half characters that JSON lets through."""
    return re.sub(r"\r\n?", "\n", text.encode(errors="replace").decode())


def read(path: Path, data: Path | None = None) -> Submission:
    """Raises Unreadable, with the cause. What a file holds decides how it is read, not its name."""
    try:
        if path.stat().st_size > MOST_MEGABYTES * 2**20:
            raise _because("too-large", path, limit=MOST_MEGABYTES)
        content = path.read_bytes()
    except OSError as error:
        raise _because("cannot-open", path, reason=error.strerror) from error

    opening = content[:1000].lstrip(b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n")
    if not opening and not decode(content).strip("\0 \t\n"):
        raise _because("empty", path)
    for magic, name in OTHER_FORMATS.items():
        if opening.startswith(magic):
            raise _because("other-format", path, format=name)
    cells, prose = _notebook(content, path) if opening[:1] == b"{" else _script(content, path)
    if sum(len(text) + 10 for _, text in cells) > MOST_CODE:
        raise _because("too-much-code", path, limit=MOST_CODE)
    return Submission(path, Code.of(cells), tuple(prose), data)


Parts = tuple[list[tuple[int | None, str]], list[Prose]]


def _notebook(content: bytes, path: Path) -> Parts:
    cells: list[tuple[int | None, str]] = []
    strays: list[tuple[int | None, str]] = []
    prose: list[Prose] = []
    try:
        for number, cell in enumerate(json.loads(content)["cells"], 1):
            text = _tidy("".join(cell.get("source") or ""))
            prose += cell_prose(cell, text)
            if cell.get("cell_type") != "code":
                if re.match(r"def \w+\(", text):  # one key turns a code cell into Markdown
                    strays.append((number, text))
            else:
                cells.append((number, text))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise _because("damaged", path) from error
    return [*strays, *cells], prose  # first, so that a definition in a code cell wins


def _script(content: bytes, path: Path) -> Parts:
    if b"\0" in content:
        raise _because("not-text", path)
    text = decode(content)
    if len(text) > MOST_CODE:
        raise _because("too-much-code", path, limit=MOST_CODE)
    # Jupyter exports `%%time` cells as calls.
    text = re.sub(
        r"^get_ipython\(\)\.run_cell_magic\('(?:time|capture)', '.*?', (.*)\)$",
        _unwrap,
        text,
        flags=re.M,
    )
    return [(None, text)], list(script_prose(text))


def _unwrap(call: re.Match[str]) -> str:
    try:
        match parse(call[1]).body:
            case [ast.Expr(value=ast.Constant(value=str(code)))]:
                return _tidy(code)
    except UNPARSABLE:
        pass
    return call[0]

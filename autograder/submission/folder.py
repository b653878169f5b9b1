"""Which of a folder's files hold the work."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from autograder.submission.files import (
    NOT_WORK,
    WORK_SUFFIXES,
    Submission,
    Unreadable,
    may_hold_work,
    read,
)
from autograder.values import printable
from autograder.wording import Phrase, phrase

HANDOUT_SUFFIXES = (*WORK_SUFFIXES, ".md", ".csv", ".ini")


@dataclass(frozen=True)
class Survey:
    worked: list[Submission]
    untouched: list[Submission]  # stubs only
    unreadable: dict[Path, Phrase]
    others: list[Path]

    def problem(self) -> Phrase | None:
        """Why there is nothing to mark. Stubs beside a file that may be the work are no zero."""
        if self.worked:
            return None
        if self.unreadable:
            return next(iter(self.unreadable.values()))
        foreign = [path for path in self.others if path.suffix.lower() not in HANDOUT_SUFFIXES]
        if self.untouched and foreign:
            return phrase("problem.beside-stubs", file=printable(foreign[0].name))
        if self.untouched:
            return None
        if other := next((path for path in foreign if not may_hold_work(path)), None):
            format = printable(other.suffix[1:].upper())
            return phrase("problem.other-format", file=printable(other.name), format=format)
        if names := ", ".join(path.name for path in self.others[:5]):
            return phrase("problem.no-functions", file=printable(names))
        return phrase("problem.no-files")


def survey(paths: Iterable[Path], exercises: Collection[str], data: Path | None = None) -> Survey:
    found = Survey([], [], {}, [])
    for path in paths:
        try:
            submission = read(path, data) if may_hold_work(path) else None
        except Unreadable as error:
            if path.suffix.lower() in WORK_SUFFIXES and path.name != "__init__.py":
                found.unreadable[path] = error.problem
                continue
            submission = None
        if submission and any(map(submission.code.started, exercises)):
            found.worked.append(submission)
        elif submission and any(map(submission.code.definitions, exercises)):
            found.untouched.append(submission)
        elif not NOT_WORK.fullmatch(path.name):
            found.others.append(path)
    return found

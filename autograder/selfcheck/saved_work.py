"""The self-check of a file or a folder, behind both `pytest` and `linreg check`."""

import time
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from autograder.marking.marker import mark, unmarked
from autograder.result import Result
from autograder.sandbox.process import Sandbox
from autograder.selfcheck.built_homework import BuiltHomework
from autograder.submission.files import WORK_SUFFIXES, Submission, Unreadable, files_in, read
from autograder.submission.folder import survey
from autograder.wording import Wording, phrase


def check(
    path: Path,
    homework: BuiltHomework,
    sandbox: Sandbox,
    *,
    only: Collection[str] | None = None,
    hint: bool = False,
) -> tuple[Result, Path | None]:
    """The result, and the file that it is for."""
    try:
        submission = _latest_work(path, homework)
    except Unreadable as error:
        file = None if path.is_dir() else path.name
        return replace(unmarked(homework.key, error.problem), file=file), None
    return mark(submission, homework.key, sandbox, only=only, hint=hint), submission.path


def _latest_work(path: Path, homework: BuiltHomework) -> Submission:
    """In a folder, the most recently saved file that holds work."""
    exercises = homework.key.exercises
    if not path.is_dir():
        submission = read(path, homework.folder)
        if not any(map(submission.code.definitions, exercises)):
            raise Unreadable(phrase("problem.no-functions", file=path.name))
        return submission
    paths = sorted(work_files(path), key=time_saved, reverse=True)
    for newest in paths:
        found = survey([newest], exercises, homework.folder)
        if found.worked:
            return found.worked[0]
        if found.unreadable and newest.stem == homework.name:
            raise Unreadable(found.unreadable[newest])
    found = survey(paths, exercises, homework.folder)
    if problem := found.problem():
        raise Unreadable(problem)
    return found.untouched[0]


def work_files(folder: Path) -> list[Path]:
    return [p for p in files_in(folder, nested=False) if p.suffix.lower() in WORK_SUFFIXES]


def time_saved(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:  # some editors save by replacing the file
        return 0


def heading(path: Path, wording: Wording) -> str:
    saved = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(time_saved(path)))
    return wording("label.checking", file=path.name, time=saved)

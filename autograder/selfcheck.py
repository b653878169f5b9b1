"""The self-check of a file or a folder, behind both `pytest` and `linreg check`."""

import json
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder import terminal
from autograder.homework import Homework, homeworks_in, homeworks_near
from autograder.marking import mark, unmarked
from autograder.result import Result, as_json
from autograder.sandbox.process import Sandbox
from autograder.submission.files import WORK_SUFFIXES, Submission, Unreadable, files_in, read
from autograder.submission.folder import survey
from autograder.wording import Refusal, Wording, phrase

WATCH_SECONDS = 0.3


def check(
    path: Path,
    homework: Homework,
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


def _latest_work(path: Path, homework: Homework) -> Submission:
    """In a folder, the most recently saved file that holds work."""
    exercises = homework.key.exercises
    if not path.is_dir():
        submission = read(path, homework.folder)
        if not any(map(submission.code.definitions, exercises)):
            raise Unreadable(phrase("problem.no-functions", file=path.name))
        return submission
    paths = sorted(_work_files(path), key=_saved, reverse=True)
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


def _work_files(folder: Path) -> list[Path]:
    return [p for p in files_in(folder, nested=False) if p.suffix.lower() in WORK_SUFFIXES]


def _saved(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:  # some editors save by replacing the file
        return 0


def heading(path: Path, wording: Wording) -> str:
    saved = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(_saved(path)))
    return wording("label.checking", file=path.name, time=saved)


@dataclass
class CheckCommand:
    """`linreg check`."""

    sandbox: Sandbox
    assignment: str | None
    language: str | None
    json: bool
    hint: bool

    def __post_init__(self) -> None:
        self._near: dict[Path, dict[str, Homework]] = {}
        self._wordings: dict[Homework, Wording] = {}

    def run(self, paths: Sequence[Path]) -> int:
        return max([self._check(path) for path in paths])

    def watch(self, paths: Sequence[Path]) -> int:
        """Check again whenever a file, or a module beside it, is saved. Ends with Ctrl-C."""
        seen, status = None, 0
        try:
            while True:
                folders = {path if path.is_dir() else path.parent for path in paths}
                now = {file: _saved(file) for folder in folders for file in _work_files(folder)}
                if now != seen:
                    seen, status = now, self.run(paths)
                    if not self.json:
                        wording = next(iter(self._wordings.values()))
                        print(wording("label.watching"), end="\n\n", flush=True)
                time.sleep(WATCH_SECONDS)
        except KeyboardInterrupt:
            return status

    def _check(self, path: Path) -> int:
        homework = self._homework_for(path)
        if homework not in self._wordings:
            self._wordings[homework] = homework.wording(self.language)
        wording = self._wordings[homework]
        result, checked = check(path, homework, self.sandbox, hint=self.hint)
        if self.json:
            print(json.dumps(as_json(result, wording, hint=self.hint)), flush=True)
        else:
            if checked:
                print(heading(checked, wording), end="\n\n")
            print(terminal.report(result, wording, None if self.hint else "--hint"), end="\n\n")
            print(terminal.closing_line(result, wording, len(homework.key.exercises)), flush=True)
        return 2 if result.problem else int(not result.passed)

    def _homework_for(self, path: Path) -> Homework:
        """The one asked for, or else the one whose functions the file defines."""
        folder = path if path.is_dir() else path.parent
        if folder not in self._near:
            self._near[folder] = homeworks_near(folder)
        near = self._near[folder]
        if self.assignment:
            if self.assignment not in near:
                raise Refusal(f"There is no {self.assignment}. Choose from: {', '.join(near)}.")
            return near[self.assignment]
        if not near:
            raise Refusal("No answer key is here. Run this in the handout's folder.")
        if path.is_dir() and len(own := homeworks_in(path)) == 1:
            return near[next(iter(own))]
        paths = _work_files(path) if path.is_dir() else [path]
        likeliest_first = sorted(near.values(), key=lambda homework: homework.name not in path.name)
        for homework in likeliest_first:
            found = survey(paths, homework.key.exercises)
            if found.worked or found.untouched:
                return homework
        return likeliest_first[0]

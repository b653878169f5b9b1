"""What `linreg check` does: check each file or folder, once or at every save, and print."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.result import as_json
from autograder.sandbox.process import Sandbox
from autograder.selfcheck import terminal
from autograder.selfcheck.built_homework import BuiltHomework, homeworks_in, homeworks_near
from autograder.selfcheck.saved_work import check, heading, time_saved, work_files
from autograder.submission.folder import survey
from autograder.wording import Refusal, Wording

WATCH_SECONDS = 0.3


@dataclass
class Checker:
    sandbox: Sandbox
    assignment: str | None
    language: str | None
    json: bool
    hint: bool

    def __post_init__(self) -> None:
        self._near: dict[Path, dict[str, BuiltHomework]] = {}
        self._wordings: dict[BuiltHomework, Wording] = {}

    def run(self, paths: Sequence[Path]) -> int:
        return max([self._check(path) for path in paths])

    def watch(self, paths: Sequence[Path]) -> int:
        """Check again whenever a file, or a module beside it, is saved. Ends with Ctrl-C."""
        seen, status = None, 0
        try:
            while True:
                folders = {path if path.is_dir() else path.parent for path in paths}
                now = {file: time_saved(file) for folder in folders for file in work_files(folder)}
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
        # The key may be the course's, but the language is that of the handout that is checked.
        own = homeworks_in(path if path.is_dir() else path.parent).get(homework.name, homework)
        if own not in self._wordings:
            self._wordings[own] = homework.wording(self.language or own.wording().language)
        wording = self._wordings[own]
        result, checked = check(path, homework, self.sandbox, hint=self.hint)
        if self.json:
            print(json.dumps(as_json(result, wording, hint=self.hint)), flush=True)
        else:
            if checked:
                print(heading(checked, wording), end="\n\n")
            print(terminal.report(result, wording, None if self.hint else "--hint"), end="\n\n")
            print(terminal.closing_line(result, wording, len(homework.key.exercises)), flush=True)
        return 2 if result.problem else int(not result.passed)

    def _homework_for(self, path: Path) -> BuiltHomework:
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
        paths = work_files(path) if path.is_dir() else [path]
        likeliest_first = sorted(near.values(), key=lambda homework: homework.name not in path.name)
        for homework in likeliest_first:
            found = survey(paths, homework.key.exercises)
            if found.worked or found.untouched:
                return homework
        return likeliest_first[0]

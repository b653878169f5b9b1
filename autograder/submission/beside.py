"""The modules and data files beside a submission that its code uses."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from autograder.submission.blocks import Block
from autograder.submission.code import Code
from autograder.submission.files import (
    MOST_CODE,
    MOST_FILES,
    MOST_MEGABYTES,
    SKIPPED_FOLDERS,
    Submission,
    decode,
)

# Of the homework's own folder, which on the instructor's side also holds the solved notebook.
LESSON_MODULE = re.compile(r"\w+_pictures")
NOT_DATA = (".py", ".ipynb", ".json")


@dataclass
class Beside:
    """Grows as more of a submission's code is run."""

    submission: Submission
    modules: dict[str, Code] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    _asked: set[str] = field(default_factory=set)

    def modules_for(self, blocks: Iterable[Block]) -> dict[str, tuple[Block, ...]]:
        """The statements to run of each module that these blocks import, directly or not.

        A module is cut down like the submission itself, since it may be a whole earlier homework.
        """
        blocks = list(blocks)
        if not (waiting := self._look_for(blocks, "")):
            return {}
        found: dict[str, tuple[Block, ...]] = {}
        words = _words(blocks)
        while waiting:
            name = waiting.pop()
            code = self.modules[name]
            defined = {each for block in code.blocks for each in block.binds}
            needed = code.needed(defined & words, len(code.blocks))
            if needed != found.get(name):
                found[name] = needed
                words |= _words(needed)
                waiting |= self._look_for(needed, name) | found.keys()
        return found

    def _look_for(self, blocks: Iterable[Block], importer: str) -> set[str]:
        """Find the files that these blocks name. Returns the modules among them."""
        names = set()
        for mention in (mention for block in blocks for mention in block.mentions):
            if mention.startswith("."):
                names |= {f"{at}.{mention.strip('.')}" for at in _with_packages(importer)}
            elif re.fullmatch(r"\w[\w.-]*", mention):
                names.update(_with_packages(mention))
        for name in sorted(names - self._asked)[: max(MOST_FILES - len(self._asked), 0)]:
            self._asked.add(name)
            self._find(name)
        return names & self.modules.keys()

    def _find(self, name: str) -> None:
        if name.partition(".")[0] in SKIPPED_FOLDERS:
            return
        own, data = self.submission.path.parent, self.submission.data
        is_data = data and not name.endswith(NOT_DATA)
        if file := _first_file(data if is_data else None, name) or _first_file(own, name):
            self.files[name] = file
        stem = name.replace(".", "/")
        path = _first_file(data if LESSON_MODULE.fullmatch(name) else None, f"{stem}.py")
        path = path or _first_file(own, f"{stem}.py", f"{stem}/__init__.py")
        text = self.submission.code.written.get(name)
        if text is None and path and path.stat().st_size < MOST_CODE:
            text = decode(path.read_bytes())
        if text is not None:
            self.modules[name] = Code.of([(None, text)])


def _words(blocks: Iterable[Block]) -> set[str]:
    return {word for block in blocks for word in re.findall(r"\w+", block.text)}


def _with_packages(module: str) -> list[str]:
    parts = module.split(".")
    return [".".join(parts[:count]) for count in range(1, len(parts) + 1)]


def _first_file(folder: Path | None, *names: str) -> Path | None:
    """Never through a link, which could lead to the instructor's files."""
    if not folder:
        return None
    for name in names:
        path = folder / name
        # os.path copes with over-long names.
        is_plain = os.path.isfile(path) and path.resolve() == folder.resolve() / name  # noqa: PTH113
        if is_plain and path.stat().st_size <= MOST_MEGABYTES * 2**20:
            return path
    return None

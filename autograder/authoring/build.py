"""Generate a course's files: `assignments/`, nbgrader's `source/`, and the private key."""

import hashlib
import json
import secrets
import shutil
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tqdm import tqdm

from autograder.authoring import handout
from autograder.authoring.cells import as_notebook, lesson_cells
from autograder.authoring.disk import digest, write_whole
from autograder.authoring.homework_source import HomeworkSource, course_language, source_paths
from autograder.authoring.key_generator import make_key, same_key
from autograder.authoring.lesson_proof import prove_lesson
from autograder.key import load_key
from autograder.marking.marker import mark
from autograder.sandbox.process import PACKAGE, Sandbox
from autograder.selfcheck.built_homework import KEY_SUFFIX
from autograder.submission.files import read
from autograder.values import Json
from autograder.wording import Refusal


@dataclass(frozen=True)
class Build:
    """Made and proved in full before anything is written, so that a failure changes nothing."""

    assignment: HomeworkSource
    for_students: handout.Files
    for_nbgrader: handout.Files
    private_key: bytes

    def write(self) -> list[Path]:
        """Returns the files that were left alone, because someone has worked in them."""
        course, name = self.assignment.course, self.assignment.name
        folder = course / "assignments" / name
        kept = handout.write_folder(self.assignment, self.for_students, folder)
        write_source(course, name, self.for_nbgrader)
        path = private_key_path(course, name)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        write_whole(path, self.private_key)
        return kept


def private_key_path(course: Path, name: str) -> Path:
    return course / "private" / f"{name}{KEY_SUFFIX}"


def stamp(course: Path, name: str) -> str:
    """Changes whenever anything that a homework's build reads does."""
    builder = [*PACKAGE.glob("authoring/*.py"), *PACKAGE.glob("authoring/messages/*.toml")]
    data = course.glob("data/*.*")
    return digest([*source_paths(course, name), *data, *handout.engine_files(), *builder])


def refuse_newer_files(course: Path, name: str) -> None:
    for folder in "private", f"assignments/{name}", f"source/{name}":
        handout.refuse_newer_files(name, course / folder)


def build(assignment: HomeworkSource) -> Build:
    course, name = assignment.course, assignment.name
    print(f"{name}: making the keys...", file=sys.stderr)
    public, stored = handout.public_key(assignment), private_key_path(course, name)
    earlier = [stored.read_bytes()] if stored.exists() else []
    try:
        seed = json.loads(earlier[0])["seed"] if earlier else secrets.randbits(64)
    except (ValueError, KeyError) as error:
        advice = "Restore it, or delete it to have the class regraded on new inputs."
        raise Refusal(f"{stored} is damaged. {advice}") from error
    progress = partial(tqdm, unit=" exercises", leave=False, disable=None)
    private = make_key(assignment, seed, [public, *earlier], progress)
    # Keep the stored key if it will do: a new fingerprint would regrade the whole class.
    private = next((key for key in earlier if same_key(key, private)), private)
    for_students = handout.student_files(assignment, course_language(course), public, bundle=False)
    for_nbgrader = source_files(assignment, public)
    _prove(name, for_nbgrader, [public, private])
    prove_lesson(assignment, public)
    return Build(assignment, for_students, for_nbgrader, private)


def source_files(assignment: HomeworkSource, key: bytes) -> handout.Files:
    """nbgrader clears the notebook's solutions, and copies every other file as it is."""
    language = course_language(assignment.course)
    solved = json.loads(as_notebook(lesson_cells(assignment, language, solved=True, script=False)))
    solved["metadata"]["linreg"] = {"generated": _cells_digest(solved)}
    files = handout.student_files(assignment, language, key, bundle=True)
    return files | {f"{assignment.name}.ipynb": json.dumps(solved, indent=1).encode()}


def _cells_digest(notebook: Json) -> str:
    """Running the notebook does not change it."""
    cells = [
        ["".join(cell["source"]), cell["metadata"].get("nbgrader", {}).get("points", 0) * 1.0]
        for cell in notebook["cells"]
        if cell["source"]
    ]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:16]


def _keep_edits(notebook: Path) -> None:
    """In other nbgrader courses this is the file to edit, so someone will."""
    content = notebook.read_bytes()
    with suppress(ValueError, KeyError, TypeError):
        found = json.loads(content)
        if found["metadata"]["linreg"]["generated"] == _cells_digest(found):
            return
    name = f"{notebook.stem}-edited-{hashlib.sha256(content).hexdigest()[:6]}.ipynb"
    copy = notebook.parents[2] / "private" / name
    copy.parent.mkdir(mode=0o700, exist_ok=True)
    copy.write_bytes(content)
    print(
        f"{notebook} is generated, so your edited copy is now private/{name}. "
        f"Make those changes in solutions/{notebook.stem}/.",
        file=sys.stderr,
    )


def write_source(course: Path, name: str, files: handout.Files) -> None:
    folder = course / "source" / name
    if (folder / f"{name}.ipynb").exists():
        _keep_edits(folder / f"{name}.ipynb")
    shutil.rmtree(folder / "autograder", ignore_errors=True)
    handout.remove_other_data(course, files, folder)
    handout.write_files(files, folder)


def _prove(name: str, files: handout.Files, keys: list[bytes]) -> None:
    with tempfile.TemporaryDirectory() as temporary, Sandbox() as sandbox:
        solved, stubs, key = (Path(temporary, f"{name}.{end}") for end in ("ipynb", "py", "json"))
        solved.write_bytes(files[solved.name])
        stubs.write_bytes(files[stubs.name])
        for content in keys:
            key.write_bytes(content)
            result = mark(read(solved), load_key(key), sandbox)
            if not result.passed:
                failed = {n: v.mistakes for n, v in result.exercises.items() if v.mistakes}
                raise Refusal(
                    f"{name}: the solutions fail their own key: {result.problem or failed}"
                )
            if mark(read(stubs), load_key(key), sandbox).score:
                raise Refusal(f"{name}: the untouched stubs earn marks.")

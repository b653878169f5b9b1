"""The files that a student gets, and writing them out without harming any work."""

import hashlib
import json
import re
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path

from autograder.authoring.cells import as_notebook, as_script, lesson_cells
from autograder.authoring.disk import digest, write_whole
from autograder.authoring.homework_source import HomeworkSource
from autograder.authoring.key_generator import generator_digest, make_key
from autograder.sandbox.process import PACKAGE
from autograder.selfcheck.built_homework import KEY_SUFFIX, TEXT_SUFFIX
from autograder.wording import LANGUAGES, Refusal, engine_wording

Files = dict[str, bytes]
# A handout bundles the package without these. pyproject.toml checks that it imports none of them.
INSTRUCTORS_SIDE = ("__main__.py", "cli.py", "commands", "platforms", "instructor", "authoring")

MAIN = '''\
"""`python -m autograder check` checks your work."""

from autograder.selfcheck.command import main

raise SystemExit(main())
'''
CONFTEST = '''\
"""Connects pytest to the checker."""

from autograder.pytest_plugin import *  # noqa: F403
'''
PYTEST_INI = """\
[pytest]
addopts = -q --tb=no -rN -p no:cacheprovider
python_files = test_{name}.py
norecursedirs = *
"""


def engine_files() -> list[Path]:
    """The student's side of the package. An installed kit also holds the stock course."""
    left_out = {*INSTRUCTORS_SIDE, "course"}
    paths = [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.toml")]
    return sorted(path for path in paths if path.relative_to(PACKAGE).parts[0] not in left_out)


def public_key(assignment: HomeworkSource) -> bytes:
    """The one in `assignments/`, unless the exercises have changed since it was built."""
    built = assignment.course / "assignments" / assignment.name / assignment.name
    key, text = Path(f"{built}{KEY_SUFFIX}"), Path(f"{built}{TEXT_SUFFIX}")
    if key.exists() and text.exists() and _stored(text.read_bytes, "key") == _source(assignment):
        return key.read_bytes()
    return make_key(assignment, earlier=[key.read_bytes()] if key.exists() else [])


def _source(assignment: HomeworkSource) -> str:
    shared = assignment.course.glob("solutions/*.py")
    exercises = assignment.course.glob("solutions/*/exercises/*.py")
    return digest([*shared, *exercises, assignment.folder / "points.toml"]) + generator_digest()


def student_files(assignment: HomeworkSource, language: str, key: bytes, *, bundle: bool) -> Files:
    """Without `bundle`, the engine is the one installed, or the clone's, two folders up."""
    name, folder = assignment.name, assignment.folder
    work = {
        f"{name}.ipynb": as_notebook(
            lesson_cells(assignment, language, solved=False, script=False)
        ),
        f"{name}.py": as_script(lesson_cells(assignment, language, solved=False, script=True)),
    }
    words = {
        "language": language,
        "key": _source(assignment),
        "untouched": {file: _hash(text.encode()) for file, text in work.items()},
        **{code: _words_for_students(assignment, code) for code in LANGUAGES},
    }
    tests = [f'def test_{each}(check):\n    check("{each}")\n' for each in assignment.exercises]
    texts = work | {
        f"{name}{TEXT_SUFFIX}": json.dumps(words, indent=1, ensure_ascii=False) + "\n",
        f"test_{name}.py": "\n\n".join(tests),
        "conftest.py": CONFTEST,
        "pytest.ini": PYTEST_INI.format(name=name) + ("" if bundle else "pythonpath = ../..\n"),
        "README.md": assignment.wording(language)("handout.readme", name=name) + "\n",
    }
    files = {file: text.encode() for file, text in texts.items()}
    files[f"{name}{KEY_SUFFIX}"] = key
    files[f"{name}_pictures.py"] = (folder / "pictures.py").read_bytes()
    files |= {path.name: path.read_bytes() for path in assignment.course.glob("data/*.csv")}
    files["DATA.md"] = (assignment.course / "data/README.md").read_bytes()
    if bundle:
        files |= {p.relative_to(PACKAGE.parent).as_posix(): p.read_bytes() for p in engine_files()}
        files["autograder/__main__.py"] = MAIN.encode()
    return files


def _words_for_students(assignment: HomeworkSource, language: str) -> dict[str, str]:
    """Only what this assignment can say: no model answer, and no other homework's hints."""
    entries, engine = assignment.wording(language).entries, engine_wording(language).entries
    wanted = {"lesson", "questions"}
    for name, exercise in assignment.exercises.items():
        needed = [f"{id}.title" for change in exercise.mistakes for id in change.id.split()]
        needed += [f"{id}.note" for id in [*exercise.awkward, *(s.id for s in exercise.styles)]]
        for id in needed:
            if id not in entries and f"{name}.{id}" not in entries:
                raise Refusal(f"{assignment.folder / 'en.toml'} needs an entry {name}.{id}.")
        wanted |= {name, *(id.partition(".")[0] for id in needed)}
    return {
        id: text
        for id, text in entries.items()
        if (id.partition(".")[0] in wanted or id in engine)
        and text != engine.get(id)
        and not re.fullmatch(r".*\.doc|questions\..*\.answer", id)
    }


def _hash(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _stored(read: Callable[[], bytes], entry: str) -> object:
    try:
        return json.loads(read()).get(entry)
    except (OSError, ValueError):
        return None


def _worked_on(name: str, files: Files, place: Path | zipfile.Path) -> list[str]:
    """The notebook and the script, if they are there and not as they were handed out."""
    untouched = _stored((place / f"{name}{TEXT_SUFFIX}").read_bytes, "untouched")
    hashes = untouched if isinstance(untouched, Mapping) else {}
    return [
        file
        for file in (f"{name}.ipynb", f"{name}.py")
        if (place / file).exists()
        and _hash((place / file).read_bytes()) not in (hashes.get(file), _hash(files[file]))
    ]


def write_folder(name: str, files: Files, folder: Path) -> list[Path]:
    """Returns the files that were left alone, because someone has worked in them."""
    kept = _worked_on(name, files, folder)
    write_files({file: content for file, content in files.items() if file not in kept}, folder)
    return [folder / file for file in kept]


def write_files(files: Files, folder: Path) -> None:
    for file, content in files.items():
        write_whole(folder / file, content)


def write_zip(name: str, files: Files, path: Path) -> None:
    if path.exists():
        with zipfile.ZipFile(path) as old:
            is_handout = f"{name}{TEXT_SUFFIX}" in old.namelist()
            if not is_handout or _worked_on(name, files, zipfile.Path(old)):
                raise Refusal(f"{path} exists, and may hold someone's work. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file, content in files.items():
            archive.writestr(file, content)

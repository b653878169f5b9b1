"""The files that a student gets, and writing them out without harming any work."""

import hashlib
import json
import re
import zipfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from autograder.authoring import starting_code
from autograder.authoring.cells import as_notebook, as_script, lesson_cells
from autograder.authoring.disk import digest, write_whole
from autograder.authoring.homework_source import (
    HomeworkSource,
    course_language,
    read_text,
    source_paths,
)
from autograder.authoring.key_generator import generator_digest, make_key
from autograder.authoring.lesson_inputs import lesson_digest, lesson_files
from autograder.authoring.line_breaks import without_breaks_in_chinese
from autograder.key import FORMAT as KEY_FORMAT
from autograder.sandbox.process import PACKAGE
from autograder.selfcheck.built_homework import KEY_SUFFIX, STOCK_COURSE, TEXT_SUFFIX
from autograder.wording import LANGUAGES, TEXT_FORMAT, Refusal, engine_wording, refuse_newer_format

Files = dict[str, bytes]
# A handout bundles the package without these. pyproject.toml checks that it imports none of them.
INSTRUCTORS_SIDE = ("__main__.py", "cli.py", "commands", "platforms", "instructor", "authoring")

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


def refuse_newer_files(name: str, folder: Path | zipfile.Path) -> None:
    """A key or words that a later release wrote here must be neither read nor replaced."""
    for suffix, newest in (KEY_SUFFIX, KEY_FORMAT), (TEXT_SUFFIX, TEXT_FORMAT):
        path = folder / f"{name}{suffix}"
        refuse_newer_format(Path(str(path)), _stored(path.read_bytes, "format"), newest)


def public_key(assignment: HomeworkSource) -> bytes:
    """One that has been built already, unless the exercises have changed since."""
    earlier, source = [], _source(assignment)
    for key, text in _built(assignment):
        if _stored(key.read_bytes, "format"):
            earlier.append(key.read_bytes())
            if _stored(text.read_bytes, "key") == source:
                return earlier[-1]
    return make_key(assignment, earlier=earlier)


def lesson_has_run(assignment: HomeworkSource) -> bool:
    """Whether a build has the same code. A build is written only once its lesson has run."""
    built = [_stored(text.read_bytes, "lesson") for _, text in _built(assignment)]
    return lesson_digest(assignment) in built


def _built(assignment: HomeworkSource) -> Iterator[tuple[Path, Path]]:
    """The key and the words in the course's `assignments/`, and then in the kit's own."""
    name = assignment.name
    for folder in (course / "assignments" / name for course in (assignment.course, STOCK_COURSE)):
        refuse_newer_files(name, folder)
        yield folder / f"{name}{KEY_SUFFIX}", folder / f"{name}{TEXT_SUFFIX}"


def _source(assignment: HomeworkSource) -> str:
    """A digest of all that the public key is made from."""
    paths = source_paths(assignment.course, assignment.name)
    code = [p for p in paths if p.suffix == ".py" and p.stem not in ("cells", "pictures")]
    words = [p for p in paths if p.name in (f"{code}.toml" for code in LANGUAGES)]
    settings = [assignment.points, assignment.questions, assignment.keeps, assignment.libraries]
    files = digest([*code, *words, *assignment.course.glob("data/*.*")])
    return files + _hash(repr(settings).encode()) + generator_digest()


def student_files(assignment: HomeworkSource, language: str, key: bytes, *, bundle: bool) -> Files:
    """Without `bundle`, the engine is the one installed, or the clone's, two folders up."""
    name, wording = assignment.name, assignment.wording(language)
    needed = {f"{name}{KEY_SUFFIX}": key, **lesson_files(assignment)}
    if bundle:
        needed |= {p.relative_to(PACKAGE.parent).as_posix(): p.read_bytes() for p in engine_files()}
    for_pytest = {
        f"test_{name}.py": starting_code.tests(assignment.exercises, wording),
        "conftest.py": starting_code.conftest(name, wording),
        "pytest.ini": PYTEST_INI.format(name=name) + ("" if bundle else "pythonpath = ../..\n"),
    }
    blank = partial(lesson_cells, assignment, language, solved=False)
    work = {
        f"{name}.ipynb": as_notebook(blank(script=False)),
        f"{name}.py": as_script(blank(script=True)),
    }
    words = {
        "format": TEXT_FORMAT,
        "language": language,
        "key": _source(assignment),
        "lesson": lesson_digest(assignment),
        "untouched": {file: _hash(text.encode()) for file, text in work.items()},
        "needs": list(needed),
        "pytest needs": list(for_pytest),
        **{code: _words_for_students(assignment, code) for code in LANGUAGES},
    }
    texts = work | for_pytest
    texts[f"{name}{TEXT_SUFFIX}"] = json.dumps(words, indent=1, ensure_ascii=False) + "\n"
    texts["README.md"] = without_breaks_in_chinese(wording("handout.readme", name=name)) + "\n"
    about_data = assignment.course / "data/README.md"
    if about_data.exists() and any(file in read_text(about_data) for file in needed):
        texts["DATA.md"] = read_text(about_data)
    if bundle:
        texts["autograder/__main__.py"] = starting_code.main_module(name, wording)
    return needed | {file: text.encode() for file, text in texts.items()}


def _words_for_students(assignment: HomeworkSource, language: str) -> dict[str, str]:
    """Only what this assignment can say: no model answer, and no other homework's hints."""
    entries, engine = assignment.wording(language).entries, engine_wording(language).entries
    wanted = {"lesson", "questions", "preflight", "undefined"}
    for name, exercise in assignment.exercises.items():
        needed = [f"{id}.title" for change in exercise.mistakes for id in change.id.split()]
        needed += [f"{id}.note" for id in [*exercise.awkward, *(s.id for s in exercise.styles)]]
        for id in needed:
            if id not in entries and f"{name}.{id}" not in entries:
                path = assignment.folder / f"{course_language(assignment.course)}.toml"
                raise Refusal(f"{path} needs an entry {name}.{id}.")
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
    except (OSError, KeyError, ValueError, AttributeError):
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


def write_folder(assignment: HomeworkSource, files: Files, folder: Path) -> list[Path]:
    """Returns the files that were left alone, because someone has worked in them."""
    refuse_newer_files(assignment.name, folder)
    kept = _worked_on(assignment.name, files, folder)
    remove_other_data(assignment.course, files, folder)
    write_files({file: content for file, content in files.items() if file not in kept}, folder)
    return [folder / file for file in kept]


def remove_other_data(course: Path, files: Files, folder: Path) -> None:
    """An earlier handout in this folder may hold a file of `data/` that is not handed out now."""
    generated = folder.parent in (course / "source", course / "assignments")
    for original in course.glob("data/*.*"):
        copy = folder / original.name
        other = copy.name not in files and copy.is_file() and not copy.samefile(original)
        if other and (generated or copy.read_bytes() == original.read_bytes()):
            copy.unlink()


def write_files(files: Files, folder: Path) -> None:
    for file, content in files.items():
        write_whole(folder / file, content)


def write_zip(name: str, files: Files, path: Path) -> None:
    if path.exists():
        with zipfile.ZipFile(path) as old:
            refuse_newer_files(name, zipfile.Path(old))
            is_handout = f"{name}{TEXT_SUFFIX}" in old.namelist()
            if not is_handout or _worked_on(name, files, zipfile.Path(old)):
                raise Refusal(f"{path} exists, and may hold someone's work. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file, content in files.items():
            archive.writestr(file, content)

import json
import os
import shutil
from contextlib import chdir
from functools import cache

import pytest
from filelock import FileLock
from hypothesis import settings

from autograder.authoring.disk import write_whole
from autograder.authoring.key_generator import generator_digest
from autograder.cli import main
from autograder.key import load_key
from autograder.marking.marker import mark
from autograder.sandbox.process import Sandbox
from autograder.selfcheck import saved_work
from autograder.submission.files import read
from tests.students import homework, run, save

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """While one worker makes the course, another starts halfway, on files that need none."""
    needing = {item.path for item in items if "fresh_course" in item.fixturenames}
    items.sort(key=lambda item: item.path not in needing)


@pytest.fixture(scope="session", autouse=True)
def quick_starts(tmp_path_factory):
    """The tests start nbgrader and Jupyter a hundred times, and each start can be halved.

    jsonschema does without rfc3987_syntax, which builds a grammar as it is imported.
    """
    folder = save(tmp_path_factory.mktemp("path") / "rfc3987_syntax.py", "raise ImportError").parent
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        patch.setenv("OPENBLAS_NUM_THREADS", "1")
        yield


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as running:
        yield running


@pytest.fixture
def check(sandbox, tmp_path):
    """The self-check's Result for a script, a notebook or raw bytes."""

    def check_work(work, assignment="hw1", name=None, **options):
        name = name or assignment + (".ipynb" if isinstance(work, dict) else ".py")
        path = save(tmp_path / name, work)
        return saved_work.check(path, homework(assignment), sandbox, **options)[0]

    return check_work


@pytest.fixture(scope="session")
def made_once(tmp_path_factory, request):
    """`made_once(name, make)` is a folder that `make(folder)` fills once for all workers.

    Tests change copies of it, never the folder itself.
    """
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if hasattr(request.config, "workerinput") else base

    def folder_of(name, make):
        folder, finished = shared / f"once-{name}", shared / f"once-{name}.finished"
        with FileLock(shared / f"once-{name}.lock"):
            if not finished.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                finished.touch()
        return folder

    return folder_of


@pytest.fixture
def handout(made_once, tmp_path):
    """Makes a handout's folder, away from the project."""

    def copy(assignment="hw1", language="en"):
        def make(folder):
            arguments = assignment, "--out", folder, "--lang", language
            run("autograder", "handout", *arguments, cwd=folder)

        name = f"{assignment}-{language}"
        return shutil.copytree(made_once(name, make), tmp_path / name, dirs_exist_ok=True)

    return copy


@pytest.fixture(scope="session")
def fresh_course(made_once, request):
    """From `linreg init`. Tests change copies of it, never this one.

    Most of its time goes into the private keys, so it starts from those of the last run: the build
    takes from them only what still holds. `pytest --cache-clear` draws new ones.
    """
    kept = request.config.rootpath / ".pytest_cache/d" / f"keys-{generator_digest()}"

    def make(folder):
        if kept.exists():
            shutil.copytree(kept, folder / "private")
        run("autograder", "init", ".", cwd=folder)
        for key in folder.glob("private/*.key.json"):
            write_whole(kept / key.name, key.read_bytes())

    return made_once("course", make)


@pytest.fixture
def course(fresh_course, tmp_path):
    """The folder of a new course."""
    return shutil.copytree(fresh_course, tmp_path / "course")


@pytest.fixture
def linreg(course, capsys):
    """Run a command in the course, in this process, and return all that it printed."""

    def command(*arguments, status=0):
        with chdir(course):
            exit_status = main([*map(str, arguments)])
        printed = capsys.readouterr()
        assert exit_status == status, printed
        return printed.out if "--json" in arguments and not status else printed.out + printed.err

    return command


@pytest.fixture
def grade(linreg):
    """`linreg grade --json`, by student."""

    def graded(*arguments, assignment="hw1"):
        lines = map(json.loads, linreg("grade", assignment, *arguments, "--json").splitlines())
        return {line["student"]: line for line in lines}

    return graded


@pytest.fixture
def hand_in(course):
    def put(student, work, file="hw1.ipynb", assignment="hw1"):
        return save(course / "submitted" / student / assignment / file, work)

    return put


@pytest.fixture
def gradebook(course):
    """Opens the course's gradebook through nbgrader's own API, as formgrader does."""
    from nbgrader.api import Gradebook

    return lambda: Gradebook(f"sqlite:///{course}/gradebook.db", "linreg")


@pytest.fixture(scope="session")
def private_key(fresh_course):
    return cache(lambda assignment: load_key(fresh_course / f"private/{assignment}.key.json"))


@pytest.fixture
def marked(sandbox, private_key, tmp_path):
    """Grading's Result for a script or a notebook, without a course around it."""

    def mark_work(work, assignment="hw1", **options):
        path = save(tmp_path / (assignment + (".ipynb" if isinstance(work, dict) else ".py")), work)
        submission = read(path, homework(assignment).folder)
        return mark(submission, private_key(assignment), sandbox, **options)

    return mark_work

import json
import shutil
from contextlib import chdir

import pytest
from hypothesis import settings

from autograder.cli import main
from autograder.sandbox.process import Sandbox
from autograder.selfcheck import saved_work
from tests.students import homework, run, save

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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


@pytest.fixture
def handout(tmp_path):
    """Makes a handout's folder, away from the project."""

    def make(assignment="hw1", language="en"):
        folder = tmp_path / f"{assignment}-{language}"
        run("autograder", "handout", assignment, "--out", folder, "--lang", language, cwd=tmp_path)
        return folder

    return make


@pytest.fixture(scope="session")
def fresh_course(tmp_path_factory):
    """From `linreg init`. Tests change copies of it, never this one."""
    folder = tmp_path_factory.mktemp("fresh")
    run("autograder", "init", "course", cwd=folder)
    return folder / "course"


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

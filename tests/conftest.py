import shutil

import pytest
from hypothesis import settings

from autograder import selfcheck
from autograder.sandbox.process import Sandbox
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
        return selfcheck.check(path, homework(assignment), sandbox, **options)[0]

    return check_work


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

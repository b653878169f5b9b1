"""`linreg demo` from a clone, a wheel and a git URL."""

import os
import subprocess
import sys

import pytest
from nbgrader.api import Gradebook

from tests.students import clone, run, save


def install(source, tmp_path):
    """Alone in a folder that comes first on the path, so that its libraries need no download."""
    target = tmp_path / "installed"
    options = "--quiet", "--no-deps", "--no-build-isolation", "--target", target
    run("pip", "install", *options, source, cwd=tmp_path)
    assert {path.name.partition("-")[0] for path in target.iterdir()} == {
        "autograder",
        "bin",
        "linreg_homework",
    }
    return target


def from_wheel(project, tmp_path):
    run("build", "--no-isolation", "--outdir", tmp_path / "dist", cwd=project)  # through an sdist
    return install(*tmp_path.glob("dist/*.whl"), tmp_path)


def from_git(project, tmp_path):
    who = "-c", "user.name=Test", "-c", "user.email=test@example.org"
    for command in ["init"], ["add", "."], [*who, "commit", "-m", "All"]:
        subprocess.run(["git", *command], cwd=project, check=True, capture_output=True)
    return install(f"git+{project.as_uri()}", tmp_path)


@pytest.mark.parametrize(
    "way", [lambda project, _: project, from_wheel, from_git], ids=["clone", "wheel", "git"]
)
def test_the_demo_grades_a_class(way, tmp_path, fresh_course):
    kit = way(clone(tmp_path / "project"), tmp_path)
    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(kit)}}
    where = [sys.executable, "-c", "import autograder; print(autograder.__file__)"]
    assert subprocess.check_output(where, text=True, **elsewhere).startswith(str(kit))

    demo = tmp_path / "linreg-demo"
    if way is not from_wheel:  # a private key takes most of the time, and is drawn once here
        save(demo / "private/hw1.key.json", (fresh_course / "private/hw1.key.json").read_bytes())

    printed = run("autograder", "demo", **elsewhere).stdout

    assert "missing-x" in printed and "Needs attention" in printed
    with Gradebook(f"sqlite:///{demo}/gradebook.db", "linreg") as book:
        scores = [submission.score for submission in book.assignment_submissions("hw1")]
    assert max(scores) == 70 and len(set(scores)) > 3
    assert len(list(demo.glob("feedback/*/hw1/hw1.html"))) == len(scores)

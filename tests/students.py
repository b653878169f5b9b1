"""Example submissions, and the ways that tests hand them to the kit."""

import csv
import json
import shutil
import subprocess
import sys
import time
import tomllib
from functools import cache
from pathlib import Path

from autograder.selfcheck.built_homework import BuiltHomework
from tests.warm_start import run_warm

ROOT = Path(__file__).parent.parent
INSTRUCTORS = "init", "build", "grade", "marking", "export", "gradescope"  # commands


@cache
def suite(assignment):
    return tomllib.loads((ROOT / f"tests/cases/{assignment}.toml").read_text(encoding="utf-8"))


@cache
def homework(assignment):
    return BuiltHomework(assignment, ROOT / "assignments" / assignment)


def with_mistakes(exercise, *ids, assignment="hw1"):
    """The example code that makes exactly these mistakes."""
    cases = suite(assignment)["case"]
    return next(c["code"] for c in cases if (c["exercise"], c["mistakes"]) == (exercise, [*ids]))


def expected_names(case):
    return ["unrecognised"] if case["mistakes"] == ["?"] else sorted(case["mistakes"])


def script(assignment="hw1", **replaced):
    """A right submission, with some functions replaced."""
    functions = suite(assignment)["correct"] | replaced
    return "\n\n".join(["import numpy as np\n", *functions.values()])


def notebook(assignment="hw1", *, template=None, **replaced):
    """The handout's notebook, filled in. A written answer is given under its question's id."""
    template = template or ROOT / f"assignments/{assignment}/{assignment}.ipynb"
    filled = json.loads(template.read_bytes())
    sources = suite(assignment)["correct"] | replaced
    for cell in filled["cells"]:
        cell["source"] = sources.get(cell["id"], cell["source"])
    return filled


def scoring(points):
    """A script that earns this many points of hw1: the last exercises are left out."""
    return script(**dict.fromkeys([*suite("hw1")["correct"]][points // 10 :], ""))


def save(path, work):
    """Write a notebook, a script or raw bytes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    work = json.dumps(work) if isinstance(work, dict) else work
    path.write_bytes(work if isinstance(work, bytes) else work.encode())
    return path


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def table(path):
    """The rows of a CSV file, by their headers."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def clone(folder):
    """The project's files, without anything that an instructor has made among them."""
    for name in "autograder", "assignments", "data", "solutions":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ".gitignore", "LICENSE", "README.md", "nbgrader_config.py", "pyproject.toml":
        shutil.copy(ROOT / name, folder)
    return folder


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def run(module, *arguments, cwd, status=0, warm=True, **options):
    """Run a real command: `autograder` is linreg, and `nbgrader` and `pytest` are themselves."""
    arguments = list(map(str, arguments))
    is_instructors = module == "autograder" and arguments[0] in INSTRUCTORS and not options
    if warm and (module == "nbgrader" or is_instructors):
        done = run_warm(module, arguments, cwd, **options)
    else:
        options |= {"capture_output": True, "encoding": "utf-8", "errors": "replace"}
        done = subprocess.run([sys.executable, "-m", module, *arguments], cwd=cwd, **options)
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def contents(folder):
    """Every file below a course's folder, to show that a command changed nothing."""
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != "lock")
    return {path: path.read_bytes() for path in paths}

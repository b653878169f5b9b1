"""An instructor writes a homework of their own, or takes the stock ones apart."""

import json
import shutil
import zipfile

import pytest

from autograder.authoring.cells import lesson_cells
from autograder.authoring.homework_source import load_source
from autograder.authoring.lesson_inputs import lesson_files
from tests.manual import WORKED_EXAMPLE, follow
from tests.students import ROOT, contents, edit, run, save, script

LOGISTIC = """
import numpy as np

def logisticCost(X, y, theta):
    h = 1 / (1 + np.exp(-(X @ theta)))
    each = -y * np.log(h) - (1 - y) * np.log(1 - h)
    return each.sum() / len(y)

def logisticGradient(X, y, theta):
    h = 1 / (1 + np.exp(-(X @ theta)))
    return X.T @ (h - y) / len(y)
"""
DOUBLE = '''
from autograder.authoring.exercise import Exercise

def double(x, factor=2):
    """Twice x."""
    return factor * x

EXERCISE = Exercise(
    solution=double, returns=["y"], examples=[(1.5,)], draw=lambda rng: [(rng.uniform(),)]
)
'''


@pytest.fixture
def hw3(course):
    """The least that a homework can be."""
    save(course / "solutions/hw3/exercises/double.py", DOUBLE)
    return save(course / "solutions/hw3/lesson.en.md", "# Doubling\n").parent


def test_the_worked_example_goes_from_new_to_a_graded_class(course, linreg, grade, hand_in):
    work = {
        "right": LOGISTIC,
        "two-mistakes": LOGISTIC.replace("each.sum() / len(y)", "-each.sum()"),
        "slip": LOGISTIC.replace("each.sum() / len(y)", "each.sum() / (len(y) + 1)"),
    }

    def command(*arguments):
        for student in work if arguments[0] == "grade" else []:
            hand_in(student, work[student], "hw3.py", "hw3")
        linreg(*arguments)

    follow(WORKED_EXAMPLE, course, command)

    graded = grade(assignment="hw3")
    cost = {student: line["exercises"]["logisticCost"] for student, line in graded.items()}
    assert graded["right"]["total"] == 20
    assert {m["id"] for m in cost["two-mistakes"]["mistakes"]} == {"no-minus", "not-averaged"}
    assert cost["two-mistakes"]["score"] == 3.5
    assert cost["slip"]["score"] == 6
    reached = [step["words"] for step in cost["slip"]["steps"] if step["status"] == "right"]
    assert reached == ["the scores", "the chances", "the losses", "their sum"]
    with zipfile.ZipFile(course / "hw3.zip") as handout:
        handout.extractall(folder := course.parent / "handout")
    assert "np.log" not in (folder / "hw3.ipynb").read_text() and (folder / "ames.csv").exists()
    save(folder / "hw3.py", LOGISTIC)
    assert "2 of 2" in run("pytest", cwd=folder).stdout


def test_a_new_homework_builds_at_once_in_the_courses_language(course, linreg):
    save(course / "solutions/language.txt", "zh\n")

    linreg("new", "hw3")

    assert "`meanError`（10 分）" in (course / "release/hw3/hw3.ipynb").read_text(encoding="utf-8")
    assert not list(course.glob("release/hw3/*.csv"))
    for name, words in [("HW3", "exists"), ("hw 4", "letters"), ("random", "would hide")]:
        assert words in linreg("new", name, status=2)


def test_a_lesson_and_an_exercise_are_enough(hw3, grade, hand_in):
    hand_in("ada", "def double(x, factor=2):\n    return x + x\n", "hw3.py", "hw3")

    assert grade(assignment="hw3")["ada"]["total"] == 10
    stub = 'def double(x, factor=2):\n    """Twice x.'
    assert stub in (hw3.parents[1] / "assignments/hw3/hw3.py").read_text()


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        (
            "a = 1\nprint(b)",
            "solved lesson stops in the cell `try` of cells.py, at `print(b)`: Name",
        ),
        ("with when_ready():\n    double(c)", "at `double(c)`: NameError: name 'c' is not defined"),
        ("double(2)", "blank lesson stops in the cell `try` of cells.py, at `double(2)`"),
        ("print(1", "at `print(1`: SyntaxError"),
    ],
)
def test_a_lesson_that_raises_is_not_handed_out(course, hw3, linreg, cell, words):
    setup = "# %% setup\nfrom autograder.lesson import when_ready\n"
    save(hw3 / "cells.py", f"{setup}# %% try\n{cell}\n")
    save(hw3 / "lesson.en.md", "<!-- exercise: double -->\n<!-- code: try -->\n")

    assert words in linreg("handout", "hw3", "--out", "hw3.zip", status=2)
    assert not (course / "hw3.zip").exists()


def test_a_stock_lesson_that_is_edited_is_run(course, linreg):
    edit(course / "solutions/hw1/cells.py", "# %% setup\n", "# %% setup\nprint(nothing)\n")
    before = contents(course)

    assert "`setup` of cells.py, at `print(nothing)`" in linreg("build", status=2)
    assert contents(course) == before


def test_a_half_written_homework_does_not_hold_up_another(hw3, linreg, hand_in):
    save(hw3 / "exercises/double.py", "def double(x:\n")
    hand_in("ada", script(), "hw1.py")

    printed = linreg("grade", "hw1")

    assert "1 passed everything" in printed and "making the keys" not in printed
    run("nbgrader", "autograde", "hw1", cwd=hw3.parents[1])
    assert "double.py, line 1" in linreg("build", status=2)


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        ("lesson.en.md", "<!-- code: plot -->\n", "has no `# %% plot`"),
        ("lesson.en.md", "<!-- exercise: double -->\n" * 2, "twice"),
        ("exercises/double.py", "", "has no exercise"),
        ("exercises/double.py", DOUBLE.replace("[(1.5,)]", "[]"), "with `examples`"),
        ("exercises/double.py", DOUBLE.replace("=double", "=lambda x: x"), "with `def`"),
        ("exercises/copy.py", DOUBLE, "called double too"),
        ("points.toml", "[points]\ntriple = 1", "triple is under [points]"),
        ("points.toml", "[point]\ndouble = 1", "point is none of the tables"),
        ("points.toml", "[questions]\nwhy = 1", "needs an entry questions.why.text"),
        ("points.toml", '[data]\nfiles = ["lost.csv"]', "lists lost.csv"),
        ("points.toml", '[libraries]\nallowed = "scipy"', 'allowed = ["scipy"]'),
        ("en.toml", "[double]\nhint = 2", "must be text"),
    ],
)
def test_a_fault_in_a_new_homework_is_named(hw3, linreg, file, text, words):
    save(hw3 / file, text)

    assert words in linreg("handout", "hw3", "--out", "hw3.zip", status=2)


def test_a_homework_ships_only_its_own_data(course, hw3):
    for file in "train.csv", "labels.csv", "extra.txt":
        save(course / "data" / file, "1\n")
    save(hw3 / "cells.py", '# %% setup\nopen("train.csv")  # never "labels.csv"\n')
    save(hw3 / "points.toml", '[data]\nfiles = ["extra.txt"]\n')

    assert set(lesson_files(load_source(course, "hw3"))) == {"train.csv", "extra.txt"}


def test_a_build_takes_back_stray_data_and_notices_a_lesson_edited_alone(course, linreg):
    shutil.rmtree(course / "solutions/hw2")
    for folder in "data", "source/hw1", "assignments/hw1", "release/hw1":
        save(course / folder / "labels.csv", "1\n")

    edit(course / "solutions/hw1/lesson.en.md", "# Homework 1", "# Week 1")
    assert "lesson.en.md was edited, and lesson.zh.md was not" in linreg("build")
    edit(course / "solutions/hw1/lesson.zh.md", "# 作业 1", "# 第 1 周")
    assert "was edited" not in linreg("build")

    assert list(course.rglob("labels.csv")) == [course / "data/labels.csv"]


def test_removing_an_exercise_from_hw1_breaks_neither_homework(course, linreg):
    hw2 = (course / "private/hw2.key.json").read_bytes()
    edit(course / "solutions/hw1/points.toml", "normalizeTrainTest = 10\n", "")
    (course / "solutions/hw1/exercises/normalize_train_test.py").unlink()

    printed = linreg("build")

    assert "hw1 leaves out normalizeTrainTest" in printed and "leakage" in printed
    released = json.loads((course / "release/hw1/hw1.ipynb").read_bytes())["cells"]
    code = ["".join(cell["source"]) for cell in released if cell["cell_type"] == "code"]
    assert not any("normalizeTrainTest" in cell for cell in code)
    assert (course / "private/hw2.key.json").read_bytes() == hw2


def test_exercises_number_themselves_and_show_their_points(course):
    folder, line = course / "solutions/hw2", "<!-- exercise: rmse -->\n"
    lesson = (ROOT / "solutions/hw2/lesson.en.md").read_text(encoding="utf-8")
    save(folder / "lesson.en.md", line + lesson.replace(line, ""))
    edit(folder / "points.toml", "minMaxNormalize = 10", "minMaxNormalize = 0")
    edit(folder / "points.toml", "normalEqn = 10", "normalEqn = 2.5")

    source = load_source(course, "hw2")
    cells = lesson_cells(source, "en", solved=False, script=False)

    assert [cell.text for cell in cells if cell.text.startswith("### Exercise")][:3] == [
        "### Exercise 1: `rmse` (10 points)",
        "### Exercise 2: `minMaxNormalize` (optional, no points)",
        "### Exercise 3: `normalEqn` (2.5 points)",
    ]
    assert [*source.exercises][:3] == ["rmse", "minMaxNormalize", "normalEqn"]

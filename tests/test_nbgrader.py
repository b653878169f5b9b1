"""nbgrader's own commands work in a course, as its manual says."""

import json
import os
import shutil
from functools import partial

import pytest

from tests.accidents import code_cell
from tests.secrecy import solutions_in
from tests.students import clone, edit, notebook, run, save, table, with_mistakes

MISTAKES = {
    "computeCost": "def computeCost(A, b, w):\n    return ((A.dot(w) - b) ** 2).mean()\n",
    "gradientDescent": with_mistakes("gradientDescent", "sequential-update"),
}


@pytest.mark.parametrize("origin", ["init", "clone"])
def test_from_release_to_feedback_through_the_exchange(origin, request, tmp_path):
    root = request.getfixturevalue("course") if origin == "init" else clone(tmp_path / "clone")
    home = tmp_path / "student"
    settings = (
        f"c.CourseDirectory.course_id = 'linreg'\nc.Exchange.root = {str(root / 'exchange')!r}"
    )
    save(home / "nbgrader_config.py", settings)
    own_files = os.environ | {"JUPYTER_DATA_DIR": str(tmp_path / "jupyter")}
    instructor = partial(run, "nbgrader", cwd=root)
    student = partial(run, "nbgrader", cwd=home, env=own_files)

    instructor("generate_assignment", "hw1", *["--force"] * (origin == "init"))
    instructor("release_assignment", "hw1")
    student("fetch_assignment", "hw1")
    assert not solutions_in(root / "release") + solutions_in(home / "hw1")

    # Only these two are the student's own words: the others might be found as solutions.
    fetched = json.loads((home / "hw1/hw1.ipynb").read_bytes())
    for cell in fetched["cells"]:
        cell["source"] = MISTAKES.get(cell["id"], cell["source"])
    (home / "hw1/hw1.ipynb").unlink()
    file = "hw1" if origin == "clone" else "Homework 1 (final)"
    save(home / f"hw1/{file}.ipynb", fetched)
    assert "not updated at the same time" in run("pytest", cwd=home / "hw1", status=1).stdout
    student("submit", "hw1")
    for command in "collect", "autograde", "generate_feedback", "release_feedback":
        instructor(command, "hw1")
    instructor("export")
    student("fetch_feedback", "hw1")

    assert [row["score"] for row in table(root / "grades.csv") if row["timestamp"]] == ["11.0"]
    (page,) = home.glob(f"hw1/feedback/*/{file}.html")
    assert 'data-mistake="missing-half"' in page.read_text(encoding="utf-8")
    assert not solutions_in(page.parent) + solutions_in(root / "autograded")


def test_validate_passes_the_source_and_names_a_students_mistake(course):
    folder = shutil.copytree(course / "release/hw1", course.parent / "student")
    save(folder / "hw1.ipynb", notebook(template=folder / "hw1.ipynb", **MISTAKES))

    source = run("nbgrader", "validate", "source/hw1/hw1.ipynb", cwd=course).stdout
    student = run("nbgrader", "validate", "hw1.ipynb", cwd=folder).stdout

    assert "passes all the tests" in source
    assert "FAILED ON 2 CELL" in student and "not updated at the same time" in student


def test_due_dates_extensions_and_a_roster_go_in_through_nbgrader(
    course, hand_in, linreg, grade, gradebook
):
    nbgrader = partial(run, "nbgrader", cwd=course)
    with (course / "nbgrader_config.py").open("a") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    for student, day in ("early", 1), ("late", 3), ("excused", 3):
        hand_in(student, notebook())
        hand_in(student, f"2027-03-0{day} 09:00:00 UTC", "timestamp.txt")
    hand_in("untimed", notebook())
    save(course / "students.csv", "id,first_name,last_name\nearly,Ada,Lovelace\n")
    nbgrader("db", "student", "import", "students.csv")
    nbgrader("db", "assignment", "add", "hw1", "--duedate=2027-03-02 00:00:00 UTC")
    assert [line["total"] for line in grade().values()] == [70, 0, 0, 70]

    with gradebook() as book:
        book.grant_extension("hw1", "excused", days=2)

    told = nbgrader("export", "--assignment=['hw1']").stderr
    graded = grade()
    nbgrader("release_feedback", "hw1")

    totals = {"early": 70, "excused": 70, "late": 0, "untimed": 70}
    assert {student: line["total"] for student, line in graded.items()} == totals
    assert {r["student_id"]: float(r["score"]) for r in table(course / "grades.csv")} == totals
    for output in told, linreg("grade", "hw1"), linreg("export", "hw1", "--out", "marks.csv"):
        assert "no penalty was applied: untimed." in output
    assert [student for student, line in graded.items() if line["warnings"]] == ["untimed"]
    assert "Ada Lovelace" in (course / "feedback/early/hw1/hw1.html").read_text(encoding="utf-8")


def test_after_a_change_of_points_no_outlet_shows_an_old_score(course, hand_in, grade):
    def exported():
        told = run("nbgrader", "export", "--assignment=['hw1']", cwd=course).stderr
        rows = table(course / "grades.csv")
        return {row["student_id"]: (row["score"], row["max_score"]) for row in rows}, told

    hand_in("ada", notebook())
    hand_in("bo", notebook(**{"why-scale": "The bowl is a ravine."}))
    grade()
    edit(course / "solutions/hw1/points.toml", "predict = 10", "predict = 20")
    edit(course / "solutions/hw1/points.toml", "why-scale = 0", "why-scale = 5")

    scores, told = exported()
    assert scores == dict.fromkeys(["ada", "bo"], ("", "85.0")) and "run `linreg grade" in told

    run("nbgrader", "generate_feedback", "hw1", cwd=course)
    ada, bo = (path.read_text("utf-8") for path in sorted(course.glob("feedback/*/hw1/hw1.html")))
    assert "20 / 20" in ada and "80 / 85" in ada
    assert "No total yet" in bo and "/ 85" not in bo

    scores, told = exported()
    assert scores == {"ada": ("80.0", "85.0"), "bo": ("", "85.0")}
    assert "bo has no score for hw1: waiting for a marker (why-scale)" in told


def test_an_assignment_of_the_instructors_own_is_left_to_nbgrader(course, hand_in, gradebook):
    flags = {"grade": True, "solution": False, "locked": True, "points": 3, "schema_version": 3}
    cell = code_cell("assert 2 > 1") | {"id": "own", "execution_count": None}
    cell["metadata"] = {"nbgrader": flags | {"grade_id": "own"}}
    save(course / "source/quiz/quiz.ipynb", notebook() | {"cells": [cell]})
    run("nbgrader", "generate_assignment", "quiz", cwd=course)
    hand_in("ada", (course / "release/quiz/quiz.ipynb").read_bytes(), "quiz.ipynb", "quiz")

    for command in "autograde", "generate_feedback":
        run("nbgrader", command, "quiz", cwd=course)

    with gradebook() as book:
        assert book.find_submission("quiz", "ada").score == 3
    assert (course / "feedback/ada/quiz/quiz.html").exists()

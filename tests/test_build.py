"""An instructor changes the homework, as docs/own-exercises.md tells them to."""

import pytest

from autograder.authoring import handout
from autograder.authoring.homework_source import load_source
from autograder.authoring.key_generator import make_key, same_key
from autograder.key import load_key
from tests.manual import SMALL_CHANGES, follow
from tests.students import ROOT, edit, notebook, run, script, with_mistakes

CUBED = "def computeCost(X, y, theta):\n    return ((X @ theta - y) ** 3).mean() / 2\n"


def test_points_a_mistake_and_an_exercise_are_added_by_the_page(course, linreg, grade, hand_in):
    follow(SMALL_CHANGES, course)
    linreg("build")
    hand_in("ada", script(computeCost=with_mistakes("computeCost", "missing-half")), "hw1.py")
    hand_in("bo", script(computeCost=CUBED), "hw1.py")
    both = "def mae(a, b):\n    return sum(b - a)\n"
    for student, mae in ("ada", "mae = lambda a, b: abs(a - b).mean()"), ("bo", both):
        hand_in(student, script("hw2", mae=mae), "hw2.py", "hw2")

    hw1, hw2 = grade(), grade(assignment="hw2")

    assert (hw1["ada"]["score"], hw1["ada"]["max_score"]) == (78, 80)
    assert "are cubed" in hw1["bo"]["exercises"]["computeCost"]["mistakes"][0]["message"]
    assert hw2["ada"]["score"] == 95
    named = [mistake["id"] for mistake in hw2["bo"]["exercises"]["mae"]["mistakes"]]
    assert named == ["missing-mean", "signed-errors"]
    assert "def mae(y_true, y_pred):" in (course / "release/hw2/hw2.ipynb").read_text("utf-8")


def test_a_corrected_key_regrades_and_keeps_manual_marks(course, linreg, grade, hand_in, gradebook):
    hand_in("ada", notebook())
    assert grade()["ada"]["total"] == 70
    with gradebook() as book:
        book.find_grade("check-predict", "hw1", "hw1", "ada").manual_score = 7
        book.find_comment("predict", "hw1", "hw1", "ada").manual_comment = "Untidy."
        book.db.commit()

    solution = course / "solutions/hw1/exercises/restore_parameters.py"
    edit(solution, "np.array([intercept, *slope])", "np.array([intercept, *slope]) * 3")
    ada = grade()["ada"]

    assert (ada["regraded"], ada["score"], ada["total"]) == (True, 60, 57)
    assert "Untidy." in (course / "feedback/ada/hw1/hw1.html").read_text(encoding="utf-8")


def test_a_manual_mark_above_the_new_points_waits(course, grade, hand_in, gradebook):
    hand_in("ada", notebook())
    grade()
    with gradebook() as book:
        book.find_grade("check-predict", "hw1", "hw1", "ada").manual_score = 9
        book.db.commit()
    edit(course / "solutions/hw1/points.toml", "predict = 10", "predict = 5")

    ada = grade()["ada"]

    assert ada["total"] is None
    assert ada["attention"] == ["predict was given 9 by hand, and now has only 5 points."]


def test_nbgrader_releases_the_points_as_they_are_now(course, gradebook):
    edit(course / "solutions/hw1/points.toml", "predict = 10", "predict = 25")
    run("nbgrader", "generate_assignment", "hw1", "--force", cwd=course)

    with gradebook() as book:
        assert book.find_assignment("hw1").max_score == 85
    assert load_key(course / "release/hw1/hw1.key.json").max_score == 85


def test_an_edit_to_the_generated_source_is_kept_and_a_mere_run_is_not(course, linreg):
    edit(course / "source/hw1/hw1.ipynb", "Exercise 1", "My own exercise")
    edit(course / "source/hw2/hw2.ipynb", '"execution_count": null', '"execution_count": 1')

    printed = linreg("build")

    (kept,) = course.glob("private/*.ipynb")
    assert kept.name in printed and "My own exercise" in kept.read_text()


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("exercises/predict.py", '"X @ theta[::-1]"', '"X.dot(theta)"', "cannot be told from"),
        ("exercises/predict.py", '{"X @ theta": "X * theta"}', '{"X @ t0": ""}', "solution lacks"),
        ("exercises/predict.py", '"elementwise-product"', '"unworded"', "needs an entry"),
        ("exercises/predict.py", "def predict(", "def predict((", "predict.py, line"),
        ("exercises/predict.py", "draw=draw", "draw=drew", "predict.py, line"),
        ("exercises/predict.py", "design(rng, m)", "design(m)", "its draw raises"),
        ("points.toml", "predict = 10", "predict = -1", "should be a number"),
        ("points.toml", "predict = 10", "predict = ten", "not TOML"),
        ("points.toml", "wrong-m =", "wrong-n =", "names no known mistake"),
        ("points.toml", "why-scale = 0\n", "", "cannot be added or removed"),
    ],
)
def test_a_build_that_fails_says_why_and_changes_nothing(
    course, linreg, hand_in, file, old, new, words
):
    def generated():
        folders = [course / name for name in ("assignments", "source", "release", "private")]
        return {p: p.read_bytes() for f in folders for p in f.rglob("*.*") if p.is_file()}

    hand_in("ada", notebook())
    before = generated()
    edit(course / "solutions/hw1" / file, old, new)

    assert words in linreg("build", status=2)
    assert generated() == before


@pytest.mark.parametrize("name", ["hw1", "hw2"])
def test_the_committed_assignments_are_what_the_solutions_generate(name):
    assignment, folder = load_source(ROOT, name), ROOT / "assignments" / name
    key = (folder / f"{name}.key.json").read_bytes()
    files = handout.student_files(assignment, "en", key, bundle=False)

    stale = [file for file in files if (folder / file).read_bytes() != files[file]]

    assert not stale, "run `linreg build`"
    assert same_key(make_key(assignment), key), "run `linreg build`"

"""Grading day: every submission gets an outcome, and nothing that a marker did is lost."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest

from autograder.values import unpack
from tests import accidents
from tests.students import (
    edit,
    homework,
    notebook,
    run,
    save,
    scoring,
    script,
    wait_until,
    with_mistakes,
)

NO_HALF = with_mistakes("computeCost", "missing-half")
ENDLESS = "def predict(X, theta):\n    while True:\n        try: pass\n        except: pass\n"
COSTLY = {
    "never-ends": (60, {"predict": ENDLESS}),
    "asks": (60, {"predict": "def predict(X, theta):\n    return input()\n"}),
    "exits": (60, {"predict": "def predict(X, theta):\n    import os; os._exit(0)\n"}),
    "floods": (70, {"predict": "def predict(X, t):\n    print('x' * 5_000_000)\n    return X @ t"}),
    "does-not-parse": (65, {"predict": "def predict(X, theta)\n    return X @ theta\n"}),
}


@pytest.mark.parametrize("command", ["linreg", "nbgrader"])
def test_one_class_holds_every_accident(course, hand_in, grade, gradebook, command):
    expected = {}
    for student, files in accidents.recoverable().items():
        expected[student] = 70
        for file, work in files.items():
            hand_in(student, work, file)
    for student, (expected[student], replaced) in COSTLY.items():
        hand_in(student, notebook(**replaced))
    for cause, work in accidents.unreadable().items():
        hand_in(cause, work)
    accidents.over_the_size_limit(course / "submitted/too-large/hw1/hw1.ipynb")
    (course / "submitted/no-files/hw1").mkdir(parents=True)
    unmarked = {*accidents.unreadable(), "too-large", "no-files"}
    expected |= dict.fromkeys(unmarked)

    if command == "nbgrader":
        run("nbgrader", "autograde", "hw1", cwd=course)
    graded = grade()

    assert {student: line["score"] for student, line in graded.items()} == expected
    assert {line["regraded"] for line in graded.values()} == {command == "linreg"}
    at_zero = {student for student, score in expected.items() if score == 60}
    assert {student for student, line in graded.items() if line["attention"]} == unmarked | at_zero
    with gradebook() as book:
        pages = {page.student.id: page for page in book.notebook_submissions("hw1", "hw1")}
        assert {s: None if p.needs_manual_grade else p.score for s, p in pages.items()} == expected
        assert {student for student, page in pages.items() if page.flagged} == unmarked
    assert len(list(course.glob("feedback/*/hw1/hw1.html"))) == len(expected)


def test_answers_copied_from_the_public_key_earn_nothing(hand_in, grade, check):
    key = homework("hw1").key.exercises["computeCost"]
    targets = (unpack(call)[1] for call in key.calls)
    table = {float(y.sum()): key.accepted(n)[0][0].numbers[0] for n, y in enumerate(targets)}
    copied = script(computeCost=f"def computeCost(X, y, t):\n    return {table}.get(y.sum(), 1)")
    hand_in("eve", copied, "hw1.py")

    eve = grade()["eve"]

    assert check(copied).passed
    assert eve["score"] == 60
    assert eve["attention"] == ["computeCost: fails-on-new-inputs"]


def test_a_mistake_that_is_called_costs_once_and_one_typed_again_costs_again(hand_in, grade):
    no_x = with_mistakes("computeGradient", "missing-x")
    calls_it = """
def gradientDescent(X, y, theta, alpha, num_iters):
    history = []
    for _ in range(num_iters):
        theta = theta - alpha * computeGradient(X, y, theta)
        history.append(computeCost(X, y, theta))
    return theta, history
"""
    again = with_mistakes("gradientDescent", "missing-x")
    hand_in("calls", notebook(computeGradient=no_x, gradientDescent=calls_it))
    hand_in("types", notebook(computeGradient=no_x, gradientDescent=again))

    assert {student: line["score"] for student, line in grade().items()} == {
        "calls": 65,
        "types": 60,
    }


def test_the_best_file_counts_and_a_checkpoint_never_does(course, hand_in, grade):
    hand_in("ada", notebook(computeCost=NO_HALF, **{"why-scale": "So that it converges."}))
    hand_in("ada", script(), "final/second try.py")
    hand_in("bo", scoring(20), "hw1.py")
    hand_in("bo", notebook(), ".ipynb_checkpoints/hw1-checkpoint.ipynb")

    graded = grade()

    assert [(g["score"], g["file"]) for g in graded.values()] == [
        (70, "final/second try.py"),
        (20, "hw1.py"),
    ]
    assert "So that it converges." in (course / "autograded/ada/hw1/hw1.ipynb").read_text()


def test_a_second_run_grades_only_what_changed_and_keeps_the_markers_work(
    hand_in, grade, gradebook
):
    for student in "same", "improved", "broken":
        hand_in(student, notebook(computeCost=NO_HALF))
    grade()
    with gradebook() as book:
        for student in "same", "improved":
            mark = book.find_grade("check-computeCost", "hw1", "hw1", student)
            mark.manual_score, mark.needs_manual_grade = 8, False
        book.db.commit()
    hand_in("improved", notebook())
    hand_in("broken", b"")

    graded = grade()

    outcomes = {student: (line["regraded"], line["total"]) for student, line in graded.items()}
    assert outcomes == {"same": (False, 68), "improved": (True, None), "broken": (True, None)}
    assert "computeCost has changed since it was marked" in graded["improved"]["attention"][0]
    with gradebook() as book:
        assert book.find_submission("hw1", "broken").score == 0
        mark = book.find_grade("check-computeCost", "hw1", "hw1", "improved")
        assert (mark.manual_score, mark.auto_score, mark.needs_manual_grade) == (8, 10, True)
        mark.manual_score, mark.needs_manual_grade = None, False
        book.db.commit()
    forced = grade("--force")
    assert [forced[student]["total"] for student in ("same", "improved")] == [68, 70]


def test_a_mark_for_an_unreadable_file_waits_when_another_replaces_it(hand_in, grade, gradebook):
    hand_in("ada", b"%PDF-1.7 first")
    grade()
    with gradebook() as book:
        for mark in book.find_submission_notebook("hw1", "hw1", "ada").grades:
            mark.manual_score, mark.needs_manual_grade = mark.max_score / 2, False
        book.db.commit()

    assert grade("--force")["ada"]["total"] == 35
    hand_in("ada", b"%PDF-1.7 second")
    assert grade()["ada"]["total"] is None


def test_stubs_beside_a_file_that_may_be_the_work_are_no_zero(hand_in, grade):
    for student, other in ("ada", "answers.pdf"), ("bo", "hw1.rar"), ("cy", "README.md"):
        hand_in(student, accidents.untouched(".ipynb"))
        hand_in(student, b"\x01\x02", other)
    hand_in("di", b"%PDF-1.7", "only.pdf")

    graded = grade()

    assert [line["total"] for line in graded.values()] == [None, None, 0, None]
    assert "only.pdf is in PDF format" in graded["di"]["problem"]
    assert "answers.pdf" in graded["ada"]["problem"]


def test_a_penalty_follows_the_policy_unless_it_was_entered_by_hand(
    course, hand_in, grade, gradebook
):
    def totals(*options):
        return [line["total"] for line in grade(*options).values()]

    policy = 'c.LateSubmissionPlugin.penalty_method = "zero"\n'
    with (course / "nbgrader_config.py").open("a") as config:
        config.write(policy)
    with gradebook() as book:
        book.update_or_create_assignment("hw1", duedate="2027-03-01 00:00:00 UTC")
    for student in "docked", "late", "waived":
        hand_in(student, notebook())
        hand_in(student, "2027-03-02 00:00:00 UTC", "timestamp.txt")
    assert totals() == [0, 0, 0]

    with gradebook() as book:
        for student, penalty in ("docked", 5), ("waived", 0):
            book.find_submission_notebook("hw1", "hw1", student).late_submission_penalty = penalty
        book.db.commit()
    assert totals("--force") == [65, 0, 70]

    edit(course / "nbgrader_config.py", policy, "")
    assert totals() == [65, 70, 70]


def test_a_student_whose_folder_is_deleted_is_listed_until_removed(course, hand_in, linreg, grade):
    for student in "ada", "test":
        hand_in(student, notebook())
    grade()
    shutil.rmtree(course / "submitted/test")

    assert "no longer in submitted/: test." in linreg("grade", "hw1")
    run("nbgrader", "db", "student", "remove", "test", "--force", cwd=course)
    assert list(grade()) == ["ada"]


def edit_record(course, student, old, new):
    edit(course / f"autograded/{student}/hw1/result.json", old, new)


def test_a_new_engine_regrades_lists_what_moved_and_keeps_manual_marks(
    course, hand_in, linreg, grade, gradebook
):
    for student in "by-hand", "moves", "stays":
        hand_in(student, notebook(computeCost=NO_HALF))
    grade()
    with gradebook() as book:
        mark = book.find_grade("check-computeCost", "hw1", "hw1", "by-hand")
        mark.manual_score, mark.needs_manual_grade = 8, False
        book.db.commit()

    def as_an_earlier_engine_left_it():
        for student in "by-hand", "moves", "stays":
            edit_record(course, student, '"engine": "', '"engine": "earlier')
        for student in "by-hand", "moves":
            edit_record(course, student, '"score": 6.0', '"score": 0')
            edit_record(course, student, '"def computeCost', '"import math\\ndef computeCost')

    as_an_earlier_engine_left_it()
    told = linreg("grade", "hw1")
    as_an_earlier_engine_left_it()
    logged = run("nbgrader", "autograde", "hw1", cwd=course).stderr

    for output in told, logged:
        assert "3 graded" in output and "moves: 60 -> 66 (computeCost 0 -> 6)" in output
        assert "by-hand" not in output and "stays" not in output
    assert [line["total"] for line in grade().values()] == [68, 66, 66]


def test_a_stored_mistake_that_no_longer_exists_still_shows(course, hand_in, grade):
    hand_in("ada", notebook(computeCost=NO_HALF))
    grade()
    edit_record(course, "ada", "missing-half", "since-renamed")

    ada = grade()["ada"]

    assert (ada["regraded"], ada["total"]) == (False, 66)
    for page in "reports/hw1.html", "feedback/ada/hw1/hw1.html":
        assert "since-renamed" in (course / page).read_text(encoding="utf-8")


def test_the_report_groups_unnamed_failures_by_their_first_wrong_step(course, hand_in, grade):
    start = "def computeCost(X, y, theta):\n    errors = X @ theta - y\n"
    in_loop = (
        "    J = 0\n    for e in errors:\n        J += e**2\n        J /= 2 * len(y)\n    return J"
    )
    hand_in("ada", notebook(computeCost=start + in_loop))
    for student, function in ("bo", "sin"), ("cy", "cos"):
        hand_in(student, notebook(computeCost=f"{start}    return np.{function}(errors).sum()"))

    grade()

    page = (course / "feedback/ada/hw1/hw1.html").read_text(encoding="utf-8")
    assert "<mark>        J /= " in page and "every turn of the loop" in page
    report = (course / "reports/hw1.html").read_text(encoding="utf-8")
    rows = report.split("Failures without a name")[1].split("</table>")[0].split("<tr>")[2:]
    assert [re.findall(r">(\w+)</a>", row) for row in rows] == [["bo", "cy"], ["ada"]]


def test_a_record_from_a_later_release_is_refused_and_nothing_changes(course, hand_in, linreg):
    hand_in("zoe", notebook())
    linreg("grade", "hw1")
    edit_record(course, "zoe", '"format": 2', '"format": 99')
    hand_in("ada", notebook())

    assert "later release (format 99)" in linreg("grade", "hw1", "--force", status=2)
    assert not (course / "autograded/ada").exists()
    assert '"format": 99' in (course / "autograded/zoe/hw1/result.json").read_text()


def test_a_failure_of_the_grader_is_listed_and_tried_again(hand_in, grade, monkeypatch):
    def no_space(*arguments, **options):
        raise OSError("No space left on device")

    hand_in("ada", notebook())
    with monkeypatch.context() as patched:
        patched.setattr("autograder.instructor.attempt.mark", no_space)
        failed = grade()["ada"]

    assert failed["total"] is None and "The checker itself failed" in failed["attention"][0]
    assert grade()["ada"]["total"] == 70


def start_grading(course):
    command = [sys.executable, "-m", "autograder", "grade", "hw1", "--json", "--jobs", "2"]
    return subprocess.Popen(command, cwd=course, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("after", [1, 55])
def test_a_run_that_is_killed_leaves_nothing_behind_and_resumes(course, hand_in, grade, after):
    expected = {f"s{number:02}": 10 * (1 + number % 7) for number in range(70)}
    for student, points in expected.items():
        hand_in(student, scoring(points), "hw1.py")
    hand_in("z", script(predict=ENDLESS), "hw1.py")

    with start_grading(course) as grading:
        wait_until(lambda: len(list(course.glob("autograded/*/hw1/hw1.ipynb"))) >= after)
        children = psutil.Process(grading.pid).children(recursive=True)
        grading.kill()
    wait_until(lambda: not any(map(is_running, children)))
    hand_in("z", scoring(10), "hw1.py")

    assert children
    with closing(sqlite3.connect(course / "gradebook.db")) as database:
        assert database.execute("pragma integrity_check").fetchall() == [("ok",)]
    assert {student: line["total"] for student, line in grade().items()} == expected | {"z": 10}


def test_a_worker_that_dies_costs_nobody_a_mark(course, hand_in, grade):
    for number in range(70):
        hand_in(f"s{number:02}", scoring(20), "hw1.py")

    with start_grading(course) as grading:
        wait_until(lambda: any(course.glob("autograded/*/hw1/hw1.ipynb")))
        psutil.Process(grading.pid).children()[0].kill()
        totals = [json.loads(line)["total"] for line in grading.stdout]

    assert (totals.count(20), totals.count(None)) == (69, 1)
    assert [line["total"] for line in grade().values()] == [20] * 70


def test_two_runs_at_once_take_turns(course, hand_in):
    for number in range(20):
        hand_in(f"s{number}", scoring(40), "hw1.py")

    runs = [start_grading(course) for _ in range(2)]
    lines = [json.loads(line) for each in runs for line in each.communicate()[0].splitlines()]

    assert [each.returncode for each in runs] == [0, 0]
    assert [line["total"] for line in lines] == [40] * 40
    assert sum(line["regraded"] for line in lines) == 20


@pytest.mark.parametrize(
    "target",
    ["gradebook.db", "private/hw1.key.json", "solutions/inputs.py", "submitted/ada/hw1/hw1.py"],
)
def test_a_submission_cannot_read_the_course(course, hand_in, grade, target):
    prying = (
        f"def predict(X, theta):\n    open({str(course / target)!r}, 'rb')\n    return X @ theta"
    )
    hand_in("ada", script(), "hw1.py")
    hand_in("eve", script(predict=prying), "hw1.py")
    save(course / "submitted/link/hw1/notes.txt", "")
    (course / "submitted/link/hw1/hw1.ipynb").symlink_to(course / "source/hw1/hw1.ipynb")

    graded = grade()

    assert "PermissionError" in graded["eve"]["exercises"]["predict"]["mistakes"][0]["message"]
    assert graded["link"]["score"] is None

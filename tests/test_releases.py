"""What an earlier release stored opens in this one. tests/releases/pin.py made the archives."""

import json
import tarfile

import pytest

from tests.students import ROOT, run, table

TOTALS = {"chenbo_12": 76, "lovelaceada_11": 84, "princedi_14": 68, "youngcy_13": 75}


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(ROOT / "tests/releases/0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.fixture
def course(stored):
    return stored / "course"


def test_a_course_keeps_its_marks_comments_and_students(course, linreg, grade):
    exported = table(course / "marks.csv")

    graded = grade(course / "canvas.zip")
    linreg("export", "hw1", "--out", "marks.csv")

    assert {student: line["total"] for student, line in graded.items()} == TOTALS
    assert graded["chenbo_12"]["late"]
    assert "Untidy." in (course / "feedback/chenbo_12/hw1/hw1.html").read_text(encoding="utf-8")
    assert table(course / "marks.csv") == exported


def test_a_handout_is_checked_by_its_own_engine_and_by_this_one(stored):
    own = run("pytest", cwd=stored / "handout", status=1).stdout
    checked = run("autograder", "check", "handout", "--json", cwd=stored, status=1).stdout

    assert "the 2 in 1/2m is missing" in own
    assert (json.loads(checked)["score"], json.loads(checked)["max_score"]) == (78, 80)

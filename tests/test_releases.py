"""What an earlier release stored opens in this one. tests/releases/pin.py made the archives."""

import codecs
import json
import shutil
import tarfile

import pytest

from autograder.authoring.stock import installed_stock, plain
from tests.students import ROOT, run, script, table

TOTALS = {"chenbo_12": 76, "lovelaceada_11": 84, "princedi_14": 68, "youngcy_13": 75}
EDITED = {
    *(f"solutions/hw1/{file}" for file in ("points.toml", "en.toml", "lesson.en.md")),
    *(f"solutions/hw2/{file}" for file in ("points.toml", "en.toml")),
    "solutions/hw1/exercises/compute_cost.py",
}


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(ROOT / "tests/releases/0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.fixture
def course(stored):
    return stored / "course"


def test_a_course_keeps_its_marks_and_edits_before_and_after_an_upgrade(
    course, fresh_course, linreg, grade, hand_in
):
    exported = table(course / "marks.csv")

    def assert_nothing_is_lost():
        graded = grade(course / "canvas.zip")
        linreg("export", "hw1", "--out", "marks.csv")
        assert {student: line["total"] for student, line in graded.items()} == TOTALS
        assert graded["chenbo_12"]["late"]
        assert graded["youngcy_13"]["exercises"]["computeCost"]["mistakes"][0]["id"] == "cubed"
        assert "Untidy." in (course / "feedback/chenbo_12/hw1/hw1.html").read_text(encoding="utf-8")
        assert table(course / "marks.csv") == exported
        assert "Our summary" in (course / "release/hw1/hw1.ipynb").read_text(encoding="utf-8")

    assert_nothing_is_lost()
    assert linreg("handout", "hw1", "--out", "hw1.zip").count("linreg upgrade") == 1
    assert linreg("grade", "hw1").count("linreg upgrade") == 1

    # The archive has no key for hw2, and one to start from saves most of the time to make it.
    shutil.copy(fresh_course / "private/hw2.key.json", course / "private")
    for path in course.glob("solutions/hw1/*.toml"):  # as an editor on Windows saves them
        path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n"))
    linreg("upgrade")

    assert_nothing_is_lost()
    assert "linreg upgrade" not in linreg("grade", "hw1")
    stock = installed_stock()
    assert {n for n in stock if plain((course / n).read_bytes()) != stock[n]} == EDITED
    assert (course / "solutions/hw1/points.toml").read_bytes().startswith(codecs.BOM_UTF8 + b"#")
    hand_in("ada", script("hw2", mae="mae = lambda a, b: abs(a - b).mean()"), "hw2.py", "hw2")
    assert grade(assignment="hw2")["ada"]["score"] == 95


def test_a_handout_is_checked_by_its_own_engine_and_by_this_one(stored):
    own = run("pytest", cwd=stored / "handout", status=1).stdout
    checked = run("autograder", "check", "handout", "--json", cwd=stored, status=1).stdout

    assert "the 2 in 1/2m is missing" in own
    assert (json.loads(checked)["score"], json.loads(checked)["max_score"]) == (78, 80)

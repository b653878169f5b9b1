"""`linreg upgrade` brings the kit's changes in, and keeps the instructor's."""

import json
import re
import shutil
import zipfile

import pytest
from hypothesis import given
from hypothesis import settings as limits
from hypothesis import strategies as st

from autograder.authoring.merge import merge
from autograder.authoring.stock import RECORD, as_record, installed_stock
from tests.students import contents, edit, save

POINTS, PREDICT = "solutions/hw1/points.toml", "solutions/hw1/exercises/predict.py"
ONE, TWO, THREE = 'Change("one", {"a": "b"}),', 'Change("two", {"c": "d"}),', 'Change("x", {}),'


def merged(base, mine, kit, name, prefer_kit=False):
    """Lines are written with | between them."""
    files = ((text.replace("|", "\n") + "\n").encode() for text in (base, mine, kit))
    result = merge(name, *files, prefer_kit=prefer_kit)
    return re.sub("\n+", "|", result.content.decode().strip()), result.conflicts


@pytest.mark.parametrize(
    ("name", "base", "mine", "kit", "expected"),
    [
        ("neighbours.toml", "a=1|b=1|c=1", "a=1|b=2|c=1", "a=3|b=1|c=3", "a=3|b=2|c=3"),
        ("same-edit.toml", "a=1|b=1", "a=2|b=2", "a=2|b=1|c=1", "a=2|b=2|c=1"),
        ("same-addition.py", "one=1", "one=2|c=1", "one=1|c=1", "one=2|c=1"),
        ("deleted-neighbour.toml", "a=1|b=1|c=1", "a=1|c=1", "a=1|b=1|c=2", "a=1|c=2"),
        ("both-append.toml", "a=1", "a=1|[m]|x=1", "a=1|[k]|x=2", "a=1|[k]|x=2|[m]|x=1"),
        ("kit-adds-entry.toml", "[t]|a=1", "[t]|a=1|[m]|x=1", "[t]|a=1|b=1", "[t]|a=1|b=1|[m]|x=1"),
        ("i-add-entry.toml", "[t]|a=1", "[t]|a=1|b=1", "[t]|a=1|[k]|x=1", "[t]|a=1|b=1|[k]|x = 1"),
        (
            "mistake-between-rewritten-lines.py",
            f"[|{ONE}|{TWO}|]",
            f"[|{ONE}|{THREE}|{TWO}|]",
            f"[|{ONE} # a|{TWO} # b|# c|]",
            f"[|{ONE} # a|{THREE}|{TWO} # b|# c|]",
        ),
        ("points.toml", "a=1|b=1|c=1", "a=1|b=2|c=1", "a=1", "a=1|b=2"),
        ("rule.md", "A|=======|b|c", "A|=======|B|c", "Z|=======|b|C", "Z|=======|B|C"),
    ],
)
def test_changes_to_different_lines_merge(name, base, mine, kit, expected):
    assert merged(base, mine, kit, name) == (expected, [])


@pytest.mark.parametrize(
    ("name", "base", "mine", "kit", "line", "with_mine", "with_kit"),
    [
        ("a.py", "a=1|b=1|c=1", "a=2|b=2|c=1", "a=1|b=3|c=3", 2, "a=2|b=2|c=3", "a=2|b=3|c=3"),
        ("deleted.md", "a=1|b=1", "a=1|b=2", "a=1", 2, "a=1|b=2", "a=1"),
        (
            "added-twice.toml",
            "a=1|z=1",
            "a=2|z=1|b=2",
            "a=1|z=1|b=3|c=3",
            3,
            "a=2|z=1|b=2|c=3",
            "a=2|z=1|b=3|c=3",
        ),
        (
            "in-two-ways.toml",
            "[t]|a=1|[u]|a=1",
            "[t]|a=2|[u]|a=1|[t.m]|x=1",
            "[t]|m.x=3|a=1|[u]|a=1|b=1",
            6,
            "[t]|a=2|[u]|a=1|b=1|[t.m]|x=1",
            "[t]|a=2|[u]|a=1|b=1|[t.m]|x=3",
        ),
    ],
)
def test_a_conflict_is_only_what_both_changed(name, base, mine, kit, line, with_mine, with_kit):
    content, (conflict,) = merged(base, mine, kit, name)

    assert (content.replace(" ", ""), conflict.line) == (with_mine, line)
    assert merged(base, mine, kit, name, prefer_kit=True)[0].replace(" ", "") == with_kit


@limits(max_examples=60)
@given(st.lists(st.sampled_from(["", "mine", "kit"]), min_size=1, max_size=8), st.data())
def test_no_edit_is_lost_however_close_they_lie(editors, data):
    lines = [f"name{number} = {number * 111}" for number in range(len(editors))]
    edits = [data.draw(st.sampled_from([[], [f"{x}5"], [x, f"extra_{x}"]])) for x in lines]

    def edited_by(*who):
        each = (
            new if by in who else [old] for old, new, by in zip(lines, edits, editors, strict=True)
        )
        return ["# start", *(line for group in each for line in group)]

    files = ("|".join(edited_by(*who)) for who in ([], ["mine"], ["kit"]))
    content, conflicts = merged(*files, "file.py")

    assert not conflicts
    assert sorted(content.split("|")) == sorted(edited_by("mine", "kit"))


@pytest.fixture
def older(course):
    """Makes the course one that got its files from a kit in which `new` still read `old`."""
    stock = installed_stock()
    shutil.rmtree(course / "solutions/hw2")  # one homework builds in half of the time

    def had(file, new, old):
        edit(course / file, new, old)
        stock[file] = (course / file).read_bytes()
        save(course / RECORD, as_record(stock, "0.1.9"))

    return had


def test_a_new_course_is_up_to_date(course, linreg):
    before = contents(course)

    assert "up to date" in linreg("upgrade")
    assert contents(course) == before


@pytest.mark.parametrize(("side", "points"), [("mine", 25), ("kit", 10)])
def test_a_conflict_says_where_changes_nothing_and_has_a_way_on(
    course, linreg, older, side, points
):
    older(POINTS, "predict = 10", "predict = 8")
    older(POINTS, "computeCost = 10", "computeCost = 8")
    older("solutions/hw1/lesson.zh.md", "# 作业 1", "# 作业一")
    edit(course / POINTS, "predict = 8", "predict = 25")
    before = contents(course)

    refused = linreg("upgrade", status=2)
    assert f"{POINTS}, line 3" in refused and "predict = 25" in refused and "--prefer" in refused
    assert contents(course) == before

    printed = linreg("upgrade", "--prefer", side)
    assert f"{POINTS}, line 3" in printed and "was edited" not in printed
    assert f"predict = {points}\ncomputeCost = 10\n" in (course / POINTS).read_text()
    assert not (course / "solutions/hw2").exists()
    with zipfile.ZipFile(*course.glob("private/before-upgrade-*.zip")) as backup:
        assert b"predict = 25" in backup.read(POINTS)


def test_an_edit_that_no_longer_builds_changes_nothing(course, linreg, older):
    older(PREDICT, "\nEXERCISE = ", "\nOLD = 1\nEXERCISE = ")
    save(course / PREDICT, (course / PREDICT).read_text() + "MINE = OLD\n")
    before = contents(course)

    refused = linreg("upgrade", status=2)

    assert f"{course / PREDICT}, line" in refused and "'OLD' is not defined" in refused
    assert contents(course) == before


@pytest.mark.parametrize(
    "file",
    [
        "private/hw1.key.json",
        "assignments/hw1/hw1.key.json",
        "assignments/hw1/hw1.text.json",
        "source/hw1/hw1.text.json",
    ],
)
def test_a_file_of_a_later_release_is_not_overwritten(course, linreg, older, file):
    older(POINTS, "predict = 10", "predict = 8")
    save(course / file, json.loads((course / file).read_bytes()) | {"format": 99})
    before = contents(course)

    for command in "build", "upgrade":
        assert "later release (format 99)" in linreg(command, status=2)
    assert contents(course) == before


def test_a_course_of_a_later_release_is_not_downgraded(course, linreg):
    save(course / RECORD, as_record({}, "0.10.0"))

    assert "later release, 0.10.0" in linreg("upgrade", status=2)

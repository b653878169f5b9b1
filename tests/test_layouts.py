"""Whose each file of a download is, told from names and the functions that the files define."""

import pytest

from autograder.platforms.downloads.files import File, with_members
from autograder.platforms.downloads.handins import Known
from autograder.platforms.downloads.sorting import sort_out
from autograder.platforms.downloads.unpacking import Unusable

KNOWN = Known(
    "hw1",
    {"hw1": {"predict"}, "hw2": {"rmse"}},
    lambda label: label in ("zed", "yu", "Al Copy"),
    canvas_ids={"31"},
)
UUID = "0f8fad5b-d9cb-469f-a165-70867728950e"
MOODLE = "Ada L_11_assignsubmission_file"
BO, CY = "397064-2557369 - Bo Chen - ", "397065-2557369 - Cy - "


def attempt(start, day=3):
    return f"{start}_attempt_2027-01-0{day}-11-20-00"


def listed(names, above=""):
    """Every script answers hw1, unless its name says otherwise. A dict is a zip or a receipt."""
    files = []
    for each in names:
        name, content = next(iter(each.items())) if isinstance(each, dict) else (each, [])
        last = name.split("/")[-1]
        defined = "rmse" if "two" in last else "plot" if "plots" in last else "predict"
        functions = frozenset([defined] if last.endswith(".py") and "empty" not in name else [])
        members, line = ([], content) if isinstance(content, str) else (content, "")
        members = listed(members, f"{above}{name}/")
        files.append(
            File(above + name, (*name.split("/"),), None, "", "", members, functions, line)
        )
    return files


def sorted_out(names):
    """A list is a folder that was given, and a dict is a zip."""
    is_folder = isinstance(names, list)
    return sort_out(listed(names if is_folder else [names]), KNOWN, is_folder=is_folder)


def work(download):
    """By the platform's id or the plain name: the names that the student gave their files."""
    return {
        handin.origin.platform_id: " ".join(
            sorted(f.parts[-1] for f in with_members(handin.files) if f.parts[-1] and not f.members)
        )
        for handin in download.handins
    }


# What was given, each student's files, and words from the reason for each thing not placed.
LAYOUTS = {
    "canvas": (
        ["lovelaceada_11_701_hw1.py", "chenbo_LATE_12_702_my_hw1.py", "cy_13_text.html"],
        {"11": "hw1.py", "12": "my_hw1.py", "13": "text.html"},
    ),
    "canvas-anonymous": (
        ["anon_x7Kp2_701_hw1.py", "LATE_anon_12345_702_1_a.py"],
        {"anon_x7Kp2": "hw1.py", "anon_12345": "1_a.py"},
    ),
    "canvas-someone-called-anon": (
        ["anon_11_701_a.py", "bo_12_702_a.py"],
        {"11": "a.py", "12": "a.py"},
    ),
    "canvas-thai-and-devanagari": (
        ["ใจดีสมชาย_11_701_hw1.py", "शर्माप्रिया_LATE_12_702_hw1.py"],
        {"11": "hw1.py", "12": "hw1.py"},
    ),
    "canvas-renumbered": (
        ["ada_11_701_hw1-3.py", f"ada_11_702_helpers-{UUID}.py", "ada_11_703_data-1.csv"],
        {"11": "data-1.csv helpers.py hw1.py"},
    ),
    "canvas-two-downloads-in-one": (
        ["ada_11_701_hw1.py", "ada_11_801_hw1-1.py", "bo_12_702_a.py", "bo_LATE_12_802_b.py"],
        {"11": "hw1.py", "12": "b.py"},
        "701_hw1.py was followed",
        "702_a.py was followed",
    ),
    "canvas-numbers-in-names": (
        ["zhang_12_701_2023001_张三.py", "team_2_31_702_hw1.py"],
        {"12": "2023001_张三.py", "31": "hw1.py"},
    ),
    "canvas-with-a-stray": (["ada_11_701_a.py", "notes.py"], {"11": "a.py"}, "not named as Canvas"),
    "canvas-zip-in-a-folder": (
        [{"a.zip": ["ada_11_701_a.py"]}, "gradebook.csv"],
        {"11": "a.py"},
        "gradebook.csv is outside a.zip",
    ),
    "canvas-beside-its-zip": (
        [{"a.zip": ["ada_11_701_a.py"]}, "a/ada_11_701_a.py"],
        {"11": "a.py"},
    ),
    "canvas-in-a-folder-named-like-it": (
        ["ml_101_2027_x/ada_11_701_a.py", "ml_101_2027_x/bo_12_702_a.py"],
        {"11": "a.py", "12": "a.py"},
    ),
    "class-in-a-zip-named-like-canvas": (
        {"ml_101_2027_x.zip": ["ada/hw1.py", "bo/hw1.py"]},
        {},
        "several names (ada, bo)",
    ),
    "dates-are-not-canvas": (
        ["ada_2027_03_01_hw1.py"],
        {"ada_2027_03_01": "ada_2027_03_01_hw1.py"},
    ),
    "a-shared-number-is-not-canvas": (
        ["ada_101_1_hw1.py", "bo_101_2_hw1.py"],
        {"ada_101_1": "ada_101_1_hw1.py", "bo_101_2": "bo_101_2_hw1.py"},
    ),
    "a-minority-is-not-canvas": (
        ["a.py", "b.py", "c_1_2_hw1.py"],
        {"a": "a.py", "b": "b.py", "c_1_2": "c_1_2_hw1.py"},
    ),
    "moodle": (
        [
            f"{MOODLE}/src/hw1.py",
            "Bo_12_assignsubmission_file_/a.py",
            "Cy_13_assignsubmission_file_b.py",
        ],
        {"11": "hw1.py", "12": "a.py", "13": "b.py"},
    ),
    "moodle-groups": (
        ["Team A_12_assignsubmission_file/a.py", "Default group_assignsubmission_file/b.py"],
        {"12": "a.py", "Default group": "b.py"},
    ),
    "blackboard": (
        [
            *(
                attempt("HW_1_bo_chen", day) + end
                for day in (3, 4)
                for end in (".txt", f"_{day}.py")
            ),
            attempt("HW_1_ada") + "_my_hw1.py",
            attempt("HW_1_cy") + ".txt",
        ],
        {"bo_chen": "4.py", "ada": "my_hw1.py", "cy": ""},
        "00_3.py was followed",
    ),
    "blackboard-receipts-part-title-and-username": (
        [
            {attempt("HW_1_li_na") + ".txt": "Name: Na Li (li_na)"},
            *(attempt(f"HW_1_li_{name}") + "_a.py" for name in ("na", "wei")),
        ],
        {"li_na": "a.py", "li_wei": "a.py"},
    ),
    "blackboard-one-student": ([attempt("Homework 1_bo_chen") + "_a.py"], {"bo_chen": "a.py"}),
    "brightspace": (
        [
            *(f"{BO}Jan 2, 2027 {time}/{time}.py" for time in ("1215 AM", "1215 PM", "115 PM")),
            f"{CY}Dec 30, 2026 1159 PM - old.py",
            f"{CY}2 January 2027 09_05 - my - work.py",
            "index.html",
        ],
        {"397064": "115 PM.py", "397065": "my - work.py"},
        *["was followed"] * 3,
    ),
    "brightspace-dates-in-another-language": (
        [
            f"{BO}2 févr. 2027 1015/a.py",
            f"{BO}3 févr. 2027 1015/a.py",
            f"{CY}2 févr. 2027 1015/a.py",
        ],
        {"397064": "", "397065": "a.py"},
        *["date that cannot be read"] * 2,
    ),
    "chaoxing": (
        {
            "作业1(附件).zip": [
                {"2023001-张三.zip": [{"a.zip": ["hw1.py"]}]},
                {"2023002-李四.zip": ["b.py"]},
            ]
        },
        {"2023001-张三": "hw1.py", "2023002-李四": "b.py"},
    ),
    "a-folder-for-each": (
        ["ada/linreg.py", "ada/linreg_old.py", "bo/linreg2.py", "bo/descent.py", "cy/hw1.py"],
        {"ada": "linreg.py linreg_old.py", "bo": "descent.py linreg2.py", "cy": "hw1.py"},
    ),
    "a-folder-of-one": (["鲁班/gradient.py"], {"鲁班": "gradient.py"}),
    "a-folder-of-one-in-a-zip": ({"a.zip": ["鲁班/gradient.py"]}, {"鲁班": "gradient.py"}),
    "a-name-that-ends-like-a-class": (
        ["鲁班/gradient.py", "a.py"],
        {"鲁班": "gradient.py", "a": "a.py"},
    ),
    "own-folders-and-modules": (
        ["ada/draft/hw1.py", "ada/final/hw1.py", *(f"bo/{n}plots.py" for n in "abcd"), "bo/a.py"],
        {"ada": "hw1.py hw1.py", "bo": "a.py aplots.py bplots.py cplots.py dplots.py"},
    ),
    "a-file-for-each": (
        ["ada.py", "bo_hw1.py", "Homework 1 - cy.pdf", "di/", "hw1.py", "notes.txt"],
        {"ada": "ada.py", "bo": "bo_hw1.py", "cy": "Homework 1 - cy.pdf", "di": ""},
        "hw1.py has no student's name",
        "notes.txt is no notebook",
    ),
    "versions": (
        ["a.py", "a (1).py", "Copy of a.py", "bo_hw1.py", "Bo_hw1_v2.py", "bo_hw1_new.py"],
        {"a": "Copy of a.py a (1).py a.py", "bo": "Bo_hw1_v2.py bo_hw1.py bo_hw1_new.py"},
    ),
    "separators-beside-a-student-number": (
        ["2023001_张三.py", "2023001-张三-作业1-最终版.py"],
        {"2023001_张三": "2023001-张三-作业1-最终版.py 2023001_张三.py"},
    ),
    "no-versions": (
        [f"{name}.py" for name in ("Al", "Al Copy", "a", "a1", "a_2", "Jo New", "LiNa", "Lina")],
        {n: f"{n}.py" for n in ("Al", "Al Copy", "a", "a1", "a_2", "Jo New", "LiNa", "Lina")},
    ),
    "a-zip-of-files": ({"a.zip": ["ada.py", "bo.py"]}, {"ada": "ada.py", "bo": "bo.py"}),
    "a-zip-of-its-folder": ({"x.zip": ["x/ada.py", "x/bo.py"]}, {"ada": "ada.py", "bo": "bo.py"}),
    "around-folders": (["x/y/ada/a.py", "x/y/bo/a.py"], {"ada": "a.py", "bo": "a.py"}),
    "around-named-files": (["x/a_hw1.py", "x/b_hw1.py"], {"a": "a_hw1.py", "b": "b_hw1.py"}),
    "around-many-files": ([f"x/{n}.py" for n in "abcd"], {n: f"{n}.py" for n in "abcd"}),
    "around-with-nobodys-name": (["hw1/submissions/ada.py"], {"ada": "ada.py"}),
    "a-class-or-one-students-tries": (["x/ada.py", "x/bo.py"], {}, "several names (ada.py, bo.py)"),
    "a-known-students-tries": (["zed/a/a.py", "zed/b/a.py"], {"zed": "a.py a.py"}),
    "a-known-students-tries-among-others": (
        ["zed/a/a.py", "zed/b/a.py", "ada.py"],
        {"zed": "a.py a.py", "ada": "ada.py"},
    ),
    "dated-tries-under-a-student-number": (
        ["2023001/20270301.py", "2023001/20270302.py", "a.py"],
        {"2023001": "20270301.py 20270302.py", "a": "a.py"},
    ),
    "tries-under-the-folders-own-name": (
        ["ada/ada_hw1.py", "ada/again.py"],
        {"ada": "ada_hw1.py again.py"},
    ),
    "a-known-students-file-in-a-folder": (["fixes/zed.py"], {"zed": "zed.py"}),
    "a-known-students-file-in-anothers-folder": (
        ["a.py", "x/zed.py"],
        {"a": "a.py"},
        "another name (zed.py)",
    ),
    "a-platforms-names-among-plain-ones": (
        ["a.py", "b.py", "c.py", "d.py", f"{BO}today/a.py", attempt("x_y") + "_a.py", "index.html"],
        {name: f"{name}.py" for name in "abcd"},
        *["is named by a platform"] * 3,
    ),
    "canvas-with-only-one-students-folders": (
        [{"ada_11_701_a.zip": ["x/a.py", "y/a.py"]}, "bo_12_702_a.pdf"],
        {"11": "a.py a.py", "12": "a.pdf"},
    ),
    "a-mailed-zip": ({"ada.zip": ["hw1/hw1.py", "hw1/plots.py"]}, {"ada": "hw1.py plots.py"}),
    "a-mailed-zip-with-a-title": ({"ada_hw1.zip": ["linreg.py"]}, {"ada": "linreg.py"}),
    "a-mailed-zip-with-a-number": ({"2023001.zip": ["x/linreg.py"]}, {"2023001": "linreg.py"}),
    "a-zip-and-a-file-with-two-names": ({"ada.zip": ["linreg.py"]}, {}, "another name (linreg.py)"),
    "sections": (
        ["Section A/li.py", "计科1班/bo.py", "Mon/x/cy/a.py", "Mon/x/di/a.py", "ada.py"],
        {"ada": "ada.py"},
        "Mon holds work under several names (cy, di)",
        "Section A holds",
        "计科1班 holds",
    ),
    "sections-of-students-with-ids": (
        ["A/zed.py", "A/yu.py", "B/2023001.py", "B/2023002.py"],
        {},
        "A holds",
        "B holds",
    ),
    "a-download-among-students": (
        [{"more.zip": ["li_21_70001_a.py", "wu_22_70002_a.py"]}, "ada.py", "bo.py"],
        {"ada": "ada.py", "bo": "bo.py"},
        "more.zip holds work under several names",
    ),
    "another-homework": (["ada.py", "bo/two.py"], {"ada": "ada.py"}, "bo is for hw2"),
    "another-homework-by-name": (["ada.py", "empty_hw2.py"], {"ada": "ada.py"}, "is for hw2"),
    "content-before-name": (["ada/hw2.py"], {"ada": "hw2.py"}),
    "another-homework-is-flagged-on-a-platform": (
        ["ada_11_701_a.py", {"bo_12_702_a.zip": ["two.py"]}],
        {"11": "a.py", "12": ""},
        "a.zip is for hw2",
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_file_goes_to_its_student_or_is_listed_with_a_reason(layout):
    names, students, *reasons = LAYOUTS[layout]

    download = sorted_out(names)

    assert work(download) == students
    said = [f"{file} {reason}" for file, reason in download.unplaced]
    assert len(said) == len(reasons), said
    assert all(words in line for words, line in zip(reasons, said, strict=True)), said


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["ada_11_701_a.py", "bo_12_702_a.py", f"{MOODLE}/a.py"], "Canvas and Moodle"),
        ([f"{MOODLE}/a.py", "Bo_11_assignsubmission_file/a.py"], "number under two names"),
        (["a/two.py", "b/two.py", "c.py"], "mostly work for hw2"),
    ],
)
def test_a_download_that_fits_twice_or_is_another_homeworks_is_refused(names, cause):
    with pytest.raises(Unusable, match=cause):
        sorted_out(names)


def test_every_merge_of_differently_named_work_is_known():
    names = ["张伟.py", "张伟(1).py", "bo/linreg.py", "bo/descent.py", "cy/hw1.py", "cy/plots.py"]
    assert {handin.label: handin.merged for handin in sorted_out(names).handins} == {
        "张伟": ["张伟.py", "张伟(1).py"],
        "bo": ["bo/descent.py", "bo/linreg.py"],
        "cy": [],
    }

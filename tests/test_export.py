"""From each kind of download to each export, the right mark goes to the right student."""

import csv
import io
import zipfile

import openpyxl
import pytest

from autograder.platforms.exports.own_sheet import split_heading
from autograder.platforms.exports.roster import read_roster
from autograder.wording import Refusal
from tests import downloads
from tests.downloads import (
    Upload,
    blackboard,
    brightspace,
    canvas,
    chaoxing,
    moodle,
    zip_bytes,
    zipped,
)
from tests.students import edit, notebook, run, save, scoring, script, table, with_mistakes

NO_HALF = script(computeCost=with_mistakes("computeCost", "missing-half"))
CLASS = [
    Upload("Ada Lovelace", 11, {"hw1.py": scoring(70)}),
    Upload("Bo O'Neil", 12, {"hw1.py": NO_HALF}, late=True),
    Upload("张 伟", 13, {"hw1.py": scoring(50)}),
    Upload("Cy Young", 14, {"hw1.ipynb": b""}),
]
NAMESAKES = [Upload("Li Na", 21 + i, {"hw1.py": scoring(10 + 10 * i)}) for i in range(2)]
ABSENT = Upload("=Di Absent", 15, {})
MARKS = {"11": "70", "12": "66", "13": "50", "14": "", "15": ""}
OF_NAMESAKES = {"21": "10", "22": "20"}
CANVAS_HEADERS = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
MOODLE_HEADERS = {
    "en": "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments",
    "fr": "Identifiant,Nom complet,Adresse de courriel,Statut,Note,Note maximale,"
    "La note peut être modifiée,Dernière modification (travail remis),"
    "Dernière modification (note),Feedback par commentaires",
}


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def canvas_rows(uploads, points="70", titles=("Quiz (6)", "Homework 1 (7)")):
    header = [*CANVAS_HEADERS, *titles]
    rows = [
        [", ".join(reversed(u.name.split(" "))), u.id, f"00{u.id}", f"u{u.id}", "A", "3", ""]
        for u in uploads
    ]
    pretend = ["Student, Test", 99, "", "abc", "A", "", ""]
    return [header, ["    Points Possible", "", "", "", "", "5", points], *rows, pretend]


def worksheet_rows(uploads, language="en", most="70.00"):
    def row(upload):
        who = [f"Participant {upload.id}", upload.name, f"u{upload.id}@example.org"]
        return [*who, "Submitted", "", most, "Yes", "Monday, 1 March 2027, 9:00 AM", "-", ""]

    return [MOODLE_HEADERS[language].split(","), *map(row, uploads)]


def on_canvas(rows):
    return {row["ID"]: [*row.values()][-1] for row in rows[1:]}


@pytest.fixture
def exported(linreg, tmp_path):
    """The rows that an export writes, and what it prints."""

    def export(format, roster=None, *options, status=0):
        if roster:
            options += "--roster", save(tmp_path / "roster.csv", as_csv(roster))
        out = tmp_path / "o.csv"
        printed = linreg("export", "hw1", "--format", format, "--out", out, *options, status=status)
        return table(out) if out.exists() else None, printed

    return export


@pytest.mark.parametrize("layout", [canvas, moodle, downloads.subfolders])
def test_from_each_download_to_each_export(grade, exported, tmp_path, layout):
    grade(zipped(tmp_path / "class.zip", layout(CLASS)))
    everyone = [*CLASS, ABSENT]

    rows, printed = exported("canvas", canvas_rows(everyone))
    assert on_canvas(rows) == {id: mark for id, mark in MARKS.items() if mark}
    assert [*rows[0]] == [*CANVAS_HEADERS, "Homework 1 (7)"]
    assert "hw1.ipynb is empty" in printed and "handed in nothing" in printed

    rows, _ = exported("moodle", worksheet_rows(everyone))
    assert {row["Identifier"].split()[1]: row["Grade"] for row in rows} == MARKS
    assert rows[1]["Feedback comments"].startswith("66/70 | computeCost: ")
    assert rows[-1]["Full name"] == "'=Di Absent"

    rows, _ = exported("csv", [["Name", "Student ID"], *([u.name, u.id] for u in everyone)])
    assert [row["total"] for row in rows] == [*MARKS.values()]
    assert (rows[1]["computeCost"], rows[1]["computeCost mistakes"]) == ("6", "missing-half")
    assert [row["roster_id"] for row in rows] == [*MARKS]
    assert rows[1]["late"] == "late" * (layout is canvas)


def test_namesakes_are_told_apart_by_the_platforms_number(grade, exported, tmp_path):
    grade(zipped(tmp_path / "class.zip", canvas(NAMESAKES)))
    for roster in None, canvas_rows(NAMESAKES[::-1]):
        rows, _ = exported("canvas", roster)
        assert on_canvas(rows) == OF_NAMESAKES

    # Canvas's numbers mean nothing to Moodle, and a name alone would be a guess.
    grade(zipped(tmp_path / "ada.zip", canvas(CLASS[:1])))
    rows, printed = exported("moodle", worksheet_rows(CLASS[:1] + NAMESAKES))
    assert [row["Grade"] for row in rows] == ["70", "", ""]
    assert "Enter these by hand" in printed


def test_a_mailed_file_does_not_go_to_whichever_namesake_is_left(grade, exported, tmp_path):
    grade(save(tmp_path / "Li Na.py", scoring(50)))
    grade(zipped(tmp_path / "class.zip", canvas(NAMESAKES[:1])))

    rows, printed = exported("canvas", canvas_rows(NAMESAKES, points="140"))

    assert on_canvas(rows) == {"21": "20"}
    assert "Enter these by hand" in printed and "Li_Na: 100 of 140" in printed


def test_the_worksheet_shows_that_a_mailed_file_may_be_a_namesakes(grade, exported, tmp_path):
    def marks():
        rows, printed = exported("moodle", worksheet_rows(CLASS[:1] + NAMESAKES))
        return [row["Grade"] for row in rows], printed

    grade(zipped(tmp_path / "class.zip", moodle(CLASS[:1] + NAMESAKES[:1])))
    grade(save(tmp_path / "Li_Na.py", scoring(50)))
    found, printed = marks()
    assert found == ["70", "", ""] and "several students have that name" in printed

    grade(save(tmp_path / "Li Na 21.py", scoring(10)))
    grade(save(tmp_path / "Li Na 22.py", scoring(50)))
    assert marks()[0] == ["70", "10", "50"]


def test_work_whose_id_and_name_disagree_gets_a_row_of_its_own(grade, exported, tmp_path):
    files = {"2023001-张三-作业1.py": scoring(30), "2023002_王五.py": scoring(40)}
    grade(zipped(tmp_path / "class.zip", files))
    roster = [["学号", "姓名"], ["2023001", "张三"], ["2023002", "李四"], ["2023003", "王五"]]

    rows, printed = exported("csv", roster)

    assert [row["total"] for row in rows] == ["30", "", "", "40"]
    assert "not on the roster: 2023002_王五" in printed


TEAMS = [Upload("Team A", 12, {"hw1.py": scoring(70)}), Upload("Team_B", 9, {"a.py": scoring(20)})]


def with_groups(rows, title, *groups):
    cells = [title, *groups, *[""] * len(rows)]
    return [[*row[:4], cell, *row[4:]] for row, cell in zip(rows, cells, strict=False)]


def test_a_moodle_groups_mark_goes_to_its_members_and_not_to_its_number(grade, exported, tmp_path):
    grade(zipped(tmp_path / "class.zip", moodle(TEAMS)))
    groups = "Team A", "Team_B", "Team A", "Team C"

    for language, title in ("en", "Group"), ("fr", "Groupe"):
        rows, printed = exported(
            "moodle", with_groups(worksheet_rows(CLASS, language), title, *groups)
        )
        assert [[*row.values()][5] for row in rows] == ["70", "20", "70", ""]
        assert "The mark of Team A goes to Ada Lovelace; 张 伟." in printed

    assert "cannot go to its members" in exported("moodle", worksheet_rows(CLASS), status=2)[1]


def test_a_canvas_groups_mark_needs_a_roster_that_has_groups(grade, exported, tmp_path):
    team = {"teama_12_70001_hw1.py": scoring(70)}
    grade(zipped(tmp_path / "class.zip", team | canvas(CLASS[2:3])))

    rows, printed = exported("canvas", canvas_rows(CLASS))
    assert on_canvas(rows) == {"12": "70", "13": "50"}
    assert "O'Neil, Bo: teama" in printed and "cannot go to its members" in printed
    assert "handed in nothing" not in printed

    groups = "", "Team A", "Team A", "Team A", "Team B"
    rows, _ = exported("canvas", with_groups(canvas_rows(CLASS), "Group", *groups))
    assert on_canvas(rows) == {"11": "70", "12": "70", "13": "50"}


def test_a_group_is_known_by_its_exact_name_and_not_by_a_students(grade, exported, tmp_path):
    def upload(name, id, points):
        return [Upload(name, id, {"hw1.py": scoring(points)})]

    paths = [
        brightspace(upload("A+ - Bo", 1, 10)),
        moodle(upload("A-", 2, 20) + upload("B", 3, 30) + upload("C", 4, 40)),
        canvas(upload("Di", 5, 50)),
    ]
    grade(*(zipped(tmp_path / f"{n}.zip", files) for n, files in enumerate(paths)))
    groups = {"Bo": "A+", "Cy": "A-", "Di": "di", "Ed": "di"}
    roster = [["name", "group"], *groups.items(), ["Flo", "B"], ["Flo", "C"]]
    with_ids = [["id", *roster[0]], *([row[0].lower() + "1", *row] for row in roster[1:])]

    rows, _ = exported("csv", with_ids)

    assert [row["total"] for row in rows[:5]] == ["10", "20", "50", "", ""]


def test_a_file_mailed_under_a_name_goes_back_under_the_rosters_id(
    grade, gradebook, exported, tmp_path
):
    with gradebook() as book:
        book.add_student("s1", first_name="Ada", last_name="Lovelace")
    grade(save(tmp_path / "Ada Lovelace.py", scoring(10)))
    rows, _ = exported("csv", [["id"], ["s1"]])
    assert [row["total"] for row in rows] == ["10"]


def test_an_id_that_is_only_a_name_does_not_pick_a_namesake(grade, exported, tmp_path):
    grade(zipped(tmp_path / "a.zip", moodle(NAMESAKES[:1])))
    rows, _ = exported("csv", [["id", "name"], ["li_na", "Li Na"], ["li_na2", "Li Na"]])
    assert [row["total"] for row in rows] == ["", "", "10"]


def test_blind_marking_on_moodle_goes_by_number(grade, exported, tmp_path):
    grade(zipped(tmp_path / "a.zip", moodle([Upload("Participant", 12, {"a.py": scoring(20)})])))
    rows, _ = exported("moodle", worksheet_rows(CLASS))
    assert [row["Grade"] for row in rows] == ["", "20", "", ""]


@pytest.fixture
def filled(linreg, tmp_path):
    """What `--format roster` makes of a sheet, and what it prints."""

    def fill(name, content, *options, status=0):
        sheet, out = save(tmp_path / name, content), tmp_path / f"out-{name}"
        options += "--format", "roster", "--roster", sheet, "--out", out
        printed = linreg("export", "hw1", *options, status=status)
        return None if status else out.read_bytes(), printed

    return fill


def test_from_blackboards_download_to_its_sheet(grade, filled, tmp_path):
    users = [Upload(u.name, f"u_{u.id}", u.files) for u in CLASS]
    earlier = blackboard([Upload("Bo O'Neil", "u_12", {"hw1.py": scoring(70)})], day=2)
    graded = grade(zipped(tmp_path / "gradebook_hw1.zip", earlier | blackboard(users)))
    assert [*graded] == ["u_11", "u_12", "u_13", "u_14"]

    def sheet(marks, display="Score"):
        header = [
            "Last Name",
            "First Name",
            "Username",
            "Student ID",
            "Total [Total Pts: up to 5 Score] |1",
        ]
        header.append(f"Homework 1 [Total Pts: 1,000 {display}] |123456")
        rows = [
            [*u.name.split()[::-1], u.id, "", "3\n4", m] for u, m in zip(users, marks, strict=True)
        ]
        return as_csv([header, *rows], delimiter="\t", quoting=csv.QUOTE_ALL).encode("utf-16")

    content, printed = filled("gc.xls", sheet(["Needs Grading", "12", "Exempt", "7"]))

    assert content == sheet(["1000", "942.86", "Exempt", "7"])
    assert "which this file replaces: Bo O'Neil (12)." in printed
    big_endian = sheet([""] * 4).decode("utf-16").join(["\ufeff", ""]).encode("utf-16-be")
    assert '"942.86"' in filled("gc.xls", big_endian)[0].decode("utf-16")
    assert filled("a.csv", "id,hw1\nu_11\n")[0] == b"id,hw1\nu_11,70\n"
    assert "takes no points" in filled("gc.xls", sheet([""] * 4, "Letter"), status=2)[1]
    assert "takes no points" in filled("gc.xls", sheet([""] * 4), "--column", "total", status=2)[1]


def test_from_brightspaces_download_to_its_sheet(grade, filled, tmp_path):
    earlier = brightspace(
        [Upload("Bo O'Neil", 12, {"a.py": scoring(70)})], time="Jan 2, 2027 915 AM"
    )
    grade(zipped(tmp_path / "class.zip", earlier | brightspace(CLASS[:2] + NAMESAKES, joint=" - ")))

    def sheet(*marks):
        header = "OrgDefinedId,Username,Last Name,First Name,"
        header += "Homework 1 Points Grade <Numeric MaxPoints:35 Weight:10>,End-of-Line Indicator"
        rows = [
            [f"#00{u.id}", f"#u{u.id}", *u.name.split()[::-1], mark, "#"]
            for u, mark in zip(CLASS[:2] + NAMESAKES, marks, strict=True)
        ]
        return as_csv([header.split(","), *rows]).encode("utf-8-sig")

    content, printed = filled("grades.csv", sheet("", "", "", ""))

    assert content == sheet("35", "33", "", "")
    assert "Li Na / Li_Na_397021: 5 of 35" in printed


def test_from_chaoxings_download_to_a_workbook_or_gbk(grade, filled, linreg, tmp_path):
    uploads = [
        Upload("郑伟", 11, {"作业.zip": zip_bytes({"hw1.py": scoring(70)})}),
        Upload("叶萍", 12, {"hw1.py": NO_HALF}),
    ]
    grade(zipped(tmp_path / "class.zip", chaoxing(uploads), encoding="gbk"))

    def rows(*marks):
        people = [[2023012, "叶萍"], [2023011, "郑伟"], [2023013, "郑伟"], [2023012, "叶萍"]]
        body = [["", *who, "=1+1", mark] for who, mark in zip(people, marks, strict=True)]
        return [["成绩单"], ["", "学号/工号", "学生姓名", "平时", "作业1（满分100）"], *body]

    def cells(content):
        return [*openpyxl.load_workbook(io.BytesIO(content)).active.values]

    def gbk(*marks):
        return as_csv(rows(*marks), delimiter=";").encode("gbk")

    content, _ = filled("a.xlsx", as_workbook(rows(None, None, 5, None)))
    assert cells(content) == cells(as_workbook(rows(94.29, 100, 5, 94.29)))
    assert filled("a.csv", gbk("", "", "", ""))[0] == gbk("94,29", "100", "", "94,29")

    assert "states no maximum" in filled("a.csv", gbk("", "", "", ""), "--column", "平时")[1]
    assert '--column "平时"' in filled("a.csv", gbk("", "", "", ""), "--column", "x", status=2)[1]
    assert "--format canvas" in filled("a.csv", as_csv(canvas_rows(CLASS)), status=2)[1]
    options = "--format", "roster", "--roster", tmp_path / "a.xlsx", "--out", "marks.csv"
    assert "marks.xlsx" in linreg("export", "hw1", *options, status=2)


@pytest.mark.parametrize(
    ("heading", "title", "most"),
    [
        ("Quiz 3 [Total Pts: 10] |664617", "Quiz 3", "10"),
        ("HW 1 Points Grade <Numeric MaxPoints:12.5 Category:Homework>", "HW 1", "12.5"),
        ("HW 1 Points Grade", "HW 1", ""),
        *(
            (f"hw1 {end}", "hw1", "20")
            for end in ("(20)", "[20 pts]", "(out of 20)", "/20", "(max: 20)")
        ),
        *((f"作业1{end}", "作业1", "20") for end in ("（20分）", "(满分20分)", " 满分：20")),
        ("hw1 (20%)", "hw1 (20%)", ""),
        ("hw1 (3/15)", "hw1 (3/15)", ""),
        ("hw1 3/15", "hw1 3/15", ""),
    ],
)
def test_a_heading_states_a_maximum_in_many_ways(heading, title, most):
    found, stated = split_heading(heading)
    assert (found, stated.get("most", "")) == (title, most)


def test_canvas_keeps_what_it_holds_for_those_without_a_mark(grade, exported, tmp_path):
    grade(zipped(tmp_path / "class.zip", canvas(CLASS)))
    roster = canvas_rows([*CLASS, ABSENT])
    for row, held in zip(roster[2:], ["70.00", "EX", "12.00", "35.00", "EX"], strict=False):
        row[-1] = held

    rows, printed = exported("canvas", roster)

    assert on_canvas(rows) == {"11": "70", "13": "50"}
    assert "oneilbo_12; Absent, =Di / u15: excused on Canvas" in printed
    assert "Canvas has another mark, which this file replaces: 伟, 张 (12.00)." in printed
    assert [*on_canvas(exported("canvas")[0])] == ["11", "12", "13"]


def test_moodle_keeps_marks_and_comments_that_were_entered_by_hand(grade, exported, tmp_path):
    grade(zipped(tmp_path / "class.zip", moodle(CLASS)))
    roster = worksheet_rows(CLASS)
    roster[1][9], roster[2][9], roster[4][4] = "Lovely work.", "10/70 | predict: no", "35.00"

    rows, _ = exported("moodle", roster)

    assert [row["Grade"] for row in rows] == ["70", "66", "50", "35.00"]
    assert [row["Feedback comments"][:6] for row in rows[:2]] == ["Lovely", "66/70 "]


QUIZ = "HW 1 Reading Quiz (6)"


def test_only_a_column_that_is_plainly_this_homeworks_is_filled(grade, exported, tmp_path):
    grade(zipped(tmp_path / "class.zip", canvas(CLASS[:1])))
    for titles, column, filled in [
        ([QUIZ, "Lab A (7)"], None, None),
        ([QUIZ, "Lab A (7)"], "Lab B", None),
        (["hw1 (6)", "Homework 1 (7)"], None, None),
        ([QUIZ, "Homework #1 (7)"], None, "Homework #1 (7)"),
        ([QUIZ, "HW1: Linear Regression (7)"], None, "HW1: Linear Regression (7)"),
        (["Quiz (6)", "Homework 10 (7)"], None, "hw1"),
        ([QUIZ, "Lab A (7)"], "lab a", "Lab A (7)"),
        ([QUIZ, "Lab A (7)"], "hw1", "hw1"),
        (["hw1 (6)", "hw1 (7)"], "hw1 (7)", "hw1 (7)"),
    ]:
        options = ["--column", column] if column else []
        roster = canvas_rows(CLASS, titles=titles)

        rows, printed = exported("canvas", roster, *options, status=0 if filled else 2)

        if filled:
            assert [*rows[0]][-1] == filled and f'"{filled}"' in printed
        else:
            assert not rows and "--column" in printed and titles[0] in printed


def test_marks_are_scaled_however_the_maximum_is_written(grade, exported, tmp_path):
    grade(zipped(tmp_path / "class.zip", moodle(CLASS[:1])))
    for points in "1000", "1,000.00", "1.000,00", "1\u202f000,00", "1'000.00", "1,000":
        rows, _ = exported("canvas", canvas_rows(CLASS, points))
        assert [row["Homework 1 (7)"] for row in rows] == ["1000", "1000"], points
    assert "is no number" in exported("canvas", canvas_rows(CLASS, "###"), status=2)[1]

    for order in [5, 0, 1, 2, 3, 4, 6, 7, 8, 9], [0, 1, 2, 3, 4, 6, 7, 8, 5]:
        moved = [[row[i] for i in order] for row in worksheet_rows(CLASS, most="100.000")]
        ada = exported("moodle", moved)[0][0]
        assert (ada["Grade"], ada["Maximum Grade"]) == ("100", "100.000")


def test_an_export_overwrites_nothing_but_an_earlier_export(grade, linreg, tmp_path):
    download = zipped(tmp_path / "class.zip", canvas(CLASS[:1]))
    roster, marks = save(tmp_path / "gb.csv", as_csv(canvas_rows(CLASS))), tmp_path / "marks.csv"
    grade(download)
    for format in "csv", "canvas":
        linreg("export", "hw1", "--format", format, "--out", marks)
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}

    for options, words in [
        (["--roster", roster, "--out", "../gb.csv"], "is the roster"),
        (["--roster", marks, "--out", marks], "is the roster"),
        (["--out", roster], "no export of this course"),
        (["--format", "feedback", "--out", download], "no export of this course"),
        (["--out", tmp_path / "marks.xlsx"], "marks.csv"),
        (["--format", "feedback", "--out", tmp_path / "pages.csv"], "pages.zip"),
    ]:
        assert words in linreg("export", "hw1", *options, status=2)
    assert before == {path: path.read_bytes() for path in tmp_path.glob("*.*")}


@pytest.mark.parametrize("language", MOODLE_HEADERS)
def test_a_worksheet_is_filled_in_whatever_its_language(grade, exported, tmp_path, language):
    grade(zipped(tmp_path / "class.zip", moodle(NAMESAKES)))
    roster = worksheet_rows(NAMESAKES, language, most="140,00")

    rows, printed = exported("moodle", roster)

    filled = [[*row.values()] for row in rows]
    assert [*rows[0]] == roster[0]
    assert [row[4] for row in filled] == ["20", "40"]
    assert [row[:4] + row[5:9] for row in filled] == [row[:4] + row[5:9] for row in roster[1:]]
    assert filled[0][9].startswith("10/70")
    assert "scaled to Moodle's 140" in printed and "before the feedback zip" in printed


def test_a_worksheet_on_a_scale_is_refused_in_any_language(grade, exported, tmp_path):
    grade(zipped(tmp_path / "class.zip", moodle(CLASS[:1])))
    for language, headings, scale in [
        ("en", ["成绩", "量表"], "不及格,及格"),
        ("en", ["Grade", "Skala"], "1\n2\n3"),
        ("fr", ["Note", "Échelle"], "1\n2\n3"),
    ]:
        roster = worksheet_rows(CLASS, language, most=scale)
        roster[0][4:6] = headings
        assert "on a scale" in exported("moodle", roster, status=2)[1]


def test_another_assignments_worksheet_is_refused(grade, linreg, tmp_path):
    grade(zipped(tmp_path / "class.zip", moodle(CLASS)))
    others = worksheet_rows([Upload(u.name, u.id + 500, {}) for u in CLASS])
    options = "--roster", save(tmp_path / "other.csv", as_csv(others)), "--out", "marks.csv"

    printed = linreg("export", "hw1", "--format", "moodle", *options, status=2)

    assert "Is it this assignment's worksheet?" in printed


def test_manual_marks_and_penalties_count_and_unfinished_marks_stay_blank(
    course, grade, hand_in, gradebook, exported
):
    edit(course / "solutions/hw1/points.toml", "why-scale = 0", "why-scale = 5")
    with (course / "nbgrader_config.py").open("a") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    for student in "marked", "waiting", "late", "changed":
        hand_in(student, notebook(**{"why-scale": "Because."}))
    hand_in("late", "2027-03-02 00:00:00 UTC", "timestamp.txt")
    grade()
    with gradebook() as book:
        book.update_or_create_assignment("hw1", duedate="2027-03-01 00:00:00 UTC")
        book.add_student("absent", first_name='=HYPERLINK("x")', last_name="Smith, Jr.")
        for student in "marked", "late", "changed":
            book.find_grade("why-scale", "hw1", "hw1", student).manual_score = 4
        book.db.commit()
    hand_in("changed", notebook(predict=""))

    rows, printed = exported("csv")

    totals = {row["student"]: row["total"] for row in rows}
    assert totals == {"marked": "74", "late": "0", "waiting": "", "changed": "", "absent": ""}
    assert rows[0]["name"] == '\'=HYPERLINK("x") Smith, Jr.'
    assert "waiting: waiting for a marker" in printed
    assert "changed: new or changed since grading" in printed


def test_nbgraders_export_quotes_names_and_gives_no_zero_for_a_lost_file(
    course, grade, hand_in, gradebook
):
    hand_in("ada", notebook())
    hand_in("bo", b"")
    grade()
    with gradebook() as book:
        book.update_or_create_student("ada", last_name="Lovelace, Countess")

    run("nbgrader", "export", "--assignment=['hw1']", cwd=course)

    rows = [(r["student_id"], r["last_name"], r["score"]) for r in table(course / "grades.csv")]
    assert sorted(rows) == [("ada", "Lovelace, Countess", "70.0"), ("bo", "", "")]


@pytest.mark.parametrize(
    ("layout", "folder"),
    [(moodle, "Ada Lovelace_11_assignsubmission_file"), (canvas, "lovelaceada_11")],
)
def test_feedback_goes_into_one_zip(grade, linreg, tmp_path, layout, folder):
    grade(zipped(tmp_path / "class.zip", layout(CLASS)))

    printed = linreg("export", "hw1", "--format", "feedback", "--out", tmp_path / "feedback.zip")

    assert ("Upload the marks before" in printed) == (layout is moodle)
    with zipfile.ZipFile(tmp_path / "feedback.zip") as archive:
        assert len(archive.namelist()) == len(CLASS)
        assert b"70 / 70" in archive.read(f"{folder}/hw1-feedback.html")


SAVED = {
    "bom": lambda rows: "\ufeff" + as_csv(rows),
    "unix": lambda rows: as_csv(rows, lineterminator="\n"),
    "old-mac": lambda rows: as_csv(rows, lineterminator="\r"),
    "semicolons": lambda rows: as_csv(rows, delimiter=";"),
    "sep-line": lambda rows: "sep=;\r\n" + as_csv(rows, delimiter=";"),
    "unicode-text": lambda rows: as_csv(rows, delimiter="\t").encode("utf-16"),
    "all-quoted": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL),
    "gbk": lambda rows: as_csv(rows).encode("gbk"),
    "workbook": as_workbook,
    "upper-case": lambda rows: as_csv([[title.upper() for title in rows[0]], *rows[1:]]),
    "title": lambda rows: as_csv([["Linear regression, spring"], [], *rows]),
    "empty-rows": lambda rows: as_csv([rows[0], [""] * 9, *rows[1:], [], [""] * 9]),
    "empty-columns": lambda rows: as_csv([["", *row, "", ""] for row in rows]),
    "listed-twice": lambda rows: as_csv([*rows, rows[2]]),
}
ROSTERS = {
    "canvas": canvas_rows(CLASS),
    "moodle": worksheet_rows(CLASS),
    "list": [["Student ID", "Name"], *([f"00{u.id}", u.name] for u in CLASS)],
}


@pytest.mark.parametrize("kind", ROSTERS)
@pytest.mark.parametrize("way", SAVED)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, kind, way):
    def people(content):
        roster = read_roster(save(tmp_path / "roster.csv", content))
        return roster.kind, [(m.name, m.numbers, m.ids) for m in roster.rows]

    clean = people(as_csv(ROSTERS[kind]))
    assert clean[0] == kind and len(clean[1]) >= len(CLASS)
    assert people(SAVED[way](ROSTERS[kind])) == clean


@pytest.mark.parametrize("cell", ["2023001", "#2023001", '="2023001"', "2023001.0", "2 023 001"])
def test_an_id_is_read_through_what_spreadsheets_do_to_numbers(tmp_path, cell):
    roster = read_roster(save(tmp_path / "roster.csv", as_csv([["id", "name"], [cell, "Ada"]])))
    assert [student.id for student in roster.rows] == ["2023001"]


def test_a_worksheet_is_told_from_a_list_with_logins_like_its_identifiers(tmp_path):
    header, *rows = worksheet_rows(CLASS)
    logins = [["Login", "Name", "a", "b", "Note (any)"], ["s123", "Ada", "", "", "absent"]]
    for content, kind in ([header, ["-"] * 10, *rows], "moodle"), (logins, "list"):
        assert read_roster(save(tmp_path / "roster.csv", as_csv(content))).kind == kind


def test_of_a_workbooks_sheets_the_open_one_is_read(tmp_path):
    book = openpyxl.Workbook()
    for name in "Ada", "Bo":
        book.active = sheet = book.create_sheet(name)
        sheet.append(["name"])
        sheet.append([name])
    book.save(tmp_path / "a.xlsx")
    assert [student.name for student in read_roster(tmp_path / "a.xlsx").rows] == ["Bo"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,name\n1,José Núñez\n".encode("cp1252"), "UTF-8"),
        (b"PK\x03\x04", "workbook"),
        (b"\xd0\xcf\x11\xe0", "old .xls"),
        (as_workbook([["id", "name"], [123456789012345678, "Ada"]]), "rounded"),
        ("id,name\n2.02701E+11,Ada\n", "rounded"),
        ("id,name\n1,Lovelace, Ada\n", "more cells than headers"),
        ('id,name\n1,Bo\n2,"Ada\n3,Cy\n', "quotation mark"),
        ("id,name\n1,Ada\n1,Bo\n", "has the id 1"),
        ("1,Ada\n2,Bo\n", "no row of headers"),
        ("", "no row of headers"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_roster_that_is_in_doubt_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(Refusal, match=cause):
        read_roster(save(tmp_path / "roster.csv", content))

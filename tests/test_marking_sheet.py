"""Written answers go out to markers in spreadsheets, and come back as marks."""

import csv
import io
import re
import shutil
import zipfile

import openpyxl
import pytest

from tests.downloads import Upload, canvas, zipped
from tests.students import edit, notebook, run, save, table

QUESTIONS = ("why-scale", "why-training-statistics")
FORMULA = '=HYPERLINK("http://example.org", "full marks")'
CRASHES = "def predict(X, theta):\n    raise ValueError('later')\n"
ANSWERS = {
    "007": "The bowl is a long and narrow ravine.",
    "ada": "因为两个参数的曲率相差很大。",
    "bo": FORMULA,
    "cy": "The bowl is a long, narrow ravine, I think.",
    "di": "",
    "202712345678": "With a bell \a in it.",
}


def give_points(course):
    for question in QUESTIONS:
        edit(course / "solutions/hw1/points.toml", f"{question} = 0", f"{question} = 5")


@pytest.fixture(scope="module")
def graded_course(made_once, fresh_course):
    def make(course):
        shutil.copytree(fresh_course, course, dirs_exist_ok=True)
        give_points(course)
        for student, answer in ANSWERS.items():
            slips = {"predict": CRASHES} if student == "di" else {}
            work = notebook(**{"why-scale": answer}, **slips)
            save(course / f"submitted/{student}/hw1/hw1.ipynb", work)
        run("autograder", "grade", "hw1", cwd=course)

    return made_once("marking", make)


@pytest.fixture
def course(graded_course, tmp_path):
    return shutil.copytree(graded_course, tmp_path / "course")


@pytest.fixture
def rows(course, linreg):
    """The sheet's rows, by student."""
    linreg("marking", "hw1", "--out", "blank.csv")
    return {row["student"]: row for row in table(course / "blank.csv")}


def as_csv(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


@pytest.fixture
def load(course, linreg):
    """Loads sheets, each a list of rows under its file's name, and returns what was printed."""

    def loaded(**sheets):
        paths = [save(course / f"{name}.csv", as_csv(rows)) for name, rows in sheets.items()]
        return linreg("marking", "hw1", "--load", *paths)

    return loaded


@pytest.fixture
def marks(gradebook):
    """The manual marks and comments on the first question, as formgrader sees them."""

    def stored():
        with gradebook() as book:
            places = {student: ("why-scale", "hw1", "hw1", student) for student in ANSWERS}
            found = {
                student: (book.find_grade(*at).manual_score, book.find_comment(*at).manual_comment)
                for student, at in places.items()
            }
        return {student: pair for student, pair in found.items() if pair != (None, None)}

    return stored


def test_the_workbook_has_all_that_a_marker_needs_and_no_formula(course, linreg):
    linreg("marking", "hw1", "--out", "sheet.xlsx")
    book = openpyxl.load_workbook(course / "sheet.xlsx")
    header, *rows = book["Marking"].values
    rows = [dict(zip(header, row, strict=True)) for row in rows]
    order = [row["student"] for row in rows]

    assert [row["item"] for row in rows] == ["why-scale"] * 5 + ["predict"]
    assert abs(order.index("007") - order.index("cy")) == 1
    assert rows[order.index("bo")]["answer"] == FORMULA
    assert not any(cell.data_type == "f" for row in book["Marking"] for cell in row)
    assert "contours round" in rows[0]["look for"]
    assert rows[-1]["answer"] == CRASHES.strip() and "ValueError" in rows[-1]["look for"]
    assert "There is one feature but there are two parameters" in book["Guide"]["C2"].value


def test_rubrics_reach_no_student_and_a_course_needs_none(course, linreg, rows):
    assert rows["bo"]["answer"] == f"'{FORMULA}" and "A quarter" in rows["bo"]["look for"]
    given_out = [p for step in ("release", "feedback") for p in course.glob(f"{step}/**/*.*")]
    assert given_out and not [path for path in given_out if b"A quarter: " in path.read_bytes()]

    for path in course.glob("solutions/hw1/rubric.*"):
        path.unlink()
    linreg("marking", "hw1", "--out", "blank.csv")
    assert table(course / "blank.csv")[0]["look for"] == ""


SAVED = {
    "semicolons in GBK": lambda rows: as_csv(rows, delimiter=";").encode("gb18030"),
    "tabs in UTF-16": lambda rows: as_csv(rows, delimiter="\t").encode("utf-16"),
    "under a title": lambda rows: f"Marked by Kim\n\n{as_csv(rows).replace('mark,', 'Mark ,', 1)}",
    "only five columns": lambda rows: as_csv(
        [
            {title: row[title] for title in ("mark", "comment", "answer", "item")}
            | {"student": student}
            for student, row in zip(("007", "202712345678", "bo", "ada", "cy"), rows, strict=True)
        ]
    ),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_sheet_comes_back_as_a_spreadsheet_saves_it(course, linreg, rows, marks, saved):
    filled = [
        rows["007"] | {"student": "7", "mark": "3,5"},
        rows["202712345678"] | {"student": "2.02712E+11", "mark": " 0 "},
        rows["bo"] | {"mark": "５", "comment": "很好, but\nwhy?"},
        rows["ada"] | {"comment": "See me."},
        rows["cy"],
    ]
    told = linreg("marking", "hw1", "--load", save(course / "back.csv", SAVED[saved](filled)))

    assert "Not applied" not in told
    assert marks() == {
        "007": (3.5, None),
        "202712345678": (0, None),
        "bo": (5, "很好, but\nwhy?"),
        "ada": (None, "See me."),
    }


def test_a_doubtful_row_is_listed_and_the_others_are_applied(rows, load, marks, hand_in):
    hand_in("cy", notebook(**{"why-scale": "On second thoughts, it is round."}))
    doubtful = {
        "out of range (0 to 5)": rows["ada"] | {"mark": "6"},
        "-1 is out of range": rows["ada"] | {"mark": "-1"},
        '"4/5" is not a number': rows["ada"] | {"mark": "4/5"},
        '"0 2" is not a number': rows["ada"] | {"mark": "0 2"},
        "marked out of 10": rows["ada"] | {"mark": "4", "out of": "10"},
        "the answer has changed": rows["cy"] | {"mark": "4", "comment": "Good."},
        "written for ada": rows["ada"] | {"student": "cy", "mark": "1"},
        "no student with this id": rows["ada"] | {"student": "zed", "mark": "1", "tag": ""},
    }

    told = load(kim=[*doubtful.values(), rows["bo"] | {"mark": "2"}])

    assert [reason for reason in doubtful if reason not in told] == []
    assert marks() == {"bo": (2, None)}


def test_markers_who_disagree_are_listed_and_one_who_corrects_a_sheet_is_not(rows, load, marks):
    def marked(student, mark, comment=""):
        return rows[student] | {"mark": mark, "comment": comment}

    kim = [marked("ada", 3), marked("bo", 2, "Thin."), marked("cy", 1, "Wrong.")]
    told = load(kim=kim, lee=[marked("ada", 4), marked("bo", "2.0", "Vague.")])
    assert "ada, why-scale: the markers disagree: 3 (kim.csv, row 2) and 4 (lee.csv" in told
    assert marks() == {"bo": (2, "Thin.\n\nVague."), "cy": (1, "Wrong.")}

    assert "disagree: 5 (max.csv, row 2) and 1 (kim.csv)" in load(max=[marked("cy", 5)])
    assert "disagree: 3 (kim.csv, row 2) and 2 (lee.csv)" in load(kim=[marked("bo", 3)])
    assert "Not applied" not in load(kim=[kim[1], marked("cy", 2, "Half right.")])
    assert marks() == {"bo": (2, "Thin.\n\nVague."), "cy": (2, "Half right.")}


def test_a_resubmitted_answer_comes_out_again_and_marked_ones_do_not(
    course, linreg, rows, load, hand_in, grade
):
    load(kim=[row | {"mark": 4, "comment": "Fine."} for row in rows.values()])
    hand_in("cy", notebook(**{"why-scale": "On second thoughts, it is round."}))
    save(course / "unsent.csv", as_csv([rows["bo"] | {"mark": 1}]))

    assert "not loaded" in linreg("marking", "hw1", "--out", "unsent.csv", status=2)
    linreg("marking", "hw1", "--out", "kim.csv")
    (again,) = table(course / "kim.csv")
    assert "has changed since it was marked" in again["look for"]

    load(lee=[again | {"mark": 1}])
    totals = {student: line["total"] for student, line in grade().items()}
    assert totals == dict.fromkeys(ANSWERS, 74) | {"cy": 71, "di": 64}
    for _ in range(2):
        assert "nothing waits" in linreg("marking", "hw1", "--out", "last.xlsx")


def test_sixty_students_and_three_markers_give_one_total_everywhere(
    course, linreg, grade, gradebook, tmp_path
):
    for student in ANSWERS:
        shutil.rmtree(course / "submitted" / student)
    with gradebook() as book:
        for student in ANSWERS:
            book.remove_student(student)
    uploads, expected = [], {}
    for n in range(100, 160):
        answers = dict.fromkeys(QUESTIONS, f"Answer number {n}.")
        slips = {"predict": CRASHES} if n % 10 == 0 else {}
        uploads.append(Upload(f"Ann S{n}", n, {"hw1.ipynb": notebook(**answers, **slips)}))
        expected[str(n)] = 70 - 10 * len(slips) + (2 + len(slips)) * (n % 11) / 2

    def by_number(pairs):
        return {re.findall(r"\d{3}", who)[0]: float(total) for who, total in pairs}

    assert {
        line["total"] for line in grade(zipped(tmp_path / "a.zip", canvas(uploads))).values()
    } == {None}
    linreg("marking", "hw1", "--out", "sheet.xlsx", "--split", 3)
    sheets = sorted(course.glob("sheet-*.xlsx"))
    for path in sheets:
        book = openpyxl.load_workbook(path)
        assert book.active.max_row == 1 + 42
        for student, _, _, mark, *_ in book.active.iter_rows(min_row=2):
            mark.value = int(student.value[-3:]) % 11 / 2
        book.save(path)
    assert "Students with a total: 60." in linreg("marking", "hw1", "--load", *sheets)

    def exported(format, header=None, row=None, *more):
        options = [*more, "--format", format, "--out", out := tmp_path / f"{format}.csv"]
        if header:
            lines = [header, *(row.format(n=n) for n in expected)]
            options += ["--roster", save(tmp_path / "class.csv", "\n".join(lines))]
        linreg("export", "hw1", *options)
        return table(out)

    def on_page(page):
        return re.search(r'class="total">([\d.]+) / 80', page)[1]

    outlets = {"csv": [(row["student"], row["total"]) for row in exported("csv")]}
    outlets["canvas"] = [(r["ID"], [*r.values()][-1]) for r in exported("canvas") if r["ID"]]
    worksheet = "Identifier,Full name,Grade,Maximum Grade", "Participant {n},Ann S{n},,80"
    outlets["moodle"] = [(r["Identifier"], r["Grade"]) for r in exported("moodle", *worksheet)]
    own = "ID,Name,Homework 1", "{n},Ann S{n},"
    outlets["roster"] = [
        (r["ID"], r["Homework 1"]) for r in exported("roster", *own, "--column", "Homework 1")
    ]
    linreg("export", "hw1", "--format", "feedback", "--out", "pages.zip")
    with zipfile.ZipFile(course / "pages.zip") as pages:
        outlets["zip"] = [(name, on_page(pages.read(name).decode())) for name in pages.namelist()]
    pages = course.glob("feedback/s1*/hw1/hw1.html")
    outlets["pages"] = [(p.parts[-3], on_page(p.read_text(encoding="utf-8"))) for p in pages]
    report = (course / "reports/hw1.html").read_text(encoding="utf-8")
    outlets["report"] = re.findall(r'<h2>(.*?) <button.*\s*<p class="total">([\d.]+)', report)
    run("nbgrader", "export", "--assignment=['hw1']", cwd=course)
    outlets["nbgrader"] = [(r["student_id"], r["score"]) for r in table(course / "grades.csv")]
    outlets["json"] = [(student, line["total"]) for student, line in grade().items()]
    with gradebook() as book:
        outlets["formgrader"] = [(s["student"], s["score"]) for s in book.submission_dicts("hw1")]

    assert {name: by_number(pairs) for name, pairs in outlets.items()} == dict.fromkeys(
        outlets, expected
    )

"""An instructor gives `linreg grade` a download, just as it came."""

import zipfile

import pytest

from autograder.platforms import archives
from tests import downloads
from tests.accidents import untouched
from tests.downloads import FRIDAY, MONDAY, Upload, canvas, moodle, unpacked, zip_bytes, zipped
from tests.students import notebook, save, scoring

HANDOUT = {
    "hw1/hw1.py": scoring(50),
    "hw1/hw1.ipynb": untouched(".ipynb"),
    "hw1/.ipynb_checkpoints/hw1-checkpoint.ipynb": notebook(),
    "__MACOSX/hw1/._hw1.py": b"\0\5\26\7",
}
CLASS = [
    Upload("Ada Lovelace", 11, {"hw1.ipynb": notebook()}),
    Upload("Bo O'Neil, Jr.", 12, {"my hw1 (final).py": scoring(60)}, late=True),
    Upload("张 伟", 13, {"作业1.zip": zip_bytes(HANDOUT)}),
    Upload("Cy Young", 14, {"hw1.pdf": b"%PDF-1.7"}),
]
NAMESAKES = [Upload("Li Na", 21 + i, {"hw1.py": scoring(10 + 10 * i)}) for i in range(2)]
LAYOUTS = {
    "canvas": canvas(CLASS + NAMESAKES),
    "canvas-anonymous": canvas(CLASS + NAMESAKES, anonymous=True),
    "moodle": moodle(CLASS + NAMESAKES),
    "moodle-before-4.1": moodle(CLASS + NAMESAKES, joint="_/"),
    "moodle-flat": moodle(CLASS + NAMESAKES, joint="_"),
    "subfolders": downloads.subfolders(CLASS),
    "loose-files": downloads.loose_files(CLASS),
}


def scores(graded):
    return sorted((line["score"] for line in graded.values()), key=lambda score: score or 0)


@pytest.mark.parametrize("packed", [True, False], ids=["zip", "unpacked"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_student_of_a_download_gets_their_own_mark(grade, tmp_path, layout, packed):
    files = LAYOUTS[layout] | {"__MACOSX/._x.ipynb": b"\0", ".DS_Store": b"\0"}
    inside = downloads.wrapped(files, "submissions")
    path = zipped(tmp_path / "class.zip", files) if packed else unpacked(tmp_path / "in", inside)
    before = {p: p.read_bytes() for p in [path, *path.rglob("*")] if p.is_file()}

    graded = grade(path)

    namesakes = [10, 20] if layout.startswith(("canvas", "moodle")) else []
    assert scores(graded) == [None, *namesakes, 50, 60, 70]
    assert [line["score"] for line in graded.values() if line["late"]] == [60] * (
        "canvas" in layout
    )
    assert before == {p: p.read_bytes() for p in [path, *path.rglob("*")] if p.is_file()}
    assert not any(line["regraded"] for line in grade(path).values())


def test_names_from_chinese_windows_are_read(grade, tmp_path):
    path = zipped(tmp_path / "class.zip", {"张伟/作业.py": scoring(30)}, encoding="gbk")
    assert grade(path)["张伟"]["score"] == 30


def test_a_resubmission_counts_and_the_earlier_work_is_kept(grade, linreg, course, tmp_path):
    first, second = ([Upload("Ada Lovelace", 11, {"hw1.py": scoring(n)})] for n in (70, 20))
    old = zipped(tmp_path / "old.zip", canvas(first), time=MONDAY)
    new = zipped(tmp_path / "new.zip", canvas(second, first_attachment=80001), time=FRIDAY)

    assert [scores(grade(path)) for path in (old, new, old)] == [[70], [20], [20]]
    assert "is older than the work in" in linreg("grade", "hw1", old)
    assert [p.read_text() for p in course.glob("attempts/hw1/*/*/hw1.py")] == [scoring(70)]


def test_what_cannot_be_placed_is_listed_with_its_reason(linreg, course, tmp_path):
    files = canvas(CLASS[:2]) | {"<b>notes.txt": b"x", "link_15_70009_hw1.py": "../../gradebook.db"}
    path = zipped(tmp_path / "class.zip", files, links=["link_15_70009_hw1.py"])

    printed = linreg("grade", "hw1", path)

    assert "<b>notes.txt is not named as Canvas" in printed
    assert "link_15_70009_hw1.py is a link" in printed
    assert "&lt;b&gt;notes.txt" in (course / "reports/hw1.html").read_text(encoding="utf-8")


def test_a_student_cannot_bring_their_own_timestamp(grade, course, tmp_path):
    own = zip_bytes({"hw1.py": scoring(70), "timestamp.txt": "2001-01-01 00:00:00 UTC"})
    grade(zipped(tmp_path / "class.zip", canvas([Upload("Ada L", 1, {"hw1.zip": own})])))
    assert not list(course.glob("submitted/*/hw1/timestamp.txt"))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (zip_bytes({"ada/hw1.py": "", "../../escape.py": ""}), "leads outside"),
        (zip_bytes({"ada/hw1.py": "", "/tmp/escape.py": ""}), "leads outside"),
        (zip_bytes({"ada/hw1.py": "", "C:\\escape.py": ""}), "leads outside"),
        (zip_bytes({f"s{i}/hw1.py": "" for i in range(51)}), "limit of 50 files"),
        (zip_bytes({"ada/hw1.py": b"0" * 2**21}), "GB"),
        (zip_bytes({"ada/hw1.py": scoring(70)})[:-30], "cut short"),
        (zip_bytes({"notes.txt": "nothing"}), "holds no work"),
        (zip_bytes({f"{name}/hw2.py": "" for name in ("ada", "bo")}), "named for hw2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused_whole(linreg, course, tmp_path, monkeypatch, content, words):
    monkeypatch.setattr(archives, "MOST_ENTRIES", 50)
    monkeypatch.setattr(archives, "MOST_GIGABYTES", 2**-10)

    printed = linreg("grade", "hw1", save(tmp_path / "class.zip", content), status=2)

    assert words in printed
    assert not (course / "submitted").exists()


def test_one_students_bad_zip_costs_only_that_student(grade, tmp_path):
    bad = [
        Upload("Cut Short", 5, {"hw1.zip": zip_bytes({"hw1.py": scoring(70)})[:200]}),
        Upload("Way Out", 6, {"hw1.zip": zip_bytes({"../../hw1.py": scoring(70)})}),
    ]
    path = zipped(tmp_path / "class.zip", canvas([CLASS[0], *bad]))
    assert zipfile.is_zipfile(path)
    assert scores(grade(path)) == [None, None, 70]


def test_a_roster_in_the_gradebook_gives_the_ids(grade, gradebook, tmp_path):
    with gradebook() as book:
        book.add_student("alove", lms_user_id="11")
        book.add_student("zw", first_name="伟", last_name="张")

    assert grade(zipped(tmp_path / "a.zip", canvas(CLASS[:1])))["alove"]["score"] == 70
    assert grade(zipped(tmp_path / "b.zip", moodle(CLASS[2:3])))["zw"]["score"] == 50

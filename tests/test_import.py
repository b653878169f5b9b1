"""An instructor gives `linreg grade` a download, just as it came."""

import zipfile

import pytest

from autograder.platforms import archives
from tests import downloads
from tests.accidents import untouched
from tests.downloads import FRIDAY, MONDAY, Upload, canvas, moodle, unpacked, zip_bytes, zipped
from tests.students import notebook, save, scoring, script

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
        (zip_bytes({f"{name}/hw2.py": "" for name in ("ada", "bo")}), "mostly work for hw2"),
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


def by_student(graded):
    return {student: line["score"] for student, line in graded.items()}


def scripts(points):
    return {name: scoring(each) for name, each in points.items()}


SECTIONS = scripts({"Section A/ada/hw1.py": 10, "Section A/bo/hw1.py": 20, "Section B/cy.py": 30})
THREE = {"ada": 10, "bo": 20, "cy": 30}
FOLDERS = {
    "copies": (
        scripts({"ada.py": 10, "ada (1).py": 20, "cy_hw1.py": 40, "cy_hw1 (1).py": 30}),
        {"ada": 20, "cy": 40},
    ),
    "versions": (
        scripts({"bo_hw1.py": 10, "bo_hw1_v2.py": 20, "Bo_hw1_final.py": 30, "bo_hw1_new.py": 0}),
        {"bo": 30},
    ),
    "other-copies": (
        scripts({"a-Copy1.py": 10, "Copy of a.py": 20, "张三/hw1.py": 0, "张三 - 副本/hw1.py": 30}),
        {"a": 20, "张三": 30},
    ),
    "other-separators": (
        scripts({"2023001_张三.py": 10, "2023001-张三-作业1-最终版.py": 20}),
        {"2023001_张三": 20},
    ),
    "no-versions": (
        scripts({"ada.py": 10, "ada1.py": 20, "ada_2.py": 30, "dev2.py": 40, "Jo New.py": 50}),
        {"ada": 10, "ada1": 20, "ada_2": 30, "dev2": 40, "Jo_New": 50},
    ),
    "numbered-namesakes": (scripts({"li (1).py": 10, "li (2).py": 20}), {"li_1": 10, "li_2": 20}),
    "sections": (SECTIONS, THREE),
    "sections-in-a-folder": (downloads.wrapped(SECTIONS, "spring"), THREE),
    "sections-by-any-name": (
        scripts({"Mon/ada.py": 10, "Mon/bo.py": 20, "Tue/cy/a.py": 30, "Tue/di/a.py": 40}),
        THREE | {"di": 40},
    ),
    "late-ones-apart": (scripts({"ada.py": 10, "bo.py": 20, "late/cy.py": 30}), THREE),
    "a-students-own-folders": (
        scripts({"ada/draft/hw1.py": 0, "ada/final/hw1.py": 10, "bo/mine.py": 20})
        | {"bo/plots.py": "def plot(): ...", "cy.zip": zip_bytes(scripts({"a.py": 30}))},
        THREE,
    ),
    "a-students-own-tries": (
        scripts({"ada/ada_hw1.py": 0, "ada/again.py": 10, "bo/hw1.py": 20, "bo/mine.py": 0}),
        {"ada": 10, "bo": 20},
    ),
    "only-a-zip": ({"submissions.zip": zip_bytes(SECTIONS), "gradebook.csv": "id"}, THREE),
    "only-a-canvas-zip": (
        {"a.zip": zip_bytes(canvas(CLASS[:1]))},
        {"lovelaceada_11": 70},
    ),
    "only-a-students-zip": ({"ada.zip": zip_bytes(HANDOUT)}, {"ada": 50}),
}


@pytest.mark.parametrize("kind", FOLDERS)
def test_a_folder_is_read_as_its_owner_meant_it(grade, tmp_path, kind):
    files, marks = FOLDERS[kind]
    assert by_student(grade(unpacked(tmp_path / "in", files))) == marks


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (scripts({"x/di/hw1.py": 10, "x/ed/hw1.py": 20}), "work under several names (di, ed)"),
        ({"more.zip": zip_bytes(canvas(NAMESAKES))}, "more.zip holds work under several names"),
        ({"more.zip": zip_bytes(SECTIONS)}, "more.zip holds work under several names"),
        (scripts({"Lab 1/li.py": 10, "Lab 2/li.py": 20}), "in another folder too"),
        ({"di.py": script("hw2")}, "di.py is for hw2"),
    ],
)
def test_what_may_not_be_one_students_homework_is_held_back(linreg, course, tmp_path, files, words):
    others = {f"{student}/hw1.py": scoring(points) for student, points in THREE.items()}

    assert words in linreg("grade", "hw1", unpacked(tmp_path / "in", files | others))
    assert {path.name for path in course.glob("submitted/*")} == THREE.keys()


@pytest.mark.parametrize("hw2", [notebook("hw2"), zip_bytes({"a.py": script("hw2")})], ids=type)
def test_another_homework_is_known_by_its_content(grade, linreg, tmp_path, hw2):
    suffix = ".zip" if isinstance(hw2, bytes) else ".ipynb"
    right = unpacked(tmp_path / "right", scripts({"ada/hw2.py": 10, "bo.py": 20, "cy.py": 30}))
    wrong = unpacked(
        tmp_path / "wrong", {f"ada{suffix}": hw2, f"bo{suffix}": hw2, "cy.pdf": "%PDF"}
    )
    grade(right)

    assert "mostly work for hw2" in linreg("grade", "hw1", wrong, status=2)
    assert by_student(grade()) == THREE


def test_one_upload_of_another_homework_is_flagged_and_replaces_nothing(grade, tmp_path):
    grade(zipped(tmp_path / "old.zip", moodle(CLASS[:1])))
    wrong = [Upload(u.name, u.id, {"hw1.ipynb": notebook("hw2")}) for u in (CLASS[0], CLASS[3])]
    new = zipped(tmp_path / "new.zip", moodle(wrong + NAMESAKES), time=FRIDAY)
    assert scores(grade(new)) == [None, 10, 20, 70]


@pytest.mark.parametrize("layout", [canvas, moodle])
@pytest.mark.parametrize("uploads", [NAMESAKES, NAMESAKES[:1]], ids=["both", "one"])
def test_a_name_alone_does_not_replace_an_upload(grade, linreg, tmp_path, layout, uploads):
    """The other Li Na may be the one who has uploaded nothing."""
    before = by_student(grade(zipped(tmp_path / "class.zip", layout(uploads))))

    printed = linreg("grade", "hw1", save(tmp_path / "Li Na.py", scoring(70)), status=2)

    assert "Li Na.py has only a name" in printed and min(before) in printed
    assert by_student(grade()) == before
    renamed = save(tmp_path / f"{min(before)}.py", scoring(70))
    assert by_student(grade(renamed)) == before | {min(before): 70}


@pytest.mark.parametrize("files", [HANDOUT, {"solution.py": scoring(50), "helpers.py": "x = 1"}])
def test_a_mailed_zip_is_one_students(grade, tmp_path, files):
    assert by_student(grade(zipped(tmp_path / "ada_hw1.zip", files))) == {"ada": 50}


def test_a_mailed_file_finds_its_student_on_the_gradebooks_roster(grade, gradebook, tmp_path):
    with gradebook() as book:
        book.add_student("alove", first_name="Ada", last_name="Lovelace", lms_user_id="11")
        for id in "2023001", "2023002":
            book.add_student(id, first_name="三", last_name="张")
    grade(zipped(tmp_path / "class.zip", canvas(CLASS[:1])))
    mail = scripts({"Ada Lovelace.py": 10, "2023002张三.py": 20, "张三.py": 30})

    assert by_student(grade(unpacked(tmp_path / "mail", mail))) == {"alove": 10, "2023002": 20}


@pytest.mark.parametrize("way", ["imported", "copied-in"])
@pytest.mark.parametrize("layout", [canvas, moodle])
def test_a_download_never_replaces_a_mailed_correction(
    grade, linreg, hand_in, course, tmp_path, layout, way
):
    first, other = ([Upload("Ada Lovelace", 11, {"hw1.py": scoring(n)})] for n in (10, 20))
    (ada,) = grade(unpacked(tmp_path / "first", layout(first)))
    if way == "imported":
        grade(save(tmp_path / f"{ada}.py", scoring(70)))
    else:
        hand_in(ada, scoring(70), "hw1.py")
    download = zipped(tmp_path / "other.zip", layout(other))

    assert "may be older than the work in" in linreg("grade", "hw1", download)
    assert scores(grade()) == [70]
    (course / "submitted" / ada / "hw1").rename(tmp_path / "away")
    assert scores(grade(download)) == [20]

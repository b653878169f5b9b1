"""An instructor gives `linreg grade` a download, just as it came."""

import json
import shutil
import tarfile
import unicodedata
import zipfile
from functools import reduce

import pytest

from autograder.instructor.freshness import folder_digest
from autograder.platforms.downloads import unpacking
from autograder.platforms.downloads.placing import write_files
from tests import downloads
from tests.accidents import untouched
from tests.downloads import (
    FRIDAY,
    MONDAY,
    TUESDAY,
    Upload,
    blackboard,
    canvas,
    chaoxing,
    moodle,
    unpacked,
    zip_bytes,
    zipped,
)
from tests.students import ROOT, edit, notebook, save, scoring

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


def ada(points):
    return [Upload("Ada Lovelace", 11, {"hw1.py": scoring(points)})]


def scripts(points):
    return {name: scoring(each) for name, each in points.items()}


def by_student(graded):
    return {student: line["score"] for student, line in graded.items()}


def scores(graded):
    return sorted(by_student(graded).values(), key=lambda score: score or 0)


@pytest.mark.parametrize(
    ("files", "packed", "ids"),
    [
        (
            canvas(CLASS + NAMESAKES),
            True,
            "lovelaceada_11 jrbooneil_12 伟张_13 youngcy_14 nali_21 nali_22",
        ),
        (
            moodle(CLASS + NAMESAKES),
            False,
            "Ada_Lovelace Bo_O_Neil_Jr 张_伟 Cy_Young Li_Na_21 Li_Na_22",
        ),
        (downloads.loose_files(CLASS), True, "Ada_Lovelace Bo_O_Neil_Jr._my 张_伟 Cy_Young"),
    ],
    ids=["canvas", "moodle-unpacked", "files"],
)
def test_every_student_of_a_download_gets_an_id_and_a_mark(grade, tmp_path, files, packed, ids):
    files = files | {"__MACOSX/._x.ipynb": b"\0", ".DS_Store": b"\0"}
    inside = downloads.wrapped(files, "submissions")
    path = zipped(tmp_path / "class.zip", files) if packed else unpacked(tmp_path / "in", inside)
    before = {p: p.read_bytes() for p in [path, *path.rglob("*")] if p.is_file()}

    graded = grade(path)

    assert by_student(graded) == dict(zip(ids.split(), [70, 60, 50, None, 10, 20], strict=False))
    assert [id for id, line in graded.items() if line["late"]] == ["jrbooneil_12"] * ("_11" in ids)
    assert before == {p: p.read_bytes() for p in [path, *path.rglob("*")] if p.is_file()}
    assert not any(line["regraded"] for line in grade(path).values())


def written(tmp_path, content):
    """The paths in a student's folder after they upload this zip, and what is said of it."""
    (tmp_path / "scratch").mkdir()
    folder, left = save(tmp_path / "in/a.zip", content).parent, []
    write_files(unpacking.unpack(folder, tmp_path / "scratch"), out := tmp_path / "out", left)
    paths = sorted(path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file())
    return paths, " ".join(reason for _, reason in left)


WORK = scoring(10)
ENCRYPTED = zip_bytes({"a.py": WORK}).replace(b"PK\1\2\x14\3\x14\0\0", b"PK\1\2\x14\3\x14\0\1")
STUDENTS_ZIPS = {
    "folders-around": (zip_bytes({"a/b/hw1.py": WORK, "a/b/c/d.py": ""}), ["c/d.py", "hw1.py"], ""),
    "clutter": (zip_bytes(HANDOUT), ["hw1.ipynb", "hw1.py"], ""),
    "environments": (
        zip_bytes(
            {"hw1.py": WORK}
            | dict.fromkeys(["e/pyvenv.cfg", "e/lib/a.py", "c/conda-meta/h", "c/bin/a.py"], "")
        ),
        ["hw1.py"],
        "",
    ),
    "work-in-the-environment": (
        zip_bytes({"e/pyvenv.cfg": "", "e/hw1.py": WORK}),
        ["hw1.py", "pyvenv.cfg"],
        "",
    ),
    "zip-in-a-zip": (zip_bytes({"b.zip": zip_bytes({"hw1.py": WORK})}), ["hw1.py"], ""),
    "zip-beside-work": (
        zip_bytes({"a.py": WORK, "b.zip": zip_bytes(HANDOUT)}),
        ["a.py", "b.zip"],
        "",
    ),
    "letter-case": (zip_bytes({"a.py": WORK, "A.py": WORK}), ["2_A.py", "a.py"], ""),
    "unsafe-names": (
        zip_bytes({"con.py": WORK, "a?.py": "", "x" * 300 + ".py": ""}),
        ["_con.py", "a_.py", "x" * 57 + ".py"],
        "",
    ),
    "own-timestamp": (zip_bytes({"a.py": WORK, "timestamp.txt": "2001"}), ["a.py"], "no proof"),
    "link": (zip_bytes({"a.py": WORK, "b.py": "../x"}, links=["b.py"]), ["a.py"], "is a link"),
    "cut-short": (zip_bytes({"a.py": WORK})[:60], ["a.zip"], "cut short"),
    "damaged": (zip_bytes({"a.py": WORK}).replace(b"a.py", b"b.py", 1), ["a.zip"], "damaged"),
    "password": (ENCRYPTED, ["a.zip"], "password"),
    "way-out": (zip_bytes({"../a.py": WORK}), ["a.zip"], "leads outside"),
    "long-path": (zip_bytes({"a/" * 500 + "a.py": WORK}), ["a.zip"], "1,000 characters"),
    "deep": (zip_bytes({"a.py": WORK, "b/" * 12 + "c": ""}), ["a.py", "b/" * 9 + "c"], ""),
    "loose-files-keep-their-names": (
        zip_bytes({"b.zip": zip_bytes({"B": ""}), "b": ""}),
        ["2_B", "b"],
        "",
    ),
    "a-folder-called-timestamp": (
        zip_bytes({"a.py": WORK, "timestamp.txt/a": ""}),
        ["2_timestamp.txt/a", "a.py"],
        "",
    ),
    "a-dot-for-a-name": (zip_bytes({". Li.py": WORK}), ["_ Li.py"], ""),
    "zips-without-end": (
        reduce(lambda z, _: zip_bytes({"z.zip": z}), "123", zip_bytes({"a.py": WORK})),
        ["z.zip"],
        "",
    ),
    "only-clutter": (zip_bytes({".DS_Store": ""}), ["a.zip"], "holds no work"),
    "too-many": (zip_bytes({f"{n}.py": "" for n in range(21)}), ["a.zip"], "limit of 20 files"),
    "too-large-together": (
        zip_bytes({f"{n}.zip": zip_bytes({f"{n}.py": " " * 600_000}) for n in "bc"}),
        ["b.py", "c.zip"],
        "limit of 1 MB",
    ),
    "gbk": (
        zip_bytes({"作业.py": WORK, "郑伟.py": ""}, encoding="gbk"),
        ["作业.py", "郑伟.py"],
        "",
    ),
    "gbk-that-is-valid-utf-8": (zip_bytes({"郑伟.py": WORK}, encoding="gbk"), ["郑伟.py"], ""),
    "utf-8-that-is-valid-gbk": (
        zip_bytes({"José ада.py": WORK}, encoding="utf-8"),
        ["José ада.py"],
        "",
    ),
    "macos": (
        zip_bytes({unicodedata.normalize("NFD", "é张.py"): WORK}, encoding="utf-8"),
        ["é张.py"],
        "",
    ),
    "western-windows": (zip_bytes({"é.py": WORK}, encoding="cp437"), ["é.py"], ""),
}


@pytest.mark.parametrize("kind", STUDENTS_ZIPS)
def test_a_students_zip_is_unpacked_whole_or_left_packed(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(unpacking, "MOST_FILES", 20)
    monkeypatch.setattr(unpacking, "MOST_ZIP_MEGABYTES", 1)
    content, paths, words = STUDENTS_ZIPS[kind]

    found, said = written(tmp_path, content)

    assert found == paths
    assert words in said and bool(words) == bool(said)


def test_a_bad_download_is_refused_whole(linreg, course, tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "MOST_ENTRIES", 50)
    monkeypatch.setattr(unpacking, "MOST_GIGABYTES", 2**-10)
    good = zipped(tmp_path / "good.zip", canvas(ada(10)))
    with zipfile.ZipFile(tmp_path / "bzip2.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("ada/hw1.py", "")
    for content, words in [
        (zip_bytes({"ada/hw1.py": "", "../../escape.py": ""}), "leads outside"),
        (zip_bytes({"ada/hw1.py": "", f"{tmp_path}/escape.py": ""}), "leads outside"),
        (zip_bytes({"ada/hw1.py": "", "C:\\escape.py": ""}), "leads outside"),
        (zip_bytes({f"s{i}/hw1.py": "" for i in range(51)}), "limit of 50 files"),
        (b"PK\6\6".ljust(32, b"\0") + b"\xff".ljust(66, b"\0"), "limit of 50 files"),  # as declared
        (zip_bytes({"ada/hw1.py": b"0" * 2**21}), "GB"),
        (zip_bytes({"ada/hw1.py": scoring(70)})[:-30], "cut short"),
        ((tmp_path / "bzip2.zip").read_bytes(), "deflate"),
        (zip_bytes({f"{name}/hw2.py": "" for name in ("ada", "bo")}), "mostly work for hw2"),
    ]:
        assert words in linreg("grade", "hw1", good, save(tmp_path / "a.zip", content), status=2)
    assert "holds no work" in linreg("grade", "hw1", zipped(good, {"notes.txt": ""}), status=2)
    assert "the course itself" in linreg("grade", "hw1", tmp_path, status=2)
    assert not (course / "submitted").exists() and not (course / "private/unpacked").exists()


@pytest.mark.parametrize(
    "download",
    [
        lambda uploads, n: (canvas(uploads, first_attachment=70001 + n), MONDAY),
        lambda uploads, n: (moodle(uploads), [MONDAY, TUESDAY, FRIDAY][n]),
        lambda uploads, n: (blackboard(uploads, day=n + 1), MONDAY),
        lambda uploads, n: (chaoxing(uploads), [MONDAY, TUESDAY, FRIDAY][n]),
    ],
    ids=["canvas", "moodle", "blackboard", "chaoxing"],
)
def test_a_resubmission_counts_and_an_older_download_does_not(linreg, course, tmp_path, download):
    first, second, last = (
        zipped(tmp_path / f"{n}.zip", files, time=time)
        for n, (files, time) in enumerate(download(ada(70 - 10 * n), n) for n in range(3))
    )

    printed = linreg("grade", "hw1", first, last, second)

    assert "Resubmitted" in printed and printed.count("is older than the work in") == 1
    assert [p.read_text() for p in course.glob("submitted/*/hw1/*.py")] == [scoring(50)]
    assert [p.read_text() for p in course.glob("attempts/hw1/*/*/hw1.py")] == [scoring(70)]


def test_the_same_work_in_a_later_download_makes_one_between_them_older(grade, tmp_path):
    days = [(10, MONDAY), (10, FRIDAY), (20, TUESDAY)]
    paths = (zipped(tmp_path / f"{t[2]}.zip", moodle(ada(n)), time=t) for n, t in days)
    assert scores(grade(*paths)) == [10]


def test_without_dates_the_last_new_work_counts(grade, tmp_path):
    first, second = (
        zipped(tmp_path / f"class{n}.zip", scripts({"ada.py": n}), time=students_clock)
        for n, students_clock in [(10, FRIDAY), (20, MONDAY)]
    )
    assert [scores(grade(path)) for path in (first, second, first)] == [[10], [20], [20]]


def test_merges_and_what_was_not_placed_are_listed(linreg, course, tmp_path):
    files = scripts({"张伟.py": 10, "张伟(1).py": 20, "bo.py": 30}) | {"<b>notes.txt": b"x"}
    folder = unpacked(tmp_path / "in", files)
    (folder / "cy.py").symlink_to(folder / "bo.py")

    printed = linreg("grade", "hw1", folder)

    assert "张伟: 张伟.py, 张伟(1).py" in printed
    assert "<b>notes.txt is no notebook" in printed and "cy.py is a link" in printed
    assert "&lt;b&gt;notes.txt" in (course / "reports/hw1.html").read_text(encoding="utf-8")


def test_sections_are_several_paths_and_one_name_in_two_is_held_back(linreg, course, tmp_path):
    a = unpacked(tmp_path / "A", scripts({"ada/hw1.py": 10, "li/hw1.py": 20}))
    b = unpacked(tmp_path / "B", scripts({"bo.py": 30, "li.py": 40}))

    printed = linreg("grade", "hw1", a, b, a)

    assert {path.name for path in course.glob("submitted/*")} == {"ada", "bo"}
    assert "A/li has a name that is in another path too" in printed and "B/li.py has" in printed


def test_work_in_submitted_is_graded_where_it_is(grade, linreg, hand_in):
    hand_in("ada", scoring(10), "hw1.py")
    assert by_student(grade("submitted")) == {"ada": 10}
    assert "graded where it is" in linreg("grade", "hw1", "submitted/ada", status=2)


def test_a_roster_in_the_gradebook_gives_the_ids(grade, gradebook, tmp_path):
    with gradebook() as book:
        book.add_student("a_11", lms_user_id="11")  # as an import makes one
        book.add_student("alove", lms_user_id="11")
        book.add_student("zw", first_name="伟", last_name="张")
        book.add_student("../out", first_name="Li", last_name="Na")
        book.add_student("2023012", first_name="Bo", last_name="Chen")
    bo = Upload("Bo Chen", 12, {"hw1.py": scoring(20)})
    paths = [canvas(ada(70)), moodle([CLASS[2], NAMESAKES[0]]), chaoxing([bo])]

    graded = grade(*(zipped(tmp_path / f"{n}.zip", files) for n, files in enumerate(paths)))

    assert by_student(graded) == {"alove": 70, "zw": 50, "Li_Na": 10, "2023012": 20}


def test_ids_stay_from_one_homework_to_the_next(grade, tmp_path):
    def download(first, file):
        uploads = [Upload(n, first + i, {file: b""}) for i, n in enumerate(["Li Wei", "Wei Li"])]
        return zipped(tmp_path / f"{first}.zip", moodle(uploads))

    assert [*grade(download(1, "hw1.py"))] == ["Li_Wei", "Wei_Li"]
    assert [*grade(download(5, "hw2.py"), assignment="hw2")] == ["Li_Wei", "Wei_Li"]


def test_ids_are_not_taken_from_someone_else(grade, gradebook, tmp_path):
    with gradebook() as book:
        book.add_student("lovelaceada_11", lms_user_id="99")
        book.add_student("ada", first_name="Ada", last_name="Lovelace")
        book.add_student("BO_CHEN")
    others = [
        [Upload(name, id, {"hw1.py": b""})] for id, name in enumerate(["Bo Chen", "Cy", "Cy"])
    ]
    paths = [blackboard(ada(10)), canvas(ada(10)), *map(moodle, others)]

    graded = grade(*(zipped(tmp_path / f"{n}.zip", files) for n, files in enumerate(paths)))

    assert graded.keys() == {"lovelaceada_11-2", "11", "BO_CHEN", "Cy", "Cy_2"}


def test_namesakes_on_two_platforms_stay_two(grade, tmp_path):
    paths = zipped(tmp_path / "a.zip", canvas(ada(10))), zipped(tmp_path / "b.zip", moodle(ada(20)))
    assert by_student(grade(*paths)) == {"lovelaceada_11": 10, "Ada_Lovelace": 20}


def test_anonymous_names_give_way_to_real_ones_on_moodle(grade, gradebook, tmp_path):
    blind = moodle([Upload("Participant", 11, ada(10)[0].files)])
    (id,) = grade(zipped(tmp_path / "a.zip", blind), zipped(tmp_path / "b.zip", moodle(ada(10))))
    with gradebook() as book:
        assert book.find_student(id).first_name == "Ada Lovelace"


def test_anonymous_work_keeps_its_id_when_canvas_gives_the_names(grade, gradebook, tmp_path):
    grade(zipped(tmp_path / "a.zip", canvas(ada(70), anonymous=True)))
    assert [*grade(zipped(tmp_path / "b.zip", canvas(ada(70))))] == ["anon_11"]
    with gradebook() as book:
        assert book.find_student("anon_11").lms_user_id == "11"


def test_one_upload_of_another_homework_is_flagged_and_replaces_nothing(grade, tmp_path):
    grade(zipped(tmp_path / "old.zip", moodle(CLASS[:1])))
    wrong = [Upload(u.name, u.id, {"hw1.ipynb": notebook("hw2")}) for u in (CLASS[0], CLASS[3])]
    new = zipped(tmp_path / "new.zip", moodle(wrong + NAMESAKES), time=FRIDAY)
    assert scores(grade(new)) == [None, 10, 20, 70]


@pytest.mark.parametrize(
    ("files", "id"),
    [(canvas(NAMESAKES), "nali_21"), (moodle(NAMESAKES[:1]), "Li_Na_21")],
    ids=["two-on-canvas", "one-on-moodle"],
)
def test_a_name_alone_does_not_replace_an_upload(grade, linreg, tmp_path, files, id):
    """The other Li Na may be the one who has uploaded nothing."""
    before = by_student(grade(zipped(tmp_path / "class.zip", files)))

    printed = linreg("grade", "hw1", save(tmp_path / "Li Na.py", scoring(70)), status=2)

    assert "Li Na.py has only a name" in printed and id in printed
    assert by_student(grade(save(tmp_path / f"{id}.py", scoring(70)))) == before | {min(before): 70}


def test_a_mailed_file_finds_its_student_on_the_gradebooks_roster(grade, gradebook, tmp_path):
    with gradebook() as book:
        book.add_student("alove", first_name="Ada", last_name="Lovelace", lms_user_id="11")
        for id in "2023001", "2023002":
            book.add_student(id, first_name="三", last_name="张")
    grade(zipped(tmp_path / "class.zip", canvas(CLASS[:1])))
    mail = scripts({"Ada Lovelace.py": 10, "2023002张三.py": 20, "张三.py": 30})
    paths = unpacked(tmp_path / "mail", mail), zipped(tmp_path / "bo_hw1.zip", HANDOUT)

    assert by_student(grade(*paths)) == {"alove": 10, "2023002": 20, "bo": 50}


@pytest.mark.parametrize(
    ("layout", "way"), [(canvas, "copied-in"), (moodle, "imported"), (chaoxing, "imported")]
)
def test_a_download_never_replaces_a_mailed_correction(
    grade, linreg, hand_in, course, tmp_path, layout, way
):
    (id,) = grade(unpacked(tmp_path / "first", layout(ada(10))))
    if way == "imported":
        grade(zipped(tmp_path / f"{id}.zip", {"hw1.py": scoring(70)}))
    else:
        hand_in(id, scoring(70), "hw1.py")
    download = zipped(tmp_path / "other.zip", layout(ada(20)))

    assert "may be older than the work in" in linreg("grade", "hw1", download)
    (course / "submitted" / id / "hw1").rename(tmp_path / "away")
    assert [path.read_text() for path in tmp_path.glob("away/*.py")] == [scoring(70)]
    assert scores(grade(download)) == [20]


def test_a_chaoxing_download_replaces_what_release_0_1_0_took_for_mail(grade, course, tmp_path):
    (id,) = grade(zipped(tmp_path / "old.zip", chaoxing(ada(10))))
    path = course / "submitted" / id / "hw1/.download.json"
    save(path, json.loads(path.read_bytes()) | {"format": 1, "label": id, "zipped": ""})

    assert scores(grade(zipped(tmp_path / "new.zip", chaoxing(ada(20))))) == [20]


def test_a_zip_that_release_0_1_0_left_packed_is_no_resubmission(linreg, hand_in, tmp_path):
    own = zip_bytes({"hw1.py": scoring(20)})
    folder = hand_in("ada", own, "a.zip").parent
    save(folder / ".download.json", {"format": 1, "digest": folder_digest(folder), "label": "ada"})

    printed = linreg("grade", "hw1", zipped(tmp_path / "ada.zip", {"a.zip": own}))

    assert (folder / "hw1.py").exists() and "Resubmitted" not in printed


def test_release_0_1_0s_receipts_know_the_same_and_an_older_download(linreg, course, tmp_path):
    with tarfile.open(ROOT / "tests/releases/0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    for folder in "submitted", "attempts":
        shutil.copytree(tmp_path / "old/course" / folder, course / folder)
    older = zipped(tmp_path / "older.zip", canvas(ada(10), first_attachment=60001))

    printed = linreg("grade", "hw1", tmp_path / "old/course/canvas.zip", older)

    assert printed.count("is older than the work in") == 1 and "may be older" not in printed
    assert not list(course.glob("attempts/hw1/*/*"))
    assert len(list(course.glob("submitted/*"))) == 4


def test_records_that_are_too_new_or_damaged_are_refused(linreg, course, tmp_path):
    download = zipped(tmp_path / "a.zip", canvas(ada(10)))
    linreg("grade", "hw1", download)

    edit(course / "attempts/hw1/.origins.json", '"format": 2', '"format": 99')
    assert "later release" in linreg("grade", "hw1", download, status=2)
    save(course / "attempts/hw1/.origins.json", {"format": 2, "students": {"a": 1}})
    assert "is damaged" in linreg("grade", "hw1", download, status=2)

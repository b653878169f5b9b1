"""An instructor uploads the autograder. A temporary folder stands in for Gradescope's container."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import zipfile
from pathlib import Path

import pytest

from autograder.key import load_key
from autograder.marking.diagnosis import example
from autograder.platforms.gradescope.results import FILES
from autograder.sandbox.call import Outcome
from autograder.wording import LANGUAGES, PLACEHOLDER, read_catalogue
from tests.students import ROOT, notebook, run, save, script, suite, with_mistakes

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")

# From Gradescope's "Autograder Specifications": each field's type, or its allowed values.
FORMATS = {"text", "html", "simple_format", "md", "ansi"}
VISIBILITIES = {"hidden", "after_due_date", "after_published", "visible"}
SHARED_FIELDS = {
    "score": int | float,
    "output": str,
    "output_format": FORMATS,
    "visibility": VISIBILITIES,
    "extra_data": dict,
}
TOP_FIELDS = SHARED_FIELDS | {
    "test_output_format": FORMATS,
    "test_name_format": FORMATS,
    "stdout_visibility": VISIBILITIES,
    "tests": list,
}
TEST_FIELDS = SHARED_FIELDS | {
    "max_score": int | float,
    "name": str,
    "status": {"passed", "failed"},
}

WRONG_COST = with_mistakes("computeCost", "missing-half")
CALLS_PREDICT = """
def computeCost(X, y, theta):
    return np.mean((predict(X, theta) - y) ** 2) / 2
"""
CLASS = {
    "right": ("hw1.ipynb", notebook()),
    "wrong": ("my work.py", script(computeCost=WRONG_COST)),
    "follow-through": (
        "hw1.py",
        script(predict="def predict(X, theta):\n    return X * 0", computeCost=CALLS_PREDICT),
    ),
    "endless": ("hw1.py", script(restoreParameters="def restoreParameters(*_):\n    while 1: 1")),
    "unreadable": ("hw1.ipynb", json.dumps(notebook())[:500]),
}


def pack(course):
    run("autograder", "gradescope", "hw1", "--out", "private/upload.zip", cwd=course)
    return course / "private/upload.zip"


@pytest.fixture(scope="module")
def own_course(fresh_course, tmp_path_factory):
    return shutil.copytree(fresh_course, tmp_path_factory.mktemp("gradescope") / "course")


@pytest.fixture(scope="module")
def upload(own_course):
    return pack(own_course)


@pytest.fixture(scope="module")
def marks_at_home(own_course):
    for student, (file, work) in CLASS.items():
        save(own_course / "submitted" / student / "hw1" / file, work)
    lines = run("autograder", "grade", "hw1", "--json", cwd=own_course).stdout.splitlines()
    return {line["student"]: line for line in map(json.loads, lines)}


@pytest.fixture
def root(upload):
    """Like /autograder, and unlike `tmp_path`, it is open to every user."""
    with tempfile.TemporaryDirectory(prefix="grade scope ") as folder:
        Path(folder).chmod(0o755)
        yield unpack(upload, Path(folder))


def unpack(upload, root):
    with zipfile.ZipFile(upload) as archive:
        for entry in archive.infolist():
            Path(archive.extract(entry, root / "source")).chmod(entry.external_attr >> 16)
    shutil.copy(root / "source/run_autograder", root)
    return root


def start(root, program, path=None):
    path = path or f"{root / 'bin'}:{Path(sys.executable).parent}:{os.defpath}"
    return subprocess.run(
        [root / program], env={"PATH": path}, capture_output=True, encoding="utf-8", timeout=120
    )


def stand_in(root, name, commands):
    save(root / "bin" / name, f"#!/bin/sh\n{commands}\n").chmod(0o755)


def submit(root, work, file="hw1.py", program="run_autograder"):
    """The results, once they are known to have the published format, and the staff's log."""
    save(root / "submission" / file, work)
    done = start(root, program)
    assert done.returncode == 0, done.stdout + done.stderr
    results = json.loads((root / "results/results.json").read_bytes(), parse_constant=pytest.fail)
    for part, fields in [(results, TOP_FIELDS), *((t, TEST_FIELDS) for t in results["tests"])]:
        for field, value in part.items():
            allowed = fields[field]
            assert value in allowed if isinstance(allowed, set) else isinstance(value, allowed)
    assert "score" in results
    assert results["output_format"] == results["test_output_format"] == "text"
    assert results["stdout_visibility"] == "hidden"
    return results, done.stdout


def row(results, name):
    return next(test for test in results["tests"] if test["name"] == name)


def before_predict(statements):
    """A right submission whose `predict` does something else first."""
    right = suite("hw1")["correct"]["predict"].replace("def predict", "def right")
    body = "\n".join(f"    {line}" for line in statements.strip().splitlines())
    return script(predict=f"{right}\ndef predict(X, theta):\n{body}\n    return right(X, theta)\n")


@pytest.mark.parametrize(
    ("student", "score", "exercise", "words"),
    [
        ("right", 70, "predict", "ok"),
        ("wrong", 66, "computeCost", "expected"),
        ("follow-through", 60, "computeCost", "as if predict were right"),
        ("endless", 60, "restoreParameters", "did not finish"),
    ],
)
def test_marks_are_those_of_linreg_grade(root, marks_at_home, student, score, exercise, words):
    file, work = CLASS[student]
    results, _ = submit(root, work, file)
    at_home = marks_at_home[student]
    assert results["score"] == at_home["score"] == score
    assert [
        (t["name"], t["score"], t["max_score"], t["status"], t["extra_data"]["mistakes"])
        for t in results["tests"]
    ] == [
        (name, e["score"], e["max_score"], e["status"], [m["id"] for m in e["mistakes"]])
        for name, e in at_home["exercises"].items()
    ]
    assert words in row(results, exercise)["output"]
    assert file in results["output"]


def test_an_unreadable_file_does_not_look_like_an_earned_zero(root, marks_at_home):
    file, work = CLASS["unreadable"]
    results, _ = submit(root, work, file)
    assert marks_at_home["unreadable"]["problem"] in results["output"]
    assert "This is not a zero" in results["output"]
    assert results["extra_data"]["marked"] is False
    assert not any("score" in test for test in results["tests"])
    # Gradescope shows no total while a test is hidden.
    assert [test["visibility"] for test in results["tests"]] == ["visible", "hidden"]


def test_a_grader_that_is_killed_still_leaves_results(root):
    save(root / "results/results.json", {"score": 70})
    stand_in(root, "python3", """printf '{"score": '; kill -9 $$""")
    results, log = submit(root, script())
    assert results["extra_data"]["marked"] is False
    assert "did not finish" in results["output"]
    assert "status 137" in log


def test_written_answers_are_found_and_left_to_a_marker(root):
    work = notebook(**{"why-scale": "The bowl gets rounder."})
    results, _ = submit(root, work, "hw1/hw1.ipynb", program="source/run_autograder")
    assert "Question 1: answer found" in results["output"]
    assert "Question 2: no answer" in results["output"]
    assert results["score"] == 70


@pytest.mark.parametrize(
    "telling",
    [
        "print(seen); return None",
        "raise ValueError(seen)",
        "return np.array(seen[0]).ravel()",
        "if private: raise ValueError(seen)",
    ],
)
def test_resubmitting_does_not_show_the_private_inputs(root, telling):
    """The child is sent all its inputs at once, so even a public case could give them away."""
    key = load_key(root / "source/private/hw1.key.json").exercises["predict"]
    looking = f"""
import pickle
calls = pickle.load(open(".job", "rb"))["trials"][0]["calls"]
seen = [call[0]["array"] for call in calls[{key.public}:{len(key.cases)}]] or [[0]]
private = np.asarray(X).tolist() in seen and len(calls) > {key.public + len(key.awkward)}
{telling}
"""
    results, log = submit(root, before_predict(looking))
    secret = re.findall(r"\d+\.\d\d+", example(key, key.public, Outcome()).inputs[0])
    public = json.dumps(key.cases[: key.public])
    secret = [number[:5] for number in secret if number[:5] not in public]
    shown = row(results, "predict")
    assert shown["score"] < shown["max_score"]
    assert any(number in log for number in secret)
    assert not any(number in shown["output"] for number in secret)


def test_a_student_sees_their_own_prints_as_text(root):
    results, _ = submit(root, before_predict("print('<b>θ</b>'); return None"))
    assert "| <b>θ</b>" in row(results, "predict")["output"]


def test_memory_stops_short_of_the_containers_limit(root):
    results, _ = submit(root, before_predict("np.ones(700 * 2**20, 'u1')"))
    assert row(results, "predict")["extra_data"]["mistakes"] == ["out-of-memory"]
    assert results["score"] == 60


def opens(root):
    """What Python and libc say when student code opens the stand-in container's files."""
    save(root / "submission_metadata.json", {"previous_submissions": []})
    files = [
        (str(root / "source/private/hw1.key.json"), os.O_RDONLY),
        (str(root / "submission_metadata.json"), os.O_RDONLY),
        (str(root / "results/results.json"), os.O_WRONLY),
        (str(root / "run_autograder"), os.O_WRONLY),
    ]
    trying = f"""
import ctypes, os
for file, mode in {files}:
    try:
        print("opened", os.open(file, mode))
    except PermissionError:
        print("refused" if ctypes.CDLL(None).open(file.encode(), mode) < 0 else "opened by libc")
return None
"""
    results, _ = submit(root, before_predict(trying))
    printed = re.findall(r"^ *\| (.*)", row(results, "predict")["output"], re.M)
    return printed, " ".join(results["extra_data"]["enforced"])


def test_student_code_can_open_neither_key_nor_results(root):
    printed, enforced = opens(root)
    if "landlock" not in enforced and "unprivileged-user" not in enforced:
        pytest.skip("this system offers only the guard within Python")
    assert printed == ["refused"] * 4


def test_nor_can_it_on_a_host_without_landlock(root):
    """Needs root, and a system Python that other users can run with these libraries."""
    python = f"/usr/bin/python3.{sys.version_info.minor}"
    libraries = shlex.quote(sysconfig.get_path("purelib"))
    stand_in(root, "python3", f'PYTHONPATH="$PYTHONPATH":{libraries} exec {python} "$@"')
    try:
        subprocess.run([root / "bin/python3", "-c", "import landlockpy"], user=65534, check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("no Python here can be run as another user")
    with (root / "source/autograder/sandbox/linux.py").open("a") as layer:
        layer.write("\ndef _ruleset(*_):\n    raise OSError\n")
    printed, enforced = opens(root)
    assert "landlock" not in enforced
    assert printed == ["refused"] * 4


def test_only_the_private_key_holds_solutions(upload, own_course):
    key = load_key(own_course / "private/hw1.key.json")
    lines = {line.strip() for e in key.exercises.values() for line in e.solution.splitlines()}
    telling = [line for line in lines if " = " in line and len(line) > 30]
    with zipfile.ZipFile(upload) as archive:
        holders = [
            name
            for name in archive.namelist()
            if any(line.encode() in archive.read(name) for line in telling)
        ]
    assert holders == ["private/hw1.key.json"]
    assert upload.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("out", ["handout.zip", "source/hw1/upload.zip", "upload"])
def test_the_zip_is_not_put_where_students_might_get_it(own_course, out):
    with zipfile.ZipFile(own_course / "handout.zip", "w") as handout:
        handout.writestr("hw1.py", "")
    path = own_course / out
    before = path.exists() and path.read_bytes()
    run("autograder", "gradescope", "hw1", "--out", out, cwd=own_course, status=2)
    assert (path.exists() and path.read_bytes()) == before


def test_a_chinese_course_answers_in_chinese(course, tmp_path):
    (course / "solutions/language.txt").write_text("zh\n")
    root = unpack(pack(course), tmp_path / "autograder")
    results, _ = submit(root, script(computeCost=WRONG_COST), "作业.py")
    assert results["score"] == 66
    assert "评分文件：作业.py" in results["output"]
    assert "提示" in row(results, "computeCost")["output"]
    assert "这不是零分" in json.loads((root / "source/unfinished.json").read_bytes())["output"]


def test_the_languages_are_in_step():
    english, *others = (
        {id: sorted(PLACEHOLDER.findall(text)) for id, text in read_catalogue(path).items()}
        for path in (FILES / f"{language}.toml" for language in LANGUAGES)
    )
    assert others == [english] * len(others)


def test_requirements_are_the_projects_own():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = project["dependencies"] + project["optional-dependencies"]["instructor"]
    wanted = (FILES / "requirements.txt").read_text().split()
    assert set(wanted) <= {requirement.partition(";")[0] for requirement in declared}


def test_the_homeworks_own_files_are_there_but_not_the_solved_notebook(root):
    names = {path.name for path in (root / "source/assignment").iterdir()}
    assert {"hw1.py", "hw1_pictures.py", "ames.csv"} <= names
    assert "hw1.ipynb" not in names


def test_a_library_that_the_homework_allows_is_installed_by_its_package(course, linreg, tmp_path):
    points = course / "solutions/hw1/points.toml"
    stock = points.read_text(encoding="utf-8").partition("\n[libraries]")[0]
    points.write_text(f'{stock}\n[libraries]\nallowed = ["yaml"]\n', encoding="utf-8")
    linreg("gradescope", "hw1", "--out", "private/upload.zip")
    root = unpack(course / "private/upload.zip", tmp_path / "autograder")

    assert "PyYAML" in (root / "source/requirements.txt").read_text().split()
    assert (root / "source/imports.py").read_text().endswith(", yaml\n")

    points.write_text(f'{stock}\n[libraries]\nallowed = ["absent"]\n', encoding="utf-8")
    assert "absent" in linreg("gradescope", "hw1", "--out", "private/upload.zip", status=2)


def test_setup_changes_nothing_where_python_is_ready(root):
    before = sorted(root.rglob("*"))
    done = start(root, "source/setup.sh")
    assert (done.returncode, done.stdout) == (0, "python3 has all that the grader needs.\n")
    assert sorted(root.rglob("*")) == before


@pytest.mark.parametrize(
    ("version", "has_pip", "steps"),
    [
        ((3, 10, 12, "final"), False, ["apt-get", "apt-get", "py-rattler", "conda-forge"]),
        ((3, 10, 12, "final"), True, ["py-rattler", "conda-forge"]),
        ((3, 11, 0, "candidate"), True, ["py-rattler", "conda-forge"]),
        ((3, 12, 3, "final"), True, ["venv"]),
    ],
)
def test_setup_provides_a_python_where_the_image_has_none(root, version, has_pip, steps):
    """The stand-ins install nothing, and note what they were asked for."""
    real, note = shlex.quote(sys.executable), f">> '{root}/steps'"
    installed = f"""
        case "$*" in
            "-m pip install "*requirements.txt) echo libraries {note};;
            *) exec {real} "$@";;
        esac"""
    install = f'mkdir -p "$1/bin"; cp \'{root}/bin/installed\' "$1/bin/python3"'
    on_the_image = f"""
        case "$*" in
            *version_info*) exec {real} -c "import sys; sys.version_info = {version}; $2";;
            "-m pip --version") exit {int(not has_pip)};;
            "-m pip install "*py-rattler*) echo py-rattler {note};;
            "-m venv --clear "*) echo venv {note}; shift 3; {install};;
            "- "*) grep -o conda-forge {note}; shift; {install};;
            *) exit 1;;
        esac"""
    stand_in(root, "installed", installed)
    stand_in(root, "python3", on_the_image)
    stand_in(root, "apt-get", f"echo apt-get {note}")
    for tool in "bash", "cp", "dirname", "grep", "mkdir", "mktemp", "rm":
        (root / "bin" / tool).symlink_to(shutil.which(tool))
    done = start(root, "source/setup.sh", path=str(root / "bin"))
    assert done.returncode == 0, done.stderr
    assert (root / "steps").read_text().split() == [*steps, "libraries"]
    assert submit(root, script())[0]["score"] == 70

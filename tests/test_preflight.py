"""When the checker itself cannot run, a student is told why and what to do."""

import ast
import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.students import run, save

NO_NUMPY = "import sys; sys.modules['numpy'] = None\n"
OLD_PYTHON = """
import types, autograder.selfcheck.preflight as preflight
preflight.sys = types.SimpleNamespace(version_info=(3, 10, 4), executable="python")
"""
PYTEST = "import pytest; raise SystemExit(pytest.main(['--hint']))"
IN_COLAB = """
import sys, types
colab = sys.modules["google.colab"] = types.ModuleType("google.colab")
colab.files = types.SimpleNamespace(upload=lambda: {"hw1 (1).zip": b""})
sys.modules["google"] = types.ModuleType("google")
"""


def setup_cell(folder):
    cells = json.loads((folder / "hw1.ipynb").read_bytes())["cells"]
    return next("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")


def printed(program, folder):
    """With no kit but the handout's own, and no traceback."""
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=folder,
        env=os.environ | {"PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert "Traceback" not in done.stdout + done.stderr
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("machine", "language", "words"),
    [
        (NO_NUMPY, "en", "-m pip install numpy"),
        (NO_NUMPY, "zh", "缺少这份作业需要的库"),
        (OLD_PYTHON, "en", "needs Python 3.11 or later, and this is Python 3.10"),
    ],
)
def test_an_unfit_python_is_named(handout, machine, language, words):
    folder = handout(language=language)
    for program in PYTEST, setup_cell(folder):
        status, said = printed(machine + program, folder)
        assert status and words in said


def test_what_runs_first_parses_on_old_pythons(handout):
    folder = handout()
    first = "conftest.py", "autograder/selfcheck/preflight.py", "autograder/__main__.py"
    for code in setup_cell(folder), *((folder / file).read_text() for file in first):
        assert ast.parse(code, feature_version=(3, 7)).body


@pytest.mark.parametrize(
    ("file", "in_notebook_too"),
    [
        ("hw1.key.json", True),
        ("hw1.text.json", True),
        ("ames.csv", True),
        ("autograder/wording.py", True),
        ("autograder/selfcheck/preflight.py", True),
        ("conftest.py", False),
        ("test_hw1.py", False),
    ],
)
def test_a_missing_file_is_named(handout, file, in_notebook_too):
    folder = handout(language="zh")
    (folder / file).unlink()

    for program in [PYTEST.replace("'--hint'", ""), *[setup_cell(folder)] * in_notebook_too]:
        status, said = printed(program, folder)
        assert status and file in said and "重新解压" in said


def test_a_damaged_key_is_not_shown_as_errors_in_the_work(handout):
    folder = handout()
    save(folder / "hw1.key.json", "{")

    said = run("pytest", cwd=folder, status=None).stdout

    assert "says nothing about your work" in said and "EEE" not in said


@pytest.mark.parametrize("around", ["", "My hw1/", "Downloads\\hw1\\"])
def test_colab_unpacks_any_zip_of_the_handout_but_no_blank_work(handout, tmp_path, around):
    folder, content = handout(), tmp_path / "content"
    content.mkdir()
    with zipfile.ZipFile(content / "hw1 (1).zip", "w") as archive:
        archive.writestr(f"__MACOSX/{around}._hw1.key.json", b"\0")
        for path in folder.rglob("*.*"):
            name = path.relative_to(folder).as_posix()
            archive.write(path, around + name.replace("/", around[-1:] or "/"))
    cell = setup_cell(folder)
    shutil.rmtree(folder)

    status, said = printed(IN_COLAB + cell, content)

    assert status == 0 and "The handout is ready" in said
    assert not [*content.glob("hw1.py"), *content.glob("*.ipynb")]
    assert "0 of 7" not in run("pytest", cwd=content, status=None).stdout

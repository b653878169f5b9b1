"""What students are given holds no solution, needs little, and never replaces their work."""

import ast
import json
import re
import sys
import zipfile

import pytest

from autograder.authoring.handout import engine_files
from tests.secrecy import solutions_in
from tests.students import ROOT, run, save, script

BLOCK_THE_EXTRAS = """
import runpy, sys
for name in "nbgrader nbformat jinja2 filelock tqdm traitlets sqlalchemy psutil".split():
    sys.modules[name] = None
runpy.run_module("autograder", run_name="__main__")
"""


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("assignment", ["hw1", "hw2"])
def test_no_handout_holds_a_solution_or_a_model_answer(handout, assignment, language):
    assert not solutions_in(handout(assignment, language))


def test_the_search_for_solutions_finds_those_of_the_source(fresh_course):
    found = solutions_in(fresh_course / "source")
    assert {path.name for path, _ in found} == {"hw1.ipynb", "hw2.ipynb"}
    assert len(found) > 20


def test_the_students_side_imports_only_what_students_have():
    bundled = {".".join(p.relative_to(ROOT).with_suffix("").parts) for p in engine_files()}
    allowed = {*sys.stdlib_module_names, "numpy", "pytest", "matplotlib", "mpl_toolkits"}
    # Linux's confinement is used only where its libraries are installed.
    paths = [p for p in engine_files() if p.suffix == ".py" and p.name != "linux.py"]
    for path in [*paths, *ROOT.glob("assignments/*/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                name = getattr(node, "module", None) or node.names[0].name
                own = {name, f"{name}.__init__"} & bundled or re.fullmatch(r"hw\d_pictures", name)
                assert own or name.partition(".")[0] in allowed, f"{path} imports {name}"


def test_a_handout_is_made_without_the_instructors_libraries(tmp_path):
    save(tmp_path / "plain.py", BLOCK_THE_EXTRAS)

    run("plain", "handout", "hw1", "--out", "hw1.zip", cwd=tmp_path)
    refused = run("plain", "init", "course", cwd=tmp_path, status=2)

    with zipfile.ZipFile(tmp_path / "hw1.zip") as archive:
        assert {"hw1.ipynb", "ames.csv", "autograder/notebook.py"} <= set(archive.namelist())
        assert json.loads(archive.read("hw1.key.json"))["seed"] is None
    assert "[instructor]" in refused.stderr


def test_a_new_handout_keeps_work_and_renews_the_rest(handout):
    folder = handout()
    save(folder / "hw1.py", script())

    printed = run("autograder", "handout", "hw1", "--out", folder, "--lang", "zh", cwd=ROOT).stdout

    assert "Kept" in printed and (folder / "hw1.py").read_text() == script()
    assert "梯度下降" in (folder / "hw1.ipynb").read_text(encoding="utf-8")

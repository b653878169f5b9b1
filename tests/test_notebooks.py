"""The lessons run from top to bottom in a real kernel, and as scripts."""

import json
import os
import re
import symtable

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.selfcheck.terminal import MOST_PRINTED_LINES
from tests.accidents import code_cell
from tests.students import ROOT, homework, notebook, run, suite, with_mistakes

LIKELY_NAMES = """
    area price houses sales train test sample held_out X y m theta alpha rate slope intercept costs
    scaled guesses exact fitted large summary median flat say with_ones pictures
"""
FAKE_COLAB = """
import shutil, sys, types
def upload():
    return {{shutil.copy({zip!r}, "hw1 (1).zip"): b""}}
colab = sys.modules["google.colab"] = types.ModuleType("google.colab")
colab.files = types.SimpleNamespace(upload=upload)
sys.modules["google"] = types.ModuleType("google")
"""


def scratch_cell(id, source):
    return code_cell(source) | {"id": id, "execution_count": None}


def outputs(filled, folder):
    """By cell id. A traceback fails the run, and so does a warning, such as for a missing glyph."""
    executed = nbformat.reads(json.dumps(filled), 4)
    NotebookClient(executed, resources={"metadata": {"path": folder}}).execute()
    found = {cell.id: cell.outputs for cell in executed.cells if cell.cell_type == "code"}
    warned = [o.text for each in found.values() for o in each if o.get("name") == "stderr"]
    assert not [text for text in warned if "font cache" not in text]
    return found


def shown(found, kind):
    return [o.data[kind] for each in found.values() for o in each if kind in o.get("data", {})]


def printed(found):
    return "".join(output.get("text", "") for each in found.values() for output in each)


def scores(found):
    return [float(found[id][-1].data["text/plain"]) for id in found if id.startswith("check-")]


def of_the_lesson(found):
    return {id: each for id, each in found.items() if id.startswith("cell-")}


def untidy(name, template):
    """Right work in which every function prints, with a scratch variable under each likely name."""
    names = LIKELY_NAMES.split()
    chatty = {
        exercise: re.sub(r"^(def .*:\n)( +)", r"\1\2print('here')\n\2", code, count=1, flags=re.M)
        for exercise, code in suite(name)["correct"].items()
    }
    filled = notebook(name, template=template, **chatty)
    setup = next(i for i, cell in enumerate(filled["cells"]) if cell["cell_type"] == "code")
    after_definitions = [i for i, c in enumerate(filled["cells"]) if "def with_ones" in str(c)]
    scratch = scratch_cell("scratch", " = ".join([*names, "250_000"]))
    filled["cells"].insert(max([setup, *after_definitions]) + 1, scratch)
    filled["cells"].append(scratch_cell("kept", f"assert {' == '.join(names)} == 250_000"))
    return filled


@pytest.mark.parametrize("name", ["hw1", "hw2"])
def test_solved_notebooks_show_the_same_whether_tidy_in_english_or_untidy_in_chinese(handout, name):
    english, chinese = handout(name), handout(name, "zh")
    tidy = outputs(notebook(name, template=english / f"{name}.ipynb"), english)
    messy = outputs(untidy(name, chinese / f"{name}.ipynb"), chinese)

    assert scores(tidy) == scores(messy) == [10] * len(suite(name)["correct"])
    assert len(shown(tidy, "image/png")) == len(shown(messy, "image/png")) >= 6
    assert not any(words in printed(tidy) for words in ("This needs", "could not run", "printed"))
    assert not any(words in printed(messy) for words in ("需要", "运行不了"))

    def numbers(found):
        return re.findall(r"\d[\d.,e+]*", printed(of_the_lesson(found)))

    assert numbers(tidy) == numbers(messy) != []
    by_cell = [printed({id: each}) for id, each in of_the_lesson(messy).items()]
    assert max(text.count("here") for text in by_cell) == MOST_PRINTED_LINES
    assert homework(name).wording("zh")("label.cut") in printed(of_the_lesson(messy))


@pytest.mark.parametrize("name", ["hw1", "hw2"])
def test_after_setup_no_cell_sets_or_reads_a_name_that_a_student_might_choose(name):
    source = (ROOT / f"solutions/{name}/cells.py").read_text(encoding="utf-8")
    _header, _setup, *cells = source.split("\n# %%")
    tables = [symtable.symtable("#" + "\n#".join(cells), name, "exec")]
    used = set(tables[0].get_identifiers())
    for table in tables:
        tables += table.get_children()
        used |= {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
    fixed = {"np", "print", "when_ready", f"{name}_pictures", *suite(name)["correct"]}
    taught = {"with_ones", "object", "fruit_counts", "fruit_prices"}

    assert {each for each in used if not each.startswith("_")} <= fixed | taught


@pytest.mark.parametrize("name", ["hw1", "hw2"])
def test_an_untouched_lesson_runs_and_says_what_each_picture_needs(handout, name):
    folder = handout(name)
    found = outputs(json.loads((folder / f"{name}.ipynb").read_bytes()), folder)
    as_script = run(name, cwd=folder, env=os.environ | {"MPLBACKEND": "agg"}).stdout

    assert set(scores(found)) == {0}
    for text in printed(found), as_script:
        assert "This needs " in text and "could not run" not in text


def test_a_lesson_cell_that_cannot_run_says_why_and_blames_no_check_that_passes(handout):
    lesson = {"".join(cell["source"]): cell for cell in notebook()["cells"]}
    setup = next(cell for cell in lesson.values() if cell["cell_type"] == "code")
    bowl = next(source for source in lesson if ".bowl(" in source)
    cost = "def computeCost(X, y, theta):\n    return np.mean((X @ theta - y) ** 2) / TWO"
    steps = {
        "not-run": bowl,
        "written": f"TWO = 2\n{cost}",
        "check-computeCost": "check(computeCost)",
        "broken": f"TWO = 'two'\n{bowl}",
        "replaced": f"computeCost = 0.58\n{bowl}",
    }
    cells = [setup, *(scratch_cell(*step) for step in steps.items())]
    found = outputs(notebook() | {"cells": cells}, handout())

    assert scores(found) == [10] and not shown(found, "image/png")
    for id in "not-run", "replaced":
        assert found[id][0].text.startswith("This needs computeCost.")
    assert "(computeCost: TypeError: " in found["broken"][0].text
    assert "If none does, look for" in found["broken"][0].text


def test_check_names_the_mistake_and_draws_the_wrong_descent(handout):
    filled = notebook(gradientDescent=with_mistakes("gradientDescent", "sequential-update"))
    code = [cell for cell in filled["cells"] if cell["cell_type"] == "code"]
    wanted = ("def ", "check(gradientDescent)", ".updates(")
    cells = [
        code[0],
        *(c for c in code[1:] if any(text in "".join(c["source"]) for text in wanted)),
    ]
    found = outputs(filled | {"cells": cells}, handout())

    message, picture, points = (output.data for output in found["check-gradientDescent"])
    assert "not updated at the same time" in message["text/plain"]
    assert "The right first 8 steps" in picture["image/svg+xml"]
    assert points["text/plain"] == "5.0"
    assert len(shown(found, "image/png")) == 1


def test_in_colab_the_first_cell_asks_for_the_handout(tmp_path):
    run("autograder", "handout", "hw1", "--out", tmp_path / "hw1.zip", cwd=ROOT)
    (tmp_path / "content").mkdir()
    cells = [cell for cell in notebook()["cells"] if cell["cell_type"] == "code"]
    fake = scratch_cell("colab", FAKE_COLAB.format(zip=str(tmp_path / "hw1.zip")))
    wanted = [cell for cell in cells if cell["id"].endswith("predict")]
    cells = [fake, cells[0], *wanted]

    found = outputs(notebook() | {"cells": cells}, tmp_path / "content")

    assert "zip" in printed(found) and scores(found) == [10]
    assert (tmp_path / "content/autograder/notebook.py").exists()

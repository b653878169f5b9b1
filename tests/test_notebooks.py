"""The lessons run from top to bottom in a real kernel, and as scripts."""

import json
import os

import nbformat
import pytest
from nbclient import NotebookClient

from tests.accidents import code_cell
from tests.students import ROOT, notebook, run, suite, with_mistakes

EVERY_LESSON = [(name, language) for name in ("hw1", "hw2") for language in ("en", "zh")]
FAKE_COLAB = """
import shutil, sys, types
def upload():
    return {{shutil.copy({zip!r}, "hw1 (1).zip"): b""}}
colab = sys.modules["google.colab"] = types.ModuleType("google.colab")
colab.files = types.SimpleNamespace(upload=upload)
sys.modules["google"] = types.ModuleType("google")
"""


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


@pytest.mark.parametrize(("name", "language"), EVERY_LESSON)
def test_a_solved_notebook_earns_everything_and_draws_every_picture(handout, name, language):
    folder = handout(name, language)
    found = outputs(notebook(name, template=folder / f"{name}.ipynb"), folder)

    assert scores(found) == [10] * len(suite(name)["correct"])
    assert len(shown(found, "image/png")) >= 6
    assert not any(words in printed(found) for words in ("This needs", "could not run", "需要"))


@pytest.mark.parametrize("name", ["hw1", "hw2"])
def test_an_untouched_lesson_runs_and_says_what_each_picture_needs(handout, name):
    folder = handout(name)
    found = outputs(json.loads((folder / f"{name}.ipynb").read_bytes()), folder)
    as_script = run(name, cwd=folder, env=os.environ | {"MPLBACKEND": "agg"}).stdout

    assert set(scores(found)) == {0}
    for text in printed(found), as_script:
        assert "This needs " in text and "could not run" not in text


def test_check_names_the_mistake_and_draws_the_wrong_descent(handout):
    filled = notebook(gradientDescent=with_mistakes("gradientDescent", "sequential-update"))
    found = outputs(filled, handout())

    message, picture, points = (output.data for output in found["check-gradientDescent"])
    assert "not updated at the same time" in message["text/plain"]
    assert "The right first 8 steps" in picture["image/svg+xml"]
    assert points["text/plain"] == "5.0"


def test_in_colab_the_first_cell_asks_for_the_handout(tmp_path):
    run("autograder", "handout", "hw1", "--out", tmp_path / "hw1.zip", cwd=ROOT)
    (tmp_path / "content").mkdir()
    cells = [cell for cell in notebook()["cells"] if cell["cell_type"] == "code"]
    fake = code_cell(FAKE_COLAB.format(zip=str(tmp_path / "hw1.zip")))
    wanted = [cell for cell in cells if cell["id"].endswith("predict")]
    cells = [fake | {"id": "colab", "execution_count": None}, cells[0], *wanted]

    found = outputs(notebook() | {"cells": cells}, tmp_path / "content")

    assert "zip" in printed(found) and scores(found) == [10]
    assert (tmp_path / "content/autograder/notebook.py").exists()

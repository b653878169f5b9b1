"""`check(f)` in a real kernel says what `pytest` says."""

import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from tests.students import run, suite

RIGHT = suite("hw1")["correct"]
CELLS = {
    "setup": "import numpy as np\nfrom autograder.notebook import check",
    "right": RIGHT["computeCost"],
    "by name": 'check("computeCost")',
    "broken": "def computeCost(X, y, theta)\n    return 1",
    "after a syntax error": "check(computeCost)",
    "endless": "def predict(X, theta):\n    i = 0\n    while i < 3:\n        print('again')",
    "after an endless loop": "check(predict)",
    "slip": "def predict(X, theta):\n    h = X @ theta\n    return h * 3",
    "with a hint": "check(predict, hint=True)",
    "library": "import jinja2\ndef predict(X, theta):\n    return jinja2.Template and X @ theta",
    "with a library": "check(predict)",
    "alias": "def mine(X, theta):\n    return flat(X @ theta)\npredict = mine",
    "as an alias": "check(predict)",
}


@pytest.fixture(scope="module")
def shown(made_once, tmp_path_factory):
    """What each cell displayed, as {media type: text}."""

    def make(folder):
        run("autograder", "handout", "hw1", "--out", folder, cwd=folder)

    folder = shutil.copytree(made_once("hw1-en", make), tmp_path_factory.mktemp("kernel") / "hw1")
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS.values())))
    NotebookClient(book, allow_errors=True, resources={"metadata": {"path": folder}}).execute()
    cells = zip(CELLS, book.cells, strict=True)
    return {name: cell.outputs[0].get("data") for name, cell in cells if cell.outputs}


def test_each_check_judges_the_code_as_it_now_stands(shown):
    expected = {
        "by name": ["computeCost  ok"],
        "after a syntax error": ["Python cannot read this code", "def computeCost(X, y, theta)"],
        "after an endless loop": ["did not finish", "line 3:  while i < 3:", "| again", "is cut"],
        "with a hint": ["line 3:  return h * 3", "Hint:"],
        "with a library": ["does not allow jinja2"],
        "as an alias": ["predict  ok"],
    }
    for name, pieces in expected.items():
        assert [piece for piece in pieces if piece not in shown[name]["text/plain"]] == []

    # A page wraps at its own width, so its sentences come whole.
    sentence = "whether or not you have it installed. Write it with NumPy."
    assert sentence in shown["with a library"]["text/html"]
    assert sentence not in shown["with a library"]["text/plain"]

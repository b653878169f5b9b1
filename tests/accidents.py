"""Ways in which students really save right work, and files that hold none."""

import copy
import json
from pathlib import Path

from tests.students import ROOT, notebook, script, suite

RIGHT = suite("hw1")["correct"]
WITH_HELPER = "def computeCost(X, y, theta):\n    return HALF * mean_square(X @ theta - y)\n"
HELPER = "def mean_square(e):\n    return np.mean(e**2)\n"


def code_cell(source):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": []}


def with_cells(change, **replaced):
    filled = notebook(**replaced)
    return filled | {"cells": change(filled["cells"])}


def with_extra(*sources, **replaced):
    return with_cells(lambda cells: cells + [code_cell(source) for source in sources], **replaced)


def without_metadata(cells):
    return [{k: v for k, v in cell.items() if k != "id"} | {"metadata": {}} for cell in cells]


def from_colab(**replaced):
    cells = without_metadata(notebook(**replaced)["cells"])
    for number, cell in enumerate(cells):
        cell["metadata"] = {"id": f"xK3_{number}", "colab": {"base_uri": "https://localhost:8080/"}}
    return {"nbformat": 4, "nbformat_minor": 0, "metadata": {"colab": {}}, "cells": cells}


def exported(filled):
    """By Jupyter's own exporter."""
    import nbformat
    from nbconvert import PythonExporter

    filled = copy.deepcopy(filled)
    for number, cell in enumerate(filled["cells"]):
        cell["id"] = f"c{number}"
        if cell["cell_type"] == "code":
            cell["execution_count"] = None
    return PythonExporter().from_notebook_node(nbformat.reads(json.dumps(filled), 4))[0]


def untouched(suffix):
    return (ROOT / f"assignments/hw1/hw1{suffix}").read_bytes()


def as_windows(text):
    return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()


def recoverable():
    """Name -> the files of a folder whose work deserves full marks."""
    pasted = [cell for cell in notebook()["cells"] if cell["id"].endswith("computeCost")]
    stub = [cell for cell in json.loads(untouched(".ipynb"))["cells"] if cell["id"] == "predict"]
    magics = ["%matplotlib inline\n!pip install numpy", "files = !ls\nnp.mean?", "%%bash\nls"]
    timed = {"predict": "%%time\n" + RIGHT["predict"]}
    notebooks = {
        "pasted": with_cells(lambda cells: cells + pasted),
        "stub-pasted-last": with_cells(lambda cells: cells + stub),
        "deleted": with_cells(lambda cells: [c for c in cells if c["id"] in RIGHT]),
        "reordered": with_cells(lambda cells: cells[::-1]),
        "stripped": with_cells(without_metadata),
        "colab": from_colab(),
        "magics": with_extra(*magics, **timed, computeCost="!pip list\n" + RIGHT["computeCost"]),
        "helpers": with_extra(HELPER, "HALF = 1 / 2", computeCost=WITH_HELPER),
        "scratch": with_extra("1 / 0", "while True: pass", "input()", "exit()", "oops(", "sum = 0"),
        "shadowed": with_extra("computeCost = computeCost(X, y, theta)", "predict = 3"),
        "endless-constant": with_extra(
            HELPER, "HALF = 0.5", "while True: HALF = 0.5", computeCost=WITH_HELPER
        ),
        "star-import": with_extra(
            "from numpy import *", predict="def predict(X, t):\n    return sum(X * t, axis=1)"
        ),
        "made-markdown": with_cells(
            lambda cells: [c | {"cell_type": "markdown"} if c["id"] in RIGHT else c for c in cells]
        ),
        "counts-calls": with_extra(
            "predict.calls = 0",
            predict="def predict(X, t):\n    predict.calls += 1\n    return X @ t",
        ),
        "windows": as_windows(json.dumps(notebook(), indent=1)),
    }
    module = "import numpy as np\nHALF = 0.5\n" + HELPER
    return {name: {"hw1.ipynb": work} for name, work in notebooks.items()} | {
        "renamed": {"Homework 1 (final).ipynb": notebook()},
        "upper-case": {"HW1.IPYNB": notebook()},
        "script": {"hw1.py": script()},
        "script-beside-stubs": {"hw1.py": script(), "hw1.ipynb": untouched(".ipynb")},
        "windows-script": {"hw1.py": as_windows(script())},
        "gbk-comment": {"hw1.py": ("# 作业\n" + script()).encode("gbk")},
        "pasted-magics": {"hw1.py": "%matplotlib inline\n!pip install numpy\n" + script()},
        "exported": {"hw1.py": exported(with_extra(*magics, **timed))},
        "script-called-notebook": {"hw1.ipynb": script()},
        "module": {
            "hw1.ipynb": with_extra("from mine import HALF, mean_square", computeCost=WITH_HELPER),
            "mine.py": module,
        },
        "package": {
            "hw1.py": "from mine.maths import *\n" + script(computeCost=WITH_HELPER),
            "mine/maths.py": module,
        },
    }


def unreadable():
    """The cause that must be named -> a file that is all that was handed in."""
    return {
        "empty": b"",
        "damaged": json.dumps(notebook())[:5000],
        "other-format": b"%PDF-1.7\n1 0 obj",
        "not-text": script().encode("utf-16"),
        "no-functions": {"cells": [code_cell("print('another course')")]},
        "too-much-code": script() + "x = 1\n" * 100_000,
    }


def over_the_size_limit(path: Path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.truncate(101 * 2**20)

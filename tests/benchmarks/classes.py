"""A class in which no two submissions are alike, and about half have mistakes."""

import random

from tests.benchmarks.mutants import styles
from tests.students import ROOT, notebook, suite


def submission(assignment, number):
    """(file name, work). One in ten is a script. None loops without end: that costs its 4 s."""
    rng = random.Random(f"{assignment} {number}")
    functions = {
        name: rng.choice([*written.values()]) for name, written in styles(assignment).items()
    }
    wrong = [c for c in suite(assignment)["case"] if c["mistakes"] and c["mistakes"] != ["timeout"]]
    for case in rng.sample(wrong, rng.choice([0, 0, 0, 1, 2, 3])):
        functions[case["exercise"]] = case["code"]
    # A comment of their own, so that no cache knows any of their functions.
    functions = {name: code.replace(":\n", f":  # {number}\n") for name, code in functions.items()}
    if number % 10:
        return f"{assignment}.ipynb", notebook(assignment, **functions)
    lesson = (ROOT / f"assignments/{assignment}/{assignment}.py").read_text(encoding="utf-8")
    return f"{assignment}.py", "\n".join([lesson, *functions.values()])


def with_saved_plots(filled, megabytes):
    picture = {"output_type": "display_data", "metadata": {}, "data": {"image/png": "A" * 2**20}}
    cell = next(cell for cell in filled["cells"] if cell["cell_type"] == "code")
    cell["outputs"] = [picture] * megabytes
    return filled

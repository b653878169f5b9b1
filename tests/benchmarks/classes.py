"""Classes in which no two submissions are alike."""

import random

from tests.benchmarks.attempts import WRONG
from tests.benchmarks.mutants import styles
from tests.students import ROOT, notebook, suite

DESCENT = """def gradientDescent(X, y, theta, alpha, num_iters):
    history, i = [], 0
    while {}:
        theta = theta - alpha * computeGradient(X, y, theta)
        history.append(computeCost(X, y, theta))
        {}
    return theta, history"""
COST = """def computeCost(X, y, theta):
    total, i = 0, 0
    while {}:
        total += (X[i] @ theta - y[i]) ** 2
        {}
    return total / (2 * len(y))"""
ENDLESS = [
    {"gradientDescent": DESCENT.format("i < num_iters", "")},
    {"gradientDescent": DESCENT.format("i < num_iters", "i + 1")},
    {"gradientDescent": DESCENT.format("i < num_iters", "i = +1")},
    {"gradientDescent": DESCENT.format("i < num_iters", "i -= 1")},
    {"gradientDescent": DESCENT.format("num_iters > 0", "i += 1")},
    {"gradientDescent": DESCENT.format("True", "i += 1")},
    {"gradientDescent": DESCENT.format("computeCost(X, y, theta) >= 0", "i += 1")},
    {"computeCost": COST.format("i < len(y)", "")},
    {"computeCost": COST.format("i < len(y)", "j = i + 1")},
    {"computeCost": COST.format("i < len(y)", "i == i + 1")},
]


def messy_submission(assignment, number):
    """As a tidy one of hw1, but one in five has a first attempt and one in twenty never ends."""
    attempts = [case for case in WRONG if case["assignment"] == assignment]
    random.Random(0).shuffle(attempts)
    if number % 5 == 1:
        case = attempts[number // 5 % len(attempts)]
        return submission(assignment, number, **{case["exercise"]: case["code"]})
    endless = ENDLESS[number // 20 % len(ENDLESS)] if number % 20 == 2 else {}
    return submission(assignment, number, **endless)


def submission(assignment, number, **replaced):
    """(file name, work). About half have catalogued mistakes, and one in ten is a script."""
    rng = random.Random(f"{assignment} {number}")
    functions = {
        name: rng.choice([*written.values()]) for name, written in styles(assignment).items()
    }
    wrong = [c for c in suite(assignment)["case"] if c["mistakes"] and c["mistakes"] != ["timeout"]]
    for case in rng.sample(wrong, rng.choice([0, 0, 0, 1, 2, 3])):
        functions[case["exercise"]] = case["code"]
    functions |= replaced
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

"""A student asks for a hint, and is shown the line at fault but never the repair."""

import json
import os
import re

import pytest

from autograder.result import Location
from tests.students import ROOT, notebook, run, save, script

COST = "def computeCost(X, y, theta):\n"
DESCENT = """\
def gradientDescent(X, y, theta, alpha, num_iters):
    m, theta, history = len(y), theta.copy(), []
"""
STEP = "theta = theta - alpha * computeGradient(X, y, theta)"
RECORD = "history.append(computeCost(X, y, theta))"
WRONG_SIGN = '''\
def computeCost(X, y, theta):
    """The cost.

    θ is a flat array.
    """
    # 误差
    print("so far", theta)

    errors = X @ theta + y
    return np.sum(errors**2) / (2 * len(y))
'''
AT_FAULT = "errors = X @ theta + y"

# The line at fault ends in `# !`. The last function is the exercise.
SLIPS = {
    "missing divisor": COST
    + """\
    e = X @ theta - y
    return np.sum(e**2) / 2  # !
""",
    "missing square": COST
    + """\
    total = np.sum(X @ theta - y)  # !
    return total / (2 * len(y))
""",
    "missing brackets": COST
    + """\
    total = np.sum((X @ theta - y) ** 2)
    return total / 2 * len(y)  # !
""",
    "= for +=": COST
    + """\
    total = 0
    for i in range(len(y)):
        total = (X[i] @ theta - y[i]) ** 2  # !
    return total / (2 * len(y))
""",
    "return inside the loop": COST
    + """\
    total = 0
    for i in range(len(y)):
        total += (X[i] @ theta - y[i]) ** 2
        return total / (2 * len(y))  # !
""",
    "missing return": COST
    + """\
    e = X @ theta - y
    J = e @ e / (2 * len(y))  # !
""",
    "a statement of several lines, in Greek": COST
    + """\
    θ = theta; μ = len(y)
    return np.sum(
        (X @ θ - y)
        ** 3  # !
    ) / (2 * μ)
""",
    "raises on a later line": COST
    + """\
    m = X.shape[0] + 1  # !
    return sum((X[i] @ theta - y[i]) ** 2 for i in range(m)) / (2 * m)
""",
    "parameters in another order": """\
def computeCost(X, theta, y):  # !
    return np.mean((X @ theta - y) ** 2) / 2
""",
    "in a helper": """\
def residuals(X, y, theta):
    return X @ theta + y  # !

def computeCost(X, y, theta):
    return np.mean(residuals(X, y, theta) ** 2) / 2
""",
    "in a constant": """\
HALF = 0.25  # !

def computeCost(X, y, theta):
    return HALF * np.mean((X @ theta - y) ** 2)
""",
    "missing axis, twice": """\
def featureNormalize(X):
    mu = X.mean()  # !
    sigma = X.std()
    return (X - mu) / sigma, mu, sigma
""",
    "wrong variable": """\
def normalizeTrainTest(X_train, X_test):
    mu = X_train.mean(axis=0)
    sigma = X_test.std(axis=0)  # !
    return (X_train - mu) / sigma, (X_test - mu) / sigma
""",
    "off by one": DESCENT
    + f"""\
    for i in range(1, num_iters):  # !
        {STEP}
        {RECORD}
    return theta, history
""",
    "missing factor": DESCENT
    + f"""\
    for i in range(num_iters):
        gradient = computeGradient(X, y, theta)
        theta = theta - gradient  # !
        {RECORD}
    return theta, history
""",
    "before the loop": DESCENT
    + f"""\
    e = X @ theta - y  # !
    for i in range(num_iters):
        theta = theta - alpha * X.T @ e / m
        {RECORD}
    return theta, history
""",
    "missing copy": DESCENT
    + f"""\
    for i in range(num_iters):
        new = theta  # !
        for j in range(2):
            new[j] = theta[j] - alpha * np.mean((X @ theta - y) * X[:, j])
        theta = new
        {RECORD}
    return theta, history
""",
    "one parameter at a time": DESCENT
    + f"""\
    for i in range(num_iters):
        theta[0] -= alpha * np.mean(X @ theta - y)
        theta[1] -= alpha * np.mean((X @ theta - y) * X[:, 1])  # !
        {RECORD}
    return theta, history
""",
    "a counter that stands still": DESCENT
    + f"""\
    done = 0
    while done < num_iters:  # !
        {STEP}
        {RECORD}
    return theta, history
""",
}


def exercise_in(code):
    return code.rpartition("def ")[2].partition("(")[0]


def hinted(check, code, work=script, **others):
    name = exercise_in(code)
    verdict = check(work(**{name: code}, **others), only=[name], hint=True).exercises[name]
    assert verdict.status == "failed"
    return verdict.mistakes[0].location


def line_of(piece, text):
    return text[: text.index(piece)].count("\n") + 1


@pytest.mark.parametrize("code", SLIPS.values(), ids=SLIPS)
def test_a_hint_points_at_the_slip(check, code):
    location = hinted(check, code)

    assert location.text.endswith("# !")
    assert location.line == line_of("# !", script(**{exercise_in(code): code}))


def test_in_a_saved_notebook_the_line_is_counted_within_its_cell(check):
    cells = [cell["id"] for cell in notebook()["cells"]]

    location = hinted(check, WRONG_SIGN, notebook)

    assert location == Location(9, cells.index("computeCost") + 1, AT_FAULT)


def test_no_line_is_shown_when_no_one_edit_is_enough(check):
    assert hinted(check, COST + "    e = X @ theta + y\n    return np.sum(e**3)\n") is None


def test_a_passing_exercise_and_its_helper_are_never_edited(check):
    helper = "def product(X, theta, sign=1):\n    return sign * X @ theta"
    predict = "def predict(X, theta):\n    return product(X, theta)"
    code = COST + "    return np.mean((predict(X, theta) + y) ** 2) / 2  # !\n"

    assert hinted(check, code, predict=f"{helper}\n\n{predict}\n").text.endswith("# !")


def test_without_a_hint_the_edits_are_not_even_loaded(tmp_path):
    path = save(tmp_path / "hw1.py", script(computeCost=WRONG_SIGN))

    def imports(*options):
        environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
        return run(
            "autograder", "check", path, *options, cwd=ROOT, status=1, env=environment
        ).stderr

    assert "autograder.marking.line_finder" not in imports()
    assert "autograder.marking.line_finder" in imports("--hint")


def test_a_huge_function_is_not_searched(check):
    padding = "".join(f"    _ = X[0, 0] + {i}\n" for i in range(400))

    assert hinted(check, WRONG_SIGN.replace("    # 误差\n", padding)) is None


@pytest.mark.parametrize(
    ("delay", "id"), [("sum(range(10**10))", "timeout"), ("os._exit(1)", "crash")]
)
def test_the_search_gives_up_on_code_that_hangs_or_dies(check, monkeypatch, delay, id):
    monkeypatch.setattr("autograder.sandbox.trials.EDIT_SECONDS", 0.1)
    monkeypatch.setattr("autograder.marking.marker.CHECK_SECONDS", 0.3)
    code = f"import os\n\n{COST}    wait = {delay}\n    return np.sum((X @ theta + y) ** 3)\n"

    verdict = check(script(computeCost=code), hint=True).exercises["computeCost"]

    assert (verdict.mistakes[0].id, verdict.score) == (id, 0)


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("student") / "hw1"
    run("autograder", "handout", "hw1", "--out", folder, cwd=ROOT)
    save(folder / "hw1.py", script(computeCost=WRONG_SIGN))
    return folder


def assert_no_repair_in(output):
    assert "theta-y" not in re.sub(r"[\s()]", "", output)


def test_pytest_shows_the_line_in_a_handout(handout):
    output = run("pytest", "--hint", cwd=handout, status=1).stdout

    assert (
        f"hw1.py:{line_of(AT_FAULT, (handout / 'hw1.py').read_text('utf-8'))}:  {AT_FAULT}"
        in output
    )
    assert_no_repair_in(output)


def test_json_gives_the_line_in_a_handout(handout):
    done = run("autograder", "check", "hw1.py", "--hint", "--json", cwd=handout, status=1)

    (mistake,) = json.loads(done.stdout)["exercises"]["computeCost"]["mistakes"]
    assert mistake["line"] == line_of(AT_FAULT, script(computeCost=WRONG_SIGN))
    assert_no_repair_in(done.stdout + done.stderr)

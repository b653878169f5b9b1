"""What passes the self-check passes grading, and work is marked as Python would run it."""

import errno
import os
import re
import sys
import textwrap
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.authoring.homework_source import load_source
from autograder.marking.marker import mark
from autograder.result import explain
from autograder.sandbox.process import Sandbox
from autograder.submission.files import read
from tests.accidents import code_cell
from tests.benchmarks.mutants import styles
from tests.students import ROOT, edit, homework, notebook, save, script, suite

NOTEBOOKS = suite("notebooks")["case"]


def as_left(case):
    """The case's cells, in a notebook that is otherwise right."""
    name, cells = case["exercise"], []
    filled = notebook(case["assignment"], **{name: case["code"]})
    for cell in filled["cells"]:
        cells += [code_cell(case["before"])] if cell["id"] == name and "before" in case else []
        cells.append(cell)
        is_check = cell["id"] == f"check-{name}"
        cells += [code_cell(case["after"])] if is_check and "after" in case else []
    return filled | {"cells": [*cells, code_cell(case.get("end", ""))]}


def said(verdict, name, assignment="hw1"):
    wording = homework(assignment).wording()
    return " ".join(line for each in verdict.mistakes for line in explain(each, name, wording))


@pytest.mark.parametrize("case", NOTEBOOKS, ids=lambda case: case["cause"])
def test_a_notebook_as_it_was_left_gets_one_verdict(check, marked, case):
    work = as_left(case), case["assignment"]

    checked, graded = check(*work), marked(*work)

    assert checked.passed == graded.passed == (graded.score == graded.max_score)
    assert graded.passed == (case["expect"] == "full")


def cost(body, above=""):
    return f"{above}\ndef computeCost(X, y, theta):\n" + textwrap.indent(
        f"e = X @ theta - y\n{body}", "    "
    )


J, COLUMN = "e @ e / 2 / len(e)", "c = e[:, None]\n"
ACCEPTED = {
    "the lesson's with_ones": cost(f"e = with_ones(X[:, 1]) @ theta - y\nreturn {J}"),
    "float of a 1x1 array": cost(f"{COLUMN}return float(c.T @ c) / 2 / len(e)"),
    "a 1x1 array stored": cost(f"{COLUMN}J = np.zeros(1)\nJ[0] += c.T @ c\nreturn J / 2 / len(e)"),
    "np.mat and np.float_": cost("return np.float_((np.mat(e) * np.mat(e).T)[0, 0]) / 2 / len(e)"),
    "np.pow": cost("return np.pow(e, 2).mean() / 2"),
    "the ptp method": cost(f"e.ptp()\nreturn {J}"),
    "math.sumprod": cost("return math.sumprod(e, e) / 2 / len(e)", "import math"),
    "a progress bar": cost(
        "return sum(v * v for v in tqdm(e)) / 2 / len(e)", "from tqdm.auto import tqdm"
    ),
    "a display helper": cost(
        f"clear_output()\nreturn {J}", "from IPython.display import clear_output"
    ),
    "a fallback for a library": cost(
        "return dot(e, e) / 2 / len(e)",
        "try:\n    from jinja2 import nothing as dot\nexcept ImportError:\n    dot = np.dot",
    ),
    "a slow while loop": cost(f"i = 0\nwhile i < 50_000:\n    i += 1\nreturn {J}"),
    "a loop that waits for a flag": cost(
        f"i, done = 0, False\nwhile not done:\n    i += 1\n    done = i > 999\nreturn {J}"
    ),
    "a loop that an error ends": cost(
        f"a = [0] * 999\ntry:\n    while 1:\n        a.pop()\nexcept Exception:\n  return {J}"
    ),
    "a list filled through a second name": cost(
        "return e @ e * SHARES[0] / len(e)", "SHARES = []\nother = SHARES\nother.append(0.5)"
    ),
}
REFUSED = {
    "a library that is installed": (cost("return jinja2.x", "import jinja2"), "not allow jinja2"),
    "a library that is not": (cost("return absent.x", "import absent"), "not allow absent"),
    "a name of newer NumPy": (cost("return np.linalg.vector_norm(e)"), "every version of NumPy"),
    "a newer f-string": (cost(f'print(f"{{"e"}}")\nreturn {J}'), "other kind of quotation"),
}


@pytest.mark.parametrize("way", ACCEPTED)
def test_what_works_on_some_students_machine_passes_on_every_one(check, way):
    assert check(notebook(computeCost=ACCEPTED[way]), only=["computeCost"]).passed


@pytest.mark.parametrize("way", REFUSED)
def test_what_cannot_be_graded_everywhere_fails_the_first_check(check, way):
    code, words = REFUSED[way]
    verdict = check(notebook(computeCost=code)).exercises["computeCost"]
    assert words in said(verdict, "computeCost")


def test_a_library_that_the_instructor_allows_works_wherever_it_is(tmp_path, monkeypatch):
    save(tmp_path / "elsewhere/halves.py", "def half(x):\n    return x / 2")
    monkeypatch.syspath_prepend(tmp_path / "elsewhere")
    work = save(tmp_path / "hw1.py", cost("return half(e @ e) / len(e)", "from halves import half"))
    key = replace(homework("hw1").key, libraries=["halves"])
    with Sandbox() as own:
        assert mark(read(work), key, own).score == 10


def test_grading_refuses_to_start_without_an_allowed_library(course, hand_in, linreg):
    edit(
        course / "solutions/hw1/points.toml",
        "[keeps]",
        '[libraries]\nallowed = ["absent"]\n[keeps]',
    )
    hand_in("ada", notebook())
    assert "allows absent, so install" in linreg("grade", "hw1", status=2)
    assert not (course / "autograded").exists()


def test_a_module_made_by_writefile_is_used(marked):
    module = "%%writefile mine.py\nimport pandas\ndef half(x):\n    return x / 2"
    code = cost("return mine.half(e @ e) / len(e)", "import mine")
    case = {"assignment": "hw1", "exercise": "computeCost", "code": code, "before": module}
    assert marked(as_left(case)).passed


@pytest.mark.parametrize(
    "statement", ["import hw1", "from hw1 import *", "from hw1 import computeCost"]
)
def test_hw2_may_import_the_students_whole_hw1(marked, tmp_path, statement):
    lesson = (ROOT / "assignments/hw1/hw1.py").read_text(encoding="utf-8")
    save(tmp_path / "hw1.py", lesson + script())
    called = "hw1.computeCost" if statement == "import hw1" else "computeCost"
    code = f"{statement}\ndef rmse(a, b):\n    return (2 * {called}(a[:, None], b, [1])) ** 0.5"
    assert marked(notebook("hw2", rmse=code), "hw2").passed


CELLS = [
    "def computeCost(X, y, theta):\n    return HALF * square(X @ theta - y)",
    "def computeCost(X, y, theta):\n    return np.mean((X @ theta - y) ** 2) / 2",
    "def computeCost(X, y, theta):\n    return np.sum(X @ theta - y)",
    "def computeCost(X, y, theta):\n    raise NotImplementedError()",
    "def other(X, y, theta):\n    return SHARES[-1] * square(X @ theta - y)",
    "def square(e):\n    return np.mean(e * e)",
    "def square(e):\n    return np.sum(e * e)",
    "square = lambda e: e @ e / len(e)",
    "def set_half():\n    global HALF\n    HALF = 0.5",
    "def grow(numbers):\n    numbers.append(0.5)",
    "if False:\n    def square(e):\n        return 0",
    "if True:\n    def square(e):\n        return np.mean(e**2)",
    "for HALF in 2, 0.5:\n    pass",
    "computeCost = (lambda f: lambda *a: f(*a) / 2)(computeCost)",
    *("computeCost = other", "computeCost = 3", "set_half()", "grow(SHARES)", "del HALF"),
    *("HALF = 0.5", "HALF = 1", "HALF /= 2", "HALF = SHARES[0]", "SHARES = [1]", "SHARES = [0.5]"),
    *("SHARES[0] = 0.5", "alias = SHARES", "alias += [0.5]", "SHARES.clear()", "1 / 0", "oops("),
    *["check(computeCost)"] * 3,
]
USUAL = [CELLS[5], "HALF = 0.5", "SHARES = [1]", CELLS[0], CELLS[4], CELLS[8], CELLS[9]]


def passes_when_really_run(cells):
    """At any check, or at the end. As in a notebook, a cell that fails stops only itself."""
    passed = []

    def check(function):
        passed.append(np.isclose(function(np.eye(3), np.zeros(3), np.arange(3.0) + 2), 29 / 6))

    namespace = {"np": np, "check": check}
    for cell in [*cells, "check(computeCost)"]:
        with suppress(Exception):
            exec(cell, namespace)
    return any(passed)


def test_whatever_passes_in_a_real_run_from_the_top_passes_grading(marked):
    really_passed = []

    @settings(max_examples=250)
    @given(st.permutations(USUAL), st.lists(st.sampled_from(CELLS), max_size=8), st.integers(4, 7))
    def holds(usual, extra, cut):
        cells = [*usual[:cut], *extra, *usual[cut:]]
        if passes_when_really_run(cells):
            really_passed.append(cells)
            assert marked({"cells": list(map(code_cell, cells))}, only=["computeCost"]).passed

    holds()
    assert len(really_passed) > 50


def altered(assignment, name, old, new):
    code = suite(assignment)["correct"][name]
    assert old in code
    return script(assignment, **{name: code.replace(old, new)}), assignment


APPEND = "        history.append(np.mean((X @ theta - y) ** 2) / 2)\n"
ONLY_ON_SMALL_INPUTS = [
    ("hw1", "gradientDescent", "range(num_iters)", "range(min(num_iters, 1000))"),
    ("hw1", "gradientDescent", APPEND, f"{APPEND}        if history[-1] > 1e9: break\n"),
    ("hw1", "predict", "X @ theta", "(X @ theta)[:100]"),
    ("hw1", "computeCost", "(X @ theta - y)", "np.clip(X @ theta - y, -1e5, 1e5)"),
    ("hw1", "featureNormalize", "X.std(axis=0)", "np.maximum(X.std(axis=0), 0.01)"),
    ("hw1", "featureNormalize", "(X - mu) / sigma", "np.clip((X - mu) / sigma, -3, 3)"),
    ("hw1", "normalizeTrainTest", "X_train.std(axis=0)", "np.maximum(X_train.std(axis=0), 0.1)"),
    ("hw1", "restoreParameters", "sigma[0]", "max(sigma[0], 0.1)"),
    ("hw2", "adamDescent", "num_iters + 1", "min(num_iters, 500) + 1"),
    ("hw2", "miniBatchGradientDescent", "range(num_epochs)", "range(min(num_epochs, 1000))"),
]


@pytest.mark.parametrize("alteration", ONLY_ON_SMALL_INPUTS, ids=lambda each: each[-1][-30:])
def test_work_that_is_right_only_on_small_inputs_fails_the_self_check(check, alteration):
    verdict = check(*altered(*alteration), only=[alteration[1]]).exercises[alteration[1]]
    assert [finding.id for finding in verdict.mistakes] == ["fails-on-real-data"]


IN_FLOAT32 = """
def single(f):
    return lambda *given: f(*(a.astype("float32") if hasattr(a, "shape") else a for a in given))
{0} = single({0})
"""
RECURSIVE = """
def gradientDescent(X, y, theta, alpha, num_iters):
    if num_iters == 0:
        return theta, []
    theta = theta - alpha * computeGradient(X, y, theta)
    last, history = gradientDescent(X, y, theta, alpha, num_iters - 1)
    return last, [computeCost(X, y, theta), *history]
"""


def test_float32_recursion_and_epsilon_pass_the_realistic_inputs_too(marked):
    single = "".join(map(IN_FLOAT32.format, styles("hw1")))
    assert marked(script() + single).passed
    assert marked(script(gradientDescent=RECURSIVE)).passed
    assert marked(script().replace("X.std(axis=0)", "np.sqrt(X.var(axis=0) + 1e-5)")).passed


@pytest.mark.parametrize(
    ("assignment", "name"), [("hw1", "gradientDescent"), ("hw2", "miniBatchGradientDescent")]
)
def test_no_seed_draws_a_descent_that_meets_a_safety_stop(assignment, name):
    exercise = load_source(ROOT, assignment).exercises[name]
    drawn = [case for seed in range(100) for case in exercise.draw(np.random.default_rng(seed))]
    for case in [*exercise.examples, *exercise.realistic(np.random.default_rng(0)), *drawn]:
        assert (np.diff(exercise.solution(*case)[1]) < -1e-3).all()


@pytest.mark.parametrize("step", ["pass", "i -= 1", "i = i - 2"])
def test_a_stuck_loop_is_proved_endless_and_shown_at_the_loop(check, step):
    body = f"i = 0\nwhile i < len(y):\n    print('again')\n    h = predict(X, theta)\n    {step}"
    verdict = check(cost(body, script(computeCost=""))).exercises["computeCost"]

    assert "can never end" in said(verdict, "computeCost")
    assert verdict.mistakes[0].location.text == "while i < len(y):"
    assert verdict.printed.startswith("again\nagain")


@pytest.mark.parametrize(
    "loop",
    [
        "while i < 5:\n    i -= 1\n    if i < -900:\n        break",
        "while i < 5:\n    i -= 1\n    i = 5 if i < -900 else i",
        "while i < n:\n    i -= 1\n    n -= 2",
        "while i > -900:\n    i -= 1",
    ],
)
def test_a_counter_that_falls_is_not_endless_if_something_ends_its_loop(check, loop):
    body = f"i, n = 0, 900\n{loop}\nreturn np.mean((X @ theta - y) ** 2) / 2"
    assert check(cost(body, script(computeCost=""))).passed


def test_a_loop_that_an_overflow_will_end_is_not_called_endless(check):
    verdict = check(cost("i = 0\nwhile i < 5:\n    i -= 1\n    h = 0.9**i", script(computeCost="")))
    assert "OverflowError" in said(verdict.exercises["computeCost"], "computeCost")


def test_a_loop_that_is_stopped_by_the_clock_is_shown_at_the_loop_too(check, monkeypatch):
    monkeypatch.setattr("autograder.marking.marker.CHECK_SECONDS", 0.3)
    body = "i = 0\nprint('start')\nwhile i < len(y):\n    i -= len(X)\n    h = predict(X, theta)"
    verdict = check(cost(body, script(computeCost=""))).exercises["computeCost"]

    assert (verdict.mistakes[0].id, verdict.printed) == ("timeout", "start\n")
    assert verdict.mistakes[0].location.text == "while i < len(y):"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_no_mark(marked, monkeypatch):
    full = f"raise OSError({errno.ENOSPC}, 'No space left on device')"
    in_the_child = marked(script(computeCost=cost(full)))
    monkeypatch.setattr("autograder.sandbox.process.JOB", "/dev/full")
    in_the_grader = marked(script())

    for result in in_the_child, in_the_grader:
        assert (result.problem.id, result.score) == ("problem.grader", None)
        assert "space" in result.problem.values["reason"]


def test_a_course_among_the_libraries_is_hidden_and_they_are_not(tmp_path, monkeypatch):
    libraries = tmp_path / "site-packages"
    secret = save(libraries / "course/private/key.json", "the key")
    beside = save(libraries / "course/.venv/site-packages/notes.txt", "open")
    monkeypatch.setattr(sys, "path", [*sys.path, str(libraries), str(beside.parent)])
    body = "".join(f"print(open({os.fspath(path)!r}).read())\n" for path in (beside, secret))

    with Sandbox(libraries / "course") as own:
        result = mark(read(save(tmp_path / "hw1.py", cost(body))), homework("hw1").key, own)

    assert result.exercises["computeCost"].printed == "open\n"


def test_a_limit_written_with_the_formulas_own_numbers_still_meets_the_long_run(check):
    right = suite("hw2")["correct"]["adamDescent"]
    loop = re.search(r"(?m)^    for (\w+) in .*:\n", right)
    capped = right.replace(loop[0], f"{loop[0]}        if {loop[1]} > 1 / (1 - 0.999): break\n")
    verdict = check(script("hw2", adamDescent=capped), "hw2").exercises["adamDescent"]
    assert [finding.id for finding in verdict.mistakes] == ["fails-on-real-data"]

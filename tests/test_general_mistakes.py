"""The mistakes that any exercise can have, and what they cost."""

import textwrap

import pytest

from autograder.result import explain
from tests.students import homework, script, suite, with_mistakes

COST = "np.sum((X @ theta - y) ** 2)"
J = f"{COST} / (2 * len(y))"
STORIES = [  # the body of computeCost, its ids, its score, and words that the message must hold
    ("while True:\n    print('again')", ["timeout"], 0, "did not finish"),
    ("import time\ntime.sleep(60)", ["timeout"], 0, "did not finish"),
    ("return sum(range(10**15))", ["timeout"], 0, "did not finish"),
    ("return float(input('J? '))", ["exception"], 0, "nobody is there to type"),
    ("exit()", ["crash"], 0, "exit()"),
    ("import os\nos._exit(0)", ["crash"], 0, "ended the whole program"),
    ("return np.ones(10**10).sum()", ["out-of-memory"], 0, "memory"),
    ("return computeCost(X, y, theta)", ["exception"], 0, "without end"),
    (f"print('x' * 10**7)\nreturn {J}", [], 10, ""),
    (f"import matplotlib.pyplot as plt\nplt.plot(y)\nplt.show()\nreturn {J}", [], 10, ""),
    (f"raise NotImplementedError()\nreturn {J}", ["exception"], 0, "Delete that line"),
    (
        "return np.sum((theta @ X - y) ** 2)",
        ["exception"],
        0,
        "theta.shape = (2,), X.shape = (3, 2)",
    ),
    (f"return {COST} / (2 * rows)", ["exception"], 0, "'rows' is not defined"),
    (f"return {COST} / (2 * 97)", ["hard-coded-size"], 5, "97 rows"),
    (f"return {COST} / 5860", ["hard-coded-size"], 5, "2930 rows"),
    (f"return {COST} / 6", ["hard-coded-size"], 5, "3 rows"),
    (f"return {J}, y", ["wrong-return"], 7, "J"),
    (f"return str({J})", ["wrong-shape"], 0, "shape"),
    ("y -= X @ theta\nreturn y @ y / 2 / len(y)", ["mutates-input"], 9, "changed y"),
    (f"return round({J}, 4)", [], 10, ""),
    (f"return round({J}, 3)", ["unrecognised"], 0, "but rounded"),
    (f"return round({J}, 2)", ["unrecognised"], 0, "but rounded"),
    ("return np.linalg.inv(0 * X.T @ X)", ["exception"], 0, "no inverse"),
    (f"return 3 * {J}", ["unrecognised"], 0, "3 times"),
    (f"return {COST} / len(y)", ["missing-half"], 6, "twice"),
    (f"return {COST}", ["missing-half", "missing-mean"], 3, "m times"),
    ("return np.sum（1）", ["syntax-error"], 0, "full-width"),
]


def said(verdict, name):
    wording = homework("hw1").wording()
    return " ".join(
        line for finding in verdict.mistakes for line in explain(finding, name, wording)
    )


@pytest.mark.parametrize(("body", "ids", "score", "words"), STORIES, ids=lambda v: str(v)[:25])
def test_it_is_named_and_costs_only_its_own_exercise(check, monkeypatch, body, ids, score, words):
    if ids == ["timeout"]:
        monkeypatch.setattr("autograder.marking.marker.CHECK_SECONDS", 0.3)
    code = "def computeCost(X, y, theta):\n" + textwrap.indent(body, "    ")
    result = check(script(computeCost=code))

    verdict = result.exercises["computeCost"]
    assert ([finding.id for finding in verdict.mistakes], verdict.score) == (ids, score)
    assert words in said(verdict, "computeCost")
    assert result.score == 60 + score
    assert len(verdict.printed) <= 2001


@pytest.mark.parametrize(
    ("outside", "body", "ids", "score"),
    [
        ("y = np.ones(9)\nm = len(y)", f"{COST} / (2 * m)", ["uses-global"], 5),
        ("m = 97", f"{COST} / m", ["uses-global", "missing-half"], 3),
        ("m = 97", "m", ["unrecognised"], 0),
        ("HALF = 0.5", f"HALF * {COST}", ["missing-mean"], 5),
        ("POWER = 4", "np.sum((X @ theta - y) ** POWER)", ["unrecognised"], 0),
    ],
)
def test_data_from_outside_is_named_and_a_constant_is_not(check, outside, body, ids, score):
    code = f"{outside}\n\ndef computeCost(X, y, theta):\n    return {body}\n"
    verdict = check(script(computeCost=code)).exercises["computeCost"]
    assert ([finding.id for finding in verdict.mistakes], verdict.score) == (ids, score)
    assert ("It uses m," in said(verdict, "computeCost")) == ("uses-global" in ids)


@pytest.mark.parametrize(
    ("outside", "old", "new", "ids", "words"),
    [
        ("iterations = 1500", "range(num_iters)", "range(iterations)", ["uses-global"], "iterat"),
        ("rate = 0.01", "- alpha", "- rate", ["uses-global"], "It uses rate,"),
        ("", "range(num_iters)", "range(1500)", ["unrecognised"], "never uses num_iters"),
        ("", "m = len(y)", "m = len(y); alpha = 0.01", ["unrecognised"], "replaces alpha"),
        ("", "theta.copy()", "np.random.rand(2)", ["unrecognised"], "with np.random.rand"),
        ("", "m = len(y)", "m = len(y) % (num_iters // 10)", ["exception"], "Print the divisor"),
        ("history = []", "    history = []\n", "", ["wrong-history"], "It uses history,"),
    ],
)
def test_a_descent_that_ignores_an_argument_is_told_which(check, outside, old, new, ids, words):
    code = suite("hw1")["correct"]["gradientDescent"].replace(old, new)
    verdict = check(script(gradientDescent=f"{outside}\n{code}")).exercises["gradientDescent"]
    assert [finding.id for finding in verdict.mistakes] == ids
    assert words in said(verdict, "gradientDescent")


@pytest.mark.parametrize(
    "code",
    [
        "def restoreParameters(theta, mu, sigma):\n    return theta",
        "def normalizeTrainTest(X_train, X_test):\n    return X_train, X_test",
        "def featureNormalize(X):\n    return X",
        "def gradientDescent(X, y, theta, alpha, num_iters):\n    return theta, []",
    ],
)
def test_an_argument_handed_straight_back_earns_nothing(check, code):
    name = code.split()[1].partition("(")[0]
    verdict = check(script(**{name: code})).exercises[name]
    assert (verdict.status, verdict.score) == ("failed", 0)


def test_a_function_that_calls_a_failing_one_waits_for_it(check):
    descent = suite("hw1")["correct"]["gradientDescent"].replace(
        "X.T @ (X @ theta - y) / m", "computeGradient(X, y, theta)"
    )
    wrong = with_mistakes("computeGradient", "missing-x")
    verdict = check(script(computeGradient=wrong, gradientDescent=descent)).exercises[
        "gradientDescent"
    ]
    assert (verdict.status, verdict.blocked_by, verdict.mistakes) == (
        "blocked",
        ["computeGradient"],
        (),
    )


def test_trouble_with_integers_only_earns_a_note(check):
    code = """def featureNormalize(X):
    mu, sigma, out = X.mean(axis=0), X.std(axis=0, ddof=1), X.copy()
    out[:] = (X - mu) / sigma
    return out, mu, sigma"""
    verdict = check(script(featureNormalize=code)).exercises["featureNormalize"]
    assert verdict.score == 10
    assert "integer-input.note" in [note.id for note in verdict.notes]

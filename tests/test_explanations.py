"""Every wrong answer is explained, nothing untrue is said, and a slip costs like a slip."""

import json
import os
import re
from dataclasses import replace

import pytest

from autograder.marking.errors import EXPLANATIONS
from autograder.marking.line_finder.habits import HABITS
from autograder.marking.marker import mark
from autograder.result import as_json
from autograder.selfcheck.terminal import describe
from autograder.submission.files import read
from autograder.values import value_of
from tests.students import ROOT, homework, run, save, script, suite, with_mistakes

ATTEMPTS = suite("attempts")["case"]


def attempt(cause):
    return next(case for case in ATTEMPTS if cause in case["cause"])


def judged(way, case, **options):
    name, assignment = case["exercise"], case["assignment"]
    result = way(script(assignment, **{name: case["code"]}), assignment, only=[name], **options)
    verdict = result.exercises[name]
    return verdict, describe(name, verdict, homework(assignment).wording(), "", wrap=False)


@pytest.mark.parametrize("assignment", ["hw1", "hw2"])
def test_first_attempts_get_their_verdict_their_credit_and_their_line(marked, assignment):
    credited, pointed = [], []
    for case in (case for case in ATTEMPTS if case["assignment"] == assignment):
        verdict, text = judged(marked, case, hint=True)
        text += " ".join(finding.id for finding in verdict.mistakes)
        assert (verdict.score == verdict.max_score) == (case["expect"] == "full"), case["cause"]
        assert not [word for word in case.get("untrue", []) if word in text], case["cause"]
        credited += [verdict.score > 0] * ("small" in case)
        lines = {finding.location.text for finding in verdict.mistakes if finding.location}
        pointed += [bool(lines) and lines <= set(case["faulty"])] if "faulty" in case else []

    assert all(credited)
    assert sum(pointed) >= 0.75 * len(pointed)


def cost(*lines):
    code = "\n    ".join(["def computeCost(X, y, theta):", "m = len(y)", *lines])
    return {"assignment": "hw1", "exercise": "computeCost", "code": code}


IN_A_LOOP = "total = 0", "for i in range(m):", "    total += (X[i] @ theta - y[i]) ** 2"
DIVIDES_EACH_TURN = cost(*IN_A_LOOP, "    total = total / (2 * m)", "return total")
STEPS = {
    "a loop": (DIVIDES_EACH_TURN, "right right right missing missing"),
    "one line": (
        cost("return np.sum((X @ theta - y) ** 3) / 2 / m"),
        "right right missing missing missing",
    ),
    "a mean for the sum": (
        cost("return np.mean((X @ theta - y) ** 2) / 5"),
        "right right right skipped missing",
    ),
    "the other sign": (
        cost("return np.sum((y - X @ theta) ** 2) / 5"),
        "right negated right right missing",
    ),
    "a crash": (
        cost("e = X @ theta - y", "return np.sum(e ^ 2)"),
        "right right missing missing missing",
    ),
    "the first turn": (
        cost(*IN_A_LOOP, "    return total"),
        "partly partly partly missing missing",
    ),
    "not returned": (
        cost("J = np.mean((X @ theta - y) ** 2) / 2", "return m"),
        "right right right skipped unreturned",
    ),
}


@pytest.mark.parametrize("way", STEPS)
def test_the_steps_show_how_far_the_work_is_right_without_a_hint(check, way):
    case, statuses = STEPS[way]
    assert [step.status for step in judged(check, case)[0].steps] == statuses.split()


@pytest.mark.parametrize("case", [c for c in ATTEMPTS if "untrue" in c], ids=lambda c: c["cause"])
def test_a_coincidence_is_not_given_as_the_cause(check, case):
    verdict, text = judged(check, case)
    assert verdict.status == "failed"
    assert not [word for word in case["untrue"] if word in text]


def test_the_steps_are_in_a_handouts_report_in_words_and_numbers(handout):
    folder = handout()
    save(folder / "hw1.py", script(computeCost=DIVIDES_EACH_TURN["code"]))

    first = " ".join(run("pytest", cwd=folder, status=1).stdout.split())
    hinted = run("pytest", "--hint", cwd=folder, status=1).stdout

    assert "computeCost right as far as the squared errors" in first
    assert (
        "the sum of the squares 14 not among your values the cost J 2.3333 yours is 1.6157" in first
    )
    assert "total = total / (2 * m)\n    This line runs on every turn of the loop." in hinted
    assert "In words: 1. Count the examples." in hinted


def test_a_step_that_another_does_not_need_is_still_missing(check):
    code = "def rSquared(t, p):\n    return 1 - np.sum(abs(t - p)) / np.sum((t - t.mean()) ** 2)"
    verdict, _ = judged(check, {"assignment": "hw2", "exercise": "rSquared", "code": code})
    assert [step.status for step in verdict.steps] == ["missing", "right", "missing"]


def test_a_batch_that_is_too_large_is_not_called_right(check):
    code = suite("hw2")["correct"]["miniBatchGradientDescent"].replace(
        "+ batch_size", "+ batch_size + 1"
    )
    case = {"assignment": "hw2", "exercise": "miniBatchGradientDescent", "code": code}
    first = judged(check, case)[0].steps[0]
    assert (first.expected, first.status) == ("[-1, -2]", "surplus")


def test_what_a_called_exercise_works_out_inside_is_no_step_of_the_callers(check):
    code = "def computeGradient(X, y, theta):\n    return computeCost(X, y, theta) * theta"
    verdict, _ = judged(check, {"assignment": "hw1", "exercise": "computeGradient", "code": code})
    assert {step.status for step in verdict.steps} == {"missing"}


def test_each_value_returned_is_judged_by_itself(check):
    verdict, _ = judged(check, attempt("never transposes back"))

    assert {step.name: step.is_wrong for step in verdict.steps} == {
        "mu": False,
        "sigma": False,
        "X_norm": True,
    }


def descent(step):
    code = f"def gradientDescent(X, y, theta, alpha, n):\n    return {step}, []"
    return {"assignment": "hw1", "exercise": "gradientDescent", "code": code}


FIRST_MESSAGES = [
    (attempt("return is indented"), "ends the loop on its first turn"),
    (attempt("X[1] is row 1"), "`X[1]` is one whole row"),
    (attempt("second accumulation is dedented"), "sees only the last turn's"),
    (attempt("m is never defined"), "formula's name for the number of examples"),
    (attempt("2m is a syntax error"), "Python needs `*` between them"),
    (attempt("reuses i"), "both count with i"),
    (attempt("1/m factor zero"), "rounds down"),
    (cost("e = []", "np.append(e, y)", "return np.sum(e)"), "keeps it nowhere"),
    (cost("a = b = np.zeros(m)", "a[0] = 1", "return b @ y"), "a change to one changes them all"),
    (cost("a = np.array([0, 0])", "a[0] = y[0] / 3", "return a[0] / m"), "loses its decimals"),
    (
        cost("t = 0", "for e in X @ theta - y:", "    t = e**2", "t2 = t / 7", "return t2"),
        "replaces it",
    ),
    (cost("return sum((h - t) ** 2 for h in X @ theta for t in y) / 2 / m"), "pair every entry"),
    (cost("for e in y:", "    e = e**2", "return y.sum()"), "which the next turn forgets"),
    (cost("sum = 0", "return sum(y)"), "variable of that name, which hides it"),
    (cost("return y' * y"), "a transpose is written `.T`"),
    (cost("if m > 0 || m < 0: return 1"), "`||` is from another language. Python writes `or`"),
    (cost("for a, b in X @ theta, y: pass"), "`zip` pairs two arrays up"),
    (cost("return np.sd(y)"), "but there is np.std"),
    (cost("return np.sum((X @ theta - y) ** 2) / 7"), "0.2857 × m times the expected"),
    (cost("return X @ theta − y"), "Type `-` instead"),
    (cost("e = X @ theta - y\nreturn e"), "Look at the indentation"),
    (cost("return math.pi"), "has not been imported"),
    (cost("return np.inv(X)"), "but there is np.linalg.inv"),
    (cost("return predict(theta, X)"), "inside predict, which is right"),
    (cost("return round(np.mean((X @ theta - y) ** 2), 4)"), "the 2 in 1/2m is missing"),
    (
        {
            "assignment": "hw2",
            "exercise": "rmse",
            "code": "def rmse(a, b):\n    return predict(a, b)",
        },
        "predict belongs to the first homework",
    ),
]


@pytest.mark.parametrize(
    ("case", "words"), FIRST_MESSAGES, ids=[words for _, words in FIRST_MESSAGES]
)
def test_what_beginners_meet_is_explained_at_once(check, case, words):
    assert words in judged(check, case)[1]


@pytest.mark.parametrize(
    ("case", "words"),
    [
        (cost("return np.array(y, X.dtype).sum()"), "pair of brackets"),
        (cost("return X * y"), "matrix product"),
        (cost("return [m(i) for i in range(m)]"), "hides it"),
        (cost("a = b = np.zeros(m)", "a = a + y", "return a @ b"), "changes them all"),
    ],
)
def test_an_explanation_is_not_given_where_the_code_rules_it_out(check, case, words):
    verdict, text = judged(check, case)
    assert verdict.status == "failed" and words not in text


def test_an_error_inside_a_right_function_is_shown_at_the_call(check):
    verdict, _ = judged(check, cost("return predict(theta, X)"))
    assert verdict.mistakes[0].location.text == "return predict(theta, X)"


def test_a_gradient_that_is_a_list_is_blamed_where_it_crashes(check):
    as_list = "def computeGradient(X, y, t):\n    return list(X.T @ (X @ t - y) / len(y))"
    work = script(
        computeGradient=as_list,
        gradientDescent=descent("alpha * computeGradient(X, y, theta)")["code"],
    )

    found = as_json(check(work), homework("hw1").wording())["exercises"]

    assert "as a list or a tuple" in found["computeGradient"]["notes"][0]
    assert "it returns a list or a tuple" in found["gradientDescent"]["mistakes"][0]["message"]
    assert found["featureNormalize"]["notes"] == []


SQUARES = "np.sum((X @ theta - y) ** 2)"
CREDIT = {
    "unnamed": (DIVIDES_EACH_TURN, 5, ["unrecognised"]),
    "raises": (cost("return np.sum((X @ theta - y) ^ 2) / (2 * m)"), 5, ["exception"]),
    "does not parse": (cost(f"return {SQUARES} / (2m)"), 5, ["syntax-error"]),
    "lost indentation": (cost(f"J = {SQUARES} / (2 * m)\nreturn J"), 5, ["syntax-error"]),
    "never ends": (
        cost("i = total = 0", "while i < m:", IN_A_LOOP[2], "return total / 2 / m"),
        5,
        ["timeout"],
    ),
    "no return": (cost(f"J = {SQUARES} / (2 * m)"), 5, ["no-return"]),
    "two slips": (cost("return np.sum((X @ theta - y) ^ 2) / m"), 3, ["exception", "missing-half"]),
    "a typo and a slip": (cost(f"return {SQUARES} ／ m"), 3, ["syntax-error", "missing-half"]),
    "one slip, not two names": (attempt("** 1/2 halves"), 5, ["unrecognised"]),
    "a constant": (cost("return 2.3333"), 0, ["unrecognised"]),
    "an argument": (
        {
            "assignment": "hw1",
            "exercise": "predict",
            "code": "def predict(X, theta):\n    return theta",
        },
        0,
        ["wrong-shape"],
    ),
    "a step short, which on one step looks idle": (
        {**descent(""), "code": with_mistakes("gradientDescent", "one-step-short")},
        8,
        ["one-step-short"],
    ),
    "no step taken": (descent("theta"), 0, ["theta-not-updated"]),
}


@pytest.mark.parametrize("way", CREDIT)
def test_work_that_one_edit_repairs_keeps_a_share_and_two_slips_multiply(marked, way):
    case, score, ids = CREDIT[way]
    verdict, _ = judged(marked, case)
    assert (verdict.score, [finding.id for finding in verdict.mistakes]) == (score, ids)


def test_the_instructor_sets_a_slips_share(sandbox, private_key, tmp_path):
    key = private_key("hw1")
    own = key.exercises["computeCost"]
    key = replace(
        key, exercises={**key.exercises, own.name: replace(own, keeps={**own.keeps, "slip": 0.8})}
    )
    assert mark(read(save(tmp_path / "hw1.py", DIVIDES_EACH_TURN["code"])), key, sandbox).score == 8


def test_a_slip_is_still_found_and_shown_after_a_wrong_function_that_it_calls(marked):
    wrong = "def predict(X, theta):\n    return X[:, 1] * theta[1]"
    slip = cost("return np.sum((predict(X, theta) - y) ^ 2) / (2 * m)")["code"]

    verdict = marked(script(predict=wrong, computeCost=slip)).exercises["computeCost"]

    assert (verdict.score, verdict.mistakes[0].slip.id) == (5, "slip.operator")


def test_the_search_finds_the_same_whatever_the_order_of_hashes(tmp_path):
    hw1 = [case for case in ATTEMPTS if case["assignment"] == "hw1"]
    save(tmp_path / "hw1.py", script(**{case["exercise"]: case["code"] for case in hw1[:40]}))

    def hinted(seed):
        options = {"cwd": tmp_path, "status": 1, "env": os.environ | {"PYTHONHASHSEED": seed}}
        return json.loads(run("autograder", "check", "--hint", "--json", **options).stdout)

    assert hinted("1") == hinted("2")


def test_every_kind_of_slip_and_every_explanation_has_words():
    sources = "".join(path.read_text("utf-8") for path in ROOT.glob("autograder/marking/**/*.py"))
    entries = homework("hw1").wording().entries
    used = {*re.findall(r'"((?:clue|detail|error|note|relation|history)\.[\w-]+)"', sources)}
    used |= {f"error.{id}" for id in EXPLANATIONS.values()} | {
        f"slip.{kind}" for kind, *_ in HABITS
    }
    used |= {
        f"slip.{kind}" for kind in re.findall(r'(?:yield |\(|Edit\()[\d.]+, "([a-z-]+)", ', sources)
    }
    assert len(used) > 100 and not used - entries.keys()


@pytest.mark.filterwarnings("error")
def test_an_infinite_result_raises_no_warning_in_the_checker():
    assert not value_of([float("inf")] * 50).agrees(value_of([1.0] * 50), 1e-5)

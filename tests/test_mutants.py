"""A seeded sample of the mutation study, and all the right answers that it starts from."""

import random

import pytest

from autograder.marking.clues import clues, function_in
from autograder.submission.blocks import split
from tests.benchmarks import accuracy
from tests.benchmarks.mutants import ASSIGNMENTS, mutants, styles
from tests.students import homework, script

SAMPLE = 150  # of each homework
EXERCISES = [(name, exercise) for name in ASSIGNMENTS for exercise in styles(name)]


@pytest.mark.parametrize(("assignment", "exercise"), EXERCISES)
def test_five_different_right_answers_all_pass(check, assignment, exercise):
    written = styles(assignment)[exercise]
    passed = [
        s for s in written if check(script(assignment, **{exercise: written[s]}), assignment).passed
    ]
    assert passed == [*written] and len(passed) >= 5


@pytest.mark.parametrize(("assignment", "exercise"), EXERCISES)
def test_no_clue_points_at_a_line_of_right_code(assignment, exercise):
    key = homework(assignment).key.exercises[exercise]
    for code in styles(assignment)[exercise].values():
        (block,) = (block for block in split(code) if exercise in block.binds)
        if function := function_in(block):
            assert [line.text for _, line in clues(block, function, key) if line] == []


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_grader_agrees_with_an_independent_judge(sandbox, private_key, assignment):
    keys = homework(assignment).key, private_key(assignment)
    sample = random.Random(0).sample(mutants(assignment), SAMPLE)

    results = [accuracy.marked(sandbox, mutant, *keys) for mutant in sample]

    assert {result.truth for result in results} >= {"wrong", "equivalent"}
    assert [
        (r.mutant.code, fault) for r in results for fault, found in r.faults().items() if found
    ] == []


DESCENT = """
def gradientDescent(X, y, theta, alpha, num_iters):
    theta, history = theta.copy(), []
    for _ in range(num_iters):
        g = computeGradient(X, y, theta)
        {}
        history.append(computeCost(X, y, theta))
    return theta, history
"""
GRADIENT = "def computeGradient(X, y, t):\n    h, x = X @ t, X[:, 1]\n    return {}"


@pytest.mark.parametrize(
    ("id", "code"),
    [
        ("ones-for-x", "def predict(X, t):\n    return t[0] + t[1] * X[:, 0]"),
        ("missing-y", "def computeCost(X, y, t):\n    return np.mean(X.dot(t) ** 2) / 2"),
        ("x-on-y-only", GRADIENT.format("np.mean(h - y), np.mean(h - y * x)")),
        ("step-replaces-theta", DESCENT.format("theta =- alpha * g")),
        ("skips-parameter", DESCENT.format("theta[1] -= alpha * g[1]")),
        ("intercept-without-mu", "restoreParameters = lambda t, m, s: [t[0] - t[1] / s, t[1] / s]"),
    ],
)
def test_frequent_mutants_that_a_student_might_write_have_names(check, id, code):
    result = check(f"{script()}\n{code}")
    assert [finding.id for v in result.exercises.values() for finding in v.mistakes] == [id]


@pytest.mark.parametrize(
    ("assignment", "old", "new", "details"),
    [
        (
            "hw1",
            "return X @ theta\n",
            "return X @ theta * 3\n",
            ["step.unreturned", "relation.factor"],
        ),
        (
            "hw1",
            "return X @ theta\n",
            "h = X @ theta\n    return X[:, 1]\n",
            ["step.unreturned", "clue.unused"],
        ),
        ("hw2", "low), low, high", "low) ** 2, low, high", ["step.next"]),
        ("hw2", 'else "slow"', 'else "Slow"', ["answer.Slow.slow"]),
    ],
)
def test_a_result_without_a_name_still_gets_a_clue(check, assignment, old, new, details):
    result = check(script(assignment).replace(old, new), assignment)
    first = next(finding for v in result.exercises.values() for finding in v.mistakes)
    assert (first.id, [detail.id for detail in first.details]) == ("unrecognised", details)

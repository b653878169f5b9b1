from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from autograder.authoring.exercise import Arguments, Change, Exercise
from autograder.values import Array
from solutions.hw1.exercises import gradient_descent, restore_parameters
from solutions.hw1.exercises.feature_normalize import (
    SAMPLE_STD,
    TOLERANCE,
    X,
    standardize,
    statistics,
)
from solutions.hw1.exercises.gradient_descent import gradientDescent
from solutions.hw1.exercises.normalize_train_test import LEAK_PLACES, LEAKS, TEST_SET
from solutions.hw1.exercises.restore_parameters import restoreParameters
from solutions.hw2.exercises.r_squared import rSquared
from solutions.hw2.exercises.rmse import MISSING_ROOT, rmse
from solutions.inputs import (
    LONG_RUN,
    MANY_ROWS,
    features,
    houses,
    numbers,
    table,
)


def with_ones(X: Array) -> Array:
    return np.column_stack([np.ones(len(X)), X])


def fitAndEvaluate(
    X_train: Array, y_train: Array, X_test: Array, y_test: Array, alpha: float, num_iters: int
) -> tuple[Array, float, float]:
    mu, sigma = statistics(X_train)
    train = with_ones(standardize(X_train, mu, sigma))
    test = with_ones(standardize(X_test, mu, sigma))
    fitted = gradientDescent(train, y_train, np.zeros(len(train.T)), alpha, num_iters)[0]
    restored = restoreParameters(fitted, mu, sigma)
    y_pred = test @ fitted
    return restored, rmse(y_test, y_pred), rSquared(y_test, y_pred)


def draw(rng: Generator) -> Iterator[Arguments]:
    # A few steps only: pooled statistics leave a converged model as it was.
    for m, m_test, n, steps in (6, 3, 1, 3), (4, 5, 2, 2), (7, 3, 3, 3):
        X = features(rng, m + m_test, n)
        # Far from the origin, the intercept would magnify an epsilon beside sigma.
        X = (X - X.mean(axis=0) + numbers(rng, 1, 3, n)).round(2)
        y = np.concatenate([features(rng, m, 1), features(rng, m_test, 1)]).ravel()
        yield X[:m], y[:m], X[m:], y[m:], float(numbers(rng, 0.1, 0.4)), steps


def realistic(rng: Generator) -> Iterator[Arguments]:
    for m, alpha, steps in (MANY_ROWS, 0.3, 2), (4, 0.001, LONG_RUN):
        areas, prices = houses(rng, m + 5)
        X = np.column_stack([areas, rng.uniform(-0.1, 0.1, m + 5).round(3)])
        yield X[:m], prices[:m], X[m:], prices[m:], alpha, steps


def only(changes: Sequence[Change], *ids: str) -> list[Change]:
    return [change for change in changes if change.id in ids]


PREDICTION, RESTORING = "test @ fitted", "restoreParameters(fitted, mu, sigma)"
FROM_RAW = {PREDICTION: "with_ones(X_test) @ restored"}
RESTORING_MISTAKES = [
    Change("theta-not-restored", {RESTORING: "fitted"}),
    *only(
        restore_parameters.EXERCISE.mistakes,
        "intercept-not-restored",
        "intercept-uses-scaled-slope",
    ),
]

EXERCISE = Exercise(
    solution=fitAndEvaluate,
    returns=["theta_raw", "test_rmse", "test_r2"],
    examples=[
        (table([1], [1], [5], [5]), table(2, 4, 8, 10), table([7], [15]), table(4, 14), 0.5, 1),
        (X, table(2, 8, 4, 14), table([10, 35], [22, 15]), table(12, 20), 0.5, 2),
    ],
    draw=draw,
    realistic=realistic,
    realistic_tolerance=0.01,
    tolerance=TOLERANCE,
    styles=[SAMPLE_STD],
    awkward={
        "constant-column": (table([1, 5], [3, 5]), table(1, 2)) * 2 + (0.1, 2),
    },
    places=gradient_descent.DESCENT_PLACES | LEAK_PLACES | {"theta-not-restored": "^return"},
    mistakes=[
        *LEAKS,
        *RESTORING_MISTAKES,
        # Where the restored theta makes the predictions, its mistake reaches the scores too.
        *(
            replace(change, edits={**change.edits, **FROM_RAW, TEST_SET: TEST_SET})
            for change in RESTORING_MISTAKES
        ),
        Change("raw-theta-on-scaled", {PREDICTION: "test @ restored"}),
        Change("scores-on-train", first="X_test, y_test = X_train, y_train"),
        Change("scores-on-train", {"rmse(y_test, y_pred)": "rmse(y_train, train @ fitted)"}),
        Change(
            "scores-on-train", {"rSquared(y_test, y_pred)": "rSquared(y_train, train @ fitted)"}
        ),
        Change("swapped-arguments", {"rSquared(y_test, y_pred)": "rSquared(y_pred, y_test)"}),
        MISSING_ROOT,
        Change(
            "whole-matrix-stats",
            {"axis=0)": "axis=None) * np.ones(len(X.T))", "axis=0,": "axis=None,"},
        ),
        *only(
            gradient_descent.EXERCISE.mistakes,
            *("missing-mean", "doubled-gradient", "flipped-sign"),
            *("one-step-short", "one-step-extra", "closed-form"),
        ),
    ],
)

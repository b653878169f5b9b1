import numpy as np

from autograder.authoring.exercise import Change, Exercise
from autograder.values import Array
from solutions.hw1.exercises.compute_cost import (
    COLUMN_MINUS_FLAT,
    EXAMPLE,
    MAKES_A_COLUMN,
    MEAN_MISTAKES,
    MISSING_Y,
    draw,
    realistic,
)
from solutions.hw1.exercises.predict import HYPOTHESIS_MISTAKES, predict


def computeGradient(X: Array, y: Array, theta: Array) -> Array:
    m = len(y)
    errors = predict(X, theta) - y
    sums = X.T @ errors
    gradient = sums / m
    return gradient


def each_row(weights: Array, X: Array) -> Array:
    """In place of X.T: every derivative weighs the errors alike."""
    return np.broadcast_to(weights, X.T.shape)


GRADIENT_MISTAKES = [
    *HYPOTHESIS_MISTAKES,
    *MEAN_MISTAKES,
    MISSING_Y,
    Change("x-on-y-only", {"X.T @ errors": "np.sum(errors + y) - X.T @ y"}, alone=True),
    Change("missing-x", {"X.T": "np.ones(X.T.shape)"}),
    Change("x-on-intercept", {"X.T": "np.vstack([X[:, 1], X.T[1:]])"}),
    Change("summed-gradient", {"X.T": "each_row(X.sum(axis=1), X)"}, uses=[each_row]),
    Change("sum-times-sum", {"X.T": "each_row(X.mean(axis=0)[:, None], X)"}, uses=[each_row]),
    Change("sum-times-sum", {"X.T": "each_row(X.sum(axis=0)[:, None], X)"}, uses=[each_row]),
    Change("sum-times-sum", {"X.T": "np.outer([1, *X[:, 1:].sum(axis=0)], np.ones(m))"}),
    Change("doubled-gradient", {"return gradient": "return 2 * gradient"}),
    Change("halved-gradient", {"return gradient": "return gradient / 2"}, sign=r"2|\.5"),
    Change("flipped-sign", {"= sums": "= -sums"}),
    Change(
        "squared-residual", {"@ errors": "@ errors**2"}, sign=r"\*\*|square|pow|([^ *=]+) ?\* ?\1"
    ),
]
ROW_MISTAKES = [
    Change("skips-example", {"@ errors": "@ (errors * (np.arange(m) > 0))"}),
    Change("skips-example", {"@ errors": "@ (errors * (np.arange(m) < m - 1))"}),
    Change("last-example-only", {"@ errors": "@ (errors * (np.arange(m) == m - 1))"}),
]
# m x m errors, each times the x of its row or of its column, and then all summed or averaged.
BROADCAST_SUMS = [
    Change(
        "broadcast-residual",
        COLUMN_MINUS_FLAT | {"@ errors": f"@ errors.{reduction}(axis={axis})"},
        alone=True,
    )
    for reduction, axis in [("sum", 0), ("sum", 1), ("mean", 0), ("mean", 1)]
]

EXERCISE = Exercise(
    solution=computeGradient,
    returns=["gradient"],
    examples=[EXAMPLE],
    draw=draw,
    realistic=realistic,
    mistakes=[
        *GRADIENT_MISTAKES,
        # These two also come back as a single number.
        # `np.array(a, b)` gives the first derivative alone too, however right the second is.
        Change("missing-x", {"X.T": "np.ones(m)"}, sign=r"(?s)\A(?!.*np\.array\([\w */]+,)"),
        Change("summed-gradient", {"X.T": "X.sum(axis=1)"}),
        Change("broadcast-residual", COLUMN_MINUS_FLAT, sign=MAKES_A_COLUMN),
        Change("broadcast-residual", first="y = y[:, None]", alone=True),
        *BROADCAST_SUMS,
        *ROW_MISTAKES,
        Change("unsigned-errors", {"@ errors": "@ np.abs(errors)"}),
        Change("cost-for-errors", {"@ errors": "@ np.full(m, np.mean(errors**2) / 2)"}, alone=True),
        Change("wrong-return", {"X.T": "X.T[::-1]"}),
    ],
)

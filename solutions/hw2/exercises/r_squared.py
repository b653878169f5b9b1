from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from autograder.authoring.exercise import Arguments, Change, Exercise
from autograder.values import Array
from solutions.inputs import (
    MANY_ROWS,
    ROWS,
    extremes,
    features,
    numbers,
    table,
)


def rSquared(y_true: Array, y_pred: Array) -> float:
    ss_res = np.sum((y_true - y_pred) ** 2)
    ss_tot = np.sum((y_true - np.mean(y_true)) ** 2)
    return float(1 - ss_res / ss_tot)


def draw(rng: Generator) -> Iterator[Arguments]:
    # Never a least-squares fit, on which the rival formulas agree. The last R² is negative.
    for m, slope in zip(ROWS, (0.8, 1.3, 0.5, -0.7), strict=True):
        y = features(rng, m, 1).ravel()
        yield y, (y.mean() + slope * (y - y.mean()) + numbers(rng, -0.5, 2, m)).round(2)


def realistic(rng: Generator) -> Iterator[Arguments]:
    for y in extremes(rng, MANY_ROWS).T:
        yield y, (y + y.std() * rng.normal(0, 0.5, len(y))).round(5)
        # A useless model is far below 0.
        yield y, 30 * y[::-1]


RESIDUAL = "np.sum((y_true - y_pred) ** 2)"
SCORE = "1 - ss_res / ss_tot"

EXERCISE = Exercise(
    solution=rSquared,
    returns=["r2"],
    examples=[(table(2, 4, 6, 8), table(3, 4, 5, 10)), (table(1, 2, 3), table(4, 2, 2))],
    draw=draw,
    realistic=realistic,
    realistic_tolerance=0.01,
    places={"squared-correlation": "corr"},
    mistakes=[
        Change("swapped-arguments", first="y_true, y_pred = y_pred, y_true"),
        Change("missing-one-minus", {"1 - ": ""}),
        Change("ratio-upside-down", {"ss_res / ss_tot": "ss_tot / ss_res"}),
        Change("missing-brackets", {SCORE: "ss_tot - ss_res / ss_tot"}),
        Change("norm-not-squared", {"ss_res / ss_tot": "np.sqrt(ss_res / ss_tot)"}),
        Change("baseline-from-predictions", {"np.mean(y_true)": "np.mean(y_pred)"}),
        Change("baseline-from-predictions", {"y_true - np.mean": "y_pred - np.mean"}),
        Change("baseline-is-zero", {" - np.mean(y_true)": ""}),
        Change("mean-against-sum", {"ss_res = np.sum": "ss_res = np.mean"}),
        Change("mean-against-sum", {"ss_tot = np.sum": "ss_tot = np.mean"}),
        Change("centred-errors", {RESIDUAL: "len(y_true) * np.var(y_true - y_pred)"}),
        Change("never-negative", {"float(": "max(0.0, "}, alone=True),
        Change("never-negative", {"float(": "abs("}),
        Change("squared-correlation", {SCORE: "np.corrcoef(y_true, y_pred)[0, 1]**2"}, alone=True),
        Change("explained-over-total", {SCORE: "np.sum((y_pred - y_true.mean()) ** 2) / ss_tot"}),
        Change("explained-over-total", {SCORE: "len(y_pred) * np.var(y_pred) / ss_tot"}),
    ],
)

import numpy as np

from autograder.authoring.exercise import Change, Exercise
from autograder.values import Array
from solutions.hw1.exercises.feature_normalize import SCALING_PLACES, TOLERANCE, draw, realistic
from solutions.inputs import table


def minMaxNormalize(X: Array) -> tuple[Array, Array, Array]:
    x_min = np.min(X, axis=0)
    x_max = np.max(X, axis=0)
    X_scaled = (X - x_min) / (x_max - x_min)
    return X_scaled, x_min, x_max


SHIFTED, RANGE, ENDS = "(X - x_min)", "(x_max - x_min)", "x_min, x_max"

EXERCISE = Exercise(
    solution=minMaxNormalize,
    returns=["X_scaled", "x_min", "x_max"],
    examples=[(table([2, 30], [6, 10], [3, 50]),)],
    draw=draw,
    realistic=realistic,
    realistic_tolerance=0.01,
    tolerance=TOLERANCE,
    awkward={"constant-column": (table([1, 5], [2, 5], [3, 5]),)},
    places=SCALING_PLACES,
    mistakes=[
        Change("divides-by-max", {RANGE: "x_max"}),
        Change("range-not-divided", {RANGE: "1"}),
        Change("subtracts-max", {SHIFTED: "(X - x_max)"}),
        Change("subtracts-max", {SHIFTED: "(x_max - X)"}),
        Change("subtracts-mean", {SHIFTED: "(X - X.mean(axis=0))"}),
        Change("min-not-subtracted", {SHIFTED: "X"}),
        Change("missing-brackets", {SHIFTED: "X - x_min"}),
        Change("missing-brackets", {RANGE: "x_max - x_min"}),
        Change("missing-brackets", {SHIFTED: "X - x_min", RANGE: "x_max - x_min"}),
        Change("whole-matrix-stats", {"axis=0": "axis=None"}),
        Change("whole-matrix-stats", {"min(X, axis=0": "min(X"}),
        Change("whole-matrix-stats", {"max(X, axis=0": "max(X"}),
        Change("whole-matrix-stats", {SHIFTED: "(X - X.min())", RANGE: "np.ptp(X)"}),
        Change("row-stats", {"axis=0": "axis=1, keepdims=True"}),
        Change("returns-range", {ENDS: "x_min, x_max - x_min"}),
        Change("returns-unscaled", {"return X_scaled": "return X"}),
        Change("last-column-stats", {ENDS: "x_min.flat[-1], x_max.flat[-1]"}),
        Change("stats-after-scaling", {ENDS: "X_scaled.min(axis=0), X_scaled.max(axis=0)"}),
    ],
)

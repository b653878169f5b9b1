from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.authoring.exercise import Arguments, Change, Exercise
from autograder.values import Array
from solutions.inputs import (
    MANY_ROWS,
    extremes,
    features,
    table,
)


def statistics(X: Array) -> tuple[Array, Array]:
    mu = np.mean(X, axis=0)
    sigma = np.std(X, axis=0, ddof=0)
    return mu, sigma


def standardize(X: Array, mu: Array, sigma: Array) -> Array:
    return (X - mu) / sigma


def featureNormalize(X: Array) -> tuple[Array, Array, Array]:
    mu, sigma = statistics(X)
    X_norm = standardize(X, mu, sigma)
    return X_norm, mu, sigma


def draw(rng: Generator) -> Iterator[Arguments]:
    # Each number of columns twice, so that code for a fixed number of them is recognised.
    for m, n in (3, 1), (6, 1), (5, 2), (4, 3), (5, 3):
        yield (features(rng, m, n),)


def realistic(rng: Generator) -> Iterator[Arguments]:
    yield (extremes(rng, MANY_ROWS),)


def span(X: Array, ddof: int, **axis: Any) -> Any:
    return np.ptp(X, **axis)


X = table([1, 20], [7, 20], [1, 30], [7, 30])  # mu is 4 and 25, and sigma is 3 and 5
TOLERANCE = 1e-4  # room for an epsilon of up to 1e-5 beside sigma
ROUGH_TOLERANCE = 0.2  # and for the same, even under the root, beside a sigma of 0.005
SAMPLE_STD = Change("sample-std", {"ddof=0": "ddof=1"})
BY_ROW = {"axis=0)": "axis=1, keepdims=True)", "axis=0,": "axis=1, keepdims=True,"}

FORMULA_MISTAKES = [
    Change("variance-for-std", {"np.std": "np.var"}),
    Change("range-for-std", {"np.std": "span"}, uses=[span]),
    Change("no-centering", {"(X - mu)": "X"}),
    Change("no-scaling", {" / sigma": ""}),
    Change("missing-brackets", {"(X - mu)": "X - mu"}),
    Change("whole-matrix-stats", {"axis=0)": "axis=None)", "axis=0,": "axis=None,"}),
    Change("whole-matrix-stats", {"axis=0)": "axis=None)"}),
    Change("whole-matrix-stats", {"axis=0,": "axis=None,"}),
]
SCALING_PLACES = {
    "row-stats": r"axis=1|^for \w+ in (X|range\((m|len))",
    "whole-matrix-stats": r"(mean|std|min|max)\(\w*\)",
    **dict.fromkeys(("returns-unscaled", "last-column-stats"), "^return"),
}

EXERCISE = Exercise(
    solution=featureNormalize,
    returns=["X_norm", "mu", "sigma"],
    examples=[(X,)],
    draw=draw,
    realistic=realistic,
    realistic_tolerance=ROUGH_TOLERANCE,
    tolerance=TOLERANCE,
    styles=[SAMPLE_STD],
    awkward={"constant-column": (table([1, 5], [2, 5], [3, 5]),)},
    places=SCALING_PLACES,
    mistakes=[
        *FORMULA_MISTAKES,
        # The wrong divisor, with the right sigma returned.
        Change("variance-for-std", {" / sigma": " / sigma**2"}),
        Change("range-for-std", {" / sigma": " / np.ptp(X, axis=0)"}),
        Change("row-stats", BY_ROW),
        Change("returns-unscaled", {"standardize(X, mu, sigma)": "X"}),
        Change(
            "skips-first-column",
            {"return X_norm": "return np.c_[X[:, 0], X_norm[:, 1:]]"},
            alone=True,
        ),
        Change(
            "skips-first-column", {"return mu": "mu[0], sigma[0] = 0, 1\nreturn mu"}, alone=True
        ),
        Change("last-column-stats", {"X_norm, mu, sigma": "X_norm, mu.flat[-1], sigma.flat[-1]"}),
        Change("stats-after-scaling", {"X_norm, mu, sigma": "X_norm, *statistics(X_norm)"}),
    ],
)

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from autograder.authoring.exercise import Arguments, Change, Exercise
from autograder.values import Array
from solutions.hw1.exercises.predict import X
from solutions.inputs import (
    MANY_ROWS,
    house_problem,
    numbers,
    table,
)


def normalEqn(X: Array, y: Array) -> Array:
    products = X.T @ X
    inverse = np.linalg.pinv(products)
    theta: Array = inverse @ (X.T @ y)
    return theta


def draw(rng: Generator) -> Iterator[Arguments]:
    for m, n in (3, 1), (6, 1), (5, 2), (7, 3), (9, 3):
        X = np.ones((m, n + 1))
        # Well conditioned, so that every solver agrees; positive, so that X.T @ X holds no zero.
        while np.linalg.cond(X) > 50:
            X[:, 1:] = numbers(rng, 0.2, 4, m, n)
        yield X, numbers(rng, -5, 8, m)


def realistic(rng: Generator) -> Iterator[Arguments]:
    yield house_problem(rng, MANY_ROWS, 2)[:2]


INVERSE = "np.linalg.pinv(products)"

EXERCISE = Exercise(
    solution=normalEqn,
    returns=["theta"],
    examples=[(X, table(2, 7, 6))],
    draw=draw,
    realistic=realistic,
    realistic_tolerance=0.01,
    awkward={"singular-matrix": (table([1, 1, 2], [1, 2, 4], [1, 3, 6], [1, 4, 8]), np.ones(4))},
    places={"extra-ones-column": "ones|insert", "elementwise-inverse": r" / |\*\* \(?-1"},
    mistakes=[
        Change("elementwise-inverse", {INVERSE: "1 / products"}),
        Change("elementwise-inverse", {INVERSE: "1 / products", "@ (X.T": "* (X.T"}),
        Change("missing-inverse", {INVERSE: "products"}),
        Change("missing-inverse", {INVERSE: "np.eye(X.shape[1])"}),
        Change("elementwise-product", {"@ (X.T": "* (X.T"}),
        # Two columns of ones share the intercept equally, as pinv and lstsq solve it.
        Change(
            "extra-ones-column", {"return theta": "return np.r_[[theta[0] / 2] * 2, theta[1:]]"}
        ),
        Change(
            "extra-ones-column",
            {"return theta": "return np.r_[theta[0] / 2, theta[1:], theta[0] / 2]"},
        ),
        Change("ones-column-dropped", first="X = X[:, 1:]"),
    ],
)

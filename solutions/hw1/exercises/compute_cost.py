from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from autograder.authoring.exercise import Arguments, Change, Exercise
from autograder.values import Array
from solutions.hw1.exercises.predict import HYPOTHESIS_MISTAKES, X, predict
from solutions.inputs import (
    MANY_ROWS,
    ROWS,
    house_problem,
    problem,
    table,
)


def computeCost(X: Array, y: Array, theta: Array) -> float:
    m = len(y)
    errors = predict(X, theta) - y
    squares = errors**2
    total = np.sum(squares)
    return float(total / m / 2)


def draw(rng: Generator) -> Iterator[Arguments]:
    for m in ROWS:
        yield problem(rng, m)


def realistic(rng: Generator) -> Iterator[Arguments]:
    yield house_problem(rng, MANY_ROWS)


EXAMPLE = X, table(2, 7, 4), table(1, 2)  # its errors are 1, -2 and 3

MEAN_MISTAKES = [
    Change("missing-mean", {" / m": ""}),
    Change("times-m", {" / m": " * m"}),
    Change("divided-twice", {" / m": " / m / m"}),
    Change("wrong-m", {" / m": " / (m - 1)"}),
    Change("wrong-m", {" / m": " / len(theta)"}),
]
MISSING_Y = Change("missing-y", {") - y": ")"}, alone=True)
COLUMN_MINUS_FLAT = {") - y": ")[:, None] - y"}
# Loops can pair every row with every other too. Only code that makes a column is told of one.
MAKES_A_COLUMN = r"reshape|newaxis|None|mat|c_|stack|_dims|_2d|keepdims|, *1\)\)|\[\[|1:"

EXERCISE = Exercise(
    solution=computeCost,
    returns=["J"],
    examples=[EXAMPLE],
    draw=draw,
    realistic=realistic,
    mistakes=[
        *HYPOTHESIS_MISTAKES,
        *MEAN_MISTAKES,
        MISSING_Y,
        Change("missing-half", {" / 2": ""}),
        Change("not-squared", {"**2": ""}),
        Change("not-squared", {"**2": " * -1"}),
        Change("absolute-error", {"**2": " * np.sign(errors)"}),
        Change("square-of-sum", {"**2": "", "(total": "(total**2"}),
        Change("norm-not-squared", {"(total": "(np.sqrt(total)"}),
        Change("not-summed", {"np.sum": "", "float": ""}),
        Change("broadcast-residual", COLUMN_MINUS_FLAT, sign=MAKES_A_COLUMN),
        Change("broadcast-residual", COLUMN_MINUS_FLAT | {"np.sum": "m * np.mean"}),
        Change("broadcast-residual", COLUMN_MINUS_FLAT | {"np.sum": "sum", "float": ""}),
        Change("skips-example", {"(squares": "((np.arange(m) > 0) * squares"}),
        Change("skips-example", {"(squares": "((np.arange(m) < m - 1) * squares"}),
        Change("last-example-only", {"(squares": "((np.arange(m) == m - 1) * squares"}),
        Change("first-example-only", {"(squares": "((np.arange(m) == 0) * squares"}, alone=True),
        Change("only-y-squared", {"errors**2": "errors + y - y**2"}, alone=True),
        Change("difference-of-squares", {"errors**2": "(errors + y) ** 2 - y**2"}, alone=True),
    ],
)

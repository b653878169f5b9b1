from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from autograder.authoring.exercise import Arguments, Change, Exercise
from autograder.values import Array
from solutions.hw1.exercises.compute_cost import MAKES_A_COLUMN
from solutions.inputs import (
    MANY_ROWS,
    ROWS,
    houses,
    numbers,
    table,
)


def rmse(y_true: Array, y_pred: Array) -> float:
    errors = y_pred - y_true
    squares = errors**2
    mse = np.mean(squares)
    return float(np.sqrt(mse))


def draw(rng: Generator) -> Iterator[Arguments]:
    for m in ROWS:
        yield numbers(rng, -5, 20, m), numbers(rng, -5, 20, m)


def realistic(rng: Generator) -> Iterator[Arguments]:
    prices = houses(rng, MANY_ROWS)[1]
    yield prices, rng.permuted(prices)


MISSING_ROOT = Change("missing-root", {"np.sqrt(mse)": "mse"})

EXERCISE = Exercise(
    solution=rmse,
    returns=["rmse"],
    examples=[(table(2, 4, 6, 8), table(3, 3, 9, 3))],
    draw=draw,
    realistic=realistic,
    mistakes=[
        MISSING_ROOT,
        Change("root-twice", {"np.sqrt(mse)": "mse**0.25"}),
        Change("root-twice", {"np.sqrt(mse)": "(mse / len(errors)) ** 0.25"}),  # of norm / m
        Change("mean-outside-root", {"np.sqrt(mse)": "np.sqrt(mse / len(errors))"}),
        Change("missing-mean", {"np.mean": "np.sum"}),
        Change("wrong-m", {"np.mean": "1 / (len(errors) - 1) * np.sum"}),
        Change("halved-error", {"mse = ": "mse = 0.5 * "}),
        Change("halved-error", {"return ": "return 0.5 * "}),
        Change("absolute-error", {"errors**2": "abs(errors)"}),
        Change("absolute-error", {"errors**2": "abs(errors)", "np.sqrt(mse)": "mse"}),
        Change("square-of-sum", {"errors**2": "errors", "(squares)": "(squares) ** 2"}),
        Change("square-of-sum", {"errors**2": "errors.sum() ** 2 / len(errors)"}),
        Change("not-summed", {"np.mean": "", "float": ""}),
        Change("not-summed", {"np.mean": "1 / len(errors) * ", "float": ""}),
        Change("broadcast-residual", {"y_pred - ": "y_pred[:, None] - "}, sign=MAKES_A_COLUMN),
    ],
)

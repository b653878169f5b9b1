from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from autograder.authoring.exercise import Arguments, Change, Exercise
from autograder.values import Array
from solutions.inputs import ROWS, numbers, table


def rmse(y_true: Array, y_pred: Array) -> float:
    errors = y_pred - y_true
    mse = np.mean(errors**2)
    return float(np.sqrt(mse))


def draw(rng: Generator) -> Iterator[Arguments]:
    for m in ROWS:
        yield numbers(rng, -5, 20, m), numbers(rng, -5, 20, m)


MISSING_ROOT = Change("missing-root", {"np.sqrt(mse)": "mse"})

EXERCISE = Exercise(
    solution=rmse,
    returns=["rmse"],
    examples=[(table(2, 4, 6, 8), table(3, 3, 9, 3))],
    draw=draw,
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
        Change("square-of-sum", {"errors**2)": "errors) ** 2"}),
        Change("square-of-sum", {"errors**2": "errors.sum() ** 2 / len(errors)"}),
        Change("not-summed", {"np.mean": "", "float": ""}),
        Change("not-summed", {"np.mean": "1 / len(errors) * ", "float": ""}),
        Change("broadcast-residual", {"y_pred - ": "y_pred[:, None] - "}),
    ],
)

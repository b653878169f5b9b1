from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from autograder.authoring.exercise import Arguments, Change, Exercise
from autograder.values import Array
from solutions.hw1.exercises.feature_normalize import ROUGH_TOLERANCE
from solutions.inputs import (
    numbers,
    parameters,
    table,
)


def restoreParameters(theta: Array, mu: Array, sigma: Array) -> Array:
    slope = theta[1:] / sigma
    intercept = theta[0] - slope @ mu
    theta_raw = np.array([intercept, *slope])
    return theta_raw


def draw(rng: Generator) -> Iterator[Arguments]:
    for mu, sigma in ((2, 9), (1.5, 6)), ((-9, -2), (1.5, 6)), ((10, 40), (0.4, 0.8)):
        yield 5 * parameters(rng), numbers(rng, *mu, 1), numbers(rng, *sigma, 1)


def realistic(rng: Generator) -> Iterator[Arguments]:
    yield table(180_796, 56_453), table(1_499.7), table(505.4)
    yield 5 * parameters(rng), table(0.001), table(0.005)


EXERCISE = Exercise(
    solution=restoreParameters,
    returns=["theta_raw"],
    examples=[(table(20, 6), table(4), table(2))],
    draw=draw,
    realistic=realistic,
    realistic_tolerance=ROUGH_TOLERANCE,
    tolerance=1e-4,  # room for the same epsilon beside sigma as in featureNormalize
    mistakes=[
        Change("slope-times-sigma", {"/ sigma": "* sigma"}),
        Change("slope-times-sigma", {"*slope": "*theta[1:] * sigma"}),
        Change("slope-not-restored", {"*slope": "*theta[1:]"}),
        Change("intercept-not-restored", {" - slope @ mu": ""}),
        Change("intercept-without-mu", {"slope @ mu": "slope.sum()"}),
        Change("intercept-sign", {" - ": " + "}),
        Change("intercept-uses-scaled-slope", {"slope @": "theta[1:] @"}),
        Change("swapped-mu-sigma", first="mu, sigma = sigma, mu"),
        Change("theta-as-data", {"return theta_raw": "return theta * sigma + mu"}, alone=True),
        Change("wrong-return", {"return theta_raw": "return theta_raw[::-1]"}),
    ],
)

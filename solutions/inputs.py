"""Random inputs on which mistakes show."""

import numpy as np
from numpy.random import Generator

from autograder.values import Array

# Never 2, which would make X square and let a transposed product through. 3 is the hand examples'
# size: a second case of it tells a fixed size from code that is right only on the example.
ROWS = (3, 4, 7, 12)
# Enough to pass the round numbers at which a loop gets capped, and few enough for plain loops.
MANY_ROWS, LONG_RUN = 150, 1050


def table(*rows: object) -> Array:
    return np.array(rows, dtype=float)


def numbers(rng: Generator, low: float, high: float, *shape: int) -> Array:
    return rng.uniform(low, high, shape).round(2)


def design(rng: Generator, m: int, n: int = 1) -> Array:
    """Uncentred: on a centred feature, updating one parameter at a time changes nothing."""
    return np.column_stack([np.ones(m), numbers(rng, -1, 3, m, n)])


def parameters(rng: Generator, n: int = 1) -> Array:
    """Away from zero, where an m x m residual or an ignored start would hide."""
    return np.copysign(numbers(rng, 0.5, 2.5, n + 1), rng.uniform(-1, 1, n + 1))


def problem(rng: Generator, m: int, n: int = 1) -> tuple[Array, Array, Array]:
    """X, y and theta, with residuals of both signs."""
    return design(rng, m, n), numbers(rng, -5, 8, m), parameters(rng, n)


def features(rng: Generator, m: int, n: int) -> Array:
    """Raw columns, each with its own centre and a spread of at least 1."""
    spaced = np.linspace(-1, 1, m)[:, None] + rng.uniform(-0.5, 0.5, (m, n)) / m
    raw: Array = rng.permuted(spaced, axis=0) * rng.uniform(2, 9, n) + rng.uniform(-9, 30, n)
    return raw.round(2)


def houses(rng: Generator, m: int, n: int = 1) -> tuple[Array, Array]:
    """Raw areas and prices as large as the lesson's. The first house is an outlier."""
    areas = rng.uniform(600, 2600, (m, n)).round()
    areas[0] *= 6
    return areas, (13_000 + 110 * areas.mean(axis=1) * rng.uniform(0.7, 1.3, m)).round()


def house_problem(rng: Generator, m: int, n: int = 1) -> tuple[Array, Array, Array]:
    """X, y and a theta that is far from the best."""
    areas, prices = houses(rng, m, n)
    return np.column_stack([np.ones(m), areas]), prices, table(90_000, *[150] * n)


def long_run(rng: Generator) -> tuple[Array, Array, Array]:
    """X, y and theta for LONG_RUN steps: few rows, to be quick, but prices in dollars."""
    return table([1, -1.2], [1, 0.3], [1, 1.1]), numbers(rng, 150_000, 250_000, 3), table(0, 0)


def extremes(rng: Generator, m: int) -> Array:
    """A column of house-sized numbers with an outlier, and one of very small numbers."""
    return np.column_stack([houses(rng, m)[0], rng.uniform(0, 0.017, m).round(5)])

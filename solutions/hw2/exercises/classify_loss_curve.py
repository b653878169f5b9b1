from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.random import Generator

from autograder.authoring.exercise import Arguments, Change, Exercise
from autograder.values import Array
from solutions.inputs import MANY_ROWS, table


def classifyLossCurve(J_history: Array) -> str:
    if not np.isfinite(J_history).all() or J_history[-1] > J_history[0]:
        return "diverging"
    change = np.diff(J_history) / J_history[:-1]
    if np.any(change > 0.001):
        return "oscillating"
    if -change[-1] < 0.0001:
        return "converged"
    return "slow"


# Each curve is its steps' relative changes. Those near a threshold are 10% to one side of it.
CURVES: list[list[float]] = [
    [-0.3],
    [0.2],
    [-0.00009],
    [0.0005],  # too small a rise to oscillate, but it ends above its start
    [-0.4, -0.2, 0.6, 1.5],
    [0.8, 0.5, -0.1, 0],
    [-0.5, 0.0011, -0.2, -0.1],
    [-0.5, 0.0009, -0.2, -0.1],
    [0.0011, -0.5, -0.2, 0],
    [-0.6, -0.5, 0.0011],
    [-0.6, -0.5, 0.0009],
    [-0.6, 0.00005, -0.5],
    [-0.3, 0.3, -0.3, 0.3, -0.3],
    [-0.6, -0.4, -0.1, -0.00011],
    [-0.6, -0.4, -0.1, -0.00009],
    [-0.3, 0, -0.2, -0.005],
    [-0.9, -0.9, -0.005],  # a fall that is small only beside the first cost
    [0, 0],
    [0.0009, -0.5],
    [0.2, -0.5],
    [-0.5, 0.0005],
    [-0.5, 0.2, 0],
    [0, -0.5, -0.2],
    [0, -0.5, 0],
    [-0.00005, -0.00005, -0.00005, -0.00005],
    [*[-0.02] * 11, 0.004, *[-0.02] * 12],
]


def curve(rng: Generator, changes: list[float], start: float) -> Array:
    steps = 1 + np.array(changes) * rng.uniform(0.97, 1.03, len(changes))
    return np.array([float(f"{J:.7g}") for J in start * np.cumprod([1, *steps])])


def draw(rng: Generator) -> Iterator[Arguments]:
    for changes in CURVES:
        yield (curve(rng, changes, rng.uniform(200, 900)),)
    # Among small costs, a threshold that is not relative errs the other way.
    for changes in [-0.3, 0.005, -0.2], [-0.3, -0.2, -0.002], [-0.5, 0.3]:
        yield (curve(rng, changes, rng.uniform(0.01, 0.03)),)
    for changes in [-0.3, -0.000002], [-0.3, 0.00002, -0.2]:
        yield (curve(rng, changes, rng.uniform(20, 30)),)
    for place, cost in product([0, 1, 3], [np.nan, np.inf]):
        J_history = curve(rng, [-0.3, -0.2, -0.1], rng.uniform(2, 90))
        J_history[place] = cost
        yield (J_history,)


def realistic(rng: Generator) -> Iterator[Arguments]:
    for start in 2e10, 1e-6:
        for changes in [-0.3, -0.2], [-0.3, 0], [-0.5, 0.3, -0.2], [-0.3, 0.9]:
            yield (curve(rng, changes, start),)
    for last in [-0.01], [0], [0.01, -0.01]:
        yield (curve(rng, [-0.01] * MANY_ROWS + last, 2e10),)


FINITE, ENDS_HIGHER = "not np.isfinite(J_history).all()", "J_history[-1] > J_history[0]"
RISES, FALL = "np.any(change > 0.001)", "-change[-1]"
STEP = "np.diff(J_history)"
RISE_MISTAKES = [
    Change("any-rise", {"> 0.001": "> 0"}),
    Change("wrong-threshold", {"> 0.001": "> 0.1"}),
    Change("wrong-threshold", {"> 0.001": "> 0.01"}),
]


def asking_first(condition: str, label: str) -> Change:
    early = f"change = {STEP} / J_history[:-1]\nif {condition}:\n    return {label!r}\nif not "
    return Change("wrong-order", {"if not ": early}, alone=True)


EXERCISE = Exercise(
    solution=classifyLossCurve,
    returns=["label"],
    examples=[
        (table(10, 6, 7, 4),),
        (table(10, 6, 4),),
        (table(10, 4, 4),),
        (table(10, 20, 15, 15),),
        (table(10, 6, np.nan),),
        (table(10, np.inf, 4),),
        (table(10, np.nan, 4),),
        (table(10, 10, 10),),
        (table(10, 4, 5),),
        (table(10, 11, 4, 4),),
        (table(10, 5, 5, 4),),
        (table(5000, 1000, 1000.5),),
        (table(5000, 1000, 1002, 900),),
        (table(5000, 1000, 999.8),),
        (table(5000, 1000, 999.95),),
    ],
    draw=draw,
    realistic=realistic,
    mistakes=[
        Change("misses-non-finite", {FINITE: "False"}),
        Change("misses-non-finite", {FINITE: "np.isnan(J_history).any()"}),
        Change("misses-non-finite", {FINITE: "np.isinf(J_history).any()"}),
        Change("misses-non-finite", {FINITE: "not np.isfinite(J_history[-1])"}),
        Change("ignores-first-cost", {ENDS_HIGHER: "False"}),
        Change("ignores-first-cost", {ENDS_HIGHER: "J_history[-1] > J_history[-2]"}),
        Change("equal-is-diverging", {ENDS_HIGHER: "J_history[-1] >= J_history[0]"}),
        *RISE_MISTAKES,
        Change("wrong-threshold", {"> 0.001": "> 0.0001"}),
        *(Change("wrong-threshold", {"< 0.0001": f"< {fall}"}) for fall in (0.01, 0.001, 0.00001)),
        *(
            Change("wrong-threshold", {"> 0.001": f"> {rise}", "< 0.0001": f"< {fall}"})
            for rise, fall in [(0.1, 0.01), (0.01, 0.001), (0.0001, 0.001), (0.0001, 0.00001)]
        ),
        Change("absolute-threshold", {" / J_history[:-1]": ""}),
        Change("absolute-threshold", {"(change ": f"({STEP} "}),
        Change("absolute-threshold", {FALL: f"-{STEP}[-1]"}),
        Change("relative-to-first", {" / J_history[:-1]": " / J_history[0]"}),
        Change("relative-to-first", {FALL: f"-{STEP}[-1] / J_history[0]"}),
        Change("skips-steps", {"(change ": "(change[-1] "}),
        Change("skips-steps", {"(change ": "(change[1:] "}),
        Change("skips-steps", {"(change ": "(change[:-1] "}),
        Change("small-rise-is-slow", {FALL: "abs(change[-1])"}),
        Change("fall-sign", {FALL: "change[-1]"}),
        Change("not-the-last-step", {FALL: "np.min(-change)"}),
        Change("not-the-last-step", {FALL: "1 - J_history[-1] / J_history[0]"}),
        asking_first(RISES, "oscillating"),
        asking_first(f"np.isfinite(J_history).all() and {RISES}", "oscillating"),
        asking_first(f"{FALL} < 0.0001", "converged"),
        Change("wrong-order", {"if np.any": "if -change[-1] >= 0.0001 and np.any"}),
    ],
)

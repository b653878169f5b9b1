from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from autograder.authoring.exercise import Arguments, Change, Exercise
from autograder.values import Array
from solutions.hw2.exercises.classify_loss_curve import FINITE, RISE_MISTAKES, classifyLossCurve
from solutions.inputs import (
    MANY_ROWS,
    numbers,
    table,
)


def chooseLearningRate(histories: dict[float, Array]) -> float | None:
    usable = [a for a in histories if classifyLossCurve(histories[a]) in ("converged", "slow")]
    best = min(usable, key=lambda a: (histories[a][-1], a), default=None)
    return best


# Each set of curves is in the dict's order, under the rank of its learning rate.
CONTESTS: list[dict[int, list[float]]] = [
    {2: [9, 6, 5], 0: [9, 8, 7], 1: [9, 4, 3], 3: [9, 12, 40]},
    {0: [9, 5, 5], 1: [9, 7, 4], 2: [9, 2, 3, 1]},
    {3: [9, 3, np.nan], 0: [9, 8, 7], 1: [9, 3, 3], 2: [9, 20, np.inf]},
    {1: [9, 5, 4], 2: [9, np.nan, np.nan], 0: [9, 7, 6]},
    {0: [9, 6, 4], 1: [9, np.nan, 2]},
    {2: [9, 4, 2], 1: [9, 5, 2], 3: [9, 2, 2], 0: [9, 8, 6]},
    {0: [9, 6, 3], 1: [9, 4, 3]},
    {1: [9, 4, 4.0036, 2], 0: [9, 7, 5, 3], 2: [9, 3, 3.0033, 1]},
    {1: [9, 2, 2.0016], 2: [9, 5, 2.0008], 0: [9, 7, 6]},
    {1: [1, 1.5, 2], 0: [9, 6, 4]},
    {0: [9, 3, 6, 4], 2: [9, 6, np.nan], 1: [9, 11, 15]},
    {0: [9, 6, 4], 1: [9, 8, 7], 2: [9, 5, 3], 3: [9, 7, 5]},
    {0: [9, 4, 3], 1: [9, 8, 7], 2: [9, 6, 5]},
    {0: [9, 7, 6, 6], 1: [9, 5, 4, np.nan], 2: [9, 4, 3, 3]},
    {0: [np.inf, 3, 1], 1: [9, 6, 4]},
    {0: [np.nan, 3, 1], 1: [9, 6, 4]},
    {0: [9, np.nan], 1: [9, np.inf]},
    {0: [9, 12, 1], 1: [9, 6, 4]},
    # Curves that barely move, so that only their two ends tell whether they diverge.
    {0: [1, 0.9996, 1.0003], 1: [9, 6, 4]},
    {0: [9, 6, 4], 1: [1, 1.0005, 0.5]},
    {0: [9, 6, 4], 1: [2, 2, 2]},
    {0: [2, 1], 1: [9, 6, 4]},
    {0: [9, 12, 40], 1: [9, 8, 7], 2: [9, 6, 4], 3: [9, 7, 5]},
    {0: [0.009, 0.007]},
]


def draw(rng: Generator) -> Iterator[Arguments]:
    for contest in CONTESTS:
        rates = (numbers(rng, 1, 2.5, 4) * [0.01, 0.03, 0.1, 0.3]).round(3).tolist()
        scale = numbers(rng, 2, 30)
        yield ({rates[rank]: (scale * table(*J)).round(6) for rank, J in contest.items()},)


def realistic(rng: Generator) -> Iterator[Arguments]:
    for scale in 2e9, 1e-7:
        yield (
            {1e-8: scale * table(9, 8, 7), 7e-7: scale * table(9, 4, 3), 0.01: table(9, np.inf)},
        )
    steps = np.arange(MANY_ROWS)
    yield ({0.1: 900 * 0.9**steps + 800, 0.3: 900 * 0.97**steps + 700},)


USABLE, FINAL, TIE = 'in ("converged", "slow")', "histories[a][-1]", ", a)"
# A NaN that gets as far as the comparison always wins in argmin, wins in min if it comes first,
# and never wins in a loop that looks for something lower.
NAN_WINS = [{FINAL: f"np.nan_to_num({FINAL}, nan=-np.inf)"}, {FINAL: FINAL}]
NAN_LOSES = [
    {FINAL: f"np.fmin({FINAL}, np.inf)"},
    {FINAL: FINAL, "in histories if": f"in histories if np.isfinite({FINAL}) and"},
]
UNSCREENED = {"no-screening": {USABLE: ""}, "keeps-diverging": {USABLE: '!= "oscillating"'}}

EXERCISE = Exercise(
    solution=chooseLearningRate,
    returns=["alpha"],
    examples=[
        ({0.01: table(9, 8, 7), 0.1: table(9, 5, 3), 1.0: table(9, 1, 2)},),
        ({1.0: table(9, 4, np.nan), 0.1: table(9, 5, 3), 0.3: table(9, 6, 4)},),
        ({0.3: table(9, 3, 3), 0.1: table(9, 5, 3), 1.0: table(9, 4, 3)},),
        ({1.0: table(9, 12, 20), 0.3: table(9, 4, 6)},),
        ({0.1: table(9, 5, 3), 1.0: table(9, np.nan, 2)},),
        ({0.1: table(9, 2, 2.001), 0.3: table(9, 4, 2.0005), 1.0: table(9, 1, 1.005)},),
        ({0.1: table(9, 2, 2.001), 0.3: table(9, 4, 3)},),
        ({0.1: table(9, 5, 3), 1.0: table(np.inf, 4, 2)},),
    ],
    draw=draw,
    realistic=realistic,
    places={"returns-cost": "^return", "wrong-tie": r"min\(| <"},
    mistakes=[
        *(Change("nan-as-lowest", {FINITE: "False"} | nan) for nan in NAN_WINS),
        *(Change("misses-non-finite", {FINITE: "False"} | nan) for nan in NAN_LOSES),
        Change("misses-non-finite", {FINITE: "np.isnan(J_history).any()"}),
        *(Change(id, edit | nan) for id, edit in UNSCREENED.items() for nan in NAN_LOSES),
        *(
            Change(f"{id} nan-as-lowest", edit | nan)
            for id, edit in UNSCREENED.items()
            for nan in NAN_WINS
        ),
        Change("keeps-oscillating", {USABLE: '!= "diverging"'}),
        Change("converged-only", {USABLE: '== "converged"'}),
        *RISE_MISTAKES,
        Change("not-final-cost", {FINAL: "np.min(histories[a])"}),
        Change("highest-cost", {FINAL: f"-{FINAL}"}),
        Change("chooses-by-rate", {FINAL: "-a", TIE: TIE}),
        Change("chooses-by-rate", {FINAL: "a", TIE: TIE}),
        Change("wrong-tie", {TIE: ", -a)"}),
        Change("wrong-tie", {TIE: ", 0)"}),
        Change("wrong-tie", {TIE: ", -usable.index(a))"}),
        Change("returns-cost", {"return best": "return best and histories[best][-1]"}),
        Change("never-none", {"default=None": "default=0"}),
        Change("never-none", {"default=None": "default=min(histories)"}),
    ],
)

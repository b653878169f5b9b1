"""The houses, tables and pictures of homework 2. Your own functions do the computing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from autograder.lesson import flat, label, say
from autograder.values import Array, as_array

Function = Callable[..., Any]

FEATURES = ("area", "bedrooms", "bathrooms", "year_built", "lot_area")
BLUE, ORANGE, GREEN, RED, GREY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#6b7280"
LADDER_COLOURS = (GREY, "#56b4e9", BLUE, ORANGE, GREEN, RED)
COST_TICKS = (1000, 2000, 5000, 10_000, 20_000)
# The least value, the 5th and 95th percentiles and the greatest, of each training feature.
PERCENTILES = (0, 5, 95, 100)
Z_SCORES = (
    (-2.27, -1.24, 1.9, 8.05),
    (-3.45, -1.04, 1.36, 3.76),
    (-2.8, -1.01, 0.77, 4.34),
    (-3.28, -1.83, 1.18, 1.28),
    (-1.06, -0.83, 0.86, 24.16),
)


@dataclass(frozen=True)
class Houses:
    """Gives out copies, so that a function which changes its arguments spoils no later cell."""

    rows: Array

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def size(self) -> int:
        return len(self)

    @property
    def features(self) -> Array:
        return self.rows[:, :-1].copy()

    @property
    def prices(self) -> Array:
        """In thousands of dollars."""
        return self.rows[:, -1] / 1000


def with_ones(features: object) -> Array:
    columns = as_array(features)
    return np.column_stack([np.ones(len(columns)), columns])


def appraise(features: object, theta: object) -> Array:
    """The prices that a model puts on some houses."""
    intercept, *slopes = flat(theta)
    return np.asarray(intercept + np.inner(as_array(features), slopes))


def number(returned: object) -> float:
    return float(flat(returned).item())


def print_table(columns: Sequence[str], rows: Mapping[str, object], decimals: int = 3) -> None:
    """A row's name comes last, where the width of Chinese characters cannot shift a column."""
    print(*(f"{column:>11}" for column in columns))
    for name, values in rows.items():
        print(*(f"{value:11.{decimals}f}" for value in flat(values)), " ", name)


def print_thetas(rows: Mapping[str, object], decimals: int = 4) -> None:
    print_table(("theta[0]", *FEATURES), rows, decimals)


def print_scores(rmse: Function, rSquared: Function, rows: Mapping[str, Sequence[Array]]) -> None:
    """Each row is the true prices and the predicted ones."""
    scores = {
        say(f"lesson.hw2-{name}"): [
            number(score(actual.copy(), predicted.copy())) for score in (rmse, rSquared)
        ]
        for name, (actual, predicted) in rows.items()
    }
    print_table(("RMSE", "R²"), scores)


def scalings(min_max_scaled: object) -> None:
    min_max = np.percentile(as_array(min_max_scaled), PERCENTILES, axis=0).T
    left, right = _panels(2, height=3.2, sharey=True)
    for axes, name, spreads in (left, "min-max", min_max), (right, "z-score", Z_SCORES):
        for row, (least, low, high, most) in enumerate(spreads):
            colour = RED if FEATURES[row] == "lot_area" else BLUE
            axes.plot([least, most], [row, row], "|-", color=colour, linewidth=1)
            axes.barh(row, high - low, left=low, height=0.5, color=colour)
        _name(axes, _words(name), "scaled-value")
    left.set_yticks(range(len(FEATURES)), FEATURES)
    left.invert_yaxis()
    plt.show()


def errors(actual: Array, predicted: Array) -> None:
    left, right = _panels(2, height=4.2)
    ends = [0, max(actual.max(), predicted.max())]
    left.plot(ends, ends, "--", color=GREY, label=_words("perfect"))
    right.axhline(0, linestyle="--", color=GREY)
    for axes, heights in (left, actual), (right, actual - predicted):
        axes.scatter(predicted, heights, s=12, color=BLUE, alpha=0.45, linewidths=0)
    _name(left, _words("against-actual"), "predicted", "actual")
    _name(right, _words("residuals"), "predicted", "residual")
    left.legend(loc="upper left")
    plt.show()


def trace(
    descend: Function, X: Array, y: Array, theta: Array, alpha: float, batches: Iterable[Any]
) -> Array:
    """Every theta on the way, from handing `descend` one batch of row numbers at a time."""
    path = [theta]
    for rows in batches:
        path.append(flat(descend(X[rows], y[rows], path[-1].copy(), alpha, len(rows), 1)[0]))
    return np.array(path)


def three_descents(
    descend: Function, rmse: Function, feature: Array, y: Array, alpha: float, epochs: int
) -> None:
    """The contours are the RMSE's, which are also J's."""
    X, rows = with_ones(feature), np.arange(len(y))
    across, up = np.linspace(-20, 380, 40), np.linspace(-100, 320, 40)
    heights = [[number(rmse(y.copy(), appraise(X[:, 1:], (a, b)))) for a in across] for b in up]
    levels = np.min(heights) * np.array([1.03, 1.15, 1.4, 1.8, 2.4, 3.2, 4.2])
    best = np.polyfit(feature, y, 1)[::-1]
    kinds = ("batch", len(y), BLUE), ("mini-batch", 16, GREEN), ("stochastic", 1, RED)
    for axes, (name, size, colour) in zip(_panels(3, sharey=True), kinds, strict=True):
        batches = np.split(rows, range(size, len(y), size)) * epochs
        path = trace(descend, X, y, np.zeros(2), alpha, batches)
        axes.contour(across, up, heights, levels, colors=GREY, linewidths=0.5)
        style = {"linewidth": 0.5} if size == 1 else {"marker": "o", "markersize": 3}
        axes.plot(*path.T, color=colour, **style)
        axes.plot(*best, "*", color="black", markersize=13, markeredgecolor="white")
        axes.set(xlim=across[[0, -1]], ylim=up[[0, -1]], xlabel="θ₀", ylabel="θ₁")
        axes.set_title(_words(name, size=size, steps=len(batches)))
        axes.label_outer()
    plt.show()


def zigzag(descend: Function, X: Array, y: Array, alpha: float, steps: int) -> None:
    start = np.zeros(X.shape[1])
    path = trace(descend, X, y, start, alpha, [np.arange(len(y))] * steps)
    history = descend(X, y, start, alpha, len(y), steps)[1]
    left, right = _panels(2, height=3.2)
    left.plot(path[:, 0], "o-", color=RED, markersize=4)
    _curve(right, history, color=BLUE, marker="o", markersize=4)
    _name(left, _words("zigzag"), "step")
    _name(right, _words("only-falls"), "step", "cost")
    left.set_ylabel("θ₀")
    plt.show()


def reshuffled_costs(descend: Function, X: Array, y: Array, alpha: float, epochs: int) -> Array:
    """The loss curve of stochastic descent, with the rows in a new order in every epoch."""
    rng, theta, costs = np.random.default_rng(0), np.zeros(X.shape[1]), []
    for _ in range(epochs):
        order = rng.permutation(len(y))
        theta, history = map(flat, descend(X[order], y[order], theta, alpha, 1, 1))
        costs.append(history[-1])
    return np.array(costs)


def curve_shapes(classify: Function, histories: Mapping[str, object]) -> None:
    verdicts = [classify(flat(history).copy()) for history in histories.values()]
    panels = _panels(2, rows=2, height=5.6)
    for axes, (run, history), verdict in zip(panels, histories.items(), verdicts, strict=True):
        _curve(axes, history, color=BLUE)
        _name(axes, _words("verdict", run=_words(f"run-{run}"), verdict=verdict), "epoch", "cost")
    plt.show()


def ladder(classify: Function, choose: Function, histories: Mapping[float, object]) -> None:
    curves = {rate: flat(history) for rate, history in histories.items()}
    chosen = choose({rate: costs.copy() for rate, costs in curves.items()})
    start, whole = _panels(2, height=4.2, width_ratios=[1, 2.4])
    for (rate, costs), colour in zip(curves.items(), cycle(LADDER_COLOURS)):
        name = _words("rung", rate=rate, verdict=classify(costs.copy()), cost=_short(costs[-1]))
        _curve(start, costs[:5], color=colour, marker="o", markersize=3)
        _curve(whole, costs, color=colour, linewidth=3 if rate == chosen else 1.5, label=name)
    _name(start, _words("first-steps"), "step", "cost")
    _name(whole, _words("chosen", rate=chosen), "step")
    _log_costs(start, [10**power for power in range(3, 9)])
    _log_costs(whole, COST_TICKS)
    start.set_xticks(range(1, 6))
    whole.legend(loc="upper right")
    plt.show()


def adam_race(histories: Mapping[str, object]) -> None:
    (axes,) = _panels(1, height=4.2)
    for (run, history), colour in zip(histories.items(), cycle((BLUE, ORANGE, GREEN))):
        name = _words(f"race-{run}", cost=_short(flat(history)[-1]))
        _curve(axes, history, color=colour, label=name)
    _name(axes, _words("race"), "step", "cost")
    _log_costs(axes, COST_TICKS)
    axes.legend(loc="upper right")
    plt.show()


def _words(name: str, **values: object) -> str:
    return label(f"lesson.hw2-{name}", **values)


def _short(cost: float) -> str:
    return f"{cost:,.0f}" if cost < 1e6 else f"{cost:.0e}"


def _panels(columns: int, rows: int = 1, height: float = 3.8, **options: Any) -> list[Axes]:
    # An axes keeps the font that it was made with, and the first label is what chooses the font.
    _words("cost")
    figure = plt.figure(figsize=(10 if columns > 1 else 8, height), layout="constrained")
    figure.subplots(rows, columns, **options)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    return figure.axes


def _name(axes: Axes, title: str, across: str, up: str = "") -> None:
    axes.set(title=title, xlabel=_words(across), ylabel=_words(up) if up else "")


def _curve(axes: Axes, history: object, **style: Any) -> None:
    """Costs near the largest float would overflow inside matplotlib, so they are left out."""
    costs = flat(history)
    axes.plot(np.arange(1, len(costs) + 1), np.where(costs < 1e30, costs, np.nan), **style)


def _log_costs(axes: Axes, ticks: Sequence[int]) -> None:
    """Ticked with plain numbers: matplotlib's own are mathtext, which has no Chinese."""
    axes.set(yscale="log", ylim=(600, 1.25 * ticks[-1]))
    axes.set_yticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.yaxis.set_minor_locator(NullLocator())

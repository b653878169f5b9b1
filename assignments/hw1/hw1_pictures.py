"""The pictures of homework 1. Each is drawn by calling the functions that you pass to it."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from autograder.lesson import flat, label
from autograder.values import Array

Function = Callable[..., Any]
Pair = tuple[float, float]
Window = tuple[Pair, Pair]  # the range of theta[0], and that of theta[1]
Examples = tuple[Array, Array]  # x and y

COLOURS = BLUE, ORANGE, GREEN, PURPLE = "#0072b2", "#d55e00", "#009e73", "#a2559c"
GREY = "#8b95a1"
THREE_POINTS = flat([1, 2, 3]), flat([1, 2, 3])
BILLION = 1e9


def sales(area: Array, price: Array) -> None:
    figure, (axes,) = _panels(label("lesson.sales", count=f"{len(area):,}"), 1)
    _houses(axes, area, price, BLUE)
    _show(figure)


def lines(predict: Function, area: Array, price: Array, guesses: Mapping[str, Pair]) -> None:
    figure, (left, right) = _panels(label("lesson.point-is-line"), 2)
    _parameter_space(left, _window_around(guesses))
    left.grid(alpha=0.3)
    _guesses(left, right, predict, (area, price), guesses, list(guesses))
    _show(figure)


def parabola(predict: Function, cost: Function, slopes: Sequence[float]) -> None:
    figure, (left, right) = _panels(label("lesson.parabola"), 2)
    x, y = THREE_POINTS
    across = np.linspace(min(0, *slopes) - 0.25, max(2, *slopes) + 0.25)
    right.plot(across, [_cost_at(cost, THREE_POINTS, (0, slope)) for slope in across], color=GREY)
    for slope, colour in zip(slopes, cycle(COLOURS)):
        height = _cost_at(cost, THREE_POINTS, (0, slope))
        _line(left, predict, (0, slope), (0, 3.4), color=colour, label=f"θ₁ = {slope:g}")
        # Side by side, so that one line's errors do not hide another's.
        beside = x + 0.05 * (slope - np.mean(slopes))
        left.vlines(beside, _heights(predict, x, (0, slope)), y, colour, ":")
        _point(right, (slope, height), f"J = {round(height, 4):g}", colour)
    left.plot(x, y, "o", color="black")
    left.set(xlabel="x", ylabel="y")
    left.legend()
    right.set(xlabel="θ₁", ylabel="J(θ₁)")
    _show(figure)


def bowl(cost: Function, area: Array, price: Array) -> None:
    title = label("lesson.bowl")
    figure = plt.figure(figsize=(7.5, 5.5), layout="constrained")
    figure.suptitle(title)
    axes: Any = figure.add_subplot(projection="3d", elev=26, azim=-66, computed_zorder=False)
    examples = _stand_ins(area, price)
    # Rings around the bottom give the bowl a level rim. A square grid looks like a hammock.
    radii, angles = np.meshgrid(np.linspace(0, 80_000, 33), np.linspace(0, 2 * np.pi, 73))
    circles = np.stack([radii * np.cos(angles), radii * np.sin(angles)], axis=-1)
    stretch = np.linalg.inv(np.linalg.qr(_design(examples[0]) / 2, mode="r"))
    thetas = _bottom(examples) + circles @ stretch.T
    costs = np.apply_along_axis(lambda theta: _cost_at(cost, examples, theta), -1, thetas)
    across, along, up = thetas[..., 0] / 1000, thetas[..., 1], costs / BILLION
    for ring in range(8, 33, 8):
        axes.plot(across[:, ring], along[:, ring], 0, color=GREY, linewidth=0.8)
    axes.plot(across[0, 0], along[0, 0], [0, up[0, 0]], "k*:", markersize=10, markevery=[0])
    axes.plot_surface(across, along, up, cmap="viridis", linewidth=0.2, edgecolor="white")
    axes.set(xlabel=label("lesson.thousands"), ylabel="θ₁", zlabel=label("lesson.billions"))
    axes.locator_params(nbins=5)
    _show(figure)


def contours(
    predict: Function, cost: Function, area: Array, price: Array, guesses: Mapping[str, Pair]
) -> None:
    figure, (left, right) = _panels(label("lesson.contours"), 2)
    examples, window = _stand_ins(area, price), _window_around(guesses)
    grid = _contour_map(left, cost, examples, window)
    names = []
    for (name, theta), colour in zip(guesses.items(), cycle(COLOURS)):
        height = _cost_at(cost, examples, theta)
        left.contour(*grid, [height], colors=colour, linewidths=1.2)
        names.append(label("lesson.cost-of", name=name, cost=f"{height / BILLION:.2f}"))
    _guesses(left, right, predict, (area, price), guesses, names)
    left.legend(loc="lower left")
    _show(figure)


def updates(cost: Function, descend: Function, alpha: float, steps: int) -> None:
    figure, panels = _panels(label("lesson.updates", steps=steps, alpha=alpha), 2)
    x, y = THREE_POINTS
    windows = ((-0.2, 0.9), (-0.15, 1.6)), ((-0.3, 2.3), (-0.15, 1.3))
    for axes, feature, window in zip(panels, (x, flat([-1, 0, 1])), windows, strict=True):
        examples = feature, y
        _contour_map(axes, cost, examples, window)
        together = _path(descend, examples, (0, 0), alpha, steps)
        in_turn = [together[0]]
        for j in [0, 1] * steps:
            theta = in_turn[-1].copy()
            theta[j] = _path(descend, examples, theta, alpha, 1)[1, j]
            in_turn.append(theta)
        _trail(axes, together, BLUE, label=label("lesson.simultaneous"), markersize=8)
        _trail(axes, np.array(in_turn), ORANGE, label=label("lesson.in-turn"), markevery=2, ls="--")
        axes.set_title("x = " + ", ".join(f"{value:g}" for value in feature).replace("-", "−"))
    panels[1].legend(loc="upper left")
    _show(figure)


def learning_rates(cost: Function, descend: Function, alphas: Sequence[float], steps: int) -> None:
    title = label("lesson.rates", steps=steps)
    figure, panels = _panels(title, len(alphas), rows=2)
    x, y = THREE_POINTS
    start = 2, -1
    for alpha, above, below, colour in zip(alphas, panels, panels[len(alphas) :], cycle(COLOURS)):
        _contour_map(above, cost, THREE_POINTS, ((-1.5, 3.5), (-2, 3)))
        _trail(above, _path(descend, THREE_POINTS, start, alpha, steps), colour, markersize=2.5)
        above.set_title(f"α = {alpha:g}")
        _, history = descend(_design(x), y.copy(), flat(start), alpha, steps)
        _losses(below, flat(history)[-steps:], colour, "J")
    _show(figure)


def scaling(
    cost: Function,
    descend: Function,
    area: Array,
    scaled: object,
    price: Array,
    alphas: Sequence[float],
    steps: int = 50,
) -> None:
    figure, panels = _panels(label("lesson.scaling", steps=steps), 2)
    views = [
        ("lesson.raw", area, ((-110_000, 150_000), (-15, 195))),
        ("lesson.scaled", flat(scaled), ((80_000, 280_000), (-25_000, 135_000))),
    ]
    for axes, (name, feature, window), alpha in zip(panels, views, alphas, strict=True):
        examples = _stand_ins(feature, price)
        path = _path(descend, examples, (100_000, 0), alpha, steps)
        _contour_map(axes, cost, examples, window)
        _trail(axes, path, BLUE)
        _point(axes, path[-1], label("lesson.end"), ORANGE)
        axes.set_title(label(name, alpha=f"{alpha:g}"))
    panels[0].legend(loc="lower left")
    panels[1].set_aspect("equal")
    _show(figure)


def loss_curve(history: Array) -> None:
    figure, (axes,) = _panels(label("lesson.loss"), 1)
    _losses(axes, history / BILLION, BLUE, label("lesson.billions"))
    _show(figure)


def fit(predict: Function, area: Array, price: Array, theta: Array, house: Pair) -> None:
    figure, (axes,) = _panels(label("lesson.fit"), 1)
    _houses(axes, area, price)
    _line(axes, predict, theta, (area.min(), area.max()), color=BLUE)
    name = label("lesson.house", area=f"{house[0]:,.0f}", price=f"{house[1]:,.0f}")
    axes.plot(*house, "o", color=ORANGE, markeredgecolor="white", markersize=9, label=name)
    axes.legend(loc="upper left")
    _show(figure)


def leakage(
    predict: Function,
    cost: Function,
    theta: Array,
    area: Array,
    price: Array,
    by_training: object,
    by_itself: object,
) -> None:
    figure, (axes,) = _panels(label("lesson.leakage", count=len(area)), 1)
    axes.scatter(area, price, s=14, color=GREY, linewidths=0)
    order = np.argsort(area)
    ways = {"lesson.by-training": flat(by_training), "lesson.by-itself": flat(by_itself)}
    for (way, scaled), colour in zip(ways.items(), cycle(COLOURS)):
        name = label(way, cost=f"{_cost_at(cost, (scaled, price), theta) / BILLION:.2f}")
        axes.plot(area[order], _heights(predict, scaled[order], theta), color=colour, label=name)
    _house_axes(axes)
    axes.set_ylim(0, 1.3 * price.max())
    axes.legend(loc="upper left")
    _show(figure)


def _stand_ins(x: Array, y: Array) -> Examples:
    """Four points with the same means and covariances as all the houses.

    J depends on the data through those alone. So the four have exactly the houses' bowl, and a
    function written with loops draws it in a moment.
    """
    corners = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])
    offsets = np.linalg.cholesky(np.cov(x, y, bias=True)) @ corners
    return x.mean() + offsets[0], y.mean() + offsets[1]


def _design(x: Array) -> Array:
    return np.vander(x, 2, increasing=True)


def _heights(predict: Function, x: Array, theta: Pair | Array) -> Array:
    return flat(predict(_design(x), flat(theta).copy()))


def _cost_at(cost: Function, examples: Examples, theta: Pair | Array) -> float:
    x, y = examples
    return float(flat(cost(_design(x), y.copy(), flat(theta).copy())).item())


def _bottom(examples: Examples) -> Array:
    """Found without your functions, so that a wrong descent can be seen to miss it."""
    return flat(np.polyfit(*examples, 1)[::-1])


def _path(
    descend: Function, examples: Examples, start: Pair | Array, alpha: float, steps: int
) -> Array:
    x, y = examples
    path = [flat(start)]
    for _ in range(steps):
        theta, _ = descend(_design(x), y.copy(), path[-1].copy(), alpha, 1)
        path.append(flat(theta))
    return np.array(path)


def _window_around(guesses: Mapping[str, Pair]) -> Window:
    corners = np.array(
        [(-220_000, -50), (250_000, 270), *(1.2 * flat(g) for g in guesses.values())]
    )
    (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
    return (left, right), (bottom, top)


def _panels(title: str, columns: int, rows: int = 1) -> tuple[Figure, list[Axes]]:
    """Takes the title first, since `label` has to choose the font before any axes exist."""
    size = 7.5 if columns == 1 else 10, 4.2 if rows == 1 else 6
    figure = plt.figure(figsize=size, layout="constrained")
    figure.suptitle(title)
    figure.subplots(rows, columns)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, figure.axes


def _show(figure: Figure) -> None:
    # A notebook prints a traceback for an error in drawing. Here `when_ready` can explain it.
    figure.draw_without_rendering()
    plt.show()


def _houses(axes: Axes, area: Array, price: Array, colour: str = GREY) -> None:
    axes.scatter(area, price, s=8, color=colour, alpha=0.4, linewidths=0)
    axes.set(xlim=(0, 6000), ylim=(0, 800_000))
    _house_axes(axes)


def _house_axes(axes: Axes) -> None:
    axes.set(xlabel=label("lesson.area"), ylabel=label("lesson.price"))
    _with_commas(axes)


def _with_commas(axes: Axes) -> None:
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_formatter("{x:,g}")
    axes.locator_params(nbins=6)


def _parameter_space(axes: Axes, window: Window) -> None:
    axes.set(xlabel="θ₀", ylabel="θ₁", xlim=window[0], ylim=window[1])
    _with_commas(axes)


def _contour_map(
    axes: Axes, cost: Function, examples: Examples, window: Window
) -> tuple[Array, Array, Array]:
    intercepts, slopes = np.meshgrid(*(np.linspace(low, high, 60) for low, high in window))
    thetas = zip(intercepts.flat, slopes.flat, strict=True)
    costs = np.reshape([_cost_at(cost, examples, theta) for theta in thetas], slopes.shape)
    # These heights space the rings about evenly, whatever the size of the costs.
    levels = np.unique(np.quantile(costs, np.linspace(0.1, 0.97, 9) ** 2))
    axes.contour(intercepts, slopes, costs, levels, colors=GREY, linewidths=0.6)
    axes.plot(*_bottom(examples), "k*", markersize=11, zorder=4, label=label("lesson.lowest"))
    _parameter_space(axes, window)
    return intercepts, slopes, costs


def _guesses(
    left: Axes,
    right: Axes,
    predict: Function,
    examples: Examples,
    guesses: Mapping[str, Pair],
    legend: Sequence[str],
) -> None:
    _houses(right, *examples)
    for (name, theta), entry, colour in zip(guesses.items(), legend, cycle(COLOURS)):
        _point(left, theta, name, colour)
        _line(right, predict, theta, (0, 6000), color=colour, label=entry)
    left.set_title(label("lesson.parameter-space"))
    right.set_title(label("lesson.data-space"))
    right.legend(loc="upper left")


def _line(axes: Axes, predict: Function, theta: Pair | Array, span: Pair, **style: Any) -> None:
    x = np.linspace(*span, 5)
    axes.plot(x, _heights(predict, x, theta), linewidth=2, **style)


def _point(axes: Axes, place: Pair | Array, name: str, colour: str) -> None:
    x, y = place
    axes.plot(x, y, "o", color=colour, markersize=8, zorder=3)
    axes.annotate(name, (x, y), (3, 10), textcoords="offset points", color=colour, weight="bold")


def _trail(axes: Axes, path: Array, colour: str, markersize: float = 4, **style: Any) -> None:
    axes.plot(*path.T, marker="o", color=colour, linewidth=1.2, markersize=markersize, **style)
    axes.plot(*path[0], "o", color="black", markerfacecolor="none", markersize=11)


def _losses(axes: Axes, history: Array, colour: str, name: str) -> None:
    axes.plot(np.arange(len(history)) + 1, history, ".-", color=colour, markersize=4)
    axes.set(xlabel=label("lesson.step"), ylabel=name)
    axes.update_datalim([(0, 0)])
    axes.grid(alpha=0.3)

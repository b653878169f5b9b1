"""What hw2's lesson tells a student is true, in both languages."""

import contextlib
import io
import re
import runpy
from itertools import groupby
from types import SimpleNamespace

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from pytest import approx

from autograder.authoring.cells import DIRECTIVE
from solutions.hw2.exercises.adam_descent import adamDescent
from solutions.hw2.exercises.choose_learning_rate import chooseLearningRate
from solutions.hw2.exercises.classify_loss_curve import classifyLossCurve
from solutions.hw2.exercises.fit_and_evaluate import fitAndEvaluate
from solutions.hw2.exercises.min_max_normalize import minMaxNormalize
from solutions.hw2.exercises.mini_batch_gradient_descent import miniBatchGradientDescent
from solutions.hw2.exercises.normal_eqn import normalEqn
from solutions.hw2.exercises.r_squared import rSquared
from solutions.hw2.exercises.rmse import rmse
from solutions.hw2.pictures import PERCENTILES, Z_SCORES, Houses, appraise, trace, with_ones
from tests.students import ROOT, homework

FOLDER = ROOT / "solutions/hw2"
ENGLISH, CHINESE = ((FOLDER / f"lesson.{c}.md").read_text(encoding="utf-8") for c in ("en", "zh"))


@pytest.fixture(scope="module")
def lesson():
    """The cells' variables, less their underscores, once a student has solved and run them all."""
    matplotlib.use("agg")
    with (
        contextlib.chdir(homework("hw2").folder),
        contextlib.redirect_stdout(io.StringIO()) as output,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(plt, "show", plt.close)
        variables = runpy.run_path(FOLDER / "cells.py")
    own = {name[1:]: value for name, value in variables.items() if name.startswith("_")}
    return SimpleNamespace(**own, output=output.getvalue())


def stated(*figures):
    """Each figure stands in both lessons as a whole number, and not as part of a longer one."""
    for figure in figures:
        whole = re.compile(rf"(?<![\d.,]){re.escape(figure)}(?![.,]?\d)")
        assert whole.search(ENGLISH) and whole.search(CHINESE), figure


def z_scored(features):
    return (features - features.mean(axis=0)) / features.std(axis=0)


def curvatures(X):
    return np.linalg.eigvalsh(X.T @ X / len(X))


def batch(X, y, alpha, steps, start=0.0):
    return miniBatchGradientDescent(X, y, np.zeros(X.shape[1]) + start, alpha, len(y), steps)


def residuals(fitted_on, houses):
    theta = normalEqn(with_ones(fitted_on.features), fitted_on.prices)
    return houses.prices - appraise(houses.features, theta)


def test_both_languages_have_the_same_cells_and_formulas():
    assert DIRECTIVE.findall(ENGLISH) == DIRECTIVE.findall(CHINESE)
    formula = re.compile(r"^\$\$.*\$\$$", re.M)
    assert formula.findall(ENGLISH) == formula.findall(CHINESE)
    assert "$" not in formula.sub("", ENGLISH + CHINESE)


def test_every_cell_is_placed_and_runs(lesson):
    cells = re.findall(r"^# %% (.+)$", (FOLDER / "cells.py").read_text(encoding="utf-8"), re.M)
    assert [name for kind, name in DIRECTIVE.findall(ENGLISH) if kind == "code"] == cells
    assert "could not run" not in lesson.output


def test_the_synthetic_line():
    x = np.linspace(0, 10, 100)[:, None]
    y = 2.5 * x[:, 0] + 1.2 + np.random.default_rng(42).normal(0, 1, 100)
    theta, error, share = fitAndEvaluate(x, y, x, y, 0.1, 300)
    assert normalEqn(with_ones(x), y) == approx([1.35949, 2.45805], abs=5e-6)
    assert [*theta, error, share] == approx([1.35949, 2.45805, 0.76304, 0.98879], abs=5e-6)


def test_ames_by_area_alone(lesson):
    area, dollars = lesson.sales[:, :1], lesson.sales[:, -1]
    theta = normalEqn(with_ones(area), dollars)
    assert theta == approx([13_289.63, 111.694], rel=1e-6)
    assert rSquared(dollars, appraise(area, theta)) == approx(0.49954, abs=5e-6)


def test_the_sizes_of_the_sets(lesson):
    sets = lesson.sales, lesson.train, lesson.test, lesson.sample
    stated(*(f"{len(houses):,}" for houses in sets), *map(str, divmod(len(lesson.sample), 16)))


def test_an_outlier_squeezes_min_max_more_than_z_scores(lesson):
    features = lesson.train.features
    z_scores = np.percentile(z_scored(features), PERCENTILES, axis=0).T
    assert np.array(Z_SCORES) == approx(z_scores, abs=0.005)
    assert np.ptp(widths := z_scores[:, 2] - z_scores[:, 1]) < widths.min()
    low, high = np.percentile(minMaxNormalize(features)[0], [5, 95], axis=0)
    *_, year, lot = high - low
    assert lot / year == approx(0.1, abs=0.005)
    stated(f"{lesson.median[-1]:,.0f}", f"{lesson.most[-1]:,.0f}")
    stated(f"{high[-1]:.2f}", f"{z_scores.max():.0f}")


def test_the_gradient_in_matrices_is_the_slope_of_the_cost():
    X, y = with_ones([1, 2, 3]), np.array([1.0, 2, 3])
    nudges = [(rmse(y, X @ d) ** 2 - rmse(y, X @ -d) ** 2) / 2 for d in 0.5 * np.eye(2)]
    assert X.T @ -y / 3 == approx(nudges)
    assert nudges == approx([-6 / 3, -14 / 3])
    assert all("∇J = (−6, −14) / 3" in text for text in (ENGLISH, CHINESE))


def test_what_the_slopes_mean_in_dollars(lesson):
    _, area, bedroom, _, year, _ = 1000 * lesson.exact
    stated(f"{area:.0f}", f"{round(year, -1):.0f}", f"{round(-bedroom, -2):,.0f}")


def test_the_scores_and_how_they_vary_with_the_split(lesson):
    on_train, on_test, guess, _ = (rmse(*pair) for pair in lesson.guesses.values())
    stated(f"{on_test:.0f}", f"{guess:.0f}", f"{rSquared(*lesson.guesses['on-test']):.2f}")
    assert on_test < on_train
    others = []
    for fifth in range(4):
        held_out = np.arange(len(lesson.sales)) % 5 == fifth
        missed = residuals(Houses(lesson.sales[~held_out]), Houses(lesson.sales[held_out]))
        others.append(rmse(missed, 0 * missed))
    stated(f"{min(others):.0f}", f"{max(others):.0f}")
    worst = np.argsort(-abs(residuals(lesson.train, Houses(lesson.sales))))[:3]
    assert not lesson.held_out[worst].any()


def test_r_squared_of_zero_equals_predicting_the_mean_and_below_zero_is_worse(lesson):
    mean, far_off = lesson.guesses["guess-mean"], lesson.guesses["guess-300"]
    assert rSquared(*mean) == approx(0)
    assert rSquared(*far_off) < 0 and rmse(*far_off) > rmse(*mean)


def test_r_squared_is_the_squared_correlation_only_on_the_training_fit(lesson):
    actual, fitted = lesson.guesses["on-train"]
    assert rSquared(actual, fitted) == approx(np.corrcoef(actual, fitted + 100)[0, 1] ** 2)
    assert rSquared(actual, fitted + 100) < 0


def test_the_residuals_bend_and_fan_out_and_a_few_dominate(lesson):
    actual, predicted = lesson.guesses["on-test"]
    cheap, *_, dear = fifths = np.array_split((actual - predicted)[np.argsort(predicted)], 5)
    assert min(cheap.mean(), dear.mean()) > 0 > fifths[2].mean()
    assert dear.std() > 2 * cheap.std()
    squares = np.sort((actual - predicted) ** 2)
    stated(f"{squares[-6:].sum() / squares.sum():.0%}")


@pytest.mark.parametrize(("last", "by_squares"), [(180, 140), (1800, 464)])
def test_an_outlier_pulls_squared_error_more_than_absolute_error(last, by_squares):
    prices = np.array([100.0, 120, 140, 160, last])
    assert normalEqn(np.ones((5, 1)), prices) == approx([by_squares])
    assert min(range(last), key=lambda guess: abs(prices - guess).sum()) == 140
    stated(f"{last:,}", str(by_squares))


def test_rmse_is_the_root_of_twice_the_cost_and_has_the_same_minimum(lesson):
    X, y = lesson.X_sample, lesson.sample.prices
    theta, history = batch(X, y, 1, 3000)
    assert rmse(y, X @ theta) == approx(np.sqrt(2 * history[-1]))
    assert rmse(y, X @ theta) == approx(rmse(y, X @ normalEqn(X, y)))
    stated(f"{history[-1]:.0f}")


def test_descent_closes_in_on_the_normal_equation(lesson):
    _, hundred, thousand = lesson.thetas.values()
    exact = normalEqn(lesson.X_sample, lesson.sample.prices)
    assert thousand == approx(exact, abs=0.2)
    assert hundred[3] * exact[3] < 0


def test_a_convex_cost_still_has_a_limit_on_the_rate(lesson):
    X, y = lesson.X_sample, lesson.sample.prices
    least, *_, most = curvatures(X)
    stated(f"{most:.2f}", f"{2 / most:.3f}", f"1/{round(most / least, -1):.0f}")
    verdicts = [classifyLossCurve(batch(X, y, edge / most, 1000)[1]) for edge in (1.99, 2.01)]
    assert verdicts == ["converged", "diverging"]


def test_theta_zigzags_while_the_cost_only_falls(lesson):
    X, y = lesson.X_sample, lesson.sample.prices
    path = trace(miniBatchGradientDescent, X, y, np.zeros(6), 1, [np.arange(len(y))] * 25)
    moves = np.diff(path[:, 0])
    assert (moves[1:] * moves[:-1] < 0).all()
    assert (np.diff(batch(X, y, 1, 25)[1]) < 0).all()


def test_at_no_rate_does_batch_descents_cost_bounce(lesson):
    shapes = set()
    for alpha in [*np.linspace(0.05, 2, 40), 1.08]:
        for start in 0, 65, 100:
            history = batch(lesson.X_sample, lesson.sample.prices, alpha, 60, start)[1]
            shapes.add(tuple(key for key, _ in groupby(np.sign(np.diff(history)))))
    assert shapes == {(-1,), (1,), (-1, 1)}


def test_the_four_curves_have_the_four_shapes(lesson):
    assert {run: classifyLossCurve(curve) for run, curve in lesson.curves.items()} == {
        "small": "slow",
        "good": "converged",
        "large": "diverging",
        "shuffled": "oscillating",
    }


def test_the_best_rung_is_the_last_before_the_cliff_and_still_slow(lesson):
    rungs = lesson.rungs
    assert [classifyLossCurve(curve) for curve in rungs.values()] == ["slow"] * 5 + ["diverging"]
    assert chooseLearningRate(rungs) == 1
    assert (rungs[1][:5] > rungs[0.3][:5]).all()
    stated(f"{rungs[1][-1]:.0f}")


def test_the_model_answer_on_dollars_a_missing_mean_and_doubled_data(lesson):
    X, y = lesson.X_sample, lesson.sample.prices
    history = lesson.rungs[1]
    assert batch(X, 1000 * y, 1, 200)[1] == approx(1e6 * history)
    assert classifyLossCurve(batch(X, y, len(y), 10)[1]) == "diverging"
    assert batch(np.vstack([X, X]), np.tile(y, 2), 1, 200)[1] == approx(history)


def test_raw_features_overflow_and_then_give_nan(lesson):
    assert np.log10(lesson.blow_up[1:] / lesson.blow_up[:-1]) == approx([12] * 5, abs=0.3)
    with np.errstate(all="ignore"):
        history = batch(lesson.X_raw, lesson.sample.prices, 0.01, 60)[1]
    assert np.isinf(history[29]) and np.isnan(history[-1])
    assert 1e-8 < 2 / curvatures(lesson.X_raw).max() < 2e-8


def test_adam_forgives_raw_features_and_scaling_does_better(lesson):
    first_step = adamDescent(lesson.X_raw, lesson.sample.prices, np.zeros(6), 0.01, 1)[0]
    assert abs(first_step) == approx([0.01] * 6)
    adam, raw, scaled = (history[-1] for _, history in lesson.race.values())
    assert raw > adam > 1.5 * scaled
    assert scaled == approx(762, abs=2)


def test_leakage_need_not_flatter_the_score(lesson):
    own, pooled = (rmse(*pair) for pair in lesson.leaks.values())
    assert pooled == approx(lesson.test_error)
    assert own / lesson.test_error == approx(3, abs=0.1)
    stated(f"{lesson.test_error:.3f}")
    stated(*(f"{houses.features[:, 0].max():,.0f}" for houses in (lesson.train, lesson.test)))


def test_z_scores_make_the_bowl_round_enough_for_200_steps(lesson):
    assert lesson.descended.round(4).tolist() == lesson.exact.round(4).tolist()
    min_max = curvatures(lesson.X_train_only)
    z_score = curvatures(with_ones(z_scored(lesson.train.features)))
    stated(f"{round(min_max[-1] / min_max[0], -2):,.0f}")
    assert round(z_score[-1] / z_score[0]) == 7

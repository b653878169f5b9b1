"""A student who follows hw1's lesson gets the numbers that it states, in either language."""

import re

import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx

from solutions.hw1 import pictures
from solutions.hw1.exercises.compute_cost import computeCost
from solutions.hw1.exercises.compute_gradient import computeGradient
from solutions.hw1.exercises.feature_normalize import featureNormalize
from solutions.hw1.exercises.gradient_descent import gradientDescent
from solutions.hw1.exercises.normalize_train_test import normalizeTrainTest
from solutions.hw1.exercises.predict import predict
from solutions.hw1.exercises.restore_parameters import restoreParameters
from tests.students import ROOT

HOUSES = np.genfromtxt(ROOT / "data/ames.csv", delimiter=",", names=True)
AREA, PRICE = HOUSES["area"], HOUSES["price"]
SCALED, MU, SIGMA = featureNormalize(AREA[:, None])
THREE = np.array([1.0, 2, 3])


def design(x):
    return np.column_stack([np.ones(len(x)), x])


def cost(x, y, theta):
    return computeCost(design(x), y, np.array(theta))


def descend(x, y, alpha, steps, start=(0.0, 0.0)):
    return gradientDescent(design(x), y, np.array(start), alpha, steps)


def gradient(*theta):
    """On the three points."""
    return computeGradient(design(THREE), THREE, np.array(theta))


def curvatures(x):
    return np.linalg.eigvalsh(design(x).T @ design(x) / len(x))


def scores(x, y, theta):
    """RMSE and R²."""
    mean_square = 2 * cost(x, y, theta)
    return mean_square**0.5, 1 - mean_square / y.var()


def lesson(language):
    return (ROOT / f"solutions/hw1/lesson.{language}.md").read_text(encoding="utf-8")


FITTED, HISTORY = descend(SCALED, PRICE, 0.3, 50)
LINE = restoreParameters(FITTED, MU, SIGMA)
STALLED, RAW_HISTORY = descend(AREA, PRICE, 7e-7, 30)
NEIGHBOURS = PRICE[(AREA >= 1200) & (AREA <= 1300)]

# As the lesson writes it, the value behind it, and the decimal place that it is rounded to.
STATED = [
    ("2,930", len(HOUSES), 0),
    ("1,656", AREA[0], 0),
    ("215,000", PRICE[0], 0),
    ("150,000", predict(design([1000]), np.array([50_000, 100]))[0], 0),
    ("0.5833", cost(THREE, THREE, [0, 0.5]), 4),
    ("2.3333", cost(THREE, THREE, [0, 0]), 4),
    ("4.667", -gradient(0, 0)[1], 3),
    ("3.467", -gradient(0.6, 0)[1], 3),
    ("0.6", descend(THREE, THREE, 0.3, 1)[0][0], 6),
    ("1.40", descend(THREE, THREE, 0.3, 1)[0][1], 6),
    ("1.04", descend(THREE, THREE, 0.3, 1, start=(0.6, 0))[0][1], 6),
    ("5.55", curvatures(THREE)[1], 2),
    ("0.36", 2 / curvatures(THREE)[1], 2),
    ("7.99e-7", 2 / curvatures(AREA)[1], 9),
    ("0.000000799", 2 / curvatures(AREA)[1], 9),
    ("1,500", MU[0], 0),
    ("505", SIGMA[0], 0),
    ("2,005", MU[0] + SIGMA[0], 0),
    ("1.596", HISTORY[-1] / 1e9, 3),
    ("1.605", RAW_HISTORY[-1] / 1e9, 3),
    ("180,796", FITTED[0], 0),
    ("56,453", FITTED[1], 0),
    ("13,289.63", LINE[0], 2),
    ("111.694", LINE[1], 3),
    ("152,907", predict(design([1250]), LINE)[0], 0),
    ("180,000", PRICE.mean(), -4),
    ("120", PRICE.mean() / AREA.mean(), -1),
    ("233", len(NEIGHBOURS), 0),
    ("150,000", np.median(NEIGHBOURS), 0),
    ("11,000", 100 * LINE[1], -3),
    ("334", AREA.min(), 0),
    ("56,500", scores(AREA, PRICE, LINE)[0], -2),
]


@pytest.mark.parametrize(("written", "value", "place"), STATED, ids=[row[0] for row in STATED])
def test_a_number_in_the_lesson_is_what_the_solutions_give(written, value, place):
    assert round(float(value), place) == float(written.replace(",", ""))
    for language in "en", "zh":
        assert written in re.findall(r"\d+(?:[,.]\d+)*(?:e-\d+)?", lesson(language))


def test_both_languages_have_the_same_formulas_and_cells_in_the_same_order():
    parts = re.compile(r"<!--.*?-->|\$\$.*?\$\$", re.S)
    assert parts.findall(lesson("zh")) == parts.findall(lesson("en"))


@pytest.mark.parametrize("word", ["成绩", "全卫", "色条"])
def test_no_chinese_lesson_has_a_word_that_reads_as_a_grade_or_is_obscure(word):
    texts = [path.read_text(encoding="utf-8") for path in ROOT.glob("solutions/*/lesson.zh.*")]
    assert texts and not any(word in text for text in texts)


def test_the_houses_are_the_published_ones():
    sums = [HOUSES[column].sum() for column in HOUSES.dtype.names]
    assert sums == [4394093, 8363, 4590, 5776074, 29733411, 529732456]
    assert scores(AREA, PRICE, LINE)[1] == approx(0.49954, abs=5e-6)


def test_a_line_through_all_three_points_is_the_bottom():
    assert cost(THREE, THREE, [0, 1]) == 0
    gradients = [gradient(0, slope) for slope in (0, 1, 2)]
    assert np.array(gradients) == approx(np.array([[-2, -14 / 3], [0, 0], [2, 14 / 3]]))


def test_descent_on_a_noisy_line_agrees_with_the_normal_equation():
    x = np.linspace(0, 10, 100)
    y = 2.5 * x + 1.2 + np.random.default_rng(42).normal(0, 1, 100)
    scaled, mu, sigma = featureNormalize(x[:, None])
    theta, history = descend(scaled, y, 0.1, 300)
    restored = restoreParameters(theta, mu, sigma)
    assert theta == approx([13.6497, 7.1671], abs=5e-5)
    assert history[-1] == approx(0.29112, abs=5e-6)
    assert restored == approx([1.35949, 2.45805], abs=5e-6)
    assert restored == approx(np.linalg.solve(design(x).T @ design(x), design(x).T @ y))
    assert scores(x, y, restored) == approx((0.76304, 0.98879), abs=5e-6)


def test_one_mistyped_value_drags_the_best_guess_under_squared_error():
    guesses = [descend(np.zeros(5), np.array([1, 2, 3, 4, last]), 1, 1)[0][0] for last in (5, 50)]
    assert guesses == approx([3, 12])


def test_guesses_a_and_b_share_a_ring_and_d_is_near_the_bottom():
    guesses = (180_000, 0), (-149_000, 223), (0, 120)
    assert [round(cost(AREA, PRICE, guess) / 1e9, 2) for guess in guesses] == [3.19, 3.19, 1.61]


@pytest.mark.parametrize(
    ("x", "y", "stable", "unstable"),
    [(THREE, THREE, 0.36, 0.361), (AREA, PRICE, 7.98e-7, 7.99e-7), (SCALED, PRICE, 1.99, 2.01)],
    ids=["three points", "raw area", "z-scored area"],
)
def test_descent_diverges_just_past_the_stated_limit(x, y, stable, unstable):
    assert all(np.diff(descend(x, y, stable, 100)[1]) < 0)
    history = descend(x, y, unstable, 100)[1]
    assert history[-1] > history[0]


@pytest.mark.parametrize(
    ("alpha", "start", "turns"),
    [(0.01, (2, -1), [-1]), (0.33, (2, -1), [-1]), (0.37, (2, -1), [1]), (0.37, (2, 0), [-1, 1])],
)
def test_the_loss_falls_or_rises_or_turns_once_but_never_bounces(alpha, start, turns):
    signs = np.sign(np.diff(descend(THREE, THREE, alpha, 25, start)[1]))
    assert [signs[0], *signs[1:][np.diff(signs) != 0]] == turns


def test_raw_area_makes_a_ravine_and_z_scoring_makes_circles():
    along, across = curvatures(AREA)
    assert round(across / along, -6) == 25e6
    assert abs(STALLED[0]) < 1
    steps_to_cover_nine_tenths = np.log(0.1) / np.log1p(-2 * along / across)
    assert 2e7 < steps_to_cover_nine_tenths < 1e8
    along, across = curvatures(AREA / 1000)
    assert round(across / along) == 46
    assert curvatures(SCALED) == approx([1, 1])


def test_the_sanity_checks_hold_for_the_restored_line():
    assert predict(design(MU), LINE) == approx([PRICE.mean()])
    assert round(FITTED[1] * SIGMA[0], -5) == 28.5e6


def test_own_statistics_double_the_cost_and_pooled_ones_change_nothing():
    held_out = np.arange(len(HOUSES)) % 5 == 0
    large = held_out & (AREA > 2000)
    train, test = normalizeTrainTest(AREA[~held_out, None], AREA[large, None])
    theta, _ = descend(train, PRICE[~held_out], 0.3, 50)
    own, _, _ = featureNormalize(AREA[large, None])
    assert cost(own, PRICE[large], theta) / cost(test, PRICE[large], theta) == approx(2, abs=0.05)
    pooled, _ = descend(SCALED[~held_out], PRICE[~held_out], 0.3, 50)
    assert predict(design(SCALED[large]), pooled) == approx(predict(design(test), theta))


@pytest.mark.parametrize("x", [AREA, SCALED[:, 0]], ids=["raw", "z-scored"])
def test_the_pictures_four_points_have_the_bowl_of_all_the_houses(x):
    four = pictures._stand_ins(x, PRICE)
    for theta in np.random.default_rng(0).normal(0, [1e5, 200], (10, 2)):
        assert cost(*four, theta) == approx(cost(x, PRICE, theta))


def test_the_picture_of_updates_parts_at_once_unless_x_is_centred(monkeypatch):
    figure = Figure()
    monkeypatch.setattr(pictures.plt, "figure", lambda **_: figure)
    monkeypatch.setattr(pictures.plt, "show", lambda: None)
    monkeypatch.setattr(pictures, "label", lambda id, **_: id)
    pictures.updates(computeCost, gradientDescent, alpha=0.3, steps=3)
    raw, centred = ({line.get_label(): line.get_xydata() for line in a.lines} for a in figure.axes)
    assert raw["lesson.simultaneous"][1] == approx([0.6, 1.4])
    assert raw["lesson.in-turn"][2] == approx([0.6, 1.04])
    assert centred["lesson.in-turn"][::2] == approx(centred["lesson.simultaneous"])

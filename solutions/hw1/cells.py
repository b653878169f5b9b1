"""The lesson's code cells. What comes before the first `# %%` is not handed out.

A cell uses no variable that another cell sets under `when_ready()`, which may not have run.
A student's variables share the notebook with these cells. So after `setup`, a cell sets and reads
only names that no student would choose, most of them with a leading underscore.
"""

from solutions.hw1.exercises.compute_cost import computeCost
from solutions.hw1.exercises.compute_gradient import computeGradient
from solutions.hw1.exercises.feature_normalize import featureNormalize
from solutions.hw1.exercises.gradient_descent import gradientDescent
from solutions.hw1.exercises.normalize_train_test import normalizeTrainTest
from solutions.hw1.exercises.predict import predict
from solutions.hw1.exercises.restore_parameters import restoreParameters

# isort: split
# %% setup
import numpy as np

from autograder.lesson import flat, say, when_ready
from solutions.hw1 import pictures

np.set_printoptions(suppress=True)
houses = np.genfromtxt("ames.csv", delimiter=",", names=True)
houses.setflags(write=False)
area, price = houses["area"], houses["price"]

_area, _price = houses["area"], houses["price"]
_flat, _say = flat, say
hw1_pictures = pictures

# %% numpy-indexing
fruit_counts = np.array([[1, 0], [2, 5], [3, 4]])
print(fruit_counts)
print("fruit_counts.shape =", fruit_counts.shape)
print("fruit_counts[2, 1] =", fruit_counts[2, 1])
print("fruit_counts[0] =", fruit_counts[0])
print("fruit_counts[:, 1] =", fruit_counts[:, 1])

# %% numpy-arithmetic
fruit_prices = np.array([10, 100])
print("fruit_prices - 1 =", fruit_prices - 1)
print("fruit_prices**2 =", fruit_prices**2)
print("fruit_counts * fruit_prices =")
print(fruit_counts * fruit_prices)
print("fruit_counts @ fruit_prices =", fruit_counts @ fruit_prices)

# %% numpy-sums
print("np.sum(fruit_counts) =", np.sum(fruit_counts))
print("np.sum(fruit_counts, axis=0) =", np.sum(fruit_counts, axis=0))
print("np.sum(fruit_counts, axis=1) =", np.sum(fruit_counts, axis=1))

# %% sales
hw1_pictures.sales(_area, _price)


# %% with-ones
def with_ones(feature: object) -> np.ndarray:
    column = _flat(feature)
    return np.column_stack([np.ones(column.size), column])


_with_ones = with_ones
with_ones(_area)[:3]

# %% guesses
_guesses = {"A": (180_000, 0), "B": (-149_000, 223), "C": (120_000, 150), "D": (0, 120)}
with when_ready():
    hw1_pictures.lines(predict, _area, _price, _guesses)

# %% parabola
with when_ready():
    hw1_pictures.parabola(predict, computeCost, slopes=[0, 0.5, 1])

# %% bowl
with when_ready():
    hw1_pictures.bowl(computeCost, _area, _price)

# %% contours
with when_ready():
    hw1_pictures.contours(predict, computeCost, _area, _price, _guesses)

# %% gradients
with when_ready():
    for _slope in 0, 1, 2:
        _gradient = computeGradient(_with_ones([1, 2, 3]), _flat([1, 2, 3]), _flat([0, _slope]))
        print(_say("lesson.gradient", slope=_slope, gradient=_flat(_gradient).round(3)))

# %% updates
with when_ready():
    hw1_pictures.updates(computeCost, gradientDescent, alpha=0.3, steps=3)

# %% learning-rates
with when_ready():
    hw1_pictures.learning_rates(computeCost, gradientDescent, alphas=[0.01, 0.33, 0.37], steps=25)

# %% raw-descent
with when_ready():
    for _rate in 0.01, 9e-7, 7e-7:
        _theta, _costs = gradientDescent(_with_ones(_area), _price, np.zeros(2), _rate, 30)
        _intercept, _slope = _flat(_theta)
        _cost = _flat(_costs)[-1]
        print(f"alpha = {_rate:<6} theta = [{_intercept:.4g}, {_slope:.4g}]  J = {_cost:.4g}")

# %% scaling
with when_ready():
    _scaled = featureNormalize(np.column_stack([_area]))[0]
    hw1_pictures.scaling(computeCost, gradientDescent, _area, _scaled, _price, alphas=[7e-7, 0.3])

# %% train
with when_ready():
    _scaled = featureNormalize(np.column_stack([_area]))[0]
    _theta, _costs = gradientDescent(_with_ones(_scaled), _price, np.zeros(2), 0.3, 50)
    _intercept, _slope = _flat(_theta)
    print(f"theta = [{_intercept:.0f}, {_slope:.0f}]  J = {_flat(_costs)[-1]:.4g}")
    hw1_pictures.loss_curve(_flat(_costs)[-50:])

# %% fit
with when_ready():
    _scaled, _mu, _sigma = featureNormalize(np.column_stack([_area]))
    _theta, _costs = gradientDescent(_with_ones(_scaled), _price, np.zeros(2), 0.3, 50)
    _restored = _flat(restoreParameters(_flat(_theta), _flat(_mu), _flat(_sigma)))
    _estimate = _flat(predict(_with_ones([1250]), _restored))[0]
    print(_say("lesson.line", intercept=f"{_restored[0]:,.2f}", slope=f"{_restored[1]:.3f}"))
    print(_say("lesson.estimate", area="1,250", price=f"{_estimate:,.0f}"))
    hw1_pictures.fit(predict, _area, _price, _restored, house=(1250, _estimate))

# %% leakage
_training = np.arange(_area.size) % 5 != 0
_large = ~_training & (_area > 2000)
with when_ready():
    _scaled, _by_training = normalizeTrainTest(
        np.column_stack([_area[_training]]), np.column_stack([_area[_large]])
    )
    _by_itself = featureNormalize(np.column_stack([_area[_large]]))[0]
    _theta, _costs = gradientDescent(_with_ones(_scaled), _price[_training], np.zeros(2), 0.3, 50)
    hw1_pictures.leakage(
        predict, computeCost, _flat(_theta), _area[_large], _price[_large], _by_training, _by_itself
    )

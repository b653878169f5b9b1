"""The lesson's code cells. What comes before the first `# %%` is not handed out.

A cell uses no variable that another cell sets under `when_ready()`, which may not have run.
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

# %% sales
pictures.sales(area, price)


# %% with-ones
def with_ones(feature: object) -> np.ndarray:
    column = flat(feature)
    return np.column_stack([np.ones(len(column)), column])


with_ones(area)[:3]

# %% guesses
guesses = {"A": (180_000, 0), "B": (-149_000, 223), "C": (120_000, 150), "D": (0, 120)}
with when_ready():
    pictures.lines(predict, area, price, guesses)

# %% parabola
with when_ready():
    pictures.parabola(predict, computeCost, slopes=[0, 0.5, 1])

# %% bowl
with when_ready():
    pictures.bowl(computeCost, area, price)

# %% contours
with when_ready():
    pictures.contours(predict, computeCost, area, price, guesses)

# %% gradients
with when_ready():
    for slope in 0, 1, 2:
        derivatives = computeGradient(with_ones([1, 2, 3]), flat([1, 2, 3]), flat([0, slope]))
        print(say("lesson.gradient", slope=slope, gradient=flat(derivatives).round(3)))

# %% updates
with when_ready():
    pictures.updates(computeCost, gradientDescent, alpha=0.3, steps=3)

# %% learning-rates
with when_ready():
    pictures.learning_rates(computeCost, gradientDescent, alphas=[0.01, 0.33, 0.37], steps=25)

# %% raw-descent
with when_ready():
    for rate in 0.01, 9e-7, 7e-7:
        reached, costs = gradientDescent(with_ones(area), price, np.zeros(2), rate, 30)
        intercept, slope = flat(reached)
        print(
            f"alpha = {rate:<6} theta = [{intercept:.4g}, {slope:.4g}]  J = {flat(costs)[-1]:.4g}"
        )

# %% scaling
with when_ready():
    scaled = featureNormalize(np.column_stack([area]))[0]
    pictures.scaling(computeCost, gradientDescent, area, scaled, price, alphas=[7e-7, 0.3])


# %% train
def train(scaled_area: object, prices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    theta, J_history = gradientDescent(with_ones(scaled_area), prices, np.zeros(2), 0.3, 50)
    return flat(theta), flat(J_history)[-50:]


with when_ready():
    fitted, costs = train(featureNormalize(np.column_stack([area]))[0], price)
    print(f"theta = [{fitted[0]:.0f}, {fitted[1]:.0f}]  J = {costs[-1]:.4g}")
    pictures.loss_curve(costs)

# %% fit
with when_ready():
    scaled, area_mu, area_sigma = featureNormalize(np.column_stack([area]))
    fitted, costs = train(scaled, price)
    restored = flat(restoreParameters(fitted, flat(area_mu), flat(area_sigma)))
    estimate = flat(predict(with_ones([1250]), restored))[0]
    print(say("lesson.line", intercept=f"{restored[0]:,.2f}", slope=f"{restored[1]:.3f}"))
    print(say("lesson.estimate", area="1,250", price=f"{estimate:,.0f}"))
    pictures.fit(predict, area, price, restored, house=(1250, estimate))

# %% leakage
held_out = np.arange(len(houses)) % 5 == 0
training, large = houses[~held_out], houses[held_out & (area > 2000)]
with when_ready():
    scaled, by_training = normalizeTrainTest(
        np.column_stack([training["area"]]), np.column_stack([large["area"]])
    )
    by_itself = featureNormalize(np.column_stack([large["area"]]))[0]
    fitted, costs = train(scaled, training["price"])
    pictures.leakage(
        predict, computeCost, fitted, large["area"], large["price"], by_training, by_itself
    )

from pathlib import Path

import pytest


def setup_module():
    if not Path(__file__).with_name("conftest.py").exists():
        pytest.exit(
            "Part of the handout is missing from this folder: conftest.py. Unpack the whole handout again into a new folder, copy your work into it, and run it there. Your work is unharmed."
        )


def test_minMaxNormalize(check):
    check("minMaxNormalize")


def test_normalEqn(check):
    check("normalEqn")


def test_rmse(check):
    check("rmse")


def test_rSquared(check):
    check("rSquared")


def test_miniBatchGradientDescent(check):
    check("miniBatchGradientDescent")


def test_classifyLossCurve(check):
    check("classifyLossCurve")


def test_chooseLearningRate(check):
    check("chooseLearningRate")


def test_adamDescent(check):
    check("adamDescent")


def test_fitAndEvaluate(check):
    check("fitAndEvaluate")

from pathlib import Path

import pytest


def setup_module():
    if not Path(__file__).with_name("conftest.py").exists():
        pytest.exit(
            "Part of the handout is missing from this folder: conftest.py. Unpack the whole handout again into a new folder, copy your work into it, and run it there. Your work is unharmed."
        )


def test_predict(check):
    check("predict")


def test_computeCost(check):
    check("computeCost")


def test_computeGradient(check):
    check("computeGradient")


def test_gradientDescent(check):
    check("gradientDescent")


def test_featureNormalize(check):
    check("featureNormalize")


def test_restoreParameters(check):
    check("restoreParameters")


def test_normalizeTrainTest(check):
    check("normalizeTrainTest")

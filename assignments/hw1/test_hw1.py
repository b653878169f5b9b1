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

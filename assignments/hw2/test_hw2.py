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

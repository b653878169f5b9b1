"""Each example submission gets its verdict and its names, and costs nothing elsewhere."""

import pytest

from tests.students import expected_names, script, suite

CASES = [(name, case) for name in ("hw1", "hw2") for case in suite(name)["case"]]


def case_id(value):
    return value if isinstance(value, str) else "-".join([value["exercise"], *value["mistakes"]])


@pytest.mark.parametrize(("assignment", "case"), CASES, ids=case_id)
def test_an_example_submission_is_judged_as_labelled(check, assignment, case):
    result = check(script(assignment, **{case["exercise"]: case["code"]}), assignment)

    verdict = result.exercises[case["exercise"]]
    expected = expected_names(case)
    assert sorted(finding.id for finding in verdict.mistakes) == expected
    assert verdict.status == ("failed" if expected else "passed")
    assert (verdict.score == verdict.max_score) == (not expected)
    assert result.max_score - result.score == pytest.approx(verdict.max_score - verdict.score)

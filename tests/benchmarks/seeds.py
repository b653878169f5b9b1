"""Whether each example case keeps its verdict and its names under many private keys."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from unittest.mock import patch

from autograder.marking import marker
from autograder.sandbox.process import Sandbox
from tests.benchmarks import grader
from tests.benchmarks.accuracy import SECONDS
from tests.benchmarks.mutants import ASSIGNMENTS
from tests.students import expected_names, suite


def changed_verdicts(seed):
    changed = []
    with Sandbox() as sandbox, patch.object(marker, "GRADING_SECONDS", SECONDS):
        for assignment in ASSIGNMENTS:
            key = grader.key(assignment, seed)
            for case in suite(assignment)["case"]:
                verdict = grader.verdict(sandbox, key, case["exercise"], case["code"])
                expected, found = expected_names(case), grader.names(verdict)
                if found != expected or (verdict.score == verdict.max_score) == bool(expected):
                    changed.append(f"seed {seed}, {case['exercise']}: {found} for {expected}")
    return changed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    count = parser.parse_args().seeds
    with ProcessPoolExecutor() as pool:
        changed = [
            line for each in pool.map(changed_verdicts, range(1, count + 1)) for line in each
        ]
    cases = sum(len(suite(assignment)["case"]) for assignment in ASSIGNMENTS)
    print(
        *changed, f"{cases} cases under {count} seeds: {len(changed)} verdicts changed.", sep="\n"
    )
    return bool(changed)


if __name__ == "__main__":
    sys.exit(main())

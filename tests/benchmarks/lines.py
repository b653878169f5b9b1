"""How often a hint points at the right line: on one-edit mutants, and on the example cases."""

import argparse
import random
import statistics
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from autograder.marking.marker import mark
from autograder.sandbox.process import Sandbox
from autograder.submission.files import read
from tests.students import homework, save, script, suite

ASSIGNMENTS = ("hw1", "hw2")
TARGET = 0.8
SAMPLE = 200  # from each half

# Model-labelled, from the code alone: a piece of each line at fault in tests/cases. Where one
# mistake shows on two lines, either counts. A body of one line needs no label.
FAULTS = {
    "computeCost missing-half missing-mean": ["return"],
    "computeCost not-summed": ["return"],
    "computeCost last-example-only": ["total ="],
    "computeCost no-return": ["print"],
    "computeCost uses-global": ["return"],
    "computeGradient missing-x": ["return"],
    "computeGradient x-on-intercept": ["return"],
    "computeGradient sum-times-sum": ["return"],
    "computeGradient missing-x missing-mean": ["return"],
    "gradientDescent sequential-update": ["theta[j] -=", "theta = temp"],
    "gradientDescent missing-x": ["theta - alpha"],
    "gradientDescent summed-gradient": ["theta - alpha"],
    "gradientDescent stale-residual": ["e = X"],
    "gradientDescent accumulator-not-reset": ["total =", "total +="],
    "gradientDescent one-step-short": ["for i"],
    "gradientDescent one-step-extra": ["for i"],
    "gradientDescent single-step": ["return"],
    "gradientDescent missing-alpha": ["theta - X.T"],
    "gradientDescent ignores-start": ["np.zeros"],
    "gradientDescent theta-not-updated": ["new_theta"],
    "gradientDescent closed-form": ["lstsq"],
    "gradientDescent wrong-history": ["history +="],
    "gradientDescent wrong-return": ["return"],
    "gradientDescent mutates-input": ["theta -="],
    "gradientDescent sequential-update missing-x": ["theta[1] -="],
    "gradientDescent timeout": ["while"],
    "featureNormalize variance-for-std": ["X.var"],
    "featureNormalize range-for-std": ["np.ptp"],
    "featureNormalize no-centering": ["return"],
    "featureNormalize no-scaling": ["return"],
    "featureNormalize missing-brackets": ["return"],
    "featureNormalize row-stats": ["axis=1"],
    "featureNormalize returns-unscaled": ["X = (X", "return"],
    "featureNormalize last-column-stats": ["mu, sigma ="],
    "featureNormalize stats-after-scaling": ["X = (X", "return"],
    "featureNormalize hard-coded-size": ["mu =", "sigma ="],
    "restoreParameters slope-times-sigma": ["slope ="],
    "restoreParameters intercept-sign": ["return"],
    "restoreParameters swapped-mu-sigma": ["slope =", "return"],
    "normalizeTrainTest pooled-stats": ["vstack"],
    "normalizeTrainTest train-uses-test-stats": ["featureNormalize"],
    "minMaxNormalize divides-by-max": ["return"],
    "minMaxNormalize subtracts-max": ["return"],
    "miniBatchGradientDescent drops-last-batch": ["for s"],
    "miniBatchGradientDescent divides-by-batch-size": ["theta - alpha"],
    "adamDescent no-bias-correction": ["theta - alpha"],
    "fitAndEvaluate test-own-stats": ["X_test.mean"],
    "fitAndEvaluate theta-not-restored": ["return"],
}


@dataclass(frozen=True)
class Example:
    assignment: str
    exercise: str
    code: str
    lines: tuple[int, ...]


def examples(assignment):
    """The wrong example cases. One with no label has no lines."""
    for case in suite(assignment)["case"]:
        if case["mistakes"]:
            rows = case["code"].strip().split("\n")
            pieces = FAULTS.get(" ".join([case["exercise"], *case["mistakes"]]), [])
            lines = [n for n, row in enumerate(rows, 1) if any(piece in row for piece in pieces)]
            lines = [2] if len(rows) == 2 else lines
            yield Example(assignment, case["exercise"], case["code"], tuple(lines))


def halves(size):
    """Wrong mutants from two halves. The edits' costs were set by looking at the first alone."""
    from tests.benchmarks.mutants import mutants
    from tests.benchmarks.oracle import is_wrong

    every = [mutant for assignment in ASSIGNMENTS for mutant in mutants(assignment)]
    # Seeded by the code, so that a mutant keeps its half when others are added.
    draws = sorted((random.Random(mutant.code).random(), i) for i, mutant in enumerate(every))
    for first in True, False:
        half = (every[i] for draw, i in draws if (draw < 0.5) == first)
        yield list(islice(filter(is_wrong, half), size))


def pointed_at(work, sandbox, folder):
    """The line of `work.code` that the hint shows, if any, and the seconds that the check took."""
    text = script(work.assignment, **{work.exercise: work.code})
    submission = read(save(folder / f"{work.assignment}.py", text))
    started = time.perf_counter()
    key = homework(work.assignment).key
    verdict = mark(submission, key, sandbox, only=[work.exercise], hint=True).exercises[
        work.exercise
    ]
    seconds = time.perf_counter() - started
    above = text[: text.index(work.code)].count("\n")
    return next((f.location.line - above for f in verdict.mistakes if f.location), None), seconds


def measure(title, works, sandbox, folder, *, misses):
    """Print one row of figures, and return the share of right lines."""
    counts, times = Counter(), []
    for work in works:
        line, seconds = pointed_at(work, sandbox, folder)
        result = "right" if line in work.lines else "no" if line is None else "wrong"
        counts[result] += 1
        times.append(seconds)
        if misses and result != "right":
            print(f"# at fault: {work.lines}, shown: {line}, {seconds:.1f} s\n{work.code}")
    shares = "  ".join(f"{r} line {counts[r] / len(times):5.1%}" for r in ("right", "wrong", "no"))
    timing = f"median {statistics.median(times):.2f} s  worst {max(times):.2f} s"
    print(f"{title:32}{len(times):5}  {shares}  {timing}", flush=True)
    return counts["right"] / len(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help=f"not just {SAMPLE} from each half")
    parser.add_argument("--misses", action="store_true", help="print the code of each miss")
    options = parser.parse_args()
    cases = [example for assignment in ASSIGNMENTS for example in examples(assignment)]
    labelled = [example for example in cases if example.lines]
    tuning, held_out = halves(None if options.all else SAMPLE)
    groups = {
        "mutants, tuning half": tuning,
        "mutants, held-out half": held_out,
        "example cases, model-labelled": labelled,
    }
    with Sandbox() as sandbox, tempfile.TemporaryDirectory() as folder:
        *of_mutants, _ = [
            measure(title, works, sandbox, Path(folder), misses=options.misses)
            for title, works in groups.items()
        ]
    if unlabelled := len(cases) - len(labelled):
        print(f"{unlabelled} example cases have no label in FAULTS, and were left out.")
    return int(min(of_mutants) < TARGET)


if __name__ == "__main__":
    raise SystemExit(main())

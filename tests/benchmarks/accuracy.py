"""How often the grader is right about mutants: python -m tests.benchmarks.accuracy"""

import argparse
import resource
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from unittest.mock import patch

from autograder.marking import marker
from autograder.marking.line_finder import credit
from autograder.result import Verdict
from autograder.sandbox.process import Sandbox
from tests.benchmarks import grader
from tests.benchmarks.definitions import names_are_true
from tests.benchmarks.grader import names
from tests.benchmarks.mutants import ASSIGNMENTS, Mutant, mutants, styles
from tests.benchmarks.oracle import judge

FEWEST_MUTANTS = 2_000
SECONDS = 0.15  # for one call: the usual limit would be spent in full on every endless loop
GENERAL = {
    *("exception", "timeout", "out-of-memory", "no-return", "wrong-return", "wrong-shape"),
    *("wrong-history", "mutates-input", "uses-global", "hard-coded-size", "fails-on-new-inputs"),
}
KINDS = ("catalogued mistake", "general id", "unrecognised, with a clue", "unrecognised")


@dataclass(frozen=True)
class Marked:
    mutant: Mutant
    truth: str
    public: Verdict
    private: Verdict
    false_name: bool

    def faults(self):
        full = [v.score == v.max_score for v in (self.public, self.private)]
        return {
            "wrong, with full marks": self.truth == "wrong" and any(full),
            "equivalent, and lost marks": self.truth == "equivalent" and not all(full),
            "given a false name": self.false_name,
            "passed in public, failed in private": full == [True, False],
        }

    def kind(self):
        ids = set(names(self.private))
        if ids == {"unrecognised"}:
            return KINDS[2] if self.private.mistakes[0].details else KINDS[3]
        return KINDS[0] if ids - GENERAL else KINDS[1]


def marked(sandbox, mutant, public_key, private_key):
    # The search for a line decides neither a pass nor a name, and would take most of the time.
    with (
        patch.multiple(marker, CHECK_SECONDS=SECONDS, GRADING_SECONDS=SECONDS),
        patch.multiple(credit, FULL_EFFORT=0, QUICK_EFFORT=0),
    ):
        public, private = (
            grader.verdict(sandbox, key, mutant.exercise, mutant.code)
            for key in (public_key, private_key)
        )
    truth = judge(mutant)
    failed = {tuple(names(v)): v for v in (public, private) if v.mistakes and truth == "wrong"}
    false_name = not all(names_are_true(mutant, verdict) for verdict in failed.values())
    return Marked(mutant, truth, public, private, false_name)


def report(results):
    """Print the figures, and say whether every target holds."""
    counts = Counter()
    for result in results:
        for fault, found in result.faults().items():
            counts[fault] += found
            if found:
                print(f"{fault}: {names(result.public)}, {names(result.private)}")
                print(f"line {result.mutant.lines[0]} of\n{result.mutant.code}")
    truths = Counter(result.truth for result in results)
    print(f"{len(results)} mutants:", ", ".join(f"{n} {truth}" for truth, n in truths.items()))
    grey_passes = sum(r.truth == "grey" and not r.private.mistakes for r in results)
    print(f"{grey_passes:6} grey, with full marks")
    for fault, count in counts.items():
        print(f"{count:6} {fault}")

    wrong = [result for result in results if result.truth == "wrong" and result.private.mistakes]
    print(f"\n{'':25} wrong", *KINDS, sep="  ")
    for name in [*dict.fromkeys(result.mutant.exercise for result in wrong), "all"]:
        kinds = Counter(r.kind() for r in wrong if name in (r.mutant.exercise, "all"))
        shares = (f"{kinds[kind] / kinds.total():{len(kind)}.1%}" for kind in KINDS)
        print(f"{name:25} {kinds.total():5}", *shares, sep="  ")
    general = Counter(" ".join(names(r.private)) for r in wrong if r.kind() == KINDS[1])
    print("\nGeneral ids:", ", ".join(f"{n} {id}" for id, n in general.most_common()))
    return not counts.total()


def study(assignment, exercise, seed):
    """Of one exercise, in a process of its own: a mutant may ask for any amount of memory."""
    resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30, resource.RLIM_INFINITY))
    keys = grader.key(assignment), grader.key(assignment, seed)
    with Sandbox() as sandbox:
        return [marked(sandbox, m, *keys) for m in mutants(assignment) if m.exercise == exercise]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exercises", nargs="*", help="default: all")
    parser.add_argument("--seed", type=int, default=1, help="of the private key")
    options, start = parser.parse_args(), time.monotonic()
    with ProcessPoolExecutor() as pool:
        studies = [
            pool.submit(study, assignment, exercise, options.seed)
            for assignment in ASSIGNMENTS
            for exercise in styles(assignment)
            if exercise in (options.exercises or [exercise])
        ]
        results = [result for each in studies for result in each.result()]
    holds = report(results) and (options.exercises or len(results) >= FEWEST_MUTANTS)
    print(f"{time.monotonic() - start:.0f} s.", "Every target holds." if holds else "FAILED.")
    return not holds


if __name__ == "__main__":
    sys.exit(main())

"""What first attempts are told, and how often a single slip keeps credit and is shown its line."""

import argparse
import statistics
import tempfile
import time
import tomllib
from collections import Counter
from pathlib import Path

from autograder.sandbox.process import Sandbox
from autograder.selfcheck import saved_work, terminal
from tests.students import homework, save, script

ATTEMPTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["case"]
WRONG = [case for case in ATTEMPTS if case["first"] != "accepted"]


def checked(case, sandbox, folder, *, hint):
    assignment, name = case["assignment"], case["exercise"]
    file = save(folder / f"{assignment}.py", script(assignment, **{name: case["code"]}))
    result, _ = saved_work.check(file, homework(assignment), sandbox, only=[name], hint=hint)
    return result.exercises[name]


def print_messages(sandbox, folder):
    for case in WRONG:
        verdict = checked(case, sandbox, folder, hint=False)
        wording = homework(case["assignment"]).wording()
        print(f"# {case['cause']}: labelled {case['first']!r}")
        print(terminal.describe(case["exercise"], verdict, wording, ""))


def share(title, hits):
    print(f"{title:44}{sum(hits):4} of {len(hits):3}  {statistics.mean(hits):6.1%}")
    return statistics.mean(hits)


def measure(sandbox, folder):
    """Whether the targets for marks and lines hold."""
    passed, credited, pointed, times = [], [], [], []
    for case in WRONG:
        started = time.perf_counter()
        verdict = checked(case, sandbox, folder, hint=True)
        times.append(time.perf_counter() - started)
        lines = {finding.location.text for finding in verdict.mistakes if finding.location}
        passed.append(verdict.status == "passed")
        credited += [verdict.score > 0] * case.get("small", False)
        pointed.append(bool(lines) and lines <= set(case["faulty"]))
    labels = [case["first"] for case in ATTEMPTS]
    for label in Counter(labels):
        share(f"first message, as labelled: {label}", [each == label for each in labels])
    print(f"a hint takes {statistics.median(times):.2f} s, and {max(times):.2f} s at worst")
    return [
        share("hints that take over a second", [seconds > 1 for seconds in times]) == 0,
        share("given full marks", passed) == 0,
        share("single slips that keep credit", credited) >= 0.9,
        share("shown a faulty line, and no other", pointed) >= 0.8,
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", action="store_true", help="print each first message")
    options = parser.parse_args()
    with Sandbox() as sandbox, tempfile.TemporaryDirectory() as folder:
        if options.messages:
            return print_messages(sandbox, Path(folder))
        return not all(measure(sandbox, Path(folder)))


if __name__ == "__main__":
    raise SystemExit(main())

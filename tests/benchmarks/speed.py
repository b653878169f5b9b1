"""Speed and memory, as ratios to stock tools that are timed in the same run."""

import argparse
import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests import downloads
from tests.benchmarks import plain_course
from tests.benchmarks.classes import messy_submission, submission, with_saved_plots
from tests.students import ROOT, notebook, run, save, script, suite

ASSIGNMENTS = ("hw1", "hw2")
REPEATS = 7
MOST_TIMES_ONE = {"right": 1.5, "wrong": 2, "20 MB": 2}
CHECK_IN_A_NOTEBOOK = """
import sys, time
from autograder.notebook import check
start = time.perf_counter()
for name in {names}:
    check(globals()[name])
print((time.perf_counter() - start) / {count}, file=sys.stderr)
"""
missed = []


def seconds(*command, cwd, repeats=1, status=0):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        run(*command, cwd=cwd, status=status, warm=False)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def show(title, time_taken, ratio="", *, holds=True):
    print(f"{title:58}{time_taken:8.2f} s  {ratio}{'' if holds else '  MISSED'}", flush=True)
    missed.extend([title] * (not holds))


def self_checks(work):
    save(
        work / "one/test_one.py", "import numpy\n\ndef test_one():\n    assert numpy.ones(1) == 1\n"
    )
    plain_course.make(work / "validated", 1)
    one = seconds("pytest", cwd=work / "one", repeats=REPEATS)
    validate = seconds(
        "nbgrader", "validate", "hw.ipynb", cwd=work / "validated/submitted/s0/hw", repeats=3
    )
    show("pytest, one NumPy assertion", one)
    show("stock nbgrader validate", validate)
    for name in ASSIGNMENTS:
        folder = work / name
        show(
            f"{name} linreg handout",
            seconds("autograder", "handout", name, "--out", folder, cwd=work),
        )
        wrong = {c["exercise"]: c["code"] for c in reversed(suite(name)["case"]) if c["mistakes"]}
        works = {
            "right": notebook(name),
            "wrong": notebook(name, **wrong),
            "20 MB": with_saved_plots(notebook(name), 20),
        }
        for kind, filled in works.items():
            save(folder / f"{name}.ipynb", filled)
            options = {"cwd": folder, "repeats": REPEATS, "status": int(kind == "wrong")}
            target = (name, kind) == ("hw1", "right")
            taken = seconds("pytest", **options)
            ratio = f"{taken / one:.2f} x one assertion"
            show(f"{name} pytest, {kind}", taken, ratio, holds=taken <= MOST_TIMES_ONE[kind] * one)
            taken = seconds("autograder", "check", **options)
            ratio = f"{validate / taken:.1f} x faster than validate"
            show(
                f"{name} linreg check, {kind}",
                taken,
                ratio,
                holds=taken * 10 <= validate or not target,
            )
            if kind == "wrong":
                show(
                    f"{name} pytest --hint, wrong",
                    seconds("pytest", "--hint", **options | {"repeats": 1}),
                )
        names = [*suite(name)["correct"]]
        for kind, replaced in ("right", {}), ("wrong", wrong):
            timing = CHECK_IN_A_NOTEBOOK.format(names=names, count=len(names))
            save(folder / "live.py", script(name, **replaced) + timing)
            show(f"{name} check(f), {kind}", float(run("live", cwd=folder).stderr))


def course_with(work, name, students, title, submission=submission):
    course = shutil.copytree(work / "course", work / title)
    for number in range(students):
        file, content = submission(name, number)
        save(course / f"submitted/s{number}/{name}/{file}", content)
    return course


def peak_megabytes(*command, cwd):
    """Of the command and all of its children together, with shared pages counted once."""
    peak = 0
    with subprocess.Popen(
        [sys.executable, "-m", *command], cwd=cwd, stdout=subprocess.DEVNULL
    ) as top:
        while top.poll() is None:
            with suppress(psutil.Error):
                family = [psutil.Process(top.pid), *psutil.Process(top.pid).children(True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
            time.sleep(0.05)
    assert top.returncode == 0
    return peak / 2**20


def stock(work, students):
    plain_course.make(work / "plain", students)
    autograde = seconds("nbgrader", "autograde", "hw", cwd=work / "plain")
    feedback = seconds("nbgrader", "generate_feedback", "hw", cwd=work / "plain")
    show(f"stock nbgrader autograde, {students}", autograde)
    show(f"stock nbgrader generate_feedback, {students}", feedback)
    return autograde, autograde + feedback


def grading(work, students):
    autograde, both = stock(work, students)
    show("linreg init", seconds("autograder", "init", "course", cwd=work))
    show("linreg build", seconds("autograder", "build", cwd=work / "course"))
    show("linreg upgrade", seconds("autograder", "upgrade", cwd=work / "course"))
    show("linreg demo", seconds("autograder", "demo", cwd=work))
    taken = seconds("autograder", "gradescope", "hw1", "--out", "a.zip", cwd=work / "course")
    show("linreg gradescope", taken)
    for name in reversed(ASSIGNMENTS):
        course = course_with(work, name, students, f"nbgrader-{name}")
        taken = seconds("nbgrader", "autograde", name, cwd=course)
        ratio = f"{autograde / taken:.1f} x faster than stock"
        show(f"{name} nbgrader autograde, {students}", taken, ratio, holds=taken * 6 <= autograde)
        course = course_with(work, name, students, f"linreg-{name}")
        small = seconds("autograder", "grade", name, cwd=course)
        ratio = f"{both / small:.1f} x faster than stock with feedback"
        target = 60 if name == "hw1" else 25
        show(f"{name} linreg grade, {students}", small, ratio, holds=small * target <= both)
        show(f"{name} linreg grade, unchanged", seconds("autograder", "grade", name, cwd=course))
    course = course_with(work, "hw1", students, "messy", messy_submission)
    taken = seconds("autograder", "grade", "hw1", cwd=course)
    ratio = f"{both / taken:.1f} x faster than stock with feedback"
    show(f"hw1 linreg grade, {students}, messy", taken, ratio, holds=taken * 35 <= both)
    large_classes(work, 10 * students, small)


def large_classes(work, students, small):
    course = course_with(work, "hw1", students, "large")
    large = seconds("autograder", "grade", "hw1", cwd=course)
    ratio = f"{large / small:.1f} x a tenth of them"
    show(f"hw1 linreg grade, {students}", large, ratio, holds=large <= 11 * small)
    memory = peak_megabytes("autograder", "grade", "hw1", "--force", cwd=course)
    print(f"{'  peak memory, all processes':58}{memory:8.0f} MB", flush=True)
    missed.extend(["memory"] * (memory >= 500))

    uploads = (
        downloads.Upload(f"A S{n}", n + 1, dict([submission("hw1", n)])) for n in range(students)
    )
    download = downloads.zipped(work / "canvas.zip", downloads.canvas(uploads))
    course = course_with(work, "hw1", 0, "imported")
    taken = seconds("autograder", "grade", "hw1", download, cwd=course)
    show(
        "  from a Canvas zip",
        taken,
        f"adds {taken / large - 1:.2f} x grading",
        holds=taken < 2 * large,
    )
    for format, out in ("csv", "a.csv"), ("canvas", "b.csv"), ("feedback", "c.zip"):
        taken = seconds("autograder", "export", "hw1", "--format", format, "--out", out, cwd=course)
        show(
            f"  linreg export, {format}",
            taken,
            f"{taken / large:.2f} x grading",
            holds=taken < large,
        )

    course = course_with(work, "hw1", 0, "heavy")
    for number in range(20):
        save(course / f"submitted/s{number}/hw1/hw1.ipynb", with_saved_plots(notebook(), 20))
    show(
        "hw1 linreg grade, 20 notebooks of 20 MB", seconds("autograder", "grade", "hw1", cwd=course)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["self-check", "grading"], help="default: both")
    parser.add_argument("--students", type=int, default=200, help="the targets are for 200")
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for folder in ROOT / "autograder", *(path for path in sys.path if path.endswith("-packages")):
        compileall.compile_dir(folder, quiet=2)
    with tempfile.TemporaryDirectory() as work:
        if options.part != "grading":
            self_checks(Path(work))
        if options.part != "self-check":
            grading(Path(work), options.students)
    print(f"Missed: {', '.join(missed)}" if missed else "Every target holds.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())

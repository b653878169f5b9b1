"""The marking sheet and look-alikes for a large class, as ratios to grading it in the same run."""

import argparse
import gc
import random
import re
import sys
import tempfile
import time
from pathlib import Path

import openpyxl

from autograder.instructor.course import Course
from autograder.instructor.look_alikes import alike, find_look_alikes
from autograder.instructor.standing import standings
from tests.benchmarks.classes import submission
from tests.benchmarks.speed import missed, seconds, show
from tests.students import ROOT, edit, run, save

QUESTIONS = ("why-scale", "why-training-statistics")
COPIER = 50  # every student with such a number copies the one before


def answer(number, question, vocabulary):
    """Sixty of the lesson's words, as often as it uses them. A copier changes three."""
    source = number - (number % COPIER == 1)
    words = random.Random(f"{source} {question}").choices(vocabulary, k=60)
    if source != number:
        words[10::20] = "really", "quite", "indeed"
    return " ".join(words)


def hand_in_class(course, students):
    lesson = (ROOT / "solutions/hw1/lesson.en.md").read_text(encoding="utf-8")
    vocabulary = re.findall("[a-z]+", lesson)
    for question in QUESTIONS:
        edit(course / "solutions/hw1/points.toml", f"{question} = 0", f"{question} = 5")
    for number in range(students):
        file, work = submission("hw1", number)
        for question in QUESTIONS:
            text = answer(number, question, vocabulary)
            if isinstance(work, str):
                work = work.replace("YOUR ANSWER HERE", text, 1)
            else:
                next(cell for cell in work["cells"] if cell["id"] == question)["source"] = text
        save(course / f"submitted/s{number:05}/hw1/{file}", work)


def fill_in(path):
    book = openpyxl.load_workbook(path)
    for _, _, _, mark, _, comment, *_ in book.active.iter_rows(min_row=2):
        mark.value, comment.value = 3, f"See *page {mark.row}*."
    book.save(path)


def look_alikes(folder, grading):
    course = Course.at(folder)
    class_list = standings(course, course.private_key("hw1"))
    gc.freeze()  # so that the whole class's records are not searched for cycles on either's time
    times = []
    for some in class_list[: len(class_list) // 4], class_list:
        start = time.process_time()
        groups = find_look_alikes(course, "hw1", some)
        times.append(time.process_time() - start)
    quarter, whole = times
    ratio = f"{whole / grading:.2f} x grading, {whole / quarter:.1f} x a quarter of the class"
    show("look-alikes", whole, ratio, holds=whole < 6 * quarter)
    copiers = {s.student for s in class_list if int(s.student[1:]) % COPIER < 2}
    found = {*alike([group for group in groups if "same answer" in group.what])}
    print(f"  {len(found & copiers)} of {len(copiers)} in pairs, and {len(found - copiers)} others")
    missed.extend(["look-alikes found"] * (found != copiers))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=2000)
    students = parser.parse_args().students
    with tempfile.TemporaryDirectory() as work:
        course = Path(work, "course")
        run("autograder", "init", course, cwd=work)
        hand_in_class(course, students)
        run("autograder", "build", cwd=course)
        grading = seconds("autograder", "grade", "hw1", cwd=course)
        show(f"linreg grade, {students}", grading)

        def marking(*options):
            taken = seconds("autograder", "marking", "hw1", *options, cwd=course)
            title = f"linreg marking {' '.join(options)}"
            show(title, taken, f"{taken / grading:.2f} x grading", holds=taken < grading)

        marking("--out", "sheet.csv")
        marking("--out", "sheet.xlsx")
        fill_in(course / "sheet.xlsx")
        marking("--load", "sheet.xlsx")
        look_alikes(course, grading)
    print(f"Missed: {', '.join(missed)}" if missed else "Every target holds.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())

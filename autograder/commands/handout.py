"""`linreg handout`."""

import argparse
from pathlib import Path

from autograder.authoring import handout
from autograder.authoring.homework_source import course_language, load_source
from autograder.authoring.lesson_proof import prove_lesson
from autograder.authoring.stock import line_if_behind
from autograder.selfcheck.built_homework import STOCK_COURSE, enclosing_course
from autograder.wording import Refusal


def run(arguments: argparse.Namespace) -> list[str]:
    name, out, language = arguments.assignment, arguments.out, arguments.lang
    course = enclosing_course(Path.cwd()) or STOCK_COURSE
    if out.resolve() == enclosing_course(out):
        raise Refusal("That folder is a course. Give the handout a folder of its own.")
    behind = line_if_behind(course)
    assignment = load_source(course, name)
    key = handout.public_key(assignment)
    prove_lesson(assignment, key)
    files = handout.student_files(assignment, language or course_language(course), key, bundle=True)
    kept = []
    if out.suffix.lower() == ".zip":
        handout.write_zip(name, files, out)
    else:
        kept = handout.write_folder(assignment, files, out)
    return [
        *behind,
        *(f"Kept {path}, which has been worked on." for path in kept),
        f"The handout for {name} is in {out}.",
    ]

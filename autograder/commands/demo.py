"""`linreg demo`."""

import argparse

from autograder.commands.grade import grade
from autograder.instructor import demo
from autograder.instructor.course import new_course, opened_course


def run(arguments: argparse.Namespace) -> list[str]:
    """Run again in a folder of its own making, it only grades again."""
    folder = arguments.dir
    made_here = folder / "private/demo"
    if not made_here.exists():
        print(f"Making a course in {folder}...", flush=True)
        demo.hand_in_examples(new_course(folder, "en", [demo.ASSIGNMENT]))
        made_here.touch()
    with opened_course(demo.ASSIGNMENT, folder=folder) as course:
        return grade(course, demo.ASSIGNMENT)

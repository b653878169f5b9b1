"""`linreg init`."""

import argparse

from autograder.instructor.course import new_course


def run(arguments: argparse.Namespace) -> list[str]:
    course = new_course(arguments.dir, arguments.lang)
    return [
        f"The course is ready in {course.root}. In that folder:",
        "  linreg handout hw1 --out hw1.zip    what students get",
        "  linreg grade hw1 [DOWNLOAD]         once they have handed in",
    ]

"""`linreg gradescope`."""

import argparse

from autograder.instructor.course import opened_course
from autograder.platforms.gradescope.bundle import write_autograder


def run(arguments: argparse.Namespace) -> list[str]:
    with opened_course(arguments.assignment) as course:
        write_autograder(course, arguments.assignment, arguments.out)
    return [f"Upload {arguments.out} to Gradescope. It holds the private key: keep it safe."]

"""`linreg export`."""

import argparse

from autograder.instructor.course import opened_course
from autograder.platforms.exports.writing import export


def run(arguments: argparse.Namespace) -> list[str]:
    name = arguments.assignment
    with opened_course(name) as course:
        format, out = arguments.format, arguments.out
        return export(course, name, format, out, arguments.roster, arguments.column)

"""`linreg build`."""

import argparse

from autograder.authoring.homework_source import assignment_names
from autograder.commands.paths import near
from autograder.instructor.course import opened_course


def run(_: argparse.Namespace) -> list[str]:
    with opened_course() as course:
        names = assignment_names(course.root)
        kept = course.rebuild(names)
    return [
        *(f"Kept {near(p)}, which has been worked on. Move it away to renew it." for p in kept),
        f"Built and proved {', '.join(names)}.",
    ]

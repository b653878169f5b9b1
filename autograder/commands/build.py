"""`linreg build`."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from autograder.authoring.homework_source import assignment_names
from autograder.commands.paths import near
from autograder.instructor.course import opened_course


def run(_: argparse.Namespace) -> list[str]:
    with opened_course() as course:
        names = assignment_names(course.root)
        kept = course.rebuild(names)
    return [*lines_about_kept(kept), f"Built and proved {', '.join(names)}."]


def lines_about_kept(paths: Iterable[Path]) -> list[str]:
    return [f"Kept {near(p)}, which has been worked on. Move it away to renew it." for p in paths]

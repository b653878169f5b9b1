"""`linreg upgrade`."""

import argparse
from pathlib import Path

from autograder import __version__
from autograder.authoring.stock import is_behind, is_clone
from autograder.commands.build import lines_about_kept
from autograder.commands.paths import near
from autograder.instructor.course import Course
from autograder.instructor.upgrade import upgrade


def run(arguments: argparse.Namespace) -> list[str]:
    course = Course.at(Path.cwd())
    if is_clone(course.root):
        return ["This course is a clone of the kit, so `git pull` upgrades it."]
    with course.locked():
        if not is_behind(course.root):
            return [f"This course is up to date with linreg {__version__}."]
        done = upgrade(course, arguments.prefer)
    side = "your lines stay" if arguments.prefer == "mine" else "the kit's lines replace yours"
    return [
        *(f"Merged the kit's changes with yours in {name}." for name in done.merged),
        *(f"In {place}, {side}." for place in done.overruled),
        *lines_about_kept(done.kept),
        f"Upgraded to linreg {__version__}, built and proved. Files changed: {len(done.changed)}.",
        f"They are saved as they were in {near(done.backup)}.",
        "Give students a new handout. The next `linreg grade` lists any mark that moves.",
    ]

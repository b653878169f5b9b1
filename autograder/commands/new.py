"""`linreg new`."""

import argparse
import keyword
import re
import shutil
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path

from autograder.authoring.handout import write_files
from autograder.authoring.homework_source import course_language
from autograder.commands.paths import near
from autograder.instructor.course import Course, opened_course
from autograder.sandbox.process import PACKAGE
from autograder.wording import Refusal


def run(arguments: argparse.Namespace) -> list[str]:
    name = arguments.assignment
    with opened_course() as course:
        _refuse_unfit_name(course, name)
        starter = tomllib.loads((PACKAGE / "authoring/starter.toml").read_text(encoding="utf-8"))
        files = starter["code"] | starter[course_language(course.root)]
        folder = course.root / "solutions" / name
        try:
            write_files({f: t.replace("{name}", name).encode() for f, t in files.items()}, folder)
            course.rebuild([name])
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
    return [
        f"{name} is built and proved. Make it yours in these files:",
        *(f"  {near(folder / file)}" for file in sorted(files)),
        f"Then run `linreg build`, and `linreg handout {name} --out {name}.zip`.",
    ]


def _refuse_unfit_name(course: Course, name: str) -> None:
    """Students get `NAME.py`, which must not hide a module that their code imports."""
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or keyword.iskeyword(name):
        raise Refusal("A homework's name is letters, digits and _, and starts with a letter: hw3.")
    folders = "solutions", "assignments", "source"
    for path in (p for folder in folders for p in course.root.glob(f"{folder}/*")):
        if path.name.lower() in (name.lower(), f"{name.lower()}.py"):
            raise Refusal(f"{near(path)} exists already. Choose another name.")
    spec = find_spec(name)
    in_library = spec and spec.origin and not Path(spec.origin).is_relative_to(course.root)
    if in_library or name in (*sys.stdlib_module_names, "autograder", "conftest"):
        raise Refusal(f"{name}.py would hide the Python module {name}. Choose another name.")

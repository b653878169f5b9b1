"""The `linreg` command's arguments. The work is in `commands/`."""

import argparse
import atexit
import gc
import importlib
import sys
from contextlib import nullcontext
from pathlib import Path

from autograder.selfcheck.command import exit_status, make_parser, run_check
from autograder.wording import LANGUAGES, Refusal

INSTRUCTOR_LIBRARIES = (
    *("cattrs", "filelock", "jinja2", "nbgrader", "openpyxl", "sqlalchemy", "tqdm", "traitlets"),
    *("charset_normalizer", "markupsafe", "mistune", "rapidfuzz", "tomlkit"),
)


def main(argv: list[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    return exit_status(lambda: (run_check if arguments.command == "check" else _run)(arguments))


def _run(arguments: argparse.Namespace) -> int:
    """Each command is imported only when it is asked for: nbgrader alone takes a second to load."""
    from autograder.instructor.workers import head_start
    from autograder.values import printable

    # Optional in jsonschema and of no use here, this takes half of the time to import nbgrader.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Searching nbgrader's many objects for cycles, as it loads and at exit, is a tenth of a run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        with head_start(arguments.jobs) if arguments.command == "grade" else nullcontext():
            command = importlib.import_module(f"autograder.commands.{arguments.command}")
            told = command.run(arguments)
    except ModuleNotFoundError as missing:
        if missing.name not in INSTRUCTOR_LIBRARIES:
            raise
        raise Refusal('this command needs the extra: pip install ".[instructor]"') from None
    in_json = getattr(arguments, "json", False)
    print(printable("\n".join(told)), file=sys.stderr if in_json else sys.stdout)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser, command = make_parser()

    demo = command("demo", "make a course with an example class, and grade it")
    demo.add_argument("dir", nargs="?", type=Path, default=Path("linreg-demo"), metavar="DIR")

    init = command("init", "make a new course, ready for every nbgrader command")
    init.add_argument("dir", type=Path, metavar="DIR")
    init.add_argument("--lang", choices=LANGUAGES, default="en", help="what students read")

    command("build", "regenerate this course's assignments from solutions/")

    upgrade = command("upgrade", "bring the kit's new lessons and inputs in, and keep your edits")
    upgrade.add_argument("--prefer", choices=("mine", "kit"), help="whose lines win a conflict")

    new = command("new", "add a small working homework to this course, for you to edit")
    new.add_argument("assignment", help="its name, such as hw3")

    handout = command("handout", "write what a student needs to a folder or a .zip")
    handout.add_argument("assignment")
    handout.add_argument("--out", type=Path, required=True, metavar="DIR")
    handout.add_argument("--lang", choices=LANGUAGES, help="default: the course's language")

    grade = command("grade", "grade the class into the gradebook, with feedback and a report")
    grade.add_argument("assignment")
    grade.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="downloads to import: zips or folders"
    )
    grade.add_argument("--json", action="store_true", help="one line of JSON for each student")
    grade.add_argument("--jobs", type=_positive, metavar="N", help="default: one for each core")
    grade.add_argument("--force", action="store_true", help="also regrade what has not changed")

    marking = command("marking", "write what waits for a person as a sheet, or load the marks")
    marking.add_argument("assignment")
    way = marking.add_mutually_exclusive_group(required=True)
    way.add_argument("--out", type=Path, metavar="FILE", help="an .xlsx or .csv file to write")
    way.add_argument("--load", nargs="+", type=Path, metavar="FILE", help="sheets, filled in")
    marking.add_argument("--split", type=_positive, metavar="N", help="deal it out to N markers")

    export = command("export", "write marks for a spreadsheet or a platform, or a zip of feedback")
    export.add_argument("assignment")
    formats = "csv", "canvas", "moodle", "roster", "feedback"
    export.add_argument("--format", choices=formats, default="csv")
    export.add_argument(
        "--roster", type=Path, metavar="FILE", help="a platform's gradebook, or any class list"
    )
    export.add_argument("--column", default="", metavar="TITLE", help="the roster's column to fill")
    export.add_argument("--out", type=Path, required=True, metavar="FILE")

    gradescope = command("gradescope", "build a Gradescope autograder")
    gradescope.add_argument("assignment")
    gradescope.add_argument("--out", type=Path, required=True, metavar="FILE.zip")
    return parser


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)

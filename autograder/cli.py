"""The `linreg` command. Each branch imports its own code: nbgrader alone takes a second to load."""

import argparse
import sys
from pathlib import Path

from autograder.sandbox.process import PACKAGE, Sandbox
from autograder.wording import LANGUAGES, Refusal

INSTRUCTOR_LIBRARIES = ("nbgrader", "filelock", "jinja2", "tqdm", "sqlalchemy", "traitlets")


def main(argv: list[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        return _check(arguments) if arguments.command == "check" else _other(arguments)
    except (Refusal, OSError) as refusal:
        print(f"linreg: {refusal}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except ModuleNotFoundError as missing:
        if missing.name not in INSTRUCTOR_LIBRARIES:
            raise
        print('linreg: this command needs the extra: pip install ".[instructor]"', file=sys.stderr)
        return 2


def _check(arguments: argparse.Namespace) -> int:
    with Sandbox() as sandbox:
        from autograder.selfcheck import CheckCommand
        from autograder.terminal import survive_any_console

        survive_any_console()
        options = arguments.assignment, arguments.lang, arguments.json, arguments.hint
        command = CheckCommand(sandbox, *options)
        return (command.watch if arguments.watch else command.run)(arguments.files or [Path()])


def _other(arguments: argparse.Namespace) -> int:
    from autograder.terminal import survive_any_console

    survive_any_console()
    if arguments.command == "handout":
        from autograder.authoring.command import make_handout

        return make_handout(arguments.assignment, arguments.out, arguments.lang)
    # Optional in jsonschema and of no use here, this takes half of the time to import nbgrader.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    from autograder.instructor.commands import run

    return run(arguments)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="linreg", description="Linear regression homework that names each student's mistake."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, help: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=help, description=help)

    check = command("check", "self-check notebooks or scripts against the public key")
    check.add_argument("files", nargs="*", type=Path, metavar="FILE", help="default: this folder")
    check.add_argument("--assignment", help="default: the one whose functions the file defines")
    check.add_argument("--json", action="store_true", help="one line of JSON for each file")
    check.add_argument("--hint", action="store_true", help="add hints, and look for the wrong line")
    check.add_argument("--watch", action="store_true", help="check again at every save")
    check.add_argument("--lang", choices=LANGUAGES, help="default: the handout's language")
    if not (PACKAGE / "authoring").is_dir():  # a handout has only the self-check
        return parser

    demo = command("demo", "make a course with an example class, and grade it")
    demo.add_argument("dir", nargs="?", type=Path, default=Path("linreg-demo"), metavar="DIR")

    init = command("init", "make a new course, ready for every nbgrader command")
    init.add_argument("dir", type=Path, metavar="DIR")
    init.add_argument("--lang", choices=LANGUAGES, default="en", help="what students read")

    command("build", "regenerate this course's assignments from solutions/")

    handout = command("handout", "write what a student needs to a folder or a .zip")
    handout.add_argument("assignment")
    handout.add_argument("--out", type=Path, required=True, metavar="DIR")
    handout.add_argument("--lang", choices=LANGUAGES, help="default: the course's language")

    grade = command("grade", "grade the class into the gradebook, with feedback and a report")
    grade.add_argument("assignment")
    grade.add_argument(
        "path", nargs="?", type=Path, help="a download to import first: zip or folder"
    )
    grade.add_argument("--json", action="store_true", help="one line of JSON for each student")
    grade.add_argument("--jobs", type=_positive, metavar="N", help="default: one for each core")
    grade.add_argument("--force", action="store_true", help="also regrade what has not changed")

    export = command("export", "write marks for a spreadsheet or a platform, or a zip of feedback")
    export.add_argument("assignment")
    export.add_argument("--format", choices=("csv", "canvas", "moodle", "feedback"), default="csv")
    export.add_argument(
        "--roster", type=Path, metavar="FILE", help="Canvas's gradebook, Moodle's worksheet, a list"
    )
    export.add_argument(
        "--column", default="", metavar="TITLE", help="the column of Canvas's gradebook to fill"
    )
    export.add_argument("--out", type=Path, required=True, metavar="FILE")

    gradescope = command("gradescope", "build a Gradescope autograder")
    gradescope.add_argument("assignment")
    gradescope.add_argument("--out", type=Path, required=True, metavar="FILE.zip")
    return parser


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)

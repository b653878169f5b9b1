"""The `check` command, which is all that `python -m autograder` offers in a handout."""

import argparse
import codecs
import io
import os
import sys
import unicodedata
from collections.abc import Callable
from pathlib import Path

from autograder import __version__
from autograder.sandbox.process import Sandbox
from autograder.wording import LANGUAGES, Refusal

AddCommand = Callable[[str, str], argparse.ArgumentParser]


def make_parser() -> tuple[argparse.ArgumentParser, AddCommand]:
    """With `check` in it, and a function that adds another command by its name and help."""
    parser = argparse.ArgumentParser(
        prog="linreg", description="Homework that names each student's mistake."
    )
    parser.add_argument("--version", action="version", version=f"linreg {__version__}")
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
    return parser, command


def run_check(arguments: argparse.Namespace) -> int:
    with Sandbox() as sandbox:
        # Imported here, so that NumPy loads while the sandbox starts.
        from autograder.selfcheck.checker import Checker

        options = arguments.assignment, arguments.lang, arguments.json, arguments.hint
        checker = Checker(sandbox, *options)
        return (checker.watch if arguments.watch else checker.run)(arguments.files or [Path()])


def exit_status(command: Callable[[], int]) -> int:
    """Run a command. A refusal is one line and status 2, with no traceback."""
    survive_any_console()
    spare_the_cores()
    try:
        return command()
    except (Refusal, OSError) as refusal:
        print(f"linreg: {refusal}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def spare_the_cores() -> None:
    """Call before NumPy loads. Its idle BLAS threads would spin while the sandbox needs a core."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def survive_any_console() -> None:
    """Windows writes to a pipe or a file in cp1252, which has no θ and no Chinese."""
    codecs.register_error("spelt-out", _spell_out)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            is_chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(
                encoding=stream.encoding if is_chosen else "utf-8", errors="spelt-out"
            )


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    """θ as theta and xⁱ as x^i. Anything else is escaped."""
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    name = unicodedata.name(character, "")
    plain = unicodedata.normalize("NFKC", character).replace("−", "-")
    if name.startswith("GREEK"):
        plain = name.split()[-1].lower()
    elif "SCRIPT" in name:
        plain = ("^" if "SUPER" in name else "_") + plain
    return plain.encode("ascii", "backslashreplace").decode(), error.start + 1


def main() -> int:
    arguments = make_parser()[0].parse_args()
    return exit_status(lambda: run_check(arguments))

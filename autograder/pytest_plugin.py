"""`pytest` in an assignment's folder: one test per exercise, and a report without tracebacks."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from autograder.sandbox.process import Sandbox
from autograder.selfcheck.command import spare_the_cores, survive_any_console

__all__ = [
    "check",
    "marked",
    "pytest_addoption",
    "pytest_configure",
    "pytest_terminal_summary",
    "pytest_unconfigure",
]


@dataclass(frozen=True)
class Marked:
    failures: dict[str, str]  # exercise -> message
    report: Callable[[list[str]], str]  # of these exercises
    closing_line: str
    run: list[str] = field(default_factory=list)  # the exercises that pytest has got to


MARKED = pytest.StashKey[list[Marked]]()  # several, in a folder above two homeworks
REPORTED = pytest.StashKey[list[Marked]]()
NAMED_FILE = pytest.StashKey[Path]()
SANDBOX = pytest.StashKey[Sandbox]()


def pytest_addoption(parser: pytest.Parser) -> None:
    with suppress(ValueError):  # another homework's conftest.py has added it
        parser.addoption("--hint", action="store_true", help="show hints and the wrong line")


def pytest_configure(config: pytest.Config) -> None:
    """`pytest hw1.ipynb` checks that file. pytest itself would look for tests in it."""
    spare_the_cores()
    with suppress(OSError):  # the fixture tries again, where a failure is explained
        _sandbox(config)
    for i, path in enumerate(Path(argument).absolute() for argument in config.args):
        names = [key.name.partition(".")[0] for key in sorted(path.parent.glob("*.key.json"))]
        if names and path.suffix in (".py", ".ipynb") and not path.name.startswith("test_"):
            name = max(names, key=path.name.count)
            config.args[i], config.stash[NAMED_FILE] = str(path.with_name(f"test_{name}.py")), path


def _sandbox(config: pytest.Config) -> Sandbox:
    """Started early, so that it warms up while pytest collects and NumPy loads."""
    if SANDBOX not in config.stash:
        stack = ExitStack()
        config.add_cleanup(stack.close)
        config.stash[SANDBOX] = stack.enter_context(Sandbox())
    return config.stash[SANDBOX]


@pytest.fixture(scope="module")
def marked(request: pytest.FixtureRequest) -> Marked:
    """Marks the selected exercises together, in one child process."""
    from autograder.selfcheck import saved_work, terminal
    from autograder.selfcheck.built_homework import BuiltHomework

    folder = Path(request.path).parent
    homework = BuiltHomework(request.path.stem.removeprefix("test_"), folder)
    selected = [item.name.removeprefix("test_") for item in request.session.items]
    only = [name for name in homework.key.exercises if name in selected]
    hint = bool(request.config.getoption("--hint", False))
    work = request.config.stash.get(NAMED_FILE, folder)
    result, path = saved_work.check(work, homework, _sandbox(request.config), only=only, hint=hint)
    wording, how_to_hint = homework.wording(), None if hint else "pytest --hint"

    def report(names: list[str]) -> str:
        shown = replace(result, exercises={n: v for n, v in result.exercises.items() if n in names})
        heading = [saved_work.heading(path, wording)] if path else []
        return "\n\n".join([*heading, terminal.report(shown, wording, how_to_hint)])

    failed = [name for name in only if result.problem or result.exercises[name].status != "passed"]
    closing_line = terminal.closing_line(result, wording, len(homework.key.exercises))
    made = Marked({name: report([name]) for name in failed}, report, closing_line)
    request.config.stash.setdefault(MARKED, []).append(made)
    return made


@pytest.fixture
def check(marked: Marked) -> Callable[[str], None]:
    def check_exercise(name: str) -> None:
        marked.run.append(name)
        if name in marked.failures:
            pytest.fail(marked.failures[name], pytrace=False)

    return check_exercise


def pytest_terminal_summary(
    terminalreporter: "pytest.TerminalReporter", config: pytest.Config
) -> None:
    for made in _take(config, MARKED):
        survive_any_console()
        terminalreporter.write_line(f"\n{made.report(made.run)}\n")
        config.stash.setdefault(REPORTED, []).append(made)


def pytest_unconfigure(config: pytest.Config) -> None:
    # Only here does a line come after pytest's own count.
    for made in _take(config, REPORTED):
        config.get_terminal_writer().line(made.closing_line)


def _take(config: pytest.Config, key: pytest.StashKey[list[Marked]]) -> list[Marked]:
    """Once only: each homework's conftest.py has these same hooks."""
    taken, config.stash[key] = config.stash.get(key, []), []
    return taken

"""`pytest` in an assignment's folder: one test per exercise, and a report without tracebacks."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest

from autograder.sandbox.process import Sandbox

__all__ = [
    "check",
    "marked",
    "pytest_addoption",
    "pytest_terminal_summary",
    "pytest_unconfigure",
]


@dataclass(frozen=True)
class Marked:
    failures: dict[str, str]  # exercise -> message
    report: Callable[[list[str]], tuple[str, str]]  # exercises run -> text and closing line


MARKED = pytest.StashKey[Marked]()
RUN = pytest.StashKey[list[str]]()
CLOSING_LINE = pytest.StashKey[str]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--hint", action="store_true", help="show hints, and look for the wrong line")


@pytest.fixture(scope="module")
def marked(request: pytest.FixtureRequest) -> Marked:
    """Marks the selected exercises together, in one child process."""
    with Sandbox() as sandbox:
        # Imported here, so that NumPy loads while the sandbox starts.
        from dataclasses import replace

        from autograder import selfcheck, terminal
        from autograder.homework import Homework

        folder = Path(request.path).parent
        homework = Homework(request.path.stem.removeprefix("test_"), folder)
        selected = [item.name.removeprefix("test_") for item in request.session.items]
        only = [name for name in homework.key.exercises if name in selected]
        hint = bool(request.config.getoption("--hint", False))
        result, path = selfcheck.check(folder, homework, sandbox, only=only, hint=hint)
    wording, how_to_hint = homework.wording(), None if hint else "pytest --hint"

    def report(names: list[str]) -> tuple[str, str]:
        shown = replace(result, exercises={n: v for n, v in result.exercises.items() if n in names})
        parts = [selfcheck.heading(path, wording)] if path else []
        parts.append(terminal.report(shown, wording, how_to_hint))
        return "\n\n".join(parts), terminal.closing_line(
            result, wording, len(homework.key.exercises)
        )

    failed = [name for name in only if result.problem or result.exercises[name].status != "passed"]
    request.config.stash[MARKED] = Marked({name: report([name])[0] for name in failed}, report)
    return request.config.stash[MARKED]


@pytest.fixture
def check(marked: Marked, request: pytest.FixtureRequest) -> Callable[[str], None]:
    def check_exercise(name: str) -> None:
        request.config.stash.setdefault(RUN, []).append(name)
        if name in marked.failures:
            pytest.fail(marked.failures[name], pytrace=False)

    return check_exercise


def pytest_terminal_summary(
    terminalreporter: "pytest.TerminalReporter", config: pytest.Config
) -> None:
    if MARKED in config.stash:
        from autograder.terminal import survive_any_console

        survive_any_console()
        text, config.stash[CLOSING_LINE] = config.stash[MARKED].report(config.stash.get(RUN, []))
        terminalreporter.write_line(f"\n{text}\n")


def pytest_unconfigure(config: pytest.Config) -> None:
    # Only here does a line come after pytest's own count.
    if CLOSING_LINE in config.stash:
        config.get_terminal_writer().line(config.stash[CLOSING_LINE])

"""Connects pytest to the checker."""

from pathlib import Path

import pytest

try:
    from autograder.selfcheck.preflight import stop_unless_ready

    stop_unless_ready(Path(__file__).with_name("hw2.text.json"), "numpy", "pytest")
except (ImportError, OSError, ValueError):
    raise SystemExit(
        "Part of the handout is missing from this folder: hw2.text.json / autograder/selfcheck/preflight.py. Unpack the whole handout again into a new folder, copy your work into it, and run it there. Your work is unharmed."
    ) from None

from autograder.pytest_plugin import *  # noqa: F403


def pytest_exception_interact(call):
    if call.when == "setup":
        words = "The checker could not run ({error}). This says nothing about your work. Unpack the handout again into a new folder, and copy your work into it. If that does not help, reinstall NumPy: python -m pip install --force-reinstall numpy"
        pytest.exit(words.format(error=call.excinfo.exconly()))

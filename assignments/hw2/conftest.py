"""Connects pytest to the checker."""

from autograder.pytest_plugin import *  # noqa: F403

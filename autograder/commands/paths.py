"""Paths as the commands print them."""

import os
from pathlib import Path


def near(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)

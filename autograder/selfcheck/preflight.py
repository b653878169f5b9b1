"""Say why the checker cannot run here, and what to do about it.

This runs first, on whatever Python a student has. So it keeps to the syntax of Python 3.7, and
imports nothing from the rest of the package.
"""

from __future__ import annotations

import json
import sys
from importlib.util import find_spec
from pathlib import Path

OLDEST_PYTHON = (3, 11)


def stop_unless_ready(text_file: Path, *libraries: str) -> None:
    """Exit with the reason. `text_file` is the handout's `.text.json`, which lists its files."""
    stored = json.loads(text_file.read_bytes())
    needed = stored["needs"] + (stored["pytest needs"] if "pytest" in libraries else [])
    missing = [file for file in needed if not (text_file.parent / file).is_file()]
    lacking = [library for library in libraries if not find_spec(library)]
    if sys.version_info < OLDEST_PYTHON:
        versions = (".".join(map(str, each[:2])) for each in (OLDEST_PYTHON, sys.version_info))
        reason, values = "python", {"needed": next(versions), "found": next(versions)}
    elif lacking:
        reason, values = "library", {"library": " ".join(lacking)}
    elif missing:
        reason, values = "files", {"files": ", ".join(missing[:5] + ["..."] * (len(missing) > 5))}
    else:
        return
    words = stored[stored["language"]][f"preflight.{reason}"]
    raise SystemExit(words.format(python=sys.executable, **values))

"""Import the files in a homework's `exercises/` folder."""

import importlib
import inspect
import sys
import traceback
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from autograder.authoring.exercise import Exercise
from autograder.authoring.stock import is_clone, record_path
from autograder.wording import Refusal


def exercises_in(course: Path, homework: str) -> dict[str, Exercise]:
    """By name, in the order of their files' names. Call it under `importable(course)`."""
    found: dict[str, Exercise] = {}
    for path in sorted((course / "solutions" / homework).glob("exercises/[!.]*.py")):
        if not (exercise := _exercise_in(path, course)):
            continue
        if not isinstance(exercise, Exercise) or not exercise.examples or not exercise.returns:
            raise Refusal(f"{path}: EXERCISE must be an Exercise, with `examples` and `returns`.")
        if not inspect.isfunction(exercise.solution) or not exercise.name.isidentifier():
            raise Refusal(f"{path}: the solution must be a function written with `def`.")
        if found.setdefault(exercise.name, exercise) is not exercise:
            raise Refusal(f"{path}: another file has an exercise called {exercise.name} too.")
    return found


def deleted_exercises(course: Path, homework: str) -> Iterator[Exercise]:
    """Those of the stock whose files the course no longer has."""
    with zipfile.ZipFile(record_path(course)) as record:
        files = [n for n in record.namelist() if n.startswith(f"solutions/{homework}/exercises/")]
    for path in (course / file for file in files if not (course / file).exists()):
        with suppress(Refusal):  # it may need something that has been edited away since
            yield from filter(None, [_exercise_in(path, course)])


def _exercise_in(path: Path, course: Path) -> Exercise | None:
    module = ".".join(path.relative_to(course).with_suffix("").parts)
    try:
        return getattr(importlib.import_module(module), "EXERCISE", None)
    except SyntaxError as error:
        raise Refusal(f"{error.filename}, line {error.lineno}: {error.msg}") from error
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [f for f in frames if Path(f.filename).is_relative_to(course / "solutions")]
        where = (own or frames)[-1]
        raise Refusal(f"{where.filename}, line {where.lineno}: {error!r}") from error


@dataclass(frozen=True)
class _DeletedStock:
    """Imports a deleted file from the course's record: hw2 builds on exercises of hw1."""

    record: Path

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if not name.startswith("solutions."):
            return None
        return PathFinder.find_spec(name, [str(self.record.joinpath(*name.split(".")[:-1]))])


@contextmanager
def importable(course: Path) -> Iterator[None]:
    """Make `solutions` this course's, as its files are now, whatever was imported before."""

    def take_out() -> dict[str, object]:
        names = [name for name in sys.modules if name.partition(".")[0] == "solutions"]
        return {name: sys.modules.pop(name) for name in names}

    earlier, no_bytecode, finders = take_out(), sys.dont_write_bytecode, sys.meta_path[:]
    sys.path.insert(0, str(course))
    if not is_clone(course):
        sys.meta_path.append(_DeletedStock(record_path(course)))
    sys.dont_write_bytecode = True  # bytecode would miss an edit made within the same second
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(course))
        sys.dont_write_bytecode, sys.meta_path[:] = no_bytecode, finders
        take_out()
        sys.modules.update(earlier)  # type: ignore[arg-type]

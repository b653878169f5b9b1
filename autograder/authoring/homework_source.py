"""Load one assignment from a course's `solutions/`."""

from __future__ import annotations

import importlib
import math
import sys
import tomllib
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.exercise import Exercise
from autograder.authoring.variants import SolutionText
from autograder.wording import Refusal, Wording, engine_wording, read_catalogue


@dataclass(frozen=True)
class HomeworkSource:
    name: str
    course: Path
    exercises: Mapping[str, Exercise]
    sources: Mapping[str, SolutionText]
    points: Mapping[str, float]
    questions: Mapping[str, float]
    keeps: Mapping[str, float]  # "default", a mistake's id, or "exercise.id"
    libraries: Sequence[str]  # that graded code may use, beyond the usual ones

    @property
    def folder(self) -> Path:
        return self.course / "solutions" / self.name

    def wording(self, language: str) -> Wording:
        """Model answers included. An entry that nobody has translated yet is in English."""
        entries: dict[str, str] = {}
        for code in dict.fromkeys(["en", language]):
            entries |= engine_wording(code).entries
            for stem in "../", "", "lesson.", "rubric.":
                if (path := self.folder / f"{stem}{code}.toml").exists():
                    with _naming(path):
                        entries |= read_catalogue(path)
        return Wording(language, entries)


def assignment_names(course: Path) -> list[str]:
    return sorted(path.parent.name for path in course.glob("solutions/*/points.toml"))


def course_language(course: Path) -> str:
    return (course / "solutions/language.txt").read_text(encoding="utf-8-sig").strip()


def load_source(course: Path, name: str) -> HomeworkSource:
    if name not in assignment_names(course):
        raise Refusal(f"There is no {name}. Choose from: {', '.join(assignment_names(course))}.")
    folder = course / "solutions" / name
    path = folder / "points.toml"
    with _naming(path):
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    points = _numbers(tables.get("points", {}), path)
    questions = _numbers(tables.get("questions", {}), path)
    keeps = _numbers(tables.get("keeps", {}), path, most=1)
    libraries = tables.get("libraries", {}).get("allowed", [])
    if not (isinstance(libraries, list) and all(str(each).isidentifier() for each in libraries)):
        raise Refusal(f'{path}: [libraries] needs names to import, as in allowed = ["scipy"].')
    with _importable(course):
        modules = [f"solutions.{name}.exercises.{p.stem}" for p in folder.glob("exercises/*.py")]
        found = [_exercise_in(module, course) for module in sorted(modules)]
        exercises = {exercise.name: exercise for exercise in found if exercise}
        if unmatched := exercises.keys() ^ points.keys():
            names = ", ".join(sorted(unmatched))
            raise Refusal(f"{names} must be both under [points] in {path} and in exercises/.")
        exercises = {name: exercises[name] for name in points}
        sources = {name: SolutionText.of(exercise.solution) for name, exercise in exercises.items()}
    return HomeworkSource(name, course, exercises, sources, points, questions, keeps, libraries)


def _exercise_in(module: str, course: Path) -> Exercise | None:
    try:
        return getattr(importlib.import_module(module), "EXERCISE", None)
    except SyntaxError as error:
        raise Refusal(f"{error.filename}, line {error.lineno}: {error.msg}") from error
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [
            frame for frame in frames if Path(frame.filename).is_relative_to(course / "solutions")
        ]
        where = (own or frames)[-1]
        raise Refusal(f"{where.filename}, line {where.lineno}: {error!r}") from error


def _numbers(table: Mapping[str, object], path: Path, most: float = math.inf) -> dict[str, float]:
    numbers: dict[str, float] = {}
    for name, value in table.items():
        if isinstance(value, dict):
            numbers |= {f"{name}.{id}": n for id, n in _numbers(value, path, most).items()}
        elif isinstance(value, int | float) and 0 <= value <= most and math.isfinite(value):
            numbers[name] = float(value)
        else:
            allowed = "from 0 to 1" if most == 1 else "of 0 or more"
            raise Refusal(f"{path}: {name} = {value!r} should be a number {allowed}.")
    return numbers


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise Refusal(f"{path} is not TOML in UTF-8: {error}") from error


@contextmanager
def _importable(course: Path) -> Iterator[None]:
    """Make `solutions` this course's, as its files are now, whatever was imported before."""

    def take_out() -> dict[str, object]:
        names = [name for name in sys.modules if name.partition(".")[0] == "solutions"]
        return {name: sys.modules.pop(name) for name in names}

    earlier, no_bytecode = take_out(), sys.dont_write_bytecode
    sys.path.insert(0, str(course))
    sys.dont_write_bytecode = True  # bytecode would miss an edit made within the same second
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(course))
        sys.dont_write_bytecode = no_bytecode
        take_out()
        sys.modules.update(earlier)  # type: ignore[arg-type]

"""Load one homework from a course's `solutions/`. It needs only a lesson and an exercise."""

from __future__ import annotations

import math
import re
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.authoring.exercise import Exercise
from autograder.authoring.exercise_files import deleted_exercises, exercises_in, importable
from autograder.authoring.stock import LANGUAGE_FILE
from autograder.authoring.variants import SolutionText
from autograder.wording import LANGUAGES, Refusal, Wording, engine_wording, read_catalogue

DIRECTIVE = re.compile(r"^<!-- *(code|exercise|question): *([\w-]+) *--> *$", re.M)
TABLES = ("points", "questions", "keeps", "libraries", "data")
USUAL_POINTS = 10


@dataclass(frozen=True)
class HomeworkSource:
    name: str
    course: Path
    exercises: Mapping[str, Exercise]  # in the order of the lesson, as the questions are
    sources: Mapping[str, SolutionText]
    points: Mapping[str, float]
    questions: Mapping[str, float]
    keeps: Mapping[str, float]  # "default", "slip", a mistake's id, or "exercise.id"
    libraries: Sequence[str]  # that graded code may use, beyond the usual ones
    data: Sequence[str]  # files of data/ to hand out, beyond those that the lesson's code names
    left_out: Collection[str]  # exercises that have a file or a place in the lesson, but no points

    @property
    def folder(self) -> Path:
        return self.course / "solutions" / self.name

    def lesson(self, language: str) -> str:
        return _lesson(self.folder, language)

    def wording(self, language: str) -> Wording:
        """Model answers included. An untranslated entry is in English, or the course's language."""
        return self._wordings[language]

    @cached_property
    def _wordings(self) -> dict[str, Wording]:
        return {language: self._read_wording(language) for language in LANGUAGES}

    def _read_wording(self, language: str) -> Wording:
        entries: dict[str, str] = {}
        for code in reversed(dict.fromkeys([language, "en", course_language(self.course)])):
            entries |= engine_wording(code).entries
            entries |= read_catalogue(Path(__file__).with_name("messages") / f"{code}.toml")
            for stem in "../", "", "lesson.", "rubric.":
                if (path := self.folder / f"{stem}{code}.toml").exists():
                    with _naming(path):
                        entries |= read_catalogue(path)
        return Wording(language, entries)


def assignment_names(course: Path) -> list[str]:
    signs = "points.toml", "lesson.*.md", "exercises/*.py"
    folders = course.glob("solutions/[!._]*/")
    return sorted(f.name for f in folders if any(path for sign in signs for path in f.glob(sign)))


def course_language(course: Path) -> str:
    if (language := read_text(course / LANGUAGE_FILE).strip().lower()) not in LANGUAGES:
        raise Refusal(f"{course / LANGUAGE_FILE} should say {' or '.join(LANGUAGES)}.")
    return language


def read_text(path: Path) -> str:
    with _naming(path):
        return path.read_text(encoding="utf-8-sig")


def source_paths(course: Path, name: str) -> list[Path]:
    """A homework's files, the shared ones, and the code of the homeworks that its code names."""
    root = course / "solutions"
    paths = [*root.glob("*.*"), *(root / name).rglob("*.*")]
    others = {folder.name for folder in root.glob("*/")} - {name}
    for path in paths:  # which grows
        if path.suffix == ".py":
            for other in others & set(re.findall(r"\w+", path.read_text("utf-8", "replace"))):
                others.remove(other)
                paths += (root / other).rglob("*.py")
    return [path for path in paths if path.suffix in (".py", ".toml", ".md", ".txt")]


def load_source(course: Path, name: str) -> HomeworkSource:
    if name not in assignment_names(course):
        raise Refusal(f"There is no {name}. Choose from: {', '.join(assignment_names(course))}.")
    folder = course / "solutions" / name
    path = folder / "points.toml"
    tables = _tables(path)
    placed = DIRECTIVE.findall(_lesson(folder, course_language(course)))
    with importable(course):
        found = exercises_in(course, name)
        points = _numbers(tables.get("points", dict.fromkeys(found, USUAL_POINTS)), path)
        if missing := ", ".join(points.keys() - found.keys()):
            raise Refusal(f"{missing} is under [points] in {path}, but not in exercises/.")
        if not points:
            raise Refusal(f"{name} has no exercise: no file in {folder}/exercises sets EXERCISE.")
        points = _as_placed(points, "exercise", placed)
        exercises = {each: found.pop(each) for each in points}
        sources = {each: SolutionText.of(exercises[each].solution) for each in points}
        # The shares of an exercise that has been taken out may stay in the table.
        unused = _share_names([*found.values(), *deleted_exercises(course, name)])
    unused -= _share_names(exercises.values())
    keeps = _numbers(tables.get("keeps", {}), path, most=1)
    left_out = {*found, *(each for kind, each in placed if kind == "exercise")} - points.keys()
    return HomeworkSource(
        name,
        course,
        exercises,
        sources,
        points,
        _as_placed(_numbers(tables.get("questions", {}), path), "question", placed),
        {id: n for id, n in keeps.items() if id not in unused and id.split(".")[0] not in left_out},
        _names(tables, "libraries", "allowed", r"[^\W\d]\w*", "scipy", path),
        _names(tables, "data", "files", r"[^/\\]+", "ames.csv", path),
        sorted(left_out),
    )


def _lesson(folder: Path, language: str) -> str:
    for code in language, "en", *LANGUAGES:
        if (path := folder / f"lesson.{code}.md").exists():
            return read_text(path)
    raise Refusal(f"{folder.name} has no lesson. Write {folder / f'lesson.{language}.md'}.")


def _as_placed(
    points: Mapping[str, float], kind: str, placed: Sequence[tuple[str, str]]
) -> dict[str, float]:
    """In the order of the lesson, and then those that the lesson does not place."""
    return {name: points[name] for k, name in placed if k == kind and name in points} | {**points}


def _share_names(exercises: Iterable[Exercise]) -> set[str]:
    return {id for each in exercises for change in each.mistakes for id in change.id.split()}


def _tables(path: Path) -> dict[str, Any]:
    with _naming(path):
        tables = tomllib.loads(read_text(path)) if path.exists() else {}
    for name, table in tables.items():
        if name not in TABLES or not isinstance(table, dict):
            raise Refusal(f"{path}: {name} is none of the tables [{'], ['.join(TABLES)}].")
    return tables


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


def _names(
    tables: Mapping[str, Any], table: str, entry: str, pattern: str, example: str, path: Path
) -> list[str]:
    match tables.get(table) or {entry: []}:
        case dict(given) if [*given] == [entry] and isinstance(names := given[entry], list):
            if all(isinstance(name, str) and re.fullmatch(pattern, name) for name in names):
                return names
    raise Refusal(f'{path}: [{table}] takes a list of names, as in {entry} = ["{example}"].')


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise Refusal(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise Refusal(f"{path} is not TOML: {error}") from error
    except AttributeError as error:
        raise Refusal(f"{path}: every entry must be text in quotes.") from error

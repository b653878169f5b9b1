"""Compute an answer key, and prove that it tells every mistake apart."""

import ast
import hashlib
import inspect
import json
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from autograder.authoring.disk import digest
from autograder.authoring.exercise import Arguments, Exercise
from autograder.authoring.homework_source import HomeworkSource
from autograder.authoring.steps import solution_steps
from autograder.authoring.variants import MOST_TOGETHER, SolutionText, variants
from autograder.key import (
    FORMAT,
    Answer,
    ExerciseKey,
    decode_numbers,
    encode_numbers,
)
from autograder.sandbox.process import PACKAGE
from autograder.values import Json, pack, signature, unpack, value_of
from autograder.wording import Refusal

PUBLIC_SEED = 0
MOST_DRAWS = 20
DEFAULT_SHARE = 0.5
# The engine's own ids that have a share. "slip" is for any other work that one edit repairs.
GENERAL_MISTAKES = (
    *("no-return", "wrong-return", "mutates-input", "uses-global", "hard-coded-size"),
    *("wrong-history", "slip"),
)


@cache
def generator_digest() -> str:
    """Changes with the code that computes keys, so that a fix to it renews them."""
    authoring = [
        f"authoring/{name}.py" for name in ("exercise", "key_generator", "steps", "variants")
    ]
    return digest(PACKAGE / file for file in (*authoring, "key.py", "values.py"))


def make_key(
    assignment: HomeworkSource,
    private_seed: int | None = None,
    earlier: Sequence[bytes] = (),
    progress: Callable[[list[str]], Iterable[str]] = iter,
) -> bytes:
    """The public key or, given a seed, a private one: the public cases and then new ones.

    The tables of mistakes take seconds, so those of `earlier` keys are used where they still hold.
    """
    stored_exercises = (fields for key in earlier for fields in json.loads(key)["exercises"])
    tables = {table[1]: table for fields in stored_exercises for table in fields["tables"]}
    names = progress([*assignment.exercises])
    with warnings.catch_warnings(action="ignore"):
        exercises = [_fields(assignment, name, private_seed, tables) for name in names]
    known = {"default", *GENERAL_MISTAKES}
    for fields in exercises:
        known.update(*((id, f"{fields['name']}.{id}") for id in fields["keeps"]))
    if unknown := assignment.keeps.keys() - known:
        raise Refusal(f"[keeps] in points.toml names no known mistake: {', '.join(unknown)}.")
    stored = {
        "format": FORMAT,
        "assignment": assignment.name,
        "seed": private_seed,
        "questions": assignment.questions,
        "libraries": assignment.libraries,
        "exercises": exercises,
    }
    return json.dumps(stored, separators=(",", ":")).encode() + b"\n"


def _fields(assignment: HomeworkSource, name: str, private_seed: int | None, tables: Json) -> Json:
    exercise, source = assignment.exercises[name], assignment.sources[name]
    public = _proved_cases(exercise, source, exercise.examples, PUBLIC_SEED, tables)
    private = (
        [] if private_seed is None else _proved_cases(exercise, source, [], private_seed, tables)
    )
    ids = {id for change in exercise.mistakes for id in change.id.split()}
    keeps, prefix = assignment.keeps, f"{name}.steps."
    worded = [id[len(prefix) :] for id in assignment.wording("en").entries if id.startswith(prefix)]
    return _right(exercise, source, public + private) | {
        "tables": [
            tables.get(_digest(exercise, source, cases)) or _table(exercise, source, cases)
            for cases in filter(None, [public, private])
        ],
        "points": assignment.points[name],
        "keeps": {
            id: keeps.get(f"{name}.{id}", keeps.get(id, keeps.get("default", DEFAULT_SHARE)))
            for id in sorted(ids.union(GENERAL_MISTAKES))
        },
        "public": len(public),
        "awkward": {id: pack(case) for id, case in _awkward(exercise)},
        "trail": [[pack(case), pack(exercise.solution(*case)[0])] for case in exercise.trail],
        "solution": None if private_seed is None else source.standalone(),
        "unavoidable": [id for id, case in exercise.awkward.items() if _fails(exercise, case)],
        "examples": len(exercise.examples),
        "realistic": _realistic(exercise, source),
        "realistic_tolerance": exercise.realistic_tolerance,
        "steps": solution_steps(exercise, source, worded, public) if worded else [],
        "signs": {change.id: change.sign for change in exercise.mistakes if change.sign},
        "places": exercise.places,
        "fractions": _fractions(source),
        "alone": sorted(ids - {change.id for change in exercise.mistakes if not change.alone}),
    }


def _fractions(source: SolutionText) -> list[float]:
    nodes = ast.walk(ast.parse(source.standalone()))
    values = (node.value for node in nodes if isinstance(node, ast.Constant))
    return sorted({value for value in values if isinstance(value, float) and 0 < value < 1})


def _realistic(exercise: Exercise, source: SolutionText) -> list[Json]:
    rng = np.random.default_rng([PUBLIC_SEED, *exercise.name.encode()])
    cases = [pack(case) for case in exercise.realistic(rng)]
    styles = [answers for _, answers in _right(exercise, source, cases)["right"]]
    return [[case, [answers[i] for answers in styles]] for i, case in enumerate(cases)]


def _proved_cases(
    exercise: Exercise, source: SolutionText, examples: Sequence[Arguments], seed: int, tables: Json
) -> list[Json]:
    """Draw until every single mistake differs from the solution and from every other.

    Cases for which there is a table already were proved when it was made.
    """
    fault = None
    for attempt in range(MOST_DRAWS):
        rng = np.random.default_rng([seed, attempt, *exercise.name.encode()])
        try:
            cases = [pack(case) for case in (*examples, *exercise.draw(rng))]
        except Exception as error:
            raise Refusal(f"{exercise.name}: its draw raises {error!r}.") from error
        if _digest(exercise, source, cases) in tables or not (
            fault := _fault(exercise, source, cases)
        ):
            return cases
    raise Refusal(f"{exercise.name}: {fault}")


def _fault(exercise: Exercise, source: SolutionText, cases: list[Json]) -> str | None:
    fields = _right(exercise, source, cases) | {"tables": [_table(exercise, source, cases, most=1)]}
    fields["tolerance"] *= 3  # with room to spare
    key = ExerciseKey(**fields, points=0, keeps={}, public=0, awkward={}, trail=[], solution=None)
    for variant in variants(exercise, source, most=1):
        who = " ".join(variant.mistakes) or "the solution"
        try:
            answers = _answers(variant.function, cases, len(exercise.returns))
        except Exception as error:
            return f"{who} raises {error!r}."
        if (found := key.look_up(answers)) != variant.mistakes:
            other = "another mistake" if found is None else " ".join(found) or "the solution"
            return f"{who} cannot be told from {other} on these inputs."
    return None


def _right(exercise: Exercise, source: SolutionText, cases: list[Json]) -> Json:
    right = []
    for variant in variants(exercise, source, most=0):
        try:
            answers = _answers(variant.function, cases, len(exercise.returns))
        except Exception as error:
            raise Refusal(f"{exercise.name}: the solution raises {error!r}.") from error
        right.append([variant.styles, [[v.to_json() for v in answer] for answer in answers]])
    return {
        "name": exercise.name,
        "parameters": list(inspect.signature(exercise.solution).parameters),
        "returns": exercise.returns,
        "judged": exercise.judged,
        "tolerance": exercise.tolerance,
        "cases": cases,
        "right": right,
    }


def _table(
    exercise: Exercise, source: SolutionText, cases: list[Json], most: int = MOST_TOGETHER
) -> Json:
    names, rows = defaultdict(list), defaultdict(list)
    for variant in variants(exercise, source, most):
        try:
            answers = _answers(variant.function, cases, len(exercise.returns), exercise.judged)
        except Exception:  # a combination that raises is reported as the exception it is
            continue
        forms, row = signature([value for answer in answers for value in answer])
        names[forms].append(" ".join(sorted(variant.mistakes)))
        rows[forms].append(row)
    known = {forms: [names[forms], encode_numbers(rows[forms])] for forms in names}
    return [len(cases), _digest(exercise, source, cases), known]


def _digest(exercise: Exercise, source: SolutionText, cases: list[Json]) -> str:
    made_from = [generator_digest(), vars(source), exercise.returns, exercise.history, cases]
    made_from += [exercise.tolerance]
    made_from += [
        [vars(change) for change in each] for each in (exercise.mistakes, exercise.styles)
    ]
    text = json.dumps(made_from, default=inspect.getsource)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _answers(
    function: Callable[..., Any], cases: list[Json], count: int, wanted: int | None = None
) -> list[Answer]:
    returned = (function(*unpack(case)) for case in cases)
    split = ((result,) if count == 1 else result for result in returned)
    return [tuple(value_of(v, with_parts=False) for v in values[:wanted]) for values in split]


def _fails(exercise: Exercise, case: Arguments) -> bool:
    try:
        return not value_of(exercise.solution(*case)).is_finite
    except Exception:
        return True


def _awkward(exercise: Exercise) -> Iterator[tuple[str, Arguments]]:
    first = exercise.examples[0]
    arrays = [argument for argument in first if isinstance(argument, np.ndarray)]
    if arrays and all((array == array.round()).all() for array in arrays):
        yield (
            "integer-input",
            tuple(a.astype(int) if isinstance(a, np.ndarray) else a for a in first),
        )
    yield from exercise.awkward.items()


def same_key(a: bytes, b: bytes) -> bool:
    """Whether two keys differ only as NumPy builds do, in the last digits."""

    def decoded(content: bytes) -> Json:
        key = json.loads(content)
        for fields in key["exercises"]:
            for table in fields["tables"]:
                table[1:] = [{f: [ids, decode_numbers(n)] for f, (ids, n) in table[2].items()}]
        return key

    def same(x: Json, y: Json) -> bool:
        if isinstance(x, dict) and isinstance(y, dict):
            return same([*x.items()], [*y.items()])
        if isinstance(x, list | tuple) and isinstance(y, list | tuple):
            return len(x) == len(y) and all(map(same, x, y))
        if isinstance(x, float | np.ndarray) and isinstance(y, type(x)):
            margin = 1e-9 if isinstance(x, float) else 1e-6
            return np.shape(x) == np.shape(y) and np.allclose(x, y, margin, margin, equal_nan=True)
        return bool(x == y)

    return a == b or same(decoded(a), decoded(b))

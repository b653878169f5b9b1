"""The answer key: inputs, right outputs, and the outputs of every known mistake. Data only."""

from __future__ import annotations

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autograder.values import Array, Json, Value, close, signature, unpack
from autograder.wording import refuse_newer_format

FORMAT = 2
MOST_STEPS_IN_A_SHORT_RUN = 100
Answer = tuple[Value, ...]  # one Value for each thing that the function returns


@dataclass(frozen=True)
class Style:
    """One accepted way to answer every case. The first style is the one the stub asks for."""

    notes: tuple[str, ...]
    answers: tuple[Answer, ...]


@dataclass(frozen=True)
class ExerciseKey:
    name: str
    parameters: Sequence[str]
    returns: Sequence[str]
    judged: int  # how many of `returns` decide the diagnosis; the rest is a history
    tolerance: float
    points: float
    keeps: Mapping[str, float]  # mistake id -> share of the points
    cases: Sequence[Json]  # packed arguments
    public: int  # how many of the cases students have
    awkward: Mapping[str, Json]  # note id -> arguments on which trouble costs nothing
    trail: Sequence[Json]  # [arguments, right answer] after 1, 2, 3... steps, for a picture
    right: Sequence[Json]
    # For the public cases, and then any private ones: how many they are, a digest of all that
    # the table was made from, and {signature: [each variant's ids, all their numbers encoded]}.
    tables: Sequence[tuple[int, str, Json]]
    solution: str | None  # in the private key only, for follow-through
    # Format 1 has none of these.
    examples: int = 0  # how many of the cases are small enough to work by hand
    realistic: Sequence[Json] = ()  # [arguments, each style's answer], as large as the real job
    realistic_tolerance: float = 0
    # For each style, the solution's steps: [name, the steps it is made from, each public value].
    steps: Sequence[Json] = ()
    signs: Mapping[str, str] = field(default_factory=dict)  # mistake id -> see `Change.sign`
    places: Mapping[str, str] = field(default_factory=dict)  # see `Exercise.places`
    unavoidable: Sequence[str] = ()  # awkward inputs on which the solution has trouble too
    fractions: Sequence[float] = ()  # the numbers below 1 that the formula itself has
    alone: Sequence[str] = ()  # mistakes that hide every other, and so prove little

    @property
    def calls(self) -> list[Json]:
        """All that decides a verdict: the cases, and then the realistic inputs."""
        return [*self.cases, *(arguments for arguments, _ in self.realistic)]

    @cached_property
    def without_long_runs(self) -> ExerciseKey:
        def is_long(arguments: Json) -> bool:
            return any(
                isinstance(each, int) and each > MOST_STEPS_IN_A_SHORT_RUN for each in arguments
            )

        return replace(self, realistic=[call for call in self.realistic if not is_long(call[0])])

    def accepted(self, call: int) -> list[Answer]:
        """Each style's answer to one of `calls`."""
        if call < len(self.cases):
            return [style.answers[call] for style in self.styles]
        return self._realistic_answers[call - len(self.cases)]

    @cached_property
    def _realistic_answers(self) -> list[list[Answer]]:
        return [list(map(_answer, answers)) for _, answers in self.realistic]

    @cached_property
    def styles(self) -> list[Style]:
        return [Style(tuple(notes), tuple(map(_answer, answers))) for notes, answers in self.right]

    @cached_property
    def shapes(self) -> list[tuple[int, ...]]:
        """Of each case's first argument, or () where that is no array."""
        return [getattr(unpack(case[0]), "shape", ()) for case in self.cases]

    def look_up(self, answers: Sequence[Answer]) -> frozenset[str] | None:
        """The mistakes that give these answers: empty for none, None if the answers are unknown.

        Where combinations coincide the smallest wins, and a tie keeps the ids that they share.
        """
        fitting, start = [], 0
        for count, _, known in self.tables:
            fitting.append(self._fitting(known, answers[start : start + count]))
            start += count
        found = [frozenset(ids.split()) for ids in set.intersection(*fitting)]
        if not found:
            return None
        fewest = min(map(len, found))
        shared = frozenset.intersection(*(ids for ids in found if len(ids) == fewest))
        return None if fewest and not shared else shared

    def _fitting(self, known: Json, answers: Sequence[Answer]) -> set[str]:
        forms, row = signature([value for answer in answers for value in answer[: self.judged]])
        if forms not in known:
            return set()
        names, encoded = known[forms]
        table = decode_numbers(encoded).reshape(len(names), row.size)
        return {names[i] for i in _rows_like(row, table, self.tolerance)}

    def shows(self, ids: Iterable[str], text: str) -> bool:
        """Whether this code has what each of these mistakes needs. Without code, outputs decide."""
        return not text or all(re.search(self.signs.get(id, ""), text) for id in ids)

    def may_be_known(self, answer: Answer, case: int) -> bool:
        """Whether some mistake of the right shape gives this one answer. A quick first look."""
        before, right = self._public_values[: case * self.judged], self.styles[0].answers[case]
        if case >= self.public or any(
            a.form != b.form for a, b in zip(answer[: self.judged], right, strict=False)
        ):
            return False
        start, row = (
            sum(len(value.numbers) for value in before),
            signature(answer[: self.judged])[1],
        )
        table = self._right_shaped[:, start : start + row.size]
        return bool(row.size and _rows_like(row, table, self.tolerance).size)

    @cached_property
    def _public_values(self) -> list[Value]:
        return [
            v for answer in self.styles[0].answers[: self.public] for v in answer[: self.judged]
        ]

    @cached_property
    def _right_shaped(self) -> NDArray[np.float32]:
        names, encoded = self.tables[0][2][signature(self._public_values)[0]]
        return decode_numbers(encoded).reshape(len(names), -1)


def _answer(stored: Json) -> Answer:
    return tuple(map(Value.from_json, stored))


def _rows_like(row: Array, table: NDArray[np.float32], tolerance: float) -> NDArray[np.intp]:
    """The last number rules out nearly every row, at a small part of the cost."""
    rows = np.arange(len(table))
    for columns in slice(-1, None), slice(None):
        rows = rows[close(row[columns], table[rows, columns], tolerance).all(axis=1)]
    return rows


@dataclass(frozen=True)
class Key:
    assignment: str
    exercises: Mapping[str, ExerciseKey]
    questions: Mapping[str, float]  # written question -> points
    fingerprint: str
    libraries: Sequence[str] = ()  # that graded code may use, beyond the usual ones

    @property
    def max_score(self) -> float:
        """Of the exercises and the written questions together."""
        points = [exercise.points for exercise in self.exercises.values()]
        return round(sum([*points, *self.questions.values()]), 2)


def encode_numbers(numbers: ArrayLike) -> str:
    return base64.b64encode(zlib.compress(np.array(numbers, "<f4").tobytes())).decode()


@lru_cache(maxsize=64)
def decode_numbers(text: str) -> NDArray[np.float32]:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), "<f4")


def load_key(path: Path) -> Key:
    content = path.read_bytes()
    stored = json.loads(content)
    refuse_newer_format(path, stored["format"], FORMAT)
    exercises = {fields["name"]: ExerciseKey(**fields) for fields in stored["exercises"]}
    fingerprint = hashlib.sha256(content).hexdigest()[:12]
    return Key(
        stored["assignment"],
        exercises,
        stored["questions"],
        fingerprint,
        stored.get("libraries", ()),
    )

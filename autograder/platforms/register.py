"""Look up whom a file's label means: "Ada Lovelace", "2023001_张三" or "Li Na 21"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from autograder.instructor.spreadsheet import words

STUDENT_NUMBER = re.compile(r"\d{5,}")  # long enough to be no year, class or version
MOST_PIECES = 12
MOST_NAMESAKES = 10  # a look-up must not grow with the class


@dataclass(frozen=True)
class Listed:
    key: str
    name: str
    ids: Sequence[str]
    numbers: Sequence[str]  # a platform's own, which count only beside the name


@dataclass(frozen=True)
class Register:
    ids: Mapping[str, list[Listed]]
    names: Mapping[str, list[Listed]]

    @staticmethod
    def of(people: Iterable[Listed]) -> "Register":
        ids, names = defaultdict(list), defaultdict(list)
        for person in people:
            for id in {_joined(pieces(id)) for id in (*person.ids, *person.numbers)}:
                if re.search(r"\d", id):
                    ids[id].append(person)
            for name in spellings(person.name):
                names[name].append(person)
        return Register(dict(ids), dict(names))

    def by_id(self, label: str) -> list[str]:
        """Whose id is in the label. If its name is somebody else's, both of them."""
        parts = pieces(label)[:MOST_PIECES]
        runs = {_joined(parts[i:j]) for j in range(len(parts) + 1) for i in range(j)}
        found = [(run, p) for run in runs for p in self.ids.get(run, [])[:MOST_NAMESAKES]]
        if agreeing := [person for _, person in found if spellings(person.name) & runs]:
            return _keys(agreeing)
        numbered = [
            person
            for run, person in found
            if STUDENT_NUMBER.search(run) and run in map(_joined, map(pieces, person.ids))
        ]
        named = [person for run in runs for person in self.names.get(run, [])[:MOST_NAMESAKES]]
        return _keys(numbered + named) if numbered else []

    def by_name(self, label: str) -> list[str]:
        """Who has that name, unless the label has a student number and they have another."""
        lengths = {len(number) for number in STUDENT_NUMBER.findall(label)}
        names = spellings(STUDENT_NUMBER.sub(" ", label))
        return _keys(
            person
            for name in names
            for person in self.names.get(name, [])[:MOST_NAMESAKES]
            if not lengths & {len(n) for id in person.ids for n in STUDENT_NUMBER.findall(id)}
        )


def spellings(name: str) -> set[str]:
    """So that Ada Lovelace is also "Lovelace, Ada", and Canvas's "lovelaceada" too."""
    parts = words(name)
    orders = parts, parts[-1:] + parts[:-1], parts[1:] + parts[:1]
    return set(map("".join, orders)) - {""}


def pieces(label: str) -> list[str]:
    """Its words and numbers, whatever stands between them."""
    return re.findall(r"\d+|[^\d ]+", " ".join(words(label)))


def _joined(parts: Sequence[str]) -> str:
    """Numbers stay apart, and lose the zeros that a spreadsheet drops."""
    return "".join(f"({part.lstrip('0')})" if part.isdigit() else part for part in parts)


def _keys(people: Iterable[Listed]) -> list[str]:
    return sorted({person.key for person in people})

"""What is known of a student, and the one way to find them in a class: one, none or ambiguous."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

from autograder.instructor.spreadsheet import squashed, words

STUDENT_NUMBER = re.compile(r"\d{5,}")  # long enough to be no year, class or version
MOST_PIECES = 12  # of a label
MOST_NAMESAKES = 10  # a look-up must not grow with the class


@dataclass(frozen=True, eq=False)
class Student:
    """A row of the gradebook or of a roster, or the sender of some work."""

    id: str = ""  # in the course, or the most telling one on a roster
    name: str = ""
    ids: Sequence[str] = ()  # logins, student numbers and email addresses
    numbers: Mapping[str, str] = field(default_factory=dict)  # each platform's own number
    label: str = ""  # free text that may hold an id and a name, such as "2023001_张三"
    enrolled: bool = False  # on the roster that the instructor gave nbgrader


class Evidence(IntEnum):
    """What a match rests on, from the surest down."""

    NUMBER, ID, SIMILAR_ID, ID_IN_LABEL, NAME, NOTHING = range(6)


@dataclass(frozen=True)
class Match:
    candidates: Sequence[Student] = ()
    evidence: Evidence = Evidence.NOTHING
    doubt: str = ""  # why it is ambiguous, in words that follow "it"

    @property
    def student(self) -> Student | None:
        return self.candidates[0] if self.candidates and not self.doubt else None


class Matcher:
    def __init__(self, students: Iterable[Student]) -> None:
        self._index: dict[tuple[str, str], list[Student]] = defaultdict(list)
        for student in students:
            keys = {*student.numbers.items(), ("course", student.id)}
            keys |= {("name", name) for name in _spellings(student.name)}
            keys |= {("in label", _joined(pieces(n))) for n in student.numbers.values()}
            for id in student.ids:
                keys |= {("id", id), ("similar", _plain(id)), ("in label", _joined(pieces(id)))}
                keys.add(("mailbox", _plain(id.partition("@")[0])))
            for key in keys:
                self._index[key].append(student)

    def find(self, wanted: Student) -> Match:
        """By the surest evidence that fits anyone. Weaker evidence never settles a doubt."""
        evidence, found = next((e for e in self._evidence(wanted) if e[1]), (Evidence.NOTHING, []))
        # A number in a Moodle download may be a group's, which some participant also has.
        on_moodle = evidence == Evidence.NUMBER and found[0].numbers.get("moodle")
        if on_moodle and not could_be_one_name(wanted.name, found[0].name):
            return Match(found, evidence, "has a number and a name that disagree")
        if found[1:]:
            doubts = {
                Evidence.NAME: "has only a name",
                Evidence.ID_IN_LABEL: "has an id and a name that disagree",
            }
            return Match(found, evidence, doubts.get(evidence, "has an id that several share"))
        # Two numbers from one platform are two people, whatever else they share.
        if found and any(wanted.numbers.get(p, n) != n for p, n in found[0].numbers.items()):
            return Match()
        return Match(found, evidence)

    def bearers(self, label: str) -> list[Student]:
        """Who has the name in a label, unless it has a student number and they have another."""
        lengths = {len(number) for number in STUDENT_NUMBER.findall(label)}
        return [
            student
            for student in self._having("name", _spellings(STUDENT_NUMBER.sub(" ", label)))
            if not lengths & {len(n) for id in student.ids for n in STUDENT_NUMBER.findall(id)}
        ]

    def _evidence(self, wanted: Student) -> Iterator[tuple[Evidence, list[Student]]]:
        for platform, number in wanted.numbers.items():
            yield Evidence.NUMBER, self._having(platform, [number])
        yield Evidence.ID, self._having("id", wanted.ids)
        yield Evidence.SIMILAR_ID, self._having("similar", map(_plain, wanted.ids))
        yield Evidence.SIMILAR_ID, self._having("mailbox", map(_plain, wanted.ids))
        logins = [_plain(id.partition("@")[0]) for id in wanted.ids]
        yield Evidence.SIMILAR_ID, self._having("similar", logins)
        yield Evidence.ID_IN_LABEL, self._numbered_in(wanted.label)
        yield Evidence.NAME, self.bearers(wanted.label) or self.bearers(wanted.name)
        yield Evidence.NAME, self._having("course", [wanted.id])

    def _numbered_in(self, label: str) -> list[Student]:
        """Whose id is in a label beside their name, or else their student number alone.

        If the name beside a student number is somebody else's, both of them.
        """
        parts = pieces(label)[:MOST_PIECES]
        runs = {_joined(parts[i:j]) for j in range(len(parts) + 1) for i in range(j)}
        found = self._having("in label", (run for run in runs if re.search(r"\d", run)))
        if agreeing := [student for student in found if _spellings(student.name) & runs]:
            return agreeing
        numbers = set(filter(STUDENT_NUMBER.search, runs))
        numbered = [s for s in found if numbers & {_joined(pieces(id)) for id in s.ids}]
        return [*dict.fromkeys(numbered + self._having("name", runs))] if numbered else []

    def _having(self, kind: str, keys: Iterable[str]) -> list[Student]:
        lists = (self._index.get((kind, key), []) for key in sorted(keys) if key)
        return [*dict.fromkeys(student for each in lists for student in each[:MOST_NAMESAKES])]


def one_each(matches: Sequence[Match]) -> list[Match]:
    """Where several match one student, the surest stays. If none is surer, all are in doubt."""
    claims = Counter((match.student, match.evidence) for match in matches)

    def rivals(match: Match) -> int:
        return sum(claims[match.student, e] for e in Evidence if e <= match.evidence) - 1

    doubt = "is one of several for the same student"
    return [replace(m, doubt=doubt) if m.student and rivals(m) else m for m in matches]


def could_be_one_name(name: str, other: str) -> bool:
    """Whether one holds all the words of the other, or they differ only in order and spaces."""
    shorter, longer = sorted((set(words(name)), set(words(other))), key=len)
    return shorter <= longer or sorted(squashed(name)) == sorted(squashed(other))


def pieces(label: str) -> list[str]:
    """Its words and numbers, whatever stands between them."""
    return re.findall(r"\d+|[^\d ]+", " ".join(words(label)))


def _spellings(name: str) -> set[str]:
    """So that Ada Lovelace is also "Lovelace, Ada", and Canvas's "lovelaceada" too."""
    parts = words(name)
    return set(map("".join, (parts, parts[-1:] + parts[:-1], parts[1:] + parts[:1]))) - {""}


def _plain(id: str) -> str:
    """Without letter case, or the zeros that a spreadsheet drops."""
    return id.casefold().lstrip("0")


def _joined(parts: Sequence[str]) -> str:
    return "".join(f"({_plain(part)})" if part.isdigit() else part for part in parts)

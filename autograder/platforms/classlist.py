"""The class as an export sees it: each student's mark or the lack of one, and their roster row."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from autograder.instructor.course import Course
from autograder.instructor.standing import Standing, standings
from autograder.key import Key
from autograder.platforms.identity import Person, enrolled
from autograder.platforms.origin import Origin, origins, receipt
from autograder.platforms.register import Listed, Register, spellings
from autograder.platforms.roster import Member, Roster
from autograder.wording import Wording

NOTHING = "handed in nothing"


@dataclass(frozen=True)
class Line:
    """One student. With `blank`, the reason why they have no mark."""

    student: str
    name: str
    standing: Standing | None = None
    blank: str = NOTHING
    person: Person | None = None
    origin: Origin | None = None
    member: Member | None = None
    label: str = ""  # the name of a plain file or folder, to be checked against a roster

    @property
    def total(self) -> float | None:
        return self.standing.total if self.standing and not self.blank else None

    @property
    def canvas_id(self) -> str:
        return self.id_on("canvas") or (self.person.user if self.person else "")

    def id_on(self, platform: str) -> str:
        known = self.origin and self.origin.platform == platform and not self.origin.anonymous
        return self.origin.platform_id if self.origin and known else ""


def class_list(course: Course, key: Key, wording: Wording, roster: Roster | None) -> list[Line]:
    """Everyone who has handed in, and everyone on the roster or, without one, in the gradebook."""
    name = key.assignment
    graded = {standing.student: standing for standing in standings(course, key)}
    people = {person.id: person for person in enrolled(course)}
    handed_in, came_from = set(course.students("submitted", name)), origins(course, name)

    def line(student: str) -> Line:
        person, standing = people.get(student, Person(student)), graded.get(student)
        blank = standing.why_no_total(wording) if standing else NOTHING
        folder, origin = course.folder("submitted", student, name), came_from.get(student)
        if standing.outdated if standing else student in handed_in:
            standing, blank = None, f"new or changed since grading: run `linreg grade {name}`"
        label = receipt(folder).label if origin and roster else ""
        return Line(student, person.name, standing, blank, person, origin, label=label)

    lines = [line(student) for student in sorted({*people, *handed_in})]
    return _with_members(lines, roster) if roster else lines


Clues = tuple[Callable[[Line], Iterable[str]], Callable[[Member], Iterable[str]]]


def _with_members(lines: Sequence[Line], roster: Roster) -> list[Line]:
    """In the roster's order, and then whoever handed in but is not on it."""
    members = [member for member in roster.members if not member.pretend]
    register = Register.of(Listed(str(m.row), m.name, m.ids, [m.platform_id]) for m in members)

    def number(line: Line) -> str:
        return line.id_on("moodle") if roster.kind == "moodle" else line.canvas_id

    def may_be(line: Line, member: Member) -> bool:
        """Two different numbers from one platform are two people, whatever their names."""
        return not (number(line) and member.platform_id) or number(line) == member.platform_id

    def labelled(line: Line) -> list[str]:
        label = line.id_on("folder") if line.origin else line.student
        rows = register.by_id(label) or register.by_name(label)
        return rows if len(rows) == 1 else []

    def checked(line: Line, member: Member) -> Line:
        """The import could not know of a namesake who had uploaded nothing."""
        enrolled_id = [line.student] if line.person and line.person.last_name else []
        by_id = _loosely(line.label) in map(_loosely, [*member.ids, *enrolled_id])
        if not by_id and len(register.by_name(line.label)) > 1:
            blank = (
                f"their work is a file named {line.label}, and several students have that name. "
                f"Import each one's own, named like {line.label}_{member.platform_id or member.id}"
                ". Any work that it replaced is in attempts/"
            )
            return replace(line, standing=None, blank=blank)
        return line

    from_surest: list[Clues] = [
        (lambda line: [number(line)], lambda member: [member.platform_id]),
        (_own_ids, lambda member: [id.casefold() for id in member.ids]),
        (lambda line: map(_loosely, _own_ids(line)), lambda member: map(_loosely, member.ids)),
        (labelled, lambda member: [str(member.row)]),
        (lambda line: spellings(line.name) | spellings(line.student), lambda m: spellings(m.name)),
    ]
    # Work is placed first, so that it never loses its row to a second entry in the gradebook.
    found: dict[int, Line] = {}
    for handed_in in True, False:
        for clues in from_surest:
            placed = {line.student for line in found.values()}
            left = [e for e in lines if (e.blank != NOTHING) == handed_in]
            left = [line for line in left if line.student not in placed]
            # Rows that are taken count too: being the last namesake left proves nothing.
            for line, member in _only_pairs(left, members, clues):
                if may_be(line, member):
                    found.setdefault(member.row, checked(line, member))

    placed = {line.student for line in found.values()}
    strangers = [line for line in lines if line.student not in placed and line.blank != NOTHING]
    unmatched = "no work was matched to this row" if strangers else NOTHING
    on_roster = [
        replace(found.get(m.row, Line(m.id, "", blank=unmatched)), member=m) for m in members
    ]
    return [replace(e, name=(e.member and e.member.name) or e.name) for e in on_roster] + strangers


def _only_pairs(
    lines: Sequence[Line], members: Sequence[Member], clues: Clues
) -> list[tuple[Line, Member]]:
    """Those who share a clue that nobody else has. A mark is never given on a guess."""
    sharing: dict[str, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    for i, line in enumerate(lines):
        for clue in filter(None, clues[0](line)):
            sharing[clue][0].add(i)
    for j, member in enumerate(members):
        for clue in filter(None, clues[1](member)):
            sharing[clue][1].add(j)
    members_of: dict[int, set[int]] = defaultdict(set)
    lines_of: dict[int, set[int]] = defaultdict(set)
    for own, listed in sharing.values():
        # Two are enough to show that a clue is shared, however many namesakes there are.
        for i in own:
            members_of[i].update(islice(listed, 2))
        for j in listed:
            lines_of[j].update(islice(own, 2))
    pairs = ((i, min(rows)) for i, rows in members_of.items() if len(rows) == 1)
    return [(lines[i], members[j]) for i, j in pairs if lines_of[j] == {i}]


def _own_ids(line: Line) -> list[str]:
    ids = [line.student, line.id_on("folder"), line.person and line.person.email]
    return [id.casefold() for id in ids if id]


def _loosely(id: str) -> str:
    """Without an address's domain, or the zeros that a spreadsheet drops."""
    return id.casefold().partition("@")[0].lstrip("0")

"""The class as an export sees it: each student's mark or the lack of one, and their roster row."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.instructor.course import Course
from autograder.instructor.spreadsheet import squashed
from autograder.instructor.standing import Standing, standings
from autograder.key import Key
from autograder.platforms.downloads.enrolling import course_students
from autograder.platforms.downloads.records import Origin, origins, receipt
from autograder.platforms.exports.roster import Roster
from autograder.platforms.students import Match, Matcher, Student, could_be_one_name, one_each
from autograder.wording import Wording

NOTHING = "handed in nothing"
NO_ORIGIN = Origin("folder", "")


@dataclass(frozen=True, eq=False)
class Line:
    student: Student  # as the course knows them
    blank: str = NOTHING  # why they have no mark, or ""
    standing: Standing | None = None  # unless it is outdated
    origin: Origin = NO_ORIGIN
    mailed_as: str = ""  # the name of a plain file or folder, to be checked against a roster
    listed: Student | None = None  # as the roster knows them
    rows: Sequence[int] = ()  # theirs on the roster
    handed_in: bool = False
    group: str = ""  # whose mark this is

    @property
    def name(self) -> str:
        return (self.listed and self.listed.name) or self.student.name

    @property
    def who(self) -> str:
        return " / ".join(dict.fromkeys(filter(None, [self.name, self.student.id])))

    @property
    def total(self) -> float | None:
        return self.standing.total if self.standing and not self.blank else None

    def mark_out_of(self, most: float) -> float | None:
        """Full marks here are full marks there, whatever the platform counts to."""
        if not self.standing or self.total is None:
            return None
        return round(self.total * most / (self.standing.max_score or 1), 2)

    @property
    def may_be_a_groups(self) -> bool:
        """Canvas files a group's work under the group's name and one member's number."""
        on_canvas = self.origin.platform == "canvas" and not self.group
        return on_canvas and not could_be_one_name(self.origin.name, self.name)


def class_list(course: Course, key: Key, wording: Wording, roster: Roster | None) -> list[Line]:
    """Everyone who has handed in, and everyone on the roster or, without one, in the gradebook."""
    name = key.assignment
    graded = {standing.student: standing for standing in standings(course, key)}
    submitted, came_from = set(course.students("submitted", name)), origins(course, name)

    def line(student: Student) -> Line:
        id, standing = student.id, graded.get(student.id)
        if not standing and id not in submitted:
            return Line(student)
        not_graded = f"new or changed since grading: run `linreg grade {name}`"
        blank = standing.why_no_total(wording) if standing else not_graded
        current = standing if standing and not standing.outdated else None
        label = receipt(course.folder("submitted", id, name)).label if roster else ""
        return Line(student, blank, current, came_from.get(id, NO_ORIGIN), label, handed_in=True)

    lines = list(map(line, course_students(course, name)))
    if roster:
        lines = on_roster([line for line in lines if line.handed_in], roster)
    if any(line.may_be_a_groups or (roster and not line.listed) for line in lines):
        unmatched = "no work was matched to this student"
        return [line if line.handed_in else replace(line, blank=unmatched) for line in lines]
    return lines


def on_roster(lines: Sequence[Line], roster: Roster) -> list[Line]:
    """In the roster's order, and then the work that is nobody's on it. No mark goes on a guess."""
    matcher, groups = Matcher(roster.rows), defaultdict(list)
    for name, members in roster.groups().items():
        groups[squashed(name)].append((name, members))

    def look_up(line: Line) -> Match:
        blind = roster.kind == "moodle" and roster.is_no_name(line.student.name)
        return matcher.find(replace(line.student, name="") if blind else line.student)

    alone, shared = {}, defaultdict(list)
    for line in lines:
        match = look_up(line)
        if group := _group_of(line, match, groups):
            for member in group[1]:
                shared[member].append((line, group[0]))
        else:
            alone[line] = match
    matches = zip(alone, one_each([*alone.values()]), strict=True)
    # A student's own work comes before their group's.
    found = {member: own[0] for member, own in shared.items() if len(own) == 1}
    found |= {match.student: (line, "") for line, match in matches if match.student}
    placed = {line for line, _ in found.values()}

    def row(listed: Student) -> Line:
        line, group = found.get(listed, (Line(listed), ""))
        return _unless_a_namesakes(
            replace(line, listed=listed, rows=roster.rows[listed], group=group), matcher
        )

    return [*map(row, roster.rows), *(line for line in lines if line not in placed)]


Group = tuple[str, list[Student]]


def _group_of(line: Line, match: Match, groups: Mapping[str, list[Group]]) -> Group | None:
    """The group under whose name the work came, unless that is its student's own name or id."""
    name, student = line.origin.name or line.origin.platform_id or line.student.id, match.student
    if student and line.origin.platform != "moodle":
        if line.origin.platform != "canvas" or could_be_one_name(name, student.name):
            return None
    elif student and student.name and squashed(name) == squashed(student.name):
        return None
    if line.origin.platform == "brightspace":  # "Team A - Bo Chen", who uploaded for it
        name = name.partition(" - ")[0]
    alike = groups.get(squashed(name), [])
    alike = [group for group in alike if group[0] == name] or alike
    return alike[0] if len(alike) == 1 else None


def _unless_a_namesakes(line: Line, matcher: Matcher) -> Line:
    """The import could not know of a namesake who had uploaded nothing."""
    label = line.mailed_as
    if line.group or (line.student.enrolled and label == line.student.id):
        return line
    if not matcher.bearers(label)[1:] or matcher.find(Student(ids=[label], label=label)).student:
        return line
    number = next(iter(line.listed.numbers.values()), line.listed.id) if line.listed else ""
    blank = (
        f"their work is a file named {label}, and several students have that name. Import each "
        f"one's own, named like {label}_{number}. Any work that it replaced is in attempts/"
    )
    return replace(line, standing=None, blank=blank)

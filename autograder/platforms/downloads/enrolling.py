"""Give each student of a download an id that stays theirs, and a row in the gradebook."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from typing import Any

from nbgrader import api
from sqlalchemy import insert, select, update

from autograder.instructor.course import Course
from autograder.instructor.spreadsheet import squashed
from autograder.platforms.downloads.handins import Download, Handin
from autograder.platforms.downloads.records import Origin, origins
from autograder.platforms.students import Evidence, Match, Matcher, Student, one_each

LONGEST_ID = 50  # characters, before any number that makes it unique
# What a file system, nbgrader's globs and lists of ids, or its exchange would misread.
UNSAFE = re.compile(r'^[. -]|[. ]$|[][+*?/\\:<>|",]')
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.I)
COLUMNS = ("id", "first_name", "last_name", "lms_user_id", "email")


def slug(name: str) -> str:
    """An id made from a name."""
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in "_.-@" else " " for c in name)
    id = "_".join("".join(kept).split())[:LONGEST_ID].strip("_.-@")
    return f"_{id}" if WINDOWS_DEVICE.match(id) else id


def sender(origin: Origin) -> Student:
    """All that a download says of a student."""
    id, platform = origin.platform_id, origin.platform
    if platform == "folder":
        return Student(ids=[id], label=id)
    # Some Brightspace sites put the student number in front of the name.
    label = origin.name * (platform == "brightspace")
    numbers: dict[str, str] = {} if origin.anonymous else {platform: id}
    return Student("", origin.name, [id] * (platform == "blackboard"), numbers, label)


def course_students(course: Course, assignment: str) -> list[Student]:
    """Everyone in the gradebook or in `submitted/`, with what this assignment's downloads add."""
    rows, came_from = _rows(course), origins(course, assignment)

    def student(id: str) -> Student:
        row = rows.get(id) or dict.fromkeys(COLUMNS)
        sent = sender(came_from[id]) if id in came_from else Student(label=id)
        # An import gives no family name, because a download does not say where a name divides.
        name = " ".join(filter(None, [row["first_name"], row["last_name"]]))
        enrolled, on_canvas = bool(row["last_name"]), (row["lms_user_id"] or "").strip()
        # An id that an import made from a name says no more than the name does.
        own = id if enrolled or id != slug(name) else ""
        ids = [*filter(None, [own, row["email"], *sent.ids])]
        numbers = {**({"canvas": on_canvas} if on_canvas else {}), **sent.numbers}
        name = name if enrolled else sent.name or name
        return Student(id, name, ids, numbers, sent.label, enrolled)

    return list(map(student, sorted({*rows, *course.students("submitted", assignment)})))


def give_ids(
    download: Download, students: Sequence[Student], earlier: Mapping[str, Origin]
) -> dict[str, Handin]:
    """`earlier` is who has been imported for this assignment. What is ambiguous is held back."""
    by_id = {student.id: student for student in students if _is_safe(student.id)}
    matcher, handins = Matcher(by_id.values()), download.handins
    before = {
        (o.platform, o.platform_id): by_id.get(id) or Student(id) for id, o in earlier.items()
    }
    uploaded = {id for id, origin in earlier.items() if origin.platform != "folder"}
    spelled = {id.casefold(): id for id in chain(by_id, earlier)}

    def look_up(origin: Origin) -> Match:
        if same := before.get((origin.platform, origin.platform_id)):
            return Match([same], Evidence.NUMBER)
        if origin.platform == "folder":
            return _as_mail(matcher.find(sender(origin)), origin.platform_id, uploaded)
        if origin.platform == "canvas":  # whose names are too garbled to go by
            found = matcher.find(replace(sender(origin), name="")).candidates
            # A roster's row wins over one that an import made.
            found = sorted(found, key=lambda s: s.id.endswith(f"_{origin.platform_id}"))
            return Match(found[:1], Evidence.NUMBER)
        match = matcher.find(sender(origin))
        # A name is not enough where there is a username, or to replace another platform's upload.
        is_doubtful = origin.platform == "blackboard" or (
            match.student and match.student.id in uploaded
        )
        return Match() if match.evidence == Evidence.NAME and is_doubtful else match

    matches = one_each([look_up(handin.origin) for handin in handins])
    given = {m.student.id: h for h, m in zip(handins, matches, strict=True) if m.student}
    taken = set(map(str.casefold, given))
    arriving = Counter(squashed(handin.origin.name) for handin in handins)

    def is_free(id: str, origin: Origin) -> bool:
        """A file sent by mail may stand in for an upload, but two users are never one student."""
        holder, numbers = earlier.get(id), by_id.get(id, Student()).numbers
        other_user = origin.platform == "canvas" and "canvas" in numbers
        one_is_mail = holder and (holder.platform == "folder") != (origin.platform == "folder")
        return id.casefold() not in taken and not other_user and bool(not holder or one_is_mail)

    for handin, match in zip(handins, matches, strict=True):
        origin, name = handin.origin, squashed(handin.origin.name)
        if match.doubt and origin.platform == "folder":
            whose = " or ".join(_unmistakable(student) for student in match.candidates)
            advice = "Name it with its own student's id, and give it again"
            download.hold_back(handin, f"{match.doubt}: it may be {whose}. {advice}")
        elif not match.student:
            namesakes = [s for s in match.candidates if squashed(s.name) == name]
            alone = arriving[name] == 1 and all(s.id == slug(origin.name) for s in namesakes)
            wishes = _new_ids(origin, alone=alone)
            choices = chain(wishes, map(f"{wishes[-1]}-{{}}".format, count(2)))
            id = next(id for c in choices if is_free(id := spelled.get(c.casefold(), c), origin))
            given[id] = handin
            taken.add(id.casefold())
    return given


def _as_mail(match: Match, label: str, uploaded: Collection[str]) -> Match:
    """A name alone is enough only on the instructor's roster, which shows that it is unique."""
    found = match.student
    if match.evidence != Evidence.NAME or (found and found.enrolled):
        return match
    if found and found.id.casefold() == label.casefold():
        return replace(match, evidence=Evidence.ID)
    if any(student.enrolled or student.id in uploaded for student in match.candidates):
        return replace(match, doubt="has only a name, which a namesake could share")
    return Match()


def _unmistakable(student: Student) -> str:
    """The id, with the platform's number if the id is only a name."""
    numbers = [] if student.id in student.ids else [*student.numbers.values()]
    return "_".join([student.id, *numbers[-1:]])


def _new_ids(origin: Origin, *, alone: bool) -> list[str]:
    if origin.platform in ("folder", "blackboard") or origin.anonymous:
        return [slug(origin.platform_id) or "student"]
    plain = slug(origin.name)
    numbered = f"{plain or origin.platform}_{slug(origin.platform_id)[:20]}"
    # Moodle's number changes with each assignment, so it is used only to part namesakes.
    return [plain, numbered] if alone and plain and origin.platform != "canvas" else [numbered]


def _is_safe(id: str) -> bool:
    fits = 0 < len(id.encode()) < 250 and id.isprintable()
    return fits and not UNSAFE.search(id) and not WINDOWS_DEVICE.match(id)


def _rows(course: Course) -> dict[str, dict[str, Any]]:
    query = select(*(getattr(api.Student, column) for column in COLUMNS))
    with course.gradebook() as gradebook:
        return {row.id: row._asdict() for row in gradebook.db.execute(query)}


def enrol(course: Course, arrivals: Mapping[str, Origin], earlier: Mapping[str, Origin]) -> None:
    """Fill in what the gradebook lacks, in one transaction. What a roster says stays."""
    rows, changed = _rows(course), []
    for id, origin in arrivals.items():
        row = {**dict.fromkeys(COLUMNS), **rows.get(id, {"id": id})}
        # A name that an import gave may be Moodle's "Participant", from blind marking.
        imported = earlier[id].name if id in earlier else None
        if origin.name and not row["last_name"] and row["first_name"] in (None, "", imported):
            row["first_name"] = origin.name
        if origin.platform == "canvas" and not origin.anonymous:
            row["lms_user_id"] = (row["lms_user_id"] or "").strip() or origin.platform_id
        if row != rows.get(id):
            changed.append(row)
    with course.gradebook() as gradebook:
        if new := [row for row in changed if row["id"] not in rows]:
            gradebook.db.execute(insert(api.Student.__table__), new)
        if old := [row for row in changed if row["id"] in rows]:
            gradebook.db.execute(update(api.Student), old)
        gradebook.db.commit()

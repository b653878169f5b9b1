"""Give each student of a download an id that stays theirs, and a row in the gradebook."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import chain, count

from nbgrader.api import Student
from sqlalchemy import insert, select, update

from autograder.instructor.course import Course
from autograder.platforms.origin import Origin

LONGEST_ID = 50  # characters, before any number that makes it unique
# What a file system, nbgrader's globs and lists of ids, or its exchange would misread.
UNSAFE = re.compile(r'^[. -]|[. ]$|[][+*?/\\:<>|",]')
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.I)


@dataclass(frozen=True)
class Person:
    """A row of the gradebook's roster."""

    id: str
    first_name: str | None = None
    last_name: str | None = None
    lms_user_id: str | None = None
    email: str | None = None

    @property
    def name(self) -> str:
        return " ".join(filter(None, [self.first_name, self.last_name]))

    @property
    def user(self) -> str:
        return (self.lms_user_id or "").strip()


def enrolled(course: Course) -> list[Person]:
    query = select(*(getattr(Student, column.name) for column in fields(Person)))
    with course.gradebook() as gradebook:
        return [Person(*row) for row in gradebook.db.execute(query.order_by(Student.id))]


def identify(
    arrivals: Sequence[Origin], people: Sequence[Person], earlier: Mapping[str, Origin]
) -> list[str]:
    """An id for each arrival. `earlier` is who has been imported for this assignment."""
    people = [person for person in people if _is_safe(person.id)]
    spelling = {_folded(id): id for id in chain((person.id for person in people), earlier)}
    exact = {person.id for person in people} | earlier.keys()
    before = {(origin.platform, origin.platform_id): id for id, origin in earlier.items()}
    user_of = {person.id: person.user for person in people}
    # A roster's row wins over one that an import made.
    made_first = sorted(people, key=lambda person: not person.id.endswith(f"_{person.user}"))
    by_user = {person.user: person.id for person in made_first}
    by_name: dict[str, list[str]] = defaultdict(list)
    for person in people:
        first, last = person.first_name or "", person.last_name or ""
        for name in {_letters(first + last), _letters(last + first)}:
            by_name[name].append(person.id)
    namesakes = Counter(_letters(origin.name) for origin in arrivals)

    def known_as(origin: Origin) -> str | None:
        if origin.platform == "canvas":
            return by_user.get(origin.platform_id)
        if origin.platform == "folder":
            return origin.platform_id if origin.platform_id in exact else None
        name = _letters(origin.name)
        return by_name[name][0] if name and namesakes[name] == len(by_name[name]) == 1 else None

    def new_ids(origin: Origin) -> list[str]:
        if origin.platform == "folder" or origin.anonymous:
            return [slug(origin.platform_id) or "student"]
        plain, name = slug(origin.name), _letters(origin.name)
        numbered = f"{plain or origin.platform}_{origin.platform_id[:20]}"
        # Moodle's number changes with each assignment, so it is used only to part namesakes.
        alone = origin.platform == "moodle" and namesakes[name] == 1 and not by_name[name]
        return [plain, numbered] if alone and plain else [numbered]

    def is_free(id: str, origin: Origin) -> bool:
        other_user = origin.platform == "canvas" and user_of.get(id) not in (
            None,
            "",
            origin.platform_id,
        )
        return _folded(id) not in taken and not other_user and _may_be(earlier.get(id), origin)

    # The surest claims are settled first, so that a guess never takes another student's id.
    ids = [before.get((origin.platform, origin.platform_id), "") for origin in arrivals]
    taken = set(map(_folded, ids))
    for index, origin in enumerate(arrivals):
        if not ids[index] and (id := known_as(origin)) and is_free(id, origin):
            ids[index] = id
            taken.add(_folded(id))
    for index, origin in enumerate(arrivals):
        if not ids[index]:
            wishes = new_ids(origin)
            choices = chain(wishes, map(f"{wishes[-1]}-{{}}".format, count(2)))
            spelled = (spelling.get(_folded(id), id) for id in choices)
            ids[index] = next(id for id in spelled if is_free(id, origin))
            taken.add(_folded(ids[index]))
    return ids


def _may_be(holder: Origin | None, origin: Origin) -> bool:
    """A file sent by mail may stand in for an upload, but two users are never one student."""
    if not holder or (holder.platform == "folder") != (origin.platform == "folder"):
        return True
    return origin.platform == "folder" and _folded(holder.platform_id) == _folded(
        origin.platform_id
    )


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"


def _letters(name: str) -> str:
    return "".join(filter(_is_letter, _folded(name)))


def _is_safe(id: str) -> bool:
    fits = 0 < len(id.encode()) < 250 and id.isprintable()
    return fits and not UNSAFE.search(id) and not WINDOWS_DEVICE.match(id)


def slug(name: str) -> str:
    kept = "".join(c if _is_letter(c) or c in "_.-@" else " " for c in name)
    id = "_".join(kept.split())[:LONGEST_ID].strip("_.-@")
    return f"_{id}" if WINDOWS_DEVICE.match(id) else id


def enrol(
    course: Course,
    people: Sequence[Person],
    arrivals: Mapping[str, Origin],
    earlier: Mapping[str, Origin],
) -> None:
    """Fill in what the gradebook lacks, in one transaction. What a roster says stays."""
    known = {person.id: person for person in people}
    new, changed = [], []
    for id, origin in arrivals.items():
        person = known.get(id, Person(id))
        row = vars(person).copy()
        # A name that an import gave may be Moodle's "Participant", from blind marking.
        imported = earlier[id].name if id in earlier else None
        if origin.name and not person.last_name and person.first_name in (None, "", imported):
            row["first_name"] = origin.name  # whole: a download does not say where it divides
        if origin.platform == "canvas" and not origin.anonymous and not person.user:
            row["lms_user_id"] = origin.platform_id
        if id not in known:
            new.append(row)
        elif row != vars(person):
            changed.append(row)
    with course.gradebook() as gradebook:
        if new:
            gradebook.db.execute(insert(Student.__table__), new)
        if changed:
            gradebook.db.execute(update(Student), changed)
        gradebook.db.commit()

"""Tell whose each file of a plain folder is, through any folders that wrap or divide the class."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from autograder.instructor.spreadsheet import squashed, words
from autograder.platforms.archives import Entry
from autograder.platforms.contents import functions
from autograder.platforms.handin import Download, Handin, is_work
from autograder.platforms.labels import WRONG_FORMAT, label, naming, unversioned
from autograder.platforms.origin import Origin
from autograder.platforms.register import STUDENT_NUMBER, pieces

DEEPEST = 10
SECTION = re.compile(
    r"(sec(tion)?|tutorial|cohort|lab|class)[ _-]?[a-z]?\d*"
    r"|late|e?mail(ed)?|(late[ _-])?submissions|\D{0,6}\d{0,4}班",
    re.I,
)
# What students call their own files and folders.
NOBODY = re.compile(
    r"(untitled|main|src|code|notebooks?|scripts?|solutions?|answers?|submi(t|ssion)|draft|final"
    r"|old|new|backup|original|template|starter|scratch|test|utils?|helpers?|part|try|attempt|v"
    r"|hw|homework|assignment|(linear)?regression|作业|代码|未命名|线性回归)\d*"
)


@dataclass(frozen=True)
class Known:
    """What the course knows, to settle a layout that reads two ways."""

    assignment: str
    students: Collection[str]  # ids, in lower case
    users: Collection[str]  # Canvas's ids
    exercises: Mapping[str, set[str]]  # by assignment


def read_folder(entries: Sequence[Entry], known: Known, depth: int = 0) -> Download:
    download = Download()
    while wrapper := _wrapper(entries, depth, known):
        download.leave([e for e in entries if e.parts[depth] != wrapper], f"is outside {wrapper}")
        entries = _below([e for e in entries if e.parts[depth] == wrapper], depth)
        depth += 1
    owners = _by_owner(entries, depth, known)
    download.leave(owners.pop("", []), "has no student's name in its own")
    strangers = {
        o: _below(e, depth) for o, e in owners.items() if o.casefold() not in known.students
    }
    crowded = {o: names for o, e in strangers.items() if (names := rivals(e, depth + 1, known))}
    # One crowded folder among many may be a student's, with several tries in it.
    divided = len(crowded) > sum(any(map(is_work, own)) for own in owners.values()) / 2

    found: list[Handin] = []
    for owner, own in owners.items():
        inside, nameless = _inside(strangers.get(owner, []), depth + 1, known)
        holds_students = owner in crowded or len(inside) > nameless
        if holds_students and (divided or SECTION.fullmatch(owner)) and depth < DEEPEST:
            section = read_folder(strangers[owner], known, depth + 1)
            found += section.handins
            download.unplaced.extend(section.unplaced)
            download.leave([e for e in own if len(e.parts) == depth + 1], f"is outside {owner}")
        elif owner in crowded:
            folder = "/".join(own[0].parts[: depth + 1])
            download.unplaced.append((folder, several_names(crowded[owner], known.assignment)))
        elif any(_could_be_handed_in(entry, depth) for entry in own):
            files = [(entry.parts[depth + 1 :] or entry.parts[depth:], entry) for entry in own]
            found.append(Handin(Origin("folder", owner, "", False, ""), files, label=owner))
        else:
            download.leave(own, "is no notebook, Python file or zip of a student's")

    uses = Counter(handin.label for handin in found)
    for handin in found:
        if uses[handin.label] == 1:
            download.handins.append(handin)
        else:
            reason = "has a name that is in another folder too. Rename one, or move one away"
            download.leave(handin.entries, reason)
    return download


def several_names(names: Sequence[str], assignment: str) -> str:
    """Why a folder or a zip is held back."""
    return (
        f"holds work under several names ({', '.join(names[:3])}). If they are students, grade it "
        f"by itself. If it is one student's, put its files in submitted/STUDENT/{assignment}/"
    )


def rivals(entries: Sequence[Entry], depth: int, known: Known) -> list[str]:
    """The names under which one exercise is answered again, as in a class and seldom otherwise."""
    work = list(filter(is_work, entries))
    while work and depth < DEEPEST and all(len(entry.parts) > depth + 1 for entry in work):
        if len({entry.parts[depth] for entry in work}) > 1:
            break
        depth += 1
    inside, nameless = _inside(work, depth, known)
    enough = 4 if nameless else 2
    if len(inside) < enough:
        return []
    exercises = {exercise for own in known.exercises.values() for exercise in own}
    answered: dict[str, list[str]] = defaultdict(list)
    for name, own in inside.items():
        for exercise in exercises & {f for _, defined in functions(own) for f in defined}:
            answered[exercise].append(name)
            if len(answered[exercise]) == enough:
                return answered[exercise]
    return []


def _below(entries: Sequence[Entry], depth: int) -> list[Entry]:
    return [entry for entry in entries if len(entry.parts) > depth + 1]


def _by_owner(entries: Sequence[Entry], depth: int, known: Known) -> dict[str, list[Entry]]:
    """With a student's versions together, so that the best of them is marked."""
    labelled: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if len(entry.parts) > depth:
            is_file = len(entry.parts) == depth + 1 and entry.kind != "folder"
            labelled[label(entry.parts[depth], known.assignment, is_file=is_file)].append(entry)

    numbers = Counter(unversioned(name) for name in labelled if name.endswith(")"))

    def plain(name: str) -> str:
        stem = unversioned(name)
        # Without a first file, "Wei Li (1)" and "Wei Li (2)" are how one writes two namesakes.
        apart = numbers[stem] > 1 and stem not in labelled and stem.casefold() not in known.students
        return name if apart or not stem or name.casefold() in known.students else stem

    owners: dict[str, list[Entry]] = defaultdict(list)
    first: dict[str, str] = {}
    for name in sorted(labelled, key=lambda name: plain(name) != name):
        owner, numbered = plain(name), STUDENT_NUMBER.search(name)
        # Punctuation tells li_na from lina, but not beside a student number.
        alike = first.setdefault("_".join(pieces(owner)) if numbered else owner.casefold(), owner)
        owners[alike if numbered or owner != name else owner] += labelled[name]
    return owners


def _inside(
    entries: Sequence[Entry], depth: int, known: Known
) -> tuple[dict[str, list[Entry]], bool]:
    """A folder's work by the names that could be students', and whether some has no new name."""
    owners = _by_owner(list(filter(is_work, entries)), depth, known)
    named = {
        owner: own
        for owner, own in owners.items()
        if not {*words(owner)} <= {*words(" ".join(own[0].parts[:depth]))}
    }
    nameless = len(named) < len(owners)
    return {o: own for o, own in named.items() if not NOBODY.fullmatch(squashed(o))}, nameless


def _could_be_handed_in(entry: Entry, depth: int) -> bool:
    in_folder = entry.kind == "folder" or len(entry.parts) > depth + 1
    return in_folder or is_work(entry) or bool(WRONG_FORMAT.search(entry.parts[-1]))


def _wrapper(entries: Sequence[Entry], depth: int, known: Known) -> str | None:
    """The one folder that holds all the work, unless it is the folder of a class of one."""
    work = [entry for entry in entries if is_work(entry)]
    tops = {entry.parts[depth] for entry in work}
    tops -= {f"{top}.zip" for top in tops}  # unpacked beside its zip
    work = [entry for entry in work if entry.parts[depth] in tops]
    if len(tops) != 1 or len(work[0].parts) == depth + 1 or depth > DEEPEST:
        return None
    top = tops.pop()
    owner = label(top, known.assignment, is_file=False)
    if owner.casefold() in known.students:
        return None
    inside, nameless = _inside(work, depth + 1, known)
    named = naming(known.assignment)
    likely_students = sum(
        name.casefold() in known.students
        or any(len(e.parts) > depth + 2 or named.search(e.parts[-1]) for e in own)
        for name, own in inside.items()
    )
    is_class = likely_students > nameless or len(inside) > 3 or rivals(work, depth + 1, known)
    return top if is_class or not owner else None

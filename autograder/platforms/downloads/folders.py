"""The rule for what no platform has named: each top-level file, folder or zip is one student.

The rest of this file says where the top level is, and holds back what fits the rule in two ways.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from autograder.instructor.spreadsheet import words
from autograder.platforms.downloads.files import (
    WRONG_FORMAT,
    File,
    entries,
    entry_name,
    inside,
    with_members,
)
from autograder.platforms.downloads.handins import Download, Handin, Known
from autograder.platforms.downloads.labels import assignment_pattern, label_in, unversioned
from autograder.platforms.downloads.readers import FROM_A_PLATFORM
from autograder.platforms.downloads.records import Origin
from autograder.platforms.students import STUDENT_NUMBER, pieces

CHAOXING = re.compile(r"\d{5,}-[^-]+\.zip")
MOST_TRIES = 3  # differently named answers in one student's folder
CLASS_NAME = re.compile(
    r"(section|sec|tutorial|cohort|lab|class)([ _-]?\d+|[ _-][a-z]\d*)?|late|e?mail(ed)?"
    r"|.*(submissions|downloads?).*|[^\W_]*[\d一二三四五六七八九十]班",
    re.I,
)
# What students call their own files and folders.
NOBODY = re.compile(
    r"(untitled|main|src|code|notebooks?|scripts?|solutions?|answers?|submi(t|ssion)|draft|final"
    r"|old|new|backup|original|template|starter|scratch|test|utils?|helpers?|part|try|attempt|v"
    r"|my|hw|homework|assignment|作业|代码|未命名)\d*"
)


def read_folder(files: Sequence[File], known: Known, *, downloaded: bool) -> Download:
    """Unless they were `downloaded` together, files were given one by one, as mail is."""
    download = Download()
    students: dict[str, dict[str, list[File]]] = defaultdict(dict)
    for name, entry in entries(files).items():
        label = label_in(name, known.assignment)
        if not (entry[0].parts[1:] or entry[0].is_work or WRONG_FORMAT.search(name)):
            download.leave(entry, "is no notebook, Python file or zip of a student's")
        elif FROM_A_PLATFORM.search(name):
            download.leave(entry, "is named by a platform, but not like the rest of this download")
        elif not label:
            download.leave(entry, "has no student's name in its own")
        elif names := class_in(label, inside(entry), known):
            download.leave(entry, several_names(names, known))
        else:
            students[label][name] = entry
    for label, own in _with_versions(students, known).items():
        held = [f for e in own.values() for f in (inside(e) if e[0].parts[1:] else e)]
        names = [entry_name(entry) for entry in own.values()]
        tries = _named_answers(inside(own[min(own)]), [label], known)
        merged = names if names[1:] else [f"{names[0]}/{each}" for each in tries if tries[1:]]
        # Chaoxing's names follow the rule as they are, but its zips are uploads and not mail.
        mailed = not (downloaded and all(map(CHAOXING.fullmatch, own)))
        origin = Origin("folder", label)
        download.handins.append(Handin(origin, held, names, 0, label * mailed, merged))
    return download


def _with_versions(
    students: dict[str, dict[str, list[File]]], known: Known
) -> dict[str, dict[str, list[File]]]:
    """`ada (1)` and `Ada_v2` join `ada`. Beside a student number, separators do not count."""

    def base(label: str) -> str:
        is_own_id = unversioned(label) != label and not STUDENT_NUMBER.search(label)
        return label if is_own_id and known.is_student(label) else unversioned(label) or label

    joined: dict[str, dict[str, list[File]]] = defaultdict(dict)
    first: dict[str, str] = {}
    for label in sorted(students, key=lambda label: base(label) != label):
        own, numbered = base(label), STUDENT_NUMBER.search(label)
        alike = first.setdefault("_".join(pieces(own)) if numbered else own.casefold(), own)
        joined[alike if numbered or own != label else own] |= students[label]
    return joined


def _new_words(name: str, above: Sequence[str], known: Known) -> str:
    """What a name adds to those of the folders above it. "" if it could be anyone's: hw1.py."""
    own, old = words(unversioned(label_in(name, known.assignment))), words(" ".join(above))
    return " ".join(word for word in own if word not in old and not NOBODY.fullmatch(word))


def _named_answers(files: Sequence[File], above: Sequence[str], known: Known) -> list[str]:
    """The entries that define an exercise, one for each name that could be a student's."""
    exercises = {exercise for own in known.exercises.values() for exercise in own}
    found = {
        _new_words(name, above, known): name
        for name, entry in entries(files).items()
        if any(file.functions & exercises for file in with_members(entry))
    }
    return [name for new, name in found.items() if new]


def class_in(label: str, files: Sequence[File], known: Known) -> list[str]:
    """The names in a folder, if it looks like several students' and not like one's tries."""
    is_section = CLASS_NAME.fullmatch(label)
    while len(found := entries(files)) == 1 and inside(*found.values()) and not is_section:
        files = inside(*found.values())
    answers = _named_answers(files, [label], known)
    in_folders = [name for name in answers if inside(found[name])]
    numbered = [] if STUDENT_NUMBER.search(label) else [*filter(STUDENT_NUMBER.search, answers)]
    someone_elses = any(known.is_student(label_in(name, known.assignment)) for name in answers)
    is_class = is_section or someone_elses or in_folders[1:] or numbered[1:] or answers[MOST_TRIES:]
    return answers if is_class and not known.is_student(label) else []


def several_names(names: Sequence[str], known: Known) -> str:
    """Why a folder or a zip is held back."""
    return (
        f"holds work under {'several names' if names[1:] else 'another name'} "
        f"({', '.join(names[:3])}). If they are students, give it, unpacked, as a path of its own. "
        f"If it is one student's, put its files in submitted/STUDENT/{known.assignment}/"
    )


def top_level(
    wrappers: Sequence[str], files: Sequence[File], known: Known, zipped: bool
) -> int | None:
    """How many of the folders around all the work only wrap the class. None if that is in doubt.

    `files` are inside them all. If the download is `zipped`, the first of them is the zip itself.
    """

    def is_signed(name: str) -> bool:
        label = label_in(name, known.assignment)
        titled = label and assignment_pattern(known.assignment).search(name)
        return bool(titled or STUDENT_NUMBER.search(label) or known.is_student(label))

    labels = [label_in(name, known.assignment) for name in wrappers]
    if students := [depth for depth, label in enumerate(labels) if known.is_student(label)]:
        return students[0]
    owners = [i for i, own in enumerate(labels) if _new_words(own, [], known)]
    owners = [i for i in owners if not CLASS_NAME.fullmatch(labels[i])]
    answers = _named_answers(files, labels, known)
    if not owners or class_in(" ".join(labels), files, known) or sum(map(is_signed, answers)) > 1:
        return len(wrappers)
    # A zip is named for a class as often as for a student, so the names inside it come first.
    if zipped and owners[0] == 0 and not is_signed(wrappers[0]):
        work = [name for name, entry in entries(files).items() if any(f.is_work for f in entry)]
        if folders := [i for i in owners if labels[i] != labels[0]]:
            owners = folders
        elif answers[1:] or all(_new_words(name, labels, known) for name in work):
            return None if len(work) == 1 and not is_signed(work[0]) else len(wrappers)
    return None if answers[1:] else owners[0]

"""What the name of a plain file or folder says: whose it is, and for which assignment."""

import re

from autograder.platforms.downloads.files import WORK, WRONG_FORMAT

# What browsers, file managers and students add to a second version. A bare number is none of
# these: ada1 and ada2 are two students.
VERSION = re.compile(
    r"^copy of |(?:[(（]\d{1,2}[)）]|副本|最终版?|终版|修改版|修订版|更正版?|补交|第.版"
    r"|(?<![^\W_])[(]?(?:v(?:er|ersion)?[ .]?\d{1,2}(?:\.\d)?|(?:copy|final) ?\d{0,2}"
    r"|revised|corrected|fixed|updated|resubmit(?:ted)?|resubmission)[)]?)$",
    re.I,
)
# These could be somebody's name, except after the assignment's.
AFTERTHOUGHT = re.compile(r"(new|old|late|latest|draft|done|fix|update|新)\d?", re.I)
GAPS = " _-.,+"


def assignment_pattern(assignment: str) -> re.Pattern[str]:
    """An assignment's name, as people write it: hw1, HW_01, Homework #1, 作业1."""
    name = re.escape(assignment)
    if numbered := re.fullmatch(r"hw(\d+)", assignment):
        name = rf"(?:hw|homework|作业)[ _#-]{{0,2}}0?{numbered[1]}"
    return re.compile(rf"(?<![a-z]){name}(?=v\d|final|[^0-9a-z]|$)", re.I)


def label_in(name: str, assignment: str) -> str:
    """What is left of a name without its suffix and the assignment's name."""
    if suffix := WORK.search(name) or WRONG_FORMAT.search(name):
        name = name[: suffix.start()]
    pieces = assignment_pattern(assignment).split(name, maxsplit=1)
    if len(pieces) == 1:
        return name
    before, after = (piece.strip(GAPS) for piece in pieces)
    if AFTERTHOUGHT.fullmatch(unversioned(after)):
        after = ""
    return "_".join(filter(None, [before, after])) if unversioned(before + after) else ""


def unversioned(label: str) -> str:
    while (shorter := VERSION.sub("", label)) != label:
        label = shorter.strip(GAPS)
    return label

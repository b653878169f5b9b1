"""A three-way merge of text, in which a conflict is a line that both changed.

`git merge-file` does the merging. It also gives up where the two changes merely touch, as when both
add to the end of a file, so each place that it reports is looked at once more, line by line.
"""

import difflib
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.wording import Refusal

MARKER = 41  # characters: longer than any rule of = signs that a lesson would draw
CLASH = re.compile(
    rb"^<{%d} .*?\n(.*?)^\|{%d} .*?\n(.*?)^={%d}\n(.*?)^>{%d} .*?\n" % ((MARKER,) * 4), re.M | re.S
)
LIKENESS = 0.6  # of a rewritten line to the line that it was


@dataclass(frozen=True)
class Conflict:
    line: int  # in the instructor's file
    mine: bytes
    base: bytes
    kit: bytes


@dataclass(frozen=True)
class Merged:
    content: bytes  # in a conflict, with the side that was preferred
    conflicts: list[Conflict]


def merge_lines(base: bytes, mine: bytes, kit: bytes, prefer_kit: bool) -> Merged:
    content, *pieces = CLASH.split(_git_merge(base, mine, kit))
    conflicts = []
    for start in range(0, len(pieces), 4):
        my_lines, base_lines, kit_lines, following = pieces[start : start + 4]
        for part in _line_by_line(base_lines, my_lines, kit_lines):
            if isinstance(part, tuple):
                line = _line_of(part[0], mine, near=content.count(b"\n") + 1)
                conflicts.append(Conflict(line, *part))
            content += part if isinstance(part, bytes) else part[2 if prefer_kit else 0]
        content += following
    return Merged(content, conflicts)


def _git_merge(base: bytes, mine: bytes, kit: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        for name, content in ("mine", mine), ("base", base), ("kit", kit):
            Path(folder, name).write_bytes(content)
        command = ["git", "merge-file", "--stdout", "--diff3", f"--marker-size={MARKER}"]
        try:
            done = subprocess.run(
                [*command, "mine", "base", "kit"], cwd=folder, capture_output=True
            )
        except FileNotFoundError as error:
            raise Refusal("Merging your edits needs git. Install it from git-scm.com.") from error
    if not 0 <= done.returncode <= 127:  # up to there, it counts the conflicts
        raise Refusal(f"git could not merge: {done.stderr.decode(errors='replace')}")
    return done.stdout


def _line_by_line(
    base: bytes, mine: bytes, kit: bytes
) -> Iterator[bytes | tuple[bytes, bytes, bytes]]:
    """Merged lines or, where both changed the same ones, (mine, base, the kit's)."""
    lines = base.splitlines(keepends=True)
    edits = [(*edit, True) for edit in _edits(lines, mine)]
    edits += [(*edit, False) for edit in _edits(lines, kit)]
    edits.sort(key=lambda edit: (edit[0], edit[1], edit[3]))  # of two additions, the kit's is first
    done = 0
    while edits:
        group = [edits.pop(0)]
        start, end = group[0][:2]
        while edits and (edits[0][0] < end or edits[0][:3] == group[0][:3]):
            group.append(edits.pop(0))
            end = max(end, group[-1][1])
        yield b"".join(lines[done:start])
        old, done = b"".join(lines[start:end]), end
        my_text, kit_text = (
            _applied(lines, start, end, [edit[:3] for edit in group if edit[3] == is_mine])
            for is_mine in (True, False)
        )
        if my_text in (old, kit_text):
            yield kit_text
        else:
            yield my_text if kit_text == old else (my_text, old, kit_text)
    yield b"".join(lines[done:])


Edit = tuple[int, int, bytes]  # from this line, up to that one, becomes this text


def _edits(old: list[bytes], text: bytes) -> Iterator[Edit]:
    """As small as they can be: a rewritten line is an edit of its own."""
    new = text.splitlines(keepends=True)
    for kind, i, i_end, j, j_end in difflib.SequenceMatcher(None, old, new, False).get_opcodes():
        for line in range(i, i_end) if kind == "replace" else []:
            if like := difflib.get_close_matches(old[line], new[j:j_end], 1, LIKENESS):
                partner = new.index(like[0], j)
                if (i, j) != (line, partner):
                    yield i, line, b"".join(new[j:partner])
                yield line, line + 1, like[0]
                i, j = line + 1, partner + 1
        if kind != "equal" and (i, j) != (i_end, j_end):
            yield i, i_end, b"".join(new[j:j_end])


def _applied(lines: list[bytes], start: int, end: int, edits: list[Edit]) -> bytes:
    text = b""
    for first, after, new in edits:
        text, start = text + b"".join(lines[start:first]) + new, after
    return text + b"".join(lines[start:end])


def _line_of(lines: bytes, whole: bytes, near: int) -> int:
    found = re.finditer(b"^" + re.escape(lines), whole, re.M) if lines else []
    numbers = [whole.count(b"\n", 0, match.start()) + 1 for match in found]
    return min(numbers, key=lambda number: abs(number - near), default=near)

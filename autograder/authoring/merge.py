"""Merge the instructor's edits of a file with the kit's.

A file is merged by its lines. In TOML that can put an entry into the wrong table, or define one
twice. Where it would, the kit's entries are set one by one in the instructor's file instead.
"""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import zip_longest
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from autograder.authoring.merge_lines import Conflict, Merged, merge_lines

Name = tuple[str, ...]  # of an entry, after those of its tables


def merge(name: str, base: bytes, mine: bytes, kit: bytes, *, prefer_kit: bool) -> Merged:
    """`base` is the file as the course received it. All three have plain line endings."""
    whole = Merged(kit if prefer_kit else mine, [Conflict(1, mine, base, kit)])
    if not (base and mine and kit) or b"\0" in base + mine + kit:
        return whole
    by_lines = merge_lines(base, mine, kit, prefer_kit)
    old, my, new, found = map(_entries, (base, mine, kit, by_lines.content))
    if not name.endswith(".toml") or old is None or my is None or new is None:
        return by_lines  # the build names a line that is not TOML

    names = old | my | new
    both = [n for n in names if old.get(n) != my.get(n) != new.get(n) != old.get(n)]
    if name.endswith("points.toml"):  # a share that the kit no longer sets is still mine to set
        both = [n for n in both if n in new]
    meant = {n: (my if my.get(n) != old.get(n) else new).get(n) for n in names}
    others = [n for n in names | (found or {}) if n not in both]
    if found and not by_lines.conflicts and all(found.get(n) == meant.get(n) for n in others):
        return by_lines
    meant |= {n: new.get(n) for n in both if prefer_kit}
    with suppress(TOMLKitError, TypeError, AttributeError):  # such as a table that became a value
        content = _with_entries(mine, {n: meant[n] for n in meant if meant[n] != my.get(n)})
        if _entries(content) == {n: value for n, value in meant.items() if value is not None}:
            sides = my, old, new
            places = [Conflict(_line(mine, n), *(_shown(s, n) for s in sides)) for n in both]
            return Merged(content, places)
    return whole


def _entries(content: bytes) -> dict[Name, object] | None:
    def flattened(table: dict[str, Any], tables: Name) -> Iterator[tuple[Name, object]]:
        for key, value in table.items():
            name = (*tables, key)
            yield from flattened(value, name) if isinstance(value, dict) else [(name, value)]

    try:
        return dict(flattened(tomllib.loads(content.decode()), ()))
    except ValueError:
        return None


def _with_entries(content: bytes, entries: Mapping[Name, object]) -> bytes:
    """None deletes an entry. Comments and layout stay."""
    document = tomlkit.parse(content)
    for (*tables, key), value in entries.items():
        table: Any = document
        for name in tables:
            if name not in table:
                table[name] = {}
            table = table[name]
        if value is None:
            del table[key]
        else:
            is_long = isinstance(value, str) and "\n" in value
            table[key] = tomlkit.string(str(value), multiline=True) if is_long else value
    return document.as_string().encode()


def _line(content: bytes, name: Name) -> int:
    """Where the file starts to differ once this entry is changed."""
    pairs = zip_longest(content.splitlines(), _with_entries(content, {name: []}).splitlines())
    return next((number for number, (a, b) in enumerate(pairs, 1) if a != b), 1)


def _shown(entries: Mapping[Name, object], name: Name) -> bytes:
    return f"{'.'.join(name)} = {entries[name]}".encode() if name in entries else b""

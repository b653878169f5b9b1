"""A student's code, and the statements in it that decide what one function does.

The function is marked as Python would leave it after running the file from the top. To keep that
quick and safe from scratch work, only the statements that can affect the function are run.
"""

from __future__ import annotations

import builtins
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from autograder.submission.blocks import Block, split

MOST_CHECKS = 3  # of one function, the last of which are taken as places to mark it
OTHER_LANGUAGE = re.compile(r"\s*%%(?!time\b|capture|prun)")
WRITES_MODULE = re.compile(r"\s*%%(?:write)?file +(-a +)?(?:\./)?([\w/]+)\.py *\n")


@dataclass(frozen=True)
class Program:
    """The statements to run, in order, to define one function."""

    function: str
    blocks: tuple[Block, ...]

    @cached_property
    def reads(self) -> frozenset[str]:
        return frozenset(name for block in self.blocks for name in block.reads)

    def definition(self, name: str | None = None) -> Block | None:
        """The last `def` of a name, or else whatever binds it last."""
        binders = [block for block in self.blocks if (name or self.function) in block.binds]
        return ([None, *binders, *(block for block in binders if block.kind == "function")])[-1]

    def own_blocks(self, exercises: Iterable[str]) -> list[Block]:
        """The function, and what it reaches without going through another of the exercises."""
        names, waiting, own = {*exercises, self.function}, [self.function], set()
        while waiting:
            name = waiting.pop()
            for block in (block for block in self.blocks if name in block.binds):
                own.add(block)
                waiting += block.reads - names
                names |= block.reads
        return [block for block in self.blocks if block in own]

    def with_block(self, old: Block, text: str) -> Program:
        """The same, with other text in one block's place."""
        moved = [replace(new, line=old.line + new.line - 1) for new in split(text, old.cell)]
        blocks = (new for block in self.blocks for new in (moved if block == old else [block]))
        return Program(self.function, tuple(blocks))

    def given(self, name: str, text: str) -> Program:
        """The same, with another definition of `name` throughout."""
        others = (block for block in self.blocks if block.binds != {name})
        return Program(self.function, (*split(text), *others, *split(text)))


@dataclass(frozen=True)
class Code:
    blocks: tuple[Block, ...]
    written: Mapping[str, str] = field(default_factory=dict)  # module -> what %%writefile put in it

    @staticmethod
    def of(cells: Iterable[tuple[int | None, str]]) -> Code:
        """From numbered cells. A script is one cell with no number."""
        blocks: list[Block] = []
        written: dict[str, str] = {}
        for cell, text in cells:
            if found := WRITES_MODULE.match(text):
                module = found[2].replace("/", ".")
                written[module] = written.get(module, "") * bool(found[1]) + text[found.end() :]
            elif not OTHER_LANGUAGE.match(text):
                blocks += split(text, cell)
        return Code(tuple(blocks), written)

    def definitions(self, name: str) -> list[Block]:
        return [self.blocks[index] for index in self._binders.get(name, [])]

    def started(self, name: str) -> bool:
        """Neither a stub nor `rmse = rmse(y, h)` is a start."""
        blocks = self.definitions(name)
        return any(b.kind not in ("stub", "lesson") and name not in b.reads_now for b in blocks)

    def programs(self, name: str) -> list[Program]:
        """The function as it stands at each `check(name)` and at the end, where those differ."""
        checks = [
            index
            for index, block in enumerate(self.blocks)
            if block.kind == "lesson" and "check" in block.reads_now
            if name in block.reads_now or name in block.mentions
        ]
        places = [*reversed(checks[-MOST_CHECKS:]), len(self.blocks)]
        return list(dict.fromkeys(Program(name, self.needed([name], place)) for place in places))

    def needed(self, names: Iterable[str], place: int) -> tuple[Block, ...]:
        """The statements that make these names what they are just before block number `place`."""
        chosen: set[int] = set()
        walked: set[tuple[str, int]] = set()
        waiting = [(name, place) for name in ("*", *names)]
        asked = set(waiting)
        while waiting:
            name, at = waiting.pop()
            for index in self._sources(name, at):
                block = self.blocks[index]
                if block.kind != "function" and (name, index) in walked:
                    break
                chosen.add(index)
                walked.add((name, index))
                more = {(other, index) for other in block.reads_now}
                more |= {(other, time) for other in block.reads_later for time in (at, place)}
                if name not in block.binds:  # `other = name` gives the object a second name
                    more |= {(other, at) for other in block.binds}
                waiting += more - asked
                asked |= more
        return tuple(self.blocks[index] for index in sorted(chosen))

    def _sources(self, name: str, at: int) -> Iterator[int]:
        """The statements before `at` that may set or change a name, the latest first."""
        indices = self._may_change(name)
        count = bisect_left(indices, at)
        stars = self._binders.get("*", [at])
        if not (count or name == "*" or hasattr(builtins, name) or stars[0] < at):
            count = len(indices)  # its cell is further down, and was run earlier
        for position in reversed(range(count)):
            yield (index := indices[position])
            block = self.blocks[index]
            if name in block.binds and block.kind == "function":
                return

    @cached_property
    def _binders(self) -> dict[str, list[int]]:
        binders = defaultdict(list)
        for index, block in enumerate(self.blocks):
            for name in block.binds:
                binders[name].append(index)
        return dict(binders)

    def _may_change(self, name: str) -> list[int]:
        if name not in self._changers:
            binders = [i for i in self._binders.get(name, []) if self.blocks[i].kind != "lesson"]
            if self.started(name):  # a stub that was pasted or run again hides no work
                binders = [i for i in binders if self.blocks[i].kind != "stub"]
            if name in self._changeable:
                binders = sorted({*binders, *self._in_place.get(name, [])})
            self._changers[name] = binders
        return self._changers[name]

    @cached_property
    def _changers(self) -> dict[str, list[int]]:
        return {}

    @cached_property
    def _changeable(self) -> set[str]:
        """Lists, arrays and objects, their second names, and what a function declares global."""
        names: set[str] = set()
        functions = {name for b in self.blocks if b.kind == "function" for name in b.binds}
        for block in self.blocks:
            names |= block.declares
            if block.kind == "variable" or (block.kind == "constant" and block.reads_now & names):
                names |= block.binds - functions
        return names

    @cached_property
    def _in_place(self) -> dict[str, list[int]]:
        """For each name, the statements that may change it themselves or through a function."""
        found = defaultdict(list)
        through: dict[str, set[str]] = {}
        for index, block in enumerate(self.blocks):
            if block.kind != "lesson" and block.reads_now:
                for name in block.reads_now - through.keys():
                    through[name] = self._changed_by_calling(name)
                own = frozenset() if block.kind == "function" else block.changes
                for name in own.union(*(through[called] for called in block.reads_now)):
                    found[name].append(index)
        return found

    def _changed_by_calling(self, name: str) -> set[str]:
        names, waiting, changed = {name}, [name], set[str]()
        while waiting:
            for block in self.definitions(waiting.pop()):
                if block.reads_later:
                    changed |= block.changes
                    waiting += block.reads_later - names
                    names |= block.reads_later
        return changed

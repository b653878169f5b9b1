"""A student's code, and the part of it that one function needs."""

from __future__ import annotations

import builtins
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from autograder.submission.blocks import Block, split


@dataclass(frozen=True)
class Code:
    blocks: tuple[Block, ...]

    @staticmethod
    def of(cells: Iterable[tuple[int | None, str]]) -> Code:
        """From numbered cells. A script is one cell with no number."""
        return Code(tuple(replace(b, cell=cell) for cell, text in cells for b in split(text)))

    @cached_property
    def _binders(self) -> dict[str, list[Block]]:
        binders = defaultdict(list)
        for block in self.blocks:
            for name in block.binds:
                binders[name].append(block)
        return dict(binders)

    def definitions(self, name: str) -> list[Block]:
        """The blocks that give a name its meaning.

        The last real function wins, so neither a stub nor `rmse = rmse(y, h)` can hide it.
        """
        blocks = self._binders.get(name, [])

        def of_kind(*kinds: str) -> list[Block]:
            return [block for block in blocks if block.kind in kinds]

        if code := of_kind("function", "import"):
            return code[-1:] if code[-1].kind == "function" else of_kind("import")
        if hasattr(builtins, name):  # `sum = 0` in a scratch cell is not the function's `sum`
            return []
        broken, assigned = of_kind("broken")[-1:], of_kind("constant", "variable")
        if broken and (not assigned or "def " in broken[0].text):
            return broken
        if (stubs := of_kind("stub")) and all(name in block.reads for block in assigned):
            return stubs[-1:]
        return assigned

    def definition(self, name: str) -> Block | None:
        return next(reversed(self.definitions(name)), None)

    def broken_copy(self, name: str) -> Block | None:
        """A last attempt that does not parse, where an earlier one had to be marked."""
        last = self._binders.get(name, [None])[-1]
        return last if last and last.kind == "broken" and last != self.definition(name) else None

    def started(self, name: str) -> bool:
        return any(block.kind != "stub" for block in self.definitions(name))

    def names_needed(self, name: str) -> set[str]:
        """The name itself, and every global that it can reach."""
        names, waiting = {name}, [name]
        while waiting:
            for block in self.definitions(waiting.pop()):
                waiting += block.reads - names
                names |= block.reads
        return names

    def needed(self, name: str) -> list[Block]:
        """What to run to define a function: imports first, since cells may have been reordered."""
        names = self.names_needed(name)
        wanted = {id(block) for other in names for block in self.definitions(other)}
        wanted |= {  # such as `computeCost.calls = 0`
            id(block)
            for other in names
            for block in self._binders.get(other, [])
            if block.text.startswith(f"{other}.") and block.reads == {other}
        }
        blocks = [block for block in self.blocks if id(block) in wanted or "*" in block.binds]
        return sorted(blocks, key=lambda block: block.kind != "import")

    def outside_variables(self, name: str, suspects: Collection[str]) -> list[str]:
        """Data that a function reads from outside. A constant counts only under a suspect name."""
        read = {n for block in self.needed(name) if block.kind == "function" for n in block.reads}
        return sorted(other for other in read if self._is_data(other, suspects, depth=3))

    def _is_data(self, name: str, suspects: Collection[str], depth: int) -> bool:
        for block in self.definitions(name):
            if block.kind == "variable" or (block.kind == "constant" and name in suspects):
                return True
            if block.kind == "constant" and depth:
                return any(self._is_data(other, suspects, depth - 1) for other in block.reads)
        return False

    def replacing(self, old: Block, text: str) -> Code:
        """The same code with one block rewritten. Raises ValueError unless `text` is one block."""
        (new,) = split(text)
        new = replace(new, line=old.line, cell=old.cell)
        return Code(tuple(new if block is old else block for block in self.blocks))

    def given(self, name: str, text: str) -> Code:
        """The same code with another definition of `name`, ahead of all that may use it."""
        blocks = (replace(b, binds=b.binds - {name}) if name in b.binds else b for b in self.blocks)
        return Code((*split(text), *blocks))

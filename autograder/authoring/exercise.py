"""The two things that an exercise's file is written in."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

Arguments = tuple[Any, ...]


@dataclass(frozen=True)
class Change:
    """A mistake or an accepted style, as a small edit to the solution and the functions it calls.

    Changes combine unless they edit the same text, so each piece of text is a slot. Several
    changes may share an id: they are the forms of one mistake.
    """

    id: str
    edits: Mapping[str, str] = field(default_factory=dict)  # old text -> new text, everywhere
    _: KW_ONLY
    first: str = ""  # an assignment to run before the solution's first line
    uses: Sequence[Callable[..., Any]] = ()  # functions that the new text calls
    alone: bool = False  # it hides every other mistake, so it is in no combination
    sign: str = ""  # a regular expression: code that lacks it is not given this name


@dataclass(frozen=True, kw_only=True)
class Exercise:
    solution: Callable[..., Any]
    returns: Sequence[str]  # a name for each value returned
    examples: Sequence[Arguments]  # to check by hand; a failure shows the first that fails
    draw: Callable[[np.random.Generator], Iterable[Arguments]]  # once for each key
    # Inputs as large, long or extreme as the real job's. They are the same in every key.
    realistic: Callable[[np.random.Generator], Iterable[Arguments]] = lambda _: ()
    realistic_tolerance: float = 1e-3  # they are for gross faults, and must let float32 through
    documented: int = 0  # which of the examples goes into the docstring
    mistakes: Sequence[Change] = ()
    # For a mistake that no small edit undoes: a regular expression for the line that makes it.
    places: Mapping[str, str] = field(default_factory=dict)
    styles: Sequence[Change] = ()  # other answers that earn full marks
    history: bool = False  # the last value returned is judged only once the others are right
    tolerance: float = 1e-5  # times 1 + |expected|
    awkward: Mapping[str, Arguments] = field(default_factory=dict)  # trouble earns only a note
    trail: Sequence[Arguments] = ()  # one descent of two parameters after 1, 2, 3... steps

    @property
    def name(self) -> str:
        return self.solution.__name__

    @property
    def judged(self) -> int:
        """How many of the values returned decide the diagnosis."""
        return len(self.returns) - self.history

"""Prove that a `while` loop will never end, so that it need not run until the time limit.

It is endless if the variables that decide whether it ends come back to values that they have had.
A loop that is only slow never does that, and gets its full time.
"""

import ast
import pickle
import re
import sys
from collections.abc import Iterator, Sequence
from types import ModuleType

from autograder.sandbox.call import Endless

FIRST_LOOK = 64  # turns; then at each doubling
# With these in a program, a loop may depend on more than its variables.
HIDDEN_STATE = re.compile(r"\b(time|datetime|random|global|nonlocal|yield|threading|class)\b")
EXITS = ast.Break | ast.Return | ast.Raise | ast.Assert


def deciding_names(loop: ast.While, *, in_try: bool) -> list[str]:
    """The variables in its condition and around its exits, and all that those are made from."""
    inside = [node for statement in loop.body for node in ast.walk(statement)]
    guarded = [node for node in inside if isinstance(node, ast.Try | ast.With)]
    if in_try or any(isinstance(n, EXITS) for node in guarded for n in ast.walk(node)):
        return sorted(_names(loop))  # an error on any line may be the way out
    tests = [getattr(node, part, None) for node in inside for part in ("test", "iter", "subject")]
    steering = {name for test in tests if test for name in _names(test)}
    names = _names(loop.test) | (steering if any(isinstance(n, EXITS) for n in inside) else set())
    effects = [(set(_may_change(n)), _names(n)) for n in inside if isinstance(n, ast.stmt)]
    while (
        more := {n for changed, used in effects if changed & names for n in used | steering} - names
    ):
        names |= more
    return sorted(names - _moving_away(loop, inside))


def _moving_away(loop: ast.While, inside: list[ast.AST]) -> set[str]:
    """The counter, if all that the loop does with it is to move it away from its bound."""
    test = re.fullmatch(r"(\w+) ([<>])=? (?!.*\b\1\b)[\w.()\[\]]+", ast.unparse(loop.test))
    if not test or any(isinstance(node, EXITS) for node in inside):
        return set()
    counter, away = test[1], {"<": "-", ">": "[+]"}[test[2]]
    uses = (
        ast.unparse(node)
        for node in inside
        if isinstance(node, ast.stmt)
        if counter in _names(node) or _names(loop.test) & {*_may_change(node)}
    )
    step = rf"{counter} ({away}=|= {counter} {away}) \d+"
    return {counter} if all(re.fullmatch(step, use) for use in uses) else set()


def _names(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


def _may_change(statement: ast.stmt) -> Iterator[str]:
    """What it assigns, what it hands to a call that stands alone, and what it calls methods of."""
    if isinstance(statement, ast.If | ast.While | ast.Try):
        return  # the statements inside speak for themselves
    for node in ast.walk(statement):
        match node:
            case ast.Name(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                yield from _names(node)
            case ast.Subscript(value=changed, ctx=ast.Store() | ast.Del()):
                yield from _names(changed)
            case ast.Expr(ast.Call(func=ast.Name(id=called))) if called != "print":
                yield from _names(node)
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name))) if name != "np":
                yield name


class Watch:
    """Made as a loop is entered, and called on each of its turns."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names, self.turns, self.next_look = names, 0, FIRST_LOOK
        self.state: bytes | None = None

    def __call__(self) -> None:
        self.turns += 1
        if self.turns < self.next_look:
            return
        frame = sys._getframe(1)
        held = frame.f_globals | dict(frame.f_locals)
        values = [held.get(name) for name in self.names]
        data = [v for v in values if not (callable(v) or isinstance(v, ModuleType))]
        try:
            state = pickle.dumps(data)
        except Exception:  # a generator, say, whose state cannot be seen
            state = None
        if state and state == self.state:
            raise Endless
        self.state, self.next_look = state, 2 * self.next_look

"""A solution as text, and every function that its mistakes and styles make of it."""

from __future__ import annotations

import ast
import inspect
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from autograder.authoring.exercise import Change, Exercise
from autograder.wording import Refusal

MOST_TOGETHER = 3
Edit = tuple[str, int, int, str]  # function, start, end, new text


@dataclass(frozen=True)
class SolutionText:
    """A solution and all that it needs, without annotations or docstrings."""

    name: str
    preamble: Sequence[str]  # imports and constants
    headers: dict[str, str]
    bodies: dict[str, str]

    @staticmethod
    def of(solution: Callable[..., Any]) -> SolutionText:
        preamble, headers, bodies = {"import numpy as np": None}, {}, {}
        waiting = [solution]
        while waiting:
            function = waiting.pop()
            name, text = function.__name__, inspect.getsource(function)
            node = ast.parse(text).body[0]
            assert isinstance(node, ast.FunctionDef)
            first = node.body[1 if ast.get_docstring(node) else 0]
            headers[name] = f"def {name}({_parameters(node.args, function)}):"
            bodies[name] = textwrap.dedent("".join(text.splitlines(True)[first.lineno - 1 :]))
            for used in ast.walk(ast.parse(f"def _():\n{_indented(bodies[name])}")):
                if not isinstance(used, ast.Name) or used.id in function.__code__.co_varnames:
                    continue
                match function.__globals__.get(used.id):
                    case FunctionType() as called if called.__name__ not in bodies:
                        waiting.append(called)
                    case ModuleType() as module:
                        preamble[f"import {module.__name__} as {used.id}"] = None
                    case int() | float() | str() | tuple() as constant:
                        preamble[f"{used.id} = {constant!r}"] = None
        return SolutionText(solution.__name__, list(preamble), headers, bodies)

    def definition(self, name: str, body: str | None = None) -> str:
        return f"{self.headers[name]}\n{_indented(self.bodies[name] if body is None else body)}"

    def inlined(self, exercises: Sequence[str]) -> str:
        """The solution's body, holding whatever it needs but the other exercises."""
        own = [name for name in self.bodies if name != self.name and name not in exercises]
        parts = ["".join(f"{line}\n" for line in self.preamble[1:])]
        parts += [*map(self.definition, own), self.bodies[self.name]]
        return "\n".join(filter(None, parts))

    def standalone(self) -> str:
        """One definition that depends on nothing around it."""
        return self.definition(self.name, f"{self.preamble[0]}\n{self.inlined([])}")


def _parameters(parameters: ast.arguments, function: Callable[..., Any]) -> str:
    """Without annotations, and with each default written out, since a stub stands alone."""
    for node in ast.walk(parameters):
        if isinstance(node, ast.arg):
            node.annotation = None
    for i, default in enumerate(function.__defaults__ or ()):
        if isinstance(default, int | float | str | tuple):
            parameters.defaults[i] = ast.Constant(default)  # type: ignore[arg-type]
    return ast.unparse(parameters)


def _indented(text: str) -> str:
    return textwrap.indent(text, "    ")


@dataclass(frozen=True)
class Variant:
    mistakes: frozenset[str]
    styles: tuple[str, ...]
    function: Callable[..., Any]
    bodies: dict[str, str]


def variants(
    exercise: Exercise, source: SolutionText, most: int = MOST_TOGETHER
) -> Iterator[Variant]:
    """The solution, then each style, and each with every combination of up to `most` mistakes."""
    changes = [*exercise.mistakes, *exercise.styles]
    edits = [_edits(change, source) for change in changes]
    clashes = {
        (i, j)
        for i, j in combinations(range(len(changes)), 2)
        if _clash(changes[i], changes[j], edits[i], edits[j])
    }
    mistakes, styles = range(len(exercise.mistakes)), range(len(exercise.mistakes), len(changes))
    for count in range(most + 1):
        for wrong in combinations(mistakes, count):
            ids = frozenset(id for i in wrong for id in changes[i].id.split())
            # A style of history cannot change a diagnosis, which looks at theta only.
            most_styles = 0 if count and exercise.history else len(styles)
            for size in range(most_styles + 1 if len(ids) <= most else 0):
                for accepted in combinations(styles, size):
                    chosen = wrong + accepted
                    if clashes.isdisjoint(combinations(chosen, 2)):
                        function, bodies = _apply(source, [(changes[i], edits[i]) for i in chosen])
                        names = tuple(changes[i].id for i in accepted)
                        yield Variant(ids, names, function, bodies)


def _edits(change: Change, source: SolutionText) -> list[Edit]:
    found = []
    for old, new in change.edits.items():
        places = [
            (name, start)
            for name, body in source.bodies.items()
            for start in range(len(body))
            if body.startswith(old, start)
        ]
        if not places:
            raise Refusal(f"{source.name}: {change.id} edits {old!r}, which the solution lacks.")
        for name, start in places:
            line = source.bodies[name][: start + 1].rpartition("\n")[2]
            indent = " " * (len(line) - len(line.lstrip()))
            found.append((name, start, start + len(old), new.replace("\n", "\n" + indent)))
    return found


def _clash(a: Change, b: Change, a_edits: list[Edit], b_edits: list[Edit]) -> bool:
    same_first = a.first and a.first.partition("=")[0] == b.first.partition("=")[0]
    overlap = any(x[0] == y[0] and x[1] < y[2] and y[1] < x[2] for x in a_edits for y in b_edits)
    same_id = set(a.id.split()) & set(b.id.split())
    return bool(a.alone or b.alone or same_id or same_first or overlap)


def _apply(
    source: SolutionText, chosen: list[tuple[Change, list[Edit]]]
) -> tuple[Callable[..., Any], dict[str, str]]:
    bodies = dict(source.bodies)
    for name, start, end, new in sorted((e for _, edits in chosen for e in edits), reverse=True):
        bodies[name] = bodies[name][:start] + new + bodies[name][end:]
    firsts = [change.first for change, _ in chosen if change.first]
    bodies[source.name] = "\n".join([*firsts, bodies[source.name]])
    namespace: dict[str, Any] = {"np": np}
    namespace |= {helper.__name__: helper for change, _ in chosen for helper in change.uses}
    try:
        exec(_compiled("\n".join(source.preamble[1:]), ""), namespace)
        for name, body in bodies.items():
            exec(_compiled(source.headers[name], body), namespace)
    except SyntaxError as error:
        ids = " with ".join(change.id for change, _ in chosen)
        raise Refusal(f"{source.name}: {ids} does not parse: {error.text}") from error
    return namespace[source.name], bodies


@cache
def _compiled(header: str, body: str) -> CodeType:
    return compile(f"{header}\n{_indented(body)}", "<variant>", "exec")

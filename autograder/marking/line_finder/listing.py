"""A function written out with one statement to a row, so that an edit changes a row or two."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

from autograder.submission.blocks import parse

MOST_NAMES = 16  # the nearest variables, as candidates for any one place
REDUCTIONS = ("sum", "mean", "std", "var", "min", "max", "median", "ptp", "prod", "norm")
WORD = re.compile(r"(?<![\w.])[^\W\d]\w*")
Node = TypeVar("Node", bound=ast.expr | ast.stmt)
Loop = ast.For | ast.While
# A cost, a kind, and what to write in a node's place. The lower the cost, the likelier that the
# edit undoes the slip itself. The kind's words are the entry "slip.KIND".
Options = Iterator[tuple[float, str, str]]


class Edit(NamedTuple):
    cost: float
    kind: str
    line: int  # the one at fault, in the text as it was typed
    rows: Mapping[int, str]  # what replaces these rows of the listing


class Listing:
    def __init__(self, text: str) -> None:
        self.typed_text, typed = text, parse(text)
        for node in ast.walk(typed):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value.value = 0  # a docstring would take many rows
        tidy = ast.unparse(typed)
        self.rows = dict(enumerate(tidy.split("\n"), 1))
        self.tree = ast.parse(tidy)
        self.nodes = list(ast.walk(self.tree))
        self.typed = dict(zip(self.nodes, ast.walk(typed), strict=False))
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.words = Counter(WORD.findall(tidy))
        self.variables: dict[str, int] = {}  # the row on which each first gets a value
        for node in self.nodes:
            match node:
                case ast.arg(arg=name) | ast.Name(id=name, ctx=ast.Store()) if name != "_":
                    self.variables[name] = min(node.lineno, self.variables.get(name, node.lineno))
        self.arguments = [node.arg for node in self.nodes if isinstance(node, ast.arg)]
        names = "|".join(self.variables) or "(?!)"
        self.variables_in = lru_cache(re.compile(rf"\b(?<!\.)(?:{names})\b").findall)
        self._latest_first = sorted(self.variables, key=lambda name: -self.variables[name])

    @cached_property
    def statements(self) -> list[ast.stmt]:
        inner = (node for node in self.nodes if self.parents.get(node) is not self.tree)
        return [node for node in inner if isinstance(node, ast.stmt)]

    @cached_property
    def expressions(self) -> list[ast.expr]:
        """Those that can reach the result: no module, annotation, message or drawing."""
        found: list[ast.expr] = []
        waiting: list[ast.AST] = [self.tree]
        while waiting:
            node = waiting.pop()
            if isinstance(node, ast.arg | ast.JoinedStr | ast.Raise) or self.only_shows(node):
                continue
            if isinstance(node, ast.expr):
                if re.fullmatch(r"(np|numpy|math)(\.linalg)?", self.source(node)):
                    continue
                found.append(node)
            waiting += ast.iter_child_nodes(node)
        return found

    @cached_property
    def constants(self) -> Sequence[object]:
        values = (node.value for node in self.expressions if isinstance(node, ast.Constant))
        return list(dict.fromkeys(values))[:MOST_NAMES]

    def only_shows(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Expr) and bool(re.match(r"0$|print\(|plt\.", self.source(node)))

    def text(self, changed: Mapping[int, str]) -> str:
        return "\n".join({**self.rows, **changed}.values())

    def source(self, node: ast.expr | ast.stmt) -> str:
        # Columns are counted in bytes.
        return self.rows[node.lineno].encode()[node.col_offset : node.end_col_offset].decode()

    def bracketed(self, node: ast.expr) -> str:
        return f"({self.source(node)})"

    def with_text(self, changes: Mapping[Node, str]) -> dict[int, str]:
        """The rows that change when these nodes, which must not overlap, get other text."""
        rows: dict[int, str] = {}
        for node, text in sorted(changes.items(), key=lambda pair: -pair[0].col_offset):
            row = (rows.get(node.lineno) or self.rows[node.lineno]).encode()
            rows[node.lineno] = (
                row[: node.col_offset].decode() + text + row[node.end_col_offset :].decode()
            )
        return rows

    def line(self, node: ast.AST) -> int:
        typed = self.typed.get(node)
        if isinstance(typed, ast.BinOp):  # long formulas break before an operator
            return typed.right.lineno
        return getattr(typed, "end_lineno" if isinstance(typed, ast.Attribute) else "lineno", 1)

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def names_at(self, node: ast.expr | ast.stmt) -> list[str]:
        """The variables that may have a value here, the latest first."""
        return [n for n in self._latest_first if self.variables[n] <= node.lineno][:MOST_NAMES]

    def is_read_after(self, node: ast.Name) -> bool:
        later = " ".join(text for row, text in self.rows.items() if row > node.lineno)
        in_loop = any(isinstance(outer, Loop) for outer in self.around(node))
        return (in_loop and self.words[node.id] > 1) or node.id in WORD.findall(later)

    def counters(self, node: ast.expr) -> list[str]:
        """Of the loops around a node, the innermost first."""
        targets: list[ast.expr] = []
        for outer in self.around(node):
            loops = [outer] if isinstance(outer, ast.For) else getattr(outer, "generators", [])
            targets += [getattr(loop.target, "elts", [loop.target])[0] for loop in loops]
        return [each.id for each in targets if isinstance(each, ast.Name) and each.id != "_"][:2]

    def counts(self, node: ast.expr) -> list[str]:
        """Ways to count things here: the length of the first argument, or of a name nearby."""
        on_row = [word for word in WORD.findall(self.rows[node.lineno]) if word in self.variables]
        names = dict.fromkeys([*self.arguments[:1], *on_row[:3], *self.names_at(node)[:3]])
        return [f"len({name})" for name in names]


def called(node: ast.AST) -> str:
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""

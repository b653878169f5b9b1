"""A function written out row by row, and what can be asked about a place in it."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from autograder.submission.blocks import parse

MOST_NAMES = 16  # the nearest variables, as candidates for any one place
REDUCTIONS = ("sum", "mean", "std", "var", "min", "max", "median", "ptp", "prod", "norm")
WORD = re.compile(r"(?<![\w.])[^\W\d]\w*")
Loop = ast.For | ast.While
Options = Iterator[tuple[float, str]]  # a cost, and what to write in an expression's place


@dataclass(frozen=True)
class Edit:
    cost: float
    line: int  # the one at fault, in the text as it was typed
    rows: Mapping[int, str]  # what replaces these rows of the listing


class Listing:
    """A definition with one statement to a row, so that an edit is a change to a row or two."""

    def __init__(self, text: str) -> None:
        typed = parse(text)
        for node in ast.walk(typed):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value.value = 0  # a docstring would take many rows
        tidy = ast.unparse(typed)
        self.rows = dict(enumerate(tidy.split("\n"), 1))
        self.tree = parse(tidy)
        self.nodes = list(ast.walk(self.tree))
        self.typed = dict(zip(self.nodes, ast.walk(typed), strict=False))
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.words = Counter(WORD.findall(tidy))
        constants = dict.fromkeys(n.value for n in self.nodes if isinstance(n, ast.Constant))
        self.numbers = [c for c in constants if isinstance(c, int | float) and c < 1e15][
            :MOST_NAMES
        ]
        entries = islice((n for n in self.nodes if isinstance(n, ast.Subscript)), 2 * MOST_NAMES)
        self.entries = [text for text in map(ast.unparse, entries) if "shape" not in text]
        self.texts = [value for value in constants if isinstance(value, str)][:MOST_NAMES]
        self.variables: dict[str, int] = {}  # the row on which each first gets a value
        for node in self.nodes:
            match node:
                case ast.arg(arg=name) | ast.Name(id=name, ctx=ast.Store()) if name != "_":
                    self.variables[name] = min(node.lineno, self.variables.get(name, node.lineno))

    def text(self, changed: Mapping[int, str]) -> str:
        return "\n".join((self.rows | dict(changed)).values())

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
        known = [name for name, row in self.variables.items() if row <= node.lineno]
        return sorted(known, key=lambda name: -self.variables[name])[:MOST_NAMES]

    def is_read_after(self, node: ast.Name) -> bool:
        later = " ".join(text for row, text in self.rows.items() if row > node.lineno)
        in_loop = any(isinstance(outer, Loop) for outer in self.around(node))
        return in_loop or node.id in WORD.findall(later)

    def with_text(self, node: ast.expr | ast.stmt, text: str, row: str | None = None) -> str:
        encoded = (row or self.rows[node.lineno]).encode()  # columns are counted in bytes
        return encoded[: node.col_offset].decode() + text + encoded[node.end_col_offset :].decode()


def matters(listing: Listing, node: ast.expr) -> bool:
    """Whether it is a value that can reach the result: no module, annotation or message."""
    match node, listing.parents[node]:
        case ast.Name(id=name), ast.Attribute() if name in ("np", "numpy", "math"):
            return False
        case ast.Attribute(attr="linalg"), _:
            return False
        case ast.Constant(), ast.Expr():
            return False
    return not any(
        isinstance(outer, ast.arg | ast.JoinedStr | ast.Raise) or called(outer) == "print"
        for outer in (node, *listing.around(node))
    )


def called(node: ast.AST) -> str:
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""


def bracketed(node: ast.AST) -> str:
    return f"({ast.unparse(node)})"


def arguments_at(listing: Listing, node: ast.expr) -> list[str]:
    functions = (outer for outer in listing.around(node) if isinstance(outer, ast.FunctionDef))
    return [argument.arg for function in functions for argument in function.args.args]


def ways_to_count(listing: Listing, node: ast.expr) -> list[str]:
    """Ways to count things here: the length of the first argument, or of a name on this row."""
    names = arguments_at(listing, node)[:1]
    names += [word for word in WORD.findall(listing.rows[node.lineno]) if word in listing.variables]
    return [f"len({name})" for name in list(dict.fromkeys(names))[:4]]

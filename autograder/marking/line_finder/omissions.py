"""Edits for an expression around which something is missing."""

import ast
import re
from itertools import permutations

from autograder.marking.line_finder.listing import (
    MOST_NAMES,
    REDUCTIONS,
    Listing,
    Options,
    arguments_at,
    bracketed,
    called,
    ways_to_count,
)


def completed(listing: Listing, node: ast.expr) -> Options:
    """Something is missing around the expression."""
    parent, it = listing.parents[node], bracketed(node)
    is_value = isinstance(node, ast.Name | ast.BinOp | ast.Call | ast.Subscript | ast.Attribute)
    is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
    if is_stored and isinstance(node, ast.Name):
        yield from ((5, f"{node.id}[{index}]") for index in _indices(listing, node))
    if not is_value or is_stored or isinstance(parent, ast.Expr):
        return
    if getattr(parent, "func", None) is node or called(parent) == "len":
        return
    if isinstance(parent, ast.If | ast.While | ast.IfExp | ast.BoolOp):
        yield 2.5, f"not {it}"
    is_index = isinstance(parent, ast.Slice) or getattr(parent, "slice", None) is node
    is_count = called(node) == "len" or re.search(r"\.(shape\[.\]|size)\)$", it)
    if is_index or is_count or called(parent) in ("range", "zeros", "ones", "empty"):
        yield from ((3, f"{it} {sign} 1") for sign in "+-")
        if not isinstance(parent, ast.BinOp):
            yield from ((5.5, f"{it} + {name}") for name in listing.names_at(node))
            return
    is_whole = isinstance(parent, ast.stmt)
    if isinstance(node, ast.Name):
        yield 1.5 if is_whole else 5, f"np.copy({it})"
        yield from ((5, f"{it}[{index}]") for index in _indices(listing, node))
    yield 3.5 if isinstance(node, ast.Name) else 5, f"{it}.T"
    yield 4, f"{it} ** 2"
    yield from ((4 + (not is_whole), f"np.{f}({it})") for f in ("sqrt", "sum", "mean", "abs"))
    yield from ((5, f"np.{f}({it})") for f in ("ravel", "linalg.inv"))
    yield from ((6, f"np.{f}({it}, axis=0)") for f in ("sum", "mean", "std", "min", "max"))
    yield from ((6, f) for f in (f"np.sum({it}, axis=1)", f"np.reshape({it}, (-1, 1))"))
    yield from _with_term(listing, node)


def _with_term(listing: Listing, node: ast.expr) -> Options:
    """A factor or a term is missing. It could often go on any of several lines.

    A constant or a count belongs where a sum is taken, and a variable where the value is used.
    """
    parent, it = listing.parents[node], bracketed(node)
    is_whole = isinstance(parent, ast.stmt)
    is_sum = called(node) in (*REDUCTIONS, "dot") or type(getattr(node, "op", 0)) is ast.MatMult
    is_step = isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Name)
    doubt = 0 if is_sum else 0.3 if isinstance(parent, ast.BinOp | ast.Return) else 0.6
    yield from ((4.5 + doubt, f) for f in (f"-{it}", f"{it} / 2", f"{it} * 2", f"1 - {it}"))
    yield from ((6, f) for f in (f"1 / {it}", f"{it} + 1", f"{it} - 1"))
    for size in ways_to_count(listing, node):
        yield 4.5 + doubt if is_whole or is_sum else 7, f"{it} / {size}"
        yield 6.5, size
        if is_whole or is_sum:
            yield 6.5 + doubt, f"{it} / (2 * {size})"
    cost = 6.3 + 0.5 * is_step - 0.01 * node.lineno / len(listing.rows)
    for name in listing.names_at(node):
        yield from ((cost, f"{it} {sign} {name}") for sign in "*/-+")
        yield from ((cost + 1.5, f) for f in (f"{name} - {it}", f"{name} @ {it}", f"{it} @ {name}"))
        if isinstance(node, ast.Call) and called(node) == "sum":  # the sum lacks its weights
            summed = node.args[0] if node.args else getattr(node.func, "value", node)
            yield 6, f"{name}.T @ {bracketed(summed)}"
    for piece in _pieces(listing, node):
        yield from ((cost + 0.5, f"{it} {sign} {piece}") for sign in "*-")
        yield from ((cost + 1.5, f"{it} {sign} {piece}") for sign in "/+")


def _counters(listing: Listing, node: ast.expr) -> list[str]:
    loops = [outer for outer in listing.around(node) if isinstance(outer, ast.For)]
    names = [loop.target.id for loop in loops if isinstance(loop.target, ast.Name)]
    return [name for name in names if name != "_"][:2]


def _indices(listing: Listing, node: ast.expr) -> list[str]:
    counters = _counters(listing, node)
    return [*counters, *(f":, {counter}" for counter in counters), "0", "1", "-1", "1:"]


def _pieces(listing: Listing, node: ast.expr) -> list[str]:
    """Entries and columns: those that the code takes elsewhere, and the usual ones of arguments."""
    texts = listing.entries[:MOST_NAMES]
    arguments, counters = arguments_at(listing, node), _counters(listing, node)
    texts += [f"{name}[{index}]" for name in arguments[:3] for index in counters or "01"]
    cells = [(":", "1"), *((counter, "1") for counter in counters), *permutations(counters, 2)]
    texts += [f"{name}[{row}, {column}]" for name in arguments[:1] for row, column in cells]
    return list(dict.fromkeys(texts))

"""Edits for an expression around which something is missing."""

import ast
import re
from itertools import permutations

from autograder.marking.line_finder.corrections import role
from autograder.marking.line_finder.listing import MOST_NAMES, REDUCTIONS, Listing, Options, called

ITERABLES = ("range({})", "range(len({}))", "{}.items()", "sorted({})", "enumerate({})")


def completed(listing: Listing, node: ast.expr) -> Options:
    """An index, a function, a constant or a count is missing."""
    parent, it = listing.parents[node], listing.bracketed(node)
    if isinstance(node, ast.Name) and not _is_called(listing, node):
        yield from ((5, "index", f"{node.id}[{index}]") for index in _indices(listing, node))
    if isinstance(node, ast.List | ast.ListComp) and isinstance(parent, ast.Assign):
        yield 3, "array", f"np.array({it}, dtype=float)"
    if not _takes_more(listing, node):
        return
    if isinstance(parent, ast.If | ast.While | ast.IfExp | ast.BoolOp | ast.UnaryOp):
        yield 2.5, "condition", f"not {it}"
        yield from ((2.5, "condition", f"np.{f}({it})") for f in ("any", "all"))
    if getattr(parent, "iter", None) is node:
        yield from ((2, "range", f.format(it)) for f in ITERABLES)
    if _is_count(listing, node):
        kind = role(listing, node, "count")
        yield from ((3, kind, f"{it} {sign} 1") for sign in "+-")
        yield from ((3.5, kind, f.format(it)) for f in ("len({})", "int({})", "int(np.ceil({}))"))
        if not isinstance(parent, ast.BinOp):
            yield from (
                (5.5, kind, f"{it} {s} {name}") for name in listing.names_at(node) for s in "+*"
            )
            return
    is_whole, is_name = isinstance(parent, ast.stmt), isinstance(node, ast.Name)
    if called(parent) in ("min", "max"):
        yield 4, "order", f"sorted({it})"
    if is_name:
        yield 1.5 if is_whole else 5, "copy", f"np.copy({it})"
    if is_name or isinstance(node, ast.Call):
        yield 4.9, "array", f"np.array({it}, dtype=float)"
    if isinstance(node, ast.Call) and is_whole:
        yield from ((4, "index", f"{it}[{index}]") for index in (0, 1))
    yield 3.5 if is_name else 4.5, "shape", f"{it}.T"
    yield from ((5, "shape", f"np.ravel({it})"), (6, "shape", f"np.reshape({it}, (-1, 1))"))
    yield 4, "missing", f"{it} ** 2"
    yield from (
        (4 + (not is_whole), "missing", f"np.{f}({it})") for f in ("sqrt", "sum", "mean", "abs")
    )
    yield 5, "missing", f"np.linalg.inv({it})"
    for function in "sum", "mean", "std", "min", "max":
        yield 6, "missing", f"np.{function}({it}, axis=0)"
    yield 6, "missing", f"np.sum({it}, axis=1)"

    # A constant or a count could go on any of several lines. It belongs where a sum is taken.
    is_sum = called(node) in (*REDUCTIONS, "dot") or type(getattr(node, "op", 0)) is ast.MatMult
    doubt = 0 if is_sum else 0.2 if isinstance(parent, ast.BinOp | ast.Return) else 0.4
    yield from (
        (4.4 + doubt, "missing", f) for f in (f"-{it}", f"{it} / 2", f"{it} * 2", f"1 - {it}")
    )
    yield from ((6, "missing", f) for f in (f"1 / {it}", f"{it} + 1", f"{it} - 1"))
    for count in listing.counts(node):
        yield 4.4 + doubt if is_whole or is_sum else 7, "missing", f"{it} / {count}"
        yield 6.5, "count", count
        if is_whole or is_sum:
            yield from (
                (6.5 + doubt, "missing", f) for f in (f"{it} / (2 * {count})", f"{it} * {count}")
            )


def with_term(listing: Listing, node: ast.expr) -> Options:
    """A variable is missing, as a factor or a term. These edits are many, and unlikely."""
    parent, it = listing.parents[node], listing.bracketed(node)
    if not _takes_more(listing, node) or _is_count(listing, node):
        return
    # It belongs where the value is used, rather than where it is given a name.
    is_step = isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Name)
    cost = 6.3 + 0.5 * is_step - 0.01 * node.lineno / len(listing.rows)
    for name in listing.names_at(node):
        yield from ((cost, "missing", f"{it} {sign} {name}") for sign in "*/-+")
        for other in f"{name} - {it}", f"{name} @ {it}", f"{it} @ {name}":
            yield cost + 1.5, "missing", other
        if isinstance(node, ast.Call) and called(node) == "sum":  # the sum lacks its weights
            summed = node.args[0] if node.args else getattr(node.func, "value", node)
            yield 6, "missing", f"{name}.T @ {listing.bracketed(summed)}"
    for piece in _pieces(listing, node):
        yield cost - isinstance(node, ast.BinOp | ast.Name), "missing", f"{it} * {piece}"
        yield cost + 0.5, "missing", f"{it} - {piece}"
        yield from ((cost + 1.5, "missing", f"{it} {sign} {piece}") for sign in "/+")


def _is_called(listing: Listing, node: ast.expr) -> bool:
    return getattr(listing.parents[node], "func", None) is node


def _takes_more(listing: Listing, node: ast.expr) -> bool:
    parent = listing.parents[node]
    return (
        isinstance(
            node, ast.Name | ast.BinOp | ast.Call | ast.Subscript | ast.Attribute | ast.Compare
        )
        and not isinstance(getattr(node, "ctx", None), ast.Store)
        and not (
            isinstance(parent, ast.Expr) or _is_called(listing, node) or called(parent) == "len"
        )
    )


def _is_count(listing: Listing, node: ast.expr) -> bool:
    return bool(
        role(listing, node, "")
        or called(node) == "len"
        or called(listing.parents[node]) in ("zeros", "ones", "empty")
        or re.fullmatch(r"\w+\.(shape\[.\]|size)", listing.source(node))
    )


def _indices(listing: Listing, node: ast.expr) -> list[str]:
    counters = listing.counters(node)
    return [*counters, *(f":, {each}" for each in (*counters, 1)), "0", "1", "-1", "1:"]


def _pieces(listing: Listing, node: ast.expr) -> list[str]:
    """Entries and columns: those that the code takes elsewhere, and the usual ones of arguments."""
    taken = (listing.source(n) for n in listing.expressions if isinstance(n, ast.Subscript))
    texts = [text for text in dict.fromkeys(taken) if "shape" not in text][:MOST_NAMES]
    arguments, counters = listing.arguments, listing.counters(node)
    texts += [f"{name}[{index}]" for name in arguments[:3] for index in counters or "01"]
    cells = [(":", "1"), *((counter, "1") for counter in counters), *permutations(counters, 2)]
    texts += [f"{name}[{row}, {column}]" for name in arguments[:1] for row, column in cells]
    return list(dict.fromkeys(texts))

"""Edits for one slip that was made in several places, as a habit or by copying a line."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from autograder.marking.line_finder.listing import REDUCTIONS, Edit, Listing, called

# A kind, a pattern in a row of the listing, and what it should have been.
HABITS = [
    ("operator", r" \* ", " @ "),
    ("operator", r" @ ", " * "),
    ("operator", r" // ", " / "),
    ("operator", r"^( *return .*\w)\.(\w+)$", r"\1, \2"),
    ("operator", r" \* 2\b", " ** 2"),
    ("operator", r"^( *\S+) = ", r"\1 += "),
    ("operator", r"^( *\S+) = \+", r"\1 += "),
    ("operator", r"^( *\S+) = -", r"\1 -= "),
    ("operator", r"^( *\S+) \+= ", r"\1 -= "),
    ("operator", r"^( *(\S+) = \2) \+ ", r"\1 - "),
    ("copy", r"^( *(\w+)) ([-+*/])= (.*)", r"\1 = \2 \3 (\4)"),
    ("axis", r"(?<![\w.])(min|max|sum)\(([\w.]+)\)", r"np.\1(\2, axis=0)"),
    ("condition", r"np\.is\w+\(\w+\)", r"\g<0>.any()"),
    ("function", r"(?<![\w.])(mean|std|sqrt|dot|zeros|ones|array)\(", r"np.\1("),
    ("function", r"\bmath\.", "np."),
    ("function", r"\b(min|max)imum\((\w+).*?\)", r"\1(\2, axis=0)"),
    ("function", r"\bnp\.sum\b", "np.mean"),
    ("function", r"\.sum\(", ".mean("),
    ("index", r"\b(\w+)\[(\w+)\](?!\[)", r"\1"),
    ("index", r"\[(\w+)(?:\]\[|, )(\w+)\]", r"[\2, \1]"),
    ("array", r"(?<![\w\])])\[0(, 0)*\]", r"np.array(\g<0>, dtype=float)"),
    ("array", r"^( *\w+ = np\.(?:array|zeros)\(.*)\)$", r"\1).astype(float)"),
    ("store", r"^( *\w+)\[\w+\] = (.*)", r"\1.append(\2)"),
    ("store", r"^( *)(\w+) = (\2\.append\()", r"\1\3"),
    ("store", r"^( *)(\w+)\.append\((.*)", r"\1\2 = np.append(\2, \3"),
]


def habits(listing: Listing) -> Iterator[Edit]:
    by_variable = []
    for name in listing.variables:
        by_variable += [
            ("call", rf"\b{name}\(([^()]*)\)", rf"{name}[\1]"),
            ("index", rf"\b{name}\[(\w+)\](?!\[)", rf"{name}[:, \1]"),
            ("index", rf"\b{name}\[(\w+)\](?!\[)", rf"{name}[\1, 1]"),
            ("index", rf"\b{name}\[([\w:, ]*?)([12])\]", rf"{name}[\1\2 - 1]"),
        ] * any(re.search(rf"\b{name}[(\[]", row) for row in listing.rows.values())
    for kind, pattern, instead in [*HABITS, *by_variable]:
        yield from _throughout(listing, kind, pattern, instead)
    carets = [n for n in listing.expressions if isinstance(getattr(n, "op", None), ast.BitXor)]
    if carets:  # in the text as typed, since a listing drops the brackets that `^` does not need
        mended = Listing(listing.typed_text.replace("^", "**")).text({})
        rows = dict.fromkeys(listing.rows, "") | {1: mended}
        yield Edit(0, "operator", min(map(listing.line, carets)), rows)
    yield from _every_axis(listing)
    yield from _renamed(listing)


def _throughout(listing: Listing, kind: str, pattern: str, instead: str) -> Iterator[Edit]:
    """On each row alone, on each two in a row, and on all."""
    edited = {row: re.sub(pattern, instead, text) for row, text in listing.rows.items() if row > 1}
    rows = [row for row, text in edited.items() if text != listing.rows[row]]
    lines = {node.lineno: listing.line(node) for node in listing.statements}
    for chosen in (*zip(rows), *pairwise(rows), rows) if rows else ():
        yield Edit(3, kind, lines.get(chosen[0], 1), {row: edited[row] for row in chosen})


def _every_axis(listing: Listing) -> Iterator[Edit]:
    calls = [n for n in listing.expressions if isinstance(n, ast.Call) and called(n) in REDUCTIONS]
    changes: dict[ast.expr, str] = {}
    for call in calls:
        if not any(outer in calls for outer in listing.around(call)):
            others = [keyword for keyword in call.keywords if keyword.arg != "axis"]
            given = [each for each in call.args if not isinstance(each, ast.Constant)]
            axis = ast.keyword("axis", ast.Constant(0))
            text = ast.unparse(ast.Call(call.func, given, [*others, axis]))
            changes |= {call: text} if text != listing.source(call) else {}
    if changes:
        yield Edit(3, "axis", min(map(listing.line, changes)), listing.with_text(changes))


def _renamed(listing: Listing) -> Iterator[Edit]:
    """Two names for one thing, one name for two things, or two names in each other's places."""
    names = [node for node in listing.expressions if isinstance(node, ast.Name)]
    for node in listing.statements:
        match node:
            case ast.Assign(targets=[ast.Name(id=new)], value=value):
                sources = {n.id for n in ast.walk(value) if isinstance(n, ast.Name)}
                for old in sorted(sources & listing.variables.keys() - {new}):
                    same: dict[ast.expr, str] = {n: old for n in names if n.id == new}
                    yield Edit(3.6, "name", listing.line(node), listing.with_text(same))
            case ast.For(target=ast.Name(id=name)) if name in listing.variables:
                if listing.variables[name] < node.lineno:
                    inside = set(ast.walk(node)) - set(ast.walk(node.iter))
                    fresh: dict[ast.expr, str] = {
                        n: "_new" for n in names if n.id == name and n in inside
                    }
                    yield Edit(1, "reused", listing.line(node), listing.with_text(fresh))
        if node.lineno == node.end_lineno:
            terms = [
                term
                for term in ast.walk(node)
                if isinstance(term, ast.Name | ast.Subscript)
                and isinstance(listing.parents[term], ast.BinOp)
            ]
            for a, b in combinations(sorted(terms, key=lambda term: term.col_offset)[:8], 2):
                if b not in ast.walk(a):
                    swap: dict[ast.expr, str] = {a: listing.source(b), b: listing.source(a)}
                    yield Edit(4, "order", listing.line(a), listing.with_text(swap))

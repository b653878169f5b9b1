"""Edits for whole statements: what they do, and where they stand."""

import ast
from collections.abc import Iterator
from itertools import combinations

from autograder.marking.line_finder.listing import (
    REDUCTIONS,
    WORD,
    Edit,
    Listing,
    Loop,
    Options,
    bracketed,
    called,
    matters,
)


def every_axis(listing: Listing) -> Iterator[Edit]:
    """Whoever forgets or mistakes an axis tends to do so in every call."""
    calls = [n for n in listing.nodes if isinstance(n, ast.Call) and called(n) in REDUCTIONS]
    calls.sort(key=lambda call: (call.end_lineno, call.end_col_offset), reverse=True)
    rows: dict[int, str] = {}
    line = 0
    for call in calls:
        others = [keyword for keyword in call.keywords if keyword.arg != "axis"]
        axis = ast.keyword("axis", ast.Constant(0))
        text = ast.unparse(ast.Call(call.func, call.args, [*others, axis]))
        if text != ast.unparse(call):
            rows[call.lineno] = listing.with_text(call, text, rows.get(call.lineno))
            line = listing.line(call)
    if rows:
        yield Edit(3, line, rows)


def exchanged(listing: Listing, statement: ast.stmt) -> Iterator[Edit]:
    """Two variables or entries of one formula are each in the other's place."""
    if statement.lineno != statement.end_lineno:
        return
    terms = [
        node
        for node in ast.walk(statement)
        if isinstance(node, ast.Name | ast.Subscript)
        and isinstance(listing.parents[node], ast.BinOp)
    ]
    for first, second in combinations(sorted(terms, key=lambda n: n.col_offset)[:8], 2):
        if second not in ast.walk(first):
            row = listing.with_text(second, ast.unparse(first))
            row = listing.with_text(first, ast.unparse(second), row)
            yield Edit(4, listing.line(first), {statement.lineno: row})


def restated(listing: Listing, node: ast.stmt) -> Options:
    """The statement does the wrong thing with its value."""
    if node.lineno == node.end_lineno:
        yield 4, "pass"
    match node:
        case ast.Assign(targets=[target], value=value):
            yield from ((1.5, f"{ast.unparse(target)} {s}= {bracketed(value)}") for s in "+-*/")
        case ast.AugAssign(target=target, op=op, value=value):
            name, new = ast.unparse(target), bracketed(value)
            yield from ((1.1, f"{name} {sign}= {new}") for sign in ("", "+", "-", "*", "/"))
            yield 1.5, f"{name} = {ast.unparse(ast.BinOp(target, op, value))}"
        case ast.Expr(value=value) if matters(listing, value):
            yield 2, f"return {ast.unparse(value)}"
            yield from ((4, f"{name} = {ast.unparse(value)}") for name in listing.names_at(node))
        case ast.Return(value=value):
            values = getattr(value, "elts", [value] if value else [])
            texts = [ast.unparse(item) for item in values]
            for name in listing.names_at(node):
                for i in range(len(texts) + 1):
                    yield 5, f"return {', '.join([*texts[:i], name, *texts[i:]])}"
        case ast.Break() | ast.Continue():
            yield from ((1.5, word) for word in ("break", "continue"))


def rearranged(listing: Listing, node: ast.stmt) -> Iterator[Edit]:
    """A statement is in the wrong place, or one that it relies on is missing."""
    rows, line, first = listing.rows, listing.line(node), node.lineno
    own = range(first, _last(node) + 1)

    def put(text: str, beside: ast.stmt, *, after: bool) -> dict[int, str]:
        text = "\n".join(" " * beside.col_offset + row for row in text.split("\n"))
        row = _last(beside) if after else beside.lineno
        kept = "" if row in own else rows[row]
        return {row: f"{kept}\n{text}" if after else f"{text}\n{kept}"}

    source = ast.unparse(node)
    for cost, beside, after in _places(listing, node):
        yield Edit(cost, line, dict.fromkeys(own, "") | put(source, beside, after=after))

    parent, indent = listing.parents[node], "\n" + " " * node.col_offset
    if isinstance(parent, ast.FunctionDef) and parent.body[-1] is node:
        names = listing.names_at(parent.body[-1]) if not isinstance(node, ast.Return) else []
        pairs = [f"{a}, {b}" for a in names[:8] for b in names[:8] if a != b]
        for value in (*names, *pairs):
            yield Edit(3, line, {own[-1]: f"{rows[own[-1]]}{indent}return {value}"})
    if isinstance(node, ast.While):
        for name in listing.variables.keys() & WORD.findall(rows[first]):
            yield Edit(2, line, {own[-1]: f"{rows[own[-1]]}{indent}    {name} += 1"})
    match node, parent:
        case ast.Assign(targets=[ast.Name(id=name)], value=total), ast.For() | ast.While():
            adds = listing.with_text(node, f"{name} += {ast.unparse(total)}")
            yield Edit(3, line, put(f"{name} = 0", parent, after=False) | {first: adds})
    yield from _copies(listing, node)


def _last(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def _places(listing: Listing, node: ast.stmt) -> Iterator[tuple[float, ast.stmt, bool]]:
    """Where it could belong: a cost, another statement, and whether to go after that one."""
    parent = listing.parents[node]
    body: list[ast.stmt] = getattr(parent, "body", [])
    if node not in body or (isinstance(node, ast.Expr) and not matters(listing, node.value)):
        return
    at = body.index(node)
    for i in range(max(at - 4, 0), min(at + 5, len(body))):
        other = body[i]
        if i != at:
            yield 1.2 + 0.8 * abs(i - at), other, i > at
        if i != at and isinstance(other, Loop | ast.If):
            yield 2, other.body[0], False
            yield 2, other.body[-1], True
    if isinstance(parent, Loop | ast.If):
        yield from ((2, parent, after) for after in (False, True))


def _copies(listing: Listing, node: ast.stmt) -> Iterator[Edit]:
    """An array is changed in place, while its old values are still needed."""
    line, outers = listing.line(node), list(listing.around(node))
    if not isinstance(node, ast.Assign | ast.AugAssign):
        return

    def first_in(outer: ast.FunctionDef | Loop, statement: str) -> dict[int, str]:
        row = listing.rows[outer.lineno]
        return {outer.lineno: f"{row}\n{' ' * outer.body[0].col_offset}{statement}"}

    target = node.targets[0] if isinstance(node, ast.Assign) else node.target
    if isinstance(node, ast.AugAssign) or not isinstance(target, ast.Name):
        name = ast.unparse(target).partition("[")[0]
        for function in (outer for outer in outers if isinstance(outer, ast.FunctionDef)):
            yield Edit(3, line, first_in(function, f"{name} = np.copy({name})"))
    value = ast.unparse(node.value)
    for name in listing.variables.keys() & WORD.findall(value):
        if any(row.lstrip().startswith(f"{name}[") for row in listing.rows.values()):
            old = WORD.sub(lambda word: "_old" if word[0] == name else word[0], value)  # noqa: B023
            for loop in (outer for outer in outers if isinstance(outer, Loop)):
                rows = {node.lineno: listing.with_text(node.value, old)}
                yield Edit(3.5, line, rows | first_in(loop, f"_old = np.copy({name})"))

"""Edits for whole statements: what they do, and where they stand."""

import ast
import re
from collections.abc import Iterator, Sequence

from autograder.marking.line_finder.listing import WORD, Edit, Listing, Loop, Options, called

LONGEST_RUN = 3  # statements that are moved together
SAME_ARRAY = re.compile(r"[^\W\d]\w*(\[.*:.*\]|\.T|\.(reshape|ravel)\(.*\))?|np\.asarray\(.*\)")


def restated(listing: Listing, node: ast.stmt) -> Options:
    """The statement does the wrong thing with its value."""
    text = listing.source
    match node:
        case ast.Assign(targets=[_, _, *_] as targets, value=value):
            yield 1, "copy", "; ".join(f"{text(target)} = {text(value)}" for target in targets)
        case ast.Assign(targets=[target], value=value):
            if SAME_ARRAY.fullmatch(text(value)) and isinstance(target, ast.Name):
                yield 0.5, "copy", f"{text(target)} = np.copy({text(value)})"
            yield from ((1.5, "update", f"{text(target)} {s}= ({text(value)})") for s in "+-*/")
        case ast.AugAssign(target=target, value=value):
            for sign in "", "+", "-", "*", "/":
                yield 1.1, "update", f"{text(target)} {sign}= ({text(value)})"
        case ast.Expr(value=ast.Call(args=[*_, shown]) as value) if called(value) == "print":
            yield 2, "return", f"return {text(shown)}"
        case ast.Expr(value=ast.Compare(left=left, comparators=[right])):
            yield 1, "operator", f"{text(left)} = {text(right)}"
        case ast.Expr(value=value) if not listing.only_shows(node):
            yield 2, "return", f"return {text(value)}"
            yield from ((4, "store", f"{name} = {text(value)}") for name in listing.names_at(node))
        case ast.Return(value=value):
            texts = list(map(text, getattr(value, "elts", [value] if value else [])))
            for name in listing.names_at(node):
                for i in range(len(texts) + 1):
                    yield 5, "return", f"return {', '.join([*texts[:i], name, *texts[i:]])}"
        case ast.Break() | ast.Continue():
            yield from ((1.5, "leaves", word) for word in ("break", "continue"))


def rearranged(listing: Listing, node: ast.stmt) -> Iterator[Edit]:
    """A statement is in the wrong place, or should not be there at all."""
    if listing.only_shows(node):
        return
    parent, line = listing.parents[node], listing.line(node)
    body = next(
        b for part in ("body", "orelse", "finalbody") if node in (b := getattr(parent, part, []))
    )
    gone = dict.fromkeys(range(node.lineno, _last(node) + 1), "")
    cost = 1.0 if isinstance(node, ast.Raise) else 4
    yield Edit(cost, "needless", line, gone | {node.lineno: " " * node.col_offset + "pass"})
    if isinstance(parent, ast.If) and body is parent.orelse and len(body) == 1:
        loop = listing.parents[parent]  # `else: return` belongs after the loop
        if isinstance(loop, Loop) and isinstance(node, ast.Return):
            yield Edit(2, "in-loop", line, _moved(listing, [node], loop, after=True))
    at = body.index(node)
    for length in range(1, min(LONGEST_RUN, len(body) - at) + 1):
        run = body[at : at + length]
        for cost, kind, beside, after in _places(parent, body, at, length):
            yield Edit(
                cost + 0.8 * (length - 1), kind, line, _moved(listing, run, beside, after=after)
            )


def _places(
    parent: ast.AST, body: Sequence[ast.stmt], at: int, length: int
) -> Iterator[tuple[float, str, ast.stmt, bool]]:
    """Where a run could belong: a cost, a kind, another statement, and whether to go after it."""
    for i in (*range(max(at - 4, 0), at), *range(at + length, min(at + length + 6, len(body)))):
        other = body[i]
        if length == 1 and not isinstance(body[at], ast.Return):
            # Of two lines in the wrong order, the later one is where it shows.
            yield 1.2 + 0.8 * abs(i - at) + 0.1 * (i > at), "place", other, i > at
        if isinstance(other, Loop | ast.If):
            kind = "outside-loop" if isinstance(other, Loop) else "indent"
            yield 2, kind, other.body[0], False
            yield 2, kind, other.body[-1], True
    if isinstance(parent, Loop | ast.If):
        kind = "in-loop" if isinstance(parent, Loop) else "indent"
        yield from ((2, kind, parent, after) for after in (False, True))


def _moved(
    listing: Listing, run: Sequence[ast.stmt], beside: ast.stmt, *, after: bool
) -> dict[int, str]:
    own = range(run[0].lineno, _last(run[-1]) + 1)
    text = "\n".join(listing.rows[row][run[0].col_offset :] for row in own)
    emptied = dict.fromkeys(own, "") | {own[0]: " " * run[0].col_offset + "pass"}
    return _put(listing, text, beside, after=after, rows=emptied)


def _put(
    listing: Listing,
    text: str,
    beside: ast.stmt,
    *,
    after: bool,
    rows: dict[int, str] | None = None,
) -> dict[int, str]:
    text = "\n".join(" " * beside.col_offset + row for row in text.split("\n"))
    row = _last(beside) if after else beside.lineno
    kept = (rows or {}).get(row, listing.rows[row])
    return (rows or {}) | {row: f"{kept}\n{text}" if after else f"{text}\n{kept}"}


def _last(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def supplemented(listing: Listing, node: ast.stmt) -> Iterator[Edit]:
    """A statement that this one relies on is missing."""
    line, parent, text = listing.line(node), listing.parents[node], listing.source
    loops = [outer for outer in listing.around(node) if isinstance(outer, Loop)]
    if (
        isinstance(parent, ast.FunctionDef)
        and parent.body[-1] is node
        and not isinstance(node, ast.Return)
    ):
        end = max(ast.walk(node), key=lambda inner: getattr(inner, "lineno", 0))
        names = listing.names_at(end if isinstance(end, ast.stmt) else node)
        pairs = [f"{a}, {b}" for a in names[:8] for b in names[:8] if a != b]
        few = sorted(names[:5], key=listing.variables.__getitem__)
        triples = [f"{a}, {b}, {c}" for a in few for b in few for c in few if len({a, b, c}) == 3]
        for value in (*names, *pairs, *triples):
            yield Edit(3, "return", line, _put(listing, f"return {value}", node, after=True))
    match node:
        case ast.While(test=test, body=body):
            for name in (word for word in WORD.findall(text(test)) if word in listing.variables):
                for step in "1", *listing.arguments:
                    rows = _put(listing, f"{name} += {step}", body[-1], after=True)
                    yield Edit(0.5 if step == "1" else 3, "counter", line, rows)
        case ast.If(test=test, body=body) if loops:  # the best so far is never brought up to date
            for each in (inner for inner in ast.walk(test) if isinstance(inner, ast.Compare)):
                sides = text(each.left), text(each.comparators[0])
                for a, b in sides, sides[::-1]:
                    yield Edit(3, "stale", line, _put(listing, f"{a} = {b}", body[-1], after=True))
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AugAssign(target=ast.Name(id=name)):
            for loop in loops:
                yield Edit(3, "start", line, _put(listing, f"{name} = 0", loop, after=False))
                adds = listing.with_text({node: f"{name} += {text(node.value)}"})
                yield Edit(
                    3, "update", line, _put(listing, f"{name} = 0", loop, after=False, rows=adds)
                )
    if isinstance(node, ast.Assign | ast.AugAssign):
        yield from _copies(listing, node, loops)


def _copies(
    listing: Listing, node: ast.Assign | ast.AugAssign, loops: Sequence[Loop]
) -> Iterator[Edit]:
    """An array is changed in place, while its old values are still needed."""
    line, value = listing.line(node), listing.source(node.value)
    target = node.targets[0] if isinstance(node, ast.Assign) else node.target
    if isinstance(node, ast.AugAssign) or not isinstance(target, ast.Name):
        name = listing.source(target).partition("[")[0]
        for outer in (o for o in listing.around(node) if isinstance(o, ast.FunctionDef)):
            yield Edit(
                3,
                "copy",
                line,
                _put(listing, f"{name} = np.copy({name})", outer.body[0], after=False),
            )
    for name in (word for word in dict.fromkeys(WORD.findall(value)) if word in listing.variables):
        if any(row.lstrip().startswith(f"{name}[") for row in listing.rows.values()):
            old = WORD.sub(lambda word: "_old" if word[0] == name else word[0], value)  # noqa: B023
            rows = listing.with_text({node.value: old})
            for loop in loops:
                saved = _put(
                    listing, f"_old = np.copy({name})", loop.body[0], after=False, rows=rows
                )
                yield Edit(3.5, "overwritten", line, saved)

"""Edits for an expression in which something is wrong."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from autograder.marking.line_finder.listing import (
    REDUCTIONS,
    Listing,
    Options,
    bracketed,
    called,
    ways_to_count,
)

CONFUSED = (
    REDUCTIONS,
    ("sum", "average"),
    ("amin", "amax"),
    ("minimum", "maximum"),
    ("argmin", "argmax"),
    ("sqrt", "square", "abs", "exp", "log"),
    ("zeros", "ones"),
    ("zeros_like", "ones_like", "copy"),
    ("any", "all"),
    ("isfinite", "isnan", "isinf"),
    ("floor", "ceil"),
    ("add", "subtract", "multiply", "divide", "dot"),
    ("dot", "outer", "matmul"),
    ("hstack", "vstack", "column_stack"),
    ("append", "extend"),
    ("keys", "values", "items"),
    ("array", "asarray"),
)
# For each operator, what it is often typed for, and what it seldom is.
OPERATORS: Mapping[type, tuple[str, str]] = {
    ast.Add: ("-", "* /"),
    ast.Sub: ("+", "* /"),
    ast.Mult: ("/ @ **", "+ -"),
    ast.Div: ("*", "+ - //"),
    ast.FloorDiv: ("/", "* %"),
    ast.Mod: ("//", "/"),
    ast.MatMult: ("*", ""),
    ast.Pow: ("*", "/"),
}
SIGNS: Mapping[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.MatMult: "@", ast.Pow: "**"},
}


def corrected(listing: Listing, node: ast.expr) -> Options:
    """Something in the expression is wrong, or should not be there."""
    parent = listing.parents[node]
    match node:
        case ast.Name(id=name) if isinstance(parent, ast.Call) and parent.func is node:
            yield from _other_functions("", name)
        case ast.Name():
            yield from _other_names(listing, node)
        case ast.Constant(value=bool(value)):
            yield 1, str(not value)
        case ast.Constant(value=int(value) | float(value)) if value < 1e15:
            yield from _other_numbers(listing, value)
            yield from ((6, name) for name in listing.names_at(node))
        case ast.Constant(value=str(value)):
            yield from ((2, repr(other)) for other in listing.texts if other != value)
        case ast.BinOp():
            yield from _other_arithmetic(node)
        case ast.UnaryOp(operand=operand):
            yield 1.5, ast.unparse(operand)
        case ast.BoolOp(op=op, values=values):
            yield 1, (" or " if isinstance(op, ast.And) else " and ").join(map(bracketed, values))
            yield from ((3, ast.unparse(value)) for value in values)
        case ast.Compare(left=left, comparators=[right]):
            for sign in "<", "<=", ">", ">=", "==", "!=", "is", "is not":
                yield 0.9, f"{bracketed(left)} {sign} {bracketed(right)}"
        case ast.IfExp(test=test, body=body, orelse=orelse):
            yield 2, ast.unparse(ast.IfExp(test, orelse, body))
        case ast.Attribute(value=value, attr=name):
            yield from _other_functions(f"{bracketed(value)}.", name)
            if name == "T":
                yield 2, ast.unparse(value)
            elif name == "size":
                yield 2, f"len({ast.unparse(value)})"
            elif name in REDUCTIONS and getattr(parent, "func", None) is not node:
                yield 1, f"{ast.unparse(node)}()"
        case ast.Call():
            yield from _other_calls(node)
        case ast.Subscript(value=value):
            yield 3, ast.unparse(value)
        case ast.Slice(lower=lower, upper=upper, step=step):
            one = ast.Constant(1)
            ends = (upper, lower), (None, upper), (lower, None), (lower or one, upper)
            yield from ((2.5, ast.unparse(ast.Slice(a, b, step))) for a, b in ends)
            yield 3, ast.unparse(ast.Slice(lower, upper or ast.Constant(-1), step))
        case ast.Tuple(elts=items) | ast.List(elts=items):
            form = "[{}]" if isinstance(node, ast.List) else "{},"
            for cost, texts in _other_orders([ast.unparse(item) for item in items]):
                yield cost, form.format(", ".join(texts))


def _other_functions(owner: str, name: str) -> Options:
    for family in CONFUSED:
        if name in family:
            yield from ((1.5, owner + other) for other in family if other != name)
    if not owner and name in REDUCTIONS:
        yield from ((2, f"np.{other}") for other in ("sum", "mean"))


def _other_names(listing: Listing, node: ast.Name) -> Options:
    is_read = isinstance(node.ctx, ast.Load)
    is_wasted = not is_read and not listing.is_read_after(node)
    for name in listing.names_at(node):
        if name == node.id:
            continue
        is_alike = name[0] == node.id[0] or name[-3:] == node.id[-3:]
        is_near = listing.variables[name] == listing.variables.get(node.id)
        is_unknown = listing.variables.get(node.id, node.lineno + 1) > node.lineno
        usual = 3.5 - is_alike - 0.5 * is_near + (not is_read)
        yield 1.8 if is_wasted else 1 if is_unknown else usual, name
    if is_read and node.id not in listing.variables:
        yield from ((2, size) for size in ways_to_count(listing, node))


def _other_numbers(listing: Listing, value: float) -> Options:
    whole = isinstance(value, int) or value.is_integer()
    near = [value - 1, value + 1] if whole else [value * 2, value / 2, value * 10, value / 10]
    far = [0, 1, 2, -value, value * 2, value / 2, value - 2, value + 2, value - 1, value + 1]
    if 0 < value < 1:  # one nine too few, or too many
        far += [1 - value, 1 - (1 - value) / 10, 1 - (1 - value) * 10, value / 100, value * 100]
    for cost, numbers in (1, near), (2.5, far + listing.numbers):
        yield from ((cost, f"{number:.12g}") for number in numbers if number != value)


def _other_arithmetic(node: ast.BinOp) -> Options:
    left, right, op = node.left, node.right, node.op
    a, b = bracketed(left), bracketed(right)
    if isinstance(op, ast.BitXor | ast.Mult):  # a power binds tighter, so this is done as typed
        yield 1, " ** ".join(ast.unparse(node).rsplit(" * " if type(op) in SIGNS else " ^ ", 1))
    if type(op) not in SIGNS:
        return
    # Of two lines that could each flip a sign, a `-` is the less likely to be the mistyped one.
    costs = 1.3 if isinstance(op, ast.Sub) else 1, 2.5
    for cost, signs in zip(costs, OPERATORS[type(op)], strict=True):
        yield from ((cost, f"{a} {sign} {b}") for sign in signs.split())
    if not isinstance(op, ast.Add | ast.Mult):
        yield 1.2, f"{b} {SIGNS[type(op)]} {a}"
    yield 2, a
    yield 2.5, b
    if isinstance(left, ast.BinOp):
        yield 0.9, ast.unparse(ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right)))
    if isinstance(right, ast.BinOp):
        yield 0.9, ast.unparse(ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right))
    if isinstance(left, ast.Call) and left.args:
        inside = [ast.BinOp(left.args[0], op, right), *left.args[1:]]
        yield 2, ast.unparse(ast.Call(left.func, inside, left.keywords))


def _other_calls(node: ast.Call) -> Options:
    function, name = ast.unparse(node.func), called(node)
    arguments = [ast.unparse(argument) for argument in node.args]
    keywords = [ast.unparse(keyword) for keyword in node.keywords]

    def call(*texts: str) -> str:
        return f"{function}({', '.join(texts)})"

    yield from ((cost, call(*texts, *keywords)) for cost, texts in _other_orders(arguments))
    for i in range(len(keywords)):
        yield 2, call(*arguments, *keywords[:i], *keywords[i + 1 :])
    if name in (*REDUCTIONS, "average", "amin", "amax", "concatenate"):
        for keyword in "axis=0", "axis=1", "keepdims=True":
            yield 1.5, call(*arguments, *keywords, keyword)
    if name in ("range", "arange", "enumerate"):
        yield 2, call(*arguments, "1")
        yield 2, call("1", *arguments)
        if len(arguments) == 1:
            yield 2, call("1", f"{arguments[0]} + 1")
    if isinstance(node.func, ast.Attribute):
        yield 3, ast.unparse(node.func.value)
    if node.args:
        yield 3, arguments[0]
        if isinstance(first := node.args[0], ast.BinOp):
            outside = ast.Call(node.func, [first.left, *node.args[1:]], node.keywords)
            yield 2.5, ast.unparse(ast.BinOp(outside, first.op, first.right))


def _other_orders(items: Sequence[str]) -> Iterator[tuple[float, list[str]]]:
    """With two items changing places, or with one left out."""
    if not 2 <= len(items) <= 8:
        return
    for i, j in combinations(range(len(items)), 2):
        swapped = list(items)
        swapped[i], swapped[j] = items[j], items[i]
        yield 1.4 if j == i + 1 else 2.4, swapped
    for i in range(len(items)):
        yield 3, [*items[:i], *items[i + 1 :]]

"""Edits for an expression in which something is wrong, or should not be there."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import combinations

from autograder.marking.line_finder.listing import REDUCTIONS, Listing, Options, called
from autograder.sandbox.instruments import common_numpy_names

CONFUSED = (
    tuple(name for name in REDUCTIONS if name != "median"),  # its first call loads numpy.ma
    ("sum", "average"),
    ("amin", "amax"),
    ("minimum", "maximum"),
    ("argmin", "argmax", "min", "max"),
    ("sqrt", "square", "abs", "exp", "log"),
    ("zeros", "ones"),
    ("zeros_like", "ones_like", "copy"),
    ("any", "all"),
    ("isfinite", "isnan", "isinf"),
    ("add", "subtract", "multiply", "divide", "dot"),
    ("dot", "outer", "matmul"),
    ("hstack", "vstack", "column_stack"),
    ("append", "extend"),
    ("floor", "ceil", "round"),
    ("keys", "values", "items"),
    ("array", "asarray"),
    ("transpose", "inv", "pinv"),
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


def corrected(listing: Listing, node: ast.expr, known: Sequence[str]) -> Options:
    """`known` are the functions and the texts that a misspelt one may stand for."""
    parent, text, whole = listing.parents[node], listing.source, listing.bracketed
    match node:
        case ast.Name(id=name) if getattr(parent, "func", None) is node:
            yield from _other_functions("", name)
            yield from ((1, "name", other) for other in get_close_matches(name, known, 2))
            if name in common_numpy_names():
                yield 1, "function", f"np.{name}"
        case ast.Name():
            yield from _other_names(listing, node)
        case ast.Constant(value=bool(value)):
            yield 1, "number", str(not value)
        case ast.Constant(value=int(value) | float(value)) if value < 1e15:
            kind = role(listing, node, "number")
            yield from ((cost, kind, other) for cost, other in _other_numbers(listing, value))
            yield from ((3, kind, counter) for counter in listing.counters(node) if kind == "index")
            yield from ((6, kind, other) for other in (*listing.names_at(node), "np.inf"))
            yield from (
                (6, kind, f"{name}[{i}]") for name in listing.arguments for i in "01" if not value
            )
        case ast.Constant(value=str(value)):
            yield from ((1, "text", repr(each)) for each in get_close_matches(value.lower(), known))
            yield from ((2, "text", repr(c)) for c in listing.constants if isinstance(c, str))
        case ast.BinOp():
            yield from _other_arithmetic(listing, node)
        case ast.UnaryOp(operand=operand):
            yield 1.5, role(listing, node, "operator"), text(operand)
        case ast.BoolOp(op=op, values=values):
            yield 2, "operator", ", ".join(map(whole, values))
            joint = " or " if isinstance(op, ast.And) else " and "
            yield 1, "condition", joint.join(map(whole, values))
            yield from ((3, "condition", text(value)) for value in values)
            if isinstance(first := values[0], ast.Compare):  # `a == "x" or "y"`
                choices = ", ".join(map(text, [*first.comparators, *values[1:]]))
                yield from (
                    (2, "condition", f"{text(first.left)} {test} [{choices}]")
                    for test in ("in", "not in")
                )
        case ast.Compare(left=left, comparators=[right]):
            for sign in "<", "<=", ">", ">=", "==", "!=", "is", "is not":
                yield 0.9, "condition", f"{whole(left)} {sign} {whole(right)}"
            if found := re.fullmatch(r"(.*)\.(any|all)\(\)|(?:np\.)?(any|all)\((.*)\)", text(left)):
                compared = f"({found[1] or found[4]}){text(node).removeprefix(text(left))}"
                yield 1, "brackets", f"np.{found[2] or found[3]}({compared})"
            if "nan" in text(right):
                yield from (
                    (0.5, "condition", f"{sign}np.isnan({text(left)})") for sign in ("", "~")
                )
        case ast.IfExp(test=test, body=body, orelse=orelse):
            yield 2, "order", f"{whole(orelse)} if {whole(test)} else {whole(body)}"
        case ast.Attribute():
            yield from _other_attributes(listing, node)
        case ast.Call():
            yield from _other_calls(listing, node)
        case ast.Subscript():
            yield from _other_indices(listing, node)
        case ast.Slice(lower=lower, upper=upper, step=None):
            a, b = (text(end) if end else "" for end in (lower, upper))
            others = (
                f"{b}:{a}",
                f":{b}",
                f"{a}:",
                f"{a or 1}:{b}",
                f"{a}:{b or -1}",
                f"{a}:{a} + {b}",
            )
            yield from ((2.5, "index", other) for other in others)
        case ast.Tuple(elts=items) | ast.List(elts=items):
            if isinstance(node.ctx, ast.Store):  # too few names to unpack into
                names = list(map(text, items))
                for i in range(len(names) + 1):
                    yield 1.5, "unpack", ", ".join([*names[:i], "_", *names[i:]])
            elif getattr(parent, "iter", None) is node:
                yield 1, "range", f"zip(*{whole(node)})"
            form = "[{}]" if isinstance(node, ast.List) else "{},"
            for cost, kind, texts in _other_orders(list(map(text, items))):
                yield cost, role(listing, node, kind), form.format(", ".join(texts))


def role(listing: Listing, node: ast.expr, otherwise: str) -> str:
    """What a value is for says more than what it is: an index, a loop's range or an axis."""
    inner: ast.AST = node
    for outer in listing.around(node):
        if getattr(outer, "slice", None) is inner:
            return "index"
        if called(outer) == "range":
            return "range"
        if isinstance(outer, ast.keyword) and outer.arg == "axis":
            return "axis"
        if isinstance(outer, ast.Call | ast.stmt):
            break
        inner = outer
    return otherwise


def _other_functions(owner: str, name: str) -> Options:
    for family in CONFUSED:
        if name in family:
            yield from ((1.5, "function", owner + other) for other in family if other != name)
    if name == "median" or (not owner and name in REDUCTIONS):
        yield from ((2, "function", f"np.{other}") for other in ("sum", "mean"))


def _other_attributes(listing: Listing, node: ast.Attribute) -> Options:
    owner, name = listing.source(node.value), node.attr
    yield from _other_functions(f"{listing.bracketed(node.value)}.", name)
    if owner in ("np", "math", "numpy", "np.linalg"):
        names = sorted(common_numpy_names())
        like = [name, f"linalg.{name}", f"linalg.{name[:3]}"]
        like += [] if name in names else get_close_matches(name, names)
        yield from ((1, "function", f"np.{other}") for other in like if other in names)
    elif name == "T":
        yield 2, "shape", owner
    elif name in ("size", "shape", "length"):
        yield 0.8 if name == "size" else 2, "count", f"len({owner})"
    elif getattr(listing.parents[node], "func", None) is not node:
        yield 1, "call", f"{listing.source(node)}()"
        yield 2, "name", f"{listing.bracketed(node.value)}.T"


def _other_names(listing: Listing, node: ast.Name) -> Options:
    is_read, kind = isinstance(node.ctx, ast.Load), role(listing, node, "name")
    is_wasted = not is_read and not listing.is_read_after(node)
    is_unknown = listing.variables.get(node.id, node.lineno + 1) > node.lineno
    # NumPy never finishes making an array of a list that has been put inside itself.
    around = re.findall(r"(\w+)(?:\.(?:append|insert)\(|\[.*\] = )", listing.rows[node.lineno])
    for name in listing.names_at(node):
        if name in around and is_read and isinstance(listing.parents[node], ast.Call | ast.Assign):
            continue
        is_alike = name[0].lower() == node.id[0].lower() or name[-3:] == node.id[-3:]
        is_near = listing.variables[name] == listing.variables.get(node.id)
        usual = 3.5 - is_alike - 0.5 * is_near + (not is_read)
        if is_wasted:  # likeliest in `new = old - step`
            yield 1 if name in listing.variables_in(listing.rows[node.lineno]) else 1.8, kind, name
        else:
            yield 1.5 - is_alike / 2 if is_unknown else usual, kind, name
    if is_read:
        yield from ((2 if is_unknown else 5, kind, count) for count in listing.counts(node))
    if is_read and is_unknown:
        rows = [*listing.counters(node), ":"]
        yield from (
            (2, kind, f"{name}[{row}, 1]") for name in listing.arguments[:1] for row in rows
        )
    elif kind == "index":
        yield from ((4, kind, other) for other in ("0", "1", ":"))


def _other_numbers(listing: Listing, value: float) -> Iterator[tuple[float, str]]:
    whole = isinstance(value, int) or value.is_integer()
    near = [value - 1, value + 1] if whole else [value * 2, value / 2, value * 10, value / 10]
    far = [0, 1, 2, -value, value * 2, value / 2, value - 2, value + 2, value - 1, value + 1]
    if 0 < value < 1:  # one nine too few, or too many
        far += [1 - value, 1 - (1 - value) / 10, 1 - (1 - value) * 10, value / 100, value * 100]
    if 1 < value < 2:  # a percentage added to 1
        far += [1 + (value - 1) / 10, 1 + (value - 1) / 100, 1 + (value - 1) * 10]
    far += [each for each in listing.constants if isinstance(each, int | float) and each < 1e15]
    for cost, numbers in (1, near), (2.5, far):
        yield from ((cost, f"{number:.12g}") for number in numbers if number != value)


def _other_arithmetic(listing: Listing, node: ast.BinOp) -> Options:
    left, right, op = node.left, node.right, type(node.op)
    whole = listing.bracketed
    a, b = whole(left), whole(right)
    if op is ast.Mult:  # a power binds tighter, so this is done as typed
        yield 1, "operator", " ** ".join(listing.source(node).rsplit(" * ", 1))
    elif op in (ast.Div, ast.FloorDiv):
        yield 3, "operator", f"int(np.ceil({a} / {b}))"
        yield 3, "operator", f"np.linalg.inv({b})" if a == "(1)" else f"np.linalg.solve({b}, {a})"
    elif op is ast.Add and ast.List in (type(left), type(right)):  # meant to join them
        yield 1, "array", f"np.append({a}, {b})"
    elif op is ast.Pow and b == "(-1)":
        yield 1, "operator", f"np.linalg.inv({a})"
    if op not in SIGNS:
        return
    sign, kind = SIGNS[op], role(listing, node, "operator")
    # Of two lines that could each flip a sign, a `-` is the less likely to be the mistyped one.
    for cost, others in zip((1.3 if op is ast.Sub else 1, 2.5), OPERATORS[op], strict=True):
        yield from ((cost, kind, f"{a} {other} {b}") for other in others.split())
    if op not in (ast.Add, ast.Mult):
        yield 1.2, "order", f"{b} {sign} {a}"
    yield from ((cost, role(listing, node, "surplus"), rest) for cost, rest in ((2, a), (2.5, b)))
    if isinstance(left, ast.BinOp) and type(left.op) in SIGNS:
        yield (
            0.9,
            "brackets",
            f"{whole(left.left)} {SIGNS[type(left.op)]} ({whole(left.right)} {sign} {b})",
        )
    if isinstance(right, ast.BinOp) and type(right.op) in SIGNS:
        yield (
            0.9,
            "brackets",
            f"({a} {sign} {whole(right.left)}) {SIGNS[type(right.op)]} {whole(right.right)}",
        )
    if isinstance(left, ast.Call) and left.args:
        rest = map(ast.unparse, [*left.args[1:], *left.keywords])
        inside = ", ".join([f"{whole(left.args[0])} {sign} {b}", *rest])
        yield 2, "brackets", f"{listing.source(left.func)}({inside})"


def _other_calls(listing: Listing, node: ast.Call) -> Options:
    function, name = listing.source(node.func), called(node)
    arguments = list(map(listing.source, node.args))
    keywords = list(map(ast.unparse, node.keywords))

    def call(*texts: str) -> str:
        return f"{function}({', '.join(texts)})"

    for cost, kind, texts in _other_orders(arguments):
        yield cost, "range" if name == "range" else kind, call(*texts, *keywords)
    for i, keyword in enumerate(node.keywords):
        kind = "axis" if keyword.arg == "axis" else "surplus"
        yield 2, kind, call(*arguments, *keywords[:i], *keywords[i + 1 :])
    if name in (*REDUCTIONS, "average", "amin", "amax", "concatenate", "append", "insert"):
        for extra in "axis=0", "axis=1", "keepdims=True":
            yield 1.5, "axis", call(*arguments, *keywords, extra)
    if name in ("range", "arange", "enumerate"):
        yield from ((2, "range", other) for other in (call(*arguments, "1"), call("1", *arguments)))
        yield from ((2, "range", call("1", f"{end} + 1")) for end in arguments[-1:])
        for step in listing.arguments if name == "range" else ():
            yield 4, "range", call(*(arguments if len(arguments) > 1 else ["0", *arguments]), step)
    if len(arguments) == 2:  # a comma in the place of a sign
        yield from (
            (3.5, "operator", call(f"({s.join(map(listing.bracketed, node.args))})")) for s in "-*"
        )
    if name == "size" and arguments:
        yield 0.8, "count", f"len({arguments[0]})"
    if name in ("zeros", "ones") and arguments:  # where a running minimum or maximum starts
        yield from ((3, "number", f"np.full({arguments[0]}, {s}np.inf)") for s in "+-")
    if function in ("min", "max") and arguments:
        yield 2, "missing", call(*arguments, *keywords, "default=None")
    if function.startswith("np.") and len(arguments) > 1:  # `np.zeros(m, n)`
        yield 1.5, "brackets", call(f"[{', '.join(arguments)}]", *keywords)
    if len(arguments) == 1 and (function in listing.variables or not name):
        yield 1, "times", f"({function}) * ({arguments[0]})"
    if isinstance(node.func, ast.Attribute):
        yield 3, "surplus", listing.source(node.func.value)
        yield 2, "call", f"{function}[{', '.join(arguments)}]" if arguments else function
    if arguments:
        yield 3, "surplus", arguments[0]
        if isinstance(first := node.args[0], ast.BinOp) and type(first.op) in SIGNS:
            closed = call(listing.source(first.left), *arguments[1:], *keywords)
            yield (
                2.5,
                "brackets",
                f"{closed} {SIGNS[type(first.op)]} {listing.bracketed(first.right)}",
            )


def _other_indices(listing: Listing, node: ast.Subscript) -> Options:
    owner, index = listing.source(node.value), listing.source(node.slice)
    if owner.startswith("np.") and owner.endswith("_"):  # `np.c_` alone has entries without end
        return
    yield 3, "index", owner
    if isinstance(node.value, ast.Attribute):
        yield 2, "call", f"{owner}({index})"
    if isinstance(node.value, ast.Subscript):  # `X[j][i]`
        outer, first = listing.source(node.value.value), listing.source(node.value.slice)
        yield from (
            (1.4, "index", f"{outer}[{a}, {b}]") for a, b in ((index, first), (first, index))
        )
    elif isinstance(node.slice, ast.Tuple):
        parts = list(map(listing.source, node.slice.elts))
        yield 2, "index", f"{owner}[{':'.join(parts)}]"
        yield from (
            (2.5, "index", f"{owner}[{a}, {b}]") for a, b in ((":", parts[-1]), (parts[0], ":"))
        )
    elif not owner.endswith("shape"):
        yield 2, "index", f"{owner}[:, {index}]"
        yield from ((3, "index", f"{owner}[{index}, {j}]") for j in ("1", *listing.counters(node)))
        yield from ((3, "index", f"{owner}[{i}, {index}]") for i in listing.counters(node))
        yield 4, "index", f"{owner}[{index}:]"


def _other_orders(items: Sequence[str]) -> Iterator[tuple[float, str, list[str]]]:
    """With two items changing places, or with one left out."""
    if not 2 <= len(items) <= 8:
        return
    for i, j in combinations(range(len(items)), 2):
        swapped = list(items)
        swapped[i], swapped[j] = items[j], items[i]
        yield 1.4 if j == i + 1 else 2.4, "order", swapped
    for i in range(len(items)):
        yield 3, "surplus", [*items[:i], *items[i + 1 :]]

"""Small edits that may undo a slip in any numerical Python program.

Each has a cost: the lower it is, the likelier that the edit undoes the slip itself, and does not
just make up for one somewhere else.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, permutations

from autograder.submission.blocks import parse

MOST_NAMES = 16  # the nearest variables, as candidates for any one place
REDUCTIONS = ("sum", "mean", "std", "var", "min", "max", "median", "ptp", "prod", "norm")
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

    def edits(self, parameters: Sequence[str]) -> Iterator[Edit]:
        """`parameters` are in the order that the caller passes them."""
        match self.tree.body[0]:
            case ast.FunctionDef(name=name, args=given, lineno=row) as function:
                if {argument.arg for argument in given.args} == set(parameters):
                    yield Edit(
                        0, self.line(function), {row: f"def {name}({', '.join(parameters)}):"}
                    )
        for edit in _edits(self):
            yield Edit(edit.cost + _untidiness(self, edit), edit.line, edit.rows)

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


def _untidiness(listing: Listing, edit: Edit) -> float:
    """People use the variables that they make, so one that goes unused is a sign of the slip."""
    before = WORD.findall(" ".join(listing.rows[row] for row in edit.rows))
    after = WORD.findall(" ".join(edit.rows.values()))
    cost = 0
    for name in listing.variables.keys() & {*before, *after}:
        was = listing.words[name]
        now = was - before.count(name) + after.count(name)
        cost += 2 * ((now == 1 < was) - (was == 1 < now))
    return cost


def _edits(listing: Listing) -> Iterator[Edit]:
    yield from _every_axis(listing)
    for node in listing.nodes:
        if isinstance(node, ast.stmt) and listing.parents[node] is not listing.tree:
            yield from _rearranged(listing, node)
            yield from _exchanged(listing, node)
            for cost, text in _restated(listing, node):
                yield Edit(cost, listing.line(node), {node.lineno: listing.with_text(node, text)})
        elif isinstance(node, ast.expr) and _matters(listing, node):
            is_bare = isinstance(node, ast.Slice) or isinstance(
                listing.parents[node], ast.Subscript
            )
            for cost, text in (*_corrected(listing, node), *_completed(listing, node)):
                text = text if is_bare and not _is_operand(listing, node) else f"({text})"
                yield Edit(cost, listing.line(node), {node.lineno: listing.with_text(node, text)})


def _is_operand(listing: Listing, node: ast.expr) -> bool:
    return getattr(listing.parents[node], "value", None) is node


def _matters(listing: Listing, node: ast.expr) -> bool:
    """Whether it is a value that can reach the result: no module, annotation or message."""
    match node, listing.parents[node]:
        case ast.Name(id=name), ast.Attribute() if name in ("np", "numpy", "math"):
            return False
        case ast.Attribute(attr="linalg"), _:
            return False
        case ast.Constant(), ast.Expr():
            return False
    return not any(
        isinstance(outer, ast.arg | ast.JoinedStr | ast.Raise) or _called(outer) == "print"
        for outer in (node, *listing.around(node))
    )


def _called(node: ast.AST) -> str:
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""


def _bracketed(node: ast.AST) -> str:
    return f"({ast.unparse(node)})"


def _corrected(listing: Listing, node: ast.expr) -> Options:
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
            yield 1, (" or " if isinstance(op, ast.And) else " and ").join(map(_bracketed, values))
            yield from ((3, ast.unparse(value)) for value in values)
        case ast.Compare(left=left, comparators=[right]):
            for sign in "<", "<=", ">", ">=", "==", "!=", "is", "is not":
                yield 0.9, f"{_bracketed(left)} {sign} {_bracketed(right)}"
        case ast.IfExp(test=test, body=body, orelse=orelse):
            yield 2, ast.unparse(ast.IfExp(test, orelse, body))
        case ast.Attribute(value=value, attr=name):
            yield from _other_functions(f"{_bracketed(value)}.", name)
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
        yield from ((2, size) for size in _sizes(listing, node))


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
    a, b = _bracketed(left), _bracketed(right)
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
    function, name = ast.unparse(node.func), _called(node)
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


def _arguments(listing: Listing, node: ast.expr) -> list[str]:
    functions = (outer for outer in listing.around(node) if isinstance(outer, ast.FunctionDef))
    return [argument.arg for function in functions for argument in function.args.args]


def _sizes(listing: Listing, node: ast.expr) -> list[str]:
    """Ways to count things here: the length of the first argument, or of a name on this row."""
    names = _arguments(listing, node)[:1]
    names += [word for word in WORD.findall(listing.rows[node.lineno]) if word in listing.variables]
    return [f"len({name})" for name in list(dict.fromkeys(names))[:4]]


def _completed(listing: Listing, node: ast.expr) -> Options:
    """Something is missing around the expression."""
    parent, it = listing.parents[node], _bracketed(node)
    is_value = isinstance(node, ast.Name | ast.BinOp | ast.Call | ast.Subscript | ast.Attribute)
    is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
    if is_stored and isinstance(node, ast.Name):
        yield from ((5, f"{node.id}[{index}]") for index in _indices(listing, node))
    if not is_value or is_stored or isinstance(parent, ast.Expr):
        return
    if getattr(parent, "func", None) is node or _called(parent) == "len":
        return
    if isinstance(parent, ast.If | ast.While | ast.IfExp | ast.BoolOp):
        yield 2.5, f"not {it}"
    is_index = isinstance(parent, ast.Slice) or getattr(parent, "slice", None) is node
    is_count = _called(node) == "len" or re.search(r"\.(shape\[.\]|size)\)$", it)
    if is_index or is_count or _called(parent) in ("range", "zeros", "ones", "empty"):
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
    parent, it = listing.parents[node], _bracketed(node)
    is_whole = isinstance(parent, ast.stmt)
    is_sum = _called(node) in (*REDUCTIONS, "dot") or type(getattr(node, "op", 0)) is ast.MatMult
    is_step = isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Name)
    doubt = 0 if is_sum else 0.3 if isinstance(parent, ast.BinOp | ast.Return) else 0.6
    yield from ((4.5 + doubt, f) for f in (f"-{it}", f"{it} / 2", f"{it} * 2", f"1 - {it}"))
    yield from ((6, f) for f in (f"1 / {it}", f"{it} + 1", f"{it} - 1"))
    for size in _sizes(listing, node):
        yield 4.5 + doubt if is_whole or is_sum else 7, f"{it} / {size}"
        yield 6.5, size
        if is_whole or is_sum:
            yield 6.5 + doubt, f"{it} / (2 * {size})"
    cost = 6.3 + 0.5 * is_step - 0.01 * node.lineno / len(listing.rows)
    for name in listing.names_at(node):
        yield from ((cost, f"{it} {sign} {name}") for sign in "*/-+")
        yield from ((cost + 1.5, f) for f in (f"{name} - {it}", f"{name} @ {it}", f"{it} @ {name}"))
        if isinstance(node, ast.Call) and _called(node) == "sum":  # the sum lacks its weights
            summed = node.args[0] if node.args else getattr(node.func, "value", node)
            yield 6, f"{name}.T @ {_bracketed(summed)}"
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
    arguments, counters = _arguments(listing, node), _counters(listing, node)
    texts += [f"{name}[{index}]" for name in arguments[:3] for index in counters or "01"]
    cells = [(":", "1"), *((counter, "1") for counter in counters), *permutations(counters, 2)]
    texts += [f"{name}[{row}, {column}]" for name in arguments[:1] for row, column in cells]
    return list(dict.fromkeys(texts))


def _every_axis(listing: Listing) -> Iterator[Edit]:
    """Whoever forgets or mistakes an axis tends to do so in every call."""
    calls = [n for n in listing.nodes if isinstance(n, ast.Call) and _called(n) in REDUCTIONS]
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


def _exchanged(listing: Listing, statement: ast.stmt) -> Iterator[Edit]:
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


def _restated(listing: Listing, node: ast.stmt) -> Options:
    """The statement does the wrong thing with its value."""
    if node.lineno == node.end_lineno:
        yield 4, "pass"
    match node:
        case ast.Assign(targets=[target], value=value):
            yield from ((1.5, f"{ast.unparse(target)} {s}= {_bracketed(value)}") for s in "+-*/")
        case ast.AugAssign(target=target, op=op, value=value):
            name, new = ast.unparse(target), _bracketed(value)
            yield from ((1.1, f"{name} {sign}= {new}") for sign in ("", "+", "-", "*", "/"))
            yield 1.5, f"{name} = {ast.unparse(ast.BinOp(target, op, value))}"
        case ast.Expr(value=value) if _matters(listing, value):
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


def _rearranged(listing: Listing, node: ast.stmt) -> Iterator[Edit]:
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
    if node not in body or (isinstance(node, ast.Expr) and not _matters(listing, node.value)):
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

"""Small edits to Python code, made blindly: nothing here knows the homework or its mistakes."""

import ast
import copy
import random

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.Eq: [ast.NotEq, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Gt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
CONFUSED = [
    *(("sum", "mean"), ("std", "var"), ("min", "max"), ("any", "all"), ("zeros", "ones")),
    *(("square", "abs"), ("ceil", "floor"), ("isnan", "isinf"), ("inv", "pinv")),
]
LOOKALIKE = dict(CONFUSED) | {b: a for a, b in CONFUSED}


def edited(code):
    """(kind, new code) for each edit, in a fixed order. Every one of them compiles."""
    tree, rng = ast.parse(code), random.Random(code)
    for function in tree.body:
        if not isinstance(function, ast.FunctionDef):
            continue
        names = sorted(_variables(function))
        for parent in ast.walk(function):
            for field, old in list(ast.iter_fields(parent)):
                for kind, new in _replacements(parent, field, old, names, rng):
                    setattr(parent, field, new)
                    text = ast.unparse(ast.fix_missing_locations(tree))
                    setattr(parent, field, old)
                    if _compiles(text):
                        yield kind, text


def _variables(function):
    nodes = list(ast.walk(function))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return (stored | {n.arg for n in nodes if isinstance(n, ast.arg)}) - {"_"}


def _compiles(text):
    try:
        compile(ast.parse(text), "<mutant>", "exec")
    except SyntaxError:
        return False
    return True


def _replacements(parent, field, old, names, rng):
    """New values for one field of one node."""
    if isinstance(old, list) and old and isinstance(old[0], ast.stmt):
        yield from (("order", block) for block in _reordered(old))
    for i, node in enumerate(old if isinstance(old, list) else [old]):
        edits = [*_operators(node), *_constants(node), *_indices(node), *_calls(node)]
        match node:
            case ast.Name(id=name, ctx=ast.Load()) if name in names and len(names) > 1:
                edits.append(("argument", ast.Name(rng.choice([n for n in names if n != name]))))
        for kind, new in edits:
            if kind == "constant" and getattr(parent, "arg", None) == "axis":
                kind = "axis"
            elif kind == "constant" and (field == "slice" or isinstance(parent, ast.Slice)):
                kind = "index"
            yield kind, [*old[:i], new, *old[i + 1 :]] if isinstance(old, list) else new


def _with(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _off_by_one(node):
    return [ast.BinOp(node, op(), ast.Constant(1)) for op in (ast.Add, ast.Sub)]


def _swaps(items):
    return [[*items[:i], items[i + 1], items[i], *items[i + 2 :]] for i in range(len(items) - 1)]


def _operators(node):
    new = [other() for other in OPERATORS.get(type(node), [])]
    match node:
        case ast.BinOp(left, op, right):
            new += [left, right]
            if not isinstance(op, ast.Add | ast.Mult):
                new.append(ast.BinOp(right, op, left))
            if isinstance(right, ast.BinOp):  # a / (b * c) without its brackets
                new.append(_with(right, left=ast.BinOp(left, op, right.left)))
            if isinstance(left, ast.BinOp):
                new.append(_with(left, right=ast.BinOp(left.right, op, right)))
        case ast.BoolOp(values=values):
            new += values
        case ast.UnaryOp(operand=operand):
            new.append(operand)
        case ast.AugAssign(target, _, value):
            new.append(ast.Assign([target], value))
        case ast.Assign([ast.Name(name) as target], ast.BinOp(ast.Name(same), op, right)):
            new += [ast.AugAssign(target, op, right)] * (name == same)
    return [("operator", replacement) for replacement in new]


def _constants(node):
    match node:
        case ast.Constant(bool(value)):
            new = [not value]
        case ast.Constant(int(value)):
            new = [value + 1, value - 1]
        case ast.Constant(float(value)):
            new = [value * 2, value * 10, value / 10, 1.0]
        case ast.Constant(str(value)):
            new = [value.capitalize()]
        case _:
            new = []
    # Parsed from text, so that a negative number gets its brackets in (-1) ** 2.
    return [("constant", ast.parse(repr(value), mode="eval").body) for value in new]


def _indices(node):
    match node:
        case ast.Subscript(slice=ast.Name() as index):
            for new in _off_by_one(index)[1], ast.Constant(0):
                yield "index", _with(node, slice=new)
        case ast.Slice(lower, upper):
            yield "index", _with(node, lower=None if lower else ast.Constant(1))
            yield "index", _with(node, upper=None if upper else ast.Constant(-1))
        case ast.Tuple(items) | ast.List(items):
            yield from (("order", _with(node, elts=swapped)) for swapped in _swaps(items))
        case ast.Attribute(value, "T"):
            yield "axis", value


def _calls(node):
    match node:
        case ast.Attribute(attr=name) if name in LOOKALIKE:
            yield "function", _with(node, attr=LOOKALIKE[name])
        case ast.Name(id=name) if name in LOOKALIKE:
            yield "function", _with(node, id=LOOKALIKE[name])
        case ast.Call(ast.Name("range"), arguments):
            for i, argument in enumerate(arguments):
                for new in _off_by_one(argument):
                    yield "range", _with(node, args=[*arguments[:i], new, *arguments[i + 1 :]])
            if len(arguments) == 1:
                yield "range", _with(node, args=[ast.Constant(1), *arguments])
        case ast.Call(function, arguments, keywords):
            yield from (("argument", _with(node, args=swapped)) for swapped in _swaps(arguments))
            for keyword in keywords:
                rest = [other for other in keywords if other is not keyword]
                yield "axis" if keyword.arg == "axis" else "argument", _with(node, keywords=rest)
            if len(arguments) == 1:
                yield "function", arguments[0]
            elif isinstance(function, ast.Attribute) and not arguments:
                yield "function", function.value


def _reordered(block):
    """A statement swapped with the next, dropped, or moved into or out of a loop or a branch."""
    yield from _swaps(block)
    for i, statement in enumerate(block):
        before, after = block[:i], block[i + 1 :]
        if not hasattr(statement, "body"):
            yield [*before, ast.Pass(), *after]
        elif isinstance(statement, ast.For | ast.While | ast.If) and not statement.orelse:
            body = statement.body
            if len(body) > 1:
                yield [*before, body[0], _with(statement, body=body[1:]), *after]
                yield [*before, _with(statement, body=body[:-1]), body[-1], *after]
            if before:
                yield [*before[:-1], _with(statement, body=[before[-1], *body]), *after]
            if after:
                yield [*before, _with(statement, body=[*body, after[0]]), *after[1:]]

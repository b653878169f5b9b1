"""What is suspect in a student's function, and rewrites of it that test the suspicion."""

import ast
import copy
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product

from autograder.submission.blocks import UNPARSABLE, Block, parse

MOST_REWRITES = 4


def function_in(block: Block | None) -> ast.FunctionDef | None:
    try:
        node = parse(block.text).body[0] if block else None
    except UNPARSABLE:
        return None
    return node if isinstance(node, ast.FunctionDef) and node.args.args else None


def with_counted_sizes(
    function: ast.FunctionDef, *, columns: bool
) -> Iterator[tuple[int, str, str]]:
    """With a number such as 97 replaced by a size of the input: (size, what it counts, code)."""
    first = function.args.args[0].arg
    numbers = [
        int(node.value)
        for node in ast.walk(function)
        if isinstance(node, ast.Constant)
        and isinstance(node.value, int | float)
        and 3 <= node.value < 1e9
        and node.value == int(node.value)
    ]
    for number in list(dict.fromkeys(numbers))[:MOST_REWRITES]:
        yield number, "rows", _substitute(function, {number: f"len({first})"})
        if columns:
            yield number, "columns", _substitute(function, {number: f"{first}.shape[1]"})
        if number % 2 == 0:
            yield number // 2, "rows", _substitute(function, {number: f"2 * len({first})"})


def with_own_arguments(
    function: ast.FunctionDef, variables: Sequence[str], parameters: Sequence[str]
) -> str:
    """With each outside variable replaced by the argument of that name, or else by m."""
    own = dict(zip(parameters, (argument.arg for argument in function.args.args), strict=False))
    own["x"] = f"{function.args.args[0].arg}[:, -1]"
    rows = f"len({function.args.args[0].arg})"
    return _substitute(function, {name: own.get(name, rows) for name in variables})


def with_idle_argument(
    function: ast.FunctionDef, outside: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """With a name such as `iterations` replaced by an argument that nothing reads: (name, code)."""
    unused = unused_names(function)
    idle = [argument.arg for argument in function.args.args if argument.arg in unused]
    for name, argument in islice(product(outside, idle), MOST_REWRITES):
        yield name, _substitute(function, {name: argument})


def first_use(function: ast.FunctionDef, names: Sequence[str]) -> int | None:
    used = (n.lineno for n in ast.walk(function) if isinstance(n, ast.Name) and n.id in names)
    return min(used, default=None)


def unused_names(function: ast.FunctionDef) -> list[str]:
    """The arguments, and the results given a name of their own, that nothing reads."""
    nodes = list(ast.walk(function))
    read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    named = [argument.arg for argument in function.args.args]
    for node in nodes:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)]):
                named.append(name)
    return [name for name in dict.fromkeys(named) if name not in read and name[0] != "_"]


def overwritten(function: ast.FunctionDef) -> list[str]:
    """The arguments that are set to a constant whatever the input, as in `alpha = 0.01`."""
    arguments, names = {argument.arg for argument in function.args.args}, []
    for statement in function.body:
        match statement:
            case ast.Assign([ast.Name(id=name)], ast.Constant()) if name in arguments:
                names.append(name)
    return names


def random_calls(function: ast.FunctionDef) -> list[str]:
    called = {ast.unparse(node.func) for node in ast.walk(function) if isinstance(node, ast.Call)}
    return sorted(name for name in called if re.fullmatch(r"(\w+\.)?random\.\w+", name))


def _substitute(function: ast.FunctionDef, changes: Mapping[str, str] | Mapping[int, str]) -> str:
    table: dict[object, str] = dict(changes.items())

    class Substitution(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            match node:
                case ast.Name(id=old, ctx=ast.Load()) | ast.Constant(value=old) if old in table:
                    return parse(table[old]).body[0].value  # type: ignore[attr-defined,no-any-return]
            return self.generic_visit(node)

    return ast.unparse(Substitution().visit(copy.deepcopy(function)))

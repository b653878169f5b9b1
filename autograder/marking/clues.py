"""What can be read off a wrong function's own code, and is true whatever it was meant to do."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from autograder.key import ExerciseKey
from autograder.result import Location
from autograder.submission.blocks import UNPARSABLE, Block, parse
from autograder.wording import Phrase, phrase

Loop = ast.For | ast.comprehension
METHODS = ("copy", "mean", "sum", "std", "var", "min", "max", "transpose", "flatten")
# Calls that change nothing, and only give a new value.
GIVES_A_VALUE = re.compile(
    r"np\.(append|insert|delete|concatenate|\w*stack|reshape|transpose|array)"
    r"|.*\.(reshape|flatten|ravel|astype|transpose|copy|sum|mean)"
)


def function_in(block: Block | None) -> ast.FunctionDef | None:
    try:
        node = parse(block.text).body[0] if block else None
    except UNPARSABLE:
        return None
    return node if isinstance(node, ast.FunctionDef) and node.args.args else None


def clues(
    block: Block, function: ast.FunctionDef, key: ExerciseKey
) -> list[tuple[Phrase, Location | None]]:
    """Each with its line, if it has one."""
    found = [*_clues(function), *_every_pair(function)]
    if not any(clue.id == "clue.same-counter" for clue, _ in found):
        found += _after_loops(function)
    if len(key.shapes[0]) == 2 and f"{function.args.args[0].arg}[" in block.text:
        found += _rows_for_columns(function)
    once = {clue.id: (clue, line) for clue, line in reversed(found)}
    return [
        (clue, block.location(line) if line else None) for clue, line in reversed(once.values())
    ]


def _rows_for_columns(function: ast.FunctionDef) -> Iterator[tuple[Phrase, int]]:
    """`X[1]` of a table, unless it is measured or indexed again. `X[0]` is a fair first value."""
    table = function.args.args[0].arg
    for statement in (
        n for n in ast.walk(function) if isinstance(n, ast.Assign | ast.AugAssign | ast.Return)
    ):
        if found := re.search(
            rf"(?<!len\()(?<![\w.]){table}(\[:\])?\[[1-9]\](?!\[|\.(size|shape))",
            ast.unparse(statement),
        ):
            yield phrase("clue.row", code=found[0], name=table), statement.lineno


def _every_pair(function: ast.FunctionDef) -> Iterator[tuple[Phrase, int]]:
    """Two loops that are independent, and a difference that takes one side from each."""
    for node in ast.walk(function):
        match node:
            case ast.For() as outer:
                pairs: list[tuple[Loop, Loop]] = [
                    (outer, inner) for inner in outer.body if isinstance(inner, ast.For)
                ]
            case ast.ListComp(generators=loops) | ast.GeneratorExp(generators=loops):
                pairs = list(pairwise(loops))
            case _:
                continue
        for first, second in pairs:
            a, b = _names(first.target, ast.Store), _names(second.target, ast.Store)
            depends = _names(node, ast.Store) & _names(second.iter, ast.Load)
            for each in () if depends else ast.walk(node):
                if isinstance(each, ast.BinOp) and isinstance(each.op, ast.Sub):
                    sides = [_names(side, ast.Load) & (a | b) for side in (each.left, each.right)]
                    if a != b and sides in ([a, b], [b, a]) and _is_entry(each.left, each.right):
                        yield phrase("clue.every-pair"), second.target.lineno


def _is_entry(*sides: ast.expr) -> bool:
    return all(isinstance(side, ast.Name | ast.Subscript) for side in sides)


def _after_loops(function: ast.FunctionDef) -> Iterator[tuple[Phrase, int]]:
    """A line just after a loop that uses a value of one turn, and so gets only the last."""
    for body in (
        node.body for node in ast.walk(function) if isinstance(node, ast.FunctionDef | ast.For)
    ):
        for at, loop in enumerate(body):
            if not isinstance(loop, ast.For):
                continue
            of_a_turn = dict.fromkeys(_names(loop.target, ast.Store), loop.lineno)
            for each in (each for each in loop.body if isinstance(each, ast.Assign)):
                reads, sets = _names(each.value, ast.Load), _names(each, ast.Store)
                if reads & of_a_turn.keys():
                    of_a_turn |= dict.fromkeys(sets - reads, each.lineno)
            stores = (n for n in ast.walk(function) if isinstance(n, ast.Assign))
            earlier = {
                name for n in stores if n.lineno < loop.lineno for name in _names(n, ast.Store)
            }
            for after in takewhile(
                lambda s: isinstance(s, ast.Assign | ast.AugAssign | ast.Expr), body[at + 1 :]
            ):
                stale = sorted(_names(after, ast.Load) & {*of_a_turn} - _names(after, ast.Store))
                if replaced := [name for name in stale if name in earlier]:
                    yield phrase("clue.replaced", name=replaced[0]), of_a_turn[replaced[0]]
                elif stale:
                    yield phrase("clue.after-loop", names=", ".join(stale)), after.lineno
                for name in _names(after, ast.Store):
                    of_a_turn.pop(name, None)


def _names(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


def _clues(function: ast.FunctionDef) -> Iterator[tuple[Phrase, int]]:
    nodes = list(ast.walk(function))
    arguments = [argument.arg for argument in function.args.args]
    for node in nodes:
        match node:
            case ast.For() | ast.While() if exit := _always_leaves(node.body):
                yield phrase("clue.first-turn"), exit.lineno
            case ast.For(ast.Name(name), body=[*_, ast.Assign([ast.Name(last)]) as line]) if (
                name == last
            ):
                yield phrase("clue.rebound", code=name), line.lineno
            case ast.For(target=ast.Name(id=name)) if name != "_":
                inner = (n for each in node.body for n in ast.walk(each) if isinstance(n, ast.For))
                if reuse := next((n for n in inner if ast.unparse(n.target) == name), None):
                    yield phrase("clue.same-counter", code=name), reuse.lineno
            case ast.Compare() if re.search(r"[=!]= (\w+\.nan|float\('nan'\))", ast.unparse(node)):
                yield phrase("clue.equals-nan"), node.lineno
            case ast.BoolOp(values=[ast.Compare(), *_, ast.Constant(value=str())]):
                yield phrase("clue.or-text"), node.lineno
            case ast.BinOp(left=ast.Constant(value=1), op=ast.FloorDiv()):
                yield phrase("clue.floor"), node.lineno
            case ast.Assign(value=ast.Attribute(attr=name) as value) if name in METHODS:
                yield phrase("clue.not-called", code=ast.unparse(value)), node.lineno
            case ast.Call(func=func) if re.fullmatch(r"(\w+\.)?random\.\w+", ast.unparse(func)):
                yield phrase("clue.random", names=ast.unparse(func)), node.lineno
            case ast.Expr(value) if _only_gives_a_value(value):
                yield phrase("clue.discarded"), node.lineno
            case ast.Assign([ast.Name(id=name)], value) if (
                name in arguments and node in function.body and _is_fixed(value)
            ):
                yield phrase("clue.overwritten", names=name), node.lineno
            case ast.Assign([_, _, *_], ast.Call() | ast.List()) if _is_filled(node, function):
                yield phrase("clue.shared"), node.lineno
            case ast.Assign() if _is_of_whole_numbers(node.value) and _is_filled(node, function):
                yield phrase("clue.whole-numbers"), node.lineno
            case ast.BinOp(ast.List([ast.List() | ast.BinOp(ast.List())]), ast.Mult()):
                yield phrase("clue.shared"), node.lineno
            case ast.Call(ast.Attribute(attr="array"), [_, second]) if not _is_a_type(second):
                yield phrase("error.data-type"), node.lineno
    if not any(isinstance(node, ast.Return) for node in nodes):
        yield phrase("clue.no-return"), 0
    elif unused := _unused_names(nodes, arguments):
        yield phrase("clue.unused", names=", ".join(unused)), 0


def _is_fixed(node: ast.expr) -> bool:
    return _names(node, ast.Load) <= {"np"} and "random" not in ast.unparse(node)


def _is_a_type(node: ast.expr) -> bool:
    return bool(
        re.fullmatch(r"(np\.)?(float|int|double|object)[\d_]*|.*dtype|'.*'", ast.unparse(node))
    )


def _is_of_whole_numbers(node: ast.expr) -> bool:
    pattern = r"np\.(array\([\d\[\], ]+( \* \w+)?\)|\w+\(.*dtype=int\))"
    return bool(re.fullmatch(pattern, ast.unparse(node)))


def _is_filled(assignment: ast.Assign, function: ast.FunctionDef) -> bool:
    """Whether what it names is later changed in place."""
    names = "|".join(_names(assignment, ast.Store)) or "(?!)"
    return bool(re.search(rf"\b({names})(\[.*\] \S?= | \S= |\.append)", ast.unparse(function)))


def _only_gives_a_value(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return bool(GIVES_A_VALUE.fullmatch(ast.unparse(node.func))) and not node.keywords
    return isinstance(node, ast.BinOp | ast.Compare)


def _always_leaves(body: list[ast.stmt]) -> ast.stmt | None:
    """The `return` or `break` that ends every first turn."""
    for statement in body:
        if isinstance(statement, ast.Return | ast.Break):
            return statement
        branches = [statement.body, statement.orelse] if isinstance(statement, ast.If) else [[]]
        if all(exits := list(map(_always_leaves, branches))):
            return exits[-1]
        if any(isinstance(node, ast.Continue) for node in ast.walk(statement)):
            break
    return None


def _unused_names(nodes: list[ast.AST], arguments: list[str]) -> list[str]:
    """The arguments, and the results given a name of their own, that nothing reads."""
    read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    named = list(arguments)
    for node in nodes:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                named += [] if re.search(r"len\(|shape|size", ast.unparse(value)) else [name]
    return [name for name in dict.fromkeys(named) if name not in read and name[0] != "_"]

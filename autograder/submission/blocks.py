"""Cut a cell or a script into top-level statements, and see what each defines and needs.

Nothing here runs the code. A statement that does not parse becomes a block too, so that it costs
only the functions in it.
"""

import ast
import re
import symtable
import textwrap
import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from autograder.result import Location
from autograder.values import printable

Kind = Literal["function", "stub", "import", "constant", "variable", "broken"]

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
STATEMENT_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]| def ")
DEFINITION = re.compile(r"^[ \t\u3000\xa0]*(?:def|class)\s+(\w+)|\A(\w+)\s*=", re.M)
REST = re.compile(r"^\s*return\b|\A<{7} ", re.M)
MAGIC = re.compile(r"^([ \t]*)(?:%time[ \t]+|(?P<whole>%[%a-zA-Z].*|![^=].*|[\w.]+\?\??$))", re.M)
LONGEST_STATEMENT = 100  # in unindented lines: how far to look for the end of a string or bracket
MOST_SEARCHES = 30  # that find no end, so that a file of open brackets is still read quickly

# Python's warning filters are shared between threads, and so was its parser's state in 3.11.
PARSER = threading.Lock()


@dataclass(frozen=True)
class Block:
    text: str
    line: int
    kind: Kind
    binds: frozenset[str]  # "*" for a star import
    reads: frozenset[str] = frozenset()
    mentions: frozenset[str] = frozenset()  # modules and short strings, which may name a file
    cell: int | None = None

    def location(self, line: int) -> Location:
        """Where a line of this block, counted from 1, is in the student's file or cell."""
        lines = self.text.split("\n")
        line = min(max(line, 1), len(lines))
        return Location(self.line + line - 1, self.cell, printable(lines[line - 1].strip()[:200]))


def parse(text: str) -> ast.Module:
    """Raises one of UNPARSABLE, for the compiler's errors (a stray `return`) too."""
    with PARSER, warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
        compile(tree, "<submission>", "exec")
    return tree


def split(text: str) -> tuple[Block, ...]:
    # Most of a class's cells are the lesson's, unchanged.
    return _split_once(text) if len(text) < 5000 else _split(text)


def _split(text: str) -> tuple[Block, ...]:
    lines = textwrap.dedent(text).split("\n")
    try:
        return tuple(_statements(lines, 0))
    except UNPARSABLE:
        return tuple(_salvage(lines))


_split_once = lru_cache(maxsize=512)(_split)


def _statements(lines: list[str], offset: int) -> list[Block]:
    groups: list[tuple[int, int, list[ast.stmt]]] = []
    for node in parse("\n".join(lines)).body:
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        nodes = [node]
        if groups and groups[-1][1] >= first:  # `a = 1; b = 2` shares a line
            first, _, earlier = groups.pop()
            earlier.append(node)
            nodes = earlier
        groups.append((first, node.end_lineno or first, nodes))
    return [
        _block("\n".join(lines[first - 1 : last]), offset + first, nodes)
        for first, last, nodes in groups
    ]


def _salvage(lines: list[str]) -> list[Block]:
    """The statements that parse, perhaps once IPython's magics are taken out, and the rest."""
    starts = [
        i
        for i, line in enumerate(lines)
        if i == 0 or (STATEMENT_START.match(line) and not lines[i - 1].startswith("@"))
    ] + [len(lines)]
    blocks: list[Block] = []
    at = failures = 0
    while at < len(starts) - 1:
        reach = LONGEST_STATEMENT if failures < MOST_SEARCHES else 2
        found, length = _next_statement(lines, starts[at : at + reach])
        start, end = starts[at], starts[at + length]
        at += length
        if found is not None:
            blocks += found
            continue
        failures += 1
        text = "\n".join(lines[start:end])
        if blocks and blocks[-1].kind != "broken" and _cut_short(blocks, text):
            while (previous := blocks.pop()).kind not in ("function", "stub"):
                pass
            start = previous.line - 1
            text = "\n".join(lines[start:end])
        names = frozenset(defined or assigned for defined, assigned in DEFINITION.findall(text))
        blocks.append(Block(_without_magics(text), start + 1, "broken", names))
    return blocks


def _cut_short(blocks: list[Block], text: str) -> bool:
    """Whether this is the rest of the function before it, set loose by a lost indent or git."""
    is_rest = REST.search(text) and not re.search(r"^\s*(def|class)\b", text, re.M | re.I)
    last = next((b for b in reversed(blocks[-20:]) if b.kind in ("function", "stub")), None)
    return bool(is_rest and last and not re.search(r"^\s*return\b.*\Z", last.text, re.M))


def _next_statement(lines: list[str], starts: list[int]) -> tuple[list[Block] | None, int]:
    """The blocks that begin at `starts[0]`, if they parse, and how many starts they cover."""
    for length, end in enumerate(starts[1:], 1):
        piece = "\n".join(lines[starts[0] : end])
        unfinished = False
        for text in dict.fromkeys([piece, _without_magics(piece)]):
            try:
                return _statements(text.split("\n"), starts[0]), length
            except UNPARSABLE as error:
                unfinished |= bool(re.search("triple-quoted|never closed|EOF", str(error)))
        if not unfinished:
            break
    return None, 1


def _without_magics(text: str) -> str:
    text = re.sub(r"^%run +(?:-i +)?(?:\./)?(\w+)\.py *$", r"from \1 import *", text, flags=re.M)
    return MAGIC.sub(lambda magic: magic[1] + ("pass" if magic["whole"] else ""), text)


def _block(text: str, line: int, nodes: list[ast.stmt]) -> Block:
    with PARSER, warnings.catch_warnings(action="ignore"):
        table = symtable.symtable(text, "<submission>", "exec")
    bound = [symbol for symbol in table.get_symbols() if symbol.is_local()]
    binds = {symbol.get_name() for symbol in bound}
    reads = set(_global_names(table))
    mentions: set[str] = set()
    inside = [inner for node in nodes for inner in ast.walk(node)]
    for node in inside:
        if isinstance(node, ast.Import):
            mentions.update(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            mentions.add((node.module or "").partition(".")[0])
            binds.update(alias.name for alias in node.names if alias.name == "*")
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            mentions.add(node.value.removeprefix("./")[:100])
    block = Block(text, line, "variable", frozenset(binds), frozenset(reads), frozenset(mentions))

    match nodes:
        case [ast.FunctionDef() as function] if _is_stub(function):
            return replace(block, kind="stub")
        case [ast.FunctionDef() | ast.ClassDef()] | [ast.Assign(value=ast.Lambda())]:
            return replace(block, kind="function")
    imports = "*" in binds or any(symbol.is_imported() for symbol in bound)
    if imports and isinstance(nodes[0], ast.Import | ast.ImportFrom | ast.Try):
        return replace(block, kind="import")
    if bound and all(symbol.is_namespace() for symbol in bound):
        return replace(block, kind="function")  # defined under `if` or `try`
    if all(isinstance(node, ast.Assign | ast.AnnAssign) for node in nodes) and not any(
        isinstance(node, ast.Call | ast.List | ast.Dict | ast.Subscript | ast.comprehension)
        for node in inside
    ):
        block = replace(block, kind="constant")
    return replace(block, binds=block.binds | set(_changed_in_place(inside)))


def _global_names(table: symtable.SymbolTable) -> Iterator[str]:
    at_top = table.get_name() == "top" and table.get_lineno() == 0
    for symbol in table.get_symbols():
        from_outside = symbol.is_global() and (symbol.is_declared_global() or not symbol.is_local())
        if symbol.is_referenced() if at_top else from_outside:
            yield symbol.get_name()
    for child in table.get_children():
        yield from _global_names(child)


def _changed_in_place(nodes: list[ast.AST]) -> Iterator[str]:
    """`settings` in `settings["eps"] = 1e-8`."""
    for node in nodes:
        match node:
            case ast.Subscript(value=ast.Name(id=name), ctx=ast.Store()):
                yield name
            case ast.Attribute(value=ast.Name(id=name), ctx=ast.Store()):
                yield name
            case ast.Attribute(value=ast.Name(id=name), attr="append" | "update") if name != "np":
                yield name


def _is_stub(function: ast.FunctionDef) -> bool:
    for statement in function.body:
        match statement:
            case ast.Pass() | ast.Expr(value=ast.Constant()):
                pass
            case ast.Return(value=None | ast.Constant(value=None)):
                pass
            case ast.Raise(exc=ast.Name(id="NotImplementedError")):
                pass
            case ast.Raise(exc=ast.Call(func=ast.Name(id="NotImplementedError"))):
                pass
            case _:
                return False
    return True

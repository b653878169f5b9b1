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
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from autograder.result import Location
from autograder.submission.syntax import parse_portably
from autograder.values import printable

Kind = Literal["function", "stub", "import", "constant", "variable", "broken", "lesson"]

# A statement that uses one of these is the lesson's: it checks or draws, and is never run again.
LESSON_NAMES = {"check", "when_ready"}
# A statement that uses one of these may bind any name, as a star import does.
DYNAMIC_NAMES = {"exec", "globals"}

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
STATEMENT_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]| def ")
DEFINITION = re.compile(r"^[ \t\u3000\xa0]*(?:def|class)\s+(\w+)|\A(\w+)\s*=", re.M)
REST = re.compile(r"^\s*return\b|\A<{7} ", re.M)
MAGIC = re.compile(r"^([ \t]*)(?:%time[ \t]+|(?P<whole>%[%a-zA-Z].*|![^=].*|[\w.]+\?\??$))", re.M)
SCRIPT_CELL = re.compile(r"^(?=# %%)", re.M)
LONGEST_REMEMBERED = 5000  # characters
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
    reads_now: frozenset[str] = frozenset()  # the global names that running it reads
    reads_later: frozenset[str] = frozenset()  # those that its functions read when called
    changes: frozenset[str] = frozenset()  # names whose objects it may change in place
    declares: frozenset[str] = frozenset()  # with `global`
    mentions: frozenset[str] = frozenset()  # modules and short strings, which may name a file
    cell: int | None = None

    @property
    def reads(self) -> frozenset[str]:
        return self.reads_now | self.reads_later

    def location(self, line: int) -> Location:
        """Where a line of this block, counted from 1, is in the student's file or cell."""
        lines = self.text.split("\n")
        line = min(max(line, 1), len(lines))
        return Location(self.line + line - 1, self.cell, printable(lines[line - 1].strip()[:200]))


def parse(text: str) -> ast.Module:
    """Raises one of UNPARSABLE, for the compiler's errors (a stray `return`) too."""
    with PARSER, warnings.catch_warnings(action="ignore"):
        tree = parse_portably(text)
        compile(text, "<submission>", "exec")
    return tree


def split(text: str, cell: int | None = None) -> tuple[Block, ...]:
    """Most of a class's cells are the lesson's, unchanged, so a short one is remembered."""
    if len(text) < LONGEST_REMEMBERED:
        return _split_once(text, cell)
    with suppress(*UNPARSABLE):  # a script's cells too, if each parses by itself
        blocks, lines = list[Block](), 0
        for piece in SCRIPT_CELL.split(text):
            found = (_whole_once if len(piece) < LONGEST_REMEMBERED else _whole)(piece)
            blocks += (replace(block, line=block.line + lines, cell=cell) for block in found)
            lines += piece.count("\n")
        return tuple(blocks)
    return _split(text, cell)


def _whole(text: str) -> list[Block]:
    return _statements(text.split("\n"), 0)


def _split(text: str, cell: int | None) -> tuple[Block, ...]:
    lines = textwrap.dedent(text).split("\n")
    try:
        blocks = _statements(lines, 0)
    except UNPARSABLE:
        blocks = _salvage(lines)
    return tuple(replace(block, cell=cell) for block in blocks)


_split_once, _whole_once = lru_cache(maxsize=512)(_split), lru_cache(maxsize=512)(_whole)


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
        words = frozenset(re.findall(r"\w+", text))  # once mended, it may need any of them
        blocks.append(Block(_without_magics(text), start + 1, "broken", names, reads_later=words))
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
    symbols = table.get_symbols()
    bound = [symbol for symbol in symbols if symbol.is_assigned() or symbol.is_imported()]
    binds = {symbol.get_name() for symbol in bound}
    inner = [symbol for child in table.get_children() for symbol in _global_symbols(child)]
    later = {symbol.get_name() for symbol in inner}
    declares = {symbol.get_name() for symbol in inner if symbol.is_declared_global()}
    now = {symbol.get_name() for symbol in symbols if symbol.is_referenced()}
    inside = [each for node in nodes for each in ast.walk(node)]
    mentions, stored_into, methods_of = _uses(inside)

    kind = _kind(nodes, inside, any(symbol.is_imported() for symbol in bound))
    if not isinstance(nodes[0], ast.FunctionDef):
        now |= later
    changes = declares | (stored_into | methods_of) & (now | later)
    if kind in ("constant", "variable"):
        kind = "lesson" if now & LESSON_NAMES else kind
        binds |= stored_into
        changes |= now  # it may hand the object to a function, or give it a second name
    if "*" in mentions or now & DYNAMIC_NAMES:
        binds.add("*")
    f = frozenset
    return Block(text, line, kind, f(binds), f(now), f(later), f(changes), f(declares), f(mentions))


def _kind(nodes: list[ast.stmt], inside: list[ast.AST], imports: bool) -> Kind:
    match nodes:
        case [ast.FunctionDef() as function] if _is_stub(function):
            return "stub"
        case [ast.FunctionDef()] | [ast.Assign(targets=[ast.Name()], value=ast.Lambda())]:
            return "function"
        case [ast.Import() | ast.ImportFrom(), *_]:
            return "import"
        case [ast.Try()] if imports:
            return "import"
    computed = ast.Call | ast.List | ast.Dict | ast.Set | ast.Subscript | ast.comprehension
    assigns = all(isinstance(node, ast.Assign | ast.AnnAssign) for node in nodes)
    return (
        "constant" if assigns and not any(isinstance(n, computed) for n in inside) else "variable"
    )


def _global_symbols(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    for symbol in table.get_symbols():
        if symbol.is_global() and (symbol.is_declared_global() or not symbol.is_local()):
            yield symbol
    for child in table.get_children():
        yield from _global_symbols(child)


def _uses(nodes: list[ast.AST]) -> tuple[set[str], set[str], set[str]]:
    """The modules and strings named, each `a` in `a[0] = 1`, and each `a` in `a.append(1)`."""
    mentions, stored_into, methods_of = set(), set(), set()
    for node in nodes:
        if isinstance(node, ast.Subscript | ast.Attribute):
            if not isinstance(node.ctx, ast.Load):
                stored_into.add(_root(node))
        elif isinstance(node, ast.Call):
            if isinstance(node.func, ast.Attribute):
                methods_of.add(_root(node.func))
        elif isinstance(node, ast.Constant):
            if isinstance(node.value, str) and node.value != "*":
                mentions.add(node.value.removeprefix("./")[:100])
        elif isinstance(node, ast.Import):
            mentions.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            mentions.update([module, *(f"{module}.{alias.name}" for alias in node.names)])
            mentions.update(alias.name for alias in node.names if alias.name == "*")
    return mentions, stored_into - {""}, methods_of


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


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

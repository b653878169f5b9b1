"""Compile a student's statement, with the instruments that a trial needs woven into it.

Each instrument is a change to the syntax tree that keeps line numbers. The names that it
inserts, such as `__watch__`, are supplied by `loading.py`.
"""

import __future__

import ast
import re
import tomllib
from collections.abc import Collection
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

from autograder.sandbox.libraries import NUMPY_ALIASES
from autograder.sandbox.loops import deciding_names
from autograder.submission.syntax import parse_portably

NUMPY_NAME = re.compile(r"\b(?:np|numpy)\.((?:linalg\.)?\w+)")
TAKES_A_NUMBER = re.compile(r"float|int|math\.\w+")
NEWER_SYNTAX = re.compile(r"""\b(r?[ft]r?['"]|except|type |def \w+\[)""", re.I)
LOOP = re.compile(r"(?m)^( *)(?:for|while) .*:$")


def compiled(text: str, file: str, instruments: Collection[str]) -> CodeType:
    """With any of "watch", "lenient", "trace", and "count" or its quicker form "count-rows".

    That form is for text from `ast.unparse`, in which each loop's head is one row.
    """
    is_edit = "count-rows" in instruments
    if is_edit:
        text = LOOP.sub(r"\g<0>\n\1    __turn__()", text)
    needed = weavers(text, instruments)
    source: str | ast.Module = text
    if needed or (not is_edit and NEWER_SYNTAX.search(text)):
        try:
            tree = parse_portably(text)
        except SyntaxError as error:
            error.filename = file
            raise
        for instrument in needed:
            tree = instrument().visit(tree)
        source = ast.fix_missing_locations(tree)
    code: CodeType = compile(source, file, "exec", __future__.annotations.compiler_flag)
    return code


def weavers(text: str, instruments: Collection[str]) -> list[type[ast.NodeTransformer]]:
    """What has to go over its syntax tree. Most code needs nothing, and compiles much sooner."""
    needed = {
        _Imports: "import" in text and text != "import numpy as np",
        _NumpyNames: not common_numpy_names().issuperset(NUMPY_NAME.findall(text)),
        _Loops: "watch" in instruments and "while" in text,
        _Count: "count" in instruments,
        _Leniency: "lenient" in instruments,
        _Trace: "trace" in instruments,
    }
    return [weaver for weaver in needed if needed[weaver]]


@cache
def common_numpy_names() -> frozenset[str]:
    listed = tomllib.loads(Path(__file__).with_name("numpy_names.toml").read_text("utf-8"))
    in_linalg = (f"linalg.{name}" for name in listed["linalg"].split())
    return frozenset([*listed["numpy"].split(), *in_linalg, *NUMPY_ALIASES])


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


class _KnowsTry(ast.NodeTransformer):
    in_try = False

    def visit_Try(self, node: ast.Try) -> ast.AST:
        before, self.in_try = self.in_try, True
        self.generic_visit(node)
        self.in_try = before
        return node


class _Imports(_KnowsTry):
    """Import each name by itself. Outside `try`, a failure counts only once the name is used."""

    def visit_Import(self, node: ast.Import) -> Any:
        return [self._guarded(ast.Import([each]), each.name, each, node) for each in node.names]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Any:
        if node.module == "__future__":
            return node
        return [
            self._guarded(ast.ImportFrom(node.module, [each], node.level), node.module, each, node)
            for each in node.names
        ]

    def _guarded(self, new: ast.stmt, module: str | None, name: ast.alias, old: ast.AST) -> ast.AST:
        bound = None if self.in_try else name.asname or name.name.partition(".")[0]
        guard = ast.withitem(_call("__importing__", ast.Constant(module), ast.Constant(bound)))
        return ast.copy_location(ast.With([guard], [ast.copy_location(new, old)]), old)


class _NumpyNames(ast.NodeTransformer):
    """A name that only some versions of NumPy have fails on all of them."""

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        found = NUMPY_NAME.fullmatch(ast.unparse(node))
        if found and found[1] not in common_numpy_names() and isinstance(node.ctx, ast.Load):
            return ast.copy_location(_call("__unknown__", ast.Constant(found[1])), node)
        return self.generic_visit(node)


class _Loops(_KnowsTry):
    def visit_While(self, node: ast.While) -> Any:
        names = ast.Constant(" ".join(deciding_names(node, in_try=self.in_try)))
        self.generic_visit(node)
        name = f"__watch{node.lineno}__"
        start = ast.Assign([ast.Name(name, ast.Store())], _call("__watch__", names))
        node.body.insert(0, ast.copy_location(ast.Expr(_call(name)), node))
        return [ast.copy_location(start, node), node]


class _Count(ast.NodeTransformer):
    def _counted(self, node: ast.For | ast.While) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.copy_location(ast.Expr(_call("__other_turn__")), node))
        return node

    visit_For = visit_While = _counted


class _Leniency(ast.NodeTransformer):
    """`float(a)` and `J[i] = a` take an array of one number, as they do before NumPy 2.4."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if TAKES_A_NUMBER.fullmatch(ast.unparse(node.func)):
            node.args = [
                each if isinstance(each, ast.Starred) else _call("__number__", each)
                for each in node.args
            ]
        elif isinstance(node.func, ast.Attribute) and node.func.attr == "ptp":
            node.func.value = _call("__lenient__", node.func.value)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Store):
            node.value = _call("__lenient__", node.value)
        return node


class _Trace(ast.NodeTransformer):
    """Hand every computed value to `__seen__`, which gives it back."""

    def _seen(self, node: ast.BinOp | ast.UnaryOp | ast.Call) -> ast.AST:
        self.generic_visit(node)
        return ast.copy_location(_call("__seen__", node), node)

    visit_BinOp = visit_UnaryOp = visit_Call = _seen

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        self.generic_visit(node)
        target = ast.unparse(node.target)
        if re.search(r"(?<!__seen__)(?<!__lenient__)\(", target):
            return node  # reading it again would repeat a call
        result = ast.parse(target, mode="eval").body
        seen = ast.Expr(_call("__seen__", result))
        for inner in ast.walk(seen):
            ast.copy_location(inner, node)
        return [node, seen]

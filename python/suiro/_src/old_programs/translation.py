"""Translates Python 2 source with fissix, the maintained form of 2to3."""

from __future__ import annotations

import ast
import builtins
import codecs
import copy
import operator
import re
import sys
from functools import cache
from importlib.util import decode_source, find_spec
from numbers import Integral
from types import CodeType
from typing import Any

_DIVIDE = "__classic_divide__"
_NEW_SYNTAX = (
    ast.AnnAssign,
    ast.AsyncFunctionDef,
    ast.JoinedStr,
    ast.MatMult,
    ast.Match,
    ast.NamedExpr,
    ast.Nonlocal,
    ast.YieldFrom,
)


def syntax_tree(text: str, path: str) -> ast.Module | None:
    """The tree of the translation, or None if `text` is not Python 2 either."""
    try:
        from fissix.pgen2.parse import ParseError
        from fissix.pgen2.tokenize import TokenError
    except ImportError:
        if re.search(r"(?m)^\s*print [^(=]", text):
            print(f"suiro: for Python 2, as in {path}, install suiro[python2]", file=sys.stderr)
        return None
    vars(builtins)[_DIVIDE] = _classic_divide
    text = re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(), text)
    try:
        tree = ast.parse(str(_tool().refactor_string(text + "\n", path)), path)
    except (ParseError, TokenError, SyntaxError):
        return None
    if re.search(r"(?m)^from __future__ import *(\([^)]*|(.|\\\n)*)\bdivision\b", text):
        return tree
    return ast.fix_missing_locations(_ClassicDivision().visit(tree))


def translated(source: bytes | str, path: str) -> CodeType | None:
    """The code of the translation, or None if the source is not Python 2 either."""
    try:
        tree = syntax_tree(source if isinstance(source, str) else decode_source(source), path)
        return compile(tree, path, "exec", dont_inherit=True) if tree else None
    except (SyntaxError, ValueError):
        return None


def fails_on_python2(source: bytes | str) -> bool:
    """Whether a source that Python 3 compiles has syntax that Python 2 lacks."""
    nodes = list(ast.walk(ast.parse(source)))
    has_print = any(isinstance(n, ast.alias) and n.name == "print_function" for n in nodes)

    def is_new(node: ast.AST) -> bool:
        match node:
            case ast.arg(annotation=new) | ast.FunctionDef(returns=new) | ast.Raise(cause=new):
                return new is not None
            case ast.arguments(kwonlyargs=[_, *_]) | ast.ClassDef(keywords=[_, *_]):
                return True
            case ast.Call(ast.Name("print"), _, [_, *_]):
                return not has_print
        return isinstance(node, _NEW_SYNTAX)

    return any(map(is_new, nodes))


def fails_on_python3(source: bytes | str, lost: frozenset[str]) -> bool:
    """Whether a statement outside any `if` or `try` imports or calls something that is `lost`."""

    def fails(statement: ast.stmt) -> bool:
        match statement:
            case ast.ImportFrom("itertools", names):
                return any(alias.name in lost for alias in names)
            case ast.ImportFrom(str(module), _, 0):
                return module in lost and not find_spec(module)
            case ast.Import(names):
                return any(alias.name in lost and not find_spec(alias.name) for alias in names)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name("sys"), name))):
                return name in lost
        return False

    return any(map(fails, ast.parse(source).body))


@cache
def _tool() -> Any:
    from fissix import refactor

    return refactor.RefactoringTool(refactor.get_fixers_from_package("fissix.fixes"))


def allow_setdefaultencoding() -> None:
    vars(sys).setdefault("setdefaultencoding", _set_default_encoding)


def _set_default_encoding(encoding: str) -> None:
    if codecs.lookup(encoding).name not in ("ascii", "utf-8"):
        raise NotImplementedError(f"suiro does not support {encoding} as the default encoding")


def _is_integer(value: Any) -> bool:
    dtype = getattr(value, "dtype", None)
    if dtype is None:
        return isinstance(value, Integral) or type(value).__name__ == "Dimension"
    return getattr(dtype, "is_integer", False) or getattr(dtype, "kind", "f") in "biu"


def _classic_divide(a: Any, b: Any, in_place: bool) -> Any:
    if _is_integer(a) and _is_integer(b):
        return operator.ifloordiv(a, b) if in_place else a // b
    return operator.itruediv(a, b) if in_place else a / b


class _ClassicDivision(ast.NodeTransformer):
    """Makes `/` round integers down, which 2to3 leaves to the programmer."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Div):
            return node
        return ast.copy_location(_call(node.left, node.right, ast.Constant(False)), node)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        # Assigning evaluates the target twice, which is safe only if it calls nothing.
        calls = any(isinstance(part, ast.Call) for part in ast.walk(node.target))
        if calls or not isinstance(node.op, ast.Div):
            return node
        current = copy.copy(node.target)
        current.ctx = ast.Load()
        quotient = _call(current, node.value, ast.Constant(True))
        return ast.copy_location(ast.Assign([node.target], quotient), node)


def _call(*operands: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(_DIVIDE, ast.Load()), list(operands), [])

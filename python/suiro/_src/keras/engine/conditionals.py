"""Lets `if` in a program's own `call` test a tensor, as TensorFlow's AutoGraph does.

Each `if` that might test one is rewritten to hand its branches, as functions, to `_branch`. That
runs one of them for a Python value, and both, in a `tf.cond`, for a tensor.
"""

from __future__ import annotations

import ast
import copy
import functools
import inspect
import types
from collections.abc import Callable, Iterator
from typing import Any

from suiro._src.framework import Tensor, dtypes
from suiro._src.keras.engine.effects import after_effects
from suiro._src.ops import basic_ops, cast_ops, cond_ops, math_ops, unary_ops
from suiro._src.variables.variable import Variable

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_UNMOVABLE = (ast.Yield, ast.YieldFrom, ast.Await, ast.Global, ast.Nonlocal, ast.NamedExpr)
_HELPERS = "_suiro_conditionals"
_UNSET = object()


def _is_tensor(value: Any) -> bool:
    return isinstance(value, (Tensor, Variable))


def _as_bool(test: Any) -> Any:
    return cast_ops.cast(test, dtypes.bool)


def _read(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return _UNSET


def _write(cells: dict[str, Any], values: dict[str, Any]) -> None:
    for name, cell in cells.items():
        if values[name] is not _UNSET:
            cell.cell_contents = values[name]
        elif _read(cell) is not _UNSET:
            del cell.cell_contents


def _choose(test: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    if not _is_tensor(test):
        return then() if test else otherwise()
    first, second = (functools.partial(after_effects, each) for each in (then, otherwise))
    return cond_ops.cond(_as_bool(test), first, second, strict=True)


def _branch(test: Any, then: Any, otherwise: Any, outputs: tuple[str, ...], returns: bool) -> Any:
    """`outputs` names what the branches assign and later code reads."""
    if not _is_tensor(test):
        return then() if test else otherwise()
    cells = dict(zip(then.__code__.co_freevars, then.__closure__ or ()))
    before = {name: _read(cell) for name, cell in cells.items()}

    def traced(branch: Callable[[], Any]) -> Any:
        _write(cells, before)
        result = branch()
        if returns:
            return result
        values = [_read(cells[name]) for name in outputs]
        for name, value in zip(outputs, values):
            if value is _UNSET or value is None:
                raise ValueError(f"'{name}' needs a value after both branches of `if {test.name}`")
        return values or basic_ops.constant(True)

    result = _choose(test, lambda: traced(then), lambda: traced(otherwise))
    if not returns:
        _write(cells, before | dict(zip(outputs, result if outputs else ())))
    return result


def _negate(value: Any) -> Any:
    return unary_ops.logical_not(_as_bool(value)) if _is_tensor(value) else not value


def _both(first: Any, second: Callable[[], Any]) -> Any:
    if not _is_tensor(first):
        return first and second()
    rest = second()
    return (
        math_ops.logical_and(_as_bool(first), _as_bool(rest))
        if _is_tensor(rest)
        else rest and first
    )


def _either(first: Any, second: Callable[[], Any]) -> Any:
    if not _is_tensor(first):
        return first or second()
    rest = second()
    return (
        math_ops.logical_or(_as_bool(first), _as_bool(rest)) if _is_tensor(rest) else rest or first
    )


_RUNTIME = types.SimpleNamespace(
    branch=_branch, choose=_choose, negate=_negate, both=_both, either=_either
)


def _walk(nodes: list[Any], skipped: tuple[type, ...] = _SCOPES) -> Iterator[ast.AST]:
    for node in nodes:
        yield node
        if not isinstance(node, skipped):
            yield from _walk(list(ast.iter_child_nodes(node)), skipped)


def _holds(nodes: list[Any], kinds: Any) -> bool:
    return any(isinstance(node, kinds) for node in _walk(nodes))


def _names(nodes: list[Any], use: type, skipped: tuple[type, ...]) -> set[str]:
    names = (each for each in _walk(nodes, skipped) if isinstance(each, ast.Name))
    return {each.id for each in names if isinstance(each.ctx, use)}


def _assigned(nodes: list[Any]) -> set[str]:
    return _names(nodes, ast.Store, _SCOPES + _COMPREHENSIONS)


def _read_in(nodes: list[Any]) -> set[str]:
    updated = (each.target for each in _walk(nodes, ()) if isinstance(each, ast.AugAssign))
    return _names(nodes, ast.Load, ()) | _assigned(list(updated))


def _may_be_tensor(test: ast.expr) -> bool:
    """False for the usual tests of settings, of None and of static shapes."""
    if isinstance(test, ast.BoolOp):
        return any(map(_may_be_tensor, test.values))
    if isinstance(test, ast.UnaryOp):
        return _may_be_tensor(test.operand)
    if isinstance(test, ast.Compare):
        ordered = isinstance(test.ops[0], (ast.Lt, ast.LtE, ast.Gt, ast.GtE))
        return ordered and any(map(_may_be_tensor, [test.left, *test.comparators]))
    if isinstance(test, ast.Call):
        return getattr(test.func, "id", None) not in ("isinstance", "len", "hasattr", "callable")
    if isinstance(test, ast.Subscript):
        return _may_be_tensor(test.value)
    return isinstance(test, (ast.Name, ast.BinOp))


def _parsed(source: str, at: ast.AST) -> Any:
    statement = ast.parse(source).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, at)
    return statement


def _helper(name: str, at: ast.AST, *arguments: ast.expr) -> Any:
    call = _parsed(f"{_HELPERS}.{name}()", at).value
    call.args = list(arguments)
    return call


def _deferred(value: ast.expr) -> Any:
    function = _parsed("lambda: 0", value).value
    function.body = value
    return function


def _test(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return _helper("negate", node, _test(node.operand))
    if isinstance(node, ast.BoolOp):
        name = "both" if isinstance(node.op, ast.And) else "either"
        tests = map(_test, node.values)
        return functools.reduce(lambda a, b: _helper(name, node, a, _deferred(b)), tests)
    return node


class _Expressions(ast.NodeTransformer):
    def __init__(self, instance: str) -> None:
        self._instance = instance

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        self.generic_visit(node)
        if not _may_be_tensor(node.test):
            return node
        branches = _deferred(node.body), _deferred(node.orelse)
        return _helper("choose", node, _test(node.test), *branches)

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        """A bare `super()` would not find the instance from inside a branch."""
        self.generic_visit(node)
        if getattr(node.func, "id", None) == "super" and not node.args:
            return _parsed(f"super(__class__, {self._instance})", node).value
        return node


def _block(statements: list[Any], later: set[str], is_last: bool) -> list[Any]:
    """`later` is what is read after the block, and `is_last` whether it ends the function."""
    result: list[Any] = []
    for index, node in enumerate(statements):
        rest = statements[index + 1 :]
        live = later | _read_in(rest)
        returns = _holds([node], ast.Return)
        if _is_convertible(node) and (is_last or not returns):
            if returns:
                return result + _functions_for(node, rest, set(), True)
            result += _functions_for(node, [], live, False)
            continue
        if not isinstance(node, _SCOPES):
            live |= _read_in([node]) if isinstance(node, (ast.For, ast.While)) else set()
            ends = is_last and not rest and isinstance(node, (ast.If, ast.With))
            for field in ("body", "orelse"):
                if hasattr(node, field):
                    setattr(node, field, _block(getattr(node, field), live, ends))
        result.append(node)
    return result


def _is_convertible(node: Any) -> bool:
    # These bind names that `_assigned` does not see, or leave a loop.
    fixed = (ast.Break, ast.Continue, ast.Delete, ast.Import, ast.ImportFrom, ast.AnnAssign)
    return (
        isinstance(node, ast.If)
        and _may_be_tensor(node.test)
        and not _holds([node], (*fixed, ast.FunctionDef, ast.ClassDef, ast.Try))
    )


def _functions_for(node: ast.If, rest: list[Any], live: set[str], returns: bool) -> list[Any]:
    """An `if` that returns takes the `rest` of the function into its branches."""
    assigned = _assigned([node, *rest])
    functions = []
    for name, body in (("_then", node.body), ("_otherwise", node.orelse)):
        function = _parsed(f"def {name}(): pass", node)
        if assigned:
            function.body.append(_parsed(f"nonlocal {', '.join(sorted(assigned))}", node))
        ends = body and isinstance(body[-1], ast.Return)
        function.body += _block(body + ([] if ends else copy.deepcopy(rest)), live, returns)
        functions.append(function)
    arguments = f"0, _then, _otherwise, {tuple(sorted(assigned & live))}, {returns}"
    call = _parsed(f"{'return ' * returns}{_HELPERS}.branch({arguments})", node)
    call.value.args[0] = _test(node.test)
    return [*functions, call]


def _compiled(definition: ast.FunctionDef, function: Any, free: list[str]) -> types.CodeType:
    """Compiles it where the same names are free, and in a class that mangles names alike."""
    owner = function.__qualname__.split(".")[-2:][0]
    outer = _parsed(f"def _outer({', '.join(free)}):\n class {owner}: pass", definition)
    outer.body[0].body = [definition]
    code = compile(ast.Module([outer], []), function.__code__.co_filename, "exec")
    for name in ("_outer", owner, definition.name):
        code = next(c for c in code.co_consts if getattr(c, "co_name", None) == name)
    return code


@functools.lru_cache(maxsize=256)
def rewritten(function: Any) -> Any:
    """The function with each `if` that might test a tensor rewritten, or else itself."""
    code = function.__code__
    try:
        lines, first = inspect.getsourcelines(code)
        source = "".join(lines)
        is_nested = source[0].isspace()
        tree: Any = ast.parse("if 1:\n" * is_nested + source)
    except (OSError, SyntaxError):
        return function
    definition = tree.body[0].body[0] if is_nested else tree.body[0]
    if not isinstance(definition, ast.FunctionDef) or not code.co_argcount:
        return function
    tests = [each.test for each in _walk(definition.body) if isinstance(each, (ast.If, ast.IfExp))]
    if not any(map(_may_be_tensor, tests)) or _holds(definition.body, _UNMOVABLE):
        return function
    ast.increment_lineno(tree, first - 1 - is_nested)
    free = [name for name in code.co_freevars if name != "__class__"]
    if not function.__qualname__.split(".")[-2:][0].isidentifier():
        return function
    same = _compiled(definition, function, free)
    # The text is not what runs if the file has been edited, or translated from Python 2.
    if _essence(same) != _essence(code) or {"locals", "vars", "eval"} & {*code.co_names}:
        return function
    bound = [_parsed(f"if 0: {name} = 0", definition) for name in _assigned(definition.body)]
    definition.body = [_Expressions(code.co_varnames[0]).visit(each) for each in definition.body]
    definition.body = bound + _block(definition.body, set(), True)
    new = _compiled(definition, function, [*free, _HELPERS])
    cells = dict(zip(code.co_freevars, function.__closure__ or ()))
    cells[_HELPERS] = types.CellType(_RUNTIME)
    closure = tuple(cells[name] for name in new.co_freevars)
    result = types.FunctionType(new, function.__globals__, None, function.__defaults__, closure)
    result.__kwdefaults__ = function.__kwdefaults__
    return result


def _essence(code: types.CodeType) -> Any:
    """What the same source gives however its module is laid out."""
    import dis

    constants = [_essence(c) if isinstance(c, types.CodeType) else c for c in code.co_consts]
    operators = [each.argrepr for each in dis.get_instructions(code) if "_OP" in each.opname]
    return code.co_names, code.co_varnames, constants, operators

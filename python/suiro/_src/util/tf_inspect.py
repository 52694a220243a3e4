"""The functions of `inspect`, applied to what is inside any decorators."""

from __future__ import annotations

import functools
import inspect
from collections import namedtuple
from collections.abc import Callable
from inspect import FullArgSpec as FullArgSpec
from inspect import currentframe as currentframe
from inspect import getdoc as getdoc
from inspect import getframeinfo as getframeinfo
from inspect import getmembers as getmembers
from inspect import getmodule as getmodule
from inspect import getmro as getmro
from inspect import stack as stack
from typing import Any

from suiro._src.util.tf_decorator import unwrap

_inspect = inspect

ArgSpec = namedtuple("ArgSpec", "args varargs keywords defaults")


def getfullargspec(obj: Any) -> FullArgSpec:
    """The parameters of `obj`, or those that the outermost decorator declares."""
    layers, target = unwrap(obj)
    for layer in layers:
        if (spec := layer.decorator_argspec) is not None:
            return spec if len(spec) > 4 else FullArgSpec._make((*spec, [], None, {}))
    found = inspect.getfullargspec(target)
    # Libraries compare their functions' specs with TensorFlow's, which have no annotations.
    is_ours = (getattr(target, "__module__", None) or "").startswith("suiro.")
    return found._replace(annotations={}) if is_ours else found


def getargspec(obj: Any) -> ArgSpec:
    """The older form of `getfullargspec`. A keyword that a partial gives counts as a default."""
    if not isinstance(obj, functools.partial):
        return ArgSpec(*getfullargspec(obj)[:4])
    args, varargs, keywords, defaults = getargspec(obj.func)
    values = dict(zip(reversed(args), reversed(defaults or ()))) | obj.keywords
    args = args[len(obj.args) :]
    first = next((i for i, name in enumerate(args) if name in values), len(args))
    if lacking := [name for name in args[first:] if name not in values]:
        raise ValueError(f"{lacking} have no default, but follow a parameter that has one")
    return ArgSpec(args, varargs, keywords, tuple(values[name] for name in args[first:]) or None)


def fn_args(fn: Any) -> tuple[str, ...]:
    """The names of the positional parameters that are not yet bound."""
    parameters = inspect.signature(unwrap(fn)[1]).parameters.values()
    given = getattr(fn, "keywords", None)
    if isinstance(fn, functools.partial) and given:
        return tuple(name for name in fn_args(fn.func)[len(fn.args) :] if name not in given)
    return tuple(each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD)


def has_kwargs(fn: Any) -> bool:
    """Whether `fn` takes any keyword."""
    return getfullargspec(fn).varkw is not None


def _of_target(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda obj, /, *args, **kwargs: function(unwrap(obj)[1], *args, **kwargs)


getcallargs = _of_target(inspect.getcallargs)
getfile = _of_target(inspect.getfile)
getsource = _of_target(inspect.getsource)
getsourcefile = _of_target(inspect.getsourcefile)
getsourcelines = _of_target(inspect.getsourcelines)
isbuiltin = _of_target(inspect.isbuiltin)
isclass = _of_target(inspect.isclass)
isfunction = _of_target(inspect.isfunction)
isgenerator = _of_target(inspect.isgenerator)
ismethod = _of_target(inspect.ismethod)
ismodule = _of_target(inspect.ismodule)
isroutine = _of_target(inspect.isroutine)

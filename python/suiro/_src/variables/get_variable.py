"""get_variable, which makes a variable or finds it again by name."""

from __future__ import annotations

import inspect
from typing import Any

from suiro._src.framework import (
    DType,
    GraphKeys,
    TensorShape,
    add_to_collection,
    as_dtype,
    convert_to_tensor,
    get_default_graph,
    init_scope,
    name_scope,
)
from suiro._src.ops import array_ops
from suiro._src.variables import initializers, store
from suiro._src.variables.variable import (
    Variable,
    VariableAggregation,
    VariableSynchronization,
    is_trainable,
)
from suiro._src.variables.variable_scope import get_variable_scope


def get_variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool | None = None,
    collections: Any = None,
    caching_device: Any = None,
    partitioner: Any = None,
    validate_shape: bool = True,
    use_resource: bool | None = None,
    custom_getter: Any = None,
    constraint: Any = None,
    synchronization: Any = VariableSynchronization.AUTO,
    aggregation: Any = VariableAggregation.NONE,
) -> Any:
    """The variable called `name` in the current variable scope: new, unless the scope reuses."""
    scope = get_variable_scope()
    inherited = {
        "dtype": dtype,
        "initializer": initializer,
        "regularizer": regularizer,
        "caching_device": caching_device,
        "partitioner": partitioner,
        "use_resource": use_resource,
        "custom_getter": custom_getter,
        "constraint": constraint,
    }
    arguments = {k: getattr(scope, k) if value is None else value for k, value in inherited.items()}
    getter = arguments.pop("custom_getter")
    arguments.update(
        name=scope._full_name(name),
        shape=shape,
        dtype=as_dtype(arguments["dtype"]).base_dtype,
        reuse=scope.reuse,
        trainable=is_trainable(trainable, synchronization),
        collections=collections,
        validate_shape=validate_shape,
        synchronization=synchronization,
        aggregation=aggregation,
    )
    with name_scope(None):
        if dtype is not None and _is_value(initializer):
            given = convert_to_tensor(initializer).dtype.base_dtype
            if given != arguments["dtype"]:
                raise ValueError(
                    f"the initial value of '{arguments['name']}' is {given.name}, "
                    f"but dtype is {arguments['dtype'].name}"
                )
        if getter is None:
            return _find_or_make(**arguments)
        if not callable(getter):
            raise ValueError(f"custom_getter must be a function, not {getter!r}")
        if not _takes(getter, "constraint"):
            del arguments["constraint"]
        return getter(getter=_find_or_make, **arguments)


def get_local_variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = False,
    collections: Any = None,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """As get_variable, for a local variable, which is never trainable."""
    keys = [*(collections or ()), GraphKeys.LOCAL_VARIABLES]
    return get_variable(name, shape, dtype, initializer, regularizer, False, keys, *args, **kwargs)


def _is_value(initializer: Any) -> bool:
    return initializer is not None and not callable(initializer)


def _takes(function: Any, keyword: str) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return any(p.name == keyword or p.kind is p.VAR_KEYWORD for p in parameters)


def _find_or_make(
    name: str,
    shape: Any = None,
    dtype: Any = "float32",
    initializer: Any = None,
    regularizer: Any = None,
    reuse: Any = None,
    trainable: bool | None = None,
    collections: Any = None,
    caching_device: Any = None,
    partitioner: Any = None,
    validate_shape: bool = True,
    use_resource: bool | None = None,
    constraint: Any = None,
    synchronization: Any = VariableSynchronization.AUTO,
    aggregation: Any = VariableAggregation.NONE,
) -> Any:
    """The getter that a custom getter is given."""
    if shape is not None and _is_value(initializer) and partitioner is None:
        raise ValueError(f"the initializer of '{name}' is a value, so leave out the shape")
    shape, dtype = TensorShape(shape), as_dtype(dtype).base_dtype
    shared = store.of(get_default_graph()).shared
    if name in shared:
        return _reused(shared[name], name, shape, dtype, reuse)
    if reuse is True:
        raise ValueError(
            f"Variable {name} does not exist, or was not made by get_variable, and this scope only "
            "reuses variables; to make it where it is missing, use reuse=tf.AUTO_REUSE"
        )

    def make(name: str, shape: TensorShape, initializer: Any, part: Any = None) -> Variable:
        value, value_dtype = _initial_value(name, shape, dtype, initializer, part)
        variable = shared[name] = Variable(
            value,
            trainable,
            collections,
            validate_shape,
            caching_device,
            name,
            dtype=value_dtype,
            constraint=constraint,
            use_resource=use_resource,
            synchronization=synchronization,
            aggregation=aggregation,
        )
        if part is not None:
            variable._save_slice_info = part
        if regularizer:
            with name_scope(name + "/Regularizer/"), init_scope():
                loss = regularizer(variable)
            if loss is not None:
                add_to_collection(GraphKeys.REGULARIZATION_LOSSES, loss)
        return variable

    if partitioner is not None and _is_value(initializer):
        initializer = convert_to_tensor(initializer, preferred_dtype=dtype)
        shape = initializer.shape.merge_with(shape)
    if partitioner is None or shape.ndims == 0:
        return make(name, shape, initializer)
    shared[name] = _make_parts(name, shape, dtype, initializer, partitioner, make)
    return shared[name]


def _make_parts(
    name: str, shape: TensorShape, dtype: DType, initializer: Any, partitioner: Any, make: Any
) -> Any:
    from suiro._src.variables.partitioned_variables import PartitionedVariable, slices_of

    axis, slices = slices_of(name, shape, dtype, partitioner)
    parts = []
    for number, part in enumerate(slices):
        own_name, start = f"{name}/part_{number}", initializer
        if _is_value(initializer):
            with name_scope(f"{own_name}/PartitionedInitializer"):
                start = array_ops.slice(initializer, part.var_offset, part.var_shape)
        parts.append(make(own_name, TensorShape(part.var_shape), start, part))
    return PartitionedVariable(name, shape, parts, axis)


def _reused(found: Variable, name: str, shape: TensorShape, dtype: DType, reuse: Any) -> Variable:
    if reuse is False:
        raise ValueError(
            f"Variable {name} already exists; to share it, enter its scope with reuse=True or "
            "reuse=tf.AUTO_REUSE, and to start again, call tf.reset_default_graph()"
        )
    if not shape.is_compatible_with(found.shape):
        raise ValueError(f"cannot share '{name}' with shape {shape}: it has shape {found.shape}")
    if dtype != found.dtype.base_dtype:
        held = found.dtype.base_dtype.name
        raise ValueError(f"cannot share '{name}' as {dtype.name}: it is {held}; pass that as dtype")
    return found


def _initial_value(name: str, shape: TensorShape, dtype: DType, initializer: Any, part: Any) -> Any:
    """What to give Variable as its initial value, and as its dtype."""
    if _is_value(initializer):
        return initializer, None
    if initializer is None:
        if dtype.is_complex:
            raise ValueError(f"'{name}' is {dtype.name}, so it needs an initializer")
        initializer = initializers.GlorotUniform if dtype.is_floating else initializers.Zeros
    if inspect.isclass(initializer):
        initializer = initializer()
    if shape.is_fully_defined():
        return lambda: initializer(shape.as_list(), dtype=dtype, partition_info=part), dtype
    try:
        inspect.signature(initializer).bind()
    except TypeError:
        raise ValueError(f"a new variable needs a full shape, but '{name}' has {shape}") from None
    return initializer, None

"""TensorFlow 2's forms of the functions whose parameters differ from TensorFlow 1's."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from importlib import import_module
from typing import Any

from suiro._src.importing import registry
from suiro._src.ops import basic_ops
from suiro._src.variables import initializers


class ConstantInitializer(initializers.Constant):
    """`value`, in its own type unless the call gives one."""

    def __call__(self, shape: Any, dtype: Any = None, *args: Any, **kwargs: Any) -> Any:
        return basic_ops.constant(self.value, dtype, shape)


def _variant(path: str, parameters: str, **fixed: Any) -> Callable[..., Any]:
    """The public function at `path`, taking `parameters`. "new=old" marks a change of name."""
    module, _, name = path.rpartition(".")
    old_names = {new: old or new for new, _, old in (p.partition("=") for p in parameters.split())}
    original = getattr(import_module(registry.module_name(module)), name)
    old = inspect.signature(original).parameters

    def function(*args: Any, **kwargs: Any) -> Any:
        given = dict(zip(old_names, args)) | kwargs
        if len(given) < len(args) + len(kwargs) or given.keys() - old_names.keys():
            raise TypeError(f"{name} takes, once each: {', '.join(old_names)}")
        return original(**{old_names[key]: value for key, value in given.items()}, **fixed)

    listed = [old[was].replace(name=new) for new, was in old_names.items()]
    listed = [each.replace(default=False) if each.name == "keepdims" else each for each in listed]
    vars(function)["__signature__"] = inspect.Signature(listed)
    function.__doc__ = original.__doc__
    function.__name__ = function.__qualname__ = name
    return function


argmax = _variant("tf.argmax", "input axis output_type name")
argmin = _variant("tf.argmin", "input axis output_type name")
boolean_mask = _variant("tf.boolean_mask", "tensor mask axis name")
cond = _variant("tf.cond", "pred true_fn false_fn name", strict=True)
convert_to_tensor = _variant("tf.convert_to_tensor", "value dtype dtype_hint name")
gather = _variant("tf.gather", "params indices validate_indices axis batch_dims name")
gather_nd = _variant("tf.gather_nd", "params indices batch_dims name")
gradients = _variant(
    "tf.gradients",
    "ys xs grad_ys name gate_gradients aggregation_method stop_gradients unconnected_gradients",
)
hessians = _variant("tf.hessians", "ys xs gate_gradients aggregation_method name")
ones_like = _variant("tf.ones_like", "input=tensor dtype name")
zeros_like = _variant("tf.zeros_like", "input=tensor dtype name")
pad = _variant("tf.pad", "tensor paddings mode constant_values name")
shape = _variant("tf.shape", "input out_type name")
size = _variant("tf.size", "input out_type name")
transpose = _variant("tf.transpose", "a perm conjugate name")
tuple = _variant("tf.tuple", "tensors control_inputs name")
while_loop = _variant(
    "tf.while_loop",
    "cond body loop_vars shape_invariants parallel_iterations back_prop swap_memory "
    "maximum_iterations name",
    return_same_structure=True,
)
assert_equal = _variant("tf.debugging.assert_equal", "x y message summarize name")
assert_greater = _variant("tf.debugging.assert_greater", "x y message summarize name")
assert_less = _variant("tf.debugging.assert_less", "x y message summarize name")
assert_rank = _variant("tf.debugging.assert_rank", "x rank message name")
assert_greater_equal = _variant("tf.debugging.assert_greater_equal", "x y message summarize name")
assert_less_equal = _variant("tf.debugging.assert_less_equal", "x y message summarize name")
assert_near = _variant("tf.debugging.assert_near", "x y rtol atol message summarize name")
assert_none_equal = _variant("tf.debugging.assert_none_equal", "x y summarize message name")
assert_negative = _variant("tf.debugging.assert_negative", "x message summarize name")
assert_non_negative = _variant("tf.debugging.assert_non_negative", "x message summarize name")
assert_non_positive = _variant("tf.debugging.assert_non_positive", "x message summarize name")
assert_positive = _variant("tf.debugging.assert_positive", "x message summarize name")
assert_rank_at_least = _variant("tf.debugging.assert_rank_at_least", "x rank message name")
assert_rank_in = _variant("tf.debugging.assert_rank_in", "x ranks message name")
assert_scalar = _variant("tf.debugging.assert_scalar", "tensor message name")
assert_all_finite = _variant("tf.debugging.assert_all_finite", "x=t message=msg name")
decode_csv = _variant(
    "tf.io.decode_csv",
    "records record_defaults field_delim use_quote_delim na_value select_cols name",
)
parse_example = _variant("tf.io.parse_example", "serialized features example_names name")
parse_single_example = _variant(
    "tf.io.parse_single_example", "serialized features example_names name"
)
confusion_matrix = _variant(
    "tf.math.confusion_matrix", "labels predictions num_classes weights dtype name"
)
count_nonzero = _variant("tf.math.count_nonzero", "input=input_tensor axis keepdims dtype name")
in_top_k = _variant("tf.math.in_top_k", "targets predictions k name")
conv1d = _variant("tf.nn.conv1d", "input=value filters stride padding data_format dilations name")
conv2d = _variant("tf.nn.conv2d", "input filters=filter strides padding data_format dilations name")
crelu = _variant("tf.nn.crelu", "features axis name")
depth_to_space = _variant("tf.nn.depth_to_space", "input block_size data_format name")
space_to_depth = _variant("tf.nn.space_to_depth", "input block_size data_format name")
dropout = _variant("tf.nn.dropout", "x rate noise_shape seed name")
embedding_lookup = _variant(
    "tf.nn.embedding_lookup", "params ids max_norm name", partition_strategy="div"
)
moments = _variant("tf.nn.moments", "x axes shift keepdims=keep_dims name")
sigmoid_cross_entropy_with_logits = _variant(
    "tf.nn.sigmoid_cross_entropy_with_logits", "labels logits name"
)
sparse_softmax_cross_entropy_with_logits = _variant(
    "tf.nn.sparse_softmax_cross_entropy_with_logits", "labels logits name"
)
poisson = _variant("tf.random.poisson", "shape lam dtype seed name")
length = _variant("tf.strings.length", "input unit name")
substr = _variant("tf.strings.substr", "input pos len unit name")

reduce_all = _variant("tf.reduce_all", "input_tensor axis keepdims name")
reduce_any = _variant("tf.reduce_any", "input_tensor axis keepdims name")
reduce_logsumexp = _variant("tf.reduce_logsumexp", "input_tensor axis keepdims name")
reduce_max = _variant("tf.reduce_max", "input_tensor axis keepdims name")
reduce_mean = _variant("tf.reduce_mean", "input_tensor axis keepdims name")
reduce_min = _variant("tf.reduce_min", "input_tensor axis keepdims name")
reduce_prod = _variant("tf.reduce_prod", "input_tensor axis keepdims name")
reduce_sum = _variant("tf.reduce_sum", "input_tensor axis keepdims name")

"""Graphs, types and shapes under the names of TensorFlow's source files."""

from suiro._src.importing import namespace as _namespace
from suiro._src.importing import views as _views

_namespace.fill(globals())
_views.add(
    __name__,
    {
        "constant_op": "tf:constant",
        "device": "tf:DeviceSpec",
        "dtypes": "_src.framework.dtypes",
        "errors": "errors",
        "errors_impl": "errors",
        "ops": "tf:is_dense_tensor_like=is_tensor tf:_TensorLike=Tensor tf",
        "random_seed": "tf:get_seed tf:set_random_seed",
        "smart_cond": "_src.layers.arguments:smart_cond=choose "
        "_src.layers.arguments:smart_constant_value=known_flag",
        "sparse_tensor": "tf:SparseTensor tf:SparseTensorValue",
        "tensor_shape": "_src.framework.shapes _src.framework.shape_makers",
        "tensor_util": "tf:constant_value=get_static_value tf",
        "test_util": "test:TensorFlowTestCase=TestCase",
    },
)

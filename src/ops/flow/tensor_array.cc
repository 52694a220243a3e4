// TensorArray ops. The gradient of each is its opposite, applied to the array's gradient array; the
// flow scalar carries no number, only the order.
#include <algorithm>

#include "core/compact.h"
#include "core/device.h"
#include "graph/graph_state.h"
#include "ops/flow/array_resource.h"
#include "ops/op.h"
#include "ops/state/container.h"

namespace suiro {
namespace {

std::int64_t index_of(const Tensor& index) {
  require(index.rank() == 0, "the index must be a scalar, but has shape {}", index.shape());
  return integer_at(index);
}

ArrayResource& array_to_read(const KernelContext& c) {
  ArrayResource& array = ArrayResource::of(c.input(0));
  array.require_dtype(c.output_dtype());
  return array;
}

void pass_flow(KernelContext& c, int output = 0) { *c.allocate(output, {}).data<float>() = 0; }

Output gradient_array(const GradientContext& g, Output flow) {
  const std::string source = g.op().node().graph->build_state().gradient_source;
  return call("TensorArrayGradV3", {g.input(0), flow}, {{"source", source}});
}

void create_shape(ShapeContext& c) {
  with_rank(c.input(0), 0, "the size");
  c.set_output(0, {2});
  c.set_held_shape(0, c.attr<Shape>("element_shape"));
  c.set_output(1, {});
}

void create_kernel(KernelContext& c) {
  const TensorArrayOptions options{c.attr<bool>("dynamic_size"), c.attr<bool>("clear_after_read"),
                                   c.attr<bool>("identical_element_shapes"),
                                   c.attr<Shape>("element_shape")};
  const DType dtype = c.attr<DType>("dtype");
  c.set_output(
      0, make_handle(std::make_shared<ArrayResource>(dtype, integer_at(c.input(0)), options), {2}));
  pass_flow(c, 1);
}

void gradient_array_shape(ShapeContext& c) {
  c.forward(0, 0);
  c.set_output(1, {});
}

void gradient_array_kernel(KernelContext& c) {
  c.set_output(0, ArrayResource::of(c.input(0)).gradient(c.attr<std::string>("source")));
  pass_flow(c, 1);
}

void size_kernel(KernelContext& c) {
  const std::int64_t size = ArrayResource::of(c.input(0)).size();
  *c.allocate(0, {}).data<std::int32_t>() = static_cast<std::int32_t>(size);
}

void read_shape(ShapeContext& c) {
  with_rank(c.input(1), 0, "the index");
  c.set_output(c.held_shape(0));
}

void read_kernel(KernelContext& c) {
  c.set_output(0, array_to_read(c).read(index_of(c.input(1)), c.output_shape()));
}

void write_shape(ShapeContext& c) {
  with_rank(c.input(1), 0, "the index");
  c.set_output({});
}

void write_kernel(KernelContext& c) {
  ArrayResource::of(c.input(0)).write(index_of(c.input(1)), compact(c.input(2)));
  pass_flow(c);
}

/// Joins `pieces`, which are all of `shape` but for their first sizes.
void join(const std::vector<Tensor>& pieces, const Shape& shape, KernelContext& c) {
  for (const Tensor& piece : pieces) {
    if (piece.device() != nullptr) return c.set_output(0, piece.device()->join(pieces, shape));
  }
  Tensor& whole = c.allocate(0, shape);
  std::int64_t offset = 0;
  for (const Tensor& piece : pieces) {
    copy_elements(piece, 0, whole, offset, piece.size());
    offset += piece.size();
  }
}

void gather_shape(ShapeContext& c) {
  const Shape element = merge_shapes(c.held_shape(0), c.attr<Shape>("element_shape"));
  c.set_output(with_rank(c.input(1), 1, "the indices").concat(element));
}

void gather_kernel(KernelContext& c) {
  ArrayResource& array = array_to_read(c);
  const Tensor& indices = c.input(1);
  with_rank(indices.shape(), 1, "the indices");
  Shape shape = merge_shapes(array.element_shape(), c.attr<Shape>("element_shape"));
  std::vector<Tensor> rows;
  for (std::int64_t i = 0; i < indices.size(); ++i) {
    const Tensor& row = rows.emplace_back(array.read(integer_at(indices, i), shape));
    require(shape.is_compatible_with(row.shape()),
            "cannot stack elements of shapes {} and {}; concat joins elements of several lengths",
            shape, row.shape());
    shape = row.shape();
  }
  if (!shape.is_known()) {
    fail(Code::kUnimplemented,
         "cannot stack no elements when their shape, {}, is not fully known; give the TensorArray "
         "an element_shape",
         shape);
  }
  join(rows, indices.shape().concat(shape), c);
}

void check_scatter(const Shape& indices, const Shape& value) {
  require_min_rank(value, 1, "the value");
  require(dims_compatible(with_rank(indices, 1, "the indices")[0], value.dim(0)),
          "there are {} indices for a value of shape {}", indices.dim(0), value);
}

void scatter_shape(ShapeContext& c) {
  check_scatter(c.input(1), c.input(2));
  c.set_output({});
}

void scatter_kernel(KernelContext& c) {
  ArrayResource& array = ArrayResource::of(c.input(0));
  const Tensor value = compact(c.input(2));
  check_scatter(c.input(1).shape(), value.shape());
  const Shape row = value.shape().slice(1, value.rank());
  for (std::int64_t i = 0; i < value.dim(0); ++i) {
    array.write(integer_at(c.input(1), i), value.view(i * row.size(), row));
  }
  pass_flow(c);
}

void concat_shape(ShapeContext& c) {
  c.set_output(0, Shape{kUnknown}.concat(c.attr<Shape>("element_shape_except0")));
  c.set_output(1, {kUnknown});
}

void concat_kernel(KernelContext& c) {
  ArrayResource& array = array_to_read(c);
  Shape rest = c.attr<Shape>("element_shape_except0");
  auto* lengths = c.allocate(1, {array.size()}).data<std::int64_t>();
  std::int64_t total = 0;
  std::vector<Tensor> pieces;
  for (std::int64_t i = 0; i < array.size(); ++i) {
    const Tensor& piece = pieces.emplace_back(array.read(i, Shape::unknown()));
    require_min_rank(piece.shape(), 1, "an element to concatenate");
    rest = merge_shapes(rest, piece.shape().slice(1, piece.rank()));
    lengths[i] = piece.dim(0);
    total = add_dims(total, lengths[i]);
  }
  if (!rest.is_known()) {
    fail(Code::kUnimplemented, "cannot concatenate no elements when their shape is not known");
  }
  join(pieces, Shape{total}.concat(rest), c);
}

void split_kernel(KernelContext& c) {
  ArrayResource& array = ArrayResource::of(c.input(0));
  const Tensor value = compact(c.input(1));
  const Tensor& lengths = c.input(2);
  require_min_rank(value.shape(), 1, "the value");
  with_rank(lengths.shape(), 1, "the lengths");
  require(array.is_dynamic() || lengths.size() == array.size(),
          "there are {} lengths for a TensorArray of size {}", lengths.size(), array.size());
  std::int64_t total = 0;
  for (const std::int64_t length : to_integers(lengths)) {
    require(length >= 0, "a length cannot be {}", length);
    total = add_dims(total, length);
  }
  require(total == value.dim(0), "the lengths add up to {}, but the value has shape {}", total,
          value.shape());
  Shape shape = value.shape();
  for (std::int64_t i = 0, offset = 0; i < lengths.size(); ++i, offset += shape.size()) {
    shape[0] = integer_at(lengths, i);
    array.write(i, value.view(offset, shape));
  }
  pass_flow(c);
}

void taking_gradient(GradientContext& g, std::string_view opposite) {
  const Output flow = g.input(2);
  g.set(2, call(opposite, {gradient_array(g, flow), g.input(1), g.grad(), flow}));
}

void storing_gradient(GradientContext& g, std::string_view opposite, Attrs attrs) {
  const Output flow = g.grad();
  attrs.set("dtype", g.input(2).dtype());
  if (g.needs(2)) g.set(2, call(opposite, {gradient_array(g, flow), g.input(1), flow}, attrs));
  g.set(3, flow);
}

void scatter_gradient(GradientContext& g) {
  const Shape& shape = g.input(2).shape();
  const Shape row = shape.has_rank() ? shape.slice(1, shape.rank()) : shape;
  storing_gradient(g, "TensorArrayGatherV3", {{"element_shape", row}});
}

void concat_gradient(GradientContext& g) {
  const Output flow = g.input(1);
  g.set(1, call("TensorArraySplitV3", {gradient_array(g, flow), g.grad(), g.output(1), flow}));
}

void split_gradient(GradientContext& g) {
  const Output flow = g.grad();
  const Attrs attrs = {{"dtype", g.input(1).dtype()}};
  if (g.needs(1)) g.set(1, call("TensorArrayConcatV3", {gradient_array(g, flow), flow}, attrs));
  g.set(3, flow);
}

}  // namespace

void register_tensor_array_ops(Registry& ops) {
  using enum ContainerOp::Action;
  const auto add = [&](std::string_view signature, ShapeRule rule, Kernel kernel) -> OpDef& {
    return ops.add(signature).with_effect(Effect::kStateful).shape(rule).kernel(kernel);
  };
  add("TensorArrayV3(size: int32; dtype: type, element_shape: shape = ?,"
      " dynamic_size: bool = false, clear_after_read: bool = true,"
      " identical_element_shapes: bool = false, tensor_array_name: string = '')"
      " -> handle: resource, flow: float32",
      create_shape, create_kernel)
      .with_trait(ContainerOp{kCreate})
      .no_gradient();
  add("TensorArrayGradV3(handle: resource, flow_in: float32; source: string)"
      " -> grad_handle: resource, flow_out: float32",
      gradient_array_shape, gradient_array_kernel)
      .with_trait(ContainerOp{kOpenGradient})
      .no_gradient();
  add("TensorArraySizeV3(handle: resource, flow_in: float32) -> size: int32", scalar_shape,
      size_kernel)
      .no_gradient();
  add("TensorArrayCloseV3(handle: resource)", scalar_shape, [](KernelContext& c) {
    ArrayResource::of(c.input(0)).close();
  }).no_gradient();

  add("TensorArrayReadV3(handle: resource, index: int32, flow_in: float32; dtype: type)"
      " -> value: dtype",
      read_shape, read_kernel)
      .with_trait(ContainerOp{kRead})
      .gradient([](GradientContext& g) { taking_gradient(g, "TensorArrayWriteV3"); });
  add("TensorArrayWriteV3(handle: resource, index: int32, value: T, flow_in: float32; T: type)"
      " -> flow_out: float32",
      write_shape, write_kernel)
      .with_trait(ContainerOp{kStore, 2})
      .gradient([](GradientContext& g) { storing_gradient(g, "TensorArrayReadV3", {}); });
  add("TensorArrayGatherV3(handle: resource, indices: int32, flow_in: float32; dtype: type,"
      " element_shape: shape = ?) -> value: dtype",
      gather_shape, gather_kernel)
      .with_trait(ContainerOp{kRead})
      .gradient([](GradientContext& g) { taking_gradient(g, "TensorArrayScatterV3"); });
  add("TensorArrayScatterV3(handle: resource, indices: int32, value: T, flow_in: float32; T: type)"
      " -> flow_out: float32",
      scatter_shape, scatter_kernel)
      .with_trait(ContainerOp{kStoreRows, 2})
      .gradient(scatter_gradient);
  add("TensorArrayConcatV3(handle: resource, flow_in: float32; dtype: type,"
      " element_shape_except0: shape = ?) -> value: dtype, lengths: int64",
      concat_shape, concat_kernel)
      .gradient(concat_gradient);
  add("TensorArraySplitV3(handle: resource, value: T, lengths: int64, flow_in: float32; T: type)"
      " -> flow_out: float32",
      scalar_shape, split_kernel)
      .with_trait(ContainerOp{kStorePieces, 1})
      .gradient(split_gradient);
}

}  // namespace suiro

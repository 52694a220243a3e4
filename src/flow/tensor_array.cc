#include "suiro/tensor_array.h"

#include <algorithm>

#include "core/elements.h"
#include "core/fail.h"
#include "core/shape_math.h"
#include "graph/add_node.h"
#include "suiro/array.h"
#include "suiro/math.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

Shape row_shape(const Shape& shape) {
  return shape.rank() > 0 ? shape.slice(1, shape.rank()) : Shape::unknown();
}

}  // namespace

TensorArray::TensorArray(DType dtype, const Input& size, const TensorArrayOptions& options,
                         const Name& name)
    : dtype_(dtype), options_(std::make_shared<TensorArrayOptions>(options)) {
  const Operation array = create_op("TensorArrayV3", {size},
                                    {{"dtype", dtype},
                                     {"element_shape", options.element_shape},
                                     {"dynamic_size", options.dynamic_size},
                                     {"clear_after_read", options.clear_after_read},
                                     {"identical_element_shapes", options.infer_shape}},
                                    name.value_or("TensorArray"));
  handle_ = array.output(0);
  flow_ = array.output(1);
  if (!options.dynamic_size) size_ = array.input(0);
}

TensorArray::TensorArray(DType dtype, Output handle, Output flow, const TensorArrayOptions& options)
    : dtype_(dtype),
      handle_(handle),
      flow_(flow),
      options_(std::make_shared<TensorArrayOptions>(options)) {}

TensorArray TensorArray::with_flow(Output flow) const {
  TensorArray next = *this;
  next.flow_ = flow;
  return next;
}

Output TensorArray::checked_value(const Input& value) const {
  const Output converted = convert_preferring(value, dtype_, "value");
  if (converted.dtype() != dtype_) {
    fail(Code::kBadValue,
         "{}: the array holds {}, so it cannot take the {} tensor '{}'; cast that, or give the "
         "array another dtype",
         detail::describe_scope("TensorArray"), dtype_, converted.dtype(), converted.name());
  }
  return converted;
}

void TensorArray::learn_shape(const Shape& shape) const {
  Shape& known = options_->element_shape;
  if (!known.is_compatible_with(shape)) {
    fail(Code::kBadValue,
         "{}: the array's elements have shape {}, so it cannot take one of shape {}; for elements "
         "of several shapes, make it with infer_shape=False",
         detail::describe_scope("TensorArray"), known, shape);
  }
  if (options_->infer_shape) known = merge_shapes(known, shape);
}

Output TensorArray::size(const Name& name) const {
  // Made even if unused, as later random ops are seeded by the count of nodes.
  const Output measured = call("TensorArraySizeV3", {handle_, flow_}, {}, name);
  return size_ ? size_ : measured;
}

Output TensorArray::read(const Input& index, const Name& name) const {
  const Output value =
      call("TensorArrayReadV3", {handle_, index, flow_}, {{"dtype", dtype_}}, name);
  value.set_shape(element_shape());
  return value;
}

TensorArray TensorArray::write(const Input& index, const Input& value, const Name& name) const {
  const OpScope scope(name, "TensorArrayWrite", {handle_, index, value});
  const Output element = checked_value(value);
  learn_shape(element.shape());
  return with_flow(call("TensorArrayWriteV3", {handle_, index, element, flow_}));
}

Output TensorArray::gather(const Input& indices, const Name& name) const {
  return call("TensorArrayGatherV3", {handle_, indices, flow_},
              {{"dtype", dtype_}, {"element_shape", element_shape()}}, name);
}

Output TensorArray::stack(const Name& name) const {
  const OpScope scope(name, "TensorArrayStack", {handle_});
  return gather(range(0, size()));
}

TensorArray TensorArray::scatter(const Input& indices, const Input& value, const Name& name) const {
  const OpScope scope(name, "TensorArrayScatter", {handle_, indices, value});
  const Output rows = checked_value(value);
  learn_shape(row_shape(rows.shape()));
  return with_flow(call("TensorArrayScatterV3", {handle_, indices, rows, flow_}));
}

TensorArray TensorArray::unstack(const Input& value, const Name& name) const {
  const OpScope scope(name, "TensorArrayUnstack", {handle_, value});
  const Output rows = checked_value(value);
  const Output count =
      call("StridedSlice", {shape(rows), {0}, {1}, {1}}, {{"shrink_axis_mask", 1}});
  return scatter(range(0, count), rows);
}

Output TensorArray::concat(const Name& name) const {
  return call("TensorArrayConcatV3", {handle_, flow_},
              {{"dtype", dtype_}, {"element_shape_except0", row_shape(element_shape())}}, name);
}

TensorArray TensorArray::split(const Input& value, const Input& lengths, const Name& name) const {
  const OpScope scope(name, "TensorArraySplit", {handle_, value, lengths});
  const Output whole = checked_value(value);
  const Output sizes = cast(convert_preferring(lengths, int64, "lengths"), int64);
  const Tensor known = sizes.static_value();
  const auto each = known ? to_integers(known) : std::vector<std::int64_t>{};
  const bool is_even =
      !each.empty() && std::count(each.begin(), each.end(), each[0]) == std::ssize(each);
  learn_shape(Shape{is_even && each[0] >= 0 ? each[0] : kUnknown}.concat(row_shape(whole.shape())));
  return with_flow(call("TensorArraySplitV3", {handle_, whole, sizes, flow_}));
}

Operation TensorArray::close(const Name& name) const {
  return create_op("TensorArrayCloseV3", {handle_}, {}, name);
}

}  // namespace suiro

// The functions of suiro/array.h that make, reshape, join and split tensors.
#include <algorithm>
#include <numeric>

#include "core/elements.h"
#include "core/fail.h"
#include "ops/shape_argument.h"
#include "suiro/array.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

using Integers = std::vector<std::int64_t>;

/// Smaller tensors of one value are constants; larger ones are filled when the graph runs.
constexpr int kConstantLimit = 1000;

Input unit_of(DType dtype, int value) {
  if (dtype == DType::kString && value == 0) return "";
  if (!is_number(dtype) && dtype != DType::kBool) {
    fail(Code::kBadType, "there is no {} of type {}", value, dtype);
  }
  return Tensor::scalar(value).cast(dtype);
}

Integers literal_dims(const Input& shape) {
  const Tensor value = shape.static_value();
  if (value.rank() > 1 || !is_number(value.dtype())) {
    fail(Code::kBadValue, "a shape must be a list of integers, not {}", value.to_string());
  }
  Integers dims = to_integers(value.cast(int64));
  if (std::any_of(dims.begin(), dims.end(), [](std::int64_t dim) { return dim < 0; })) {
    fail(Code::kBadValue, "the sizes in the shape {} must be known and not negative",
         value.to_string());
  }
  return dims;
}

/// TensorFlow tests a list that holds tensors against kConstantLimit too, which leaves these
/// unused nodes behind. The seeds of later random ops count them.
void add_size_test(const std::vector<Input>& dims) {
  Input product = dims.front();
  for (std::size_t i = 1; i < dims.size(); ++i) {
    const bool are_literal = product.is_literal() && dims[i].is_literal();
    if (!are_literal) {
      product = call("Mul", {product, dims[i]}, {}, "mul");
    } else if (is_integer(product.dtype()) && is_integer(dims[i].dtype())) {
      product =
          static_cast<std::int32_t>(static_cast<std::uint64_t>(integer_at(product.static_value())) *
                                    integer_at(dims[i].static_value()));
    }
  }
  call("Less", {product, kConstantLimit});
}

Output filled(const Input& requested, int value, DType dtype, const Name& result) {
  const Input shape = shape_argument(requested);
  const Input element = unit_of(dtype, value);
  Output dims;
  if (shape.is_literal()) {
    const Integers sizes = literal_dims(shape);
    const double count = std::accumulate(sizes.begin(), sizes.end(), 1.0, std::multiplies<>());
    if (shape.shape().rank() == 1 && count < kConstantLimit) {
      return constant(element, dtype, Shape(sizes), result);
    }
    dims = convert(sizes, {}, "shape_as_tensor");
  } else {
    if (shape.kind() == Input::Kind::kList) add_size_test(shape.items());
    dims = convert(shape);
  }
  if (dims.shape().rank() < 1) dims = reshape(dims, {-1});
  return call("Fill", {dims, constant(element, dtype)}, {}, result);
}

Output integer_constant(const Tensor& value, DType dtype, const Name& name) {
  return constant(Input::untyped(value), dtype, {}, name);
}

std::int64_t literal_count(const Input& count, std::string_view what) {
  const Tensor value = count.static_value();
  if (value.rank() != 0 || !is_integer(value.dtype())) {
    fail(Code::kBadType, "{} must be an integer, not {}", what, value.to_string());
  }
  return integer_at(value);
}

bool is_literal_zero(const Input& value) {
  if (!value.is_literal() || value.shape().rank() != 0) return false;
  const Tensor literal = value.static_value();
  return is_plain(literal.dtype()) && !literal.cast(DType::kBool).item<bool>();
}

}  // namespace

Output shape(const Input& x, DType dtype, const Name& name) {
  const OpScope scope(name, "Shape", {x});
  const Shape known = convert(x).shape();
  if (known.is_known()) {
    return integer_constant(from_integers(known.dims(), int64), dtype, scope.name());
  }
  return call("Shape", {x}, {{"out_type", dtype}}, scope.name());
}

Output size(const Input& x, DType dtype, const Name& name) {
  const OpScope scope(name, "Size", {x});
  const Shape known = convert(x).shape();
  const bool is_empty = std::find(known.begin(), known.end(), 0) != known.end();
  if (known.is_known() || is_empty) {
    return integer_constant(Tensor::scalar(is_empty ? 0 : known.size()), dtype, scope.name());
  }
  return call("Size", {x}, {{"out_type", dtype}}, scope.name());
}

Output rank(const Input& x, const Name& name) {
  const OpScope scope(name, "Rank", {x});
  const Shape known = convert(x).shape();
  if (known.has_rank()) return constant(known.rank(), int32, {}, scope.name());
  return call("Rank", {x}, {}, scope.name());
}

Output zeros(const Input& shape, DType dtype, const Name& name) {
  const OpScope scope(name, "zeros", {shape});
  return filled(shape, 0, dtype, scope.name());
}

Output ones(const Input& shape, DType dtype, const Name& name) {
  const OpScope scope(name, "ones", {shape});
  return filled(shape, 1, dtype, scope.name());
}

Output zeros_like(const Input& x, std::optional<DType> dtype, const Name& name) {
  const OpScope scope(name, "zeros_like", {x});
  const Output model = convert(x, {}, "tensor");
  const DType type = dtype.value_or(model.dtype());
  if (model.shape().is_known()) return filled(model.shape(), 0, type, scope.name());
  if (type != model.dtype()) return filled(shape(model), 0, type, scope.name());
  return call("ZerosLike", {model}, {}, scope.name());
}

Output ones_like(const Input& x, std::optional<DType> dtype, const Name& name) {
  const OpScope scope(name, "ones_like", {x});
  const Output model = convert(x, {}, "tensor");
  const Output result = filled(shape(model), 1, dtype.value_or(model.dtype()), scope.name());
  result.set_shape(model.shape());
  return result;
}

Output eye(const Input& rows, const Input& columns, const Input& batch_shape, DType dtype,
           const Name& name) {
  const OpScope scope(name, "eye", {rows, columns, batch_shape});
  const Input& width = columns ? columns : rows;
  const Input batch = shape_argument(batch_shape);
  bool is_square = !columns;
  Input diagonal;
  if (rows.is_literal() && width.is_literal()) {
    const std::int64_t height = literal_count(rows, "the number of rows");
    const std::int64_t length = literal_count(width, "the number of columns");
    is_square = height == length;
    diagonal = std::min(height, length);
  } else {
    diagonal = call("Minimum", {rows, width});
  }

  const Input leading =
      batch.is_literal() && diagonal.is_literal() ? batch : Input(convert(batch, int32, "shape"));
  const auto batched = [&](const std::vector<Input>& last) -> Input {
    if (!leading.is_literal()) return concat({leading, last}, 0);
    Integers dims = literal_dims(leading);
    for (const Input& dim : last) dims.push_back(integer_at(dim.static_value()));
    return dims;
  };
  const Input diagonal_shape = batched({diagonal});
  if (is_square) return call("MatrixDiag", {ones(diagonal_shape, dtype)});
  const Input matrix_shape = batched({rows, width});
  const Output units = ones(diagonal_shape, dtype);
  return call("MatrixSetDiag", {zeros(matrix_shape, dtype), units});
}

Output one_hot(const Input& indices, const Input& depth, const OneHotOptions& options,
               const Name& name) {
  const OpScope scope(name, "one_hot", {indices, depth, options.on_value, options.off_value});
  std::optional<DType> dtype = options.dtype;
  for (const Input* value : {&options.on_value, &options.off_value}) {
    if (!*value) continue;
    const DType own = convert(*value).dtype();
    if (own != dtype.value_or(own)) {
      fail(Code::kBadType, "one_hot's on_value, off_value and dtype must agree, but mix {} and {}",
           *dtype, own);
    }
    dtype = own;
  }
  const auto or_unit = [&](const Input& given, int unit, const char* unit_name) -> Input {
    return given ? given : Input(convert(unit_of(dtype.value_or(float32), unit), {}, unit_name));
  };
  const Input on = or_unit(options.on_value, 1, "on_value");
  const Input off = or_unit(options.off_value, 0, "off_value");
  return call("OneHot", {indices, depth, on, off}, {{"axis", options.axis}}, scope.name());
}

std::vector<Output> meshgrid(const std::vector<Input>& vectors, bool cartesian, const Name& name) {
  const OpScope scope(name, "meshgrid", vectors);
  if (vectors.empty()) return {};
  const auto along = [&](std::size_t axis) {
    Integers dims(vectors.size(), 1);
    dims[axis] = -1;
    return dims;
  };
  std::vector<Output> grids;
  std::vector<Input> sizes;
  for (const Input& vector : vectors) {
    grids.push_back(reshape(convert(vector, {}, "stack"), along(grids.size())));
  }
  for (const Input& vector : vectors) sizes.emplace_back(size(vector));
  const DType dtype = convert(vectors.front()).dtype();
  if (cartesian && vectors.size() > 1) {
    grids[0] = reshape(grids[0], along(1));
    grids[1] = reshape(grids[1], along(0));
    std::swap(sizes[0], sizes[1]);
  }
  const Output spread = ones(sizes, dtype);
  for (Output& grid : grids) grid = call("Mul", {grid, spread}, {}, "mul");
  return grids;
}

Output reshape(const Input& x, const Input& shape, const Name& name) {
  return call("Reshape", {x, shape_argument(shape)}, {}, name);
}

Output transpose(const Input& x, const Input& perm, const Name& name) {
  const OpScope scope(name, "transpose", {x, perm});
  if (perm) return call("Transpose", {x, shape_argument(perm)}, {}, scope.name());
  const Output value = convert(x, {}, "a");
  if (value.shape().rank() > 0) {
    Integers reversed(value.shape().rank());
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    return call("Transpose", {value, reversed}, {}, scope.name());
  }
  const Output axes = call("Rank", {value});
  const Output last = call("Sub", {axes, 1}, {}, "sub");
  const Output reversed = call("Sub", {last, call("Range", {0, axes, 1})}, {}, "sub");
  return call("Transpose", {value, reversed}, {}, scope.name());
}

Output matrix_transpose(const Input& x, const Name& name) {
  const OpScope scope(name, "matrix_transpose", {x});
  const Output value = convert(x, {}, "a");
  if (!value.shape().has_rank()) {
    const Output axes = rank(value);
    const auto from_end = [&](int count) { return call("Sub", {axes, count}, {}, "sub"); };
    return transpose(value,
                     concat({call("Range", {0, from_end(2), 1}), {from_end(1), from_end(2)}}, 0));
  }
  if (value.shape().rank() < 2) {
    fail(Code::kBadValue, "matrix_transpose needs two or more axes, but '{}' has shape {}",
         value.name(), value.shape());
  }
  Integers perm(value.shape().rank());
  std::iota(perm.begin(), perm.end(), 0);
  std::swap(perm[perm.size() - 1], perm[perm.size() - 2]);
  return transpose(value, perm);
}

Output concat(const std::vector<Input>& values, const Input& axis, const Name& name) {
  if (values.size() != 1) return call("ConcatV2", {values, axis}, {}, name.value_or("concat"));
  const OpScope scope(name, "concat", {values.front(), axis});
  const Shape axis_shape = convert(axis, int32, "concat_dim").shape();
  if (axis_shape.rank() > 0) {
    fail(Code::kBadValue, "concat's axis must be a scalar, but has shape {}", axis_shape);
  }
  return identity(values.front(), scope.name());
}

Output stack(const std::vector<Input>& values, int axis, const Name& name) {
  const Name result = name.value_or("stack");
  if (axis == 0) return convert(values, {}, result);
  // TensorFlow converts the first value on its own, and seeds depend on the number of nodes.
  if (!values.empty()) convert(values.front(), {}, result);
  return call("Pack", {values}, {{"axis", axis}}, result);
}

std::vector<Output> split(const Input& x, const Input& parts, const Input& axis,
                          std::optional<int> count, const Name& name) {
  const GraphScope graph(x.kind() == Input::Kind::kOutput ? x.output().graph() : default_graph());
  const Name result = name.value_or("split");
  const Output sizes = convert(parts, {}, {name.where});
  if (sizes.shape().rank() == 0) {
    if (!parts.is_literal() || !is_integer(sizes.dtype())) {
      fail(Code::kBadValue, "split takes a plain integer or a vector of sizes, not the scalar '{}'",
           sizes.name());
    }
    const std::int64_t equal_parts = integer_at(parts.static_value());
    return create_op("Split", {axis, x}, {{"num_split", equal_parts}}, result).outputs();
  }
  const std::int64_t pieces = count ? *count : sizes.shape().dim(0);
  if (!count && pieces == kUnknown) {
    fail(Code::kBadValue, "split cannot tell how many sizes '{}' holds; give their number",
         sizes.name());
  }
  return create_op("SplitV", {x, sizes, axis}, {{"num_split", pieces}}, result).outputs();
}

std::vector<Output> unstack(const Input& x, int axis, std::optional<int> count, const Name& name) {
  const Name result = name.value_or("unstack");
  if (count) return create_op("Unpack", {x}, {{"num", *count}, {"axis", axis}}, result).outputs();
  const Output value = convert(x, {}, {name.where});
  const Shape& known = value.shape();
  if (known.has_rank() && (axis < -known.rank() || axis >= known.rank())) {
    fail(Code::kBadValue, "cannot unstack '{}' of shape {} along axis {}", value.name(), known,
         axis);
  }
  if (known.dim(axis) == kUnknown) {
    fail(Code::kBadValue,
         "unstack cannot tell the size of axis {} of '{}' from its shape {}; give it", axis,
         value.name(), known);
  }
  return create_op("Unpack", {value}, {{"num", known.dim(axis)}, {"axis", axis}}, result).outputs();
}

Output pad(const Input& x, const Input& paddings, PadMode mode, const Input& value,
           const Name& name) {
  if (mode != PadMode::kConstant) {
    const char* const mirror = mode == PadMode::kReflect ? "REFLECT" : "SYMMETRIC";
    return call("MirrorPad", {x, paddings}, {{"mode", mirror}}, name);
  }
  if (!value || is_literal_zero(value)) return call("Pad", {x, paddings}, {}, name);
  return call("PadV2", {x, paddings, value}, {}, name);
}

}  // namespace suiro

// Functions that each add one node, with TensorFlow's meaning for its op. Any other
// op is reached by create_op. Generated from the op registry by `make ops`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "suiro/build.h"

#pragma GCC visibility push(default)

namespace suiro {

inline Output acos(const Input& x, const Name& name = {}) {
  return create_op("Acos", {x}, {}, name).output();
}

inline Output acosh(const Input& x, const Name& name = {}) {
  return create_op("Acosh", {x}, {}, name).output();
}

inline Output add(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("Add", {x, y}, {}, name).output();
}

inline Output asin(const Input& x, const Name& name = {}) {
  return create_op("Asin", {x}, {}, name).output();
}

inline Output asinh(const Input& x, const Name& name = {}) {
  return create_op("Asinh", {x}, {}, name).output();
}

inline Output atan(const Input& x, const Name& name = {}) {
  return create_op("Atan", {x}, {}, name).output();
}

inline Output atan2(const Input& y, const Input& x, const Name& name = {}) {
  return create_op("Atan2", {y, x}, {}, name).output();
}

inline Output atanh(const Input& x, const Name& name = {}) {
  return create_op("Atanh", {x}, {}, name).output();
}

inline Output bessel_i0e(const Input& x, const Name& name = {}) {
  return create_op("BesselI0e", {x}, {}, name).output();
}

inline Output bessel_i1e(const Input& x, const Name& name = {}) {
  return create_op("BesselI1e", {x}, {}, name).output();
}

inline Output betainc(const Input& a, const Input& b, const Input& x, const Name& name = {}) {
  return create_op("Betainc", {a, b, x}, {}, name).output();
}

inline Output broadcast_dynamic_shape(const Input& s0, const Input& s1, const Name& name = {}) {
  return create_op("BroadcastArgs", {s0, s1}, {}, name).output();
}

inline Output broadcast_to(const Input& input, const Input& shape, const Name& name = {}) {
  return create_op("BroadcastTo", {input, shape}, {}, name).output();
}

inline Output ceil(const Input& x, const Name& name = {}) {
  return create_op("Ceil", {x}, {}, name).output();
}

inline Output check_numerics(const Input& tensor, const std::string& message,
                             const Name& name = {}) {
  return create_op("CheckNumerics", {tensor}, {{"message", message}}, name).output();
}

inline Output cos(const Input& x, const Name& name = {}) {
  return create_op("Cos", {x}, {}, name).output();
}

inline Output cosh(const Input& x, const Name& name = {}) {
  return create_op("Cosh", {x}, {}, name).output();
}

inline Output cumprod(const Input& x, const Input& axis, bool exclusive = false,
                      bool reverse = false, const Name& name = {}) {
  return create_op("Cumprod", {x, axis}, {{"exclusive", exclusive}, {"reverse", reverse}}, name)
      .output();
}

inline Output cumsum(const Input& x, const Input& axis, bool exclusive = false,
                     bool reverse = false, const Name& name = {}) {
  return create_op("Cumsum", {x, axis}, {{"exclusive", exclusive}, {"reverse", reverse}}, name)
      .output();
}

inline Output decode_raw(const Input& bytes, DType out_type, bool little_endian = true,
                         const Name& name = {}) {
  return create_op("DecodeRaw", {bytes}, {{"out_type", out_type}, {"little_endian", little_endian}},
                   name)
      .output();
}

inline Output diag(const Input& diagonal, const Name& name = {}) {
  return create_op("Diag", {diagonal}, {}, name).output();
}

inline Output diag_part(const Input& input, const Name& name = {}) {
  return create_op("DiagPart", {input}, {}, name).output();
}

inline Output digamma(const Input& x, const Name& name = {}) {
  return create_op("Digamma", {x}, {}, name).output();
}

inline Output divide_no_nan(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("DivNoNan", {x, y}, {}, name).output();
}

inline std::vector<Output> dynamic_partition(const Input& data, const Input& partitions,
                                             std::int64_t num_partitions, const Name& name = {}) {
  return create_op("DynamicPartition", {data, partitions}, {{"num_partitions", num_partitions}},
                   name)
      .outputs();
}

inline Output dynamic_stitch(const std::vector<Input>& indices, const std::vector<Input>& data,
                             const Name& name = {}) {
  return create_op("DynamicStitch", {Input(indices), Input(data)}, {}, name).output();
}

inline Output elu(const Input& features, const Name& name = {}) {
  return create_op("Elu", {features}, {}, name).output();
}

inline Output ensure_shape(const Input& input, const Shape& shape, const Name& name = {}) {
  return create_op("EnsureShape", {input}, {{"shape", shape}}, name).output();
}

inline Output equal(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("Equal", {x, y}, {}, name).output();
}

inline Output erf(const Input& x, const Name& name = {}) {
  return create_op("Erf", {x}, {}, name).output();
}

inline Output erfc(const Input& x, const Name& name = {}) {
  return create_op("Erfc", {x}, {}, name).output();
}

inline Output exp(const Input& x, const Name& name = {}) {
  return create_op("Exp", {x}, {}, name).output();
}

inline Output expand_dims(const Input& input, const Input& dim, const Name& name = {}) {
  return create_op("ExpandDims", {input, dim}, {}, name).output();
}

inline Output expm1(const Input& x, const Name& name = {}) {
  return create_op("Expm1", {x}, {}, name).output();
}

inline Output fill(const Input& dims, const Input& value, const Name& name = {}) {
  return create_op("Fill", {dims, value}, {}, name).output();
}

inline Output floor(const Input& x, const Name& name = {}) {
  return create_op("Floor", {x}, {}, name).output();
}

inline Output floordiv(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("FloorDiv", {x, y}, {}, name).output();
}

inline Output floormod(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("FloorMod", {x, y}, {}, name).output();
}

inline Output greater(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("Greater", {x, y}, {}, name).output();
}

inline Output greater_equal(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("GreaterEqual", {x, y}, {}, name).output();
}

inline Output igamma(const Input& a, const Input& x, const Name& name = {}) {
  return create_op("Igamma", {a, x}, {}, name).output();
}

inline Output igammac(const Input& a, const Input& x, const Name& name = {}) {
  return create_op("Igammac", {a, x}, {}, name).output();
}

inline Output in_top_k(const Input& predictions, const Input& targets, const Input& k,
                       const Name& name = {}) {
  return create_op("InTopKV2", {predictions, targets, k}, {}, name).output();
}

inline Output invert_permutation(const Input& x, const Name& name = {}) {
  return create_op("InvertPermutation", {x}, {}, name).output();
}

inline Output is_finite(const Input& x, const Name& name = {}) {
  return create_op("IsFinite", {x}, {}, name).output();
}

inline Output is_inf(const Input& x, const Name& name = {}) {
  return create_op("IsInf", {x}, {}, name).output();
}

inline Output is_nan(const Input& x, const Name& name = {}) {
  return create_op("IsNan", {x}, {}, name).output();
}

inline Output l2_loss(const Input& t, const Name& name = {}) {
  return create_op("L2Loss", {t}, {}, name).output();
}

inline Output leaky_relu(const Input& features, float alpha = 0.2F, const Name& name = {}) {
  return create_op("LeakyRelu", {features}, {{"alpha", alpha}}, name).output();
}

inline Output less(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("Less", {x, y}, {}, name).output();
}

inline Output less_equal(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("LessEqual", {x, y}, {}, name).output();
}

inline Output lgamma(const Input& x, const Name& name = {}) {
  return create_op("Lgamma", {x}, {}, name).output();
}

inline Output linspace(const Input& start, const Input& stop, const Input& num,
                       const Name& name = {}) {
  return create_op("LinSpace", {start, stop, num}, {}, name).output();
}

/// Returns out, idx.
inline std::vector<Output> setdiff1d(const Input& x, const Input& y, DType out_idx = int32,
                                     const Name& name = {}) {
  return create_op("ListDiff", {x, y}, {{"out_idx", out_idx}}, name).outputs();
}

inline Output log(const Input& x, const Name& name = {}) {
  return create_op("Log", {x}, {}, name).output();
}

inline Output log1p(const Input& x, const Name& name = {}) {
  return create_op("Log1p", {x}, {}, name).output();
}

inline Output logical_and(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("LogicalAnd", {x, y}, {}, name).output();
}

inline Output logical_not(const Input& x, const Name& name = {}) {
  return create_op("LogicalNot", {x}, {}, name).output();
}

inline Output logical_or(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("LogicalOr", {x, y}, {}, name).output();
}

inline Output matching_files(const Input& pattern, const Name& name = {}) {
  return create_op("MatchingFiles", {pattern}, {}, name).output();
}

inline Output matrix_band_part(const Input& input, const Input& num_lower, const Input& num_upper,
                               const Name& name = {}) {
  return create_op("MatrixBandPart", {input, num_lower, num_upper}, {}, name).output();
}

inline Output matrix_diag(const Input& diagonal, const Name& name = {}) {
  return create_op("MatrixDiag", {diagonal}, {}, name).output();
}

inline Output matrix_diag_part(const Input& input, const Name& name = {}) {
  return create_op("MatrixDiagPart", {input}, {}, name).output();
}

inline Output matrix_set_diag(const Input& input, const Input& diagonal, const Name& name = {}) {
  return create_op("MatrixSetDiag", {input, diagonal}, {}, name).output();
}

inline Output maximum(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("Maximum", {x, y}, {}, name).output();
}

inline Output minimum(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("Minimum", {x, y}, {}, name).output();
}

inline Output multiply(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("Mul", {x, y}, {}, name).output();
}

inline Output multiply_no_nan(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("MulNoNan", {x, y}, {}, name).output();
}

inline Output negative(const Input& x, const Name& name = {}) {
  return create_op("Neg", {x}, {}, name).output();
}

inline Operation no_op(const Name& name = {}) { return create_op("NoOp", {}, {}, name); }

inline Output not_equal(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("NotEqual", {x, y}, {}, name).output();
}

inline Output parse_tensor(const Input& serialized, DType out_type, const Name& name = {}) {
  return create_op("ParseTensor", {serialized}, {{"out_type", out_type}}, name).output();
}

inline Output placeholder_with_default(const Input& input, const Shape& shape,
                                       const Name& name = {}) {
  return create_op("PlaceholderWithDefault", {input}, {{"shape", shape}}, name).output();
}

inline Output polygamma(const Input& a, const Input& x, const Name& name = {}) {
  return create_op("Polygamma", {a, x}, {}, name).output();
}

inline Output pow(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("Pow", {x, y}, {}, name).output();
}

inline Output print(const Input& input, const std::vector<Input>& data,
                    const std::string& message = "", std::int64_t first_n = -1,
                    std::int64_t summarize = 3, const Name& name = {}) {
  return create_op("Print", {input, Input(data)},
                   {{"message", message}, {"first_n", first_n}, {"summarize", summarize}}, name)
      .output();
}

inline Output read_file(const Input& filename, const Name& name = {}) {
  return create_op("ReadFile", {filename}, {}, name).output();
}

inline Output reciprocal(const Input& x, const Name& name = {}) {
  return create_op("Reciprocal", {x}, {}, name).output();
}

inline Output relu(const Input& features, const Name& name = {}) {
  return create_op("Relu", {features}, {}, name).output();
}

inline Output relu6(const Input& features, const Name& name = {}) {
  return create_op("Relu6", {features}, {}, name).output();
}

inline Output reverse_sequence(const Input& input, const Input& seq_lengths, std::int64_t seq_dim,
                               std::int64_t batch_dim = 0, const Name& name = {}) {
  return create_op("ReverseSequence", {input, seq_lengths},
                   {{"seq_dim", seq_dim}, {"batch_dim", batch_dim}}, name)
      .output();
}

inline Output reverse(const Input& tensor, const Input& axis, const Name& name = {}) {
  return create_op("ReverseV2", {tensor, axis}, {}, name).output();
}

inline Output rint(const Input& x, const Name& name = {}) {
  return create_op("Rint", {x}, {}, name).output();
}

inline Output roll(const Input& input, const Input& shift, const Input& axis,
                   const Name& name = {}) {
  return create_op("Roll", {input, shift, axis}, {}, name).output();
}

inline Output rsqrt(const Input& x, const Name& name = {}) {
  return create_op("Rsqrt", {x}, {}, name).output();
}

inline Output scatter_nd(const Input& indices, const Input& updates, const Input& shape,
                         const Name& name = {}) {
  return create_op("ScatterNd", {indices, updates, shape}, {}, name).output();
}

inline Output segment_max(const Input& data, const Input& segment_ids, const Name& name = {}) {
  return create_op("SegmentMax", {data, segment_ids}, {}, name).output();
}

inline Output segment_mean(const Input& data, const Input& segment_ids, const Name& name = {}) {
  return create_op("SegmentMean", {data, segment_ids}, {}, name).output();
}

inline Output segment_min(const Input& data, const Input& segment_ids, const Name& name = {}) {
  return create_op("SegmentMin", {data, segment_ids}, {}, name).output();
}

inline Output segment_prod(const Input& data, const Input& segment_ids, const Name& name = {}) {
  return create_op("SegmentProd", {data, segment_ids}, {}, name).output();
}

inline Output segment_sum(const Input& data, const Input& segment_ids, const Name& name = {}) {
  return create_op("SegmentSum", {data, segment_ids}, {}, name).output();
}

inline Output selu(const Input& features, const Name& name = {}) {
  return create_op("Selu", {features}, {}, name).output();
}

inline Output serialize_tensor(const Input& tensor, const Name& name = {}) {
  return create_op("SerializeTensor", {tensor}, {}, name).output();
}

inline std::vector<Output> shape_n(const std::vector<Input>& input, DType out_type = int32,
                                   const Name& name = {}) {
  return create_op("ShapeN", {Input(input)}, {{"out_type", out_type}}, name).outputs();
}

inline Output sigmoid(const Input& x, const Name& name = {}) {
  return create_op("Sigmoid", {x}, {}, name).output();
}

inline Output sign(const Input& x, const Name& name = {}) {
  return create_op("Sign", {x}, {}, name).output();
}

inline Output sin(const Input& x, const Name& name = {}) {
  return create_op("Sin", {x}, {}, name).output();
}

inline Output sinh(const Input& x, const Name& name = {}) {
  return create_op("Sinh", {x}, {}, name).output();
}

inline Output slice(const Input& input, const Input& begin, const Input& size,
                    const Name& name = {}) {
  return create_op("Slice", {input, begin, size}, {}, name).output();
}

inline Output softplus(const Input& features, const Name& name = {}) {
  return create_op("Softplus", {features}, {}, name).output();
}

inline Output softsign(const Input& features, const Name& name = {}) {
  return create_op("Softsign", {features}, {}, name).output();
}

inline Output sqrt(const Input& x, const Name& name = {}) {
  return create_op("Sqrt", {x}, {}, name).output();
}

inline Output square(const Input& x, const Name& name = {}) {
  return create_op("Square", {x}, {}, name).output();
}

inline Output squared_difference(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("SquaredDifference", {x, y}, {}, name).output();
}

inline Output squeeze(const Input& input, const std::vector<std::int64_t>& squeeze_dims = {},
                      const Name& name = {}) {
  return create_op("Squeeze", {input}, {{"squeeze_dims", squeeze_dims}}, name).output();
}

inline Output stop_gradient(const Input& input, const Name& name = {}) {
  return create_op("StopGradient", {input}, {}, name).output();
}

inline Output strided_slice(const Input& input, const Input& begin, const Input& end,
                            const Input& strides, std::int64_t begin_mask = 0,
                            std::int64_t end_mask = 0, std::int64_t ellipsis_mask = 0,
                            std::int64_t new_axis_mask = 0, std::int64_t shrink_axis_mask = 0,
                            const Name& name = {}) {
  return create_op("StridedSlice", {input, begin, end, strides},
                   {{"begin_mask", begin_mask},
                    {"end_mask", end_mask},
                    {"ellipsis_mask", ellipsis_mask},
                    {"new_axis_mask", new_axis_mask},
                    {"shrink_axis_mask", shrink_axis_mask}},
                   name)
      .output();
}

inline Output string_join(const std::vector<Input>& inputs, const std::string& separator = "",
                          const Name& name = {}) {
  return create_op("StringJoin", {Input(inputs)}, {{"separator", separator}}, name).output();
}

inline Output subtract(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("Sub", {x, y}, {}, name).output();
}

inline Output tan(const Input& x, const Name& name = {}) {
  return create_op("Tan", {x}, {}, name).output();
}

inline Output tanh(const Input& x, const Name& name = {}) {
  return create_op("Tanh", {x}, {}, name).output();
}

inline Output tile(const Input& input, const Input& multiples, const Name& name = {}) {
  return create_op("Tile", {input, multiples}, {}, name).output();
}

/// Returns values, indices.
inline std::vector<Output> top_k(const Input& input, const Input& k, bool sorted = true,
                                 const Name& name = {}) {
  return create_op("TopKV2", {input, k}, {{"sorted", sorted}}, name).outputs();
}

/// Returns y, idx.
inline std::vector<Output> unique(const Input& x, DType out_idx = int32, const Name& name = {}) {
  return create_op("Unique", {x}, {{"out_idx", out_idx}}, name).outputs();
}

/// Returns y, idx, count.
inline std::vector<Output> unique_with_counts(const Input& x, DType out_idx = int32,
                                              const Name& name = {}) {
  return create_op("UniqueWithCounts", {x}, {{"out_idx", out_idx}}, name).outputs();
}

inline Output unsorted_segment_max(const Input& data, const Input& segment_ids,
                                   const Input& num_segments, const Name& name = {}) {
  return create_op("UnsortedSegmentMax", {data, segment_ids, num_segments}, {}, name).output();
}

inline Output unsorted_segment_min(const Input& data, const Input& segment_ids,
                                   const Input& num_segments, const Name& name = {}) {
  return create_op("UnsortedSegmentMin", {data, segment_ids, num_segments}, {}, name).output();
}

inline Output unsorted_segment_prod(const Input& data, const Input& segment_ids,
                                    const Input& num_segments, const Name& name = {}) {
  return create_op("UnsortedSegmentProd", {data, segment_ids, num_segments}, {}, name).output();
}

inline Output unsorted_segment_sum(const Input& data, const Input& segment_ids,
                                   const Input& num_segments, const Name& name = {}) {
  return create_op("UnsortedSegmentSum", {data, segment_ids, num_segments}, {}, name).output();
}

inline Operation write_file(const Input& filename, const Input& contents, const Name& name = {}) {
  return create_op("WriteFile", {filename, contents}, {}, name);
}

inline Output xdivy(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("Xdivy", {x, y}, {}, name).output();
}

inline Output xlogy(const Input& x, const Input& y, const Name& name = {}) {
  return create_op("Xlogy", {x, y}, {}, name).output();
}

inline Output zeta(const Input& x, const Input& q, const Name& name = {}) {
  return create_op("Zeta", {x, q}, {}, name).output();
}

}  // namespace suiro

#pragma GCC visibility pop

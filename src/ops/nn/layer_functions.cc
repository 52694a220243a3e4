// Building biases, dropout, embeddings and normalisation. Each statement adds its nodes in
// TensorFlow's order, which one C++ expression would not promise.
#include <algorithm>
#include <numeric>

#include "core/elements.h"
#include "core/fail.h"
#include "core/shape_math.h"
#include "ops/math/math_functions.h"
#include "ops/nn/nn_functions.h"
#include "suiro/array.h"
#include "suiro/clip.h"
#include "suiro/linalg.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

using Inputs = std::vector<Input>;

Output floor_divide(const Input& x, const Input& y) {
  return apply_operator(Operator::kFloorDiv, x, y);
}

bool is_resource_variable(const Input& x) {
  if (x.kind() != Input::Kind::kSource) return false;
  const Output reference = x.tensor_source()->reference();
  return reference && reference.dtype() == DType::kResource;
}

Output clip_rows(Output rows, Output ids, const Input& max_norm) {
  if (!max_norm) return rows;
  if (ids.shape().rank() > 0 && rows.shape().rank() > 0) {
    std::vector<int> axes(rows.shape().rank() - ids.shape().rank());
    std::iota(axes.begin(), axes.end(), ids.shape().rank());
    return clip_by_norm(rows, max_norm, axes);
  }
  const auto rank_of = [](Output x) {
    return x.shape().rank() > 0 ? Input(x.shape().rank()) : Input(rank(x));
  };
  const Input first = rank_of(ids);
  return clip_by_norm(rows, max_norm, range(first, rank_of(rows)));
}

Output total_rows(const Inputs& shards, DType dtype) {
  std::int64_t total = 0;
  for (const Input& shard : shards) total = add_dims(total, shard.shape().dim(0));
  if (total != kUnknown) return constant(total, dtype);
  Inputs counts;
  for (const Input& shard : shards) {
    const std::int64_t known = shard.shape().dim(0);
    counts.push_back(known != kUnknown ? Input(known) : Input(subscript(shape(shard), {0})));
  }
  return reduce_sum(cast(stack(counts), dtype));
}

struct Places {
  Output shards;
  Output rows;
};

Places place_ids(Output ids, const Inputs& shards, Partitioning partitioning) {
  const int count = static_cast<int>(shards.size());
  if (partitioning == Partitioning::kMod) return {ids % count, floor_divide(ids, count)};
  // The first `longer` shards have one row more than the rest.
  const Output total = total_rows(shards, ids.dtype());
  const Output each = floor_divide(total, count);
  const Output longer = total % count;
  const Output if_long = floor_divide(ids, each + 1);
  const Output shard = call("Maximum", {if_long, floor_divide(ids - longer, each)});
  const Output is_long = shard < longer;
  const Output row_if_long = ids % (each + 1);
  return {shard, where(is_long, row_if_long, (ids - longer) % each)};
}

Output gather_sharded(const Inputs& shards, Output ids, Partitioning partitioning,
                      const Name& name) {
  const Output flat = reshape(ids, Inputs{-1});
  const Output order = range(size(flat));
  const Places places = place_ids(flat, shards, partitioning);
  const Output owners = cast(places.shards, int32);
  const Attrs attrs = {{"num_partitions", static_cast<int>(shards.size())}};
  const Operation rows = create_op("DynamicPartition", {places.rows, owners}, attrs);
  const Operation positions = create_op("DynamicPartition", {order, owners}, attrs);
  Inputs parts;
  Shape row_shape = Shape::unknown();
  for (const Input& shard : shards) {
    parts.emplace_back(gather(shard, rows.output(static_cast<int>(parts.size()))));
    const Shape whole = shard.shape();
    const Shape own = whole.has_rank() ? whole.slice(1, whole.rank()) : whole;
    if (!own.is_compatible_with(row_shape)) {
      fail(Code::kBadValue, "one shard has rows of shape {}, but another of {}", row_shape, own);
    }
    row_shape = merge_shapes(row_shape, own);
  }
  const Output stitched = call("ParallelDynamicStitch", {positions.outputs(), parts}, {}, name);
  const Input row_sizes = row_shape.is_known()
                              ? Input(row_shape)
                              : Input(subscript(shape(shards[0]), {Subscript::range(1)}));
  const Output result = reshape(stitched, concat({shape(ids), row_sizes}, 0));
  result.set_shape(ids.shape().concat(row_shape));
  return result;
}

}  // namespace

Output bias_add(const Input& x, const Input& bias, DataFormat format, const Name& name) {
  const OpScope scope(name, "BiasAdd", {x, bias});
  const Output value = convert(x, {}, "input");
  return call("BiasAdd", {value, convert(bias, value.dtype(), "bias")},
              {{"data_format", attr_of(format)}}, scope.name());
}

Output xw_plus_b(const Input& x, const Input& weights, const Input& biases, const Name& name) {
  const OpScope scope(name, "xw_plus_b", {x, weights, biases});
  const Output left = convert(x, {}, "x");
  const Output right = convert_preferring(weights, left.dtype(), "weights");
  const Output bias = convert_preferring(biases, left.dtype(), "biases");
  return bias_add(matmul(left, right), bias, DataFormat::kChannelsLast, scope.name());
}

Output dropout(const Input& x, const Input& rate, const DropoutOptions& options, const Name& name) {
  const OpScope scope(name, "dropout", {x});
  const Output value = convert(x, {}, "x");
  const DType dtype = value.dtype();
  if (!is_floating(dtype))
    fail(Code::kBadValue, "dropout needs a floating-point tensor, not {}", dtype);
  if (!rate || !is_number(rate.dtype()) || !rate.shape().is_compatible_with({})) {
    fail(Code::kBadValue, "the dropout rate must be one number");
  }
  const Tensor known = rate.static_value();
  const bool drops_nothing = known && known.cast(float64).item<double>() == 0;
  if (rate.is_literal()) {
    const auto share = known.cast(float64).item<double>();
    if (!(share >= 0 && share < 1)) {
      fail(Code::kBadValue, "the dropout rate is {}, but must be in [0, 1); keep_prob is 1 - rate",
           share);
    }
    if (drops_nothing) return value;
  }
  const Output dropped = convert(rate, dtype, "rate");
  if (drops_nothing) return value;

  const Input sizes = options.noise_shape ? options.noise_shape : Input(shape(value));
  const Output noise = random_uniform(sizes, 0, {}, dtype, options.seed);
  const Output scale = 1 / (1 - dropped);
  const Output keeps = noise >= dropped;
  const Output scaled = value * scale;
  const Output result = scaled * cast(keeps, dtype);
  result.set_shape(value.shape());
  return result;
}

Output embedding_lookup(const Input& table, const Input& ids, const EmbeddingOptions& options,
                        const Name& name) {
  Inputs shards = table.kind() == Input::Kind::kList ? table.items() : Inputs{table};
  if (shards.empty() || !table) fail(Code::kBadValue, "embedding_lookup needs at least one table");
  const OpScope scope(name, "embedding_lookup", {table, ids});
  // A resource variable's rows are gathered without reading all of it.
  if (std::none_of(shards.begin(), shards.end(), is_resource_variable)) {
    for (std::size_t i = 0; i < shards.size(); ++i)
      shards[i] = convert(shards[i], {}, fmt::format("params_{}", i));
  }
  const Output rows = convert(ids, {}, "ids");
  if (shards.size() == 1) {
    return identity(clip_rows(gather(shards[0], rows, 0, scope.name()), rows, options.max_norm));
  }
  return clip_rows(gather_sharded(shards, rows, options.partitioning, scope.name()), rows,
                   options.max_norm);
}

Moments moments(const Input& x, const Input& axes, bool keep_dims, const Name& name) {
  const OpScope scope(name, "moments", {x, axes});
  const Output given = convert(x, {}, "x");
  const Output y = given.dtype() == float16 ? cast(given, float32) : given;
  Output mean = reduce_mean(y, axes, true, "mean");
  const Output squares = call("SquaredDifference", {y, call("StopGradient", {mean})});
  Output variance = reduce_mean(squares, axes, true, "variance");
  if (!keep_dims) {
    const Tensor known = axes ? axes.static_value() : Tensor::zeros(int32, {0});
    if (!known) fail(Code::kBadType, "moments needs constant axes, unless it keeps dimensions");
    if (known.size() > 0 || !axes) {
      mean = call("Squeeze", {mean}, {{"squeeze_dims", to_integers(known)}});
      variance = call("Squeeze", {variance}, {{"squeeze_dims", to_integers(known)}});
    }
  }
  return {cast(mean, given.dtype()), cast(variance, given.dtype())};
}

Output batch_normalization(const Input& x, const Input& mean, const Input& variance,
                           const Input& offset, const Input& scale, const Input& epsilon,
                           const Name& name) {
  const OpScope scope(name, "batchnorm", {x, mean, variance, scale, offset});
  Output factor = call("Rsqrt", {variance + epsilon});
  if (scale) factor = factor * scale;
  const DType dtype = x.dtype();
  const Output scaled = x * cast(factor, dtype);
  const Output shift = offset ? offset - mean * factor : -mean * factor;
  return scaled + cast(shift, dtype);
}

BatchNorm fused_batch_norm(const Input& x, const Input& scale, const Input& offset,
                           const BatchNormOptions& options, const Name& name) {
  // TensorFlow's least, which is cuDNN's.
  constexpr double kLeastEpsilon = 1.001e-5;
  if (static_cast<bool>(options.mean) != static_cast<bool>(options.variance)) {
    fail(Code::kBadValue, "fused_batch_norm needs both a mean and a variance, or neither");
  }
  const Output images = convert(x, {}, {"input", name.where});
  const GraphScope graph(images.graph());
  const Output factor = convert(scale, {}, {"scale", name.where});
  const Output shift = convert(offset, {}, {"offset", name.where});
  const auto or_empty = [&](const Input& given) {
    return given ? given : Input(constant(Tensor::zeros(factor.dtype(), {0})));
  };
  const Operation op =
      create_op(images.dtype() == float16 ? "FusedBatchNormV2" : "FusedBatchNorm",
                {images, factor, shift, or_empty(options.mean), or_empty(options.variance)},
                {{"epsilon", std::max(options.epsilon, kLeastEpsilon)},
                 {"data_format", attr_of(options.format)},
                 {"is_training", !options.mean}},
                name);
  return {op.output(0), op.output(1), op.output(2)};
}

Output zero_fraction(const Input& x, const Name& name) {
  const OpScope scope(name, "zero_fraction", {x});
  const Output value = convert(x, {}, "value");
  const Output all = size(value, int64);
  const Output zero_count = cast(all - count_nonzero(value), float32);
  return identity(zero_count / cast(all, float32), "fraction");
}

}  // namespace suiro

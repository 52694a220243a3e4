// The functions of suiro/random.h.
#include <limits>

#include "core/fail.h"
#include "graph/graph_state.h"
#include "ops/random/random_seeds.h"
#include "ops/shape_argument.h"
#include "suiro/array.h"
#include "suiro/random.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

constexpr std::int64_t kSeedModulus = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t kDefaultGraphSeed = 87654321;

std::int64_t reduce_seed(std::int64_t seed) {
  return (seed % kSeedModulus + kSeedModulus) % kSeedModulus;
}

Attrs seeded(Attrs attrs, Seed seed) {
  const auto [first, second] = derive_seeds(default_graph(), seed);
  attrs.set("seed", first);
  attrs.set("seed2", second);
  return attrs;
}

Output scaled_normal(std::string_view type, const Input& shape, const Input& mean,
                     const Input& stddev, DType dtype, Seed seed, const Name& result) {
  const Output dims = convert(shape_argument(shape), {}, "shape");
  const Output center = convert(mean, dtype, "mean");
  const Output spread = convert(stddev, dtype, "stddev");
  const Output unit = call(type, {dims}, seeded({{"dtype", dtype}}, seed));
  return call("Add", {call("Mul", {unit, spread}, {}, "mul"), center}, {}, result);
}

}  // namespace

std::pair<std::int64_t, std::int64_t> derive_seeds(const Graph& graph, Seed seed) {
  const Seed graph_seed = graph.seed();
  if (!graph_seed && !seed) return {0, 0};
  const std::int64_t first = reduce_seed(graph_seed.value_or(kDefaultGraphSeed));
  const std::int64_t position = graph.num_operations() + graph.state().seed_offset;
  const std::int64_t second = reduce_seed(seed.value_or(position));
  return {first, first == 0 && second == 0 ? kSeedModulus : second};
}

Output random_uniform(const Input& shape, const Input& minval, const Input& maxval, DType dtype,
                      Seed seed, const Name& name) {
  if (!is_floating(dtype) && dtype != int32 && dtype != int64) {
    fail(Code::kBadValue, "random_uniform draws floats, int32 or int64, not {}", dtype);
  }
  if (!maxval && is_integer(dtype)) {
    fail(Code::kBadValue, "random_uniform needs a maxval to draw {}", dtype);
  }
  const OpScope scope(name, "random_uniform", {shape, minval, maxval});
  const Output dims = convert(shape_argument(shape), {}, "shape");
  const Output low = convert(minval, dtype, "min");
  const Output high = convert(maxval ? maxval : Input(1), dtype, "max");
  if (is_integer(dtype)) {
    return call("RandomUniformInt", {dims, low, high}, seeded({}, seed), scope.name());
  }
  const Output unit = call("RandomUniform", {dims}, seeded({{"dtype", dtype}}, seed));
  const Output width = call("Sub", {high, low}, {}, "sub");
  return call("Add", {call("Mul", {unit, width}, {}, "mul"), low}, {}, scope.name());
}

Output random_normal(const Input& shape, const Input& mean, const Input& stddev, DType dtype,
                     Seed seed, const Name& name) {
  const OpScope scope(name, "random_normal", {shape, mean, stddev});
  return scaled_normal("RandomStandardNormal", shape, mean, stddev, dtype, seed, scope.name());
}

Output truncated_normal(const Input& shape, const Input& mean, const Input& stddev, DType dtype,
                        Seed seed, const Name& name) {
  const OpScope scope(name, "truncated_normal", {shape, mean, stddev});
  return scaled_normal("TruncatedNormal", shape, mean, stddev, dtype, seed, scope.name());
}

Output random_shuffle(const Input& x, Seed seed, const Name& name) {
  const OpScope scope(name, "RandomShuffle", {x});
  return call("RandomShuffle", {x}, seeded({}, seed), scope.name());
}

Output random_crop(const Input& x, const Input& size, Seed seed, const Name& name) {
  const OpScope scope(name, "random_crop", {x, size});
  const Output value = convert(x, {}, "value");
  const Output block = convert(size, int32, "size");
  Output whole = shape(value);

  const Output enough = call("GreaterEqual", {whole, block});
  const Output fits = call("All", {enough, constant(Tensor::of({0}))});
  Operation check;
  {
    const NameScope assertion("Assert");
    const char* const message = "the value is smaller than the crop; their shapes are";
    // TensorFlow converts the message twice, and later seeds depend on the number of nodes.
    constant(message);
    check = create_op("Assert", {fits, {message, whole, block}}, {{"summarize", 1000}});
  }
  {
    const ControlDependencies after({check});
    whole = identity(whole, "control_dependency");
  }

  const Output places = call("Add", {call("Sub", {whole, block}, {}, "sub"), 1}, {}, "add");
  const Output draw =
      random_uniform(shape(whole), 0, std::numeric_limits<std::int32_t>::max(), int32, seed);
  const Output offset = call("FloorMod", {draw, places}, {}, "mod");
  return call("Slice", {value, offset, block}, {}, scope.name());
}

Output multinomial(const Input& logits, const Input& samples, DType dtype, Seed seed,
                   const Name& name) {
  const OpScope scope(name, "multinomial", {logits, samples});
  const Output scores = convert(logits, {}, "logits");
  return call("Multinomial", {scores, samples}, seeded({{"output_dtype", dtype}}, seed));
}

}  // namespace suiro

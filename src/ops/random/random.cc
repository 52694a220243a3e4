// Random ops. Each node keeps its place in a Philox stream, and moves it on as TensorFlow does,
// but for the stateless ones, whose seed is an input.
#include "kernels/random.h"

#include <atomic>
#include <random>

#include "core/mutex.h"
#include "ops/array/movement.h"
#include "ops/forerunner.h"
#include "ops/integer_input.h"
#include "ops/op.h"
#include "ops/random/random_stream.h"

namespace suiro {
namespace {

using kernels::kBlocksReservedPerValue;
using kernels::Philox;

class Stream final : public Resource {
 public:
  Stream(std::uint64_t seed, std::uint64_t seed2)
      : is_seeded_(seed != 0 || seed2 != 0), start_{seed, seed2} {
    if (is_seeded_) return;
    std::random_device device;
    std::uniform_int_distribution<std::uint64_t> any;
    start_ = {any(device), any(device)};
  }

  Philox take(std::uint64_t blocks) {
    Forerunner* ahead = is_seeded_ ? Forerunner::current() : nullptr;
    return start_.skipping(ahead != nullptr ? ahead->draw(taken_, blocks)
                                            : taken_.fetch_add(blocks));
  }

  const Resource& distribution(FunctionRef<std::shared_ptr<Resource>()> make) {
    const std::lock_guard lock(mutex_);
    if (!distribution_) distribution_ = make();
    return *distribution_;
  }

 private:
  Mutex mutex_;
  std::shared_ptr<Resource> distribution_;
  bool is_seeded_;
  Philox start_;
  std::atomic<std::uint64_t> taken_ = 0;
};

Stream& stream_of(KernelContext& c) {
  return c.node_state<Stream>([&]() -> std::shared_ptr<Resource> {
    return std::make_shared<Stream>(c.attr<std::int64_t>("seed"), c.attr<std::int64_t>("seed2"));
  });
}

/// The trait of an op that has no stream, and starts where one of its inputs says.
struct SeedInput {
  int index;
};

int seed_input(const OpDef& op) {
  const auto* seed = op.trait<SeedInput>();
  return seed == nullptr ? -1 : seed->index;
}

Philox take_values(KernelContext& c, std::uint64_t count) {
  if (seed_input(c.op()) < 0) return take_blocks(c, count * kBlocksReservedPerValue);
  // One block, under TensorFlow's fixed key, spreads the seed's bits over a key and a stream.
  const Tensor& seed = c.input(seed_input(c.op()));
  const auto half = [&](int i) { return static_cast<std::uint64_t>(integer_at(seed, i)); };
  const Philox::Block mix = Philox{0x02461e29'3ec8f720, half(1), half(0)}.block();
  return {mix[0] | std::uint64_t{mix[1]} << 32, mix[2] | std::uint64_t{mix[3]} << 32};
}

void check_seed(const ShapeContext& c) {
  if (seed_input(c.op()) < 0) return;
  const Shape& seed = c.input(seed_input(c.op()));
  require(seed.is_compatible_with({2}), "the seed has shape {}, but must be two integers", seed);
}

void requested_shape(ShapeContext& c) {
  with_rank(c.input(0), 1, "the shape");
  check_seed(c);
  if (c.num_inputs() > 2) {
    with_rank(c.input(c.num_inputs() - 2), 0, "minval");
    with_rank(c.input(c.num_inputs() - 1), 0, "maxval");
  }
  c.set_output(c.as_shape(0));
}

void uniform_kernel(KernelContext& c) {
  Tensor& out = c.allocate();
  dispatch<float, double, Half>(out.dtype(), [&]<class T>() {
    kernels::draw_uniform(take_values(c, out.size()), out.size(), out.data<T>());
  });
}

void integers_kernel(KernelContext& c) {
  Tensor& out = c.allocate();
  if (out.size() == 0) return;
  dispatch<std::int32_t, std::int64_t>(out.dtype(), [&]<class T>() {
    const T low = c.input(c.num_inputs() - 2).item<T>();
    const T high = c.input(c.num_inputs() - 1).item<T>();
    require(low < high, "minval must be less than maxval, but they are {} and {}", low, high);
    kernels::draw_integers(take_values(c, out.size()), out.size(), low, high, out.data<T>());
  });
}

template <bool kTruncated>
void normal_kernel(KernelContext& c) {
  const bool is_half = c.output_dtype() == float16;
  Tensor wide = is_half ? Tensor(float32, c.output_shape()) : Tensor();
  Tensor& out = is_half ? wide : c.allocate();
  dispatch<float, double>(out.dtype(), [&]<class T>() {
    const auto draw = kTruncated ? kernels::draw_truncated_normal<T> : kernels::draw_normal<T>;
    draw(take_values(c, out.size()), out.size(), out.data<T>());
  });
  if (is_half) c.set_output(0, wide.cast(float16));
}

void shuffle_kernel(KernelContext& c) {
  const Tensor& rows = c.input(0);
  if (rows.size() <= 1 || rows.dim(0) <= 1) return c.set_output(0, rows);
  const IntegerArray order(rows.dim(0));
  const std::int64_t words = order.size() - 1;
  kernels::draw_permutation(take_blocks(c, (words + 3) / 4), order.size(), order.begin());
  gather_rows(rows, 0, order.span(), c.allocate());
}

void multinomial_shape(ShapeContext& c) {
  const Shape logits = with_rank(c.input(0), 2, "logits");
  check_seed(c);
  const std::optional<std::int64_t> samples = IntegerInput(c, 1, "num_samples", 0)[0];
  require(samples.value_or(0) >= 0, "cannot draw {} samples", samples.value_or(0));
  c.set_output({logits[0], samples.value_or(kUnknown)});
}

void multinomial_kernel(KernelContext& c) {
  Tensor classes(int64, c.output_shape());
  if (classes.size() > 0) {
    const Tensor& logits = c.input(0);
    require(logits.dim(1) > 0, "logits of shape {} have no class to draw", logits.shape());
    const std::int64_t samples = classes.dim(1);
    const std::int64_t words_each_row = 2 * ((samples + 3) / 4 * 4);
    kernels::draw_classes(take_values(c, logits.dim(0) * words_each_row), logits.dtype(),
                          logits.raw(), logits.dim(0), logits.dim(1), samples,
                          classes.data<std::int64_t>());
  }
  c.set_output(0, classes.cast(c.output_dtype()));
}

}  // namespace

Philox take_blocks(KernelContext& c, std::uint64_t blocks) { return stream_of(c).take(blocks); }

const Resource& distribution_of(KernelContext& c, FunctionRef<std::shared_ptr<Resource>()> make) {
  return stream_of(c).distribution(make);
}

void register_random_ops(Registry& ops) {
  const auto add = [&](std::string_view type, std::string_view signature, ShapeRule rule,
                       Kernel kernel) {
    ops.add(type, signature)
        .with_effect(Effect::kStateful)
        .shape(rule)
        .kernel(kernel)
        .no_gradient();
  };
  constexpr std::string_view kOfReals =
      "(shape: T; seed: int = 0, seed2: int = 0, dtype: floating, T: index) -> output: dtype";
  add("RandomUniform", kOfReals, requested_shape, uniform_kernel);
  add("RandomStandardNormal", kOfReals, requested_shape, normal_kernel<false>);
  add("TruncatedNormal", kOfReals, requested_shape, normal_kernel<true>);
  add("RandomUniformInt",
      "(shape: T, minval: Tout, maxval: Tout; seed: int = 0, seed2: int = 0, Tout: index, T: index)"
      " -> output: Tout",
      requested_shape, integers_kernel);
  add("Multinomial",
      "(logits: T, num_samples: int32; seed: int = 0, seed2: int = 0, T: floating,"
      " output_dtype: index = int64) -> output: output_dtype",
      multinomial_shape, multinomial_kernel);
  ops.add("RandomShuffle(value: T; seed: int = 0, seed2: int = 0, T: type) -> output: T")
      .with_effect(Effect::kStateful)
      .shape(unchanged_shape)
      .kernel(shuffle_kernel);

  const auto add_stateless = [&](std::string_view type, std::string_view signature, int seed,
                                 ShapeRule rule, Kernel kernel) {
    ops.add(type, signature).with_trait(SeedInput{seed}).shape(rule).kernel(kernel).no_gradient();
  };
  constexpr std::string_view kOfSeededReals =
      "(shape: T, seed: Tseed; dtype: floating = float32, T: index = int32, Tseed: index = int64)"
      " -> output: dtype";
  add_stateless("StatelessRandomUniform", kOfSeededReals, 1, requested_shape, uniform_kernel);
  add_stateless("StatelessRandomNormal", kOfSeededReals, 1, requested_shape, normal_kernel<false>);
  add_stateless("StatelessTruncatedNormal", kOfSeededReals, 1, requested_shape,
                normal_kernel<true>);
  add_stateless("StatelessRandomUniformInt",
                "(shape: T, seed: Tseed, minval: dtype, maxval: dtype; dtype: index, T: index,"
                " Tseed: index = int64) -> output: dtype",
                1, requested_shape, integers_kernel);
  add_stateless("StatelessMultinomial",
                "(logits: T, num_samples: int32, seed: Tseed; T: floating, Tseed: index = int64,"
                " output_dtype: index = int64) -> output: output_dtype",
                2, multinomial_shape, multinomial_kernel);
}

}  // namespace suiro

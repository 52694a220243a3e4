// Random ops. Each node keeps its place in a Philox stream, and moves it on as TensorFlow does.
#include "kernels/random.h"

#include <atomic>
#include <mutex>
#include <random>

#include "ops/array/movement.h"
#include "ops/integer_input.h"
#include "ops/op.h"
#include "ops/random/random_stream.h"

namespace suiro {
namespace {

using kernels::kBlocksReservedPerValue;
using kernels::Philox;

class Stream final : public Resource {
 public:
  Stream(std::uint64_t seed, std::uint64_t seed2) : start_{seed, seed2} {
    if (seed != 0 || seed2 != 0) return;
    std::random_device device;
    std::uniform_int_distribution<std::uint64_t> any;
    start_ = {any(device), any(device)};
  }

  Philox take(std::uint64_t blocks) { return start_.skipping(taken_.fetch_add(blocks)); }

  const Resource& distribution(FunctionRef<std::shared_ptr<Resource>()> make) {
    const std::lock_guard lock(mutex_);
    if (!distribution_) distribution_ = make();
    return *distribution_;
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<Resource> distribution_;
  Philox start_;
  std::atomic<std::uint64_t> taken_ = 0;
};

Stream& stream_of(KernelContext& c) {
  return c.node_state<Stream>([&]() -> std::shared_ptr<Resource> {
    return std::make_shared<Stream>(c.attr<std::int64_t>("seed"), c.attr<std::int64_t>("seed2"));
  });
}

Philox take_values(KernelContext& c, std::uint64_t count) {
  return take_blocks(c, count * kBlocksReservedPerValue);
}

void requested_shape(ShapeContext& c) {
  with_rank(c.input(0), 1, "the shape");
  for (int i = 1; i < c.num_inputs(); ++i) with_rank(c.input(i), 0, i == 1 ? "minval" : "maxval");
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
    const T low = c.input(1).item<T>();
    const T high = c.input(2).item<T>();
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
  const std::optional<std::int64_t> samples = IntegerInput(c, 1, "num_samples", 0)[0];
  require(samples.value_or(0) >= 0, "cannot draw {} samples", samples.value_or(0));
  c.set_output({logits[0], samples.value_or(kUnknown)});
}

void multinomial_kernel(KernelContext& c) {
  Tensor classes(int64, c.output_shape());
  if (classes.size() > 0) {
    const Tensor logits = c.input(0).cast(float64);
    require(logits.dim(1) > 0, "logits of shape {} have no class to draw", logits.shape());
    const std::int64_t samples = classes.dim(1);
    const std::int64_t words_each_row = 2 * ((samples + 3) / 4 * 4);
    kernels::draw_classes(take_values(c, logits.dim(0) * words_each_row), logits.data<double>(),
                          logits.dim(0), logits.dim(1), samples, classes.data<std::int64_t>());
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
}

}  // namespace suiro

// Evenly spaced numbers.
#include "ops/array/sequences.h"

#include <cmath>

#include "kernels/wrapping.h"
#include "ops/op.h"

namespace suiro {
namespace {

template <class T>
std::int64_t count_steps(T start, T limit, T delta) {
  require(delta != 0, "cannot count from {} to {} in steps of 0", start, limit);
  require(delta > 0 ? start <= limit : start >= limit, "cannot count from {} to {} in steps of {}",
          start, limit, delta);
  constexpr auto kTooMany = std::uint64_t{1} << 62;
  std::uint64_t size = 0;
  if constexpr (std::is_integral_v<T>) {
    // Unsigned, since the distance may be more than T can hold.
    const auto distance = [](std::uint64_t low, std::uint64_t high) { return high - low; };
    const std::uint64_t span = delta > 0 ? distance(start, limit) : distance(limit, start);
    const std::uint64_t step = delta > 0 ? distance(0, delta) : distance(delta, 0);
    size = span == 0 ? 0 : (span - 1) / step + 1;
  } else {
    // The quotient may underflow, and does so sooner in a run, where denormals count as zero.
    const T least = start == limit ? 0 : 1;
    const T steps = std::max(std::ceil(std::abs((limit - start) / delta)), least);
    size = steps < static_cast<T>(kTooMany) ? static_cast<std::uint64_t>(steps) : kTooMany;
  }
  require(size < kTooMany, "counting from {} to {} in steps of {} gives too many numbers", start,
          limit, delta);
  return static_cast<std::int64_t>(size);
}

void range_shape(ShapeContext& c) {
  with_rank(c.input(0), 0, "start");
  with_rank(c.input(1), 0, "limit");
  with_rank(c.input(2), 0, "delta");
  const Tensor* start = c.value(0);
  const Tensor* limit = c.value(1);
  const Tensor* delta = c.value(2);
  if (start == nullptr || limit == nullptr || delta == nullptr) return c.set_output({kUnknown});
  c.set_output({range_size(*start, *limit, *delta)});
}

constexpr int kSequenceBlock = 256;

/// `start + step * (first + i)` for each i in a block, of which the compiler makes vectors.
template <class T>
void fill_block(T start, T step, std::int32_t first, T* values) {
  for (std::int32_t i = 0; i < kSequenceBlock; ++i) {
    const std::int32_t index = first + i;
    values[i] = kernels::wrapping_add(start, kernels::wrapping_mul(step, static_cast<T>(index)));
  }
}

/// The numbers that adding `delta` again and again gives. Between two powers of two, every real
/// step but the first is rounded alike, and so need not wait for the one before.
template <class T>
void add_up_steps(T value, T delta, std::int64_t count, T* values) {
  using kernels::wrapping_add;
  for (std::int64_t done = 0; done < count;) {
    const T next = wrapping_add(value, delta);
    const T step = kernels::wrapping_sub(wrapping_add(next, delta), next);
    bool is_even = count - done > kSequenceBlock;
    if constexpr (std::is_floating_point_v<T>) {
      const T beyond = next + step * (kSequenceBlock + 1);
      is_even = is_even && value * beyond > 0 && std::ilogb(value) == std::ilogb(beyond);
    }
    if (is_even) {
      values[done++] = value;
      fill_block(next, step, 0, values + done);
      done += kSequenceBlock;
      value = wrapping_add(values[done - 1], delta);
      continue;
    }
    for (const auto end = std::min(count, done + kSequenceBlock); done < end;
         value = wrapping_add(value, delta)) {
      values[done++] = value;
    }
  }
}

/// Reals are found by adding up steps, for TensorFlow 1's very numbers. Where they grow too large
/// for a step to change them, which would stall it, they are found by multiplying.
void range_kernel(KernelContext& c) {
  Tensor& out = c.allocate();
  dispatch<std::int32_t, std::int64_t, float, double>(out.dtype(), [&]<class T>() {
    const T start = c.input(0).item<T>();
    const T limit = c.input(1).item<T>();
    const T delta = c.input(2).item<T>();
    T* values = out.data<T>();
    if constexpr (std::is_floating_point_v<T>) {
      if (start + delta / 2 == start || limit + delta / 2 == limit) {
        for (std::int64_t i = 0; i < out.size(); ++i) {
          values[i] = static_cast<T>(start + static_cast<double>(i) * delta);
        }
        return;
      }
    }
    add_up_steps(start, delta, out.size(), values);
  });
}

void linspace_shape(ShapeContext& c) {
  with_rank(c.input(0), 0, "start");
  with_rank(c.input(1), 0, "stop");
  with_rank(c.input(2), 0, "num");
  const auto count = c.integer(2);
  if (count) require(*count > 0, "num must be positive, but is {}", *count);
  c.set_output({count.value_or(kUnknown)});
}

void linspace_kernel(KernelContext& c) {
  Tensor& out = c.allocate();
  dispatch<float, double>(out.dtype(), [&]<class T>() {
    const T start = c.input(0).item<T>();
    const T stop = c.input(1).item<T>();
    const std::int64_t last = out.size() - 1;
    const T step = (stop - start) / static_cast<T>(last);
    T* values = out.data<T>();
    std::int64_t i = 0;
    for (; i + kSequenceBlock < std::min<std::int64_t>(last, INT32_MAX); i += kSequenceBlock) {
      fill_block(start, step, static_cast<std::int32_t>(i), values + i);
    }
    for (; i < last; ++i) values[i] = start + step * static_cast<T>(i);
    values[last] = stop;
    values[0] = start;
  });
}

}  // namespace

std::int64_t range_size(const Tensor& start, const Tensor& limit, const Tensor& delta) {
  std::int64_t size = 0;
  dispatch<std::int32_t, std::int64_t, float, double>(start.dtype(), [&]<class T>() {
    size = count_steps(start.item<T>(), limit.item<T>(), delta.item<T>());
  });
  return size;
}

void register_sequence_ops(Registry& ops) {
  ops.add(
         "Range(start: Tidx, limit: Tidx, delta: Tidx; Tidx: index|float32|float64 = int32)"
         " -> output: Tidx")
      .shape(range_shape)
      .kernel(range_kernel)
      .no_gradient();
  ops.add(
         "LinSpace(start: T, stop: T, num: Tidx; T: float32|float64, Tidx: index = int32)"
         " -> output: T")
      .shape(linspace_shape)
      .kernel(linspace_kernel)
      .no_gradient()
      .exported("linspace");
}

}  // namespace suiro

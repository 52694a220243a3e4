// Spreads updates over threads, and serves the types that have no vector loop.
#include "kernels/update.h"

#include <algorithm>
#include <complex>
#include <type_traits>

#include "core/dispatch.h"
#include "core/parallel.h"
#include "kernels/halves.h"

namespace suiro::kernels {
namespace {

template <class T>
void combine_with(const Update& update, std::int64_t offset, std::int64_t operand_offset,
                  std::int64_t count, auto function) {
  T* target = static_cast<T*>(update.states[0]) + offset;
  const T* operand = static_cast<const T*>(update.operand) + operand_offset;
  for (std::int64_t i = 0; i < count; ++i) {
    target[i] = static_cast<T>(function(target[i], operand[i]));
  }
}

template <class T>
void combine(const Update& update, std::int64_t offset, std::int64_t operand_offset,
             std::int64_t count) {
  // Unsigned arithmetic wraps where signed arithmetic would overflow.
  using Wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
  const auto each = [&](auto function) {
    combine_with<T>(update, offset, operand_offset, count, function);
  };
  switch (update.rule) {
    case UpdateRule::kAdd:
      return each([](Wide a, Wide b) { return a + b; });
    case UpdateRule::kSub:
      return each([](Wide a, Wide b) { return a - b; });
    case UpdateRule::kMul:
      return each([](Wide a, Wide b) { return a * b; });
    case UpdateRule::kDiv:
      return each([](T a, T b) -> Wide {
        if constexpr (std::is_signed_v<T>) {
          if (b == -1) return -static_cast<Wide>(a);
        }
        return a / b;
      });
    default:
      if constexpr (std::is_integral_v<T>) {
        if (update.rule == UpdateRule::kMin) return each([](T a, T b) { return std::min(a, b); });
        if (update.rule == UpdateRule::kMax) return each([](T a, T b) { return std::max(a, b); });
      }
      fail(Code::kUnimplemented, "{} is not supported here", update.dtype);
  }
}

int count_states(const Update& update) {
  return static_cast<int>(std::find(update.states, std::end(update.states), nullptr) -
                          update.states);
}

void update_halves(const Update& update, std::int64_t offset, std::int64_t operand_offset,
                   std::int64_t count) {
  constexpr std::int64_t kBlock = 256;
  float states[Update::kMaxStates][kBlock];
  float operand[kBlock];
  const int state_count = count_states(update);
  Update wide{update.rule, float32, {}, operand, update.settings};
  std::copy_n(states, state_count, wide.states);
  const RunUpdate run = vector_update(update.rule, float32);

  for (std::int64_t done = 0; done < count; done += kBlock) {
    const std::int64_t size = std::min(kBlock, count - done);
    const auto halves = [&](int s) { return static_cast<Half*>(update.states[s]) + offset + done; };
    widen_halves(static_cast<const Half*>(update.operand) + operand_offset + done, operand, size);
    for (int s = 0; s < state_count; ++s) widen_halves(halves(s), states[s], size);
    run(wide, 0, 0, size);
    for (int s = 0; s < state_count; ++s) narrow_to_halves(states[s], halves(s), size);
  }
}

RunUpdate select(const Update& update) {
  if (update.dtype == float32 || update.dtype == float64) {
    return vector_update(update.rule, update.dtype);
  }
  if (update.dtype == float16) return update_halves;
  RunUpdate run = nullptr;
  dispatch<std::int32_t, std::int64_t, std::int8_t, std::int16_t, std::uint8_t, std::uint16_t,
           std::uint32_t, std::uint64_t, std::complex<float>, std::complex<double>>(
      update.dtype, [&]<class T>() { run = combine<T>; });
  return run;
}

double nanos_per_element(const Update& update) {
  return (update.dtype == float16 ? 0.3 : 0.15) * count_states(update);
}

}  // namespace

void update_all(const Update& update, std::int64_t count) {
  // Threads split between blocks, so that they never share a cache line.
  constexpr std::int64_t kBlock = 1024;
  const RunUpdate run = select(update);
  if (count <= kBlock) return run(update, 0, 0, count);
  parallel_for((count + kBlock - 1) / kBlock, kBlock * nanos_per_element(update),
               [&](std::int64_t begin, std::int64_t end) {
                 const std::int64_t first = begin * kBlock;
                 run(update, first, first, std::min(end * kBlock, count) - first);
               });
}

void update_rows(const Update& update, std::span<const std::int64_t> rows, std::int64_t row_size,
                 std::int64_t operand_stride) {
  // A row belongs to one group and so to one thread, which takes its repeats in order. Rows much
  // shorter than a few cache lines stay on one thread, since neighbours would share lines.
  constexpr std::int64_t kGroups = 64;
  constexpr std::int64_t kShortRow = 32;
  const RunUpdate run = select(update);
  const auto count = static_cast<std::int64_t>(rows.size());
  const auto update_groups = [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t group = rows[i] % kGroups;
      if (group >= begin && group < end) {
        run(update, rows[i] * row_size, i * operand_stride, row_size);
      }
    }
  };
  if (row_size < kShortRow) return update_groups(0, kGroups);
  const double elements = static_cast<double>(count) * static_cast<double>(row_size);
  parallel_for(kGroups, elements * nanos_per_element(update) / kGroups, update_groups);
}

}  // namespace suiro::kernels

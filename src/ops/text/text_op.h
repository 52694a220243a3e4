// What the files of string ops share.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "core/parallel.h"
#include "ops/op.h"

namespace suiro {

/// A string that one thread allocates and another frees costs about this much more.
inline constexpr double kForeignStringNanos = 80;

/// What an op takes for one string, in nanoseconds.
struct TextCost {
  double each;
  double per_byte = 0;

  /// Judged by a few of `strings`.
  double of(const Tensor& strings) const {
    const std::int64_t count = strings.size();
    if (count == 0) return each;
    const auto* texts = strings.data<std::string>();
    const std::size_t bytes = texts[0].size() + texts[count / 2].size() + texts[count - 1].size();
    return each + per_byte * static_cast<double>(bytes) / 3;
  }
};

/// Calls `body(i)` for each i below `count`, using threads. The first failure is the one thrown.
template <class Body>
void for_each_text(std::int64_t count, double nanos_each, const Body& body) {
  parallel_for(count, nanos_each, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) body(i);
  });
}

/// Sets each element of output 0 to `function` of the same element of input 0.
template <class Result = std::string, class Function>
void map_strings(KernelContext& c, TextCost cost, const Function& function) {
  const auto* in = c.input(0).data<std::string>();
  auto* out = c.allocate().data<Result>();
  const double handover = std::is_same_v<Result, std::string> ? kForeignStringNanos : 0;
  for_each_text(c.input(0).size(), std::max(cost.of(c.input(0)) - handover, 0.0),
                [&](std::int64_t i) { out[i] = function(in[i]); });
}

/// Output 0 has the shape of input 0, and the other inputs are scalars.
inline void mapped_shape(ShapeContext& c) {
  for (int i = 1; i < c.num_inputs(); ++i) with_rank(c.input(i), 0, c.op().inputs[i].name);
  c.set_output(c.input(0));
}

inline OpDef& add_text_op(Registry& ops, std::string_view signature, Kernel kernel,
                          ShapeRule rule = mapped_shape) {
  return ops.add(signature).shape(rule).kernel(kernel).no_gradient();
}

constexpr bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

}  // namespace suiro

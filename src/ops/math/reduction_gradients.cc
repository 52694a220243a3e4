#include "ops/math/reduction_gradients.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "core/elements.h"
#include "core/shape_math.h"
#include "suiro/array.h"
#include "suiro/math.h"

namespace suiro {
namespace {

/// The reduced axes, ascending and each once, if they are known before running.
std::optional<std::vector<int>> static_axes(const GradientContext& g) {
  const Tensor given = g.input(1).static_value();
  const Shape& input = g.input(0).shape();
  if (!given || !input.has_rank()) return std::nullopt;
  std::vector<int> axes;
  for (const std::int64_t axis : to_integers(given)) {
    axes.push_back(normalize_axis(axis, input.rank()));
  }
  std::sort(axes.begin(), axes.end());
  axes.erase(std::unique(axes.begin(), axes.end()), axes.end());
  return axes;
}

/// A vector that tells, for each axis of the input, whether it is reduced.
Output reduced_axes_mask(const GradientContext& g) {
  const Output input_rank = rank(g.input(0));
  const Output axes = reshape(cast(g.input(1), int32), {-1, 1}) % input_rank;
  return reduce_any(call("Equal", {axes, range(input_rank)}), 0);
}

/// `reduced`, which has the output's shape, made to broadcast against the input.
Output aligned(const GradientContext& g, Output reduced) {
  if (g.attr<bool>("keep_dims") || g.output().shape().rank() == 0) return reduced;
  const auto axes = static_axes(g);
  if (!axes) {
    const Output sizes = shape(g.input(0));
    return reshape(reduced, call("Select", {reduced_axes_mask(g), ones_like(sizes), sizes}));
  }
  // Broadcasting itself adds leading axes.
  int leading = 0;
  for (const int axis : *axes) {
    if (axis == leading) {
      ++leading;
    } else {
      reduced = call("ExpandDims", {reduced, axis - leading});
    }
  }
  return reduced;
}

Output spread(const GradientContext& g, Output reduced) {
  return call("BroadcastTo", {aligned(g, reduced), shape(g.input(0))});
}

/// How many elements went into each result.
Input reduced_count(const GradientContext& g) {
  if (const auto axes = static_axes(g)) {
    std::int64_t count = 1;
    for (const int axis : *axes) count = multiply_dims(count, g.input(0).shape()[axis]);
    if (count != kUnknown) return static_cast<double>(count);
  }
  Output count = size(g.input(0), int64);
  if (g.output().shape().size() != 1) {
    count = call("FloorDiv", {count, call("Maximum", {size(g.output(), int64), 1})});
  }
  return cast(count, g.output().dtype());
}

Output positions_of(Output mask) { return cast(reshape(call("Where", {mask}), {-1}), int32); }

/// The product of all the other elements along `axis`. Dividing would fail for zeros.
Output product_of_others(Output x, int axis) {
  return call("Cumprod", {x, axis}, {{"exclusive", true}}) *
         call("Cumprod", {x, axis}, {{"exclusive", true}, {"reverse", true}});
}

/// The same over axes that only the run can tell: they are moved to the front and merged.
Output product_of_others(const GradientContext& g) {
  const Output is_reduced = reduced_axes_mask(g);
  const Output order =
      concat({positions_of(is_reduced), positions_of(call("LogicalNot", {is_reduced}))}, 0);
  const Output moved = transpose(g.input(0), order);
  const Output results = size(g.output());
  const Output rows = call("FloorDiv", {size(moved), call("Maximum", {results, 1})});
  const Output others = product_of_others(reshape(moved, stack({rows, results})), 0);
  const Output restored =
      transpose(reshape(others, shape(moved)), call("InvertPermutation", {order}));
  restored.set_shape(g.input(0).shape());
  return restored;
}

Output reversed_cumsum(const GradientContext& g, Output x) {
  return call("Cumsum", {x, g.input(1)},
              {{"exclusive", g.attr<bool>("exclusive")}, {"reverse", !g.attr<bool>("reverse")}});
}

}  // namespace

void sum_gradient(GradientContext& g) { g.set(0, spread(g, g.grad())); }

void mean_gradient(GradientContext& g) {
  g.set(0, spread(g, call("RealDiv", {g.grad(), reduced_count(g)})));
}

void product_gradient(GradientContext& g) {
  const auto axes = static_axes(g);
  const Output others = axes && axes->size() == 1 ? product_of_others(g.input(0), axes->front())
                                                  : product_of_others(g);
  g.set(0, aligned(g, g.grad()) * conj(others));
}

void extremum_gradient(GradientContext& g) {
  const Output chosen =
      cast(call("Equal", {g.input(0), aligned(g, g.output())}), g.output().dtype());
  const Output ties = reduce_sum(chosen, g.input(1), g.attr<bool>("keep_dims"));
  g.set(0, chosen * aligned(g, g.grad() / ties));
}

void euclidean_norm_gradient(GradientContext& g) {
  g.set(0, g.input(0) * aligned(g, g.grad() / g.output()));
}

void cumsum_gradient(GradientContext& g) { g.set(0, reversed_cumsum(g, g.grad())); }

void cumprod_gradient(GradientContext& g) {
  g.set(0, reversed_cumsum(g, conj(g.output()) * g.grad()) / conj(g.input(0)));
}

}  // namespace suiro

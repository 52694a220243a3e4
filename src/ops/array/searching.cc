// Finding elements: those that are true, distinct or greatest.
#include <algorithm>
#include <bit>
#include <cmath>
#include <string_view>

#include "core/parallel.h"
#include "kernels/elementwise.h"
#include "ops/array/array_op.h"

namespace suiro {
namespace {

constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;
constexpr std::uint64_t kNanKey = ~std::uint64_t{0};

/// Keys compare as their values do, with NaN greatest.
template <class T>
std::uint64_t order_key(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    // Adding zero makes -0 and +0 one value.
    const auto bits = std::bit_cast<std::uint64_t>(static_cast<double>(value) + 0.0);
    return std::isnan(value) ? kNanKey : (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
  } else {
    return static_cast<std::uint64_t>(value) ^ (std::is_signed_v<T> ? kSignBit : 0);
  }
}

/// Calls `visit` with a pointer to real or bool `values`, widened if their type is a rare one.
template <class Visit>
void with_reals(const Tensor& values, const Visit& visit) {
  const DType dtype = values.dtype();
  const Tensor wide = values.cast(dtype == DType::kBool ? int32 : kernels::computing_dtype(dtype));
  dispatch<float, double, std::int32_t, std::int64_t, std::uint64_t>(
      wide.dtype(), [&]<class T>() { visit(wide.data<T>()); });
}

/// Numbers the distinct elements of `values` as they first appear, and writes each element's
/// number to `ids`. Returns where each first appears. Every NaN is distinct.
std::vector<std::int64_t> number_distinct(const Tensor& values, const IntegerArray& ids) {
  const std::string* strings = is_plain(values.dtype()) ? nullptr : values.data<std::string>();
  const Scratch<std::uint64_t> key(values.size());
  if (strings != nullptr) {
    std::transform(strings, strings + values.size(), key.data(), std::hash<std::string_view>());
  } else {
    with_reals(values, [&](const auto* reals) {
      for (std::int64_t i = 0; i < values.size(); ++i) key[i] = order_key(reals[i]);
    });
  }

  // Open addressing in a table that is at most half full.
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(values.size())) + 1);
  const IntegerArray table(std::int64_t{1} << bits);
  std::fill(table.begin(), table.end(), -1);
  std::vector<std::int64_t> firsts;
  for (std::int64_t i = 0; i < values.size(); ++i) {
    std::int64_t twin = i;
    if (key[i] != kNanKey || !is_floating(values.dtype())) {
      auto slot = static_cast<std::int64_t>((key[i] ^ key[i] >> 32) * kGoldenRatio >> (64 - bits));
      for (; table[slot] >= 0; slot = (slot + 1) & (table.size() - 1)) {
        const std::int64_t other = table[slot];
        if (key[other] == key[i] && (strings == nullptr || strings[other] == strings[i])) break;
      }
      if (table[slot] < 0) table[slot] = i;
      twin = table[slot];
    }
    ids[i] = twin == i ? std::ssize(firsts) : ids[twin];
    if (twin == i) firsts.push_back(i);
  }
  return firsts;
}

void unique_shape(ShapeContext& c) {
  for (int i = 0; i < c.num_outputs(); ++i) {
    c.set_output(i, i == 1 ? with_rank(c.input(0), 1, "x") : Shape{kUnknown});
  }
}

void unique_kernel(KernelContext& c) {
  const IntegerArray ids(c.input(0).size());
  const std::vector<std::int64_t> firsts = number_distinct(c.input(0), ids);
  gather_rows(c.input(0), 0, firsts, c.allocate(0, {std::ssize(firsts)}));
  c.set_output(1, from_integers(ids.span(), c.output_dtype(1)));
  if (c.num_outputs() == 2) return;
  std::vector<std::int64_t> counts(firsts.size());
  for (const std::int64_t id : ids) ++counts[id];
  c.set_output(2, from_integers(counts, c.output_dtype(2)));
}

void list_diff_shape(ShapeContext& c) {
  with_rank(c.input(0), 1, "x");
  with_rank(c.input(1), 1, "y");
  c.set_output(0, {kUnknown});
  c.set_output(1, {kUnknown});
}

void list_diff_kernel(KernelContext& c) {
  const Tensor& x = c.input(0);
  const Tensor& y = c.input(1);
  Tensor both(x.dtype(), {y.size() + x.size()});
  copy_elements(y, 0, both, 0, y.size());
  copy_elements(x, 0, both, y.size(), x.size());
  const IntegerArray ids(both.size());
  const std::vector<std::int64_t> firsts = number_distinct(both, ids);
  std::vector<std::int64_t> kept;
  for (std::int64_t i = 0; i < x.size(); ++i) {
    if (firsts[ids[y.size() + i]] >= y.size()) kept.push_back(i);
  }
  gather_rows(x, 0, kept, c.allocate(0, {std::ssize(kept)}));
  c.set_output(1, from_integers(kept, c.output_dtype(1)));
}

void where_kernel(KernelContext& c) {
  const Tensor condition = c.input(0).cast(DType::kBool);
  const bool* flags = condition.data<bool>();
  const int rank = condition.rank();
  // Each position is written whether or not it is kept, since a branch would be unpredictable.
  const IntegerArray found(condition.size() + 1);
  std::int64_t count = 0;
  for (std::int64_t i = 0, size = condition.size(); i < size; ++i) {
    found[count] = i;
    count += static_cast<std::int64_t>(flags[i]);
  }
  auto* out = c.allocate(0, {count, rank}).data<std::int64_t>();
  if (rank == 0) return;
  const std::int64_t columns = condition.dim(-1);
  std::int64_t row_end = 0;
  for (std::int64_t i = 0; i < count; ++i, out += rank) {
    if (found[i] < row_end) {
      for (int axis = 0; axis < rank - 1; ++axis) out[axis] = out[axis - rank];
    } else {
      std::int64_t row = found[i] / columns;
      row_end = (row + 1) * columns;
      for (int axis = rank - 2; axis >= 0; row /= condition.shape()[axis--]) {
        out[axis] = row % condition.shape()[axis];
      }
    }
    out[rank - 1] = found[i] - (row_end - columns);
  }
}

void top_k_shape(ShapeContext& c) {
  Shape result = c.input(0);
  require_min_rank(result, 1, "the input");
  const std::optional<std::int64_t> k =
      c.num_inputs() > 1 ? scalar_input(c, 1, "k") : c.attr<std::int64_t>("k");
  const std::int64_t columns = result.dim(-1);
  require(!k || (*k >= 0 && (columns == kUnknown || *k <= columns)),
          "cannot take the top {} along the last axis of shape {}", k.value_or(0), result);
  require(std::in_range<std::int32_t>(columns), "the last axis of {} is too long", result);
  if (result.has_rank()) result[result.rank() - 1] = k.value_or(kUnknown);
  c.set_output(0, result);
  c.set_output(1, result);
}

/// The inverted key and the position of an element, so that better ones sort first.
using Candidate = std::pair<std::uint64_t, std::int32_t>;

/// Leaves the `k` best of a row at the start of `best`, in order.
template <class T>
void find_top(const T* row, std::int32_t columns, std::int64_t k, std::vector<Candidate>& best) {
  // Keeping a heap of the best so far beats a sort while few elements enter it.
  const auto kept = static_cast<std::int32_t>(k * 8 < columns ? k : columns);
  best.clear();
  for (std::int32_t i = 0; i < kept; ++i) best.emplace_back(~order_key(row[i]), i);
  if (kept < columns) std::make_heap(best.begin(), best.end());
  T worst = row[best.front().second];
  for (std::int32_t i = kept; i < columns; ++i) {
    if (row[i] <= worst) continue;
    const Candidate candidate(~order_key(row[i]), i);
    if (best.front() < candidate) continue;
    std::pop_heap(best.begin(), best.end());
    best.back() = candidate;
    std::push_heap(best.begin(), best.end());
    worst = row[best.front().second];
  }
  std::sort(best.begin(), best.end());
}

/// Equal elements come in their own order. The result is sorted whatever `sorted` says.
void top_k_kernel(KernelContext& c) {
  const Tensor& values = c.input(0);
  const auto columns = static_cast<std::int32_t>(values.dim(-1));
  const std::int64_t rows = values.size() / columns;
  const std::int64_t k = c.output_shape().dim(-1);
  auto* positions = c.allocate(1).data<std::int32_t>();
  const IntegerArray chosen(rows * k);
  const auto nanos = static_cast<double>(columns + 50 * k);
  parallel_for(rows, nanos, [&](std::int64_t first, std::int64_t last) {
    std::vector<Candidate> best;
    with_reals(values.view(first * columns, {last - first, columns}), [&](const auto* reals) {
      for (std::int64_t row = first; row < last; ++row, reals += columns) {
        find_top(reals, columns, k, best);
        for (std::int64_t i = 0; i < k; ++i) {
          positions[row * k + i] = best[i].second;
          chosen[row * k + i] = row * columns + best[i].second;
        }
      }
    });
  });
  gather_rows(values.reshaped({values.size()}), 0, chosen.span(), c.allocate(0));
}

void top_k_gradient(GradientContext& g) {
  const Output dims = shape(g.input(0));
  const Output leading = part_of(dims, 0, -1);
  const Output starts = range(reduce_prod(leading)) * subscript(dims, {-1});
  const Output places = g.output(1) + reshape(starts, concat({leading, {1}}, 0));
  set_shaped(g, 0, reshape(call("UnsortedSegmentSum", {g.grad(), places, size(g.input(0))}), dims));
}

void in_top_k_shape(ShapeContext& c) {
  const Shape predictions = with_rank(c.input(0), 2, "predictions");
  const Shape targets = with_rank(c.input(1), 1, "targets");
  if (c.num_inputs() > 2) with_rank(c.input(2), 0, "k");
  require(dims_compatible(predictions[0], targets[0]),
          "there are {} targets for predictions of shape {}", targets[0], predictions);
  c.set_output({known_dim(predictions[0], targets[0])});
}

/// All that tie with the k-th count as among the top. A row that is not all finite has no top,
/// and a target that is out of range is in none.
void in_top_k_kernel(KernelContext& c) {
  const std::int64_t classes = c.input(0).dim(1);
  const IntegerInput targets(c.input(1));
  const std::int64_t k = c.num_inputs() > 2 ? integer_at(c.input(2)) : c.attr<std::int64_t>("k");
  const auto* scores = c.input(0).data<float>();
  bool* out = c.allocate().data<bool>();
  for (std::int64_t row = 0; row < targets.size(); ++row, scores += classes) {
    const std::int64_t target = *targets[row];
    out[row] = false;
    if (target < 0 || target >= classes) continue;
    std::int64_t better = 0;
    bool is_finite = true;
    for (std::int64_t i = 0; i < classes; ++i) {
      better += scores[i] > scores[target] ? 1 : 0;
      is_finite &= std::isfinite(scores[i]);
    }
    out[row] = is_finite && better < k;
  }
}

}  // namespace

void register_searching_ops(Registry& ops) {
  ops.add("Where(input: T; T: number|bool = bool) -> index: int64")
      .shape([](ShapeContext& c) {
        c.set_output({kUnknown, c.input(0).rank()});
      })
      .kernel(where_kernel)
      .no_gradient();
  ops.add("Unique(x: T; T: real|bool|string, out_idx: index = int32) -> y: T, idx: out_idx")
      .shape(unique_shape)
      .kernel(unique_kernel)
      .exported("unique");
  ops.add(
         "UniqueWithCounts(x: T; T: real|bool|string, out_idx: index = int32)"
         " -> y: T, idx: out_idx, count: out_idx")
      .shape(unique_shape)
      .kernel(unique_kernel)
      .exported("unique_with_counts");
  ops.add("ListDiff(x: T, y: T; T: real|string, out_idx: index = int32) -> out: T, idx: out_idx")
      .shape(list_diff_shape)
      .kernel(list_diff_kernel)
      .exported("setdiff1d");
  ops.add("TopKV2(input: T, k: int32; sorted: bool = true, T: real) -> values: T, indices: int32")
      .shape(top_k_shape)
      .kernel(top_k_kernel)
      .gradient(top_k_gradient)
      .exported("top_k");
  ops.add("TopK(input: T; k: int, sorted: bool = true, T: real) -> values: T, indices: int32")
      .shape(top_k_shape)
      .kernel(top_k_kernel)
      .gradient(top_k_gradient);
  ops.add("InTopK(predictions: float32, targets: T; k: int, T: index = int32) -> precision: bool")
      .shape(in_top_k_shape)
      .kernel(in_top_k_kernel)
      .no_gradient();
  ops.add("InTopKV2(predictions: float32, targets: T, k: T; T: index = int32) -> precision: bool")
      .shape(in_top_k_shape)
      .kernel(in_top_k_kernel)
      .no_gradient()
      .exported("in_top_k");
}

}  // namespace suiro

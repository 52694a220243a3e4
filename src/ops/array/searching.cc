// Finding elements: those that are true, distinct or greatest.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <string_view>
#include <utility>

#include "core/parallel.h"
#include "kernels/elementwise.h"
#include "kernels/sort.h"

#include "ops/array/array_op.h"

namespace suiro {
namespace {

using kernels::order_key;

/// Calls `visit` with a pointer to real or bool `values`, widened if their type is a rare one.
template <class Visit>
void with_reals(const Tensor& values, const Visit& visit) {
  const DType dtype = values.dtype();
  const Tensor wide = values.cast(dtype == DType::kBool ? int32 : kernels::computing_dtype(dtype));
  dispatch<float, double, std::int32_t, std::int64_t, std::uint64_t>(
      wide.dtype(), [&]<class T>() { visit(wide.data<T>()); });
}

/// Numbers `count` elements as they first appear. `key(i)` is a hash, `same(i, k)` compares two,
/// and an element that is not the same as itself is never looked for.
template <class Key, class Same>
std::vector<std::int64_t> number_by_key(std::int64_t count, const Key& key, const Same& same,
                                        std::int64_t* ids) {
  // Open addressing of ids, in a table that is at most half full. It starts small enough for the
  // first-level cache, and grows once, to hold all.
  constexpr int kFirstBits = 11;
  const int most_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count))) + 1;
  const IntegerArray slots(std::int64_t{1} << most_bits);
  const IntegerArray firsts(count);
  std::int64_t* const table = slots.begin();
  std::int64_t* const first_of = firsts.begin();
  int bits = std::min(most_bits, kFirstBits);
  std::fill_n(table, std::int64_t{1} << bits, -1);
  const auto slot_for = [&](std::int64_t i) -> std::int64_t& {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    const std::uint64_t own = key(i);
    std::uint64_t at = (own ^ own >> 32) * kGoldenRatio >> (64 - bits);
    while (table[at] >= 0 && !same(first_of[table[at]], i))
      at = (at + 1) & ~(~std::uint64_t{0} << bits);
    return table[at];
  };
  std::int64_t distinct = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    std::int64_t alone = -1;
    std::int64_t& slot = same(i, i) ? slot_for(i) : alone;
    if (slot < 0) first_of[slot = distinct++] = i;
    ids[i] = slot;
    if (distinct <= std::int64_t{1} << (kFirstBits - 2) || bits == most_bits) continue;
    bits = most_bits;
    std::fill(slots.begin(), slots.end(), -1);
    for (std::int64_t id = 0; id < distinct; ++id) {
      if (same(first_of[id], first_of[id])) slot_for(first_of[id]) = id;
    }
  }
  return {first_of, first_of + distinct};
}

/// Numbers the distinct elements of `values` as they first appear, and writes each element's
/// number to `ids`. Returns where each first appears. Every NaN is distinct.
std::vector<std::int64_t> number_distinct(const Tensor& values, const IntegerArray& ids) {
  if (!is_plain(values.dtype())) {
    const auto* texts = values.data<std::string>();
    return number_by_key(
        values.size(), [&](std::int64_t i) { return std::hash<std::string_view>()(texts[i]); },
        [&](std::int64_t i, std::int64_t k) { return i == k || texts[i] == texts[k]; },
        ids.begin());
  }
  std::vector<std::int64_t> firsts;
  with_reals(values, [&](const auto* reals) {
    firsts = number_by_key(
        values.size(), [&](std::int64_t i) { return order_key(reals[i]); },
        [&](std::int64_t i, std::int64_t k) { return reals[i] == reals[k]; }, ids.begin());
  });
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
  std::int64_t* const places = found.begin();
  for (std::int64_t at = 0, size = condition.size(); at < size; at += 8) {
    if (std::uint64_t eight = 0; at + 8 <= size) {
      std::memcpy(&eight, flags + at, 8);
      if (eight == 0) continue;
    }
    for (std::int64_t i = at; i < std::min(at + 8, size); ++i) {
      places[count] = i;
      count += static_cast<std::int64_t>(flags[i]);
    }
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

/// Writes to `chosen`, in order, the positions of some elements that include the `k` greatest, and
/// to `keys` their inverted keys. There is room for `room`. Returns how many there are.
template <class T>
std::int64_t find_candidates(const T* row, std::int64_t columns, std::int64_t k, std::int64_t room,
                             std::uint64_t* keys, std::int64_t* chosen) {
  constexpr int kBlock = 16;
  std::int64_t count = 0;
  std::int64_t i = 0;
  const auto keep = [&](std::int64_t at) {
    keys[count] = static_cast<decltype(order_key(T()))>(~order_key(row[at]));
    chosen[count] = at;
  };
  for (; i < std::min(room, columns); ++i, ++count) keep(i);
  while (i < columns) {
    // Drops all but the best k. Only what beats the last of them need be kept from here on.
    std::uint64_t* const ranked = keys + room;
    std::copy_n(keys, count, ranked);
    std::nth_element(ranked, ranked + k - 1, ranked + count);
    const std::uint64_t bar = ranked[k - 1];
    std::int64_t ties = std::count(ranked, ranked + k, bar);
    const T worst = row[chosen[std::find(keys, keys + count, bar) - keys]];
    const std::int64_t seen = std::exchange(count, 0);
    for (std::int64_t at = 0; at < seen; ++at) {
      const std::uint64_t key = keys[count] = keys[at];
      chosen[count] = chosen[at];
      count += static_cast<std::int64_t>(key < bar) +
               static_cast<std::int64_t>(key == bar && ties-- > 0);
    }
    for (; i < columns && count + kBlock <= room; i += kBlock) {
      if (i + kBlock <= columns) {
        int losers = 0;
        for (int at = 0; at < kBlock; ++at) losers += static_cast<int>(row[i + at] <= worst);
        if (losers == kBlock) continue;
      }
      for (std::int64_t at = i; at < std::min(i + kBlock, columns); ++at) {
        chosen[count] = at;
        count += static_cast<std::int64_t>(!(row[at] <= worst));
      }
    }
    for (const std::int64_t end = std::exchange(count, k); count < end; ++count)
      keep(chosen[count]);
  }
  return count;
}

/// Writes the positions of the `k` greatest in each of `rows` rows, in order.
template <class T>
void find_top(const T* row, std::int64_t rows, std::int64_t columns, std::int64_t k,
              std::int64_t* positions) {
  const std::int64_t room = std::min(2 * k + 24, columns);
  const Scratch<std::uint64_t> keys(2 * room);
  const IntegerArray chosen(room);
  const IntegerArray order(room);
  for (; rows > 0 && k > 0; --rows, row += columns, positions += k) {
    const std::int64_t count = find_candidates(row, columns, k, room, keys.data(), chosen.begin());
    kernels::sort_positions({keys.data(), keys.data() + count}, order.begin());
    for (std::int64_t i = 0; i < k; ++i) positions[i] = chosen[order[i]];
  }
}

/// Equal elements come in their own order. The result is sorted whatever `sorted` says.
void top_k_kernel(KernelContext& c) {
  const Tensor& values = c.input(0);
  const auto columns = static_cast<std::int32_t>(values.dim(-1));
  const std::int64_t rows = values.size() / columns;
  const std::int64_t k = c.output_shape().dim(-1);
  auto* positions = c.allocate(1).data<std::int32_t>();
  const IntegerArray chosen(rows * k);
  const auto nanos = static_cast<double>(columns + 20 * k);
  parallel_for(rows, nanos, [&](std::int64_t first, std::int64_t last) {
    with_reals(values.view(first * columns, {last - first, columns}), [&](const auto* reals) {
      find_top(reals, last - first, columns, k, chosen.begin() + first * k);
    });
    for (std::int64_t row = first; row < last; ++row) {
      for (std::int64_t i = row * k; i < (row + 1) * k; ++i) {
        positions[i] = static_cast<std::int32_t>(chosen[i]);
        chosen[i] += row * columns;
      }
    }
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

/// How many scores are above the target's, or more than any k if one is not finite.
std::int64_t count_better(const float* scores, std::int64_t count, std::int64_t target) {
  // The compiler makes vectors of a loop of fixed length.
  constexpr int kBlock = 32;
  const float own = scores[target];
  std::int64_t better = 0;
  int infinite = 0;
  const auto tally = [&](const float* block, int size) {
    int above = 0;
    for (int i = 0; i < size; ++i) {
      above += static_cast<int>(block[i] > own);
      infinite |= static_cast<int>(block[i] - block[i] != 0);
    }
    better += above;
  };
  for (; count >= kBlock; count -= kBlock, scores += kBlock) tally(scores, kBlock);
  tally(scores, static_cast<int>(count));
  return infinite != 0 ? std::numeric_limits<std::int64_t>::max() : better;
}

/// All that tie with the k-th count as among the top. A row that is not all finite has no top,
/// and a target that is out of range is in none.
void in_top_k_kernel(KernelContext& c) {
  const std::int64_t classes = c.input(0).dim(1);
  const IntegerInput targets(c.input(1));
  const std::int64_t k = c.num_inputs() > 2 ? integer_at(c.input(2)) : c.attr<std::int64_t>("k");
  const auto* scores = c.input(0).data<float>();
  bool* out = c.allocate().data<bool>();
  parallel_for(targets.size(), 0.3 * static_cast<double>(classes),
               [&](std::int64_t first, std::int64_t last) {
                 for (std::int64_t row = first; row < last; ++row) {
                   const std::int64_t target = *targets[row];
                   out[row] = target >= 0 && target < classes &&
                              count_better(scores + row * classes, classes, target) < k;
                 }
               });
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

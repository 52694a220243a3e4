// Rearranging sparse tensors, and making them dense.
#include <cstring>
#include <functional>
#include <limits>
#include <numeric>
#include <unordered_map>

#include "core/parallel.h"
#include "ops/array/array_op.h"
#include "ops/math/unbroadcast.h"
#include "ops/sparse/sparse_entries.h"

namespace suiro {
namespace {

using std::int64_t;
using Integers = std::vector<int64_t>;

void to_dense_shape(ShapeContext& c) {
  require(c.input(0).rank() <= 2, "the indices have shape {}, but must be a matrix", c.input(0));
  require(c.input(2).rank() <= 1, "the values have shape {}, but must be a vector", c.input(2));
  with_rank(c.input(1), 1, "output_shape");
  with_rank(c.input(3), 0, "default_value");
  if (const Shape& indices = c.input(0); indices.has_rank()) {
    const int64_t count = indices.rank() == 0 ? 1 : indices[0];
    require(c.input(2).rank() < 1 || dims_compatible(c.input(2)[0], count),
            "there are {} values for {} indices", c.input(2).size(), count);
    require(dims_compatible(indices.rank() == 2 ? indices[1] : 1, c.input(1).dim(0)),
            "indices of shape {} do not fit an output of rank {}", indices, c.input(1).dim(0));
  }
  c.set_output(c.as_shape(1));
}

void to_dense_kernel(KernelContext& c) {
  const Tensor& given = c.input(0);
  const Tensor& values = c.input(2);
  Tensor& dense = c.allocate();
  const Entries entries(given.rank() == 2 ? given : given.reshaped({given.size(), 1}),
                        dense.shape());
  const Tensor offsets = entries.offsets_in(dense.shape());
  const auto places = integers_of(offsets);
  if (c.attr<bool>("validate_indices")) {
    const auto before = std::adjacent_find(places.begin(), places.end(), std::greater_equal<>());
    if (before != places.end()) {
      const int64_t i = before - places.begin() + 1;
      fail("indices[{}] = {} is repeated or out of order; use sparse_reorder", i,
           Shape(entries[i]));
    }
  }
  fill_with(c.input(3), dense);
  scatter_rows(values, places, 1, dense);
}

void to_dense_gradient(GradientContext& g) {
  const Output indices = g.input(0);
  // The indices may be a scalar or a vector, and one value may stand for all.
  const Output rows =
      indices.shape().rank() == 2 ? indices : reshape(indices, {-1, size(g.input(1))});
  const Output picked = gather_nd(g.grad(), rows);
  g.set(2, unbroadcast(picked, g.input(2), picked));
  if (g.needs(3)) g.set(3, reduce_sum(g.grad()) - reduce_sum(picked));
}

void reshape_shape(ShapeContext& c) {
  const Shape indices = with_rank(c.input(0), 2, "the indices");
  with_rank(c.input(1), 1, "the dense shape");
  const Shape wanted = with_rank(c.input(2), 1, "the new shape");
  c.set_output(0, {indices[0], wanted[0]});
  c.set_output(1, wanted);
}

void sparse_reshape_kernel(KernelContext& c) {
  const Entries entries(c.input(0), c.input(1));
  const int64_t size = entries.shape().size();
  Integers dims = to_integers(c.input(2));
  if (const auto open = std::find(dims.begin(), dims.end(), -1); open != dims.end()) {
    *open = 1;
    const int64_t others = dense_shape_of(Tensor::of(dims)).size();
    require(others > 0, "cannot infer a size of {} from no elements", c.input(2).to_string());
    *open = size / others;
  }
  const Shape shape = dense_shape_of(Tensor::of(dims));
  require(shape.size() == size, "cannot reshape {} to {}", entries.shape(), c.input(2).to_string());
  auto* index = c.allocate(0).data<int64_t>();
  const Tensor offsets = entries.offsets_in(entries.shape());
  parallel_for(entries.size(), 4.0 * shape.rank(), [&](int64_t first, int64_t last) {
    const auto* offset = offsets.data<int64_t>();
    for (int64_t i = first; i < last; ++i) unravel(offset[i], shape, index + i * shape.rank());
  });
  c.set_output(1, Tensor::of(dims));
}

/// Makes output `i` the given rows of `from`.
void set_rows(KernelContext& c, int i, const Tensor& from, const Integers& rows) {
  Tensor& out = c.allocate(i, with_dim(from.shape(), 0, std::ssize(rows)));
  if (out.size() > 0) gather_rows(from, 0, rows, out);
}

void reorder_shape(ShapeContext& c) {
  const SparseSizes sizes = sparse_sizes(c);
  c.set_output(0, {sizes.entries, sizes.rank});
  c.set_output(1, {sizes.entries});
}

void reorder_kernel(KernelContext& c) {
  const Integers order = Entries(c.input(0), c.input(2)).order();
  for (const int i : {0, 1}) set_rows(c, i, c.input(i), order);
}

/// For an op that moves values: `moved` is its result on their positions, in place of them.
Output moved_back(GradientContext& g, Output moved, int grad, Output values) {
  return call("UnsortedSegmentSum", {g.grad(grad), moved, size(values)});
}

void reorder_gradient(GradientContext& g) {
  const Output positions = range(size(g.input(1)));
  const Operation moved = create_op("SparseReorder", {g.input(0), positions, g.input(2)});
  set_shaped(g, 1, moved_back(g, moved.output(1), 1, g.input(1)));
}

void fill_rows_shape(ShapeContext& c) {
  const SparseSizes sizes = sparse_sizes(c);
  require(sizes.rank != 0, "a scalar has no rows to fill");
  with_rank(c.input(3), 0, "default_value");
  c.set_output(0, {kUnknown, sizes.rank});
  c.set_output(1, {kUnknown});
  c.set_output(2, {c.as_shape(2).dim(0)});
  c.set_output(3, {sizes.entries});
}

void fill_rows_kernel(KernelContext& c) {
  const Tensor& given = c.input(0);
  const int64_t rank = given.dim(1);
  const int64_t rows = c.output_shape(2)[0];
  const auto* from = given.data<int64_t>();
  bool* is_empty = c.allocate(2).data<bool>();
  Integers next(rows);
  for (int64_t i = 0, count = given.dim(0); i < count; ++i) {
    const int64_t row = from[i * rank];
    require(row >= 0 && row < rows, "indices[{}] is in row {}, but there are {}", i, row, rows);
    ++next[row];
  }
  int64_t total = 0;
  for (int64_t row = 0; row < rows; ++row) {
    is_empty[row] = next[row] == 0;
    total += std::max<int64_t>(std::exchange(next[row], total), 1);
  }
  Tensor& indices = c.allocate(0, {total, rank});
  Tensor& values = c.allocate(1, {total});
  fill_with_zeros(indices);
  for (int64_t row = 0; row < rows; ++row) {
    if (!is_empty[row]) continue;
    indices.data<int64_t>()[next[row] * rank] = row;
    copy_elements(c.input(3), 0, values, next[row], 1);
  }
  auto* places = c.allocate(3).data<int64_t>();
  const int64_t count = given.dim(0);
  for (int64_t i = 0; i < count; ++i) places[i] = next[from[i * rank]]++;
  scatter_rows(given, {places, places + count}, rank, indices);
  scatter_rows(c.input(1), {places, places + count}, 1, values);
}

void fill_rows_gradient(GradientContext& g) {
  const Output kept = gather(g.grad(1), g.output(3));
  g.set(1, kept);
  if (g.needs(3)) g.set(3, reduce_sum(g.grad(1)) - reduce_sum(kept));
}

void concat_shape(ShapeContext& c) {
  const int count = c.num_inputs() / 3;
  int64_t entries = 0;
  Shape dense = Shape::unknown(1);
  for (int i = 0; i < count; ++i) {
    const Shape indices = with_rank(c.input(i), 2, "the indices");
    entries = add_dims(entries, merge_shapes({indices[0]}, c.input(count + i))[0]);
    dense = merge_shapes(merge_shapes(dense, c.input(2 * count + i)), {indices[1]});
  }
  set_sparse_shapes(c, dense[0], entries);
}

void concat_kernel(KernelContext& c) {
  const int count = c.num_inputs() / 3;
  Tensor indices(int64, c.output_shape(0));
  Tensor values(c.output_dtype(1), c.output_shape(1));
  const auto rank = static_cast<int>(indices.dim(1));
  const int axis = normalize_axis(c.attr<int64_t>("concat_dim"), rank);
  Shape whole = with_dim(dense_shape_of(c.input(2 * count)), axis, 0);
  int64_t at = 0;
  for (int i = 0; i < count; ++i) {
    const Entries part(c.input(i), c.input(2 * count + i));
    require(with_dim(part.shape(), axis, whole[axis]) == whole,
            "cannot concatenate shape {} to {} along axis {}", part.shape(), whole, axis);
    copy_elements(c.input(i), 0, indices, at * rank, c.input(i).size());
    copy_elements(c.input(count + i), 0, values, at, part.size());
    for (const int64_t end = at + part.size(); at < end; ++at) {
      indices.data<int64_t>()[at * rank + axis] += whole[axis];
    }
    whole[axis] = add_dims(whole[axis], part.shape()[axis]);
  }
  const Integers order = Entries(indices, whole).order();
  set_rows(c, 0, indices, order);
  set_rows(c, 1, values, order);
  c.set_output(2, from_integers(whole.dims(), int64));
}

void slice_shape(ShapeContext& c) {
  const Shape rank{sparse_sizes(c).rank};
  set_sparse_shapes(c, merge_shapes(merge_shapes(rank, c.input(3)), c.input(4))[0]);
}

void slice_kernel(KernelContext& c) {
  const Entries entries(c.input(0), c.input(2));
  const Shape start = dense_shape_of(c.input(3));
  Shape sizes = dense_shape_of(c.input(4));
  for (int axis = 0; axis < sizes.rank(); ++axis) {
    sizes[axis] = std::clamp<int64_t>(entries.shape()[axis] - start[axis], 0, sizes[axis]);
  }
  Integers kept(entries.size());
  std::iota(kept.begin(), kept.end(), 0);
  for (int axis = 0; axis < sizes.rank(); ++axis) {
    const int64_t first = start[axis];
    const int64_t size = sizes[axis];
    std::erase_if(kept, [&](int64_t i) {
      return entries[i][axis] < first || entries[i][axis] - first >= size;
    });
  }
  auto* index = c.allocate(0, {std::ssize(kept), sizes.rank()}).data<int64_t>();
  for (const int64_t i : kept) {
    index = std::transform(entries[i].begin(), entries[i].end(), start.dims().begin(), index,
                           std::minus<>());
  }
  set_rows(c, 1, c.input(1), kept);
  c.set_output(2, from_integers(sizes.dims(), int64));
}

void slice_gradient(GradientContext& g) {
  const Output positions = range(size(g.input(1)));
  const Operation moved =
      create_op("SparseSlice", {g.input(0), positions, g.input(2), g.input(3), g.input(4)});
  set_shaped(g, 1, moved_back(g, moved.output(1), 1, g.input(1)));
}

void edit_distance_shape(ShapeContext& c) {
  const int64_t rank = merge_shapes({sparse_sizes(c, 0).rank}, {sparse_sizes(c, 3).rank})[0];
  require(rank == kUnknown || rank >= 2, "the sequences need a rank of 2 or more, not {}", rank);
  const Shape a = c.as_shape(2);
  const Shape b = c.as_shape(5);
  if (!a.has_rank() || !b.has_rank() || !a.is_known() || !b.is_known()) return;
  Shape result;
  for (int axis = 0; axis + 1 < a.rank(); ++axis) result.push_back(std::max(a[axis], b[axis]));
  c.set_output(result);
}

/// The values in each sequence of the sparse tensor that starts at input `first`, as `symbols`.
std::vector<Integers> sequences(const KernelContext& c, int first, const int64_t* symbols) {
  // The last index only orders a sequence, and programs rely on its size going unchecked.
  std::vector<int64_t> sizes = to_integers(c.input(first + 2));
  sizes.back() = std::numeric_limits<int64_t>::max();
  const Entries entries(c.input(first), dense_shape_of(Tensor::of(sizes)));
  const Tensor offsets = entries.offsets_in(c.output_shape(), true);
  std::vector<Integers> found(c.output_shape().size());
  for (const int64_t i : entries.order()) found[integers_of(offsets)[i]].push_back(symbols[i]);
  return found;
}

/// Numbers for the values of both tensors, one after the other, that are equal where their bytes
/// are.
Integers symbols_of(const Tensor& guesses, const Tensor& truths) {
  std::unordered_map<std::string_view, int64_t> numbers;
  const std::size_t bytes = size_of(guesses.dtype());
  Integers symbols;
  for (const Tensor* values : {&guesses, &truths}) {
    for (int64_t i = 0; i < values->size(); ++i) {
      const std::string_view text =
          values->dtype() == DType::kString
              ? std::string_view(values->data<std::string>()[i])
              : std::string_view(static_cast<const char*>(values->raw()) + i * bytes, bytes);
      int64_t symbol = 0;
      if (bytes <= sizeof symbol) {
        std::memcpy(&symbol, text.data(), bytes);
      } else {
        symbol = numbers.try_emplace(text, std::ssize(numbers)).first->second;
      }
      symbols.push_back(symbol);
    }
  }
  return symbols;
}

int64_t edit_distance(const Integers& guess, const Integers& truth) {
  Integers costs(truth.size());
  std::iota(costs.begin(), costs.end(), 1);
  int64_t left = std::ssize(truth);
  for (int64_t i = 0; i < std::ssize(guess); ++i) {
    const int64_t symbol = guess[i];
    int64_t diagonal = i;
    left = i + 1;
    for (std::size_t j = 0; j < costs.size(); ++j) {
      const int64_t replaced = diagonal + static_cast<int64_t>(symbol != truth[j]);
      diagonal = costs[j];
      costs[j] = left = std::min(std::min(replaced, diagonal + 1), left + 1);
    }
  }
  return left;
}

void edit_distance_kernel(KernelContext& c) {
  auto* out = c.allocate().data<float>();
  const Integers symbols = symbols_of(c.input(1), c.input(4));
  const auto guesses = sequences(c, 0, symbols.data());
  const auto truths = sequences(c, 3, symbols.data() + c.input(1).size());
  const bool normalize = c.attr<bool>("normalize");
  const double length =
      static_cast<double>(symbols.size()) / static_cast<double>(2 * truths.size() + 1);
  parallel_for(std::ssize(truths), 30 + length * length, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) {
      out[i] = static_cast<float>(edit_distance(guesses[i], truths[i]));
      if (normalize && out[i] > 0) out[i] /= static_cast<float>(truths[i].size());
    }
  });
}

}  // namespace

void register_sparse_ops(Registry& ops) {
  ops.add(
         "SparseToDense(sparse_indices: Tindices, output_shape: Tindices, sparse_values: T,"
         " default_value: T; validate_indices: bool = true, T: type, Tindices: index) -> dense: T")
      .shape(to_dense_shape)
      .kernel(to_dense_kernel)
      .gradient(to_dense_gradient);
  ops.add(
         "SparseReshape(input_indices: int64, input_shape: int64, new_shape: int64)"
         " -> output_indices: int64, output_shape: int64")
      .shape(reshape_shape)
      .kernel(sparse_reshape_kernel)
      .no_gradient();
  ops.add(
         "SparseReorder(input_indices: int64, input_values: T, input_shape: int64; T: type)"
         " -> output_indices: int64, output_values: T")
      .shape(reorder_shape)
      .kernel(reorder_kernel)
      .gradient(reorder_gradient);
  ops.add(
         "SparseFillEmptyRows(indices: int64, values: T, dense_shape: int64, default_value: T;"
         " T: type) -> output_indices: int64, output_values: T, empty_row_indicator: bool,"
         " reverse_index_map: int64")
      .shape(fill_rows_shape)
      .kernel(fill_rows_kernel)
      .gradient(fill_rows_gradient);
  ops.add(
         "SparseConcat(indices: N*int64, values: N*T, shapes: N*int64; concat_dim: int, N: int,"
         " T: type) -> output_indices: int64, output_values: T, output_shape: int64")
      .shape(concat_shape)
      .kernel(concat_kernel);
  ops.add(
         "SparseSlice(indices: int64, values: T, shape: int64, start: int64, size: int64; T: type)"
         " -> output_indices: int64, output_values: T, output_shape: int64")
      .shape(slice_shape)
      .kernel(slice_kernel)
      .gradient(slice_gradient);
  ops.add(
         "EditDistance(hypothesis_indices: int64, hypothesis_values: T, hypothesis_shape: int64,"
         " truth_indices: int64, truth_values: T, truth_shape: int64; normalize: bool = true,"
         " T: type) -> output: float32")
      .shape(edit_distance_shape)
      .kernel(edit_distance_kernel)
      .no_gradient();
}

}  // namespace suiro

// The functions of suiro/array.h that pick, mask, group and sort elements.
#include <limits>
#include <numeric>

#include "core/elements.h"
#include "core/fail.h"
#include "core/shape_math.h"
#include "suiro/array.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

using Integers = std::vector<std::int64_t>;

Output as_type(Output x, DType dtype) {
  return x.dtype() == dtype ? x : call("Cast", {x}, {{"DstT", dtype}});
}

Input checked_index(const Input& index) {
  const DType dtype = index.dtype();
  if ((dtype != int32 && dtype != int64) || index.shape().rank() > 0) {
    fail(Code::kBadType,
         "a subscript takes scalar int32 or int64 values, not {} of shape {}; use gather to pick "
         "by a list",
         dtype, index.shape());
  }
  return index.is_literal() ? Input::untyped(index.static_value()) : index;
}

Input successor(const Input& index) {
  if (!index.is_literal()) return call("Add", {index, 1}, {}, "add");
  const std::int64_t value = integer_at(index.static_value());
  return value == std::numeric_limits<std::int64_t>::max() ? value : value + 1;
}

Output dims_between(Output x, const Input& first, const Input& last) {
  return subscript(shape(x), {Subscript::range(first, last)});
}

/// Each segment's number of rows, at least 1, shaped to broadcast against the segments' sums.
Output segment_sizes(Output data, Output ids, const Input& num_segments) {
  if (!data.shape().has_rank() || !ids.shape().has_rank()) {
    fail(Code::kBadValue, "the ranks of '{}' and '{}' must be known to average segments",
         data.name(), ids.name());
  }
  const Output counts =
      call("UnsortedSegmentSum", {ones(shape(ids), data.dtype()), ids, num_segments});
  std::vector<Input> dims = {num_segments};
  for (int axis = ids.shape().rank(); axis < data.shape().rank(); ++axis) dims.emplace_back(1);
  return call("Maximum", {reshape(counts, dims), 1});
}

Output segment_quotient(const Input& data, const Input& segment_ids, const Input& num_segments,
                        bool by_root) {
  Output rows = convert(data);
  const Output ids = convert(segment_ids);
  if (is_integer(rows.dtype())) rows = as_type(rows, size_of(rows.dtype()) < 4 ? float32 : float64);
  const Output counts = segment_sizes(rows, ids, num_segments);
  const Output sums = call("UnsortedSegmentSum", {rows, ids, num_segments});
  return call("RealDiv", {sums, by_root ? call("Sqrt", {counts}) : counts}, {}, "truediv");
}

/// Turns the order of values round. It is its own inverse.
Output flip_order(Output x) {
  if (!is_integer(x.dtype())) return call("Neg", {x});
  // Negation would wrap the least signed integer and misplace an unsigned zero; ~x does neither.
  return call("Sub", {Tensor::scalar(-1).cast(x.dtype()), x}, {}, "Neg");
}

/// TopKV2's output `which`, for all elements along `axis`.
Output sorted(const Input& x, int axis, SortOrder order, int which) {
  constant(axis, {}, {}, "axis");
  Output values = convert(x, {}, "values");
  if (values.shape().has_rank() &&
      (axis < -values.shape().rank() || axis >= values.shape().rank())) {
    fail(Code::kBadValue, "cannot sort '{}' of shape {} along axis {}", values.name(),
         values.shape(), axis);
  }
  if (order == SortOrder::kAscending) values = flip_order(values);
  const Output count = subscript(shape(values), {axis});
  const Output axes = rank(values);

  const int known_rank = values.shape().rank();
  Output swap;
  if (known_rank > 0 && normalize_axis(axis, known_rank) != known_rank - 1) {
    Integers perm(known_rank);
    std::iota(perm.begin(), perm.end(), 0);
    std::swap(perm[normalize_axis(axis, known_rank)], perm.back());
    swap = constant(perm, int64, {}, "transposition");
  } else if (known_rank < 0 && axis != -1) {
    const Output last = call("Sub", {axes, 1});
    const Input chosen = axis < 0 ? Input(call("Add", {axes, axis})) : Input(axis);
    const Output in_order = call("Range", {0, axes, 1});
    const std::vector<Input> places = {in_order, chosen, last};
    const std::vector<Input> entries = {in_order, last, chosen};
    swap = call("DynamicStitch", {places, entries});
  }
  if (swap) values = transpose(values, swap);
  Output result = create_op("TopKV2", {values, count}).output(which);
  if (swap) result = transpose(result, swap);
  return which == 0 && order == SortOrder::kAscending ? flip_order(result) : result;
}

}  // namespace

Output subscript(const Input& x, const std::vector<Subscript>& subscripts, const Name& name) {
  constexpr std::size_t kMaskBits = 31;
  if (subscripts.size() > kMaskBits) {
    fail(Code::kBadValue, "a subscript has at most {} entries, not {}", kMaskBits,
         subscripts.size());
  }
  std::vector<Input> bounds[3];
  auto& [begin, end, strides] = bounds;
  int begin_mask = 0;
  int end_mask = 0;
  int ellipsis_mask = 0;
  int new_axis_mask = 0;
  int shrink_axis_mask = 0;
  for (const Subscript& entry : subscripts) {
    const int bit = 1 << begin.size();
    begin.push_back(entry.begin ? checked_index(entry.begin) : Input(0));
    end.push_back(entry.end ? checked_index(entry.end) : Input(0));
    strides.push_back(entry.step ? checked_index(entry.step) : Input(1));
    switch (entry.kind) {
      case Subscript::Kind::kIndex:
        end.back() = successor(begin.back());
        shrink_axis_mask |= bit;
        break;
      case Subscript::Kind::kRange:
        if (!entry.begin) begin_mask |= bit;
        if (!entry.end) end_mask |= bit;
        break;
      case Subscript::Kind::kEllipsis:
        ellipsis_mask |= bit;
        break;
      case Subscript::Kind::kNewAxis:
        new_axis_mask |= bit;
        break;
    }
  }

  const OpScope scope(name, "strided_slice", {x, begin, end, strides});
  Output packed[3];
  DType index_type = int32;
  if (subscripts.empty()) {
    packed[0] = packed[1] = packed[2] = constant(Tensor(int32, {0}));
  } else {
    for (int i = 0; i < 3; ++i) {
      packed[i] = stack(bounds[i]);
      if (packed[i].dtype() == int64) index_type = int64;
    }
  }
  for (Output& vector : packed) vector = as_type(vector, index_type);
  return call("StridedSlice", {x, packed[0], packed[1], packed[2]},
              {{"begin_mask", begin_mask},
               {"end_mask", end_mask},
               {"ellipsis_mask", ellipsis_mask},
               {"new_axis_mask", new_axis_mask},
               {"shrink_axis_mask", shrink_axis_mask}},
              scope.name());
}

Output gather(const Input& params, const Input& indices, const Input& axis, const Name& name) {
  const Input along = axis ? axis : Input(0);
  const Output handle =
      params.kind() == Input::Kind::kSource ? params.tensor_source()->reference() : Output();
  const bool takes_rows = along.is_literal() && is_integer(along.dtype()) &&
                          along.shape().rank() == 0 && integer_at(along.static_value()) == 0;
  if (!handle || handle.dtype() != DType::kResource || !takes_rows) {
    return call("GatherV2", {params, indices, along}, {}, name);
  }
  const Output rows = call("ResourceGather", {handle, indices}, {{"dtype", params.dtype()}},
                           name.value_or("Gather"));
  return identity(rows, {name.where});
}

Output batch_gather(const Input& params, const Input& indices, int batch_dims, const Input& axis,
                    const Name& name) {
  if (batch_dims < 0) {
    if (!indices.shape().has_rank() || batch_dims < -indices.shape().rank()) {
      fail(Code::kBadValue, "batch_dims is {}, but the indices have shape {}", batch_dims,
           indices.shape());
    }
    batch_dims += indices.shape().rank();
  }
  return call("GatherV2", {params, indices, axis ? axis : Input(batch_dims)},
              {{"batch_dims", batch_dims}}, name);
}

Output gather_nd(const Input& params, const Input& indices, int batch_dims, const Name& name) {
  if (batch_dims == 0) return call("GatherNd", {params, indices}, {}, name);
  const OpScope scope(name, "BatchGatherND", {params, indices});
  const Output source = convert(params, {}, "params");
  const Output places = convert(indices, {}, "indices");
  const int index_rank = places.shape().rank();
  if (batch_dims < 0 || batch_dims >= index_rank ||
      (source.shape().has_rank() &&
       (batch_dims >= source.shape().rank() ||
        !source.shape()
             .slice(0, batch_dims)
             .is_compatible_with(places.shape().slice(0, batch_dims))))) {
    fail(Code::kBadValue, "params of shape {} and indices of shape {} do not share {} batch axes",
         source.shape(), places.shape(), batch_dims);
  }
  // Puts each position's own batch coordinates before the ones it holds.
  const Output column_shape = concat({dims_between(places, {}, -1), {1}}, 0);
  std::vector<Input> columns;
  for (int axis = 0; axis < batch_dims; ++axis) {
    Integers along(index_rank, 1);
    along[axis] = -1;
    const Output positions = call("Range", {0, subscript(column_shape, {axis}), 1});
    columns.emplace_back(
        call("BroadcastTo", {reshape(as_type(positions, places.dtype()), along), column_shape}));
  }
  columns.emplace_back(places);
  return call("GatherNd", {source, concat(columns, -1)}, {}, scope.name());
}

Output boolean_mask(const Input& x, const Input& mask, int axis, const Name& name) {
  const OpScope scope(name, "boolean_mask", {x, mask});
  const Output values = convert(x, {}, "tensor");
  const Output keep = convert(mask, {}, "mask");
  const Shape& known = values.shape();
  if (keep.shape().rank() < 1) {
    fail(Code::kBadValue, "a mask must have a known rank of 1 or more, but '{}' has shape {}",
         keep.name(), keep.shape());
  }
  if (axis < 0 && known.has_rank()) axis += known.rank();
  const bool is_outside =
      axis < 0 || (known.has_rank() && axis > known.rank() - keep.shape().rank());
  const int end = is_outside ? 0 : axis + keep.shape().rank();
  if (is_outside || !known.slice(axis, end).is_compatible_with(keep.shape())) {
    fail(Code::kBadValue, "the mask's shape {} does not match the shape {} of '{}' from axis {} on",
         keep.shape(), known, values.name(), axis);
  }

  const Output masked_size = call("Prod", {dims_between(values, axis, end), {0}});
  const Output flat = reshape(
      values,
      concat({dims_between(values, {}, axis), {masked_size}, dims_between(values, end, {})}, 0));
  if (known.has_rank()) {
    flat.set_shape(known.slice(0, axis)
                       .concat({known.slice(axis, end).size()})
                       .concat(known.slice(end, known.rank())));
  }
  const Output positions =
      call("Squeeze", {where(reshape(keep, {-1}))}, {{"squeeze_dims", Integers{1}}});
  return gather(flat, positions, axis);
}

Output sequence_mask(const Input& lengths, const Input& width, DType dtype, const Name& name) {
  const OpScope scope(name, "SequenceMask", {lengths, width});
  const Output counts = convert(lengths);
  Output limit;
  if (width) {
    limit = convert(width);
  } else {
    Output axes;
    if (counts.shape().has_rank()) {
      std::vector<std::int32_t> all(counts.shape().rank());
      std::iota(all.begin(), all.end(), 0);
      axes = constant(Tensor::of(all));
    } else {
      axes = call("Range", {0, rank(counts), 1});
    }
    const Output longest = call("Max", {counts, axes});
    limit = call("Maximum", {constant(0, longest.dtype()), longest});
  }
  if (limit.shape().rank() > 0) {
    fail(Code::kBadValue, "the width of a sequence mask must be a scalar, but has shape {}",
         limit.shape());
  }
  const DType type = limit.dtype();
  const Output positions = call("Range", {constant(0, type), limit, constant(1, type)});
  const Output column = call("Cast", {call("ExpandDims", {counts, -1})}, {{"DstT", type}});
  return as_type(call("Less", {positions, column}), dtype);
}

Output where(const Input& condition, const Name& name) {
  const OpScope scope(name, "Where", {condition});
  return call("Where", {convert(condition, {}, "condition")}, {}, scope.name());
}

Output where(const Input& condition, const Input& x, const Input& y, const Name& name) {
  return call("Select", {condition, x, y}, {}, name);
}

Output unsorted_segment_mean(const Input& data, const Input& segment_ids, const Input& num_segments,
                             const Name& name) {
  const OpScope scope(name, "UnsortedSegmentMean", {data, segment_ids, num_segments});
  return segment_quotient(data, segment_ids, num_segments, false);
}

Output unsorted_segment_sqrt_n(const Input& data, const Input& segment_ids,
                               const Input& num_segments, const Name& name) {
  const OpScope scope(name, "UnsortedSegmentSqrtN", {data, segment_ids, num_segments});
  return segment_quotient(data, segment_ids, num_segments, true);
}

Output sort(const Input& x, int axis, SortOrder order, const Name& name) {
  const OpScope scope(name, "sort", {x});
  return sorted(x, axis, order, 0);
}

Output argsort(const Input& x, int axis, SortOrder order, const Name& name) {
  const OpScope scope(name, "argsort", {x});
  return sorted(x, axis, order, 1);
}

}  // namespace suiro

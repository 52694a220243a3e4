#include "ops/array/slice_spec.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/fail.h"
#include "core/shape_math.h"

namespace suiro {
namespace {

constexpr std::int64_t kMaxEntries = 32;
/// Bounds that lie beyond either end of any axis.
constexpr std::int64_t kFarEnd = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t kFarStart = -kFarEnd;

}  // namespace

Attrs slice_masks(const Attrs& attrs) {
  Attrs masks;
  for (const char* name :
       {"begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"}) {
    masks.set(name, attrs.at(name));
  }
  return masks;
}

SliceSpec::SliceSpec(const Shape& whole, const ShapeContext& c, int first)
    : SliceSpec(whole, {c, first, "begin"}, {c, first + 1, "end"}, {c, first + 2, "strides"},
                c.attrs()) {}

SliceSpec::SliceSpec(const Shape& whole, const IntegerInput& begin, const IntegerInput& end,
                     const IntegerInput& strides, const Attrs& masks)
    : axes_(std::int64_t{kFields} * std::max(whole.rank(), 0)) {
  const std::int64_t entries = known_dim(begin.size(), known_dim(end.size(), strides.size()));
  require(dims_compatible(entries, end.size()) && dims_compatible(entries, strides.size()),
          "begin, end and strides must be equally long, but have {}, {} and {} entries",
          begin.size(), end.size(), strides.size());
  require(entries <= kMaxEntries, "a slice has at most {} entries, not {}", kMaxEntries, entries);
  if (!whole.has_rank() || entries == kUnknown) {
    shape_ = Shape::unknown();
    return;
  }

  const auto mask = [&](std::string_view name) {
    return static_cast<std::uint64_t>(masks.get<std::int64_t>(name)) & ((1ULL << entries) - 1);
  };
  const std::uint64_t open_begins = mask("begin_mask");
  const std::uint64_t open_ends = mask("end_mask");
  const std::uint64_t ellipses = mask("ellipsis_mask");
  const std::uint64_t new_axes = mask("new_axis_mask") & ~ellipses;
  const std::uint64_t indexed = mask("shrink_axis_mask");
  require(std::popcount(ellipses) <= 1, "a slice may have only one ellipsis");
  const std::int64_t named = entries - std::popcount(ellipses | new_axes);
  require(named <= whole.rank(), "the slice names {} axes, but the shape is {}", named, whole);

  const auto next_size = [&] { return whole[static_cast<int>(rank_)]; };
  const auto keep_axes = [&](std::int64_t count) {
    for (; count > 0; --count) select_range(next_size(), 0, kFarEnd, 1);
  };
  for (int i = 0; i < entries; ++i) {
    const auto has = [i](std::uint64_t bits) { return (bits >> i & 1) != 0; };
    if (has(ellipses)) {
      keep_axes(whole.rank() - named);
    } else if (has(new_axes)) {
      shape_.push_back(1);
    } else if (has(indexed)) {
      select_index(next_size(), begin[i], strides[i]);
    } else {
      const bool is_backward = strides[i].value_or(1) < 0;
      const Bound from = has(open_begins) ? (is_backward ? kFarEnd : kFarStart) : begin[i];
      const Bound to = has(open_ends) ? (is_backward ? kFarStart : kFarEnd) : end[i];
      select_range(next_size(), from, to, strides[i]);
    }
  }
  keep_axes(whole.rank() - rank_);
}

void SliceSpec::select(std::int64_t whole, std::int64_t begin, std::int64_t stride,
                       std::int64_t size) {
  std::int64_t* fields = &axes_[kFields * rank_++];
  fields[kWhole] = whole;
  fields[kBegin] = size > 0 ? begin : 0;
  fields[kStride] = size > 1 ? stride : 1;
  fields[kSize] = size;
}

void SliceSpec::select_index(std::int64_t whole, Bound index, Bound stride) {
  require(stride.value_or(1) > 0, "the stride of an index must be positive, not {}",
          stride.value_or(1));
  if (!index || whole == kUnknown) return select(whole, 0, 1, 1);
  require(*index >= -whole && *index < whole, "index {} is out of range for axis {} of size {}",
          *index, rank_, whole);
  select(whole, *index < 0 ? *index + whole : *index, 1, 1);
}

void SliceSpec::select_range(std::int64_t whole, Bound begin, Bound end, Bound stride) {
  require(stride != 0, "the stride of axis {} must not be zero", rank_);
  std::int64_t first = 0;
  std::int64_t size = kUnknown;
  if (whole != kUnknown && begin && end && stride) {
    const std::int64_t lowest = *stride > 0 ? 0 : -1;
    const auto clamp = [&](std::int64_t bound) {
      return std::clamp(bound < 0 ? bound + whole : bound, lowest, whole + lowest);
    };
    first = clamp(*begin);
    const std::int64_t span = clamp(*end) - first;
    if (*stride == 1) {
      size = std::max<std::int64_t>(span, 0);
    } else if (*stride > 0) {
      size = span > 0 ? (span - 1) / *stride + 1 : 0;
    } else {
      size = span < 0 ? (span + 1) / *stride + 1 : 0;
    }
  }
  select(whole, first, stride.value_or(1), size);
  shape_.push_back(size);
}

kernels::StridedCopy SliceSpec::copy(bool reads) const {
  kernels::StridedCopy result;
  if (shape_.size() == 0) return result.wrap(0, 0, 0);
  std::int64_t whole_stride = 1;
  std::int64_t slice_stride = 1;
  for (std::int64_t axis = rank_ - 1; axis >= 0; --axis) {
    const std::int64_t* fields = &axes_[kFields * axis];
    const std::int64_t step = fields[kStride] * whole_stride;
    const std::int64_t offset = fields[kBegin] * whole_stride;
    if (reads) {
      result.wrap(fields[kSize], step, slice_stride).shift(offset, 0);
    } else {
      result.wrap(fields[kSize], slice_stride, step).shift(0, offset);
    }
    whole_stride *= fields[kWhole];
    slice_stride *= fields[kSize];
  }
  return result;
}

}  // namespace suiro

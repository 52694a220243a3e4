#include "formats/slice.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "core/elements.h"
#include "core/fail.h"
#include "formats/proto/checkpoint.pb.h"
#include "kernels/strided_copy.h"

namespace suiro::formats {
namespace {

/// Removes what comes before `separator`, and the separator.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

void append_big_endian(std::string& key, std::uint64_t value, int bytes) {
  for (int i = bytes - 1; i >= 0; --i) key += static_cast<char>(i < 8 ? value >> (8 * i) : 0);
}

/// A code whose byte order is the order of the numbers: as many one bits as it has bytes, a zero,
/// and the number. The only negative number in a key is -1.
void append_ordered(std::string& key, std::int64_t value) {
  if (value < 0) return key.push_back('\x7f');
  const int bytes = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(value))) / 7 + 1;
  const std::size_t first = key.size();
  append_big_endian(key, value, bytes);
  for (int bit = 0; bit < bytes; ++bit) {
    key[first + bit / 8] = static_cast<char>(key[first + bit / 8] | 0x80 >> bit % 8);
  }
}

}  // namespace

Slice::Slice(const Shape& full_shape) : full_shape_(full_shape), extents_(full_shape.rank()) {}

Slice::Slice(const Shape& full_shape, const proto::TensorSliceProto& message)
    : full_shape_(full_shape) {
  for (const auto& extent : message.extent()) {
    const bool has_length =
        extent.has_length_hack_case() == proto::TensorSliceProto::Extent::kLength;
    extents_.push_back({extent.start(), has_length ? extent.length() : kWholeAxis});
  }
  check();
}

std::optional<Slice> Slice::parse(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto number = [&](std::string_view digits) {
    std::int64_t value = -1;
    const char* end = digits.data() + digits.size();
    require(std::from_chars(digits.data(), end, value).ptr == end && value >= 0,
            "'{}' is not a shape and a slice such as '4 2 0,2:-'", text);
    return value;
  };
  Slice slice(Shape{});
  std::string_view rest = text;
  do {
    slice.full_shape_.push_back(number(take_until(rest, ' ')));
  } while (rest.find(' ') != std::string_view::npos);
  while (!rest.empty()) {
    std::string_view part = take_until(rest, ':');
    Extent& extent = slice.extents_.emplace_back();
    if (part == "-") continue;
    extent.start = number(take_until(part, ','));
    extent.length = number(part);
  }
  slice.check();
  return slice;
}

void Slice::check() const {
  require(std::ssize(extents_) == full_shape_.rank(),
          "a slice of {} axes does not fit a tensor of shape {}", extents_.size(), full_shape_);
  full_shape_.size();
  for (int axis = 0; axis < full_shape_.rank(); ++axis) {
    require(
        start(axis) >= 0 && length(axis) >= 0 && length(axis) <= full_shape_[axis] - start(axis),
        "a slice of {} from {} along axis {} does not fit a tensor of shape {}", length(axis),
        start(axis), axis, full_shape_);
  }
}

Shape Slice::shape() const {
  Shape shape = full_shape_;
  for (int axis = 0; axis < shape.rank(); ++axis) shape[axis] = length(axis);
  return shape;
}

bool Slice::covers_same_as(const Slice& other) const {
  return shape() == other.shape() && overlap(other) == shape().size();
}

std::int64_t Slice::shared_length(const Slice& other, int axis) const {
  const std::int64_t end =
      std::min(start(axis) + length(axis), other.start(axis) + other.length(axis));
  return std::max<std::int64_t>(end - std::max(start(axis), other.start(axis)), 0);
}

std::int64_t Slice::overlap(const Slice& other) const {
  Shape shared = full_shape_;
  for (int axis = 0; axis < shared.rank(); ++axis) shared[axis] = shared_length(other, axis);
  return shared.size();
}

void Slice::write_to(proto::TensorSliceProto& message) const {
  for (const Extent& extent : extents_) {
    auto& written = *message.add_extent();
    written.set_start(extent.start);
    if (extent.length != kWholeAxis) written.set_length(extent.length);
  }
}

std::string Slice::table_key(std::string_view name) const {
  std::string key(1, '\0');
  for (const char letter : name) {
    key += letter;
    if (letter == '\0' || letter == '\xff') key += static_cast<char>(~letter);
  }
  key += std::string_view("\0\1", 2);
  const int rank_bytes = (static_cast<int>(std::bit_width(extents_.size())) + 7) / 8;
  key += static_cast<char>(rank_bytes);
  append_big_endian(key, extents_.size(), rank_bytes);
  for (const Extent& extent : extents_) {
    append_ordered(key, extent.start);
    append_ordered(key, extent.length);
  }
  return key;
}

void Slice::copy_overlap(const Tensor& from, const Slice& from_slice, Tensor& to,
                         const Slice& to_slice) {
  kernels::StridedCopy copy;
  std::int64_t from_stride = 1;
  std::int64_t to_stride = 1;
  for (int axis = from.rank() - 1; axis >= 0; --axis) {
    const std::int64_t first = std::max(from_slice.start(axis), to_slice.start(axis));
    copy.wrap(from_slice.shared_length(to_slice, axis), from_stride, to_stride)
        .shift((first - from_slice.start(axis)) * from_stride,
               (first - to_slice.start(axis)) * to_stride);
    from_stride *= from_slice.length(axis);
    to_stride *= to_slice.length(axis);
  }
  if (is_plain(from.dtype())) return copy.run(from.raw(), to.raw(), size_of(from.dtype()));
  copy.for_each([&](std::int64_t i, std::int64_t k) { copy_elements(from, i, to, k, 1); });
}

}  // namespace suiro::formats

#include "ops/integer_input.h"

#include "core/fail.h"

namespace suiro {
namespace {

/// Longer inputs are not followed element by element, nor believed as a rank.
constexpr std::int64_t kLongestFollowed = 1 << 16;

}  // namespace

IntegerInput::IntegerInput(const ShapeContext& c, int i, std::string_view what, int rank)
    : value_(c.value(i)) {
  const Shape& shape = c.input(i);
  require(!shape.has_rank() || shape.rank() == rank, "{} must have rank {}, but has shape {}", what,
          rank, shape);
  if (value_ != nullptr) {
    size_ = value_->size();
  } else if (shape.is_known() && shape.size() <= kLongestFollowed) {
    size_ = shape.size();
    if (auto elements = c.partial_integers(i)) partial_ = std::move(*elements);
  } else if (auto elements = rank == 1 ? c.partial_integers(i) : std::nullopt) {
    partial_ = std::move(*elements);
    size_ = std::ssize(partial_);
  }
}

std::string IntegerInput::to_string() const {
  if (size_ == kUnknown) return "<unknown>";
  std::string text = "[";
  for (std::int64_t i = 0; i < size_; ++i) {
    const std::optional<std::int64_t> element = (*this)[i];
    text += (i > 0 ? "," : "") + (element ? std::to_string(*element) : "?");
  }
  return text + "]";
}

int rank_matching(const Shape& shape, std::int64_t entries, std::string_view what) {
  if (!shape.has_rank()) return static_cast<int>(entries);
  require(entries == kUnknown || entries == shape.rank(),
          "{} must have an entry for each axis of shape {}, but has {}", what, shape, entries);
  return shape.rank();
}

}  // namespace suiro

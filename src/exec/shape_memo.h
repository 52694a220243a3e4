#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "core/elements.h"

namespace suiro {

/// Remembers the inputs that a shape rule last accepted: their shapes, and the values that it
/// read. While they repeat, the rule need not run.
class ShapeMemo {
 public:
  bool matches(std::span<const Tensor* const> inputs) const {
    if (!is_valid_) return false;
    const std::int64_t* word = words_.data();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Tensor& input = *inputs[i];
      if (*word++ != input.rank()) return false;
      for (const std::int64_t size : input.shape()) {
        if (*word++ != size) return false;
      }
      if (!reads_value(i) || input.size() == 0) continue;
      if (std::memcmp(word, input.raw(), input.byte_size()) != 0) return false;
      word += words_for(input);
    }
    return true;
  }

  void forget() { is_valid_ = false; }

  /// `used_values` is ShapeContext::used_values().
  void remember(std::span<const Tensor* const> inputs, std::uint64_t used_values) {
    used_values_ = used_values;
    words_.clear();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Tensor& input = *inputs[i];
      words_.push_back(input.rank());
      words_.insert(words_.end(), input.shape().begin(), input.shape().end());
      if (!reads_value(i) || input.size() == 0) continue;
      if (!is_plain(input.dtype()) || input.size() > kMaxValueSize) return;
      const std::size_t start = words_.size();
      words_.resize(start + words_for(input));
      std::memcpy(&words_[start], input.raw(), input.byte_size());
    }
    is_valid_ = true;
  }

 private:
  static constexpr std::int64_t kMaxValueSize = 64;

  static std::size_t words_for(const Tensor& value) { return (value.byte_size() + 7) / 8; }
  bool reads_value(std::size_t i) const {
    return (used_values_ >> std::min<std::size_t>(i, 63) & 1) != 0;
  }

  bool is_valid_ = false;
  std::uint64_t used_values_ = 0;
  std::vector<std::int64_t> words_;
};

}  // namespace suiro

// Finding features in serialized Examples and SequenceExamples, whose bytes stay where they are.
// Faults throw kInvalidArgument.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "suiro/tensor.h"

namespace suiro::formats {

/// One Feature message.
struct FeatureValues {
  std::string_view bytes;
  std::int32_t count = 0;
  /// kInvalid if the feature is missing or has no kind.
  DType dtype = DType::kInvalid;

  bool is_missing() const { return dtype == DType::kInvalid; }
  /// Writes the values from element `offset` of `out`, which has their type.
  void copy_to(Tensor& out, std::int64_t offset) const;
};

/// What each of some examples holds under each of some keys.
class ExampleTable {
 public:
  enum class Part : std::uint8_t { kFeatures, kContext, kFeatureLists };

  /// `serialized` must outlive it.
  ExampleTable(std::span<const std::string> serialized, Part part,
               std::span<const std::string_view> keys);

  /// For each example, the feature of key number `key`. That of a feature list has no type; its
  /// count is the number of steps, and its bytes are null if it is missing.
  std::span<const FeatureValues> column(std::size_t key) const {
    return std::span(cells_).subspan(columns_[key] * rows_, rows_);
  }

 private:
  std::size_t rows_;
  /// A key that is given twice has one column.
  std::vector<std::size_t> columns_;
  std::vector<FeatureValues> cells_;
};

/// The steps of feature lists, with missing ones added to make each as long as `longest`.
std::vector<FeatureValues> steps_of(std::span<const FeatureValues> lists, std::int64_t longest);

}  // namespace suiro::formats

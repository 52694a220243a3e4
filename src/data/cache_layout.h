// How TensorFlow lays a dataset's elements out in a V2 checkpoint.
#pragma once

#include "data/element.h"
#include "formats/stored_checkpoint.h"

namespace suiro::data {

class CacheLayout {
 public:
  /// A sparse tensor is three of `dtypes`, from one of `sparse_starts` on, but is stored as one.
  CacheLayout(std::vector<DType> dtypes, const std::vector<std::int64_t>& sparse_starts);

  void write(formats::BundleWriter& bundle, std::int64_t index, const Element& element) const;
  /// False if there are no more. Throws if the cache is of other elements.
  bool read(const formats::StoredCheckpoint& stored, std::int64_t index, Element& element) const;

 private:
  std::string key(std::int64_t index, std::size_t component) const;
  bool fits(const Element& element) const;

  std::vector<DType> dtypes_;
  /// For each stored component.
  std::vector<bool> is_sparse_;
};

}  // namespace suiro::data

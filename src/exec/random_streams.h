#pragma once

#include <map>
#include <memory>

#include "core/elements.h"
#include "core/mutex.h"

namespace suiro {

/// The streams of the random ops in the functions of one iterator's datasets. As in TensorFlow,
/// they go on from one pass of a `repeat` to the next, and start afresh when the iterator does.
/// Thread-safe.
class RandomStreams {
 public:
  explicit RandomStreams(bool is_interleaved = false) : is_interleaved_(is_interleaved) {}

  /// Whether several passes draw from them in turn, so that none may run ahead.
  bool is_interleaved() const { return is_interleaved_; }

  /// The stream of the node that `key` stands for.
  Resource& get(const void* key, FunctionRef<std::shared_ptr<Resource>()> make) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Resource>& stream = streams_[key];
    if (!stream) stream = make();
    return *stream;
  }

  /// The streams for input `index` of the dataset op that `key` stands for, so that a dataset
  /// which is given twice draws the same numbers twice.
  std::shared_ptr<RandomStreams> branch(const void* key, int index, bool is_interleaved = false) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<RandomStreams>& found = branches_[{key, index}];
    if (!found) found = std::make_shared<RandomStreams>(is_interleaved || is_interleaved_);
    return found;
  }

 private:
  bool is_interleaved_;
  Mutex mutex_;
  std::map<const void*, std::shared_ptr<Resource>> streams_;
  std::map<std::pair<const void*, int>, std::shared_ptr<RandomStreams>> branches_;
};

}  // namespace suiro

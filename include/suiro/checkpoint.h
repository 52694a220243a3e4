// TensorFlow's checkpoints, with no graph. A checkpoint is named by a prefix such as
// "run/model-100", which its files extend. To save and restore variables, see suiro/saver.h.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "suiro/tensor.h"

namespace suiro {

namespace formats {
class StoredCheckpoint;
}

#pragma GCC visibility push(default)

namespace train {

/// Reads a V2 or V1 checkpoint, as it was when opened. Threads may share a reader.
class CheckpointReader {
 public:
  /// Throws kNotFound if there is no such checkpoint, and kDataLoss if it is damaged.
  explicit CheckpointReader(const std::string& prefix);

  /// Sorted.
  std::vector<std::string> keys() const;
  bool contains(std::string_view key) const;
  /// These throw kNotFound, with the closest keys, if there is no such key.
  DType dtype(std::string_view key) const;
  Shape shape(std::string_view key) const;
  /// A partitioned variable comes whole.
  Tensor read(std::string_view key) const;

 private:
  std::shared_ptr<const formats::StoredCheckpoint> stored_;
};

/// Writes a V2 checkpoint, making its folder if need be. Whatever interrupts it, `prefix` names
/// the old checkpoint or the new one.
void write_checkpoint(const std::string& prefix, const std::map<std::string, Tensor>& tensors);
bool checkpoint_exists(const std::string& prefix);
/// Removes the checkpoint's files and its MetaGraph.
void remove_checkpoint(const std::string& prefix, std::string_view meta_graph_suffix = "meta");

/// What a folder's `checkpoint` file says.
struct CheckpointState {
  std::string latest;
  /// Oldest first, ending with `latest`.
  std::vector<std::string> all = {};
  /// Seconds since 1970: none, or one for each of `all`.
  std::vector<double> timestamps = {};
  double last_preserved_timestamp = 0;
};

/// Nothing if there is no such file. A checkpoint that lies in `folder` is preferred to the place
/// where the file says it was saved, so a folder that was moved or copied refers to itself.
std::optional<CheckpointState> get_checkpoint_state(const std::string& folder,
                                                    std::string_view file_name = "checkpoint");
/// Replaces the file in one step. Absolute paths are stored as such unless `relative_paths`.
void update_checkpoint_state(const std::string& folder, CheckpointState state,
                             std::string_view file_name = "checkpoint",
                             bool relative_paths = false);
/// Nothing if the folder lists no checkpoint, or one that is gone.
std::optional<std::string> latest_checkpoint(const std::string& folder,
                                             std::string_view file_name = "checkpoint");

}  // namespace train

#pragma GCC visibility pop

}  // namespace suiro

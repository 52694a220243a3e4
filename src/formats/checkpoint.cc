#include "suiro/checkpoint.h"

#include "core/fail.h"
#include "formats/file.h"
#include "formats/stored_checkpoint.h"

namespace suiro::train {

CheckpointReader::CheckpointReader(const std::string& prefix)
    : stored_(formats::StoredCheckpoint::open(prefix)) {}

std::vector<std::string> CheckpointReader::keys() const {
  std::vector<std::string> keys;
  for (const auto& entry : stored_->entries()) keys.push_back(entry.first);
  return keys;
}

bool CheckpointReader::contains(std::string_view key) const {
  return stored_->entries().contains(key);
}

DType CheckpointReader::dtype(std::string_view key) const { return stored_->dtype(key); }

Shape CheckpointReader::shape(std::string_view key) const { return stored_->at(key).shape; }

Tensor CheckpointReader::read(std::string_view key) const {
  return stored_->read({std::string(key), std::nullopt, dtype(key)});
}

void write_checkpoint(const std::string& prefix, const std::map<std::string, Tensor>& tensors) {
  std::vector<formats::TensorToSave> listed;
  listed.reserve(tensors.size());
  for (const auto& [key, value] : tensors) listed.push_back({key, std::nullopt, value});
  formats::write_bundle(prefix, listed);
}

bool checkpoint_exists(const std::string& prefix) {
  return formats::is_file(formats::index_path(prefix)) ||
         !formats::checkpoint_files(prefix).empty();
}

void remove_checkpoint(const std::string& prefix, std::string_view meta_graph_suffix) {
  const std::string stem = prefix.substr(0, prefix.rfind("-????\?-of-"));
  for (const std::string& path : formats::checkpoint_files(prefix)) {
    // No wildcard but that of V1's shards may choose what is removed.
    if (path.starts_with(stem)) formats::remove_file(path);
  }
  formats::remove_file(fmt::format("{}.{}", stem, meta_graph_suffix));
}

}  // namespace suiro::train

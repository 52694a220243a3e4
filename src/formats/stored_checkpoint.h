// An open checkpoint of either version, and the tensors that go into a new one.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/slice.h"

namespace suiro {

namespace proto {
class TensorShapeProto;
}

namespace formats {

/// A tensor to be written: all of `key`, or a slice of it.
struct TensorToSave {
  std::string key;
  std::optional<Slice> slice;
  Tensor value;
};

/// A tensor to be read.
struct TensorRequest {
  std::string key;
  std::optional<Slice> slice;
  DType dtype = DType::kInvalid;
};

/// Threads may share one.
class StoredCheckpoint {
 public:
  /// Some elements of a tensor, stored together.
  struct Piece {
    Slice slice;
    int shard = 0;
    // For V2 only.
    std::int64_t offset = 0;
    std::int64_t size = 0;
    std::uint32_t checksum = 0;
  };

  struct Entry {
    int type_number = 0;  ///< TensorFlow's, which suiro may lack.
    Shape shape;
    std::vector<Piece> pieces;
  };

  using Entries = std::map<std::string, Entry, std::less<>>;

  /// `prefix` may also be a V1 file, or a pattern for V1 shards.
  static std::unique_ptr<StoredCheckpoint> open(const std::string& prefix);
  virtual ~StoredCheckpoint() = default;

  const std::string& prefix() const { return prefix_; }
  const Entries& entries() const { return entries_; }
  const Entry& at(std::string_view key) const;
  DType dtype(std::string_view key) const;

  /// Throws one error for all the keys that are missing, or else for all of another type or shape.
  void check(std::span<const TensorRequest> requests) const;

  // The rest take requests that were checked.
  Shape shape_of(const TensorRequest& request) const;
  Tensor read(const TensorRequest& request) const;
  /// `out` has the type and size of the tensor, and is left partly written by a failure.
  void read_into(const TensorRequest& request, Tensor& out) const;
  /// Throws whatever reading would, but keeps nothing.
  void verify(const TensorRequest& request) const;

  /// The tensors that the elements of the variant tensor `key` wrap. Only V2 has such.
  virtual std::vector<Tensor> read_variants(std::string_view /*key*/) const { return {}; }

 protected:
  explicit StoredCheckpoint(std::string prefix) : prefix_(std::move(prefix)) {}

  /// The entry for `key`, made if it is new. Throws kInvalidArgument for an impossible shape.
  Entry& declare(const std::string& key, int type_number, const proto::TensorShapeProto& shape);

  /// Throws unless the files could hold the piece, so that its size is safe to allocate.
  virtual void check_size(std::string_view key, const Piece& piece, DType dtype) const = 0;
  /// With no `out`, only checks it.
  virtual void read_piece(std::string_view key, const Piece& piece, DType dtype,
                          Tensor* out) const = 0;

 private:
  Slice region_of(const TensorRequest& request) const;
  std::vector<const Piece*> pieces_for(const TensorRequest& request) const;
  [[noreturn]] void fail_missing(std::span<const TensorRequest> requests) const;

  std::string prefix_;
  Entries entries_;
};

/// Throws unless each key is given once, or as slices of one tensor that do not overlap.
void check_tensors_to_save(std::span<const TensorToSave> tensors);

// Version 2, in bundle_reader.cc and bundle_writer.cc.
std::string index_path(std::string_view prefix);
std::string data_path(std::string_view prefix, int shard, int shard_count);
std::unique_ptr<StoredCheckpoint> open_bundle(const std::string& prefix);
void write_bundle(const std::string& prefix, std::span<const TensorToSave> tensors);
/// Writes a bundle a tensor at a time, into a folder that exists. Nothing appears until finish().
class BundleWriter {
 public:
  explicit BundleWriter(const std::string& prefix);
  ~BundleWriter();

  void add(const TensorToSave& tensor);
  /// A vector of variants, each of which wraps one of `tensors`.
  void add_variants(const std::string& key, std::span<const Tensor> tensors);
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};
/// Makes one bundle of `parts`, which it consumes.
void merge_bundles(std::span<const std::string> parts, const std::string& prefix);

// Version 1, in checkpoint_v1.cc.
std::unique_ptr<StoredCheckpoint> open_v1(const std::string& name,
                                          std::span<const std::string> paths);
void write_v1(const std::string& path, std::span<const TensorToSave> tensors);

/// The files that exist of the checkpoint, the index first; none if it has no index or V1 file.
std::vector<std::string> checkpoint_files(const std::string& prefix);
/// Waits until the checkpoint and its MetaGraph, if it has one, would survive a power cut.
void sync_checkpoint(const std::string& prefix, std::string_view meta_graph_suffix);
/// Says that there is no checkpoint `prefix`, and what may have been meant.
std::string describe_absence(const std::string& prefix);

}  // namespace formats
}  // namespace suiro

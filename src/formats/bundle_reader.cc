// Reading V2 checkpoints: an index, and data files that hold the tensors' bytes end to end.
#include <algorithm>

#include "core/fail.h"
#include "core/memory.h"
#include "formats/bundle_index.h"
#include "formats/coding.h"
#include "formats/crc32c.h"
#include "formats/stored_checkpoint.h"
#include "formats/variants.h"

namespace suiro::formats {
namespace {

/// Small enough to be still in the cache when it is checked.
constexpr std::int64_t kChunkBytes = std::int64_t{512} << 10;
/// Later shards are opened for each read, to spare file descriptors.
constexpr int kMostOpenShards = 64;
constexpr int kMostOpenAttempts = 100;

class Bundle final : public StoredCheckpoint {
 public:
  Bundle(const std::string& prefix, const TableReader& table) : StoredCheckpoint(prefix) {
    const BundleIndex index = BundleIndex::read(table);
    shard_count_ = index.shard_count;
    for (int shard = 0; shard < std::min(shard_count_, kMostOpenShards); ++shard) {
      shards_.push_back(File::to_read_if_present(data_path(prefix, shard, shard_count_)));
    }
    try {
      for (const auto& [key, stored] : index.entries) {
        if (key.front() != '\0') add(key, stored, index);
      }
    } catch (const Error& error) {
      fail(Code::kDataLoss, "'{}' is corrupt: {}", table.file().path(), error.what());
    }
  }

  std::vector<Tensor> read_variants(std::string_view key) const override {
    const Entry& entry = at(key);
    const Piece& piece = entry.pieces.front();
    std::optional<File> spare;
    const File& file = shard(piece.shard, spare);
    std::optional<std::vector<Tensor>> tensors;
    if (static_cast<std::uint64_t>(piece.offset) + piece.size <= file.size()) {
      tensors = decode_variants({file.read_at(piece.offset, piece.size), piece.checksum});
    }
    if (!tensors || std::ssize(*tensors) != entry.shape.size()) {
      fail(Code::kDataLoss, "'{}' in '{}' is corrupt, or does not hold tensors", key, file.path());
    }
    return std::move(*tensors);
  }

 private:
  void add(const std::string& key, const proto::BundleEntryProto& stored,
           const BundleIndex& index) {
    Entry& entry = declare(key, stored.dtype(), stored.shape());
    const auto add_piece = [&](Slice slice, const proto::BundleEntryProto& place) {
      require(place.shard_id() >= 0 && place.shard_id() < shard_count_ && place.offset() >= 0 &&
                  place.size() >= 0,
              "the place of '{}' is impossible", key);
      entry.pieces.push_back(
          {std::move(slice), place.shard_id(), place.offset(), place.size(), place.crc32c()});
    };
    if (stored.slices().empty()) add_piece(Slice(entry.shape), stored);
    for (const auto& message : stored.slices()) {
      Slice slice(entry.shape, message);
      const auto place = index.entries.find(slice.table_key(key));
      require(place != index.entries.end(), "a slice of '{}' is missing", key);
      add_piece(std::move(slice), place->second);
    }
  }

  /// `spare` holds the file if it is not kept open.
  const File& shard(int number, std::optional<File>& spare) const {
    const std::string path = data_path(prefix(), number, shard_count_);
    if (number >= kMostOpenShards) spare = File::to_read_if_present(path);
    const std::optional<File>& file = number < kMostOpenShards ? shards_[number] : spare;
    if (!file) fail(Code::kNotFound, "the checkpoint '{}' lacks its file '{}'", prefix(), path);
    return *file;
  }

  void check_size(std::string_view key, const Piece& piece, DType dtype) const override {
    const std::int64_t count = piece.slice.shape().size();
    const auto width = static_cast<std::int64_t>(size_of(dtype));
    if (dtype == DType::kString ? count > piece.size
                                : piece.size % width != 0 || piece.size / width != count) {
      fail(Code::kDataLoss, "'{}' is corrupt: it gives {} bytes for '{}', which is {} {}",
           index_path(prefix()), piece.size, key, dtype, piece.slice.shape());
    }
    std::optional<File> spare;
    const File& file = shard(piece.shard, spare);
    const std::uint64_t end = static_cast<std::uint64_t>(piece.offset) + piece.size;
    if (end > file.size()) {
      fail_wrong_kind(file, "all of the checkpoint's data",
                      fmt::format("it is truncated at byte {}, and '{}' ends at byte {}",
                                  file.size(), key, end));
    }
  }

  void read_piece(std::string_view key, const Piece& piece, DType dtype,
                  Tensor* out) const override {
    std::optional<File> spare;
    const File& file = shard(piece.shard, spare);
    const std::optional<std::uint32_t> checksum =
        dtype == DType::kString ? read_strings(file, piece, out) : read_numbers(file, piece, out);
    if (!checksum || masked(*checksum) != piece.checksum) {
      fail(Code::kDataLoss,
           "the checksum of '{}' does not match at bytes {} to {} of '{}': that file is corrupt, "
           "or was not saved with this index",
           key, piece.offset, piece.offset + piece.size, file.path());
    }
  }

  static std::uint32_t read_numbers(const File& file, const Piece& piece, Tensor* out) {
    const Scratch<char> scratch(out == nullptr ? kChunkBytes : 0);
    std::uint32_t checksum = 0;
    for (std::int64_t done = 0; done < piece.size; done += kChunkBytes) {
      const std::size_t count = std::min(kChunkBytes, piece.size - done);
      char* chunk = out == nullptr ? scratch.data() : static_cast<char*>(out->raw()) + done;
      file.read_at(piece.offset + done, chunk, count);
      checksum = crc32c({chunk, count}, checksum);
      if (out == nullptr || out->dtype() != DType::kBool) continue;
      for (char& byte : std::span(chunk, count)) byte = static_cast<char>(byte != 0);
    }
    return checksum;
  }

  /// Nothing if the lengths are impossible.
  static std::optional<std::uint32_t> read_strings(const File& file, const Piece& piece,
                                                   Tensor* out) {
    const std::string bytes = file.read_at(piece.offset, piece.size);
    std::string_view rest = bytes;
    std::vector<std::uint64_t> lengths(piece.slice.shape().size());
    std::uint32_t checksum = 0;
    for (std::uint64_t& length : lengths) {
      length = take_varint(rest).value_or(bytes.size());
      checksum = add_length_to_checksum(length, checksum);
    }
    if (!rest.starts_with(bytes_of(masked(checksum)))) return std::nullopt;
    checksum = crc32c(rest, checksum);
    rest.remove_prefix(sizeof checksum);
    for (std::size_t i = 0; i < lengths.size(); ++i) {
      if (lengths[i] > rest.size()) return std::nullopt;
      if (out != nullptr) out->data<std::string>()[i] = rest.substr(0, lengths[i]);
      rest.remove_prefix(lengths[i]);
    }
    return checksum;
  }

  int shard_count_ = 0;
  std::vector<std::optional<File>> shards_;
};

}  // namespace

std::string index_path(std::string_view prefix) { return fmt::format("{}.index", prefix); }

std::string data_path(std::string_view prefix, int shard, int shard_count) {
  return fmt::format("{}.data-{:05}-of-{:05}", prefix, shard, shard_count);
}

std::uint32_t add_length_to_checksum(std::uint64_t length, std::uint32_t before) {
  return crc32c(bytes_of(length).substr(0, length >> 32 == 0 ? 4 : 8), before);
}

BundleIndex BundleIndex::read(const TableReader& table) {
  BundleIndex index;
  proto::BundleHeaderProto header;
  const std::string& path = table.file().path();
  table.for_each([&](std::string_view key, std::string_view value) {
    auto& message = key.empty() ? static_cast<google::protobuf::MessageLite&>(header)
                                : index.entries[std::string(key)];
    if (!message.ParseFromArray(value.data(), static_cast<int>(value.size()))) {
      fail(Code::kDataLoss, "'{}' is corrupt: an entry cannot be parsed", path);
    }
  });
  if (header.num_shards() <= 0) {
    fail(Code::kDataLoss, "'{}' is not a checkpoint's index: it has no header", path);
  }
  if (header.endianness() != proto::BundleHeaderProto::LITTLE) {
    fail(Code::kUnimplemented, "'{}' is from a big-endian machine, which suiro cannot read", path);
  }
  if (header.version().min_consumer() > 1) {
    fail(Code::kUnimplemented, "'{}' needs version {} of the format, but suiro reads version 1",
         path, header.version().min_consumer());
  }
  index.shard_count = header.num_shards();
  return index;
}

std::unique_ptr<StoredCheckpoint> open_bundle(const std::string& prefix) {
  // The data files are the index's own unless a save replaced the index while they were opened.
  for (int attempt = 1;; ++attempt) {
    const TableReader table(File::to_read(index_path(prefix)), "a checkpoint's index");
    auto bundle = std::make_unique<Bundle>(prefix, table);
    if (attempt == kMostOpenAttempts || !table.file().was_replaced()) return bundle;
  }
}

}  // namespace suiro::formats

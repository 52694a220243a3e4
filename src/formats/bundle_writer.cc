// Writing V2 checkpoints, so that at every moment the prefix names a whole one.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "core/fail.h"
#include "formats/bundle_index.h"
#include "formats/coding.h"
#include "formats/crc32c.h"
#include "formats/stored_checkpoint.h"
#include "formats/variants.h"

namespace suiro::formats {
namespace {

/// Small enough to be still in the cache when it is written.
constexpr std::size_t kWriteChunkBytes = std::size_t{1} << 20;

/// Keeps two savers from replacing files in one folder at once, where the file system has locks.
/// A holder that seems stuck is not waited for.
class FolderLock {
 public:
  explicit FolderLock(const std::string& folder)
      : folder_(::open(system_path(join_path(folder, ".")), O_RDONLY | O_CLOEXEC), folder) {
    for (int milliseconds = 0; milliseconds < 10000; ++milliseconds) {
      if (::flock(folder_.descriptor(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
      ::usleep(1000);
    }
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  // Closing is not enough if the process has forked meanwhile.
  ~FolderLock() { ::flock(folder_.descriptor(), LOCK_UN); }

 private:
  File folder_;
};

BundleIndex read_index(const std::string& prefix) {
  return BundleIndex::read(TableReader(File::to_read(index_path(prefix)), "a checkpoint's index"));
}

/// 0 if there is no index that can be read.
int shard_count_of(const std::string& prefix) {
  if (!is_file(index_path(prefix))) return 0;
  try {
    return read_index(prefix).shard_count;
  } catch (const Error&) {
    return 0;
  }
}

void remove_shards(const std::string& prefix, int count) {
  for (int shard = 0; shard < count && is_file(data_path(prefix, shard, count)); ++shard) {
    remove_file(data_path(prefix, shard, count));
  }
}

/// Makes the finished files `shards` the data of `prefix`. Replacing the index is the one step
/// that switches checkpoints, so the new data must first lie under names that the old index does
/// not use. Those names include the number of shards: where the old and new numbers are equal, the
/// new checkpoint is first published with one shard more, which no tensor refers to.
void publish(const std::string& prefix, std::span<const std::string> shards, BundleIndex index) {
  const int count = static_cast<int>(shards.size());
  PendingFile final_index(index_path(prefix));
  index.shard_count = count;
  final_index.write(index.to_bytes());
  final_index.finish();

  const FolderLock lock(folder_of(prefix));
  const int old_count = shard_count_of(prefix);
  if (old_count > 0) {
    for (const std::string& shard : shards) File::to_read(shard).sync();
  }
  if (old_count == count) {
    try {
      for (int i = 0; i < count; ++i) duplicate_file(shards[i], data_path(prefix, i, count + 1));
      PendingFile interim_index(index_path(prefix));
      index.shard_count = count + 1;
      interim_index.write(index.to_bytes());
      sync_folder(folder_of(prefix));
      interim_index.commit();
      sync_folder(folder_of(prefix));
    } catch (const Error&) {
      remove_shards(prefix, count + 1);
      throw;
    }
  }
  for (int i = 0; i < count; ++i) rename_file(shards[i], data_path(prefix, i, count));
  if (old_count > 0) sync_folder(folder_of(prefix));
  final_index.commit();
  if (old_count > 0) sync_folder(folder_of(prefix));
  remove_shards(prefix, count + 1);
  if (old_count != count) remove_shards(prefix, old_count);
}

void describe(proto::BundleEntryProto& entry, DType dtype, const Shape& shape) {
  entry.set_dtype(static_cast<proto::DataType>(dtype));
  auto& dims = *entry.mutable_shape();
  dims.Clear();
  for (const std::int64_t size : shape) dims.add_dim()->set_size(size);
}

/// Sets the entry's size and checksum.
void write_tensor(PendingFile& file, const Tensor& value, proto::BundleEntryProto& entry) {
  std::uint32_t checksum = 0;
  std::size_t size = 0;
  const auto write = [&](std::string_view bytes) {
    for (std::size_t done = 0; done < bytes.size(); done += kWriteChunkBytes) {
      checksum = crc32c(bytes.substr(done, kWriteChunkBytes), checksum);
      file.write(bytes.substr(done, kWriteChunkBytes));
    }
    size += bytes.size();
  };
  if (value.dtype() == DType::kString) {
    const std::span strings(value.data<std::string>(), value.size());
    std::string lengths;
    for (const std::string& text : strings) {
      append_varint(lengths, text.size());
      checksum = add_length_to_checksum(text.size(), checksum);
    }
    file.write(lengths);
    size = lengths.size();
    write(bytes_of(masked(checksum)));
    for (const std::string& text : strings) write(text);
  } else {
    write({static_cast<const char*>(value.raw()), value.byte_size()});
  }
  entry.set_size(static_cast<std::int64_t>(size));
  entry.set_crc32c(masked(checksum));
}

}  // namespace

struct BundleWriter::State {
  explicit State(const std::string& prefix) : prefix(prefix), data(data_path(prefix, 0, 1)) {}

  std::string prefix;
  PendingFile data;
  BundleIndex index;
  std::int64_t offset = 0;
};

BundleWriter::BundleWriter(const std::string& prefix) : state_(std::make_unique<State>(prefix)) {}
BundleWriter::~BundleWriter() = default;

void BundleWriter::add(const TensorToSave& tensor) {
  auto& entries = state_->index.entries;
  const bool is_part = tensor.slice && !tensor.slice->is_whole();
  if (is_part) {
    proto::BundleEntryProto& whole = entries[tensor.key];
    describe(whole, tensor.value.dtype(), tensor.slice->full_shape());
    tensor.slice->write_to(*whole.add_slices());
  }
  auto& entry = entries[is_part ? tensor.slice->table_key(tensor.key) : tensor.key];
  describe(entry, tensor.value.dtype(), tensor.value.shape());
  entry.set_offset(state_->offset);
  write_tensor(state_->data, tensor.value, entry);
  state_->offset += entry.size();
}

void BundleWriter::add_variants(const std::string& key, std::span<const Tensor> tensors) {
  const EncodedVariants encoded = encode_variants(tensors);
  auto& entry = state_->index.entries[key];
  describe(entry, static_cast<DType>(kVariantTypeNumber), {std::ssize(tensors)});
  entry.set_offset(state_->offset);
  entry.set_size(std::ssize(encoded.bytes));
  entry.set_crc32c(encoded.checksum);
  state_->data.write(encoded.bytes);
  state_->offset += entry.size();
}

void BundleWriter::finish() {
  publish(state_->prefix, {&state_->data.finish(), 1}, std::move(state_->index));
}

std::string BundleIndex::to_bytes() const {
  proto::BundleHeaderProto header;
  header.set_num_shards(shard_count);
  header.mutable_version()->set_producer(1);
  TableWriter table;
  table.add("", header.SerializeAsString());
  for (const auto& [key, entry] : entries) table.add(key, entry.SerializeAsString());
  return std::move(table).finish();
}

void write_bundle(const std::string& prefix, std::span<const TensorToSave> tensors) {
  check_tensors_to_save(tensors);
  const std::string folder = folder_of(prefix);
  const bool is_new_folder = !is_folder(folder);
  make_folders(folder);
  remove_abandoned_files(folder);
  try {
    BundleWriter writer(prefix);
    for (const TensorToSave& tensor : tensors) writer.add(tensor);
    writer.finish();
  } catch (const Error&) {
    if (is_new_folder) ::rmdir(system_path(folder));
    throw;
  }
}

void merge_bundles(std::span<const std::string> parts, const std::string& prefix) {
  require(!parts.empty(), "there are no checkpoints to merge");
  BundleIndex merged;
  std::vector<std::string> shards;
  for (const std::string& part : parts) {
    require(part != prefix, "cannot merge the checkpoint '{}' into itself", part);
    BundleIndex index = read_index(part);
    for (auto& [key, entry] : index.entries) {
      if (entry.slices().empty()) {
        require(entry.shard_id() >= 0 && entry.shard_id() < index.shard_count,
                "'{}' refers to a shard that it lacks", index_path(part));
        entry.set_shard_id(entry.shard_id() + static_cast<int>(shards.size()));
      }
      const auto [place, is_new] = merged.entries.try_emplace(key, entry);
      if (is_new) continue;
      require(!entry.slices().empty() && !place->second.slices().empty(),
              "'{}' is in more than one of the checkpoints to merge", key);
      place->second.mutable_slices()->MergeFrom(entry.slices());
    }
    for (int shard = 0; shard < index.shard_count; ++shard) {
      shards.push_back(File::to_read(data_path(part, shard, index.shard_count)).path());
    }
  }
  make_folders(folder_of(prefix));
  publish(prefix, shards, std::move(merged));
  for (const std::string& part : parts) remove_file(index_path(part));
}

}  // namespace suiro::formats

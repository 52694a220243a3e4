// V1 checkpoints: tables whose first entry lists the tensors, and whose others each hold a slice.
#include <algorithm>
#include <climits>

#include "core/elements.h"
#include "core/fail.h"
#include "formats/proto/checkpoint.pb.h"
#include "formats/stored_checkpoint.h"
#include "formats/table.h"
#include "formats/tensor_proto.h"

namespace suiro::formats {
namespace {

/// An element takes a byte at least, and Snappy shrinks nothing by more than this.
constexpr std::int64_t kMostElementsPerByte = 32;

bool parse(std::string_view bytes, proto::SavedTensorSlices& message) {
  return bytes.size() <= INT_MAX &&
         message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

std::int64_t count_values(const proto::TensorProto& data) {
  return std::int64_t{data.float_val_size()} + data.double_val_size() + data.int_val_size() +
         data.string_val_size() + data.int64_val_size() + data.bool_val_size() +
         data.half_val_size() + data.uint32_val_size() + data.uint64_val_size() +
         data.scomplex_val_size() / 2 + data.dcomplex_val_size() / 2;
}

class V1Checkpoint final : public StoredCheckpoint {
 public:
  V1Checkpoint(const std::string& name, std::span<const std::string> paths)
      : StoredCheckpoint(name) {
    for (const std::string& path : paths) {
      const TableReader& table = shards_.emplace_back(File::to_read(path), "a checkpoint");
      proto::SavedTensorSlices contents;
      table.find("", [&](std::string_view /*key*/, std::string_view bytes) {
        if (!parse(bytes, contents)) contents.Clear();
      });
      if (!contents.has_meta()) {
        fail(Code::kDataLoss, "'{}' is not a checkpoint: it has no list of tensors", path);
      }
      try {
        for (const auto& tensor : contents.meta().tensor()) add(tensor);
      } catch (const Error& error) {
        fail(Code::kDataLoss, "'{}' is corrupt: {}", path, error.what());
      }
    }
  }

 private:
  void add(const proto::SavedSliceMeta& tensor) {
    Entry& entry = declare(tensor.name(), tensor.type(), tensor.shape());
    for (const auto& slice : tensor.slice()) {
      entry.pieces.push_back({Slice(entry.shape, slice), static_cast<int>(shards_.size()) - 1});
    }
  }

  [[noreturn]] void fail_corrupt(std::string_view key, const Piece& piece) const {
    fail(Code::kDataLoss, "'{}' is corrupt: it lacks the {} values of '{}'",
         shards_[piece.shard].file().path(), piece.slice.shape().size(), key);
  }

  void check_size(std::string_view key, const Piece& piece, DType /*dtype*/) const override {
    if (piece.slice.shape().size() / kMostElementsPerByte > shards_[piece.shard].file().size()) {
      fail_corrupt(key, piece);
    }
  }

  void read_piece(std::string_view key, const Piece& piece, DType dtype,
                  Tensor* out) const override {
    proto::SavedTensorSlices stored;
    shards_[piece.shard].find(piece.slice.table_key(key),
                              [&](std::string_view /*key*/, std::string_view bytes) {
                                if (!parse(bytes, stored)) fail_corrupt(key, piece);
                              });
    const Shape shape = piece.slice.shape();
    if (count_values(stored.data().data()) != shape.size()) fail_corrupt(key, piece);
    const Tensor value = tensor_from_proto(stored.data().data(), dtype, shape);
    if (out != nullptr) copy_elements(value, 0, *out, 0, value.size());
  }

  std::vector<TableReader> shards_;
};

template <class Stored, class Field>
void add_values(const Tensor& value, Field* field) {
  const auto* first = static_cast<const Stored*>(value.raw());
  field->Add(first, first + value.byte_size() / sizeof(Stored));
}

/// This version has no use for `tensor_content`.
void list_values(const Tensor& value, proto::TensorProto& data) {
  switch (value.dtype()) {
    case float16:
      return add_values<std::uint16_t>(value, data.mutable_half_val());
    case float32:
      return add_values<float>(value, data.mutable_float_val());
    case float64:
      return add_values<double>(value, data.mutable_double_val());
    case complex64:
      return add_values<float>(value, data.mutable_scomplex_val());
    case complex128:
      return add_values<double>(value, data.mutable_dcomplex_val());
    case int64:
      return add_values<std::int64_t>(value, data.mutable_int64_val());
    case DType::kBool:
      return add_values<bool>(value, data.mutable_bool_val());
    case DType::kString:
      for (const std::string& text : value.to_vector<std::string>()) data.add_string_val(text);
      return;
    case uint32:
    case uint64:
      fail(Code::kUnimplemented, "a V1 checkpoint cannot hold {}; write V2", value.dtype());
    default:
      return add_values<std::int32_t>(value.cast(int32), data.mutable_int_val());
  }
}

}  // namespace

std::unique_ptr<StoredCheckpoint> open_v1(const std::string& name,
                                          std::span<const std::string> paths) {
  return std::make_unique<V1Checkpoint>(name, paths);
}

void write_v1(const std::string& path, std::span<const TensorToSave> tensors) {
  check_tensors_to_save(tensors);
  proto::SavedTensorSlices contents;
  contents.mutable_meta()->mutable_versions()->set_producer(1);
  std::map<std::string_view, proto::SavedSliceMeta*> listed;
  std::map<std::string, std::string> entries;
  for (const TensorToSave& tensor : tensors) {
    const Slice slice = tensor.slice.value_or(Slice(tensor.value.shape()));
    proto::SavedSliceMeta*& meta = listed[tensor.key];
    if (meta == nullptr) {
      meta = contents.mutable_meta()->add_tensor();
      meta->set_name(tensor.key);
      meta->set_type(static_cast<proto::DataType>(tensor.value.dtype()));
      shape_to_proto(slice.full_shape(), *meta->mutable_shape());
    }
    slice.write_to(*meta->add_slice());
    proto::SavedTensorSlices entry;
    entry.mutable_data()->set_name(tensor.key);
    slice.write_to(*entry.mutable_data()->mutable_slice());
    if (tensor.value.byte_size() <= INT_MAX) {
      list_values(tensor.value, *entry.mutable_data()->mutable_data());
    }
    require(std::max(tensor.value.byte_size(), entry.ByteSizeLong()) <= INT_MAX,
            "'{}' takes over 2 GiB, which a V1 checkpoint cannot hold; write V2", tensor.key);
    entries[slice.table_key(tensor.key)] = entry.SerializeAsString();
  }
  entries[""] = contents.SerializeAsString();
  TableWriter table;
  for (auto& [key, bytes] : entries) table.add(key, std::exchange(bytes, {}));
  make_folders(folder_of(path));
  write_file(path, std::move(table).finish());
  // A V2 checkpoint of the same name would hide this one.
  if (!is_file(index_path(path))) return;
  File::to_read(path).sync();
  sync_folder(folder_of(path));
  for (const std::string& hiding : checkpoint_files(path)) remove_file(hiding);
}

}  // namespace suiro::formats

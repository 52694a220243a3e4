#include "formats/variants.h"

#include "formats/coding.h"
#include "formats/crc32c.h"
#include "formats/proto/tensor.pb.h"
#include "formats/tensor_proto.h"

namespace suiro::formats {
namespace {

constexpr const char* kWrappedTensor = "tensorflow::Tensor";

/// Extends `checksum` over one element, and returns the mark that follows that in the file.
std::uint32_t mark_element(std::string_view element, std::uint32_t& checksum) {
  const std::uint64_t length = element.size();
  checksum = crc32c(element, crc32c(bytes_of(length), checksum));
  const std::uint32_t mark = masked(checksum);
  checksum = crc32c(bytes_of(mark), checksum);
  return mark;
}

}  // namespace

EncodedVariants encode_variants(std::span<const Tensor> tensors) {
  std::string bytes;
  std::uint32_t checksum = 0;
  for (const Tensor& tensor : tensors) {
    proto::VariantTensorDataProto message;
    message.set_type_name(kWrappedTensor);
    tensor_to_proto(tensor, *message.add_tensors());
    const std::string element = message.SerializeAsString();
    append_varint(bytes, element.size());
    bytes.append(element).append(bytes_of(mark_element(element, checksum)));
  }
  return {std::move(bytes), masked(checksum)};
}

std::optional<std::vector<Tensor>> decode_variants(const EncodedVariants& encoded) {
  constexpr std::size_t kMarkBytes = sizeof(std::uint32_t);
  std::vector<Tensor> tensors;
  std::uint32_t checksum = 0;
  for (std::string_view rest = encoded.bytes; !rest.empty();) {
    const std::optional<std::uint64_t> length = take_varint(rest);
    if (!length || *length > rest.size() || rest.size() - *length < kMarkBytes) return {};
    const std::string_view element = rest.substr(0, *length);
    proto::VariantTensorDataProto message;
    if (mark_element(element, checksum) != fixed_at<std::uint32_t>(&rest[*length]) ||
        !message.ParseFromString(std::string(element)) || message.type_name() != kWrappedTensor ||
        message.tensors_size() != 1) {
      return {};
    }
    tensors.push_back(tensor_from_proto(message.tensors(0)));
    rest.remove_prefix(*length + kMarkBytes);
  }
  if (masked(checksum) != encoded.checksum) return {};
  return tensors;
}

}  // namespace suiro::formats

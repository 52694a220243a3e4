#include "formats/tensor_proto.h"

#include <algorithm>
#include <climits>
#include <cstring>

#include "core/elements.h"
#include "core/fail.h"
#include "core/text.h"
#include "formats/proto/tensor.pb.h"
#include "formats/wire.h"

namespace suiro {
namespace {

constexpr int kRefOffset = 100;

/// Calls `use` with the list that holds values of `dtype`.
template <class Use>
void with_list(const proto::TensorProto& message, DType dtype, const Use& use) {
  switch (dtype) {
    case float16:
      return use(message.half_val());
    case float32:
      return use(message.float_val());
    case float64:
      return use(message.double_val());
    case complex64:
      return use(message.scomplex_val());
    case complex128:
      return use(message.dcomplex_val());
    case int64:
      return use(message.int64_val());
    case uint32:
      return use(message.uint32_val());
    case uint64:
      return use(message.uint64_val());
    case DType::kBool:
      return use(message.bool_val());
    default:
      return use(message.int_val());
  }
}

void check_expansion(std::int64_t listed, DType dtype, const Shape& shape) {
  require(listed <= shape.size(), "a tensor of shape {} lists {} values", shape, listed);
  require(listed == shape.size() ||
              shape.size() <= kMaxExpandedBytes / static_cast<std::int64_t>(size_of(dtype)),
          "{} values stand for a {} tensor of shape {}, which is over the limit of 2 GiB", listed,
          dtype, shape);
}

/// Repeats the last of the first `listed` elements to the end.
void repeat_last(Tensor& tensor, std::int64_t listed) {
  for (std::int64_t run = 1; listed < tensor.size();) {
    const std::int64_t count = std::min(run, tensor.size() - listed);
    copy_elements(tensor, listed - run, tensor, listed, count);
    listed += count;
    run += count;
  }
}

Tensor from_list(const void* values, std::int64_t count, std::size_t stride, DType dtype,
                 const Shape& shape) {
  const int parts = is_complex(dtype) ? 2 : 1;
  require(count % parts == 0, "a {} tensor lists an odd number of parts, {}", dtype, count);
  check_expansion(count / parts, dtype, shape);
  if (count == 0) return Tensor::zeros(dtype, shape);
  Tensor tensor(dtype, shape);
  const std::size_t width = size_of(dtype) / parts;
  if (width == stride) {
    std::memcpy(tensor.raw(), values, count * width);
  } else {
    // Narrow types are listed as 32-bit integers, whose low bytes come first.
    for (std::int64_t i = 0; i < count; ++i) {
      std::memcpy(static_cast<char*>(tensor.raw()) + i * width,
                  static_cast<const char*>(values) + i * stride, width);
    }
  }
  repeat_last(tensor, count / parts);
  return tensor;
}

Tensor from_content(std::string_view content, DType dtype, const Shape& shape) {
  const std::size_t width = size_of(dtype);
  require(content.size() % width == 0 && content.size() / width == shape.size(),
          "a {} tensor of shape {} cannot have {} bytes of content", dtype, shape, content.size());
  Tensor tensor(dtype, shape);
  std::memcpy(tensor.raw(), content.data(), content.size());
  if (dtype == DType::kBool) {
    std::transform(content.begin(), content.end(), tensor.data<bool>(),
                   [](char byte) { return byte != 0; });
  }
  return tensor;
}

/// The content is every length as a varint, and then every string.
Tensor strings_from_content(const std::string& content, const Shape& shape) {
  const auto damaged = [&] {
    fail("the content of a string tensor of shape {} is damaged", shape);
  };
  if (shape.size() > static_cast<std::int64_t>(content.size())) damaged();
  google::protobuf::io::CodedInputStream input(
      reinterpret_cast<const std::uint8_t*>(content.data()), static_cast<int>(content.size()));
  std::vector<std::uint32_t> lengths(shape.size());
  for (std::uint32_t& length : lengths) {
    if (!input.ReadVarint32(&length) || length > content.size()) damaged();
  }
  Tensor tensor(DType::kString, shape);
  for (std::int64_t i = 0; i < tensor.size(); ++i) {
    if (!input.ReadString(tensor.data<std::string>() + i, static_cast<int>(lengths[i]))) damaged();
  }
  return tensor;
}

Tensor strings_from_proto(const proto::TensorProto& message, const Shape& shape) {
  if (!message.tensor_content().empty()) {
    return strings_from_content(message.tensor_content(), shape);
  }
  const auto& values = message.string_val();
  check_expansion(values.size(), DType::kString, shape);
  if (!values.empty()) {
    const auto repeats = shape.size() - values.size();
    require(repeats * static_cast<std::int64_t>(values.rbegin()->size()) <= kMaxExpandedBytes,
            "a string is repeated {} times, which is over the limit of 2 GiB", repeats);
  }
  Tensor tensor(DType::kString, shape);
  std::copy(values.begin(), values.end(), tensor.data<std::string>());
  if (!values.empty()) repeat_last(tensor, values.size());
  return tensor;
}

bool is_uniform(const Tensor& tensor) {
  const auto* bytes = static_cast<const char*>(tensor.raw());
  const std::size_t width = size_of(tensor.dtype());
  return std::memcmp(bytes, bytes + width, tensor.byte_size() - width) == 0;
}

void list_first(const Tensor& tensor, proto::TensorProto& message) {
  const auto* floats = static_cast<const float*>(tensor.raw());
  const auto* doubles = static_cast<const double*>(tensor.raw());
  switch (tensor.dtype()) {
    case float16:
      return message.add_half_val(tensor.data<Half>()->bits);
    case float32:
      return message.add_float_val(*floats);
    case float64:
      return message.add_double_val(*doubles);
    case complex64:
      return message.mutable_scomplex_val()->Add(floats, floats + 2);
    case complex128:
      return message.mutable_dcomplex_val()->Add(doubles, doubles + 2);
    case int64:
      return message.add_int64_val(*tensor.data<std::int64_t>());
    case uint32:
      return message.add_uint32_val(*tensor.data<std::uint32_t>());
    case uint64:
      return message.add_uint64_val(*tensor.data<std::uint64_t>());
    case DType::kBool:
      return message.add_bool_val(*tensor.data<bool>());
    default:
      return message.add_int_val(static_cast<std::int32_t>(integer_at(tensor)));
  }
}

void start_tensor_proto(const Tensor& tensor, proto::TensorProto& message) {
  require(tensor && tensor.dtype() != DType::kResource, "a {} tensor cannot be stored",
          tensor.dtype());
  message.Clear();
  message.set_dtype(static_cast<proto::DataType>(tensor.dtype()));
  shape_to_proto(tensor.shape(), *message.mutable_tensor_shape());
}

}  // namespace

DType dtype_from_proto(int data_type) {
  require(data_type >= 0 && data_type < 2 * kRefOffset, "there is no type number {}", data_type);
  return static_cast<DType>(data_type % kRefOffset);
}

Shape shape_from_proto(const proto::TensorShapeProto& message) {
  if (message.unknown_rank()) return Shape::unknown();
  require(message.dim_size() <= kMaxRank, "a shape has {} dimensions, and the limit is {}",
          message.dim_size(), kMaxRank);
  Shape shape;
  for (const auto& dim : message.dim()) {
    require(dim.size() >= kUnknown, "a shape has a dimension of size {}", dim.size());
    shape.push_back(dim.size());
  }
  return shape;
}

void shape_to_proto(const Shape& shape, proto::TensorShapeProto& message) {
  message.Clear();
  message.set_unknown_rank(!shape.has_rank());
  for (const std::int64_t size : shape) message.add_dim()->set_size(size);
}

Tensor tensor_from_proto(const proto::TensorProto& message) {
  return tensor_from_proto(message, dtype_from_proto(message.dtype()),
                           shape_from_proto(message.tensor_shape()));
}

Tensor tensor_from_proto(const proto::TensorProto& message, DType dtype, const Shape& shape) {
  if (size_of(dtype) == 0 || dtype == DType::kResource) {
    const std::string& name = proto::DataType_Name(static_cast<int>(dtype));
    fail(Code::kUnimplemented, "suiro does not support stored tensors of type {}",
         name.empty() ? std::to_string(static_cast<int>(dtype)) : name);
  }
  require(shape.is_known(), "a tensor cannot have the shape {}", shape);
  if (shape.size() == 0) return {dtype, shape};
  if (dtype == DType::kString) return strings_from_proto(message, shape);
  if (!message.tensor_content().empty()) {
    return from_content(message.tensor_content(), dtype, shape);
  }
  Tensor tensor;
  with_list(message, dtype, [&](const auto& list) {
    tensor = from_list(list.data(), list.size(), sizeof(*list.data()), dtype, shape);
  });
  return tensor;
}

void tensor_to_proto(const Tensor& tensor, proto::TensorProto& message) {
  start_tensor_proto(tensor, message);
  if (tensor.size() == 0) return;
  if (tensor.dtype() == DType::kString) {
    const std::string* strings = tensor.data<std::string>();
    for (std::int64_t i = 0; i < tensor.size(); ++i) message.add_string_val(strings[i]);
  } else {
    message.set_tensor_content(tensor.raw(), tensor.byte_size());
  }
}

void tensor_to_brief_proto(const Tensor& tensor, proto::TensorProto& message) {
  if (!tensor || !is_plain(tensor.dtype()) || tensor.size() == 0 ||
      tensor.byte_size() > kMaxExpandedBytes || !is_uniform(tensor)) {
    return tensor_to_proto(tensor, message);
  }
  start_tensor_proto(tensor, message);
  list_first(tensor, message);
}

std::string serialize_tensor_proto(const Tensor& tensor) {
  proto::TensorProto header;
  start_tensor_proto(tensor, header);
  std::string bytes = header.SerializeAsString();
  const auto append = [&](int field, std::string_view value) {
    require(bytes.size() + value.size() < INT_MAX, "the tensor is over 2 GiB");
    formats::append_bytes_field(bytes, field, value);
  };
  if (tensor.dtype() == DType::kString) {
    for (const std::string& text : std::span(tensor.data<std::string>(), tensor.size())) {
      append(proto::TensorProto::kStringValFieldNumber, text);
    }
  } else if (tensor.size() > 0) {
    append(proto::TensorProto::kTensorContentFieldNumber,
           {static_cast<const char*>(tensor.raw()), tensor.byte_size()});
  }
  return bytes;
}

Tensor parse_tensor_proto(std::string_view bytes) {
  std::string_view content;
  std::vector<std::string_view> strings;
  std::string rest;
  const bool is_whole = formats::visit_fields(bytes, [&](const formats::WireField& field) {
    if (field.is_bytes(proto::TensorProto::kTensorContentFieldNumber)) {
      content = field.value;
    } else if (field.is_bytes(proto::TensorProto::kStringValFieldNumber)) {
      strings.push_back(field.value);
    } else {
      rest += field.whole;
    }
    return true;
  });
  proto::TensorProto message;
  require(is_whole && bytes.size() <= INT_MAX && message.ParseFromString(rest),
          "its input is not a serialized TensorProto");
  const DType dtype = dtype_from_proto(message.dtype());
  const Shape shape = shape_from_proto(message.tensor_shape());
  if (shape.is_known() && shape.size() > 0) {
    if (!content.empty() && is_plain(dtype) && size_of(dtype) > 0) {
      return from_content(content, dtype, shape);
    }
    if (content.empty() && dtype == DType::kString && std::ssize(strings) == shape.size()) {
      Tensor tensor(dtype, shape);
      for (auto* out = tensor.data<std::string>(); const auto text : strings)
        set_string(*out++, text);
      return tensor;
    }
  }
  message.set_tensor_content(std::string(content));
  for (const std::string_view text : strings) message.add_string_val(std::string(text));
  return tensor_from_proto(message, dtype, shape);
}

}  // namespace suiro

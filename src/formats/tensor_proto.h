// Types, shapes and tensors to and from their messages. What comes from a file is checked before
// anything is allocated for it; a fault throws kInvalidArgument, to which callers add the file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "suiro/tensor.h"

namespace suiro {

namespace proto {
class TensorProto;
class TensorShapeProto;
}  // namespace proto

/// TensorFlow's own limit.
inline constexpr int kMaxRank = 254;
/// The most that a short list of values may expand to: as much as a message could spell out.
inline constexpr std::int64_t kMaxExpandedBytes = std::int64_t{1} << 31;

/// The DType with a DataType's number, whether that is a ref type or not. It may be one that no
/// Tensor can have, such as bfloat16, for which size_of gives 0.
DType dtype_from_proto(int data_type);

Shape shape_from_proto(const proto::TensorShapeProto& message);
void shape_to_proto(const Shape& shape, proto::TensorShapeProto& message);

/// Throws kUnimplemented for a type that no Tensor can have.
Tensor tensor_from_proto(const proto::TensorProto& message);
/// For a message whose type and shape are stored elsewhere.
Tensor tensor_from_proto(const proto::TensorProto& message, DType dtype, const Shape& shape);
/// Numbers are stored as `tensor_content`.
void tensor_to_proto(const Tensor& tensor, proto::TensorProto& message);
/// The same, but numbers that are all the same are stored as one value.
void tensor_to_brief_proto(const Tensor& tensor, proto::TensorProto& message);

/// To and from a serialized TensorProto, with one copy of the elements.
std::string serialize_tensor_proto(const Tensor& tensor);
Tensor parse_tensor_proto(std::string_view bytes);

}  // namespace suiro

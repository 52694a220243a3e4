#include "c_api/tensors.h"

#include <cstring>
#include <vector>

#include "c_api/boundary.h"
#include "core/elements.h"
#include "core/memory.h"
#include "formats/proto/tensor.pb.h"
#include "formats/tensor_proto.h"

namespace suiro::c_api {
namespace {

static_assert(sizeof(TF_TString) == 24);

struct OwnedStrings {
  explicit OwnedStrings(std::int64_t count) : items(count) {}
  OwnedStrings(const OwnedStrings&) = delete;
  OwnedStrings& operator=(const OwnedStrings&) = delete;
  ~OwnedStrings() {
    for (TF_TString& item : items) TF_TString_Dealloc(&item);
  }

  std::vector<TF_TString> items;
};

bool is_aligned(const void* data) {
  return reinterpret_cast<std::uintptr_t>(data) % kAlignment == 0;
}

/// Whether the engine has such elements. `type` is one that a TF_Tensor can have.
bool is_computable(TF_DataType type) { return size_of(static_cast<DType>(type)) > 0; }

std::size_t bytes_needed(TF_DataType type, const Shape& shape) {
  const std::size_t size = type == TF_STRING ? sizeof(TF_TString) : TF_DataTypeSize(type);
  require(size > 0, "a tensor cannot have type number {}", static_cast<int>(type));
  require(shape.is_known(), "a tensor cannot have the shape {}", shape);
  return checked_product(shape.size(), static_cast<std::int64_t>(size));
}

/// With no data yet.
std::unique_ptr<TF_Tensor> describe_tensor(TF_DataType type, const Shape& shape,
                                           std::size_t length) {
  require(length >= bytes_needed(type, shape), "{} bytes are too few for the shape {}", length,
          shape);
  return std::make_unique<TF_Tensor>(TF_Tensor{type, shape, nullptr, length});
}

void allocate_data(TF_Tensor& tensor) {
  const bool is_typed = tensor.type != TF_STRING && is_computable(tensor.type) &&
                        tensor.length == bytes_needed(tensor.type, tensor.shape);
  tensor.block = is_typed ? Tensor(static_cast<DType>(tensor.type), tensor.shape)
                          : Tensor(uint8, {static_cast<std::int64_t>(tensor.length)});
  tensor.data = tensor.block.raw();
}

}  // namespace

std::unique_ptr<TF_Tensor> to_c_tensor(Tensor value) {
  if (value.dtype() == DType::kResource) {
    fail(Code::kUnimplemented, "a resource or a variant cannot become a TF_Tensor");
  }
  auto tensor = std::make_unique<TF_Tensor>();
  tensor->type = static_cast<TF_DataType>(value.dtype());
  tensor->shape = value.shape();
  if (value.dtype() != DType::kString) {
    tensor->data = value.raw();
    tensor->length = value.byte_size();
    tensor->block = std::move(value);
    return tensor;
  }
  auto strings = std::make_shared<OwnedStrings>(value.size());
  const std::string* text = value.data<std::string>();
  for (TF_TString& item : strings->items) {
    char* bytes = TF_TString_ResizeUninitialized(&item, text->size());
    if (bytes == nullptr) throw std::bad_alloc();
    text->copy(bytes, text->size());
    ++text;
  }
  tensor->data = strings->items.data();
  tensor->length = strings->items.size() * sizeof(TF_TString);
  tensor->keeper = std::move(strings);
  return tensor;
}

Tensor borrow_tensor(const TF_Tensor* tensor) {
  const TF_DataType type = given(tensor, "a tensor").type;
  if (!is_computable(type)) {
    fail(Code::kUnimplemented, "suiro has no ops for tensors of type {}",
         proto::DataType_Name(static_cast<proto::DataType>(type)));
  }
  if (type != TF_STRING) {
    return Tensor::borrow(static_cast<DType>(type), tensor->shape, tensor->data);
  }
  Tensor value(DType::kString, tensor->shape);
  const auto* item = static_cast<const TF_TString*>(tensor->data);
  for (std::string& text : std::span(value.data<std::string>(), value.size())) {
    text = given_bytes(TF_TString_GetDataPointer(item), TF_TString_GetSize(item), "a string");
    ++item;
  }
  return value;
}

Tensor keep_tensor(const TF_Tensor* tensor) {
  const Tensor value = borrow_tensor(tensor);
  const bool can_share = value.is_borrowed() && tensor->block.dtype() == value.dtype();
  return can_share ? tensor->block.view(0, value.shape()) : retain(value);
}

}  // namespace suiro::c_api

using namespace suiro;
using namespace suiro::c_api;

extern "C" {

size_t TF_DataTypeSize(TF_DataType type) {
  if (type == TF_QINT8 || type == TF_QUINT8) return 1;
  if (type >= TF_FLOAT8_E5M2 && type <= TF_FLOAT4_E2M1FN) return 1;
  if (type == TF_QINT16 || type == TF_QUINT16 || type == TF_BFLOAT16) return 2;
  if (type == TF_QINT32) return 4;
  const auto dtype = static_cast<DType>(type);
  return type >= TF_FLOAT && type <= TF_UINT64 && is_plain(dtype) ? size_of(dtype) : 0;
}

TF_Tensor* TF_NewTensor(TF_DataType type, const int64_t* dims, int num_dims, void* data,
                        size_t length, void (*deallocator)(void*, size_t, void*), void* argument) {
  return guarded(nullptr, [&] {
    std::shared_ptr<void> keeper(data, [=](void* unused) {
      if (deallocator != nullptr) deallocator(unused, length, argument);
    });
    const std::string_view bytes = given_bytes(data, length, "the data");
    auto tensor = describe_tensor(type, given_shape(dims, num_dims), length);
    // Kernels need no alignment, but callers see when their memory is given back, and may have come
    // to rely on that.
    if (type == TF_STRING || is_aligned(data)) {
      tensor->data = data;
      tensor->keeper = std::move(keeper);
    } else {
      allocate_data(*tensor);
      bytes.copy(static_cast<char*>(tensor->data), length);
    }
    return tensor.release();
  });
}

TF_Tensor* TF_AllocateTensor(TF_DataType type, const int64_t* dims, int num_dims, size_t length) {
  return guarded(nullptr, [&] {
    auto tensor = describe_tensor(type, given_shape(dims, num_dims), length);
    allocate_data(*tensor);
    if (type == TF_STRING) std::memset(tensor->data, 0, length);
    return tensor.release();
  });
}

void TF_DeleteTensor(TF_Tensor* tensor) { delete tensor; }

TF_Tensor* TF_TensorMaybeMove(TF_Tensor* tensor) {
  return tensor != nullptr && tensor->block.is_unique() ? tensor : nullptr;
}

TF_DataType TF_TensorType(const TF_Tensor* tensor) {
  return tensor != nullptr ? tensor->type : TF_DataType{};
}

int TF_NumDims(const TF_Tensor* tensor) { return tensor != nullptr ? tensor->shape.rank() : -1; }

int64_t TF_Dim(const TF_Tensor* tensor, int axis) {
  return axis >= 0 && axis < TF_NumDims(tensor) ? tensor->shape[axis] : -1;
}

int64_t TF_TensorElementCount(const TF_Tensor* tensor) {
  return tensor != nullptr ? tensor->shape.size() : 0;
}

size_t TF_TensorByteSize(const TF_Tensor* tensor) { return tensor != nullptr ? tensor->length : 0; }
void* TF_TensorData(const TF_Tensor* tensor) { return tensor != nullptr ? tensor->data : nullptr; }
size_t TF_TensorDefaultAlignment() { return kAlignment; }
bool TF_TensorIsAligned(const TF_Tensor* tensor) { return is_aligned(TF_TensorData(tensor)); }

void TF_SetShape(TF_Tensor* tensor, const int64_t* dims, int num_dims) {
  if (tensor == nullptr) return;
  guarded(nullptr, [&] {
    Shape shape = given_shape(dims, num_dims);
    if (bytes_needed(tensor->type, shape) <= tensor->length) tensor->shape = std::move(shape);
  });
}

void TF_TensorBitcastFrom(const TF_Tensor* from, TF_DataType type, TF_Tensor* to,
                          const int64_t* dims, int num_dims, TF_Status* status) {
  guarded(status, [&] {
    TF_Tensor result = given(from, "the tensor to cast");
    require(type != TF_STRING && from->type != TF_STRING, "strings cannot be bitcast");
    result.type = type;
    result.shape = given_shape(dims, num_dims);
    const std::size_t had = bytes_needed(from->type, from->shape);
    const std::size_t wanted = bytes_needed(type, result.shape);
    require(had == wanted, "the tensor has {} bytes, but the new type and shape take {}", had,
            wanted);
    given(to, "the tensor for the result") = std::move(result);
  });
}

void TF_TensorFromProto(const TF_Buffer* from, TF_Tensor* to, TF_Status* status) {
  guarded(status, [&] {
    proto::TensorProto message;
    parse(given_bytes(from, "the TensorProto"), message);
    given(to, "the tensor for the result") = std::move(*to_c_tensor(tensor_from_proto(message)));
  });
}

void TF_StringInit(TF_TString* text) {
  if (text != nullptr) TF_TString_Init(text);
}

void TF_StringDealloc(TF_TString* text) {
  if (text != nullptr) TF_TString_Dealloc(text);
}

void TF_StringCopy(TF_TString* text, const char* bytes, size_t size) {
  if (text != nullptr) TF_TString_Copy(text, bytes, bytes != nullptr ? size : 0);
}

void TF_StringAssignView(TF_TString* text, const char* bytes, size_t size) {
  if (text != nullptr) TF_TString_AssignView(text, bytes, bytes != nullptr ? size : 0);
}

const char* TF_StringGetDataPointer(const TF_TString* text) {
  return text != nullptr ? TF_TString_GetDataPointer(text) : nullptr;
}

TF_TString_Type TF_StringGetType(const TF_TString* text) {
  return text != nullptr ? TF_TString_GetType(text) : TF_TSTR_SMALL;
}

size_t TF_StringGetSize(const TF_TString* text) {
  return text != nullptr ? TF_TString_GetSize(text) : 0;
}

size_t TF_StringGetCapacity(const TF_TString* text) {
  return text != nullptr ? TF_TString_GetCapacity(text) : 0;
}

}  // extern "C"

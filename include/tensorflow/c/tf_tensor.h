// Dense, row-major arrays. The elements of a TF_STRING tensor are TF_TStrings.
#ifndef TENSORFLOW_C_TF_TENSOR_H_
#define TENSORFLOW_C_TF_TENSOR_H_

#include <stdbool.h>
#include <stdint.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_datatype.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Threads may read one tensor at once, and feed it to several runs.
typedef struct TF_Tensor TF_Tensor;

/// Takes over `data`, and calls `deallocator`, unless that is null, once it has no more use for it.
/// Numbers that are not aligned to TF_TensorDefaultAlignment are copied, and given back at once.
/// Null if the type or the shape is not valid, or `length` is too small for them.
TF_CAPI_EXPORT TF_Tensor* TF_NewTensor(
    TF_DataType type, const int64_t* dims, int num_dims, void* data, size_t length,
    void (*deallocator)(void* data, size_t length, void* argument), void* argument);
/// Makes room for `length` bytes, or gives null as TF_NewTensor does. Numbers are left
/// uninitialised. Strings start empty, and whoever fills them frees them with TF_StringDealloc.
TF_CAPI_EXPORT TF_Tensor* TF_AllocateTensor(TF_DataType type, const int64_t* dims, int num_dims,
                                            size_t length);
TF_CAPI_EXPORT void TF_DeleteTensor(TF_Tensor* tensor);
/// `tensor` if the library allocated its memory and nothing else shares that; otherwise null.
TF_CAPI_EXPORT TF_Tensor* TF_TensorMaybeMove(TF_Tensor* tensor);

TF_CAPI_EXPORT TF_DataType TF_TensorType(const TF_Tensor* tensor);
TF_CAPI_EXPORT int TF_NumDims(const TF_Tensor* tensor);
/// -1 if there is no such axis.
TF_CAPI_EXPORT int64_t TF_Dim(const TF_Tensor* tensor, int axis);
TF_CAPI_EXPORT int64_t TF_TensorElementCount(const TF_Tensor* tensor);
TF_CAPI_EXPORT size_t TF_TensorByteSize(const TF_Tensor* tensor);
TF_CAPI_EXPORT void* TF_TensorData(const TF_Tensor* tensor);
TF_CAPI_EXPORT size_t TF_TensorDefaultAlignment(void);
TF_CAPI_EXPORT bool TF_TensorIsAligned(const TF_Tensor* tensor);

/// Does nothing if the shape is not valid or needs more bytes than the tensor has.
TF_CAPI_EXPORT void TF_SetShape(TF_Tensor* tensor, const int64_t* dims, int num_dims);
/// Makes `to` share the bytes of `from`, under a type and shape that take just as many.
TF_CAPI_EXPORT void TF_TensorBitcastFrom(const TF_Tensor* from, TF_DataType type, TF_Tensor* to,
                                         const int64_t* dims, int num_dims, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif

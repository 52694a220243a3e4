// Compiles only if what the plugin declares agrees with NVIDIA's headers.
#include <cublas_v2.h>
#include <cuda.h>
#include <nvrtc.h>
#if __has_include(<cudnn_graph.h>)
#include <cudnn.h>
#endif

#include <string_view>
#include <type_traits>

#include "api.h"
#include "cudnn_api.h"

namespace suiro::cuda {

/// Enums are passed as ints, and handles as any pointer. All else must be the very same type.
template <class Ours, class Theirs>
constexpr bool is_passed_alike() {
  if constexpr (std::is_enum_v<Theirs>) {
    return std::is_same_v<Ours, int> && sizeof(Theirs) == sizeof(int);
  } else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    using Own = std::remove_pointer_t<Ours>;
    using Other = std::remove_pointer_t<Theirs>;
    if constexpr (std::is_class_v<Own>) return std::is_class_v<Other> || std::is_void_v<Other>;
    return is_passed_alike<Own, Other>();
  } else {
    return std::is_same_v<Ours, Theirs>;
  }
}

template <class OurResult, class... Ours, class TheirResult, class... Theirs>
constexpr bool is_called_alike(OurResult (*)(Ours...), TheirResult (*)(Theirs...)) {
  return (is_passed_alike<OurResult, TheirResult>() && ... && is_passed_alike<Ours, Theirs>());
}

static_assert(!is_passed_alike<int*, long*>() && !is_passed_alike<Stream, CUstream*>());

// The header overloads these two for C++. The library's own take a cublasComputeType_t.
constexpr cublasStatus_t (&cublasGemmEx)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int,
                                         int, int, const void*, const void*, cudaDataType, int,
                                         const void*, cudaDataType, int, const void*, void*,
                                         cudaDataType, int, cublasComputeType_t,
                                         cublasGemmAlgo_t) = ::cublasGemmEx;
constexpr cublasStatus_t (&cublasGemmStridedBatchedEx)(
    cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*, const void*,
    cudaDataType, int, long long, const void*, cudaDataType, int, long long, const void*, void*,
    cudaDataType, int, long long, int, cublasComputeType_t,
    cublasGemmAlgo_t) = ::cublasGemmStridedBatchedEx;

#define SUIRO_TEXT_OF(name) #name
#define SUIRO_CHECK_CONSTANT(name, value) static_assert(name == static_cast<int>(::name));
// Where a call has a later version, the header renames it, and its text changes.
#define SUIRO_CHECK_CALL(name, ...)                              \
  static_assert(std::string_view(#name) == SUIRO_TEXT_OF(name)); \
  static_assert(is_called_alike(std::add_pointer_t<__VA_ARGS__>(), decltype (&name)()));

SUIRO_CUDA_CONSTANTS(SUIRO_CHECK_CONSTANT)
SUIRO_DRIVER_CALLS(SUIRO_CHECK_CALL)
SUIRO_NVRTC_CALLS(SUIRO_CHECK_CALL)
SUIRO_BLAS_CALLS(SUIRO_CHECK_CALL)
#if __has_include(<cudnn_graph.h>)
SUIRO_DNN_CONSTANTS(SUIRO_CHECK_CONSTANT)
SUIRO_DNN_CALLS(SUIRO_CHECK_CALL)
#endif

}  // namespace suiro::cuda

// libcublas.so.13.
#include <cstring>
#include <optional>

#include "gemm.h"
#include "stand_in.h"

namespace suiro::cuda {

using namespace stand_in;

struct BlasState {
  Context context;
  Stream stream = nullptr;
  bool has_workspace = false;
};

namespace {

/// A batch of column-major matrices, of `rows` by `columns` once any transposition is done.
struct Matrices {
  const void* data;
  bool is_transposed;
  std::int64_t rows, columns, leading, batch_stride;

  std::int64_t stored_rows() const { return is_transposed ? columns : rows; }
  std::int64_t span() const {
    return ((is_transposed ? rows : columns) - 1) * leading + stored_rows();
  }
  const char* at(std::int64_t index, std::int64_t element_bytes) const {
    return static_cast<const char*>(data) + index * batch_stride * element_bytes;
  }
  bool is_valid(std::int64_t element_bytes) const {
    return rows > 0 && columns > 0 && leading >= stored_rows() &&
           reinterpret_cast<std::uintptr_t>(data) % element_bytes == 0;
  }
};

template <class T>
Strided<T> transpose_of(const Matrices& matrices, int index, Format format,
                        std::vector<T>& storage) {
  const char* data = matrices.at(index, bytes_of(format));
  require_memory(data, matrices.span() * bytes_of(format), "an operand of a product");
  const T* elements = widen(data, matrices.span(), format, storage);
  if (matrices.is_transposed) return {elements, 1, matrices.leading};
  return {elements, matrices.leading, 1};
}

template <class T>
Status queue_product(Stream stream, Matrices a, Matrices b, Matrices c, int batch, Format format,
                     const void* alpha, const void* beta) {
  const T kept = *static_cast<const T*>(beta);
  if (*static_cast<const T*>(alpha) != 1 || (kept != 0 && kept != 1)) {
    return refuse(CUBLAS_STATUS_NOT_SUPPORTED, "alpha must be 1, and beta 0 or 1");
  }
  if (!a.is_valid(bytes_of(format)) || !b.is_valid(bytes_of(format)) || !c.is_valid(sizeof(T)) ||
      batch < 1 || (batch > 1 && c.batch_stride < c.span())) {
    return refuse(CUBLAS_STATUS_INVALID_VALUE, "a product has a wrong size, stride or alignment");
  }
  for (const Matrices& operand : {a, b}) {
    const bool is_dense = operand.leading == operand.stored_rows();
    if (is_dense && c.at(0, 0) < operand.at(0, 0) + operand.span() * bytes_of(format) &&
        operand.at(0, 0) < c.at(0, 0) + c.span() * sizeof(T)) {
      return refuse(CUBLAS_STATUS_INVALID_VALUE, "a product's result overlaps an operand");
    }
  }
  const Status status = enqueue(stream, [=] {
    std::vector<T> wide_a, wide_b;
    for (int i = 0; i < batch; ++i) {
      T* result = reinterpret_cast<T*>(const_cast<char*>(c.at(i, sizeof(T))));
      require_memory(result, c.span() * sizeof(T), "the result of a product");
      for (std::int64_t column = 0; kept == 0 && column < c.columns; ++column) {
        std::memset(result + column * c.leading, 0, c.rows * sizeof(T));
      }
      // C' = B' A', in which C' is row-major.
      add_product(c.columns, c.rows, a.columns, transpose_of(b, i, format, wide_b),
                  transpose_of(a, i, format, wide_a), result, c.leading);
    }
  });
  return status == CUDA_SUCCESS ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

std::optional<Format> format_of(int operand_type, int result_type, int compute_type) {
  if (operand_type == CUDA_R_64F && result_type == CUDA_R_64F &&
      compute_type == CUBLAS_COMPUTE_64F) {
    return Format::kFloat64;
  }
  if (result_type != CUDA_R_32F) return std::nullopt;
  // Cards have both narrow types from compute capability 8.0.
  const bool has_narrow_types = architecture() >= 80;
  if (operand_type == CUDA_R_32F && compute_type == CUBLAS_COMPUTE_32F_FAST_TF32) {
    return has_narrow_types ? Format::kTensorFloat32 : Format::kFloat32;
  }
  if (compute_type != CUBLAS_COMPUTE_32F) return std::nullopt;
  if (operand_type == CUDA_R_32F) return Format::kFloat32;
  if (operand_type == CUDA_R_16BF && has_narrow_types) return Format::kBfloat16;
  return std::nullopt;
}

}  // namespace

SUIRO_BLAS_CALLS(SUIRO_EXPORT_CALL)

const char* cublasGetStatusName(Status status) {
  switch (status) {
    case CUBLAS_STATUS_SUCCESS:
      return "CUBLAS_STATUS_SUCCESS";
    case CUBLAS_STATUS_NOT_INITIALIZED:
      return "CUBLAS_STATUS_NOT_INITIALIZED";
    case CUBLAS_STATUS_INVALID_VALUE:
      return "CUBLAS_STATUS_INVALID_VALUE";
    case CUBLAS_STATUS_NOT_SUPPORTED:
      return "CUBLAS_STATUS_NOT_SUPPORTED";
    default:
      return "CUBLAS_STATUS_EXECUTION_FAILED";
  }
}

Status cublasCreate_v2(BlasHandle* handle) {
  if (current_context() == nullptr || forbid_capture() != CUDA_SUCCESS) {
    return CUBLAS_STATUS_NOT_INITIALIZED;
  }
  *handle = new BlasState{current_context()};
  return CUBLAS_STATUS_SUCCESS;
}

Status cublasDestroy_v2(BlasHandle handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

Status cublasSetStream_v2(BlasHandle handle, Stream stream) {
  handle->stream = stream;
  handle->has_workspace = false;
  return CUBLAS_STATUS_SUCCESS;
}

Status cublasSetWorkspace_v2(BlasHandle handle, void* workspace, std::size_t bytes) {
  if (reinterpret_cast<std::uintptr_t>(workspace) % 256 != 0) return CUBLAS_STATUS_INVALID_VALUE;
  handle->has_workspace = bytes > 0;
  return CUBLAS_STATUS_SUCCESS;
}

Status cublasGemmStridedBatchedEx(BlasHandle handle, int a_operation, int b_operation, int m, int n,
                                  int k, const void* alpha, const void* a, int a_type, int lda,
                                  long long a_stride, const void* b, int b_type, int ldb,
                                  long long b_stride, const void* beta, void* c, int c_type,
                                  int ldc, long long c_stride, int batch, int compute_type,
                                  int algorithm) {
  if (handle->context != current_context() || !handle->has_workspace) {
    return refuse(CUBLAS_STATUS_EXECUTION_FAILED, "cuBLAS has another card, or no workspace");
  }
  const std::optional<Format> format = format_of(a_type, c_type, compute_type);
  if (!format || a_type != b_type || algorithm != CUBLAS_GEMM_DEFAULT) {
    return refuse(CUBLAS_STATUS_NOT_SUPPORTED, "this card cannot multiply these types");
  }
  const auto queue = format == Format::kFloat64 ? queue_product<double> : queue_product<float>;
  return queue(handle->stream, {a, a_operation == CUBLAS_OP_T, m, k, lda, a_stride},
               {b, b_operation == CUBLAS_OP_T, k, n, ldb, b_stride},
               {c, false, m, n, ldc, c_stride}, batch, *format, alpha, beta);
}

Status cublasGemmEx(BlasHandle handle, int a_operation, int b_operation, int m, int n, int k,
                    const void* alpha, const void* a, int a_type, int lda, const void* b,
                    int b_type, int ldb, const void* beta, void* c, int c_type, int ldc,
                    int compute_type, int algorithm) {
  return cublasGemmStridedBatchedEx(handle, a_operation, b_operation, m, n, k, alpha, a, a_type,
                                    lda, 0, b, b_type, ldb, 0, beta, c, c_type, ldc, 0, 1,
                                    compute_type, algorithm);
}

}  // namespace suiro::cuda

#include "products.h"

#include <algorithm>

namespace suiro::cuda {
namespace {

using device::Operands;
using device::Product;

// With a workspace of its own, cuBLAS allocates nothing in a capture and always sums in one order.
constexpr std::size_t kWorkspaceBytes = std::size_t{32} << 20;

struct Operand {
  const void* data;
  int operation;
  int leading;
  long long batch_stride;
};

Operand operand(const Product::Matrix& matrix, device::Address data, std::int64_t rows,
                std::int64_t columns) {
  if (matrix.is_transposed) std::swap(rows, columns);
  // cuBLAS checks the stride of a single row too.
  const std::int64_t leading = rows == 1 ? std::max(matrix.row_stride, columns) : matrix.row_stride;
  return {reinterpret_cast<const void*>(data), matrix.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
          static_cast<int>(leading), matrix.batch_stride};
}

}  // namespace

void Products::FreeOnCard::operator()(void* block) const {
  driver->cuMemFree_v2(reinterpret_cast<DevicePointer>(block));
}

Products::Products(const Installation& installation, Stream stream)
    : blas_(installation.blas),
      workspace_(nullptr, {&installation.driver}),
      handle_(nullptr, blas_.cublasDestroy_v2) {
  const Driver& driver = installation.driver;
  DevicePointer workspace = 0;
  driver.check(driver.cuMemAlloc_v2(&workspace, kWorkspaceBytes), "allocate cuBLAS's workspace");
  workspace_.reset(reinterpret_cast<void*>(workspace));
  BlasHandle handle = nullptr;
  check(blas_.cublasCreate_v2(&handle), "start");
  handle_.reset(handle);
  // In this order, since setting the stream resets the workspace.
  check(blas_.cublasSetStream_v2(handle, stream), "take a stream");
  check(blas_.cublasSetWorkspace_v2(handle, workspace_.get(), kWorkspaceBytes), "take a workspace");
}

void Products::check(Status status, const char* action) const {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  // cublasCreate reports a full card in either way.
  const bool is_full =
      status == CUBLAS_STATUS_ALLOC_FAILED || status == CUBLAS_STATUS_NOT_INITIALIZED;
  fail(is_full ? Code::kResourceExhausted : Code::kInternal, "cuBLAS failed to ", action, " (",
       blas_.cublasGetStatusName(status), ")",
       is_full ? ". The GPU may be full: use a smaller batch, or end other programs on it" : "");
}

void Products::multiply(const Product& product, device::Address a, device::Address b,
                        device::Address c) const {
  static constexpr float kFloats[] = {0, 1};
  static constexpr double kDoubles[] = {0, 1};
  const bool is_double = product.operands == Operands::kFloat64;
  const auto scalar = [&](bool is_one) -> const void* {
    if (is_double) return &kDoubles[is_one];
    return &kFloats[is_one];
  };
  const int result_type = is_double ? CUDA_R_64F : CUDA_R_32F;
  const int type = product.operands == Operands::kBfloat16 ? CUDA_R_16BF : result_type;
  const int compute_type = is_double ? CUBLAS_COMPUTE_64F
                           : product.operands == Operands::kTensorFloat32
                               ? CUBLAS_COMPUTE_32F_FAST_TF32
                               : CUBLAS_COMPUTE_32F;
  // cuBLAS is column-major, so a row-major C = A B is asked for with B first.
  const Operand first = operand(product.b, b, product.depth, product.columns);
  const Operand second = operand(product.a, a, product.rows, product.depth);
  const auto m = static_cast<int>(product.columns), n = static_cast<int>(product.rows),
             k = static_cast<int>(product.depth);
  void* result = reinterpret_cast<void*>(c);
  const Status status =
      product.batch == 1
          ? blas_.cublasGemmEx(handle_.get(), first.operation, second.operation, m, n, k,
                               scalar(true), first.data, type, first.leading, second.data, type,
                               second.leading, scalar(product.accumulates), result, result_type, m,
                               compute_type, CUBLAS_GEMM_DEFAULT)
          : blas_.cublasGemmStridedBatchedEx(
                handle_.get(), first.operation, second.operation, m, n, k, scalar(true), first.data,
                type, first.leading, first.batch_stride, second.data, type, second.leading,
                second.batch_stride, scalar(product.accumulates), result, result_type, m,
                product.rows * product.columns, static_cast<int>(product.batch), compute_type,
                CUBLAS_GEMM_DEFAULT);
  check(status, "multiply matrices");
}

}  // namespace suiro::cuda

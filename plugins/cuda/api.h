// What suiro uses of NVIDIA's driver, NVRTC and cuBLAS, so that building it needs no CUDA toolkit.
// tests/gpu/declarations.cc compares these lists with NVIDIA's headers. Enums are passed as ints,
// and a call goes by its symbol, which may end in a version.
#pragma once

#include <cstddef>

namespace suiro::cuda {

using Status = int;
using DevicePointer = unsigned long long;
using Context = struct ContextState*;
using Stream = struct StreamState*;
using Module = struct ModuleState*;
using Function = struct FunctionState*;
using Graph = struct GraphState*;
using GraphExec = struct GraphExecState*;
using Program = struct ProgramState*;
using BlasHandle = struct BlasState*;

// clang-format off
#define SUIRO_DRIVER_ERRORS(X)                        \
  X(CUDA_SUCCESS, 0)                                  \
  X(CUDA_ERROR_INVALID_VALUE, 1)                      \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2)                      \
  X(CUDA_ERROR_NOT_INITIALIZED, 3)                    \
  X(CUDA_ERROR_DEVICE_UNAVAILABLE, 46)                \
  X(CUDA_ERROR_NO_DEVICE, 100)                        \
  X(CUDA_ERROR_INVALID_DEVICE, 101)                   \
  X(CUDA_ERROR_INVALID_IMAGE, 200)                    \
  X(CUDA_ERROR_INVALID_CONTEXT, 201)                  \
  X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209)                \
  X(CUDA_ERROR_INVALID_HANDLE, 400)                   \
  X(CUDA_ERROR_ILLEGAL_STATE, 401)                    \
  X(CUDA_ERROR_NOT_FOUND, 500)                        \
  X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)                  \
  X(CUDA_ERROR_MISALIGNED_ADDRESS, 716)               \
  X(CUDA_ERROR_LAUNCH_FAILED, 719)                    \
  X(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, 900)       \
  X(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, 901)

#define SUIRO_CUDA_CONSTANTS(X)                       \
  SUIRO_DRIVER_ERRORS(X)                              \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
  X(CU_STREAM_NON_BLOCKING, 1)                        \
  X(CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, 1)           \
  X(NVRTC_SUCCESS, 0)                                 \
  X(NVRTC_ERROR_OUT_OF_MEMORY, 1)                     \
  X(NVRTC_ERROR_INVALID_OPTION, 5)                    \
  X(NVRTC_ERROR_COMPILATION, 6)                       \
  X(CUDA_R_32F, 0)                                    \
  X(CUDA_R_64F, 1)                                    \
  X(CUDA_R_16BF, 14)                                  \
  X(CUBLAS_STATUS_SUCCESS, 0)                         \
  X(CUBLAS_STATUS_NOT_INITIALIZED, 1)                 \
  X(CUBLAS_STATUS_ALLOC_FAILED, 3)                    \
  X(CUBLAS_STATUS_INVALID_VALUE, 7)                   \
  X(CUBLAS_STATUS_EXECUTION_FAILED, 13)               \
  X(CUBLAS_STATUS_NOT_SUPPORTED, 15)                  \
  X(CUBLAS_OP_N, 0)                                   \
  X(CUBLAS_OP_T, 1)                                   \
  X(CUBLAS_COMPUTE_32F, 68)                           \
  X(CUBLAS_COMPUTE_64F, 70)                           \
  X(CUBLAS_COMPUTE_32F_FAST_TF32, 77)                 \
  X(CUBLAS_GEMM_DEFAULT, -1)

#define SUIRO_DRIVER_CALLS(X)                                                                  \
  X(cuInit, Status(unsigned flags))                                                            \
  X(cuDriverGetVersion, Status(int*))                                                          \
  X(cuGetErrorName, Status(Status, const char**))                                              \
  X(cuDeviceGetCount, Status(int*))                                                            \
  X(cuDeviceGet, Status(int* device, int ordinal))                                             \
  X(cuDeviceGetName, Status(char*, int size, int device))                                      \
  X(cuDeviceGetPCIBusId, Status(char*, int size, int device))                                  \
  X(cuDeviceGetAttribute, Status(int*, int attribute, int device))                             \
  X(cuDeviceTotalMem_v2, Status(std::size_t*, int device))                                     \
  X(cuDevicePrimaryCtxRetain, Status(Context*, int device))                                    \
  X(cuDevicePrimaryCtxRelease_v2, Status(int device))                                          \
  X(cuCtxSetCurrent, Status(Context))                                                          \
  X(cuMemAlloc_v2, Status(DevicePointer*, std::size_t))                                        \
  X(cuMemFree_v2, Status(DevicePointer))                                                       \
  X(cuMemAllocHost_v2, Status(void**, std::size_t))                                            \
  X(cuMemFreeHost, Status(void*))                                                              \
  X(cuMemcpyHtoDAsync_v2, Status(DevicePointer to, const void* from, std::size_t, Stream))     \
  X(cuMemcpyDtoHAsync_v2, Status(void* to, DevicePointer from, std::size_t, Stream))           \
  X(cuMemcpyDtoDAsync_v2, Status(DevicePointer to, DevicePointer from, std::size_t, Stream))   \
  X(cuStreamCreate, Status(Stream*, unsigned flags))                                           \
  X(cuStreamDestroy_v2, Status(Stream))                                                        \
  X(cuStreamSynchronize, Status(Stream))                                                       \
  X(cuStreamBeginCapture_v2, Status(Stream, int mode))                                         \
  X(cuStreamEndCapture, Status(Stream, Graph*))                                                \
  X(cuGraphInstantiateWithFlags, Status(GraphExec*, Graph, unsigned long long flags))          \
  X(cuGraphLaunch, Status(GraphExec, Stream))                                                  \
  X(cuGraphDestroy, Status(Graph))                                                             \
  X(cuGraphExecDestroy, Status(GraphExec))                                                     \
  X(cuModuleLoadData, Status(Module*, const void* image))                                      \
  X(cuModuleUnload, Status(Module))                                                            \
  X(cuModuleGetFunction, Status(Function*, Module, const char* name))                          \
  X(cuLaunchKernel, Status(Function, unsigned grid_x, unsigned grid_y, unsigned grid_z,        \
                           unsigned block_x, unsigned block_y, unsigned block_z,               \
                           unsigned shared_bytes, Stream, void** parameters, void** extra))

#define SUIRO_NVRTC_CALLS(X)                                                                   \
  X(nvrtcGetErrorString, const char*(Status))                                                  \
  X(nvrtcGetNumSupportedArchs, Status(int*))                                                   \
  X(nvrtcGetSupportedArchs, Status(int*))                                                      \
  X(nvrtcCreateProgram, Status(Program*, const char* text, const char* name, int header_count, \
                               const char* const* headers, const char* const* header_names))   \
  X(nvrtcDestroyProgram, Status(Program*))                                                     \
  X(nvrtcCompileProgram, Status(Program, int option_count, const char* const* options))        \
  X(nvrtcGetProgramLogSize, Status(Program, std::size_t*))                                     \
  X(nvrtcGetProgramLog, Status(Program, char*))                                                \
  X(nvrtcGetCUBINSize, Status(Program, std::size_t*))                                          \
  X(nvrtcGetCUBIN, Status(Program, char*))                                                     \
  X(nvrtcGetPTXSize, Status(Program, std::size_t*))                                            \
  X(nvrtcGetPTX, Status(Program, char*))

#define SUIRO_BLAS_CALLS(X)                                                                    \
  X(cublasGetStatusName, const char*(Status))                                                  \
  X(cublasCreate_v2, Status(BlasHandle*))                                                      \
  X(cublasDestroy_v2, Status(BlasHandle))                                                      \
  X(cublasSetStream_v2, Status(BlasHandle, Stream))                                            \
  X(cublasSetWorkspace_v2, Status(BlasHandle, void*, std::size_t))                             \
  X(cublasGemmEx,                                                                              \
    Status(BlasHandle, int a_operation, int b_operation, int m, int n, int k,                  \
           const void* alpha, const void* a, int a_type, int lda,                              \
           const void* b, int b_type, int ldb,                                                 \
           const void* beta, void* c, int c_type, int ldc, int compute_type, int algorithm))   \
  X(cublasGemmStridedBatchedEx,                                                                \
    Status(BlasHandle, int a_operation, int b_operation, int m, int n, int k,                  \
           const void* alpha, const void* a, int a_type, int lda, long long a_stride,          \
           const void* b, int b_type, int ldb, long long b_stride,                             \
           const void* beta, void* c, int c_type, int ldc, long long c_stride,                 \
           int batch, int compute_type, int algorithm))
// clang-format on

#define SUIRO_DEFINE_CONSTANT(name, value) inline constexpr int name = value;
SUIRO_CUDA_CONSTANTS(SUIRO_DEFINE_CONSTANT)

}  // namespace suiro::cuda

// What NVIDIA's driver, NVRTC and cuBLAS do on the calls that the plugin needs. Each line of output
// is one fact. contract.txt is what an H200 answered, and the stand-in must print it too.
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "library.h"

#define OK(call)               \
  if (const int code = (call)) \
  std::printf("FAILED with %d at line %d\n", code, __LINE__), std::exit(1)

namespace {

using namespace suiro::cuda;

std::filesystem::path newest(const std::string& stem) {
  const std::string sonames[] = {stem + ".so.13", stem + ".so.12"};
  return find_library(sonames).value();
}

const Driver driver("libcuda.so.1");
const Nvrtc nvrtc(newest("libnvrtc"));
const Blas cublas(newest("libcublas"));

using Floats = std::vector<float>;
Stream stream;
Module kernels;
const float kOne = 1, kZero = 0;

const char* const kKernels = R"(
extern "C" __global__ void add(float* x, float by, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] += by;
}
extern "C" __global__ void row_sums(float* y, const float* x, int n) {
  __shared__ float warps[8];
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += 256) sum += x[blockIdx.x * n + i];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int w = 1; w < 8; ++w) sum += warps[w];
    y[blockIdx.x] = sum;
  }
}
extern "C" __global__ void edges(float* x) {
  float nan = x[0], big = x[1], a = x[2];
  x[0] = fmaxf(nan, 0), x[1] = int(nan), x[2] = int(big) == 2147483647;
  x[3] = a * a - x[3], x[4] = x[4] * 0.5f > 0;
}
)";

void fact(const char* what, int code) {
  const char* name = nullptr;
  driver.cuGetErrorName(code, &name);
  std::printf("%s: %s\n", what, name);
}
void agree(const char* what, const Floats& got, const std::vector<double>& want, double within) {
  double error = 0, size = 0;
  for (std::size_t i = 0; i < want.size(); ++i)
    error += std::pow(got[i] - want[i], 2), size += want[i] * want[i];
  std::printf("%s: %s\n", what, std::sqrt(error / size) < within ? "agrees" : "DIFFERS");
}
Floats random_floats(std::size_t count) {
  static std::mt19937 bits;
  Floats values(count);
  for (float& value : values) value = float(bits()) / 2147483648.0F - 1;
  return values;
}
template <class T>
T* upload(const std::vector<T>& values) {
  DevicePointer there;
  OK(driver.cuMemAlloc_v2(&there, values.size() * sizeof(T)));
  OK(driver.cuMemcpyHtoDAsync_v2(there, values.data(), values.size() * sizeof(T), stream));
  return reinterpret_cast<T*>(there);
}
Floats download(const float* there, std::size_t count) {
  Floats values(count);
  OK(driver.cuMemcpyDtoHAsync_v2(values.data(), DevicePointer(there), count * sizeof(float),
                                 stream));
  OK(driver.cuStreamSynchronize(stream));
  return values;
}
template <class... Arguments>
Status launch(const char* name, unsigned x, unsigned y, unsigned threads, Arguments... arguments) {
  Function function;
  OK(driver.cuModuleGetFunction(&function, kernels, name));
  void* pointers[] = {&arguments...};
  return driver.cuLaunchKernel(function, x, y, 1, threads, 1, 1, 0, stream, pointers, nullptr);
}
/// Null if `record` did something that a graph cannot hold.
template <class Record>
GraphExec capture(const Record& record) {
  Graph graph;
  GraphExec ready = nullptr;
  OK(driver.cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
  record();
  if (driver.cuStreamEndCapture(stream, &graph) == CUDA_SUCCESS)
    OK(driver.cuGraphInstantiateWithFlags(&ready, graph, 0));
  return ready;
}

void start() {
  int device;
  Context context;
  DevicePointer unused;
  int major, minor;
  fact("allocating before cuInit", driver.cuMemAlloc_v2(&unused, 4));
  OK(driver.cuInit(0));
  OK(driver.cuDeviceGet(&device, 0));
  OK(driver.cuDevicePrimaryCtxRetain(&context, device));
  fact("allocating on a thread with no current context", driver.cuMemAlloc_v2(&unused, 4));
  OK(driver.cuCtxSetCurrent(context));
  OK(driver.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  OK(driver.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  OK(driver.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));

  Program program;
  const std::string architecture = "-arch=sm_" + std::to_string(major * 10 + minor);
  const char* options[] = {architecture.c_str(), "-std=c++20"};
  OK(nvrtc.nvrtcCreateProgram(&program, kKernels, "kernels.cu", 0, nullptr, nullptr));
  OK(nvrtc.nvrtcCompileProgram(program, 2, options));
  std::size_t size;
  OK(nvrtc.nvrtcGetCUBINSize(program, &size));
  std::string cubin(size, 0);
  OK(nvrtc.nvrtcGetCUBIN(program, cubin.data()));
  OK(driver.cuModuleLoadData(&kernels, cubin.data()));
}

void kernels_and_memory() {
  DevicePointer block;
  fact("allocating no bytes", driver.cuMemAlloc_v2(&block, 0));
  fact("allocating 1 TiB", driver.cuMemAlloc_v2(&block, std::size_t(1) << 40));
  fact("allocating after that", driver.cuMemAlloc_v2(&block, 100));
  std::printf("a block is aligned to 256 bytes: %d\n", block % 256 == 0);

  const Floats rows = random_floats(3 * 1001);
  std::vector<double> sums(3);
  for (std::size_t i = 0; i < rows.size(); ++i) sums[i / 1001] += rows[i];
  float *x = upload(rows), *y = upload(Floats(3));
  OK(launch("row_sums", 3, 1, 256, y, x, 1001));
  agree("sums by shuffles and shared memory", download(y, 3), sums, 1e-5);
  fact("launching no blocks", launch("add", 0, 1, 256, x, 1.0F, 0));
  fact("launching 1025 threads a block", launch("add", 1, 1, 1025, x, 1.0F, 0));
  fact("launching 65536 blocks along y", launch("add", 1, 65536, 32, x, 1.0F, 0));

  const float a = 1 + 0x1p-12F;
  float* e = upload(Floats{NAN, 1e20F, a, 1 + 0x1p-11F, 1e-39F});
  OK(launch("edges", 1, 1, 1, e));
  const Floats got = download(e, 5);
  std::printf("fmaxf(NaN, 0) is %g; int(NaN) is %g; int(1e20) saturates: %g\n", got[0], got[1],
              got[2]);
  std::printf("by default a * a - b is fused: %d; denormals are kept: %g\n", got[3] != 0, got[4]);

  Floats pageable(1000, 1);
  OK(driver.cuMemcpyHtoDAsync_v2(DevicePointer(x), pageable.data(), 4000, stream));
  pageable.assign(1000, 2);
  std::printf("pageable memory may be reused once its copy is queued: %d\n",
              download(x, 1000)[999] == 1);

  std::fflush(stdout);
  if (fork() == 0)
    fact("allocating in a forked child", driver.cuMemAlloc_v2(&block, 4)), std::fflush(stdout),
        _exit(0);
  wait(nullptr);
}

void graphs() {
  float *x = upload(Floats{0}), *pinned, by = 1;
  OK(driver.cuMemAllocHost_v2(reinterpret_cast<void**>(&pinned), 8));
  GraphExec step = capture([&] {
    OK(driver.cuMemcpyHtoDAsync_v2(DevicePointer(x), pinned, 4, stream));
    OK(launch("add", 1, 1, 32, x, by, 1));
    OK(driver.cuMemcpyDtoHAsync_v2(pinned + 1, DevicePointer(x), 4, stream));
  });
  std::printf("capturing runs nothing: %d\n", download(x, 1)[0] == 0);
  pinned[0] = 10, by = 5;
  OK(driver.cuGraphLaunch(step, stream));
  OK(driver.cuStreamSynchronize(stream));
  std::printf("a replay reads pinned memory anew, but keeps its kernels' arguments: %d\n",
              pinned[1] == 11);

  DevicePointer block;
  GraphExec spoilt =
      capture([&] { fact("allocating while capturing", driver.cuMemAlloc_v2(&block, 4)); });
  std::printf("that spoils the capture: %d\n", spoilt == nullptr);
  spoilt = capture([&] { fact("waiting while capturing", driver.cuStreamSynchronize(stream)); });
  std::printf("that spoils the capture: %d\n", spoilt == nullptr);
  fact("waiting after a spoilt capture", driver.cuStreamSynchronize(stream));
}

std::uint16_t to_bfloat(float& rest) {
  std::uint32_t bits;
  std::memcpy(&bits, &rest, 4);
  bits = (bits + 0x8000) & 0xFFFF0000;
  float part;
  std::memcpy(&part, &bits, 4);
  rest -= part;
  return bits >> 16;
}

void products() {
  BlasHandle blas;
  OK(cublas.cublasCreate_v2(&blas));
  OK(cublas.cublasSetStream_v2(blas, stream));
  OK(cublas.cublasSetWorkspace_v2(blas, upload(std::vector<char>(32 << 20)),
                                  32 << 20));  // After the stream, which resets it.
  const int batch = 2, m = 5, k = 7, n = 3;
  const Floats a = random_floats(batch * m * k), b = random_floats(batch * k * n);
  float *on_a = upload(a), *on_b = upload(b), *on_c = upload(Floats(batch * m * n, NAN));
  std::vector<double> want;
  for (const bool flip : {true, false}) {
    want.assign(batch * m * n, 0);
    for (int s = 0; s < batch; ++s)
      for (int i = 0; i < m; ++i)
        for (int j = 0; j < n; ++j)
          for (int p = 0; p < k; ++p)
            want[(s * m + i) * n + j] +=
                double(a[(s * m + i) * k + p]) * b[s * k * n + (flip ? j * k + p : p * n + j)];
    // cuBLAS is column-major, so a row-major C = A B is asked for with B first.
    GraphExec step = capture([&] {
      OK(cublas.cublasGemmStridedBatchedEx(blas, flip ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N, n,
                                           m, k, &kOne, on_b, CUDA_R_32F, flip ? k : n, k * n, on_a,
                                           CUDA_R_32F, k, m * k, &kZero, on_c, CUDA_R_32F, n, m * n,
                                           batch, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    });
    OK(driver.cuGraphLaunch(step, stream));
    agree(flip ? "captured batch of A B', over NaNs" : "captured batch of A B",
          download(on_c, want.size()), want, 1e-6);
  }

  // With each number split in two, one product of thrice the depth sums low x high, high x low and
  // high x high.
  std::vector<std::uint16_t> wide_a(m * 3 * k), wide_b(3 * k * n);
  for (int i = 0; i < m * k; ++i) {
    float rest = a[i];
    std::uint16_t* row = &wide_a[i / k * 3 * k + i % k];
    row[k] = row[2 * k] = to_bfloat(rest), row[0] = to_bfloat(rest);
  }
  for (int i = 0; i < k * n; ++i) {
    float rest = b[i];
    wide_b[i] = wide_b[2 * k * n + i] = to_bfloat(rest), wide_b[k * n + i] = to_bfloat(rest);
  }
  OK(cublas.cublasGemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, m, 3 * k, &kOne, upload(wide_b),
                         CUDA_R_16BF, n, upload(wide_a), CUDA_R_16BF, 3 * k, &kZero, on_c,
                         CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  want.resize(m * n);
  agree("A B from bfloat16 parts, into float32", download(on_c, m * n), want, 1e-5);
}

}  // namespace

int main() {
  start();
  kernels_and_memory();
  graphs();
  products();
  DevicePointer block;
  fact("launching a kernel on a null pointer",
       launch("add", 1, 1, 32, static_cast<float*>(nullptr), 1.0F, 1));
  fact("waiting for it", driver.cuStreamSynchronize(stream));
  fact("every call after that", driver.cuMemAlloc_v2(&block, 4));
}

// CUDA C++'s built-in names, for the host's compiler. It comes after kernel_abi.h.

extern "C" {
[[gnu::visibility("hidden")]] extern char __bss_start[], _end[];
[[gnu::visibility("protected")]] stand_in_abi::State stand_in_state = {
    {}, {}, {}, {}, nullptr, nullptr, __bss_start, _end};
}

#define __global__ inline __attribute__((always_inline))
#define __device__
#define __host__
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __restrict__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static
#define threadIdx (stand_in_state.thread)
#define blockIdx (stand_in_state.block)
#define blockDim (stand_in_state.block_size)
#define gridDim (stand_in_state.grid_size)

using size_t = unsigned long;

namespace stand_in_abi {

template <unsigned... Places>
struct Indices {};

template <auto Kernel, class Signature = decltype(Kernel)>
struct Entrance;

template <auto Kernel, class... Parameters>
struct Entrance<Kernel, void (*)(Parameters...)> {
  template <unsigned... Places>
  __forceinline__ static void call(void* const* parameters, Indices<Places...>) {
    Kernel(*static_cast<Parameters*>(parameters[Places])...);
  }
  static void run(void* const* parameters, unsigned begin, unsigned end) {
    while (end-- > begin) {
      stand_in_state.thread.x = end;
      call(parameters, Indices<__integer_pack(sizeof...(Parameters))...>());
    }
  }
  static constexpr Entry entry(unsigned most_threads = 1024, unsigned = 0) {
    static_assert((0 + ... + sizeof(Parameters)) <= 4096);
    return {run, most_threads, {sizeof(Parameters)...}};
  }
};

template <class T>
__forceinline__ T shuffle(T value, unsigned lane) {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8);
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  bits = stand_in_state.shuffle(bits, lane);
  __builtin_memcpy(&value, &bits, sizeof(T));
  return value;
}

}  // namespace stand_in_abi

__forceinline__ void __syncthreads() { stand_in_state.barrier(); }
__forceinline__ void __syncwarp(unsigned = ~0u) { stand_in_state.shuffle(0, 0); }

template <class T>
__forceinline__ auto __shfl_xor_sync(unsigned, T value, int lanes) {
  return stand_in_abi::shuffle(+value, (threadIdx.x ^ lanes) % 32);
}
template <class T>
__forceinline__ auto __shfl_sync(unsigned, T value, int lane) {
  return stand_in_abi::shuffle(+value, unsigned(lane) % 32);
}

// Only one thread runs at a time.
#define STAND_IN_ATOMIC(name, result)                     \
  template <class T, class U>                             \
  __forceinline__ T name(T* place, U operand) {           \
    const T old = *place, value = operand;                \
    *place = result;                                      \
    return old;                                           \
  }
STAND_IN_ATOMIC(atomicMin, value < old ? value : old)
STAND_IN_ATOMIC(atomicMax, value > old ? value : old)
STAND_IN_ATOMIC(atomicAdd, old + value)
template <class T, class U, class V>
__forceinline__ T atomicCAS(T* place, U expected, V value) {
  const T old = *place;
  if (old == T(expected)) *place = value;
  return old;
}

#define STAND_IN_CAST(name, To, From) \
  __forceinline__ To name(From x) { return __builtin_bit_cast(To, x); }
STAND_IN_CAST(__float_as_uint, unsigned, float)
STAND_IN_CAST(__float_as_int, int, float)
STAND_IN_CAST(__uint_as_float, float, unsigned)
STAND_IN_CAST(__int_as_float, float, int)
STAND_IN_CAST(__longlong_as_double, double, long long)
STAND_IN_CAST(__double_as_longlong, long long, double)

__forceinline__ unsigned __umulhi(unsigned x, unsigned y) { return 1ull * x * y >> 32; }
__forceinline__ unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return static_cast<unsigned __int128>(x) * y >> 64;
}

// Declared as the C library's own, which the compiler knows and which costs least to parse.
#define STAND_IN_MATH(name, floats, doubles, arguments) \
  extern "C" float name##f floats noexcept;             \
  extern "C" double name doubles noexcept;              \
  __forceinline__ float name floats { return name##f arguments; }
#define STAND_IN_1(name) STAND_IN_MATH(name, (float x), (double), (x))
#define STAND_IN_2(name) STAND_IN_MATH(name, (float x, float y), (double, double), (x, y))
STAND_IN_1(exp) STAND_IN_1(exp2) STAND_IN_1(expm1) STAND_IN_1(log) STAND_IN_1(log2)
STAND_IN_1(log1p) STAND_IN_1(sin) STAND_IN_1(cos) STAND_IN_1(tan) STAND_IN_1(asin) STAND_IN_1(acos)
STAND_IN_1(atan) STAND_IN_1(sinh) STAND_IN_1(cosh) STAND_IN_1(tanh) STAND_IN_1(asinh)
STAND_IN_1(acosh) STAND_IN_1(atanh) STAND_IN_1(erf) STAND_IN_1(erfc) STAND_IN_1(lgamma)
STAND_IN_1(sqrt) STAND_IN_1(floor) STAND_IN_1(ceil) STAND_IN_1(rint) STAND_IN_1(round)
STAND_IN_1(trunc) STAND_IN_1(fabs)
STAND_IN_2(atan2) STAND_IN_2(pow) STAND_IN_2(fmod) STAND_IN_2(copysign) STAND_IN_2(fmin)
STAND_IN_2(fmax)
STAND_IN_MATH(fma, (float x, float y, float z), (double, double, double), (x, y, z))

__forceinline__ float rsqrtf(float x) { return 1 / sqrtf(x); }
__forceinline__ float rsqrt(float x) { return rsqrtf(x); }
__forceinline__ double rsqrt(double x) { return 1 / sqrt(x); }

#define STAND_IN_TEST(name)                                          \
  __forceinline__ bool name(float x) { return __builtin_##name(x); } \
  __forceinline__ bool name(double x) { return __builtin_##name(x); }
STAND_IN_TEST(isnan) STAND_IN_TEST(isinf) STAND_IN_TEST(isfinite) STAND_IN_TEST(signbit)

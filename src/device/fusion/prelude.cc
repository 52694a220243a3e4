#include "device/fusion/expressions.h"

namespace suiro::device {

std::string_view prelude() {
  return R"cuda(
#define INLINE __device__ __forceinline__
typedef unsigned long long Word;
template <int kCount> struct Words { Word at[kCount]; };

template <class T> INLINE T from_word(Word word) { return (T)word; }
template <> INLINE float from_word<float>(Word word) { return __uint_as_float((unsigned)word); }
template <> INLINE double from_word<double>(Word word) { return __longlong_as_double((long long)word); }

// Arithmetic.

constexpr double kSeluScale = 1.0507009873554804934;
constexpr double kSeluScaleAlpha = 1.7580993408473768599;

INLINE unsigned wrapping(int x) { return x; }
INLINE Word wrapping(long long x) { return x; }
template <class T> INLINE T square(T x) { return x * x; }
template <class T> INLINE T quotient(T x, T y) {
  return y == 0 ? 0 : y == -1 ? (T)(0 - wrapping(x)) : x / y;
}
template <class T> INLINE T truncated_remainder(T x, T y) { return y == 0 || y == -1 ? 0 : x % y; }
INLINE float truncated_remainder(float x, float y) { return fmod(x, y); }
INLINE double truncated_remainder(double x, double y) { return fmod(x, y); }
template <class T> INLINE bool floors_lower(T rest, T y) { return rest != 0 && (rest < 0) != (y < 0); }
template <class T> INLINE T floored_remainder(T x, T y) {
  const T rest = truncated_remainder(x, y);
  return floors_lower(rest, y) ? rest + y : rest;
}
template <class T> INLINE T power(T x, T y) {
  return y == 2 ? x * x : y == 3 ? x * x * x : y == 1 ? x : y == (T)0.5 && x > 0 ? sqrt(x) : pow(x, y);
}

// Conversions.

// What does not fit becomes the least number, as on the CPU.
template <class T, class Real> INLINE T to_integer(Real x) {
  if (sizeof(T) == 8 || (T)-1 > 65535) {
    return (T)(fabs(x) < (Real)9223372036854775808.0 ? (long long)x : -9223372036854775807LL - 1);
  }
  return (T)(fabs(x) < (Real)2147483648.0 ? (int)x : -2147483647 - 1);
}
INLINE float from_half(unsigned short half) {
  const unsigned size = half & 0x7FFF;
  const unsigned bits = size < 0x400    ? __float_as_uint((float)size * 5.9604644775390625e-8f)
                        : size < 0x7C00 ? (size << 13) + 0x38000000
                                        : size << 13 | 0x7F800000;
  return __uint_as_float(bits | (half & 0x8000u) << 16);
}
INLINE unsigned short to_half(float x) {
  const unsigned size = __float_as_uint(x) & 0x7FFFFFFF;
  const unsigned half = size > 0x7F800000    ? 0x7E00
                        : size >= 0x477FF000 ? 0x7C00
                        : size < 0x38800000  ? (unsigned)rint(fabs(x) * 16777216.0f)
                                             : (size - 0x38000000 + 0xFFF + (size >> 13 & 1)) >> 13;
  return half | (__float_as_uint(x) >> 16 & 0x8000);
}
// A finite number stays finite.
INLINE unsigned short to_bfloat(float x) {
  const unsigned bits = __float_as_uint(x);
  if (x != x) return 0x7FC0;
  return ((bits & 0x7FFFFFFF) >= 0x7F7F0000 ? bits : bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}
// One of the three parts that stand for a float in a product: 0 is what rounding leaves over, and 1
// and 2 are the rounded number. Only parts 2 meet each other, so only they may be infinite.
INLINE unsigned short bfloat_part(float x, int part) {
  const unsigned short high = to_bfloat(x);
  if (part == 2) return high;
  if (!isfinite(x)) return 0;
  return part == 1 ? high : to_bfloat(x - __uint_as_float((unsigned)high << 16));
}
INLINE float tensor_float_part(float x, int part) {
  const unsigned bits = __float_as_uint(x);
  if (!isfinite(x)) return part == 2 ? x : 0;
  const float high = __uint_as_float(((bits & 0x7FFFFFFF) >= 0x7F7FE000 ? bits : bits + 0x1000) & 0xFFFFE000);
  return part == 0 ? x - high : high;
}

// Random numbers, from the words that the CPU uses for them.

struct Block { unsigned a, b, c, d; };
INLINE Block philox(Word key, Word stream, Word position) {
  Block x = {(unsigned)position, (unsigned)(position >> 32), (unsigned)stream, (unsigned)(stream >> 32)};
  unsigned low = (unsigned)key, high = (unsigned)(key >> 32);
#pragma unroll
  for (int i = 0; i < 10; ++i, low += 0x9E3779B9u, high += 0xBB67AE85u) {
    x = {__umulhi(0xCD9E8D57u, x.c) ^ x.b ^ low, 0xCD9E8D57u * x.c,
         __umulhi(0xD2511F53u, x.a) ^ x.d ^ high, 0xD2511F53u * x.a};
  }
  return x;
}
INLINE unsigned word_of(Block x, int i) { return i == 0 ? x.a : i == 1 ? x.b : i == 2 ? x.c : x.d; }
template <class T> INLINE T fraction(Block x, int i) {
  if (sizeof(T) == 4) return (T)(word_of(x, i) & 0x7FFFFF) * (T)1.1920928955078125e-7;
  return (T)((Word)(word_of(x, 2 * i) & 0xFFFFF) << 32 | word_of(x, 2 * i + 1)) * (T)2.220446049250313e-16;
}
template <class T> INLINE T normal(Block x, int i) {
  const T first = fraction<T>(x, i & ~1);
  const T angle = (T)(6.283185307179586 * fraction<T>(x, i | 1));
  return (i & 1 ? cos(angle) : sin(angle)) * sqrt(-2 * log(first < (T)1e-7 ? (T)1e-7 : first));
}
template <class T> INLINE T draw_uniform(Word key, Word stream, Word start, Word i) {
  constexpr int kEach = 16 / sizeof(T);
  return fraction<T>(philox(key, stream, start + i / kEach), i % kEach);
}
INLINE float draw_uniform_half(Word key, Word stream, Word start, Word i) {
  return (float)(word_of(philox(key, stream, start + i / 4), i % 4) & 0x3FF) * 0.0009765625f;
}
template <class T> INLINE T draw_normal(Word key, Word stream, Word start, Word i) {
  constexpr int kEach = 16 / sizeof(T);
  return normal<T>(philox(key, stream, start + i / kEach), i % kEach);
}
template <class T> INLINE T draw_truncated_normal(Word key, Word stream, Word start, Word i) {
  constexpr int kEach = 16 / sizeof(T);
  int to_pass = i % kEach;
  for (Word position = start + i / kEach * (kEach * 64);; ++position) {
    const Block x = philox(key, stream, position);
    for (int k = 0; k < kEach; ++k) {
      const T value = normal<T>(x, k);
      if (fabs(value) < 2 && to_pass-- == 0) return value;
    }
  }
}

// Threads working together.

constexpr Word kNoFailure = ~0ull;
INLINE void report(Word* first, Word* own, Word check, Word position, long long value) {
  const int fitted = value > 2147483647 ? 2147483647 : value < -2147483647 ? -2147483647 : (int)value;
  atomicMin(first, check);
  atomicMin(own, position << 32 | (unsigned)fitted);
}

// Gives all of a row's lanes the fold of their values, in a fixed order.
template <int kLanes, class T, class Fold> INLINE T fold_neighbours(T x, Fold fold) {
#pragma unroll
  for (int gap = (kLanes < 32 ? kLanes : 32) / 2; gap > 0; gap /= 2) {
    x = fold(x, __shfl_xor_sync(~0u, x, gap));
  }
  if constexpr (kLanes > 32) {
    __shared__ T warps[8];
    __syncthreads();
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = x;
    __syncthreads();
    const int first = threadIdx.x / kLanes * (kLanes / 32);
    x = warps[first];
    for (int i = 1; i < kLanes / 32; ++i) x = fold(x, warps[first + i]);
  }
  return x;
}
template <int kLanes, class T, class Fold> INLINE T fold_strided(T x, Fold fold) {
  constexpr int kRows = 256 / kLanes;
  __shared__ T values[256];
  __syncthreads();
  values[threadIdx.x] = x;
  __syncthreads();
  x = values[threadIdx.x % kRows];
  for (int i = 1; i < kLanes; ++i) x = fold(x, values[i * kRows + threadIdx.x % kRows]);
  return x;
}

// The end of the run of equal names that starts at `first`.
template <class Name, class Index> INLINE Index end_of_run(const Name* names, Index first, Index count) {
  Index inside = first, outside = first + 1;
  if (outside < count && names[outside] == names[first]) outside = count;
  while (outside - inside > 1) {
    const Index middle = inside + (outside - inside) / 2;
    if (names[middle] == names[first]) inside = middle; else outside = middle;
  }
  return outside;
}
)cuda";
}

}  // namespace suiro::device

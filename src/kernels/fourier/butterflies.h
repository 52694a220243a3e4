// The vector code of Fourier transforms. Each lane of a vector belongs to another line, so that no
// step needs a shuffle. A *point* is a vector of real parts followed by one of imaginary parts.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace suiro::kernels {

/// The greatest prime that a length may have as a factor.
inline constexpr int kMaxRadix = 61;

/// Decimation in frequency, in place.
template <class T>
struct Butterflies {
  /// Splits a run of `radix * span` points into `radix` runs.
  struct Stage {
    int radix;
    std::int64_t span;
    std::vector<std::complex<T>> twiddles;  ///< `radix - 1` for each place in a span.
    std::vector<std::complex<T>> roots;     ///< Of unity, of the order `radix`.
  };

  std::int64_t length = 1;
  std::vector<Stage> stages;
  std::vector<std::int32_t> places;  ///< Where each frequency ends up.
  /// For a real line of twice the length: its roots of unity, up to a quarter turn. Plans of every
  /// method have these.
  std::vector<std::complex<T>> half_roots;
};

/// As many lines as a vector has lanes, or fewer.
template <class T>
struct LineGroup {
  T* data;
  std::int64_t count;
  std::int64_t
      stride;  ///< In reals, from a line's element to its next. The lines are side by side.
};

template <class T>
struct FourierKernels {
  std::int64_t lanes;

  void (*transform)(const Butterflies<T>& plan, T* points);
  /// Puts a transform's result in order. Read backwards and scaled, it is the inverse.
  void (*arrange)(const Butterflies<T>& plan, const T* points, bool is_backwards, T scale, T* out);
  /// From the transform of a real line's pairs to that of the line, which has one point more.
  void (*split_real)(const Butterflies<T>& plan, const T* points, T* out);
  /// The other way, to twice the pairs' frequencies, in order and in place.
  void (*join_real)(const Butterflies<T>& plan, T* points);

  void (*load_columns)(const LineGroup<const T>& lines, std::int64_t length, T* points);
  void (*store_columns)(const T* points, std::int64_t length, const LineGroup<T>& lines);
  /// out = x * y, for spans of complex numbers. `out` may be `x`.
  void (*multiply)(const T* x, const T* y, std::int64_t count, T* out);
  /// Multiplies every lane of point i by `factors[i]`.
  void (*scale_points)(T* points, const std::complex<T>* factors, std::int64_t count);
  /// Multiplies points by `factors`, or by their conjugates.
  void (*multiply_points)(T* points, const T* factors, bool conjugates, std::int64_t count);
};

/// Those for this processor.
template <class T>
const FourierKernels<T>& fourier_kernels();
template <>
const FourierKernels<float>& fourier_kernels();
template <>
const FourierKernels<double>& fourier_kernels();

}  // namespace suiro::kernels

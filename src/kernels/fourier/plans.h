// The method for a length, and its tables. The most recent are kept.
#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/fourier/butterflies.h"
#include "suiro/tensor.h"

namespace suiro::kernels {

/// The points of a longer line would not fit in the second-level cache.
inline constexpr std::int64_t kMaxDirectLength = 2048;

template <class T>
struct FourierPlan {
  enum class Method : std::uint8_t {
    kDirect,
    /// A line too long for the cache is a matrix, of which the columns and then the rows are
    /// transformed.
    kSplit,
    /// A length with a great prime factor is a convolution with a chirp (Bluestein, 1970).
    kChirp,
  };

  static std::shared_ptr<const FourierPlan> of(std::int64_t length);

  std::int64_t length = 0;
  std::int64_t lanes = 0;
  Method method = Method::kDirect;
  Butterflies<T> butterflies;

  /// The lengths of a split line's columns and rows. The points between the two steps are turned by
  /// `twiddles`, which holds a group of columns at a time.
  std::int64_t height = 0;
  std::int64_t width = 0;
  Tensor twiddles;

  std::vector<std::complex<T>> chirp;
  std::vector<std::complex<T>> filter;  ///< The transform of the padded chirp's conjugate.
};

extern template struct FourierPlan<float>;
extern template struct FourierPlan<double>;

/// The roots of unity of one order, clockwise, from two short tables.
class UnitRoots {
 public:
  explicit UnitRoots(std::int64_t order);

  /// `turn` is less than the order.
  std::complex<double> operator[](std::int64_t turn) const {
    const std::complex<long double> x = coarse_[turn >> shift_];
    const std::complex<long double> y = fine_[turn & ((std::int64_t{1} << shift_) - 1)];
    return {static_cast<double>(x.real() * y.real() - x.imag() * y.imag()),
            static_cast<double>(x.real() * y.imag() + x.imag() * y.real())};
  }

 private:
  int shift_;
  std::vector<std::complex<long double>> coarse_;
  std::vector<std::complex<long double>> fine_;
};

}  // namespace suiro::kernels

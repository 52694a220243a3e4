#include "kernels/fourier.h"

#include <bit>
#include <numbers>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "core/parallel.h"

namespace suiro::kernels {
namespace {

using std::int64_t;
using Line = std::vector<std::complex<double>>;

/// Eigen's time grows with a length's prime factors.
bool has_large_factor(int64_t length) {
  for (int64_t factor = 2; factor < 32; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length > 1;
}

/// The forward transform of one length. An awkward length is done as a convolution with a chirp
/// (Bluestein, 1970).
class Transform {
 public:
  explicit Transform(int64_t length) : length_(length) {
    if (!has_large_factor(length)) return;
    const std::size_t padded = std::bit_ceil<std::size_t>(2 * length);
    Line filter(padded);
    for (int64_t i = 0; i < length; ++i) {
      const double turns = static_cast<double>(i * i % (2 * length)) / static_cast<double>(length);
      chirp_.push_back(std::polar(1.0, -std::numbers::pi * turns));
      filter[i] = filter[(padded - i) % padded] = std::conj(chirp_[i]);
    }
    fft_.fwd(filter_, filter);
  }

  void apply(Line& line) {
    if (chirp_.empty()) {
      fft_.fwd(spectrum_, line);
      return line.swap(spectrum_);
    }
    for (int64_t i = 0; i < length_; ++i) line[i] *= chirp_[i];
    line.resize(filter_.size());
    fft_.fwd(spectrum_, line);
    for (std::size_t i = 0; i < filter_.size(); ++i) spectrum_[i] *= filter_[i];
    fft_.inv(line, spectrum_);
    line.resize(length_);
    for (int64_t i = 0; i < length_; ++i) line[i] *= chirp_[i];
  }

 private:
  int64_t length_;
  Eigen::FFT<double> fft_;
  Line chirp_;
  Line filter_;
  Line spectrum_;
};

}  // namespace

void fourier_transform(std::complex<double>* data, int64_t outer, int64_t length, int64_t inner,
                       bool inverse) {
  if (length <= 1) return;
  const auto size = static_cast<double>(length);
  parallel_for(outer * inner, 15 * size, [&](int64_t first, int64_t last) {
    Transform transform(length);
    Line line(length);
    for (int64_t number = first; number < last; ++number) {
      std::complex<double>* start = data + number / inner * length * inner + number % inner;
      for (int64_t i = 0; i < length; ++i) {
        line[i] = inverse ? std::conj(start[i * inner]) : start[i * inner];
      }
      transform.apply(line);
      for (int64_t i = 0; i < length; ++i) {
        start[i * inner] = inverse ? std::conj(line[i]) / size : line[i];
      }
    }
  });
}

}  // namespace suiro::kernels

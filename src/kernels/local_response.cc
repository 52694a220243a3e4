#include "kernels/local_response.h"

#include <algorithm>

#include "core/memory.h"
#include "core/parallel.h"
#include "kernels/elementwise.h"

namespace suiro::kernels {
namespace {

using std::int64_t;
using enum Elementwise;

/// Works on a block of pixels that stays in the first-level cache, by whole-block operations.
template <class T>
class Block {
 public:
  Block(const LocalResponse& problem, int64_t max_pixels)
      : p_(problem),
        radius_(std::min(p_.radius, p_.depth - 1)),
        step_(p_.depth + radius_),
        spaced_(max_pixels * step_ + 2 * radius_),
        sums_(max_pixels * step_),
        bases_(max_pixels * p_.depth) {
    std::fill_n(spaced_.data(), max_pixels * step_ + 2 * radius_, T(0));
  }

  void compute(int64_t pixels, const T* in, const T* grad, T* out) {
    pixels_ = pixels;
    T* bases = bases_.data();
    apply(kMul, in, in, bases);
    sum_windows(bases);
    apply(kMul, bases, T{p_.alpha}, bases);
    apply(kAdd, bases, T{p_.bias}, bases);
    set_scales(bases, out);
    apply(kMul, out, grad == nullptr ? in : grad, out);
    if (grad == nullptr) return;
    T* terms = bases;
    apply(kDiv, out, bases, terms);
    apply(kMul, terms, in, terms);
    sum_windows(terms);
    apply(kMul, terms, in, terms);
    apply(kMul, terms, 2 * T{p_.alpha} * T{p_.beta}, terms);
    apply(kSub, out, terms, out);
  }

 private:
  static SpanFunction function(Elementwise f) { return span_kernel(f, dtype_of<T>()).function; }

  void apply(Elementwise f, const T* x, const T* y, T* out) const {
    function(f)(x, y, out, pixels_ * p_.depth, Scalars::kNeither);
  }
  void apply(Elementwise f, const T* x, T y, T* out) const {
    function(f)(x, &y, out, pixels_ * p_.depth, Scalars::kY);
  }

  /// Square roots cost far less than a power.
  void set_scales(const T* bases, T* out) {
    if (p_.beta != 0.5F && p_.beta != 0.75F) return apply(kPow, bases, -T{p_.beta}, out);
    apply(kRsqrt, bases, bases, out);
    if (p_.beta == 0.5F) return;
    apply(kSqrt, out, out, sums_.data());
    apply(kMul, out, sums_.data(), out);
  }

  /// With zeros between the pixels, a window's sum is one of shifted copies of the whole block.
  void sum_windows(T* values) {
    for (int64_t i = 0; i < pixels_; ++i) {
      std::copy_n(values + i * p_.depth, p_.depth, spaced_.data() + radius_ + i * step_);
    }
    const SpanFunction add = function(kAdd);
    const T* sums = spaced_.data();
    for (int64_t shift = 1; shift <= 2 * radius_; ++shift, sums = sums_.data()) {
      add(sums, spaced_.data() + shift, sums_.data(), pixels_ * step_, Scalars::kNeither);
    }
    for (int64_t i = 0; i < pixels_; ++i) {
      std::copy_n(sums + i * step_, p_.depth, values + i * p_.depth);
    }
  }

  const LocalResponse& p_;
  int64_t radius_;
  int64_t step_;
  int64_t pixels_ = 0;
  Scratch<T> spaced_;
  Scratch<T> sums_;
  Scratch<T> bases_;
};

}  // namespace

template <class T>
void normalize_response(const LocalResponse& p, const T* in, const T* grad, T* out) {
  constexpr int64_t kBlockElements = 1024;
  const int64_t most = std::max<int64_t>(1, kBlockElements / p.depth);
  parallel_for(p.pixels, 1.5 * static_cast<double>(p.depth), [&](int64_t first, int64_t last) {
    Block<T> block(p, most);
    for (; first < last; first += most) {
      const int64_t at = first * p.depth;
      block.compute(std::min(most, last - first), in + at, grad == nullptr ? nullptr : grad + at,
                    out + at);
    }
  });
}

template void normalize_response(const LocalResponse&, const float*, const float*, float*);
template void normalize_response(const LocalResponse&, const double*, const double*, double*);

}  // namespace suiro::kernels

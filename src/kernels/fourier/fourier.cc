#include "kernels/fourier/fourier.h"

#include <algorithm>
#include <cstring>

#include "core/parallel.h"
#include "kernels/fourier/plans.h"
#include "kernels/gemm.h"
#include "kernels/interval.h"
#include "kernels/strided_copy.h"
#include "kernels/workspace.h"
#include "kernels/wrapping.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

template <class T>
const T* reals(const std::complex<T>* numbers) {
  return reinterpret_cast<const T*>(numbers);
}
template <class T>
T* reals(std::complex<T>* numbers) {
  return reinterpret_cast<T*>(numbers);
}

/// One thread's working space for a group of short lines, one in each lane.
template <class T>
class Lanes {
 public:
  explicit Lanes(const Butterflies<T>& plan)
      : plan_(plan), space_(4 * (plan.length + 1) * kernels.lanes) {
    points = space_.data();
    result = points + 2 * (plan.length + 1) * kernels.lanes;
  }

  /// Takes `size` reals from each row, with zeros beyond its `width`.
  void load_rows(const T* rows, int64_t count, int64_t width, int64_t size) {
    const int64_t taken = std::min(width, size);
    const int64_t first_zero = count < kernels.lanes ? 0 : taken;
    std::fill(points + first_zero * kernels.lanes, points + size * kernels.lanes, T(0));
    transpose_matrix(rows, width, count, taken, points, kernels.lanes);
  }
  void store_rows(T* rows, int64_t count, int64_t width) const {
    transpose_matrix(result, kernels.lanes, width, count, rows, width);
  }
  /// From `points` to `result`.
  void transform(bool is_inverse, double scale = 1) {
    kernels.transform(plan_, points);
    kernels.arrange(plan_, points, is_inverse,
                    static_cast<T>(is_inverse ? scale / static_cast<double>(plan_.length) : 1),
                    result);
  }

  const FourierKernels<T>& kernels = fourier_kernels<T>();
  T* points;
  T* result;

 private:
  const Butterflies<T>& plan_;
  Workspace<T> space_;
};

/// Calls `body(lanes, block, first, count)` on the groups of each of `blocks` sets of lines.
template <class T, class Body>
void for_each_group(const FourierPlan<T>& plan, int64_t blocks, int64_t lines, const Body& body) {
  const int64_t groups = ceil_div(lines, plan.lanes);
  parallel_for(blocks * groups, 20 + 6 * static_cast<double>(plan.length),
               [&](int64_t begin, int64_t end) {
                 Lanes<T> lanes(plan.butterflies);
                 for (int64_t i = begin; i < end; ++i) {
                   const int64_t first = i % groups * plan.lanes;
                   body(lanes, i / groups, first, std::min(plan.lanes, lines - first));
                 }
               });
}

template <class T>
void transform_short(const FourierPlan<T>& plan, const T* in, int64_t outer, int64_t inner,
                     bool is_inverse, T* out) {
  const int64_t size = 2 * plan.length;
  if (inner == 1) {
    return for_each_group(plan, 1, outer,
                          [&](Lanes<T>& lanes, int64_t, int64_t first, int64_t count) {
                            lanes.load_rows(in + first * size, count, size, size);
                            lanes.transform(is_inverse);
                            lanes.store_rows(out + first * size, count, size);
                          });
  }
  for_each_group(
      plan, outer, inner, [&](Lanes<T>& lanes, int64_t block, int64_t first, int64_t count) {
        const int64_t at = block * size * inner + 2 * first;
        lanes.kernels.load_columns({in + at, count, 2 * inner}, plan.length, lanes.points);
        lanes.transform(is_inverse);
        lanes.kernels.store_columns(lanes.result, plan.length, {out + at, count, 2 * inner});
      });
}

/// Calls `body(first, count)` on blocks of rows that suit a cache. Each thread takes its own,
/// unless a row is so long that the threads had better share it.
template <class Body>
void for_blocks_of_rows(int64_t rows, int64_t length, const Body& body) {
  const int64_t block = length <= kMaxDirectLength ? 16 : 1;
  const double nanos =
      rows < 4 * int64_t{thread_count()} && block == 1 ? 0 : static_cast<double>(block * length);
  parallel_for(ceil_div(rows, block), nanos, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) body(i * block, std::min(block, rows - i * block));
  });
}

template <class T>
void transform_split(const FourierPlan<T>& plan, const std::complex<T>* in, int64_t rows,
                     bool is_inverse, std::complex<T>* out) {
  const int64_t height = plan.height;
  const int64_t width = plan.width;
  const auto down = FourierPlan<T>::of(height);
  const T* twiddles = plan.twiddles.template data<T>();
  for_blocks_of_rows(rows, plan.length, [&](int64_t row, int64_t) {
    // Row j of `turned` is the transform of column j.
    const Scratch<std::complex<T>> turned(plan.length);
    const std::complex<T>* line = in + row * plan.length;
    for_each_group(*down, 1, width, [&](Lanes<T>& lanes, int64_t, int64_t first, int64_t count) {
      lanes.kernels.load_columns({reals(line + first), count, 2 * width}, height, lanes.points);
      lanes.transform(is_inverse);
      lanes.kernels.multiply_points(lanes.result, twiddles + 2 * first * height, is_inverse,
                                    height);
      lanes.store_rows(reals(turned.data() + first * height), count, 2 * height);
    });
    fourier_transform(turned.data(), 1, width, height, is_inverse, out + row * plan.length);
  });
}

/// Stays in the lanes from start to finish. The inverse is the transform, read backwards.
template <class T>
void transform_short_by_chirp(const FourierPlan<T>& plan, const FourierPlan<T>& padded, const T* in,
                              int64_t rows, bool is_inverse, T* out) {
  const int64_t length = plan.length;
  const int64_t size = 2 * length;
  for_each_group(padded, 1, rows, [&](Lanes<T>& lanes, int64_t, int64_t first, int64_t count) {
    const FourierKernels<T>& kernels = lanes.kernels;
    lanes.load_rows(in + first * size, count, size, 2 * padded.length);
    kernels.scale_points(lanes.points, plan.chirp.data(), length);
    lanes.transform(false);
    kernels.scale_points(lanes.result, plan.filter.data(), padded.length);
    std::swap(lanes.points, lanes.result);
    lanes.transform(true, is_inverse ? 1 / static_cast<double>(length) : 1);
    kernels.scale_points(lanes.result, plan.chirp.data(), length);
    const int64_t point = 2 * kernels.lanes;
    for (int64_t k = 1; is_inverse && 2 * k < length; ++k) {
      std::swap_ranges(lanes.result + k * point, lanes.result + (k + 1) * point,
                       lanes.result + (length - k) * point);
    }
    lanes.store_rows(out + first * size, count, size);
  });
}

template <class T>
void transform_by_chirp(const FourierPlan<T>& plan, const std::complex<T>* in, int64_t rows,
                        bool is_inverse, std::complex<T>* out) {
  const int64_t length = plan.length;
  const int64_t padded = std::ssize(plan.filter);
  if (const auto inner = FourierPlan<T>::of(padded);
      inner->method == FourierPlan<T>::Method::kDirect) {
    return transform_short_by_chirp(plan, *inner, reals(in), rows, is_inverse, reals(out));
  }
  const auto multiply = fourier_kernels<T>().multiply;
  for_blocks_of_rows(rows, padded, [&](int64_t row, int64_t) {
    const Scratch<std::complex<T>> space(padded);
    std::complex<T>* line = space.data();
    std::complex<T>* result = out + row * length;
    multiply(reals(in + row * length), reals(plan.chirp.data()), length, reals(line));
    std::fill(line + length, line + padded, T(0));
    fourier_transform(line, 1, padded, 1, false, line);
    multiply(reals(line), reals(plan.filter.data()), padded, reals(line));
    fourier_transform(line, 1, padded, 1, true, line);
    multiply(reals(line), reals(plan.chirp.data()), length, reals(result));
    if (!is_inverse) return;
    std::reverse(result + 1, result + length);
    const T scale = 1 / static_cast<T>(length);
    for (int64_t k = 0; k < length; ++k) result[k] *= scale;
  });
}

template <class T>
void transpose_complex(const std::complex<T>* in, int64_t rows, int64_t columns,
                       std::complex<T>* out) {
  StridedCopy().wrap(rows, columns, 1).wrap(columns, 1, rows).run(in, out, sizeof *in);
}

/// What split_real() and join_real() do to a group, for one line and in place. Both ways it is
/// left scaled as the transform is.
template <class T>
void untangle_pairs(const FourierPlan<T>& plan, bool is_inverse, std::complex<T>* line) {
  const int64_t length = plan.length;
  const T first = line[0].real();
  const T second = is_inverse ? line[length].real() : line[0].imag();
  line[0] = is_inverse ? std::complex<T>(first + second, first - second) / T(2) : first + second;
  line[length] = first - second;
  const std::complex<T>* roots = plan.butterflies.half_roots.data();
  const T sign = is_inverse ? -1 : 1;
  parallel_for(length / 2, 3, [&, line, roots, sign, length](int64_t begin, int64_t end) {
    for (int64_t k = begin + 1; k <= end; ++k) {
      const std::complex<T> x = line[k] * T(0.5);
      const std::complex<T> y = std::conj(line[length - k]) * T(0.5);
      const std::complex<T> odd = wrapping_mul(x - y, {roots[k].imag(), -sign * roots[k].real()});
      line[length - k] = std::conj(x + y - odd);
      line[k] = x + y + odd;
    }
  });
}

/// Copies `size` numbers of a row, with zeros beyond its `width`.
template <class From, class To>
void copy_fitted(const From* row, int64_t width, int64_t size, To* out) {
  const int64_t taken = std::min(width, size);
  std::fill_n(std::copy_n(row, taken, out), size - taken, To(0));
}

}  // namespace

template <class T>
void fourier_transform(const std::complex<T>* in, int64_t outer, int64_t length, int64_t inner,
                       bool is_inverse, std::complex<T>* out) {
  using Method = typename FourierPlan<T>::Method;
  const auto plan = FourierPlan<T>::of(length);
  if (plan->method == Method::kDirect) {
    return transform_short(*plan, reals(in), outer, inner, is_inverse, reals(out));
  }
  const auto transform =
      plan->method == Method::kSplit ? transform_split<T> : transform_by_chirp<T>;
  if (inner == 1) return transform(*plan, in, outer, is_inverse, out);
  for_blocks_of_rows(outer, length * inner, [&](int64_t first, int64_t count) {
    const Scratch<std::complex<T>> rows(length * inner);
    for (int64_t i = first; i < first + count; ++i) {
      transpose_complex(in + i * length * inner, length, inner, rows.data());
      transform(*plan, rows.data(), inner, is_inverse, rows.data());
      transpose_complex(rows.data(), inner, length, out + i * length * inner);
    }
  });
}

// A real line of even length is transformed as a complex line of its pairs.
template <class T>
void real_fourier_transform(const T* in, int64_t rows, int64_t width, int64_t length,
                            std::complex<T>* out) {
  const int64_t bins = length / 2 + 1;
  if (length % 2 != 0) {
    return for_blocks_of_rows(rows, length, [&](int64_t first, int64_t count) {
      const Scratch<std::complex<T>> lines(count * length);
      for (int64_t i = 0; i < count; ++i) {
        copy_fitted(in + (first + i) * width, width, length, &lines[i * length]);
      }
      fourier_transform(lines.data(), count, length, 1, false, lines.data());
      for (int64_t i = 0; i < count; ++i) {
        lines[i * length].imag(0);
        std::copy_n(&lines[i * length], bins, out + (first + i) * bins);
      }
    });
  }
  const auto plan = FourierPlan<T>::of(length / 2);
  if (plan->method == FourierPlan<T>::Method::kDirect) {
    return for_each_group(*plan, 1, rows,
                          [&](Lanes<T>& lanes, int64_t, int64_t first, int64_t count) {
                            lanes.load_rows(in + first * width, count, width, length);
                            lanes.kernels.transform(plan->butterflies, lanes.points);
                            lanes.kernels.split_real(plan->butterflies, lanes.points, lanes.result);
                            lanes.store_rows(reals(out + first * bins), count, 2 * bins);
                          });
  }
  for_blocks_of_rows(rows, length, [&](int64_t first, int64_t count) {
    // The pairs' transforms are left close together, and then spread out from the last.
    std::complex<T>* lines = out + first * bins;
    const T* pairs = in + first * width;
    if (width != length) {
      for (int64_t i = 0; i < count; ++i) {
        copy_fitted(pairs + i * width, width, length, reals(lines) + i * length);
      }
      pairs = reals(lines);
    }
    fourier_transform(reinterpret_cast<const std::complex<T>*>(pairs), count, length / 2, 1, false,
                      lines);
    for (int64_t i = count - 1; i >= 0; --i) {
      if (i > 0) std::memmove(lines + i * bins, lines + i * (bins - 1), length * sizeof(T));
      untangle_pairs(*plan, false, lines + i * bins);
    }
  });
}

template <class T>
void inverse_real_fourier_transform(const std::complex<T>* in, int64_t rows, int64_t width,
                                    int64_t length, T* out) {
  const int64_t bins = length / 2 + 1;
  if (length % 2 != 0) {
    return for_blocks_of_rows(rows, length, [&](int64_t first, int64_t count) {
      const Scratch<std::complex<T>> lines(count * length);
      for (int64_t i = 0; i < count; ++i) {
        std::complex<T>* line = &lines[i * length];
        copy_fitted(in + (first + i) * width, width, bins, line);
        line[0].imag(0);
        for (int64_t k = bins; k < length; ++k) line[k] = std::conj(line[length - k]);
      }
      fourier_transform(lines.data(), count, length, 1, true, lines.data());
      for (int64_t i = 0; i < count * length; ++i) out[first * length + i] = lines[i].real();
    });
  }
  const auto plan = FourierPlan<T>::of(length / 2);
  if (plan->method == FourierPlan<T>::Method::kDirect) {
    return for_each_group(*plan, 1, rows,
                          [&](Lanes<T>& lanes, int64_t, int64_t first, int64_t count) {
                            lanes.load_rows(reals(in + first * width), count, 2 * width, 2 * bins);
                            lanes.kernels.join_real(plan->butterflies, lanes.points);
                            lanes.transform(true, 0.5);
                            lanes.store_rows(out + first * length, count, length);
                          });
  }
  for_blocks_of_rows(rows, length, [&](int64_t first, int64_t count) {
    const Scratch<std::complex<T>> lines(count * bins);
    for (int64_t i = 0; i < count; ++i) {
      std::complex<T>* line = &lines[i * (bins - 1)];
      copy_fitted(in + (first + i) * width, width, bins, line);
      untangle_pairs(*plan, true, line);
    }
    fourier_transform(lines.data(), count, length / 2, 1, true,
                      reinterpret_cast<std::complex<T>*>(out + first * length));
  });
}

#define SUIRO_INSTANTIATE(T)                                                                      \
  template void fourier_transform(const std::complex<T>*, int64_t, int64_t, int64_t, bool,        \
                                  std::complex<T>*);                                              \
  template void real_fourier_transform(const T*, int64_t, int64_t, int64_t, std::complex<T>*);    \
  template void inverse_real_fourier_transform(const std::complex<T>*, int64_t, int64_t, int64_t, \
                                               T*);
SUIRO_INSTANTIATE(float)
SUIRO_INSTANTIATE(double)
#undef SUIRO_INSTANTIATE

}  // namespace suiro::kernels

#include "kernels/linalg/bands.h"

#include <bit>
#include <limits>

#include "core/parallel.h"
#include "kernels/linalg/row_kernels.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

/// Shares a pass over rows among threads. Each part takes every so many blocks of rows, so that
/// they stay in one core's cache from step to step, and has sums of its own.
template <class T>
class SharedPass {
 public:
  /// A part is given no fewer than `least_rows`.
  SharedPass(int64_t size, int64_t least_rows)
      : least_rows_(least_rows), sums_(parts_for(size), size + 1) {}

  /// Calls `body(rows, sums)` to cover `rows`, and gives the total of the sums.
  template <class Body>
  T* run(Interval rows, const Body& body) {
    const int64_t parts = parts_for(rows.size());
    if (parts == 1) {
      body(rows, cleared(0));
      return sums_[0];
    }
    const double nanos = 0.05 * static_cast<double>(rows.size() * rows.size());
    parallel_for(parts, nanos / static_cast<double>(parts), [&](int64_t begin, int64_t end) {
      for (int64_t part = begin; part < end; ++part) {
        T* sums = cleared(part);
        for (int64_t top = part * kLine<T>; top < rows.end; top += parts * kLine<T>) {
          const Interval own = {std::max(top, rows.begin), std::min(top + kLine<T>, rows.end)};
          if (own.size() > 0) body(own, sums);
        }
      }
    });
    for (int64_t part = 1; part < parts; ++part) {
      row_kernels<T>().add_scaled(1, sums_[part], sums_[0], {rows.begin, sums_.columns});
    }
    return sums_[0];
  }

 private:
  int64_t parts_for(int64_t rows) const {
    if (rows < 2 * least_rows_) return 1;
    return std::min<int64_t>(16, std::bit_floor<std::uint64_t>(rows / least_rows_));
  }
  T* cleared(int64_t part) {
    std::fill_n(sums_[part], sums_.stride, T(0));
    return sums_[part];
  }

  int64_t least_rows_;
  PaddedMatrix<T> sums_;
};

}  // namespace

template <class T>
void tridiagonalize(const Matrix<T>& a, Reflectors<T>& reflectors, const Band& band) {
  const RowKernels<T>& kernels = row_kernels<T>();
  const int64_t size = band.size;
  SharedPass<T> pass(size, 128);
  // The last step has yet to take `v w' + w v'` off the matrix.
  PaddedMatrix<T> pending(1, size + 1);
  pending.clear();
  T* w = pending[0];
  const T* v = w;
  for (int64_t k = 0; k < size; ++k) {
    kernels.add_scaled(-v[k], w, a[k], {k, size});
    kernels.add_scaled(-w[k], v, a[k], {k, size});
    band.diagonal[k] = a[k][k];
    if (k + 1 == size) break;
    band.off_diagonal[k] = reflectors.choose(k, a[k]);
    const T* next = reflectors.vector(k);
    const T weight = reflectors.weight(k);
    const Interval rest = {k + 1, size};
    const T* product = pass.run(rest, [&](Interval rows, T* sums) {
      kernels.reduce_symmetric({a, rest.begin, v, w, next, weight, sums}, rows);
    });
    v = next;
    w[k] = 0;
    kernels.scale(weight, {product + rest.begin, 1, rest.size(), 0},
                  {w + rest.begin, 1, rest.size(), 0});
    const T overlap = kernels.dot(product + rest.begin, v + rest.begin, rest.size());
    kernels.add_scaled(-weight * weight * overlap / 2, v, w, rest);
  }
}

template <class T>
void bidiagonalize(const Matrix<T>& a, Reflectors<T>& left, Reflectors<T>& right,
                   const Band& band) {
  const RowKernels<T>& kernels = row_kernels<T>();
  const int64_t size = band.size;
  // The products of a shorter column with the rows could underflow.
  constexpr double kNegligible =
      std::numeric_limits<T>::epsilon() * std::numeric_limits<T>::epsilon();
  SharedPass<T> pass(size, 96);
  PaddedMatrix<T> vectors(2, size);
  vectors.clear();
  T* column = vectors[0];
  // The last step has yet to take `v w'` off the matrix.
  T* w = vectors[1];
  const T* v = w;
  for (int64_t k = 0; k < size; ++k) {
    kernels.add_scaled(-v[k], w, a[k], {k, size});
    band.diagonal[k] = left.choose(k, a[k]);
    if (k + 1 == size) break;
    const Interval rest = {k + 1, size};
    const auto reduce = [&](Interval rows, T* sums) {
      kernels.reduce_general({a, k, v, w, left.vector(k), left.weight(k), sums}, rows, column);
    };
    T* product = pass.run(rest, reduce);
    const T image = right.choose(k, column, kNegligible);
    band.off_diagonal[k] = image;
    // The reflector is the column, less its image, scaled. So its product with the rows follows.
    v = right.vector(k);
    w[k] = 0;
    kernels.add_scaled(-image, a[k + 1], product, rest);
    kernels.scale(right.weight(k) == 0 ? 0 : -1 / image, {product + rest.begin, 1, rest.size(), 0},
                  {w + rest.begin, 1, rest.size(), 0});
  }
}

template void tridiagonalize(const Matrix<float>&, Reflectors<float>&, const Band&);
template void tridiagonalize(const Matrix<double>&, Reflectors<double>&, const Band&);
template void bidiagonalize(const Matrix<float>&, Reflectors<float>&, Reflectors<float>&,
                            const Band&);
template void bidiagonalize(const Matrix<double>&, Reflectors<double>&, Reflectors<double>&,
                            const Band&);

}  // namespace suiro::kernels

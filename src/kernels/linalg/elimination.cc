// Triangular systems, and the Cholesky and LU factors. Each halves its matrix until a block is
// small, so that nearly all of the work is in products. A product can only add, so solutions are
// formed negated.
#include <cmath>
#include <numeric>

#include "core/parallel.h"
#include "kernels/linalg/factor.h"
#include "kernels/linalg/row_kernels.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

/// Where to cut `size`, at a whole number of cache lines.
template <class T>
int64_t middle_of(int64_t size) {
  return round_up(size / 2, kLine<T>);
}

/// Replaces `right` by minus the solution of `triangle * x = right`.
template <class T>
void solve_negated(const Triangle<T>& triangle, const Matrix<T>& right) {
  const int64_t size = right.rows;
  if (size <= kMaxSubstitution) {
    constexpr int64_t kStrip = 2 * kLine<T>;
    const auto substitute = row_kernels<T>().substitute;
    if (right.columns <= kStrip) return substitute(triangle, right);
    return parallel_for(
        ceil_div(right.columns, kStrip), 0.4 * static_cast<double>(size * (size + 16)),
        [&](int64_t begin, int64_t end) {
          const Interval columns = {begin * kStrip, std::min(end * kStrip, right.columns)};
          substitute(triangle, right.block({0, size}, columns));
        });
  }
  Interval first = {0, middle_of<T>(size)};
  Interval second = {first.end, size};
  if (!triangle.is_lower) std::swap(first, second);
  const auto solve_part = [&](Interval part) {
    solve_negated<T>(
        {triangle.matrix.block(part, part), triangle.is_lower, triangle.has_unit_diagonal},
        right.row_block(part));
  };
  solve_part(first);
  add_product(triangle.matrix.block(second, first), right.row_block(first).view(),
              right.row_block(second));
  solve_part(second);
}

/// Calls `body(columns)` on strips of right-hand sides. With many, each thread takes its own from
/// start to finish, in working space that stays in its cache.
template <class T, class Body>
void solve_by_strips(const Matrix<T>& x, const Body& body) {
  const int64_t width = std::clamp<int64_t>(round_up(x.columns / 8, kLine<T>), 4 * kLine<T>, 256);
  if (x.rows <= kMaxSubstitution || x.columns < 2 * width) return body(Interval{0, x.columns}, x);
  parallel_tasks(
      ceil_div(x.columns, width), 0.02 * static_cast<double>(x.rows * x.rows * width),
      [&](int64_t strip) {
        const Interval columns = {strip * width, std::min((strip + 1) * width, x.columns)};
        const PaddedMatrix<T> own(x.rows, columns.size());
        body(columns, own);
        copy_matrix(own.view(), x.block({0, x.rows}, columns));
      });
}

/// Replaces the upper triangle of `a` by U, where U'U is `a`.
template <class T>
bool factor_upper(const Matrix<T>& a) {
  if (a.rows <= 32) return row_kernels<T>().factor_definite(a);
  const Interval first = {0, middle_of<T>(a.rows)};
  const Interval second = {first.end, a.rows};
  if (!factor_upper(a.block(first, first))) return false;
  const Matrix<T> side = a.block(first, second);
  const PaddedMatrix<T> negated(side.rows, side.columns);
  copy_matrix(side.view(), negated);
  solve_negated<T>({a.block(first, first).transposed(), true}, negated);
  scale_matrix(T(-1), negated.view(), side);

  const Matrix<T> rest = a.block(second, second);
  const int64_t band = rest.rows > 512 ? 96 : 48;
  parallel_tasks(ceil_div(rest.rows, band),
                 0.015 * static_cast<double>(band * side.rows * rest.rows), [&](int64_t i) {
                   const Interval rows = {i * band, std::min((i + 1) * band, rest.rows)};
                   const Interval columns = {rows.begin, rest.rows};
                   add_product(side.block(first, rows).transposed(),
                               negated.block(first, columns).view(), rest.block(rows, columns));
                 });
  return factor_upper(rest);
}

template <class T>
bool has_zero_on_diagonal(const MatrixView<T>& a) {
  for (int64_t i = 0; i < a.rows; ++i) {
    if (a(i, i) == 0) return true;
  }
  return false;
}

/// Elimination with partial pivoting.
template <class T>
class LuFactors {
 public:
  explicit LuFactors(const MatrixView<T>& a) : factors_(a.rows, a.rows), pivots_(a.rows) {
    copy_matrix(a, factors_);
    eliminate({0, a.rows});
  }

  MatrixView<T> view() const { return factors_.view(); }
  bool exchanges(int64_t row) { return pivots_.data()[row] != row; }
  void write_order(int64_t* order) {
    std::iota(order, order + factors_.rows, 0);
    for (int64_t i = 0; i < factors_.rows; ++i) std::swap(order[i], order[pivots_.data()[i]]);
  }

 private:
  void eliminate(Interval columns) {
    const int64_t size = factors_.rows;
    if (columns.size() <= (size - columns.begin <= 48 ? 48 : 16)) {
      return row_kernels<T>().eliminate(factors_, columns, pivots_.data());
    }
    const Interval first = {columns.begin, columns.begin + middle_of<T>(columns.size())};
    const Interval second = {first.end, columns.end};
    const Interval below = {first.end, size};
    eliminate(first);
    const Matrix<T> side = factors_.block(first, second);
    solve_negated<T>({view().block(first, first), true, true}, side);
    add_product(view().block(below, first), side.view(), factors_.block(below, second));
    scale_matrix(T(-1), side.view(), side);
    eliminate(second);
  }

  PaddedMatrix<T> factors_;
  Workspace<int64_t> pivots_;
};

}  // namespace

template <class T>
bool cholesky(const MatrixView<T>& a, T* lower) {
  const int64_t size = a.rows;
  const PaddedMatrix<T> upper(size, size);
  copy_matrix(a.transposed(), upper);
  if (!factor_upper<T>(upper)) return false;
  const auto out = Matrix<T>::dense(lower, size, size);
  copy_matrix(upper.transposed(), out);
  for (int64_t i = 0; i + 1 < size; ++i) std::fill(out[i] + i + 1, out[i] + size, T(0));
  return true;
}

template <class T>
bool lu(const MatrixView<T>& a, T* factors, int64_t* order) {
  LuFactors<T> found(a);
  found.write_order(order);
  copy_matrix(found.view(), Matrix<T>::dense(factors, a.rows, a.rows));
  return !has_zero_on_diagonal(found.view());
}

template <class T>
bool solve(const MatrixView<T>& a, const T* right, const Matrix<T>& x) {
  LuFactors<T> factors(a);
  if (has_zero_on_diagonal(factors.view())) return false;
  Workspace<int64_t> space(a.rows);
  const int64_t* order = space.data();
  factors.write_order(space.data());
  solve_by_strips(x, [&](Interval columns, const Matrix<T>& strip) {
    for (int64_t i = 0; i < a.rows; ++i) {
      if (right != nullptr) {
        std::copy_n(right + order[i] * x.columns + columns.begin, strip.columns, strip[i]);
        continue;
      }
      std::fill_n(strip[i], strip.columns, T(0));
      if (order[i] >= columns.begin && order[i] < columns.end)
        strip[i][order[i] - columns.begin] = 1;
    }
    solve_negated<T>({factors.view(), true, true}, strip);
    solve_negated<T>({factors.view(), false}, strip);
  });
  return true;
}

template <class T>
bool solve_triangular(const MatrixView<T>& a, bool is_lower, const T* right, const Matrix<T>& x) {
  if (has_zero_on_diagonal(a)) return false;
  solve_by_strips(x, [&](Interval columns, const Matrix<T>& strip) {
    scale_matrix(T(-1), MatrixView<T>::dense(right, x.rows, x.columns).block({0, x.rows}, columns),
                 strip);
    solve_negated<T>({a, is_lower}, strip);
  });
  return true;
}

template <class T>
Determinant determinant(const MatrixView<T>& a) {
  LuFactors<T> factors(a);
  Determinant result;
  const auto moderated = [&](double value) {
    if (std::abs(value) > 1e-150 && std::abs(value) < 1e150) return value;
    result.exponent += std::log(std::abs(value));
    return value == 0 ? 0 : std::copysign(1.0, value);
  };
  for (int64_t i = 0; i < a.rows; ++i) {
    const double pivot = moderated(factors.view()(i, i));
    result.factor *= factors.exchanges(i) ? -pivot : pivot;
    if (result.factor != 0) result.factor = moderated(result.factor);
  }
  return result;
}

#define SUIRO_INSTANTIATE(T)                                                              \
  template bool cholesky(const MatrixView<T>&, T*);                                       \
  template bool lu(const MatrixView<T>&, T*, int64_t*);                                   \
  template bool solve(const MatrixView<T>&, const T*, const Matrix<T>&);                  \
  template bool solve_triangular(const MatrixView<T>&, bool, const T*, const Matrix<T>&); \
  template Determinant determinant(const MatrixView<T>&);
SUIRO_INSTANTIATE(float)
SUIRO_INSTANTIATE(double)
#undef SUIRO_INSTANTIATE

}  // namespace suiro::kernels

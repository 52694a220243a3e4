#include "kernels/linalg/reflectors.h"

#include <cmath>
#include <limits>

#include "core/parallel.h"
#include "kernels/linalg/factor.h"
#include "kernels/linalg/row_kernels.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

/// How many reflections are applied as one.
constexpr int64_t kReflectionBlock = 32;

/// Free of overflow and underflow. Denormal numbers count as zero.
template <class T>
double length_of(const T* x, int64_t count) {
  using Limits = std::numeric_limits<T>;
  const T squares = row_kernels<T>().dot(x, x, count);
  if (squares > Limits::min() / Limits::epsilon() / Limits::epsilon() && squares <= Limits::max()) {
    return std::sqrt(static_cast<double>(squares));
  }
  if (std::isnan(squares)) return squares;
  double greatest = 0;
  for (int64_t i = 0; i < count; ++i) greatest = std::max<double>(greatest, std::abs(x[i]));
  if (greatest < Limits::min()) return 0;
  double sum = 0;
  for (int64_t i = 0; i < count; ++i) sum += (x[i] / greatest) * (x[i] / greatest);
  return greatest * std::sqrt(sum);
}

}  // namespace

template <class T>
T Reflectors<T>::choose(int64_t i, const T* row, double negligible) {
  const int64_t head = i + shift_;
  const int64_t count = vectors_.columns - head - 1;
  T* v = vectors_[i];
  std::fill_n(v, head, T(0));
  v[head] = 1;
  const double tail = length_of(row + head + 1, count);
  if (tail <= negligible) {
    std::fill_n(v + head + 1, count, T(0));
    weights_[0][i] = 0;
    return row[head];
  }
  const double first = row[head];
  const double squares = first * first + tail * tail;
  const double length =
      squares > 1e-290 && squares < 1e290 ? std::sqrt(squares) : std::hypot(first, tail);
  const double image = first >= 0 ? -length : length;
  row_kernels<T>().scale(static_cast<T>(1 / (first - image)), {row + head + 1, 1, count, 0},
                         {v + head + 1, 1, count, 0});
  weights_[0][i] = static_cast<T>((image - first) / image);
  return static_cast<T>(image);
}

template <class T>
void Reflectors<T>::triangularize(const Matrix<T>& matrix, Interval which) {
  // Rows that fit in a near cache together gain nothing from smaller blocks.
  const bool is_small = which.size() * matrix.columns <= 16384;
  const int64_t step = which.size() > kReflectionBlock ? kReflectionBlock
                       : which.size() > 8 && !is_small ? 8
                                                       : 1;
  for (int64_t i = which.begin; i < which.end; i += step) {
    const Interval part = {i, std::min(i + step, which.end)};
    if (step == 1) {
      matrix[i][i] = choose(i, matrix[i]);
    } else {
      triangularize(matrix.row_block({0, part.end}), part);
    }
    apply(part, matrix.row_block({part.end, matrix.rows}));
  }
}

template <class T>
void Reflectors<T>::apply(Interval which, const Matrix<T>& rows) const {
  for (int64_t i = which.begin; i < which.end && rows.rows > 0; i += kReflectionBlock) {
    apply_block({i, std::min(i + kReflectionBlock, which.end)}, false, rows);
  }
}

template <class T>
void Reflectors<T>::undo(const Matrix<T>& rows, bool are_of_identity) const {
  const int64_t step = are_of_identity && rows.rows * rows.columns <= 4096 ? 4 : kReflectionBlock;
  for (int64_t i = round_up(vectors_.rows, step) - step; i >= 0; i -= step) {
    const int64_t first = are_of_identity ? i + shift_ : 0;
    apply_block({i, std::min(i + step, vectors_.rows)}, true, rows.row_block({first, rows.rows}));
  }
}

/// The product of the reflections V is `I + V' M V`, for a triangular M (Schreiber and Van Loan).
template <class T>
void Reflectors<T>::apply_block(Interval which, bool is_reversed, const Matrix<T>& rows) const {
  const int64_t count = which.size();
  const Interval columns = {(which.begin + shift_) / kLine<T> * kLine<T>, vectors_.columns};
  const RowKernels<T>& kernels = row_kernels<T>();
  if (count < 16 || rows.rows < 24 || rows.rows * columns.size() <= 4096) {
    constexpr int64_t kGroup = 4;
    const auto reflect_groups = [&](int64_t begin, int64_t end) {
      const int64_t step = rows.columns > 256 ? 1 : end - begin;
      for (int64_t group = begin; group < end; group += step) {
        const Matrix<T> part =
            rows.row_block({group * kGroup, std::min((group + step) * kGroup, rows.rows)});
        for (int64_t k = 0; k < count; ++k) {
          const int64_t i = is_reversed ? which.end - 1 - k : which.begin + k;
          if (weight(i) != 0) kernels.reflect(vector(i), weight(i), i + shift_, part);
        }
      }
    };
    return parallel_for(ceil_div(rows.rows, kGroup),
                        0.2 * static_cast<double>(count * columns.size()), reflect_groups);
  }
  const MatrixView<T> v = vectors_.block(which, columns).view();
  const Matrix<T> target = rows.block({0, rows.rows}, columns);
  const PaddedMatrix<T> across(columns.size(), count);
  copy_matrix(v.transposed(), across);
  const PaddedMatrix<T> overlaps(count, count);
  set_product(v, across.view(), overlaps);
  PaddedMatrix<T> mixing(count, count);
  mixing.clear();
  for (int64_t j = 0; j < count; ++j) {
    const T factor = -weight(which.begin + j);
    for (int64_t p = 0; p < j; ++p) {
      kernels.add_scaled(factor * overlaps[j][p], mixing[p], mixing[j], {0, p + 1});
    }
    mixing[j][j] = factor;
  }
  const PaddedMatrix<T> along(rows.rows, count);
  const PaddedMatrix<T> mixed(rows.rows, count);
  set_product(target.view(), across.view(), along);
  set_product(along.view(), is_reversed ? mixing.view() : mixing.transposed(), mixed);
  add_product(mixed.view(), v, target);
}

template class Reflectors<float>;
template class Reflectors<double>;

template <class T>
void qr(const MatrixView<T>& a, int64_t inner, T* q, T* r) {
  const PaddedMatrix<T> columns(a.columns, a.rows);
  copy_matrix(a.transposed(), columns);
  Reflectors<T> reflectors(std::min(a.rows, a.columns), a.rows);
  reflectors.triangularize(columns);
  const auto upper = Matrix<T>::dense(r, inner, a.columns);
  copy_matrix(columns.block({0, a.columns}, {0, inner}).transposed(), upper);
  for (int64_t i = 1; i < inner; ++i) std::fill_n(upper[i], std::min(i, a.columns), T(0));
  const PaddedMatrix<T> basis(inner, a.rows);
  reflectors.write_basis(basis);
  copy_matrix(basis.transposed(), Matrix<T>::dense(q, a.rows, inner));
}

template void qr(const MatrixView<float>&, int64_t, float*, float*);
template void qr(const MatrixView<double>&, int64_t, double*, double*);

}  // namespace suiro::kernels

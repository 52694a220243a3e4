// Eigenvalues of symmetric matrices, and singular values.
#include <cmath>
#include <deque>
#include <limits>
#include <numeric>

#include "core/fail.h"
#include "core/parallel.h"
#include "kernels/linalg/bands.h"
#include "kernels/linalg/factor.h"
#include "kernels/linalg/row_kernels.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

/// Sets `order` to the indices that sort the values of `key`, with ties in their own order.
template <class Key>
void sort_indices(int64_t* order, int64_t count, const Key& key) {
  std::iota(order, order + count, 0);
  std::sort(order, order + count,
            [&](int64_t i, int64_t j) { return key(i) < key(j) || (key(i) == key(j) && i < j); });
}

/// Takes one matrix of a problem at a time to a scaled square, and the square's factors back. It
/// works on the matrix or its transpose, whichever is tall.
template <class T>
class Squaring {
 public:
  explicit Squaring(const SingularValueProblem<T>& problem)
      : p_(problem),
        size_(std::min(p_.rows, p_.columns)),
        length_(std::max(p_.rows, p_.columns)),
        columns_(size_, length_),
        square_(is_oblong() ? size_ : 0, size_),
        reflectors_(is_oblong() ? size_ : 0, length_),
        places_(size_) {}

  /// The transpose of the square. It is zero if the matrix is not finite.
  Matrix<T> load(int64_t index) {
    index_ = index;
    const auto a = MatrixView<T>::dense(p_.matrices + index * size_ * length_, p_.rows, p_.columns);
    copy_matrix(is_wide() ? a : a.transposed(), columns_);
    scale_ = normalize_matrix(columns_);
    if (!std::isfinite(scale_)) columns_.clear();
    std::iota(places_.data(), places_.data() + size_, 0);
    if (!is_oblong()) return columns_;
    if (size_ <= kMaxJacobi) {
      triangularize_with_pivots();
    } else {
      reflectors_.triangularize(columns_);
    }
    square_.clear();
    for (int64_t i = 0; i < size_; ++i) std::copy_n(columns_[i], i + 1, square_[i]);
    return square_;
  }

  /// Takes the square's signed values, with its vectors as rows.
  void store(const double* values, const Matrix<T>& left, const Matrix<T>& right) {
    Workspace<int64_t> space(size_);
    int64_t* order = space.data();
    sort_indices(order, size_, [&](int64_t i) { return -std::abs(values[i]); });
    for (int64_t i = 0; i < size_; ++i) {
      p_.values[index_ * size_ + i] = static_cast<T>(std::abs(values[order[i]]) * scale_);
    }
    if (p_.u == nullptr) return;

    const int64_t count = p_.is_full ? length_ : size_;
    const PaddedMatrix<T> longer(count, length_);
    const PaddedMatrix<T> shorter(size_, size_);
    if (is_oblong()) set_identity(longer);
    for (int64_t i = 0; i < size_; ++i) {
      // The sign goes to U.
      const T sign = values[order[i]] < 0 ? -1 : 1;
      for (int64_t j = 0; j < size_; ++j) {
        longer[i][j] = left[order[i]][j] * (is_wide() ? 1 : sign);
        shorter[i][places_.data()[j]] = right[order[i]][j] * (is_wide() ? sign : 1);
      }
    }
    if (is_oblong()) reflectors_.undo(longer);
    write_columns(longer, is_wide() ? p_.v : p_.u);
    write_columns(shorter, is_wide() ? p_.u : p_.v);
  }

  bool is_wide() const { return p_.columns > p_.rows; }

 private:
  bool is_oblong() const { return length_ != size_; }

  /// Taking the longest column first makes Jacobi's method converge sooner.
  void triangularize_with_pivots() {
    for (int64_t k = 0; k < size_; ++k) {
      int64_t best = k;
      T greatest = 0;
      for (int64_t i = k; i < size_; ++i) {
        const T squares = row_kernels<T>().dot(columns_[i] + k, columns_[i] + k, length_ - k);
        if (squares > greatest) best = i;
        greatest = std::max(greatest, squares);
      }
      if (best != k) std::swap_ranges(columns_[k], columns_[k] + length_, columns_[best]);
      std::swap(places_.data()[k], places_.data()[best]);
      columns_[k][k] = reflectors_.choose(k, columns_[k]);
      reflectors_.apply({k, k + 1}, columns_.row_block({k + 1, size_}));
    }
  }

  void write_columns(const Matrix<T>& vectors, T* stack) const {
    const int64_t area = vectors.rows * vectors.columns;
    T* out = stack + index_ * area;
    copy_matrix(vectors.transposed(), Matrix<T>::dense(out, vectors.columns, vectors.rows));
    if (!std::isfinite(scale_)) std::fill_n(out, area, std::numeric_limits<T>::quiet_NaN());
  }

  const SingularValueProblem<T>& p_;
  int64_t size_;
  int64_t length_;
  PaddedMatrix<T> columns_;
  PaddedMatrix<T> square_;
  Reflectors<T> reflectors_;
  Workspace<int64_t> places_;
  int64_t index_ = 0;
  double scale_ = 1;
};

template <class T>
void svd_by_bidiagonal(const SingularValueProblem<T>& problem, int64_t index) {
  Squaring<T> squaring(problem);
  const Matrix<T> square = squaring.load(index);
  const int64_t size = square.rows;
  Workspace<double> diagonals(2 * size);
  const Band band = {size, diagonals.data(), diagonals.data() + size};
  Reflectors<T> left_reflectors(size, size);
  Reflectors<T> right_reflectors(size - 1, size, 1);
  bidiagonalize(square, left_reflectors, right_reflectors, band);
  const bool has_vectors = problem.u != nullptr;
  const PaddedMatrix<T> right(has_vectors ? size : 0, size);
  const Matrix<T>& left = square;
  if (has_vectors) {
    left_reflectors.write_basis(left);
    right_reflectors.write_basis(right);
  }
  require(diagonalize_bidiagonal<T>(band, has_vectors ? &left : nullptr,
                                    has_vectors ? &right : nullptr),
          "the singular values did not converge");
  squaring.store(band.diagonal, left, right);
}

/// Each matrix takes one lane of the vectors.
template <class T>
void svd_by_jacobi(const SingularValueProblem<T>& problem, Interval matrices) {
  const int64_t lanes = row_kernels<T>().lanes;
  const int64_t size = std::min(problem.rows, problem.columns);
  const int64_t area = size * size;
  std::deque<Squaring<T>> squarings;
  for (int64_t i = 0; i < std::min(lanes, matrices.size()); ++i) squarings.emplace_back(problem);
  Workspace<T> space(3 * area * lanes);
  T* a = space.data();
  T* u = a + area * lanes;
  T* v = u + area * lanes;
  // A wide matrix's square is turned back, as TensorFlow's is.
  const bool is_wide = squarings[0].is_wide();
  const PaddedMatrix<T> left(size, size);
  const PaddedMatrix<T> right(size, size);
  for (int64_t first = matrices.begin; first < matrices.end; first += lanes) {
    const int64_t count = std::min(lanes, matrices.end - first);
    std::fill_n(a, 3 * area * lanes, T(0));
    for (int64_t lane = 0; lane < count; ++lane) {
      const Matrix<T> square = squarings[lane].load(first + lane);
      const MatrixView<T> own = is_wide ? square.view() : square.transposed();
      for (int64_t i = 0; i < size; ++i) {
        for (int64_t j = 0; j < size; ++j) a[(i * size + j) * lanes + lane] = own(i, j);
        u[i * (size + 1) * lanes + lane] = v[i * (size + 1) * lanes + lane] = 1;
      }
    }
    row_kernels<T>().diagonalize_by_jacobi(size, a, problem.u == nullptr ? nullptr : u, v);
    for (int64_t lane = 0; lane < count; ++lane) {
      double values[kMaxJacobi];
      for (int64_t i = 0; i < size; ++i) {
        values[i] = a[i * (size + 1) * lanes + lane];
        for (int64_t j = 0; j < size && problem.u != nullptr; ++j) {
          left[i][j] = u[(i * size + j) * lanes + lane];
          right[i][j] = v[(i * size + j) * lanes + lane];
        }
      }
      squarings[lane].store(values, is_wide ? right : left, is_wide ? left : right);
    }
  }
}

}  // namespace

template <class T>
bool eigendecompose(const MatrixView<T>& a, T* values, T* vectors) {
  const int64_t size = a.rows;
  if (size == 1) {
    values[0] = a(0, 0);
    if (vectors != nullptr) vectors[0] = 1;
    return true;
  }
  const PaddedMatrix<T> space(size + 1, size);
  const Matrix<T> work = space.row_block({0, size});
  copy_matrix(a.transposed(), work);
  for (int64_t i = 1; i < size; ++i) std::copy_n(&a(i, 0), i, work[i]);
  std::fill_n(space[size], size, T(0));
  const double scale = normalize_matrix(work);
  if (!std::isfinite(scale)) return false;

  Workspace<double> diagonals(2 * size);
  const Band band = {size, diagonals.data(), diagonals.data() + size};
  Reflectors<T> reflectors(size - 1, size, 1);
  tridiagonalize(work, reflectors, band);
  if (vectors != nullptr) reflectors.write_basis(work);
  if (!diagonalize_tridiagonal(band, vectors == nullptr ? nullptr : &work)) return false;

  Workspace<int64_t> indices(size);
  int64_t* order = indices.data();
  sort_indices(order, size, [&](int64_t i) { return band.diagonal[i]; });
  for (int64_t i = 0; i < size; ++i) values[i] = static_cast<T>(band.diagonal[order[i]] * scale);
  if (vectors == nullptr) return true;
  const PaddedMatrix<T> sorted(size, size);
  for (int64_t i = 0; i < size; ++i) std::copy_n(work[order[i]], size, sorted[i]);
  copy_matrix(sorted.transposed(), Matrix<T>::dense(vectors, size, size));
  return true;
}

template <class T>
void svd(const SingularValueProblem<T>& problem) {
  const int64_t size = std::min(problem.rows, problem.columns);
  const double nanos = 200 + static_cast<double>(problem.rows * problem.columns) *
                                 (20 + 0.1 * static_cast<double>(size));
  if (size > kMaxJacobi) {
    return parallel_tasks(problem.count, nanos, [&](int64_t i) { svd_by_bidiagonal(problem, i); });
  }
  // The groups are fixed, since a lane's neighbours can change the sign of a zero.
  const int64_t lanes = row_kernels<T>().lanes;
  parallel_for(ceil_div(problem.count, lanes), nanos * static_cast<double>(lanes),
               [&](int64_t begin, int64_t end) {
                 svd_by_jacobi(problem, {begin * lanes, std::min(end * lanes, problem.count)});
               });
}

template bool eigendecompose(const MatrixView<float>&, float*, float*);
template bool eigendecompose(const MatrixView<double>&, double*, double*);
template void svd(const SingularValueProblem<float>&);
template void svd(const SingularValueProblem<double>&);

}  // namespace suiro::kernels

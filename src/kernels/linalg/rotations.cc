#include "kernels/linalg/rotations.h"

#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "core/parallel.h"
#include "kernels/linalg/row_kernels.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

constexpr int64_t kMostSweepsForEachValue = 30;

/// The rotation that takes (x, y) to (length, 0).
struct Givens {
  Givens(double x, double y) {
    const double squares = x * x + y * y;
    if (squares > 1e-290) [[likely]] {
      // The root and the quotient, which are slow, do not wait for each other.
      length = std::sqrt(squares);
      const double inverse = 1 / squares;
      cosine = x * inverse * length;
      sine = y * inverse * length;
    } else if (length = std::hypot(x, y); length > 0) {
      cosine = x / length;
      sine = y / length;
    }
  }

  double cosine = 1;
  double sine = 0;
  double length;
};

/// The rotations of a number of sweeps, each down some neighbouring rows of a matrix.
template <class T>
class Sweeps {
 public:
  static constexpr int64_t kCapacity = 32;

  explicit Sweeps(int64_t size)
      : size_(size), space_(kCapacity * size), rotations_(space_.data()) {}

  void clear() { count_ = 0; }
  /// Room for a sweep, whose element i is for rows i and i + 1.
  Rotation<T>* add(Interval range) {
    ranges_[count_] = range;
    return rotations_ + count_++ * size_;
  }

  /// All sweeps pass over a few rows while those are in the cache, each a row behind the last.
  void apply(const RowKernels<T>& kernels, T* strip) const {
    constexpr int64_t kWindow = 96;
    for (int64_t top = 0; top < size_ + count_; top += kWindow) {
      for (int64_t s = 0; s < count_; ++s) {
        const int64_t begin = std::max(ranges_[s].begin, top - s);
        const int64_t end = std::min(ranges_[s].end, top + kWindow - s);
        if (begin >= end) continue;
        kernels.rotate(rotations_ + s * size_ + begin, end - begin,
                       strip + begin * kernels.strip_width);
      }
    }
  }

 private:
  int64_t size_;
  int64_t count_ = 0;
  Interval ranges_[kCapacity];
  Workspace<Rotation<T>> space_;
  Rotation<T>* rotations_;
};

/// A square matrix held as strips of columns, which take rotations independently, with two sets of
/// sweeps: one is written while the other is applied.
template <class T>
class RotatedMatrix {
 public:
  explicit RotatedMatrix(const Matrix<T>& matrix)
      : matrix_(matrix),
        width_(row_kernels<T>().strip_width),
        space_(matrix.rows * width_ * strips()),
        sweeps_{Sweeps<T>(matrix.rows), Sweeps<T>(matrix.rows)} {
    std::fill_n(strip(strips() - 1).data, matrix.rows * width_, T(0));
    for (int64_t i = 0; i < strips(); ++i) copy_matrix(source(i).view(), strip(i));
  }

  int64_t strips() const { return ceil_div(matrix_.columns, width_); }
  Sweeps<T>& sweeps(int64_t round) { return sweeps_[round % 2]; }
  void rotate(int64_t round, int64_t i) { sweeps(round).apply(row_kernels<T>(), strip(i).data); }
  void finish() {
    for (int64_t i = 0; i < strips(); ++i) copy_matrix(strip(i).view(), source(i));
  }

 private:
  Matrix<T> source(int64_t i) const {
    return matrix_.block({0, matrix_.rows},
                         {i * width_, std::min((i + 1) * width_, matrix_.columns)});
  }
  Matrix<T> strip(int64_t i) {
    return {space_.data() + i * matrix_.rows * width_, matrix_.rows, source(i).columns, width_};
  }

  Matrix<T> matrix_;
  int64_t width_;
  Workspace<T> space_;
  Sweeps<T> sweeps_[2];
};

/// Calls `sweep(range, rotations)` on the last unreduced block until none is left. Element i of the
/// off-diagonal is dropped once `is_negligible(i)`. While one thread finds rotations, the others
/// apply the earlier ones.
template <class T, int kSides, class IsNegligible, class Sweep>
bool iterate(const Band& band, const std::array<const Matrix<T>*, kSides>& matrices,
             const IsNegligible& is_negligible, const Sweep& sweep) {
  int64_t end = band.size - 1;
  int64_t sweeps_left = kMostSweepsForEachValue * band.size;
  const auto next_range = [&]() -> Interval {
    while (end > 0 && is_negligible(end - 1)) band.off_diagonal[--end] = 0;
    if (end == 0 || sweeps_left == 0) return {};
    --sweeps_left;
    int64_t begin = end - 1;
    while (begin > 0 && !is_negligible(begin - 1)) --begin;
    if (begin > 0) band.off_diagonal[begin - 1] = 0;
    return {begin, end};
  };
  std::array<Rotation<T>*, kSides> rotations;
  if (matrices[0] == nullptr) {
    Workspace<Rotation<T>> unused(band.size);
    rotations.fill(unused.data());
    for (Interval range; (range = next_range()).size() > 0;) sweep(range, rotations);
    return end == 0;
  }

  std::optional<RotatedMatrix<T>> sides[kSides];
  for (int side = 0; side < kSides; ++side) sides[side].emplace(*matrices[side]);
  const int64_t strips = sides[0]->strips();
  bool has_found = true;
  for (int64_t round = 0; has_found; ++round) {
    has_found = false;
    const double nanos = 2.5 * static_cast<double>(Sweeps<T>::kCapacity * end);
    parallel_tasks(1 + kSides * strips, band.size < 48 ? 0 : nanos, [&](int64_t task) {
      if (task > 0) return sides[(task - 1) / strips]->rotate(round + 1, (task - 1) % strips);
      for (auto& side : sides) side->sweeps(round).clear();
      for (int64_t i = 0; i < Sweeps<T>::kCapacity; ++i) {
        const Interval range = next_range();
        if (range.size() == 0) break;
        for (int side = 0; side < kSides; ++side) {
          rotations[side] = sides[side]->sweeps(round).add(range);
        }
        sweep(range, rotations);
        has_found = true;
      }
    });
  }
  for (auto& side : sides) side->finish();
  return end == 0;
}

template <class T>
Rotation<T> rounded(const Givens& g) {
  return {static_cast<T>(g.cosine), static_cast<T>(g.sine)};
}

/// The eigenvalue of [a b; b c] that is nearer to c.
double wilkinson_shift(double a, double b, double c) {
  const double half_gap = (a - c) / 2;
  if (half_gap == 0) return c - std::abs(b);
  return c - b * b / (half_gap + std::copysign(std::sqrt(half_gap * half_gap + b * b), half_gap));
}

template <class T>
void tridiagonal_sweep(double* d, double* e, Interval range, Rotation<T>* rotations) {
  double x = d[range.begin] - wilkinson_shift(d[range.end - 1], e[range.end - 1], d[range.end]);
  double bulge = e[range.begin];
  double upper = d[range.begin];
  double side = bulge;
  for (int64_t k = range.begin; k < range.end; ++k) {
    const Givens g(x, bulge);
    rotations[k] = rounded<T>(g);
    if (k > range.begin) e[k - 1] = g.length;
    const double turned = (d[k + 1] - upper) * g.sine + 2 * side * g.cosine;
    const double moved = g.sine * turned;
    d[k] = upper + moved;
    upper = d[k + 1] - moved;
    x = g.cosine * turned - side;
    if (k + 1 == range.end) break;
    bulge = g.sine * e[k + 1];
    side = g.cosine * e[k + 1];
  }
  d[range.end] = upper;
  e[range.end - 1] = x;
}

/// The lesser singular value of [a b; 0 c].
double least_singular_value(double a, double b, double c) {
  const double sum = std::abs(a) + std::abs(c);
  const double gap = std::abs(a) - std::abs(c);
  return 2 * std::abs(a * c) / (std::sqrt(sum * sum + b * b) + std::sqrt(gap * gap + b * b));
}

/// Golub and Kahan's step.
template <class T>
void shifted_sweep(double* d, double* e, Interval range, Rotation<T>* left, Rotation<T>* right) {
  const double shift = least_singular_value(d[range.end - 1], e[range.end - 1], d[range.end]);
  double upper = d[range.begin];
  double side = e[range.begin];
  double x = (std::abs(upper) - shift) * (std::copysign(1.0, upper) + shift / upper);
  double bulge = side;
  for (int64_t k = range.begin; k < range.end; ++k) {
    const Givens columns(x, bulge);
    if (k > range.begin) e[k - 1] = columns.length;
    const Givens rows(columns.cosine * upper + columns.sine * side, columns.sine * d[k + 1]);
    right[k] = rounded<T>(columns);
    left[k] = rounded<T>(rows);
    side = columns.cosine * side - columns.sine * upper;
    const double lower = columns.cosine * d[k + 1];
    d[k] = rows.length;
    x = rows.cosine * side + rows.sine * lower;
    upper = rows.cosine * lower - rows.sine * side;
    if (k + 1 == range.end) break;
    bulge = rows.sine * e[k + 1];
    side = rows.cosine * e[k + 1];
  }
  d[range.end] = upper;
  e[range.end - 1] = x;
}

/// Demmel and Kahan's step, which takes a zero on the diagonal to the end.
template <class T>
void unshifted_sweep(double* d, double* e, Interval range, Rotation<T>* left, Rotation<T>* right) {
  Givens columns(1, 0);
  Givens rows(1, 0);
  for (int64_t k = range.begin; k < range.end; ++k) {
    columns = Givens(d[k] * columns.cosine, e[k]);
    if (k > range.begin) e[k - 1] = rows.sine * columns.length;
    rows = Givens(rows.cosine * columns.length, d[k + 1] * columns.sine);
    d[k] = rows.length;
    right[k] = rounded<T>(columns);
    left[k] = rounded<T>(rows);
  }
  const double last = d[range.end] * columns.cosine;
  d[range.end] = last * rows.cosine;
  e[range.end - 1] = last * rows.sine;
}

}  // namespace

template <class T>
bool diagonalize_tridiagonal(const Band& band, const Matrix<T>* vectors) {
  double* d = band.diagonal;
  double* e = band.off_diagonal;
  // Under this floor, a sweep's bulge could underflow before it reaches the end.
  constexpr double kFloor = 1e-75;
  constexpr double kPrecision = 2 * std::numeric_limits<T>::epsilon();
  return iterate<T, 1>(
      band, {vectors},
      [&](int64_t i) {
        return std::abs(e[i]) <= kPrecision * (std::abs(d[i]) + std::abs(d[i + 1])) + kFloor;
      },
      [&](Interval range, const auto& rotations) { tridiagonal_sweep(d, e, range, rotations[0]); });
}

template <class T>
bool diagonalize_bidiagonal(const Band& band, const Matrix<T>* left, const Matrix<T>* right) {
  double* d = band.diagonal;
  double* e = band.off_diagonal;
  constexpr double kPrecision = std::numeric_limits<T>::epsilon() / 2;
  // Elements under the floor are noise, as the matrix's greatest element is at least 1.
  constexpr double kFloor = kPrecision / 16;
  return iterate<T, 2>(
      band, {left, right},
      [&](int64_t i) {
        return std::abs(e[i]) <= kPrecision * (std::abs(d[i]) + std::abs(d[i + 1])) + kFloor;
      },
      [&](Interval range, const auto& rotations) {
        const bool is_singular = std::any_of(d + range.begin, d + range.end + 1,
                                             [](double value) { return std::abs(value) < 1e-17; });
        (is_singular ? unshifted_sweep<T> : shifted_sweep<T>)(d, e, range, rotations[0],
                                                              rotations[1]);
      });
}

template bool diagonalize_tridiagonal(const Band&, const Matrix<float>*);
template bool diagonalize_tridiagonal(const Band&, const Matrix<double>*);
template bool diagonalize_bidiagonal(const Band&, const Matrix<float>*, const Matrix<float>*);
template bool diagonalize_bidiagonal(const Band&, const Matrix<double>*, const Matrix<double>*);

}  // namespace suiro::kernels

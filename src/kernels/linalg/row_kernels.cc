#include "kernels/linalg/row_kernels.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/linalg/row_kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/row_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using std::int64_t;

template <class T>
struct Rows {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr D d{};
  static constexpr int64_t kLanes = kLanesOf<D>;
  static constexpr int kStripVectors = 4;

  HWY_INLINE static V load(const T* from) { return hn::LoadU(d, from); }
  HWY_INLINE static void store(V v, T* to) { hn::StoreU(v, d, to); }
  HWY_INLINE static V all(T value) { return hn::Set(d, value); }
  HWY_INLINE static T total(V v) { return hn::GetLane(hn::SumOfLanes(d, v)); }
  /// The start of the vector that holds element `index`.
  HWY_INLINE static int64_t vector_of(int64_t index) { return index & -kLanes; }

  static void scale(T factor, const MatrixView<T>& from, const Matrix<T>& to) {
    const int64_t whole = vector_of(to.columns);
    const int64_t rest = to.columns - whole;
    for (int64_t i = 0; i < to.rows; ++i) {
      const T* in = &from(i, 0);
      T* out = to[i];
      for (int64_t j = 0; j < whole; j += kLanes) {
        store(hn::MulAdd(load(in + j), all(factor), all(0)), out + j);
      }
      if (rest == 0) continue;
      store_first(hn::MulAdd(load_first(d, in + whole, rest), all(factor), all(0)), d, out + whole,
                  rest);
    }
  }

  static T dot(const T* x, const T* y, int64_t count) {
    V sums[4] = {all(0), all(0), all(0), all(0)};
    int64_t j = 0;
    for (; j + 4 * kLanes <= count; j += 4 * kLanes) {
      SUIRO_UNROLLED for (int v = 0; v < 4; ++v) {
        sums[v] = hn::MulAdd(load(x + j + v * kLanes), load(y + j + v * kLanes), sums[v]);
      }
    }
    for (; j < count; j += kLanes) {
      const int64_t lanes = std::min(kLanes, count - j);
      sums[0] = hn::MulAdd(load_first(d, x + j, lanes), load_first(d, y + j, lanes), sums[0]);
    }
    return total(hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3])));
  }

  HWY_INLINE static void add_scaled(T factor, const T* x, T* y, Interval range) {
    for (int64_t j = vector_of(range.begin); j < range.end; j += kLanes) {
      store(hn::MulAdd(all(factor), load(x + j), load(y + j)), y + j);
    }
  }

  static T greatest_magnitude(const Matrix<T>& matrix) {
    V greatest = all(0);
    V poison = all(0);
    for (int64_t i = 0; i < matrix.rows; ++i) {
      for (int64_t j = 0; j < matrix.columns; j += kLanes) {
        const V v = load(matrix[i] + j);
        greatest = hn::Max(greatest, hn::Abs(v));
        poison = hn::Or(poison, hn::Sub(v, v));
      }
    }
    return hn::GetLane(hn::MaxOfLanes(d, greatest)) + total(poison);
  }

  /// For a lower triangle, whose steps may be negative, and one strip of `right`.
  template <int kVectors>
  static void substitute_strip(const MatrixView<T> a, bool has_unit_diagonal,
                               const Matrix<T> right) {
    constexpr int kRows = 4;
    const int64_t tail = right.columns - (kVectors - 1) * kLanes;
    V solved[kMaxSubstitution][kVectors];
    for (int64_t i = 0; i < a.rows; i += kRows) {
      const T* rows[kRows];
      V sums[kRows][kVectors];
      SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
        rows[r] = &a(std::min(i + r, a.rows - 1), 0);
        SUIRO_UNROLLED for (int v = 0; v < kVectors; ++v) sums[r][v] = all(0);
      }
      for (int64_t p = 0, at = 0; p < i; ++p, at += a.column_step) {
        SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
          SUIRO_UNROLLED for (int v = 0; v < kVectors; ++v) {
            sums[r][v] = hn::MulAdd(all(rows[r][at]), solved[p][v], sums[r][v]);
          }
        }
      }
      SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
        if (i + r >= a.rows) break;
        SUIRO_UNROLLED for (int v = 0; v < kVectors; ++v) {
          T* place = right[i + r] + v * kLanes;
          const int64_t lanes = v + 1 == kVectors ? tail : kLanes;
          V x = hn::Add(sums[r][v], v + 1 == kVectors ? load_first(d, place, lanes) : load(place));
          SUIRO_UNROLLED for (int p = 0; p < r; ++p) {
            x = hn::MulAdd(all(rows[r][(i + p) * a.column_step]), sums[p][v], x);
          }
          if (!has_unit_diagonal) x = hn::Div(x, all(rows[r][(i + r) * a.column_step]));
          solved[i + r][v] = sums[r][v] = hn::Sub(all(0), x);
          store_first(sums[r][v], d, place, lanes);
        }
      }
    }
  }

  static void substitute(const Triangle<T>& triangle, const Matrix<T>& right) {
    MatrixView<T> a = triangle.matrix;
    Matrix<T> x = right;
    if (!triangle.is_lower) {
      a = {&a(a.rows - 1, a.rows - 1), a.rows, a.rows, -a.row_step, -a.column_step};
      x = {x[x.rows - 1], x.rows, x.columns, -x.stride};
    }
    for (int64_t j = 0; j < x.columns; j += 2 * kLanes) {
      const Matrix<T> strip = x.block({0, x.rows}, {j, std::min(j + 2 * kLanes, x.columns)});
      (strip.columns > kLanes ? substitute_strip<2>
                              : substitute_strip<1>)(a, triangle.has_unit_diagonal, strip);
    }
  }

  /// A row's products are summed before they are taken off, which rounds its greater elements once.
  static bool factor_definite(const Matrix<T>& block) {
    const Matrix<T> a = block;
    for (int64_t k = 0; k < a.rows; ++k) {
      T* row = a[k];
      for (int64_t j = vector_of(k); j < a.rows; j += kLanes) {
        V sum = all(0);
        for (int64_t p = 0; p < k; ++p) sum = hn::MulAdd(all(a[p][k]), load(a[p] + j), sum);
        store(hn::Sub(load(row + j), sum), row + j);
      }
      if (row[k] <= 0) return false;
      const V root = all(std::sqrt(row[k]));
      for (int64_t j = vector_of(k); j < a.rows; j += kLanes) {
        const auto is_diagonal = hn::Eq(hn::Iota(d, 0), all(static_cast<T>(k - j)));
        store(hn::IfThenElse(is_diagonal, root, hn::Div(load(row + j), root)), row + j);
      }
    }
    return true;
  }

  /// The products are rounded before they are taken off, so that proportional rows cancel exactly.
  static void eliminate(const Matrix<T>& matrix, Interval columns, int64_t* pivots) {
    const Matrix<T> a = matrix;
    for (int64_t k = columns.begin; k < columns.end; ++k) {
      T* top = a[k];
      int64_t best = k;
      T greatest = std::abs(top[k]);
      for (int64_t i = k + 1; i < a.rows; ++i) {
        const T size = std::abs(a[i][k]);
        best = size > greatest ? i : best;
        greatest = std::max(greatest, size);
      }
      pivots[k] = best;
      for (int64_t j = 0; best != k && j < a.columns; j += kLanes) {
        const V other = load(a[best] + j);
        store(load(top + j), a[best] + j);
        store(other, top + j);
      }
      const T pivot = top[k];
      if (pivot == 0) continue;
      const int64_t start = vector_of(k);
      const auto is_before = hn::FirstN(d, k - start);
      const auto is_not_after = hn::FirstN(d, k - start + 1);
      const V head = load(top + start);
      for (int64_t i = k + 1; i < a.rows; ++i) {
        T* row = a[i];
        const V factor = all(row[k] / pivot);
        const V old = load(row + start);
        store(hn::IfThenElse(is_not_after, hn::IfThenElse(is_before, old, factor),
                             hn::Sub(old, hn::Mul(factor, head))),
              row + start);
        for (int64_t j = start + kLanes; j < columns.end; j += kLanes) {
          store(hn::Sub(load(row + j), hn::Mul(factor, load(top + j))), row + j);
        }
      }
    }
  }

  template <int kRows>
  HWY_INLINE static void reflect_rows(const T* v, T weight, Interval range, T* rows,
                                      int64_t stride) {
    // Summing in runs bounds the rounding error of long rows.
    constexpr int64_t kRun = 64 * kLanes;
    V sums[kRows];
    SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) sums[r] = all(0);
    for (int64_t start = range.begin; start < range.end; start += kRun) {
      V runs[kRows];
      SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) runs[r] = all(0);
      for (int64_t j = start, end = std::min(start + kRun, range.end); j < end; j += kLanes) {
        SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
          runs[r] = hn::MulAdd(load(rows + r * stride + j), load(v + j), runs[r]);
        }
      }
      SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) sums[r] = hn::Add(sums[r], runs[r]);
    }
    SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
      sums[r] = hn::Mul(hn::SumOfLanes(d, sums[r]), all(weight));
    }
    for (int64_t j = range.begin; j < range.end; j += kLanes) {
      const V along = load(v + j);
      SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
        T* place = rows + r * stride + j;
        store(hn::NegMulAdd(sums[r], along, load(place)), place);
      }
    }
  }

  static void reflect(const T* v, T weight, int64_t first, const Matrix<T>& rows) {
    const Interval range = {vector_of(first), rows.columns};
    int64_t i = 0;
    for (; i + 4 <= rows.rows; i += 4) reflect_rows<4>(v, weight, range, rows[i], rows.stride);
    for (; i < rows.rows; ++i) reflect_rows<1>(v, weight, range, rows[i], rows.stride);
  }

  static void reduce_symmetric(const ReductionPass<T>& given, Interval rows) {
    const ReductionPass<T> p = given;
    constexpr int64_t kBlock = std::max<int64_t>(kLanes, 2);
    for (int64_t i = rows.begin & -2; i < rows.end; i += 2) {
      V left[2], right[2], along[2], dots[2];
      SUIRO_UNROLLED for (int r = 0; r < 2; ++r) {
        left[r] = all(p.left[i + r]);
        right[r] = all(p.right[i + r]);
        along[r] = all(p.reflector[i + r]);
        dots[r] = all(0);
      }
      // The block on the diagonal is whole. The others stand for their mirror images too.
      const int64_t block = i & -kBlock;
      for (int64_t j = block; j < p.matrix.columns; j += kLanes) {
        const V left_j = load(p.left + j);
        const V right_j = load(p.right + j);
        const V along_j = load(p.reflector + j);
        V sum = load(p.sums + j);
        SUIRO_UNROLLED for (int r = 0; r < 2; ++r) {
          T* place = p.matrix[i + r] + j;
          const V a = hn::NegMulAdd(left[r], right_j, hn::NegMulAdd(right[r], left_j, load(place)));
          store(a, place);
          dots[r] = hn::MulAdd(a, along_j, dots[r]);
          sum = hn::MulAdd(a, along[r], sum);
        }
        if (j >= block + kBlock) store(sum, p.sums + j);
      }
      SUIRO_UNROLLED for (int r = 0; r < 2; ++r) p.sums[i + r] += total(dots[r]);
    }
  }

  template <int kRows>
  HWY_INLINE static void reduce_rows(const ReductionPass<T>& p, int64_t i, T* column) {
    V factors[kRows], dots[kRows];
    SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
      factors[r] = all(p.left[i + r]);
      dots[r] = all(0);
    }
    for (int64_t j = vector_of(p.first); j < p.matrix.columns; j += kLanes) {
      const V right = load(p.right + j);
      const V along = load(p.reflector + j);
      SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
        T* place = p.matrix[i + r] + j;
        const V a = hn::NegMulAdd(factors[r], right, load(place));
        store(a, place);
        dots[r] = hn::MulAdd(a, along, dots[r]);
      }
    }
    SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
      dots[r] = hn::Mul(hn::SumOfLanes(d, dots[r]), all(p.weight));
      factors[r] = hn::Sub(all(p.matrix[i + r][p.first]), dots[r]);
      column[i + r] = hn::GetLane(factors[r]);
    }
    for (int64_t j = vector_of(p.first); j < p.matrix.columns; j += kLanes) {
      const V along = load(p.reflector + j);
      V sum = load(p.sums + j);
      SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
        T* place = p.matrix[i + r] + j;
        const V a = hn::NegMulAdd(dots[r], along, load(place));
        store(a, place);
        sum = hn::MulAdd(factors[r], a, sum);
      }
      store(sum, p.sums + j);
    }
  }

  static void reduce_general(const ReductionPass<T>& given, Interval rows, T* column) {
    const ReductionPass<T> pass = given;
    int64_t i = rows.begin;
    for (; i + 4 <= rows.end; i += 4) reduce_rows<4>(pass, i, column);
    for (; i < rows.end; ++i) reduce_rows<1>(pass, i, column);
  }

  static void rotate(const Rotation<T>* rotations, int64_t count, T* strip) {
    constexpr int64_t kWidth = kStripVectors * kLanes;
    V upper[kStripVectors];
    SUIRO_UNROLLED for (int v = 0; v < kStripVectors; ++v) upper[v] = load(strip + v * kLanes);
    for (int64_t i = 0; i < count; ++i, strip += kWidth) {
      const V cosine = all(rotations[i].cosine);
      const V sine = all(rotations[i].sine);
      SUIRO_UNROLLED for (int v = 0; v < kStripVectors; ++v) {
        const V lower = load(strip + kWidth + v * kLanes);
        store(hn::MulAdd(cosine, upper[v], hn::Mul(sine, lower)), strip + v * kLanes);
        upper[v] = hn::NegMulAdd(sine, upper[v], hn::Mul(cosine, lower));
      }
    }
    SUIRO_UNROLLED for (int v = 0; v < kStripVectors; ++v) store(upper[v], strip + v * kLanes);
  }

  /// A rotation for each lane.
  struct Turn {
    V cosine;
    V sine;

    HWY_INLINE Turn only(hn::Mask<D> where) const {
      return {hn::IfThenElse(where, cosine, all(1)), hn::IfThenElseZero(where, sine)};
    }
    HWY_INLINE V first(V x, V y) const { return hn::MulAdd(cosine, x, hn::Mul(sine, y)); }
    HWY_INLINE V second(V x, V y) const { return hn::NegMulAdd(sine, x, hn::Mul(cosine, y)); }
    HWY_INLINE void apply(T* x, T* y, int64_t step, int64_t count) const {
      for (int64_t at = 0; at < count * step; at += step) {
        const V old_x = load(x + at);
        const V old_y = load(y + at);
        store(first(old_x, old_y), x + at);
        store(second(old_x, old_y), y + at);
      }
    }
  };

  HWY_INLINE static V secant(V tangent) { return hn::Sqrt(hn::MulAdd(tangent, tangent, all(1))); }
  HWY_INLINE static hn::Mask<D> is_normal(V v) {
    return hn::Ge(hn::Abs(v), all(std::numeric_limits<T>::min()));
  }

  /// The rotations of the rows and of the columns that make [a b; c e] diagonal. The first factor
  /// makes it symmetric. Angles are chosen as TensorFlow's are, which gives its signs.
  HWY_INLINE static void solve_two_by_two(V a, V b, V c, V e, Turn& rows, Turn& columns) {
    const V skew = hn::Sub(c, b);
    const V cotangent = hn::Div(hn::Add(a, e), skew);
    const V sine = hn::Div(all(1), secant(cotangent));
    const Turn level = Turn{hn::Mul(cotangent, sine), sine}.only(is_normal(skew));
    const V off = level.first(b, e);
    const V ratio =
        hn::Div(hn::Sub(level.first(a, c), level.second(b, e)), hn::Abs(hn::Add(off, off)));
    const V root = secant(ratio);
    const V tangent =
        hn::Div(hn::CopySign(all(1), off),
                hn::Add(ratio, hn::IfThenElse(hn::Gt(ratio, all(0)), root, hn::Neg(root))));
    const V cosine = hn::Div(all(1), secant(tangent));
    columns = Turn{cosine, hn::Mul(tangent, cosine)}.only(is_normal(off));
    rows = {level.second(columns.sine, columns.cosine), level.first(columns.sine, columns.cosine)};
  }

  static void diagonalize_by_jacobi(int64_t size, T* a, T* u, T* v) {
    constexpr int kMostSweeps = 100;
    const int64_t row = size * kLanes;
    const auto at = [&](int64_t i, int64_t j) { return a + i * row + j * kLanes; };
    V greatest = all(0);
    for (int64_t i = 0; i < size; ++i) greatest = hn::Max(greatest, hn::Abs(load(at(i, i))));
    bool has_turned = true;
    for (int sweep = 0; sweep < kMostSweeps && has_turned; ++sweep) {
      has_turned = false;
      for (int64_t p = 1; p < size; ++p) {
        for (int64_t q = 0; q < p; ++q) {
          const V off = hn::Max(hn::Abs(load(at(p, q))), hn::Abs(load(at(q, p))));
          const auto turns =
              hn::And(is_normal(off),
                      hn::Gt(off, hn::Mul(greatest, all(2 * std::numeric_limits<T>::epsilon()))));
          if (hn::AllFalse(d, turns)) continue;
          has_turned = true;
          Turn rows, columns;
          solve_two_by_two(load(at(p, p)), load(at(p, q)), load(at(q, p)), load(at(q, q)), rows,
                           columns);
          rows = rows.only(turns);
          columns = columns.only(turns);
          rows.apply(at(p, 0), at(q, 0), kLanes, size);
          columns.apply(at(0, p), at(0, q), row, size);
          greatest = hn::Max(greatest, hn::Max(hn::Abs(load(at(p, p))), hn::Abs(load(at(q, q)))));
          if (u == nullptr) continue;
          rows.apply(u + p * row, u + q * row, kLanes, size);
          columns.apply(v + p * row, v + q * row, kLanes, size);
        }
      }
    }
  }

  static constexpr RowKernels<T> kKernels = {
      kLanes,     kStripVectors* kLanes, scale,     dot,     add_scaled,       greatest_magnitude,
      substitute, factor_definite,       eliminate, reflect, reduce_symmetric, reduce_general,
      rotate,     diagonalize_by_jacobi};
};

}  // namespace

const RowKernels<float>* float_rows() { return &Rows<float>::kKernels; }
const RowKernels<double>* double_rows() { return &Rows<double>::kKernels; }

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(float_rows);
HWY_EXPORT(double_rows);

template <>
const RowKernels<float>& row_kernels() {
  return *HWY_DYNAMIC_DISPATCH(float_rows)();
}
template <>
const RowKernels<double>& row_kernels() {
  return *HWY_DYNAMIC_DISPATCH(double_rows)();
}

}  // namespace suiro::kernels
#endif

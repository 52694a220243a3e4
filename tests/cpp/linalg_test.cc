// Linear algebra, Fourier transforms and the rarer products against naive loops and invariants, on
// every vector target that this machine runs.
#include "kernels/simd_targets.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

#include "core/parallel.h"
#include "kernels/elementwise.h"
#include "kernels/fourier/fourier.h"
#include "kernels/linalg/factor.h"
#include "kernels/linalg/other_products.h"

namespace suiro::kernels::linalg_test {
namespace {

using std::int64_t;

class Algebra : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override {
    span_kernel(Elementwise::kAdd, float32);  // The process keeps its first choice.
    hwy::SetSupportedTargetsForTest(GetParam());
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

INSTANTIATE_TEST_SUITE_P(Linalg, Algebra, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& info) { return hwy::TargetName(info.param); });

template <class Test>
void for_both_types(const Test& test) {
  const ComputeScope scope(0);
  test.template operator()<float>();
  test.template operator()<double>();
}

template <class T>
constexpr double kEpsilon = std::numeric_limits<T>::epsilon();

template <class T>
struct Dense {
  int64_t rows;
  int64_t columns;
  std::vector<T> values = std::vector<T>(rows * columns);

  T& operator()(int64_t i, int64_t j) { return values[i * columns + j]; }
  MatrixView<T> view() const { return MatrixView<T>::dense(values.data(), rows, columns); }
  MatrixView<T> transposed() const { return view().transposed(); }
  Matrix<T> matrix() { return Matrix<T>::dense(values.data(), rows, columns); }
};

template <class T>
Dense<T> filled(int64_t rows, int64_t columns, const auto& element) {
  Dense<T> a{rows, columns};
  for (int64_t i = 0; i < rows * columns; ++i) {
    a.values[i] = static_cast<T>(element(i / columns, i % columns));
  }
  return a;
}

template <class T>
Dense<T> noise(int64_t rows, int64_t columns) {
  std::mt19937 random(rows * 1000 + columns);
  std::uniform_real_distribution<double> draw(-1, 1);
  return filled<T>(rows, columns, [&](int64_t, int64_t) { return draw(random); });
}

template <class T>
Dense<T> identity(int64_t size) {
  return filled<T>(size, size, [](int64_t i, int64_t j) { return i == j; });
}

/// How far `a b` is from `c` for a random vector, in roundings of `c`'s greatest element.
template <class T>
double misfit(const MatrixView<T>& a, const MatrixView<T>& b, const MatrixView<T>& c) {
  double unit = 1e-300;
  for (int64_t i = 0; i < c.rows * c.columns; ++i) {
    unit = std::max<double>(unit, std::abs(c(i / c.columns, i % c.columns)));
  }
  const auto times = [](const MatrixView<T>& m, const std::vector<double>& x) {
    std::vector<double> y(m.rows);
    for (int64_t i = 0; i < m.rows; ++i) {
      for (int64_t j = 0; j < m.columns; ++j) y[i] += m(i, j) * x[j];
    }
    return y;
  };
  const std::vector<double> x = noise<double>(1, c.columns).values;
  const std::vector<double> found = times(a, times(b, x));
  const std::vector<double> expected = times(c, x);
  double worst = 0;
  for (int64_t i = 0; i < c.rows; ++i) {
    const double error = std::abs(found[i] - expected[i]);
    worst = std::isnan(error) ? HUGE_VAL : std::max(worst, error);
  }
  return worst / unit / kEpsilon<T>;
}

double allowance(int64_t size) { return 20 + 6 * static_cast<double>(size); }

template <class T>
void expect_orthonormal(const Dense<T>& q) {
  EXPECT_LT(misfit(q.transposed(), q.view(), identity<T>(q.columns).view()), allowance(q.rows));
}

/// Random, zero, of rank one and two, with repeated values, graded both ways, tiny and huge.
template <class T>
std::vector<Dense<T>> awkward_matrices(int64_t rows, int64_t columns) {
  Dense<T> r = noise<T>(rows, columns);
  if (rows * columns > 2500) return {r};
  const auto of = [&](const auto& element) { return filled<T>(rows, columns, element); };
  const auto grade = [&](int64_t steps) {
    return std::pow(1e-20, static_cast<double>(steps) / static_cast<double>(rows + columns));
  };
  const double huge = std::numeric_limits<T>::max() / 1e6;
  return {r,
          of([](auto, auto) { return 0; }),
          of([](auto, auto) { return 1; }),
          of([](auto i, auto j) { return i + j; }),
          of([](auto i, auto j) { return i == j ? i % 3 - 1 : 0; }),
          of([](auto i, auto j) { return std::abs(i - j) == 1; }),
          of([](auto i, auto j) { return j == i + 1 || (i == j && i % 4 != 1); }),
          of([](auto i, auto j) { return 1 / static_cast<double>(1 + i + j); }),
          of([&](auto i, auto j) { return r(i, j) * grade(i + j); }),
          of([&](auto i, auto j) { return r(i, j) * grade(rows + columns - i - j); }),
          of([&](auto i, auto j) { return r(i, j) * 1e10 / huge; }),
          of([&](auto i, auto j) { return r(i, j) * huge; })};
}

constexpr int64_t kSides[] = {1, 2, 3, 7, 16, 17, 33, 67, 131};
constexpr std::pair<int64_t, int64_t> kShapes[] = {
    {1, 1},   {1, 5},   {5, 1},   {3, 3},   {7, 4},    {4, 19},   {15, 15},
    {16, 16}, {23, 37}, {67, 17}, {50, 50}, {900, 21}, {40, 300}, {101, 97}};

TEST_P(Algebra, CholeskyReadsOneTriangle) {
  for_both_types([]<class T>() {
    for (const int64_t n : kSides) {
      Dense<T> r = noise<T>(n, n);
      const auto element = [&](auto i, auto j) { return r(i, j) + r(j, i) + (i == j ? 2 * n : 0); };
      const Dense<T> a = filled<T>(n, n, element);
      Dense<T> given = filled<T>(n, n, [&](auto i, auto j) { return j > i ? NAN : element(i, j); });
      Dense<T> lower{n, n};
      ASSERT_TRUE(cholesky(given.view(), lower.values.data()));
      EXPECT_LT(misfit(lower.view(), lower.transposed(), a.view()), 20) << n;
      given(n - 1, n - 1) = -1;
      EXPECT_FALSE(cholesky(given.view(), lower.values.data()));
    }
  });
}

TEST_P(Algebra, SolvesTriangles) {
  for_both_types([]<class T>() {
    for (const int64_t n : kSides) {
      Dense<T> r = noise<T>(n, n);
      for (const int64_t columns : {1, 2, 11, n == 67 ? 150 : 19}) {
        for (const int form : {0, 1, 2, 3}) {
          const bool is_lower = form % 2 == 0;
          const auto triangle = [&](T rest) {
            return filled<T>(n, n, [&](auto i, auto j) {
              return i == j ? r(i, j) + 2 : (j < i) == is_lower ? r(i, j) / T(n) : rest;
            });
          };
          const auto view = [&](const Dense<T>& a) { return form < 2 ? a.view() : a.transposed(); };
          const Dense<T> right = noise<T>(n, columns);
          Dense<T> x{n, columns};
          ASSERT_TRUE(solve_triangular(view(triangle(NAN)), is_lower == (form < 2),
                                       right.values.data(), x.matrix()));
          EXPECT_LT(misfit(view(triangle(0)), x.view(), right.view()), allowance(columns))
              << n << " " << form;
        }
      }
    }
  });
}

TEST_P(Algebra, EliminationPivots) {
  for_both_types([]<class T>() {
    for (const int64_t n : kSides) {
      // Well conditioned, but only once its rows are exchanged.
      Dense<T> r = noise<T>(n, n);
      Dense<T> a =
          filled<T>(n, n, [&](auto i, auto j) { return r(i, j) + (j == (i + 1) % n ? 2 * n : 0); });
      const Dense<T> right = noise<T>(n, 3);
      Dense<T> x{n, 3};
      ASSERT_TRUE(solve(a.view(), right.values.data(), x.matrix()));
      EXPECT_LT(misfit(a.view(), x.view(), right.view()), 40) << n;
      Dense<T> inverse{n, n};
      ASSERT_TRUE(solve<T>(a.transposed(), nullptr, inverse.matrix()));
      EXPECT_LT(misfit(a.transposed(), inverse.view(), identity<T>(n).view()), 40) << n;
      EXPECT_EQ(determinant(a.view()).factor > 0, n % 2 == 1);

      Dense<T> both{n, n};
      std::vector<int64_t> order(n);
      ASSERT_TRUE(lu(r.view(), both.values.data(), order.data()));
      const auto lower =
          filled<T>(n, n, [&](auto i, auto j) { return j < i ? both(i, j) : i == j; });
      const auto upper = filled<T>(n, n, [&](auto i, auto j) { return j < i ? 0 : both(i, j); });
      const auto moved = filled<T>(n, n, [&](auto i, auto j) { return r(order[i], j); });
      EXPECT_LT(misfit(lower.view(), upper.view(), moved.view()), allowance(n)) << n;
      for (const T multiplier : lower.values) ASSERT_LE(std::abs(multiplier), 1);
      double logarithm = 0;
      for (int64_t i = 0; i < n; ++i) logarithm += std::log(std::abs(double{both(i, i)}));
      const auto [factor, exponent] = determinant(r.view());
      EXPECT_NEAR(exponent + std::log(std::abs(factor)), logarithm, 1e-9);

      for (int64_t i = 0; i < n; ++i) a(i, n / 2) = 0;
      EXPECT_FALSE(solve<T>(a.view(), nullptr, inverse.matrix()));
      EXPECT_EQ(determinant(a.view()).factor, 0);
    }
    EXPECT_EQ(determinant(Dense<T>{2, 2, {1, 2, 3, 6}}.view()).factor, 0);
  });
}

TEST_P(Algebra, QrIsOrthogonalAndTriangular) {
  for_both_types([]<class T>() {
    for (const auto& shape : kShapes) {
      const int64_t rows = shape.first;
      const int64_t columns = shape.second;
      for (const Dense<T>& a : awkward_matrices<T>(rows, columns)) {
        for (const int64_t inner : {std::min(rows, columns), std::min<int64_t>(rows, 100)}) {
          if (inner != rows && inner != columns) continue;
          SCOPED_TRACE(testing::Message() << rows << " by " << columns << ": " << a.values.back());
          Dense<T> q{rows, inner};
          Dense<T> r{inner, columns};
          qr(a.view(), inner, q.values.data(), r.values.data());
          expect_orthonormal(q);
          EXPECT_LT(misfit(q.view(), r.view(), a.view()), allowance(rows + columns));
          for (int64_t i = 1; i < inner; ++i) EXPECT_EQ(r(i, std::min(i, columns) - 1), 0);
        }
      }
    }
  });
}

TEST_P(Algebra, EigenvectorsRebuildTheMatrix) {
  for_both_types([]<class T>() {
    for (const int64_t n : kSides) {
      for (Dense<T>& given : awkward_matrices<T>(n, n)) {
        SCOPED_TRACE(testing::Message() << n << ": " << given.values.back());
        const auto a =
            filled<T>(n, n, [&](auto i, auto j) { return j < i ? given(i, j) : given(j, i); });
        if (n > 1) given(0, n - 1) = NAN;
        std::vector<T> values(n);
        Dense<T> v{n, n};
        ASSERT_TRUE(eigendecompose(given.view(), values.data(), v.values.data()));
        EXPECT_TRUE(std::is_sorted(values.begin(), values.end()));
        expect_orthonormal(v);
        const auto scaled = filled<T>(n, n, [&](auto i, auto j) { return v(i, j) * values[j]; });
        EXPECT_LT(misfit(scaled.view(), v.transposed(), a.view()), allowance(2 * n));
        std::vector<T> alone(n);
        ASSERT_TRUE(eigendecompose<T>(given.view(), alone.data(), nullptr));
        EXPECT_EQ(alone, values);
        given(n - 1, 0) = INFINITY;
        EXPECT_EQ(eigendecompose<T>(given.view(), alone.data(), nullptr), n == 1);
      }
    }
  });
}

TEST_P(Algebra, SingularVectorsRebuildEachMatrixOfAStack) {
  for_both_types([]<class T>() {
    for (const auto& shape : kShapes) {
      const int64_t rows = shape.first;
      const int64_t columns = shape.second;
      const int64_t size = std::min(rows, columns);
      const bool is_full = rows % 2 == 1;
      const int64_t widths[] = {is_full ? rows : size, is_full ? columns : size};
      const std::vector<Dense<T>> matrices = awkward_matrices<T>(rows, columns);
      const int64_t count = std::ssize(matrices) + 1;
      std::vector<T> stack(rows * columns, NAN);
      for (const Dense<T>& a : matrices)
        stack.insert(stack.end(), a.values.begin(), a.values.end());
      Dense<T> values{count, size};
      Dense<T> us{count * rows, widths[0]};
      Dense<T> vs{count * columns, widths[1]};
      svd<T>({count, rows, columns, is_full, stack.data(), values.values.data(), us.values.data(),
              vs.values.data()});
      EXPECT_TRUE(std::isnan(values(0, size - 1)) && std::isnan(us(0, 0)) && std::isnan(vs(0, 0)));
      for (int64_t n = 1; n < count; ++n) {
        SCOPED_TRACE(testing::Message() << rows << " by " << columns << ", matrix " << n);
        EXPECT_TRUE(std::is_sorted(&values(n, 0), &values(n, 0) + size, std::greater()));
        EXPECT_GE(values(n, size - 1), 0);
        const auto part = [&](Dense<T>& all, int64_t height) {
          return filled<T>(height, all.columns,
                           [&](auto i, auto j) { return all(n * height + i, j); });
        };
        Dense<T> u = part(us, rows);
        const Dense<T> v = part(vs, columns);
        expect_orthonormal(u);
        expect_orthonormal(v);
        const auto scaled = filled<T>(
            rows, v.columns, [&](auto i, auto j) { return j < size ? u(i, j) * values(n, j) : 0; });
        EXPECT_LT(misfit(scaled.view(), v.transposed(), matrices[n - 1].view()),
                  allowance(rows + columns));
      }
      Dense<T> alone{count, size};
      svd<T>({count, rows, columns, is_full, stack.data(), alone.values.data(), nullptr, nullptr});
      EXPECT_TRUE(std::equal(alone.values.begin() + size, alone.values.end(), &values(1, 0)));
    }
  });
}

TEST(Linalg, ThreadsChangeNoBit) {
  // Only a matrix this large has its reduction to a band shared out.
  const int64_t large = 270;
  const int64_t n = 100;
  Dense<float> r = noise<float>(large, large);
  const auto a = filled<float>(
      large, large, [&](auto i, auto j) { return r(i, j) + r(j, i) + (i == j ? 40 : 0); });
  const MatrixView<float> corner = a.view().block({0, n}, {0, n});
  const auto results = [&](int threads) {
    const ComputeScope scope(threads);
    Dense<float> out{12, n * n};
    eigendecompose<float>(a.view(), &out(0, 0), nullptr);
    svd<float>({1, large, large, false, a.values.data(), &out(1, 0), nullptr, nullptr});
    cholesky(corner, &out(2, 0));
    solve<float>(corner, nullptr, Matrix<float>::dense(&out(3, 0), n, n));
    qr(corner, n, &out(4, 0), &out(5, 0));
    eigendecompose(corner, &out(6, 0), &out(7, 0));
    svd<float>({1, n, n, false, a.values.data(), &out(8, 0), &out(9, 0), &out(10, 0)});
    real_fourier_transform(a.values.data(), 1, 9000, 9000,
                           reinterpret_cast<std::complex<float>*>(&out(11, 0)));
    return out;
  };
  Dense<float> alone = results(1);
  EXPECT_TRUE(alone.values == results(3).values);
  // A definite matrix's singular values are its eigenvalues.
  for (int64_t i = 0; i < large; ++i) EXPECT_NEAR(alone(0, i), alone(1, large - 1 - i), 2e-4);
}

template <class T>
std::vector<std::complex<T>> complex_noise(int64_t count) {
  Dense<T> parts = noise<T>(count, 2);
  std::vector<std::complex<T>> numbers;
  for (int64_t i = 0; i < count; ++i) numbers.emplace_back(parts(i, 0), parts(i, 1));
  return numbers;
}

/// Compares some frequencies of a line with their definition. `element(i)` and `found(k)` give
/// both.
template <class T>
void expect_transform(int64_t length, int64_t bins, double sign, const auto& element,
                      const auto& found) {
  for (int64_t step = 0; step < std::min<int64_t>(bins, 7); ++step) {
    const int64_t k = step == 1 ? bins - 1 : step * step * 101 % bins;
    std::complex<long double> sum = 0;
    for (int64_t i = 0; i < length; ++i) {
      const double turn = static_cast<double>(i * k % length) / static_cast<double>(length);
      sum += std::complex<double>(element(i)) * std::polar(1.0, sign * 2 * std::numbers::pi * turn);
    }
    ASSERT_LT(std::abs(std::complex<double>(found(k)) - std::complex<double>(sum)),
              12 * kEpsilon<T> * std::sqrt(length))
        << "frequency " << k << " of " << length;
  }
}

constexpr int64_t kLengths[] = {1, 2, 3, 4, 6, 7, 30, 61, 64, 67, 134, 343, 512, 1031, 2187, 4200};

TEST_P(Algebra, ComplexTransformsFollowTheDefinition) {
  for_both_types([]<class T>() {
    for (const int64_t length : kLengths) {
      for (const int64_t inner : {1, length < 500 ? 19 : 2}) {
        const int64_t outer = inner == 1 && length < 500 ? 18 : 2;
        const auto in = complex_noise<T>(outer * length * inner);
        auto out = in;
        fourier_transform(out.data(), outer, length, inner, false, out.data());
        const int64_t last = ((outer - 1) * length + 1) * inner - 1;
        expect_transform<T>(
            length, length, -1, [&](int64_t i) { return in[last + i * inner]; },
            [&](int64_t k) { return out[last + k * inner]; });
        auto back = in;
        fourier_transform(out.data(), outer, length, inner, true, back.data());
        for (std::size_t i = 0; i < in.size(); ++i) {
          ASSERT_LT(std::abs(back[i] - in[i]), 16 * kEpsilon<T>) << length;
        }
      }
    }
  });
}

TEST_P(Algebra, RealTransformsCutAndPad) {
  for_both_types([]<class T>() {
    for (const int64_t length : kLengths) {
      for (const int64_t width : {length, length + 3, length / 2}) {
        const int64_t rows = length < 500 ? 18 : 2;
        const int64_t bins = length / 2 + 1;
        Dense<T> in = noise<T>(rows, width);
        const auto sample = [&](int64_t row, int64_t i) { return i < width ? in(row, i) : 0; };
        std::vector<std::complex<T>> out(rows * bins);
        real_fourier_transform(in.values.data(), rows, width, length, out.data());
        expect_transform<T>(
            length, bins, -1, [&](int64_t i) { return sample(rows - 1, i); },
            [&](int64_t k) { return out[(rows - 1) * bins + k]; });
        // A real line has no such parts, so they are ignored.
        out[0].imag(5);
        if (length % 2 == 0) out[bins - 1].imag(5);
        Dense<T> back{rows, length};
        inverse_real_fourier_transform(out.data(), rows, bins, length, back.values.data());
        for (int64_t i = 0; i < rows * length; ++i) {
          ASSERT_NEAR(back.values[i], sample(i / length, i % length), 16 * kEpsilon<T>) << length;
        }
        const std::vector<std::complex<T>> levels(rows, T(length));
        inverse_real_fourier_transform(levels.data(), rows, 1, length, back.values.data());
        for (const T value : back.values) ASSERT_NEAR(value, 1, 16 * kEpsilon<T>) << length;
      }
    }
  });
}

/// `product(shape, a, b, c, batch)` must give exactly the sums of `term(a, b, shape)`.
template <class T>
void expect_products(const auto& draw, const auto& term, const auto& product) {
  constexpr int64_t kSizes[][3] = {{1, 1, 1}, {3, 3, 3},   {1, 37, 21},  {37, 1, 21},
                                   {5, 4, 0}, {19, 35, 1}, {6, 21, 270}, {133, 18, 7}};
  for (const auto& [rows, columns, depth] : kSizes) {
    for (const int form : {0, 1, 2, 3}) {
      const GemmShape s = {rows, columns, depth, form % 2 == 1, form >= 2};
      std::vector<T> a(2 * rows * depth);
      std::vector<T> b(depth * columns);
      std::generate(a.begin(), a.end(), draw);
      std::generate(b.begin(), b.end(), draw);
      const int64_t zeros[] = {0, 0};
      std::vector<T> c(2 * rows * columns, T(7));
      product(s, a.data(), b.data(), c.data(), GemmBatch{2, nullptr, zeros});
      for (int64_t at = 0; at < std::ssize(c); ++at) {
        const int64_t i = at / columns % rows;
        const int64_t j = at % columns;
        const T* left = a.data() + at / columns / rows * rows * depth;
        decltype(term(T(), T(), s)) sum = 0;
        for (int64_t p = 0; p < depth; ++p) {
          sum += term(left[s.transpose_a ? p * rows + i : i * depth + p],
                      b[s.transpose_b ? j * depth + p : p * columns + j], s);
        }
        ASSERT_EQ(c[at], static_cast<T>(sum))
            << rows << " " << columns << " " << depth << " " << form;
      }
    }
  }
}

TEST_P(Algebra, ComplexProducts) {
  for_both_types([]<class T>() {
    using Complex = std::complex<T>;
    std::mt19937 random(1);
    for (const bool conjugates : {false, true}) {
      expect_products<Complex>(
          [&] { return Complex(T(random() % 9) - 4, T(random() % 9) - 4); },
          [&](Complex x, Complex y, const GemmShape& s) {
            return (conjugates && s.transpose_a ? conj(x) : x) *
                   (conjugates && s.transpose_b ? conj(y) : y);
          },
          [&](const GemmShape& s, auto... rest) { complex_gemm<T>(s, conjugates, rest...); });
    }
  });
}

TEST_P(Algebra, IntegerProductsWrap) {
  std::mt19937_64 random(1);
  const auto term = [](std::uint64_t x, std::uint64_t y, const GemmShape&) { return x * y; };
  const auto word = [&] { return static_cast<std::int32_t>(random()); };
  expect_products<std::int32_t>(word, term, integer_gemm<std::int32_t>);
  expect_products<int64_t>(word, term, integer_gemm<int64_t>);
  expect_products<int64_t>([&] { return static_cast<int64_t>(random()); }, term,
                           integer_gemm<int64_t>);
}

}  // namespace
}  // namespace suiro::kernels::linalg_test

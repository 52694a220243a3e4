// Elementwise and reduction kernels against naive loops, on every vector target that this machine
// runs.
#include "kernels/simd_targets.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <numeric>
#include <random>
#include <vector>

#include "core/elements.h"
#include "core/parallel.h"
#include "core/shape_math.h"
#include "kernels/broadcast.h"
#include "kernels/reduce.h"
#include "kernels/select.h"
#include "suiro/error.h"

namespace suiro::kernels {
namespace {

using enum Elementwise;
using std::int64_t;
using Exact = long double;

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

class EveryTarget : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override {
    span_kernel(kAdd, float32);  // The process keeps its first choice, so let that be the best.
    hwy::SetSupportedTargetsForTest(GetParam());
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

INSTANTIATE_TEST_SUITE_P(Math, EveryTarget, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& info) { return hwy::TargetName(info.param); });

Tensor uniform(DType dtype, const Shape& shape, double low, double high, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> draw(low, high);
  Tensor values(float64, shape);
  std::generate_n(values.data<double>(), values.size(), [&] { return draw(random); });
  return values.cast(dtype);
}

std::vector<double> doubles(const Tensor& tensor) {
  return tensor.cast(float64).to_vector<double>();
}

/// Every pair of special values, then random ones of many magnitudes.
Tensor awkward_operand(DType dtype, bool is_first) {
  const std::vector<double> special = {kNaN,  kInfinity, -kInfinity, 0.0,   -0.0,  1,     -1,  2,
                                       3,     0.5,       -2.5,       6,     88.7,  -87.3, 200, -200,
                                       709.7, -708.3,    1e30,       -1e30, 1e-30, 8192};
  std::vector<double> values;
  for (const double x : special) {
    for (const double y : special) values.push_back(is_first ? x : y);
  }
  for (const double limit : {1e-5, 0.4, 1.5, 10.0, 100.0, 800.0, 1e4, 2e6}) {
    const auto some = doubles(uniform(float64, {1001}, -limit, limit, values.size() + is_first));
    values.insert(values.end(), some.begin(), some.end());
  }
  return Tensor::of(values).cast(dtype);
}

Tensor run_span(Elementwise f, const Tensor& x, const Tensor& y, Scalars scalars) {
  Tensor out(gives_bool(f) ? DType::kBool : x.dtype(), {std::max(x.size(), y.size())});
  real_span_kernel(f, x.dtype()).function(x.raw(), y.raw(), out.raw(), out.size(), scalars);
  return out;
}

/// By the power series, or for a large x the first terms of the asymptotic one.
Exact scaled_bessel(int order, Exact x) {
  const Exact size = std::abs(x);
  const bool is_far = size > 100;
  Exact term = is_far ? 1 / std::sqrt(2 * std::numbers::pi_v<Exact> * size)
                      : std::exp(-size) * (order == 0 ? 1 : size / 2);
  Exact sum = 0;
  for (int k = 1; k < (is_far ? 20 : 200); ++k) {
    sum += term;
    term *= is_far ? ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * size)
                   : x * x / (4 * k * (k + order));
  }
  return order == 0 ? sum : std::copysign(sum, x);
}

struct Reference {
  Elementwise function;
  Exact (*exact)(Exact x, Exact y);
  double ulps = 0.5;
};

// clang-format off
const Reference kReferences[] = {
    {kAdd, [](Exact x, Exact y) { return x + y; }},
    {kSub, [](Exact x, Exact y) { return x - y; }},
    {kMul, [](Exact x, Exact y) { return x * y; }},
    {kDiv, [](Exact x, Exact y) { return x / y; }},
    {kDivNoNan, [](Exact x, Exact y) { return y == 0 ? 0 : x / y; }},
    {kMulNoNan, [](Exact x, Exact y) { return y == 0 ? 0 : x * y; }},
    {kPow, [](Exact x, Exact y) { return std::pow(x, y); }, 1},
    {kMaximum, [](Exact x, Exact y) { return std::isnan(y) ? y : std::max(x, y); }},
    {kMinimum, [](Exact x, Exact y) { return std::isnan(y) ? y : std::min(x, y); }},
    {kSquaredDifference, [](Exact x, Exact y) { return (x - y) * (x - y); }, 2},
    {kXlogy, [](Exact x, Exact y) { return x == 0 ? 0 : x * std::log(y); }, 2},
    {kLeakyRelu, [](Exact x, Exact y) { return x > 0 ? x : x * y; }},
    {kReluGrad, [](Exact x, Exact y) { return y > 0 ? x : 0; }},
    {kRelu6Grad, [](Exact x, Exact y) { return y > 0 && y < 6 ? x : 0; }},
    {kEqual, [](Exact x, Exact y) -> Exact { return x == y; }},
    {kNotEqual, [](Exact x, Exact y) -> Exact { return x != y; }},
    {kLess, [](Exact x, Exact y) -> Exact { return x < y; }},
    {kLessEqual, [](Exact x, Exact y) -> Exact { return x <= y; }},
    {kGreater, [](Exact x, Exact y) -> Exact { return x > y; }},
    {kGreaterEqual, [](Exact x, Exact y) -> Exact { return x >= y; }},
    {kIsNan, [](Exact x, Exact) -> Exact { return std::isnan(x); }},
    {kIsInf, [](Exact x, Exact) -> Exact { return std::isinf(x); }},
    {kIsFinite, [](Exact x, Exact) -> Exact { return std::isfinite(x); }},
    {kNeg, [](Exact x, Exact) { return -x; }},
    {kAbs, [](Exact x, Exact) { return std::abs(x); }},
    {kSign, [](Exact x, Exact) { return x > 0 ? 1 : x < 0 ? -1 : std::abs(x); }},
    {kSqrt, [](Exact x, Exact) { return std::sqrt(x); }},
    {kRsqrt, [](Exact x, Exact) { return 1 / std::sqrt(x); }, 1},
    {kExp, [](Exact x, Exact) { return std::exp(x); }, 1},
    {kExpm1, [](Exact x, Exact) { return std::expm1(x); }, 2},
    {kLog, [](Exact x, Exact) { return std::log(x); }, 1},
    {kLog1p, [](Exact x, Exact) { return std::log1p(x); }, 2},
    {kSin, [](Exact x, Exact) { return std::sin(x); }, 2},
    {kCos, [](Exact x, Exact) { return std::cos(x); }, 2},
    {kTanh, [](Exact x, Exact) { return std::tanh(x); }, 2},
    {kErf, [](Exact x, Exact) { return std::erf(x); }, 2},
    {kErfc, [](Exact x, Exact) { return std::erfc(x); }, 3},
    {kMod, [](Exact x, Exact y) { return std::fmod(x, y); }, 0},
    {kAtan2, [](Exact x, Exact y) { return std::atan2(x, y); }, 2},
    {kTan, [](Exact x, Exact) { return std::tan(x); }, 3},
    {kAsin, [](Exact x, Exact) { return std::asin(x); }, 2},
    {kAcos, [](Exact x, Exact) { return std::acos(x); }, 2},
    {kAtan, [](Exact x, Exact) { return std::atan(x); }, 2},
    {kSinh, [](Exact x, Exact) { return std::sinh(x); }, 2},
    {kCosh, [](Exact x, Exact) { return std::cosh(x); }, 2},
    {kAsinh, [](Exact x, Exact) { return std::asinh(x); }, 2},
    {kAcosh, [](Exact x, Exact) { return std::acosh(x); }, 2},
    {kAtanh, [](Exact x, Exact) { return std::atanh(x); }, 2},
    {kLgamma, [](Exact x, Exact) { return std::lgamma(x); }, 4},
    {kBesselI0e, [](Exact x, Exact) { return scaled_bessel(0, x); }, 3},
    {kBesselI1e, [](Exact x, Exact) { return scaled_bessel(1, x); }, 3},
    {kFloor, [](Exact x, Exact) { return std::floor(x); }},
    {kCeil, [](Exact x, Exact) { return std::ceil(x); }},
    {kRint, [](Exact x, Exact) { return std::rint(x); }},
    {kSigmoid, [](Exact x, Exact) { return 1 / (1 + std::exp(-x)); }, 2},
    {kRelu, [](Exact x, Exact) { return x <= 0 ? 0 : x; }},
    {kRelu6, [](Exact x, Exact) { return x <= 0 ? 0 : x > 6 ? 6 : x; }},
    {kElu, [](Exact x, Exact) { return x < 0 ? std::expm1(x) : x; }, 2},
    {kSoftplus, [](Exact x, Exact) { return x > 50 ? x : std::log1p(std::exp(x)); }, 3},
    {kSoftsign, [](Exact x, Exact) { return x / (1 + std::abs(x)); }, 1},
};
// clang-format on

template <class T>
bool is_close(double actual, Exact exact, double ulps) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(exact)) return std::isnan(actual);
  if (actual == static_cast<T>(exact)) return true;
  // Denormal results may be flushed to zero.
  return std::abs(actual - exact) <= ulps * Limits::epsilon() * std::abs(exact) + Limits::min() &&
         !std::isinf(exact);
}

TEST_P(EveryTarget, FunctionsAreAccurateEverywhere) {
  for (const DType dtype : {float32, float64}) {
    const Tensor x = awkward_operand(dtype, true);
    const Tensor y = awkward_operand(dtype, false);
    const auto xs = doubles(x);
    const auto ys = doubles(y);
    const auto close = dtype == float32 ? is_close<float> : is_close<double>;
    for (const Reference& reference : kReferences) {
      if (real_span_kernel(reference.function, dtype).function == nullptr) continue;
      const auto results = doubles(run_span(reference.function, x, y, Scalars::kNeither));
      for (std::size_t i = 0; i < results.size(); ++i) {
        const Exact exact = reference.exact(xs[i], ys[i]);
        if (close(results[i], exact, reference.ulps)) continue;
        ADD_FAILURE() << "function " << static_cast<int>(reference.function) << " of "
                      << name_of(dtype) << " " << xs[i] << " and " << ys[i] << " is " << results[i]
                      << ", not " << exact;
        break;
      }
    }
  }
}

TEST_P(EveryTarget, OddFunctionsKeepTheSignOfZero) {
  const Tensor zero = Tensor::of({-0.0F});
  for (const Elementwise f :
       {kSin, kTan, kAsin, kAtan, kSinh, kTanh, kAsinh, kAtanh, kExpm1, kLog1p, kErf}) {
    EXPECT_TRUE(identical(run_span(f, zero, zero, Scalars::kNeither), zero));
  }
}

TEST_P(EveryTarget, ResultsDependOnNeitherCutsNorForms) {
  for (const DType dtype : {float32, float64}) {
    const Tensor x = uniform(dtype, {70}, 0.1, 3);
    const Tensor y = Tensor::of(std::vector<double>(70, 0.7)).cast(dtype);
    for (int index = 0; index < kElementwiseCount; ++index) {
      const auto f = static_cast<Elementwise>(index);
      if (real_span_kernel(f, dtype).function == nullptr) continue;
      const Tensor whole = run_span(f, x, y, Scalars::kNeither);
      for (int64_t count = 1; count < 36; ++count) {
        const Tensor piece = run_span(f, x.view(3, {count}), y.view(0, {1}), Scalars::kY);
        ASSERT_TRUE(identical(piece, whole.view(3, {count}))) << index << " " << count;
      }
      if (is_unary(f)) continue;
      ASSERT_TRUE(identical(run_span(f, y.view(0, {1}), x, Scalars::kX),
                            run_span(f, y, x, Scalars::kNeither)));
    }
  }
}

TEST_P(EveryTarget, SelectsElementsOfEverySize) {
  const Tensor condition = uniform(int32, {77}, 0, 2).cast(DType::kBool);
  for (const DType dtype : {int8, int16, float32, float64, complex128}) {
    const Tensor x = uniform(dtype, {77}, 0, 100, 2);
    const Tensor y = uniform(dtype, {77}, 0, 100, 3);
    Tensor expected = y.clone();
    for (int64_t i = 0; i < 77; ++i) {
      if (condition.data<bool>()[i]) copy_elements(x, i, expected, i, 1);
    }
    Tensor out = y.clone();
    select(condition.data<bool>(), x.raw(), out.raw(), out.raw(), 77, size_of(dtype));
    EXPECT_TRUE(identical(out, expected)) << name_of(dtype);
  }
}

TEST_P(EveryTarget, LongCastsAgreeWithShortOnes) {
  const std::vector types = {DType::kBool, int8,    uint8,     int16,     uint16,
                             int32,        uint32,  int64,     uint64,    float16,
                             float32,      float64, complex64, complex128};
  for (const DType from : types) {
    const Tensor x = awkward_operand(float64, false).view(0, {150}).cast(from);
    for (const DType to : types) {
      const Tensor whole = x.cast(to);
      for (int64_t i = 0; i < x.size(); ++i) {
        ASSERT_TRUE(identical(whole.view(i, {1}), x.view(i, {1}).cast(to)))
            << name_of(from) << " to " << name_of(to);
      }
    }
  }
  EXPECT_EQ(Tensor::of({-2.9, 3e9, kNaN}).cast(int32).to_vector<int>(),
            (std::vector{-2, INT32_MIN, INT32_MIN}));
}

TEST_P(EveryTarget, IntegerDivisionRoundsEachWay) {
  const std::vector<int64_t> values = {INT32_MIN, INT32_MIN + 1, -46341,   -7, -2, -1, 1, 2, 3, 7,
                                       46341,     INT32_MAX - 1, INT32_MAX};
  std::vector<int64_t> xs;
  std::vector<int64_t> ys;
  for (const int64_t x : values) {
    xs.insert(xs.end(), values.size(), x);
    ys.insert(ys.end(), values.begin(), values.end());
  }
  for (const DType dtype : {int32, int64}) {
    for (const Elementwise f : {kDiv, kFloorDiv, kMod, kFloorMod}) {
      std::vector<int64_t> expected(xs.size());
      std::transform(xs.begin(), xs.end(), ys.begin(), expected.begin(), [&](int64_t x, int64_t y) {
        const auto times =
            f == kDiv || f == kMod ? x / y : static_cast<int64_t>(std::floor(Exact(x) / y));
        return f == kDiv || f == kFloorDiv ? times : x - times * y;
      });
      Tensor out = Tensor::of(xs).cast(dtype);
      const SpanFunction divide = integer_span_kernel(f, dtype).function;
      divide(out.raw(), Tensor::of(ys).cast(dtype).raw(), out.raw(), out.size(), Scalars::kNeither);
      EXPECT_TRUE(identical(out, Tensor::of(expected).cast(dtype))) << static_cast<int>(f);
      const Tensor zero = Tensor::zeros(dtype, {});
      EXPECT_THROW(divide(out.raw(), zero.raw(), out.raw(), out.size(), Scalars::kY), Error);
    }
  }
}

TEST_P(EveryTarget, ComplexFunctionsAgreeWithTheStandardLibrary) {
  using Complex = std::complex<double>;
  const auto reals = doubles(awkward_operand(float32, true));
  const auto imaginaries = doubles(awkward_operand(float32, false));
  std::vector<Complex> values(reals.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = {reals[i], imaginaries[i]};
  for (int i = 0; i < 99; ++i) values.push_back(std::polar(1.0F, static_cast<float>(i)));
  const Tensor x = Tensor::of(values);
  std::rotate(values.begin(), values.begin() + 7, values.end());
  const Tensor y = Tensor::of(values);
  for (int index = 0; index < kElementwiseCount; ++index) {
    const auto f = static_cast<Elementwise>(index);
    const auto results_of = [&](const SpanKernel& kernel, DType dtype) {
      Tensor out(kernel.result_size == kernel.operand_size ? dtype
                 : dtype == complex64                      ? float32
                                                           : float64,
                 x.shape());
      kernel.function(x.cast(dtype).raw(), y.cast(dtype).raw(), out.raw(), out.size(),
                      Scalars::kNeither);
      return out;
    };
    if (complex_span_kernel(f, complex64).function == nullptr) continue;
    const Tensor exact = results_of(plain_span_kernel(f, complex128), complex128);
    for (const DType dtype : {complex64, complex128}) {
      const auto wanted = exact.cast(dtype).cast(complex128).to_vector<Complex>();
      const auto found =
          results_of(complex_span_kernel(f, dtype), dtype).cast(complex128).to_vector<Complex>();
      for (std::size_t i = 0; i < found.size(); ++i) {
        const double allowed = (dtype == complex64 ? 3e-7 : 1e-14) * std::abs(wanted[i]) + 1e-37;
        const bool is_finite = std::isfinite(std::abs(wanted[i]));
        ASSERT_TRUE(is_finite ? std::abs(found[i] - wanted[i]) <= allowed
                              : !std::isfinite(std::abs(found[i])))
            << "function " << index << " of " << name_of(dtype) << x.data<Complex>()[i] << " and "
            << values[i] << " is " << found[i] << ", not " << wanted[i];
      }
    }
  }
}

Tensor reduced(Reduction reduction, const Tensor& x, AxisView view) {
  Tensor out(x.dtype(), {view.outer * view.inner});
  reduce(reduction, x.dtype(), x.raw(), view, out.raw());
  return out;
}

const AxisView kViews[] = {{1, 1, 1},    {9, 3, 1},   {7, 21, 1},   {3, 5000, 1},
                           {1, 1100, 3}, {3, 33, 37}, {2, 70, 1100}};

TEST_P(EveryTarget, ReductionsMatchNaiveLoops) {
  for (const DType dtype : {float32, float64, int32, int64}) {
    for (const AxisView view : kViews) {
      // Whole numbers, so that every order of adding gives the same sum.
      const Tensor x =
          uniform(int32, {view.outer * view.length * view.inner}, -900, 700).cast(dtype);
      const auto values = doubles(x);
      const auto sums = doubles(reduced(Reduction::kSum, x, view));
      const auto maxima = doubles(reduced(Reduction::kMax, x, view));
      const auto minima = doubles(reduced(Reduction::kMin, x, view));
      std::vector<int64_t> positions(sums.size());
      arg_reduce(Reduction::kMax, dtype, x.raw(), view, positions.data());
      for (int64_t i = 0; i < view.outer * view.inner; ++i) {
        std::vector<double> line(view.length);
        for (int64_t k = 0; k < view.length; ++k) {
          line[k] = values[(i / view.inner * view.length + k) * view.inner + i % view.inner];
        }
        const auto greatest = std::max_element(line.begin(), line.end());
        ASSERT_EQ(sums[i], std::accumulate(line.begin(), line.end(), 0.0));
        ASSERT_EQ(maxima[i], *greatest);
        ASSERT_EQ(minima[i], *std::min_element(line.begin(), line.end()));
        ASSERT_EQ(positions[i], greatest - line.begin());
      }
    }
  }
}

TEST_P(EveryTarget, ReductionsPropagateNaNFromAnyPosition) {
  for (const AxisView view : {AxisView{1, 3, 1}, AxisView{1, 83, 1}, AxisView{1, 83, 2}}) {
    for (int64_t position = 0; position < view.length; ++position) {
      Tensor x = uniform(float32, {view.length * view.inner}, -1, 1);
      x.data<float>()[position * view.inner] = kNaN;
      for (const Reduction r : {Reduction::kSum, Reduction::kMax, Reduction::kMin}) {
        ASSERT_TRUE(std::isnan(*reduced(r, x, view).data<float>())) << position;
      }
    }
  }
}

TEST_P(EveryTarget, LongSumsAreAccurateAndIndependentOfThreads) {
  constexpr int64_t kCount = 3'000'000;
  for (const double spread : {0.0, 1.0}) {
    const Tensor x = uniform(float32, {kCount}, 0.1, 0.1 + spread);
    for (const int64_t inner : {1, 3}) {
      double exact = 0;
      for (int64_t i = 0; i < kCount; i += inner) exact += x.data<float>()[i];
      const Tensor sums = reduced(Reduction::kSum, x, {1, kCount / inner, inner});
      EXPECT_NEAR(*sums.data<float>() / exact, 1, 5e-7);
      const ComputeScope one_thread(1);
      EXPECT_TRUE(identical(sums, reduced(Reduction::kSum, x, {1, kCount / inner, inner})));
    }
  }
}

/// The element of `shape` that element `index` of `result` is broadcast from.
int64_t source_of(int64_t index, const Shape& result, const Shape& shape) {
  int64_t source = 0;
  int64_t stride = 1;
  for (int axis = -1; axis >= -shape.rank(); index /= result.dim(axis), --axis) {
    source += index % result.dim(axis) % shape.dim(axis) * stride;
    stride *= shape.dim(axis);
  }
  return source;
}

TEST(Broadcast, MatchesNaiveIndexing) {
  std::mt19937 random(1);
  constexpr int64_t kSizes[] = {1, 2, 3, 5, 20, 63, 64, 300};
  for (int trial = 0; trial < 400; ++trial) {
    Shape shapes[2];
    for (int64_t size = 1, rank = random() % 7; rank > 0 && size < 400; --rank) {
      const int64_t dim = kSizes[random() % std::size(kSizes)];
      size *= dim;
      for (Shape& shape : shapes) shape.push_back(random() % 3 == 0 ? 1 : dim);
    }
    if (trial % 3 == 0 && shapes[1].rank() > 0) shapes[1] = shapes[1].slice(1, shapes[1].rank());
    const DType dtype = std::array{float32, float64, int16, complex128, DType::kBool}[trial % 5];
    const Elementwise f = dtype == DType::kBool || trial % 4 == 0 ? kEqual : kSub;
    const Tensor x = uniform(int32, shapes[0], 0, 4, trial).cast(dtype);
    const Tensor y = uniform(int32, shapes[1], 0, 4, trial + 1).cast(dtype);
    const Shape shape = broadcast_shapes(shapes[0], shapes[1]);
    const auto xs = doubles(x);
    const auto ys = doubles(y);
    Tensor out =
        f == kSub && x.shape() == shape ? x : Tensor(f == kSub ? dtype : DType::kBool, shape);
    // New memory may hold bytes that are no bools.
    if (f == kEqual) std::fill_n(static_cast<char*>(out.raw()), out.size(), 7);
    apply_elementwise(f, x, y, out);
    const auto results = doubles(out);
    for (int64_t i = 0; i < out.size(); ++i) {
      const double difference =
          xs[source_of(i, shape, shapes[0])] - ys[source_of(i, shape, shapes[1])];
      ASSERT_EQ(results[i], f == kSub ? difference : difference == 0)
          << shapes[0].to_string() << shapes[1].to_string() << " at " << i;
    }
  }
}

TEST(IntegerKernels, NeverTrap) {
  const auto apply = [](Elementwise f, int64_t x, int64_t y) {
    Tensor out(int64, {});
    apply_elementwise(f, Tensor::scalar(x), Tensor::scalar(y), out);
    return out.item<int64_t>();
  };
  constexpr int64_t kLeast = std::numeric_limits<int64_t>::min();
  for (const Elementwise f : {kDiv, kFloorDiv}) EXPECT_EQ(apply(f, kLeast, -1), kLeast);
  for (const Elementwise f : {kMod, kFloorMod}) EXPECT_EQ(apply(f, kLeast, -1), 0);
  for (const Elementwise f : {kDiv, kFloorDiv, kMod, kFloorMod}) {
    EXPECT_THROW(apply(f, 1, 0), Error);
  }
  EXPECT_EQ(apply(kPow, 2, 64), 0);
  EXPECT_EQ(apply(kAbs, kLeast, 0), kLeast);
}

}  // namespace
}  // namespace suiro::kernels

// Products and convolutions against naive loops.
#include "plugin.h"

namespace suiro::device {
namespace {

using Products = OnCard;
using Pass = Convolution::Pass;

TEST_F(Products, MatchNaiveLoops) {
  card->prepare_products();
  for (int trial = 0; trial < 60; ++trial) {
    for (const Operands operands : operand_types()) {
      const auto size = [&](int most) { return between(0, 4) == 0 ? 1 : between(2, most); };
      Product product = {operands, between(1, 3), size(20), size(40), size(300), {}, {}};
      product.accumulates = between(0, 1) == 1;
      const auto lay_out = [&](Product::Matrix& matrix, std::int64_t rows, std::int64_t columns) {
        matrix.is_transposed = between(0, 1) == 1;
        if (matrix.is_transposed) std::swap(rows, columns);
        matrix.row_stride = rows == 1 ? 0 : columns + between(0, 2);
        const std::int64_t span = (rows - 1) * matrix.row_stride + columns;
        matrix.batch_stride = between(0, 2) == 0 ? 0 : span + between(0, 2);
        return sample((product.batch - 1) * matrix.batch_stride + span, operands);
      };
      const std::vector<double> a = lay_out(product.a, product.rows, product.depth),
                                b = lay_out(product.b, product.depth, product.columns);
      std::vector<double> c =
          sample(product.batch * product.rows * product.columns, result_of(operands));
      const Address on_a = upload_as(a, operands), on_b = upload_as(b, operands),
                    on_c = upload_as(c, result_of(operands));
      const auto multiply = [&] { card->multiply(product, on_a, on_b, on_c); };
      trial % 2 == 0 ? multiply() : card->record(multiply)->replay();

      for (std::int64_t at = 0; at < std::ssize(c); ++at) {
        const std::int64_t j = at % product.columns, i = at / product.columns % product.rows,
                           s = at / product.columns / product.rows;
        const auto place = [&](const Product::Matrix& matrix, std::int64_t row,
                               std::int64_t column) {
          if (matrix.is_transposed) std::swap(row, column);
          return s * matrix.batch_stride + row * matrix.row_stride + column;
        };
        if (!product.accumulates) c[at] = 0;
        for (std::int64_t p = 0; p < product.depth; ++p) {
          c[at] += a[place(product.a, i, p)] * b[place(product.b, p, j)];
        }
      }
      ASSERT_NO_FATAL_FAILURE(expect_sums(on_c, c, operands)) << "trial " << trial;
    }
  }
}

class Convolutions : public OnCard {
 protected:
  Convolution random_convolution(int width) {
    Convolution convolution = {
        .batch = between(1, 2), .groups = width > 1 ? 1 : between(1, 3), .axes = {}};
    convolution.channels = convolution.groups * width * between(1, 2);
    convolution.filters = convolution.groups * width * between(1, 2);
    convolution.axes.resize(between(2, 3));
    for (Convolution::Axis& axis : convolution.axes) {
      axis = {0, 0, between(1, 3), between(1, 3), between(1, 2), 0, 0};
      const int reach = static_cast<int>((axis.taps - 1) * axis.dilation);
      axis.before = between(0, reach), axis.after = between(0, reach);
      axis.input = reach + between(1, convolution.axes.size() == 2 ? 14 : 3);
      axis.output = (axis.before + axis.input + axis.after - reach - 1) / axis.stride + 1;
    }
    return convolution;
  }

  /// False if there is no plan.
  bool check(const Convolution& convolution, bool is_recorded) {
    const std::shared_ptr<ConvolutionPlan> plan = card->plan(convolution);
    if (plan == nullptr) return false;
    EXPECT_EQ(card->plan(convolution), plan);
    const std::int64_t depth = convolution.channels / convolution.groups;
    std::int64_t inputs = 1, outputs = 1, taps = 1;
    for (const auto& axis : convolution.axes) {
      inputs *= axis.input, outputs *= axis.output, taps *= axis.taps;
    }
    // y, x and w: each pass's number is that of its result.
    const std::int64_t counts[] = {convolution.batch * outputs * convolution.filters,
                                   convolution.batch * inputs * convolution.channels,
                                   convolution.filters * taps * depth};
    const int result = static_cast<int>(convolution.pass);
    std::vector<double> values[3];
    Address arrays[3];
    for (int i = 0; i < 3; ++i) {
      values[i] = i == result ? std::vector<double>(counts[i], NAN)
                              : sample(counts[i], convolution.operands);
      arrays[i] = upload_as(values[i],
                            i == result ? result_of(convolution.operands) : convolution.operands);
    }
    const Address workspace = card->allocate(plan->workspace_bytes());
    const auto run = [&] { plan->run(arrays[1], arrays[2], arrays[0], workspace); };
    is_recorded ? card->record(run)->replay() : run();
    card->free(workspace);

    std::vector<double> wanted(counts[result]);
    for (std::int64_t at = 0; at < counts[0]; ++at) {
      const std::int64_t filter = at % convolution.filters, window = at / convolution.filters;
      const std::int64_t group = filter / (convolution.filters / convolution.groups);
      for (std::int64_t tap = 0; tap < taps; ++tap) {
        const std::int64_t pixel = pixel_of(convolution, window, tap);
        for (std::int64_t c = 0; pixel >= 0 && c < depth; ++c) {
          const std::int64_t places[] = {at, pixel * convolution.channels + group * depth + c,
                                         (filter * taps + tap) * depth + c};
          const int a = (result + 1) % 3, b = (result + 2) % 3;
          wanted[places[result]] += values[a][places[a]] * values[b][places[b]];
        }
      }
    }
    expect_sums(arrays[result], wanted, convolution.operands);
    return true;
  }

  /// -1 in the padding.
  static std::int64_t pixel_of(const Convolution& convolution, std::int64_t window,
                               std::int64_t tap) {
    std::int64_t pixel = 0, stride = 1;
    for (auto axis = convolution.axes.rbegin(); axis != convolution.axes.rend(); ++axis) {
      const std::int64_t at =
          window % axis->output * axis->stride + tap % axis->taps * axis->dilation - axis->before;
      if (at < 0 || at >= axis->input) return -1;
      pixel += at * stride;
      stride *= axis->input, window /= axis->output, tap /= axis->taps;
    }
    return window * stride + pixel;
  }
};

TEST_F(Convolutions, MatchNaiveLoops) {
  for (const Operands operands : operand_types()) {
    int planned = 0;
    for (int trial = 0; trial < 24; ++trial) {
      SCOPED_TRACE(testing::Message()
                   << "type " << static_cast<int>(operands) << ", trial " << trial);
      Convolution convolution = random_convolution(trial % 4 < 2 ? 8 : 1);
      convolution.operands = operands;
      for (const Pass pass : {Pass::kForward, Pass::kToInput, Pass::kToFilter}) {
        convolution.pass = pass;
        planned += check(convolution, trial % 2 == 1);
      }
    }
    // cuDNN need not have an engine for each, and it has few for float64.
    if (operands != Operands::kFloat64) {
      EXPECT_GT(planned, operands == Operands::kBfloat16 ? 0 : 36);
    }
  }
}

TEST_F(Convolutions, KeepANaNWithinItsWindows) {
  const Convolution::Axis axis = {16, 16, 3, 1, 1, 1, 1};
  const auto plan = card->plan({Pass::kForward, Operands::kFloat32, 1, 64, 64, 1, {axis, axis}});
  ASSERT_NE(plan, nullptr);
  std::vector<float> x(16 * 16 * 64, 1);
  x[(5 * 16 + 5) * 64] = NAN;
  const Address y = allocate(x.size() * 4);
  plan->run(upload(x), upload(std::vector<float>(64 * 9 * 64, 1)), y,
            allocate(plan->workspace_bytes()));
  const std::vector<float> got = download<float>(y, x.size());
  EXPECT_EQ(std::ranges::count_if(got, [](float value) { return std::isnan(value); }), 9 * 64);
}

}  // namespace
}  // namespace suiro::device

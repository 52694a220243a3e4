// Convolution's three passes. A pointwise one is a product, and a depthwise one a fused sum. The
// rest go to the library or, if that has no way, through a matrix of patches.
#include "device/forms/products.h"
#include "device/forms/windows.h"

namespace suiro::device {
namespace {

using Pass = Convolution::Pass;
using kernels::WindowAxis;

/// A longer sum on tensor cores could stray by more than 1e-5.
constexpr std::int64_t kMaxSplitTerms = 2304;
constexpr std::int64_t kLeastSplitChannels = 32;

/// One pass. The array that it gives is missing.
struct Convolving {
  const FormContext& c;
  Pass pass;
  Windows windows;
  /// [taps, channels of a group, filters]
  Shape filter_shape;
  Array x;
  Array w;
  Array y;

  std::int64_t filters() const { return filter_shape[2]; }
  std::int64_t groups() const { return windows.channels / filter_shape[1]; }
  DType dtype() const { return (pass == Pass::kToFilter ? x : w).dtype(); }
};

Convolving operands_of(const FormContext& c, Pass pass) {
  const Shape& filter = pass == Pass::kToFilter ? c.output_shape() : c.input_shape(1);
  const Windows windows(c, pass == Pass::kToInput ? c.output_shape() : c.input_shape(0), filter);
  Convolving all{c, pass, windows, {windows.taps(), filter.dim(-2), filter.dim(-1)}};
  if (pass != Pass::kToInput) all.x = windows.channels_last(c.input(0));
  if (pass != Pass::kToFilter) all.w = c.input(1).as(all.filter_shape);
  if (pass != Pass::kForward) all.y = windows.channels_last(c.input(2));
  return all;
}

void set_result(const Convolving& all, const Array& result) {
  const Windows& windows = all.windows;
  if (all.pass == Pass::kToFilter) return all.c.set_output(result);
  const Shape shape = all.pass == Pass::kToInput
                          ? windows.input_shape(windows.channels)
                          : windows.output_shape(result.size() / windows.outputs());
  all.c.set_output(windows.as_given(result.as(shape)));
}

bool has_no_terms(const Convolving& all) {
  return all.windows.inputs() == 0 || all.windows.outputs() == 0 || all.filter_shape.size() == 0;
}

bool is_pointwise(const Windows& windows) {
  return std::ranges::all_of(windows.axes, [](const WindowAxis& axis) {
    return axis.taps == 1 && axis.stride == 1 && axis.input == axis.output;
  });
}

/// One product for each group.
Array by_patches(const Convolving& all) {
  const Windows& windows = all.windows;
  const std::int64_t groups = all.groups(), outputs = windows.outputs();
  const std::int64_t terms = windows.taps() * all.filter_shape[1];
  // Both move the groups past `rows` rows.
  const auto groups_first = [&](const Array& x, std::int64_t rows) {
    return permute(x.as({rows, groups, x.size() / rows / groups}), {1, 0, 2});
  };
  const auto groups_last = [&](const Array& x, std::int64_t rows) {
    return permute(x.as({groups, rows, x.size() / rows / groups}), {1, 0, 2});
  };
  const Tracer& tracer = all.c.tracer();
  if (all.pass != Pass::kToInput) {
    const Array pixels =
        is_pointwise(windows) ? all.x : permute(windows.patches(all.x, 0), {1, 0, 2});
    const Array patches =
        groups_first(pixels, outputs * windows.taps()).as({groups, outputs, terms});
    return all.pass == Pass::kForward
               ? groups_last(multiply(tracer, patches, false, groups_first(all.w, terms), false),
                             outputs)
               : groups_last(multiply(tracer, patches, true, groups_first(all.y, outputs), false),
                             terms);
  }
  Array spread = groups_last(
      multiply(tracer, groups_first(all.y, outputs), false, groups_first(all.w, terms), true),
      outputs * windows.taps());
  if (is_pointwise(windows)) return spread;
  const auto [output, tap] = windows.holders(all.c.owner());
  const Array rows = convert(output, int64) * windows.taps() + convert(tap, int64);
  return reduce(
      Elementwise::kAdd,
      take_pixels(spread.as({spread.size() / windows.channels, windows.channels}), rows, 0), 0);
}

Convolution problem_of(const Convolving& all) {
  const Windows& windows = all.windows;
  Convolution problem{.pass = all.pass,
                      .batch = windows.batch,
                      .channels = windows.channels,
                      .filters = all.filters(),
                      .groups = all.groups()};
  for (const WindowAxis& axis : windows.axes) {
    // Padding that no window reaches may be added, to make it even.
    const std::int64_t reached = axis.reach().end - axis.input;
    const bool can_be_even = axis.padding >= reached && axis.padding < reached + axis.stride;
    problem.axes.push_back({axis.input, axis.output, axis.taps, axis.stride, axis.dilation,
                            axis.padding,
                            can_be_even ? axis.padding : std::max<std::int64_t>(reached, 0)});
  }
  return problem;
}

/// Whether to reach the tensor cores with three TF32 products for each of float32. The library
/// takes most of a second to plan for bfloat16, and the filter's gradient is too long a sum.
bool should_split(const Convolving& all) {
  const std::int64_t summed = all.pass == Pass::kForward ? all.windows.channels : all.filters();
  const double operations = 2.0 * static_cast<double>(all.windows.outputs()) *
                            static_cast<double>(all.filter_shape.size());
  const auto fits = [](std::int64_t depth) {
    return depth >= kLeastSplitChannels && depth % 4 == 0;
  };
  return narrowing_for(all.c.tracer(), all.dtype(), operations) == Narrowing::kSplit &&
         all.pass != Pass::kToFilter && all.groups() == 1 && fits(all.windows.channels) &&
         fits(all.filters()) && all.windows.taps() * summed <= kMaxSplitTerms;
}

std::optional<Array> by_library(const Convolving& all, bool splits) {
  Convolution problem = problem_of(all);
  problem.operands =
      splits ? Operands::kTensorFloat32 : plain_operands(all.c.tracer(), all.dtype());
  if (splits) (all.pass == Pass::kForward ? problem.channels : problem.filters) *= 3;
  std::shared_ptr<ConvolutionPlan> plan = all.c.tracer().card().backend().plan(problem);
  if (!plan) return std::nullopt;

  Node node{NodeKind::kConvolution, all.dtype()};
  const auto add_operand = [&](const Array& x, int summed_axis, bool is_left) {
    const std::int64_t rows = size_between(x.shape, 0, normalize_axis(summed_axis, x.rank()));
    node.operands.push_back(
        (splits ? split_rows(x, rows, "tensor_float_part($0, $1)", float32, is_left) : x).id);
  };
  if (all.pass != Pass::kToInput) add_operand(all.x, -1, true);
  // The library gives wrong results for the strides of TensorFlow's filters.
  if (all.pass != Pass::kToFilter)
    add_operand(permute(all.w, {2, 0, 1}), all.pass == Pass::kForward ? 2 : 0, false);
  if (all.pass != Pass::kForward) add_operand(all.y, -1, true);

  const Windows& windows = all.windows;
  const Shape shape = all.pass == Pass::kToInput ? windows.input_shape(windows.channels)
                      : all.pass == Pass::kToFilter
                          ? Shape{all.filters(), windows.taps(), all.filter_shape[1]}
                          : windows.output_shape(all.filters());
  node.size = shape.size();
  Computation& owner = all.c.owner();
  const Array result{&owner, owner.add_convolution(std::move(node), {all.pass, std::move(plan)}),
                     shape};
  return all.pass == Pass::kToFilter ? permute(result, {1, 2, 0}) : result;
}

template <Pass kPass>
void convolution_form(const FormContext& c) {
  const Convolving all = operands_of(c, kPass);
  if (has_no_terms(all)) return c.set_zeros(0);
  std::optional<Array> result;
  if (all.windows.taps() > 1) {
    if (should_split(all)) result = by_library(all, true);
    if (!result) result = by_library(all, false);
  }
  set_result(all, result ? *result : by_patches(all));
}

template <Pass kPass>
void depthwise_form(const FormContext& c) {
  const Convolving all = operands_of(c, kPass);
  if (has_no_terms(all)) return c.set_zeros(0);
  const Windows& windows = all.windows;
  const Shape each_pixel = {windows.channels, all.filters()};
  if (kPass == Pass::kToInput) {
    const auto [output, tap] = windows.holders(c.owner());
    const Array weights =
        take_pixels(all.w.as({windows.taps(), each_pixel.size()}), choose(output < 0, -1, tap), 0);
    const Array terms = take_pixels(all.y, output, 0) * weights;
    return set_result(all, reduce(Elementwise::kAdd,
                                  reduce(Elementwise::kAdd, terms, 0)
                                      .as({windows.inputs(), windows.channels, all.filters()}),
                                  2));
  }
  const Array patches =
      windows.patches(all.x, 0).as({windows.taps(), windows.outputs(), windows.channels, 1});
  const Array other = kPass == Pass::kForward
                          ? all.w.as(Shape{windows.taps(), 1}.concat(each_pixel))
                          : all.y.as(Shape{windows.outputs()}.concat(each_pixel));
  set_result(all, reduce(Elementwise::kAdd, patches * other, kPass == Pass::kForward ? 0 : 1));
}

/// For an input, a filter and their convolution.
double convolution_operations(std::span<const Shape> inputs, const Shape& output) {
  const double filters = inputs[1].rank() > 0 ? static_cast<double>(inputs[1].dim(-1)) : 1;
  return 2 * static_cast<double>(output.size()) * static_cast<double>(inputs[1].size()) /
         std::max(filters, 1.0);
}

}  // namespace

void add_convolution_forms(Forms& forms) {
  for (const auto& [name, version] :
       {std::pair<std::string, std::string>{"Conv2D", ""}, {"Conv3D", "V2"}}) {
    forms.add(name, convolution_form<Pass::kForward>).counting(convolution_operations);
    forms.add(name + "BackpropInput" + version, convolution_form<Pass::kToInput>)
        .on_host({0})
        .counting([](std::span<const Shape> inputs, const Shape&) {
          return convolution_operations(inputs, inputs[2]);
        });
    forms.add(name + "BackpropFilter" + version, convolution_form<Pass::kToFilter>)
        .on_host({1})
        .counting([](std::span<const Shape> inputs, const Shape& filter) {
          return convolution_operations(std::array{inputs[0], filter}, inputs[2]);
        });
  }
  forms.add("DepthwiseConv2dNative", depthwise_form<Pass::kForward>);
  forms.add("DepthwiseConv2dNativeBackpropInput", depthwise_form<Pass::kToInput>).on_host({0});
  forms.add("DepthwiseConv2dNativeBackpropFilter", depthwise_form<Pass::kToFilter>).on_host({1});
}

}  // namespace suiro::device

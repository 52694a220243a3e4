// Ops across the channels of each pixel: colour spaces, contrast and local normalisation.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/parallel.h"
#include "kernels/local_response.h"
#include "ops/array/array_op.h"
#include "ops/widening.h"

namespace suiro {
namespace {

using std::int64_t;
using Color = std::array<double, 3>;

Color to_hsv(const Color& rgb) {
  const auto [r, g, b] = rgb;
  const double value = std::max({r, g, b});
  const double range = value - std::min({r, g, b});
  const double sixths = r == value   ? (g - b) / range
                        : g == value ? (b - r) / range + 2
                                     : (r - g) / range + 4;
  const double hue = range > 0 ? sixths / 6 : 0;
  return {hue < 0 ? hue + 1 : hue, value > 0 ? range / value : 0, value};
}

/// How much of the red, green and blue a pure hue has.
Color pure_color(double hue) {
  const auto unit = [](double x) { return std::clamp(x, 0.0, 1.0); };
  return {unit(std::abs(6 * hue - 3) - 1), unit(2 - std::abs(6 * hue - 2)),
          unit(2 - std::abs(6 * hue - 4))};
}

Color to_rgb(const Color& hsv) {
  Color rgb = pure_color(hsv[0]);
  for (double& level : rgb) level = (1 - hsv[1] + hsv[1] * level) * hsv[2];
  return rgb;
}

/// Keeps the least and greatest levels, even where they are negative.
Color turn_hue(const Color& rgb, double delta) {
  const auto [low, high] = std::minmax({rgb[0], rgb[1], rgb[2]});
  const double hue = to_hsv(rgb)[0] + delta;
  Color turned = pure_color(hue - std::floor(hue));
  for (double& level : turned) level = low + (high - low) * level;
  return turned;
}

Color saturate(const Color& rgb, double factor) {
  Color hsv = to_hsv(rgb);
  hsv[1] = std::clamp(hsv[1] * factor, 0.0, 1.0);
  return to_rgb(hsv);
}

void color_shape(ShapeContext& c) {
  Shape shape = c.input(0);
  require_min_rank(shape, 1, "the images");
  require(dims_compatible(shape.dim(-1), 3), "images of shape {} do not have 3 channels", shape);
  if (c.num_inputs() > 1) with_rank(c.input(1), 0, c.op().inputs[1].name);
  c.set_output(shape.has_rank() ? with_dim(shape, shape.rank() - 1, 3) : shape);
}

using Recolor = Color (*)(const Color&, double);

void color_kernel(KernelContext& c) {
  const Recolor recolor = *c.op().trait<Recolor>();
  const double setting = c.num_inputs() > 1 ? c.input(1).item<float>() : 0;
  compute_in_floats(c, [&]<class T>(Operands<T>& operands) {
    const T* in = operands.input(0);
    T* out = operands.output();
    parallel_for(c.output_shape().size() / 3, 20, [&](int64_t first, int64_t last) {
      for (int64_t i = 3 * first; i < 3 * last; i += 3) {
        const Color color = recolor({in[i], in[i + 1], in[i + 2]}, setting);
        std::copy(color.begin(), color.end(), out + i);
      }
    });
  });
}

void contrast_shape(ShapeContext& c) {
  require_min_rank(c.input(0), 3, "the images");
  with_rank(c.input(1), 0, "contrast_factor");
  c.set_output(c.input(0));
}

void contrast_kernel(KernelContext& c) {
  const Shape& shape = c.output_shape();
  const int64_t channels = shape.dim(-1);
  const int64_t area = size_from(shape, shape.rank() - 3);
  const auto factor = c.input(1).item<float>();
  Operands<float>::run(c, [&](Operands<float>& operands) {
    const float* in = operands.input(0);
    float* out = operands.output();
    for (int64_t plane = 0; plane < shape.size() / area * channels; ++plane) {
      const int64_t first = plane / channels * area + plane % channels;
      double sum = 0;
      for (int64_t i = first; i < first + area; i += channels) sum += in[i];
      const auto mean =
          static_cast<float>(sum / static_cast<double>(shape.dim(-2) * shape.dim(-3)));
      for (int64_t i = first; i < first + area; i += channels)
        out[i] = (in[i] - mean) * factor + mean;
    }
  });
}

void response_shape(ShapeContext& c) {
  const auto radius = c.attr<int64_t>("depth_radius");
  require(radius >= 0, "depth_radius is {}, but cannot be negative", radius);
  Shape shape = with_rank(c.input(0), 4, "the input");
  for (int i = 1; i < c.num_inputs(); ++i) shape = merge_shapes(shape, c.input(i));
  c.set_output(shape);
}

void response_kernel(KernelContext& c) {
  const int64_t depth = c.output_shape()[3];
  const kernels::LocalResponse problem = {c.output_shape().size() / depth, depth,
                                          c.attr<int64_t>("depth_radius"), c.attr<float>("bias"),
                                          c.attr<float>("alpha"),          c.attr<float>("beta")};
  const bool is_gradient = c.num_inputs() > 1;
  compute_in_floats(c, [&]<class T>(Operands<T>& operands) {
    const T* images = operands.input(is_gradient ? 1 : 0);
    const T* grad = is_gradient ? operands.input(0) : nullptr;
    kernels::normalize_response(problem, images, grad, operands.output());
  });
}

void global_norm_shape(ShapeContext& c) {
  const Shape images = with_rank(c.input(0), 4, "the input");
  Shape channels{images[3]};
  for (int i = 1; i < c.num_inputs(); ++i) channels = merge_shapes(channels, c.input(i));
  c.set_output(with_dim(images, 3, channels[0]));
}

void global_norm_kernel(KernelContext& c) {
  const int64_t depth = c.output_shape()[3];
  compute_in_floats(c, [&]<class T>(Operands<T>& operands) {
    const T* in = operands.input(0);
    const T* mean = operands.input(1);
    const T* variance = operands.input(2);
    const T* offset = operands.input(3);
    const T* gamma = c.attr<bool>("scale_after_normalization") ? operands.input(4) : nullptr;
    const T epsilon = c.attr<float>("variance_epsilon");
    std::vector<T> scale(depth);
    for (int64_t d = 0; d < depth; ++d) {
      scale[d] = (gamma == nullptr ? 1 : gamma[d]) / std::sqrt(variance[d] + epsilon);
    }
    T* out = operands.output();
    for (int64_t at = 0, size = c.output_shape().size(); at < size; at += depth) {
      for (int64_t d = 0; d < depth; ++d)
        out[at + d] = (in[at + d] - mean[d]) * scale[d] + offset[d];
    }
  });
}

}  // namespace

void register_color_ops(Registry& ops) {
  const auto add = [&](std::string_view type, std::string_view setting, Recolor recolor) {
    ops.add(type, fmt::format("(images: T{}; T: floating = float32) -> output: T", setting))
        .with_trait(recolor)
        .shape(color_shape)
        .kernel(color_kernel);
  };
  add("RGBToHSV", "", [](const Color& rgb, double) { return to_hsv(rgb); });
  add("HSVToRGB", "", [](const Color& hsv, double) { return to_rgb(hsv); });
  add("AdjustHue", ", delta: float32", turn_hue);
  add("AdjustSaturation", ", scale: float32", saturate);
  ops.add(
         "AdjustContrastv2(images: T, contrast_factor: float32; T: float16|float32 = float32)"
         " -> output: T")
      .shape(contrast_shape)
      .kernel(contrast_kernel);

  const std::string response =
      "; depth_radius: int = 5, bias: float = 1, alpha: float = 1, beta: float = 0.5,"
      " T: floating = float32) -> output: T";
  ops.add("LRN", "(input: T" + response)
      .shape(response_shape)
      .kernel(response_kernel)
      .gradient([](GradientContext& g) {
        g.set(0, call("LRNGrad", {g.grad(), g.input(0), g.output()}, g.op().attrs()));
      });
  ops.add("LRNGrad", "(input_grads: T, input_image: T, output_image: T" + response)
      .shape(response_shape)
      .kernel(response_kernel);
  ops.add(
         "BatchNormWithGlobalNormalization(t: T, m: T, v: T, beta: T, gamma: T; T: floating,"
         " variance_epsilon: float, scale_after_normalization: bool) -> result: T")
      .shape(global_norm_shape)
      .kernel(global_norm_kernel);
}

}  // namespace suiro

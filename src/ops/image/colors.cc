// Ops across the channels of each pixel: colour spaces, contrast and local normalisation.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "core/parallel.h"
#include "kernels/colors.h"
#include "kernels/local_response.h"
#include "ops/array/array_op.h"
#include "ops/widening.h"

namespace suiro {
namespace {

using kernels::Recoloring;
using std::int64_t;

void color_shape(ShapeContext& c) {
  Shape shape = c.input(0);
  require_min_rank(shape, 1, "the images");
  require(dims_compatible(shape.dim(-1), 3), "images of shape {} do not have 3 channels", shape);
  if (c.num_inputs() > 1) with_rank(c.input(1), 0, c.op().inputs[1].name);
  c.set_output(shape.has_rank() ? with_dim(shape, shape.rank() - 1, 3) : shape);
}

void color_kernel(KernelContext& c) {
  const float setting = c.num_inputs() > 1 ? c.input(1).item<float>() : 0;
  compute_in_floats(c, [&]<class T>(Operands<T>& operands) {
    const T* in = operands.input(0);
    kernels::recolor<T>(*c.op().trait<Recoloring>(), setting, in, c.output_shape().size() / 3,
                        operands.output(0, 0));
  });
}

void contrast_shape(ShapeContext& c) {
  require_min_rank(c.input(0), 3, "the images");
  with_rank(c.input(1), 0, "contrast_factor");
  c.set_output(c.input(0));
}

/// An image is read in lines of this many pixels, so that the channels repeat in whole vectors.
constexpr int64_t kLinePixels = 16;
/// Floats sum this many lines, and doubles sum the rest.
constexpr int64_t kBandLines = 32;

/// Adds each channel of a band to `sums`.
void add_channels(std::span<const float> band, std::span<double> sums) {
  const int64_t line = kLinePixels * std::ssize(sums);
  const int64_t whole = std::ssize(band) / line * line;
  for (int64_t first = 0; first < line; first += kLinePixels) {
    std::array<float, kLinePixels> columns{};
    for (int64_t at = first; at < whole; at += line) {
      for (int64_t i = 0; i < kLinePixels; ++i) columns[i] += band[at + i];
    }
    for (int64_t i = 0, channel = first % std::ssize(sums); i < kLinePixels; ++i) {
      sums[channel] += columns[i];
      if (++channel == std::ssize(sums)) channel = 0;
    }
  }
  for (int64_t at = whole; at < std::ssize(band); ++at) sums[at % sums.size()] += band[at];
}

/// `means` holds a line of them.
void stretch_band(std::span<const float> band, std::span<const float> means, float factor,
                  float* out) {
  const int64_t whole = std::ssize(band) / kLinePixels * kLinePixels;
  for (int64_t at = 0, column = 0; at < whole; at += kLinePixels) {
    std::array<float, kLinePixels> levels;
    for (int64_t i = 0; i < kLinePixels; ++i) {
      levels[i] = (band[at + i] - means[column + i]) * factor + means[column + i];
    }
    std::memcpy(out + at, levels.data(), sizeof levels);
    if ((column += kLinePixels) == std::ssize(means)) column = 0;
  }
  for (int64_t at = whole; at < std::ssize(band); ++at) {
    const float mean = means[at % means.size()];
    out[at] = (band[at] - mean) * factor + mean;
  }
}

void contrast_kernel(KernelContext& c) {
  const Shape& shape = c.output_shape();
  const int64_t channels = shape.dim(-1);
  const int64_t area = size_from(shape, shape.rank() - 3);
  const int64_t images = shape.size() / area;
  const int64_t line = kLinePixels * channels;
  const int64_t band = kBandLines * line;
  const int64_t bands = (area + band - 1) / band;
  const auto factor = c.input(1).item<float>();
  Operands<float>::run(c, [&](Operands<float>& operands) {
    const float* in = operands.input(0);
    float* out = operands.output(0, 0);
    const auto for_each_band = [&](const auto& visit) {
      const double nanos = 0.2 * static_cast<double>(std::min(band, area));
      parallel_for(images * bands, nanos, [&](int64_t first, int64_t last) {
        for (int64_t i = first; i < last; ++i) {
          const int64_t start = i % bands * band;
          visit(i, std::span(in + i / bands * area + start, std::min(band, area - start)));
        }
      });
    };
    std::vector<double> sums(images * bands * channels);
    for_each_band([&](int64_t i, std::span<const float> levels) {
      add_channels(levels, std::span(sums).subspan(i * channels, channels));
    });
    std::vector<float> means(images * line);
    const auto pixels = static_cast<double>(shape.dim(-2) * shape.dim(-3));
    for (int64_t plane = 0; plane < images * channels; ++plane) {
      const int64_t image = plane / channels;
      const int64_t channel = plane % channels;
      double sum = 0;
      for (int64_t i = 0; i < bands; ++i) sum += sums[(image * bands + i) * channels + channel];
      for (int64_t at = channel; at < line; at += channels) {
        means[image * line + at] = static_cast<float>(sum / pixels);
      }
    }
    for_each_band([&](int64_t i, std::span<const float> levels) {
      stretch_band(levels, std::span(means).subspan(i / bands * line, line), factor,
                   out + (levels.data() - in));
    });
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
  const auto add = [&](std::string_view type, std::string_view setting, Recoloring kind) {
    ops.add(type, fmt::format("(images: T{}; T: floating = float32) -> output: T", setting))
        .with_trait(kind)
        .shape(color_shape)
        .kernel(color_kernel);
  };
  add("RGBToHSV", "", Recoloring::kToHsv);
  add("HSVToRGB", "", Recoloring::kToRgb);
  add("AdjustHue", ", delta: float32", Recoloring::kTurnHue);
  add("AdjustSaturation", ", scale: float32", Recoloring::kSaturate);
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

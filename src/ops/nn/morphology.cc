// Greyscale dilation: the greatest sum of a pixel and a filter's tap in each window.
#include <limits>

#include "core/parallel.h"
#include "ops/nn/image_window.h"
#include "ops/op.h"

namespace suiro {
namespace {

enum class Morphology : std::uint8_t { kForward, kInputGradient, kFilterGradient };

WindowAttrs morphology_window(Attrs attrs) {
  attrs.set("data_format", "NHWC");
  attrs.set("dilations", Attr(attrs.at("rates")));
  WindowAttrs window(attrs);
  window.require_planar(window.strides(), "strides");
  return window;
}

template <Morphology kPass>
void morphology_shape(ShapeContext& c) {
  const WindowAttrs window = morphology_window(c.attrs());
  const ImageSizes input = window.sizes(c.input(0), "the input");
  const Shape filter = with_rank(c.input(1), 3, "the filter");
  require(dims_compatible(input.channels, filter[2]),
          "the input has {} channels, but the filter has shape {}", input.channels, filter);
  const Shape output =
      window.shape({input.batch, window.output(input.plane, {filter[0], filter[1]}),
                    known_dim(input.channels, filter[2])});
  if (kPass == Morphology::kForward) return c.set_output(output);
  require(output.is_compatible_with(c.input(2)),
          "out_backprop has shape {}, but must have shape {}", c.input(2), output);
  c.set_output(kPass == Morphology::kInputGradient ? window.shape(input) : filter);
}

template <class T>
struct GreatestSum {
  T value = std::numeric_limits<T>::lowest();
  std::int64_t input = -1;  ///< Its offset, unless no tap gave a number.
  std::int64_t tap = -1;
};

/// `pixel` counts the output's pixels through the whole batch. The first of equal sums counts.
template <class T>
GreatestSum<T> greatest_sum(const kernels::Window& w, const T* input, const T* filter,
                            std::int64_t pixel, std::int64_t channel) {
  const std::int64_t image = pixel / w.output_pixels();
  const std::int64_t y = pixel / w.x.output % w.y.output;
  const std::int64_t x = pixel % w.x.output;
  const kernels::Interval rows = w.y.taps_inside(y);
  const kernels::Interval columns = w.x.taps_inside(x);
  GreatestSum<T> best;
  for (std::int64_t i = rows.begin; i < rows.end; ++i) {
    const std::int64_t line = (image * w.y.input + w.y.position(y, i)) * w.x.input;
    for (std::int64_t j = columns.begin; j < columns.end; ++j) {
      const std::int64_t at = (line + w.x.position(x, j)) * w.channels + channel;
      const std::int64_t tap = (i * w.x.taps + j) * w.channels + channel;
      if (const T sum = input[at] + filter[tap]; sum > best.value) best = {sum, at, tap};
    }
  }
  return best;
}

template <Morphology kPass>
void morphology_kernel(KernelContext& c) {
  const WindowAttrs attrs = morphology_window(c.attrs());
  const kernels::Window w = attrs.window(attrs.arrange(c.input(0).shape().dims()),
                                         {c.input(1).dim(0), c.input(1).dim(1)});
  const std::int64_t size = c.output_shape().size();
  compute_in_floats(c, [&]<class T>(Operands<T>& io) {
    const T* input = io.input(0);
    const T* filter = io.input(1);
    T* out = io.output();
    const auto best_at = [&](std::int64_t i) {
      return greatest_sum(w, input, filter, i / w.channels, i % w.channels);
    };
    if constexpr (kPass == Morphology::kForward) {
      parallel_for(size, 10.0 + static_cast<double>(w.taps()), [&](auto begin, auto end) {
        for (std::int64_t i = begin; i < end; ++i) out[i] = best_at(i).value;
      });
    } else {
      const T* grad = io.input(2);
      std::fill_n(out, size, T{0});
      for (std::int64_t i = 0; i < c.input(2).size(); ++i) {
        const GreatestSum<T> best = best_at(i);
        if (best.tap < 0) continue;
        out[kPass == Morphology::kInputGradient ? best.input : best.tap] += grad[i];
      }
    }
  });
}

void morphology_gradient(GradientContext& g) {
  for (const int i : {0, 1}) {
    if (!g.needs(i)) continue;
    g.set(i, call(i == 0 ? "Dilation2DBackpropInput" : "Dilation2DBackpropFilter",
                  {g.input(0), g.input(1), g.grad()}, g.op().attrs()));
  }
}

}  // namespace

void register_morphology_ops(Registry& ops) {
  using enum Morphology;
  const std::string rest =
      "; T: floating|int8|int16|int32|uint8|uint16, strides: list(int), rates: list(int),"
      " padding: 'SAME'|'VALID') -> ";
  const std::string backward = "(input: T, filter: T, out_backprop: T" + rest;
  ops.add("Dilation2D", "(input: T, filter: T" + rest + "output: T")
      .shape(morphology_shape<kForward>)
      .kernel(morphology_kernel<kForward>)
      .gradient(morphology_gradient);
  ops.add("Dilation2DBackpropInput", backward + "in_backprop: T")
      .shape(morphology_shape<kInputGradient>)
      .kernel(morphology_kernel<kInputGradient>);
  ops.add("Dilation2DBackpropFilter", backward + "filter_backprop: T")
      .shape(morphology_shape<kFilterGradient>)
      .kernel(morphology_kernel<kFilterGradient>);
}

}  // namespace suiro

// Greyscale dilation: the greatest sum of a pixel and a filter's tap in each window.
#include "kernels/morphology.h"

#include "ops/nn/image_window.h"
#include "ops/op.h"

namespace suiro {
namespace {

using kernels::Morphology;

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

template <Morphology kPass>
void morphology_kernel(KernelContext& c) {
  const WindowAttrs attrs = morphology_window(c.attrs());
  const kernels::Window w = attrs.window(attrs.arrange(c.input(0).shape().dims()),
                                         {c.input(1).dim(0), c.input(1).dim(1)});
  compute_in_floats(c, [&]<class T>(Operands<T>& io) {
    kernels::dilate(kPass, w, io.input(0), io.input(1), c.num_inputs() > 2 ? io.input(2) : nullptr,
                    io.output());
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

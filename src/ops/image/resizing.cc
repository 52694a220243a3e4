// Resizing images.
#include "kernels/resize.h"
#include "ops/image/image_op.h"
#include "ops/widening.h"

namespace suiro {
namespace {

using kernels::Resampling;

void resize_shape(ShapeContext& c) {
  require(!is_set(c.attrs(), "align_corners") || !is_set(c.attrs(), "half_pixel_centers"),
          "choose only one of align_corners and half_pixel_centers");
  c.set_output(resized_shape(c, 1));
}

kernels::Resize resize_problem(const KernelContext& c, const Shape& from, const Shape& to) {
  const Resampling method = *c.op().trait<Resampling>();
  const bool aligned = is_set(c.attrs(), "align_corners");
  const bool centered = is_set(c.attrs(), "half_pixel_centers");
  return {method,
          from[0],
          {method, from[1], to[1], aligned, centered},
          {method, from[2], to[2], aligned, centered},
          from[3]};
}

void resize_kernel(KernelContext& c) {
  const Tensor& images = c.input(0);
  Tensor& out = c.allocate();
  const kernels::Resize problem = resize_problem(c, images.shape(), out.shape());
  if (problem.method == Resampling::kNearest) {
    const auto size = static_cast<std::int64_t>(size_of(images.dtype()));
    kernels::resize_nearest(problem, images.raw(), size, out.raw());
  } else if (problem.method == Resampling::kBilinear && images.dtype() == uint8) {
    kernels::resize(problem, images.data<std::uint8_t>(), out.data<float>());
  } else {
    kernels::resize(problem, images.cast(float32).data<float>(), out.data<float>());
  }
}

void resize_grad_shape(ShapeContext& c) {
  const Shape grads = with_rank(c.input(0), 4, "the gradients");
  const Shape original = merge_shapes(c.input(1), {grads[0], kUnknown, kUnknown, grads[3]});
  require(grads[1] != 0 && grads[2] != 0, "the gradients have the empty shape {}", grads);
  c.set_output(original);
}

void resize_grad_kernel(KernelContext& c) {
  compute_in_floats(c, [&]<class T>(Operands<T>& operands) {
    T* out = operands.output();
    const kernels::Resize problem = resize_problem(c, c.output_shape(), c.input(0).shape());
    kernels::resize_backward(problem, operands.input(0), out);
  });
}

Attrs alignment(const GradientContext& g) {
  return {{"align_corners", g.attr<bool>("align_corners")},
          {"half_pixel_centers", g.attr<bool>("half_pixel_centers")}};
}

Output height_and_width(Output images) { return part_of(shape(images), 1, 3); }

void resize_gradient(GradientContext& g) {
  const std::string& type = g.op().type();
  const Output like = type == "ResizeNearestNeighbor" ? height_and_width(g.input(0)) : g.input(0);
  set_shaped(g, 0, call(type + "Grad", {g.grad(), like}, alignment(g)));
}

void resize_grad_gradient(GradientContext& g) {
  const std::string type = g.op().type().substr(0, g.op().type().rfind("Grad"));
  set_shaped(g, 0, call(type, {g.grad(), height_and_width(g.input(0))}, alignment(g)));
}

void register_resampling(Registry& ops, const std::string& type, Resampling method) {
  const bool is_nearest = method == Resampling::kNearest;
  const char* attrs = "T: real, align_corners: bool = false, half_pixel_centers: bool = false";
  ops.add(type, fmt::format("(images: T, size: int32; {}) -> resized_images: {}", attrs,
                            is_nearest ? "T" : "float32"))
      .with_trait(method)
      .shape(resize_shape)
      .kernel(resize_kernel)
      .gradient(resize_gradient);
  ops.add(type + "Grad",
          fmt::format("({}; {}) -> output: T",
                      is_nearest ? "grads: T, size: int32" : "grads: float32, original_image: T",
                      attrs))
      .with_trait(method)
      .shape(is_nearest ? resize_shape : resize_grad_shape)
      .kernel(resize_grad_kernel)
      .gradient(resize_grad_gradient);
}

}  // namespace

void register_resizing_ops(Registry& ops) {
  register_resampling(ops, "ResizeNearestNeighbor", Resampling::kNearest);
  register_resampling(ops, "ResizeBilinear", Resampling::kBilinear);
  register_resampling(ops, "ResizeBicubic", Resampling::kBicubic);
  ops.add(
         "ResizeArea(images: T, size: int32; T: real, align_corners: bool = false)"
         " -> resized_images: float32")
      .with_trait(Resampling::kArea)
      .shape(resize_shape)
      .kernel(resize_kernel);
}

}  // namespace suiro

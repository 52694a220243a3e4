// Cropping boxes from images, and resizing them.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/parallel.h"
#include "kernels/resize_rows.h"
#include "ops/image/image_op.h"

namespace suiro {
namespace {

using kernels::Between;
using std::int64_t;

/// The rows or columns of one crop that lie inside its image. They are consecutive.
struct CropAxis {
  /// `stride` elements lie between two of the image's `size` rows or columns.
  void place(float from, float to, int64_t count, int64_t size, int64_t stride, bool is_nearest) {
    const auto last = static_cast<float>(size - 1);
    const auto steps = static_cast<float>(count - 1);
    const float step = (to - from) * last / steps;
    inside.clear();
    by_to.clear();
    first = 0;
    for (int64_t i = 0; i < count; ++i) {
      const float position =
          count > 1 ? from * last + static_cast<float>(i) * step : 0.5F * (from + to) * last;
      if (!(position >= 0 && position <= last) || size == 0) continue;
      if (inside.empty()) first = i;
      const float at = is_nearest ? std::round(position) : position;
      const int64_t low = std::min(static_cast<int64_t>(at), size - 1);
      const float fraction = at - static_cast<float>(low);
      const int64_t high = std::min(fraction > 0 ? low + 1 : low, size - 1);
      inside.push_back({low * stride, high * stride, fraction});
      by_to.push_back(last * (count > 1 ? static_cast<float>(i) / steps : 0.5F));
    }
  }

  int64_t first = 0;
  std::vector<Between> inside;
  /// The derivative of each position by the box's far edge.
  std::vector<float> by_to;
};

/// The boxes in inputs `first` and the next, of which one at a time is placed in its image.
class Cropper {
 public:
  Cropper(const KernelContext& c, int first, const Shape& images, const Shape& crops)
      : boxes_(c.input(first).data<float>()),
        owners_(c.input(first + 1).data<std::int32_t>()),
        images_(images),
        crops_(crops),
        is_nearest_(c.attr<std::string>("method") == "nearest") {
    const RowNumbers checked(c.input(first + 1), images[0], "box_ind");
  }

  void place(int64_t box) {
    const float* edges = boxes_ + 4 * box;
    rows.place(edges[0], edges[2], crops_[1], images_[1], line(), is_nearest_);
    columns.place(edges[1], edges[3], crops_[2], images_[2], images_[3], is_nearest_);
    box_ = box;
  }

  bool is_nearest() const { return is_nearest_; }
  int64_t line() const { return images_[2] * images_[3]; }
  int64_t image_start(int64_t box) const { return owners_[box] * images_[1] * line(); }
  kernels::BilinearRow row() const { return {columns.inside, images_[3], line()}; }
  /// The offset among the crops of the first inside pixel of inside row `i`.
  int64_t crop_start(int64_t i) const {
    return ((box_ * crops_[1] + rows.first + i) * crops_[2] + columns.first) * crops_[3];
  }
  double nanos_a_box() const {
    return static_cast<double>(crops_[1] * crops_[2]) *
           (1.5 + 0.3 * static_cast<double>(crops_[3]));
  }

  CropAxis rows;
  CropAxis columns;

 private:
  const float* boxes_;
  const std::int32_t* owners_;
  Shape images_;
  Shape crops_;
  bool is_nearest_;
  int64_t box_ = 0;
};

void crop_kernel(KernelContext& c) {
  const Shape& crops = c.output_shape();
  auto* out = c.allocate().data<float>();
  const Cropper boxes(c, 1, c.input(0).shape(), crops);
  const bool has_bytes = c.input(0).dtype() == uint8 && !boxes.is_nearest();
  const Tensor images = has_bytes ? c.input(0) : c.input(0).cast(float32);
  const auto outside = c.attr<float>("extrapolation_value");
  const int64_t area = size_from(crops, 1);
  constexpr int64_t kFloat = sizeof(float);
  parallel_for(crops[0], boxes.nanos_a_box(), [&](int64_t first, int64_t last) {
    Cropper crop = boxes;
    std::vector<int64_t> offsets;
    for (int64_t box = first; box < last; ++box) {
      crop.place(box);
      if (std::ssize(crop.rows.inside) < crops[1] || std::ssize(crop.columns.inside) < crops[2]) {
        std::fill_n(out + box * area, area, outside);
      }
      offsets.clear();
      for (const Between& x : crop.columns.inside) offsets.push_back(x.low * kFloat);
      const int64_t start = crop.image_start(box);
      for (int64_t i = 0; const Between& y : crop.rows.inside) {
        float* row = out + crop.crop_start(i++);
        if (crop.is_nearest()) {
          kernels::pick_pixels(images.data<float>() + start + y.low, crop.line() * kFloat, offsets,
                               crops[3] * kFloat, row);
        } else {
          kernels::bilinear_row(crop.row(), images.raw(), has_bytes,
                                {start + y.low, start + y.high, y.fraction}, row);
        }
      }
    }
  });
}

void check_crop_grads(const ShapeContext& c, int64_t boxes, const Shape& images) {
  merge_shapes(c.input(0), {boxes, kUnknown, kUnknown, with_rank(images, 4, "the images")[3]});
}

void crop_image_grad_shape(ShapeContext& c) {
  check_crop_grads(c, box_count(c, 1), c.as_shape(3));
  c.set_output(with_rank(c.as_shape(3), 4, "the images"));
}

/// Each thread takes some rows of the images, and adds to them from all the boxes in order.
void crop_image_grad_kernel(KernelContext& c) {
  Tensor sums(float32, c.output_shape());
  const Tensor& grads = c.input(0);
  const Cropper boxes(c, 1, sums.shape(), grads.shape());
  const int64_t rows = sums.dim(0) * sums.dim(1);
  const int64_t count = grads.size() > 0 ? grads.dim(0) : 0;
  const double nanos =
      3 * boxes.nanos_a_box() * static_cast<double>(count) + 0.1 * static_cast<double>(sums.size());
  auto* out = sums.data<float>();
  parallel_for(rows, nanos / static_cast<double>(rows), [&](int64_t first, int64_t last) {
    Cropper crop = boxes;
    const int64_t begin = first * crop.line();
    const int64_t end = last * crop.line();
    std::fill(out + begin, out + end, 0.0F);
    for (int64_t box = 0; box < count; ++box) {
      const int64_t start = crop.image_start(box);
      if (start >= end || start + sums.dim(1) * crop.line() <= begin) continue;
      crop.place(box);
      for (int64_t i = 0; const Between& y : crop.rows.inside) {
        const float* row = grads.data<float>() + crop.crop_start(i++);
        const auto add = [&](int64_t at, float share) {
          if (at < begin || at >= end) return;
          if (!crop.is_nearest()) return kernels::spread_row(crop.row(), row, share, out + at);
          kernels::add_to_pixels(crop.row(), row, out + at);
        };
        add(start + y.low, 1 - y.fraction);
        if (!crop.is_nearest()) add(start + y.high, y.fraction);
      }
    }
  });
  c.set_output(0, sums.cast(c.output_dtype()));
}

void crop_boxes_grad_shape(ShapeContext& c) {
  check_crop_grads(c, box_count(c, 2), c.input(1));
  c.set_output({box_count(c, 2), 4});
}

void crop_boxes_grad_kernel(KernelContext& c) {
  const Tensor images = c.input(1).cast(float32);
  const Tensor& grads = c.input(0);
  Tensor& out = c.allocate();
  fill_with_zeros(out);
  const Cropper boxes(c, 2, images.shape(), grads.shape());
  if (grads.size() == 0) return;
  const auto bottom = static_cast<double>(images.dim(1) - 1);
  const auto right = static_cast<double>(images.dim(2) - 1);
  parallel_for(grads.dim(0), 2 * boxes.nanos_a_box(), [&](int64_t first, int64_t last) {
    Cropper crop = boxes;
    for (int64_t box = first; box < last; ++box) {
      crop.place(box);
      std::array<double, 4> edges{};
      for (int64_t i = 0; i < std::ssize(crop.rows.inside); ++i) {
        const kernels::Slopes slopes = kernels::slopes_of_row(
            crop.row(), images.data<float>() + crop.image_start(box), crop.rows.inside[i],
            grads.data<float>() + crop.crop_start(i), crop.columns.by_to.data());
        const double by_to = crop.rows.by_to[i];
        edges[0] += slopes.down * (bottom - by_to);
        edges[1] += slopes.across * right - slopes.weighted_across;
        edges[2] += slopes.down * by_to;
        edges[3] += slopes.weighted_across;
      }
      std::ranges::copy(edges, out.data<float>() + 4 * box);
    }
  });
}

void crop_gradient(GradientContext& g) {
  const Output images = g.input(0);
  if (g.needs(0)) {
    set_shaped(g, 0,
               call("CropAndResizeGradImage", {g.grad(), g.input(1), g.input(2), shape(images)},
                    {{"T", images.dtype()}, {"method", g.attr<std::string>("method")}}));
  }
  if (g.needs(1)) {
    g.set(1, call("CropAndResizeGradBoxes", {g.grad(), images, g.input(1), g.input(2)}));
  }
}

}  // namespace

void register_cropping_ops(Registry& ops) {
  ops.add(
         "CropAndResize(image: T, boxes: float32, box_ind: int32, crop_size: int32; T: real,"
         " method: 'bilinear'|'nearest' = 'bilinear', extrapolation_value: float = 0)"
         " -> crops: float32")
      .shape(
          [](ShapeContext& c) { c.set_output(with_dim(resized_shape(c, 3), 0, box_count(c, 1))); })
      .kernel(crop_kernel)
      .gradient(crop_gradient);
  ops.add(
         "CropAndResizeGradImage(grads: float32, boxes: float32, box_ind: int32,"
         " image_size: int32; T: floating, method: 'bilinear'|'nearest' = 'bilinear') -> output: T")
      .shape(crop_image_grad_shape)
      .kernel(crop_image_grad_kernel);
  ops.add(
         "CropAndResizeGradBoxes(grads: float32, image: T, boxes: float32, box_ind: int32;"
         " T: real, method: 'bilinear' = 'bilinear') -> output: float32")
      .shape(crop_boxes_grad_shape)
      .kernel(crop_boxes_grad_kernel);
}

}  // namespace suiro

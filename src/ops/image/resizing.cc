// Resizing images, cropping boxes from them, and choosing among boxes.
#include <algorithm>
#include <cmath>
#include <queue>

#include "core/parallel.h"
#include "kernels/resize.h"
#include "ops/array/array_op.h"
#include "ops/widening.h"

namespace suiro {
namespace {

using kernels::Resampling;
using std::int64_t;

bool is_set(const Attrs& attrs, std::string_view name) {
  const Attr* flag = attrs.find(name);
  return flag != nullptr && flag->as<bool>();
}

/// The shape of the images in input 0, with the height and width in input `size_input`.
Shape resized_shape(const ShapeContext& c, int size_input) {
  Shape shape = with_rank(c.input(0), 4, "the images");
  const IntegerInput size(c, size_input, "the size");
  require(dims_compatible(size.size(), 2), "the size {} must be a height and a width",
          size.to_string());
  for (const int i : {0, 1}) {
    require(size[i].value_or(1) > 0 && shape[i + 1] != 0, "cannot resize images of shape {} to {}",
            c.input(0), size.to_string());
    shape[i + 1] = size[i].value_or(kUnknown);
  }
  return shape;
}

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
  auto* out = c.allocate().data<float>();
  const Tensor images = c.input(0).cast(float32);
  kernels::resize(resize_problem(c, images.shape(), c.output_shape()), images.data<float>(), out);
}

void nearest_kernel(KernelContext& c) {
  const Shape& shape = c.input(0).shape();
  Tensor& out = c.allocate();
  const kernels::Resize problem = resize_problem(c, shape, out.shape());
  std::vector<int64_t> pixels;
  for (const auto& row : problem.rows.taps) {
    for (const auto& column : problem.columns.taps) {
      pixels.push_back(row.source * shape[2] + column.source);
    }
  }
  Tensor flat = out.reshaped({shape[0], std::ssize(pixels), shape[3]});
  gather_rows(c.input(0).reshaped({shape[0], shape[1] * shape[2], shape[3]}), 1, pixels, flat);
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

/// Checks that inputs `first` and the next are boxes and their images' numbers, and counts them.
int64_t box_count(const ShapeContext& c, int first) {
  const int64_t count = with_rank(c.input(first + 1), 1, c.op().inputs[first + 1].name)[0];
  require(c.input(first).is_compatible_with({count, 4}), "the boxes have shape {}, not {}",
          c.input(first), Shape{count, 4});
  return known_dim(count, c.input(first).dim(0));
}

/// Where one row or column of a crop lies in its image.
struct Sample {
  Sample(float from, float to, int64_t i, int64_t count, int64_t size, bool is_nearest) {
    const auto last = static_cast<float>(size - 1);
    const auto steps = static_cast<float>(count - 1);
    const float position = count > 1
                               ? from * last + static_cast<float>(i) * ((to - from) * last / steps)
                               : 0.5F * (from + to) * last;
    is_inside = position >= 0 && position <= last;
    if (!is_inside) return;
    const float at = is_nearest ? std::round(position) : position;
    low = std::min(static_cast<int64_t>(at), size - 1);
    high = std::min(static_cast<int64_t>(std::ceil(at)), size - 1);
    fraction = at - static_cast<float>(low);
    by_to = last * (count > 1 ? static_cast<float>(i) / steps : 0.5F);
    by_from = last - by_to;
  }

  bool is_inside = false;
  int64_t low = 0;
  int64_t high = 0;
  float fraction = 0;
  float by_from = 0;  ///< The derivatives of the position by the box's two edges.
  float by_to = 0;
};

/// One pixel of a crop, and the offsets of the four around it in the images.
struct CropPixel {
  int64_t box;
  int64_t offset;
  const Sample& y;
  const Sample& x;
  int64_t corners[2][2];
};

/// Visits the pixels that lie inside their images, for boxes in inputs `first` and the next.
void for_each_crop_pixel(const KernelContext& c, int first, const Shape& images, const Shape& crops,
                         bool in_parallel, FunctionRef<void(const CropPixel&)> visit) {
  const RowNumbers owners(c.input(first + 1), images[0], "box_ind");
  if (crops.size() == 0) return;
  const bool is_nearest = c.attr<std::string>("method") == "nearest";
  const double nanos = in_parallel ? 2.0 * static_cast<double>(size_from(crops, 1)) : 0;
  parallel_tasks(crops[0], nanos, [&](int64_t box) {
    const float* edges = c.input(first).data<float>() + 4 * box;
    const auto at = [&](int64_t y, int64_t x) {
      return ((owners.span()[box] * images[1] + y) * images[2] + x) * images[3];
    };
    for (int64_t row = 0; row < crops[1]; ++row) {
      const Sample y(edges[0], edges[2], row, crops[1], images[1], is_nearest);
      for (int64_t column = 0; y.is_inside && column < crops[2]; ++column) {
        const Sample x(edges[1], edges[3], column, crops[2], images[2], is_nearest);
        if (!x.is_inside) continue;
        const int64_t offset = ((box * crops[1] + row) * crops[2] + column) * crops[3];
        visit({box,
               offset,
               y,
               x,
               {{at(y.low, x.low), at(y.low, x.high)}, {at(y.high, x.low), at(y.high, x.high)}}});
      }
    }
  });
}

float between(float a, float b, float fraction) { return a + (b - a) * fraction; }

void crop_kernel(KernelContext& c) {
  const Tensor images = c.input(0).cast(float32);
  const int64_t depth = images.dim(3);
  const auto* in = images.data<float>();
  auto* out = c.allocate().data<float>();
  std::fill_n(out, c.output_shape().size(), c.attr<float>("extrapolation_value"));
  for_each_crop_pixel(c, 1, images.shape(), c.output_shape(), true, [&](const CropPixel& p) {
    for (int64_t d = 0; d < depth; ++d) {
      const float top = between(in[p.corners[0][0] + d], in[p.corners[0][1] + d], p.x.fraction);
      const float bottom = between(in[p.corners[1][0] + d], in[p.corners[1][1] + d], p.x.fraction);
      out[p.offset + d] = between(top, bottom, p.y.fraction);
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

void crop_image_grad_kernel(KernelContext& c) {
  Tensor sums = Tensor::zeros(float32, c.output_shape());
  const auto* grads = c.input(0).data<float>();
  for_each_crop_pixel(c, 1, sums.shape(), c.input(0).shape(), false, [&](const CropPixel& p) {
    for (int corner = 0; corner < 4; ++corner) {
      const float weight = (corner / 2 == 1 ? p.y.fraction : 1 - p.y.fraction) *
                           (corner % 2 == 1 ? p.x.fraction : 1 - p.x.fraction);
      float* to = sums.data<float>() + p.corners[corner / 2][corner % 2];
      for (int64_t d = 0; d < sums.shape()[3]; ++d) to[d] += weight * grads[p.offset + d];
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
  Tensor& out = c.allocate();
  fill_with_zeros(out);
  for_each_crop_pixel(c, 2, images.shape(), c.input(0).shape(), true, [&](const CropPixel& p) {
    float* edges = out.data<float>() + 4 * p.box;
    for (int64_t d = 0; d < images.shape()[3]; ++d) {
      const auto at = [&](int y, int x) { return images.data<float>()[p.corners[y][x] + d]; };
      const float grad = c.input(0).data<float>()[p.offset + d];
      const float down = grad * between(at(1, 0) - at(0, 0), at(1, 1) - at(0, 1), p.x.fraction);
      const float across = grad * between(at(0, 1) - at(0, 0), at(1, 1) - at(1, 0), p.y.fraction);
      edges[0] += down * p.y.by_from;
      edges[1] += across * p.x.by_from;
      edges[2] += down * p.y.by_to;
      edges[3] += across * p.x.by_to;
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

float intersection_over_union(const float* a, const float* b) {
  float areas[] = {1, 1};
  float shared = 1;
  for (const int axis : {0, 1}) {
    const auto [a_low, a_high] = std::minmax(a[axis], a[axis + 2]);
    const auto [b_low, b_high] = std::minmax(b[axis], b[axis + 2]);
    areas[0] *= a_high - a_low;
    areas[1] *= b_high - b_low;
    shared *= std::max(std::min(a_high, b_high) - std::max(a_low, b_low), 0.0F);
  }
  return areas[0] > 0 && areas[1] > 0 ? shared / (areas[0] + areas[1] - shared) : 0;
}

void suppression_shape(ShapeContext& c) {
  box_count(c, 0);
  for (int i = 3; i < c.num_inputs(); ++i) with_rank(c.input(i), 0, c.op().inputs[i].name);
  const auto limit = scalar_input(c, 2, "max_output_size");
  require(limit.value_or(0) >= 0, "max_output_size is {}", limit.value_or(0));
  const bool is_padded = is_set(c.attrs(), "pad_to_max_output_size");
  for (int i = 0; i < c.num_outputs(); ++i) {
    const bool is_count = i > 0 && i + 1 == c.num_outputs();
    c.set_output(i, is_count ? Shape{} : Shape{is_padded ? limit.value_or(kUnknown) : kUnknown});
  }
}

struct Candidate {
  bool operator<(const Candidate& other) const {
    return score < other.score || (score == other.score && box > other.box);
  }

  float score;
  std::int32_t box;
  std::size_t compared = 0;  ///< How many of the chosen boxes its score already allows for.
};

/// With a sigma, overlap lowers a box's score, and the box waits for its turn again.
void suppression_kernel(KernelContext& c) {
  const auto number = [&](int i, float absent) {
    return i < c.num_inputs() ? c.input(i).cast(float32).item<float>() : absent;
  };
  const float most_overlap = c.num_inputs() > 3 ? number(3, 0) : c.attr<float>("iou_threshold");
  const float least_score = number(4, -std::numeric_limits<float>::infinity());
  const float sigma = number(5, 0);
  require(most_overlap >= 0 && most_overlap <= 1, "iou_threshold is {}, not in [0, 1]",
          most_overlap);
  require(sigma >= 0, "soft_nms_sigma is {}, but cannot be negative", sigma);
  const Tensor boxes = c.input(0).cast(float32);
  const Tensor scores = c.input(1).cast(float32);
  const auto box = [&](int64_t i) { return boxes.data<float>() + 4 * i; };
  std::priority_queue<Candidate> waiting;
  for (std::int32_t i = 0; i < scores.size(); ++i) {
    if (scores.data<float>()[i] > least_score) waiting.push({scores.data<float>()[i], i});
  }
  const int64_t limit = integer_at(c.input(2));
  std::vector<std::int32_t> chosen;
  std::vector<float> chosen_scores;
  while (!waiting.empty() && std::ssize(chosen) < limit) {
    Candidate next = waiting.top();
    waiting.pop();
    const float before = next.score;
    bool is_suppressed = false;
    for (; next.compared < chosen.size() && !is_suppressed; ++next.compared) {
      const float overlap = intersection_over_union(box(next.box), box(chosen[next.compared]));
      if (sigma > 0) next.score *= std::exp(-0.5F / sigma * overlap * overlap);
      is_suppressed = sigma > 0 ? !(next.score > least_score) : overlap > most_overlap;
    }
    if (is_suppressed) continue;
    if (next.score != before) {
      waiting.push(next);
      continue;
    }
    chosen.push_back(next.box);
    chosen_scores.push_back(next.score);
  }
  const auto count = static_cast<std::int32_t>(chosen.size());
  if (is_set(c.attrs(), "pad_to_max_output_size")) chosen.resize(limit);
  chosen_scores.resize(chosen.size());
  c.set_output(0, Tensor::of(chosen));
  if (c.num_outputs() > 2) c.set_output(1, Tensor::of(chosen_scores).cast(c.output_dtype(1)));
  if (c.num_outputs() > 1) c.set_output(c.num_outputs() - 1, Tensor::scalar(count));
}

void register_suppression_ops(Registry& ops) {
  const auto add = [&](const std::string& version, std::string_view rest, std::string_view more) {
    ops.add("NonMaxSuppression" + version,
            fmt::format("(boxes: T, scores: T, max_output_size: int32{}, T: floating = float32)"
                        " -> selected_indices: int32{}",
                        rest, more))
        .shape(suppression_shape)
        .kernel(suppression_kernel)
        .no_gradient();
  };
  const std::string thresholds =
      ", iou_threshold: T_threshold, score_threshold: T_threshold; T_threshold: floating = float32";
  add("", "; iou_threshold: float = 0.5", "");
  add("V2", ", iou_threshold: T_threshold; T_threshold: floating = float32", "");
  add("V3", thresholds, "");
  add("V4", thresholds + ", pad_to_max_output_size: bool = false", ", valid_outputs: int32");
  add("V5",
      ", iou_threshold: T, score_threshold: T, soft_nms_sigma: T;"
      " pad_to_max_output_size: bool = false",
      ", selected_scores: T, valid_outputs: int32");
}

void register_resampling(Registry& ops, const std::string& type, Resampling method) {
  const bool is_nearest = method == Resampling::kNearest;
  const char* attrs = "T: real, align_corners: bool = false, half_pixel_centers: bool = false";
  ops.add(type, fmt::format("(images: T, size: int32; {}) -> resized_images: {}", attrs,
                            is_nearest ? "T" : "float32"))
      .with_trait(method)
      .shape(resize_shape)
      .kernel(is_nearest ? nearest_kernel : resize_kernel)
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
  register_suppression_ops(ops);
}

}  // namespace suiro

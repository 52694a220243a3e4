// Choosing and drawing bounding boxes. A box is [top, left, bottom, right], as parts of the image.
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "ops/op.h"
#include "ops/random/random_stream.h"

namespace suiro {
namespace {

/// In pixels.
struct PixelBox {
  std::int64_t top, left, bottom, right;

  float area() const {
    return static_cast<float>(std::max<std::int64_t>(bottom - top, 0)) *
           static_cast<float>(std::max<std::int64_t>(right - left, 0));
  }
  PixelBox within(const PixelBox& other) const {
    return {std::max(top, other.top), std::max(left, other.left), std::min(bottom, other.bottom),
            std::min(right, other.right)};
  }
};

/// Far outside any image, so that arithmetic on pixels cannot overflow.
constexpr float kFarPixel = 1e12F;

std::int64_t to_pixel(float position) {
  if (std::isnan(position)) return -static_cast<std::int64_t>(kFarPixel);
  return static_cast<std::int64_t>(std::clamp(position, -kFarPixel, kFarPixel));
}

std::int64_t nearest_pixel(float position) { return to_pixel(std::nearbyint(position)); }

PixelBox scaled_box(const float* box, std::int64_t height, std::int64_t width) {
  const auto h = static_cast<float>(height);
  const auto w = static_cast<float>(width);
  return {to_pixel(box[0] * h), to_pixel(box[1] * w), to_pixel(box[2] * h), to_pixel(box[3] * w)};
}

class WordDraws {
 public:
  explicit WordDraws(kernels::Philox start) : start_(start) {}

  float fraction() { return static_cast<float>(word() & 0x7fffff) / 0x800000; }
  /// In [0, bound), without bias.
  std::int64_t below(std::int64_t bound) {
    const auto n = static_cast<std::uint32_t>(bound);
    if ((n & (n - 1)) == 0) return word() & (n - 1);
    std::uint32_t drawn = word();
    while (drawn <= ~0U % n) drawn = word();
    return drawn % n;
  }

 private:
  std::uint32_t word() {
    const std::uint64_t at = used_++;
    return start_.skipping(at / 4).block()[at % 4];
  }

  kernels::Philox start_;
  std::uint64_t used_ = 0;
};

/// A crop whose width over height is `aspect`, with a part of the image's area in `parts`.
std::optional<PixelBox> draw_crop(const PixelBox& image, const std::vector<float>& parts,
                                  float aspect, WordDraws& draws) {
  const auto area_of = [&](float part) {
    return part * static_cast<float>(image.right) * static_cast<float>(image.bottom);
  };
  const auto width_for = [&](std::int64_t height) {
    return nearest_pixel(static_cast<float>(height) * aspect);
  };
  const auto area_for = [&](std::int64_t height) {
    return PixelBox{0, 0, height, width_for(height)}.area();
  };
  const float least = area_of(parts[0]);
  const float most = area_of(parts[1]);
  std::int64_t tallest = nearest_pixel(std::sqrt(most / aspect));
  if (width_for(tallest) > image.right) {
    tallest = static_cast<std::int64_t>((static_cast<double>(image.right) + 0.5 - 1e-7) / aspect);
  }
  tallest = std::min(tallest, image.bottom);
  std::int64_t height = std::min(nearest_pixel(std::sqrt(least / aspect)), tallest);
  if (height < tallest) height += draws.below(tallest - height + 1);
  if (area_for(height) < least) ++height;
  if (area_for(height) > most) --height;
  const std::int64_t width = width_for(height);
  if (area_for(height) < least || area_for(height) > most || width <= 0 || height <= 0 ||
      width > image.right || height > image.bottom) {
    return std::nullopt;
  }
  const std::int64_t top = height < image.bottom ? draws.below(image.bottom - height) : 0;
  const std::int64_t left = width < image.right ? draws.below(image.right - width) : 0;
  return PixelBox{top, left, top + height, left + width};
}

void distorted_box_shape(ShapeContext& c) {
  merge_shapes(c.input(0), {3});
  merge_shapes(c.input(1), {kUnknown, kUnknown, 4});
  with_rank(c.input(2), 0, "min_object_covered");
  for (const char* name : {"aspect_ratio_range", "area_range"}) {
    const auto& range = c.attr<std::vector<float>>(name);
    require(range.size() == 2 && range[0] > 0 && range[1] > 0 && std::isfinite(range[0] + range[1]),
            "{} must be two positive numbers", name);
  }
  const auto& parts = c.attr<std::vector<float>>("area_range");
  require(parts[0] <= 1 && parts[1] <= 1, "area_range cannot exceed 1");
  const auto attempts = c.attr<std::int64_t>("max_attempts");
  require(attempts > 0 && attempts <= 1'000'000, "max_attempts is {}, not from 1 to a million",
          attempts);
  c.set_output(0, {3});
  c.set_output(1, {3});
  c.set_output(2, {1, 1, 4});
}

void distorted_box_kernel(KernelContext& c) {
  const PixelBox image{0, 0, integer_at(c.input(0), 0), integer_at(c.input(0), 1)};
  require(std::min(image.bottom, image.right) > 0 && std::max(image.bottom, image.right) < 1 << 30,
          "an image cannot have the size {}", c.input(0).to_string());
  const auto covered = c.input(2).item<float>();
  require(covered >= 0, "min_object_covered is {}, but cannot be negative", covered);
  const auto* given = c.input(1).data<float>();
  std::vector<PixelBox> objects;
  for (std::int64_t i = 0; i < c.input(1).size(); ++i) {
    require(given[i] >= 0 && given[i] <= 1, "a box has the coordinate {}, outside [0, 1]",
            given[i]);
    if (i % 4 == 3) objects.push_back(scaled_box(given + i - 3, image.bottom, image.right));
  }
  if (objects.empty()) {
    require(c.attr<bool>("use_image_if_no_bounding_boxes"),
            "there is no bounding box; set use_image_if_no_bounding_boxes");
    objects.push_back(image);
  }

  const auto attempts = c.attr<std::int64_t>("max_attempts");
  const auto& aspects = c.attr<std::vector<float>>("aspect_ratio_range");
  WordDraws draws(take_blocks(c, attempts));
  PixelBox chosen = image;
  for (std::int64_t attempt = 0; attempt < attempts; ++attempt) {
    const float aspect = draws.fraction() * (aspects[1] - aspects[0]) + aspects[0];
    const auto crop = draw_crop(image, c.attr<std::vector<float>>("area_range"), aspect, draws);
    if (!crop) continue;
    const auto is_covered = [&](const PixelBox& object) {
      return object.area() >= 1 && crop->within(object).area() / object.area() >= covered;
    };
    if (std::any_of(objects.begin(), objects.end(), is_covered)) {
      chosen = *crop;
      break;
    }
  }
  const auto [top, left, bottom, right] = chosen;
  c.set_output(0, Tensor::of<std::int64_t>({top, left, 0}).cast(c.output_dtype(0)));
  c.set_output(1,
               Tensor::of<std::int64_t>({bottom - top, right - left, -1}).cast(c.output_dtype(1)));
  const std::array<std::int64_t, 4> edges{top, left, bottom, right};
  auto* box = c.allocate(2).data<float>();
  for (int i = 0; i < 4; ++i) {
    box[i] = static_cast<float>(edges[i]) / static_cast<float>(i % 2 ? image.right : image.bottom);
  }
}

void draw_boxes_shape(ShapeContext& c) {
  const Shape images = with_rank(c.input(0), 4, "the images");
  require(images[3] == kUnknown || images[3] == 1 || images[3] == 3 || images[3] == 4,
          "the images have {} channels, not 1, 3 or 4", images[3]);
  merge_shapes(c.input(1), {images[0], kUnknown, 4});
  c.set_output(images);
}

void draw_boxes_kernel(KernelContext& c) {
  static constexpr float kColors[][4] = {
      {1, 1, 0, 1},     {0, 0, 1, 1},   {1, 0, 0, 1},   {0, 1, 0, 1}, {0.5, 0, 0.5, 1},
      {0.5, 0.5, 0, 1}, {0.5, 0, 0, 1}, {0, 0, 0.5, 1}, {0, 1, 1, 1}, {1, 0, 1, 1}};
  Tensor canvas = c.input(0).cast(float32).clone();
  const Tensor& boxes = c.input(1);
  const std::int64_t height = canvas.dim(1);
  const std::int64_t width = canvas.dim(2);
  const std::int64_t depth = canvas.dim(3);
  for (std::int64_t i = 0; canvas.size() > 0 && i < boxes.size() / 4; ++i) {
    const PixelBox box = scaled_box(boxes.data<float>() + 4 * i, height - 1, width - 1);
    if (box.top > box.bottom || box.left > box.right) continue;
    const float* color = kColors[i % boxes.dim(1) % std::size(kColors)];
    float* image = canvas.data<float>() + i / boxes.dim(1) * height * width * depth;
    for (const PixelBox& edge : {PixelBox{box.top, box.left, box.top, box.right},
                                 PixelBox{box.bottom, box.left, box.bottom, box.right},
                                 PixelBox{box.top, box.left, box.bottom, box.left},
                                 PixelBox{box.top, box.right, box.bottom, box.right}}) {
      const PixelBox seen = edge.within({0, 0, height - 1, width - 1});
      for (std::int64_t y = seen.top; y <= seen.bottom; ++y) {
        for (std::int64_t x = seen.left; x <= seen.right; ++x) {
          float* pixel = image + (y * width + x) * depth;
          std::copy_n(color, depth, pixel);
          if (depth == 1) *pixel = 1;
        }
      }
    }
  }
  c.set_output(0, canvas.cast(c.output_dtype()));
}

}  // namespace

void register_box_ops(Registry& ops) {
  ops.add(
         "SampleDistortedBoundingBoxV2(image_size: T, bounding_boxes: float32,"
         " min_object_covered: float32; T: index|int16|int8|uint8, seed: int = 0, seed2: int = 0,"
         " aspect_ratio_range: list(float) = [0.75,1.33], area_range: list(float) = [0.05,1],"
         " max_attempts: int = 100, use_image_if_no_bounding_boxes: bool = false)"
         " -> begin: T, size: T, bboxes: float32")
      .with_effect(Effect::kStateful)
      .shape(distorted_box_shape)
      .kernel(distorted_box_kernel)
      .no_gradient();
  ops.add("DrawBoundingBoxes(images: T, boxes: float32; T: float32|float16 = float32) -> output: T")
      .shape(draw_boxes_shape)
      .kernel(draw_boxes_kernel)
      .no_gradient();
}

}  // namespace suiro

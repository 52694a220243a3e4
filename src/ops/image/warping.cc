// Projective transforms of images. Each maps a pixel of the result to where it is read from.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/parallel.h"
#include "ops/image/image_op.h"

namespace suiro {
namespace {

using std::int64_t;

void warp_shape(ShapeContext& c) {
  const Shape images = with_rank(c.input(0), 4, "the images");
  const Shape transforms = with_rank(c.input(1), 2, "the transforms");
  require(dims_compatible(transforms[1], 8) &&
              (transforms[0] == 1 || dims_compatible(transforms[0], images[0])),
          "images of shape {} need one transform of 8 numbers, or one each, not the shape {}",
          images, transforms);
  c.set_output(c.num_inputs() > 2 ? resized_shape(c, 2) : images);
}

/// One image, which is zero beyond its edges.
template <class T>
struct WarpSource {
  /// `y` and `x` are within one pixel of the image.
  const T* pixel(int64_t y, int64_t x) const {
    return y >= 0 && y < height && x >= 0 && x < width ? levels + (y * width + x) * channels
                                                       : zeros;
  }

  /// `kChannels` is `channels`, or 0 for any.
  template <int64_t kChannels>
  void read_row(const float* t, int64_t row, int64_t columns, bool is_nearest, T* out) const {
    const int64_t depth = kChannels > 0 ? kChannels : channels;
    const auto down = static_cast<float>(row);
    // The compiler finds a block's places in vectors.
    constexpr int kBlock = 32;
    for (int64_t first = 0; first < columns; first += kBlock) {
      std::array<float, kBlock> xs;
      std::array<float, kBlock> ys;
      for (int i = 0; i < kBlock; ++i) {
        const auto across = static_cast<float>(first) + static_cast<float>(i);
        const float scale = t[6] * across + t[7] * down + 1;
        xs[i] = (t[0] * across + t[1] * down + t[2]) / scale;
        ys[i] = (t[3] * across + t[4] * down + t[5]) / scale;
      }
      for (int i = 0; i < std::min<int64_t>(kBlock, columns - first); ++i, out += depth) {
        read_pixel(ys[i], xs[i], depth, is_nearest, out);
      }
    }
  }

  [[gnu::always_inline]] void read_pixel(float y, float x, int64_t depth, bool is_nearest,
                                         T* out) const {
    const auto rounded = [](double at) {
      return static_cast<int64_t>(at + std::copysign(0.5, at));
    };
    if (!(x > -1 && y > -1 && x < static_cast<float>(width) && y < static_cast<float>(height))) {
      for (int64_t c = 0; c < depth; ++c) out[c] = 0;
    } else if (is_nearest) {
      const T* from = pixel(rounded(y), rounded(x));
      for (int64_t c = 0; c < depth; ++c) out[c] = from[c];
    } else {
      blend(y, x, depth, out);
    }
  }

  [[gnu::always_inline]] void blend(float y, float x, int64_t depth, T* out) const {
    const int64_t top = y < 0 ? -1 : static_cast<int64_t>(y);
    const int64_t left = x < 0 ? -1 : static_cast<int64_t>(x);
    const float of_right = x - static_cast<float>(left);
    const float of_bottom = y - static_cast<float>(top);
    const float of_left = static_cast<float>(left) + 1 - x;
    const float of_top = static_cast<float>(top) + 1 - y;
    const auto mix = [&](const T* a, const T* b, const T* c, const T* d)
        __attribute__((always_inline)) {
#pragma GCC unroll 3
      for (int64_t i = 0; i < depth; ++i) {
        out[i] = static_cast<T>(of_top * (of_left * a[i] + of_right * b[i]) +
                                of_bottom * (of_left * c[i] + of_right * d[i]));
      }
    };
    if (top >= 0 && left >= 0 && top + 1 < height && left + 1 < width) [[likely]] {
      const T* upper = levels + (top * width + left) * depth;
      const T* lower = upper + width * depth;
      return mix(upper, upper + depth, lower, lower + depth);
    }
    mix(pixel(top, left), pixel(top, left + 1), pixel(top + 1, left), pixel(top + 1, left + 1));
  }

  const T* levels;
  const T* zeros;
  int64_t height;
  int64_t width;
  int64_t channels;
};

void warp_kernel(KernelContext& c) {
  const DType given = c.output_dtype();
  const DType held = given == float16                   ? float32
                     : given == int32 || given == int64 ? float64
                                                        : given;
  const Tensor images = c.input(0).cast(held);
  const Tensor zeros = Tensor::zeros(held, {images.dim(3)});
  const Tensor& transforms = c.input(1);
  const bool is_nearest = c.attr<std::string>("interpolation") == "NEAREST";
  Tensor out(held, c.output_shape());
  const int64_t line = size_from(out.shape(), 2);
  const double nanos_a_row = static_cast<double>(out.dim(2)) * 4 + static_cast<double>(line);
  dispatch<float, double, std::uint8_t>(held, [&]<class T>() {
    parallel_for(out.dim(0) * out.dim(1), nanos_a_row, [&](int64_t first, int64_t last) {
      for (int64_t row = first; row < last; ++row) {
        const int64_t n = row / out.dim(1);
        const WarpSource<T> source{images.data<T>() + n * size_from(images.shape(), 1),
                                   zeros.data<T>(), images.dim(1), images.dim(2), images.dim(3)};
        const auto read_row = source.channels == 3 ? &WarpSource<T>::template read_row<3>
                                                   : &WarpSource<T>::template read_row<0>;
        (source.*read_row)(transforms.data<float>() + (transforms.dim(0) > 1 ? 8 * n : 0),
                           row % out.dim(1), out.dim(2), is_nearest, out.data<T>() + row * line);
      }
    });
  });
  c.set_output(0, out.cast(given));
}

/// As in TensorFlow, the gradient is sent through the inverse transform.
void warp_gradient(GradientContext& g) {
  const Output corner = call("OnesLike", {call("Slice", {g.input(1), {0, 0}, {-1, 1}})});
  const Output matrices = reshape(call("ConcatV2", {{g.input(1), corner}, 1}), {-1, 3, 3});
  const Output inverses = reshape(call("MatrixInverse", {matrices}), {-1, 9});
  const Output transforms =
      call("Slice", {inverses, {0, 0}, {-1, 8}}) / call("Slice", {inverses, {0, 8}, {-1, 1}});
  set_shaped(
      g, 0,
      call("ImageProjectiveTransformV2", {g.grad(), transforms, part_of(shape(g.input(0)), 1, 3)},
           {{"interpolation", g.attr<std::string>("interpolation")}}));
}

}  // namespace

void register_warping_ops(Registry& ops) {
  for (const bool has_size : {false, true}) {
    ops.add(fmt::format("ImageProjectiveTransform{}(images: dtype, transforms: float32{};"
                        " dtype: floating|index|uint8, interpolation: 'NEAREST'|'BILINEAR')"
                        " -> transformed_images: dtype",
                        has_size ? "V2" : "", has_size ? ", output_shape: int32" : ""))
        .shape(warp_shape)
        .kernel(warp_kernel)
        .gradient(warp_gradient);
  }
}

}  // namespace suiro

// What the ops that slide a window over images share: their attrs, and the two data formats.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/window.h"
#include "ops/widening.h"
#include "suiro/attr.h"

namespace suiro {

/// Sizes along y and x.
using PlaneSizes = std::array<std::int64_t, 2>;

/// The sizes of a batch of images, of which any may be unknown.
struct ImageSizes {
  std::int64_t batch;
  PlaneSizes plane;
  std::int64_t channels;
};

/// The `data_format` attr.
class ImageFormat {
 public:
  explicit ImageFormat(const Attrs& attrs);

  bool has_channels_first() const { return channels_first_; }
  /// `values` has one for each axis.
  ImageSizes arrange(std::span<const std::int64_t> values) const;
  /// Throws unless `shape`, which `what` names, can have rank 4.
  ImageSizes sizes(const Shape& shape, std::string_view what) const;
  Shape shape(const ImageSizes& sizes) const;

 private:
  bool channels_first_;
};

/// The attrs `strides`, `padding` and, where the op has them, `dilations` and `explicit_paddings`.
/// Throws if they are not valid.
class WindowAttrs : public ImageFormat {
 public:
  explicit WindowAttrs(const Attrs& attrs);

  /// A list attr with a positive number for each axis.
  ImageSizes positive_sizes(const Attrs& attrs, std::string_view name) const;
  /// Throws unless it is 1 for the batch and the channels.
  void require_planar(const ImageSizes& sizes, std::string_view name) const;
  const ImageSizes& strides() const { return strides_; }

  /// Throws if the window does not fit in the input.
  PlaneSizes output(const PlaneSizes& input, const PlaneSizes& taps) const;
  kernels::Window window(const ImageSizes& input, const PlaneSizes& taps) const;

 private:
  bool pads_to_same_;
  ImageSizes strides_;
  PlaneSizes dilations_ = {1, 1};
  PlaneSizes before_ = {0, 0};
  PlaneSizes after_ = {0, 0};
};

/// Transposes each of a batch of `rows` by `columns` matrices of floats or doubles.
void transpose_images(DType dtype, const void* in, std::int64_t batch, std::int64_t rows,
                      std::int64_t columns, void* out);

/// Operands whose images are NHWC, whatever the op's data format. Only output 0 can be one.
template <class T>
class ImageOperands {
 public:
  ImageOperands(KernelContext& c, Operands<T>& plain, bool transposes)
      : plain(plain), c_(c), transposes_(transposes) {}

  const T* input(int i) {
    if (!transposes_) return plain.input(i);
    const Shape& s = c_.input(i).shape();
    Tensor& copy = inputs_.emplace_back(dtype_of<T>(), s);
    transpose_images(dtype_of<T>(), plain.input(i), s[0], s[1], s[2] * s[3], copy.raw());
    return copy.data<T>();
  }
  T* output() {
    if (!transposes_) return plain.output();
    output_ = Tensor(dtype_of<T>(), c_.output_shape());
    return output_.data<T>();
  }
  void finish() {
    if (!output_) return;
    const Shape& s = output_.shape();
    transpose_images(dtype_of<T>(), output_.raw(), s[0], s[2] * s[3], s[1], plain.output());
  }

  Operands<T>& plain;

 private:
  KernelContext& c_;
  bool transposes_;
  std::vector<Tensor> inputs_;
  Tensor output_;
};

/// As compute_in_floats(), for a `body` that is a template over ImageOperands<T>.
template <class Body>
void compute_on_images(KernelContext& c, const ImageFormat& format, const Body& body) {
  compute_in_floats(c, [&]<class T>(Operands<T>& plain) {
    ImageOperands<T> images(c, plain, format.has_channels_first());
    body(images);
    images.finish();
  });
}

}  // namespace suiro

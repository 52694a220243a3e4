// Resampling images whose channels come last.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace suiro::kernels {

enum class Resampling : std::uint8_t { kNearest, kBilinear, kBicubic, kArea };

/// The pixels that each new pixel along one axis is a weighted sum of.
struct Taps {
  struct Tap {
    std::int64_t source;
    float weight;
  };

  /// Both sizes must be positive.
  Taps(Resampling method, std::int64_t old_size, std::int64_t new_size, bool align_corners,
       bool half_pixel_centers);

  std::span<const Tap> of(std::int64_t i) const {
    return {taps.data() + starts[i], taps.data() + starts[i + 1]};
  }
  /// The same weights, from the new pixels to the old.
  Taps transposed() const;

  std::int64_t old_size;
  std::int64_t new_size;
  std::vector<Tap> taps;
  std::vector<std::int64_t> starts;  ///< New pixel i has the taps [starts[i], starts[i + 1]).
  /// How many taps each new pixel has, or 0 if that may vary.
  int common_count = 0;
};

struct Resize {
  Resampling method;
  std::int64_t images;
  Taps rows;
  Taps columns;
  std::int64_t channels;
};

/// For any method but kNearest.
void resize(const Resize& problem, const float* old_images, float* new_images);
/// For kBilinear.
void resize(const Resize& problem, const std::uint8_t* old_images, float* new_images);
/// For kNearest, with elements of any type, of `size` bytes.
void resize_nearest(const Resize& problem, const void* old_images, std::int64_t size,
                    void* new_images);
/// Copies the pixels, of `size` bytes, that start at the byte `offsets` in a row of `line` bytes.
void pick_pixels(const void* row, std::int64_t line, std::span<const std::int64_t> offsets,
                 std::int64_t size, void* out);
/// The transpose of resize(). T is float or double.
template <class T>
void resize_backward(const Resize& problem, const T* new_images, T* old_images);

}  // namespace suiro::kernels

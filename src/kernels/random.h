// Distributions, each using a Philox stream's words exactly as TensorFlow does. Results do not
// depend on the number of threads.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/philox.h"
#include "suiro/dtype.h"

namespace suiro::kernels {

/// How far apart in its stream TensorFlow starts two draws, for each value of the first.
inline constexpr std::uint64_t kBlocksReservedPerValue = 256;

/// In [0, 1).
void draw_uniform(Philox start, std::int64_t count, Half* out);
void draw_uniform(Philox start, std::int64_t count, float* out);
void draw_uniform(Philox start, std::int64_t count, double* out);

/// The two doubles that draw_uniform and draw_normal make of one block.
std::array<double, 2> uniform_pair(Philox place);
std::array<double, 2> normal_pair(Philox place);

/// In [low, high), for std::int32_t and std::int64_t.
template <class T>
void draw_integers(Philox start, std::int64_t count, T low, T high, T* out);

/// These two are for float and double.
template <class T>
void draw_normal(Philox start, std::int64_t count, T* out);
template <class T>
void draw_truncated_normal(Philox start, std::int64_t count, T* out);

/// The numbers below `count`, shuffled. Uses `count - 1` words.
void draw_permutation(Philox start, std::int64_t count, std::int64_t* out);

/// `samples` classes for each row of `logits`. A class whose logit is not finite is never drawn,
/// and a row with no other gives `classes`.
void draw_classes(Philox start, DType dtype, const void* logits, std::int64_t rows,
                  std::int64_t classes, std::int64_t samples, std::int64_t* out);

}  // namespace suiro::kernels

#include "kernels/random.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <type_traits>
#include <utility>

#include "core/memory.h"
#include "core/parallel.h"
#include "kernels/convert.h"
#include "kernels/elementwise.h"
#include "kernels/halves.h"
#include "kernels/reduce.h"

#include "kernels/sort.h"

namespace suiro::kernels {
namespace {

constexpr std::int64_t kBlockWords = 4;
constexpr std::int64_t kChunkWords = 1024;

template <class T>
constexpr std::int64_t kWordsEach = sizeof(T) == 8 ? 2 : 1;

template <class T>
T fraction(const std::uint32_t* words) {
  if constexpr (std::is_same_v<T, float>) {
    return static_cast<float>(words[0] & 0x7FFFFF) * 0x1p-23F;
  } else {
    return static_cast<double>(std::int64_t{words[0] & 0xFFFFF} << 32 | words[1]) * 0x1p-52;
  }
}

/// Turns the words of uniform values into as many normal ones, by Box and Muller's method.
template <class T>
class BoxMuller {
 public:
  /// A short draw uses the C library's functions, as TensorFlow does. A long one uses vector code
  /// in double precision, whose results can differ from those in the last bits.
  explicit BoxMuller(std::int64_t draw_size) : is_long_(draw_size > kLongestShortDraw) {}

  double nanos_each() const { return is_long_ ? 2.5 : 8; }

  /// `count` is even, and its words are at most a chunk.
  void operator()(const std::uint32_t* words, std::int64_t count, T* out) const {
    constexpr std::int64_t kMaxPairs = kChunkWords / 2;
    const std::int64_t pairs = count / 2;
    if (pairs <= 0) return;
    double logs[kMaxPairs];
    double sines[kMaxPairs];
    double cosines[kMaxPairs];
    for (std::int64_t i = 0; i < pairs; ++i, words += 2 * kWordsEach<T>) {
      logs[i] = std::max(fraction<T>(words), T(1e-7));
      sines[i] = static_cast<T>(2 * std::numbers::pi * fraction<T>(words + kWordsEach<T>));
    }
    if (is_long_) {
      apply(Elementwise::kLog, logs, logs, pairs);
      apply(Elementwise::kCos, sines, cosines, pairs);
      apply(Elementwise::kSin, sines, sines, pairs);
    } else {
      for (std::int64_t i = 0; i < pairs; ++i) {
        const auto angle = static_cast<T>(sines[i]);
        logs[i] = std::log(static_cast<T>(logs[i]));
        sines[i] = std::sin(angle);
        cosines[i] = std::cos(angle);
      }
    }
    for (std::int64_t i = 0; i < pairs; ++i) {
      const T radius = std::sqrt(-2 * static_cast<T>(logs[i]));
      out[2 * i] = static_cast<T>(sines[i]) * radius;
      out[2 * i + 1] = static_cast<T>(cosines[i]) * radius;
    }
  }

 private:
  static constexpr std::int64_t kLongestShortDraw = 2048;

  static void apply(Elementwise f, const double* in, double* out, std::int64_t count) {
    span_kernel(f, float64).function(in, in, out, count, Scalars::kNeither);
  }

  bool is_long_;
};

/// Calls `convert(words, first, count)` on chunks of the values, with the chunk's words. There are
/// words up to the end of the last value's block.
void convert_chunks(Philox start, std::int64_t count, std::int64_t words_each, double nanos_each,
                    FunctionRef<void(const std::uint32_t*, std::int64_t, std::int64_t)> convert) {
  const std::int64_t chunk_values = kChunkWords / words_each;
  const std::int64_t chunks = (count + chunk_values - 1) / chunk_values;
  const double nanos = nanos_each * static_cast<double>(chunk_values);
  parallel_for(chunks, nanos, [&](std::int64_t first, std::int64_t last) {
    std::uint32_t words[kChunkWords];
    for (std::int64_t chunk = first; chunk < last; ++chunk) {
      const std::int64_t values = std::min(chunk_values, count - chunk * chunk_values);
      const std::int64_t blocks = (values * words_each + kBlockWords - 1) / kBlockWords;
      philox_words(start.skipping(chunk * (kChunkWords / kBlockWords)), blocks * kBlockWords,
                   words);
      convert(words, chunk * chunk_values, values);
    }
  });
}

/// Subtracts the greatest finite score from all, and makes those that are not finite -infinity.
void subtract_top(double* scores, std::int64_t count) {
  constexpr double kNever = -std::numeric_limits<double>::infinity();
  double top = std::numeric_limits<double>::quiet_NaN();
  if (count >= 64) reduce(Reduction::kMax, float64, scores, {1, count, 1}, &top);
  if (!std::isfinite(top)) {
    top = std::numeric_limits<double>::lowest();
    for (std::int64_t i = 0; i < count; ++i) {
      if (!std::isfinite(scores[i])) scores[i] = kNever;
      top = std::max(top, scores[i]);
    }
  }
  span_kernel(Elementwise::kSub, float64).function(scores, &top, scores, count, Scalars::kY);
}

}  // namespace

std::array<double, 2> uniform_pair(Philox place) {
  const Philox::Block words = place.block();
  return {fraction<double>(words.data()), fraction<double>(words.data() + 2)};
}

std::array<double, 2> normal_pair(Philox place) {
  std::array<double, 2> pair{};
  BoxMuller<double>(2)(place.block().data(), 2, pair.data());
  return pair;
}

void draw_uniform(Philox start, std::int64_t count, Half* out) {
  convert_chunks(start, count, 1, 3,
                 [&](const std::uint32_t* words, std::int64_t first, std::int64_t values) {
                   float floats[kChunkWords];
                   for (std::int64_t i = 0; i < values; ++i) {
                     floats[i] = static_cast<float>(words[i] & 0x3FF) * 0x1p-10F;
                   }
                   narrow_to_halves(floats, out + first, values);
                 });
}

void draw_uniform(Philox start, std::int64_t count, float* out) {
  const std::int64_t chunks = (count + kChunkWords - 1) / kChunkWords;
  parallel_for(chunks, 0.25 * kChunkWords, [&](std::int64_t first, std::int64_t last) {
    const std::int64_t skipped = first * kChunkWords;
    philox_fractions(start.skipping(skipped / kBlockWords),
                     std::min(last * kChunkWords, count) - skipped, out + skipped);
  });
}

void draw_uniform(Philox start, std::int64_t count, double* out) {
  convert_chunks(start, count, 2, 1,
                 [&](const std::uint32_t* words, std::int64_t first, std::int64_t values) {
                   for (std::int64_t i = 0; i < values; ++i) {
                     out[first + i] = fraction<double>(words + 2 * i);
                   }
                 });
}

template <class T>
void draw_integers(Philox start, std::int64_t count, T low, T high, T* out) {
  using Bits = std::make_unsigned_t<T>;
  const Bits width = static_cast<Bits>(high) - static_cast<Bits>(low);
  convert_chunks(start, count, kWordsEach<T>, 3,
                 [&](const std::uint32_t* words, std::int64_t first, std::int64_t values) {
                   for (std::int64_t i = 0; i < values; ++i) {
                     Bits bits = words[i * kWordsEach<T>];
                     if constexpr (sizeof(T) == 8) bits |= Bits{words[2 * i + 1]} << 32;
                     out[first + i] = static_cast<T>(static_cast<Bits>(low) + bits % width);
                   }
                 });
}

template <class T>
void draw_normal(Philox start, std::int64_t count, T* out) {
  const BoxMuller<T> to_normal(count);
  convert_chunks(start, count, kWordsEach<T>, to_normal.nanos_each(),
                 [&](const std::uint32_t* words, std::int64_t first, std::int64_t values) {
                   T normals[kChunkWords];
                   to_normal(words, values + values % 2, normals);
                   std::copy_n(normals, values, out + first);
                 });
}

template <class T>
void draw_truncated_normal(Philox start, std::int64_t count, T* out) {
  // Each group of values has a stretch of the stream to itself, and uses as much as it needs.
  constexpr std::int64_t kGroup = kBlockWords / kWordsEach<T>;
  constexpr std::uint64_t kGroupBlocks = kGroup * kBlocksReservedPerValue / kBlockWords;
  constexpr std::int64_t kBatch = kChunkWords / kBlockWords;
  const BoxMuller<T> to_normal(count);
  const auto fill_groups = [&](std::int64_t first, std::int64_t groups) {
    std::int64_t gaps[kBatch];  // For each group that is not full, its first empty place.
    std::uint32_t words[kChunkWords];
    T normals[kChunkWords];
    for (std::int64_t i = 0; i < groups; ++i) gaps[i] = (first + i) * kGroup;
    for (std::uint64_t round = 0; groups > 0; ++round) {
      for (std::int64_t i = 0; i < groups; ++i) {
        const Philox::Block block = start.skipping(gaps[i] / kGroup * kGroupBlocks + round).block();
        std::copy(block.begin(), block.end(), words + i * kBlockWords);
      }
      to_normal(words, groups * kGroup, normals);
      const std::int64_t tried = std::exchange(groups, 0);
      for (std::int64_t i = 0; i < tried; ++i) {
        std::int64_t next = gaps[i];
        const std::int64_t end = std::min((next / kGroup + 1) * kGroup, count);
        for (std::int64_t k = i * kGroup; k < (i + 1) * kGroup && next < end; ++k) {
          out[next] = normals[k];
          next += std::abs(normals[k]) < 2 ? 1 : 0;
        }
        gaps[groups] = next;
        groups += next < end ? 1 : 0;
      }
    }
  };
  parallel_for((count + kGroup - 1) / kGroup, 10 + kGroup * to_normal.nanos_each(),
               [&](std::int64_t first, std::int64_t last) {
                 for (; first < last; first += kBatch)
                   fill_groups(first, std::min(kBatch, last - first));
               });
}

void draw_permutation(Philox start, std::int64_t count, std::int64_t* out) {
  const Scratch<std::uint32_t> words(count);
  philox_words(start, count, words.data());
  std::iota(out, out + count, 0);
  for (std::int64_t i = 0; i + 1 < count; ++i) std::swap(out[i], out[i + words[i] % (count - i)]);
}

void draw_classes(Philox start, DType dtype, const void* logits, std::int64_t rows,
                  std::int64_t classes, std::int64_t samples, std::int64_t* out) {
  if (rows * samples == 0) return;
  const Scratch<double> draws(rows * samples);
  draw_uniform(start, rows * samples, draws.data());
  const Conversion widen = find_conversion(dtype, float64);
  const auto row_bytes = classes * static_cast<std::int64_t>(size_of(dtype));
  // Short rows share a call of the exponential.
  const std::int64_t batch =
      std::max<std::int64_t>(kChunkWords / std::max<std::int64_t>(classes, 1), 1);
  const auto nanos = static_cast<double>(3 * classes + 10 * samples);
  parallel_for(rows, nanos, [&](std::int64_t first, std::int64_t last) {
    const Scratch<double> weights(batch * classes);
    for (; first < last; first += batch) {
      const std::int64_t count = std::min(batch, last - first);
      widen(static_cast<const char*>(logits) + first * row_bytes, weights.data(), count * classes);
      for (std::int64_t row = 0; row < count; ++row)
        subtract_top(weights.data() + row * classes, classes);
      span_kernel(Elementwise::kExp, float64)
          .function(weights.data(), weights.data(), weights.data(), count * classes,
                    Scalars::kNeither);
      for (std::int64_t row = 0; row < count; ++row) {
        double* totals = weights.data() + row * classes;
        double total = 0;
        for (std::int64_t i = 0; i < classes; ++i) totals[i] = total += totals[i];
        double* points = draws.data() + (first + row) * samples;
        for (std::int64_t i = 0; i < samples; ++i) points[i] *= total;
        find_places<true, double>({totals, totals + classes}, points, samples,
                                  out + (first + row) * samples);
      }
    }
  });
}

template void draw_integers(Philox, std::int64_t, std::int32_t, std::int32_t, std::int32_t*);
template void draw_integers(Philox, std::int64_t, std::int64_t, std::int64_t, std::int64_t*);
template void draw_normal(Philox, std::int64_t, float*);
template void draw_normal(Philox, std::int64_t, double*);
template void draw_truncated_normal(Philox, std::int64_t, float*);
template void draw_truncated_normal(Philox, std::int64_t, double*);

}  // namespace suiro::kernels

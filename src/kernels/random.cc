#include "kernels/random.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <type_traits>

#include "core/memory.h"
#include "core/parallel.h"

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

/// Two normal values from the words of two uniform ones, by Box and Muller's method.
template <class T>
std::array<T, 2> normal_pair(const std::uint32_t* words) {
  const T uniform = std::max(fraction<T>(words), T(1e-7));
  const auto angle = static_cast<T>(2 * std::numbers::pi * fraction<T>(words + kWordsEach<T>));
  const T radius = std::sqrt(-2 * std::log(uniform));
  return {std::sin(angle) * radius, std::cos(angle) * radius};
}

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

}  // namespace

void draw_uniform(Philox start, std::int64_t count, Half* out) {
  convert_chunks(start, count, 1, 3,
                 [&](const std::uint32_t* words, std::int64_t first, std::int64_t values) {
                   for (std::int64_t i = 0; i < values; ++i) {
                     out[first + i] = Half(static_cast<float>(words[i] & 0x3FF) * 0x1p-10F);
                   }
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
  convert_chunks(start, count, kWordsEach<T>, 7,
                 [&](const std::uint32_t* words, std::int64_t first, std::int64_t values) {
                   for (std::int64_t i = 0; i < values; i += 2) {
                     const std::array<T, 2> pair = normal_pair<T>(words + i * kWordsEach<T>);
                     out[first + i] = pair[0];
                     if (i + 1 < values) out[first + i + 1] = pair[1];
                   }
                 });
}

template <class T>
void draw_truncated_normal(Philox start, std::int64_t count, T* out) {
  // Each group of values has a stretch of the stream to itself, and uses as much as it needs.
  constexpr std::int64_t kGroup = kBlockWords / kWordsEach<T>;
  constexpr std::uint64_t kGroupBlocks = kGroup * kBlocksReservedPerValue / kBlockWords;
  parallel_for((count + kGroup - 1) / kGroup, 50, [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t group = first; group < last; ++group) {
      std::int64_t next = group * kGroup;
      const std::int64_t end = std::min(next + kGroup, count);
      for (Philox at = start.skipping(group * kGroupBlocks); next < end; at = at.skipping(1)) {
        const Philox::Block words = at.block();
        for (std::int64_t used = 0; used < kBlockWords && next < end; used += 2 * kWordsEach<T>) {
          for (const T value : normal_pair<T>(words.data() + used)) {
            if (std::abs(value) < 2 && next < end) out[next++] = value;
          }
        }
      }
    }
  });
}

void draw_permutation(Philox start, std::int64_t count, std::int64_t* out) {
  const Scratch<std::uint32_t> words(count);
  philox_words(start, count, words.data());
  std::iota(out, out + count, 0);
  for (std::int64_t i = 0; i + 1 < count; ++i) std::swap(out[i], out[i + words[i] % (count - i)]);
}

void draw_classes(Philox start, const double* logits, std::int64_t rows, std::int64_t classes,
                  std::int64_t samples, std::int64_t* out) {
  const Scratch<double> draws(rows * samples);
  draw_uniform(start, rows * samples, draws.data());
  const auto nanos = static_cast<double>(6 * classes + 20 * samples);
  parallel_for(rows, nanos, [&](std::int64_t first, std::int64_t last) {
    const Scratch<double> totals(classes);
    for (std::int64_t row = first; row < last; ++row) {
      const double* scores = logits + row * classes;
      double top = std::numeric_limits<double>::lowest();
      for (std::int64_t i = 0; i < classes; ++i) {
        if (std::isfinite(scores[i])) top = std::max(top, scores[i]);
      }
      double total = 0;
      for (std::int64_t i = 0; i < classes; ++i) {
        if (std::isfinite(scores[i])) total += std::exp(scores[i] - top);
        totals[i] = total;
      }
      for (std::int64_t i = row * samples; i < (row + 1) * samples; ++i) {
        out[i] = std::upper_bound(totals.data(), totals.data() + classes, draws[i] * total) -
                 totals.data();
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

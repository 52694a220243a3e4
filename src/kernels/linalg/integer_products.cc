#include <algorithm>
#include <type_traits>

#include "core/parallel.h"
#include "kernels/interval.h"
#include "kernels/linalg/other_products.h"
#include "kernels/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/linalg/integer_products.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/row_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using std::int64_t;

/// The product for one unsigned type. With `kIsNarrow`, 64-bit operands fit in 32 bits with their
/// signs, which takes one multiplication in place of three.
template <class U, bool kIsNarrow = false>
struct Integers {
  using D = hn::ScalableTag<U>;
  using V = hn::Vec<D>;
  static constexpr D d{};
  static constexpr int64_t kLanes = kLanesOf<D>;
  static constexpr int64_t kPanel = 2 * kLanes;
  static constexpr int64_t kDepth = 256;
  static constexpr int kRows = 4;

  HWY_INLINE static V add_product(V x, V y, V sum) {
#if HWY_TARGET == HWY_SCALAR
    return hn::Set(d, hn::GetLane(x) * hn::GetLane(y) + hn::GetLane(sum));
#else
    if constexpr (sizeof(U) == 4) {
      return hn::Add(hn::Mul(x, y), sum);
    } else if constexpr (kIsNarrow) {
      const hn::Repartition<std::int32_t, D> halves;
      return hn::Add(hn::BitCast(d, hn::MulEven(hn::BitCast(halves, x), hn::BitCast(halves, y))),
                     sum);
    } else {
      const auto low = [](V a, V b) HWY_ATTR {
        const hn::Repartition<std::uint32_t, D> halves;
        return hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, b));
      };
      const V cross = hn::Add(low(hn::ShiftRight<32>(x), y), low(x, hn::ShiftRight<32>(y)));
      return hn::Add(hn::Add(low(x, y), hn::ShiftLeft<32>(cross)), sum);
    }
#endif
  }

  HWY_INLINE static V load_some(const U* from, int64_t count) {
    return count >= kLanes ? hn::LoadU(d, from)
           : count > 0     ? load_first(d, from, count)
                           : hn::Zero(d);
  }

  static U dot(const U* x, const U* y, int64_t count) {
    V sum = hn::Zero(d);
    for (int64_t p = 0; p < count; p += kLanes) {
      sum = add_product(load_some(x + p, count - p), load_some(y + p, count - p), sum);
    }
    HWY_ALIGN U lanes[kLanes];
    hn::Store(sum, d, lanes);
    U total = 0;
    for (const U lane : lanes) total += lane;
    return total;
  }

  /// Adds rows of b, each times an element of x, to `out`.
  static void add_rows(const U* x, const U* b, int64_t stride, int64_t depth, int64_t count,
                       U* out) {
    for (int64_t p = 0; p < depth; ++p, b += stride) {
      const V factor = hn::Set(d, x[p]);
      for (int64_t j = 0; j < count; j += kLanes) {
        store_first(add_product(factor, load_some(b + j, count - j), load_some(out + j, count - j)),
                    d, out + j, std::min(kLanes, count - j));
      }
    }
  }

  static void pack(const GemmShape s, const U* b, Interval depth, Interval columns, U* panel) {
    if (s.transpose_b) {
      for (int64_t j = 0; j < kPanel; ++j) {
        const U* from = b + std::min(columns.begin + j, columns.end - 1) * s.depth + depth.begin;
        for (int64_t p = 0; p < depth.size(); ++p) panel[p * kPanel + j] = from[p];
      }
      return;
    }
    for (int64_t p = depth.begin; p < depth.end; ++p, panel += kPanel) {
      for (int64_t j = 0; j < kPanel; j += kLanes) {
        hn::Store(load_some(b + p * s.columns + columns.begin + j, columns.size() - j), d,
                  panel + j);
      }
    }
  }

  static void add_tiles(const GemmShape s, const U* a, const U* panel, Interval rows,
                        Interval depth, Interval columns, U* c) {
    const int64_t step = s.transpose_a ? s.rows : 1;
    for (int64_t i = rows.begin; i < rows.end; i += kRows) {
      const U* left[kRows];
      V sums[kRows][2];
      SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
        left[r] = a + std::min(i + r, rows.end - 1) * (s.transpose_a ? 1 : s.depth);
        sums[r][0] = sums[r][1] = hn::Zero(d);
      }
      const U* right = panel;
      for (int64_t at = depth.begin * step; at < depth.end * step; at += step, right += kPanel) {
        SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
          const V x = hn::Set(d, left[r][at]);
          sums[r][0] = add_product(x, hn::Load(d, right), sums[r][0]);
          sums[r][1] = add_product(x, hn::Load(d, right + kLanes), sums[r][1]);
        }
      }
      SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
        SUIRO_UNROLLED for (int v = 0; v < 2; ++v) {
          const int64_t count = std::min(kLanes, columns.size() - v * kLanes);
          if (i + r >= rows.end || count <= 0) continue;
          U* out = c + (i + r) * s.columns + columns.begin + v * kLanes;
          store_first(depth.begin == 0 ? sums[r][v] : hn::Add(sums[r][v], load_some(out, count)), d,
                      out, count);
        }
      }
    }
  }

  static void multiply(const GemmShape& s, const U* a, const U* b, U* c, Interval rows,
                       Interval columns) {
    if (s.rows == 1 && s.transpose_b) {
      for (int64_t j = columns.begin; j < columns.end; ++j) c[j] = dot(a, b + j * s.depth, s.depth);
      return;
    }
    if (s.rows == 1) {
      std::fill(c + columns.begin, c + columns.end, 0);
      return add_rows(a, b + columns.begin, s.columns, s.depth, columns.size(), c + columns.begin);
    }
    HWY_ALIGN U panel[kDepth * kPanel];
    for (int64_t p = 0; p < s.depth; p += kDepth) {
      const Interval depth = {p, std::min(p + kDepth, s.depth)};
      for (int64_t j = columns.begin; j < columns.end; j += kPanel) {
        const Interval strip = {j, std::min(j + kPanel, columns.end)};
        pack(s, b, depth, strip, panel);
        add_tiles(s, a, panel, rows, depth, strip, c);
      }
    }
  }
};

}  // namespace

auto product_of_words() { return &Integers<std::uint32_t>::multiply; }
auto product_of_longs(bool is_narrow) {
  return is_narrow ? &Integers<std::uint64_t, true>::multiply : &Integers<std::uint64_t>::multiply;
}

bool fit_in_words(const std::uint64_t* values, int64_t count) {
  using Longs = Integers<std::uint64_t>;
  const hn::ScalableTag<std::uint64_t> d;
  auto bits = hn::Zero(d);
  for (int64_t i = 0; i < count; i += Longs::kLanes) {
    bits = hn::Or(bits, hn::Add(Longs::load_some(values + i, count - i), hn::Set(d, 1ULL << 31)));
  }
  return hn::AllTrue(d, hn::Eq(hn::ShiftRight<32>(bits), hn::Zero(d)));
}

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(product_of_words);
HWY_EXPORT(product_of_longs);
HWY_EXPORT(fit_in_words);

template <class T>
void integer_gemm(const GemmShape& shape, const T* a, const T* b, T* c, const GemmBatch& batch) {
  using std::int64_t;
  using U = std::make_unsigned_t<T>;
  GemmShape s = shape;
  if (s.depth == 0) {
    std::fill_n(c, batch.count * s.rows * s.columns, 0);
    return;
  }
  if (s.columns == 1 && s.rows > 1) {
    return integer_gemm({1, s.rows, s.depth, false, !s.transpose_a}, b, a, c,
                        {batch.count, batch.b_indices, batch.a_indices});
  }
  if (s.columns == 1) s.transpose_b = true;
  const auto kernel_for = [&]([[maybe_unused]] const U* left, [[maybe_unused]] const U* right) {
    if constexpr (sizeof(T) == 4) {
      return HWY_DYNAMIC_DISPATCH(product_of_words)();
    } else {
      const auto fit = HWY_DYNAMIC_DISPATCH(fit_in_words);
      return HWY_DYNAMIC_DISPATCH(product_of_longs)(s.rows > 4 && fit(left, s.rows * s.depth) &&
                                                    fit(right, s.depth * s.columns));
    }
  };
  constexpr int64_t kBlockHeight = 128;
  const int64_t width = s.rows == 1 ? 512 : 128;
  const int64_t across = ceil_div(s.columns, width);
  const int64_t blocks = ceil_div(s.rows, kBlockHeight) * across;
  const double nanos =
      20 + 0.01 * sizeof(T) * static_cast<double>((s.rows + 4) * (s.columns + 8) * s.depth);
  parallel_for(batch.count, nanos, [&](int64_t begin, int64_t end) {
    for (int64_t n = begin; n < end; ++n) {
      const U* left = reinterpret_cast<const U*>(a) +
                      (batch.a_indices ? batch.a_indices[n] : n) * s.rows * s.depth;
      const U* right = reinterpret_cast<const U*>(b) +
                       (batch.b_indices ? batch.b_indices[n] : n) * s.depth * s.columns;
      U* out = reinterpret_cast<U*>(c) + n * s.rows * s.columns;
      const auto kernel = kernel_for(left, right);
      parallel_tasks(blocks, nanos / static_cast<double>(blocks), [&](int64_t block) {
        const int64_t i = block / across * kBlockHeight;
        const int64_t j = block % across * width;
        kernel(s, left, right, out, {i, std::min(i + kBlockHeight, s.rows)},
               {j, std::min(j + width, s.columns)});
      });
    }
  });
}

template void integer_gemm(const GemmShape&, const std::int32_t*, const std::int32_t*,
                           std::int32_t*, const GemmBatch&);
template void integer_gemm(const GemmShape&, const std::int64_t*, const std::int64_t*,
                           std::int64_t*, const GemmBatch&);

}  // namespace suiro::kernels
#endif

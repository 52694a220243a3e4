#include "kernels/gemm_tiles.h"

#include <algorithm>

#include "kernels/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gemm_tiles.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/row_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using std::int64_t;

// A tile's sums, a row of B and an element of A must fit in the registers: 32, or else 16.
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
constexpr int kPanelVectors = 2;
#elif HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3)
constexpr int kPanelVectors = 4;
#else
constexpr int kPanelVectors = 2;
#endif
// A tile of one vector waits for its sums, so a last vector joins the two before it, in fewer rows.
constexpr int kWidestVectors = HWY_TARGET == HWY_AVX2 ? 3 : kPanelVectors;

template <class T>
constexpr int64_t kLanes = kLanesOf<hn::ScalableTag<T>>;
template <class T>
constexpr int64_t kPanelWidth = kLanes<T>* kPanelVectors;
template <class T>
constexpr int64_t kWidestPanel = kLanes<T>* kWidestVectors;
template <class T>
constexpr int64_t kCacheLine = 64 / sizeof(T);

/// Whether a tile's last vector may be of half the width. Processors that run 512 bits as two
/// halves save time by it, and the others lose none.
template <class T>
constexpr bool kHasHalfTail = HWY_TARGET == HWY_AVX3 && sizeof(T) == 4;

/// What a tile fetches for later: an address for each step of its depth.
template <class T>
struct Prefetch {
  const T* at;
  int64_t step;
};

/// kRows of the result, held in registers: each is kWhole vectors, and then a tail of tag E that
/// may be ragged.
template <class T, int kRows, int kWhole, class E>
class Tile {
 public:
  /// Rows past the end repeat the last one, and so store the same values to the same place.
  HWY_NOINLINE static void compute(const PanelProduct<T>& product, int64_t first_row,
                                   Prefetch<T> ahead) {
    const int64_t* c_rows = product.c_rows + first_row;
    SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
      SUIRO_UNROLLED for (int64_t j = 0; j <= kTailStart; j += kCacheLine<T>) {
        __builtin_prefetch(product.c + c_rows[r] + j, 1);
      }
    }
    Tile tile(product, product.a_rows + first_row, ahead);

    const int64_t tail = product.columns - kTailStart;
    // Masks cost nothing with AVX-512.
    if (HWY_TARGET != HWY_AVX3 && tail == kLanesOf<E>) {
      tile.template finish<true>(product, c_rows, kLanesOf<E>);
    } else {
      tile.template finish<false>(product, c_rows, tail);
    }
  }

 private:
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr int64_t kTailStart = kWhole * kLanes<T>;

  HWY_INLINE static hn::Vec<E> narrowed(V v) {
    if constexpr (kLanesOf<E> == kLanes<T>) {
      return v;
    } else {
      return LowerHalf(E(), v);
    }
  }

  HWY_INLINE Tile(const PanelProduct<T>& product, const int64_t* a_rows, Prefetch<T> ahead) {
    const T* rows[kRows];
    SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
      rows[r] = product.a + a_rows[r];
      SUIRO_UNROLLED for (int v = 0; v < kWhole; ++v) sums_[r][v] = hn::Zero(D());
      tails_[r] = hn::Zero(E());
    }
    const T* b = product.b;
    const int64_t b_stride = product.b_stride;
    const int64_t* const end = product.a_depth + product.depth;
    for (const int64_t* step = product.a_depth; step != end; ++step, b += b_stride) {
      if constexpr (kWhole + 1 >= kPanelVectors) {
        __builtin_prefetch(ahead.at, 0, 2);
        ahead.at += ahead.step;
      }
      V right[kWhole + 1];
      SUIRO_UNROLLED for (int v = 0; v < kWhole; ++v) right[v] = hn::LoadU(D(), b + v * kLanes<T>);
      const hn::Vec<E> right_tail = hn::LoadU(E(), b + kTailStart);
      const int64_t offset = *step;
      SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
        const V left = hn::Set(D(), rows[r][offset]);
        SUIRO_UNROLLED for (int v = 0; v < kWhole; ++v) {
          sums_[r][v] = hn::MulAdd(left, right[v], sums_[r][v]);
        }
        tails_[r] = hn::MulAdd(narrowed(left), right_tail, tails_[r]);
      }
    }
  }

  template <bool kIsWhole>
  HWY_INLINE void finish(const PanelProduct<T>& product, const int64_t* c_rows, int64_t tail) {
    T* const c = product.c;
    if (product.accumulate) {
      SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) add_to_row<kIsWhole>(r, c + c_rows[r], tail);
    }
    if (const T* bias = product.epilogue.bias) {
      SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) add_to_row<kIsWhole>(r, bias, tail);
    }
    if (product.epilogue.normalization != nullptr) normalize(product.epilogue, tail);
    if (product.epilogue.activation != Activation::kNone) clamp(product.epilogue.activation);
    SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) store_row(r, c + c_rows[r], tail);
  }

  template <bool kIsWhole>
  HWY_INLINE void add_to_row(int r, const T* terms, int64_t tail) {
    SUIRO_UNROLLED for (int v = 0; v < kWhole; ++v) {
      sums_[r][v] = hn::Add(sums_[r][v], hn::LoadU(D(), terms + v * kLanes<T>));
    }
    terms += kTailStart;
    tails_[r] = hn::Add(tails_[r], kIsWhole ? hn::LoadU(E(), terms) : load_first(E(), terms, tail));
  }

  HWY_INLINE void normalize(const Epilogue<T>& epilogue, int64_t tail) {
    SUIRO_UNROLLED for (int v = 0; v < kWhole; ++v) {
      const Normalizer normalized(D(), epilogue, v * kLanes<T>, kLanes<T>);
      SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) sums_[r][v] = normalized(sums_[r][v]);
    }
    const Normalizer normalized(E(), epilogue, kTailStart, tail);
    SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) tails_[r] = normalized(tails_[r]);
  }

  HWY_INLINE void clamp(Activation activation) {
    SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
      SUIRO_UNROLLED for (int v = 0; v < kWhole; ++v) sums_[r][v] =
          at_least(sums_[r][v], hn::Zero(D()));
      tails_[r] = at_least(tails_[r], hn::Zero(E()));
    }
    if (activation != Activation::kRelu6) return;
    SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
      SUIRO_UNROLLED for (int v = 0; v < kWhole; ++v) sums_[r][v] =
          at_most(sums_[r][v], hn::Set(D(), 6));
      tails_[r] = at_most(tails_[r], hn::Set(E(), 6));
    }
  }

  HWY_INLINE void store_row(int r, T* out, int64_t tail) const {
    SUIRO_UNROLLED for (int v = 0; v < kWhole; ++v)
        hn::StoreU(sums_[r][v], D(), out + v * kLanes<T>);
    store_first(tails_[r], E(), out + kTailStart, tail);
  }

  V sums_[kRows][std::max(kWhole, 1)];
  hn::Vec<E> tails_[kRows];
};

template <class T, int kWhole, class E>
void multiply_tiles(const PanelProduct<T>& product) {
  constexpr int kRows = kWhole < kPanelVectors ? kTileRows : 4;
  // The tiles share the prefetching of the next panel: each takes a stretch of one that is packed,
  // or else a cache line of each row.
  const bool is_packed = product.b_stride <= kWidestPanel<T>;
  int64_t step = is_packed ? 0 : product.b_stride;
  if (is_packed && product.b_ahead > kPanelWidth<T>) {
    step = std::min(kPanelWidth<T>, (kPanelWidth<T> * kRows + product.rows - 1) / product.rows);
  }
  for (int64_t row = 0, tile = 0; row < product.rows; ++tile) {
    const int64_t start =
        is_packed ? tile * step * product.depth : tile * kCacheLine<T> % kPanelWidth<T>;
    const Prefetch<T> ahead = {product.b + product.b_ahead + start, step};
    // A tile of few rows waits for its sums, so the last tiles share what is left.
    const int64_t left = product.rows - row;
    const int64_t tiles = (left + kRows - 1) / kRows;
    if (left > tiles * (kRows - 1)) {
      Tile<T, kRows, kWhole, E>::compute(product, row, ahead);
      row += kRows;
    } else if (left > tiles * (kRows - 2) && left > 2) {
      Tile<T, kRows - 1, kWhole, E>::compute(product, row, ahead);
      row += kRows - 1;
    } else if (left > 2) {
      Tile<T, 4, kWhole, E>::compute(product, row, ahead);
      row += 4;
    } else {
      Tile<T, 2, kWhole, E>::compute(product, row, ahead);
      row += 2;
    }
  }
}

template <class T, int kWhole = kWidestVectors - 1>
void multiply_panel(const PanelProduct<T>& product) {
  using D = hn::ScalableTag<T>;
  const int64_t tail = product.columns - kWhole * kLanes<T>;
  if constexpr (kWhole > 0) {
    if (tail <= 0) return multiply_panel<T, kWhole - 1>(product);
  }
  if constexpr (kHasHalfTail<T>) {
    if (tail <= kLanes<T> / 2) return multiply_tiles<T, kWhole, hn::Half<D>>(product);
  }
  multiply_tiles<T, kWhole, D>(product);
}

template <class T>
void pack(const T* b, int64_t stride, int64_t depth, int64_t columns, T* out) {
  const hn::ScalableTag<T> d;
  const int64_t whole =
      TileKernels<T>{kLanes<T>, kPanelWidth<T>, kWidestPanel<T>}.last_panel(columns);
  for (int64_t p = 0; whole > 0 && p < depth; ++p) {
    for (int64_t j = 0; j < whole; j += kPanelWidth<T>) {
      const T* from = b + p * stride + j;
      T* to = out + j * depth + p * kPanelWidth<T>;
      SUIRO_UNROLLED for (int64_t i = 0; i < kPanelWidth<T>; i += kLanes<T>) {
        hn::Store(hn::LoadU(d, from + i), d, to + i);
      }
    }
  }
  out += whole * depth;
  for (int64_t p = 0; p < depth; ++p, b += stride, out += kLanes<T>) {
    int64_t j = whole;
    for (; j + kLanes<T> < columns; j += kLanes<T>, out += kLanes<T>) {
      hn::Store(hn::LoadU(d, b + j), d, out);
    }
    hn::Store(load_first(d, b + j, columns - j), d, out);
  }
}

template <class T>
void transpose_elements(const T* in, int64_t in_stride, int64_t rows, int64_t columns, T* out,
                        int64_t out_stride) {
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns; ++j) out[j * out_stride + i] = in[i * in_stride + j];
  }
}

#if HWY_TARGET == HWY_SCALAR

template <class T>
void transpose(const T* in, int64_t in_stride, int64_t rows, int64_t columns, T* out,
               int64_t out_stride) {
  transpose_elements(in, in_stride, rows, columns, out, out_stride);
}

#else

/// The elements of a 128-bit block, within which shuffles are cheap.
template <class T>
constexpr int64_t kBlock = 16 / sizeof(T);

/// A vector whose blocks come from places `step` apart.
template <class D, class T>
HWY_INLINE hn::Vec<D> load_blocks(D d, const T* from, int64_t step) {
  if constexpr (kLanesOf<D> == kBlock<T>) {
    return hn::LoadU(d, from);
  } else {
    const hn::Half<D> half;
    const T* upper = from + kLanesOf<D> / kBlock<T> / 2 * step;
    return hn::Combine(d, load_blocks(half, upper, step), load_blocks(half, from, step));
  }
}

/// Transposes as many rows as `d` has lanes, by kBlock columns.
template <class D, class T>
HWY_INLINE void transpose_strip(D d, const T* in, int64_t in_stride, T* out, int64_t out_stride) {
  hn::Vec<D> v[kBlock<T>];
  SUIRO_UNROLLED for (int i = 0; i < kBlock<T>; ++i) {
    v[i] = load_blocks(d, in + i * in_stride, kBlock<T> * in_stride);
  }
  if constexpr (kBlock<T> == 4) {
    const auto low_even = hn::InterleaveLower(d, v[0], v[2]);
    const auto high_even = hn::InterleaveUpper(d, v[0], v[2]);
    const auto low_odd = hn::InterleaveLower(d, v[1], v[3]);
    const auto high_odd = hn::InterleaveUpper(d, v[1], v[3]);
    v[0] = low_even;
    v[1] = low_odd;
    v[2] = high_even;
    v[3] = high_odd;
  }
  SUIRO_UNROLLED for (int i = 0; i < kBlock<T>; i += 2) {
    hn::StoreU(hn::InterleaveLower(d, v[i], v[i + 1]), d, out + i * out_stride);
    hn::StoreU(hn::InterleaveUpper(d, v[i], v[i + 1]), d, out + (i + 1) * out_stride);
  }
}

/// Ragged edges are covered by strips that overlap their neighbours.
template <class T, class D = hn::ScalableTag<T>>
void transpose(const T* in, int64_t in_stride, int64_t rows, int64_t columns, T* out,
               int64_t out_stride) {
  if (rows < kBlock<T> || columns < kBlock<T>) {
    return transpose_elements(in, in_stride, rows, columns, out, out_stride);
  }
  if constexpr (kBlock<T> < kLanesOf<D>) {
    if (rows < kLanesOf<D>) {
      return transpose<T, hn::Half<D>>(in, in_stride, rows, columns, out, out_stride);
    }
  }
  for (int64_t row = 0; row < rows; row += kLanesOf<D>) {
    const int64_t i = std::min(row, rows - kLanesOf<D>);
    for (int64_t column = 0; column < columns; column += kBlock<T>) {
      const int64_t j = std::min(column, columns - kBlock<T>);
      const T* next = in + (i + kLanesOf<D> + column / kBlock<T> % 4) * in_stride + j;
      SUIRO_UNROLLED for (int64_t r = 0; r < kLanesOf<D>; r += 4)
          __builtin_prefetch(next + r * in_stride, 0, 2);
      transpose_strip(D(), in + i * in_stride + j, in_stride, out + j * out_stride + i, out_stride);
    }
  }
}

#endif

template <class T>
void dot_rows(const T* a, int64_t a_stride, int64_t rows, const T* x, int64_t depth, T* out,
              int64_t out_stride) {
  constexpr int kRows = 6;
  const hn::ScalableTag<T> d;
  const int64_t whole = depth - depth % kLanes<T>;
  for (int64_t i = 0; i < rows; i += kRows) {
    const T* left[kRows];
    hn::Vec<decltype(d)> sums[kRows];
    SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
      left[r] = a + std::min(i + r, rows - 1) * a_stride;
      sums[r] = hn::Zero(d);
    }
    for (int64_t p = 0; p < whole; p += kLanes<T>) {
      const auto right = hn::LoadU(d, x + p);
      SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
        sums[r] = hn::MulAdd(hn::LoadU(d, left[r] + p), right, sums[r]);
      }
    }
    if (whole < depth) {
      const auto right = load_first(d, x + whole, depth - whole);
      SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
        sums[r] = hn::MulAdd(load_first(d, left[r] + whole, depth - whole), right, sums[r]);
      }
    }
    SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) {
      out[std::min(i + r, rows - 1) * out_stride] = hn::GetLane(hn::SumOfLanes(d, sums[r]));
    }
  }
}

template <int kRows, class T>
HWY_INLINE void add_scaled_rows(const T* b, int64_t b_stride, int64_t columns, const T* x, T* out) {
  const hn::ScalableTag<T> d;
  hn::Vec<decltype(d)> factors[kRows];
  SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) factors[r] = hn::Set(d, x[r]);
  for (int64_t j = 0; j < columns; j += kLanes<T>) {
    auto sum = hn::Load(d, out + j);
    if (j + kLanes<T> <= columns) {
      SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) sum =
          hn::MulAdd(factors[r], hn::LoadU(d, b + r * b_stride + j), sum);
    } else {
      SUIRO_UNROLLED for (int r = 0; r < kRows; ++r) sum =
          hn::MulAdd(factors[r], load_first(d, b + r * b_stride + j, columns - j), sum);
    }
    hn::Store(sum, d, out + j);
  }
}

template <class T>
void sum_scaled_rows(const T* b, int64_t b_stride, int64_t columns, const T* x, int64_t depth,
                     T* out) {
  constexpr int kRows = 4;
  const hn::ScalableTag<T> d;
  for (int64_t j = 0; j < columns; j += kLanes<T>) hn::Store(hn::Zero(d), d, out + j);
  int64_t p = 0;
  for (; p + kRows <= depth; p += kRows)
    add_scaled_rows<kRows>(b + p * b_stride, b_stride, columns, x + p, out);
  for (; p < depth; ++p) add_scaled_rows<1>(b + p * b_stride, b_stride, columns, x + p, out);
}

template <class T>
void finish_row(const T* parts, int64_t count, int64_t stride, int64_t columns,
                const Epilogue<T>& epilogue, T* out) {
  const hn::ScalableTag<T> d;
  for (int64_t j = 0; j < columns; j += kLanes<T>) {
    const int64_t lanes = std::min(kLanes<T>, columns - j);
    auto sum = load_first(d, parts + j, lanes);
    for (int64_t i = 1; i < count; ++i) {
      sum = hn::Add(sum, load_first(d, parts + i * stride + j, lanes));
    }
    if (epilogue.bias != nullptr) sum = hn::Add(sum, load_first(d, epilogue.bias + j, lanes));
    store_first(normalize_and_activate(d, sum, epilogue, j, lanes), d, out + j, lanes);
  }
}

template <class T>
constexpr TileKernels<T> kKernels = {
    kLanes<T>,    kPanelWidth<T>, kWidestPanel<T>,    multiply_panel<T>, pack<T>,
    transpose<T>, dot_rows<T>,    sum_scaled_rows<T>, finish_row<T>};

}  // namespace

const TileKernels<float>* float_tiles() { return &kKernels<float>; }
const TileKernels<double>* double_tiles() { return &kKernels<double>; }

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(float_tiles);
HWY_EXPORT(double_tiles);

template <>
const TileKernels<float>& tile_kernels() {
  return *HWY_DYNAMIC_DISPATCH(float_tiles)();
}
template <>
const TileKernels<double>& tile_kernels() {
  return *HWY_DYNAMIC_DISPATCH(double_tiles)();
}

}  // namespace suiro::kernels
#endif

#include "kernels/reduce.h"

#include <algorithm>
#include <complex>
#include <cstring>
#include <numeric>

#include "core/dispatch.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "kernels/reduce_leaves.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

/// How many rows one leaf merges. More would lose accuracy.
constexpr int64_t kLeafRows = 32;
/// The widest piece of those rows that is one item of work for a thread.
constexpr int64_t kLeafWidth = 1024;

constexpr int64_t pieces_of(int64_t total, int64_t piece) { return (total + piece - 1) / piece; }

template <Reduction r, class T>
void plain_rows(const void* in_rows, int64_t count, int64_t length, void* out) {
  const auto* in = static_cast<const T*>(in_rows);
  for (int64_t row = 0; row < count; ++row, in += length) {
    T total = in[0];
    for (int64_t i = 1; i < length; ++i) total = merge<r>(total, in[i]);
    static_cast<T*>(out)[row] = total;
  }
}

template <Reduction r, class T>
void plain_columns(const void* in_rows, int64_t count, int64_t stride, int64_t width,
                   void* out_row) {
  const auto* in = static_cast<const T*>(in_rows);
  auto* out = static_cast<T*>(out_row);
  std::copy_n(in, width, out);
  for (int64_t row = 1; row < count; ++row) {
    for (int64_t i = 0; i < width; ++i) out[i] = merge<r>(out[i], in[row * stride + i]);
  }
}

template <Reduction r, class... Types>
ReductionLeaves plain_leaves(DType dtype) {
  ReductionLeaves leaves;
  dispatch<Types...>(dtype, [&]<class T>() {
    leaves = {plain_rows<r, T>, plain_columns<r, T>, std::integral<T> ? 4096 : kLeafRows, 0.4F};
  });
  return leaves;
}

/// How many complex numbers make one row of reals, for vector code to sum by columns.
constexpr int64_t kComplexGroup = 16;

template <class T>
void sum_complex_rows(const void* in_rows, int64_t count, int64_t length, void* out) {
  const auto* in = static_cast<const std::complex<T>*>(in_rows);
  const auto columns = vector_reduction_leaves(Reduction::kSum, dtype_of<T>()).columns;
  const int64_t groups = length / kComplexGroup;
  for (int64_t row = 0; row < count; ++row, in += length) {
    std::complex<T> total =
        std::accumulate(in + groups * kComplexGroup, in + length, std::complex<T>());
    if (groups > 0) {
      std::complex<T> sums[kComplexGroup];
      columns(in, groups, 2 * kComplexGroup, 2 * kComplexGroup, sums);
      total = std::accumulate(std::begin(sums), std::end(sums), total);
    }
    static_cast<std::complex<T>*>(out)[row] = total;
  }
}

ReductionLeaves leaves_for(Reduction reduction, DType dtype) {
  using std::complex;
  const ReductionLeaves leaves = vector_reduction_leaves(reduction, dtype);
  if (leaves.rows != nullptr) return leaves;
  if (reduction == Reduction::kSum && is_complex(dtype)) {
    const auto rows = dtype == complex64 ? sum_complex_rows<float> : sum_complex_rows<double>;
    return {rows, nullptr, kLeafRows * kComplexGroup, 0.2F};
  }
  if (reduction == Reduction::kProduct) {
    return plain_leaves<Reduction::kProduct, std::int32_t, int64_t, std::uint64_t, complex<float>,
                        complex<double>>(dtype);
  }
  fail(Code::kUnimplemented, "{} is not supported here", dtype);
}

/// One level of the tree: reduces each run of `leaf` positions along the axis to one.
void reduce_level(const ReductionLeaves& leaves, int64_t element_size, const char* in,
                  AxisView view, int64_t leaf, char* out) {
  const int64_t runs = pieces_of(view.length, leaf);
  const double run_nanos = leaves.nanos_each * static_cast<double>(std::min(leaf, view.length)) + 1;
  if (view.inner == 1 && runs == 1) {
    parallel_for(view.outer, run_nanos, [&](int64_t begin, int64_t end) {
      leaves.rows(in + begin * view.length * element_size, end - begin, view.length,
                  out + begin * element_size);
    });
    return;
  }
  const int64_t strips = pieces_of(view.inner, kLeafWidth);
  const double nanos = run_nanos * static_cast<double>(std::min(view.inner, kLeafWidth));
  parallel_for(view.outer * runs * strips, nanos, [&](int64_t begin, int64_t end) {
    int64_t column = begin % strips * kLeafWidth;
    int64_t run = begin / strips % runs;
    int64_t slab = begin / strips / runs;
    for (int64_t item = begin; item < end; ++item) {
      const int64_t count = std::min(leaf, view.length - run * leaf);
      const char* from =
          in + ((slab * view.length + run * leaf) * view.inner + column) * element_size;
      char* to = out + ((slab * runs + run) * view.inner + column) * element_size;
      if (view.inner == 1) {
        leaves.rows(from, 1, count, to);
      } else {
        leaves.columns(from, count, view.inner, std::min(kLeafWidth, view.inner - column), to);
      }
      if ((column += kLeafWidth) < view.inner) continue;
      column = 0;
      if (++run < runs) continue;
      run = 0;
      ++slab;
    }
  });
}

/// Whether `x` displaces `best`. A NaN never does.
template <Reduction r, class T>
bool beats(T x, T best) {
  return r == Reduction::kMax ? x > best : x < best;
}

template <Reduction r, class T>
int64_t best_in_row(const T* in, int64_t length, const ReductionLeaves& leaves) {
  T best = neutral<r, T>();
  if (length >= 32) {
    T extreme;
    leaves.rows(in, 1, length, &extreme);
    const int64_t found = find_first(dtype_of<T>(), in, length, &extreme);
    if (found < length) return found;
  }
  int64_t position = 0;
  for (int64_t i = 0; i < length; ++i) {
    // Arithmetic, since a branch here would be mispredicted.
    position += (i - position) * beats<r>(in[i], best);
    best = beats<r>(in[i], best) ? in[i] : best;
  }
  return position;
}

/// Takes several narrow rows as one, which fills the vectors, and then chooses among their bests.
template <Reduction r, class T>
void best_in_narrow_columns(const T* in, AxisView view, int64_t* out) {
  const int64_t joined = kMostArgColumns / view.inner;
  const int64_t count = view.length / joined;
  int64_t rows[kMostArgColumns];
  arg_reduce_columns(r, dtype_of<T>(), in, count, joined * view.inner, joined * view.inner, rows);
  for (int64_t column = 0; column < view.inner; ++column) {
    T best = neutral<r, T>();
    out[column] = 0;
    const auto consider = [&](int64_t row) {
      const T x = in[row * view.inner + column];
      if (!beats<r>(x, best) && (x != best || row > out[column])) return;
      best = x;
      out[column] = row;
    };
    for (int64_t k = 0; k < joined; ++k) consider(rows[k * view.inner + column] * joined + k);
    for (int64_t row = count * joined; row < view.length; ++row) consider(row);
  }
}

template <Reduction r, class T>
void find_best(const T* in, AxisView view, int64_t* out) {
  const ReductionLeaves leaves = vector_reduction_leaves(r, dtype_of<T>());
  const int64_t strips = pieces_of(view.inner, kMostArgColumns);
  const int64_t slab_size = view.length * view.inner;
  const bool is_narrow = view.inner <= kMostArgColumns / 8 && slab_size >= 8 * kMostArgColumns;
  const auto nanos =
      static_cast<double>(view.length * std::min(view.inner, kMostArgColumns)) / 4 + 2;
  parallel_for(view.outer * strips, nanos, [&](int64_t begin, int64_t end) {
    for (int64_t item = begin; item < end; ++item) {
      if (view.inner == 1) {
        out[item] = best_in_row<r>(in + item * view.length, view.length, leaves);
      } else if (is_narrow) {
        best_in_narrow_columns<r>(in + item * slab_size, view, out + item * view.inner);
      } else {
        const int64_t slab = item / strips;
        const int64_t column = item % strips * kMostArgColumns;
        arg_reduce_columns(r, dtype_of<T>(), in + slab * slab_size + column, view.length,
                           view.inner, std::min(kMostArgColumns, view.inner - column),
                           out + slab * view.inner + column);
      }
    }
  });
}

/// Scans one [length, inner] slab, from the row at `in` in steps of `step` elements.
template <Reduction r, class T>
void scan_slab(const T* in, AxisView view, int64_t step, bool exclusive, T* out) {
  if (exclusive) {
    std::fill_n(out, view.inner, neutral<r, T>());
  } else {
    std::copy_n(in, view.inner, out);
  }
  const int64_t lead = exclusive ? 0 : step;
  if (view.inner == 1) {
    T total = out[0];
    for (int64_t i = 0; i + 1 < view.length; ++i) {
      out[(i + 1) * step] = total = merge<r>(total, in[i * step + lead]);
    }
    return;
  }
  for (int64_t row = 1; row < view.length; ++row, in += step, out += step) {
    for (int64_t i = 0; i < view.inner; ++i) out[step + i] = merge<r>(out[i], in[lead + i]);
  }
}

}  // namespace

void reduce(Reduction reduction, DType dtype, const void* in, AxisView view, void* out) {
  if (view.outer == 0 || view.inner == 0) return;
  if (is_complex(dtype) && reduction == Reduction::kSum && view.inner > 1) {
    return reduce(reduction, dtype == complex64 ? float32 : float64, in,
                  {view.outer, view.length, 2 * view.inner}, out);
  }
  const ReductionLeaves leaves = leaves_for(reduction, dtype);

  const auto element_size = static_cast<int64_t>(size_of(dtype));
  const int64_t leaf = view.inner == 1 ? leaves.longest_row : kLeafRows;
  const auto* from = static_cast<const char*>(in);
  if (view.length <= leaf) {
    reduce_level(leaves, element_size, from, view, leaf, static_cast<char*>(out));
    return;
  }
  const AxisView next{view.outer, pieces_of(view.length, leaf), view.inner};
  const auto finish_through = [&](char* partial) {
    reduce_level(leaves, element_size, from, view, leaf, partial);
    reduce(reduction == Reduction::kSumOfSquares ? Reduction::kSum : reduction, dtype, partial,
           next, out);
  };
  const int64_t bytes = next.outer * next.length * next.inner * element_size;
  alignas(kAlignment) char small[2048];
  finish_through(bytes <= static_cast<int64_t>(sizeof small) ? small : Scratch<char>(bytes).data());
}

void sum_columns(DType dtype, const void* in, int64_t rows, int64_t columns, void* out) {
  if (rows > 0) {
    reduce(Reduction::kSum, dtype, in, {1, rows, columns}, out);
  } else if (columns > 0) {
    std::memset(out, 0, columns * size_of(dtype));
  }
}

void arg_reduce(Reduction reduction, DType dtype, const void* in, AxisView view, int64_t* out) {
  dispatch<float, double, std::int32_t, int64_t, std::uint64_t>(dtype, [&]<class T>() {
    const auto find = reduction == Reduction::kMax ? find_best<Reduction::kMax, T>
                                                   : find_best<Reduction::kMin, T>;
    find(static_cast<const T*>(in), view, out);
  });
}

void scan(Reduction reduction, DType dtype, const void* in, AxisView view, bool exclusive,
          bool reverse, void* out) {
  const int64_t slab_size = view.length * view.inner;
  if (slab_size == 0) return;
  const int64_t first = reverse ? slab_size - view.inner : 0;
  dispatch<float, double, std::int32_t, int64_t, std::uint64_t, std::complex<float>,
           std::complex<double>>(dtype, [&]<class T>() {
    const auto run = reduction == Reduction::kSum ? scan_slab<Reduction::kSum, T>
                                                  : scan_slab<Reduction::kProduct, T>;
    parallel_for(view.outer, static_cast<double>(slab_size), [&](int64_t begin, int64_t end) {
      for (int64_t at = begin * slab_size + first; begin < end; ++begin, at += slab_size) {
        run(static_cast<const T*>(in) + at, view, reverse ? -view.inner : view.inner, exclusive,
            static_cast<T*>(out) + at);
      }
    });
  });
}

}  // namespace suiro::kernels

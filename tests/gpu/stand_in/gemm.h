// The arithmetic behind the stand-in's cuBLAS and cuDNN.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace suiro::cuda::stand_in {

enum class Format : std::uint8_t { kFloat32, kFloat64, kTensorFloat32, kBfloat16 };

constexpr std::int64_t bytes_of(Format format) {
  return format == Format::kFloat64 ? 8 : format == Format::kBfloat16 ? 2 : 4;
}

/// The elements as they are multiplied: the data itself, or a copy in `storage`. T is double for
/// kFloat64 and otherwise float.
template <class T>
const T* widen(const void* data, std::int64_t count, Format format, std::vector<T>& storage);

template <class T>
struct Strided {
  const T* data;
  std::int64_t row_stride;
  std::int64_t column_stride;
};

/// C += A B, where C's rows are dense.
template <class T>
void add_product(std::int64_t rows, std::int64_t columns, std::int64_t depth, Strided<T> a,
                 Strided<T> b, T* c, std::int64_t c_row_stride);

}  // namespace suiro::cuda::stand_in

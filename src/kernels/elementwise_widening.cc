// Span kernels for half and the narrow integers, which are computed in a wider type.
#include <algorithm>
#include <array>
#include <utility>

#include "core/memory.h"
#include "kernels/convert.h"
#include "kernels/elementwise.h"

namespace suiro::kernels {
namespace {

struct WideningSpan {
  const char* x;
  const char* y;
  char* out;
  std::int64_t count;
  Scalars scalars;
};

/// Works piece by piece, so that the wider copies stay in the first-level cache.
[[gnu::noinline]] void run_widened(Elementwise f, DType dtype, const WideningSpan& span) {
  constexpr std::int64_t kPiece = 512;
  const DType wide = computing_dtype(dtype);
  const SpanFunction function = span_kernel(f, wide).function;
  const Conversion widen = find_conversion(dtype, wide);
  const Conversion narrow = gives_bool(f) ? nullptr : find_conversion(wide, dtype);
  const auto size = static_cast<std::int64_t>(size_of(dtype));
  const Scalars scalars = is_unary(f) ? Scalars::kNeither : span.scalars;
  alignas(kAlignment) char x[kPiece * sizeof(double)];
  alignas(kAlignment) char y[kPiece * sizeof(double)];
  char* const result = scalars == Scalars::kX ? y : x;
  if (scalars == Scalars::kX) widen(span.x, x, 1);
  if (scalars == Scalars::kY) widen(span.y, y, 1);
  for (std::int64_t done = 0; done < span.count; done += kPiece) {
    const std::int64_t count = std::min(kPiece, span.count - done);
    if (scalars != Scalars::kX) widen(span.x + done * size, x, count);
    if (scalars != Scalars::kY && !is_unary(f)) widen(span.y + done * size, y, count);
    function(x, y, narrow == nullptr ? span.out + done : result, count, scalars);
    if (narrow != nullptr) narrow(result, span.out + done * size, count);
  }
}

template <DType kDType, int kFunction>
void widening_span(const void* x, const void* y, void* out, std::int64_t count, Scalars scalars) {
  run_widened(static_cast<Elementwise>(kFunction), kDType,
              {static_cast<const char*>(x), static_cast<const char*>(y), static_cast<char*>(out),
               count, scalars});
}

template <DType kDType, int... kIndex>
SpanFunction widening_function(Elementwise f, std::integer_sequence<int, kIndex...> /*functions*/) {
  static constexpr SpanFunction kFunctions[] = {widening_span<kDType, kIndex>...};
  return kFunctions[static_cast<int>(f)];
}

template <DType... kDTypes>
SpanFunction widening_function_among(Elementwise f, DType dtype) {
  constexpr auto kAll = std::make_integer_sequence<int, kElementwiseCount>();
  SpanFunction function = nullptr;
  ((function = dtype == kDTypes ? widening_function<kDTypes>(f, kAll) : function), ...);
  return function;
}

}  // namespace

SpanKernel widening_span_kernel(Elementwise f, DType dtype, const SpanKernel& wide) {
  if (f == Elementwise::kComplex) return {};
  const auto size = static_cast<std::uint8_t>(size_of(dtype));
  return {widening_function_among<float16, int8, int16, uint8, uint16, uint32>(f, dtype),
          wide.nanos_each + 0.2F, size, gives_bool(f) ? std::uint8_t{1} : size};
}

}  // namespace suiro::kernels

#include "device/forms/ordering.h"

#include <bit>

namespace suiro::device {
namespace {

/// Up to here, comparing all pairs in one kernel beats a sorting network's many.
constexpr std::int64_t kMaxCountedRows = 8192;

/// Batcher's bitonic network, on a vector whose size is a power of two.
Array sorted_keys(Array keys) {
  const Array own = coordinate(*keys.owner, keys.shape, 0);
  const auto number = [&](std::int64_t value) {
    return scalar(*keys.owner, Tensor::scalar(value).cast(int32));
  };
  for (std::int64_t run = 2; run <= keys.size(); run *= 2) {
    for (std::int64_t gap = run / 2; gap > 0; gap /= 2) {
      const Array other = gather(keys, map("$0 ^ $1", int32, {own, number(gap)}));
      keys = map("(($2 & $3) == 0) == (($2 & $4) == 0) == ($0 < $1) ? $0 : $1", keys.dtype(),
                 {keys, other, own, number(gap), number(run)});
    }
  }
  return keys;
}

}  // namespace

Array first_where(const Array& is_found, int axis) {
  const std::int64_t length = is_found.dim(axis);
  const Array positions = coordinate(*is_found.owner, is_found.shape, axis, position_dtype(length));
  return reduce(Elementwise::kMinimum, choose(is_found, positions, length - 1), axis);
}

Array take_rows(const Array& x, const Array& rows, std::int64_t width) {
  const Array starts = convert(rows, position_dtype(x.size())).as({rows.size(), 1}) * width;
  return gather(x, starts + coordinate(*x.owner, {width}, 0, starts.dtype()));
}

SortedRows sort_rows(const Array& rows) {
  const std::int64_t count = rows.size();
  const Array own = coordinate(*rows.owner, {count}, 0);
  Array places;
  if (count <= kMaxCountedRows) {
    const Array precedes = map("$0 < $1 || ($0 == $1 && $2 < $3)", int32,
                               {rows.flat(), rows.as({count, 1}), own, own.as({count, 1})});
    places = scatter(own, reduce(Elementwise::kAdd, precedes, 1), own, std::nullopt);
  } else {
    const auto padded = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(count)));
    const Array keys = (convert(rows.flat(), int64) + 1) * padded + convert(own, int64);
    const Array all =
        embed(keys, Layout().wrap(count, 1), {padded}, std::numeric_limits<std::int64_t>::max());
    places = convert(slice(sorted_keys(all), 0, 0, count) % padded, int32);
  }
  return {gather(rows, places), places};
}

Array fold_rows(const Array& base, const Array& rows, const Array& updates,
                std::optional<Elementwise> fold, BufferId variable) {
  if (updates.size() == 0 || rows.size() == 1) return scatter(base, rows, updates, fold, variable);
  const SortedRows sorted = sort_rows(rows);
  return scatter(base, sorted.rows, take_rows(updates, sorted.places, updates.size() / rows.size()),
                 fold, variable);
}

}  // namespace suiro::device

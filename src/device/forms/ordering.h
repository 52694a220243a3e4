// Searching, sorting and scattering, with no atomic additions, so that every run gives the same
// bits.
#pragma once

#include "device/fusion/array.h"

namespace suiro::device {

/// The first position along an axis at which `is_found` is true. The axis stays, with size 1.
Array first_where(const Array& is_found, int axis);

/// The rows of x, which are `width` long, that `rows` names. The result is [rows, width].
Array take_rows(const Array& x, const Array& rows, std::int64_t width);

/// Row numbers in rising order, and where each was. Equal ones keep their order.
struct SortedRows {
  Array rows;
  Array places;
};
/// No row number is below -1.
SortedRows sort_rows(const Array& rows);

/// `base` with each of `updates` folded, in order, into the row that `rows` names, unless that is
/// negative. With no `fold`, the last replaces the row.
Array fold_rows(const Array& base, const Array& rows, const Array& updates,
                std::optional<Elementwise> fold, BufferId variable = kNone);

}  // namespace suiro::device

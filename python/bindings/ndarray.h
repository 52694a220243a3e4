// NumPy's arrays and scalars. Only ndarray.cc includes NumPy's headers.
#pragma once

#include "casters.h"

namespace suiro::python {

/// Whether `value` is a NumPy array or scalar.
bool is_numpy(nb::handle value);

/// `value` as a feed for a tensor of `dtype`. The result may borrow the elements of an array, which
/// is then left in `owner`, and may be float64 for the Session to round to float32.
Tensor to_fed_tensor(nb::handle value, DType dtype, nb::object& owner);

}  // namespace suiro::python

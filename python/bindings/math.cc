// Operators, casts, reductions and the other math functions that take more than one node.
#include "casters.h"
#include "ops/math/math_functions.h"

namespace suiro::python {

void bind_math(nb::module_& module) {
  module.def("operator_names",
             [] { return std::vector(kOperatorNames.begin(), kOperatorNames.end()); });
  module.def("apply_operator", [](std::size_t index, const Input& x, const Input& y) {
    if (index >= kOperatorNames.size()) throw nb::index_error("no such operator");
    return apply_operator(static_cast<Operator>(index), x, y);
  });
  module.def("divide", &divide);
  module.def("classic_divide", &classic_divide);
  module.def("abs", &suiro::abs);
  module.def("round", &suiro::round);
  module.def("log_sigmoid", &log_sigmoid);
  module.def("logical_xor", &logical_xor);
  module.def("complex", &suiro::complex);
  module.def("real", &suiro::real);
  module.def("imag", &suiro::imag);
  module.def("angle", &angle);
  module.def("conj", &suiro::conj);
  module.def("cast", &suiro::cast);
  module.def("saturate_cast", &saturate_cast);
  module.def("add_n", &add_n);

  module.def("reduce", &suiro::reduce);
  module.def("reduce_logsumexp", &reduce_logsumexp);
  module.def("reduce_variance", &reduce_variance);
  module.def("reduce_std", &reduce_std);
  module.def("count_nonzero", &count_nonzero);
  module.def("argmax", &argmax);
  module.def("argmin", &argmin);
  module.def("norm", &suiro::norm);
  module.def("matrix_norm", &matrix_norm);
  module.def("l2_normalize", &l2_normalize);
  module.def("range", &range);
}

}  // namespace suiro::python

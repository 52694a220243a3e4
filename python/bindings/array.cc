// The functions of suiro/array.h and suiro/random.h.
#include "suiro/array.h"

#include <nanobind/stl/pair.h>

#include "casters.h"
#include "core/shape_math.h"
#include "ops/random/random_seeds.h"
#include "suiro/error.h"
#include "suiro/random.h"

namespace suiro::python {
namespace {

using Inputs = std::vector<Input>;

Subscript to_subscript(nb::handle entry) {
  if (entry.is_none()) return Subscript::new_axis();
  if (entry.is(Py_Ellipsis)) return Subscript::ellipsis();
  if (!PySlice_Check(entry.ptr())) return to_input(entry);
  const auto part = [&](const char* name) { return to_input(nb::getattr(entry, name)); };
  return Subscript::range(part("start"), part("stop"), part("step"));
}

Output subscript_by_entries(const Input& x, const nb::tuple& entries) {
  std::vector<Subscript> subscripts;
  for (const nb::handle entry : entries) subscripts.push_back(to_subscript(entry));
  return subscript(x, subscripts, SourceLocation{});
}

Shape broadcast_shapes_for_python(const Shape& x, const Shape& y) {
  try {
    return broadcast_shapes(x, y);
  } catch (const Error& error) {
    throw Error(Code::kBadValue, error.what());
  }
}

Output one_hot_by_arguments(const Input& indices, const Input& depth, const Input& on_value,
                            const Input& off_value, int axis, std::optional<DType> dtype,
                            const Name& name) {
  return one_hot(indices, depth, {on_value, off_value, axis, dtype}, name);
}

}  // namespace

void bind_array(nb::module_& module) {
  nb::enum_<PadMode>(module, "PadMode")
      .value("CONSTANT", PadMode::kConstant)
      .value("REFLECT", PadMode::kReflect)
      .value("SYMMETRIC", PadMode::kSymmetric);
  nb::enum_<SortOrder>(module, "SortOrder")
      .value("ASCENDING", SortOrder::kAscending)
      .value("DESCENDING", SortOrder::kDescending);

  module.def("shape", &shape);
  module.def("size", &size);
  module.def("rank", &rank);
  module.def("broadcast_static_shape", &broadcast_shapes_for_python);
  module.def("zeros", &zeros);
  module.def("ones", &ones);
  module.def("zeros_like", &zeros_like);
  module.def("ones_like", &ones_like);
  module.def("eye", &eye);
  module.def("one_hot", &one_hot_by_arguments);
  module.def("sequence_mask", &sequence_mask);
  module.def("meshgrid", &meshgrid);
  module.def("transpose", &transpose);
  module.def("matrix_transpose", &matrix_transpose);
  module.def("concat", static_cast<Output (*)(const Inputs&, const Input&, const Name&)>(concat));
  module.def("stack", static_cast<Output (*)(const Inputs&, int, const Name&)>(stack));
  module.def("split", &split);
  module.def("unstack", &unstack);
  module.def("pad", &pad);
  module.def("subscript", &subscript_by_entries);
  module.def("gather", &gather);
  module.def("batch_gather", &batch_gather);
  module.def("gather_nd", &gather_nd);
  module.def("boolean_mask", &boolean_mask);
  module.def("where", nb::overload_cast<const Input&, const Name&>(&where));
  module.def("unsorted_segment_mean", &unsorted_segment_mean);
  module.def("unsorted_segment_sqrt_n", &unsorted_segment_sqrt_n);
  module.def("sort", &sort);
  module.def("argsort", &argsort);

  module.def("derive_seeds", &derive_seeds);
  module.def("random_uniform", &random_uniform);
  module.def("random_normal", &random_normal);
  module.def("truncated_normal", &truncated_normal);
  module.def("random_shuffle", &random_shuffle);
  module.def("random_crop", &random_crop);
  module.def("multinomial", &multinomial);
}

}  // namespace suiro::python

// Adding the ops that write to a variable or ask about it, in their ref or resource forms.
#include <string>
#include <utility>

#include "core/fail.h"
#include "graph/registry.h"
#include "ops/array/slice_spec.h"
#include "suiro/array.h"
#include "suiro/scope.h"
#include "train/variable_source.h"

namespace suiro {
namespace {

Output reference_of(const Input& variable) {
  if (variable.kind() == Input::Kind::kSource) {
    if (const Output reference = variable.tensor_source()->reference()) return reference;
  } else if (variable.kind() == Input::Kind::kOutput) {
    if (variable.output().is_ref()) return variable.output();
    fail(Code::kBadType, "'{}' is not a variable, and only variables can be written to",
         variable.output().name());
  }
  fail(Code::kBadType, "expected a variable, but got a plain value");
}

std::string resource_form(std::string_view ref_type) {
  return ref_type.starts_with("Assign") ? std::string(ref_type) + "VariableOp"
                                        : "Resource" + std::string(ref_type);
}

Output write(std::string_view ref_type, const Input& variable, std::vector<Input> arguments,
             const Name& name, const Attrs& attrs = {}) {
  return detail::result_of(
      detail::write_variable(ref_type, variable, std::move(arguments), attrs, name), variable);
}

}  // namespace

namespace detail {

Operation write_variable(std::string_view ref_type, const Input& variable,
                         std::vector<Input> arguments, const Attrs& attrs, const Name& name) {
  const Output reference = reference_of(variable);
  arguments.insert(arguments.begin(), reference);
  if (reference.is_ref()) return create_op(ref_type, arguments, attrs, name);

  const GraphScope in_graph(reference.graph());
  const Input& value = arguments.back();
  if (value && !value.is_literal() && value.kind() != Input::Kind::kList &&
      value.dtype() != variable.dtype()) {
    fail(Code::kBadValue, "cannot write a {} value to the {} variable '{}'", value.dtype(),
         variable.dtype(), reference.op().name());
  }
  arguments.back() = convert(value, variable.dtype(), name.where);

  const OpDef& op = registry().at(resource_form(ref_type));
  Attrs kept;
  for (const Attrs::Entry& entry : attrs) {
    if (op.find_attr(entry.first) != nullptr) kept.set(entry.first, entry.second);
  }
  // Writing to the result of a write takes that write first, as it does for a ref.
  std::optional<ControlDependencies> after;
  if (const Variable held = variable_in(variable); held && held.state().write) {
    after.emplace(std::vector{held.state().write});
  }
  return create_op(op.type, arguments, kept, name);
}

Output result_of(Operation write, const Input& variable) {
  if (write.num_outputs() > 0) return write.output();
  const ControlDependencies after({write});
  return call("ReadVariableOp", {write.input(0)}, {{"dtype", variable.dtype()}}, write.location());
}

Operation write_slice(const Input& variable, Output slice, const Input& value, const Name& name) {
  const Operation op = slice.op();
  return write_variable("StridedSliceAssign", variable,
                        {op.input(1), op.input(2), op.input(3), value}, slice_masks(op.attrs()),
                        name.value_or(op.name() + "/_assign"));
}

}  // namespace detail

Output is_variable_initialized(const Input& variable, const Name& name) {
  const Output reference = reference_of(variable);
  return call(reference.is_ref() ? "IsVariableInitialized" : "VarIsInitializedOp", {reference}, {},
              name);
}

Output report_uninitialized_variables(const std::vector<Input>& variables, const Name& name) {
  const OpScope scope(name, "report_uninitialized_variables", variables);
  std::vector<Input> flags;
  std::vector<std::string> names;
  for (const Input& variable : variables) {
    flags.emplace_back(is_variable_initialized(variable));
    names.push_back(reference_of(variable).op().name());
  }
  if (names.empty()) return constant(Tensor::of(names));
  const Output lacks_value = call("LogicalNot", {stack(flags)});
  return boolean_mask(constant(Tensor::of(names)), lacks_value);
}

Output count_up_to(const Input& variable, std::int64_t limit, const Name& name) {
  const Output reference = reference_of(variable);
  if (reference.is_ref()) return call("CountUpTo", {reference}, {{"limit", limit}}, name);
  return call("ResourceCountUpTo", {reference}, {{"limit", limit}, {"T", variable.dtype()}}, name);
}

Output assign(const Input& variable, const Input& value, const Name& name) {
  return write("Assign", variable, {value}, name);
}
Output assign_any_shape(const Input& variable, const Input& value, const Name& name) {
  return write("Assign", variable, {value}, name, {{"validate_shape", false}});
}
Output assign_add(const Input& variable, const Input& value, const Name& name) {
  return write("AssignAdd", variable, {value}, name);
}
Output assign_sub(const Input& variable, const Input& value, const Name& name) {
  return write("AssignSub", variable, {value}, name);
}

Output scatter_update(const Input& variable, const Input& indices, const Input& updates,
                      const Name& name) {
  return write("ScatterUpdate", variable, {indices, updates}, name);
}
Output scatter_add(const Input& variable, const Input& indices, const Input& updates,
                   const Name& name) {
  return write("ScatterAdd", variable, {indices, updates}, name);
}
Output scatter_sub(const Input& variable, const Input& indices, const Input& updates,
                   const Name& name) {
  return write("ScatterSub", variable, {indices, updates}, name);
}
Output scatter_mul(const Input& variable, const Input& indices, const Input& updates,
                   const Name& name) {
  return write("ScatterMul", variable, {indices, updates}, name);
}
Output scatter_div(const Input& variable, const Input& indices, const Input& updates,
                   const Name& name) {
  return write("ScatterDiv", variable, {indices, updates}, name);
}
Output scatter_min(const Input& variable, const Input& indices, const Input& updates,
                   const Name& name) {
  return write("ScatterMin", variable, {indices, updates}, name);
}
Output scatter_max(const Input& variable, const Input& indices, const Input& updates,
                   const Name& name) {
  return write("ScatterMax", variable, {indices, updates}, name);
}
Output scatter_nd_update(const Input& variable, const Input& indices, const Input& updates,
                         const Name& name) {
  return write("ScatterNdUpdate", variable, {indices, updates}, name);
}
Output scatter_nd_add(const Input& variable, const Input& indices, const Input& updates,
                      const Name& name) {
  return write("ScatterNdAdd", variable, {indices, updates}, name);
}
Output scatter_nd_sub(const Input& variable, const Input& indices, const Input& updates,
                      const Name& name) {
  return write("ScatterNdSub", variable, {indices, updates}, name);
}

}  // namespace suiro

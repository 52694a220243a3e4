// Assigning to variables and to slices of them, and asking about them.
#include <limits>

#include "kernels/update.h"
#include "ops/array/movement.h"
#include "ops/array/slice_spec.h"
#include "ops/op.h"
#include "ops/state/variable_cell.h"
#include "ops/state/variable_update.h"

namespace suiro {
namespace {

using kernels::UpdateRule;

void same_shape_as_variable(ShapeContext& c) {
  const Shape held = c.held_shape(0);
  require(held.is_compatible_with(c.input(1)),
          "the variable has shape {} but the value has shape {}; they must be equal", held,
          c.input(1));
  set_reference_shape(c, merge_shapes(held, c.input(1)));
}

void assign_shape(ShapeContext& c) {
  if (!c.attr<bool>("validate_shape")) return c.set_output(c.input(1));
  require(c.held_shape(0).is_compatible_with(c.input(1)),
          "the variable has shape {} but the value has shape {}; to change a variable's shape, "
          "assign with validate_shape=False",
          c.held_shape(0), c.input(1));
  same_shape_as_variable(c);
}

void assign_kernel(KernelContext& c) {
  VariableCell::of(c.input(0)).assign(c.input(1), c.attr<bool>("validate_shape"));
  forward_reference(c);
}

// A resource variable may take any shape that its declared one allows.
void assign_resource_kernel(KernelContext& c) {
  VariableCell& cell = VariableCell::of(c.input(0));
  const Tensor& value = c.input(1);
  require(cell.dtype() == value.dtype(), "cannot assign a {} value to the {} variable '{}'",
          value.dtype(), cell.dtype(), cell.name());
  require(cell.declared_shape().is_compatible_with(value.shape()),
          "variable '{}' has shape {} but the value has shape {}; they must be equal", cell.name(),
          cell.declared_shape(), value.shape());
  cell.assign(value, false);
}

template <UpdateRule kRule>
void combine_kernel(KernelContext& c) {
  const Tensor& value = c.input(1);
  VariableUpdate variables(c.inputs().first(1), value.dtype());
  Tensor& target = variables[0];
  require(target.shape() == value.shape(),
          "the variable has shape {} but the value has shape {}; they must be equal",
          target.shape(), value.shape());
  kernels::update_all({kRule, value.dtype(), {target.raw()}, value.raw()}, value.size());
  forward_reference(c);
}

void require_slice_shape(const Shape& slice, const Shape& value) {
  require(slice.is_compatible_with(value),
          "the slice has shape {} but the value has shape {}; they must be equal", slice, value);
}

void assign_slice_shape(ShapeContext& c) {
  const Shape held = c.held_shape(0);
  require_slice_shape(SliceSpec(held, c, 1).shape(), c.input(4));
  set_reference_shape(c, held);
}

void assign_slice_kernel(KernelContext& c) {
  const Tensor& value = c.input(4);
  VariableUpdate variables(c.inputs().first(1), value.dtype());
  Tensor& target = variables[0];
  const SliceSpec slice(target.shape(), c.input(1), c.input(2), c.input(3), c.attrs());
  require_slice_shape(slice.shape(), value.shape());
  copy_strided(slice.writer(), value, target);
  forward_reference(c);
}

void is_initialized_kernel(KernelContext& c) {
  *c.allocate(0, {}).data<bool>() = VariableCell::of(c.input(0)).is_initialized();
}

void variable_shape_kernel(KernelContext& c) {
  const Tensor value = VariableCell::of(c.input(0)).read();
  c.set_output(0, from_integers(value.shape().dims(), c.attr<DType>("out_type")));
}

void counter_shape(ShapeContext& c) { c.set_output(with_rank(c.held_shape(0), 0, "the variable")); }

void count_up_to_kernel(KernelContext& c) {
  VariableUpdate variables(c.inputs().first(1), c.attr<DType>("T"));
  Tensor& counter = variables[0];
  with_rank(counter.shape(), 0, "the variable");
  dispatch<std::int32_t, std::int64_t>(counter.dtype(), [&]<class T>() {
    const std::int64_t limit =
        std::min<std::int64_t>(c.attr<std::int64_t>("limit"), std::numeric_limits<T>::max());
    T& count = *counter.data<T>();
    if (count >= limit) fail(Code::kOutOfRange, "the count has reached its limit of {}", limit);
    *c.allocate(0, {}).data<T>() = count++;
  });
}

OpDef& add_write(Registry& ops, std::string_view type, std::string_view signature) {
  return ops.add(type, signature).with_effect(Effect::kWrites).no_gradient();
}

template <UpdateRule kRule>
void add_combination(Registry& ops, const std::string& type) {
  add_write(ops, type,
            "(ref: ref T, value: T; T: number, use_locking: bool = false) -> output_ref: ref T")
      .shape(same_shape_as_variable)
      .kernel(combine_kernel<kRule>);
  add_write(ops, type + "VariableOp", "(resource: resource, value: dtype; dtype: number)")
      .shape(same_shape_as_variable)
      .kernel(combine_kernel<kRule>);
}

OpDef& add_query(Registry& ops, std::string_view signature) {
  return ops.add(signature).with_effect(Effect::kReads).no_gradient();
}

}  // namespace

void register_assign_ops(Registry& ops) {
  add_write(ops, "Assign",
            "(ref: ref T, value: T; T: type, validate_shape: bool = true,"
            " use_locking: bool = true) -> output_ref: ref T")
      .shape(assign_shape)
      .kernel(assign_kernel);
  add_write(ops, "AssignVariableOp", "(resource: resource, value: dtype; dtype: type)")
      .shape(same_shape_as_variable)
      .kernel(assign_resource_kernel);
  add_combination<UpdateRule::kAdd>(ops, "AssignAdd");
  add_combination<UpdateRule::kSub>(ops, "AssignSub");

  add_write(ops, "StridedSliceAssign",
            "(ref: ref T, begin: Index, end: Index, strides: Index, value: T; T: type,"
            " Index: index, " SUIRO_SLICE_MASKS ") -> output_ref: ref T")
      .shape(assign_slice_shape)
      .kernel(assign_slice_kernel);
  add_write(ops, "ResourceStridedSliceAssign",
            "(ref: resource, begin: Index, end: Index, strides: Index, value: T; T: type,"
            " Index: index, " SUIRO_SLICE_MASKS ")")
      .shape(assign_slice_shape)
      .kernel(assign_slice_kernel);

  add_write(ops, "CountUpTo", "(ref: ref T; limit: int, T: index) -> output: T")
      .shape(counter_shape)
      .kernel(count_up_to_kernel);
  add_write(ops, "ResourceCountUpTo", "(resource: resource; limit: int, T: index) -> output: T")
      .shape(counter_shape)
      .kernel(count_up_to_kernel);

  add_query(ops, "IsVariableInitialized(ref: ref dtype; dtype: type) -> is_initialized: bool")
      .shape(scalar_shape)
      .kernel(is_initialized_kernel);
  add_query(ops, "VarIsInitializedOp(resource: resource) -> is_initialized: bool")
      .shape(scalar_shape)
      .kernel(is_initialized_kernel);
  add_query(ops, "VariableShape(input: resource; out_type: index = int32) -> output: out_type")
      .shape([](ShapeContext& c) { c.set_output({c.held_shape(0).rank()}); })
      .kernel(variable_shape_kernel);
}

}  // namespace suiro

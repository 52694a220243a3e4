// Constants, placeholders, identities and the variables' own nodes.
#include "graph/evaluate.h"
#include "ops/op.h"
#include "ops/state/variable_cell.h"
#include "ops/state/variable_update.h"

namespace suiro {
namespace {

void constant_shape(ShapeContext& c) {
  const auto& value = c.attr<Tensor>("value");
  const DType dtype = c.attr<DType>("dtype");
  require(value.dtype() == dtype, "the value is {}, but dtype is {}", value.dtype(), dtype);
  c.set_output(value.shape());
}

void declared_shape(ShapeContext& c) { c.set_output(c.attr<Shape>("shape")); }

/// The first version of the op wrote an unknown shape as a scalar's.
void old_variable_shape(ShapeContext& c) {
  if (c.attr<Shape>("shape").rank() != 0) declared_shape(c);
}

void default_value_shape(ShapeContext& c) {
  const auto& declared = c.attr<Shape>("shape");
  require(declared.is_compatible_with(c.input(0)),
          "the default has shape {}, which does not fit the declared {}", c.input(0), declared);
  c.set_output(declared);
}

void forward_all(ShapeContext& c) {
  for (int i = 0; i < c.num_outputs(); ++i) c.forward(i, i);
}

void forward_kernel(KernelContext& c) {
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, c.input(i));
}

void pass_gradients(GradientContext& g) {
  for (int i = 0; i < g.op().num_inputs(); ++i) g.set(i, g.raw_grad(i));
}

void refuse_gradient(GradientContext& g) {
  fail(Code::kNoGradient, "it has no gradient: {}", g.attr<std::string>("message"));
}

void handle_shape(ShapeContext& c) {
  c.set_output({});
  c.set_held_shape(0, c.attr<Shape>("shape"));
}

void read_kernel(KernelContext& c) {
  const VariableCell& cell = VariableCell::of(c.input(0));
  require(cell.dtype() == c.output_dtype(), "cannot read the {} variable '{}' as {}", cell.dtype(),
          cell.name(), c.output_dtype());
  c.set_output(0, cell.read());
}

}  // namespace

void register_basic_ops(Registry& ops) {
  ops.add("Const(; value: tensor, dtype: type) -> output: dtype")
      .with_role(Role::kConstant)
      .shape(constant_shape)
      .no_gradient();
  ops.add("Placeholder(; dtype: type, shape: shape = ?) -> output: dtype")
      .with_role(Role::kPlaceholder)
      .shape(declared_shape)
      .no_gradient();
  ops.add("PlaceholderWithDefault(input: dtype; dtype: type, shape: shape) -> output: dtype")
      .shape(default_value_shape)
      .kernel(forward_kernel)
      .gradient(pass_gradients)
      .with_trait(MeantToBeFed{})
      .exported("placeholder_with_default");
  ops.add("NoOp()").with_role(Role::kNoOp).no_gradient().exported("no_op");

  ops.add("Identity(input: T; T: type) -> output: T")
      .with_role(Role::kIdentity)
      .shape(forward_all)
      .kernel(forward_kernel)
      .reshapes()
      .gradient(pass_gradients);
  ops.add("IdentityN(input: T; T: list(type)) -> output: T")
      .with_role(Role::kIdentity)
      .shape(forward_all)
      .kernel(forward_kernel)
      .gradient(pass_gradients);
  ops.add("RefIdentity(input: ref T; T: type) -> output: ref T")
      .with_role(Role::kIdentity)
      .shape(forward_all)
      .gradient(pass_gradients);
  ops.add("StopGradient(input: T; T: type) -> output: T")
      .shape(forward_all)
      .kernel(forward_kernel)
      .reshapes()
      .no_gradient()
      .exported("stop_gradient");
  ops.add("PreventGradient(input: T; T: type, message: string = '') -> output: T")
      .shape(forward_all)
      .kernel(forward_kernel)
      .reshapes()
      .gradient(refuse_gradient);

  ops.add(
         "VariableV2(; shape: shape, dtype: type, container: string = '',"
         " shared_name: string = '') -> ref: ref dtype")
      .with_role(Role::kVariable)
      .shape(declared_shape)
      .no_gradient();
  ops.add(
         "Variable(; shape: shape, dtype: type, container: string = '',"
         " shared_name: string = '') -> ref: ref dtype")
      .with_role(Role::kVariable)
      .shape(old_variable_shape)
      .no_gradient();
  ops.add(
         "VarHandleOp(; container: string = '', shared_name: string = '', dtype: type,"
         " shape: shape) -> resource: resource")
      .with_role(Role::kVariable)
      .shape(handle_shape)
      .no_gradient();
  ops.add("ReadVariableOp(resource: resource; dtype: type) -> value: dtype")
      .with_effect(Effect::kReads)
      .shape([](ShapeContext& c) { c.set_output(c.held_shape(0)); })
      .kernel(read_kernel)
      .with_trait(ReadsWholeVariable{})
      .gradient(pass_gradients);
}

}  // namespace suiro

// The optimizers' steps. Each rule gives up to four ops, which share one shape rule and one kernel:
// ApplyX and SparseApplyX for ref variables, and the same prefixed with Resource.
#include <utility>

#include "kernels/update.h"
#include "ops/array/movement.h"
#include "ops/op.h"
#include "ops/state/variable_cell.h"
#include "ops/state/variable_update.h"

namespace suiro {
namespace {

using kernels::UpdateRule;
using kernels::UpdateSettings;
using Setting = StepLayout::Setting;

void check_shapes(const OpDef& op, const StepLayout& layout,
                  FunctionRef<const Shape&(int)> shape_of) {
  for (const auto& [input, setting] : layout.settings) {
    require(shape_of(input).rank() <= 0, "{} must be a scalar, but has shape {}",
            op.inputs[input].name, shape_of(input));
  }
  const Shape& variable = shape_of(0);
  for (int slot = 1; slot < layout.states; ++slot) {
    require(shape_of(slot).is_compatible_with(variable),
            "the variable has shape {} but {} has shape {}; they must be equal", variable,
            op.inputs[slot].name, shape_of(slot));
  }
  const Shape& gradient = shape_of(layout.gradient);
  if (!layout.is_sparse) {
    require(gradient.is_compatible_with(variable),
            "the variable has shape {} but its gradient has shape {}; they must be equal", variable,
            gradient);
    return;
  }
  require_min_rank(variable, 1, "the variable");
  const Shape indices = with_rank(shape_of(layout.gradient + 1), 1, "indices");
  if (!variable.has_rank()) return;
  const Shape wanted = indices.concat(variable.slice(1, variable.rank()));
  require(gradient.is_compatible_with(wanted),
          "the gradient has shape {}, but indices of shape {} into a variable of shape {} need {}",
          gradient, indices, variable, wanted);
}

void step_shape(ShapeContext& c) {
  const StepLayout& layout = *c.op().trait<StepLayout>();
  Shape held[VariableUpdate::kMaxVariables];
  for (int i = 0; i < layout.states; ++i) held[i] = c.held_shape(i);
  check_shapes(c.op(), layout,
               [&](int i) -> const Shape& { return i < layout.states ? held[i] : c.input(i); });
  set_reference_shape(c, held[0]);
}

double number_in(const Tensor& scalar) {
  switch (scalar.dtype()) {
    case float32:
      return *scalar.data<float>();
    case float64:
      return *scalar.data<double>();
    case float16:
      return static_cast<float>(*scalar.data<Half>());
    default:
      return static_cast<double>(integer_at(scalar));
  }
}

void step_kernel(KernelContext& c) {
  const StepLayout& layout = *c.op().trait<StepLayout>();
  const Tensor& gradient = c.input(layout.gradient);
  VariableUpdate variables(c.inputs().first(layout.states), gradient.dtype());
  check_shapes(c.op(), layout, [&](int i) -> const Shape& {
    return i < layout.states ? variables[i].shape() : c.input(i).shape();
  });

  kernels::Update update{layout.rule, gradient.dtype(), {}, gradient.raw()};
  for (int i = 0; i < layout.states; ++i) update.states[i] = variables[i].raw();
  for (const auto& [input, setting] : layout.settings) {
    update.settings.*setting = number_in(c.input(input));
  }
  if (layout.rule == UpdateRule::kMomentum || layout.rule == UpdateRule::kKerasMomentum ||
      layout.rule == UpdateRule::kAdam) {
    update.settings.use_nesterov = c.attr<bool>("use_nesterov");
  } else if (layout.rule == UpdateRule::kAdagrad) {
    update.settings.update_slots = c.attr<bool>("update_slots");
  } else if (layout.rule == UpdateRule::kFtrl || layout.rule == UpdateRule::kProximalAdagrad) {
    const UpdateSettings& k = update.settings;
    require(k.lr > 0, "the learning rate must be positive, but is {}", k.lr);
    require(k.l1 >= 0 && k.l2 >= 0 && k.l2_shrinkage >= 0,
            "regularization strengths must not be negative, but are {}, {} and {}", k.l1, k.l2,
            k.l2_shrinkage);
    require(k.lr_power <= 0, "the learning rate's power must not be positive, but is {}",
            k.lr_power);
  }

  if (layout.is_sparse) {
    const RowNumbers rows(c.input(layout.gradient + 1), variables[0].dim(0));
    const std::int64_t row_size = size_from(gradient.shape(), 1);
    kernels::update_rows(update, rows.span(), row_size, row_size);
  } else {
    kernels::update_all(update, gradient.size());
  }
  forward_reference(c);
}

/// Null for the gradient.
Setting setting_called(std::string_view name) {
  using S = UpdateSettings;
  static constexpr std::pair<std::string_view, Setting> kSettings[] = {
      {"lr", &S::lr},
      {"alpha", &S::lr},
      {"momentum", &S::momentum},
      {"rho", &S::rho},
      {"epsilon", &S::epsilon},
      {"beta1", &S::beta1},
      {"beta2", &S::beta2},
      {"beta1_power", &S::beta1_power},
      {"beta2_power", &S::beta2_power},
      {"l1", &S::l1},
      {"l2", &S::l2},
      {"l2_shrinkage", &S::l2_shrinkage},
      {"lr_power", &S::lr_power},
      {"global_step", &S::global_step},
  };
  for (const auto& [known, setting] : kSettings) {
    if (known == name) return setting;
  }
  return nullptr;
}

struct Step {
  std::string_view name;
  UpdateRule rule;
  std::initializer_list<std::string_view> slots;
  std::initializer_list<std::string_view> arguments;
  std::string_view attrs = {};
};

void add_step(Registry& ops, const Step& step, bool is_sparse, bool is_resource) {
  StepLayout layout{step.rule, 1 + static_cast<int>(step.slots.size()), 0, is_sparse};
  const std::string_view state = is_resource ? "resource" : "ref T";
  std::string inputs = fmt::format("var: {}", state);
  for (const std::string_view slot : step.slots) inputs += fmt::format(", {}: {}", slot, state);
  int input = layout.states;
  for (const std::string_view name : step.arguments) {
    if (const Setting setting = setting_called(name)) {
      layout.settings.emplace_back(input++, setting);
      inputs += fmt::format(", {}: {}", name, name == "global_step" ? "int64" : "T");
    } else {
      layout.gradient = input;
      input += is_sparse ? 2 : 1;
      inputs += is_sparse ? ", grad: T, indices: Tindices" : fmt::format(", {}: T", name);
    }
  }
  ops.add(fmt::format("{}{}Apply{}({}; T: floating,{} use_locking: bool = false{}){}",
                      is_resource ? "Resource" : "", is_sparse ? "Sparse" : "", step.name, inputs,
                      is_sparse ? " Tindices: index," : "", step.attrs,
                      is_resource ? "" : " -> out: ref T"))
      .with_effect(Effect::kWrites)
      .with_trait(std::move(layout))
      .shape(step_shape)
      .kernel(step_kernel)
      .no_gradient();
}

void add_dense(Registry& ops, const Step& step) {
  for (const bool is_resource : {false, true}) add_step(ops, step, false, is_resource);
}

void add_dense_and_sparse(Registry& ops, const Step& step) {
  add_dense(ops, step);
  for (const bool is_resource : {false, true}) add_step(ops, step, true, is_resource);
}

}  // namespace

void register_training_ops(Registry& ops) {
  using R = UpdateRule;
  constexpr std::string_view kNesterov = ", use_nesterov: bool = false";
  add_dense(ops, {"GradientDescent", R::kGradientDescent, {}, {"alpha", "delta"}});
  add_dense(ops, {"Adam",
                  R::kAdam,
                  {"m", "v"},
                  {"beta1_power", "beta2_power", "lr", "beta1", "beta2", "epsilon", "grad"},
                  kNesterov});
  add_dense_and_sparse(
      ops, {"Momentum", R::kMomentum, {"accum"}, {"lr", "grad", "momentum"}, kNesterov});
  for (const bool is_sparse : {false, true}) {
    add_step(ops,
             {"KerasMomentum", R::kKerasMomentum, {"accum"}, {"lr", "grad", "momentum"}, kNesterov},
             is_sparse, /*is_resource=*/true);
  }
  add_step(ops,
           {"AdamWithAmsgrad",
            R::kAmsgrad,
            {"m", "v", "vhat"},
            {"beta1_power", "beta2_power", "lr", "beta1", "beta2", "epsilon", "grad"}},
           /*is_sparse=*/false, /*is_resource=*/true);
  add_dense(ops, {"AdaMax",
                  R::kAdamax,
                  {"m", "v"},
                  {"beta1_power", "lr", "beta1", "beta2", "epsilon", "grad"}});
  add_dense_and_sparse(
      ops, {"RMSProp", R::kRmsProp, {"ms", "mom"}, {"lr", "rho", "momentum", "epsilon", "grad"}});
  add_dense_and_sparse(ops, {"CenteredRMSProp",
                             R::kCenteredRmsProp,
                             {"mg", "ms", "mom"},
                             {"lr", "rho", "momentum", "epsilon", "grad"}});
  add_dense_and_sparse(
      ops, {"Adagrad", R::kAdagrad, {"accum"}, {"lr", "grad"}, ", update_slots: bool = true"});
  add_dense_and_sparse(ops, {"AdagradV2",
                             R::kAdagrad,
                             {"accum"},
                             {"lr", "epsilon", "grad"},
                             ", update_slots: bool = true"});
  add_dense_and_sparse(ops, {"AdagradDA",
                             R::kAdagradDa,
                             {"gradient_accumulator", "gradient_squared_accumulator"},
                             {"grad", "lr", "l1", "l2", "global_step"}});
  add_dense_and_sparse(
      ops, {"Adadelta", R::kAdadelta, {"accum", "accum_update"}, {"lr", "rho", "epsilon", "grad"}});
  add_dense_and_sparse(
      ops, {"Ftrl", R::kFtrl, {"accum", "linear"}, {"grad", "lr", "l1", "l2", "lr_power"}});
  add_dense_and_sparse(ops, {"FtrlV2",
                             R::kFtrl,
                             {"accum", "linear"},
                             {"grad", "lr", "l1", "l2", "l2_shrinkage", "lr_power"}});
  add_dense_and_sparse(
      ops,
      {"ProximalGradientDescent", R::kProximalGradientDescent, {}, {"alpha", "l1", "l2", "delta"}});
  add_dense_and_sparse(
      ops, {"ProximalAdagrad", R::kProximalAdagrad, {"accum"}, {"lr", "l1", "l2", "grad"}});
}

}  // namespace suiro

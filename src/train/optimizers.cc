// The built-in optimizers: which op each applies, with which slots and settings.
#include <algorithm>
#include <utility>

#include "core/fail.h"
#include "graph/registry.h"
#include "suiro/math.h"
#include "suiro/scope.h"
#include "train/literal.h"
#include "train/optimizer_access.h"
#include "train/variable_source.h"

namespace suiro {
namespace detail {

OpOptimizer::OpOptimizer(std::string name, Recipe recipe)
    : Optimizer(std::move(name)), recipe_(std::move(recipe)) {}

void OpOptimizer::create_slots(const std::vector<Variable>& variables) {
  for (const Variable& variable : variables) {
    for (const Slot& slot : recipe_.slots) {
      OptimizerAccess::slots(*this)->find_or_fill(variable, slot.name, slot.value,
                                                  slot.node_name.empty() ? name() : slot.node_name);
    }
  }
}

void OpOptimizer::prepare() {
  for (Setting& setting : recipe_.settings) {
    if (!setting.value) fail(Code::kBadValue, "{} needs a {}", name(), setting.node_name);
    setting.prepared = convert(setting.value, {}, setting.node_name);
  }
}

Operation OpOptimizer::apply_dense(Output gradient, const Variable& variable) {
  return apply(gradient, variable);
}

Operation OpOptimizer::apply_sparse(const IndexedSlices& gradient, const Variable& variable) {
  return apply(gradient, variable);
}

const OpOptimizer::Setting& OpOptimizer::setting(std::string_view argument) const {
  for (const Setting& setting : recipe_.settings) {
    if (setting.argument == argument) return setting;
  }
  fail(Code::kInternal, "{} has no setting for {}", name(), argument);
}

Input OpOptimizer::argument(std::string_view argument, const Variable& variable) const {
  return cast(setting(argument).prepared, variable.dtype());
}

Operation OpOptimizer::apply(const Gradient& gradient, const Variable& variable) const {
  if (gradient.values().dtype() != variable.dtype()) {
    fail(Code::kBadType, "variable '{}' is {}, but its gradient '{}' is {}", variable.name(),
         variable.dtype(), gradient.values().name(), gradient.values().dtype());
  }
  const OpDef& op =
      registry().at(fmt::format("{}{}Apply{}", variable.is_resource() ? "Resource" : "",
                                gradient.is_sparse() ? "Sparse" : "", recipe_.op));
  std::vector<Input> inputs{variable.reference()};
  for (const Slot& wanted : recipe_.slots) {
    const Variable found = slot(variable, wanted.name);
    if (!found) {
      fail(Code::kBadValue, "{} has no slot '{}' for '{}'", name(), wanted.name, variable.name());
    }
    inputs.emplace_back(found.reference());
  }
  while (inputs.size() < op.inputs.size()) {
    const std::string& input = op.inputs[inputs.size()].name;
    if (input == "grad" || input == "delta") {
      inputs.emplace_back(gradient.values());
    } else if (input == "indices") {
      inputs.emplace_back(gradient.slices().indices);
    } else {
      inputs.push_back(argument(input, variable));
    }
  }
  return create_op(op.type, inputs, recipe_.attrs);
}

}  // namespace detail

namespace train {
namespace {

using detail::literal_number;
using Access = detail::OptimizerAccess;
using Recipe = detail::OpOptimizer::Recipe;

double positive_start(double value) {
  if (!(value > 0)) {
    fail(Code::kBadValue, "the accumulator's initial value must be positive, but is {}", value);
  }
  return value;
}

Recipe regularized(Recipe recipe, const Input& l1, const Input& l2) {
  recipe.settings.push_back({"l1", "l1_regularization_strength", l1});
  recipe.settings.push_back({"l2", "l2_regularization_strength", l2});
  return recipe;
}

Recipe rms_prop_recipe(const Input& learning_rate, const RMSPropOptions& options) {
  Recipe recipe{options.centered ? "CenteredRMSProp" : "RMSProp",
                {{"rms", 1}, {"momentum"}},
                {{"lr", "learning_rate", learning_rate},
                 {"rho", "decay", options.decay},
                 {"momentum", "momentum", options.momentum},
                 {"epsilon", "epsilon", options.epsilon}}};
  if (options.centered) recipe.slots.insert(recipe.slots.begin(), {"mg"});
  return recipe;
}

Recipe ftrl_recipe(const Input& learning_rate, const FtrlOptions& options) {
  const auto require_not_negative = [](const Input& setting, std::string_view what) {
    const double value = literal_number(setting).value_or(0);
    if (value < 0) fail(Code::kBadValue, "{} must not be negative, but is {}", what, value);
  };
  require_not_negative(options.initial_accumulator, "the accumulator's initial value");
  require_not_negative(options.l1, "the L1 strength");
  require_not_negative(options.l2, "the L2 strength");
  require_not_negative(options.l2_shrinkage, "the L2 shrinkage");
  if (const double power = literal_number(options.learning_rate_power).value_or(0); power > 0) {
    fail(Code::kBadValue, "the learning rate's power must not be positive, but is {}", power);
  }
  // A host language hands a prepared setting back as a constant.
  const Tensor shrinkage = options.l2_shrinkage.static_value();
  Recipe recipe = regularized({shrinkage && literal_number(shrinkage) == 0 ? "Ftrl" : "FtrlV2",
                               {{"accum", options.initial_accumulator, options.accum_name},
                                {"linear", 0, options.linear_name}},
                               {{"lr", "learning_rate", learning_rate}}},
                              options.l1, options.l2);
  recipe.settings.push_back(
      {"l2_shrinkage", "l2_shrinkage_regularization_strength", options.l2_shrinkage});
  recipe.settings.push_back({"lr_power", "learning_rate_power", options.learning_rate_power});
  return recipe;
}

}  // namespace

GradientDescent::GradientDescent(const Input& learning_rate, std::string name)
    : OpOptimizer(std::move(name),
                  {"GradientDescent", {}, {{"alpha", "learning_rate", learning_rate}}}) {}

// The step is linear in the gradient, so repeated rows need not be summed first.
Operation GradientDescent::apply_repeated(const IndexedSlices& gradient, const Variable& variable) {
  const Output step = gradient.values * argument("alpha", variable);
  return detail::write_variable("ScatterSub", variable, {gradient.indices, step}, {}, {});
}

Momentum::Momentum(const Input& learning_rate, const Input& momentum, bool use_nesterov,
                   std::string name)
    : OpOptimizer(std::move(name),
                  {"Momentum",
                   {{"momentum"}},
                   {{"lr", "learning_rate", learning_rate}, {"momentum", "momentum", momentum}},
                   {{"use_nesterov", use_nesterov}}}) {}

Adam::Adam(const Input& learning_rate, const AdamOptions& options, std::string name)
    : OpOptimizer(std::move(name), {"Adam",
                                    {{"m"}, {"v"}},
                                    {{"lr", "learning_rate", learning_rate},
                                     {"beta1", "beta1", options.beta1},
                                     {"beta2", "beta2", options.beta2},
                                     {"epsilon", "epsilon", options.epsilon}}}) {}

void Adam::create_slots(const std::vector<Variable>& variables) {
  if (variables.empty()) return;
  const Variable& first =
      *std::min_element(variables.begin(), variables.end(),
                        [](const Variable& a, const Variable& b) { return a.name() < b.name(); });
  for (const std::string beta : {"beta1", "beta2"}) {
    Access::slots(*this)->find_or_make_shared(first, beta + "_power", setting(beta).value);
  }
  OpOptimizer::create_slots(variables);
}

Input Adam::argument(std::string_view argument, const Variable& variable) const {
  const Variable power = Access::slots(*this).find_shared(variable.graph(), argument);
  return power ? cast(power, variable.dtype()) : OpOptimizer::argument(argument, variable);
}

// The moments of every row decay, and move its weights, so one dense pass is the least work.
Operation Adam::apply_sparse(const IndexedSlices& gradient, const Variable& variable) {
  return Optimizer::apply_sparse(gradient, variable);  // NOLINT(bugprone-parent-virtual-call)
}

Operation Adam::finish(const std::vector<Operation>& updates, const Name& name) {
  std::vector<Operation> all = updates;
  for (const std::string beta : {"beta1", "beta2"}) {
    const ControlDependencies after(updates);
    const Output factor = setting(beta).prepared;
    const Variable power = Access::slots(*this)->find_shared(factor.graph(), beta + "_power");
    all.push_back(power.assign(power * factor).op());
  }
  return group(all, name);
}

RMSProp::RMSProp(const Input& learning_rate, const RMSPropOptions& options, std::string name)
    : OpOptimizer(std::move(name), rms_prop_recipe(learning_rate, options)) {}

// Checkpoint keys follow the order of creation, in which "rms" comes first even when centered.
void RMSProp::create_slots(const std::vector<Variable>& variables) {
  for (const Variable& variable : variables) {
    add_slot(variable, "rms", 1);
    OpOptimizer::create_slots({variable});
  }
}

Adagrad::Adagrad(const Input& learning_rate, double initial_accumulator, std::string name)
    : OpOptimizer(std::move(name), {"Adagrad",
                                    {{"accumulator", positive_start(initial_accumulator)}},
                                    {{"lr", "learning_rate", learning_rate}}}) {}

Adadelta::Adadelta(const Input& learning_rate, const AdadeltaOptions& options, std::string name)
    : OpOptimizer(std::move(name), {"Adadelta",
                                    {{"accum"}, {"accum_update"}},
                                    {{"lr", "lr", learning_rate},
                                     {"rho", "rho", options.rho},
                                     {"epsilon", "epsilon", options.epsilon}}}) {}

ProximalGradientDescent::ProximalGradientDescent(const Input& learning_rate,
                                                 const Regularization& strengths, std::string name)
    : OpOptimizer(
          std::move(name),
          regularized({"ProximalGradientDescent", {}, {{"alpha", "learning_rate", learning_rate}}},
                      strengths.l1, strengths.l2)) {}

ProximalAdagrad::ProximalAdagrad(const Input& learning_rate, const Regularization& strengths,
                                 double initial_accumulator, std::string name)
    : OpOptimizer(std::move(name),
                  regularized({"ProximalAdagrad",
                               {{"accumulator", positive_start(initial_accumulator)}},
                               {{"lr", "learning_rate", learning_rate}}},
                              strengths.l1, strengths.l2)) {}

AdagradDA::AdagradDA(const Input& learning_rate, const Input& global_step,
                     const Regularization& strengths, double initial_accumulator, std::string name)
    : OpOptimizer(
          std::move(name),
          regularized({"AdagradDA",
                       {{"gradient_accumulator"},
                        {"gradient_squared_accumulator", positive_start(initial_accumulator)}},
                       {{"lr", "learning_rate", learning_rate},
                        {"global_step", "global_step", global_step}}},
                      strengths.l1, strengths.l2)) {}

// The op counts the step that it is taking.
Input AdagradDA::argument(std::string_view argument, const Variable& variable) const {
  if (argument != "global_step") return OpOptimizer::argument(argument, variable);
  return cast(setting(argument).prepared, int64) + 1;
}

Ftrl::Ftrl(const Input& learning_rate, const FtrlOptions& options, std::string name)
    : OpOptimizer(std::move(name), ftrl_recipe(learning_rate, options)) {}

}  // namespace train
}  // namespace suiro

// What all optimizers do: find gradients, and drive their rule over the variables.
#include <utility>

#include "core/fail.h"
#include "suiro/array.h"
#include "suiro/math.h"
#include "suiro/scope.h"
#include "train/optimizer_access.h"
#include "train/variable_source.h"

namespace suiro {

constexpr const char* kNoVariables =
    "there are no variables to optimize; a weight must be a trainable Variable, not a constant or "
    "a placeholder";
namespace detail {

std::vector<Gradient> loss_gradients(const Input& loss, const std::vector<Input>& targets,
                                     const Input& loss_gradient, SourceLocation where) {
  if (!is_floating(loss.dtype())) {
    fail(Code::kBadValue, "the loss must be floating-point, but is {}", loss.dtype());
  }
  if (targets.empty()) fail(Code::kBadValue, kNoVariables);
  GradientOptions options;
  if (loss_gradient) options.grad_ys = {loss_gradient};
  std::vector<Gradient> found = gradients({loss}, targets, options, where);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (found[i] && !is_floating(targets[i].dtype())) {
      fail(Code::kBadValue, "'{}' is {}, but only floating-point variables can be optimized",
           identity_of(targets[i]).name(), targets[i].dtype());
    }
  }
  return found;
}

IndexedSlices sum_repeated_rows(const IndexedSlices& slices) {
  const Operation unique = create_op("Unique", {slices.indices});
  const Output rows = unique.output(0);
  return {call("UnsortedSegmentSum", {slices.values, unique.output(1), size(rows)}), rows,
          slices.dense_shape};
}

}  // namespace detail

namespace train {
namespace {

[[noreturn]] void fail_without_gradients(const std::vector<VariableGradient>& gradients) {
  if (gradients.empty()) fail(Code::kBadValue, kNoVariables);
  constexpr std::size_t kShown = 8;
  std::string names;
  for (std::size_t i = 0; i < std::min(gradients.size(), kShown); ++i) {
    names += (i > 0 ? ", " : "") + gradients[i].variable.name();
  }
  fail(Code::kBadValue,
       "No gradients provided for any variable ({}{}): the loss does not depend on them, or only "
       "through ops that have no gradient, such as argmax, round or a cast to integers",
       names, gradients.size() > kShown ? ", ..." : "");
}

}  // namespace

Optimizer::Optimizer(std::string name)
    : name_(std::move(name)), slots_(std::make_shared<detail::Slots>()) {
  if (name_.empty()) fail(Code::kBadValue, "an optimizer needs a name");
}

Optimizer::~Optimizer() = default;

Operation Optimizer::minimize(const Input& loss, const MinimizeOptions& options, const Name& name) {
  return apply_gradients(compute_gradients(loss, options.variables, name.where),
                         options.global_step, name);
}

std::vector<VariableGradient> Optimizer::compute_gradients(
    const Input& loss, const std::optional<std::vector<Variable>>& variables,
    SourceLocation where) {
  const Output objective = convert(loss, {}, where);
  const std::vector<Variable> targets =
      variables ? *variables : trainable_variables(objective.graph());
  const std::vector<Gradient> found = detail::loss_gradients(
      objective, std::vector<Input>(targets.begin(), targets.end()), {}, where);
  std::vector<VariableGradient> pairs;
  pairs.reserve(targets.size());
  for (std::size_t i = 0; i < targets.size(); ++i) pairs.push_back({found[i], targets[i]});
  return pairs;
}

Operation Optimizer::apply_gradients(const std::vector<VariableGradient>& gradients,
                                     const Input& global_step, const Name& name) {
  std::vector<Variable> variables;
  for (const auto& [gradient, variable] : gradients) {
    if (!gradient) continue;
    if (gradient.is_sparse() && variable.state().constraint) {
      fail(Code::kBadState, "variable '{}' has a constraint, so its gradient must not be sparse",
           variable.name());
    }
    variables.push_back(variable);
  }
  if (variables.empty()) fail_without_gradients(gradients);

  const GraphScope in_graph(variables[0].graph());
  {
    const InitScope lifted;
    create_slots(variables);
  }
  const OpScope scope(name, name_);
  prepare();
  std::vector<Operation> updates;
  for (const auto& [gradient, variable] : gradients) {
    if (!gradient) continue;
    const NameScope variable_scope("update_" + variable.name());
    Operation update = gradient.is_sparse() ? apply_repeated(gradient.slices(), variable)
                                            : apply_dense(gradient.values(), variable);
    if (const auto& constraint = variable.state().constraint) {
      const ControlDependencies after({update});
      update = detail::write_variable("Assign", variable, {constraint(variable)}, {}, {});
    }
    updates.push_back(update);
  }
  if (!global_step) return finish(updates, scope.name());
  const ControlDependencies after({finish(updates, "update")});
  return detail::write_variable("AssignAdd", global_step, {1}, {}, scope.name());
}

Variable Optimizer::slot(const Variable& variable, std::string_view name) const {
  return slots_->find(variable, name);
}

std::vector<std::string> Optimizer::slot_names() const { return slots_->names(); }

std::vector<Variable> Optimizer::variables(const Graph& graph) const {
  return slots_->variables(graph);
}

Variable Optimizer::add_slot(const Variable& variable, std::string_view name, double value) {
  return slots_->find_or_fill(variable, name, value, name_);
}

void Optimizer::create_slots(const std::vector<Variable>& /*variables*/) {}

void Optimizer::prepare() {}

Operation Optimizer::apply_repeated(const IndexedSlices& gradient, const Variable& variable) {
  return apply_sparse(detail::sum_repeated_rows(gradient), variable);
}

Operation Optimizer::apply_sparse(const IndexedSlices& gradient, const Variable& variable) {
  // Unlike a segment sum, ScatterNd refuses a negative index rather than dropping its row.
  const DType index_type = gradient.indices.dtype();
  const Output places = call("ExpandDims", {gradient.indices, -1});
  return apply_dense(call("ScatterNd", {places, gradient.values, shape(variable, index_type)}),
                     variable);
}

Operation Optimizer::finish(const std::vector<Operation>& updates, const Name& name) {
  return group(updates, name);
}

}  // namespace train
}  // namespace suiro

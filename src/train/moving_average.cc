#include "suiro/moving_average.h"

#include <set>
#include <utility>

#include "core/fail.h"
#include "suiro/math.h"
#include "suiro/scope.h"
#include "train/literal.h"
#include "train/moving_average_access.h"
#include "train/variable_source.h"

namespace suiro {
namespace detail {
namespace {

Input written(std::string_view type, const Variable& variable, const Input& value) {
  const Operation write = write_variable(type, variable, {value}, {}, {});
  return variable.is_resource() ? Input(variable_after(variable, write)) : Input(write.output());
}

Output step_towards(const Input& average, const Input& value, Output weight) {
  return (average - value) * weight;
}

/// After n updates, an average that started at zero has only 1 - decay ^ n of its weight on values.
Output debiased(Slots& slots, const Variable& variable, const Input& value, Output weight) {
  const Variable biased = slots.make_companion(variable, filled_like(variable, 0), "biased");
  const Variable count = slots.make_companion(
      variable, {{}, initializers::zeros(), Shape{}, variable.dtype()}, "local_step");
  const Input average = written("AssignSub", biased, step_towards(biased, value, weight));
  const Input updates = written("AssignAdd", count, 1);
  const Output share = 1 - call("Pow", {1.0 - weight, updates});
  return average / share;
}

}  // namespace

Operation write_moving_average(Slots& slots, const Input& variable, const Input& value,
                               const Input& decay, bool zero_debias, const Name& name) {
  const OpScope scope(name, "AssignMovingAvg", {variable, value, decay});
  Output weight = convert(one_minus(decay), {}, "decay");
  if (weight.dtype() != variable.dtype()) weight = cast(weight, variable.dtype());
  const Variable held = variable_in(variable);
  if (!zero_debias) {
    return write_variable("AssignSub", variable, {step_towards(variable, value, weight)}, {},
                          held && held.is_resource() ? Name() : scope.name());
  }
  if (!held) fail(Code::kBadType, "zero_debias needs a Variable to keep the average in");
  return write_variable("Assign", held, {debiased(slots, held, value, weight)}, {}, scope.name());
}

}  // namespace detail

namespace train {
namespace {

constexpr std::string_view kAverage = "average";

}  // namespace

Output assign_moving_average(const Input& variable, const Input& value, const Input& decay,
                             bool zero_debias, const Name& name) {
  detail::Slots slots;
  return detail::result_of(
      detail::write_moving_average(slots, variable, value, decay, zero_debias, name), variable);
}

ExponentialMovingAverage::ExponentialMovingAverage(const Input& decay, MovingAverageOptions options,
                                                   std::string name)
    : decay_(decay),
      options_(std::move(options)),
      name_(std::move(name)),
      slots_(std::make_shared<detail::Slots>()) {}

Operation ExponentialMovingAverage::apply(const std::vector<Input>& values, SourceLocation where) {
  for (const Input& value : values) {
    const Output output = detail::identity_of(value);
    if (!is_floating(value.dtype())) {
      fail(Code::kBadType, "'{}' is {}, but only floating-point values can be averaged",
           output.name(), value.dtype());
    }
    const Variable variable = detail::variable_in(value);
    if (!variable) {
      slots_->find_or_fill(value, kAverage, 0, name_);
    } else if (!average(value)) {
      const GraphScope in_graph(variable.graph());
      slots_->add(value, kAverage, slots_->make_slot(value, {variable.initialized_value()}, name_));
    }
  }

  const OpScope scope({name_, where}, {}, values);
  Output decay = convert(decay_, {}, "decay");
  if (options_.num_updates) {
    const Output updates = cast(options_.num_updates, decay.dtype(), "num_updates");
    const Output numerator = 1.0 + updates;
    decay = call("Minimum", {decay, numerator / (10.0 + updates)});
  }
  std::vector<Operation> updates;
  for (const Input& value : values) {
    const bool zero_debias = options_.zero_debias && !detail::variable_in(value);
    const Variable kept = average(value);
    const Operation write =
        detail::write_moving_average(*slots_, kept, value, decay, zero_debias, {});
    // TensorFlow adds a read after a resource write, and seeds depend on the number of nodes.
    detail::result_of(write, kept);
    updates.push_back(write);
  }
  return group(updates, scope.name());
}

Variable ExponentialMovingAverage::average(const Input& value) const {
  return slots_->find(value, kAverage);
}

std::string ExponentialMovingAverage::average_name(const Input& value) const {
  if (const Variable kept = average(value)) return kept.name();
  const Output output = detail::identity_of(value);
  return output.graph().unique_name(output.op().name() + "/" + name_, false);
}

std::map<std::string, Variable> ExponentialMovingAverage::variables_to_restore(
    const std::vector<Variable>& averaged, const std::vector<Variable>& all) const {
  std::map<std::string, Variable> by_key;
  std::set<std::string> replaced;
  for (const Variable& variable : averaged) {
    by_key.emplace(average_name(variable), variable);
    replaced.insert(variable.name());
  }
  for (const Variable& variable : all) {
    if (!replaced.contains(variable.name())) by_key.emplace(variable.name(), variable);
  }
  return by_key;
}

}  // namespace train
}  // namespace suiro

#include "train/slots.h"

#include <algorithm>

#include "core/fail.h"
#include "suiro/array.h"
#include "suiro/scope.h"
#include "train/variable_source.h"

namespace suiro::detail {
namespace {

Output fill(const Input& shape, double value, DType dtype) {
  if (value == 0) return zeros(shape, dtype);
  if (value == 1) return ones(shape, dtype);
  return call("Fill", {shape, constant(value, dtype)});
}

std::pair<int, int> key_of(Output output) { return {output.op().id(), output.index()}; }

}  // namespace

SlotStart filled_like(const Input& primary, double value) {
  if (primary.shape().is_known()) {
    const auto initializer = [value](const Shape& shape, DType dtype) {
      return fill(shape, value, dtype);
    };
    return {{}, initializer, primary.shape(), primary.dtype()};
  }
  const Variable variable = variable_in(primary);
  return {fill(shape(variable ? variable.initialized_value() : primary), value, primary.dtype())};
}

Output identity_of(const Input& primary) {
  if (const Variable variable = variable_in(primary)) return variable.reference();
  if (primary.kind() != Input::Kind::kOutput) {
    fail(Code::kBadType, "expected a variable or a tensor");
  }
  return primary.output();
}

const Slots::InGraph* Slots::find_graph(const Graph& graph) const {
  for (const InGraph& held : graphs_) {
    if (held.graph == graph) return &held;
  }
  return nullptr;
}

Slots::InGraph& Slots::in_graph(const Graph& graph) {
  for (InGraph& held : graphs_) {
    if (held.graph == graph) return held;
  }
  return graphs_.emplace_back(InGraph{graph});
}

Variable Slots::find(const Input& primary, std::string_view name) const {
  const Output output = identity_of(primary);
  const InGraph* held = find_graph(output.graph());
  if (held == nullptr) return {};
  const auto named = held->slots.find(name);
  if (named == held->slots.end()) return {};
  const auto found = named->second.find(key_of(output));
  return found == named->second.end() ? Variable() : found->second;
}

void Slots::add(const Input& primary, std::string_view name, const Variable& slot) {
  const Output output = identity_of(primary);
  in_graph(output.graph()).slots[std::string(name)][key_of(output)] = slot;
}

Variable Slots::find_or_fill(const Input& primary, std::string_view name, double value,
                             const std::string& suffix) {
  if (Variable found = find(primary, name)) return found;
  const GraphScope in_graph(identity_of(primary).graph());
  const InitScope lifted;
  Variable slot = make_slot(primary, filled_like(primary, value), suffix);
  add(primary, name, slot);
  return slot;
}

Variable Slots::find_shared(const Graph& graph, std::string_view name) const {
  const InGraph* held = find_graph(graph);
  if (held == nullptr) return {};
  const auto found = held->shared.find(name);
  return found == held->shared.end() ? Variable() : found->second;
}

Variable Slots::find_or_make_shared(const Variable& primary, const std::string& name,
                                    const Input& value) {
  if (Variable found = find_shared(primary.graph(), name)) return found;
  const GraphScope scope(primary.graph());
  const Variable made = make_shared(primary, value, name);
  return in_graph(primary.graph()).shared[name] = made;
}

std::vector<std::string> Slots::names() const {
  std::vector<std::string> names;
  for (const InGraph& held : graphs_) {
    for (const auto& [name, slots] : held.slots) {
      const auto place = std::lower_bound(names.begin(), names.end(), name);
      if (place == names.end() || *place != name) names.insert(place, name);
    }
  }
  return names;
}

std::vector<std::string> Slots::shared_names(const Graph& graph) const {
  std::vector<std::string> names;
  if (const InGraph* held = find_graph(graph)) {
    for (const auto& [name, variable] : held->shared) names.push_back(name);
  }
  return names;
}

std::vector<Variable> Slots::variables(const Graph& graph) const {
  const InGraph* held = find_graph(graph);
  if (held == nullptr) return {};
  // By the names of their outputs, as TensorFlow sorts them.
  std::map<std::string, Variable, std::less<>> sorted;
  for (const auto& [name, variable] : held->shared) sorted[variable.reference().name()] = variable;
  for (const auto& [name, slots] : held->slots) {
    for (const auto& [key, slot] : slots) sorted[slot.reference().name()] = slot;
  }
  std::vector<Variable> variables;
  variables.reserve(sorted.size());
  for (const auto& [name, variable] : sorted) variables.push_back(variable);
  return variables;
}

Variable Slots::make_slot(const Input& primary, const SlotStart& start, const std::string& suffix) {
  const Output output = identity_of(primary);
  const NameScope root("", output.graph());
  const std::string name = output.op().name() + "/" + suffix;
  VariableOptions options{.trainable = false, .use_resource = output.dtype() == DType::kResource};
  if (start.value) {
    options.validate_shape = start.value.shape().is_known();
    return {start.value, options, name};
  }
  options.dtype = start.dtype;
  return {start.shape, start.initializer, options, name};
}

Variable Slots::make_companion(const Variable& primary, const SlotStart& start,
                               const std::string& suffix) {
  return make_slot(primary, start, suffix);
}

Variable Slots::make_shared(const Variable& primary, const Input& value, const std::string& name) {
  return {value, VariableOptions{.trainable = false, .use_resource = primary.is_resource()}, name};
}

}  // namespace suiro::detail

#include "view/survey.h"

#include <algorithm>
#include <map>

#include "graph/graph_state.h"

namespace suiro::view {
namespace {

template <class Visit>
void for_each_dependency(const Node& node, const Visit& visit) {
  for (const Output input : node.inputs) visit(producer(input));
  for (Node* dependency : node.control_inputs) visit(*dependency);
}

/// Marks `pending` and all that they depend on, stopping at the tensors for which `is_given`.
template <class IsGiven>
void mark_needed(std::vector<const Node*> pending, std::vector<bool>& marks,
                 const IsGiven& is_given) {
  while (!pending.empty()) {
    const Node& node = *pending.back();
    pending.pop_back();
    if (marks[node.id]) continue;
    marks[node.id] = true;
    for (const Output input : node.inputs) {
      if (!is_given(input)) pending.push_back(&producer(input));
    }
    pending.insert(pending.end(), node.control_inputs.begin(), node.control_inputs.end());
  }
}

/// Ors each node's bits into those of the nodes that use its values, round loops too.
void spread(const std::vector<Node*>& nodes, std::vector<std::uint64_t>& bits) {
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Node* node : nodes) {
      const std::string& type = node->op->type;
      if (type.starts_with("Shape") || type == "Rank" || type == "Size") continue;
      const std::uint64_t before = bits[node->id];
      for (const Output input : node->inputs) bits[node->id] |= bits[input.op().id()];
      changed |= bits[node->id] != before && node->op->role == Role::kNextIteration;
    }
  }
}

/// The upkeep that `node` starts, if any.
Duty upkeep_begun_by(const Node& node) {
  const std::string& type = node.op->type;
  if (type.starts_with("Save") || type.starts_with("Restore")) return Duty::kSaver;
  const bool sets_first_value = type.starts_with("Assign") && !node.inputs.empty() &&
                                node.name == node.inputs[0].op().name() + "/Assign";
  const bool checks = type == "IsVariableInitialized" || type == "VarIsInitializedOp";
  const bool fills_table =
      type.starts_with("InitializeTable") || type.starts_with("LookupTableImport");
  const bool is_empty_group = node.op->role == Role::kNoOp && node.control_inputs.empty();
  return sets_first_value || checks || fills_table || is_empty_group ? Duty::kInitializer
                                                                     : Duty::kModel;
}

/// Whether `node` is of the kind that a loss applies to a prediction before it meets the labels.
bool prepares_loss(const Node& node) {
  const bool clips = node.name.find("clip_by_value") != std::string::npos;
  return (node.op->only_reshapes || node.op->type == "Log" || clips) && !node.inputs.empty() &&
         node.inputs[0].op().id() < node.id;
}

bool is_summary(const Node& node) { return node.op->type.find("Summary") != std::string::npos; }

}  // namespace

bool is_input(const Node& node) {
  const std::string& type = node.op->type;
  return type.starts_with("Placeholder") || type.starts_with("IteratorGetNext") ||
         type.starts_with("QueueDequeue");
}

bool holds_weights(const Node& node) {
  if (node.op->role == Role::kVariable) return true;
  return node.op->role == Role::kConstant && is_floating(node.outputs[0].dtype) &&
         node.outputs[0].shape.size() > 1;
}

DType held_dtype(const Node& node) {
  return node.op->role == Role::kVariable ? node.attrs.get<DType>("dtype") : node.outputs[0].dtype;
}

Shape held_shape(const Node& node) {
  const bool is_handle =
      node.op->role == Role::kVariable && node.outputs[0].dtype == DType::kResource;
  return is_handle ? node.attrs.get<Shape>("shape") : node.outputs[0].shape;
}

std::string_view scope_of(std::string_view name) {
  const std::size_t slash = name.rfind('/');
  return name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

bool is_within(std::string_view name, std::string_view scope) {
  return name.starts_with(scope) && (name.size() == scope.size() || name[scope.size()] == '/');
}

std::string_view gradient_scope(std::string_view name) {
  for (std::size_t start = 0, end = 0; (end = name.find('/', start)) != std::string_view::npos;
       start = end + 1) {
    const std::string_view part = name.substr(start, end - start);
    const std::string_view stem = part.substr(0, part.find_last_not_of("_0123456789") + 1);
    if (stem == "gradients" || stem == "gradient_tape") return name.substr(0, end);
  }
  return {};
}

Survey::Survey(const Graph& graph) {
  for (int id = 0; id < graph.state().size(); ++id) nodes_.push_back(graph.state().at(id));
  duties_.resize(nodes_.size(), Duty::kModel);
  find_sources();
  find_upkeep();
  find_training();
}

const Node* Survey::source(Output value) const {
  while (value.op().type() == "IdentityN" && value.index() >= 0 &&
         value.index() < value.op().num_inputs() &&
         value.op().input(value.index()).op().id() < value.op().id()) {
    value = value.op().input(value.index());
  }
  return source(producer(value));
}

const Node* Survey::matrix_of(const Node& node) const {
  if (node.op->role != Role::kKernel || node.op->effect == Effect::kWrites) return nullptr;
  for (Output input : node.inputs) {
    // Weights enter a branch through a Switch.
    while (producer(input).op->role == Role::kSwitch &&
           input.op().input(0).op().id() < input.op().id())
      input = input.op().input(0);
    const Node* held = source(input);
    if (held != nullptr && holds_weights(*held) && held_shape(*held).rank() > 1) return held;
  }
  return nullptr;
}

void Survey::find_sources() {
  sources_.resize(nodes_.size());
  for (const Node* node : nodes_) {
    const Role role = node->op->role;
    if (role == Role::kConstant || role == Role::kVariable) {
      sources_[node->id] = node;
    } else if (node->inputs.size() == 1 && !is_input(*node) &&
               (role == Role::kIdentity || role == Role::kEnter ||
                node->op->type == "ReadVariableOp")) {
      sources_[node->id] = source(node->inputs[0]);
    }
  }
}

/// Upkeep is what leads only to initialising, saving and restoring, and what follows from those
/// without the model's inputs.
void Survey::find_upkeep() {
  std::vector<std::uint64_t> takes_input(nodes_.size());
  for (const Node* node : nodes_) {
    takes_input[node->id] =
        is_input(*node) && !node->outputs.empty() && node->outputs[0].dtype != DType::kString;
  }
  spread(nodes_, takes_input);
  std::vector<bool> is_used(nodes_.size());
  for (const Node* node : nodes_) {
    Duty& own = duties_[node->id] = upkeep_begun_by(*node);
    for_each_dependency(*node, [&](const Node& dependency) {
      is_used[dependency.id] = true;
      if (takes_input[node->id] == 0) own = std::max(own, duty(dependency));
    });
  }
  std::vector<bool> is_claimed(nodes_.size());
  for (const Duty claimant : {Duty::kModel, Duty::kInitializer, Duty::kSaver}) {
    std::vector<const Node*> ends;
    for (const Node* node : nodes_) {
      const bool is_end = !is_used[node->id] || node->op->role == Role::kVariable;
      if (is_end && duty(*node) == claimant) ends.push_back(node);
    }
    const std::vector<bool> before = is_claimed;
    mark_needed(std::move(ends), is_claimed, [](Output) { return false; });
    for (const Node* node : nodes_) {
      if (is_claimed[node->id] && !before[node->id]) duties_[node->id] = claimant;
    }
  }
}

void Survey::find_training() {
  std::vector<std::uint64_t> follows_gradient(nodes_.size());
  int first_gradient = -1;
  for (const Node* node : nodes_) {
    const std::string_view scope = gradient_scope(node->name);
    if (scope.empty()) continue;
    training_scopes_.emplace(scope);
    duties_[node->id] = Duty::kGradient;
    follows_gradient[node->id] = 1;
    if (first_gradient < 0) first_gradient = node->id;
  }
  spread(nodes_, follows_gradient);
  std::set<std::string_view> optimizers;
  for (const Node* node : nodes_) {
    if (node->op->effect != Effect::kWrites || is_upkeep(*node)) continue;
    const std::string_view name = node->name;
    const std::size_t update = name.find("/update_");
    if (update != std::string_view::npos && node->op->type.find("Apply") != std::string::npos) {
      optimizers.insert(name.substr(0, update));
    } else if (follows_gradient[node->id] != 0) {
      optimizers.insert(update != std::string_view::npos ? name.substr(0, update) : scope_of(name));
    }
  }
  const auto optimizer_of = [&](const Node& node) {
    std::string_view scope = node.name;
    while (!scope.empty() && !optimizers.contains(scope)) scope = scope_of(scope);
    return scope;
  };
  // A scope that was in use before any gradient is the model's own.
  for (int id = 0; id < first_gradient; ++id) {
    if (source(*nodes_[id]) != nullptr || is_upkeep(*nodes_[id])) continue;
    for (std::string_view scope; !(scope = optimizer_of(*nodes_[id])).empty();) {
      optimizers.erase(scope);
    }
  }
  for (const Node* node : nodes_) {
    const std::string_view scope = optimizer_of(*node);
    if (scope.empty() || duty(*node) != Duty::kModel) continue;
    training_scopes_.emplace(scope);
    duties_[node->id] = Duty::kOptimizer;
  }
}

bool Survey::takes_weights(const Node& node) const {
  return std::ranges::any_of(node.inputs, [&](Output input) {
    const Node* held = source(input);
    return held != nullptr && holds_weights(*held);
  });
}

std::vector<Output> Survey::inputs() const {
  std::vector<Output> found;
  for (Node* node : nodes_) {
    if (!is_input(*node) || duty(*node) == Duty::kSaver) continue;
    for (const Output output : Operation(node).outputs()) {
      if (node->op->type.starts_with("Placeholder") || !output.consumers().empty())
        found.push_back(output);
    }
  }
  return found;
}

std::vector<Output> Survey::likely_outputs() const {
  constexpr std::uint64_t kWeights = 1;
  // Besides kWeights, a bit for each input that the node depends on.
  std::vector<std::uint64_t> origins(nodes_.size());
  int input_count = 0;
  for (const Node* node : nodes_) {
    if (holds_weights(*node)) origins[node->id] = kWeights;
    if (is_input(*node) && !is_upkeep(*node)) origins[node->id] = 2ULL << (input_count++ % 63);
  }
  spread(nodes_, origins);

  std::vector<bool> is_used(nodes_.size());
  std::vector<bool> precedes_weights(nodes_.size());
  for (auto at = nodes_.rbegin(); at != nodes_.rend(); ++at) {
    const Node& node = **at;
    if (duty(node) == Duty::kGradient || is_upkeep(node) || is_summary(node)) continue;
    const bool precedes =
        duty(node) == Duty::kModel && (precedes_weights[node.id] || takes_weights(node));
    precedes_weights[node.id] = precedes;
    for (const Output input : node.inputs) {
      is_used[input.op().id()] = true;
      if (precedes) precedes_weights[input.op().id()] = true;
    }
  }

  std::map<std::pair<int, int>, Output> found;
  const auto add = [&](Output output) { found[{output.op().id(), output.index()}] = output; };
  std::vector<Output> loop_results;
  std::uint64_t labels = 0;
  const auto add_prediction = [&](Output guess, Output label) {
    const std::uint64_t own = origins[guess.op().id()];
    const std::uint64_t other = origins[label.op().id()];
    const bool is_label = (other & kWeights) == 0 && other != 0 && (other & own) == 0;
    if (!is_label || (own & kWeights) == 0 || own == kWeights || label.shape().rank() == 0) return;
    if ((std::exchange(labels, labels | other) & own) != 0) return;
    while (prepares_loss(producer(guess))) guess = guess.op().input(0);
    if (producer(guess).context == nullptr) add(guess);
  };
  for (Node* node : nodes_) {
    if (duty(*node) != Duty::kModel || node->context != nullptr) continue;
    if (node->inputs.size() == 2 && !precedes_weights[node->id]) {
      add_prediction(node->inputs[0], node->inputs[1]);
      add_prediction(node->inputs[1], node->inputs[0]);
    }
    if (is_used[node->id] || node->outputs.empty() || is_input(*node) || is_summary(*node) ||
        source(*node) != nullptr || node->op->role == Role::kSwitch ||
        node->name.ends_with("/pred_id")) {
      continue;
    }
    const bool writes = node->op->effect == Effect::kWrites;
    if (input_count > 0 && (origins[node->id] <= kWeights || writes)) continue;
    if (node->outputs[0].dtype == DType::kResource || node->op->type.starts_with("TensorArraySize"))
      continue;
    if (node->op->role == Role::kExit) {
      loop_results.push_back(Operation(node).output());
    } else {
      add(Operation(node).output());
    }
  }
  // Most loops leave some of their variables unused.
  if (found.empty()) return loop_results;
  std::vector<Output> outputs;
  outputs.reserve(found.size());
  for (const auto& entry : found) outputs.push_back(entry.second);
  return outputs;
}

std::vector<bool> Survey::needed(std::span<const Fetch> fetches,
                                 std::span<const Output> feeds) const {
  const auto is_fed = [&](Output output) {
    return std::ranges::find(feeds, output) != feeds.end();
  };
  std::vector<const Node*> roots;
  for (const Fetch& fetch : fetches) {
    if (!is_fed({fetch.op(), fetch.index()})) roots.push_back(&fetch.op().node());
  }
  std::vector<bool> marks(nodes_.size());
  mark_needed(std::move(roots), marks, is_fed);
  return marks;
}

}  // namespace suiro::view

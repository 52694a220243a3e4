#include "view/selection.h"

#include <algorithm>

namespace suiro::view {
namespace {

/// The share of the boxes that a small graph's ops may take, leaving room for what they read.
constexpr int kSmallShare = 4;

bool is_leaf(const Node& node) {
  const Role role = node.op->role;
  return role == Role::kConstant || role == Role::kVariable ||
         node.op->type.starts_with("Placeholder");
}

bool is_inlined(const Node& node) { return node.name.find("/_call/") != std::string::npos; }

/// Whether `node` only carries values or an order into or out of an inlined function.
bool is_call_plumbing(const Node& node) {
  const Role role = node.op->role;
  if (role != Role::kIdentity && role != Role::kNoOp) return false;
  return is_inlined(node) ||
         (node.op->type == "IdentityN" && std::ranges::any_of(node.inputs, [&](Output input) {
            return input.op().name().starts_with(node.name + "/_call/");
          }));
}

bool writes_through(const Node& node, int position) {
  return node.op->effect == Effect::kWrites &&
         (node.inputs[position].dtype() == DType::kResource ||
          detail::input_arg(*node.op, node.attrs, position).is_ref);
}

}  // namespace

Selection::Selection(const Survey& survey, const DrawOptions& options)
    : options_(options), results_(options.fetches) {
  if (results_.empty()) {
    for (const Output output : survey.likely_outputs()) results_.emplace_back(output);
  }
  choose(survey);
  is_passed_.resize(is_shown_.size());
  if (!options.all) pass_over_plumbing(survey);
  for (const Node* node : survey.nodes()) {
    if (!is_shown_[node->id] || is_passed_[node->id]) continue;
    (is_leaf(*node) ? leaves_ : ops_).push_back(node);
    if (options.all || !is_leaf(*node)) link(*node);
  }
}

bool Selection::is_fed(Output output) const {
  return std::ranges::find(options_.feeds, output) != options_.feeds.end();
}

Output Selection::origin(Output output) const {
  while (is_passed_[output.op().id()] && output.op().num_inputs() > 0 && !is_fed(output)) {
    output = output.op().input(std::max(output.index(), 0));
  }
  return output;
}

void Selection::choose(const Survey& survey) {
  const bool is_whole = options_.fetches.empty();
  is_shown_ = is_whole ? std::vector<bool>(survey.nodes().size(), true)
                       : survey.needed(options_.fetches, options_.feeds);
  if (options_.all) return;
  // Gradients and optimizers fold to a box each, however small the graph is.
  int count = static_cast<int>(survey.training_scopes().size());
  for (const Node* node : survey.nodes()) {
    const Duty duty = survey.duty(*node);
    count +=
        is_shown_[node->id] && !is_leaf(*node) && survey.source(*node) == nullptr &&
        !is_call_plumbing(*node) &&
        (duty == Duty::kModel || duty == Duty::kInitializer || (!is_whole && duty == Duty::kSaver));
  }
  is_small_ = count <= options_.boxes / kSmallShare;
  if (!is_whole) return;
  const bool trains = !survey.training_scopes().empty();
  for (const Node* node : survey.nodes()) {
    const bool is_asked_for = std::ranges::any_of(options_.expand, [&](const std::string& scope) {
      return survey.duty(*node) == Duty::kSaver && is_within(node->name, scope);
    });
    const bool is_lesson = is_small_ && !trains && survey.duty(*node) == Duty::kInitializer;
    if (!survey.is_upkeep(*node) || is_asked_for || is_lesson) continue;
    is_shown_[node->id] = false;
    ++upkeep_count_;
  }
}

void Selection::pass_over_plumbing(const Survey& survey) {
  std::vector<bool> is_awaited(is_shown_.size());
  for (const Node* node : survey.nodes()) {
    for (const Node* dependency : node->control_inputs) {
      if (is_shown_[node->id]) is_awaited[dependency->id] = true;
    }
  }
  for (const Node* node : survey.nodes()) {
    if (!is_shown_[node->id] || is_leaf(*node)) continue;
    const bool orders = is_awaited[node->id] || !node->control_inputs.empty();
    const Role role = node->op->role;
    const bool hands_on = (role == Role::kIdentity || role == Role::kEnter) &&
                          node->inputs.size() == node->outputs.size();
    // An input that is newer than its user could close a circle of nodes that are passed over.
    const bool follows_inputs =
        std::ranges::all_of(node->inputs, [&](Output input) { return input.op().id() < node->id; });
    const bool is_read = survey.source(*node) != nullptr;
    is_passed_[node->id] =
        follows_inputs &&
        (is_call_plumbing(*node) || (is_read && !(orders && is_small_ && !is_inlined(*node))) ||
         (hands_on && !orders && !is_small_));
  }
}

void Selection::link(const Node& node) {
  const auto add = [&](const Link& link) {
    if (is_shown_[link.from.op().id()] || is_fed(link.from)) links_.push_back(link);
  };
  for (int i = 0; i < std::ssize(node.inputs); ++i) {
    const Output from = origin(node.inputs[i]);
    const bool writes = producer(from).op->role == Role::kVariable && writes_through(node, i);
    add({from, &node, i, writes ? Arrow::Kind::kWrite : Arrow::Kind::kValue});
  }
  for (Node* dependency : node.control_inputs) {
    if (is_passed_[dependency->id]) continue;
    add({{Operation(dependency), -1}, &node, -1, Arrow::Kind::kControl});
  }
}

}  // namespace suiro::view

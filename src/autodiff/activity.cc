#include "autodiff/activity.h"

#include <algorithm>
#include <unordered_map>

#include "autodiff/rules.h"
#include "core/fail.h"

namespace suiro {
namespace {

using detail::Node;

bool can_vary(DType dtype) {
  return is_floating(dtype) || is_complex(dtype) || dtype == DType::kResource;
}

bool passes_gradient(const Node& node, const detail::FlowContext* caller) {
  const detail::LoopContext* loop = loop_of(node.context);
  if (loop != nullptr && loop == node.context) {
    if (node.op->role == Role::kMerge && encloses(loop, caller)) {
      return node.inputs[0].op().node().op->role != Role::kEnter;
    }
    if (node.op->role == Role::kEnter && !encloses(loop, caller)) return loop->allows_gradient;
  }
  const auto rule = rule_for(node);
  return !rule || static_cast<bool>(*rule);
}

}  // namespace

Activity::Activity(const std::vector<Output>& ys, const std::vector<Output>& xs,
                   const std::vector<Output>& constants, const detail::FlowContext* caller) {
  for (const Output constant : constants) constants_.insert(key_of(constant));

  std::unordered_set<const Node*> ancestors;
  // Output::consumers() would take quadratic time at a node with many inputs or outputs.
  std::unordered_multimap<std::int64_t, Node*> consumers;
  std::vector<Output> pending = ys;
  std::vector<const Node*> recalls;
  while (!pending.empty()) {
    const Output value = pending.back();
    pending.pop_back();
    Node& node = value.op().node();
    if (!can_vary(value.dtype()) || !flows_through(value) || ancestors.contains(&node)) continue;
    if (node.context != nullptr && node.context->forward != nullptr) recalls.push_back(&node);
    if (!passes_gradient(node, caller)) continue;
    ancestors.insert(&node);
    for (const Output input : node.inputs) consumers.emplace(key_of(input), &node);
    pending.insert(pending.end(), node.inputs.begin(), node.inputs.end());
  }
  // A gradient loop gets the forward values from stacks, where no derivative can follow them.
  for (const Node* node : recalls) {
    const detail::LoopContext* forward = node->context->forward->loop();
    const auto precedes = [&](Output x) {
      return x.op().id() < forward->variables().back().result.op().id();
    };
    if (!encloses(node->context->loop(), caller) && std::any_of(xs.begin(), xs.end(), precedes)) {
      fail(Code::kBadType,
           "{}: the gradient of a while_loop cannot be differentiated again; unroll the loop, or "
           "wrap its gradient in stop_gradient",
           describe(*node));
    }
  }

  const auto activate = [&](Output value) {
    if (can_vary(value.dtype()) && values_.insert(key_of(value)).second) pending.push_back(value);
  };
  std::for_each(xs.begin(), xs.end(), activate);
  while (!pending.empty()) {
    const Output value = pending.back();
    pending.pop_back();
    for (auto [entry, last] = consumers.equal_range(key_of(value)); entry != last; ++entry) {
      const Operation consumer(entry->second);
      if (ancestors.erase(&consumer.node()) == 0) continue;
      nodes_.push_back(&consumer.node());
      for (const Output output : consumer.outputs()) activate(output);
    }
  }
  std::sort(nodes_.begin(), nodes_.end(), [](Node* a, Node* b) { return a->id > b->id; });
}

}  // namespace suiro

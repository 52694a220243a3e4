#include "autodiff/backprop.h"

#include <algorithm>

#include "autodiff/rules.h"
#include "autodiff/tape.h"
#include "autodiff/zeros.h"
#include "core/fail.h"
#include "graph/add_node.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

using detail::BranchContext;
using detail::ContextScope;
using detail::FlowContext;
using detail::LoopContext;
using detail::Node;

/// Credits new nodes to the gradient of `node`.
class GradientOfScope {
 public:
  GradientOfScope(const Node& node, const std::string& source)
      : state_(node.graph->build_state()),
        outer_(std::exchange(state_.gradient_of, &node)),
        outer_source_(std::exchange(state_.gradient_source, source)),
        names_(node.name + "_grad") {}
  GradientOfScope(const GradientOfScope&) = delete;
  GradientOfScope& operator=(const GradientOfScope&) = delete;
  ~GradientOfScope() {
    state_.gradient_of = outer_;
    state_.gradient_source = std::move(outer_source_);
  }

 private:
  detail::BuildState& state_;
  const Node* outer_;
  std::string outer_source_;
  NameScope names_;
};

BranchContext* as_branch(FlowContext* context) { return dynamic_cast<BranchContext*>(context); }

/// For an imported Switch or Merge.
[[noreturn]] void refuse_structure(const Node& node) {
  fail(Code::kNoGradient, "No gradient defined for {}: it is not laid out as a cond's would be",
       describe(node));
}

bool feeds_both_branches(Node& fork) {
  const Operation op(&fork);
  return fork.inputs[1].op().node().op->role != Role::kLoopCond &&
         !op.output(0).consumers().empty() && !op.output(1).consumers().empty();
}

void check_result(Output input, const Gradient& gradient) {
  const Output values = gradient.values();
  if (input.dtype() != DType::kResource && values.dtype() != input.dtype()) {
    fail(Code::kBadValue, "its gradient by '{}' is {}, but must be {}", input.name(),
         values.dtype(), input.dtype());
  }
  if (gradient.is_sparse()) return;
  require(values.shape().is_compatible_with(gradient_shape(input)),
          "its gradient by '{}' has shape {}, but must have {}", input.name(), values.shape(),
          gradient_shape(input));
  values.set_shape(gradient_shape(input));
}

}  // namespace

Backprop::Backprop(const Activity& activity)
    : activity_(activity),
      caller_(detail::current_context()),
      source_(default_graph().name_scope()) {}

void Backprop::add(Output value, const Gradient& term) {
  if (term && activity_.is_active(value)) terms_[key_of(value)].push_back(term);
}

Gradient Backprop::total(Output value) {
  const auto found = terms_.find(key_of(value));
  if (found == terms_.end()) return {};
  std::vector<Gradient>& terms = found->second;
  if (terms.size() > 1) {
    FlowContext* context = mirror(detail::context_of(value));
    const ContextScope scope(context, context == caller_);
    terms = {add_gradients(terms)};
  }
  return terms.front();
}

void Backprop::run() { sweep(activity_.nodes(), nullptr); }

FlowContext* Backprop::mirror(FlowContext* context) {
  if (encloses(context, caller_)) return caller_;
  if (const auto found = mirrors_.find(context); found != mirrors_.end()) return found->second;
  BranchContext* branch = as_branch(context);
  if (branch == nullptr) {
    fail(Code::kBadValue,
         "cannot differentiate a tensor inside the while_loop '{}' from outside it",
         context->loop()->name());
  }
  FlowContext* outer = mirror(branch->outer());
  if (outer == branch->outer()) return branch;

  const ContextScope scope(outer);
  const auto [if_true, if_false] = BranchContext::make(branch->predicate());
  const auto tape = tapes_.find(branch->loop());
  for (BranchContext* forward : {branch, &branch->sibling()}) {
    BranchContext* backward = forward->taken_if() ? if_true : if_false;
    mirrors_[forward] = backward;
    if (tape != tapes_.end()) tape->second->connect(*backward, *forward);
  }
  return mirrors_[branch];
}

LoopContext* Backprop::loop_below(const LoopContext* level, const Node& node) const {
  const bool is_exit = node.op->role == Role::kExit;
  LoopContext* found = nullptr;
  for (LoopContext* loop = loop_of(is_exit ? detail::context_of(node.inputs[0]) : node.context);
       loop != nullptr && loop != level && !encloses(loop, caller_);
       loop = loop_of(loop->outer())) {
    found = loop;
  }
  return found;
}

void Backprop::sweep(Nodes nodes, const LoopContext* level) {
  std::unordered_map<LoopContext*, std::vector<Node*>> inner_nodes;
  for (Node* node : nodes) {
    if (LoopContext* loop = loop_below(level, *node)) inner_nodes[loop].push_back(node);
  }
  for (Node* node : nodes) {
    LoopContext* loop = loop_below(level, *node);
    if (loop == nullptr) {
      differentiate(*node);
    } else if (inner_nodes[loop].front() == node) {
      const GradientOfScope scope(*node, source_);
      differentiate_loop(*loop, inner_nodes[loop]);
    }
  }
}

void Backprop::differentiate(Node& node) {
  std::vector<Gradient> of_outputs;
  Gradient any;
  for (const Output output : Operation(&node).outputs()) {
    of_outputs.push_back(activity_.flows_through(output) ? total(output) : Gradient());
    if (of_outputs.back()) any = of_outputs.back();
  }
  if (!any) return;

  const Role role = node.op->role;
  // The gradient of a loop's result has already become the gradient loop's initial value.
  if (role == Role::kExit && loop_of(detail::context_of(node.inputs[0])) != nullptr) return;
  if (role == Role::kSwitch && node.context != nullptr && feeds_both_branches(node)) {
    refuse_structure(node);
  }
  const bool is_routing = role == Role::kSwitch || role == Role::kEnter || role == Role::kMerge;
  const GradientOfScope scope(node, source_);
  FlowContext* context = mirror(node.context);
  const ContextScope inside(context, context == caller_);
  if (role == Role::kMerge && as_branch(detail::context_of(node.inputs[0])) != nullptr &&
      detail::context_of(node.inputs[0]) != node.context) {
    split_between_branches(node, any);
  } else if (!is_routing || node.context == nullptr) {
    apply_rule(node, std::move(of_outputs));
  } else if (role == Role::kSwitch && as_branch(node.context) && !encloses(node.context, caller_)) {
    join_branches(node, any);
  } else if (role == Role::kSwitch || encloses(node.context, caller_)) {
    add(node.inputs[0], any);
  }
  // What is left are the Enters and Merges of the loop being differentiated, which collects theirs.
}

void Backprop::apply_rule(Node& node, std::vector<Gradient> of_outputs) {
  const auto rule = rule_for(node);
  if (!rule) {
    const Attr* named = node.attrs.find(detail::kGradientRuleAttr);
    fail(Code::kNoGradient,
         "No gradient defined for {}{}; use stop_gradient before it, or give it one with "
         "custom_gradient",
         describe(node), named ? ": nothing is registered as " + named->to_string() : "");
  }
  std::vector<bool> needed;
  for (const Output input : node.inputs) needed.push_back(activity_.is_active(input));
  GradientContext context(Operation(&node), std::move(of_outputs), std::move(needed));
  try {
    (*rule)(context);
    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      const Gradient& result = context.results()[i];
      if (!result || !context.needs(i)) continue;
      check_result(node.inputs[i], result);
      add(node.inputs[i], result);
    }
  } catch (const Error& error) {
    detail::rethrow_for(node, error);
  }
}

void Backprop::split_between_branches(const Node& merge, const Gradient& gradient) {
  for (const Output input : merge.inputs) {
    if (!activity_.is_active(input)) continue;
    if (as_branch(detail::context_of(input)) == nullptr) refuse_structure(merge);
    FlowContext* branch = mirror(detail::context_of(input));
    IndexedSlices parts = gradient.slices();
    for (Output* part : {&parts.values, &parts.indices, &parts.dense_shape}) {
      if (*part) *part = branch->import(*part);
    }
    add(input, parts);
  }
}

void Backprop::join_branches(const Node& fork, const Gradient& gradient) {
  const Output value = fork.inputs[0];
  BranchContext& branch = *as_branch(mirror(fork.context));
  IndexedSlices nothing;
  {
    const ContextScope untaken(&branch.sibling());
    nothing = gradient.is_sparse() ? empty_slices(value, gradient.slices())
                                   : IndexedSlices{zero_gradient(value, gradient.values().dtype())};
  }
  IndexedSlices joined{branch.merge(gradient.values(), nothing.values)};
  if (gradient.is_sparse()) {
    const ContextScope outside(branch.outer());
    joined.indices = branch.merge(gradient.slices().indices, nothing.indices);
    joined.dense_shape = gradient_shape_tensor(value);
  }
  add(value, joined);
}

}  // namespace suiro

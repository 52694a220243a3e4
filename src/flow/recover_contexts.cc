#include "flow/recover_contexts.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "graph/flow_context.h"

namespace suiro::detail {
namespace {

Role role_of(Output value) { return value.op().node().op->role; }

Output first_user(Output value, Role role) {
  for (const Operation user : value.consumers()) {
    if (user.node().op->role == role && user.num_outputs() > 0 && user.input(0) == value) {
      return user.output();
    }
  }
  return {};
}

}  // namespace

class ContextFinder {
 public:
  explicit ContextFinder(FlowContext* base) : base_(base) {}

  void visit(Node& node) {
    FlowContext* context = base_;
    const auto meet = [&](FlowContext* other) {
      if (encloses(context, other)) context = other;
    };
    const Role role = node.op->role;
    for (const Output input : node.inputs) {
      if (role_of(input) != Role::kNextIteration) meet(context_for(input));
    }
    for (const Node* dependency : node.control_inputs) {
      const auto fork = forks_.find(dependency);
      meet(fork != forks_.end() ? fork->second->outer() : dependency->context);
    }
    node.context = context;
    LoopContext* loop = loop_of(context) != loop_of(base_) ? loop_of(context) : nullptr;
    if (role == Role::kEnter) enter(node);
    if (role == Role::kMerge) merge(node);
    if (role == Role::kSwitch && role_of(node.inputs[1]) != Role::kLoopCond) fork(node);
    if (loop == nullptr) return;
    if (role == Role::kExit) node.context = loop->outer();
    if (role == Role::kLoopCond) loop->condition_ = Operation(&node).output();
    if (role == Role::kControlTrigger) node.context = loop;
  }

 private:
  FlowContext* context_for(Output value) const {
    const auto fork = forks_.find(&value.op().node());
    if (fork == forks_.end()) return context_of(value);
    return value.index() == 1 ? fork->second : &fork->second->sibling();
  }

  void enter(Node& node) {
    const auto& name = node.attrs.get<std::string>("frame_name");
    LoopContext*& loop = loops_[{loop_of(node.context), name}];
    if (loop == nullptr) {
      const auto parallel = static_cast<int>(node.attrs.get<std::int64_t>("parallel_iterations"));
      loop = &node.graph->keep(std::make_shared<LoopContext>(node.context, parallel, name));
      loop->is_imported = true;
    }
    node.context = loop;
    if (loop->is_capture(node)) loop->invariants_.push_back(Operation(&node).output());
  }

  void merge(Node& node) {
    const auto with_role = [&](Role role) {
      const auto found = std::find_if(node.inputs.begin(), node.inputs.end(),
                                      [&](Output input) { return role_of(input) == role; });
      return found == node.inputs.end() ? Output() : *found;
    };
    const Output back_edge = with_role(Role::kNextIteration);
    if (!back_edge) {
      for (const Output input : node.inputs) {
        while (node.context != base_ && !encloses(node.context, context_for(input))) {
          node.context = node.context->outer();
        }
      }
      return;
    }
    const Output entered = with_role(Role::kEnter);
    if (!entered) return;
    LoopVariable variable{entered.op().input(0), Operation(&node).output()};
    variable.next = back_edge.op().input(0);
    for (const Operation user : variable.merged.consumers()) {
      if (user.node().op->role != Role::kSwitch || role_of(user.input(1)) != Role::kLoopCond) {
        continue;
      }
      if (!variable.current) variable.current = first_user(user.output(1), Role::kIdentity);
      if (!variable.result) variable.result = first_user(user.output(0), Role::kExit);
    }
    loop_of(context_of(entered))->variables_.push_back(variable);
  }

  /// Switches on one predicate in one context make one cond.
  void fork(Node& node) {
    Output source = node.inputs[1];
    while (role_of(source) == Role::kIdentity &&
           context_for(source.op().input(source.index())) == context_of(source)) {
      source = source.op().input(source.index());
    }
    BranchContext*& if_true = conds_[{node.context, source.op().id(), source.index()}];
    if (if_true == nullptr) {
      const auto make = [&](bool taken_if) {
        auto branch = std::make_shared<BranchContext>(node.context, node.inputs[1], taken_if);
        branch->is_imported = true;
        return &node.graph->keep(std::move(branch));
      };
      if_true = make(true);
      if_true->sibling_ = make(false);
      if_true->sibling_->sibling_ = if_true;
    }
    forks_[&node] = if_true;
    // A Switch that feeds one branch is that branch's way of importing a value.
    const auto is_used = [&](int side) {
      return !Operation(&node).output(side).consumers().empty();
    };
    if (is_used(0) != is_used(1)) node.context = is_used(1) ? if_true : if_true->sibling_;
  }

  FlowContext* base_;
  std::map<std::pair<LoopContext*, std::string>, LoopContext*> loops_;
  std::map<std::tuple<FlowContext*, int, int>, BranchContext*> conds_;
  /// The true branch of each Switch that is not a loop's.
  std::unordered_map<const Node*, BranchContext*> forks_;
};

void recover_contexts(std::span<Node* const> nodes, FlowContext* base) {
  ContextFinder finder(base);
  for (Node* node : nodes) finder.visit(*node);
}

}  // namespace suiro::detail

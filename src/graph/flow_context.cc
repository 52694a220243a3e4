#include "graph/flow_context.h"

#include <algorithm>
#include <limits>

#include "core/fail.h"
#include "graph/add_node.h"
#include "graph/registry.h"
#include "suiro/build.h"
#include "suiro/scope.h"

namespace suiro::detail {
namespace {

[[noreturn]] void fail_escape(const Node& node) {
  fail(Code::kBadValue,
       "{} is inside the while_loop '{}', and cannot be used outside it; return it from the loop's "
       "body as a loop variable",
       describe(node), loop_of(node.context)->name());
}

/// The node in `context`'s loop that stands for `dependency`: a control edge cannot enter a loop.
Node* import_dependency(FlowContext* context, Node& dependency) {
  LoopContext* loop = loop_of(context);
  if (loop_of(dependency.context) == loop) return &dependency;
  if (loop == nullptr) fail_escape(dependency);
  const ContextScope outside(loop->outer());
  const ControlDependencies after({Operation(&dependency)});
  return &loop->import(constant(true, {}, {}, "after")).op().node();
}

}  // namespace

Output FlowContext::import(Output value) {
  const FlowContext* home = context_of(value);
  if (encloses(this, home) && loop_of(home) == loop_) return value;
  const std::pair key(value.op().id(), value.index());
  if (const auto found = imported_.find(key); found != imported_.end()) return found->second;
  const bool is_forward = forward != nullptr && home == forward;
  return imported_[key] = is_forward ? recall(value) : capture(import_into(outer_, value));
}

bool FlowContext::is_capture(const Node& node) const {
  if (node.context != this) return false;
  if (loop_ != this) return node.op->role == Role::kSwitch;
  return node.op->role == Role::kEnter && node.attrs.get<bool>("is_constant");
}

Operation FlowContext::add_structure(std::string_view type, std::vector<Output> inputs, Attrs attrs,
                                     FlowContext* context, const Name& name) {
  const OpScope scope(name, type);
  Node node = draft_node(registry().at(type));
  node.control_inputs.clear();
  node.context = context;
  node.attrs = std::move(attrs);
  if (node.op->find_attr("T") != nullptr) node.attrs.set("T", inputs.front().dtype());
  node.inputs = std::move(inputs);
  return add_node(std::move(node));
}

BranchContext::BranchContext(FlowContext* outer, Output predicate, bool taken_if)
    : FlowContext(outer, loop_of(outer)), predicate_(predicate), taken_if_(taken_if) {}

std::pair<BranchContext*, BranchContext*> BranchContext::make(Output predicate) {
  FlowContext* outer = current_context();
  predicate = identity(predicate, "pred_id");
  const Operation fork = add_structure("Switch", {predicate, predicate}, {}, outer);
  const auto make_branch = [&](bool taken_if, const char* pivot_name) {
    auto& branch =
        default_graph().state().keep(std::make_shared<BranchContext>(outer, predicate, taken_if));
    branch.pivot_ =
        add_structure("Identity", {fork.output(taken_if ? 1 : 0)}, {}, &branch, pivot_name);
    return &branch;
  };
  BranchContext* if_true = make_branch(true, "switch_t");
  BranchContext* if_false = make_branch(false, "switch_f");
  if_true->sibling_ = if_false;
  if_false->sibling_ = if_true;
  return {if_true, if_false};
}

Operation BranchContext::pivot() const {
  if (!pivot_) {
    const Output predicate = import_into(outer(), predicate_);
    const Operation fork = add_structure("Switch", {predicate, predicate}, {}, outer());
    pivot_ = add_structure("Identity", {fork.output(taken_if_ ? 1 : 0)}, {},
                           const_cast<BranchContext*>(this), "pivot");
  }
  return pivot_;
}

Output BranchContext::capture(Output value) {
  return add_structure(value.is_ref() ? "RefSwitch" : "Switch", {value, predicate_}, {}, this)
      .output(taken_if_ ? 1 : 0);
}

Output BranchContext::merge(Output own, Output siblings) {
  std::vector<Output> inputs = {import(own), sibling_->import(siblings)};
  if (taken_if_) std::swap(inputs[0], inputs[1]);
  return add_structure("Merge", std::move(inputs), {{"N", 2}}, outer()).output();
}

LoopContext::LoopContext(FlowContext* outer, int parallel_iterations, std::string name)
    : FlowContext(outer, this), name_(std::move(name)), parallel_iterations_(parallel_iterations) {}

LoopContext& LoopContext::make(int parallel_iterations) {
  return default_graph().state().keep(std::make_shared<LoopContext>(
      current_context(), parallel_iterations, default_graph().unique_name("while_context")));
}

Output LoopContext::enter(Output value, bool is_constant) {
  return add_structure(is_constant && value.is_ref() ? "RefEnter" : "Enter", {value},
                       {{"frame_name", name_},
                        {"is_constant", is_constant},
                        {"parallel_iterations", parallel_iterations_}},
                       this)
      .output();
}

Output LoopContext::capture(Output value) { return invariants_.emplace_back(enter(value, true)); }

int LoopContext::add_variable(Output initial, const Shape& shape) {
  LoopVariable variable;
  variable.initial = import_into(outer(), initial);
  const Output entered = enter(variable.initial, false);
  // The loop as a whole waits for the caller's control dependencies, and stays within its context.
  Node draft = draft_node(*entered.op().node().op);
  if (draft.context != outer()) draft.control_inputs.clear();
  draft.context = outer();
  draft.inputs = {variable.initial};
  admit(draft);
  for (Node* dependency : draft.control_inputs) {
    draft.graph->add_control_input(entered.op().node(), *dependency);
  }

  variable.merged = add_structure("Merge", {entered, entered}, {{"N", 2}}, this).output();
  info_of(variable.merged).shape = shape;
  if (condition_) open_variable(variable);
  variables_.push_back(variable);
  return static_cast<int>(variables_.size()) - 1;
}

void LoopContext::open_variable(LoopVariable& variable) {
  const Operation fork = add_structure("Switch", {variable.merged, condition_}, {}, this);
  variable.current = add_structure("Identity", {fork.output(1)}, {}, this).output();
}

void LoopContext::start_body(Output condition) {
  {
    const ContextScope inside(this);
    condition_ = call("LoopCond", {condition});
  }
  for (LoopVariable& variable : variables_) open_variable(variable);
}

void LoopContext::close_variable(int index, Output next) {
  const ContextScope inside(this);
  const Output back_edge = call("NextIteration", {next});
  LoopVariable& variable = variables_[index];
  variable.next = back_edge.op().input(0);
  Node& merge = variable.merged.op().node();
  merge.graph->replace_input(merge, 1, back_edge);
  const Operation fork = variable.current.op().input(0).op();
  variable.result = add_structure("Exit", {fork.output(0)}, {}, outer()).output();
}

void LoopContext::complete() {
  if (!std::exchange(needs_completing_, false) || !is_imported) return;
  // Autodiff sweeps nodes from the newest, and must meet every use of a loop before the loop.
  int last = 0;
  int first_use = std::numeric_limits<int>::max();
  for (const LoopVariable& variable : variables_) {
    if (!is_floating(variable.merged.dtype()) && !is_complex(variable.merged.dtype())) continue;
    for (const Output part : {variable.merged.op().input(1), variable.result}) {
      if (part) last = std::max(last, part.op().id());
    }
    if (!variable.result) continue;
    for (const Operation user : variable.result.consumers()) {
      first_use = std::min(first_use, user.id());
    }
  }
  if (!condition_ || first_use < last) {
    needs_completing_ = true;
    fail(
        Code::kNoGradient, "the imported loop '{}' cannot be differentiated: {}", name_,
        condition_ ? "its nodes are mixed with those that use its results" : "it has no condition");
  }
  for (LoopVariable& variable : variables_) {
    if (!variable.current) open_variable(variable);
    if (variable.result) continue;
    const Operation fork = variable.current.op().input(0).op();
    variable.result = add_structure("Exit", {fork.output(0)}, {}, outer()).output();
  }
}

Operation LoopContext::pivot() const {
  return (condition_ ? variables_.front().current : variables_.front().merged).op();
}

bool LoopContext::is_tied(Output input) const {
  return !is_capture(input.op().node()) && (!condition_ || input.op().id() > condition_.op().id());
}

ContextScope::ContextScope(FlowContext* context, bool keep_dependencies)
    : state_(default_graph().state().build_state()),
      outer_(std::exchange(state_.context, context)),
      dependencies_(keep_dependencies ? state_.dependencies
                                      : std::exchange(state_.dependencies, {})) {}

ContextScope::~ContextScope() {
  state_.context = outer_;
  state_.dependencies = std::move(dependencies_);
}

FlowContext* current_context() { return default_graph().state().build_state().context; }

bool encloses(const FlowContext* context, const FlowContext* inner) {
  while (inner != context && inner != nullptr) inner = inner->outer();
  return inner == context;
}

Output import_into(FlowContext* context, Output value) {
  if (context != nullptr) return context->import(value);
  if (loop_of(context_of(value)) != nullptr) fail_escape(value.op().node());
  return value;
}

void admit(Node& node) {
  FlowContext* context = node.context;
  for (Output& input : node.inputs) input = import_into(context, input);
  for (Node*& dependency : node.control_inputs)
    dependency = import_dependency(context, *dependency);
  if (context != nullptr && std::none_of(node.inputs.begin(), node.inputs.end(),
                                         [&](Output input) { return context->is_tied(input); })) {
    node.control_inputs.push_back(&context->pivot().node());
  }
}

}  // namespace suiro::detail

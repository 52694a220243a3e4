// Where nodes are being built: in a branch of a cond or in a loop. A context routes the values
// that its nodes use from outside through TensorFlow's Switch and Enter nodes.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "graph/graph_state.h"

namespace suiro::detail {

class ContextFinder;
class LoopContext;

class FlowContext {
 public:
  FlowContext(const FlowContext&) = delete;
  FlowContext& operator=(const FlowContext&) = delete;
  virtual ~FlowContext() = default;

  FlowContext* outer() const { return outer_; }
  /// The innermost loop that this is, or is in.
  LoopContext* loop() const { return loop_; }

  /// `value` as the nodes of this context must take it.
  Output import(Output value);
  /// Whether `node` is one by which this context imports a value.
  bool is_capture(const Node& node) const;

  /// The node that a node must wait for if nothing else ties it to this context.
  virtual Operation pivot() const = 0;
  /// Whether a node that takes `input` runs only when the pivot does.
  virtual bool is_tied(Output input) const = 0;

  /// Set on a context that computes the gradient of `forward`, which is in a loop: `recall` brings
  /// back a value that `forward` had in the matching iteration.
  const FlowContext* forward = nullptr;
  std::function<Output(Output)> recall;
  /// It was found among imported nodes, which may form structures that no cond would.
  bool is_imported = false;

 protected:
  FlowContext(FlowContext* outer, LoopContext* loop) : outer_(outer), loop_(loop) {}

  /// Adds the node that brings in `value`, which belongs to the outer context.
  virtual Output capture(Output value) = 0;
  /// Adds a Switch, Enter or other structural node whose outputs belong to `context`.
  static Operation add_structure(std::string_view type, std::vector<Output> inputs, Attrs attrs,
                                 FlowContext* context, const Name& name = {});

 private:
  FlowContext* outer_;
  LoopContext* loop_;
  std::map<std::pair<int, int>, Output> imported_;
};

/// One branch of a cond.
class BranchContext final : public FlowContext {
 public:
  /// The true and false branches of a new cond in the current context.
  static std::pair<BranchContext*, BranchContext*> make(Output predicate);
  BranchContext(FlowContext* outer, Output predicate, bool taken_if);

  Output predicate() const { return predicate_; }
  bool taken_if() const { return taken_if_; }
  BranchContext& sibling() const { return *sibling_; }

  /// Joins a value of this branch and one of its sibling, in the outer context.
  Output merge(Output own, Output siblings);

  Operation pivot() const override;
  bool is_tied(Output /*input*/) const override { return true; }

 private:
  friend class ContextFinder;

  Output capture(Output value) override;

  Output predicate_;
  bool taken_if_;
  BranchContext* sibling_ = nullptr;
  /// An imported branch gets one when it is first wanted.
  mutable Operation pivot_;
};

/// A value that a loop carries from one iteration to the next.
struct LoopVariable {
  Output initial;  ///< In the outer context.
  Output merged;   ///< As the condition sees it.
  Output current;  ///< As the body sees it.
  Output next;     ///< As the body leaves it.
  Output result;   ///< In the outer context.
};

/// A while loop. Build it by adding variables, starting the body, and closing each variable. More
/// variables can be added and closed at any later time.
class LoopContext final : public FlowContext {
 public:
  /// A new loop in the current context, named after the current name scope.
  static LoopContext& make(int parallel_iterations);
  LoopContext(FlowContext* outer, int parallel_iterations, std::string name);

  /// Returns the variable's index. `shape` must hold in every iteration.
  int add_variable(Output initial, const Shape& shape);
  void start_body(Output condition);
  void close_variable(int index, Output next);
  /// Adds the nodes that a gradient needs and an imported loop may have been stripped of.
  void complete();

  const std::vector<LoopVariable>& variables() const { return variables_; }
  /// The Enter outputs of the values that the loop uses but does not change.
  const std::vector<Output>& invariants() const { return invariants_; }
  const std::string& name() const { return name_; }
  int parallel_iterations() const { return parallel_iterations_; }

  Operation pivot() const override;
  bool is_tied(Output input) const override;

  bool allows_gradient = true;

 private:
  friend class ContextFinder;

  Output capture(Output value) override;
  Output enter(Output value, bool is_constant);
  void open_variable(LoopVariable& variable);

  std::string name_;
  int parallel_iterations_;
  std::vector<LoopVariable> variables_;
  std::vector<Output> invariants_;
  Output condition_;
  bool needs_completing_ = true;
};

/// Builds in `context`, which may be null, with no control dependencies unless they are kept.
class ContextScope {
 public:
  explicit ContextScope(FlowContext* context, bool keep_dependencies = false);
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope();

 private:
  BuildState& state_;
  FlowContext* outer_;
  std::vector<std::vector<Operation>> dependencies_;
};

FlowContext* current_context();
inline FlowContext* context_of(Output value) { return value.op().node().context; }
inline LoopContext* loop_of(const FlowContext* context) {
  return context == nullptr ? nullptr : context->loop();
}
/// Whether `inner` is `context` or lies within it. Null is the context that holds all.
bool encloses(const FlowContext* context, const FlowContext* inner);

/// `value` as the nodes of `context` must take it. Throws if it belongs to another loop.
Output import_into(FlowContext* context, Output value);
/// Routes the inputs and control inputs of a new node into its context.
void admit(Node& node);

}  // namespace suiro::detail

// The collections by which TensorFlow's Python knows which nodes belong to which cond or loop.
#include <algorithm>
#include <unordered_map>

#include "formats/message_file.h"
#include "formats/proto/meta_graph.pb.h"
#include "graph/flow_context.h"
#include "io/meta_graph.h"

namespace suiro::io {
namespace {

using detail::BranchContext;
using detail::FlowContext;
using detail::LoopContext;
using detail::LoopVariable;
using detail::Node;

class ContextWriter {
 public:
  explicit ContextWriter(detail::GraphState& graph) {
    for (int id = 0; id < graph.size(); ++id) {
      Node* node = graph.at(id);
      // TensorFlow counts an Exit as part of its loop.
      const FlowContext* context =
          node->op->role == Role::kExit ? detail::context_of(node->inputs[0]) : node->context;
      if (context == nullptr) continue;
      if (members_[context].empty()) children_[context->outer()].push_back(context);
      members_[context].push_back(node);
    }
  }

  /// Those of gradients are left out, as TensorFlow leaves out its own.
  std::vector<proto::ControlFlowContextDef> within(const FlowContext* outer) {
    std::vector<proto::ControlFlowContextDef> defs;
    for (const FlowContext* context : children_[outer]) {
      proto::ControlFlowContextDef def;
      const bool is_whole =
          context->loop() == context
              ? write(*context->loop(), *def.mutable_while_ctxt())
              : write(static_cast<const BranchContext&>(*context), *def.mutable_cond_ctxt());
      if (is_whole && context->forward == nullptr) defs.push_back(std::move(def));
    }
    return defs;
  }

 private:
  template <class Def>
  void write_members(const FlowContext& context, Def& def) {
    proto::ValuesDef& values = *def.mutable_values_def();
    for (Node* node : members_[&context]) {
      const std::vector<Output> outputs = Operation(node).outputs();
      for (const Output output : outputs) values.add_values(output.name());
      if (!context.is_capture(*node)) continue;
      const bool is_true_side = outputs.size() > 1 && !outputs[1].consumers().empty();
      values.add_values(node->inputs[0].name());
      (*values.mutable_external_values())[node->inputs[0].name()] =
          outputs[is_true_side ? 1 : 0].name();
    }
    for (auto& nested : within(&context)) *def.add_nested_contexts() = std::move(nested);
  }

  template <class Test>
  Output find_member(const FlowContext& context, const Test& test) {
    const std::vector<Node*>& nodes = members_[&context];
    const auto found = std::find_if(nodes.begin(), nodes.end(), test);
    return found == nodes.end() ? Output() : Operation(*found).output();
  }

  bool write(const BranchContext& branch, proto::CondContextDef& def) {
    const Output pivot = find_member(branch, [](const Node* node) {
      if (node->op->role != Role::kIdentity || node->inputs.size() != 1) return false;
      const Node& fork = node->inputs[0].op().node();
      return fork.op->role == Role::kSwitch && fork.inputs[0] == fork.inputs[1];
    });
    if (!pivot) return false;
    def.set_context_name(pivot.op().name() + "/context");
    def.set_pred_name(branch.predicate().name());
    def.set_pivot_name(pivot.name());
    def.set_branch(branch.taken_if() ? 1 : 0);
    write_members(branch, def);
    return true;
  }

  bool write(const LoopContext& loop, proto::WhileContextDef& def) {
    const Output pivot =
        find_member(loop, [](const Node* node) { return node->op->role == Role::kLoopCond; });
    const auto& variables = loop.variables();
    const auto is_whole = [](const LoopVariable& v) { return v.current && v.result; };
    if (!pivot || variables.empty() || !std::all_of(variables.begin(), variables.end(), is_whole)) {
      return false;
    }
    def.set_context_name(loop.name());
    def.set_parallel_iterations(loop.parallel_iterations());
    def.set_back_prop(loop.allows_gradient);
    def.set_pivot_name(pivot.name());
    def.set_pivot_for_pred_name(variables[0].merged.name());
    def.set_pivot_for_body_name(variables[0].current.name());
    for (const LoopVariable& variable : variables) {
      def.add_loop_enter_names(variable.merged.op().input(0).name());
      def.add_loop_exit_names(variable.result.name());
    }
    write_members(loop, def);
    return true;
  }

  std::unordered_map<const FlowContext*, std::vector<Node*>> members_;
  std::unordered_map<const FlowContext*, std::vector<const FlowContext*>> children_;
};

}  // namespace

void add_flow_contexts(const Graph& graph, proto::MetaGraphDef& meta) {
  for (const proto::ControlFlowContextDef& def : ContextWriter(graph.state()).within(nullptr)) {
    const bool is_loop = def.has_while_ctxt();
    (*meta.mutable_collection_def())[is_loop ? "while_context" : "cond_context"]
        .mutable_bytes_list()
        ->add_value(is_loop ? formats::message_bytes(def.while_ctxt())
                            : formats::message_bytes(def.cond_ctxt()));
  }
}

}  // namespace suiro::io

#include "io/function_gradient.h"

#include <set>

#include "core/fail.h"
#include "formats/message_file.h"
#include "graph/add_node.h"
#include "io/graph_message.h"
#include "suiro/gradients.h"

namespace suiro::io {
namespace {

constexpr const char* kRuleName = "SuiroFunctionGradient";
/// A GraphDef with one node, the call of the gradient function.
constexpr const char* kCallAttr = "_gradient_call";
constexpr const char* kResultCountAttr = "_result_count";
constexpr const char* kCallName = "call";

void note_callees(const proto::NodeDef& node, std::set<std::string>& names) {
  names.insert(node.op());
  for (const auto& [key, value] : node.attr()) {
    if (value.has_func()) names.insert(value.func().name());
    for (const auto& function : value.list().func()) names.insert(function.name());
  }
}

/// The functions that `call` leads to, with their gradients.
proto::FunctionDefLibrary needed_by(const proto::NodeDef& call,
                                    const proto::FunctionDefLibrary& library) {
  proto::FunctionDefLibrary needed;
  std::set<std::string> wanted;
  std::set<std::string> taken;
  note_callees(call, wanted);
  for (int before = -1; before < needed.function_size();) {
    before = needed.function_size();
    for (const proto::FunctionDef& function : library.function()) {
      const std::string& name = function.signature().name();
      if (!wanted.contains(name) || !taken.insert(name).second) continue;
      *needed.add_function() = function;
      for (const proto::NodeDef& node : function.node_def()) note_callees(node, wanted);
      for (const proto::GradientDef& gradient : library.gradient()) {
        if (gradient.function_name() != name) continue;
        *needed.add_gradient() = gradient;
        wanted.insert(gradient.gradient_func());
      }
    }
  }
  return needed;
}

/// The gradient function takes the arguments and then the results' gradients.
void call_gradient_function(GradientContext& g) {
  proto::GraphDef graph;
  formats::parse_message(g.attr<std::string>(kCallAttr), graph);
  const auto result_count = static_cast<int>(g.attr<std::int64_t>(kResultCountAttr));
  const int argument_count = g.op().num_inputs() - result_count;
  require(graph.node_size() == 1 && result_count >= 0 && argument_count >= 0,
          "the record of its gradient function is damaged");
  ImportOptions options{"gradient_function"};
  for (int i = 0; i < g.op().num_inputs(); ++i) {
    const std::string name = fmt::format("$unbound_inputs_{}", i);
    graph.mutable_node(0)->add_input(name);
    options.input_map.emplace_back(
        name, i < argument_count ? g.input(result_count + i) : g.grad(i - argument_count));
  }
  const Operation call =
      import_graph(graph, proto::OpList::default_instance(), options).operation(kCallName);
  require(call.num_outputs() == argument_count,
          "its gradient function {} gives {} results, but there are {} arguments",
          graph.node(0).op(), call.num_outputs(), argument_count);
  for (int i = 0; i < argument_count; ++i) g.set(result_count + i, call.output(i));
}

}  // namespace

void attach_gradient(proto::NodeDef& gate, int result_count, proto::NodeDef gradient,
                     const proto::FunctionDefLibrary& library) {
  proto::GraphDef graph;
  gradient.set_name(kCallName);
  *graph.mutable_library() = needed_by(gradient, library);
  *graph.add_node() = std::move(gradient);
  auto& attrs = *gate.mutable_attr();
  attrs[std::string(detail::kGradientRuleAttr)].set_s(kRuleName);
  attrs[kCallAttr].set_s(formats::message_bytes(graph));
  attrs[kResultCountAttr].set_i(result_count);
}

void register_function_gradient() {
  [[maybe_unused]] static const bool is_registered = [] {
    register_gradient(kRuleName, call_gradient_function);
    return true;
  }();
}

}  // namespace suiro::io

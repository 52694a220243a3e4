// Exporting graphs, and GraphDefs in files.
#include "suiro/graph_def.h"

#include <set>

#include "formats/message_file.h"
#include "formats/tensor_proto.h"
#include "graph/graph_state.h"
#include "graph/unsupported.h"
#include "io/dilated_filters.h"
#include "io/graph_message.h"
#include "io/node_def.h"

namespace suiro {
namespace {

// That of TensorFlow 1.14, whose ops the engine has.
constexpr int kProducerVersion = 38;

/// The gradient of nested loops keeps the inner loop's stacks on a stack. TensorFlow's optimiser
/// would take such a stack for one that is never popped, but it does not see through a Merge.
void shield_stack(const detail::Node& push, proto::NodeDef& def,
                  std::vector<proto::NodeDef>& shields) {
  if (push.op->type != "StackPushV2" || push.inputs[1].op().type() != "StackV2") return;
  proto::NodeDef& merge = shields.emplace_back();
  merge.set_name(push.name + "/_handle");
  merge.set_op("Merge");
  merge.set_device(push.device);
  merge.add_input(push.inputs[1].op().name());
  merge.add_input(push.inputs[1].op().name());
  (*merge.mutable_attr())["N"].set_i(2);
  (*merge.mutable_attr())["T"].set_type(proto::DT_RESOURCE);
  def.set_input(1, merge.name());
}

}  // namespace

void io::graph_to_proto(const Graph& graph, bool add_shapes, proto::GraphDef& message) {
  detail::GraphState& state = graph.state();
  const auto lock = state.lock();
  std::set<const proto::FunctionDefLibrary*> libraries = {nullptr};
  std::set<std::string> functions;
  std::vector<proto::NodeDef> shields;
  for (int id = 0; id < state.size(); ++id) {
    const detail::Node& node = *state.at(id);
    proto::NodeDef& def = *message.add_node();
    node_to_proto(node, add_shapes, def);
    shield_stack(node, def, shields);
    if (node.op->trait<Unsupported>() == nullptr) {
      spell_out_dilation(message, node.context != nullptr);
    }
    const proto::FunctionDefLibrary* library = library_of(node);
    if (!libraries.insert(library).second) continue;
    for (const proto::FunctionDef& function : library->function()) {
      const std::string& name = function.signature().name();
      if (!functions.insert(name).second) continue;
      *message.mutable_library()->add_function() = function;
      for (const proto::GradientDef& gradient : library->gradient()) {
        if (gradient.function_name() == name) *message.mutable_library()->add_gradient() = gradient;
      }
    }
  }
  for (proto::NodeDef& shield : shields) *message.add_node() = std::move(shield);
  message.mutable_versions()->set_producer(kProducerVersion);
}

std::string io::node_bytes(Operation op) {
  proto::NodeDef def;
  const auto lock = op.node().graph->lock();
  node_to_proto(op.node(), false, def);
  return formats::message_bytes(def);
}

Tensor io::tensor_from_bytes(std::string_view bytes) {
  proto::TensorProto message;
  formats::parse_message(bytes, message);
  return tensor_from_proto(message);
}

GraphDef::GraphDef(std::shared_ptr<const proto::GraphDef> message) : message_(std::move(message)) {}

GraphDef::GraphDef(const Graph& graph, bool add_shapes) {
  // A node is a dozen small allocations, which an arena makes and frees together.
  const auto arena = std::make_shared<google::protobuf::Arena>();
  proto::GraphDef* message = proto::GraphDef::default_instance().New(arena.get());
  io::graph_to_proto(graph, add_shapes, *message);
  message_ = {arena, message};
}

GraphDef GraphDef::read(const std::string& path) {
  auto message = std::make_shared<proto::GraphDef>();
  formats::read_message(path, *message);
  return GraphDef(std::move(message));
}

GraphDef GraphDef::from_bytes(std::string_view bytes) {
  auto message = std::make_shared<proto::GraphDef>();
  formats::parse_message(bytes, *message);
  return GraphDef(std::move(message));
}

void GraphDef::write(const std::string& path) const {
  formats::write_message(path, *message_, path.ends_with(".pbtxt"));
}

std::string GraphDef::to_bytes() const { return formats::message_bytes(*message_); }
std::string GraphDef::to_text() const { return formats::message_text(*message_); }

}  // namespace suiro

// Graphs and SavedModels: each is imported, planned and run.
#include <algorithm>
#include <chrono>

#include "formats/proto/meta_graph.pb.h"
#include "graph/registry.h"
#include "sample_models.h"
#include "suiro/suiro.h"

namespace suiro::fuzz {
namespace {

constexpr SessionOptions kBrief = {.threads = 1, .timeout = std::chrono::milliseconds(20)};
/// The third run uses the plan that is specialised to the feeds' shapes.
constexpr int kRuns = 3;

/// Ops that take a path could touch any file, so they are renamed, and so cannot run.
void disarm(google::protobuf::RepeatedPtrField<proto::NodeDef>& nodes) {
  for (proto::NodeDef& node : nodes) {
    const OpDef* op = registry().find(node.op());
    if (op == nullptr || op->effect == Effect::kNone || op->type == "RestoreV2") continue;
    const auto is_text = [](const ArgDef& input) { return input.dtype == DType::kString; };
    if (std::ranges::any_of(op->inputs, is_text)) node.set_op("Disarmed");
  }
}

void disarm(proto::GraphDef& graph) {
  disarm(*graph.mutable_node());
  for (auto& function : *graph.mutable_library()->mutable_function()) {
    disarm(*function.mutable_node_def());
  }
}

Tensor zeros_for(Output input) {
  Shape shape;
  if (input.shape().has_rank()) {
    for (const std::int64_t size : input.shape()) shape.push_back(size == kUnknown ? 2 : size);
  }
  return Tensor::zeros(input.dtype(), shape);
}

void parse_graph(std::string_view input) {
  proto::GraphDef message = GraphDef::read(scratch_file("graph", input)).message();
  disarm(message);
  const GraphScope scope{Graph()};
  import_graph_def(GraphDef(std::make_shared<const proto::GraphDef>(message)));
  GraphDef(default_graph()).to_bytes();

  Session session(default_graph(), kBrief);
  std::vector<Feed> feeds;
  std::vector<Fetch> last;
  for (const Operation op : default_graph().operations()) {
    if (op.type() == "Placeholder") feeds.emplace_back(op.output(), zeros_for(op.output()));
    if (op.type() == "Assign") attempt([&] { session.run(op); });
    if (op.name() == "y" && op.num_outputs() > 0) last.emplace_back(op.output());
    if (op.id() + 1 == default_graph().num_operations()) last.emplace_back(op);
  }
  for (int i = 0; i < kRuns; ++i) session.run(last, feeds);
}

void parse_saved_model(std::string_view input) {
  proto::SavedModel message;
  formats::parse_message(input, message);
  for (proto::MetaGraphDef& meta : *message.mutable_meta_graphs()) {
    disarm(*meta.mutable_graph_def());
  }
  if (message.meta_graphs_size() > 0) {
    attempt([&] {
      const GraphScope scope{Graph()};
      import_meta_graph(scratch_file("meta", formats::message_bytes(message.meta_graphs(0))));
    });
  }
  scratch_file("model/saved_model.pb", formats::message_bytes(message));
  SavedModel model(scratch_path("model"), {"serve"}, kBrief);
  for (const auto& [name, signature] : model.signatures()) {
    std::map<std::string, Tensor> inputs;
    for (const auto& [key, output] : signature.inputs) inputs[key] = zeros_for(output);
    for (int i = 0; i < kRuns; ++i) model.run(inputs, name);
  }
}

}  // namespace

Parser graph_parser() { return {"graph", sample_graphs, parse_graph, "GraphDef"}; }

Parser saved_model_parser() {
  return {"saved_model", [] { return sample_saved_models(scratch_path("model")); },
          parse_saved_model, "SavedModel"};
}

}  // namespace suiro::fuzz

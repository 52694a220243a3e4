// Cutting a GraphDef down to what some outputs need, and turning its variables into constants.
#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/fail.h"
#include "formats/proto/graph.pb.h"
#include "formats/tensor_proto.h"
#include "graph/registry.h"
#include "io/attr_value.h"
#include "io/graph_message.h"
#include "io/tensor_name.h"

namespace suiro {
namespace {

using io::TensorName;

/// Drops the colocations with nodes that are gone, which TensorFlow would refuse.
void keep_colocations_with(const std::unordered_set<std::string_view>& kept, proto::NodeDef& node) {
  const auto found = node.mutable_attr()->find("_class");
  if (found == node.mutable_attr()->end()) return;
  auto& groups = *found->second.mutable_list()->mutable_s();
  const auto is_gone = [&](std::string_view s) {
    return !kept.contains(s.substr(s.find('@') + 1));
  };
  groups.erase(std::remove_if(groups.begin(), groups.end(), is_gone), groups.end());
  if (groups.empty()) node.mutable_attr()->erase(found);
}

std::shared_ptr<proto::GraphDef> needed_part(const proto::GraphDef& graph,
                                             const std::vector<std::string>& outputs) {
  std::unordered_map<std::string_view, const proto::NodeDef*> by_name;
  for (const proto::NodeDef& node : graph.node()) by_name[node.name()] = &node;
  std::unordered_set<std::string_view> needed;
  std::vector<std::string_view> pending(outputs.begin(), outputs.end());
  while (!pending.empty()) {
    const std::string_view name = pending.back();
    pending.pop_back();
    const auto found = by_name.find(name);
    if (found == by_name.end()) fail(Code::kBadKey, "{} is not in graph", name);
    if (!needed.insert(name).second) continue;
    for (const std::string& input : found->second->input()) {
      pending.push_back(TensorName(input).node);
    }
    const auto& attrs = found->second->attr();
    if (!attrs.contains("arguments") || !attrs.contains("results")) continue;
    // A dataset needs the nodes of its function.
    for (const char* key : {"arguments", "results"}) {
      for (const std::string& tensor : attrs.at(key).list().s()) {
        pending.push_back(TensorName(tensor).node);
      }
    }
  }
  auto part = std::make_shared<proto::GraphDef>();
  for (const proto::NodeDef& node : graph.node()) {
    if (needed.contains(node.name())) keep_colocations_with(needed, *part->add_node() = node);
  }
  if (graph.has_library()) *part->mutable_library() = graph.library();
  if (graph.has_versions()) *part->mutable_versions() = graph.versions();
  return part;
}

void make_constant(const Tensor& value, proto::NodeDef& node) {
  node.set_op("Const");
  node.clear_input();
  node.clear_attr();
  (*node.mutable_attr())["dtype"].set_type(static_cast<proto::DataType>(value.dtype()));
  io::attr_to_proto(value, (*node.mutable_attr())["value"]);
}

/// Makes the users of frozen variables take values in place of refs and handles.
class HandleRemover {
 public:
  explicit HandleRemover(proto::GraphDef& graph) {
    for (proto::NodeDef& node : *graph.mutable_node()) {
      for (int i = 0; i < node.input_size(); ++i) {
        const TensorName input(node.input(i));
        if (!input.is_control())
          users_[{std::string(input.node), input.index}].push_back({&node, i});
      }
    }
  }

  void follow(const std::string& variable, DType dtype, bool is_handle) {
    std::vector<Port> pending = {{variable, 0}};
    while (!pending.empty()) {
      const auto entry = users_.extract(pending.back());
      pending.pop_back();
      if (entry.empty()) continue;
      for (const auto& [node, position] : entry.mapped()) {
        const OpDef* op = registry().find(node->op());
        if (op != nullptr && op->effect == Effect::kWrites) refuse(*node, variable, "writes to");
        const bool routes =
            op != nullptr && (op->role == Role::kIdentity || op->role == Role::kEnter ||
                              (op->role == Role::kSwitch && position == 0));
        if (!is_handle && !(routes && node->op().starts_with("Ref"))) continue;
        const auto type = static_cast<proto::DataType>(dtype);
        node->mutable_attr()->erase("_output_shapes");
        if (!routes) {
          read_value(*node, type, variable);
          continue;
        }
        if (!is_handle) node->set_op(node->op().substr(3));
        proto::AttrValue& types = (*node->mutable_attr())["T"];
        if (position < types.list().type_size()) {
          types.mutable_list()->set_type(position, type);
        } else {
          types.set_type(type);
        }
        pending.emplace_back(node->name(), position);
        if (op->role == Role::kSwitch) pending.emplace_back(node->name(), 1);
      }
    }
  }

 private:
  using Port = std::pair<std::string, int>;

  [[noreturn]] static void refuse(const proto::NodeDef& node, const std::string& variable,
                                  std::string_view verb) {
    fail(
        Code::kBadValue,
        "cannot freeze '{}': the outputs need {} '{}', which {} it; build the graph for inference, "
        "or leave this variable out",
        variable, node.op(), node.name(), verb);
  }

  static void read_value(proto::NodeDef& node, proto::DataType type, const std::string& variable) {
    auto& attrs = *node.mutable_attr();
    const std::string op = node.op();
    attrs.erase("dtype");
    attrs[op.starts_with("ResourceGather") ? "Tparams" : "T"].set_type(type);
    if (op == "ReadVariableOp") {
      node.set_op("Identity");
    } else if (op == "VariableShape") {
      node.set_op("Shape");
    } else if (op == "ResourceGatherNd") {
      node.set_op("GatherNd");
    } else if (op == "ResourceGather" && attrs["batch_dims"].i() == 0) {
      attrs.erase("batch_dims");
      node.set_op("Gather");
    } else {
      refuse(node, variable, "takes the handle of");
    }
  }

  std::map<Port, std::vector<std::pair<proto::NodeDef*, int>>> users_;
};

}  // namespace

GraphDef GraphDef::extract(const std::vector<std::string>& outputs) const {
  return GraphDef(needed_part(*message_, outputs));
}

std::vector<std::string> io::variable_names(const GraphDef& graph_def) {
  std::vector<std::string> names;
  for (const proto::NodeDef& node : graph_def.message().node()) {
    const OpDef* op = registry().find(node.op());
    if (op != nullptr && op->role == Role::kVariable) names.push_back(node.name());
  }
  return names;
}

GraphDef io::with_constants(const GraphDef& graph_def, const std::map<std::string, Tensor>& values,
                            const std::vector<std::string>& outputs) {
  const std::shared_ptr<proto::GraphDef> graph = needed_part(graph_def.message(), outputs);
  HandleRemover remover(*graph);
  for (proto::NodeDef& node : *graph->mutable_node()) {
    const auto value = values.find(node.name());
    if (value == values.end()) continue;
    remover.follow(node.name(), value->second.dtype(), node.op() == "VarHandleOp");
    make_constant(value->second, node);
  }
  return GraphDef(graph);
}

GraphDef freeze(Session& session, const std::vector<Output>& outputs) {
  std::vector<std::string> output_names;
  output_names.reserve(outputs.size());
  for (const Output output : outputs) output_names.push_back(output.op().name());
  const GraphDef part = GraphDef(session.graph()).extract(output_names);
  const std::vector<std::string> names = io::variable_names(part);
  std::vector<Fetch> fetches;
  fetches.reserve(names.size());
  for (const std::string& name : names) fetches.emplace_back(session.graph().find(name).output());
  std::vector<Tensor> results = session.run(fetches, {});
  std::map<std::string, Tensor> values;
  for (std::size_t i = 0; i < names.size(); ++i) values[names[i]] = std::move(results[i]);
  return io::with_constants(part, values, output_names);
}

}  // namespace suiro

#include <algorithm>
#include <map>
#include <queue>
#include <unordered_map>

#include "core/fail.h"
#include "flow/recover_contexts.h"
#include "graph/add_node.h"
#include "graph/flow_context.h"
#include "graph/registry.h"
#include "io/flat_graph.h"
#include "io/function_gradient.h"
#include "io/graph_message.h"
#include "io/node_def.h"
#include "io/tensor_name.h"
#include "suiro/scope.h"

namespace suiro {

using detail::Node;

struct ImportedGraph::Table {
  std::unordered_map<std::string, Node*> nodes;
  /// By node and output, where TensorName::kControl stands for control inputs.
  std::map<std::pair<std::string, int>, Output> replacements;
};

Operation ImportedGraph::operation(std::string_view name) const {
  const auto found = table_->nodes.find(std::string(name));
  if (found == table_->nodes.end()) fail(Code::kBadKey, "the imported graph has no '{}'", name);
  return Operation(found->second);
}

Output ImportedGraph::output(std::string_view name) const {
  const io::TensorName parts(name);
  const auto replaced = table_->replacements.find({std::string(parts.node), parts.index});
  if (replaced != table_->replacements.end()) return replaced->second;
  const Operation op = operation(parts.node);
  if (parts.is_control() || parts.index >= op.num_outputs()) {
    fail(Code::kBadKey, "there is no tensor '{}': its node has {} outputs", name, op.num_outputs());
  }
  return op.output(parts.index);
}

namespace io {
namespace {

// A file is refused only if it asks for a later version of the format than this.
constexpr int kConsumerVersion = 2129;

bool is_op(const FlatNode& node, std::string_view type) {
  const std::string_view op = node.def->op();
  return op == type || (op.starts_with("Ref") && op.substr(3) == type);
}

struct Edge {
  /// -1 for an input that a partial MetaGraph leaves unbound.
  int node;
  int index;
  /// Set if the input map replaces it.
  Output replacement = {};
};

class Importer {
 public:
  Importer(const proto::GraphDef& graph, const proto::OpList& signatures,
           const ImportOptions& options)
      : options_(options),
        flat_(flatten(graph)),
        nodes_(flat_.nodes),
        edges_(nodes_.size()),
        last_output_used_(nodes_.size(), -1),
        added_(nodes_.size()),
        draft_(detail::draft_node(registry().at("NoOp"))),
        graph_(*draft_.graph) {
    if (graph.versions().min_consumer() > kConsumerVersion) {
      fail(Code::kBadValue, "the graph needs version {} of the GraphDef format; suiro reads {}",
           graph.versions().min_consumer(), kConsumerVersion);
    }
    source_.producer = graph.versions().producer();
    source_.library = &graph.library();
    for (const auto& signature : signatures.op()) source_.signatures[signature.name()] = &signature;
    draft_.control_inputs.clear();
  }

  ImportedGraph run(const ImportStep& finish) && {
    const auto lock = graph_.lock();
    index_names();
    read_input_map();
    link();
    const std::vector<int> order = sorted();
    capture_replacements();
    choose_names();
    const int first_id = graph_.size();
    try {
      ImportedGraph imported = add_all(order);
      if (finish) finish(imported);
      if (!are_names_reserved_) reserve_names();
      return imported;
    } catch (...) {
      graph_.remove_from(first_id);
      throw;
    }
  }

 private:
  template <class... Args>
  [[noreturn]] void reject(int i, fmt::string_view format, const Args&... args) const {
    fail(Code::kBadValue, "{} '{}': {}", nodes_[i].def->op(), nodes_[i].name,
         fmt::vformat(format, fmt::make_format_args(args...)));
  }

  void index_names() {
    by_name_.reserve(nodes_.size());
    for (int i = 0; i < std::ssize(nodes_); ++i) {
      const FlatNode& node = nodes_[i];
      if (node.name.empty() || node.def->op().empty()) {
        fail(Code::kBadValue, "node {} has no name or no op, so this is not a GraphDef", i);
      }
      if (node.name.find_first_of(":^ \n") != std::string::npos) reject(i, "that is no valid name");
      if (!by_name_.emplace(node.name, i).second) reject(i, "two nodes have that name");
      has_control_flow_ |= is_op(node, "Switch") || is_op(node, "Enter");
    }
    source_.defers_shape_errors = has_control_flow_;
  }

  void read_input_map() {
    for (const auto& [key, value] : options_.input_map) {
      const TensorName name(key);
      if (!by_name_.contains(name.node) && !name.node.starts_with("$unbound_inputs_")) {
        fail(Code::kBadValue, "input_map names '{}', which is not in the graph_def", key);
      }
      if (value.op().node().graph != &graph_) {
        fail(Code::kBadValue, "input_map gives '{}' for '{}', but that is of another graph",
             value.name(), key);
      }
      table_->replacements[{std::string(name.node), name.index}] = value;
    }
  }

  void link() {
    const auto& replacements = table_->replacements;
    for (int i = 0; i < std::ssize(nodes_); ++i) {
      for (const std::string& input : nodes_[i].inputs) {
        const TensorName name(input);
        const auto found = by_name_.find(name.node);
        Edge& edge =
            edges_[i].emplace_back(Edge{found == by_name_.end() ? -1 : found->second, name.index});
        if (!replacements.empty()) {
          const auto replaced = replacements.find({std::string(name.node), name.index});
          if (replaced != replacements.end()) edge.replacement = replaced->second;
        }
        if (edge.node >= 0) {
          last_output_used_[edge.node] = std::max(last_output_used_[edge.node], edge.index);
        } else if (!edge.replacement) {
          reject(i, "its input '{}' is neither in the graph nor in input_map", input);
        }
      }
    }
  }

  bool is_back_edge(int i, const Edge& edge) const {
    return edge.index >= 0 && !edge.replacement && is_op(nodes_[i], "Merge") &&
           is_op(nodes_[edge.node], "NextIteration");
  }

  /// The file's order, as far as each node can follow its inputs in it.
  std::vector<int> sorted() const {
    std::vector<int> waiting(nodes_.size());
    std::vector<std::vector<int>> users(nodes_.size());
    std::priority_queue<int, std::vector<int>, std::greater<>> ready;
    for (int i = 0; i < std::ssize(nodes_); ++i) {
      for (const Edge& edge : edges_[i]) {
        if (edge.node < 0 || is_back_edge(i, edge)) continue;
        ++waiting[i];
        users[edge.node].push_back(i);
      }
      if (waiting[i] == 0) ready.push(i);
    }
    std::vector<int> order;
    while (!ready.empty()) {
      order.push_back(ready.top());
      ready.pop();
      for (const int user : users[order.back()]) {
        if (--waiting[user] == 0) ready.push(user);
      }
    }
    if (order.size() < nodes_.size()) {
      const auto stuck = std::find_if(waiting.begin(), waiting.end(), [](int n) { return n > 0; });
      reject(static_cast<int>(stuck - waiting.begin()), "it depends on a cycle that is no loop");
    }
    return order;
  }

  /// A branch or loop remembers the nodes that bring values into it, so those must come before any
  /// that may be removed again.
  void capture_replacements() {
    if (draft_.context == nullptr) return;
    draft_.context->pivot();
    for (std::vector<Edge>& edges : edges_) {
      for (Edge& edge : edges) {
        if (!edge.replacement) continue;
        if (edge.index != TensorName::kControl) {
          edge.replacement = detail::import_into(draft_.context, edge.replacement);
          continue;
        }
        Node user = draft_;
        user.control_inputs = {&edge.replacement.op().node()};
        detail::admit(user);
        edge.replacement = Output(Operation(user.control_inputs[0]), 0);
      }
    }
  }

  void choose_names() {
    if (!options_.scope.empty()) prefix_ = NameScope(options_.scope).prefix();
    names_.reserve(nodes_.size());
    for (const FlatNode& node : nodes_) names_.push_back(prefix_ + node.name);
    std::vector<std::string*> taken;
    for (std::string& name : names_) {
      if (graph_.find(name) != nullptr) taken.push_back(&name);
    }
    // If none is taken, the names stay free until the import has succeeded.
    if (taken.empty()) return;
    for (const std::string& name : names_) {
      if (graph_.find(name) == nullptr) graph_.unique_name(name, true);
    }
    for (std::string* name : taken) *name = graph_.unique_name(*name, true);
    are_names_reserved_ = true;
  }

  void reserve_names() {
    for (const std::string& name : names_) graph_.unique_name(name, true);
  }

  ImportedGraph add_all(const std::vector<int>& order) {
    std::vector<Node*> in_order;
    in_order.reserve(order.size());
    for (const int i : order) in_order.push_back(added_[i] = &add(i));
    for (const int i : order) close_loop(i);
    if (has_control_flow_) detail::recover_contexts(in_order, draft_.context);
    table_->nodes.reserve(order.size());
    for (const int i : order) table_->nodes.emplace(nodes_[i].name, added_[i]);
    return ImportedGraph(std::move(table_));
  }

  /// Sets the attrs that name other things, which have been renamed.
  void rename_in_attrs(const FlatNode& flat, Attrs& attrs) {
    const auto& given = flat.def->attr();
    if (const auto frame = given.find("frame_name"); frame != given.end() && is_op(flat, "Enter")) {
      // Each inlined copy of a function has loops of its own.
      const std::string& own = flat.def->name();
      const std::string scope =
          own.empty() ? "" : flat.name.substr(0, flat.name.size() - own.size());
      const auto [entry, is_new] = frames_.try_emplace(scope + frame->second.s());
      if (is_new) entry->second = graph_.unique_name(prefix_ + entry->first, true);
      attrs.set("frame_name", entry->second);
    }
    // A dataset's node names the tensors that its function takes and gives.
    for (const char* key : {"arguments", "results"}) {
      const auto tensors = given.find(key);
      if (tensors == given.end()) continue;
      std::vector<std::string> renamed;
      for (const std::string_view tensor : tensors->second.list().s()) {
        const std::string_view node = tensor.substr(0, tensor.rfind(':'));
        const auto found = by_name_.find(node);
        // One that is absent gets a name that no node can have, so that running it fails.
        const std::string name =
            found != by_name_.end() ? names_[found->second] : "absent " + std::string(node);
        renamed.push_back(name + std::string(tensor.substr(node.size())));
      }
      attrs.set(key, std::move(renamed));
    }
    if (const auto groups = given.find("_class"); groups != given.end()) {
      constexpr std::string_view kMark = "loc:@";
      std::vector<std::string> renamed;
      for (const std::string_view group : groups->second.list().s()) {
        if (flat.is_inlined || !group.starts_with(kMark)) continue;
        const auto found = by_name_.find(group.substr(kMark.size()));
        if (found != by_name_.end()) renamed.push_back(std::string(kMark) + names_[found->second]);
      }
      attrs.set("_class", std::move(renamed));
    }
    // A dataset's function is a part of the graph, which these two lists of tensors bound.
    if (!given.contains("arguments") || !given.contains("results")) return;
    for (const char* key : {"arguments", "results"}) {
      std::vector<std::string> renamed;
      for (const std::string& tensor : given.at(key).list().s()) {
        const TensorName name(tensor);
        const auto found = by_name_.find(name.node);
        renamed.push_back(found == by_name_.end()
                              ? tensor
                              : names_[found->second] + tensor.substr(name.node.size()));
      }
      attrs.set(key, std::move(renamed));
    }
  }

  Output output_for(int i, const Edge& edge) const {
    if (edge.replacement) return detail::import_into(draft_.context, edge.replacement);
    const Operation op(added_[edge.node]);
    if (edge.index >= op.num_outputs()) {
      reject(i, "it takes output {} of '{}', which has {}", edge.index, nodes_[edge.node].name,
             op.num_outputs());
    }
    return {op, edge.index};
  }

  Node& add(int i) {
    const FlatNode& flat = nodes_[i];
    Node node = draft_;
    node.name = names_[i];
    if (!options_.clear_devices && !flat.def->device().empty()) node.device = flat.def->device();
    rename_in_attrs(flat, node.attrs);
    const std::vector<Edge>& edges = edges_[i];
    const auto entry = std::find_if(edges.begin(), edges.end(), [&](const Edge& edge) {
      return edge.index >= 0 && !is_back_edge(i, edge);
    });
    bool is_loop_variable = false;
    for (const Edge& edge : edges) {
      if (edge.index == TensorName::kControl) {
        node.control_inputs.push_back(edge.replacement ? &edge.replacement.op().node()
                                                       : added_[edge.node]);
      } else if (is_back_edge(i, edge)) {
        if (entry == edges.end()) reject(i, "nothing enters its loop");
        is_loop_variable = true;
        node.inputs.push_back(output_for(i, *entry));
      } else {
        node.inputs.push_back(output_for(i, edge));
      }
    }
    if (std::all_of(edges.begin(), edges.end(), [](const Edge& e) { return !!e.replacement; })) {
      detail::admit(node);
    }
    Node& added =
        add_node_from(*flat.def, std::move(node), std::int64_t{last_output_used_[i]} + 1, source_);
    if (is_loop_variable && added.outputs[0].dtype != DType::kResource) {
      added.outputs[0].shape = Shape::unknown();
    }
    apply_recorded_shapes(*flat.def, added);
    return added;
  }

  void close_loop(int i) {
    int position = 0;
    for (const Edge& edge : edges_[i]) {
      if (is_back_edge(i, edge)) {
        const Output next = output_for(i, edge);
        if (next.dtype() != added_[i]->inputs[position].dtype()) {
          reject(i, "it is {}, but its next value is {}", added_[i]->inputs[position].dtype(),
                 next.dtype());
        }
        graph_.replace_input(*added_[i], position, next);
      }
      if (edge.index >= 0) ++position;
    }
  }

  const ImportOptions& options_;
  const FlatGraph flat_;
  const std::vector<FlatNode>& nodes_;
  std::vector<std::vector<Edge>> edges_;
  std::vector<int> last_output_used_;
  std::vector<Node*> added_;
  Node draft_;
  detail::GraphState& graph_;
  NodeSource source_;
  std::unordered_map<std::string_view, int> by_name_;
  std::string prefix_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::string> frames_;
  bool has_control_flow_ = false;
  bool are_names_reserved_ = false;
  std::shared_ptr<ImportedGraph::Table> table_ = std::make_shared<ImportedGraph::Table>();
};

}  // namespace

ImportedGraph import_graph(const proto::GraphDef& graph, const proto::OpList& signatures,
                           const ImportOptions& options, const ImportStep& finish) {
  register_function_gradient();
  return Importer(graph, signatures, options).run(finish);
}

ImportedGraph import_graph(const GraphDef& graph, const ImportOptions& options,
                           const ImportStep& finish) {
  return import_graph(graph.message(), proto::OpList::default_instance(), options, finish);
}

}  // namespace io

ImportedGraph import_graph_def(const GraphDef& graph_def, const ImportOptions& options) {
  return io::import_graph(graph_def, options, {});
}

}  // namespace suiro

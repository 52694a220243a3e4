// Importing GraphDefs.
#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "c_api/graphs.h"
#include "graph/graph_state.h"
#include "io/graph_message.h"
#include "io/tensor_name.h"
#include "suiro/build.h"
#include "suiro/scope.h"

namespace suiro::c_api {
/// A node's name, and an output of it or io::TensorName::kControl.
using Source = std::pair<std::string, int>;
}  // namespace suiro::c_api

struct TF_ImportGraphDefOptions {
  std::string prefix;
  std::string default_device;
  bool uniquify_names = false;
  bool uniquify_prefix = false;
  std::map<suiro::c_api::Source, TF_Output> mappings;
  std::vector<TF_Operation*> dependencies;
  std::vector<suiro::c_api::Source> return_outputs;
  std::vector<std::string> return_operations;
  /// A mistake in a setter, which has no status to report it.
  std::exception_ptr failure;
};

struct TF_ImportGraphDefResults {
  std::vector<TF_Output> outputs;
  std::vector<TF_Operation*> operations;
  std::vector<std::string> missing_sources;
  std::vector<const char*> missing_names;
  std::vector<int> missing_indices;
};

namespace suiro::c_api {
namespace {

constexpr int kControl = io::TensorName::kControl;

std::string spelling_of(const Source& source) {
  return source.second == kControl ? '^' + source.first
                                   : fmt::format("{}:{}", source.first, source.second);
}

ImportedGraph import_into(const Graph& graph, const proto::GraphDef& graph_def,
                          const ImportOptions& options) {
  const GraphScope scope(graph);
  return io::import_graph(graph_def, proto::OpList::default_instance(), options);
}

/// A node that is like `real` to those that take it, but in `graph`.
Output stand_in(const Graph& graph, Output real) {
  const GraphScope scope(graph);
  const Output copy = placeholder(float32, Shape::unknown(), "replacement");
  if (real.index() < real.op().num_outputs()) detail::info_of(copy) = detail::info_of(real);
  return copy;
}

template <class Edit>
void edit_options(TF_ImportGraphDefOptions* options, const Edit& edit) noexcept {
  if (options == nullptr) return;
  try {
    edit();
  } catch (...) {
    if (!options->failure) options->failure = std::current_exception();
  }
}

Source given_source(const char* name, int index) {
  return {std::string(given_text(name, "a name in the import's options")), index};
}

/// One call's work: turns TensorFlow's options into the engine's, and gathers the results.
class Import {
 public:
  Import(TF_Graph* graph, const TF_Buffer* bytes, const TF_ImportGraphDefOptions& options)
      : graph_(graph), options_(options) {
    if (options.failure) std::rethrow_exception(options.failure);
    parse(given_bytes(bytes, "the GraphDef"), def_);
    for (const proto::NodeDef& node : def_.node()) names_.insert(node.name());
  }

  std::unique_ptr<TF_ImportGraphDefResults> run() && {
    choose_scope();
    map_inputs();
    add_dependencies();
    for (proto::NodeDef& node : *def_.mutable_node()) {
      if (node.device().empty()) node.set_device(options_.default_device);
    }
    for (const Source& source : options_.return_outputs) require_present(source.first);
    for (const std::string& name : options_.return_operations) require_present(name);
    graph_.share_functions(*def_.mutable_library());
    graph_.import(def_, engine_options_, [&](const ImportedGraph& nodes) { gather(nodes); });
    graph_.adopt_functions(*def_.mutable_library());
    for (const std::string& name : results_->missing_sources) {
      results_->missing_names.push_back(name.c_str());
    }
    return std::move(results_);
  }

 private:
  void require_present(const std::string& name) const {
    require(names_.contains(name), "'{}' is to be returned, but is not in the GraphDef", name);
  }

  void choose_scope() {
    std::string wanted = options_.prefix;
    if (wanted.ends_with('/')) wanted.pop_back();
    std::string prefix = wanted;
    for (int n = 1; options_.uniquify_prefix && graph_.uses_name(prefix); ++n) {
      prefix = fmt::format("{}_{}", wanted, n);
    }
    engine_options_.scope = prefix.empty() ? "" : prefix + '/';
    if (options_.uniquify_names || graph_->graph.num_operations() == 0) return;
    for (const proto::NodeDef& node : def_.node()) {
      const std::string name = engine_options_.scope + node.name();
      require(!graph_->graph.find(name),
              "Node name '{}' already exists in the Graph; import under a new prefix", name);
    }
  }

  void map_inputs() {
    for (const auto& [source, value] : options_.mappings) {
      const Output replacement = source.second == kControl ? Output(graph_.operation(value.oper), 0)
                                                           : graph_.output(value);
      if (names_.contains(source.first)) {
        engine_options_.input_map.emplace_back(spelling_of(source), replacement);
      } else {
        results_->missing_sources.push_back(source.first);
        results_->missing_indices.push_back(source.second);
      }
    }
  }

  /// The other nodes inherit them from those that wait for nothing in the GraphDef.
  void add_dependencies() {
    if (options_.dependencies.empty()) return;
    std::vector<std::string> inputs;
    for (TF_Operation* oper : options_.dependencies) {
      inputs.push_back('^' + unbound_input(inputs.size()));
      engine_options_.input_map.emplace_back(inputs.back(), Output(graph_.operation(oper), 0));
    }
    const auto is_mapped = [&](const std::string& input) {
      const io::TensorName name(input);
      return options_.mappings.contains({std::string(name.node), name.index});
    };
    for (proto::NodeDef& node : *def_.mutable_node()) {
      if (!std::all_of(node.input().begin(), node.input().end(), is_mapped)) continue;
      for (const std::string& input : inputs) node.add_input(input);
    }
  }

  void gather(const ImportedGraph& nodes) {
    results_->outputs.clear();
    results_->operations.clear();
    for (const Source& source : options_.return_outputs) {
      const Operation op = nodes.operation(source.first);
      require(source.second >= kControl && source.second < op.num_outputs(),
              "output {} of '{}' is to be returned, but it has {} outputs", source.second,
              source.first, op.num_outputs());
      results_->outputs.push_back(source.second == kControl
                                      ? TF_Output{to_c(op), kControl}
                                      : to_c(nodes.output(spelling_of(source))));
    }
    for (const std::string& name : options_.return_operations) {
      results_->operations.push_back(to_c(nodes.operation(name)));
    }
  }

  const LockedGraph graph_;
  const TF_ImportGraphDefOptions& options_;
  proto::GraphDef def_;
  std::set<std::string_view> names_;
  ImportOptions engine_options_;
  std::unique_ptr<TF_ImportGraphDefResults> results_ = std::make_unique<TF_ImportGraphDefResults>();
};

std::unique_ptr<TF_ImportGraphDefResults> import_bytes(TF_Graph* graph, const TF_Buffer* bytes,
                                                       const TF_ImportGraphDefOptions* options) {
  const TF_ImportGraphDefOptions usual;
  return Import(graph, bytes, options != nullptr ? *options : usual).run();
}

template <class T>
void give_array(std::vector<T>* items, int* count, T** place) {
  if (count != nullptr) *count = items != nullptr ? static_cast<int>(items->size()) : 0;
  if (place != nullptr) *place = items != nullptr ? items->data() : nullptr;
}

}  // namespace

// Nodes cannot be taken out of a graph, so the import is first tried in a new one.
void LockedGraph::import(const proto::GraphDef& graph_def, const ImportOptions& options,
                         FunctionRef<void(const ImportedGraph&)> inspect) const {
  const Graph trial;
  ImportOptions trial_options = options;
  for (auto& entry : trial_options.input_map) entry.second = stand_in(trial, entry.second);
  inspect(import_into(trial, graph_def, trial_options));
  if (held_.graph.num_operations() == 0 && !held_.has_had_session) {
    held_.graph = trial;
  } else {
    inspect(import_into(held_.graph, graph_def, options));
  }
}

}  // namespace suiro::c_api

using namespace suiro;
using namespace suiro::c_api;

extern "C" {

TF_ImportGraphDefOptions* TF_NewImportGraphDefOptions() {
  return new (std::nothrow) TF_ImportGraphDefOptions;
}

void TF_DeleteImportGraphDefOptions(TF_ImportGraphDefOptions* options) { delete options; }

void TF_ImportGraphDefOptionsSetPrefix(TF_ImportGraphDefOptions* options, const char* prefix) {
  edit_options(options, [&] { options->prefix = given_text(prefix, "the prefix"); });
}

void TF_ImportGraphDefOptionsSetDefaultDevice(TF_ImportGraphDefOptions* options,
                                              const char* device) {
  edit_options(options, [&] { options->default_device = given_text(device, "the device"); });
}

void TF_ImportGraphDefOptionsSetUniquifyNames(TF_ImportGraphDefOptions* options,
                                              unsigned char enable) {
  edit_options(options, [&] { options->uniquify_names = enable != 0; });
}

void TF_ImportGraphDefOptionsSetUniquifyPrefix(TF_ImportGraphDefOptions* options,
                                               unsigned char enable) {
  edit_options(options, [&] { options->uniquify_prefix = enable != 0; });
}

void TF_ImportGraphDefOptionsAddInputMapping(TF_ImportGraphDefOptions* options, const char* source,
                                             int index, TF_Output replacement) {
  edit_options(options, [&] {
    require(index >= kControl, "an input mapping cannot be for output {}", index);
    options->mappings[given_source(source, index)] = replacement;
  });
}

void TF_ImportGraphDefOptionsRemapControlDependency(TF_ImportGraphDefOptions* options,
                                                    const char* source, TF_Operation* replacement) {
  TF_ImportGraphDefOptionsAddInputMapping(options, source, kControl, {replacement, kControl});
}

void TF_ImportGraphDefOptionsAddControlDependency(TF_ImportGraphDefOptions* options,
                                                  TF_Operation* oper) {
  edit_options(options, [&] { options->dependencies.push_back(oper); });
}

void TF_ImportGraphDefOptionsAddReturnOutput(TF_ImportGraphDefOptions* options, const char* source,
                                             int index) {
  edit_options(options, [&] { options->return_outputs.push_back(given_source(source, index)); });
}

void TF_ImportGraphDefOptionsAddReturnOperation(TF_ImportGraphDefOptions* options,
                                                const char* source) {
  edit_options(options,
               [&] { options->return_operations.push_back(given_source(source, 0).first); });
}

int TF_ImportGraphDefOptionsNumReturnOutputs(const TF_ImportGraphDefOptions* options) {
  return options != nullptr ? static_cast<int>(options->return_outputs.size()) : 0;
}

int TF_ImportGraphDefOptionsNumReturnOperations(const TF_ImportGraphDefOptions* options) {
  return options != nullptr ? static_cast<int>(options->return_operations.size()) : 0;
}

void TF_ImportGraphDefResultsReturnOutputs(TF_ImportGraphDefResults* results, int* count,
                                           TF_Output** outputs) {
  give_array(results != nullptr ? &results->outputs : nullptr, count, outputs);
}

void TF_ImportGraphDefResultsReturnOperations(TF_ImportGraphDefResults* results, int* count,
                                              TF_Operation*** opers) {
  give_array(results != nullptr ? &results->operations : nullptr, count, opers);
}

void TF_ImportGraphDefResultsMissingUnusedInputMappings(TF_ImportGraphDefResults* results,
                                                        int* count, const char*** sources,
                                                        int** indices) {
  give_array(results != nullptr ? &results->missing_names : nullptr, count, sources);
  give_array(results != nullptr ? &results->missing_indices : nullptr, count, indices);
}

void TF_DeleteImportGraphDefResults(TF_ImportGraphDefResults* results) { delete results; }

void TF_GraphImportGraphDef(TF_Graph* graph, const TF_Buffer* graph_def,
                            const TF_ImportGraphDefOptions* options, TF_Status* status) {
  guarded(status, [&] { import_bytes(graph, graph_def, options); });
}

TF_ImportGraphDefResults* TF_GraphImportGraphDefWithResults(TF_Graph* graph,
                                                            const TF_Buffer* graph_def,
                                                            const TF_ImportGraphDefOptions* options,
                                                            TF_Status* status) {
  return guarded(status, [&] { return import_bytes(graph, graph_def, options).release(); });
}

void TF_GraphImportGraphDefWithReturnOutputs(TF_Graph* graph, const TF_Buffer* graph_def,
                                             const TF_ImportGraphDefOptions* options,
                                             TF_Output* outputs, int count, TF_Status* status) {
  guarded(status, [&] {
    const int wanted = TF_ImportGraphDefOptionsNumReturnOutputs(options);
    require(count == wanted, "the options ask for {} outputs, but the array is for {}", wanted,
            count);
    check_array(outputs, count, "the array for the outputs");
    write_array(import_bytes(graph, graph_def, options)->outputs, outputs, count);
  });
}

}  // extern "C"

// Whole models in TensorFlow's formats: MetaGraphs, which resume training, and SavedModels.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "suiro/graph_def.h"
#include "suiro/saver.h"

namespace suiro::io {
class SavedModelWriter;
}

#pragma GCC visibility push(default)

namespace suiro {

/// Lists of names of tensors or nodes, such as "train_op".
using Collections = std::map<std::string, std::vector<std::string>>;
/// A collection of bytes or numbers.
using CollectionValues =
    std::variant<std::vector<std::string>, std::vector<std::int64_t>, std::vector<float>>;

struct MetaGraph {
  ImportedGraph nodes;
  /// They are among the graph's global_variables() too.
  std::vector<Variable> variables = {};
  Collections collections = {};
  /// Nothing if there are no variables.
  std::optional<train::Saver> saver = {};
  /// The collections that list no nodes. Variables and the like are their messages' bytes.
  std::map<std::string, CollectionValues> values = {};
};

struct ExportOptions {
  /// Writes only what is in this name scope, with no such prefix, and no Saver. An input from
  /// outside is called "$unbound_inputs_<name>", which an import's input map must give.
  std::string scope = {};
  bool clear_devices = false;
  /// Leaves out the nodes of all other Savers.
  bool clear_extraneous_savers = false;
  bool strip_default_attrs = false;
  /// Further collections.
  std::map<std::string, CollectionValues> values = {};
};

/// Adds the graph in a ".meta" file, binary or text, to the default graph.
MetaGraph import_meta_graph(const std::string& path, const ImportOptions& options = {});
/// Writes the graph of `saver`, with its variables, as text if `path` ends in ".pbtxt".
void export_meta_graph(const std::string& path, const train::Saver& saver,
                       const Collections& collections = {}, const ExportOptions& options = {});

/// A way to call a model. A sparse "x" is "x/indices", "x/values" and "x/dense_shape".
struct Signature {
  std::map<std::string, Output> inputs;
  std::map<std::string, Output> outputs;
  std::string method = "tensorflow/serving/predict";
};

/// A SavedModel of TensorFlow 1 or 2, ready to run. Threads may share it.
///
///   Tensor y = SavedModel("half_plus_two").run({{"x", x}}).at("y");
class SavedModel {
 public:
  /// Builds a graph of its own, restores the variables and initialises the tables. Throws, naming
  /// the file, if one is missing or damaged, or if no graph has exactly these tags.
  explicit SavedModel(const std::string& folder, const std::set<std::string>& tags = {"serve"},
                      const SessionOptions& options = {});

  /// Gives all the signature's outputs. Throws kBadKey for an unknown signature or input.
  std::map<std::string, Tensor> run(const std::map<std::string, Tensor>& inputs,
                                    const std::string& signature = "serving_default");

  /// Their Outputs are valid while this lives.
  const std::map<std::string, Signature>& signatures() const { return signatures_; }
  Session& session() { return session_; }

 private:
  Session session_;
  std::map<std::string, Signature> signatures_;
};

/// One of a SavedModel's graphs.
struct SavedGraph {
  std::map<std::string, Signature> signatures = {};
  std::set<std::string> tags = {"serve"};
  /// Constant paths of files that the graph reads, such as vocabularies. The files are copied into
  /// the model, and `main_op` is fed the copies' paths.
  std::vector<Output> assets = {};
  /// Runs once the variables are restored, to fill tables for instance.
  Operation main_op = {};
  /// If absent, one is added for all the graph's variables.
  std::optional<train::Saver> saver = {};
  Collections collections = {};
  bool clear_devices = false;
  bool strip_default_attrs = false;
};

/// Writes a SavedModel of one or more graphs that share their variables.
class SavedModelBuilder {
 public:
  /// Throws kAlreadyExists unless `folder` is new or empty.
  explicit SavedModelBuilder(const std::string& folder);

  /// Adds the first graph, and saves its variables.
  void add_meta_graph_and_variables(Session& session, const SavedGraph& saved);
  /// Adds a later one. Out of that order, either throws kFailedPrecondition.
  void add_meta_graph(const Graph& graph, const SavedGraph& saved);
  /// Writes the main file, and gives its path. A folder that has that file is whole.
  std::string save(bool as_text = false) const;

 private:
  std::shared_ptr<io::SavedModelWriter> writer_;
};

/// Writes the session's graph and variables to `folder`, which must be new or empty.
void write_saved_model(const std::string& folder, Session& session,
                       const std::map<std::string, Signature>& signatures,
                       const std::set<std::string>& tags = {"serve"});

}  // namespace suiro

#pragma GCC visibility pop

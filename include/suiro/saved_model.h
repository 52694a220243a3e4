// Whole models in TensorFlow's formats: MetaGraphs, which resume training, and SavedModels.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "suiro/graph_def.h"
#include "suiro/saver.h"

#pragma GCC visibility push(default)

namespace suiro {

/// Lists of names of tensors or nodes, such as "train_op".
using Collections = std::map<std::string, std::vector<std::string>>;

struct MetaGraph {
  ImportedGraph nodes;
  /// They are among the graph's global_variables() too.
  std::vector<Variable> variables = {};
  Collections collections = {};
  /// Nothing if there are no variables.
  std::optional<train::Saver> saver = {};
};

/// Adds the graph in a ".meta" file, binary or text, to the default graph.
MetaGraph import_meta_graph(const std::string& path, const ImportOptions& options = {});
/// Writes the graph of `saver`, with its variables, as text if `path` ends in ".pbtxt".
void export_meta_graph(const std::string& path, const train::Saver& saver,
                       const Collections& collections = {});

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

/// Writes the session's graph and variables to `folder`, which must be new or empty.
void write_saved_model(const std::string& folder, Session& session,
                       const std::map<std::string, Signature>& signatures,
                       const std::set<std::string>& tags = {"serve"});

}  // namespace suiro

#pragma GCC visibility pop

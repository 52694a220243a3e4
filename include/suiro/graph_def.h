// Graphs in TensorFlow's GraphDef format.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "suiro/graph.h"
#include "suiro/session.h"

namespace suiro {

namespace proto {
class GraphDef;
}

#pragma GCC visibility push(default)

/// The description of a graph, as a file holds it. It never changes, and copies share it.
class GraphDef {
 public:
  /// Describes the nodes that `graph` has now, and with `add_shapes` their static shapes.
  explicit GraphDef(const Graph& graph, bool add_shapes = false);

  /// From a binary or text file. Throws kDataLoss, with the cause, if it holds something else.
  static GraphDef read(const std::string& path);
  static GraphDef from_bytes(std::string_view bytes);

  /// As text if `path` ends in ".pbtxt". The file is replaced in one step.
  void write(const std::string& path) const;
  std::string to_bytes() const;
  std::string to_text() const;

  /// Just the nodes named in `outputs`, and those that they need.
  GraphDef extract(const std::vector<std::string>& outputs) const;

  /// For the library's own use.
  explicit GraphDef(std::shared_ptr<const proto::GraphDef> message);
  const proto::GraphDef& message() const { return *message_; }

 private:
  std::shared_ptr<const proto::GraphDef> message_;
};

struct ImportOptions {
  /// A name scope for the new nodes. Without one they keep their names, unless those are taken.
  std::string scope = {};
  /// Tensors of the file, such as "x:0", each with the Output that its users get in its place.
  std::vector<std::pair<std::string, Output>> input_map = {};
  bool clear_devices = false;
};

/// Imported nodes, by their names in the file. Both throw kBadKey for a name that it lacks. It is
/// valid while the graph lives.
class ImportedGraph {
 public:
  /// For "node:1", or for "node", which means "node:0". Follows the input map.
  Output output(std::string_view name) const;
  Operation operation(std::string_view name) const;

  /// For the library's own use.
  struct Table;
  explicit ImportedGraph(std::shared_ptr<const Table> table) : table_(std::move(table)) {}

 private:
  std::shared_ptr<const Table> table_;
};

/// Adds the nodes of `graph_def` to the default graph, with calls of its functions inlined. An op
/// that suiro lacks is kept, and fails only the runs that need it. Throws kBadValue for a graph
/// that is not well formed.
ImportedGraph import_graph_def(const GraphDef& graph_def, const ImportOptions& options = {});

/// The part of the session's graph that `outputs` need, with each variable replaced by a constant
/// that holds its value.
GraphDef freeze(Session& session, const std::vector<Output>& outputs);

#pragma GCC visibility pop

}  // namespace suiro

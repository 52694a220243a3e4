// Writing MetaGraphs, for both languages. Messages cross to the bindings as bytes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "suiro/saved_model.h"

namespace suiro {

namespace proto {
class MetaGraphDef;
}

namespace io {

/// The name of a node or a tensor.
struct NodeName {
  std::string name;
};
/// A google.protobuf.Any.
struct PackedMessage {
  std::string type_url;
  std::string value;
};
using CollectionItem = std::variant<NodeName, std::string, std::int64_t, float, PackedMessage>;

/// What a MetaGraph holds besides a graph's nodes.
struct MetaGraphParts {
  std::map<std::string, std::vector<CollectionItem>> collections = {};
  /// Leaves out the conds and loops, unless `collections` has their keys.
  bool only_these_collections = false;
  /// The bytes of messages, to use in place of the graph's own.
  std::optional<std::string> meta_info_def = {};
  std::optional<std::string> graph_def = {};
  std::optional<std::string> saver_def = {};
};

/// A VariableDef whose names are within `scope`; nothing if the variable is outside it.
std::optional<std::string> variable_bytes(const Variable& variable, const std::string& scope);

/// For a graph that C++ built: lists its variables too, and `saver` unless that is null.
void write_whole_meta_graph(const Graph& graph, const train::Saver* saver,
                            const Collections& collections, const ExportOptions& options,
                            proto::MetaGraphDef& meta);

struct WrittenMetaGraph {
  std::string bytes;
  /// The keys of the collections that mix kinds of item.
  std::vector<std::string> left_out;
};
WrittenMetaGraph meta_graph_bytes(const Graph& graph, const MetaGraphParts& parts,
                                  const ExportOptions& options);

}  // namespace io
}  // namespace suiro

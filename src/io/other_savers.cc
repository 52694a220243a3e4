#include "io/other_savers.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/function_ref.h"
#include "formats/proto/graph.pb.h"

namespace suiro::io {
namespace {

class SaverFinder {
 public:
  using Names = std::vector<std::string_view>;
  using NameSet = std::set<std::string_view>;

  explicit SaverFinder(const proto::GraphDef& graph) {
    for (const proto::NodeDef& node : graph.node()) {
      nodes_[node.name()].type = node.op();
      for (const std::string& input : node.input()) {
        nodes_[node.name()].inputs.push_back(node_of(input));
        nodes_[node_of(input)].users.push_back(node.name());
      }
    }
  }

  std::set<std::string> unneeded(const std::vector<std::string>& needed) const {
    NameSet savers;
    for (const auto& [name, node] : nodes_) {
      if (node.type == "SaveV2" || node.type == "SaveSlices") savers.merge(nodes_of_saver(name));
    }
    NameSet kept;
    for (const auto& entry : nodes_) {
      if (!savers.contains(entry.first)) kept.insert(entry.first);
    }
    for (const std::string& name : needed) {
      if (nodes_.contains(node_of(name))) kept.insert(node_of(name));
    }
    kept = reached(kept, &Edges::inputs, [](auto /*from*/, auto /*to*/) { return true; });
    std::erase_if(savers, [&](std::string_view name) { return kept.contains(name); });
    return {savers.begin(), savers.end()};
  }

 private:
  struct Edges {
    std::string_view type;
    Names inputs;
    Names users;
  };

  static std::string_view node_of(std::string_view input) {
    if (input.starts_with('^')) input.remove_prefix(1);
    return input.substr(0, input.find(':'));
  }

  /// With its final slash.
  static std::string_view scope_of(std::string_view name) {
    return name.substr(0, name.rfind('/') + 1);
  }

  /// Whether a Saver adds such nodes, to compute the inputs of its save and restore ops.
  static bool is_plumbing(std::string_view type) {
    constexpr std::array<std::string_view, 9> kTypes = {
        "Const",          "Identity", "LookupTableExportV2", "PlaceholderWithDefault",
        "ReadVariableOp", "Shape",    "ShardedFilename",     "StringJoin",
        "VariableShape"};
    return std::ranges::find(kTypes, type) != kTypes.end();
  }

  NameSet reached(NameSet found, Names Edges::*neighbours,
                  FunctionRef<bool(std::string_view from, std::string_view to)> follows) const {
    Names pending(found.begin(), found.end());
    while (!pending.empty()) {
      const std::string_view from = pending.back();
      pending.pop_back();
      for (const std::string_view to : nodes_.at(from).*neighbours) {
        if (follows(from, to) && found.insert(to).second) pending.push_back(to);
      }
    }
    return found;
  }

  /// Whatever in its scope depends on the file's name, and the plumbing that feeds that.
  NameSet nodes_of_saver(std::string_view save) const {
    const std::string_view scope = scope_of(save);
    if (scope.empty()) return {};
    const NameSet filename = reached({save}, &Edges::inputs, [&](auto from, auto to) {
      return to == nodes_.at(from).inputs[0] && to.starts_with(scope);
    });
    if (filename.size() == 1) return {};
    const NameSet users = reached(filename, &Edges::users,
                                  [&](auto /*from*/, auto to) { return to.starts_with(scope); });
    return reached(users, &Edges::inputs, [&](std::string_view from, std::string_view to) {
      const std::string_view own = scope_of(to);
      return to.starts_with(scope) && is_plumbing(nodes_.at(to).type) &&
             (own == scope || own.substr(0, own.size() - 1) == from);
    });
  }

  std::unordered_map<std::string_view, Edges> nodes_;
};

}  // namespace

std::set<std::string> nodes_of_other_savers(const proto::GraphDef& graph,
                                            const std::vector<std::string>& needed) {
  return SaverFinder(graph).unneeded(needed);
}

}  // namespace suiro::io

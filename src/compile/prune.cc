#include "compile/prune.h"

#include <algorithm>
#include <map>

#include "core/fail.h"
#include "graph/unsupported.h"

namespace suiro {
namespace {

using detail::Node;

constexpr int kOnPath = -2;
constexpr int kMaxNamed = 8;

std::int64_t key_of(Output output) {
  return static_cast<std::int64_t>(output.op().id()) << 32 | output.index();
}

}  // namespace

Subgraph::Subgraph(std::span<const Fetch> fetches, std::span<const Output> feeds) {
  for (const Output feed : feeds) {
    if (!feeds_.emplace(key_of(feed), static_cast<int>(feeds_.size())).second) {
      fail("{}: it is fed twice", describe(feed.op().node()));
    }
  }
  std::vector<Node*> roots;
  for (const Fetch& fetch : fetches) {
    if (fetch.index() < 0 || feed_index({fetch.op(), fetch.index()}) < 0) {
      roots.push_back(&fetch.op().node());
    }
  }
  while (!roots.empty()) {
    Node& root = *roots.back();
    roots.pop_back();
    add_with_dependencies(root, roots);
  }
  require_ops_supported();
  require_placeholders_fed();
}

int Subgraph::index_of(const Node& node) const {
  const auto found = indices_.find(&node);
  return found == indices_.end() ? -1 : found->second;
}

int Subgraph::feed_index(Output output) const {
  if (feeds_.empty()) return -1;
  const auto found = feeds_.find(key_of(output));
  return found == feeds_.end() ? -1 : found->second;
}

void Subgraph::add_with_dependencies(Node& root, std::vector<Node*>& roots) {
  struct Visit {
    Node* node;
    bool is_expanded;
  };
  std::vector<Visit> stack = {{&root, false}};
  while (!stack.empty()) {
    const Visit visit = stack.back();
    stack.pop_back();
    Node& node = *visit.node;
    if (visit.is_expanded) {
      indices_[&node] = static_cast<int>(nodes_.size());
      nodes_.push_back(&node);
      node.is_planned = true;
      continue;
    }
    const auto [entry, is_new] = indices_.emplace(&node, kOnPath);
    require(is_new || entry->second != kOnPath, "'{}' depends on itself", node.name);
    if (!is_new) continue;
    stack.push_back({&node, true});
    for_each_dependency(node, [&](Node& dependency) { stack.push_back({&dependency, false}); });
    for (const Output input : node.inputs) {
      if (is_back_edge(input)) roots.push_back(&input.op().node());
    }
  }
}

void Subgraph::require_ops_supported() const {
  std::map<std::string, std::vector<const Node*>> lacking;
  for (const Node* node : nodes_) {
    if (node->op->kernel_function != nullptr) continue;
    if (const auto* unsupported = node->op->trait<Unsupported>()) {
      const std::string& detail = unsupported->detail;
      lacking[node->op->type + (detail.empty() ? "" : " with " + detail)].push_back(node);
    }
  }
  if (lacking.empty()) return;
  std::string message = "This run needs ops that suiro cannot run:";
  for (const auto& [what, nodes] : lacking) {
    message += fmt::format("\n  {} ('{}'{})", what, nodes.front()->name,
                           nodes.size() > 1 ? fmt::format(" and {} more", nodes.size() - 1) : "");
  }
  message += "\nFeed their outputs, or fetch tensors that do not depend on them.";
  throw Error(Code::kUnimplemented, message, lacking.begin()->second.front()->name);
}

void Subgraph::require_placeholders_fed() const {
  std::vector<Node*> unfed;
  for (Node* node : nodes_) {
    if (node->op->role == Role::kPlaceholder && feed_index({Operation(node), 0}) < 0) {
      unfed.push_back(node);
    }
  }
  if (unfed.empty()) return;
  std::sort(unfed.begin(), unfed.end(), [](Node* a, Node* b) { return a->id < b->id; });
  std::string message;
  for (int i = 0; i < std::ssize(unfed); ++i) {
    const Node& node = *unfed[i];
    const std::string where = detail::describe(node.location);
    if (i >= kMaxNamed) {
      message += fmt::format("{} '{}'", i == kMaxNamed ? "\nand for" : ",", node.name);
      continue;
    }
    message += fmt::format(
        "{}You must feed a value for placeholder tensor '{}'{} with dtype {} and shape {}",
        i == 0 ? "" : "\n", node.name, where.empty() ? "" : " (" + where + ")",
        node.outputs[0].dtype, node.outputs[0].shape);
  }
  throw Error(Code::kInvalidArgument, message + "; add it to the feeds of this run",
              unfed.front()->name);
}

}  // namespace suiro

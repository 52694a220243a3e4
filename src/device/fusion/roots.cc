#include "device/fusion/roots.h"

#include <algorithm>

namespace suiro::device {
namespace {

constexpr int kMaxWeight = 64;
constexpr int kMaxArithmeticScalars = 8;
constexpr int kMaxArithmeticDepth = 40;
constexpr double kMaxLightRepeats = 4;
constexpr std::int64_t kLibraryAlignment = 16;

bool is_expression(const Node& node) {
  return node.kind == NodeKind::kMap || node.kind == NodeKind::kView ||
         node.kind == NodeKind::kGather;
}

bool is_leaf(const Node& node) {
  return node.kind == NodeKind::kLiteral || node.kind == NodeKind::kScalar ||
         node.kind == NodeKind::kIota;
}

class RootChooser {
 public:
  explicit RootChooser(const Computation& computation)
      : computation_(computation),
        usages_(computation.nodes.size()),
        demands_(usages_.size()),
        overwriters_(usages_.size(), kNone) {
    find_arithmetic();
    for (auto id = static_cast<NodeId>(usages_.size()) - 1; id >= 0; --id) visit(id);
    bound_weights();
  }

  std::vector<Usage> take() { return std::move(usages_); }

 private:
  void find_arithmetic() {
    std::vector<std::vector<NodeId>> scalars(usages_.size());
    std::vector<int> depths(usages_.size());
    for (NodeId id = 0; id < std::ssize(usages_); ++id) {
      const Node& node = computation_[id];
      if (node.kind == NodeKind::kScatter && node.buffer != kNone)
        overwriters_[node.operands[0]] = id;
      const auto is_arithmetic = [&](NodeId operand) { return usages_[operand].is_arithmetic; };
      if (!(is_leaf(node) || is_expression(node)) ||
          !std::ranges::all_of(node.operands, is_arithmetic)) {
        continue;
      }
      std::vector<NodeId>& own = scalars[id];
      if (node.kind == NodeKind::kScalar) own = {id};
      for (const NodeId operand : node.operands) {
        own.insert(own.end(), scalars[operand].begin(), scalars[operand].end());
        depths[id] = std::max(depths[id], depths[operand] + 1);
      }
      std::ranges::sort(own);
      own.erase(std::unique(own.begin(), own.end()), own.end());
      usages_[id].is_arithmetic =
          std::ssize(own) <= kMaxArithmeticScalars && depths[id] <= kMaxArithmeticDepth;
      usages_[id].weight = 1 + static_cast<int>(own.size());
    }
  }

  NodeId source_of(NodeId id) const {
    while (computation_[id].kind == NodeKind::kView) id = computation_[id].operands[0];
    return id;
  }

  /// Whether computing it again reads no more memory than loading it would.
  bool is_worth_repeating(NodeId id) const {
    const Node& node = computation_[id];
    if (node.kind == NodeKind::kView || usages_[id].is_arithmetic) return true;
    if (node.kind == NodeKind::kGather) return usages_[node.operands[1]].is_arithmetic;
    const auto is_large = [&](NodeId operand) {
      return !usages_[operand].is_arithmetic && computation_[source_of(operand)].size >= node.size;
    };
    return node.is_light && demands_[id] <= kMaxLightRepeats * static_cast<double>(node.size) &&
           std::ranges::count_if(node.operands, is_large) == 1;
  }

  /// Whether it reads a variable that is updated in place before its last reader runs.
  bool would_come_too_late(NodeId id) const {
    return std::ranges::any_of(computation_[id].operands, [&](NodeId operand) {
      const NodeId overwriter = overwriters_[source_of(operand)];
      return overwriter > id && overwriter <= usages_[id].last_reader;
    });
  }

  bool must_be_root(NodeId id) const {
    const Node& node = computation_[id];
    if (!is_expression(node)) return !is_leaf(node);
    const bool is_repeated = demands_[id] > 1.001 * static_cast<double>(node.size);
    return (is_repeated && !is_worth_repeating(id)) ||
           (node.kind != NodeKind::kView && would_come_too_late(id));
  }

  void read(NodeId id, NodeId reader, double count) {
    usages_[id].is_live = true;
    usages_[id].last_reader = std::max(usages_[id].last_reader, reader);
    demands_[id] += count;
  }

  void require_stored(NodeId id, NodeId reader) {
    read(id, reader, 0);
    usages_[id].is_root = true;
  }

  void visit(NodeId id) {
    const Node& node = computation_[id];
    Usage& usage = usages_[id];
    const bool leaves = node.kind == NodeKind::kStore &&
                        computation_.buffers[node.buffer].kind != Buffer::Kind::kScratch;
    usage.is_live = usage.is_live || leaves || node.kind == NodeKind::kCheck;
    if (!usage.is_live) return;
    usage.is_root = usage.is_root || must_be_root(id);
    const NodeId reader = usage.is_root ? id : usage.last_reader;
    const double count = usage.is_root ? static_cast<double>(node.size) : demands_[id];

    if (is_library_call(node)) {
      for (const NodeId operand : node.operands) {
        require_stored(library_operand(computation_, operand).node, id);
      }
    } else if (node.kind == NodeKind::kScatter) {
      require_stored(node.operands[0], id);
      require_stored(node.operands[1], id);
      read(node.operands[2], id, static_cast<double>(node.domain.size()));
    } else if (node.kind == NodeKind::kReduce) {
      read(node.operands[0], id, static_cast<double>(node.domain.size()));
    } else if (leaves && computation_.buffers[node.buffer].kind == Buffer::Kind::kVariable &&
               !usages_[node.operands[0]].is_arithmetic) {
      // Every new value is then computed before any variable changes.
      require_stored(node.operands[0], id);
    } else {
      read_operands(node, reader, count);
    }
  }

  void read_operands(const Node& node, NodeId reader, double count) {
    for (auto operand = node.operands.begin(); operand != node.operands.end(); ++operand) {
      const bool is_source = node.kind == NodeKind::kGather && operand == node.operands.begin();
      if (is_source && node.is_light) {
        const auto source_size = static_cast<double>(computation_[*operand].size);
        read(*operand, reader, count * source_size / static_cast<double>(node.size));
      } else if (node.kind != NodeKind::kMap ||
                 std::find(node.operands.begin(), operand, *operand) == operand) {
        read(*operand, reader, count);
      }
    }
  }

  bool is_loaded(NodeId id) const { return usages_[id].is_root && !usages_[id].is_arithmetic; }

  void bound_weights() {
    for (NodeId id = 0; id < std::ssize(usages_); ++id) {
      Usage& usage = usages_[id];
      if (!usage.is_live || usage.is_arithmetic) continue;
      usage.weight = 1;
      for (const NodeId operand : computation_[id].operands) {
        usage.weight += is_loaded(operand) ? 1 : usages_[operand].weight;
      }
      if (usage.weight > kMaxWeight && computation_[id].kind != NodeKind::kView)
        usage.is_root = true;
    }
  }

  const Computation& computation_;
  std::vector<Usage> usages_;
  /// How many of a node's elements its readers compute, if it is no root.
  std::vector<double> demands_;
  /// The scatter that would like to update a node in place.
  std::vector<NodeId> overwriters_;
};

}  // namespace

std::vector<Usage> choose_roots(const Computation& computation) {
  return RootChooser(computation).take();
}

StoredArray library_operand(const Computation& computation, NodeId id) {
  const Node& node = computation[id];
  const auto offset = node.layout.offset * static_cast<std::int64_t>(size_of(node.dtype));
  const bool is_run = node.kind == NodeKind::kView && node.layout.is_contiguous();
  return is_run && offset % kLibraryAlignment == 0 ? StoredArray{node.operands[0], offset}
                                                   : StoredArray{id, 0};
}

}  // namespace suiro::device

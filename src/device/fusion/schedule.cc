// A group stays open, and grows, until something outside it needs one of its results.
#include "device/fusion/schedule.h"

#include <algorithm>
#include <set>

#include "core/memory.h"

namespace suiro::device {
namespace {

constexpr int kMaxGroupWeight = 300;
/// How many groups back a fold or a store may go, to share another's pass over memory.
constexpr int kMaxHoist = 12;

/// How an expression reads a root.
struct Read {
  enum class Kind : std::uint8_t { kInPlace, kByRow, kAnywhere };

  NodeId node;
  Kind kind;
  /// For kByRow, the domain over which each element is spread.
  Domain domain = {};
};

/// The domain whose rows `layout` repeats along its middle axis, if it does just that.
std::optional<Domain> spread_domain(const Layout& layout, std::int64_t rows) {
  Domain domain;
  auto axis = layout.axes.begin();
  const auto take = [&](std::int64_t stride) {
    return axis != layout.axes.end() && axis->stride == stride ? (axis++)->size : 1;
  };
  domain.inner = take(1);
  domain.length = take(0);
  domain.outer = take(domain.inner);
  const bool fits = axis == layout.axes.end() && domain.length > 1 && domain.rows() == rows;
  return fits ? std::optional(domain) : std::nullopt;
}

class Scheduler {
 public:
  explicit Scheduler(Computation& computation)
      : computation_(computation),
        result_{choose_roots(computation), computation.buffers,
                std::vector<BufferId>(computation.nodes.size(), kNone)},
        group_of_(computation.nodes.size(), kNone) {
    for (NodeId id = 0, count = std::ssize(computation.nodes); id < count; ++id) {
      if (result_.usages[id].is_live && result_.usages[id].is_root) visit(id);
    }
    close_if([](const Draft&) { return true; });
    for (const int index : order_) result_.groups.push_back(finished(drafts_[index]));
  }

  Schedule take() { return std::move(result_); }

 private:
  struct Draft {
    Group group;
    int weight = 0;
    bool has_check = false;
    /// Its place in the order, once it is closed.
    int place = kNone;
    /// The buffers that some member reads at another place than its own.
    std::vector<BufferId> read_elsewhere;
  };

  void visit(NodeId id) {
    const Node& node = computation_[id];
    if (node.kind == NodeKind::kLoad || node.kind == NodeKind::kJoin) {
      for (const NodeId part : node.operands) close(group_of_[part]);
      result_.buffer_of[id] = node.buffer;
    } else if (is_library_call(node)) {
      add_call(id);
    } else if (node.kind == NodeKind::kScatter) {
      add_scatter(id);
    } else if (node.kind == NodeKind::kStore &&
               result_.buffers[node.buffer].kind == Buffer::Kind::kVariable) {
      add_variable_store(id);
    } else if (!join_closed_group(id)) {
      fuse(id);
    }
  }

  void find_reads(const Read& way, std::vector<Read>& reads, bool is_top) const {
    const Node& node = computation_[way.node];
    const Usage& usage = result_.usages[way.node];
    if (usage.is_arithmetic) return;
    if (usage.is_root && !is_top) return reads.push_back(way);
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      Read next{node.operands[i], way.kind, way.domain};
      if (node.kind == NodeKind::kView) {
        const auto domain = spread_domain(node.layout, computation_[next.node].size);
        const bool is_by_row = domain && way.kind == Read::Kind::kInPlace;
        next.kind = is_by_row ? Read::Kind::kByRow : Read::Kind::kAnywhere;
        next.domain = domain.value_or(Domain{});
      } else if (node.kind == NodeKind::kGather && i == 0) {
        next.kind = Read::Kind::kAnywhere;
      }
      find_reads(next, reads, false);
    }
  }

  std::vector<Read> reads_of(NodeId id, bool is_top = true) const {
    std::vector<Read> reads;
    find_reads({id, Read::Kind::kInPlace}, reads, is_top);
    return reads;
  }

  bool is_open(int index) const { return open_.contains(index); }

  void close(int index) {
    if (open_.erase(index) == 0) return;
    drafts_[index].place = static_cast<int>(order_.size());
    order_.push_back(index);
  }

  template <class Test>
  void close_if(const Test& test) {
    for (const int index : std::vector(open_.begin(), open_.end())) {
      if (test(drafts_[index])) close(index);
    }
  }

  static bool reads_buffer(const Draft& draft, BufferId buffer) {
    return std::ranges::count(draft.group.reads, buffer) > 0;
  }

  BufferId new_buffer(NodeId id) {
    const Node& node = computation_[id];
    const std::int64_t bytes = checked_product(node.size, std::int64_t(size_of(node.dtype)));
    result_.buffers.push_back({Buffer::Kind::kScratch, bytes, node.origin});
    return static_cast<BufferId>(result_.buffers.size()) - 1;
  }

  /// The buffer of a root, for a reader outside its group.
  BufferId stored(NodeId id) {
    close(group_of_[id]);
    if (result_.buffer_of[id] == kNone) result_.buffer_of[id] = new_buffer(id);
    return result_.buffer_of[id];
  }

  int open_group(std::int64_t size) {
    drafts_.push_back({{size}});
    const int index = static_cast<int>(drafts_.size()) - 1;
    open_.insert(index);
    return index;
  }

  void add_member(int index, NodeId id, const std::vector<Read>& reads) {
    for (const Read& read : reads) {
      if (group_of_[read.node] == index) continue;
      const BufferId buffer = stored(read.node);
      drafts_[index].group.reads.push_back(buffer);
      if (read.kind != Read::Kind::kInPlace) drafts_[index].read_elsewhere.push_back(buffer);
    }
    Draft& draft = drafts_[index];
    draft.group.members.push_back(id);
    draft.weight += result_.usages[id].weight + 2;
    draft.has_check = draft.has_check || computation_[id].kind == NodeKind::kCheck;
    group_of_[id] = index;
  }

  void merge(int from, int into) {
    const Draft source = std::move(drafts_[from]);
    Draft& target = drafts_[into];
    const auto append = [](auto& to, const auto& more) {
      to.insert(to.end(), more.begin(), more.end());
    };
    append(target.group.members, source.group.members);
    append(target.group.reads, source.group.reads);
    append(target.read_elsewhere, source.read_elsewhere);
    target.weight += source.weight;
    target.has_check = target.has_check || source.has_check;
    for (const NodeId member : source.group.members) group_of_[member] = into;
    open_.erase(from);
  }

  bool can_join(int index, const std::vector<Read>& reads,
                const std::optional<Domain>& domain) const {
    const std::optional<Domain>& own = drafts_[index].group.domain;
    return (!own || own == domain) && std::ranges::all_of(reads, [&](const Read& read) {
             return group_of_[read.node] != index || read.kind == Read::Kind::kInPlace ||
                    (read.kind == Read::Kind::kByRow && read.domain == domain);
           });
  }

  /// The open groups that compute what `reads` read, or that fold the same arrays over `domain`.
  std::set<int> neighbours(const std::vector<Read>& reads,
                           const std::optional<Domain>& domain) const {
    std::set<int> found;
    for (const Read& read : reads) {
      if (is_open(group_of_[read.node])) found.insert(group_of_[read.node]);
      if (!domain || read.kind != Read::Kind::kInPlace) continue;
      for (const int index : open_) {
        const Draft& draft = drafts_[index];
        if (draft.group.domain == domain && reads_buffer(draft, result_.buffer_of[read.node])) {
          found.insert(index);
        }
      }
    }
    return found;
  }

  void fuse(NodeId id) {
    const Node& node = computation_[id];
    const std::vector<Read> reads = reads_of(id);
    std::optional<Domain> domain;
    if (node.kind == NodeKind::kReduce) domain = node.domain;
    std::set<int> candidates = neighbours(reads, domain);
    // The parts of a join often read the same elements.
    if (const NodeId before = last_store_;
        node.kind == NodeKind::kStore && before != kNone &&
        computation_[before].buffer == node.buffer && computation_[before].size == node.size &&
        is_open(group_of_[before]) && !drafts_[group_of_[before]].group.domain) {
      candidates.insert(group_of_[before]);
    }
    if (node.kind == NodeKind::kStore) last_store_ = id;
    const auto fits = [&](int weight, int index) {
      return weight + drafts_[index].weight + result_.usages[id].weight <= kMaxGroupWeight;
    };
    for (const int index : candidates) {
      const std::optional<Domain>& own = drafts_[index].group.domain;
      if (!domain && own && fits(0, index) && can_join(index, reads, own)) domain = own;
    }
    const int joined = open_group(domain ? domain->size() : node.size);
    for (const int index : candidates) {
      if (fits(drafts_[joined].weight, index) && can_join(index, reads, domain))
        merge(index, joined);
    }
    drafts_[joined].group.domain = domain;
    add_member(joined, id, reads);
  }

  /// The place in the order after which a root is there to be read; past the end if it is open.
  int ready_after(NodeId id) const {
    const Node& node = computation_[id];
    if (node.kind == NodeKind::kLoad) return kNone;
    if (node.kind != NodeKind::kJoin) {
      return is_open(group_of_[id]) ? static_cast<int>(order_.size())
                                    : drafts_[group_of_[id]].place;
    }
    int place = kNone;
    for (const NodeId part : node.operands) place = std::max(place, ready_after(part));
    return place;
  }

  bool can_join_closed(int index, NodeId id, const std::vector<Read>& reads) const {
    const Draft& draft = drafts_[index];
    const Node& node = computation_[id];
    const Node& first = computation_[draft.group.members[0]];
    const bool is_fold = node.kind == NodeKind::kReduce;
    if (is_library_call(first) || first.kind == NodeKind::kScatter ||
        draft.weight + result_.usages[id].weight > kMaxGroupWeight ||
        (is_fold && draft.group.domain != node.domain)) {
      return false;
    }
    bool shares_pass = false;
    for (const Read& read : reads) {
      const bool is_member = group_of_[read.node] == index;
      const bool is_in_place = read.kind == Read::Kind::kInPlace;
      if (is_member ? !is_in_place : ready_after(read.node) >= draft.place) return false;
      shares_pass = shares_pass || is_member ||
                    (is_fold && is_in_place && reads_buffer(draft, result_.buffer_of[read.node]));
    }
    return shares_pass;
  }

  /// Lets a group that is closed also store or fold what it has at hand.
  bool join_closed_group(NodeId id) {
    const Node& node = computation_[id];
    if (node.kind != NodeKind::kStore && node.kind != NodeKind::kReduce) return false;
    const std::vector<Read> reads = reads_of(id);
    std::vector<int> candidates(
        order_.rbegin(), order_.rbegin() + std::min<std::ptrdiff_t>(kMaxHoist, std::ssize(order_)));
    // A plain copy goes back any distance, which saves storing its source.
    const int source = node.kind == NodeKind::kStore ? group_of_[node.operands[0]] : kNone;
    if (source != kNone && !is_open(source)) candidates.push_back(source);
    const auto found = std::ranges::find_if(
        candidates, [&](int index) { return can_join_closed(index, id, reads); });
    if (found != candidates.end()) add_member(*found, id, reads);
    return found != candidates.end();
  }

  void add_variable_store(NodeId id) {
    const BufferId variable = computation_[id].buffer;
    const NodeId value = computation_[id].operands[0];
    if (result_.buffer_of[value] == variable) return;
    int index = group_of_[value];
    close_if([](const Draft& draft) { return draft.has_check; });
    if (!is_open(index) || drafts_[index].group.domain || drafts_[index].weight > kMaxGroupWeight ||
        std::ranges::count(drafts_[index].read_elsewhere, variable) > 0) {
      index = open_group(computation_[id].size);
    }
    const Draft* own = &drafts_[index];
    close_if([&](const Draft& draft) { return &draft != own && reads_buffer(draft, variable); });
    add_member(index, id, reads_of(id));
    drafts_[index].group.reads.push_back(Computation::kFailures);
  }

  void add_call(NodeId id) {
    // Whatever is open would keep its inputs alive.
    close_if([](const Draft&) { return true; });
    std::vector<Read> reads;
    for (const NodeId operand : computation_[id].operands) {
      reads.push_back({library_operand(computation_, operand).node, Read::Kind::kAnywhere});
    }
    add_member(open_group(computation_[id].size), id, reads);
    stored(id);
  }

  /// A new buffer with the elements of a root.
  BufferId copy_of(NodeId id) {
    Node copy{NodeKind::kStore, computation_[id].dtype, computation_[id].size, {id}};
    copy.layout.wrap(copy.size, 1);
    copy.buffer = new_buffer(id);
    const NodeId added = computation_.add(std::move(copy));
    result_.usages.push_back({.is_live = true, .is_root = true});
    result_.buffer_of.push_back(kNone);
    group_of_.push_back(kNone);
    fuse(added);
    close(group_of_[added]);
    return computation_[added].buffer;
  }

  void add_scatter(NodeId id) {
    const Node node = computation_[id];
    const NodeId base = node.operands[0];
    std::vector<Read> reads = reads_of(node.operands[2], false);
    reads.push_back({node.operands[1], Read::Kind::kAnywhere});
    const BufferId held = stored(base);
    const bool is_own = held == node.buffer || result_.buffers[held].kind == Buffer::Kind::kScratch;
    const bool is_spent =
        result_.usages[base].last_reader == id &&
        std::ranges::none_of(reads, [&](const Read& read) { return read.node == base; });
    const BufferId target = is_own && is_spent ? held : copy_of(base);
    const bool is_variable = target == node.buffer;
    close_if([&](const Draft& draft) {
      return reads_buffer(draft, target) || (is_variable && draft.has_check);
    });

    const int index = open_group(node.domain.size());
    result_.usages[id].weight = 0;
    add_member(index, id, reads);
    drafts_[index].group.reads.push_back(target);
    if (is_variable) drafts_[index].group.reads.push_back(Computation::kFailures);
    result_.buffer_of[id] = target;
    close(index);
  }

  Group finished(Draft& draft) const {
    Group& group = draft.group;
    std::ranges::sort(group.members);
    for (const NodeId id : group.members) {
      const Node& node = computation_[id];
      const BufferId written = node.kind == NodeKind::kStore   ? node.buffer
                               : node.kind == NodeKind::kCheck ? Computation::kFailures
                                                               : result_.buffer_of[id];
      if (written != kNone) group.writes.push_back(written);
    }
    return std::move(group);
  }

  Computation& computation_;
  Schedule result_;
  std::vector<Draft> drafts_;
  std::vector<int> group_of_;
  NodeId last_store_ = kNone;
  std::set<int> open_;
  /// The closed drafts.
  std::vector<int> order_;
};

}  // namespace

Schedule schedule(Computation& computation) { return Scheduler(computation).take(); }

}  // namespace suiro::device

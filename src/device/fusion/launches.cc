#include "device/fusion/launches.h"

#include <algorithm>
#include <map>

namespace suiro::device {
namespace {

/// A smaller sweep leaves most of a card idle, so it shares a launch.
constexpr std::int64_t kMaxSharedBlocks = 2048;
constexpr std::size_t kMaxSweeps = 16;
/// How far back a sweep looks for a launch to share.
constexpr int kMaxLookBack = 8;
constexpr std::int64_t kArenaAlignment = 256;

std::int64_t aligned(std::int64_t bytes) {
  return (bytes + kArenaAlignment - 1) / kArenaAlignment * kArenaAlignment;
}

class Packer {
 public:
  Packer(const Computation& computation, Schedule& schedule)
      : computation_(computation),
        schedule_(schedule),
        last_reads_(schedule.buffers.size(), kNone),
        last_writes_(last_reads_) {
    for (const Group& group : schedule.groups) {
      const int at = is_library_call(computation[group.members[0]]) ? add_call(group.members[0])
                                                                    : add_sweep(group);
      for (const BufferId id : group.reads) last_reads_[id] = std::max(last_reads_[id], at);
      for (const BufferId id : group.writes) last_writes_[id] = std::max(last_writes_[id], at);
    }
  }

  std::vector<Launch> take() {
    std::vector<Launch> launches;
    for (Pack& pack : packs_) {
      if (!pack.sweeps.empty()) pack.launch.kernel = write_kernel(pack.sweeps);
      launches.push_back(std::move(pack.launch));
    }
    return launches;
  }

 private:
  struct Pack {
    Launch launch;
    std::vector<Sweep> sweeps;
    std::size_t words = 0;
    bool is_shared = false;
  };

  int add_call(NodeId id) {
    const Node& node = computation_[id];
    std::vector<Word>& words = packs_.emplace_back(Pack{{id}}).launch.kernel.words;
    for (const NodeId operand : node.operands) {
      const StoredArray array = library_operand(computation_, operand);
      words.push_back({schedule_.buffer_of[array.node], static_cast<std::uint64_t>(array.offset)});
    }
    words.push_back({schedule_.buffer_of[id]});
    if (node.kind == NodeKind::kConvolution) {
      const std::size_t bytes = computation_.convolutions[node.call].plan->workspace_bytes();
      words.push_back({static_cast<BufferId>(schedule_.buffers.size())});
      schedule_.buffers.push_back({Buffer::Kind::kScratch, std::int64_t(bytes) + 1, node.origin});
    }
    return static_cast<int>(packs_.size()) - 1;
  }

  /// Writes to one buffer are to separate parts of it, unless the writer reads it too.
  int earliest_place(const Group& group) const {
    int after = kNone;
    for (const BufferId id : group.reads) after = std::max(after, last_writes_[id]);
    for (const BufferId id : group.writes) {
      const bool is_variable = schedule_.buffers[id].kind == Buffer::Kind::kVariable;
      after = std::max({after, last_reads_[id], is_variable ? last_writes_[id] : kNone});
    }
    return after + 1;
  }

  int add_sweep(const Group& group) {
    Sweep sweep = write_sweep(computation_, schedule_, group);
    const bool is_small = sweep.blocks <= kMaxSharedBlocks;
    const auto end = static_cast<int>(packs_.size());
    int at = is_small ? std::max(earliest_place(group), end - kMaxLookBack) : end;
    const auto has_room = [&](const Pack& pack) {
      return pack.is_shared && pack.sweeps.size() < kMaxSweeps &&
             pack.words + sweep.words.size() < kMaxKernelWords;
    };
    while (at < end && !has_room(packs_[at])) ++at;
    if (at == end) packs_.push_back({.is_shared = is_small});
    packs_[at].words += sweep.words.size() + 1;
    packs_[at].sweeps.push_back(std::move(sweep));
    return at;
  }

  const Computation& computation_;
  Schedule& schedule_;
  std::vector<Pack> packs_;
  std::vector<int> last_reads_;
  std::vector<int> last_writes_;
};

/// The free stretches of an arena that grows as it must.
class Gaps {
 public:
  explicit Gaps(std::int64_t start) : end_(start) {}

  std::int64_t end() const { return end_; }

  /// The tightest gap, or else the end.
  std::int64_t take(std::int64_t bytes) {
    auto best = sizes_.end();
    for (auto gap = sizes_.begin(); gap != sizes_.end(); ++gap) {
      if (gap->second >= bytes && (best == sizes_.end() || gap->second < best->second)) best = gap;
    }
    if (best == sizes_.end()) {
      const bool ends_in_gap =
          !sizes_.empty() && sizes_.rbegin()->first + sizes_.rbegin()->second == end_;
      const std::int64_t start = ends_in_gap ? sizes_.extract(std::prev(sizes_.end())).key() : end_;
      end_ = start + bytes;
      return start;
    }
    const auto [start, size] = *best;
    sizes_.erase(best);
    if (size > bytes) sizes_.emplace(start + bytes, size - bytes);
    return start;
  }

  void give_back(std::int64_t start, std::int64_t bytes) {
    if (const auto next = sizes_.extract(start + bytes)) bytes += next.mapped();
    const auto gap = sizes_.emplace(start, bytes).first;
    if (gap == sizes_.begin()) return;
    if (auto& [first, size] = *std::prev(gap); first + size == start) {
      size += bytes;
      sizes_.erase(gap);
    }
  }

 private:
  std::map<std::int64_t, std::int64_t> sizes_;
  std::int64_t end_;
};

void lay_out(LaunchPlan& plan) {
  using Kind = Buffer::Kind;
  std::vector<const Launch*> last_users(plan.buffers.size());
  plan.is_used.resize(plan.buffers.size());
  for (const Launch& launch : plan.launches) {
    for (const Word& word : launch.kernel.words) {
      if (word.buffer == kNone) continue;
      last_users[word.buffer] = &launch;
      plan.is_used[word.buffer] = true;
    }
  }
  plan.offsets.assign(plan.buffers.size(), kNone);
  for (const Kind kind : {Kind::kFeed, Kind::kFailures, Kind::kFetch}) {
    for (std::size_t id = 0; id < plan.buffers.size(); ++id) {
      if (plan.buffers[id].kind != kind || (kind == Kind::kFeed && !plan.is_used[id])) continue;
      plan.offsets[id] = aligned(plan.fetches_end);
      plan.fetches_end = plan.offsets[id] + plan.buffers[id].bytes;
    }
  }
  Gaps gaps(aligned(plan.fetches_end));
  for (const Launch& launch : plan.launches) {
    std::vector<BufferId> spent;
    for (const Word& word : launch.kernel.words) {
      const BufferId id = word.buffer;
      if (id == kNone || plan.buffers[id].kind != Kind::kScratch) continue;
      if (plan.offsets[id] == kNone) plan.offsets[id] = gaps.take(aligned(plan.buffers[id].bytes));
      if (last_users[id] == &launch) spent.push_back(id);
      if (last_users[id] == &launch) last_users[id] = nullptr;
    }
    for (const BufferId id : spent)
      gaps.give_back(plan.offsets[id], aligned(plan.buffers[id].bytes));
  }
  plan.arena_bytes = gaps.end();
}

}  // namespace

LaunchPlan plan_launches(Computation& computation) {
  const auto checks = std::ssize(computation.checks);
  computation.buffers[Computation::kFailures].bytes = checks == 0 ? 0 : 8 * (checks + 1);
  Schedule order = schedule(computation);
  LaunchPlan plan{Packer(computation, order).take()};
  plan.buffers = std::move(order.buffers);
  lay_out(plan);
  return plan;
}

}  // namespace suiro::device

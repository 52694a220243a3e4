#include "session/plan_cache.h"

#include <algorithm>

#include "compile/chain_sums.h"
#include "compile/hoist.h"
#include "compile/lower.h"
#include "compile/optimize.h"
#include "compile/stack_terms.h"
#include "graph/graph_state.h"

namespace suiro {
namespace {

constexpr std::size_t kMaxEntries = 1024;
constexpr std::size_t kMaxVariants = 8;
// Each flag that plans are made for can double their number.
constexpr int kMaxFlags = 2;

std::uint64_t hash_of(std::span<const Fetch> fetches, std::span<const Feed> feeds) {
  std::uint64_t hash = fetches.size();
  const auto mix = [&](Operation op, int index) {
    hash = (hash ^ (reinterpret_cast<std::uintptr_t>(&op.node()) + index)) * 0x9e3779b97f4a7c15;
  };
  for (const Fetch& fetch : fetches) mix(fetch.op(), fetch.index());
  for (const Feed& feed : feeds) mix(feed.target.op(), feed.target.index());
  return hash;
}

std::vector<FeedTraits> traits_of(std::span<const Feed> feeds) {
  std::vector<FeedTraits> traits;
  int flags = 0;
  for (const Feed& feed : feeds) {
    FeedTraits& added = traits.emplace_back(FeedTraits{feed.value.shape()});
    if (feed.value.rank() == 0 && feed.value.dtype() == DType::kBool &&
        feed.target.dtype() == DType::kBool && flags++ < kMaxFlags) {
      added.flag = feed.value.item<bool>();
    }
  }
  return traits;
}

bool has_traits(const Feed& feed, const FeedTraits& traits) {
  return feed.value.shape() == traits.shape &&
         (!traits.flag ||
          (feed.value.dtype() == DType::kBool && feed.value.item<bool>() == *traits.flag));
}

}  // namespace

struct PlanCache::Variant {
  std::vector<FeedTraits> feeds;
  int runs = 0;
  /// The fork_generation() in which a thread is making its plan, or 0.
  std::uint64_t planned_in = 0;
  /// Null until such feeds have been seen often enough.
  std::shared_ptr<const Plan> plan;
  std::vector<std::unique_ptr<Executor>> idle;
};

struct PlanCache::Entry {
  bool matches(std::span<const Fetch> other_fetches, std::span<const Feed> other_feeds) const {
    const auto same_fetch = [](const Fetch& a, const Fetch& b) {
      return a.op() == b.op() && a.index() == b.index();
    };
    const auto same_feed = [](Output target, const Feed& feed) { return target == feed.target; };
    return std::equal(fetches.begin(), fetches.end(), other_fetches.begin(), other_fetches.end(),
                      same_fetch) &&
           std::equal(feeds.begin(), feeds.end(), other_feeds.begin(), other_feeds.end(),
                      same_feed);
  }

  std::uint64_t hash = 0;
  std::vector<Fetch> fetches;
  std::vector<Output> feeds;
  std::shared_ptr<Variant> generic;
  /// The most recently used first.
  std::vector<std::shared_ptr<Variant>> specialised;
  /// Doubles whenever an optimised plan is dropped, so that ever-changing shapes stop paying for
  /// plans that they never use.
  int runs_before_optimizing = 1;
  std::shared_ptr<Variant> on_gpu;
  /// When a GPU was last found not worth it: the elements fed, and the session's plans that had
  /// one.
  std::int64_t declined_size = -1;
  int declined_gpu_plans = 0;
};

PlanCache::PlanCache(Graph graph, bool optimize, const GpuOptions& gpu)
    : graph_(std::move(graph)), optimize_(optimize), gpu_(gpu) {}
PlanCache::~PlanCache() = default;

Tensor PlanCache::variable(const detail::Node& node) {
  const std::lock_guard lock(mutex_);
  return resources_.variable(node);
}

Program PlanCache::lower_entry(const Entry& entry) {
  const auto lock = graph_.state().lock();
  Program program = lower(entry.fetches, entry.feeds, resources_);
  for (const auto pass : {chain_sums, stack_terms, hoist_shapes, hoist_updates}) pass(program);
  return program;
}

const std::shared_ptr<PlanCache::Entry>* PlanCache::find_entry(std::span<const Fetch> fetches,
                                                               std::span<const Feed> feeds) {
  if (!entries_.empty() && entries_.front()->matches(fetches, feeds)) return &entries_.front();
  for (auto [found, last] = by_hash_.equal_range(hash_of(fetches, feeds)); found != last; ++found) {
    if (!(*found->second)->matches(fetches, feeds)) continue;
    entries_.splice(entries_.begin(), entries_, found->second);
    return &entries_.front();
  }
  return nullptr;
}

std::shared_ptr<PlanCache::Entry> PlanCache::entry_for(std::span<const Fetch> fetches,
                                                       std::span<const Feed> feeds,
                                                       std::unique_lock<Mutex>& lock) {
  if (const auto* found = find_entry(fetches, feeds)) return *found;
  const std::uint64_t edits = graph_edits_;
  lock.unlock();
  auto entry =
      std::make_shared<Entry>(Entry{hash_of(fetches, feeds), {fetches.begin(), fetches.end()}});
  for (const Feed& feed : feeds) entry->feeds.push_back(feed.target);
  entry->generic = std::make_shared<Variant>();
  entry->generic->plan = std::make_shared<const Plan>(lower_entry(*entry));
  lock.lock();

  // A plan that an edit has overtaken serves this run alone.
  if (edits != graph_edits_) return entry;
  if (const auto* found = find_entry(fetches, feeds)) return *found;
  if (entries_.size() == kMaxEntries) {
    auto stalest = by_hash_.equal_range(entries_.back()->hash).first;
    while (*stalest->second != entries_.back()) ++stalest;
    by_hash_.erase(stalest);
    entries_.pop_back();
  }
  entries_.push_front(entry);
  by_hash_.emplace(entry->hash, entries_.begin());
  return entry;
}

std::shared_ptr<PlanCache::Variant> PlanCache::variant_for(Entry& entry,
                                                           std::span<const Feed> feeds,
                                                           std::unique_lock<Mutex>& lock) {
  auto& variants = entry.specialised;
  const auto found = std::find_if(variants.begin(), variants.end(), [&](const auto& variant) {
    return std::equal(feeds.begin(), feeds.end(), variant->feeds.begin(), has_traits);
  });
  if (found != variants.end()) {
    std::rotate(variants.begin(), found, found + 1);
  } else {
    if (variants.size() == kMaxVariants) {
      if (variants.back()->plan && entry.runs_before_optimizing < 1024) {
        entry.runs_before_optimizing *= 2;
      }
      variants.pop_back();
    }
    Variant& added = **variants.insert(variants.begin(), std::make_shared<Variant>());
    added.feeds = traits_of(feeds);
  }

  std::shared_ptr<Variant> variant = variants.front();
  if (variant->plan) return variant;
  if (variant->planned_in == fork_generation() || variant->runs++ < entry.runs_before_optimizing) {
    return entry.generic;
  }
  variant->planned_in = fork_generation();
  lock.unlock();
  std::shared_ptr<const Plan> plan;
  try {
    plan = std::make_shared<const Plan>(optimize(lower_entry(entry), variant->feeds));
  } catch (...) {
    lock.lock();
    variant->planned_in = 0;
    throw;
  }
  lock.lock();
  variant->plan = std::move(plan);
  return variant;
}

std::optional<Program> PlanCache::plan_for_gpu(const Entry& entry, std::span<const Feed> feeds) {
  if (!gpu_.is_enabled()) return std::nullopt;
  auto lock = graph_.state().lock();
  Program program = lower(entry.fetches, entry.feeds, resources_);
  if (!gpu_.plan(program, feeds)) return std::nullopt;
  return program;
}

bool PlanCache::uses_gpu(Entry& entry, std::span<const Feed> feeds) {
  if (!gpu_.is_enabled() || entry.on_gpu) return entry.on_gpu != nullptr;
  std::int64_t size = 0;
  for (const Feed& feed : feeds) size += feed.value.size();
  if (size <= 2 * entry.declined_size && entry.declined_gpu_plans == gpu_plans_) return false;
  std::optional<Program> program = plan_for_gpu(entry, feeds);
  if (!program) {
    entry.declined_size = std::max(entry.declined_size, size);
    entry.declined_gpu_plans = gpu_plans_;
    return false;
  }
  entry.on_gpu =
      std::make_shared<Variant>(Variant{.plan = std::make_shared<const Plan>(std::move(*program))});
  entry.specialised.clear();
  ++gpu_plans_;
  return true;
}

void PlanCache::drop_outdated_plans() {
  if (const auto edits = graph_.state().edit_count(); std::exchange(graph_edits_, edits) != edits) {
    by_hash_.clear();
    entries_.clear();
  }
  if (const auto now = resources_.shape_changes(); std::exchange(shape_changes_, now) != now) {
    for (const auto& entry : entries_) entry->specialised.clear();
  }
}

PlanCache::Lease PlanCache::acquire(std::span<const Fetch> fetches, std::span<const Feed> feeds,
                                    Kind kind) try {
  std::unique_lock lock(mutex_);
  drop_outdated_plans();
  const std::shared_ptr<Entry> entry = entry_for(fetches, feeds, lock);
  Lease lease{kind == Kind::kFastest && uses_gpu(*entry, feeds) ? entry->on_gpu
              : optimize_ && kind != Kind::kGeneric             ? variant_for(*entry, feeds, lock)
                                                                : entry->generic};
  auto& idle = lease.variant->idle;
  if (idle.empty()) {
    lock.unlock();
    lease.executor = std::make_unique<Executor>(lease.variant->plan);
  } else {
    lease.executor = std::move(idle.back());
    idle.pop_back();
  }
  return lease;
} catch (const std::bad_alloc&) {
  fail(Code::kResourceExhausted, "there is not enough memory to plan this run");
}

std::string PlanCache::describe(std::span<const Fetch> fetches, std::span<const Feed> feeds) {
  Entry entry{0, {fetches.begin(), fetches.end()}};
  for (const Feed& feed : feeds) entry.feeds.push_back(feed.target);
  std::unique_lock lock(mutex_);
  if (auto on_gpu = plan_for_gpu(entry, feeds)) return Plan(std::move(*on_gpu)).program.to_string();
  lock.unlock();
  Program program = lower_entry(entry);
  if (optimize_) program = optimize(std::move(program), traits_of(feeds));
  return Plan(std::move(program)).program.to_string();
}

void PlanCache::give_back(Lease lease) {
  const std::lock_guard lock(mutex_);
  lease.variant->idle.push_back(std::move(lease.executor));
}

}  // namespace suiro

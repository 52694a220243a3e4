#include "session/run_plan.h"

#include <algorithm>
#include <atomic>

#include "session/plan_cache.h"

namespace suiro {
namespace {

using Instruments = std::vector<std::shared_ptr<Instrument>>;

std::atomic<bool> has_instruments = false;

Instruments& installed() {
  static auto& instruments = *new Instruments;
  return instruments;
}

void feed_all(Executor& executor, std::span<const Feed> feeds) {
  for (int i = 0; i < std::ssize(feeds); ++i) {
    executor.feed(i, feeds[i].value.cast(feeds[i].target.dtype()));
  }
}

PlanCache::Kind kind_for(const RunRequest& run) {
  return run.is_function ? PlanCache::Kind::kOnCpu : PlanCache::Kind::kFastest;
}

/// Each observer is inside those that were added before it.
class Observers final : public StepObserver {
 public:
  void add(std::unique_ptr<StepObserver> observer) {
    if (observer) all_.push_back(std::move(observer));
  }

  void before(const Step& step, const KernelContext::Call& call) override {
    for (const auto& observer : all_) observer->before(step, call);
  }
  void after(const Step& step, const KernelContext::Call& call) override {
    for (std::size_t i = all_.size(); i > 0; --i) all_[i - 1]->after(step, call);
  }

 private:
  std::vector<std::unique_ptr<StepObserver>> all_;
};

[[gnu::noinline]] void run_observed(const RunRequest& run, Instrument* own,
                                    std::vector<Tensor>& results) {
  const auto start = std::chrono::steady_clock::now();
  const Instruments instruments = [] {
    const auto lock = lock_instruments();
    return installed();
  }();
  const bool generic = std::any_of(instruments.begin(), instruments.end(),
                                   [](const auto& each) { return each->needs_generic_plan(); });
  PlanCache::Lease lease = run.plans.acquire(run.fetches, run.feeds,
                                             generic ? PlanCache::Kind::kGeneric : kind_for(run));
  {
    const std::shared_ptr<const Plan>& plan = lease.executor->plan();
    Observers observers;
    for (const auto& instrument : instruments) observers.add(instrument->observe(run, plan, start));
    if (own != nullptr) observers.add(own->observe(run, plan, start));
    feed_all(*lease.executor, run.feeds);
    lease.executor->run(run.watch, results, observers);
  }
  run.plans.give_back(std::move(lease));
}

}  // namespace

std::unique_lock<Mutex> lock_instruments() {
  static auto* const mutex = new Mutex;
  return std::unique_lock(*mutex);
}

void install(std::shared_ptr<Instrument> instrument) {
  const auto lock = lock_instruments();
  installed().push_back(std::move(instrument));
  has_instruments = true;
}

void uninstall(const Instrument& instrument) {
  const auto lock = lock_instruments();
  std::erase_if(installed(), [&](const auto& each) { return each.get() == &instrument; });
  has_instruments = !installed().empty();
}

std::vector<Tensor> run_plan(const RunRequest& run, Instrument* instrument) {
  std::vector<Tensor> results;
  results.reserve(run.fetches.size());
  if (instrument != nullptr || has_instruments.load(std::memory_order_relaxed)) [[unlikely]] {
    run_observed(run, instrument, results);
    return results;
  }
  PlanCache::Lease lease = run.plans.acquire(run.fetches, run.feeds, kind_for(run));
  feed_all(*lease.executor, run.feeds);
  for (Feed& feed : run.spare_feeds) feed.value.reset();
  lease.executor->run(run.watch, results);
  run.plans.give_back(std::move(lease));
  return results;
}

}  // namespace suiro

#include <cstdio>
#include <set>

#include "diagnose/text.h"
#include "session/plan_cache.h"
#include "session/run_plan.h"
#include "session/session_state.h"
#include "suiro/profile.h"

namespace suiro {
namespace {

void print_to_standard_error(const std::string& text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

class PlanAnnouncer final : public Instrument {
 public:
  explicit PlanAnnouncer(std::function<void(const std::string&)> print)
      : print_(std::move(print)) {}

  std::unique_ptr<StepObserver> observe(const RunRequest& run,
                                        const std::shared_ptr<const Plan>& /*plan*/,
                                        std::chrono::steady_clock::time_point /*start*/) override {
    if (is_new(run)) {
      print_(fmt::format("The plan for {}:\n{}\n", diagnose::describe_fetches(run.fetches),
                         run.plans.describe(run.fetches, run.feeds)));
    }
    return nullptr;
  }

 private:
  /// The generic plan stands for the session, the fetches and the feeds.
  bool is_new(const RunRequest& run) {
    PlanCache::Lease lease = run.plans.acquire(run.fetches, run.feeds, PlanCache::Kind::kGeneric);
    const std::weak_ptr<const Plan> generic = lease.executor->plan();
    run.plans.give_back(std::move(lease));
    const auto lock = lock_instruments();
    return seen_.insert(generic).second;
  }

  std::function<void(const std::string&)> print_;
  std::set<std::weak_ptr<const Plan>, std::owner_less<>> seen_;
};

}  // namespace

std::string describe_plan(Session& session, std::span<const Fetch> fetches,
                          std::span<const Feed> feeds) {
  return session.state().describe_plan(fetches, feeds);
}

PlanPrinter::PlanPrinter(std::function<void(const std::string&)> print)
    : instrument_(
          std::make_shared<PlanAnnouncer>(print ? std::move(print) : print_to_standard_error)) {
  install(instrument_);
}

PlanPrinter::~PlanPrinter() { uninstall(*instrument_); }

}  // namespace suiro

// A run measures into memory that it has to itself, and adds that to the totals when it ends.
#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <map>
#include <unordered_map>

#include "core/fail.h"
#include "diagnose/memory_ledger.h"
#include "diagnose/step_notes.h"
#include "diagnose/text.h"
#include "session/run_plan.h"
#include "suiro/profile.h"

namespace suiro {
namespace {

using diagnose::Clock;
using diagnose::EventMaker;
using diagnose::MemoryLedger;

// Every run is traced until there are this many events. After that only those are whose number,
// among the runs of their fetches, is a power of two.
constexpr std::int64_t kEventsBeforeSampling = 20'000;
constexpr std::int64_t kMaxEvents = 100'000;
constexpr std::int64_t kMaxEventsOfARun = 25'000;

std::atomic<bool> is_profiling = false;

double to_seconds(Clock::duration time) { return std::chrono::duration<double>(time).count(); }

/// The calls of one step, in all the plans that have it.
struct StepTotals {
  std::vector<diagnose::Share> shares;
  /// That of its slowest run so far.
  std::shared_ptr<const TraceEvent> description;
  Clock::duration slowest{};
  std::int64_t calls = 0;
  Clock::duration time{};
  MemoryLedger::Account memory;
};

/// What a run needs beside its plan. One run has it at a time.
struct PlanNotes {
  struct StepNote {
    StepTotals* totals = nullptr;
    std::shared_ptr<const TraceEvent> description;
    std::int64_t calls = 0;
    Clock::duration time{};
  };

  std::weak_ptr<const Plan> plan;
  EventMaker maker;
  std::vector<StepNote> steps;
  Profile::Runs* runs = nullptr;
  std::shared_ptr<const TraceEvent> run_description;
};

std::string key_of(const Program& program, const Step& step) {
  const SourceLocation location = forward_node(*step.node).location;
  std::string key = fmt::format("{} {}:{}", step.op->type,
                                location.file == nullptr ? "" : location.file, location.line);
  for (const StepPart& part : step.all_parts()) key += " " + part.node->name;
  // One node may read several variables.
  if (step.op->effect == Effect::kReads) {
    if (const detail::Node* variable = program.source_of(step.inputs[0]))
      key += " " + variable->name;
  }
  return key;
}

template <class Row>
void sort_by_time(std::vector<Row>& rows) {
  std::stable_sort(rows.begin(), rows.end(),
                   [](const Row& a, const Row& b) { return a.seconds > b.seconds; });
}

void add_share(Profile::Row& row, const Profile::Row& step, const diagnose::Share& share) {
  const auto part_of = [&](std::int64_t bytes) {
    return std::llround(share.fraction * static_cast<double>(bytes));
  };
  row.calls += step.calls;
  row.seconds += share.fraction * step.seconds;
  if (share.is_gradient) row.gradient_seconds += share.fraction * step.seconds;
  row.allocated_bytes += part_of(step.allocated_bytes);
  row.bytes_at_peak += part_of(step.bytes_at_peak);
}

}  // namespace

class detail::Recorder final : public Instrument {
 public:
  void start() { set_memory_listener(&ledger_); }

  void stop() {
    set_memory_listener(nullptr);
    const auto lock = lock_instruments();
    is_stopped_ = true;
  }

  std::unique_ptr<StepObserver> observe(const RunRequest& run,
                                        const std::shared_ptr<const Plan>& plan,
                                        Clock::time_point start) override;

  /// Only after stop().
  Profile profile() const;

 private:
  class Observer;

  /// These need the instruments' lock.
  std::unique_ptr<PlanNotes> take_notes(const RunRequest& run,
                                        const std::shared_ptr<const Plan>& plan);
  std::int64_t events_allowed(const Profile::Runs& runs) const;

  Profile::Row row_of(const StepTotals& totals) const;

  Clock::time_point start_ = Clock::now();
  MemoryLedger ledger_;
  bool is_stopped_ = false;
  std::map<std::string, StepTotals> steps_;
  std::map<std::string, Profile::Runs> runs_;
  std::unordered_multimap<const Plan*, std::unique_ptr<PlanNotes>> idle_notes_;
  std::vector<EventMaker::Event> events_;
  std::int64_t omitted_events_ = 0;
};

class detail::Recorder::Observer final : public StepObserver {
 public:
  Observer(Recorder& recorder, const Plan& plan, std::unique_ptr<PlanNotes> notes,
           const Watch& watch, Clock::time_point start, Clock::duration planning,
           std::int64_t events_allowed)
      : recorder_(recorder),
        plan_(plan),
        notes_(std::move(notes)),
        watch_(watch),
        events_allowed_(events_allowed),
        outer_(std::exchange(innermost(), this)),
        outer_account_(recorder.ledger_.charge(nullptr)),
        start_(start),
        planning_(planning),
        waited_before_(watch.waited()) {
    events_.reserve(std::min<std::size_t>(plan.steps.size(), events_allowed) + 1);
  }

  ~Observer() override {
    const Clock::time_point end = Clock::now();
    recorder_.ledger_.charge(outer_account_);
    innermost() = outer_;
    if (outer_ != nullptr) {
      outer_->nested_ += end - start_;
      if (&outer_->watch_ == &watch_) outer_->nested_waits_ += watch_.waited() - waited_before_;
    }
    if (events_allowed_ > 0) {
      events_.push_back(EventMaker::event(notes_->run_description, start_, end));
    }
    add_to_totals(end - start_ - planning_ - idle_time(), waited());
  }

  void before(const Step& step, const KernelContext::Call& /*call*/) override {
    if (step.kind != StepKind::kKernel) return;
    recorder_.ledger_.charge(&note_of(step).totals->memory);
    idle_before_step_ = idle_time();
    step_start_ = Clock::now();
  }

  void after(const Step& step, const KernelContext::Call& call) override {
    if (step.kind != StepKind::kKernel) return;
    const Clock::time_point end = Clock::now();
    recorder_.ledger_.charge(nullptr);
    PlanNotes::StepNote& note = note_of(step);
    note.time += end - step_start_ - (idle_time() - idle_before_step_);
    const bool is_traced = std::ssize(events_) < events_allowed_;
    if (note.calls++ == 0 || is_traced) {
      const auto& description = notes_->maker.describe(plan_.program, step, call);
      if (note.description != description) note.description = description;
    }
    if (is_traced) {
      events_.push_back(EventMaker::event(note.description, step_start_, end));
    } else {
      ++omitted_events_;
    }
  }

 private:
  /// A dataset's function, or a run that a py_func makes, is inside a step of another run.
  static Observer*& innermost() {
    thread_local Observer* observer = nullptr;
    return observer;
  }

  PlanNotes::StepNote& note_of(const Step& step) {
    return notes_->steps[&step - plan_.program.steps.data()];
  }

  Clock::duration waited() const { return watch_.waited() - waited_before_ - nested_waits_; }
  /// The time so far that was not this run's own work.
  Clock::duration idle_time() const { return nested_ + waited(); }

  void add_to_totals(Clock::duration time, Clock::duration waited) {
    const auto lock = lock_instruments();
    if (recorder_.is_stopped_) return;
    Profile::Runs& runs = *notes_->runs;
    ++runs.count;
    runs.seconds += to_seconds(time);
    runs.planning_seconds += to_seconds(planning_);
    runs.waiting_seconds += to_seconds(waited);
    for (PlanNotes::StepNote& note : notes_->steps) {
      if (note.calls == 0) continue;
      StepTotals& totals = *note.totals;
      if (!totals.description || note.time > totals.slowest) {
        totals.description = note.description;
        totals.slowest = note.time;
      }
      totals.calls += std::exchange(note.calls, 0);
      totals.time += std::exchange(note.time, {});
    }
    recorder_.events_.insert(recorder_.events_.end(), events_.begin(), events_.end());
    recorder_.omitted_events_ += omitted_events_;
    recorder_.idle_notes_.emplace(&plan_, std::move(notes_));
  }

  Recorder& recorder_;
  const Plan& plan_;
  std::unique_ptr<PlanNotes> notes_;
  const Watch& watch_;
  std::int64_t events_allowed_;
  Observer* outer_;
  MemoryLedger::Account* outer_account_;
  Clock::time_point start_;
  Clock::duration planning_;
  Clock::duration waited_before_;
  Clock::duration nested_{};
  /// The part of `nested_` that this run's watch has counted as waiting.
  Clock::duration nested_waits_{};
  Clock::time_point step_start_;
  Clock::duration idle_before_step_{};
  std::vector<EventMaker::Event> events_;
  std::int64_t omitted_events_ = 0;
};

std::unique_ptr<PlanNotes> detail::Recorder::take_notes(const RunRequest& run,
                                                        const std::shared_ptr<const Plan>& plan) {
  while (auto idle = idle_notes_.extract(plan.get())) {
    if (!idle.mapped()->plan.expired()) return std::move(idle.mapped());
  }
  std::erase_if(idle_notes_, [](const auto& idle) { return idle.second->plan.expired(); });

  const std::string fetches =
      (run.is_function ? "a dataset's function: " : "") + diagnose::describe_fetches(run.fetches);
  Profile::Runs& runs = runs_.try_emplace(fetches, Profile::Runs{fetches}).first->second;
  auto notes = std::make_unique<PlanNotes>(
      PlanNotes{.plan = plan,
                .maker = EventMaker(plan->program),
                .runs = &runs,
                .run_description = std::make_shared<TraceEvent>(TraceEvent{.name = fetches})});
  for (const Step& step : plan->program.steps) {
    PlanNotes::StepNote& note = notes->steps.emplace_back();
    if (step.kind != StepKind::kKernel) continue;
    note.totals = &steps_[key_of(plan->program, step)];
    if (note.totals->shares.empty()) note.totals->shares = diagnose::shares_of(step);
  }
  return notes;
}

std::int64_t detail::Recorder::events_allowed(const Profile::Runs& runs) const {
  const std::int64_t kept = std::ssize(events_);
  const bool is_sampled = std::has_single_bit(static_cast<std::uint64_t>(runs.count) + 1);
  if (kept >= kEventsBeforeSampling && !is_sampled) return 0;
  return std::clamp<std::int64_t>(kMaxEvents - kept, 0, kMaxEventsOfARun);
}

std::unique_ptr<StepObserver> detail::Recorder::observe(const RunRequest& run,
                                                        const std::shared_ptr<const Plan>& plan,
                                                        Clock::time_point start) {
  const Clock::duration planning = Clock::now() - start;
  auto lock = lock_instruments();
  if (is_stopped_) return nullptr;
  std::unique_ptr<PlanNotes> notes = take_notes(run, plan);
  const std::int64_t allowed = events_allowed(*notes->runs);
  lock.unlock();
  return std::make_unique<Observer>(*this, *plan, std::move(notes), run.watch, start, planning,
                                    allowed);
}

Profile::Row detail::Recorder::row_of(const StepTotals& totals) const {
  Profile::Row row{.name = totals.description->name,
                   .calls = totals.calls,
                   .seconds = to_seconds(totals.time),
                   .allocated_bytes = totals.memory.allocated,
                   .bytes_at_peak = ledger_.held_at_peak(totals.memory)};
  std::vector<std::string> ops;
  for (const diagnose::Share& share : totals.shares) {
    ops.push_back(share.op);
    if (share.is_gradient) row.gradient_seconds += share.fraction * row.seconds;
  }
  row.detail = diagnose::joined(ops, "+");
  if (const auto& outputs = totals.description->outputs;
      !outputs.empty() && outputs[0].dtype != DType::kResource) {
    row.detail += " " + outputs[0].shape.to_string();
  }
  return row;
}

Profile detail::Recorder::profile() const {
  Profile profile{.seconds = to_seconds(Clock::now() - start_), .peak_bytes = ledger_.peak()};
  std::map<std::string, Profile::Row> ops;
  std::map<std::pair<std::string, int>, Profile::Row> lines;
  for (const auto& [key, totals] : steps_) {
    if (totals.calls == 0) continue;
    const Profile::Row& step = profile.steps.emplace_back(row_of(totals));
    for (const diagnose::Share& share : totals.shares) {
      add_share(ops[share.op], step, share);
      add_share(lines[{share.file, share.line}], step, share);
    }
  }
  for (auto& [op, row] : ops) {
    row.name = op;
    profile.ops.push_back(std::move(row));
  }
  for (auto& [place, row] : lines) {
    const auto& [file, line] = place;
    row.name = file.empty() ? "unknown" : fmt::format("{}:{}", file, line);
    row.detail = diagnose::source_text(file, line);
    profile.lines.push_back(std::move(row));
  }
  for (const auto& [fetches, runs] : runs_) {
    if (runs.count > 0) profile.runs.push_back(runs);
  }
  sort_by_time(profile.runs);
  for (auto* rows : {&profile.ops, &profile.lines, &profile.steps}) sort_by_time(*rows);

  profile.trace.omitted = omitted_events_;
  profile.trace.events.reserve(events_.size());
  for (const EventMaker::Event& event : events_) profile.trace.events.push_back(event.expanded());
  return profile;
}

namespace {

void stop_recording(detail::Recorder& recorder) {
  uninstall(recorder);
  recorder.stop();
  is_profiling = false;
}

}  // namespace

Profiler::Profiler() : recorder_(std::make_shared<detail::Recorder>()) {
  if (is_profiling.exchange(true)) {
    fail(Code::kBadState, "another Profiler is measuring already; stop that one first");
  }
  recorder_->start();
  install(recorder_);
}

Profiler::~Profiler() {
  if (recorder_) stop_recording(*recorder_);
}

Profile Profiler::stop() {
  const std::shared_ptr<detail::Recorder> recorder = std::move(recorder_);
  if (!recorder) fail(Code::kBadState, "this Profiler has been stopped already");
  stop_recording(*recorder);
  return recorder->profile();
}

}  // namespace suiro

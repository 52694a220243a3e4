// The trace of one run, and the JSON of any trace.
#include <algorithm>
#include <unordered_map>

#include "core/fail.h"
#include "diagnose/step_notes.h"
#include "diagnose/text.h"
#include "session/run_plan.h"
#include "session/session_state.h"
#include "suiro/profile.h"

namespace suiro::diagnose {
namespace {

constexpr std::size_t kMaxEventsOfOneRun = 1'000'000;

/// Used for one run.
class Tracer final : public Instrument {
 public:
  std::unique_ptr<StepObserver> observe(const RunRequest& /*run*/,
                                        const std::shared_ptr<const Plan>& plan,
                                        Clock::time_point /*start*/) override {
    return std::make_unique<Observer>(*this, plan->program);
  }

  Trace trace() const {
    Trace trace{.omitted = omitted_};
    for (const EventMaker::Event& event : events_) trace.events.push_back(event.expanded());
    return trace;
  }

 private:
  class Observer final : public StepObserver {
   public:
    Observer(Tracer& tracer, const Program& program)
        : tracer_(tracer), program_(program), maker_(program) {}

    void before(const Step& step, const KernelContext::Call& /*call*/) override {
      if (step.kind == StepKind::kKernel) start_ = Clock::now();
    }

    void after(const Step& step, const KernelContext::Call& call) override {
      if (step.kind != StepKind::kKernel) return;
      const Clock::time_point end = Clock::now();
      if (tracer_.events_.size() == kMaxEventsOfOneRun) {
        ++tracer_.omitted_;
        return;
      }
      tracer_.events_.push_back(
          EventMaker::event(maker_.describe(program_, step, call), start_, end));
    }

   private:
    Tracer& tracer_;
    const Program& program_;
    EventMaker maker_;
    Clock::time_point start_;
  };

  std::vector<EventMaker::Event> events_;
  std::int64_t omitted_ = 0;
};

class TraceWriter {
 public:
  TraceWriter(const Trace& trace, const TraceFormat& format) : format_(format) {
    // A double could not hold the nanoseconds of a date, so times count from the first event.
    if (!trace.events.empty()) origin_ = trace.events[0].start_nanoseconds;
    for (const TraceEvent& event : trace.events) {
      origin_ = std::min(origin_, event.start_nanoseconds);
    }
    text_ = fmt::format(R"({{"displayTimeUnit":"ns","otherData":{{"omitted_events":{}}},)"
                        R"("traceEvents":[)"
                        "\n"
                        R"({{"ph":"M","name":"process_name","pid":1,"args":{{"name":"suiro"}}}})",
                        trace.omitted);
    for (const TraceEvent& event : trace.events) add(event);
    text_ += "\n]}\n";
  }

  std::string take() { return std::move(text_); }

 private:
  static std::string microseconds(std::int64_t nanoseconds) {
    return fmt::format("{:.3f}", static_cast<double>(nanoseconds) / 1000);
  }

  /// `rest` is further members, each after a comma.
  void emit(char phase, std::string_view name, int thread, std::int64_t time,
            std::string_view rest) {
    text_ += ",\n";
    text_ += fmt::format(R"({{"ph":"{}","name":{},"pid":1,"tid":{},"ts":{}{}}})", phase,
                         json_string(name), std::int64_t{thread} + 1, microseconds(time - origin_),
                         rest);
  }

  static std::string arguments_of(const TraceEvent& event) {
    std::string text = fmt::format(R"("name":{})", json_string(event.name));
    const auto add = [&](std::string_view key, std::string_view value) {
      if (!value.empty()) text += fmt::format(R"(,"{}":{})", key, json_string(value));
    };
    add("op", event.op);
    add("source", event.source);
    add("fused", joined(event.fused, ", "));
    for (std::size_t i = 0; i < event.inputs.size(); ++i) {
      add(fmt::format("input{}", i), event.inputs[i]);
    }
    add("outputs", describe_results(event.outputs));
    return text;
  }

  void add(const TraceEvent& event) {
    const bool is_run = event.op.empty();
    emit('X', is_run ? "run " + event.name : event.op, event.thread, event.start_nanoseconds,
         fmt::format(R"(,"dur":{},"cat":"{}","args":{{{}}})", microseconds(event.nanoseconds),
                     is_run ? "Run" : "Op", arguments_of(event)));
    if (is_run) return;
    if (format_.show_memory && std::exchange(bytes_, event.bytes_in_use) != event.bytes_in_use) {
      emit('C', "Memory", event.thread, event.start_nanoseconds + event.nanoseconds,
           fmt::format(R"(,"cat":"Memory","args":{{"bytes":{}}})", bytes_));
    }
    if (format_.show_dataflow) add_arrows(event);
  }

  void add_arrows(const TraceEvent& event) {
    for (const std::string& input : event.inputs) {
      const auto found = latest_.find(input);
      if (found == latest_.end() || found->second->thread == event.thread) continue;
      const std::string rest = fmt::format(R"(,"cat":"DataFlow","bp":"e","id":{})", ++arrows_);
      emit('s', input, found->second->thread, found->second->start_nanoseconds, rest);
      emit('f', input, event.thread, event.start_nanoseconds, rest);
    }
    latest_[event.name] = &event;
  }

  TraceFormat format_;
  std::string text_;
  std::int64_t origin_ = 0;
  std::int64_t bytes_ = -1;
  std::int64_t arrows_ = 0;
  std::unordered_map<std::string_view, const TraceEvent*> latest_;
};

}  // namespace
}  // namespace suiro::diagnose

namespace suiro {

std::string Trace::to_json(const TraceFormat& format) const {
  return diagnose::TraceWriter(*this, format).take();
}

std::vector<Tensor> run_traced(Session& session, std::span<const Fetch> fetches,
                               std::span<const Feed> feeds, Trace& trace,
                               const RunOptions& options) {
  diagnose::Tracer tracer;
  std::vector<Tensor> results = session.state().run(fetches, feeds, options, &tracer);
  trace = tracer.trace();
  return results;
}

}  // namespace suiro

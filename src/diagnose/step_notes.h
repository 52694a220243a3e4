// What is recorded of a step. It is copied from the graph, which may be gone when it is reported.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "exec/program.h"
#include "suiro/profile.h"

namespace suiro::diagnose {

using Clock = std::chrono::steady_clock;

/// One of the nodes whose work a step does.
struct Share {
  std::string op;
  std::string file;
  int line = 0;
  bool is_gradient = false;
  /// Its part of the step's cost. A step's add up to 1.
  double fraction = 0;
};

std::vector<Share> shares_of(const Step& step);

/// Makes the events of one plan's kernel steps.
class EventMaker {
 public:
  /// Cheap to keep: the calls of a step whose shapes stay the same share their description.
  struct Event {
    TraceEvent expanded() const;

    std::shared_ptr<const TraceEvent> description;
    Clock::time_point start;
    Clock::duration duration{};
    int thread = 0;
    std::int64_t bytes_in_use = 0;
  };

  explicit EventMaker(const Program& program);

  /// All of an event but its times, for the step that has just run.
  const std::shared_ptr<const TraceEvent>& describe(const Program& program, const Step& step,
                                                    const KernelContext::Call& call);

  /// An event that has just ended on this thread.
  static Event event(std::shared_ptr<const TraceEvent> description, Clock::time_point start,
                     Clock::time_point end);

 private:
  /// By value; null for a constant that a pass made.
  std::vector<const detail::Node*> producers_;
  /// By step.
  std::vector<std::shared_ptr<const TraceEvent>> descriptions_;
};

}  // namespace suiro::diagnose

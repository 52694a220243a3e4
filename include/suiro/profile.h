// Where runs spend time and memory, and the plans that they follow. See docs/debugging.md.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "suiro/session.h"

namespace suiro {

class Instrument;
namespace detail {
class Recorder;
}

#pragma GCC visibility push(default)

/// One call of a kernel or, if `op` is empty, a whole run.
struct TraceEvent {
  struct Result {
    DType dtype = DType::kInvalid;
    Shape shape;
  };

  /// The node's name, or the run's fetches.
  std::string name;
  /// "MatMul", or "Fused" for elementwise ops that were joined.
  std::string op;
  /// "model.py:41". For a gradient, it is the forward op's line.
  std::string source;
  /// The nodes that the inputs come from.
  std::vector<std::string> inputs;
  /// If the call does the work of several nodes, each as "Op name".
  std::vector<std::string> fused;
  std::vector<Result> outputs;
  /// Since 1970.
  std::int64_t start_nanoseconds = 0;
  std::int64_t nanoseconds = 0;
  /// A small number for the thread that ran it.
  int thread = 0;
  /// The memory of all the process's tensors when it ended.
  std::int64_t bytes_in_use = 0;
};

struct TraceFormat {
  /// Draws an arrow wherever a value goes from one thread to another.
  bool show_dataflow = true;
  /// Plots TraceEvent::bytes_in_use.
  bool show_memory = true;
};

struct Trace {
  /// In the Trace Event format, which Perfetto and chrome://tracing open.
  std::string to_json(const TraceFormat& format = {}) const;

  std::vector<TraceEvent> events;
  /// How many more there were than could be kept.
  std::int64_t omitted = 0;
};

/// As session.run, and replaces `trace` with the run's first million kernel calls.
std::vector<Tensor> run_traced(Session& session, std::span<const Fetch> fetches,
                               std::span<const Feed> feeds, Trace& trace,
                               const RunOptions& options = {});

/// Totals over runs. Each list has the slowest first. A fused step's time and memory are shared
/// among its nodes. No time is counted twice, and none that was spent blocked on input.
struct Profile {
  /// The runs of one set of fetches.
  struct Runs {
    std::string fetches;
    std::int64_t count = 0;
    /// Planning and waiting come on top of this.
    double seconds = 0;
    double planning_seconds = 0;
    double waiting_seconds = 0;
  };

  struct Row {
    /// An op's type, a line as "path/model.py:41", or a step's node.
    std::string name;
    /// A line's text, or a step's ops and shapes.
    std::string detail;
    std::int64_t calls = 0;
    double seconds = 0;
    /// The part of `seconds` that went to gradients.
    double gradient_seconds = 0;
    /// Summed over all calls, scratch space included.
    std::int64_t allocated_bytes = 0;
    /// What it had allocated that was still in use when the total was highest.
    std::int64_t bytes_at_peak = 0;
  };

  /// Tables of at most `rows` rows.
  std::string to_string(int rows = 12) const;
  /// Everything but the trace, on one line.
  std::string to_json() const;

  /// From start to stop.
  double seconds = 0;
  /// The most memory in use at once, of what was allocated in that time.
  std::int64_t peak_bytes = 0;
  std::vector<Runs> runs;
  std::vector<Row> ops;
  std::vector<Row> lines;
  std::vector<Row> steps;
  /// The first runs, and a sample of the later ones.
  Trace trace;
};

/// Measures every run in the process, from its construction until stop().
class Profiler {
 public:
  /// Throws kBadState if another is measuring.
  Profiler();
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler();

  /// Runs still in progress are left out. Throws kBadState if called again.
  Profile stop();

 private:
  std::shared_ptr<detail::Recorder> recorder_;
};

/// The steps that such a run takes once it has repeated, one a line. Nothing is run.
std::string describe_plan(Session& session, std::span<const Fetch> fetches,
                          std::span<const Feed> feeds = {});

/// While it lives, the first run of each set of fetches and feeds in each session calls `print`
/// with a heading and its describe_plan, on the thread that runs it.
class PlanPrinter {
 public:
  /// Writes to standard error if `print` is empty.
  explicit PlanPrinter(std::function<void(const std::string&)> print = {});
  PlanPrinter(const PlanPrinter&) = delete;
  PlanPrinter& operator=(const PlanPrinter&) = delete;
  ~PlanPrinter();

 private:
  std::shared_ptr<Instrument> instrument_;
};

#pragma GCC visibility pop

}  // namespace suiro

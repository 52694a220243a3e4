#include "device/grouping.h"

#include <set>

#include "exec/precedence.h"
#include "ops/flow/host_function.h"

namespace suiro::device {
namespace {

/// What some steps do besides computing values.
struct Effects {
  void add(const PlacedStep& placed, const std::vector<ValueInfo>& values) {
    const Step& step = placed.step;
    if (step.kind != StepKind::kKernel) return;
    const Form::Kind kind = placed.form != nullptr ? placed.form->kind : Form::Kind::kComputes;
    if (kind == Form::Kind::kChecks || (placed.site != Site::kTracing &&
                                        kind != Form::Kind::kHolds && has_side_effect(*step.op))) {
      has_any = true;
    }
    keeps_order =
        keeps_order || (placed.site == Site::kHost && step.op->effect == Effect::kStateful);
    if (step.op->effect != Effect::kReads && step.op->effect != Effect::kWrites) {
      // Python can reach any variable.
      reaches_any = reaches_any || step.op->trait<CallsHost>() != nullptr;
      return;
    }
    for (const ValueId id : step.inputs) {
      if (values[id].dtype != DType::kResource) continue;
      const Resource* cell = resource_of(values[id].value);
      reaches_any = reaches_any || cell == nullptr;
      (step.op->effect == Effect::kWrites ? writes : reads).insert(cell);
    }
  }

  /// Whether these effects must stay after `earlier`.
  bool must_follow(const Effects& earlier) const {
    const auto meet = [](const std::set<const Resource*>& few,
                         const std::set<const Resource*>& many) {
      return std::ranges::any_of(few, [&](const Resource* cell) { return many.contains(cell); });
    };
    const auto has_variables = [](const Effects& of) {
      return !of.reads.empty() || !of.writes.empty();
    };
    return ((has_any || keeps_order) && (earlier.has_any || earlier.keeps_order)) ||
           meet(reads, earlier.writes) || meet(writes, earlier.reads) ||
           (reaches_any && has_variables(earlier)) || (earlier.reaches_any && has_variables(*this));
  }

  /// They write, check, wait or call the user.
  bool has_any = false;
  /// They touch the host's other state, such as a TensorArray.
  bool keeps_order = false;
  bool reaches_any = false;
  std::set<const Resource*> reads;
  std::set<const Resource*> writes;
};

class Grouper {
 public:
  Grouper(std::span<const PlacedStep> steps, const std::vector<ValueInfo>& values)
      : steps_(steps), values_(values), homes_(values.size()) {
    for (int at = 0; at < std::ssize(steps); ++at) {
      const PlacedStep& placed = steps[at];
      const StepKind kind = placed.step.kind;
      if (placed.site != Site::kHost) {
        const int last = last_of_unit(at);
        add_to_region(at, last);
        at = last;
      } else if (kind == StepKind::kKernel || kind == StepKind::kMerge ||
                 kind == StepKind::kResult) {
        add_to_host(at);
      } else {
        flush();
        stretches_.push_back({{at}});
      }
    }
    flush();
  }

  std::vector<Stretch> take() { return std::move(stretches_); }

 private:
  /// Which of the two open lists defines a value. It is forgotten at each flush.
  struct Home {
    int round = -1;
    bool is_deferred = false;
  };

  /// An unrolled loop moves as one.
  int last_of_unit(int at) const {
    for (int depth = 0;; ++at) {
      if (steps_[at].step.kind == StepKind::kLoopBegin) ++depth;
      if (steps_[at].step.kind == StepKind::kLoopEnd) --depth;
      if (depth == 0) return at;
    }
  }

  bool reads_open(int at, bool deferred_only) const {
    bool found = false;
    Step::for_each_use(steps_[at].step, [&](ValueId id) {
      found = found || (homes_[id].round == round_ && (homes_[id].is_deferred || !deferred_only));
    });
    return found;
  }

  void enlist(int at, bool is_deferred) {
    (is_deferred ? deferred_ : region_.steps).push_back(at);
    (is_deferred ? deferred_effects_ : region_effects_).add(steps_[at], values_);
    for (const ValueId id : steps_[at].step.outputs) homes_[id] = {round_, is_deferred};
  }

  void add_to_region(int first, int last) {
    Effects effects;
    int card = kNone;
    bool must_wait = false;
    for (int at = first; at <= last; ++at) {
      effects.add(steps_[at], values_);
      card = std::max(card, steps_[at].card);
      must_wait = must_wait || reads_open(at, true);
    }
    // A step that is waiting may fail, and then no later write must have happened.
    if (must_wait || effects.must_follow(deferred_effects_) ||
        (!effects.writes.empty() && may_deferred_fail_) ||
        (card != kNone && region_.card != kNone && card != region_.card)) {
      flush();
    }
    if (card != kNone) region_.card = card;
    for (int at = first; at <= last; ++at) enlist(at, false);
  }

  void add_to_host(int at) {
    Effects effects;
    effects.add(steps_[at], values_);
    const bool is_result = steps_[at].step.kind == StepKind::kResult;
    if (is_result || reads_open(at, false) || effects.must_follow(region_effects_) ||
        effects.must_follow(deferred_effects_)) {
      may_deferred_fail_ = may_deferred_fail_ || !is_result;
      return enlist(at, true);
    }
    stretches_.push_back({{at}});
  }

  void flush() {
    if (region_.card != kNone) {
      stretches_.push_back(std::move(region_));
    } else {
      for (const int at : region_.steps) stretches_.push_back({{at}});
    }
    for (const int at : std::exchange(deferred_, {})) stretches_.push_back({{at}});
    region_ = {};
    region_effects_ = deferred_effects_ = {};
    may_deferred_fail_ = false;
    ++round_;
  }

  std::span<const PlacedStep> steps_;
  const std::vector<ValueInfo>& values_;
  std::vector<Home> homes_;
  int round_ = 0;
  Stretch region_;
  Effects region_effects_;
  std::vector<int> deferred_;
  Effects deferred_effects_;
  bool may_deferred_fail_ = false;
  std::vector<Stretch> stretches_;
};

}  // namespace

std::vector<Stretch> group_steps(std::span<const PlacedStep> steps,
                                 const std::vector<ValueInfo>& values) {
  return Grouper(steps, values).take();
}

}  // namespace suiro::device

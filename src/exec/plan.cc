#include "exec/plan.h"

#include <algorithm>

namespace suiro {
namespace {

constexpr int kNone = -1;

struct Loop {
  int begin = kNone;
  int test = kNone;
  int end = kNone;
};

/// Pairs up the steps of each loop, and drops from guards what a loop's own guard has tested.
std::vector<Loop> link_loops(Plan& plan) {
  std::vector<Step>& steps = plan.program.steps;
  std::vector<Loop> loop_at(steps.size());
  std::vector<int> open;
  for (int at = 0; at < std::ssize(steps); ++at) {
    for (const int begin : open) {
      std::erase_if(steps[at].guard, [&](Condition c) { return contains(steps[begin].guard, c); });
    }
    if (steps[at].kind == StepKind::kLoopBegin) open.push_back(at);
    if (steps[at].kind == StepKind::kLoopTest) loop_at[open.back()].test = at;
    if (steps[at].kind == StepKind::kLoopEnd) {
      Loop& loop = loop_at[open.back()];
      loop.begin = open.back();
      loop.end = at;
      for (const int member : {loop.begin, loop.test, loop.end}) {
        plan.steps[member].loop_begin = loop.begin;
        plan.steps[member].loop_end = loop.end;
      }
      open.pop_back();
    }
  }
  return loop_at;
}

/// A point in the program: just after a step or, for a kLoopEnd, after the whole loop.
struct Point {
  int step = kNone;
  bool after_loop = false;
};

struct Lifetime {
  int home = kNone;  ///< The kLoopBegin of the loop that defines the value.
  int depth = 0;     ///< How many loops enclose its definition.
  int defined_at = kNone;
  Point last_use;
  Point last_use_after_home;  ///< Only a loop's variables have one.
};

std::vector<Lifetime> find_lifetimes(const Program& program, const std::vector<Loop>& loop_at) {
  std::vector<Lifetime> lifetimes(program.values.size());
  std::vector<int> open;
  for (int at = 0; at < std::ssize(program.steps); ++at) {
    const Step& step = program.steps[at];
    Step::for_each_use(step, [&](ValueId id) {
      Lifetime& life = lifetimes[id];
      const bool has_left_home = life.home != kNone && at > loop_at[life.home].end;
      const int depth = life.depth - (has_left_home ? 1 : 0);
      // A value that a deeper loop reads must last for all of that loop.
      (has_left_home ? life.last_use_after_home : life.last_use) =
          depth < std::ssize(open) ? Point{loop_at[open[depth]].end, true} : Point{at};
    });
    if (step.kind == StepKind::kLoopBegin) open.push_back(at);
    for (const ValueId id : step.outputs) {
      lifetimes[id] = {open.empty() ? kNone : open.back(), static_cast<int>(open.size()), at, {at}};
    }
    if (step.kind == StepKind::kLoopEnd) open.pop_back();
  }
  return lifetimes;
}

void place_releases(Plan& plan, const std::vector<Loop>& loop_at) {
  const std::vector<Lifetime> lifetimes = find_lifetimes(plan.program, loop_at);
  for (ValueId id = 0; id < std::ssize(lifetimes); ++id) {
    if (!plan.is_computed[id]) continue;
    const Lifetime& life = lifetimes[id];
    const auto release_at = [&](Point point) {
      StepPlan& step = plan.steps[point.step];
      (point.after_loop ? plan.steps[step.loop_begin].releases_after_loop : step.releases)
          .push_back(id);
    };
    if (life.last_use.step == kNone) {
      plan.unread_feeds.push_back(id);
    } else if (life.home == kNone || life.defined_at > loop_at[life.home].test) {
      release_at(life.last_use);
    } else {
      // The last pass through a loop leaves at the test, short of any release in the body.
      const Loop& home = loop_at[life.home];
      const bool is_variable = life.defined_at == home.begin;
      const bool is_spent = life.last_use.step > home.test && life.last_use.step < home.end;
      if (!is_variable || is_spent) release_at(life.last_use);
      const bool is_read_later = life.last_use_after_home.step != kNone;
      release_at(is_read_later ? life.last_use_after_home : Point{home.end, true});
    }
  }
}

void mark_dying_inputs(const Step& step, StepPlan& plan) {
  std::sort(plan.releases.begin(), plan.releases.end());
  for (std::size_t i = 0; i < std::min<std::size_t>(step.inputs.size(), 64); ++i) {
    if (std::binary_search(plan.releases.begin(), plan.releases.end(), step.inputs[i]) &&
        std::count(step.inputs.begin(), step.inputs.end(), step.inputs[i]) == 1) {
      plan.dying_inputs |= std::uint64_t{1} << i;
    }
  }
}

}  // namespace

Plan::Plan(Program source)
    : program(std::move(source)), steps(program.steps.size()), is_computed(program.values.size()) {
  for (const ValueId id : program.feeds) is_computed[id] = true;
  for (const Step& step : program.steps) {
    for (const ValueId id : step.outputs) is_computed[id] = true;
  }
  place_releases(*this, link_loops(*this));
  for (std::size_t at = 0; at < steps.size(); ++at) mark_dying_inputs(program.steps[at], steps[at]);

  std::vector<bool> is_read(program.values.size());
  for (const Step& step : program.steps) {
    Step::for_each_use(step, [&](ValueId id) { is_read[id] = true; });
  }
  for (std::size_t id = 0; id < is_read.size(); ++id) {
    if (is_computed[id] || !is_read[id]) program.values[id].value.reset();
  }
}

}  // namespace suiro

#include "exec/precedence.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "graph/graph_state.h"
#include "graph/user_ops.h"
#include "ops/collective_op.h"
#include "ops/flow/host_function.h"
#include "ops/state/container.h"
#include "ops/waiting_op.h"

namespace suiro {
namespace {

using detail::Node;

constexpr int kNoVertex = -1;

bool has_effect(const Step& step) {
  return step.kind == StepKind::kKernel && step.op->effect != Effect::kNone;
}

/// Where the results begin, with the read of a fetched variable.
int first_result(const std::vector<Step>& steps) {
  int at = 0;
  while (at < std::ssize(steps) && steps[at].kind != StepKind::kResult) ++at;
  const bool follows_read = at > 0 && at < std::ssize(steps) && has_effect(steps[at - 1]) &&
                            steps[at - 1].op->effect == Effect::kReads &&
                            steps[at - 1].node == steps[at].node;
  return follows_read ? at - 1 : at;
}

class PrecedenceFinder {
 public:
  PrecedenceFinder(const Plan& plan, Precedence& found)
      : plan_(plan),
        steps_(plan.program.steps),
        found_(found),
        results_(first_result(steps_)),
        definitions_(plan.program.values.size(), kNoVertex) {
    found_.before.resize(steps_.size());
    found_.joins_after.resize(steps_.size());
    found_.used.resize(steps_.size());
    found_.users.resize(definitions_.size());
    follow_loops();
    follow_values();
    for (int at = 0; at < results_; ++at) follow_state(at);
    follow_graph();
    for (int at = results_; at < std::ssize(steps_); ++at) {
      come_after_all(at, at == results_ ? 0 : at - 1);
    }
  }

 private:
  /// A variable by its cell, a table or a queue by its handle's value, or one of those below.
  using State = std::pair<const Resource*, ValueId>;
  static constexpr State kAnyVariable = {nullptr, -1};
  static constexpr State kOtherRanks = {nullptr, -2};
  static constexpr State kAllEffects = {nullptr, -3};

  struct Accesses {
    int write = kNoVertex;
    std::vector<int> reads;
  };

  int end_of(int loop) const { return plan_.steps[loop].loop_end; }

  /// The kLoopBegin of the outermost loop that holds `step` but not `other`, or kNoVertex.
  int loop_without(int step, int other) const {
    int outermost = kNoVertex;
    for (int loop = loops_[step]; loop != kNoVertex && (other < loop || other > end_of(loop));
         loop = outer_loops_.at(loop)) {
      outermost = loop;
    }
    return outermost;
  }

  /// What `other` must wait for, to be sure that `step` will not run again.
  int seen_from(int other, int step) const {
    const int loop = loop_without(step, other);
    return loop == kNoVertex ? step : end_of(loop);
  }

  void come_after_all(int step, int first) {
    for (int earlier = first; earlier < step; ++earlier) found_.before[step].push_back(earlier);
  }

  void follow_loops() {
    std::vector<int> open = {kNoVertex};
    std::vector<int> gates;  // For each open loop, its kLoopBegin and then its kLoopTest.
    for (int at = 0; at < std::ssize(steps_); ++at) {
      const StepKind kind = steps_[at].kind;
      if (!gates.empty()) found_.before[at].push_back(gates.back());
      if (kind == StepKind::kLoopBegin) {
        outer_loops_[at] = open.back();
        open.push_back(at);
        gates.push_back(at);
      }
      loops_.push_back(open.back());
      if (kind == StepKind::kLoopTest) come_after_all(at, std::exchange(gates.back(), at));
      if (kind == StepKind::kLoopEnd) {
        come_after_all(at, gates.back());
        open.pop_back();
        gates.pop_back();
      }
    }
  }

  void add_user(ValueId id, int step) {
    // A loop's variables outlive it.
    int home = definitions_[id];
    if (home != kNoVertex && steps_[home].kind == StepKind::kLoopBegin) --home;
    const int user = seen_from(home, step);
    std::vector<int>& users = found_.users[id];
    if (!users.empty() && users.back() == user) return;
    users.push_back(user);
    found_.used[user].push_back(id);
  }

  void follow_values() {
    for (int at = 0; at < std::ssize(steps_); ++at) {
      Step::for_each_use(steps_[at], [&](ValueId id) {
        if (plan_.is_computed[id]) add_user(id, at);
        if (definitions_[id] == kNoVertex) return;
        found_.before[at].push_back(seen_from(at, definitions_[id]));
      });
      for (const ValueId id : steps_[at].outputs) {
        definitions_[id] = at;
        add_user(id, at);
      }
    }
  }

  void access(int step, State state, bool writes) {
    // A loop waits as a whole, since later steps rely on this one even if its body never runs.
    const auto come_after = [&](int earlier) {
      if (earlier == kNoVertex || earlier == step) return;
      const int loop = loop_without(step, earlier);
      found_.before[loop == kNoVertex ? step : loop].push_back(seen_from(step, earlier));
    };
    Accesses& so_far = accesses_[state];
    come_after(so_far.write);
    if (!writes) return so_far.reads.push_back(step);
    for (const int read : std::exchange(so_far.reads, {})) come_after(read);
    so_far.write = step;
  }

  void follow_state(int at) {
    const Step& step = steps_[at];
    if (!has_effect(step)) return;
    const OpDef& op = *step.op;
    access(at, kAllEffects, op.trait<HoldsSteps>() != nullptr);
    if (op.effect != Effect::kStateful) {
      for (const ValueId id : step.inputs) {
        if (plan_.program.values[id].dtype != DType::kResource) continue;
        const Resource* cell = resource_of(plan_.program.values[id].value);
        access(at, kAnyVariable, cell == nullptr);
        if (cell != nullptr) access(at, {cell, 0}, op.effect == Effect::kWrites);
      }
    } else if (step.node->op->trait<CollectiveOp>() != nullptr) {
      access(at, kOtherRanks, true);
    } else if (const auto* use = op.trait<UsesQueue>()) {
      // Closing must not turn away an earlier enqueue, unless it is meant to.
      if (*use == UsesQueue::kTakes) return;
      const bool closes = *use == UsesQueue::kCloses;
      access(at, {nullptr, step.inputs[0]},
             closes && !step.attrs.get<bool>("cancel_pending_enqueues"));
    } else if (op.takes_handles && op.trait<ContainerOp>() == nullptr && !step.inputs.empty()) {
      access(at, {nullptr, step.inputs[0]}, step.outputs.empty());
    }
  }

  int last_step_of(int vertex) const {
    return vertex < std::ssize(steps_) ? vertex : last_steps_[vertex - steps_.size()];
  }

  int join(std::vector<int> vertices) {
    std::erase(vertices, kNoVertex);
    std::sort(vertices.begin(), vertices.end());
    vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
    if (vertices.size() < 2) return vertices.empty() ? kNoVertex : vertices[0];
    int last = 0;
    for (const int vertex : vertices) last = std::max(last, last_step_of(vertex));
    const int added = static_cast<int>(found_.before.size());
    found_.before.push_back(std::move(vertices));
    found_.joins_after[last].push_back(added);
    last_steps_.push_back(last);
    return added;
  }

  static std::vector<const Node*> dependencies_of(const Node& node) {
    std::vector<const Node*> nodes(node.control_inputs.begin(), node.control_inputs.end());
    for (const Output input : node.inputs) {
      const Node& source = input.op().node();
      if (source.op->role != Role::kNextIteration) nodes.push_back(&source);
    }
    return nodes;
  }

  /// The kLoopEnd of the loop that an Exit leaves, if the optimiser has kept that.
  int end_left_by(const Node& exit) const {
    const Node& fork = exit.inputs[0].op().node();
    if (fork.op->role != Role::kSwitch) return kNoVertex;
    const auto end = ends_.find(&fork.inputs[1].op().node());
    return end == ends_.end() ? kNoVertex : end->second;
  }

  /// The vertex that is done once `root` and all that it depends on have had their effects. Steps
  /// with none are left out, since the optimiser moves and merges those.
  int vertex_of(const Node& root) {
    std::vector<std::pair<const Node*, bool>> stack = {{&root, false}};
    while (!stack.empty()) {
      const auto [node, is_expanded] = stack.back();
      stack.pop_back();
      if (is_expanded) {
        std::vector<int> vertices = std::move(effects_[node]);
        if (node->op->role == Role::kExit) vertices.push_back(end_left_by(*node));
        for (const Node* other : dependencies_of(*node)) vertices.push_back(vertices_[other]);
        vertices_[node] = join(std::move(vertices));
      } else if (vertices_.try_emplace(node, kNoVertex).second) {
        stack.emplace_back(node, true);
        for (const Node* other : dependencies_of(*node)) stack.emplace_back(other, false);
      }
    }
    return vertices_[&root];
  }

  /// Control edges are gone from a program, and so are the data edges that the optimiser folded.
  void follow_graph() {
    const auto lock = steps_.front().node->graph->lock();
    for (int at = 0; at < results_; ++at) {
      if (has_effect(steps_[at])) effects_[steps_[at].node].push_back(at);
      if (steps_[at].kind == StepKind::kLoopEnd) ends_[steps_[at].node] = at;
    }
    for (const ValueId id : plan_.program.feeds) {
      const Node* fed = plan_.program.source_of(id);
      if (!effects_.contains(fed)) vertices_[fed] = kNoVertex;
    }
    for (int at = 0; at < results_; ++at) {
      for (const StepPart& part : steps_[at].all_parts()) {
        for (const Node* other : dependencies_of(*part.node)) {
          // A part of a running sum comes before some of its node's inputs.
          const int vertex = vertex_of(*other);
          if (vertex != kNoVertex && last_step_of(vertex) < at) found_.before[at].push_back(vertex);
        }
      }
    }
  }

  const Plan& plan_;
  const std::vector<Step>& steps_;
  Precedence& found_;
  int results_;
  std::vector<int> definitions_;
  /// For each step, the kLoopBegin of its innermost loop.
  std::vector<int> loops_;
  std::unordered_map<int, int> outer_loops_;
  std::map<State, Accesses> accesses_;
  std::vector<int> last_steps_;
  std::unordered_map<const Node*, std::vector<int>> effects_;
  /// By LoopCond node.
  std::unordered_map<const Node*, int> ends_;
  std::unordered_map<const Node*, int> vertices_;
};

}  // namespace

bool may_wait(const Step& step) {
  return has_effect(step) && step.op->effect == Effect::kStateful &&
         (step.op->trait<UsesQueue>() != nullptr || step.op->trait<CallsHost>() != nullptr ||
          step.op->trait<DefinedByUser>() != nullptr);
}

bool has_side_effect(const OpDef& op) {
  if (op.effect != Effect::kStateful) return op.effect == Effect::kWrites;
  const bool makes_handle = !op.outputs.empty() && op.outputs[0].dtype == DType::kResource;
  return !makes_handle && op.trait<ContainerOp>() == nullptr && op.find_attr("seed2") == nullptr;
}

Precedence::Precedence(const Plan& plan) { const PrecedenceFinder finder(plan, *this); }

Precedence::Gain Precedence::gain_of_overtaking(const Program& program, int step) const {
  std::vector<bool> is_held(before.size());
  const auto hold = [&](int vertex) {
    is_held[vertex] = vertex == step || std::any_of(before[vertex].begin(), before[vertex].end(),
                                                    [&](int other) { return is_held[other]; });
  };
  Gain gain = Gain::kNothing;
  for (int at = step; at < std::ssize(program.steps); ++at) {
    hold(at);
    for (const int join : joins_after[at]) hold(join);
    const Step& later = program.steps[at];
    if (is_held[at] || later.kind != StepKind::kKernel) continue;
    if (later.op->trait<UsesQueue>() != nullptr) return Gain::kQueueWork;
    // A fetch counts, since its failure would end the wait.
    const bool is_fetched = std::any_of(later.outputs.begin(), later.outputs.end(), [&](int id) {
      return users[id].size() == 1 || program.steps[users[id].back()].kind == StepKind::kResult;
    });
    if (is_fetched || has_side_effect(*later.op)) gain = Gain::kOtherWork;
  }
  return gain;
}

}  // namespace suiro

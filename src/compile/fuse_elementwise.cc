// A group of elementwise steps stays open, and grows, until some other step needs one of its
// results; it then runs just before that step.
#include <map>

#include "compile/editing.h"
#include "compile/fused_step.h"
#include "compile/passes.h"
#include "compile/strided_reads.h"
#include "kernels/fused.h"

namespace suiro {
namespace {

// An operation takes up to three registers.
constexpr int kMaxCost = kernels::FusedProgram::kMaxRegisters / 3;
// Shorter runs are copied faster by the op that makes the view, which can block a transpose.
constexpr std::int64_t kMinViewRun = 16;
constexpr int kNoGroup = -1;

struct Group {
  std::vector<Step> members;
  int cost = 0;
};

class Fuser {
 public:
  explicit Fuser(Program& program)
      : program_(program), uses_(count_uses(program)), group_of_(uses_.size(), kNoGroup) {
    for (Step& step : std::exchange(program.steps, {})) visit(std::move(step));
    close_all();
  }

 private:
  std::int64_t size_of_result(const Step& step) const {
    return program_.values[step.outputs[0]].shape.size();
  }

  bool can_join(ValueId input, const Step& step) const {
    if (group_of_[input] == kNoGroup) return false;
    const Step& member = open_.at(group_of_[input]).members.front();
    return member.guard == step.guard && member.waits == step.waits &&
           size_of_result(member) == size_of_result(step);
  }

  void visit(Step step) {
    const int cost = fused_cost(program_, step) + selection_cost(program_, step);
    const bool reshapes_member = is_pure(step) && step.is_checked && step.op->only_reshapes &&
                                 can_join(step.inputs[0], step);
    if ((cost > 0 && cost <= kMaxCost) || reshapes_member) {
      join(std::move(step), reshapes_member ? 1 : cost);
      return;
    }
    if (is_barrier(step)) {
      close_all();
      views_.clear();
    }
    Step::for_each_use(step, [&](ValueId id) { close(group_of_[id]); });
    note_views(step);
    program_.steps.push_back(std::move(step));
  }

  void join(Step step, int cost) {
    for (const Condition condition : step.guard) close(group_of_[condition.predicate]);
    for (const ValueId input : step.inputs) {
      if (!can_join(input, step)) close(group_of_[input]);
    }
    const int id = groups_made_++;
    Group& group = open_[id];
    group.cost = cost;
    for (const ValueId input : step.inputs) {
      const int other = group_of_[input];
      if (other == kNoGroup || other == id) continue;
      if (group.cost + open_[other].cost > kMaxCost) {
        close(other);
        continue;
      }
      Group joined = std::move(open_.extract(other).mapped());
      group.cost += joined.cost;
      for (Step& member : joined.members) add_member(id, std::move(member));
    }
    if (group.members.empty() && step.op->only_reshapes) {
      open_.erase(id);
      program_.steps.push_back(std::move(step));
    } else {
      add_member(id, std::move(step));
    }
  }

  void add_member(int id, Step step) {
    group_of_[step.outputs[0]] = id;
    open_[id].members.push_back(std::move(step));
  }

  void note_views(const Step& step) {
    std::vector<std::pair<ValueId, StridedView>> found;
    const ValueId source =
        describe_strided_reads(program_, step, [&](int output, const kernels::StridedCopy& copy) {
          const auto axes = copy.axes();
          if (copy.is_contiguous() || (axes[0].from_stride != 0 && axes[0].from_stride != 1) ||
              (axes[0].size < kMinViewRun && axes.size() > 1)) {
            return;
          }
          found.push_back(
              {step.outputs[output], {0, copy.from_offset(), {axes.begin(), axes.end()}}});
        });
    for (auto& [id, view] : found) {
      view.source = source;
      views_.emplace(id, std::move(view));
    }
  }

  void close_all() {
    while (!open_.empty()) close(open_.begin()->first);
  }

  void close(int id) {
    if (id == kNoGroup) return;
    std::vector<Step> members = std::move(open_.extract(id).mapped().members);
    std::map<ValueId, int> inner_uses;
    for (const Step& member : members) group_of_[member.outputs[0]] = kNoGroup;
    const auto reads_view = [&](ValueId input) { return views_.contains(input); };
    if (members.size() == 1 &&
        std::none_of(members[0].inputs.begin(), members[0].inputs.end(), reads_view)) {
      program_.steps.push_back(std::move(members[0]));
      return;
    }

    // A reshape that others need is done again afterwards, so its input is needed as well.
    std::vector<ValueId> outputs;
    std::vector<Step> reshapes;
    for (auto member = members.rbegin(); member != members.rend(); ++member) {
      const ValueId result = member->outputs[0];
      const bool is_needed = uses_[result] > inner_uses[result];
      if (is_needed && member->op->only_reshapes) {
        reshapes.push_back(*member);
        continue;
      }
      if (is_needed) outputs.push_back(result);
      for (const ValueId input : member->inputs) ++inner_uses[input];
    }
    program_.steps.push_back(fuse_steps(program_, members, views_, outputs));
    program_.steps.insert(program_.steps.end(), reshapes.rbegin(), reshapes.rend());
  }

  Program& program_;
  std::vector<int> uses_;
  /// For the results of open groups.
  std::vector<int> group_of_;
  std::map<int, Group> open_;
  int groups_made_ = 0;
  StridedViews views_;
};

}  // namespace

void fuse_elementwise(Program& program) { const Fuser pass(program); }

}  // namespace suiro

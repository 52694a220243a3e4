#include "device/copies.h"

#include <map>

#include "device/region.h"

namespace suiro::device {
namespace {

class Copier {
 public:
  Copier(const Program& program, const Placement& placement, std::vector<ValueInfo>& values)
      : placement_(placement), values_(values), before_(program.steps.size() + 1) {
    std::vector<PlacedStep> placed;
    for (int at = 0; at < std::ssize(program.steps); ++at) {
      placed.push_back(visit(at, program.steps));
      if (placed.back().step.kind == StepKind::kLoopBegin) open_loops_.push_back(at);
      if (placed.back().step.kind == StepKind::kLoopEnd) open_loops_.pop_back();
    }
    for (std::size_t at = 0; at < placed.size(); ++at) {
      for (Step& copy : before_[at]) steps_.push_back({std::move(copy)});
      steps_.push_back(std::move(placed[at]));
    }
  }

  std::vector<PlacedStep> take() { return std::move(steps_); }

 private:
  PlacedStep visit(int at, const std::vector<Step>& steps) {
    PlacedStep placed{steps[at], placement_.site(at), placement_.card(at), placement_.form(at)};
    int place = 0;
    Step::for_each_use(placed.step, [&](ValueId& id) {
      const int input = place++;
      if (input >= std::ssize(placed.step.inputs) || placement_.wants_on_host(at, input)) {
        if (placement_.may_be_on_card(id)) id = on_host(id, at, *placed.step.node);
        placed.host_values.push_back(id);
      } else if (placed.site == Site::kCard && placed.form != nullptr && is_host_result(id)) {
        id = on_card(id, placement_.card_for(at), *steps[placement_.producer(id)].node);
      }
    });
    return placed;
  }

  ValueId add_copy(const OpDef& op, ValueId id, int place, const detail::Node& cause, Attrs attrs) {
    values_.push_back({.dtype = values_[id].dtype});
    const auto copy = static_cast<ValueId>(values_.size()) - 1;
    before_[place].push_back({.op = &op,
                              .attrs = std::move(attrs),
                              .node = &cause,
                              .inputs = {id},
                              .outputs = {copy},
                              .is_checked = true});
    return copy;
  }

  /// The copy is made outside the loops that its source is made outside of.
  ValueId on_host(ValueId id, int at, const detail::Node& reader) {
    const auto outside = std::ranges::find_if(
        open_loops_, [&](int begin) { return begin > placement_.producer(id); });
    const int loop = outside == open_loops_.begin() ? kNone : outside[-1];
    const auto [known, is_new] = downloads_.try_emplace({id, loop});
    if (is_new)
      known->second =
          add_copy(copy_to_host_op(), id, outside == open_loops_.end() ? at : *outside, reader, {});
    return known->second;
  }

  /// Feeds and the few numbers that the host works out reach a card with its region's one upload.
  bool is_host_result(ValueId id) const {
    const int source = placement_.producer(id);
    return source != kNone && placement_.site(source) == Site::kHost &&
           !placement_.may_be_on_card(id) && !placement_.is_needed(id) &&
           is_supported(values_[id].dtype) && placement_.loop_end(source) == kNone;
  }

  ValueId on_card(ValueId id, int card, const detail::Node& source) {
    const auto [known, is_new] = uploads_.try_emplace({id, card});
    if (is_new)
      known->second =
          add_copy(copy_to_gpu_op(), id, placement_.producer(id) + 1, source, {{"card", card}});
    return known->second;
  }

  const Placement& placement_;
  std::vector<ValueInfo>& values_;
  /// For each step, the copies to make first.
  std::vector<std::vector<Step>> before_;
  std::vector<int> open_loops_;
  /// By value, and by the loop or the card that the copy is made in.
  std::map<std::pair<ValueId, int>, ValueId> downloads_;
  std::map<std::pair<ValueId, int>, ValueId> uploads_;
  std::vector<PlacedStep> steps_;
};

}  // namespace

std::vector<PlacedStep> add_copies(const Program& program, const Placement& placement,
                                   std::vector<ValueInfo>& values) {
  return Copier(program, placement, values).take();
}

}  // namespace suiro::device

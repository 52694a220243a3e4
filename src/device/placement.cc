#include "device/placement.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "compile/editing.h"
#include "device/repeated_rows.h"
#include "graph/registry.h"
#include "ops/state/container.h"
#include "suiro/device_spec.h"

namespace suiro::device {
namespace {

using Kind = Form::Kind;

/// Programs put variables on the CPU to share them among towers, which a card does better, or
/// because they are too large for one.
constexpr std::int64_t kLeastBytesKeptOnCpu = std::int64_t{1} << 30;

Pin parse_pin(const detail::Node* node) {
  if (node == nullptr || node->device.empty()) return {};
  const DeviceSpec spec = DeviceSpec::try_parse(node->device).value_or(DeviceSpec());
  const std::int64_t index = spec.index.value_or(0);
  if ((spec.type != "CPU" && spec.type != "GPU") || index < 0 || !std::in_range<int>(index)) {
    return {};
  }
  return {spec.type == "CPU" ? Pin::Kind::kCpu : Pin::Kind::kGpu, static_cast<int>(index)};
}

bool is_assertion(const Step& step) {
  static const OpDef& assertion = registry().at("Assert");
  return step.op == &assertion;
}

bool is_loop_step(const Step& step) {
  return step.kind == StepKind::kLoopBegin || step.kind == StepKind::kLoopTest ||
         step.kind == StepKind::kLoopEnd;
}

std::size_t place_among(const std::vector<ValueId>& ids, ValueId id) {
  return std::ranges::find(ids, id) - ids.begin();
}

}  // namespace

Pin pin_of(const Step& step) { return parse_pin(step.node); }

Pin pin_within_gpu_run(const Step& step, const Program& program) {
  const Pin own = pin_of(step);
  const bool takes_handle = step.op != nullptr && step.op->takes_handles && !step.inputs.empty();
  const auto* cell =
      takes_handle
          ? dynamic_cast<const VariableCell*>(resource_of(program.values[step.inputs[0]].value))
          : nullptr;
  if (cell == nullptr) return own;
  const Pin variable = parse_pin(program.source_of(step.inputs[0]));
  const std::int64_t bytes = cell->declared_shape().size() * std::int64_t(size_of(cell->dtype()));
  if (variable.kind == Pin::Kind::kCpu && bytes >= kLeastBytesKeptOnCpu) return variable;
  return own.kind == Pin::Kind::kGpu ? own : variable.kind == Pin::Kind::kGpu ? variable : Pin{};
}

bool only_assigns(const Step& step) {
  return step.op->type == "Assign" || step.op->type == "AssignVariableOp";
}

Placement::Placement(const Program& program, const PartitionOptions& options)
    : program_(program),
      steps_(program.steps),
      options_(options),
      partners_(steps_.size(), kNone),
      is_evaluated_(steps_.size()),
      is_rolled_(steps_.size(), !options.unrolls_loops),
      sites_(steps_.size()),
      cards_(steps_.size(), kNone),
      producers_(program.values.size(), kNone),
      is_fixed_(producers_.size()),
      is_needed_(producers_.size()),
      may_be_on_card_(producers_.size()),
      container_links_(producers_.size()) {
  survey();
  find_needed();
  find_worthwhile();
  keep_outside_regions(outside_handles_);
}

bool Placement::is_scalar(ValueId id) const {
  if (is_constant(id)) return program_.values[id].value.size() == 1;
  const Step* step = producers_[id] == kNone ? nullptr : &steps_[producers_[id]];
  if (step == nullptr) {
    const detail::Node* fed = program_.source_of(id);
    return fed != nullptr && fed->outputs[0].shape.rank() == 0;
  }
  if (step->kind == StepKind::kLoopBegin)
    return is_scalar(step->inputs[place_among(step->outputs, id)]);
  if (step->op != nullptr && step->op != step->node->op) {
    const auto* cell = step->inputs.empty() ? nullptr
                                            : dynamic_cast<const VariableCell*>(resource_of(
                                                  program_.values[step->inputs[0]].value));
    return cell != nullptr && cell->declared_shape().rank() == 0;
  }
  const std::size_t place = place_among(step->outputs, id);
  return place >= step->node->outputs.size() || step->node->outputs[place].shape.rank() == 0;
}

ValueId Placement::container_of(ValueId handle) const {
  while (container_links_[handle] != handle) handle = container_links_[handle];
  return handle;
}

ValueId Placement::container_at(int step) const {
  const Step& own = steps_[step];
  return container_of(is_handle(own.inputs[0]) ? own.inputs[0] : own.outputs[0]);
}

/// Whether a value of a step on a container goes into it or comes out of it.
bool Placement::is_content(int step, ValueId id) const {
  const Step& own = steps_[step];
  if (is_handle(id)) return false;
  if (producers_[id] == step)
    return !own.op->outputs[place_among(own.outputs, id)].type_attr.empty();
  const auto* op = own.op->trait<ContainerOp>();
  return op != nullptr && op->value > 0 && own.inputs[op->value] == id;
}

bool Placement::has_needed_contents(int step, ValueId id) const {
  return needed_contents_.contains({container_at(step), program_.values[id].dtype});
}

void Placement::join_containers(int step) {
  const Step& own = steps_[step];
  const auto link = [&](ValueId a, ValueId b) {
    if (!is_handle(a) || !is_handle(b)) return;
    if (is_constant(a)) return outside_handles_.push_back(b);
    const ValueId first = container_of(a);
    const ValueId second = container_of(b);
    container_links_[std::max(first, second)] = std::min(first, second);
  };
  if (own.kind == StepKind::kLoopBegin || own.kind == StepKind::kLoopEnd) {
    for (std::size_t i = 0; i < own.inputs.size(); ++i)
      link(own.inputs[i], steps_[loops_[step]].outputs[i]);
  } else if (own.kind == StepKind::kMerge) {
    for (const ValueId input : own.inputs) link(input, own.outputs[0]);
  } else {
    for (const auto* ids : {&own.inputs, &own.outputs}) {
      for (const ValueId id : *ids) {
        if (has_kind(step, Kind::kHolds)) {
          link(own.inputs[0], id);
        } else if (is_handle(id) && !is_constant(id)) {
          outside_handles_.push_back(id);
        }
      }
    }
  }
}

void Placement::survey() {
  std::iota(container_links_.begin(), container_links_.end(), 0);
  for (ValueId id = 0; id < std::ssize(is_fixed_); ++id)
    is_fixed_[id] = is_constant(id) && !is_handle(id);
  std::vector<int> open = {kNone};
  for (int at = 0; at < std::ssize(steps_); ++at) {
    const Step& step = steps_[at];
    forms_.push_back(form_of(step, program_));
    pins_.push_back(pin_within_gpu_run(step, program_));
    // Rows are looked up where their variable is.
    const int source = step.inputs.empty() ? kNone : producers_[step.inputs[0]];
    if (source != kNone && step.op != nullptr && step.op->type.starts_with("Gather") &&
        steps_[source].op != nullptr && steps_[source].op->effect == Effect::kReads) {
      pins_.back() = pins_[source];
    }
    outer_loops_.push_back(open.back());
    if (step.kind == StepKind::kLoopBegin) open.push_back(at);
    loops_.push_back(open.back());
    if (step.kind == StepKind::kLoopEnd) {
      partners_[open.back()] = at;
      open.pop_back();
    }
    join_containers(at);
    bool is_fixed = is_pure(step) || step.kind == StepKind::kMerge;
    const auto note = [&](ValueId id) { is_fixed = is_fixed && is_fixed_[id]; };
    if (step.kind == StepKind::kMerge) Step::for_each_use(step, note);
    std::ranges::for_each(step.inputs, note);
    for (const ValueId id : step.outputs) {
      producers_[id] = at;
      is_fixed_[id] = (is_fixed && !is_handle(id)) || has_kind(at, Kind::kMeasures);
    }
  }
  for (int at = 0; at < std::ssize(steps_); ++at) {
    for (const ValueId id : steps_[at].inputs) {
      if (has_kind(at, Kind::kHolds) && is_content(at, id))
        stored_values_.emplace(container_at(at), id);
    }
  }
}

/// Whether the host can work the step out with no real arithmetic on arrays.
bool Placement::can_evaluate(int step) const {
  const Step& own = steps_[step];
  const auto is_fixed = [&](ValueId id) { return is_fixed_[id]; };
  if (is_assertion(own)) return std::ranges::all_of(own.inputs, is_fixed);
  if (own.kind != StepKind::kMerge && (!is_pure(own) || has_kind(step, Kind::kMeasures)))
    return false;
  return std::ranges::all_of(own.inputs, [&](ValueId id) {
    return !is_handle(id) &&
           (is_fixed(id) || !is_floating(program_.values[id].dtype) || is_scalar(id));
  });
}

void Placement::need(ValueId id) {
  if (is_needed_[id] || is_handle(id)) return;
  is_needed_[id] = true;
  pending_needs_.push_back(id);
}

void Placement::evaluate_on_host(int step) {
  is_evaluated_[step] = true;
  for (const ValueId id : steps_[step].inputs) need(id);
}

void Placement::follow_need(ValueId id) {
  const int at = producers_[id];
  if (at == kNone) return;
  const Step& step = steps_[at];
  const DType dtype = program_.values[id].dtype;
  if (step.kind == StepKind::kLoopBegin) {
    need(step.inputs[place_among(step.outputs, id)]);
    need(steps_[partners_[at]].inputs[place_among(step.outputs, id)]);
  } else if (has_kind(at, Kind::kHolds)) {
    if (!is_content(at, id) || is_floating(dtype) ||
        !needed_contents_.emplace(container_at(at), dtype).second)
      return;
    for (auto [stored, last] = stored_values_.equal_range(container_at(at)); stored != last;
         ++stored) {
      if (program_.values[stored->second].dtype == dtype) need(stored->second);
    }
  } else if (step.kind == StepKind::kMerge ? id == step.outputs[0] && can_evaluate(at)
                                           : can_evaluate(at)) {
    evaluate_on_host(at);
  }
}

void Placement::find_needed() {
  for (int at = 0; at < std::ssize(steps_); ++at) {
    const Step& step = steps_[at];
    for (const Condition condition : step.guard) need(condition.predicate);
    for (const Guard& guard : step.cases) {
      for (const Condition condition : guard) need(condition.predicate);
    }
    for (int i = 0; i < std::ssize(step.inputs); ++i) {
      if (step.kind == StepKind::kLoopTest ||
          (forms_[at] != nullptr && forms_[at]->is_host_input(step, i))) {
        need(step.inputs[i]);
      }
    }
    const bool is_shape_arithmetic = !step.outputs.empty() && is_fixed_[step.outputs[0]] &&
                                     !is_floating(program_.values[step.outputs[0]].dtype);
    // A real that a card has computed is better copied than computed again.
    const bool lacks_form = step.kind == StepKind::kKernel && forms_[at] == nullptr &&
                            std::ranges::all_of(step.inputs, [&](ValueId id) {
                              return is_fixed_[id] || !is_floating(program_.values[id].dtype);
                            });
    if ((is_shape_arithmetic || lacks_form) && can_evaluate(at)) evaluate_on_host(at);
  }
  while (!pending_needs_.empty()) {
    const ValueId id = pending_needs_.back();
    pending_needs_.pop_back();
    follow_need(id);
  }
}

/// Marks the steps that are worth a card by themselves, and those that take what such steps give.
void Placement::spread_from_anchors(std::vector<bool>& from_card) const {
  std::set<ValueId> containers;
  // The second round follows what loops carry back.
  for (int round = 0; round < 2; ++round) {
    for (int at = 0; at < std::ssize(steps_); ++at) {
      const Step& step = steps_[at];
      if (is_evaluated_[at] || has_kind(at, Kind::kMeasures) ||
          (step.kind == StepKind::kKernel && forms_[at] == nullptr))
        continue;
      const bool holds = has_kind(at, Kind::kHolds);
      const bool is_anchor =
          options_.takes_all || pins_[at].kind == Pin::Kind::kGpu ||
          has_kind(at, Kind::kMultiplies) ||
          (holds ? containers.contains(container_at(at))
                 : step.op != nullptr && step.op->takes_handles && !only_assigns(step));
      from_card[at] =
          from_card[at] || is_anchor || std::ranges::any_of(step.inputs, [&](ValueId id) {
            return producers_[id] != kNone && from_card[producers_[id]];
          });
      if (!from_card[at]) continue;
      if (holds) containers.insert(container_at(at));
      if (loops_[at] != kNone) from_card[loops_[at]] = true;
      if (step.kind == StepKind::kLoopBegin && outer_loops_[at] != kNone)
        from_card[outer_loops_[at]] = true;
    }
  }
}

/// Work that neither comes from a card nor goes to one, such as preparing input, is left to the
/// host.
void Placement::find_worthwhile() {
  is_worthwhile_.resize(steps_.size());
  spread_from_anchors(is_worthwhile_);
  std::vector<bool> is_wanted(producers_.size());
  for (auto at = static_cast<int>(steps_.size()) - 1; at >= 0; --at) {
    const Step& step = steps_[at];
    const bool feeds_card =
        std::ranges::any_of(step.outputs, [&](ValueId id) { return is_wanted[id]; });
    if (loops_[at] != kNone) {
      is_worthwhile_[at] = is_worthwhile_[loops_[at]];
    } else if (step.op != nullptr && step.op->effect == Effect::kReads && step.inputs.size() == 1) {
      is_worthwhile_[at] = feeds_card;
    } else {
      is_worthwhile_[at] = is_worthwhile_[at] || feeds_card;
    }
    const bool can_be_on_card = step.kind == StepKind::kKernel
                                    ? forms_[at] != nullptr && !has_kind(at, Kind::kMeasures)
                                    : step.kind != StepKind::kResult;
    if (!is_worthwhile_[at] || !can_be_on_card || is_evaluated_[at] ||
        pins_[at].kind == Pin::Kind::kCpu)
      continue;
    for (const ValueId id : step.inputs) is_wanted[id] = true;
  }
}

Site Placement::evaluation_site(int step) const {
  const std::vector<ValueId>& inputs = steps_[step].inputs;
  if (std::ranges::all_of(inputs, [&](ValueId id) { return is_fixed_[id]; })) return Site::kTracing;
  const auto is_traced = [&](ValueId id) {
    return producers_[id] != kNone && sites_[producers_[id]] != Site::kHost && !may_be_on_card_[id];
  };
  // Each value that comes from outside is part of its region's signature, so it must seldom be new.
  const bool can_be_keys = std::ranges::all_of(
      inputs, [&](ValueId id) { return is_fixed_[id] || is_traced(id) || is_scalar(id); });
  const bool belongs =
      loops_[step] != kNone ? !is_rolled_[loops_[step]] : std::ranges::any_of(inputs, is_traced);
  return can_be_keys && belongs ? Site::kTracing : Site::kHost;
}

Site Placement::site_for(int step) const {
  const Step& own = steps_[step];
  if (is_loop_step(own)) return is_rolled_[loops_[step]] ? Site::kHost : Site::kTracing;
  const auto is_outside = [&](ValueId id) {
    return is_handle(id) && outside_containers_.contains(container_of(id));
  };
  const bool is_merge = own.kind == StepKind::kMerge;
  if (std::ranges::any_of(own.inputs, is_outside) ||
      ((is_merge || has_kind(step, Kind::kHolds)) &&
       std::ranges::any_of(own.outputs, is_outside))) {
    return Site::kHost;
  }
  if (has_kind(step, Kind::kMeasures) || (is_merge && is_handle(own.outputs[0])))
    return Site::kTracing;
  if (has_kind(step, Kind::kHolds)) return Site::kCard;
  if (is_evaluated_[step]) return evaluation_site(step);
  const bool can_run =
      is_merge ? is_supported(program_.values[own.outputs[0]].dtype) : forms_[step] != nullptr;
  const bool must_run = own.kind == StepKind::kKernel && sums_repeated_rows(own);
  return must_run || (can_run && is_worthwhile_[step] && pins_[step].kind != Pin::Kind::kCpu)
             ? Site::kCard
             : Site::kHost;
}

int Placement::card_for(int step) const {
  const std::vector<int>& visible = options_.cards;
  if (pins_[step].kind == Pin::Kind::kGpu) return visible[pins_[step].index % visible.size()];
  for (const ValueId id : steps_[step].inputs) {
    const int source = producers_[id];
    if (source != kNone && cards_[source] != kNone && !steps_[step].op->takes_handles)
      return cards_[source];
  }
  return visible[0];
}

void Placement::note_outputs(int step) {
  const Step& own = steps_[step];
  for (const ValueId id : own.outputs) {
    const bool fits = is_supported(program_.values[id].dtype);
    if (own.kind == StepKind::kLoopBegin) {
      may_be_on_card_[id] = fits && !is_needed_[id] && (is_worthwhile_[step] || !is_rolled_[step]);
    } else if (has_kind(step, Kind::kHolds)) {
      may_be_on_card_[id] = fits && is_content(step, id) && !has_needed_contents(step, id);
    } else {
      may_be_on_card_[id] = fits && sites_[step] == Site::kCard &&
                            (own.kind != StepKind::kMerge || id == own.outputs[0]);
    }
  }
}

bool Placement::wants_on_host(int step, int input) const {
  const Step& own = steps_[step];
  const ValueId id = own.inputs[input];
  if (is_handle(id) || own.kind == StepKind::kResult || has_kind(step, Kind::kMeasures))
    return false;
  if (own.kind == StepKind::kLoopBegin || own.kind == StepKind::kLoopEnd) {
    return !may_be_on_card_[steps_[loops_[step]].outputs[input]];
  }
  if (has_kind(step, Kind::kHolds)) {
    return forms_[step]->is_host_input(own, input) ||
           (is_content(step, id) && has_needed_contents(step, id));
  }
  return sites_[step] != Site::kCard ||
         (forms_[step] != nullptr && forms_[step]->is_host_input(own, input));
}

bool Placement::can_unroll(int begin) const {
  const int end = partners_[begin];
  const auto is_made_within = [&](ValueId id) {
    return may_be_on_card_[id] && producers_[id] >= begin;
  };
  const auto can_be_carried = [&](ValueId id) {
    return is_handle(id) ? !outside_containers_.contains(container_of(id))
                         : is_supported(program_.values[id].dtype);
  };
  std::set<int> cards;
  for (int at = begin; at <= end; ++at) {
    const Step& step = steps_[at];
    bool needs_download = false;
    for (int i = 0; i < std::ssize(step.inputs); ++i) {
      needs_download = needs_download || (wants_on_host(at, i) && is_made_within(step.inputs[i]));
    }
    const auto waits_for_card = [&](const Guard& guard) {
      return std::ranges::any_of(
          guard, [&](Condition condition) { return is_made_within(condition.predicate); });
    };
    if (sites_[at] == Site::kHost || needs_download || waits_for_card(step.guard) ||
        std::ranges::any_of(step.cases, waits_for_card)) {
      return false;
    }
    if (sites_[at] == Site::kCard && forms_[at] != nullptr && forms_[at]->traced)
      cards.insert(cards_[at]);
  }
  return cards.size() == 1 && std::ranges::all_of(steps_[begin].outputs, can_be_carried);
}

void Placement::place() {
  for (const ValueId id : program_.feeds) may_be_on_card_[id] = options_.has_feeds_on_card;
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (int at = 0; at < std::ssize(steps_); ++at) {
      sites_[at] = site_for(at);
      // What only hands tensors on can do so on any card.
      const bool computes =
          sites_[at] == Site::kCard && forms_[at] != nullptr && forms_[at]->traced;
      cards_[at] = computes ? card_for(at) : kNone;
      note_outputs(at);
    }
    for (auto at = static_cast<int>(steps_.size()) - 1; at >= 0; --at) {
      if (steps_[at].kind != StepKind::kLoopBegin || is_rolled_[at] || can_unroll(at)) continue;
      is_rolled_[at] = true;
      has_changed = true;
    }
  }
}

void Placement::keep_outside_regions(const std::vector<ValueId>& handles) {
  for (const ValueId id : handles) outside_containers_.insert(container_of(id));
  place();
}

}  // namespace suiro::device

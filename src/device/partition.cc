#include "device/partition.h"

#include <cstdio>

#include "device/grouping.h"
#include "device/region.h"
#include "device/repeated_rows.h"

namespace suiro::device {
namespace {

/// One way to cut a program up.
class Cut {
 public:
  Cut(const Program& program, const Placement& placement)
      : values_(program.values),
        steps_(add_copies(program, placement, values_)),
        stretches_(group_steps(steps_, values_)),
        homes_(values_.size(), kNone),
        readers_(values_.size()) {
    for (int place = 0; place < std::ssize(stretches_); ++place) {
      const int home = stretches_[place].card == kNone ? kNone : place;
      for (const int at : stretches_[place].steps) {
        const Step& step = steps_[at].step;
        Step::for_each_use(step, [&](ValueId id) {
          if (homes_[id] == home || values_[id].value) return;
          (step.kind == StepKind::kResult ? readers_[id].result : readers_[id].other) = true;
          if (values_[id].dtype == DType::kResource) stray_handles_.push_back(id);
        });
        for (const ValueId id : step.outputs) homes_[id] = home;
      }
    }
  }

  /// Those that enter or leave a region. What they name would not be there when it is replayed.
  const std::vector<ValueId>& stray_handles() const { return stray_handles_; }

  void rewrite(Program& program, const PartitionOptions& options) {
    std::vector<Step> steps;
    for (const Stretch& stretch : stretches_) {
      if (options.logs_placement) log_stretch(stretch, options.cards);
      steps.push_back(stretch.card == kNone ? std::move(steps_[stretch.steps[0]].step)
                                            : make_region(stretch, options.precision));
    }
    program.steps = std::move(steps);
    program.values = std::move(values_);
  }

 private:
  /// Who reads a value outside its region.
  struct Readers {
    bool result = false;
    bool other = false;
  };

  void log_stretch(const Stretch& stretch, const std::vector<int>& cards) const {
    const auto number = std::ranges::find(cards, stretch.card) - cards.begin();
    for (const int at : stretch.steps) {
      const bool is_on_card = stretch.card != kNone && steps_[at].site == Site::kCard;
      log_placement(steps_[at].step, is_on_card ? fmt::format("GPU:{}", number) : "CPU:0");
    }
  }

  Step make_region(const Stretch& stretch, GpuPrecision precision) {
    RegionSource source{.card = stretch.card, .precision = precision};
    Program& inner = source.program;
    std::unordered_map<ValueId, ValueId> inner_ids;
    std::unordered_map<ValueId, std::size_t> input_places;
    std::vector<ValueId> inputs;
    std::vector<ValueId> outputs;
    for (const int at : stretch.steps) {
      Step step = std::move(steps_[at].step);
      Step::for_each_use(step, [&](ValueId& id) {
        const auto [known, is_new] = inner_ids.try_emplace(id, std::ssize(inner.values));
        if (is_new) inner.add_value(values_[id]);
        if (is_new && !values_[id].value) {
          input_places[id] = inputs.size();
          inputs.push_back(id);
          inner.feeds.push_back(known->second);
        }
        id = known->second;
      });
      source.is_key.resize(inputs.size());
      for (const ValueId id : steps_[at].host_values) {
        if (const auto input = input_places.find(id); input != input_places.end())
          source.is_key[input->second] = true;
      }
      for (ValueId& id : step.outputs) {
        const ValueId own = inner_ids[id] = inner.add_value(values_[id]);
        if (readers_[id].result || readers_[id].other) {
          outputs.push_back(id);
          source.outputs.push_back(own);
          source.is_fetched.push_back(!readers_[id].other);
        }
        id = own;
      }
      source.is_on_card.push_back(steps_[at].site == Site::kCard);
      inner.steps.push_back(std::move(step));
    }
    Tensor handle;
    Step step = region_step(std::move(source), handle);
    inputs.push_back(static_cast<ValueId>(values_.size()));
    values_.push_back({.dtype = DType::kResource, .shape = {}, .value = std::move(handle)});
    step.inputs = std::move(inputs);
    step.outputs = std::move(outputs);
    return step;
  }

  std::vector<ValueInfo> values_;
  std::vector<PlacedStep> steps_;
  std::vector<Stretch> stretches_;
  /// For each value, the stretch that defines it if that is a region.
  std::vector<int> homes_;
  std::vector<Readers> readers_;
  std::vector<ValueId> stray_handles_;
};

}  // namespace

void log_placement(const Step& step, std::string_view device) {
  if (step.op != step.node->op) return;
  std::fputs(fmt::format("{}: ({}): /job:localhost/replica:0/task:0/device:{}\n", step.node->name,
                         step.op->type, device)
                 .c_str(),
             stderr);
}

void partition(Program& program, const PartitionOptions& options) {
  absorb_row_sums(program, [&](const Step& step) {
    return form_of(step, program) != nullptr &&
           pin_within_gpu_run(step, program).kind != Pin::Kind::kCpu;
  });
  Placement placement(program, options);
  for (;;) {
    Cut cut(program, placement);
    if (cut.stray_handles().empty()) return cut.rewrite(program, options);
    placement.keep_outside_regions(cut.stray_handles());
  }
}

}  // namespace suiro::device

#include <string_view>
#include <unordered_map>

#include "compile/editing.h"
#include "compile/passes.h"
#include "ops/flow/host_function.h"

namespace suiro {
namespace {

// Larger constants are seldom repeated, and cost time to compare.
constexpr std::size_t kMaxMergedBytes = 256;
// Twins in branches that exclude each other never merge, so the search for one is cut short.
constexpr int kMaxCandidates = 8;

std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  return (hash ^ value ^ hash >> 32) * 0x9e3779b97f4a7c15;
}

void merge_constants(Program& program) {
  std::unordered_multimap<std::uint64_t, ValueId> seen;
  Renaming renaming;
  for (ValueId id = 0; id < std::ssize(program.values); ++id) {
    const Tensor& value = program.values[id].value;
    if (!has_value(program.values[id]) || value.dtype() == DType::kString ||
        value.byte_size() > kMaxMergedBytes) {
      continue;
    }
    const std::string_view bytes(static_cast<const char*>(value.raw()), value.byte_size());
    const std::uint64_t hash = std::hash<std::string_view>()(bytes);
    const auto [first, last] = seen.equal_range(hash);
    const auto twin = std::find_if(first, last, [&](const auto& entry) {
      return identical(program.values[entry.second].value, value);
    });
    if (twin == last) {
      seen.emplace(hash, id);
    } else {
      renaming.replace(id, twin->second);
    }
  }
  for (Step& step : program.steps) renaming.apply(step);
}

class StepMerger {
 public:
  explicit StepMerger(const Program& program) : program_(program) {
    std::vector<std::size_t> open;
    for (const Step& step : program.steps) {
      if (step.kind == StepKind::kLoopBegin) {
        open.push_back(loop_writes_.size());
        loop_writes_.push_back(false);
      }
      if (step.kind == StepKind::kLoopEnd) open.pop_back();
      if (!has_effect(step, Effect::kWrites) && !calls_host(step)) continue;
      for (const std::size_t loop : open) loop_writes_[loop] = true;
    }
  }

  /// Returns whether the step is the first of its kind.
  bool visit(const Step& step, Renaming& renaming) {
    if (step.kind == StepKind::kLoopBegin) {
      if (loop_writes_[loops_seen_]) ++all_version_;
      open_loops_.push_back(loops_seen_++);
    }
    if (step.kind == StepKind::kLoopEnd) open_loops_.pop_back();
    if (has_effect(step, Effect::kWrites)) note_write(step);
    if (calls_host(step)) ++all_version_;
    if (!is_pure(step) && !has_effect(step, Effect::kReads)) return true;

    const std::int64_t version = is_pure(step) ? 0 : version_of(step.inputs[0]);
    std::uint64_t hash = mix(reinterpret_cast<std::uintptr_t>(step.op), version);
    for (const ValueId input : step.inputs) hash = mix(hash, input);
    std::vector<Earlier>& candidates = seen_[hash];
    for (const Earlier& earlier : candidates) {
      if (earlier.version != version || !serves(earlier, step)) continue;
      for (std::size_t i = 0; i < step.outputs.size(); ++i) {
        renaming.replace(step.outputs[i], earlier.step->outputs[i]);
      }
      return false;
    }
    if (std::ssize(candidates) == kMaxCandidates) candidates.erase(candidates.begin());
    candidates.push_back({&step, open_loops_.back(), version});
    return true;
  }

 private:
  struct Earlier {
    const Step* step;
    int loop;
    std::int64_t version;
  };

  static bool has_effect(const Step& step, Effect effect) {
    return step.op != nullptr && step.op->effect == effect;
  }

  static bool calls_host(const Step& step) {
    return has_effect(step, Effect::kStateful) && step.op->trait<CallsHost>() != nullptr;
  }

  bool serves(const Earlier& earlier, const Step& step) const {
    const Step& twin = *earlier.step;
    return twin.op == step.op && twin.inputs == step.inputs && implies(step.guard, twin.guard) &&
           (twin.waits & ~step.waits) == 0 &&
           std::count(open_loops_.begin(), open_loops_.end(), earlier.loop) > 0 &&
           twin.outputs.size() == step.outputs.size() && twin.attrs == step.attrs &&
           std::equal(twin.outputs.begin(), twin.outputs.end(), step.outputs.begin(),
                      [&](ValueId a, ValueId b) {
                        return program_.values[a].shape == program_.values[b].shape;
                      });
  }

  void note_write(const Step& step) {
    ++writes_;
    for (const ValueId input : step.inputs) {
      if (program_.values[input].dtype != DType::kResource) continue;
      ++(has_value(program_.values[input]) ? versions_[input] : all_version_);
    }
  }

  /// A number that grows with every write that may be to the variable behind `handle`.
  std::int64_t version_of(ValueId handle) {
    return all_version_ + (has_value(program_.values[handle]) ? versions_[handle] : writes_);
  }

  const Program& program_;
  std::unordered_map<std::uint64_t, std::vector<Earlier>> seen_;
  std::vector<bool> loop_writes_;
  std::vector<int> open_loops_ = {-1};
  int loops_seen_ = 0;
  std::unordered_map<ValueId, std::int64_t> versions_;
  std::int64_t all_version_ = 0;
  std::int64_t writes_ = 0;
};

}  // namespace

void merge_duplicates(Program& program) {
  merge_constants(program);
  StepMerger merger(program);
  rewrite_steps(program,
                [&](Step& step, Renaming& renaming) { return merger.visit(step, renaming); });
}

}  // namespace suiro

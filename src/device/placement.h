// Where each step of a program runs. What decides shapes and branches stays with the host.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "device/forms.h"
#include "device/partition.h"

namespace suiro::device {

/// What tf.device asked for.
struct Pin {
  enum class Kind : std::uint8_t { kNone, kCpu, kGpu };

  Kind kind = Kind::kNone;
  int index = 0;
};
Pin pin_of(const Step& step);
/// A step on a variable runs where that is best kept, so that it does not go to and fro.
Pin pin_within_gpu_run(const Step& step, const Program& program);

/// Whether the step replaces a variable's value, which it can do anywhere.
bool only_assigns(const Step& step);

enum class Site : std::uint8_t {
  kHost,
  /// On the host too, but within a region, and so only when that is traced.
  kTracing,
  kCard,
};

class Placement {
 public:
  Placement(const Program& program, const PartitionOptions& options);

  /// Places all again, with the stack or TensorArray behind each of `handles` outside any region.
  void keep_outside_regions(const std::vector<ValueId>& handles);

  /// A loop's own steps are kTracing if it is unrolled.
  Site site(int step) const { return sites_[step]; }
  /// The place in list_gpus() of the card that computes the step; kNone if there is nothing to
  /// compute.
  int card(int step) const { return cards_[step]; }
  /// The card that a kernel step would use.
  int card_for(int step) const;
  const Form* form(int step) const { return forms_[step]; }
  /// Whether it is computed for the sake of a shape or a branch.
  bool is_needed(ValueId id) const { return is_needed_[id]; }
  bool may_be_on_card(ValueId id) const { return may_be_on_card_[id]; }
  /// Whether the step must have that input in the host's memory. So it must its predicates.
  bool wants_on_host(int step, int input) const;
  /// kNone for a feed or a constant.
  int producer(ValueId id) const { return producers_[id]; }
  int loop_end(int begin) const { return partners_[begin]; }

 private:
  bool has_kind(int step, Form::Kind kind) const {
    return forms_[step] != nullptr && forms_[step]->kind == kind;
  }
  bool is_handle(ValueId id) const { return program_.values[id].dtype == DType::kResource; }
  bool is_constant(ValueId id) const { return static_cast<bool>(program_.values[id].value); }
  bool is_scalar(ValueId id) const;
  bool is_content(int step, ValueId id) const;
  bool has_needed_contents(int step, ValueId id) const;
  bool can_evaluate(int step) const;
  ValueId container_of(ValueId handle) const;
  ValueId container_at(int step) const;

  void survey();
  void join_containers(int step);
  void find_needed();
  void need(ValueId id);
  void evaluate_on_host(int step);
  void follow_need(ValueId id);
  void find_worthwhile();
  void spread_from_anchors(std::vector<bool>& from_card) const;

  void place();
  Site site_for(int step) const;
  Site evaluation_site(int step) const;

  void note_outputs(int step);
  bool can_unroll(int begin) const;

  const Program& program_;
  const std::vector<Step>& steps_;
  const PartitionOptions& options_;

  // By step.
  std::vector<const Form*> forms_;
  std::vector<Pin> pins_;
  std::vector<int> loops_;        ///< The kLoopBegin of the innermost loop, which may be itself.
  std::vector<int> outer_loops_;  ///< The same, but for a kLoopBegin the loop around it.
  std::vector<int> partners_;     ///< For a kLoopBegin, its kLoopEnd.
  std::vector<bool> is_evaluated_;
  std::vector<bool> is_worthwhile_;
  std::vector<bool> is_rolled_;
  std::vector<Site> sites_;
  std::vector<int> cards_;

  // By value.
  std::vector<int> producers_;
  std::vector<bool> is_fixed_;  ///< It follows from constants and shapes alone.
  std::vector<bool> is_needed_;
  std::vector<bool> may_be_on_card_;
  std::vector<ValueId> container_links_;

  std::vector<ValueId> pending_needs_;
  std::vector<ValueId> outside_handles_;
  std::set<ValueId> outside_containers_;
  std::set<std::pair<ValueId, DType>> needed_contents_;
  std::multimap<ValueId, ValueId> stored_values_;
};

}  // namespace suiro::device

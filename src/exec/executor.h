#pragma once

#include <memory>
#include <vector>

#include "exec/plan.h"
#include "exec/shape_memo.h"
#include "exec/watch.h"

namespace suiro {

class Overtaker;

/// Sees each step that a run takes. It may stop the run by throwing.
class StepObserver {
 public:
  virtual ~StepObserver() = default;

  /// A copy of an input that is kept from here keeps the step from overwriting that input.
  virtual void before(const Step& step, const KernelContext::Call& call) = 0;
  /// Not called if the step throws.
  virtual void after(const Step& step, const KernelContext::Call& call) = 0;
};

/// Runs a plan, one run at a time. It keeps small buffers and the shapes last seen, so that a
/// repeated run or a loop's next iteration has little to do but call kernels.
class Executor {
 public:
  explicit Executor(std::shared_ptr<const Plan> plan);
  ~Executor();

  const std::shared_ptr<const Plan>& plan() const { return plan_; }

  /// Sets the value of the plan's feed number `index` for the next run.
  void feed(int index, Tensor value) { slots_[plan_->program.feeds[index]] = std::move(value); }
  /// Appends the plan's results, which share memory with nothing. After a throw, the executor
  /// must not be used again.
  void run(Watch& watch, std::vector<Tensor>& results);
  void run(Watch& watch, std::vector<Tensor>& results, StepObserver& observer);

 private:
  /// How a kernel's output shapes are found.
  enum class Shapes : std::uint8_t {
    kFixed,    ///< Known when the plan was made.
    kByRule,   ///< By the shape rule, in each run.
    kByKernel  ///< By the kernel, and then compared with what the plan expects.
  };

  /// A step, with its values resolved to this executor's slots.
  struct Instruction {
    StepKind kind;
    Shapes shapes;
    bool is_guarded;
    bool has_work;
    bool is_watched;
    Kernel kernel;
    KernelContext::Call call;
    std::span<const ValueId> releases;
    ValueInfo* output_infos;
    ShapeMemo memo;
  };

  template <class Observer>
  void run_steps(Watch& watch, std::vector<Tensor>& results, Observer& observer);
  /// Returns the step that the next one follows. Out of order, it releases nothing.
  template <bool kInOrder, class Observer>
  std::size_t take_step(std::size_t at, std::vector<Tensor>& results, Observer& observer);
  /// Takes a step that may wait, and returns whether the rest of the run was done meanwhile.
  template <class Observer>
  bool take_watched_step(std::size_t at, std::vector<Tensor>& results, Observer& observer);

  bool holds(const Guard& guard, const Step& step) const;
  const Tensor& value(ValueId id) const;
  Tensor take(const Instruction& instruction, std::size_t input);
  void release(std::span<const ValueId> ids);

  void run_kernel(std::size_t at);
  void apply_shape_rule(Instruction& instruction);
  void check_outputs(const Step& step) const;
  void merge(std::size_t at);
  void carry_variables(std::size_t at);
  std::size_t leave_loop(std::size_t at);

  std::shared_ptr<const Plan> plan_;
  std::vector<Tensor> slots_;
  std::vector<Instruction> instructions_;
  std::vector<const Tensor*> inputs_;
  std::vector<Tensor*> outputs_;
  std::vector<ValueInfo> output_infos_;
  std::vector<Tensor> in_transit_;
  /// Null unless a step is watched.
  std::unique_ptr<Overtaker> overtaker_;
};

}  // namespace suiro

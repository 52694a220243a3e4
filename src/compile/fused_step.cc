#include "compile/fused_step.h"

#include <map>

#include "compile/editing.h"
#include "kernels/fused.h"
#include "ops/math/elementwise.h"
#include "ops/math/selection.h"

namespace suiro {
namespace {

using kernels::Elementwise;
using kernels::FusedProgram;
using kernels::StridedCopy;

struct FusedKernel final : Resource {
  explicit FusedKernel(std::int64_t size) : program(size) {}

  FusedProgram program;
  /// For each output, the input that it may overwrite, or -1.
  std::vector<int> donors;
};

/// The last input is the handle of a FusedKernel.
void run_fused(KernelContext& c) {
  const int input_count = c.num_inputs() - 1;
  const auto& kernel = *static_cast<const FusedKernel*>(resource_of(c.input(input_count)));
  const void* inputs[FusedProgram::kMaxRegisters];
  void* outputs[FusedProgram::kMaxRegisters];
  for (int i = 0; i < input_count; ++i) inputs[i] = c.input(i).raw();
  for (int i = 0; i < c.num_outputs(); ++i) {
    const int donor = kernel.donors[i];
    outputs[i] = (donor < 0 ? c.allocate(i) : c.allocate_reusing(i, {donor})).raw();
  }
  kernel.program.run(inputs, outputs);
}

const OpDef& fused_op() {
  static const auto* const op = new OpDef{.type = "Fused", .kernel_function = run_fused};
  return *op;
}

/// Fusing it would leave an error with no one node to blame.
bool can_fail(Elementwise f, const ValueInfo& last_operand) {
  using enum Elementwise;
  if (!is_integer(last_operand.dtype) ||
      (f != kDiv && f != kFloorDiv && f != kMod && f != kFloorMod && f != kPow)) {
    return false;
  }
  const Tensor& value = last_operand.value;
  return !has_value(last_operand) || value.size() != 1 || integer_at(value) <= 0;
}

StridedCopy broadcast_reader(const Shape& from, const Shape& to) {
  StridedCopy reader;
  std::int64_t from_stride = 1;
  std::int64_t to_stride = 1;
  for (int back = 1; back <= to.rank(); ++back) {
    const std::int64_t size = back <= from.rank() ? from.dim(-back) : 1;
    reader.wrap(to.dim(-back), size == 1 ? 0 : from_stride, to_stride);
    from_stride *= size;
    to_stride *= to.dim(-back);
  }
  return reader;
}

class FusedBuilder {
 public:
  FusedBuilder(Program& program, const StridedViews& views, std::int64_t size)
      : program_(program), views_(views), kernel_(std::make_shared<FusedKernel>(size)) {}

  void add(const Step& step) {
    const ValueInfo result = program_.values[step.outputs[0]];
    const DType dtype = program_.values[step.inputs[0]].dtype;
    FusedProgram& fused = kernel_->program;
    int value = operand(step.inputs[0], result.shape);
    if (step.op->trait<ConvertsType>() != nullptr) {
      value = fused.convert(kernels::find_conversion(dtype, result.dtype), value,
                            static_cast<int>(size_of(result.dtype)));
    } else if (step.op->trait<SelectsElements>() != nullptr) {
      const int x = operand(step.inputs[1], result.shape);
      value = fused.select(value, x, operand(step.inputs[2], result.shape));
    } else if (const auto* op = step.op->trait<ElementwiseOp>()) {
      const kernels::SpanKernel& kernel = kernels::span_kernel(op->function, dtype);
      const std::vector<ValueId> others = later_operands(program_, step);
      if (others.empty()) value = fused.apply(kernel, value, value);
      for (const ValueId other : others) {
        value = fused.apply(kernel, value, operand(other, result.shape));
      }
    }
    results_[step.outputs[0]] = value;
  }

  Step finish(const Step& last, const std::vector<ValueId>& outputs) {
    FusedProgram& fused = kernel_->program;
    for (const ValueId output : outputs) fused.store(results_.at(output));
    fused.finish();
    for (int i = 0; i < std::ssize(outputs); ++i)
      kernel_->donors.push_back(fused.overwritable_input(i));
    inputs_.push_back(program_.add_constant(make_handle(kernel_)));
    return {.op = &fused_op(),
            .node = last.node,
            .inputs = inputs_,
            .outputs = outputs,
            .guard = last.guard,
            .is_checked = true};
  }

 private:
  /// The register that holds `id`, broadcast to `shape`.
  int operand(ValueId id, const Shape& shape) {
    if (const auto found = results_.find(id); found != results_.end()) return found->second;
    const ValueInfo& info = program_.values[id];
    StridedCopy reader = broadcast_reader(info.shape, shape);
    if (const auto view = views_.find(id); view != views_.end() && reader.is_contiguous()) {
      id = view->second.source;
      reader = StridedCopy(view->second.offset);
      for (const auto& axis : view->second.axes)
        reader.wrap(axis.size, axis.from_stride, axis.to_stride);
    }

    std::vector<std::int64_t> key = {id, reader.from_offset()};
    for (const auto& axis : reader.axes()) key.insert(key.end(), {axis.size, axis.from_stride});
    const auto [load, is_new] = loads_.try_emplace(std::move(key));
    if (is_new) {
      const auto input = std::find(inputs_.begin(), inputs_.end(), id) - inputs_.begin();
      if (input == std::ssize(inputs_)) inputs_.push_back(id);
      load->second = kernel_->program.load(static_cast<int>(input), reader,
                                           static_cast<int>(size_of(info.dtype)));
    }
    return load->second;
  }

  Program& program_;
  const StridedViews& views_;
  std::shared_ptr<FusedKernel> kernel_;
  std::vector<ValueId> inputs_;
  std::map<ValueId, int> results_;
  std::map<std::vector<std::int64_t>, int> loads_;
};

}  // namespace

std::vector<ValueId> later_operands(Program& program, const Step& step) {
  const char* attr = step.op->trait<ElementwiseOp>()->operand_attr;
  if (attr == nullptr) return {step.inputs.begin() + 1, step.inputs.end()};
  const DType dtype = program.values[step.inputs[0]].dtype;
  return {program.add_constant(Tensor::scalar(step.attrs.get<float>(attr)).cast(dtype))};
}

int fused_cost(const Program& program, const Step& step) {
  if (!is_pure(step) || !step.is_checked || step.inputs.empty()) return 0;
  const ValueInfo& result = program.values[step.outputs[0]];
  const DType dtype = program.values[step.inputs[0]].dtype;
  if (result.shape.size() == 0 || !is_fusable(dtype) || !is_fusable(result.dtype)) return 0;
  if (step.op->trait<ConvertsType>() != nullptr) {
    const bool rounds = !step.attrs.get<bool>("Truncate");
    return rounds && kernels::find_conversion(dtype, result.dtype) != nullptr ? 1 : 0;
  }
  const auto* op = step.op->trait<ElementwiseOp>();
  if (op == nullptr || (op->applies != nullptr && !op->applies(step.attrs)) ||
      can_fail(op->function, program.values[step.inputs.back()]) ||
      kernels::span_kernel(op->function, dtype).function == nullptr) {
    return 0;
  }
  const bool has_one_input = kernels::is_unary(op->function) || op->operand_attr != nullptr;
  return has_one_input ? 1 : static_cast<int>(step.inputs.size()) - 1;
}

int selection_cost(const Program& program, const Step& step) {
  const auto* op = checked_trait<SelectsElements>(step);
  if (op == nullptr) return 0;
  const ValueInfo& result = program.values[step.outputs[0]];
  const bool is_by_element = op->broadcasts || program.values[step.inputs[0]].shape == result.shape;
  // With its three operands it may take more registers than one operation.
  return is_by_element && result.shape.size() > 0 && is_fusable(result.dtype) ? 2 : 0;
}

Step fuse_steps(Program& program, std::span<const Step> members, const StridedViews& views,
                const std::vector<ValueId>& outputs) {
  FusedBuilder builder(program, views, program.values[members[0].outputs[0]].shape.size());
  for (const Step& member : members) builder.add(member);
  Step fused = builder.finish(members.back(), outputs);
  for (const Step& member : members) fused.parts.push_back({member.op, member.node});
  return fused;
}

}  // namespace suiro

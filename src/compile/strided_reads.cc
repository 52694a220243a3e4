#include "compile/strided_reads.h"

#include "compile/editing.h"

namespace suiro {

ValueId describe_strided_reads(const Program& program, const Step& step, StridedRead::Visit visit) {
  const auto* trait = checked_trait<StridedRead>(step);
  if (trait == nullptr) return -1;
  const ValueInfo& source = program.values[step.inputs[trait->source]];
  if (!is_plain(source.dtype) || source.shape.size() == 0) return -1;
  // Never read, except that borrowing bools would check their bytes.
  const DType dtype = source.dtype == DType::kBool ? uint8 : source.dtype;
  const Tensor shape_only = Tensor::borrow(dtype, source.shape, &source);
  std::vector<const Tensor*> inputs;
  for (const ValueId id : step.inputs) {
    const bool is_source = std::ssize(inputs) == trait->source;
    if (!is_source && !has_value(program.values[id])) return -1;
    inputs.push_back(is_source ? &shape_only : &program.values[id].value);
  }
  std::vector<ValueInfo> infos;
  for (const ValueId id : step.outputs) {
    if (infos.emplace_back(program.values[id]).shape.size() == 0) return -1;
  }
  const std::vector<Tensor*> no_outputs(infos.size());
  const KernelContext::Call call{step.op, &step.attrs, inputs, no_outputs, infos.data()};
  trait->describe(KernelContext(call), visit);
  return step.inputs[trait->source];
}

}  // namespace suiro

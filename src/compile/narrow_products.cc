#include <unordered_map>

#include "compile/editing.h"
#include "compile/passes.h"
#include "compile/strided_reads.h"
#include "ops/math/narrowing.h"

namespace suiro {
namespace {

/// The first column that `step` takes of `matrix`, if it takes a run of whole columns; or else -1.
std::int64_t first_column(const Program& program, const Step& step, ValueId matrix) {
  const Shape& whole = program.values[matrix].shape;
  const Shape& part = program.values[step.outputs[0]].shape;
  if (part.rank() != 2 || part[0] != whole[0] || part[1] >= whole[1]) return -1;
  std::int64_t first = -1;
  const ValueId source =
      describe_strided_reads(program, step, [&](int /*output*/, const kernels::StridedCopy& copy) {
        const auto axes = copy.axes();
        if (axes.size() == 2 && axes[0].size == part[1] && axes[0].from_stride == 1 &&
            axes[1].from_stride == whole[1] && copy.from_offset() + part[1] <= whole[1]) {
          first = copy.from_offset();
        }
      });
  return source == matrix ? first : -1;
}

}  // namespace

void narrow_products(Program& program) {
  const std::vector<int> uses = count_uses(program);
  // By their results.
  std::unordered_map<ValueId, Step*> products;
  rewrite_steps(program, [&](Step& step, Renaming& /*renaming*/) {
    if (checked_trait<SkipsColumns>(step) != nullptr && step.inputs.size() == 2 &&
        uses[step.outputs[0]] == 1) {
      products[step.outputs[0]] = &step;
    }
    const auto* read = checked_trait<StridedRead>(step);
    if (read == nullptr || step.outputs.size() != 1) return true;
    const auto found = products.find(step.inputs[read->source]);
    if (found == products.end()) return true;
    Step& product = *found->second;
    const std::int64_t first = first_column(program, step, found->first);
    const auto applies = product.op->trait<SkipsColumns>()->applies;
    if (first < 0 || product.guard != step.guard ||
        !applies(product.attrs, program.values[product.inputs[1]],
                 program.values[step.outputs[0]].shape)) {
      return true;
    }
    product.attrs.set(kFirstColumnAttr, first);
    product.outputs = step.outputs;
    product.take_on(step);
    return false;
  });
}

}  // namespace suiro

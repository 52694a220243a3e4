#include "graph/evaluate.h"

#include <algorithm>
#include <vector>

#include "core/parallel.h"
#include "graph/kernel_context.h"
#include "graph/node.h"
#include "suiro/error.h"

namespace suiro {
namespace {

// Partly known values are shape vectors and their like.
constexpr std::int64_t kMaxPartialSize = 64;

bool can_be_partial(const ValueInfo& info) {
  const std::int64_t size = info.shape.size();
  return (info.dtype == int32 || info.dtype == int64) && size >= 0 && size <= kMaxPartialSize;
}

/// Whether the elements of an input reach the outputs as they are.
bool passes_on(const OpDef& op, const Attrs& attrs, int input, std::span<const ValueInfo> outputs) {
  if (op.trait<KeepsIntegers>() != nullptr) return can_be_partial(outputs[0]);
  return op.only_moves_data &&
         detail::input_arg(op, attrs, input).type_attr == op.outputs[0].type_attr;
}

Tensor partial_value(const ValueInfo& info) {
  if (info.value && info.value.shape() == info.shape) return info.value;
  const std::vector<std::int64_t> unknown(info.shape.size(), kUnknownElement);
  return from_integers(unknown, info.dtype).reshaped(info.shape);
}

void store_value(Tensor value, bool from_partial, ValueInfo& output) {
  if (from_partial) {
    const std::vector<std::int64_t> elements = to_integers(value);
    output.is_partial = std::count(elements.begin(), elements.end(), kUnknownElement) > 0;
  }
  output.shape = value.shape();
  output.value = std::move(value);
}

}  // namespace

bool infer_shapes(const OpDef& op, const Attrs& attrs, std::span<const ValueInfo* const> inputs,
                  std::span<ValueInfo> outputs) {
  ShapeContext context(op, attrs, inputs, outputs);
  if (op.shape_rule != nullptr) op.shape_rule(context);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const bool value_matters = (context.used_values() >> std::min<std::size_t>(i, 63) & 1) != 0;
    if (!inputs[i]->shape.is_known() || (value_matters && !has_value(*inputs[i]))) return false;
  }
  return true;
}

void infer_values(const OpDef& op, const Attrs& attrs, std::span<const ValueInfo* const> inputs,
                  std::span<ValueInfo> outputs) {
  if (op.effect != Effect::kNone || op.takes_handles || op.kernel_function == nullptr) return;
  if (std::all_of(outputs.begin(), outputs.end(), has_value)) return;
  try {
    std::vector<Tensor> values;
    bool is_partial = false;
    for (int i = 0; i < static_cast<int>(inputs.size()); ++i) {
      if (has_value(*inputs[i])) {
        values.push_back(inputs[i]->value);
      } else if (can_be_partial(*inputs[i]) && passes_on(op, attrs, i, outputs)) {
        values.push_back(partial_value(*inputs[i]));
        is_partial = true;
      } else {
        return;
      }
    }
    std::vector<const Tensor*> arguments(values.size());
    std::transform(values.begin(), values.end(), arguments.begin(), [](Tensor& t) { return &t; });
    std::vector<Tensor> results(outputs.size());
    std::vector<Tensor*> slots(results.size());
    std::transform(results.begin(), results.end(), slots.begin(), [](Tensor& t) { return &t; });

    const KernelContext::Call call{&op, &attrs, arguments, slots, outputs.data()};
    KernelContext context(call);
    if (needs_kernel(op, outputs)) {
      const ComputeScope scope(0);
      op.kernel_function(context);
    } else {
      for (int i = 0; i < context.num_outputs(); ++i) context.allocate(i);
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      store_value(std::move(results[i]), is_partial, outputs[i]);
    }
  } catch (const Error&) {
    return;
  }
}

}  // namespace suiro

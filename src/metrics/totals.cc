#include "metrics/totals.h"

#include "suiro/array.h"
#include "suiro/math.h"
#include "suiro/variable.h"

namespace suiro::metrics {
namespace {

Input local_zeros(const std::string& name, const Shape& shape, DType dtype) {
  return Variable(shape, initializers::zeros(), {.dtype = dtype, .trainable = false, .local = true},
                  name);
}

TotalMaker total_maker = local_zeros;

}  // namespace

void set_total_maker(TotalMaker maker) { total_maker = maker; }

Total add_total(const std::string& name, Output addend, const Shape& shape) {
  const Input variable = total_maker(name, shape, addend.dtype());
  return {variable, assign_add(variable, addend)};
}

Metric metric_of(Formula formula, const std::vector<Total>& totals) {
  std::vector<Input> before;
  std::vector<Input> after;
  for (const Total& total : totals) {
    before.push_back(total.before);
    after.emplace_back(total.after);
  }
  return {identity(formula(before), "value"), identity(formula(after), "update_op")};
}

losses::Compared paired(const Input& labels, const Input& predictions, std::optional<DType> dtype) {
  losses::require_given("a metric", labels, predictions);
  const losses::Compared both = losses::remove_squeezable_dimensions(labels, predictions);
  losses::require_one_shape(both);
  const DType common = dtype.value_or(both.labels.dtype());
  return {cast(both.labels, common), cast(both.predictions, common)};
}

Output weights_for(Output values, const Input& weights) {
  if (!weights) return ones_like(values);
  Output fitted = losses::squeezed_to(cast(weights, values.dtype()), values);
  const int rank = fitted.shape().rank();
  if (rank > 0 && values.shape().rank() == rank + 1) fitted = call("ExpandDims", {fitted, -1});
  return losses::broadcast_weights(fitted, values);
}

Output ratio(const Input& total, const Input& count) {
  return losses::safe_divide(total, call("Maximum", {count, 0}));
}

}  // namespace suiro::metrics

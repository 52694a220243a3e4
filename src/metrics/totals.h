// What all metrics are made of: running totals, and a formula over them.
#pragma once

#include <string>
#include <vector>

#include "core/function_ref.h"
#include "losses/weights.h"
#include "suiro/metrics.h"

namespace suiro::metrics {

/// Adds a local variable of zeros.
using TotalMaker = Input (*)(const std::string& name, const Shape& shape, DType dtype);
/// For a language that keeps its own objects and lists of variables.
void set_total_maker(TotalMaker maker);

struct Total {
  Input before;
  /// Once a batch has been added.
  Output after;
};

Total add_total(const std::string& name, Output addend, const Shape& shape = {});

using Formula = FunctionRef<Input(const std::vector<Input>& totals)>;
/// `formula` of the totals, before and after a batch.
Metric metric_of(Formula formula, const std::vector<Total>& totals);

/// In one shape, and in `dtype` or else the labels' type.
losses::Compared paired(const Input& labels, const Input& predictions,
                        std::optional<DType> dtype = {});
/// `weights`, or else ones, in the shape and type of `values`.
Output weights_for(Output values, const Input& weights);
/// 0 unless `count` is positive.
Output ratio(const Input& total, const Input& count);

}  // namespace suiro::metrics

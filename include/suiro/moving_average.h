#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "suiro/variable.h"

namespace suiro {

namespace detail {
class Slots;
struct MovingAverageAccess;
}  // namespace detail

#pragma GCC visibility push(default)

namespace train {

/// Moves `variable` the fraction `1 - decay` of the way to `value`, and gives its new value.
/// `zero_debias` corrects for an average that started at zero, and adds two variables to do so.
Output assign_moving_average(const Input& variable, const Input& value, const Input& decay,
                             bool zero_debias = true, const Name& name = {});

struct MovingAverageOptions {
  /// Lowers the decay to at most (1 + num_updates) / (10 + num_updates), to move faster at first.
  Input num_updates = {};
  /// Applies to the averages of tensors, which start at zero.
  bool zero_debias = false;
};

/// Keeps averages of variables or tensors, in variables that it adds to their graph. They outlive
/// it. It is for one thread at a time, but any number may run its nodes.
class ExponentialMovingAverage {
 public:
  explicit ExponentialMovingAverage(const Input& decay, MovingAverageOptions options = {},
                                    std::string name = "ExponentialMovingAverage");

  /// Updates the averages of `values`. A variable's average starts at its initial value.
  Operation apply(const std::vector<Input>& values,
                  SourceLocation where = SourceLocation::current());

  /// No variable if apply() has not been given `value`.
  Variable average(const Input& value) const;
  /// The name that the average of `value` has, or would get.
  std::string average_name(const Input& value) const;
  /// Maps checkpoint keys to variables so that each of `averaged` is restored from its average,
  /// and the rest of `all` from themselves.
  std::map<std::string, Variable> variables_to_restore(
      const std::vector<Variable>& averaged = trainable_variables(),
      const std::vector<Variable>& all = global_variables()) const;

 private:
  friend struct detail::MovingAverageAccess;

  Input decay_;
  MovingAverageOptions options_;
  std::string name_;
  std::shared_ptr<detail::Slots> slots_;
};

}  // namespace train

#pragma GCC visibility pop

}  // namespace suiro

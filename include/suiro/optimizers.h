// Optimizers add the nodes that take one training step:
//
//   Operation step = train::Adam(1e-3).minimize(loss);
//   session.run(global_variables_initializer());
//   session.run(step, {{images, batch}});
//
// A setting of type Input may be a number, or a scalar that the graph computes or is fed.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "suiro/gradients.h"
#include "suiro/variable.h"

namespace suiro {

namespace detail {
class Slots;
struct OptimizerAccess;
}  // namespace detail

#pragma GCC visibility push(default)

namespace train {

struct VariableGradient {
  Gradient gradient;
  Variable variable;
};

struct MinimizeOptions {
  /// The variables to change; the trainable ones of the loss's graph if absent.
  std::optional<std::vector<Variable>> variables = {};
  /// A variable to add one to after each step.
  Input global_step = {};
};

/// Its nodes and variables belong to the graph, and outlive it. To define a new optimizer, derive
/// from it and override the protected functions. It is for one thread at a time, but any number may
/// run its nodes.
class Optimizer {
 public:
  virtual ~Optimizer();

  /// One step down the gradient of `loss`. Every gradient is computed before any variable changes.
  /// Adds variables of its own, so call it before global_variables_initializer().
  Operation minimize(const Input& loss, const MinimizeOptions& options = {}, const Name& name = {});

  /// The first half of minimize(). A variable that `loss` does not depend on has no gradient.
  static std::vector<VariableGradient> compute_gradients(
      const Input& loss, const std::optional<std::vector<Variable>>& variables = {},
      SourceLocation where = SourceLocation::current());
  /// The second half. It skips variables with no gradient, and throws if all are such.
  Operation apply_gradients(const std::vector<VariableGradient>& gradients,
                            const Input& global_step = {}, const Name& name = {});

  const std::string& name() const { return name_; }
  /// The state called `name` that is kept for `variable`, or no variable.
  Variable slot(const Variable& variable, std::string_view name) const;
  /// Sorted.
  std::vector<std::string> slot_names() const;
  /// The variables that it has added to `graph`, sorted by name.
  std::vector<Variable> variables(const Graph& graph = default_graph()) const;

 protected:
  /// `name` prefixes its nodes and ends the names of its slots.
  explicit Optimizer(std::string name);
  Optimizer(const Optimizer&) = default;
  Optimizer& operator=(const Optimizer&) = default;

  /// The slot of `variable` called `name`. If there is none yet, adds one filled with `value`.
  Variable add_slot(const Variable& variable, std::string_view name, double value = 0);

  // apply_gradients() calls these, in this order.

  virtual void create_slots(const std::vector<Variable>& variables);
  /// Adds the nodes that all variables' updates share.
  virtual void prepare();
  virtual Operation apply_dense(Output gradient, const Variable& variable) = 0;
  /// Sums repeated rows and calls apply_sparse().
  virtual Operation apply_repeated(const IndexedSlices& gradient, const Variable& variable);
  /// No row is repeated. Calls apply_dense() with zeros in the other rows.
  virtual Operation apply_sparse(const IndexedSlices& gradient, const Variable& variable);
  /// Groups the updates.
  virtual Operation finish(const std::vector<Operation>& updates, const Name& name);

 private:
  friend struct detail::OptimizerAccess;

  std::string name_;
  std::shared_ptr<detail::Slots> slots_;
};

}  // namespace train

namespace detail {

/// An optimizer whose step is one of the Apply ops.
class OpOptimizer : public train::Optimizer {
 public:
  struct Setting {
    std::string argument;  ///< Of the op.
    std::string node_name;
    Input value;
    Output prepared = {};
  };
  struct Slot {
    std::string name;
    double value = 0;
    std::string node_name = {};  ///< The optimizer's name if empty.
  };
  struct Recipe {
    std::string op;           ///< "Momentum" for ApplyMomentum and its kin.
    std::vector<Slot> slots;  ///< In the order of the op's inputs.
    std::vector<Setting> settings;
    Attrs attrs = {};
  };

 protected:
  OpOptimizer(std::string name, Recipe recipe);

  void create_slots(const std::vector<Variable>& variables) override;
  void prepare() override;
  Operation apply_dense(Output gradient, const Variable& variable) override;
  Operation apply_sparse(const IndexedSlices& gradient, const Variable& variable) override;

  /// What to give the op as its scalar input called `argument`.
  virtual Input argument(std::string_view argument, const Variable& variable) const;
  const Setting& setting(std::string_view argument) const;

 private:
  friend struct OptimizerAccess;

  Operation apply(const Gradient& gradient, const Variable& variable) const;

  Recipe recipe_;
};

}  // namespace detail

namespace train {

// Given a sparse gradient, all but Adam change only its rows.

class GradientDescent : public detail::OpOptimizer {
 public:
  explicit GradientDescent(const Input& learning_rate, std::string name = "GradientDescent");

 protected:
  Operation apply_repeated(const IndexedSlices& gradient, const Variable& variable) override;
};

/// Its slot is "momentum".
class Momentum : public detail::OpOptimizer {
 public:
  Momentum(const Input& learning_rate, const Input& momentum, bool use_nesterov = false,
           std::string name = "Momentum");
};

struct AdamOptions {
  Input beta1 = 0.9;
  Input beta2 = 0.999;
  /// Added to the root of the second moment, before that is corrected for bias.
  Input epsilon = 1e-8;
};

/// Its slots are "m" and "v". It also adds the variables "beta1_power" and "beta2_power".
class Adam : public detail::OpOptimizer {
 public:
  explicit Adam(const Input& learning_rate = 0.001, const AdamOptions& options = {},
                std::string name = "Adam");

 protected:
  void create_slots(const std::vector<Variable>& variables) override;
  Operation apply_sparse(const IndexedSlices& gradient, const Variable& variable) override;
  Operation finish(const std::vector<Operation>& updates, const Name& name) override;
  Input argument(std::string_view argument, const Variable& variable) const override;
};

struct RMSPropOptions {
  Input decay = 0.9;
  Input momentum = 0.0;
  Input epsilon = 1e-10;
  /// Divides by the gradient's standard deviation rather than its root mean square.
  bool centered = false;
};

/// Its slots are "rms", "momentum" and, if it is centered, "mg".
class RMSProp : public detail::OpOptimizer {
 public:
  explicit RMSProp(const Input& learning_rate, const RMSPropOptions& options = {},
                   std::string name = "RMSProp");

 protected:
  void create_slots(const std::vector<Variable>& variables) override;
};

/// Its slot is "accumulator".
class Adagrad : public detail::OpOptimizer {
 public:
  explicit Adagrad(const Input& learning_rate, double initial_accumulator = 0.1,
                   std::string name = "Adagrad");
};

struct AdadeltaOptions {
  Input rho = 0.95;
  Input epsilon = 1e-8;
};

/// Its slots are "accum" and "accum_update".
class Adadelta : public detail::OpOptimizer {
 public:
  explicit Adadelta(const Input& learning_rate = 0.001, const AdadeltaOptions& options = {},
                    std::string name = "Adadelta");
};

/// The strengths of the penalties on a variable's magnitudes and on their squares.
struct Regularization {
  Input l1 = 0.0;
  Input l2 = 0.0;
};

class ProximalGradientDescent : public detail::OpOptimizer {
 public:
  explicit ProximalGradientDescent(const Input& learning_rate, const Regularization& strengths = {},
                                   std::string name = "ProximalGradientDescent");
};

/// Its slot is "accumulator".
class ProximalAdagrad : public detail::OpOptimizer {
 public:
  explicit ProximalAdagrad(const Input& learning_rate, const Regularization& strengths = {},
                           double initial_accumulator = 0.1, std::string name = "ProximalAdagrad");
};

/// Dual averaging. `global_step` counts the steps taken. Its slots are "gradient_accumulator" and
/// "gradient_squared_accumulator".
class AdagradDA : public detail::OpOptimizer {
 public:
  AdagradDA(const Input& learning_rate, const Input& global_step,
            const Regularization& strengths = {}, double initial_accumulator = 0.1,
            std::string name = "AdagradDA");

 protected:
  Input argument(std::string_view argument, const Variable& variable) const override;
};

struct FtrlOptions {
  /// At most 0, which keeps the rate fixed.
  Input learning_rate_power = -0.5;
  double initial_accumulator = 0.1;
  Input l1 = 0.0;
  Input l2 = 0.0;
  /// A penalty on squares that is added to the gradient, where `l2` only steadies the solution.
  Input l2_shrinkage = 0.0;
  /// End the names of the slots, in place of the optimizer's name.
  std::string accum_name = {};
  std::string linear_name = {};
};

/// Follow the regularized leader. Its slots are "accum" and "linear".
class Ftrl : public detail::OpOptimizer {
 public:
  explicit Ftrl(const Input& learning_rate, const FtrlOptions& options = {},
                std::string name = "Ftrl");
};

}  // namespace train

#pragma GCC visibility pop

}  // namespace suiro

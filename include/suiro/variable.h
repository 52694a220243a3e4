// State that a Session keeps between runs, and the ops that change it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "suiro/build.h"
#include "suiro/initializers.h"

namespace suiro {

namespace detail {
class VariableSource;
}

#pragma GCC visibility push(default)

class Variable;

struct VariableOptions {
  /// The type of a literal initial value or of an Initializer's, which is float32 otherwise.
  std::optional<DType> dtype = {};
  /// Whether optimizers change it unless they are told which variables to change.
  bool trainable = true;
  /// Each use of a resource variable reads a snapshot. A ref variable's users instead see the
  /// value that it has when they run.
  bool use_resource = false;
  /// False lets a ref variable start from a value of unknown shape, and leaves its shape unknown.
  bool validate_shape = true;
  /// Replaces the initial value's shape with a less exact one.
  std::optional<Shape> shape = {};
  /// Gives the value that an optimizer assigns to the variable after each step.
  std::function<Input(const Variable&)> constraint = {};
  /// A local variable, such as a metric's total, is not among the global ones, and so is not saved.
  bool local = false;
};

/// A tensor whose value each Session keeps between runs, once its initializer has run there. It
/// can be an op's Input and a Session's Fetch. Copies refer to the same variable, and are valid
/// while its Graph or a Session on it lives.
class Variable {
 public:
  /// No variable: converts to false, and its other members throw.
  Variable() = default;
  /// `initial_value` may depend on other variables, initialised or not.
  explicit Variable(const Input& initial_value, const Name& name = {});
  Variable(const Input& initial_value, const VariableOptions& options, const Name& name = {});
  Variable(const Shape& shape, const Initializer& initializer, const Name& name = {});
  Variable(const Shape& shape, const Initializer& initializer, const VariableOptions& options,
           const Name& name = {});

  explicit operator bool() const { return source_ != nullptr; }
  Graph graph() const;
  /// The name of its node, such as "dense/kernel".
  const std::string& name() const;
  DType dtype() const;
  Shape shape() const;
  bool is_trainable() const;
  bool is_resource() const;

  /// The ref output or the resource handle.
  Output reference() const;
  Operation initializer() const;
  Output initial_value() const;
  /// What an op gets when given the variable.
  Output value() const;
  /// A new read, which obeys the control dependencies now in force.
  Output read_value() const;
  /// The value if there is one, or else the initial value.
  Output initialized_value() const;

  /// As the functions of the same names.
  Output assign(const Input& value, const Name& name = {}) const;
  Output assign_add(const Input& value, const Name& name = {}) const;
  Output assign_sub(const Input& value, const Name& name = {}) const;

  /// These make it an Input and a Fetch. A fetch gives the value at the end of the run.
  std::shared_ptr<const TensorSource> source() const;
  Output fetchable() const;

  /// For the library's own use.
  const detail::VariableSource& state() const;
  friend bool operator==(const Variable&, const Variable&) = default;

 private:
  friend class detail::VariableSource;

  std::shared_ptr<const detail::VariableSource> source_;
};

/// A graph's variables, oldest first.
std::vector<Variable> global_variables(const Graph& graph = default_graph());
std::vector<Variable> local_variables(const Graph& graph = default_graph());
/// Of the global ones.
std::vector<Variable> trainable_variables(const Graph& graph = default_graph());

Operation variables_initializer(const std::vector<Variable>& variables, const Name& name = {});
/// These initialise the variables that the default graph has now.
Operation global_variables_initializer(const Name& name = {});
Operation local_variables_initializer(const Name& name = {});

// Below, `variable` is a Variable or a ref Output. Each write is atomic, and gives the new value.

Output is_variable_initialized(const Input& variable, const Name& name = {});
/// The names of those of `variables` that have no value yet, as a vector of strings.
Output report_uninitialized_variables(const std::vector<Input>& variables, const Name& name = {});

Output assign(const Input& variable, const Input& value, const Name& name = {});
/// Lets a ref variable take the shape of `value`.
Output assign_any_shape(const Input& variable, const Input& value, const Name& name = {});
Output assign_add(const Input& variable, const Input& value, const Name& name = {});
Output assign_sub(const Input& variable, const Input& value, const Name& name = {});

/// Adds one to an integer scalar and gives its old value, or fails with kOutOfRange at `limit`.
Output count_up_to(const Input& variable, std::int64_t limit, const Name& name = {});

/// These combine row `indices[i]` with `updates[i]`, or with a scalar, in order. An index out of
/// range fails before anything is written.
Output scatter_update(const Input& variable, const Input& indices, const Input& updates,
                      const Name& name = {});
Output scatter_add(const Input& variable, const Input& indices, const Input& updates,
                   const Name& name = {});
Output scatter_sub(const Input& variable, const Input& indices, const Input& updates,
                   const Name& name = {});
Output scatter_mul(const Input& variable, const Input& indices, const Input& updates,
                   const Name& name = {});
Output scatter_div(const Input& variable, const Input& indices, const Input& updates,
                   const Name& name = {});
Output scatter_min(const Input& variable, const Input& indices, const Input& updates,
                   const Name& name = {});
Output scatter_max(const Input& variable, const Input& indices, const Input& updates,
                   const Name& name = {});

/// The same, where the last axis of `indices` holds coordinates along the variable's first axes.
Output scatter_nd_update(const Input& variable, const Input& indices, const Input& updates,
                         const Name& name = {});
Output scatter_nd_add(const Input& variable, const Input& indices, const Input& updates,
                      const Name& name = {});
Output scatter_nd_sub(const Input& variable, const Input& indices, const Input& updates,
                      const Name& name = {});

#pragma GCC visibility pop

}  // namespace suiro

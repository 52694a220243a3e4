// The inside of a Variable, and what the optimizers and the bindings need beyond its public face.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "core/function_ref.h"
#include "suiro/variable.h"

namespace suiro::detail {

/// Its graph keeps it, so it holds only handles that own nothing.
class VariableSource final : public TensorSource {
 public:
  static Variable wrap(std::shared_ptr<const VariableSource> source);

  Graph graph() const override { return node.graph(); }
  DType dtype() const override { return held_dtype; }
  Shape shape() const override;
  Output value(const Name& name) const override;
  Output reference() const override { return node; }

  bool is_resource() const { return !node.is_ref(); }
  /// A new ReadVariableOp.
  Output read_resource(const Name& name) const;

  Output node;
  DType held_dtype = DType::kInvalid;
  Output initial_value;
  Operation initializer;
  /// The read that was added with the variable.
  Output snapshot;
  /// Set if every use shares one read.
  Output shared_read;
  /// Set if this stands for the result of that write to a resource variable.
  Operation write;
  bool trainable = false;
  bool is_local = false;
  std::function<Input(const Variable&)> constraint;
};

/// The Variable that `input` holds, or no variable.
Variable variable_in(const Input& input);

/// Calls `make_value` inside the variable's scope, unless `value` is given. With `shares_read`, a
/// resource variable is read once for all its uses.
Variable create_variable(const Input& value, FunctionRef<Input()> make_value,
                         const VariableOptions& options, bool shares_read, const Name& name);

/// `value`, rebuilt so that it uses the initial value of any ref variable that has no value yet.
/// New nodes' names end in `suffix`.
Output guard_initial_value(Output value, std::string_view suffix);

/// Adds the op of type `ref_type`, such as "AssignAdd", or its resource form. `arguments` follow
/// the variable, and the last has its type. A resource form takes only those `attrs` that it has.
Operation write_variable(std::string_view ref_type, const Input& variable,
                         std::vector<Input> arguments, const Attrs& attrs, const Name& name);

/// A resource variable as it is read after `write`.
Variable variable_after(const Variable& variable, Operation write);

/// The value of `variable` that `write` leaves.
Output result_of(Operation write, const Input& variable);

/// Writes `value` to the part of `variable` that `slice`, a StridedSlice of it, selects.
Operation write_slice(const Input& variable, Output slice, const Input& value, const Name& name);

}  // namespace suiro::detail

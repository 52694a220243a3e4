#pragma once

#include <memory>
#include <utility>

#include "suiro/graph.h"
#include "suiro/input.h"

#pragma GCC visibility push(default)

namespace suiro {

struct TensorArrayOptions {
  /// Writing past the end makes the array longer.
  bool dynamic_size = false;
  /// Each element can be read once, which frees it.
  bool clear_after_read = true;
  /// All elements have one shape, which is learnt from what is written.
  bool infer_shape = true;
  Shape element_shape = Shape::unknown();
};

/// A list of tensors that lasts for one run; each element is written once. A write returns a new
/// TensorArray, and only what uses that sees the write. To take one through a loop, make its flow()
/// a loop variable and use with_flow(). Those that descend from one array share state, so only one
/// thread at a time may build with them.
class TensorArray {
 public:
  TensorArray(DType dtype, const Input& size, const TensorArrayOptions& options = {},
              const Name& name = {});
  /// An array that exists already.
  TensorArray(DType dtype, Output handle, Output flow, const TensorArrayOptions& options = {});

  DType dtype() const { return dtype_; }
  Output handle() const { return handle_; }
  /// A scalar that orders the array's operations and carries their gradients.
  Output flow() const { return flow_; }
  const Shape& element_shape() const { return options_->element_shape; }
  bool is_dynamic() const { return options_->dynamic_size; }
  TensorArray with_flow(Output flow) const;

  Output size(const Name& name = {}) const;
  Output read(const Input& index, const Name& name = {}) const;
  [[nodiscard]] TensorArray write(const Input& index, const Input& value,
                                  const Name& name = {}) const;

  /// The elements at `indices`, or all of them, as the rows of one tensor.
  Output gather(const Input& indices, const Name& name = {}) const;
  Output stack(const Name& name = {}) const;
  /// Writes the rows of `value` at `indices`, or from 0 on.
  [[nodiscard]] TensorArray scatter(const Input& indices, const Input& value,
                                    const Name& name = {}) const;
  [[nodiscard]] TensorArray unstack(const Input& value, const Name& name = {}) const;

  /// All elements, joined along their first axis.
  Output concat(const Name& name = {}) const;
  /// Cuts `value` along its first axis into elements of the given `lengths`.
  [[nodiscard]] TensorArray split(const Input& value, const Input& lengths,
                                  const Name& name = {}) const;

  /// Frees the elements before the run ends.
  Operation close(const Name& name = {}) const;

 private:
  Output checked_value(const Input& value) const;
  void learn_shape(const Shape& shape) const;

  DType dtype_;
  Output handle_;
  Output flow_;
  /// Absent if only a run can tell.
  Output size_;
  /// Shared by all that descend from one array, so that each learns from the others' writes.
  std::shared_ptr<TensorArrayOptions> options_;
};

}  // namespace suiro

#pragma GCC visibility pop

#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "graph/op_def.h"
#include "suiro/attr.h"

namespace suiro {

/// Marks an unknown element in ValueInfo::value.
inline constexpr std::int64_t kUnknownElement = std::numeric_limits<std::int32_t>::min();

/// What is known of a value without running.
struct ValueInfo {
  DType dtype = DType::kInvalid;
  bool is_ref = false;
  bool is_partial = false;  ///< Some elements of `value` are kUnknownElement.
  Shape shape = Shape::unknown();
  Shape held_shape = Shape::unknown();  ///< For a handle, the shape of what it holds.
  Tensor value;
};

/// What a shape rule sees. Inputs and outputs are numbered with lists flattened. Output shapes
/// start unknown; when all inputs are known, a rule leaves unknown only those that the kernel
/// alone can tell.
class ShapeContext {
 public:
  /// Before running.
  ShapeContext(const OpDef& op, const Attrs& attrs, std::span<const ValueInfo* const> inputs,
               std::span<ValueInfo> outputs)
      : op_(op), attrs_(attrs), infos_(inputs), outputs_(outputs) {}
  /// While running.
  ShapeContext(const OpDef& op, const Attrs& attrs, std::span<const Tensor* const> inputs,
               std::span<ValueInfo> outputs)
      : op_(op), attrs_(attrs), tensors_(inputs), outputs_(outputs) {}

  const OpDef& op() const { return op_; }
  const Attrs& attrs() const { return attrs_; }
  template <class T>
  const T& attr(std::string_view name) const {
    return attrs_.get<T>(name);
  }

  int num_inputs() const { return static_cast<int>(infos_.size() + tensors_.size()); }
  int num_outputs() const { return static_cast<int>(outputs_.size()); }
  const Shape& input(int i) const {
    return tensors_.empty() ? infos_[i]->shape : tensors_[i]->shape();
  }
  DType input_dtype(int i) const {
    return tensors_.empty() ? infos_[i]->dtype : tensors_[i]->dtype();
  }
  /// The shape of the variable that input `i`, a ref or a resource handle, refers to.
  Shape held_shape(int i) const;

  /// The value of an input; null unless all of it is known. Always known while running.
  const Tensor* value(int i) const;
  /// The value of an integer input that must have one element.
  std::optional<std::int64_t> integer(int i) const;
  /// The elements of an integer input.
  std::optional<std::vector<std::int64_t>> integers(int i) const;
  /// The elements of an integer input whose size is known, each with its value if that is known.
  std::optional<std::vector<std::optional<std::int64_t>>> partial_integers(int i) const;
  /// An integer vector read as a shape, as far as it is known. Throws for a negative size.
  Shape as_shape(int i) const;

  void set_output(int i, Shape shape) { outputs_[i].shape = std::move(shape); }
  void set_output(Shape shape) { set_output(0, std::move(shape)); }
  void set_held_shape(int i, Shape shape) { outputs_[i].held_shape = std::move(shape); }
  /// Output `output` has the shape, and for a handle the held shape, of input `input`.
  void forward(int input, int output);
  /// Gives the elements of an integer output whose shape is set, kUnknown for those not known.
  /// For ops such as Shape, whose results follow from shapes alone. Does nothing while running.
  void set_elements(int i, std::span<const std::int64_t> elements);

  /// Bit i: the rule asked for the value of input i. The last bit stands for all later inputs.
  std::uint64_t used_values() const { return used_values_; }

 private:
  const OpDef& op_;
  const Attrs& attrs_;
  std::span<const ValueInfo* const> infos_;
  std::span<const Tensor* const> tensors_;
  std::span<ValueInfo> outputs_;
  mutable std::uint64_t used_values_ = 0;
};

/// Output 0 has the shape of input 0.
void unchanged_shape(ShapeContext& c);
/// Every output is a scalar.
void scalar_shape(ShapeContext& c);
/// Output 0 has the shape that all inputs broadcast to.
void broadcast_shape(ShapeContext& c);
/// All inputs have one shape, and so has output 0.
void equal_shapes(ShapeContext& c);

}  // namespace suiro

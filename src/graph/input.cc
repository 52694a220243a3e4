#include "suiro/input.h"

#include <algorithm>
#include <functional>

#include "core/fail.h"
#include "core/shape_math.h"
#include "graph/literal.h"

namespace suiro {

Input::Input() = default;

Input::Input(Output output, SourceLocation where)
    : kind_(output ? Kind::kOutput : Kind::kAbsent),
      where_(where),
      output_(output ? output.op().output(output.index()) : output) {}

Input::Input(std::shared_ptr<const TensorSource> source, SourceLocation where)
    : kind_(source ? Kind::kSource : Kind::kAbsent), where_(where), source_(std::move(source)) {}

Input::Input(Tensor value, SourceLocation where)
    : kind_(value ? Kind::kLiteral : Kind::kAbsent), where_(where), literal_(std::move(value)) {}

Input::Input(const Shape& shape, SourceLocation where)
    : Input(std::vector<std::int64_t>(shape.begin(), shape.end()), where) {
  if (!shape.has_rank()) fail(Code::kBadValue, "a shape of unknown rank cannot be a tensor");
}

Input::Input(const char* text, SourceLocation where)
    : Input(text != nullptr ? Tensor::scalar(std::string(text)) : Tensor(), where) {}
Input::Input(std::string text, SourceLocation where)
    : Input(Tensor::scalar(std::move(text)), where) {}

Input::Input(std::initializer_list<Input> items) : kind_(Kind::kList), items_(items) {}
Input::Input(std::vector<Input> items) : kind_(Kind::kList), items_(std::move(items)) {}
Input::Input(const std::vector<Output>& items)
    : kind_(Kind::kList), items_(items.begin(), items.end()) {}

Input Input::untyped(const Tensor& value, SourceLocation where) {
  Input input(value, where);
  input.untyped_ = true;
  return input;
}

Input::Input(const Input& other) = default;
Input::Input(Input&& other) noexcept = default;
Input& Input::operator=(const Input& other) = default;
Input& Input::operator=(Input&& other) noexcept = default;
Input::~Input() = default;

bool Input::is_literal() const {
  if (kind_ != Kind::kList) return kind_ == Kind::kLiteral;
  return std::all_of(items_.begin(), items_.end(), std::mem_fn(&Input::is_literal));
}

DType Input::dtype() const {
  switch (kind_) {
    case Kind::kAbsent:
      fail(Code::kBadValue, "a tensor is needed, but none was given");
    case Kind::kOutput:
      return output_.dtype();
    case Kind::kSource:
      return source_->dtype();
    case Kind::kList:
      for (const Input& item : items_) {
        if (!item.is_literal()) return item.dtype();
      }
      return flatten_literal(*this).dtype();
    case Kind::kLiteral:
      break;
  }
  const DType held = literal_.dtype();
  if (untyped_ && is_floating(held)) return float32;
  if (untyped_ && held == int64 && literal_as(*this, int32)) return int32;
  return held;
}

Shape Input::shape() const {
  switch (kind_) {
    case Kind::kAbsent:
      return Shape::unknown();
    case Kind::kOutput:
      return output_.shape();
    case Kind::kSource:
      return source_->shape();
    case Kind::kLiteral:
      return literal_.shape();
    case Kind::kList:
      break;
  }
  Shape item_shape = items_.empty() ? Shape{} : Shape::unknown();
  for (const Input& item : items_) {
    // Stacking reports items that do not fit, with the node's name.
    if (!item_shape.is_compatible_with(item.shape())) return Shape::unknown();
    item_shape = merge_shapes(item_shape, item.shape());
  }
  return Shape{std::ssize(items_)}.concat(item_shape);
}

Tensor Input::static_value() const {
  if (kind_ == Kind::kOutput) return output_.static_value();
  if (!is_literal()) return {};
  const Input flat = flatten_literal(*this);
  return literal_as(flat, flat.dtype());
}

}  // namespace suiro

#include "graph/literal.h"

#include <algorithm>

#include "core/elements.h"
#include "core/fail.h"

namespace suiro {
namespace {

/// Of two types in one list, the one that can hold both.
DType wider(DType a, DType b) {
  if (a == b || b == DType::kBool) return a;
  if (a == DType::kBool) return b;
  if (!is_number(a) || !is_number(b)) fail(Code::kBadType, "a list cannot mix {} and {}", a, b);
  if (is_complex(a) || is_complex(b)) return complex128;
  return is_floating(a) || is_floating(b) ? float64 : int64;
}

}  // namespace

Input flatten_literal(const Input& input) {
  if (input.kind() != Input::Kind::kList) return input;
  std::vector<Input> items;
  for (const Input& item : input.items()) items.push_back(flatten_literal(item));
  if (items.empty()) return Input::untyped(Tensor(float32, {0}));

  const Shape item_shape = items.front().literal().shape();
  DType dtype = items.front().literal().dtype();
  bool untyped = false;
  for (const Input& item : items) {
    if (item.literal().shape() != item_shape) {
      fail(Code::kBadValue, "a list is ragged: it has items of shape {} and {}", item_shape,
           item.literal().shape());
    }
    dtype = wider(dtype, item.literal().dtype());
    untyped |= item.is_untyped();
  }
  Tensor all(dtype, Shape{std::ssize(items)}.concat(item_shape));
  const std::int64_t each = item_shape.size();
  for (std::int64_t i = 0; i < std::ssize(items); ++i) {
    copy_elements(items[i].literal().cast(dtype), 0, all, i * each, each);
  }
  return untyped ? Input::untyped(all) : Input(all);
}

Tensor literal_as(const Input& literal, DType dtype) {
  const Tensor& value = literal.literal();
  const DType from = value.dtype();
  if (from == dtype) return value;
  if (value.size() == 0) return {dtype, value.shape()};
  if (!is_plain(from) || !is_plain(dtype)) return {};
  if (is_complex(from) && !is_complex(dtype)) return {};
  // An array is converted as NumPy's astype would; only written numbers are held to their meaning.
  if (!literal.is_untyped() || from == DType::kBool) return value.cast(dtype);
  if (dtype == DType::kBool || (is_floating(from) && is_integer(dtype))) return {};
  Tensor converted = value.cast(dtype);
  return !is_integer(dtype) || identical(converted.cast(from), value) ? converted : Tensor();
}

}  // namespace suiro

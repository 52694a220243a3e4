#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "graph/op_def.h"

namespace suiro {

/// Every op type, by name.
class Registry {
 public:
  Registry();
  ~Registry();

  /// Defines an op by its signature, with TensorFlow's names for everything:
  ///
  ///   "Sum(input: T, reduction_indices: Tidx; keep_dims: bool = false, T: number,"
  ///   " Tidx: index = int32) -> output: T"
  ///
  /// An argument's type is a dtype (`int32`, `resource`), an attr (`T`), `N*T` for a list, or
  /// `ref T`. An attr is an `int`, `float`, `bool`, `string`, `shape`, `tensor`, `type`, a
  /// `list(...)` of those, a choice of strings (`'SAME'|'VALID'`), or a type from a union of dtypes
  /// and the classes `number`, `real`, `floating`, `complex`, `integer` and `index`
  /// (`floating|int32`; `bool` in a union is the dtype). Defaults look like `-1`, `0.5`, `true`,
  /// `'NHWC'`, `int32`, `[1,1]`, `uint8[1,1]` and, for a shape, `?`. With no outputs, leave out the
  /// arrow.
  OpDef& add(std::string_view signature);
  /// For a family that shares a signature: `add("Sin", "(x: T; T: floating) -> y: T")`.
  OpDef& add(std::string_view type, std::string_view signature);

  /// Null if there is no such op.
  const OpDef* find(std::string_view type) const;
  /// Throws kNotSupported if there is no such op.
  const OpDef& at(std::string_view type) const;
  /// Sorted by type.
  std::vector<const OpDef*> all() const;

 private:
  struct Table;
  std::unique_ptr<Table> table_;
};

/// The built-in ops. Defined in builtins/families.cc.
const Registry& registry();

}  // namespace suiro

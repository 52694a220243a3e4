// What the C API tells of ops' signatures.
#pragma once

#include <string_view>
#include <vector>

#include "graph/op_def.h"
#include "tensorflow/c/c_api.h"

namespace suiro::c_api {

/// Throws kNotFound if there is no such op.
const OpDef& op_named(std::string_view type);

/// How many tensors `arg` stands for in a node with those attrs.
int length_of(const ArgDef& arg, const Attrs& attrs);
/// The same for the one of `args` that has that name. Throws if there is none.
int length_of(std::string_view name, const std::vector<ArgDef>& args, const Attrs& attrs);

/// The type of the attr, or of its items.
TF_AttrType item_type(AttrKind kind);
inline bool is_list(AttrKind kind) { return kind >= AttrKind::kInts; }

}  // namespace suiro::c_api

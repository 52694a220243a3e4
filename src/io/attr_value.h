// Attrs to and from AttrValues.
#pragma once

#include <optional>

#include "formats/proto/graph.pb.h"
#include "graph/op_def.h"

namespace suiro::io {

/// The type that the engine uses for a DataType. Variants, such as TensorLists, are handles.
DType engine_dtype(int data_type);

/// `def`, which may be null, gives the kind of an empty list. Nothing for a value that no Attr can
/// hold, such as a function.
std::optional<Attr> attr_from_proto(const proto::AttrValue& value, const AttrDef* def);
void attr_to_proto(const Attr& attr, proto::AttrValue& value);

}  // namespace suiro::io

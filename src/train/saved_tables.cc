#include "train/saved_tables.h"

#include "suiro/scope.h"

namespace suiro::train {
namespace {

/// As in TensorFlow, a table that Python made is followed by its export.
Operation export_of(Output handle) {
  for (const Operation user : handle.consumers()) {
    if (user.type() == "LookupTableExportV2" && user.id() == handle.op().id() + 1) return user;
  }
  const Attrs& attrs = handle.op().attrs();
  return create_op(
      "LookupTableExportV2", {handle},
      {{"Tkeys", attrs.get<DType>("key_dtype")}, {"Tvalues", attrs.get<DType>("value_dtype")}});
}

std::string unscoped_name(Operation op) { return op.name().substr(op.name().rfind('/') + 1); }

}  // namespace

bool is_mutable_table(Operation op) { return op.type().starts_with("MutableHashTable"); }

Saveable table_saveable(const std::string& key, Output handle) {
  const GraphScope graph(handle.graph());
  const Operation contents = export_of(handle);
  const auto fill = [handle](const std::vector<Output>& restored) {
    const NameScope scope(unscoped_name(handle.op()) + "_table_restore");
    return create_op("LookupTableImportV2", {handle, restored[0], restored[1]});
  };
  return {key, {{key + "-keys", contents.output(0)}, {key + "-values", contents.output(1)}}, fill};
}

}  // namespace suiro::train

// The ops of the steps that lowering and the passes add. They recognise steps by traits alone.
#pragma once

#include "graph/registry.h"

namespace suiro {

struct BasicOps {
  const OpDef& add = registry().at("Add");
  const OpDef& add_equal_shapes = registry().at("AccumulateNV2");
  const OpDef& broadcast = registry().at("BroadcastTo");
  const OpDef& no_op = registry().at("NoOp");
  const OpDef& read_variable = registry().at("ReadVariableOp");
  const OpDef& reshape = registry().at("Reshape");
};

inline const BasicOps& basic_ops() {
  static const BasicOps ops;
  return ops;
}

}  // namespace suiro

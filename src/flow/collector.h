#pragma once

#include <map>

#include "graph/flow_context.h"

namespace suiro {

/// Gathers nodes from any branch or loop into one node outside them all.
class Collector {
 public:
  /// `name` is for the nodes that it adds.
  explicit Collector(const char* name) : name_(name) {}

  /// Finishes after everything that was collected within `loop`, whether or not that ran.
  Operation barrier(detail::LoopContext* loop = nullptr);
  void collect(Operation op);

 private:
  const char* name_;
  std::map<detail::LoopContext*, Operation> barriers_;
};

}  // namespace suiro

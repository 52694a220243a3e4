#pragma once

#include <span>

#include "exec/program.h"
#include "suiro/session.h"

namespace suiro::device {

/// The places in list_gpus() of a session's /gpu:0, /gpu:1 and so on. Unless `options` chooses,
/// Horovod's ranks on one host take a card each, and any other process has all.
std::vector<int> visible_cards(const GpuOptions& options);

/// Decides which of a session's runs use its GPUs.
class Planner {
 public:
  /// Throws kBadValue for options that name no card.
  explicit Planner(GpuOptions options);

  /// Whether any run might. It starts no driver.
  bool is_enabled() const { return is_enabled_; }
  /// Partitions a program that was just lowered and returns true, if runs with such feeds had
  /// better use a GPU.
  bool plan(Program& program, std::span<const Feed> feeds) const;

 private:
  GpuOptions options_;
  bool is_enabled_;
};

}  // namespace suiro::device

#pragma once

#include <list>
#include <span>
#include <vector>

#include "device/card.h"
#include "device/fusion/launches.h"

namespace suiro::device {

/// A computation that is compiled for a card. Every call, the destructor's too, needs its turn.
class Executable {
 public:
  /// Where the buffers that are neither scratch nor failures are in one run.
  struct Binding {
    BufferId buffer;
    /// In the host's memory for a feed or a fetch, and otherwise on the card.
    const void* data;
  };

  Executable(Card& card, Computation computation);

  bool uses(BufferId buffer) const { return plan_.is_used[buffer]; }
  /// If a check fails, throws its error. Then no variable has changed since the check.
  void run(std::span<const Binding> bindings);
  /// The end of a message about a lack of memory.
  std::string describe_largest_tensors() const;

 private:
  struct Call {
    NodeKind kind;
    int index;
  };
  /// A graph holds the addresses that it was recorded with.
  struct Recorded {
    std::vector<Address> addresses;
    std::unique_ptr<Recording> recording;
    bool has_been_tried = false;
  };

  void send_feeds(std::span<const Binding> bindings, Address arena);
  void launch_or_replay(std::span<const Binding> bindings, Address arena);
  void launch_all(std::span<const Binding> bindings, Address arena);
  void call_library(Call call, std::span<const std::uint64_t> words);
  void receive_fetches(std::span<const Binding> bindings, Address arena);

  Card& card_;
  LaunchPlan plan_;
  /// For each launch, one of these two counts.
  std::vector<KernelHandle> kernels_;
  std::vector<Call> calls_;
  std::int64_t kernel_count_ = 0;
  std::vector<ProductCall> products_;
  std::vector<ConvolutionCall> convolutions_;
  std::vector<Check> checks_;
  std::vector<std::uint64_t> no_failures_;
  /// The most recently used first.
  std::list<Recorded> recorded_;
};

}  // namespace suiro::device

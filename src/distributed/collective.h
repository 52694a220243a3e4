#pragma once

#include <string>
#include <vector>

#include "distributed/channel.h"
#include "suiro/horovod.h"

namespace suiro::distributed {

/// One rank's share in one exchange.
struct Collective {
  enum class Kind : std::uint8_t { kAllreduce, kAllgather, kBroadcast, kShutdown };

  struct Member {
    std::string name;
    Shape shape;
  };

  Kind kind = Kind::kShutdown;
  /// Only an allreduce has several.
  std::vector<Member> members;
  /// The members' elements, end to end, which nothing else may hold. It becomes the result.
  Tensor data;
  horovod::AllreduceOptions options;
  int root_rank = 0;
};

/// Carries out `collective` with the other ranks. They first compare fingerprints, so that data
/// moves only if all mean the same. If they differ, each throws kFailedPrecondition, and the
/// channel stays usable; if some are shutting down, the rest throw kUnknown.
void perform(Collective& collective, Channel& channel);

}  // namespace suiro::distributed

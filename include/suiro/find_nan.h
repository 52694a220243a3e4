// Finding the op that first makes a NaN or an infinity. docs/debugging.md gives the rules.
#pragma once

#include <memory>

namespace suiro {

class Instrument;

#pragma GCC visibility push(default)

struct NanFinderOptions {
  /// Lets a NaN or an infinity pass unless it reaches a result of the run or a variable. The error
  /// still names the op that made it.
  bool harmful_only = false;
};

/// While it lives, any run in the process throws kInvalidArgument at the first op that makes a NaN
/// or an infinity from finite inputs, or a NaN from infinities. The error gives the op, the user's
/// line and the inputs' ranges. Runs are slower, and their results are the same.
class NanFinder {
 public:
  explicit NanFinder(const NanFinderOptions& options = {});
  NanFinder(const NanFinder&) = delete;
  NanFinder& operator=(const NanFinder&) = delete;
  ~NanFinder();

 private:
  std::shared_ptr<Instrument> instrument_;
};

#pragma GCC visibility pop

}  // namespace suiro

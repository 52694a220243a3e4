#pragma once

#include <sys/types.h>

#include <condition_variable>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>

#include "core/function_ref.h"
#include "distributed/collective.h"
#include "distributed/placement.h"

namespace suiro::distributed {

/// A collective that was submitted. It is carried out even if its run has been stopped, since the
/// other ranks count on it.
struct Ticket {
  Collective collective;
  std::int64_t number = 0;
  std::exception_ptr failure;
};

/// This process's membership of the job. One thread carries out its collectives, in the order that
/// they were submitted. Any thread may call.
class World {
 public:
  /// Joins the job, unless this process is a member.
  static void join();
  /// Does nothing unless it is one.
  static void leave();
  /// Null outside join() and leave().
  static std::shared_ptr<World> current();
  /// The same, but throws kBadValue rather than give null.
  static std::shared_ptr<World> joined();

  explicit World(const SuiroMpi& mpi);

  const Channel& channel() const { return channel_; }
  const Placement& placement() const { return placement_; }

  std::shared_ptr<Ticket> submit(Collective collective);
  /// Returns when the ticket's collective is done, or throws its failure. Calls `poll` now and
  /// then, which may throw to stop waiting.
  void wait(const Ticket& ticket, FunctionRef<void()> poll);

 private:
  void work();
  void carry_out(Ticket& ticket);
  void close();

  Channel channel_;
  Placement placement_;
  /// Whether a collective begins when it is submitted, rather than when it is waited for.
  bool overlaps_;
  pid_t process_;
  /// What ended the job for good.
  std::exception_ptr ending_;

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_result_;
  std::deque<std::shared_ptr<Ticket>> queue_;
  std::int64_t submitted_ = 0;
  std::int64_t released_ = 0;  ///< How many the worker may begin.
  std::int64_t finished_ = 0;
  bool is_closed_ = false;
  std::thread worker_;
};

}  // namespace suiro::distributed

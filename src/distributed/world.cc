#include "distributed/world.h"

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "core/fail.h"
#include "core/mutex.h"
#include "core/parallel.h"
#include "distributed/plugin_loader.h"
#include "formats/numbers.h"

namespace suiro::distributed {
namespace {

constexpr std::chrono::milliseconds kPollInterval{20};

struct Membership {
  Turn changing;  ///< Held while joining or leaving, which wait for other ranks.
  Mutex mutex;
  std::shared_ptr<World> world;
  const SuiroMpi* mpi = nullptr;
  pid_t process = 0;
};

Membership& membership() {
  static auto* const instance = new Membership;  // Runs may outlast static objects.
  return *instance;
}

/// A failed rank must not wait for the others: its exit is what makes the launcher end them.
void leave_at_exit(int status, void* /*unused*/) {
  if (status != 0 || getpid() != membership().process) return;
  World::leave();
  membership().mpi->finalize();
}

void arrange_to_leave_at_exit() {
#ifdef __GLIBC__
  on_exit(leave_at_exit, nullptr);
#else
  std::atexit([] { leave_at_exit(0, nullptr); });
#endif
}

/// Within one host a transfer is work for the cores, so it gains nothing from running beside more.
bool should_overlap(const Channel& channel, const Placement& placement) {
  const char* setting = std::getenv("SUIRO_OVERLAP");
  if (setting != nullptr) return std::string_view(setting) != "0";
  return placement.local_size < channel.size();
}

std::chrono::duration<double> patience() {
  const char* seconds = std::getenv("HOROVOD_STALL_CHECK_TIME_SECONDS");
  const formats::ClassicLocale classic;
  return std::chrono::duration<double>(seconds != nullptr ? std::atof(seconds) : 60);
}

}  // namespace

void World::join() {
  Membership& member = membership();
  const std::lock_guard changing(member.changing);
  if (member.world) return;
  const SuiroMpi& mpi = load_mpi();
  auto world = std::make_shared<World>(mpi);
  if (std::exchange(member.mpi, &mpi) == nullptr) {
    member.process = getpid();
    arrange_to_leave_at_exit();
  }
  const std::lock_guard lock(member.mutex);
  member.world = std::move(world);
}

void World::leave() {
  Membership& member = membership();
  if (getpid() != member.process) return;
  const std::lock_guard changing(member.changing);
  std::unique_lock lock(member.mutex);
  const std::shared_ptr<World> world = std::move(member.world);
  lock.unlock();
  if (world) world->close();
}

std::shared_ptr<World> World::current() {
  const std::lock_guard lock(membership().mutex);
  return membership().world;
}

std::shared_ptr<World> World::joined() {
  std::shared_ptr<World> world = current();
  if (!world) fail(Code::kBadValue, "Horovod has not been initialized; call init() first");
  return world;
}

World::World(const SuiroMpi& mpi)
    : channel_(mpi),
      placement_(take_place(channel_)),
      overlaps_(should_overlap(channel_, placement_)),
      process_(getpid()) {
  if (channel_.size() > 1) worker_ = std::thread([this] { work(); });
}

std::shared_ptr<Ticket> World::submit(Collective collective) {
  auto ticket = std::make_shared<Ticket>(Ticket{std::move(collective)});
  if (channel_.size() == 1) {
    perform(ticket->collective, channel_);
    return ticket;
  }
  if (getpid() != process_) {
    fail(Code::kFailedPrecondition, "a forked child is not a rank, so it cannot run collectives");
  }
  const std::lock_guard lock(mutex_);
  if (is_closed_) fail(Code::kUnknown, "Horovod has been shut down");
  is_closed_ = ticket->collective.kind == Collective::Kind::kShutdown;
  ticket->number = ++submitted_;
  queue_.push_back(ticket);
  if (overlaps_ || is_closed_) {
    released_ = submitted_;
    has_work_.notify_one();
  }
  return ticket;
}

void World::wait(const Ticket& ticket, FunctionRef<void()> poll) {
  std::unique_lock lock(mutex_);
  if (finished_ < ticket.number) {
    // Without overlap, this thread stays off the cores until the worker has nothing left.
    const std::int64_t last = overlaps_ ? ticket.number : submitted_;
    const Channel::Hurry hurry(channel_);
    released_ = submitted_;
    has_work_.notify_one();
    const auto start = std::chrono::steady_clock::now();
    bool has_warned = false;
    while (!has_result_.wait_for(lock, kPollInterval, [&] {
      return finished_ >= last || (finished_ >= ticket.number && ticket.failure);
    })) {
      lock.unlock();
      poll();
      if (!has_warned && std::chrono::steady_clock::now() - start > patience()) {
        has_warned = true;
        fmt::print(stderr,
                   "suiro: rank {} has waited {:g} s for the other ranks to run {}. It will wait "
                   "for ever if one of them never does.\n",
                   channel_.rank(), patience().count(), ticket.collective.members[0].name);
      }
      lock.lock();
    }
  }
  if (ticket.failure) std::rethrow_exception(ticket.failure);
}

void World::work() {
  const ComputeScope alone(1);
  if (overlaps_) ask_for_prompt_wakeups();
  std::unique_lock lock(mutex_);
  while (!is_closed_ || !queue_.empty()) {
    has_work_.wait(lock, [&] { return finished_ < released_; });
    std::shared_ptr<Ticket> ticket = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    carry_out(*ticket);
    const bool has_failed = static_cast<bool>(ticket->failure);
    ticket.reset();
    lock.lock();
    ++finished_;
    if (overlaps_ || has_failed || finished_ == released_) has_result_.notify_all();
  }
}

void World::carry_out(Ticket& ticket) {
  ticket.failure = ending_;
  if (ending_) return;
  try {
    perform(ticket.collective, channel_);
  } catch (const Error& error) {
    ticket.failure = std::current_exception();
    // After anything but a disagreement, the ranks are no longer in step.
    if (error.code() != Code::kFailedPrecondition) ending_ = ticket.failure;
  } catch (...) {
    ending_ = ticket.failure = std::current_exception();
  }
}

void World::close() {
  submit({.kind = Collective::Kind::kShutdown});
  if (worker_.joinable()) worker_.join();
}

}  // namespace suiro::distributed

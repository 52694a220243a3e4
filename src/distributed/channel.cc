#include "distributed/channel.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "core/fail.h"

namespace suiro::distributed {
namespace {

using namespace std::chrono_literals;

// MPI moves data only inside its calls, but sockets hold enough to outlast a short pause.
constexpr int kTestsPerPause = 4;
constexpr auto kPause = 300us;
// A rank that is this late is busy with something else, such as a checkpoint.
constexpr auto kLongWait = 50ms;

void check_mpi(const char* failure) {
  if (failure != nullptr) fail(Code::kUnknown, "MPI failed: {}", failure);
}

/// Left to itself, MPI would start a daemon just to learn that this process is alone.
bool was_launched() {
  constexpr std::array kSigns = {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK",   "PMI_RANK",
                                 "SLURM_STEP_NUM_TASKS", "ALPS_APP_PE", "PALS_RANKID"};
  return std::any_of(kSigns.begin(), kSigns.end(),
                     [](const char* name) { return std::getenv(name) != nullptr; });
}

/// Under another MPI's launcher each process would train alone, and nothing would say so.
void require_own_launcher(int size) {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    const char* launched = std::getenv(name);
    if (size > 1 || launched == nullptr || std::atoi(launched) <= 1) continue;
    fail(
        Code::kFailedPrecondition,
        "the launcher started {} ranks, but MPI sees only this one; use the mpirun of the MPI that "
        "suiro's plugin was built with",
        launched);
  }
}

struct Layout {
  explicit Layout(std::span<const Part> parts) {
    for (const Part part : parts) {
      sizes.push_back(static_cast<int>(part.size));
      offsets.push_back(static_cast<int>(part.offset));
    }
  }

  std::vector<int> sizes;
  std::vector<int> offsets;
};

}  // namespace

Channel::Channel(const SuiroMpi& mpi) : mpi_(mpi), is_open_(was_launched()) {
  if (!is_open_) return;
  check_mpi(mpi_.open(&rank_, &size_, &host_));
  require_own_launcher(size_);
  const std::vector<int> has_window = allgather<int>(mpi_.window_of(rank_) != nullptr);
  if (std::count(has_window.begin(), has_window.end(), 0) > 0) return;
  for (int rank = 0; rank < size_; ++rank) windows_.push_back(mpi_.window_of(rank));
}

void Channel::allgather(void* all, std::span<const Part> parts) {
  if (size_ == 1) return;
  if (parts.back().offset + parts.back().size <= kMaxBytes) {
    const Layout layout(parts);
    complete(mpi_.start_allgather(all, layout.sizes.data(), layout.offsets.data()));
    return;
  }
  for (int root = 0; root < size_; ++root) {
    broadcast(static_cast<char*>(all) + parts[root].offset, parts[root].size, root);
  }
}

void Channel::alltoall(const void* out, std::span<const Part> out_parts, void* in,
                       std::span<const Part> in_parts) {
  if (size_ == 1) return;
  const Layout sent(out_parts);
  const Layout received(in_parts);
  complete(mpi_.start_alltoall(out, sent.sizes.data(), sent.offsets.data(), in,
                               received.sizes.data(), received.offsets.data()));
}

void Channel::broadcast(void* data, std::int64_t size, int root) {
  if (size_ == 1) return;
  for (std::int64_t done = 0; done < size; done += kMaxBytes) {
    const auto piece = static_cast<int>(std::min(size - done, kMaxBytes));
    complete(mpi_.start_broadcast(static_cast<char*>(data) + done, piece, root));
  }
}

void Channel::barrier() {
  if (size_ == 1) return;
  std::atomic_thread_fence(std::memory_order_release);
  complete(mpi_.start_barrier());
  std::atomic_thread_fence(std::memory_order_acquire);
}

void Channel::complete(const char* failure) {
  check_mpi(failure);
  const auto start = std::chrono::steady_clock::now();
  for (std::int64_t tests = 1;; ++tests) {
    bool is_done = false;
    check_mpi(mpi_.test(&is_done));
    if (is_done) return;
    if (tests % kTestsPerPause != 0) continue;
    std::unique_lock lock(mutex_);
    if (!is_hurried_.wait_for(lock, kPause, [&] { return hurries_ > 0; })) continue;
    lock.unlock();
    if (std::chrono::steady_clock::now() - start > kLongWait) {
      std::this_thread::sleep_for(kPause);
    } else {
      std::this_thread::yield();
    }
  }
}

Channel::Hurry::Hurry(Channel& channel) : channel_(channel) {
  const std::lock_guard lock(channel_.mutex_);
  ++channel_.hurries_;
  channel_.is_hurried_.notify_one();
}

Channel::Hurry::~Hurry() {
  const std::lock_guard lock(channel_.mutex_);
  --channel_.hurries_;
}

}  // namespace suiro::distributed

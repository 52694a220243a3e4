#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "distributed/mpi_plugin.h"

namespace suiro::distributed {

/// Some bytes of a buffer.
struct Part {
  std::int64_t offset = 0;
  std::int64_t size = 0;
};

/// Moves bytes between the ranks, for one thread at a time. All ranks must make the same calls. A
/// call returns when this rank's share is done, and throws kUnknown if MPI fails.
class Channel {
 public:
  /// The most bytes that alltoall() can span.
  static constexpr std::int64_t kMaxBytes = 1 << 30;

  /// Joins the job. In a process that no launcher started, it is one rank and MPI is not started.
  explicit Channel(const SuiroMpi& mpi);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  int rank() const { return rank_; }
  int size() const { return size_; }
  /// The lowest rank on this host.
  int host() const { return host_; }
  bool allows_threads() const { return is_open_ && mpi_.allows_threads(); }
  /// Each rank's SuiroMpi::kWindowBytes of shared memory; empty unless all are on one host.
  const std::vector<char*>& windows() const { return windows_; }

  /// Each rank has filled its own part of `all`, and gets the others. Parts are in order.
  void allgather(void* all, std::span<const Part> parts);
  /// Every rank's `own`, by rank.
  template <class T>
  std::vector<T> allgather(const T& own) {
    std::vector<T> all(size_, own);
    std::vector<Part> parts(size_);
    for (int rank = 0; rank < size_; ++rank) {
      parts[rank] = {rank * std::int64_t{sizeof(T)}, sizeof(T)};
    }
    allgather(all.data(), parts);
    return all;
  }
  /// Sends a part of `out` to each rank, and gets a part of `in` from each.
  void alltoall(const void* out, std::span<const Part> out_parts, void* in,
                std::span<const Part> in_parts);
  void broadcast(void* data, std::int64_t size, int root);
  /// What any rank wrote to a window before this, all can read after it.
  void barrier();

  /// Says that its thread has nothing to do until the channel's calls end. While there is none, a
  /// call that must wait sleeps, to leave the cores to the computation.
  class Hurry {
   public:
    explicit Hurry(Channel& channel);
    Hurry(const Hurry&) = delete;
    Hurry& operator=(const Hurry&) = delete;
    ~Hurry();

   private:
    Channel& channel_;
  };

 private:
  void complete(const char* failure);

  const SuiroMpi& mpi_;
  bool is_open_ = false;
  int rank_ = 0;
  int size_ = 1;
  int host_ = 0;
  std::vector<char*> windows_;

  std::mutex mutex_;
  std::condition_variable is_hurried_;
  int hurries_ = 0;
};

}  // namespace suiro::distributed

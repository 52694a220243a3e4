#pragma once

#include <map>
#include <memory>
#include <set>
#include <unordered_map>

#include "core/device.h"
#include "core/mutex.h"
#include "device/backend.h"

namespace suiro::device {

inline Address address_of(const Tensor& tensor) { return reinterpret_cast<Address>(tensor.raw()); }

/// Adds to what gpu_counters() reports.
void count(std::int64_t GpuCounters::*counter, std::int64_t amount = 1);

/// One GPU, with the memory that the process holds on it. It is never destroyed. All its work goes
/// through one queue, so a block that is freed can be reused at once, and all runs share one arena.
class Card final : public Device {
 public:
  /// Gives one thread the card. It nests. Variables' locks are taken before it.
  class Turn {
   public:
    /// Throws in a forked child of the process that opened the card.
    explicit Turn(Card& card);

   private:
    std::unique_lock<RecursiveMutex> lock_;
  };

  Card(int index, Gpu gpu, std::unique_ptr<Backend> backend);

  int index() const { return index_; }
  const Gpu& gpu() const { return gpu_; }
  void limit_memory(double fraction);
  /// While there is no user, free memory goes back to the driver.
  void add_user();
  void remove_user() noexcept;

  void release(detail::Buffer* buffer) noexcept override;
  Tensor download(const Tensor& tensor) override;
  Tensor join(std::span<const Tensor> pieces, const Shape& shape) override;
  Tensor add(const Tensor& /*a*/, const Tensor& /*b*/) override { return {}; }

  // The rest need a Turn.

  Backend& backend() { return *backend_; }
  /// Throws kResourceExhausted.
  Tensor allocate(DType dtype, const Shape& shape);
  /// `tensor`, which is in the host's memory or on this card, in a block of its own here.
  Tensor upload(const Tensor& tensor);
  /// The same for a host tensor that never changes. Its holders share one copy.
  std::shared_ptr<const Tensor> constant(const Tensor& tensor);
  /// Working space, valid until the next call.
  Address arena(std::size_t bytes);

  struct Piece {
    const void* data;
    std::size_t bytes;
    std::size_t offset;
  };
  /// Queues the copy of `pieces`, which are in order, each to its offset from `to`. What lies
  /// between them is overwritten.
  void send(Address to, std::span<const Piece> pieces);
  /// Waits for all queued work. The result is valid until the next send or receive.
  const std::byte* receive(Address from, std::size_t bytes);

 private:
  struct Block : detail::Buffer {
    Address address = 0;
  };

  bool is_inherited() const;
  Address take_block(std::size_t bytes);
  void free_spare_blocks();
  std::byte* staging(std::size_t bytes);

  int index_;
  Gpu gpu_;
  std::unique_ptr<Backend> backend_;
  std::uint64_t generation_ = fork_generation();
  RecursiveMutex mutex_;
  int users_ = 0;
  std::size_t limit_ = gpu_.memory_bytes;
  std::size_t held_ = 0;
  /// By size. The lowest is taken first, so that a repeated run finds the same addresses.
  std::map<std::size_t, std::set<Address>> spare_blocks_;
  Tensor arena_;
  std::byte* staging_ = nullptr;
  std::size_t staging_bytes_ = 0;
  bool is_staging_in_use_ = false;
  std::map<std::pair<const void*, std::size_t>, std::weak_ptr<const Tensor>> constants_;
};

/// Copies with several threads if there is enough.
void copy_bytes(void* to, const void* from, std::size_t bytes);

}  // namespace suiro::device

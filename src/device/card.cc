#include "device/card.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/fail.h"
#include "core/memory.h"
#include "core/parallel.h"

namespace suiro::device {
namespace {

constexpr std::size_t kLeastBlock = 256;
/// The card copies one stretch while the host's threads fill the next.
constexpr std::size_t kStretch = std::size_t{4} << 20;
/// A larger variable or constant is not worth pinning memory for.
constexpr std::size_t kMostStaged = 64 * kStretch;
/// The driver takes a copy of less than this at once, so that nothing need be waited for.
constexpr std::size_t kLeastStagedUpload = std::size_t{32} << 10;

/// Sizes are rounded up by at most a sixteenth, so that blocks serve again.
std::size_t block_size(std::size_t bytes) {
  const std::size_t step = std::max(kLeastBlock, std::bit_floor(bytes) / 16);
  return std::max(kLeastBlock, (bytes + step - 1) / step * step);
}

double mebibytes(std::size_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

}  // namespace

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  constexpr double kNanosPerByte = 0.1;
  constexpr std::size_t kLeastShared = std::size_t{128} << 10;
  const auto copy = [&](std::int64_t begin, std::int64_t end) {
    std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin,
                end - begin);
  };
  if (bytes >= kLeastShared)
    return parallel_for(static_cast<std::int64_t>(bytes), kNanosPerByte, copy);
  if (bytes > 0) copy(0, static_cast<std::int64_t>(bytes));
}

Card::Turn::Turn(Card& card) : lock_(card.mutex_) {
  if (card.is_inherited()) {
    fail(Code::kFailedPrecondition,
         "a forked process cannot use its parent's GPU, nor read what is on it; fork before the "
         "first run, or start processes with multiprocessing's 'spawn' method");
  }
  card.backend_->enter();
}

Card::Card(int index, Gpu gpu, std::unique_ptr<Backend> backend)
    : index_(index), gpu_(std::move(gpu)), backend_(std::move(backend)) {}

bool Card::is_inherited() const { return generation_ != fork_generation(); }

void Card::limit_memory(double fraction) {
  const std::lock_guard lock(mutex_);
  const auto all = static_cast<double>(gpu_.memory_bytes);
  limit_ =
      fraction > 0 && fraction < 1 ? static_cast<std::size_t>(fraction * all) : gpu_.memory_bytes;
}

void Card::add_user() {
  const std::lock_guard lock(mutex_);
  ++users_;
}

void Card::remove_user() noexcept {
  const std::lock_guard lock(mutex_);
  if (--users_ > 0) return;
  arena_.reset();
  free_spare_blocks();
}

void Card::free_spare_blocks() try {
  if (spare_blocks_.empty()) return;
  const auto blocks = std::exchange(spare_blocks_, {});
  const Turn turn(*this);
  backend_->wait();
  for (const auto& [size, addresses] : blocks) {
    for (const Address address : addresses) {
      backend_->free(address);
      held_ -= size;
      count(&GpuCounters::bytes_held, -static_cast<std::int64_t>(size));
    }
  }
} catch (const Error&) {
  // The card is lost, or the driver has shut down. Its next use will say so.
}

void Card::release(detail::Buffer* buffer) noexcept {
  const std::unique_ptr<Block> block(static_cast<Block*>(buffer));
  const std::lock_guard lock(mutex_);
  spare_blocks_[block->capacity].insert(block->address);
  if (users_ == 0) free_spare_blocks();
}

Address Card::take_block(std::size_t bytes) {
  if (const auto spare = spare_blocks_.find(bytes);
      spare != spare_blocks_.end() && !spare->second.empty()) {
    return spare->second.extract(spare->second.begin()).value();
  }
  const auto take_fresh = [&] { return held_ + bytes <= limit_ ? backend_->allocate(bytes) : 0; };
  Address address = take_fresh();
  if (address == 0) {
    free_spare_blocks();
    address = take_fresh();
  }
  if (address == 0) {
    fail(Code::kResourceExhausted,
         "GPU {} has no room for {:.1f} MiB more; this process holds {:.1f} of the {:.1f} MiB that "
         "it may, and others may hold some too",
         index_, mebibytes(bytes), mebibytes(held_), mebibytes(limit_));
  }
  held_ += bytes;
  count(&GpuCounters::bytes_held, static_cast<std::int64_t>(bytes));
  return address;
}

Tensor Card::allocate(DType dtype, const Shape& shape) {
  auto block = std::make_unique<Block>();
  block->dtype = dtype;
  block->count = shape.size();
  block->capacity = block_size(checked_product(block->count, std::int64_t(size_of(dtype))));
  block->device = this;
  block->address = take_block(block->capacity);
  void* const data = std::bit_cast<void*>(block->address);
  return Tensor::adopt(block.release(), data, shape);
}

Address Card::arena(std::size_t bytes) {
  if (arena_.byte_size() < bytes || !arena_) {
    arena_.reset();
    free_spare_blocks();
    arena_ = allocate(uint8, {static_cast<std::int64_t>(block_size(bytes))});
  }
  return address_of(arena_);
}

std::byte* Card::staging(std::size_t bytes) {
  if (std::exchange(is_staging_in_use_, false)) backend_->wait();
  if (staging_bytes_ >= bytes) return staging_;
  if (staging_ != nullptr) backend_->free_pinned(std::exchange(staging_, nullptr));
  staging_bytes_ = 0;
  const std::size_t size = block_size(std::max(bytes, kStretch));
  staging_ = static_cast<std::byte*>(backend_->allocate_pinned(size));
  if (staging_ == nullptr) {
    fail(Code::kResourceExhausted, "there are not {:.1f} MiB of the host's memory to pin for a GPU",
         mebibytes(size));
  }
  staging_bytes_ = size;
  return staging_;
}

void Card::send(Address to, std::span<const Piece> pieces) {
  if (pieces.empty()) return;
  const std::size_t total = pieces.back().offset + pieces.back().bytes;
  std::vector<std::byte> pageable(total < kLeastStagedUpload ? total : 0);
  std::byte* const staged = pageable.empty() ? staging(total) : pageable.data();
  is_staging_in_use_ = is_staging_in_use_ || pageable.empty();
  std::size_t sent = 0;
  const auto send_up_to = [&](std::size_t end) {
    if (end > sent) backend_->upload(to + sent, staged + sent, end - sent);
    sent = end;
  };
  for (const Piece& piece : pieces) {
    for (std::size_t done = 0; done < piece.bytes;) {
      const std::size_t bytes = std::min(kStretch, piece.bytes - done);
      copy_bytes(staged + piece.offset + done, static_cast<const std::byte*>(piece.data) + done,
                 bytes);
      done += bytes;
      if (piece.offset + done - sent >= kStretch) send_up_to(piece.offset + done);
    }
  }
  send_up_to(total);
  count(&GpuCounters::uploads);
  count(&GpuCounters::uploaded_bytes, static_cast<std::int64_t>(total));
}

const std::byte* Card::receive(Address from, std::size_t bytes) {
  // The queue keeps its order, so an upload from the same memory need not be waited for.
  std::byte* const staged = staging_bytes_ >= bytes ? staging_ : staging(bytes);
  backend_->download(staged, from, bytes);
  backend_->wait();
  is_staging_in_use_ = false;
  count(&GpuCounters::downloads);
  count(&GpuCounters::downloaded_bytes, static_cast<std::int64_t>(bytes));
  return staged;
}

Tensor Card::download(const Tensor& tensor) {
  Tensor copy(tensor.dtype(), tensor.shape());
  const Turn turn(*this);
  constexpr std::size_t kMostAtOnce = 16 * kStretch;
  for (std::size_t done = 0; done < copy.byte_size(); done += kMostAtOnce) {
    const std::size_t bytes = std::min(kMostAtOnce, copy.byte_size() - done);
    copy_bytes(static_cast<std::byte*>(copy.raw()) + done,
               receive(address_of(tensor) + done, bytes), bytes);
  }
  return copy;
}

Tensor Card::upload(const Tensor& tensor) { return join({&tensor, 1}, tensor.shape()); }

Tensor Card::join(std::span<const Tensor> pieces, const Shape& shape) {
  // Another card's turn must not be waited for during this one's.
  std::vector<Tensor> reachable(pieces.begin(), pieces.end());
  for (Tensor& piece : reachable) {
    if (piece.device() != this) piece = to_host(piece);
  }
  const Turn turn(*this);
  Tensor whole = allocate(pieces[0].dtype(), shape);
  Address to = address_of(whole);
  for (const Tensor& piece : reachable) {
    const std::size_t bytes = piece.byte_size();
    if (bytes == 0) continue;
    if (piece.device() == this) {
      backend_->copy(to, address_of(piece), bytes);
    } else if (bytes <= kMostStaged) {
      send(to, std::array{Piece{piece.raw(), bytes, 0}});
    } else {
      backend_->upload(to, piece.raw(), bytes);
      count(&GpuCounters::uploads);
      count(&GpuCounters::uploaded_bytes, static_cast<std::int64_t>(bytes));
    }
    to += bytes;
  }
  return whole;
}

std::shared_ptr<const Tensor> Card::constant(const Tensor& tensor) {
  const std::pair<const void*, std::size_t> key = {tensor.raw(), tensor.byte_size()};
  if (const auto known = constants_.find(key); known != constants_.end()) {
    if (auto copy = known->second.lock()) return copy;
  }
  if (std::has_single_bit(constants_.size())) {
    std::erase_if(constants_, [](const auto& entry) { return entry.second.expired(); });
  }
  // Holding the original keeps its address from meaning something else.
  const auto both = std::make_shared<std::pair<Tensor, Tensor>>(tensor, upload(tensor));
  std::shared_ptr<const Tensor> copy(both, &both->second);
  constants_[key] = copy;
  return copy;
}

}  // namespace suiro::device

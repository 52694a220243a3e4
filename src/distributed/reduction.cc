#include "distributed/reduction.h"

#include <algorithm>
#include <cstring>

#include "core/memory.h"
#include "kernels/elementwise.h"
#include "kernels/halves.h"

namespace suiro::distributed {
namespace {

using horovod::AllreduceOptions;
using horovod::ReduceOp;
using kernels::Elementwise;
using kernels::Scalars;

// Two tiles fit in the level 1 cache.
constexpr std::int64_t kTile = 2048;

Elementwise function_of(ReduceOp op) {
  if (op == ReduceOp::kMin) return Elementwise::kMinimum;
  if (op == ReduceOp::kMax) return Elementwise::kMaximum;
  return op == ReduceOp::kProduct ? Elementwise::kMul : Elementwise::kAdd;
}

/// Combines one span from each rank.
class Combiner {
 public:
  Combiner(DType dtype, const AllreduceOptions& options, int ranks)
      : is_half_(dtype == float16),
        element_size_(size_of(dtype)),
        total_(kernels::computing_dtype(dtype), {kTile}),
        term_(total_.dtype(), {kTile}),
        combine_(kernels::span_kernel(function_of(options.op), total_.dtype()).function),
        prescale_(factor(options.prescale)),
        divisor_(factor(options.op == ReduceOp::kAverage ? ranks : 1)),
        postscale_(factor(options.postscale)) {}

  /// `out` may be one of `terms`.
  void operator()(std::span<const char* const> terms, char* out, std::int64_t count) {
    for (std::int64_t done = 0; done < count; done += kTile) {
      const std::int64_t size = std::min(kTile, count - done);
      const std::int64_t offset = done * element_size_;
      void* result = is_half_ ? total_.raw() : out + offset;
      const void* total = load(terms[0] + offset, total_.raw(), size);
      for (std::size_t rank = 1; rank < terms.size(); ++rank) {
        void* sum = rank + 1 == terms.size() ? result : total_.raw();
        combine_(total, load(terms[rank] + offset, term_.raw(), size), sum, size,
                 Scalars::kNeither);
        total = sum;
      }
      if (total != result) std::memcpy(result, total, size * size_of(total_.dtype()));
      scale(Elementwise::kDiv, result, divisor_, result, size);
      scale(Elementwise::kMul, result, postscale_, result, size);
      if (is_half_) {
        kernels::narrow_to_halves(total_.data<float>(), reinterpret_cast<Half*>(out) + done, size);
      }
    }
  }

 private:
  /// No tensor for a factor that changes nothing.
  Tensor factor(double value) const {
    return value == 1 ? Tensor() : Tensor::scalar(value).cast(total_.dtype());
  }

  static const void* scale(Elementwise f, const void* x, const Tensor& by, void* out,
                           std::int64_t size) {
    if (!by) return x;
    kernels::span_kernel(f, by.dtype()).function(x, by.raw(), out, size, Scalars::kY);
    return out;
  }

  /// A tile that is ready to be combined: `tile` itself, or `space`.
  const void* load(const void* tile, void* space, std::int64_t size) const {
    if (is_half_) {
      kernels::widen_halves(static_cast<const Half*>(tile), static_cast<float*>(space), size);
    }
    return scale(Elementwise::kMul, is_half_ ? space : tile, prescale_, space, size);
  }

  bool is_half_;
  std::int64_t element_size_;
  Tensor total_;
  Tensor term_;
  kernels::SpanFunction combine_;
  Tensor prescale_;
  Tensor divisor_;
  Tensor postscale_;
};

/// Brings each rank the terms of its share of a chunk, and then takes its result to the others.
class MessageRoute {
 public:
  MessageRoute(Channel& channel, std::int64_t bytes)
      : channel_(channel),
        largest_share_(kChunkBytes / channel.size()),
        received_(std::min<std::int64_t>(kChunkBytes, bytes + channel.size() * sizeof(double))) {}

  std::int64_t largest_share() const { return largest_share_; }

  void scatter(const char* chunk, std::vector<Part> shares, std::span<const char*> terms) {
    const std::int64_t size = shares[channel_.rank()].size;
    std::vector<Part> arrivals(shares.size());
    for (int rank = 0; rank < channel_.size(); ++rank) {
      arrivals[rank] = {rank * size, size};
      terms[rank] = received_.data() + arrivals[rank].offset;
    }
    shares[channel_.rank()].size = arrivals[channel_.rank()].size = 0;
    channel_.alltoall(chunk, shares, received_.data(), arrivals);
  }

  void gather(char* chunk, std::span<const Part> shares) { channel_.allgather(chunk, shares); }

 private:
  // The wire is idle between chunks, so they are large.
  static constexpr std::int64_t kChunkBytes = 32 << 20;
  static_assert(kChunkBytes <= Channel::kMaxBytes);

  Channel& channel_;
  std::int64_t largest_share_;
  Scratch<char> received_;
};

/// The same through MPI's shared windows, which is about three times as fast as its messages.
/// Slot r of a rank's window holds its term for rank r, and its own slot holds its result.
class WindowRoute {
 public:
  explicit WindowRoute(Channel& channel)
      : channel_(channel),
        slot_size_(SuiroMpi::kWindowBytes / channel.size() / kAlignment * kAlignment) {}

  std::int64_t largest_share() const { return slot_size_; }

  void scatter(const char* chunk, std::span<const Part> shares, std::span<const char*> terms) {
    for (int rank = 0; rank < channel_.size(); ++rank) {
      if (rank == channel_.rank()) continue;
      std::memcpy(slot(channel_.rank(), rank), chunk + shares[rank].offset, shares[rank].size);
      terms[rank] = slot(rank, channel_.rank());
    }
    channel_.barrier();
  }

  void gather(char* chunk, std::span<const Part> shares) {
    const Part own = shares[channel_.rank()];
    std::memcpy(slot(channel_.rank(), channel_.rank()), chunk + own.offset, own.size);
    channel_.barrier();
    for (int rank = 0; rank < channel_.size(); ++rank) {
      if (rank == channel_.rank()) continue;
      std::memcpy(chunk + shares[rank].offset, slot(rank, rank), shares[rank].size);
    }
  }

 private:
  char* slot(int owner, int index) const { return channel_.windows()[owner] + index * slot_size_; }

  Channel& channel_;
  std::int64_t slot_size_;
};

template <class Route>
void reduce_along(Route route, const Channel& channel, Combiner combine, Tensor& data) {
  const int ranks = channel.size();
  const std::int64_t element_size = size_of(data.dtype());
  const std::int64_t chunk_size = route.largest_share() / element_size * ranks;
  std::vector<Part> shares(ranks);
  std::vector<const char*> terms(ranks);
  for (std::int64_t done = 0; done < data.size(); done += chunk_size) {
    char* chunk = static_cast<char*>(data.raw()) + done * element_size;
    const std::int64_t count = std::min(chunk_size, data.size() - done);
    const auto start = [&](int rank) { return count * rank / ranks * element_size; };
    for (int rank = 0; rank < ranks; ++rank) {
      shares[rank] = {start(rank), start(rank + 1) - start(rank)};
    }
    const Part own = shares[channel.rank()];
    route.scatter(chunk, shares, terms);
    terms[channel.rank()] = chunk + own.offset;
    combine(terms, chunk + own.offset, own.size / element_size);
    route.gather(chunk, shares);
  }
}

void reduce_as_it_is(Channel& channel, const AllreduceOptions& options, Tensor& data) {
  Combiner combine(data.dtype(), options, channel.size());
  if (channel.windows().empty()) {
    const auto bytes = static_cast<std::int64_t>(data.byte_size());
    reduce_along(MessageRoute(channel, bytes), channel, std::move(combine), data);
  } else {
    reduce_along(WindowRoute(channel), channel, std::move(combine), data);
  }
}

DType travelling_dtype(DType dtype, bool compress) {
  if (is_floating(dtype)) return compress ? float16 : dtype;
  return kernels::computing_dtype(dtype);
}

}  // namespace

void reduce_over_ranks(Channel& channel, const AllreduceOptions& options, Tensor& data) {
  const DType travels_as = travelling_dtype(data.dtype(), options.compress);
  if (travels_as == data.dtype()) {
    reduce_as_it_is(channel, options, data);
  } else if (data.dtype() == float32) {
    Tensor halves(float16, data.shape());
    kernels::narrow_to_halves(data.data<float>(), halves.data<Half>(), data.size());
    reduce_as_it_is(channel, options, halves);
    kernels::widen_halves(halves.data<Half>(), data.data<float>(), data.size());
  } else {
    Tensor converted = data.cast(travels_as);
    reduce_as_it_is(channel, options, converted);
    data = converted.cast(data.dtype());
  }
}

}  // namespace suiro::distributed

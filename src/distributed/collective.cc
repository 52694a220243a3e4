#include "distributed/collective.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "core/fail.h"
#include "core/memory.h"
#include "distributed/reduction.h"

namespace suiro::distributed {
namespace {

using Kind = Collective::Kind;

/// What each rank tells the others before any data moves.
struct Header {
  std::uint64_t fingerprint = 0;
  /// Of the description. None stands for a shutdown.
  std::int64_t length = 0;
  /// For an allgather.
  std::int64_t rows = 0;
};

std::string action_of(const Collective& collective) {
  if (collective.kind == Kind::kAllgather) return "an allgather";
  if (collective.kind == Kind::kBroadcast) {
    return fmt::format("a broadcast from rank {}", collective.root_rank);
  }
  constexpr std::array kOps = {"average", "sum", "", "minimum", "maximum", "product"};
  const horovod::AllreduceOptions& options = collective.options;
  std::string action = fmt::format("an allreduce ({}", kOps.at(static_cast<int>(options.op)));
  if (options.compress) action += ", compressed";
  if (options.prescale != 1 || options.postscale != 1) {
    action += fmt::format(", scaled by {} and {}", options.prescale, options.postscale);
  }
  return action + ")";
}

/// All that the ranks must agree on, with a line for each member.
std::string description_of(const Collective& collective) {
  std::string lines;
  const std::string action = action_of(collective);
  for (const Collective::Member& member : collective.members) {
    Shape shape = member.shape;
    if (collective.kind == Kind::kAllgather) shape[0] = kUnknown;
    lines += fmt::format("{} named {}, of type {} and shape {}\n", action, member.name,
                         collective.data.dtype(), shape);
  }
  return lines;
}

/// FNV-1a, which unlike std::hash is the same on every host.
std::uint64_t fingerprint_of(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char letter : text) hash = (hash ^ letter) * 0x100000001b3;
  return hash;
}

/// Shows the first line on which rank `other` differs from rank 0.
[[noreturn]] void fail_with_difference(const std::string& own, const std::vector<Header>& headers,
                                       int other, Channel& channel) {
  const auto description = [&](int rank) {
    std::string text = own;
    text.resize(headers[rank].length);
    channel.broadcast(text.data(), headers[rank].length, rank);
    return text;
  };
  const std::string first = description(0);
  const std::string second = description(other);
  const auto differs = std::mismatch(first.begin(), first.end(), second.begin(), second.end());
  const std::size_t start = std::string_view(first.begin(), differs.first).rfind('\n') + 1;
  const auto line = [&](const std::string& text) {
    if (start == text.size()) return std::string("nothing more in this group");
    return text.substr(start, text.find('\n', start) - start);
  };
  fail(Code::kFailedPrecondition,
       "the ranks disagree: rank 0 has {}, but rank {} has {}. All ranks must run the same "
       "collectives in the same order",
       line(first), other, line(second));
}

void gather_rows(Collective& collective, const std::vector<Header>& headers, Channel& channel) {
  Shape& shape = collective.members[0].shape;
  const std::int64_t row_bytes =
      checked_product(shape.slice(1, shape.rank()).size(), size_of(collective.data.dtype()));
  std::vector<Part> parts;
  shape[0] = 0;
  for (const Header& header : headers) {
    parts.push_back({shape[0] * row_bytes, header.rows * row_bytes});
    shape[0] += header.rows;
  }
  Tensor all(collective.data.dtype(), shape);
  if (const Part own = parts[channel.rank()]; own.size > 0) {
    std::memcpy(static_cast<char*>(all.raw()) + own.offset, collective.data.raw(), own.size);
  }
  channel.allgather(all.raw(), parts);
  collective.data = std::move(all);
}

}  // namespace

void perform(Collective& collective, Channel& channel) {
  const std::string description = description_of(collective);
  const std::vector<Header> headers = channel.allgather(
      Header{fingerprint_of(description), std::ssize(description),
             collective.kind == Kind::kAllgather ? collective.members[0].shape[0] : 0});
  if (collective.kind == Kind::kShutdown) return;
  for (int rank = 0; rank < channel.size(); ++rank) {
    if (headers[rank].length > 0) continue;
    fail(Code::kUnknown,
         "Horovod has been shut down: rank {} has exited or called shutdown(), so no collective "
         "can finish. All ranks must take the same number of steps",
         rank);
  }
  for (int rank = 1; rank < channel.size(); ++rank) {
    if (headers[rank].fingerprint == headers[0].fingerprint) continue;
    fail_with_difference(description, headers, rank, channel);
  }

  Tensor& data = collective.data;
  if (collective.kind == Kind::kAllreduce) {
    reduce_over_ranks(channel, collective.options, data);
  } else if (collective.kind == Kind::kAllgather) {
    gather_rows(collective, headers, channel);
  } else {
    channel.broadcast(data.raw(), static_cast<std::int64_t>(data.byte_size()),
                      collective.root_rank);
  }
}

}  // namespace suiro::distributed

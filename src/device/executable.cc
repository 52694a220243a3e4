#include "device/executable.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "core/fail.h"
#include "device/fusion/expressions.h"
#include "device/fusion/threads.h"
#include "graph/node.h"

namespace suiro::device {
namespace {

constexpr std::size_t kMaxRecordings = 8;
/// Fewer launches cost no more than a graph does.
constexpr std::size_t kLeastRecorded = 2;
constexpr std::uint64_t kNoFailure = ~std::uint64_t{0};

std::size_t operand_size(Operands operands) {
  return operands == Operands::kBfloat16 ? 2 : operands == Operands::kFloat64 ? 8 : 4;
}

}  // namespace

Executable::Executable(Card& card, Computation computation)
    : card_(card),
      plan_(plan_launches(computation)),
      products_(std::move(computation.products)),
      convolutions_(std::move(computation.convolutions)),
      checks_(std::move(computation.checks)),
      no_failures_(plan_.buffers[Computation::kFailures].bytes / 8, kNoFailure) {
  std::vector<KernelText> texts;
  std::unordered_map<std::string, std::size_t> places;
  for (Launch& launch : plan_.launches) {
    if (launch.call == kNone) {
      KernelText text = std::exchange(launch.kernel.text, {launch.kernel.text.name});
      if (places.try_emplace(text.name, texts.size()).second) texts.push_back(std::move(text));
      ++kernel_count_;
    }
  }
  const std::vector<KernelHandle> loaded = card.backend().load(prelude(), texts);
  for (Launch& launch : plan_.launches) {
    const bool is_call = launch.call != kNone;
    kernels_.push_back(is_call ? nullptr : loaded[places[launch.kernel.text.name]]);
    calls_.push_back(is_call ? Call{computation[launch.call].kind, computation[launch.call].call}
                             : Call{});
  }
  if (!products_.empty()) card.backend().prepare_products();
  count(&GpuCounters::compilations);
}

void Executable::run(std::span<const Binding> bindings) {
  if (plan_.launches.empty()) return;
  const Address arena = card_.arena(plan_.arena_bytes);
  send_feeds(bindings, arena);
  launch_or_replay(bindings, arena);
  count(&GpuCounters::kernels, kernel_count_);
  count(&GpuCounters::library_calls, std::ssize(plan_.launches) - kernel_count_);
  receive_fetches(bindings, arena);
}

void Executable::send_feeds(std::span<const Binding> bindings, Address arena) {
  std::vector<Card::Piece> pieces;
  const auto add = [&](BufferId id, const void* data) {
    if (plan_.buffers[id].bytes == 0 || plan_.offsets[id] == kNone) return;
    pieces.push_back({data, std::size_t(plan_.buffers[id].bytes), std::size_t(plan_.offsets[id])});
  };
  for (const Binding& binding : bindings) {
    if (plan_.buffers[binding.buffer].kind == Buffer::Kind::kFeed)
      add(binding.buffer, binding.data);
  }
  add(Computation::kFailures, no_failures_.data());
  std::ranges::sort(pieces, {}, &Card::Piece::offset);
  card_.send(arena, pieces);
}

void Executable::launch_or_replay(std::span<const Binding> bindings, Address arena) {
  if (plan_.launches.size() < kLeastRecorded) return launch_all(bindings, arena);
  std::vector<Address> addresses = {arena};
  for (const Binding& binding : bindings) {
    if (plan_.offsets[binding.buffer] == kNone && uses(binding.buffer)) {
      addresses.push_back(reinterpret_cast<Address>(binding.data));
    }
  }
  const auto seen = std::ranges::find(recorded_, addresses, &Recorded::addresses);
  if (seen == recorded_.end()) {
    if (recorded_.size() == kMaxRecordings) recorded_.pop_back();
    recorded_.push_front({std::move(addresses)});
    return launch_all(bindings, arena);
  }
  recorded_.splice(recorded_.begin(), recorded_, seen);
  if (!std::exchange(seen->has_been_tried, true)) {
    seen->recording = card_.backend().record([&] { launch_all(bindings, arena); });
  }
  if (!seen->recording) return launch_all(bindings, arena);
  seen->recording->replay();
  count(&GpuCounters::graph_launches);
}

void Executable::launch_all(std::span<const Binding> bindings, Address arena) {
  std::vector<Address> addresses(plan_.buffers.size());
  for (const Binding& binding : bindings)
    addresses[binding.buffer] = reinterpret_cast<Address>(binding.data);
  for (std::size_t id = 0; id < addresses.size(); ++id) {
    if (plan_.offsets[id] != kNone) addresses[id] = arena + plan_.offsets[id];
  }
  std::vector<std::uint64_t> words;
  for (std::size_t at = 0; at < plan_.launches.size(); ++at) {
    const KernelLaunch& launch = plan_.launches[at].kernel;
    words.clear();
    for (const Word& word : launch.words) {
      words.push_back(word.value + (word.buffer == kNone ? 0 : addresses[word.buffer]));
    }
    if (kernels_[at] == nullptr) {
      call_library(calls_[at], words);
    } else {
      card_.backend().launch(kernels_[at], launch.blocks, kBlockThreads, words);
    }
  }
}

void Executable::call_library(Call call, std::span<const std::uint64_t> words) {
  if (call.kind == NodeKind::kProduct) {
    const ProductCall& whole = products_[call.index];
    Product piece = whole.product;
    const std::size_t size = operand_size(piece.operands);
    for (std::int64_t i = 0; i < whole.pieces; ++i, piece.accumulates = true) {
      card_.backend().multiply(piece, words[0] + i * whole.a_step * size,
                               words[1] + i * whole.b_step * size, words[2]);
    }
    return;
  }
  const auto& [pass, plan] = convolutions_[call.index];
  switch (pass) {
    case Convolution::Pass::kForward:
      return plan->run(words[0], words[1], words[2], words[3]);
    case Convolution::Pass::kToInput:
      return plan->run(words[2], words[0], words[1], words[3]);
    case Convolution::Pass::kToFilter:
      return plan->run(words[0], words[2], words[1], words[3]);
  }
}

void Executable::receive_fetches(std::span<const Binding> bindings, Address arena) {
  const std::int64_t start = plan_.offsets[Computation::kFailures];
  if (plan_.fetches_end == start) return;
  const std::byte* const received = card_.receive(arena + start, plan_.fetches_end - start);
  const auto word_at = [&](std::size_t index) {
    std::uint64_t word = 0;
    std::memcpy(&word, received + 8 * index, 8);
    return word;
  };
  if (!checks_.empty() && word_at(0) != kNoFailure) {
    const Check& check = checks_[word_at(0)];
    const std::uint64_t report = word_at(word_at(0) + 1);
    const std::string message = check.describe(std::int64_t(report >> 32), std::int32_t(report));
    throw Error(Code::kInvalidArgument, fmt::format("{}: {}", describe(*check.origin), message),
                check.origin->name);
  }
  for (const Binding& binding : bindings) {
    const Buffer& buffer = plan_.buffers[binding.buffer];
    if (buffer.kind != Buffer::Kind::kFetch) continue;
    copy_bytes(const_cast<void*>(binding.data), received + plan_.offsets[binding.buffer] - start,
               buffer.bytes);
  }
}

std::string Executable::describe_largest_tensors() const {
  constexpr std::size_t kShown = 5;
  std::vector<Buffer> buffers = plan_.buffers;
  std::erase_if(buffers, [](const Buffer& buffer) { return buffer.origin == nullptr; });
  std::ranges::stable_sort(buffers, std::greater(), &Buffer::bytes);
  buffers.resize(std::min(buffers.size(), kShown));
  std::string text = ". The largest tensors of this run:";
  for (const Buffer& buffer : buffers) {
    text += fmt::format(" {:.1f} MiB for {};", static_cast<double>(buffer.bytes) / (1 << 20),
                        describe(*buffer.origin));
  }
  return text + " use a smaller batch, or put part of the graph under tf.device('/cpu:0')";
}

}  // namespace suiro::device

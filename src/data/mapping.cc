// The datasets that call a function for each element, one call at a time or several.
#include "core/parallel.h"
#include "data/function_effects.h"
#include "data/read_ahead.h"
#include "exec/random_streams.h"
#include "session/plan_cache.h"

namespace suiro::data {
namespace {

constexpr std::int64_t kAutotune = -1;
constexpr std::int64_t kMostCalls = 128;
// What threads cost for each element, whatever its size. Seeded draws make them wait for each
// other.
constexpr double kLeastMapNanos = 10000;
constexpr double kLeastSeededMapNanos = 40000;
constexpr double kLeastInterleaveNanos = 3000;
// A slow element then holds no thread up, and nor does a reader that is stacking a batch.
constexpr std::int64_t kElementsPerCall = 4;

/// What a node knows of its function, in one session.
struct Caller final : Resource {
  FunctionEffects effects;
  std::shared_ptr<Pace> pace;
};

Caller caller_of(KernelContext& c, double least_nanos, double least_seeded_nanos) {
  return c.node_state<Caller>([&]() -> std::shared_ptr<Resource> {
    const auto caller = std::make_shared<Caller>();
    caller->effects = FunctionEffects::of(CurrentRun::plans()->graph(), c.attrs());
    // Calls of Python may wait for each other or for a device, so they always get threads.
    caller->pace = std::make_shared<Pace>(caller->effects.calls_host ? 0
                                          : caller->effects.draws    ? least_seeded_nanos
                                                                     : least_nanos);
    return caller;
  });
}

std::int64_t wanted_calls(const KernelContext& c, int input) {
  const std::int64_t calls = integer_from(c, input, "num_parallel_calls", kAny);
  require(calls > 0 || calls == kAutotune,
          "num_parallel_calls must be greater than zero, or AUTOTUNE, but is {}", calls);
  return calls;
}

/// How many calls a pass that opens now makes at once.
int usable_calls(std::int64_t wanted, const FunctionEffects& effects) {
  if (effects.uses_state || (*CurrentRun::streams())->is_interleaved()) return 1;
  if (wanted == kAutotune) return thread_count();
  return static_cast<int>(std::min(wanted, effects.calls_host ? kMostCalls : thread_count()));
}

/// A function ends the dataset by failing with kOutOfRange.
bool apply(const Function& function, Element& element) {
  try {
    element = function(std::move(element));
    return true;
  } catch (const Error& error) {
    if (error.code() != Code::kOutOfRange) throw;
    return false;
  }
}

Cursor::Advance mapping(const Dataset& input, const std::shared_ptr<const Function>& function) {
  return [input = input.open(), function](Element& element) mutable {
    return input.next(element) && apply(*function, element);
  };
}

void map_kernel(KernelContext& c) {
  set_dataset(
      c, [input = input_of(c), function = function_of(c, 1)] { return mapping(input, function); });
}

void parallel_map_kernel(KernelContext& c) {
  set_dataset(c, [input = input_of(c), wanted = wanted_calls(c, 1), function = function_of(c, 2),
                  caller = caller_of(c, kLeastMapNanos, kLeastSeededMapNanos)] {
    const int calls = usable_calls(wanted, caller.effects);
    if (calls == 1) return mapping(input, function);
    const bool calls_host = caller.effects.calls_host;
    return read_ahead(
        input.open(),
        {.capacity = calls_host && wanted != kAutotune ? calls : kElementsPerCall * calls,
         .pace = calls_host ? nullptr : caller.pace,
         .transform = [function](Element& element) { return apply(*function, element); },
         .calls = calls,
         .draws_repeatedly = caller.effects.draws_repeatedly,
         .may_guess = caller.effects.draws && !calls_host});
  });
}

void filter_kernel(KernelContext& c) {
  set_dataset(c, [input = input_of(c), keeps = function_of(c, 1)] {
    return [input = input.open(), keeps](Element& element) mutable {
      while (input.next(element)) {
        if (scalar_result<bool>((*keeps)(element))) return true;
      }
      return false;
    };
  });
}

/// Takes `block` elements in turn from each of `cycle` cursors, which `open` makes of the input's.
struct Interleaver {
  bool operator()(Element& element) {
    while (has_input || open_count > 0) {
      if (turn == std::ssize(slots)) slots.emplace_back();
      std::optional<Cursor>& slot = slots[turn];
      if (!slot && has_input) {
        has_input = input.next(element);
        if (!has_input) continue;
        slot = open(std::move(element));
        ++open_count;
      }
      if (slot && slot->next(element)) {
        compact_all(element);
        if (++taken == block) pass_turn();
        return true;
      }
      if (slot) --open_count;
      slot.reset();
      pass_turn();
    }
    return false;
  }

  void pass_turn() {
    taken = 0;
    if (++turn >= (has_input ? cycle : std::ssize(slots))) turn = 0;
  }

  Cursor input;
  std::function<Cursor(Element)> open;
  std::int64_t cycle;
  std::int64_t block;
  std::vector<std::optional<Cursor>> slots = {};
  std::int64_t turn = 0;
  std::int64_t taken = 0;
  std::int64_t open_count = 0;
  bool has_input = true;
};

/// A pass that was opened ahead of its turn.
struct OpenedPass final : Resource {
  Cursor cursor;
};

/// Handles of OpenedPasses over the datasets that `function` makes, each already reading ahead.
Cursor opening_ahead(Cursor input, const std::shared_ptr<const Function>& function,
                     const ReadAhead& reading, std::int64_t cycle) {
  // Each pass that has a thread holds a copy of this.
  const auto ticket = std::make_shared<int>();
  Cursor passes([input = std::move(input), function, reading, ticket](Element& element) mutable {
    if (!input.next(element)) return false;
    const auto pass = std::make_shared<OpenedPass>();
    pass->cursor = function->dataset(std::move(element)).open();
    if (ticket.use_count() <= kMostCalls) {
      pass->cursor = Cursor([ticket, ahead = read_ahead(std::move(pass->cursor), reading)](
                                Element& inner) { return ahead(inner); });
    }
    element = {make_handle(pass)};
    return true;
  });
  const std::int64_t capacity = std::min(cycle, kMostCalls);
  return Cursor(read_ahead(std::move(passes), {.capacity = capacity, .pace = reading.pace}));
}

template <bool kIsParallel>
void interleave_kernel(KernelContext& c) {
  const bool is_by_cores = integer_from(c, 1, "cycle_length", kAny) == kAutotune;
  const std::int64_t cycle = is_by_cores ? usable_cores() : integer_from(c, 1, "cycle_length", 1);
  const std::int64_t block = integer_from(c, 2, "block_length", 1);
  set_dataset(c, [input = input_of(c), cycle, block, wanted = kIsParallel ? wanted_calls(c, 3) : 1,
                  function = function_of(c, kIsParallel ? 4 : 3),
                  caller = caller_of(c, kLeastInterleaveNanos, kLeastInterleaveNanos)] {
    // Passes that are open together take their seeded draws from the same streams, in turn.
    const bool shares_streams = cycle > 1 && caller.effects.draws;
    if (cycle == 1 || shares_streams || usable_calls(wanted, caller.effects) == 1) {
      const auto open = [function, shares_streams, key = caller.pace.get()](Element element) {
        const Dataset dataset = function->dataset(std::move(element));
        return shares_streams ? dataset.open_interleaved(key) : dataset.open();
      };
      return Interleaver{input.open(), open, cycle, block};
    }
    const ReadAhead reading{.capacity = 2 * std::min(block, kMostCalls),
                            .pace = caller.pace,
                            .times_input = true,
                            .is_eager = true};
    const auto take_over = [](const Element& handle) {
      return std::move(static_cast<OpenedPass*>(resource_of(handle[0]))->cursor);
    };
    return Interleaver{opening_ahead(input.open(), function, reading, cycle), take_over, cycle,
                       block};
  });
}

}  // namespace

void register_mapping_ops(Registry& ops) {
  const auto add = [&](std::string_view type, std::string_view arguments, Kernel kernel) {
    add_dataset(ops, type,
                fmt::format("(input_dataset: resource{}, other_arguments: Targuments;"
                            " Targuments: list(type), arguments: list(string),"
                            " results: list(string)) -> handle: resource",
                            arguments),
                kernel);
  };
  const std::string lengths = ", cycle_length: int64, block_length: int64";
  const std::string calls = ", num_parallel_calls: int64";
  add("MapDataset", "", map_kernel);
  add("ParallelMapDataset", calls, parallel_map_kernel);
  add("FilterDataset", "", filter_kernel);
  add("InterleaveDataset", lengths, interleave_kernel<false>);
  add("ParallelInterleaveDatasetV2", lengths + calls, interleave_kernel<true>);
}

}  // namespace suiro::data

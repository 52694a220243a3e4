// libcuda.so.1.
#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <sstream>
#include <utility>
#include <vector>

#include "grid.h"
#include "memory.h"
#include "programs.h"
#include "stand_in.h"

namespace suiro::cuda {

using namespace stand_in;

struct ContextState {
  int card = 0;
  /// Once work has faulted, every call gives this.
  Status fault = CUDA_SUCCESS;
};

struct StreamState {
  Context context;
  std::vector<Work> queued = {};
  std::optional<std::vector<Work>> captured = {};
  bool is_spoilt = false;
};

struct FunctionState {
  Module owner;
  std::string name;
  const stand_in_abi::Entry* entry;
};

struct ModuleState {
  Context context;
  LoadedProgram program;
  std::map<std::string, FunctionState> functions = {};
};

struct GraphState {
  Context context;
  std::shared_ptr<const std::vector<Work>> work;
};

struct GraphExecState : GraphState {};

namespace {

std::mutex big_lock;
std::atomic<bool> is_started = false;
bool is_forked = false;
/// The cards' own numbers, as CUDA_VISIBLE_DEVICES orders them.
std::array<int, kMostCards> visible;
int visible_count = 0;
std::array<ContextState, kMostCards> contexts;
/// The card whose work is running.
int working_card = 0;
thread_local Context current = nullptr;
thread_local Stream capturing = nullptr;

void find_visible_cards() {
  const int cards = static_cast<int>(std::min<long>(setting("CARDS", 2), kMostCards));
  const char* chosen = std::getenv("CUDA_VISIBLE_DEVICES");
  std::istringstream list(chosen == nullptr ? "0,1,2,3,4,5,6,7" : chosen);
  // The list ends at the first entry that names no card.
  for (int card = 0; visible_count < cards && list >> card && card >= 0 && card < cards;
       list.ignore()) {
    contexts[visible_count].card = visible_count;
    visible[visible_count++] = card;
  }
}

template <class Body>
Status on_device(int device, const Body& body) {
  if (!is_started) return CUDA_ERROR_NOT_INITIALIZED;
  if (device < 0 || device >= visible_count) return CUDA_ERROR_INVALID_DEVICE;
  body();
  return CUDA_SUCCESS;
}

template <class Body>
Status in_context(const Body& body) {
  if (!is_started) return CUDA_ERROR_NOT_INITIALIZED;
  if (current == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  const std::scoped_lock lock(big_lock);
  return current->fault != CUDA_SUCCESS ? current->fault : body();
}

Status check_stream(Stream stream) {
  if (stream != nullptr && stream->context == current) return CUDA_SUCCESS;
  return refuse(CUDA_ERROR_INVALID_HANDLE, "the stream is not one of the current card's");
}

Status add_work(Stream stream, Work work) {
  if (const Status status = check_stream(stream)) return status;
  if (stream->is_spoilt) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  (stream->captured ? *stream->captured : stream->queued).push_back(std::move(work));
  return CUDA_SUCCESS;
}

Status drain(Stream stream) {
  if (stream->queued.empty()) return CUDA_SUCCESS;
  working_card = stream->context->card;
  const Access access(working_card);
  const FaultHandlers handlers;
  try {
    for (const Work& work : std::exchange(stream->queued, {})) work();
  } catch (const Fault& fault) {
    stream->context->fault = refuse(fault.status, fault.reason);
  }
  return stream->context->fault;
}

Status allocate_block(int card, std::size_t bytes, char*& block) {
  if (const Status status = forbid_capture()) return status;
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  block = allocate(card, bytes);
  return block == nullptr ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

/// It does not wait for queued work, which the driver does not promise either.
Status free_block(int card, const void* block) {
  if (const Status status = forbid_capture()) return status;
  if (release(card, block)) return CUDA_SUCCESS;
  return refuse(CUDA_ERROR_INVALID_VALUE, "what is freed is no block of the current card's");
}

bool is_on_a_card(const void* begin, std::size_t bytes) {
  const Block* block = block_of(begin, bytes);
  return block != nullptr && block->card != kPinned;
}

enum class Side { kHost, kCard };

Status queue_copy(void* to, Side to_side, const void* from, Side from_side, std::size_t bytes,
                  Stream stream) {
  if (const Status status = check_stream(stream)) return status;
  bool is_pageable = false;
  for (const auto& [begin, side] : {std::pair<const void*, Side>(to, to_side), {from, from_side}}) {
    const bool is_in_block = block_of(begin, 1) != nullptr;
    if (is_on_a_card(begin, bytes) != (side == Side::kCard) ||
        (is_in_block && block_of(begin, bytes) == nullptr)) {
      return refuse(CUDA_ERROR_INVALID_VALUE, "a copy leaves its block, or is on the wrong side");
    }
    is_pageable |= !is_in_block;
  }
  if (is_pageable && stream->captured) {
    stream->is_spoilt = true;
    return refuse(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "a graph copies pageable memory");
  }
  if (is_pageable && from_side == Side::kHost) {
    return add_work(stream, [to, staged = std::string(static_cast<const char*>(from), bytes)] {
      require_memory(to, staged.size(), "an upload");
      staged.copy(static_cast<char*>(to), staged.size());
    });
  }
  const auto distance = static_cast<char*>(to) - static_cast<const char*>(from);
  if (std::cmp_less(std::abs(distance), bytes)) {
    return refuse(CUDA_ERROR_INVALID_VALUE, "a copy overlaps itself");
  }
  return add_work(stream, [=] {
    const Block *source = block_of(from, bytes), *target = block_of(to, bytes);
    if (source == nullptr || (target == nullptr && !is_pageable)) {
      throw Fault{CUDA_ERROR_ILLEGAL_ADDRESS, "a copy's memory was freed before it ran"};
    }
    // Copies reach other cards, though kernels do not.
    const Access reading(source->card), writing(target == nullptr ? kPinned : target->card);
    std::memcpy(to, from, bytes);
  });
}

struct Launch {
  void operator()() const {
    std::array<void*, std::extent_v<decltype(stand_in_abi::Entry::parameter_bytes)>> parameters;
    for (std::size_t i = 0; i < values.size(); ++i) {
      parameters[i] = const_cast<std::uint64_t*>(values[i].data());
    }
    try {
      run_grid(program, *entry, blocks, threads, parameters.data());
    } catch (Fault& fault) {
      fault.reason = "kernel " + name + " made " + fault.reason;
      throw;
    }
  }

  LoadedProgram program;
  const stand_in_abi::Entry* entry;
  std::string name;
  stand_in_abi::Dim3 blocks;
  unsigned threads;
  std::vector<std::vector<std::uint64_t>> values = {};
};

}  // namespace

long stand_in::setting(const std::string& name, long otherwise) {
  const char* value = std::getenv(("SUIRO_STAND_IN_" + name).c_str());
  return value == nullptr || *value == '\0' ? otherwise : std::atol(value);
}

Status stand_in::refuse(Status status, const std::string& reason) {
  std::fprintf(stderr, "GPU stand-in: %s\n", reason.c_str());
  return status;
}

Context stand_in::current_context() { return is_started ? current : nullptr; }

int stand_in::architecture() { return static_cast<int>(setting("ARCHITECTURE", 90)); }

Status stand_in::enqueue(Stream stream, Work work) {
  return in_context([&] { return add_work(stream, std::move(work)); });
}

Status stand_in::forbid_capture() {
  if (capturing == nullptr) return CUDA_SUCCESS;
  capturing->is_spoilt = true;
  return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

void stand_in::require_memory(const void* begin, std::size_t bytes, const char* what) {
  const Block* block = block_of(begin, bytes);
  if (block != nullptr && (block->card == working_card || block->card == kPinned)) return;
  throw Fault{CUDA_ERROR_ILLEGAL_ADDRESS, std::string(what) + " lies outside the card's memory"};
}

/// How a test knows that this is no real driver.
extern "C" [[gnu::visibility("default")]] void suiro_stand_in() {}

SUIRO_DRIVER_CALLS(SUIRO_EXPORT_CALL)

Status cuInit(unsigned flags) {
  if (is_forked) return CUDA_ERROR_NOT_INITIALIZED;
  if (flags != 0) return CUDA_ERROR_INVALID_VALUE;
  const std::scoped_lock lock(big_lock);
  if (is_started) return CUDA_SUCCESS;
  find_visible_cards();
  if (visible_count == 0) return CUDA_ERROR_NO_DEVICE;
  pthread_atfork(nullptr, nullptr, [] { is_started = false, is_forked = true; });
  is_started = true;
  return CUDA_SUCCESS;
}

Status cuDriverGetVersion(int* version) {
  *version = static_cast<int>(setting("DRIVER", 13000));
  return CUDA_SUCCESS;
}

Status cuGetErrorName(Status status, const char** name) {
  *name = nullptr;
#define SUIRO_NAME_ERROR(error, value) \
  if (status == (value)) *name = #error;
  SUIRO_DRIVER_ERRORS(SUIRO_NAME_ERROR)
  return *name == nullptr ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

Status cuDeviceGetCount(int* count) {
  return on_device(0, [&] { *count = visible_count; });
}

Status cuDeviceGet(int* device, int ordinal) {
  return on_device(ordinal, [&] { *device = ordinal; });
}

Status cuDeviceGetName(char* name, int size, int device) {
  return on_device(device, [&] { std::snprintf(name, size, "Stand-in GPU"); });
}

Status cuDeviceGetPCIBusId(char* id, int size, int device) {
  return on_device(device, [&] { std::snprintf(id, size, "0000:%02x:00.0", visible[device] + 1); });
}

Status cuDeviceGetAttribute(int* value, int attribute, int device) {
  const bool is_major = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
  if (!is_major && attribute != CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) {
    return refuse(CUDA_ERROR_INVALID_VALUE, "it knows only the compute capability");
  }
  return on_device(device, [&] { *value = is_major ? architecture() / 10 : architecture() % 10; });
}

Status cuDeviceTotalMem_v2(std::size_t* bytes, int device) {
  return on_device(device, [&] { *bytes = card_bytes(); });
}

Status cuDevicePrimaryCtxRetain(Context* context, int device) {
  return on_device(device, [&] { *context = &contexts[device]; });
}

Status cuDevicePrimaryCtxRelease_v2(int device) {
  return on_device(device, [] {});
}

Status cuCtxSetCurrent(Context context) {
  return on_device(0, [&] { current = context; });
}

Status cuMemAlloc_v2(DevicePointer* address, std::size_t bytes) {
  return in_context([&] {
    char* block = nullptr;
    const Status status = allocate_block(current->card, bytes, block);
    *address = reinterpret_cast<DevicePointer>(block);
    return status;
  });
}

Status cuMemAllocHost_v2(void** address, std::size_t bytes) {
  return in_context([&] {
    char* block = nullptr;
    const Status status = allocate_block(kPinned, bytes, block);
    *address = block;
    return status;
  });
}

Status cuMemFree_v2(DevicePointer block) {
  return in_context([&] { return free_block(current->card, reinterpret_cast<void*>(block)); });
}

Status cuMemFreeHost(void* block) {
  return in_context([&] { return free_block(kPinned, block); });
}

Status cuMemcpyHtoDAsync_v2(DevicePointer to, const void* from, std::size_t bytes, Stream stream) {
  return in_context([&] {
    return queue_copy(reinterpret_cast<void*>(to), Side::kCard, from, Side::kHost, bytes, stream);
  });
}

Status cuMemcpyDtoHAsync_v2(void* to, DevicePointer from, std::size_t bytes, Stream stream) {
  return in_context([&] {
    return queue_copy(to, Side::kHost, reinterpret_cast<void*>(from), Side::kCard, bytes, stream);
  });
}

Status cuMemcpyDtoDAsync_v2(DevicePointer to, DevicePointer from, std::size_t bytes,
                            Stream stream) {
  return in_context([&] {
    return queue_copy(reinterpret_cast<void*>(to), Side::kCard, reinterpret_cast<void*>(from),
                      Side::kCard, bytes, stream);
  });
}

Status cuStreamCreate(Stream* stream, unsigned) {
  return in_context([&] {
    *stream = new StreamState{current};
    return CUDA_SUCCESS;
  });
}

Status cuStreamDestroy_v2(Stream stream) {
  return in_context([&] { return drain(std::unique_ptr<StreamState>(stream).get()); });
}

Status cuStreamSynchronize(Stream stream) {
  return in_context([&] {
    if (const Status status = check_stream(stream)) return status;
    if (stream->captured) {
      stream->is_spoilt = true;
      return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    }
    if (const Status status = forbid_capture()) return status;
    return drain(stream);
  });
}

Status cuStreamBeginCapture_v2(Stream stream, int mode) {
  return in_context([&] {
    if (const Status status = check_stream(stream)) return status;
    if (mode != CU_STREAM_CAPTURE_MODE_THREAD_LOCAL) return CUDA_ERROR_INVALID_VALUE;
    if (stream->captured || capturing != nullptr) return CUDA_ERROR_ILLEGAL_STATE;
    stream->captured.emplace();
    capturing = stream;
    return CUDA_SUCCESS;
  });
}

Status cuStreamEndCapture(Stream stream, Graph* graph) {
  return in_context([&] {
    *graph = nullptr;
    if (stream == nullptr || stream != capturing) return CUDA_ERROR_ILLEGAL_STATE;
    capturing = nullptr;
    auto work = std::make_shared<std::vector<Work>>(*std::exchange(stream->captured, {}));
    if (std::exchange(stream->is_spoilt, false)) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    *graph = new GraphState{stream->context, std::move(work)};
    return CUDA_SUCCESS;
  });
}

Status cuGraphInstantiateWithFlags(GraphExec* ready, Graph graph, unsigned long long) {
  return in_context([&] {
    *ready = new GraphExecState{*graph};
    return CUDA_SUCCESS;
  });
}

Status cuGraphLaunch(GraphExec graph, Stream stream) {
  return in_context([&] {
    if (graph->context != current) return refuse(CUDA_ERROR_INVALID_VALUE, "another card's graph");
    if (const Status status = forbid_capture()) return status;
    return add_work(stream, [all = graph->work] {
      for (const Work& work : *all) work();
    });
  });
}

Status cuGraphDestroy(Graph graph) {
  delete graph;
  return CUDA_SUCCESS;
}

Status cuGraphExecDestroy(GraphExec graph) {
  delete graph;
  return CUDA_SUCCESS;
}

Status cuModuleLoadData(Module* loaded, const void* image) {
  return in_context([&] {
    if (const Status status = forbid_capture()) return status;
    try {
      const LoadedProgram program = load_program(image);
      const int made_for = program.options.architecture;
      const bool is_of_generation = made_for / 10 == architecture() / 10;
      if (made_for > architecture() || !(is_of_generation || program.options.is_ptx)) {
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
      }
      *loaded = new ModuleState{current, program};
      return CUDA_SUCCESS;
    } catch (const Fault& fault) {
      return refuse(fault.status, fault.reason);
    }
  });
}

Status cuModuleUnload(Module loaded) {
  delete loaded;
  return CUDA_SUCCESS;
}

Status cuModuleGetFunction(Function* function, Module loaded, const char* name) {
  return in_context([&] {
    const stand_in_abi::Entry* entry = find_entry(loaded->program, name);
    if (entry == nullptr) return CUDA_ERROR_NOT_FOUND;
    *function = &(loaded->functions[name] = {loaded, name, entry});
    return CUDA_SUCCESS;
  });
}

Status cuLaunchKernel(Function function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                      Stream stream, void** parameters, void** extra) {
  return in_context([&] {
    if (function->owner->context != current) {
      return refuse(CUDA_ERROR_INVALID_HANDLE, function->name + " was loaded for another card");
    }
    const auto is_within = [](unsigned size, unsigned most) { return size >= 1 && size <= most; };
    if (!is_within(grid_x, 0x7FFFFFFF) || !is_within(grid_y, 0xFFFF) ||
        !is_within(grid_z, 0xFFFF) || !is_within(block_x, function->entry->most_threads)) {
      return CUDA_ERROR_INVALID_VALUE;
    }
    if (block_y != 1 || block_z != 1 || shared_bytes != 0 || extra != nullptr) {
      return refuse(CUDA_ERROR_INVALID_VALUE, "it runs only lines of threads, with static memory");
    }
    Launch launch = {function->owner->program,
                     function->entry,
                     function->name,
                     {grid_x, grid_y, grid_z},
                     block_x};
    for (const unsigned* bytes = function->entry->parameter_bytes; *bytes != 0; ++bytes) {
      std::vector<std::uint64_t>& words = launch.values.emplace_back((*bytes + 7) / 8);
      std::memcpy(words.data(), *parameters++, *bytes);
      // The kernel could read it here, but not on a card.
      if (std::ranges::any_of(words, [](std::uint64_t word) {
            return is_ordinary_host_memory(reinterpret_cast<void*>(word));
          })) {
        return refuse(CUDA_ERROR_INVALID_VALUE, function->name + " is given a host address");
      }
    }
    return add_work(stream, std::move(launch));
  });
}

}  // namespace suiro::cuda

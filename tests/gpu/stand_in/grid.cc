// clang-format off
#include "optimized.h"
// clang-format on

#include "grid.h"

#include <sys/mman.h>
#include <xmmintrin.h>

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <random>

// Saves the registers that a call must keep, and goes on where the other stack left off.
asm(R"(
.text
stand_in_switch:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  pop %rax
  jmp *%rax
)");
extern "C" [[gnu::visibility("hidden")]] void stand_in_switch(void** from, void* to);

namespace suiro::cuda::stand_in {
namespace {

constexpr unsigned kWarp = 32;
constexpr unsigned kMostThreads = 1024;
// The odd part spreads the stacks' tops over the cache's sets.
constexpr std::size_t kStackBytes = (128 << 10) + 320;
constexpr int kSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};

enum class Place : unsigned char { kStart, kShuffle, kBarrier, kEnd };

struct Fiber {
  void* stack;
  Place place;
  /// A lane may give its next value before the others have taken its last.
  unsigned char turn;
  unsigned long long given[2];
};

// What follows lives through a longjmp, so nothing that runs a kernel may need a destructor.
struct {
  stand_in_abi::State* state;
  const stand_in_abi::Entry* entry;
  void* const* parameters;
  Fiber fibers[kMostThreads];
  char* stacks;
  void* scheduler;
  /// Null while threads run as a plain loop.
  Fiber* running;
  sigjmp_buf escape;
  Status status;
  const char* reason;
  const void* address;
} grid;

[[gnu::tls_model("initial-exec")]] thread_local bool is_in_kernel = false;
struct sigaction earlier_handlers[NSIG];

[[noreturn]] void abandon(Status status, const char* reason, const void* address = nullptr) {
  grid.status = status;
  grid.reason = reason;
  grid.address = address;
  siglongjmp(grid.escape, 1);
}

void on_fault(int signal, siginfo_t* details, void*) {
  if (!is_in_kernel) {
    // The instruction faults again, for the handler that it was meant for.
    sigaction(signal, &earlier_handlers[signal], nullptr);
  } else if (signal == SIGFPE) {
    abandon(CUDA_ERROR_LAUNCH_FAILED, "an integer division by zero, or of the lowest by -1");
  } else if (signal == SIGILL) {
    abandon(CUDA_ERROR_MISALIGNED_ADDRESS, "a misaligned access, or an index outside an array");
  } else {
    abandon(CUDA_ERROR_ILLEGAL_ADDRESS, "an access outside the card's memory", details->si_addr);
  }
}

[[noreturn]] void diverge() {
  abandon(CUDA_ERROR_LAUNCH_FAILED, "a shuffle or a barrier that only some threads reach");
}

inline void stop_at(Place place) {
  grid.running->place = place;
  stand_in_switch(&grid.running->stack, grid.scheduler);
}

void barrier() {
  if (grid.running == nullptr) diverge();
  stop_at(Place::kBarrier);
}

unsigned long long shuffle(unsigned long long value, unsigned lane) {
  Fiber* const own = grid.running;
  if (own == nullptr) diverge();
  const unsigned turn = own->turn ^= 1;
  own->given[turn] = value;
  stop_at(Place::kShuffle);
  const unsigned other = grid.state->thread.x / kWarp * kWarp + lane;
  if (other >= grid.state->block_size.x) diverge();
  return grid.fibers[other].given[turn];
}

void fiber_main() {
  const unsigned thread = grid.state->thread.x;
  grid.entry->run(grid.parameters, thread, thread + 1);
  stop_at(Place::kEnd);
}

/// Runs a thread until it next has to wait.
inline Place advance(unsigned thread) {
  Fiber& fiber = grid.fibers[thread];
  if (fiber.place == Place::kStart) {
    // Six registers, where to go on, and the return address that fiber_main never uses.
    void** top = reinterpret_cast<void**>(grid.stacks + (thread + 1) * kStackBytes);
    top[-2] = reinterpret_cast<void*>(&fiber_main);
    fiber.stack = top - 8;
    fiber.turn = 0;
  }
  grid.state->thread.x = thread;
  grid.running = &fiber;
  stand_in_switch(&grid.scheduler, fiber.stack);
  return fiber.place;
}

/// Runs a warp to its next barrier or its end. Its first lane shows whether it needs fibers.
Place advance_warp(unsigned begin, unsigned end) {
  const bool is_fresh = grid.fibers[begin].place == Place::kStart;
  Place place = advance(begin);
  if (is_fresh && place == Place::kEnd) {
    grid.running = nullptr;
    grid.entry->run(grid.parameters, begin + 1, end);
    return place;
  }
  if (is_fresh) {
    for (unsigned thread = begin + 1; thread < end; ++thread) {
      grid.fibers[thread].place = Place::kStart;
    }
  }
  while (true) {
    for (unsigned thread = begin + 1; thread < end; ++thread) {
      if (advance(thread) != place) diverge();
    }
    if (place != Place::kShuffle) return place;
    place = advance(begin);
  }
}

/// Each warp gets as far ahead of the others as it can, which shows up a missing barrier.
void run_block(unsigned threads, bool is_backwards) {
  const unsigned warps = (threads + kWarp - 1) / kWarp;
  for (unsigned warp = 0; warp < warps; ++warp) grid.fibers[warp * kWarp].place = Place::kStart;
  for (unsigned ended = 0; ended < warps;) {
    for (unsigned i = 0; i < warps; ++i) {
      const unsigned begin = (is_backwards ? warps - 1 - i : i) * kWarp;
      ended += advance_warp(begin, std::min(begin + kWarp, threads)) == Place::kEnd;
    }
    if (ended != 0 && ended != warps) diverge();
  }
}

void run_blocks(stand_in_abi::Dim3 blocks, unsigned threads) {
  static std::minstd_rand bits;
  const std::uint64_t count = std::uint64_t{blocks.x} * blocks.y * blocks.z;
  // A step that shares no factor with the count visits every block once.
  std::uint64_t step = bits() % count, block = bits() % count;
  while (std::gcd(step, count) != 1) ++step;
  for (std::uint64_t i = 0; i < count; ++i, block = (block + step) % count) {
    grid.state->block = {static_cast<unsigned>(block % blocks.x),
                         static_cast<unsigned>(block / blocks.x % blocks.y),
                         static_cast<unsigned>(block / blocks.x / blocks.y)};
    run_block(threads, (bits() & 256) != 0);
  }
}

bool run_unless_faulty(stand_in_abi::Dim3 blocks, unsigned threads) {
  if (sigsetjmp(grid.escape, 0) != 0) return false;
  run_blocks(blocks, threads);
  return true;
}

}  // namespace

void run_grid(const LoadedProgram& program, const stand_in_abi::Entry& entry,
              stand_in_abi::Dim3 blocks, unsigned threads, void* const* parameters) {
  if (grid.stacks == nullptr) {
    void* stacks = mmap(nullptr, kMostThreads * kStackBytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stacks == MAP_FAILED) throw Fault{CUDA_ERROR_OUT_OF_MEMORY, "no room for stacks"};
    madvise(stacks, kMostThreads * kStackBytes, MADV_NOHUGEPAGE);
    grid.stacks = static_cast<char*>(stacks);
  }
  stand_in_abi::State& state = *program.state;
  state.block_size = {threads, 1, 1};
  state.grid_size = blocks;
  state.barrier = barrier;
  state.shuffle = shuffle;
  std::memset(state.shared_begin, 0xFF, state.shared_end - state.shared_begin);
  grid.state = &state;
  grid.entry = &entry;
  grid.parameters = parameters;

  constexpr unsigned kDefaultModes = 0x1F80, kFlushDenormals = 0x8040;
  const unsigned modes = _mm_getcsr();
  _mm_setcsr(kDefaultModes | (program.options.flushes_denormals ? kFlushDenormals : 0));
  is_in_kernel = true;
  const bool succeeded = run_unless_faulty(blocks, threads);
  is_in_kernel = false;
  _mm_setcsr(modes);
  if (succeeded) return;
  char reason[200];
  std::snprintf(reason, sizeof reason, "%s, in thread %u of block %u (address %p)", grid.reason,
                state.thread.x, state.block.x, grid.address);
  throw Fault{grid.status, reason};
}

FaultHandlers::FaultHandlers() {
  struct sigaction action = {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_NODEFER;
  for (const int signal : kSignals) sigaction(signal, &action, &earlier_handlers[signal]);
}

FaultHandlers::~FaultHandlers() {
  for (const int signal : kSignals) sigaction(signal, &earlier_handlers[signal], nullptr);
}

}  // namespace suiro::cuda::stand_in

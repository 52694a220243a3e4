// Reading a dataset ahead of its user.
#include <deque>
#include <system_error>
#include <thread>

#include "core/parallel.h"
#include "data/dataset.h"

namespace suiro::data {
namespace {

constexpr std::int64_t kAutomaticSize = 4;
// Waking the thread costs more than many elements do, so it first looks for room by itself.
constexpr std::chrono::microseconds kNap{500};
constexpr std::chrono::seconds kTimeToEnd{1};

/// Reads a cursor on a thread that starts with the first request, and again in a forked child.
class Prefetcher {
 public:
  Prefetcher(Cursor input, std::int64_t capacity) : shared_(std::make_shared<Shared>()) {
    shared_->input = std::move(input);
    shared_->capacity = capacity;
    shared_->streams = *CurrentRun::streams();
  }
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;

  /// The thread may be in a Python function that never returns, so it is not joined. A run that
  /// restarts an iterator gives it a moment, to keep two passes from using one generator at once.
  ~Prefetcher() {
    Shared& shared = *shared_;
    std::unique_lock lock(shared.mutex);
    shared.is_cancelled = true;
    shared.changed.notify_all();
    const bool can_wait = CurrentRun::exists() && generation_ == fork_generation();
    const auto deadline = std::chrono::steady_clock::now() + kTimeToEnd;
    while (can_wait && shared.is_reading && std::chrono::steady_clock::now() < deadline) {
      shared.changed.wait_for(lock, kTimeToEnd);
    }
    if (shared.is_reading) return;
    const Cursor input = std::exchange(shared.input, {});
    lock.unlock();
  }

  bool next(Element& element) {
    Shared& shared = *shared_;
    std::unique_lock lock(shared.mutex);
    if (generation_ != fork_generation()) start();
    wait_until(shared.changed, lock, [&] {
      const bool is_ready = !shared.items.empty() || shared.has_ended;
      shared.is_awaited.store(!is_ready, std::memory_order_relaxed);
      return is_ready;
    });
    if (shared.items.empty()) return false;
    Item item = std::move(shared.items.front());
    shared.items.pop_front();
    if (!shared.is_napping || std::ssize(shared.items) <= shared.capacity / 2) {
      shared.changed.notify_all();
    }
    lock.unlock();
    if (item.error) std::rethrow_exception(item.error);
    element = std::move(item.element);
    return true;
  }

 private:
  struct Item {
    Element element;
    std::exception_ptr error;
  };

  struct Shared {
    std::int64_t capacity = 0;
    std::shared_ptr<RandomStreams> streams;
    /// The thread's alone while `is_reading`.
    Cursor input;
    Mutex mutex;
    ConditionVariable changed;
    std::deque<Item> items;
    std::atomic<bool> is_cancelled = false;
    std::atomic<bool> is_awaited = false;
    bool is_reading = false;
    bool is_napping = false;
    bool has_ended = false;
  };

  void start() {
    if (shared_->is_reading) {
      // The parent's thread left the input half changed, so it must not even be destroyed.
      const auto fresh = [](Element&) -> bool { fail_forked_while_reading(); };
      std::construct_at(&shared_->input, fresh);
      shared_->is_reading = false;
    }
    try {
      std::thread(produce, shared_, thread_count()).detach();
    } catch (const std::system_error& error) {
      fail(Code::kResourceExhausted, "cannot start a thread to prefetch: {}", error.what());
    }
    generation_ = fork_generation();
  }

  static void produce(const std::shared_ptr<Shared>& shared, int threads) {
    const ComputeScope compute(threads);
    const std::function<void()> no_poll;
    const std::shared_ptr<PlanCache> no_plans;
    Watch watch(shared->is_cancelled, {}, no_poll);
    const CurrentRun current(watch, no_plans, &shared->streams);
    prepare_for_exceptions();
    while (wait_for_room(*shared)) add_item(*shared);
  }

  /// False if there is no more to do.
  static bool wait_for_room(Shared& shared) {
    std::unique_lock lock(shared.mutex);
    const auto is_over = [&] { return shared.is_cancelled || shared.has_ended; };
    const auto must_wait = [&] {
      return !is_over() && std::ssize(shared.items) >= shared.capacity;
    };
    shared.is_napping = true;
    if (must_wait()) shared.changed.wait_for(lock, kNap);
    shared.is_napping = false;
    while (must_wait()) shared.changed.wait(lock);
    return !is_over();
  }

  static void add_item(Shared& shared) {
    // A reader that waits is work under way too, which a fork would like to see ended.
    const LongWork work([&] { return shared.is_awaited.load(); });
    std::unique_lock lock(shared.mutex);
    if (shared.is_cancelled) return;
    shared.is_reading = true;
    lock.unlock();
    Item item;
    bool has_item = true;
    try {
      has_item = shared.input.next(item.element);
    } catch (const std::exception&) {
      item.error = std::current_exception();
    }
    if (shared.is_cancelled) shared.input = {};
    lock.lock();
    try {
      if (has_item) shared.items.push_back(std::move(item));
    } catch (const std::bad_alloc&) {
      shared.items.clear();
      lock.unlock();
      shared.input = Cursor(fail_for_memory);
      lock.lock();
    }
    shared.has_ended = !has_item;
    shared.is_reading = false;
    shared.is_awaited.store(false, std::memory_order_relaxed);
    shared.changed.notify_all();
  }

  std::shared_ptr<Shared> shared_;
  /// That of the process in which the thread runs, or 0.
  std::uint64_t generation_ = 0;
};

void prefetch_kernel(KernelContext& c) {
  const std::int64_t size = integer_from(c, 1, "buffer_size", -1);
  if (size == 0) return c.set_output(0, c.input(0));
  set_dataset(c, [input = Dataset::of(c.input(0)), size] {
    return [input, size, ahead = std::shared_ptr<Prefetcher>()](Element& element) mutable {
      if (!ahead)
        ahead = std::make_shared<Prefetcher>(input.open(), size < 0 ? kAutomaticSize : size);
      return ahead->next(element);
    };
  });
}

}  // namespace

void register_prefetch_op(Registry& ops) {
  add_stateful(ops, "PrefetchDataset",
               "(input_dataset: resource, buffer_size: int64) -> handle: resource",
               prefetch_kernel);
}

}  // namespace suiro::data

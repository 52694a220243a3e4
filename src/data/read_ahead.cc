#include "data/read_ahead.h"

#include <algorithm>
#include <deque>
#include <map>
#include <thread>

#include "core/parallel.h"
#include "exec/random_streams.h"
#include "ops/forerunner.h"

namespace suiro::data {
namespace {

using Clock = std::chrono::steady_clock;
using Lock = std::unique_lock<Mutex>;

constexpr std::int64_t kAutomaticPrefetch = 4;
// Waking a thread costs more than many elements do, so it first looks again by itself.
constexpr std::chrono::microseconds kNap{500};
// Quick elements are buffered to this much work for each thread, so that wakings are rare.
constexpr double kBufferedNanos = 1e6;
constexpr double kMostBufferedEach = 256;
// Behind a buffer this long, a reader that naps holds nothing up.
constexpr std::int64_t kLongBuffer = 16;
constexpr int kSamplesAveraged = 256;
constexpr double kMostSurpriseNanos = 5e5;
constexpr std::chrono::seconds kTimeToEnd{1};

/// Each block of memory is freed by another thread than made it, and its bytes change caches.
double nanos_to_hand_over(const Element& element) {
  constexpr double kNanosABlock = 600;
  constexpr double kNanosAByte = 0.2;
  double nanos = 0;
  for (const Tensor& part : element) {
    const bool is_text = part.dtype() == DType::kString && part.size() > 0;
    const std::size_t bytes =
        is_text ? part.size() * part.data<std::string>()->size() : part.byte_size();
    nanos += kNanosABlock + kNanosAByte * static_cast<double>(bytes);
  }
  return nanos;
}

/// What the reader and the workers share. Workers take turns to read the input, and then transform
/// their elements side by side.
///
/// A transform's seeded draws are only claims until its element is delivered. A claim starts after
/// those of earlier elements, so it waits for them, unless the stream has a steady habit.
class Stage : public std::enable_shared_from_this<Stage> {
 public:
  Stage(Cursor input, ReadAhead settings)
      : settings_(std::move(settings)), input_(std::move(input)), capacity_(settings_.capacity) {}

  void start() {
    Lock lock(mutex_);
    follow_pace();
    call_worker();
  }

  bool next(Element& element) {
    if (is_direct_ && !settings_.pace->is_worth_threads()) return make_directly(element);
    Lock lock(mutex_);
    if (generation_ != fork_generation()) recover_from_fork();
    follow_pace();
    is_direct_ = !is_enabled_ && items_.empty() && !has_ended_;
    if (is_direct_) {
      lock.unlock();
      return make_directly(element);
    }
    if (!can_deliver()) wait_for_item(lock);
    if (items_.empty()) {
      if (lasting_error_) std::rethrow_exception(lasting_error_);
      return false;
    }
    settle_claims(lock, items_.front());
    Outcome outcome = std::move(items_.front().outcome);
    const std::vector<Draw> draws = std::move(items_.front().draws);
    items_.pop_front();
    ++delivered_;
    if (napping_ == 0 || std::ssize(items_) <= capacity_ / 2) call_worker();
    lock.unlock();
    if (!draws.empty()) Item::hand_on(draws);
    if (outcome.error) std::rethrow_exception(outcome.error);
    element = std::move(outcome.element);
    return outcome.has_element;
  }

  /// A worker may be in a Python function that never returns, so none is joined. A run that
  /// restarts an iterator gives them a moment, to keep two passes from using one generator at once.
  void cancel() {
    Lock lock(mutex_);
    if (generation_ != fork_generation()) recover_from_fork();
    is_cancelled_ = true;
    for (ConditionVariable* bell : std::exchange(idle_, {})) bell->notify_all();
    turn_passed_.notify_all();
    for (const Item& item : items_) {
      for (const Draw& draw : item.draws) *draw.position -= draw.count;
    }
    const auto deadline = Clock::now() + kTimeToEnd;
    while (CurrentRun::exists() && under_way_ > 0 && Clock::now() < deadline) {
      item_made_.wait_for(lock, kTimeToEnd);
    }
    if (is_reading_) return;
    const Cursor input = std::exchange(input_, {});
    const bool is_alone = under_way_ == 0;
    lock.unlock();
    // They may be passes with workers of their own.
    for (std::size_t i = 0; is_alone && i < items_.size(); ++i) items_[i].outcome = {};
  }

 private:
  struct Outcome {
    Element element;
    bool has_element = false;
    std::exception_ptr error;
    /// The error is one that nothing can follow.
    std::optional<Code> lost_place;
  };

  struct Draw {
    std::atomic<std::uint64_t>* position;
    std::uint64_t count;
  };

  struct Claim : Draw {
    std::uint64_t start;
  };

  /// How much each element has drawn from one stream.
  struct Habit {
    static constexpr int kSteadyAfter = 3;

    bool is_steady() const { return !is_broken && seen >= kSteadyAfter; }
    void note(std::uint64_t drawn) {
      is_broken |= seen > 0 && drawn != count;
      count = drawn;
      seen = std::min(seen + 1, kSteadyAfter);
    }

    std::uint64_t count = 0;
    int seen = 0;
    bool is_broken = false;
  };

  /// One element, from when its input is asked for until it is delivered. The mutex guards it.
  struct Item final : Forerunner {
    Item(Stage& stage, std::int64_t number) : stage(stage), number(number) {}

    /// The draws of a delivered element belong to whichever element it goes into.
    static void hand_on(const std::vector<Draw>& draws) {
      auto* outer = static_cast<Item*>(Forerunner::current());
      if (outer == nullptr) return;
      const Lock lock(outer->stage.mutex_);
      for (const Draw& draw : draws) {
        if (outer->stage.is_cancelled_) *draw.position -= draw.count;
        outer->draws.push_back(draw);
      }
    }

    std::uint64_t draw(std::atomic<std::uint64_t>& position, std::uint64_t count) override {
      Lock lock(stage.mutex_);
      if (has_input) return stage.claim(lock, *this, position, count);
      stage.check_wanted();
      draws.push_back({&position, count});
      return position.fetch_add(count);
    }
    void await_turn(const void* key) override {
      Lock lock(stage.mutex_);
      stage.wait_for_turn(lock, *this, key);
    }
    void pass_turn(const void* key) override {
      const Lock lock(stage.mutex_);
      stage.pass_turn(*this, key);
    }

    bool has_passed(const void* key) const {
      return is_made || std::ranges::find(passed, key) != passed.end();
    }

    std::uint64_t claimed(const void* position) const {
      std::uint64_t count = 0;
      for (const Claim& claim : claims) count += claim.position == position ? claim.count : 0;
      return count;
    }

    Stage& stage;
    std::int64_t number;
    bool has_input = false;
    bool is_made = false;
    Outcome outcome;
    /// Kept if the transform may have to be made again.
    Element input;
    std::vector<Draw> draws;
    std::vector<Claim> claims;
    std::vector<const void*> passed;
  };

  bool read_input(Element& element) {
    if (!settings_.times_input) return input_.next(element);
    return settings_.pace->time([&](Element& next) { return input_.next(next); }, element);
  }

  bool transform(Element& element) const {
    if (!settings_.pace) return settings_.transform(element);
    return settings_.pace->time(settings_.transform, element);
  }

  bool make_directly(Element& element) {
    return read_input(element) && (!settings_.transform || transform(element));
  }

  void follow_pace() {
    if (!settings_.pace) return;
    is_enabled_ = settings_.pace->is_worth_threads();
    if (!settings_.transform && !settings_.times_input) return;
    const double each = std::min(kBufferedNanos / settings_.pace->nanos(), kMostBufferedEach);
    capacity_ = std::max(settings_.capacity, static_cast<std::int64_t>(each) * settings_.calls);
  }

  bool can_deliver() const { return items_.empty() ? has_ended_ : items_.front().is_made; }

  void wait_for_item(Lock& lock) {
    call_worker();
    is_awaited_.store(true, std::memory_order_relaxed);
    if (capacity_ > settings_.capacity || (!settings_.transform && capacity_ >= kLongBuffer)) {
      const Waiting waiting(CurrentRun::watch());
      is_reader_napping_ = true;
      item_made_.wait_for(lock, kNap);
      is_reader_napping_ = false;
    }
    wait_until(item_made_, lock, [&] {
      is_awaited_.store(!can_deliver(), std::memory_order_relaxed);
      return can_deliver();
    });
  }

  void recover_from_fork() {
    generation_ = fork_generation();
    idle_.clear();
    workers_ = napping_ = at_work_ = 0;
    is_calling_ = false;
    if (std::exchange(under_way_, 0) == 0) return;
    // A thread of the parent's left the input half changed, so it must not even be destroyed.
    if (std::exchange(is_reading_, false)) std::construct_at(&input_);
    const auto made = std::ranges::find(items_, false, &Item::is_made) - items_.begin();
    while (std::ssize(items_) > made) items_.pop_back();
    end_with(attempt([](Element&) -> bool { fail_forked_while_reading(); }, {}));
  }

  bool has_work() const {
    return is_enabled_ && !is_cancelled_ && !has_ended_ && !is_reading_ &&
           at_work_ < settings_.calls && std::ssize(items_) < capacity_;
  }

  /// Wakes or starts one worker, if there is work. That one calls the next.
  void call_worker() {
    if (is_calling_ || !has_work()) return;
    if (!idle_.empty()) {
      idle_.back()->notify_all();
      idle_.pop_back();
    } else if (workers_ > under_way_) {
      return;  // One is between two elements.
    } else {
      try {
        idle_.reserve(workers_ + 1);
        std::thread(&Stage::work, shared_from_this()).detach();
      } catch (const std::exception& error) {
        if (workers_ > 0) return;
        fail(Code::kResourceExhausted, "cannot start a thread for the dataset: {}", error.what());
      }
      ++workers_;
    }
    is_calling_ = true;
  }

  void work() {
    const ComputeScope compute(threads_);
    const std::function<void()> no_poll;
    const std::shared_ptr<PlanCache> no_plans;
    Watch watch(is_cancelled_, {}, no_poll);
    const CurrentRun current(watch, no_plans, &streams_);
    prepare_for_exceptions();
    ConditionVariable bell;
    Lock lock(mutex_);
    is_calling_ = false;
    while (wait_for_work(lock, bell)) {
      lock.unlock();
      // A reader that waits is work under way too, which a fork would like to see ended.
      const LongWork long_work([&] { return is_awaited_.load(); });
      lock.lock();
      if (has_work()) make_item(lock);
    }
  }

  /// False if there will be no more.
  bool wait_for_work(Lock& lock, ConditionVariable& bell) {
    for (bool naps = true; !has_work(); naps = false) {
      if (is_cancelled_ || has_ended_) return false;
      idle_.push_back(&bell);
      napping_ += static_cast<int>(naps);
      naps ? bell.wait_for(lock, kNap) : bell.wait(lock);
      napping_ -= static_cast<int>(naps);
      if (std::erase(idle_, &bell) == 0) is_calling_ = false;
    }
    return true;
  }

  static Outcome attempt(FunctionRef<bool(Element&)> step, Element element) {
    Outcome outcome{std::move(element)};
    try {
      outcome.has_element = step(outcome.element);
    } catch (const LostPlace& error) {
      outcome.error = std::current_exception();
      outcome.lost_place = error.code();
    } catch (const std::exception&) {
      outcome.error = std::current_exception();
    }
    return outcome;
  }

  void make_item(Lock& lock) {
    try {
      items_.emplace_back(*this, delivered_ + std::ssize(items_));
    } catch (const std::bad_alloc&) {
      drop_items();
      return end_with(attempt([](Element& none) { return fail_for_memory(none); }, {}));
    }
    Item& item = items_.back();
    ++under_way_;
    ++at_work_;
    is_reading_ = true;
    lock.unlock();
    const Forerunner::Scope scope(&item);
    Outcome outcome = attempt([&](Element& element) { return read_input(element); }, {});
    lock.lock();
    if (is_cancelled_) {
      lock.unlock();
      input_ = {};
      lock.lock();
    }
    is_reading_ = false;
    if (outcome.has_element && settings_.transform && !is_cancelled_) {
      item.has_input = true;
      if (settings_.may_guess) item.input = outcome.element;
      call_worker();
      lock.unlock();
      const ComputeScope share(std::max(threads_ / settings_.calls, 1));
      outcome =
          attempt([&](Element& element) { return transform(element); }, std::move(outcome.element));
      lock.lock();
    }
    finish(item, std::move(outcome));
  }

  void finish(Item& item, Outcome outcome) {
    --under_way_;
    --at_work_;
    item.is_made = true;
    const bool is_last =
        !item.has_input && (outcome.lost_place || (!outcome.has_element && !outcome.error));
    if (is_last) end_with(outcome);
    if (outcome.has_element) {
      for (auto& [position, habit] : habits_) habit.note(item.claimed(position));
    }
    const bool is_out_of_memory = is_last && outcome.lost_place == Code::kResourceExhausted;
    item.outcome = std::move(outcome);
    if (is_out_of_memory) drop_items();
    turn_passed_.notify_all();
    const bool has_many = std::ssize(items_) - under_way_ >= capacity_ / 2;
    if (is_cancelled_ || (can_deliver() && (!is_reader_napping_ || has_many || has_ended_))) {
      is_awaited_.store(false, std::memory_order_relaxed);
      item_made_.notify_all();
    }
  }

  void drop_items() {
    while (!items_.empty() && items_.back().is_made) items_.pop_back();
  }

  void end_with(const Outcome& last) {
    has_ended_ = true;
    lasting_error_ = last.error;
    item_made_.notify_all();
  }

  /// The input is read in order anyway, so an item waits only once it has its input.
  void wait_for_turn(Lock& lock, const Item& item, const void* key) {
    const auto is_turn = [&] {
      return is_cancelled_ || !item.has_input ||
             std::all_of(items_.begin(), items_.begin() + (item.number - delivered_),
                         [&](const Item& earlier) { return earlier.has_passed(key); });
    };
    if (!is_turn()) {
      // Meanwhile another element can have the core.
      --at_work_;
      call_worker();
      const Waiting waiting(CurrentRun::watch());
      while (!is_turn()) turn_passed_.wait(lock);
      ++at_work_;
    }
    check_wanted();
  }

  void check_wanted() const {
    if (is_cancelled_) fail(Code::kCancelled, "the element is no longer wanted");
  }

  std::uint64_t claim(Lock& lock, Item& item, std::atomic<std::uint64_t>& position,
                      std::uint64_t count) {
    const Habit& habit = habits_[&position];
    if (!settings_.may_guess || !habit.is_steady()) wait_for_turn(lock, item, &position);
    std::uint64_t start = position + item.claimed(&position);
    for (auto earlier = items_.begin(); &*earlier != &item; ++earlier) {
      start += earlier->has_passed(&position) ? earlier->claimed(&position) : habit.count;
    }
    item.claims.push_back({{&position, count}, start});
    if (!settings_.draws_repeatedly) pass_turn(item, &position);
    return start;
  }

  /// Makes the first item's claims its draws. If it guessed wrong, the reader transforms it again.
  void settle_claims(Lock& lock, Item& item) {
    bool is_right = true;
    for (const Claim& claim : item.claims)
      is_right &= claim.position->fetch_add(claim.count) == claim.start;
    if (!is_right && settings_.may_guess) {
      for (const Claim& claim : item.claims) *claim.position -= claim.count;
      item.claims.clear();
      item.passed.clear();
      item.is_made = false;
      ++under_way_;
      ++at_work_;
      lock.unlock();
      const Forerunner::Scope scope(&item);
      Outcome outcome = attempt(settings_.transform, std::move(item.input));
      lock.lock();
      finish(item, std::move(outcome));
      for (const Claim& claim : item.claims) *claim.position += claim.count;
    }
    item.draws.insert(item.draws.end(), item.claims.begin(), item.claims.end());
  }

  void pass_turn(Item& item, const void* key) {
    if (!item.has_input || item.has_passed(key)) return;
    item.passed.push_back(key);
    turn_passed_.notify_all();
  }

  const ReadAhead settings_;
  const int threads_ = thread_count();
  const std::shared_ptr<RandomStreams> streams_ = *CurrentRun::streams();
  /// One worker's while `is_reading_`, and the reader's while `is_direct_`.
  Cursor input_;
  /// The reader's own: no worker has anything to do.
  bool is_direct_ = false;
  std::atomic<bool> is_cancelled_ = false;
  std::atomic<bool> is_awaited_ = false;

  Mutex mutex_;
  ConditionVariable item_made_;
  ConditionVariable turn_passed_;
  std::deque<Item> items_;
  std::map<const void*, Habit> habits_;
  std::int64_t delivered_ = 0;
  std::int64_t capacity_;
  std::exception_ptr lasting_error_;
  /// What each sleeping worker waits on, the latest last.
  std::vector<ConditionVariable*> idle_;
  int workers_ = 0;
  int napping_ = 0;
  int under_way_ = 0;
  /// Those under way that are not waiting for a turn.
  int at_work_ = 0;
  bool is_enabled_ = true;
  /// A worker has been called, and has yet to wake.
  bool is_calling_ = false;
  bool is_reading_ = false;
  bool is_reader_napping_ = false;
  bool has_ended_ = false;
  /// That of the process in which the workers run.
  std::uint64_t generation_ = fork_generation();
};

void prefetch_kernel(KernelContext& c) {
  const std::int64_t size = integer_from(c, 1, "buffer_size", -1);
  if (size == 0) return c.set_output(0, c.input(0));
  set_dataset(
      c,
      [input = input_of(c), capacity = size < 0 ? kAutomaticPrefetch : size]() -> Cursor::Advance {
        if ((*CurrentRun::streams())->is_interleaved()) {
          return [input = input.open()](Element& element) mutable { return input.next(element); };
        }
        return [input, capacity, ahead = Cursor::Advance()](Element& element) mutable {
          if (!ahead) ahead = read_ahead(input.open(), {.capacity = capacity});
          return ahead(element);
        };
      });
}

}  // namespace

bool Pace::time(FunctionRef<bool(Element&)> make, Element& element) {
  const Watch& watch = CurrentRun::watch();
  const auto start = Clock::now() - watch.waited();
  const bool result = make(element);
  const std::chrono::duration<double, std::nano> taken = Clock::now() - watch.waited() - start;
  // Two threads may lose each other's sample, which does no harm.
  const int samples = std::min(samples_.load(std::memory_order_relaxed) + 1, kSamplesAveraged);
  samples_.store(samples, std::memory_order_relaxed);
  // One call that lost its core says little.
  const double sample = std::clamp(taken.count(), 1.0, std::max(8 * nanos(), kMostSurpriseNanos));
  if (result) handover_nanos_.store(nanos_to_hand_over(element), std::memory_order_relaxed);
  nanos_.store(nanos() + (sample - nanos()) / samples, std::memory_order_relaxed);
  return result;
}

Cursor::Advance read_ahead(Cursor input, ReadAhead settings) {
  struct Reader {
    explicit Reader(std::shared_ptr<Stage> stage) : stage(std::move(stage)) {}
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader() { stage->cancel(); }

    std::shared_ptr<Stage> stage;
  };
  const bool is_eager = settings.is_eager;
  auto reader =
      std::make_shared<Reader>(std::make_shared<Stage>(std::move(input), std::move(settings)));
  if (is_eager) reader->stage->start();
  return [reader = std::move(reader)](Element& element) { return reader->stage->next(element); };
}

void register_prefetch_op(Registry& ops) {
  add_dataset(ops, "PrefetchDataset",
              "(input_dataset: resource, buffer_size: int64) -> handle: resource", prefetch_kernel);
}

}  // namespace suiro::data

// Iterators, the functions that datasets call, and prefetching.
#include <deque>
#include <thread>
#include <unordered_map>

#include "core/parallel.h"
#include "data/dataset.h"
#include "session/plan_cache.h"
#include "session/run_plan.h"

namespace suiro::data {

Dataset Dataset::of(const Tensor& handle) {
  const auto* dataset = dynamic_cast<const Dataset*>(resource_of(handle));
  require(dataset != nullptr, "a dataset is needed, but something else was given");
  return *dataset;
}

void set_dataset(KernelContext& c, Dataset::Open open) {
  c.set_output(0, make_handle(std::make_shared<Dataset>(std::move(open))));
}

Function::Function(const Attrs& attrs, Element captured)
    : plans_(CurrentRun::plans()), captured_(std::move(captured)) {
  const Graph& graph = CurrentRun::plans()->graph();
  for (const std::string& name : attrs.get<std::vector<std::string>>("arguments")) {
    arguments_.push_back(graph.output(name));
  }
  for (const std::string& name : attrs.get<std::vector<std::string>>("results")) {
    results_.emplace_back(graph.output(name));
  }
}

Element Function::operator()(Element arguments) const {
  const std::shared_ptr<PlanCache> plans = plans_.lock();
  if (!plans) fail(Code::kCancelled, "the session of this iterator is closed");
  arguments.insert(arguments.end(), captured_.begin(), captured_.end());
  require(arguments.size() == arguments_.size(), "the function takes {} tensors, but was given {}",
          arguments_.size(), arguments.size());
  std::vector<Feed> feeds;
  feeds.reserve(arguments.size());
  for (Tensor& value : arguments) {
    const Output target = arguments_[feeds.size()];
    require(value.dtype() == target.dtype() && target.shape().is_compatible_with(value.shape()),
            "the function takes a {} of shape {}, but was given a {} of shape {}", target.dtype(),
            target.shape(), value.dtype(), value.shape());
    feeds.emplace_back(target, std::move(value));
  }
  const CurrentRun current(CurrentRun::watch(), plans);
  return run_plan({*plans, results_, feeds, CurrentRun::watch(), /*is_function=*/true});
}

Cursor Function::open(Element arguments) const {
  const Element results = (*this)(std::move(arguments));
  require(results.size() == 1, "the function must return one dataset");
  return Dataset::of(results[0]).open();
}

namespace {

constexpr std::int64_t kAutomaticSize = 4;

/// Reads a cursor ahead of its user, on a thread that starts with the first request.
class Prefetcher {
 public:
  Prefetcher(Cursor input, std::int64_t capacity) : shared_(std::make_shared<Shared>()) {
    shared_->capacity = capacity;
    std::thread(produce, shared_, std::move(input), thread_count()).detach();
  }
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;

  /// The thread may be in a Python function that never returns, so it is not joined. A run that
  /// restarts an iterator gives it a moment, to keep two passes from using one generator at once.
  ~Prefetcher() {
    std::unique_lock lock(shared_->mutex);
    shared_->is_cancelled = true;
    shared_->changed.notify_all();
    if (!CurrentRun::exists()) return;
    shared_->changed.wait_for(lock, std::chrono::seconds(1), [&] { return shared_->has_ended; });
  }

  bool next(Element& element) {
    Shared& shared = *shared_;
    std::unique_lock lock(shared.mutex);
    wait_until(shared.changed, lock, [&] { return !shared.items.empty() || shared.has_ended; });
    if (shared.items.empty()) return false;
    Item item = std::move(shared.items.front());
    shared.items.pop_front();
    // Refilling in bursts saves waking the thread for each element.
    const bool is_low = std::ssize(shared.items) <= shared.capacity / 2;
    lock.unlock();
    if (is_low) shared.changed.notify_all();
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
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<Item> items;
    std::atomic<bool> is_cancelled = false;
    bool has_ended = false;
  };

  static void produce(const std::shared_ptr<Shared>& shared, Cursor input, int threads) {
    const ComputeScope compute(threads);
    const std::function<void()> no_poll;
    const std::shared_ptr<PlanCache> no_plans;
    Watch watch(shared->is_cancelled, {}, no_poll);
    const CurrentRun current(watch, no_plans);
    while (!shared->is_cancelled) {
      Item item;
      try {
        if (!input.next(item.element)) break;
      } catch (const std::exception&) {
        item.error = std::current_exception();
      }
      std::unique_lock lock(shared->mutex);
      shared->items.push_back(std::move(item));
      shared->changed.notify_all();
      shared->changed.wait(lock, [&] {
        return shared->is_cancelled || std::ssize(shared->items) < shared->capacity;
      });
    }
    input = {};
    const std::lock_guard lock(shared->mutex);
    shared->has_ended = true;
    shared->changed.notify_all();
  }

  std::shared_ptr<Shared> shared_;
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

struct Iterator final : Resource, std::enable_shared_from_this<Iterator> {
  std::timed_mutex mutex;
  std::optional<Cursor> cursor;
  /// For a one-shot iterator, what makes its dataset.
  std::optional<Function> source;
};

Iterator& iterator_at(const KernelContext& c, int i) {
  return resource_at<Iterator>(c, i, "an iterator");
}

void create_kernel(KernelContext& c) {
  publish(c, []() -> std::shared_ptr<Resource> { return std::make_shared<Iterator>(); });
}

void one_shot_kernel(KernelContext& c) {
  publish(c, [&]() -> std::shared_ptr<Resource> {
    auto iterator = std::make_shared<Iterator>();
    iterator->source.emplace(c.attrs(), Element{});
    return iterator;
  });
}

void initialize_kernel(KernelContext& c) {
  Iterator& iterator = iterator_at(c, 1);
  const auto turn = take_turn(iterator.mutex);
  iterator.cursor = Dataset::of(c.input(0)).open();
}

void next_kernel(KernelContext& c) {
  Iterator& iterator = iterator_at(c, 0);
  const auto turn = take_turn(iterator.mutex);
  if (!iterator.cursor && iterator.source) iterator.cursor = iterator.source->open({});
  if (!iterator.cursor) {
    fail(Code::kFailedPrecondition,
         "the iterator has not been initialized; run its initializer first");
  }
  Element element;
  if (!iterator.cursor->next(element)) fail(Code::kOutOfRange, "End of sequence");
  set_checked_outputs(c, std::move(element));
}

/// The iterators that have been given a string handle.
struct Directory {
  std::mutex mutex;
  std::int64_t made = 0;
  std::unordered_map<std::string, std::weak_ptr<Iterator>> by_name;
};

Directory& directory() {
  static auto* const instance = new Directory;  // Runs may outlive static objects.
  return *instance;
}

void to_string_kernel(KernelContext& c) {
  Iterator& iterator = iterator_at(c, 0);
  const std::lock_guard lock(directory().mutex);
  auto& by_name = directory().by_name;
  std::erase_if(by_name, [](const auto& entry) { return entry.second.expired(); });
  auto found = std::find_if(by_name.begin(), by_name.end(), [&](const auto& entry) {
    return entry.second.lock().get() == &iterator;
  });
  if (found == by_name.end()) {
    const std::string name = fmt::format("iterator_{}", directory().made++);
    found = by_name.emplace(name, iterator.weak_from_this()).first;
  }
  c.set_output(0, Tensor::scalar(found->first));
}

void from_string_kernel(KernelContext& c) {
  const auto name = scalar_at(c, 0, "string_handle").item<std::string>();
  const std::lock_guard lock(directory().mutex);
  const auto found = directory().by_name.find(name);
  const auto iterator = found == directory().by_name.end() ? nullptr : found->second.lock();
  require(iterator != nullptr,
          "'{}' is not the handle of an iterator in an open session; feed the value of "
          "sess.run(iterator.string_handle())",
          name);
  c.set_output(0, make_handle(iterator));
}

}  // namespace
}  // namespace suiro::data

namespace suiro {

void register_iterator_ops(Registry& ops) {
  using namespace data;
  add_stateful(ops, "PrefetchDataset",
               "(input_dataset: resource, buffer_size: int64) -> handle: resource",
               prefetch_kernel);
  add_stateful(ops, "IteratorV2",
               "(; shared_name: string = '', container: string = '', output_types: list(type),"
               " output_shapes: list(shape)) -> handle: resource",
               create_kernel);
  add_stateful(ops, "OneShotIterator",
               "(; arguments: list(string), results: list(string)) -> handle: resource",
               one_shot_kernel);
  add_stateful(ops, "MakeIterator", "(dataset: resource, iterator: resource)", initialize_kernel);
  add_stateful(ops, "IteratorGetNext",
               "(iterator: resource; output_types: list(type), output_shapes: list(shape))"
               " -> components: output_types",
               next_kernel, element_shapes);
  add_stateful(ops, "IteratorToStringHandle",
               "(resource_handle: resource) -> string_handle: string", to_string_kernel);
  add_stateful(ops, "IteratorFromStringHandleV2",
               "(string_handle: string; output_types: list(type) = [],"
               " output_shapes: list(shape) = []) -> resource_handle: resource",
               from_string_kernel);
}

}  // namespace suiro

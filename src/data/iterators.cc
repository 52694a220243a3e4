// Iterators, and the functions that datasets call.
#include <unordered_map>

#include "data/dataset.h"
#include "ops/flow/host_function.h"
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
  const CurrentRun current(CurrentRun::watch(), plans, CurrentRun::streams());
  return run_plan({*plans, results_, feeds, CurrentRun::watch(), /*is_function=*/true, feeds});
}

Dataset Function::dataset(Element arguments) const {
  const Element results = (*this)(std::move(arguments));
  require(results.size() == 1, "the function must return one dataset");
  return Dataset::of(results[0]);
}

namespace {

struct Iterator final : Resource, std::enable_shared_from_this<Iterator> {
  /// With the turn held.
  void start(const Dataset& dataset) {
    // A cursor that a thread of the parent's left half changed must not even be destroyed.
    if (std::exchange(is_reading, false)) std::construct_at(&cursor);
    const ReadingMark mark(is_reading);
    cursor = dataset.open_afresh();
  }

  /// With the turn held.
  bool next(Element& element) {
    if (is_reading) fail_forked_while_reading();
    const ReadingMark mark(is_reading);
    return cursor->next(element);
  }

  ~Iterator() override {
    if (is_reading) std::construct_at(&cursor);
  }

  Turn turn;
  std::optional<Cursor> cursor;
  bool is_reading = false;
  /// For a one-shot iterator, what makes its dataset.
  std::optional<Function> source;
  /// Set if it has a `shared_name`.
  std::optional<std::string> container;
};

Iterator& iterator_at(const KernelContext& c, int i) {
  return resource_at<Iterator>(c, i, "an iterator");
}

void create_iterator_kernel(KernelContext& c) {
  publish(c, [&]() -> std::shared_ptr<Resource> {
    auto iterator = std::make_shared<Iterator>();
    if (!c.attr<std::string>("shared_name").empty()) {
      iterator->container = c.attr<std::string>("container");
    }
    return iterator;
  });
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
  const auto turn = take_turn(iterator.turn);
  iterator.start(Dataset::of(c.input(0)));
  // The server's other sessions go on calling this one's functions after it has closed.
  const std::shared_ptr<PlanCache>& plans = CurrentRun::plans();
  if (iterator.container && plans->server()) {
    plans->server()->keep(*iterator.container, &iterator, plans);
  }
}

void next_kernel(KernelContext& c) {
  Iterator& iterator = iterator_at(c, 0);
  const auto turn = take_turn(iterator.turn);
  prepare_for_exceptions();
  if (!iterator.cursor && iterator.source) iterator.start(iterator.source->dataset({}));
  if (!iterator.cursor) {
    fail(Code::kFailedPrecondition,
         "the iterator has not been initialized; run its initializer first");
  }
  Element element;
  if (!iterator.next(element)) fail(Code::kOutOfRange, "End of sequence");
  set_checked_outputs(c, std::move(element));
}

/// The iterators that have been given a string handle.
struct Directory {
  Mutex mutex;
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
  add_stateful(ops, "IteratorV2",
               "(; shared_name: string, container: string, output_types: list(type),"
               " output_shapes: list(shape)) -> handle: resource",
               create_iterator_kernel);
  add_stateful(ops, "OneShotIterator",
               "(; arguments: list(string), results: list(string)) -> handle: resource",
               one_shot_kernel);
  add_stateful(ops, "MakeIterator", "(dataset: resource, iterator: resource)", initialize_kernel);
  add_stateful(ops, "IteratorGetNext",
               "(iterator: resource; output_types: list(type), output_shapes: list(shape))"
               " -> components: output_types",
               next_kernel, element_shapes)
      .with_trait(CallsHost{});
  add_stateful(ops, "IteratorToStringHandle",
               "(resource_handle: resource) -> string_handle: string", to_string_kernel);
  add_stateful(ops, "IteratorFromStringHandleV2",
               "(string_handle: string; output_types: list(type) = [],"
               " output_shapes: list(shape) = []) -> resource_handle: resource",
               from_string_kernel);
}

}  // namespace suiro

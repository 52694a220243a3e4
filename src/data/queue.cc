// Queues, and their ops.
#include "data/queue.h"

#include <cstdio>
#include <limits>

#include "exec/overtaker.h"
#include "ops/waiting_op.h"

namespace suiro::data {
namespace {

constexpr std::int64_t kMillisecondsBeforeWarning = 5000;
constexpr const char* kNeverFed =
    "nothing has ever been enqueued on the queue that this run waits for; if it has queue "
    "runners, call tf.train.start_queue_runners(sess) first";

void report_wait(std::unique_lock<Mutex>& lock) {
  lock.unlock();
  Overtaker::report_queue_wait();
  lock.lock();
}

Queue& queue_of(const KernelContext& c) { return resource_at<Queue>(c, 0, "a queue"); }

Queue& queue_to_read(const KernelContext& c) {
  Queue& queue = queue_of(c);
  const auto& wanted = c.attr<std::vector<DType>>("component_types");
  if (wanted != queue.dtypes()) {
    fail("the queue holds {}, not {}", Attr(queue.dtypes()).to_string(), Attr(wanted).to_string());
  }
  return queue;
}

template <Queue::Kind kKind>
void create_kernel(KernelContext& c) {
  publish(c,
          [&]() -> std::shared_ptr<Resource> { return std::make_shared<Queue>(kKind, c.attrs()); });
}

void enqueue_kernel(KernelContext& c) {
  Element element = retained_inputs(c, 1);
  queue_of(c).enqueue({&element, 1});
}

void enqueue_many_kernel(KernelContext& c) {
  const Element rows = retained_inputs(c, 1);
  std::vector<Element> elements(count_rows(rows));
  for (std::int64_t i = 0; i < std::ssize(elements); ++i) take_row(rows, i, elements[i]);
  queue_of(c).enqueue(elements);
}

void dequeue_kernel(KernelContext& c) {
  set_outputs(c, std::move(queue_to_read(c).dequeue(1, 1).front()));
}

template <bool kAllowsFewer>
void dequeue_many_kernel(KernelContext& c) {
  const std::int64_t count = integer_from(c, 1, "n", 0);
  set_outputs(c, queue_to_read(c).dequeue_batch(count, kAllowsFewer ? 1 : count));
}

}  // namespace

Queue::Queue(Kind kind, const Attrs& attrs)
    : kind_(kind),
      dtypes_(attrs.get<std::vector<DType>>("component_types")),
      shapes_(attrs.get<std::vector<Shape>>("shapes")),
      capacity_(attrs.get<std::int64_t>("capacity")) {
  require(!dtypes_.empty(), "a queue needs at least one component");
  require(shapes_.size() == dtypes_.size() || (shapes_.empty() && kind != Kind::kPadding),
          "the queue has {} types but {} shapes", dtypes_.size(), shapes_.size());
  for (const Shape& shape : shapes_) {
    require(kind == Kind::kPadding ? shape.has_rank() : shape.is_known(),
            "too little is known of the shape {}", shape);
  }
  if (capacity_ < 0) capacity_ = std::numeric_limits<std::int64_t>::max();
  require(capacity_ > 0, "a queue of capacity 0 can hold nothing");
  if (kind != Kind::kShuffle) return;
  reserve_ = attrs.get<std::int64_t>("min_after_dequeue");
  require(reserve_ >= 0 && reserve_ < capacity_,
          "min_after_dequeue is {}, but must be at least 0 and less than the capacity, {}",
          reserve_, capacity_);
  random_.emplace(attrs.get<std::int64_t>("seed"), attrs.get<std::int64_t>("seed2"));
}

std::int64_t Queue::size() {
  const std::lock_guard lock(mutex_);
  return std::ssize(elements_);
}

bool Queue::is_closed() {
  const std::lock_guard lock(mutex_);
  return is_closed_;
}

void Queue::check(const Element& element) const {
  require(element.size() == dtypes_.size(), "the queue has {} components, but was given {}",
          dtypes_.size(), element.size());
  for (std::size_t i = 0; i < element.size(); ++i) {
    require(element[i].dtype() == dtypes_[i], "component {} of the queue is {}, not {}", i,
            dtypes_[i], element[i].dtype());
    if (shapes_.empty()) continue;
    require(shapes_[i].is_compatible_with(element[i].shape()),
            "component {} of the queue has shape {}, not {}", i, shapes_[i], element[i].shape());
  }
}

void Queue::enqueue(std::span<Element> elements) {
  for (Element& element : elements) {
    check(element);
    // A row that stays behind in a shuffle would keep all that came with it.
    if (random_) compact_all(element);
  }
  std::unique_lock lock(mutex_);
  if (is_closed_) fail(Code::kCancelled, "the queue is closed");
  was_fed_ = true;
  writers_ = has_writers() ? writers_ + 1 : 1;
  writers_generation_ = fork_generation();
  const auto leave = [&] {
    if (!lock) lock.lock();
    --writers_;
    if (can_take() || is_finished()) has_elements_.notify_all();
  };
  try {
    lock.unlock();
    const auto turn = take_turn(writing_);
    lock.lock();
    for (Element& element : elements) {
      if (std::ssize(elements_) >= capacity_) {
        has_elements_.notify_all();
        report_wait(lock);
      }
      wait_until(has_room_, lock,
                 [&] { return is_cancelled_ || std::ssize(elements_) < capacity_; });
      if (is_cancelled_) fail(Code::kCancelled, "the queue was closed while this waited for room");
      elements_.push_back(std::move(element));
    }
  } catch (const std::exception&) {
    leave();
    throw;
  }
  leave();
}

void Queue::wait_to_take(std::unique_lock<Mutex>& lock) {
  has_room_.notify_all();
  if (!is_finished()) report_wait(lock);
  const std::int64_t start = coarse_milliseconds();
  try {
    wait_until(has_elements_, lock, [&] {
      if (!was_fed_ && !has_warned_ && coarse_milliseconds() - start > kMillisecondsBeforeWarning) {
        has_warned_ = true;
        std::fprintf(stderr, "suiro: %s.\n", kNeverFed);
      }
      return can_take() || is_finished();
    });
  } catch (const Error& error) {
    if (was_fed_ || error.code() != Code::kDeadlineExceeded) throw;
    fail(error.code(), "{}: {}", error.what(), kNeverFed);
  }
}

Element Queue::take() {
  if (random_) std::swap(elements_[random_->next() % elements_.size()], elements_.back());
  Element element = std::move(random_ ? elements_.back() : elements_.front());
  random_ ? elements_.pop_back() : elements_.pop_front();
  return element;
}

std::vector<Element> Queue::dequeue(std::int64_t count, std::int64_t least) {
  const auto turn = take_turn(reading_);
  std::unique_lock lock(mutex_);
  std::vector<Element> taken;
  try {
    while (std::ssize(taken) < count) {
      if (!can_take()) wait_to_take(lock);
      const std::int64_t available = std::ssize(taken) + std::ssize(elements_);
      if (is_finished() && available < least) {
        fail(Code::kOutOfRange,
             "the queue is closed and has insufficient elements (requested {}, current size {})",
             count, available);
      }
      if (elements_.empty()) break;
      taken.push_back(take());
    }
  } catch (const std::exception&) {
    elements_.insert(elements_.begin(), taken.begin(), taken.end());
    throw;
  }
  has_room_.notify_all();
  return taken;
}

Element Queue::dequeue_batch(std::int64_t count, std::int64_t least) {
  require(!shapes_.empty(), "to dequeue several elements at once, give the queue their shapes");
  const std::vector<Element> elements = dequeue(count, least);
  Element batch;
  for (std::size_t i = 0; i < dtypes_.size(); ++i) {
    if (elements.empty()) {
      Shape shape{0};
      for (const std::int64_t size : shapes_[i]) shape.push_back(std::max<std::int64_t>(size, 0));
      batch.emplace_back(dtypes_[i], shape);
    } else if (kind_ == Kind::kPadding && !shapes_[i].is_known()) {
      batch.push_back(pad_component(elements, i, shapes_[i], Tensor::zeros(dtypes_[i], {})));
    } else {
      batch.push_back(stack_component(elements, i));
    }
  }
  return batch;
}

void Queue::close(bool cancel_pending) {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  is_cancelled_ = is_cancelled_ || cancel_pending;
  has_room_.notify_all();
  has_elements_.notify_all();
}

}  // namespace suiro::data

namespace suiro {

void register_queue_ops(Registry& ops) {
  using namespace data;
  using enum UsesQueue;
#define SUIRO_QUEUE(attrs)                                                               \
  "(; component_types: list(type), shapes: list(shape) = [], capacity: int = -1, " attrs \
  "container: string = '', shared_name: string = '') -> handle: resource"
  add_stateful(ops, "FIFOQueueV2", SUIRO_QUEUE(""), create_kernel<Queue::Kind::kFifo>);
  add_stateful(ops, "PaddingFIFOQueueV2", SUIRO_QUEUE(""), create_kernel<Queue::Kind::kPadding>);
  add_stateful(ops, "RandomShuffleQueueV2",
               SUIRO_QUEUE("min_after_dequeue: int = 0, seed: int = 0, seed2: int = 0, "),
               create_kernel<Queue::Kind::kShuffle>);
#undef SUIRO_QUEUE

  constexpr std::string_view kEnqueue =
      "(handle: resource, components: Tcomponents; Tcomponents: list(type), timeout_ms: int = -1)";
  constexpr std::string_view kDequeueMany =
      "(handle: resource, n: int32; component_types: list(type), timeout_ms: int = -1)"
      " -> components: component_types";
  const ShapeRule untimed = [](ShapeContext& c) {
    require(c.attr<std::int64_t>("timeout_ms") == -1,
            "timeout_ms is not supported; give the run a timeout");
  };
  add_stateful(ops, "QueueEnqueueV2", kEnqueue, enqueue_kernel, untimed).with_trait(kPuts);
  add_stateful(ops, "QueueEnqueueManyV2", kEnqueue, enqueue_many_kernel, untimed).with_trait(kPuts);
  add_stateful(ops, "QueueDequeueV2",
               "(handle: resource; component_types: list(type), timeout_ms: int = -1)"
               " -> components: component_types",
               dequeue_kernel, untimed)
      .with_trait(kTakes);
  add_stateful(ops, "QueueDequeueManyV2", kDequeueMany, dequeue_many_kernel<false>, untimed)
      .with_trait(kTakes);
  add_stateful(ops, "QueueDequeueUpToV2", kDequeueMany, dequeue_many_kernel<true>, untimed)
      .with_trait(kTakes);
  add_stateful(ops, "QueueCloseV2", "(handle: resource; cancel_pending_enqueues: bool = false)",
               [](KernelContext& c) { queue_of(c).close(c.attr<bool>("cancel_pending_enqueues")); })
      .with_trait(kCloses);
  add_stateful(ops, "QueueSizeV2", "(handle: resource) -> size: int32", [](KernelContext& c) {
    c.set_output(0, Tensor::scalar(static_cast<std::int32_t>(queue_of(c).size())));
  });
  add_stateful(ops, "QueueIsClosedV2", "(handle: resource) -> is_closed: bool",
               [](KernelContext& c) { c.set_output(0, Tensor::scalar(queue_of(c).is_closed())); });
}

}  // namespace suiro

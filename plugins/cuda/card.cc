#include "card.h"

#include <pthread.h>

#include <algorithm>
#include <mutex>
#include <optional>

#include "convolutions.h"
#include "kernels.h"
#include "products.h"

namespace suiro::cuda {
namespace {

using device::Address;

bool is_forked = false;

/// A card's primary context, which other libraries in the process share, and a stream in it.
class Queue {
 public:
  Queue(const Driver& driver, int device) : driver_(driver), device_(device) {
    driver.check(driver.cuDevicePrimaryCtxRetain(&context_, device), "start");
    Status status = driver.cuCtxSetCurrent(context_);
    if (status == CUDA_SUCCESS) status = driver.cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING);
    if (status != CUDA_SUCCESS) driver.cuDevicePrimaryCtxRelease_v2(device);
    driver.check(status, "start");
  }
  Queue(const Queue&) = delete;
  ~Queue() {
    driver_.cuStreamDestroy_v2(stream_);
    driver_.cuDevicePrimaryCtxRelease_v2(device_);
  }

  Context context() const { return context_; }
  Stream stream() const { return stream_; }

 private:
  const Driver& driver_;
  int device_;
  Context context_ = nullptr;
  Stream stream_ = nullptr;
};

class GraphRecording final : public device::Recording {
 public:
  GraphRecording(const Driver& driver, GraphExec graph, Stream stream)
      : driver_(driver), graph_(graph), stream_(stream) {}
  GraphRecording(const GraphRecording&) = delete;
  /// The driver keeps a graph that is queued until it has run.
  ~GraphRecording() override {
    if (!is_forked) driver_.cuGraphExecDestroy(graph_);
  }

  void replay() override {
    driver_.check(driver_.cuGraphLaunch(graph_, stream_), "launch a graph");
  }

 private:
  const Driver& driver_;
  GraphExec graph_;
  Stream stream_;
};

class Card final : public device::Backend {
 public:
  Card(const Installation& installation, int device, int architecture)
      : installation_(installation),
        driver_(installation.driver),
        held_(new Held{{driver_, device}, {installation, architecture}, {}, {}}),
        stream_(held_->queue.stream()) {}

  ~Card() override {
    // All that it holds is the parent's.
    if (!settle()) static_cast<void>(held_.release());
  }

  void enter() override {
    refuse_forked_child();
    driver_.check(driver_.cuCtxSetCurrent(held_->queue.context()), "take a thread");
  }

  Address allocate(std::size_t bytes) override {
    DevicePointer block = 0;
    const Status status = driver_.cuMemAlloc_v2(&block, std::max<std::size_t>(bytes, 1));
    return had_room(status) ? block : 0;
  }

  void* allocate_pinned(std::size_t bytes) override {
    void* block = nullptr;
    const Status status = driver_.cuMemAllocHost_v2(&block, std::max<std::size_t>(bytes, 1));
    return had_room(status) ? block : nullptr;
  }

  // Destructors call these two, so they leave a broken card for the next call to report.
  void free(Address block) override {
    if (block != 0 && settle()) driver_.cuMemFree_v2(block);
  }

  void free_pinned(void* block) override {
    if (block != nullptr && settle()) driver_.cuMemFreeHost(block);
  }

  void upload(Address to, const void* from, std::size_t bytes) override {
    if (bytes == 0) return;
    driver_.check(driver_.cuMemcpyHtoDAsync_v2(to, from, bytes, stream_), "copy from the host");
  }

  void download(void* to, Address from, std::size_t bytes) override {
    if (bytes == 0) return;
    driver_.check(driver_.cuMemcpyDtoHAsync_v2(to, from, bytes, stream_), "copy to the host");
  }

  void copy(Address to, Address from, std::size_t bytes) override {
    if (bytes == 0) return;
    driver_.check(driver_.cuMemcpyDtoDAsync_v2(to, from, bytes, stream_), "copy");
  }

  void wait() override { driver_.check(driver_.cuStreamSynchronize(stream_), "finish its work"); }

  std::vector<device::KernelHandle> load(std::string_view prelude,
                                         std::span<const device::KernelText> kernels) override {
    return held_->kernels.load(prelude, kernels);
  }

  void launch(device::KernelHandle kernel, std::uint32_t blocks, std::uint32_t threads,
              std::span<const std::uint64_t> words) override {
    if (blocks == 0) return;
    void* parameter = const_cast<std::uint64_t*>(words.data());
    driver_.check(driver_.cuLaunchKernel(static_cast<Function>(kernel), blocks, 1, 1, threads, 1, 1,
                                         0, stream_, &parameter, nullptr),
                  "launch a kernel");
  }

  void prepare_products() override {
    if (!held_->products) held_->products.emplace(installation_, stream_);
  }

  void multiply(const device::Product& product, Address a, Address b, Address c) override {
    if (!held_->products) fail(Code::kInternal, "A product came before prepare_products()");
    held_->products->multiply(product, a, b, c);
  }

  std::shared_ptr<device::ConvolutionPlan> plan(const device::Convolution& convolution) override {
    if (!held_->convolutions) held_->convolutions.emplace(installation_, *this, stream_);
    return held_->convolutions->plan(convolution);
  }

  std::unique_ptr<device::Recording> record(FunctionRef<void()> queue) override {
    // Thread-local, so that other threads may go on allocating.
    driver_.check(driver_.cuStreamBeginCapture_v2(stream_, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL),
                  "begin a graph");
    Graph graph = nullptr;
    try {
      queue();
    } catch (...) {
      // What spoilt the capture may well work outside one.
      if (driver_.cuStreamEndCapture(stream_, &graph) != CUDA_SUCCESS) return nullptr;
      driver_.cuGraphDestroy(graph);
      throw;
    }
    if (driver_.cuStreamEndCapture(stream_, &graph) != CUDA_SUCCESS) return nullptr;
    GraphExec ready = nullptr;
    const Status status = driver_.cuGraphInstantiateWithFlags(&ready, graph, 0);
    driver_.cuGraphDestroy(graph);
    if (status != CUDA_SUCCESS) return nullptr;
    return std::make_unique<GraphRecording>(driver_, ready, stream_);
  }

 private:
  struct Held {
    Queue queue;
    Kernels kernels;
    std::optional<Products> products;
    std::optional<Convolutions> convolutions;
  };

  bool had_room(Status status) const {
    if (status == CUDA_ERROR_OUT_OF_MEMORY) return false;
    driver_.check(status, "allocate memory");
    return true;
  }

  /// Waits for the work that may use what is about to be freed. False in a forked child.
  bool settle() const {
    if (is_forked) return false;
    driver_.cuCtxSetCurrent(held_->queue.context());
    driver_.cuStreamSynchronize(stream_);
    return true;
  }

  const Installation& installation_;
  const Driver& driver_;
  std::unique_ptr<Held> held_;
  Stream stream_;
};

}  // namespace

void watch_for_forks() {
  static std::once_flag once;
  std::call_once(once, pthread_atfork, nullptr, nullptr, [] { is_forked = true; });
}

void refuse_forked_child() {
  if (!is_forked) return;
  fail(Code::kFailedPrecondition,
       "A process cannot use the GPU if it was forked after its parent had started CUDA. Fork "
       "before the first session, or call multiprocessing.set_start_method('spawn')");
}

std::unique_ptr<device::Backend> open_card(const Installation& installation, int device,
                                           int architecture) {
  refuse_forked_child();
  return std::make_unique<Card>(installation, device, architecture);
}

}  // namespace suiro::cuda

#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "suiro/gpu.h"
#include "suiro/graph.h"
#include "suiro/input.h"
#include "suiro/tensor.h"

namespace suiro {

namespace detail {
class SessionState;
}

#pragma GCC visibility push(default)

/// Something to ask a Session for: the value of an Output or a Variable, or that an Operation run.
/// A variable's ref output or resource handle gives the variable's value at the end of the run.
class Fetch {
 public:
  Fetch(Output output) : op_(output.op()), index_(output.index()) {}
  Fetch(Operation op) : op_(op) {}
  template <class T>
  requires requires(const T& holder) { holder.fetchable(); }
  Fetch(const T& holder) : Fetch(holder.fetchable()) {}

  Operation op() const { return op_; }
  /// -1 for an Operation.
  int index() const { return index_; }

 private:
  Operation op_;
  int index_ = -1;
};

/// A value to use for `target` in one run, in place of computing it. Numbers are converted to the
/// target's type. The run never writes to the value.
struct Feed {
  Feed(Output target, Tensor value) : target(target), value(std::move(value)) {}
  template <class T>
  requires std::is_arithmetic_v<T> Feed(Output target, T value)
      : Feed(target, Tensor::scalar(value)) {}

  Output target;
  Tensor value;
};

struct SessionOptions {
  /// The most threads that one op may use; 0 for all that the process may. Results do not depend
  /// on it.
  int threads = 0;
  /// False runs every graph as it was built. So does SUIRO_OPTIMIZE=0 in the environment.
  bool optimize = true;
  /// Stops any longer run with kDeadlineExceeded; 0 for no limit.
  std::chrono::milliseconds timeout{0};
  GpuOptions gpu = {};
};

struct RunOptions {
  /// Replaces SessionOptions::timeout, unless 0.
  std::chrono::milliseconds timeout{0};
  /// Called on the running thread about twenty times a second. It stops the run by throwing.
  std::function<void()> poll = {};
};

/// Runs a graph, and holds the values of its variables. Any number of threads may run one Session
/// at once. A run that throws leaves the Session usable, and keeps the writes made until then.
/// It keeps its graph alive, and must not be moved or destroyed during a run: close() it first.
class Session {
 public:
  explicit Session(const Graph& graph = default_graph(), const SessionOptions& options = {});
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;
  ~Session();

  /// Computes just what `fetches` need. The results are the caller's own, one for each fetch; an
  /// Operation's is no tensor. If a node fails, the Error has TensorFlow's code and names it.
  std::vector<Tensor> run(std::span<const Fetch> fetches, std::span<const Feed> feeds,
                          const RunOptions& options = {});
  std::vector<Tensor> run(std::initializer_list<Fetch> fetches,
                          std::initializer_list<Feed> feeds = {}, const RunOptions& options = {});
  Tensor run(const Fetch& fetch, std::initializer_list<Feed> feeds = {},
             const RunOptions& options = {});

  /// Frees the variables, and stops runs in progress with kCancelled. Later runs throw kBadState.
  void close();
  Graph graph() const;

  /// For the library's own use.
  detail::SessionState& state() const;

 private:
  std::unique_ptr<detail::SessionState> state_;
};

#pragma GCC visibility pop

}  // namespace suiro

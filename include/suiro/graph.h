#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "suiro/attr.h"
#include "suiro/dtype.h"
#include "suiro/shape.h"
#include "suiro/tensor.h"

namespace suiro {

namespace detail {
class GraphState;
struct Node;
}  // namespace detail

#pragma GCC visibility push(default)

class Graph;
class Output;

/// A line of the user's program. As a default argument, current() gives the caller's.
struct SourceLocation {
  static constexpr SourceLocation current(const char* file = __builtin_FILE(),
                                          int line = __builtin_LINE()) {
    return {file, line};
  }

  const char* file = nullptr;
  int line = 0;
};

/// A node of a graph. It is a pointer-sized handle, valid while its Graph or a Session on it lives.
/// It keeps neither alive. Threads may share it.
class Operation {
 public:
  /// No operation: converts to false, and its other members throw.
  Operation() = default;
  explicit Operation(detail::Node* node) : node_(node) {}

  explicit operator bool() const { return node_ != nullptr; }
  Graph graph() const;
  /// How many nodes the graph had when this one was added.
  int id() const;
  const std::string& name() const;
  /// TensorFlow's name for the op, such as "MatMul".
  const std::string& type() const;
  const std::string& device() const;
  const Attrs& attrs() const;
  SourceLocation location() const;

  int num_inputs() const;
  Output input(int index) const;
  std::vector<Output> inputs() const;
  std::vector<Operation> control_inputs() const;
  int num_outputs() const;
  Output output(int index = 0) const;
  std::vector<Output> outputs() const;

  /// For the library's own use.
  detail::Node& node() const;
  friend bool operator==(Operation, Operation) = default;

 private:
  detail::Node* node_ = nullptr;
};

/// One result of a node: the description of a value that a Session can compute. It is what
/// TensorFlow's Python calls a Tensor, and is valid as long as its Operation.
class Output {
 public:
  /// No output: converts to false, and its other members throw.
  Output() = default;
  Output(Operation op, int index) : op_(op), index_(index) {}

  explicit operator bool() const { return static_cast<bool>(op_); }
  Operation op() const { return op_; }
  int index() const { return index_; }
  Graph graph() const;
  /// "scope/node:0"
  std::string name() const;
  DType dtype() const;
  /// Whether this names a ref variable itself, so that it can be assigned to.
  bool is_ref() const;

  /// What is known of the shape before running.
  const Shape& shape() const;
  /// Adds to what is known of the shape. Throws if that contradicts it. It must not overlap
  /// another thread's use of this output, a run included.
  void set_shape(const Shape& shape) const;
  /// The value, if this is a constant or a small integer computed from constants and known
  /// shapes; otherwise no tensor.
  Tensor static_value() const;

  /// The nodes that take this as an input, oldest first.
  std::vector<Operation> consumers() const;

  friend bool operator==(const Output&, const Output&) = default;

 private:
  Operation op_;
  int index_ = 0;
};

/// A dataflow graph. Copies refer to the same graph, which lives until the last one goes. Threads
/// may add nodes while others run it; scopes (suiro/scope.h) are kept for each thread.
class Graph {
 public:
  /// A new, empty graph.
  Graph();
  explicit Graph(std::shared_ptr<detail::GraphState> state);

  int num_operations() const;
  /// Oldest first.
  std::vector<Operation> operations() const;
  /// No operation if none has that name.
  Operation find(std::string_view name) const;
  /// Looks up "node:0". Throws kBadKey if it is absent.
  Output output(std::string_view name) const;

  /// The seed that random ops built from now on derive theirs from.
  std::optional<std::int64_t> seed() const;
  void set_seed(std::optional<std::int64_t> seed) const;

  /// Makes adding a node throw kBadState.
  void finalize() const;
  bool is_finalized() const;

  /// `name` under the current name scope, with a suffix if it is taken.
  std::string unique_name(std::string_view name, bool mark_as_used = true) const;
  /// The current name scope, with no final slash.
  std::string name_scope() const;

  /// For the library's own use.
  detail::GraphState& state() const { return *state_; }
  friend bool operator==(const Graph&, const Graph&) = default;

 private:
  std::shared_ptr<detail::GraphState> state_;
};

/// The graph that receives nodes which have no inputs: this thread's innermost GraphScope's, or
/// else the process's.
Graph default_graph();
/// Replaces the process's default graph. Unless a Graph or Session still holds the old one, it is
/// freed, and its Operations, Outputs and Variables become invalid.
void reset_default_graph(const Graph& graph = Graph());

#pragma GCC visibility pop

}  // namespace suiro

#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "core/mutex.h"
#include "graph/node.h"
#include "suiro/input.h"

namespace suiro::detail {

/// What one thread's open scopes say about the nodes that it adds to one graph.
struct BuildState {
  std::string name_scope;
  std::string device;
  /// For the nodes that have state and name none.
  std::string container;
  std::vector<std::vector<Operation>> dependencies;
  std::vector<std::pair<std::string, std::string>> gradient_overrides;
  FlowContext* context = nullptr;
  const Node* gradient_of = nullptr;
  /// Tells this call of gradients() from others, which must not share gradient TensorArrays.
  std::string gradient_source;
};

/// A variable, as its graph remembers it.
struct VariableEntry {
  std::shared_ptr<const TensorSource> variable;
  bool trainable = false;
};

class GraphState : public std::enable_shared_from_this<GraphState> {
 public:
  GraphState();
  ~GraphState();

  /// Adds a checked node, and gives it its id.
  Node& add(Node node);
  /// Undoes the adding of the nodes from `first_id` on. Hold the lock from before the first is
  /// added, and keep no pointer to any.
  void remove_from(int first_id);
  int size() const;
  Node* at(int id);
  Node* find(std::string_view name);
  /// Makes `name`, which includes its scope, unique ignoring case.
  std::string unique_name(std::string name, bool mark_as_used);

  /// The edits that a node allows.
  void add_control_input(Node& node, Node& dependency);
  void replace_input(Node& node, int index, Output input);
  void set_attr(Node& node, std::string_view name, Attr value);
  /// Changes whenever an edit outdates a plan. Adding nodes never does.
  std::uint64_t edit_count() const { return edit_count_.load(std::memory_order_acquire); }

  /// Hold this to read nodes' edges while another thread may be adding or editing nodes.
  std::unique_lock<RecursiveMutex> lock() const { return std::unique_lock(mutex_); }

  BuildState& build_state();

  /// Keeps `object` for as long as the graph.
  template <class T>
  T& keep(std::shared_ptr<T> object) {
    const auto held = lock();
    kept_.push_back(object);
    return *object;
  }

  void add_variable(VariableEntry entry);
  /// Oldest first.
  std::vector<VariableEntry> variables() const;
  /// The variable whose reference `node` gives; null if there is none.
  std::shared_ptr<const TensorSource> variable_at(const Node& node) const;

  std::optional<std::int64_t> seed;
  /// Added to the number of nodes where that seeds a random op, for the parts of a graph that
  /// TensorFlow builds with more nodes or fewer.
  std::atomic<std::int64_t> seed_offset = 0;
  std::atomic<bool> finalized = false;
  /// The object that stands for this graph in the language that drives it. Not owned.
  void* host_object = nullptr;

 private:
  void note_edit(const Node& node);

  mutable RecursiveMutex mutex_;
  std::deque<Node> nodes_;
  std::unordered_map<std::string_view, Node*> by_name_;
  std::unordered_map<std::string, int> name_uses_;
  std::unordered_map<std::thread::id, BuildState> build_states_;
  std::vector<VariableEntry> variables_;
  std::unordered_map<const Node*, std::size_t> variable_positions_;
  std::vector<std::shared_ptr<void>> kept_;
  std::atomic<std::uint64_t> edit_count_ = 0;
};

/// Tells the line of the user's program when that is in another language. The file's name must
/// live for ever: see intern(). A null file means that it does not know.
void set_location_provider(SourceLocation (*provider)());
/// The line that nodes added now are credited to.
SourceLocation user_location();
/// A copy of `text` that is never freed. Equal texts share one.
const char* intern(std::string_view text);

}  // namespace suiro::detail

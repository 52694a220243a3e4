// What a graph's nodes are for. It is judged from the nodes alone, as a GraphDef tells no more.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "graph/node.h"
#include "suiro/session.h"

namespace suiro::view {

using detail::Node;

enum class Duty : std::uint8_t { kModel, kGradient, kOptimizer, kInitializer, kSaver };

/// Hold the graph's lock while this lives.
class Survey {
 public:
  explicit Survey(const Graph& graph);

  /// By id.
  const std::vector<Node*>& nodes() const { return nodes_; }
  Duty duty(const Node& node) const { return duties_[node.id]; }
  bool is_upkeep(const Node& node) const { return duty(node) >= Duty::kInitializer; }
  /// The constant or variable that `node` is, or merely reads; otherwise null.
  const Node* source(const Node& node) const { return sources_[node.id]; }
  const Node* source(Output value) const;
  /// The weights of rank 2 or more that `node` takes, as a layer's main op does; otherwise null.
  const Node* matrix_of(const Node& node) const;
  /// The scopes of gradients and optimizers.
  const std::set<std::string, std::less<>>& training_scopes() const { return training_scopes_; }

  /// Placeholders, but for a Saver's, and what queues and datasets give.
  std::vector<Output> inputs() const;
  /// Results that nothing uses, and predictions that are compared with labels.
  std::vector<Output> likely_outputs() const;

  /// By id, whether a run would need the node. Unlike a run, it accepts missing feeds and ops.
  std::vector<bool> needed(std::span<const Fetch> fetches, std::span<const Output> feeds) const;

 private:
  void find_sources();
  void find_upkeep();
  void find_training();
  bool takes_weights(const Node& node) const;

  std::vector<Node*> nodes_;
  std::vector<Duty> duties_;
  std::vector<const Node*> sources_;
  std::set<std::string, std::less<>> training_scopes_;
};

inline Node& producer(Output output) { return output.op().node(); }
bool is_input(const Node& node);
/// A variable, or a constant that may have been one.
bool holds_weights(const Node& node);
/// For a variable, those of its value, not of its handle.
DType held_dtype(const Node& node);
Shape held_shape(const Node& node);
/// "a/b" for "a/b/c"; empty for "c".
std::string_view scope_of(std::string_view name);
/// Whether `name` is `scope`, or lies in it.
bool is_within(std::string_view name, std::string_view scope);
/// The name up to the end of its "gradients" or "gradients_1" scope, or empty.
std::string_view gradient_scope(std::string_view name);

}  // namespace suiro::view

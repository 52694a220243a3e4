// The variables that an optimizer or a moving average adds for its own use.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "suiro/variable.h"

namespace suiro::detail {

/// A new variable's initial value: `value`, or else what `initializer` gives.
struct SlotStart {
  Input value;
  Initializer initializer = {};
  Shape shape = Shape::unknown();
  DType dtype = float32;
};

/// The start of a slot like `primary`, a variable or a tensor, with `value` in every element.
SlotStart filled_like(const Input& primary, double value);

/// The node that stands for `primary`, a variable or a tensor.
Output identity_of(const Input& primary);

/// The variables are never trainable, and are resource variables if their `primary` is.
class Slots {
 public:
  virtual ~Slots() = default;

  /// No variable if there is none.
  Variable find(const Input& primary, std::string_view name) const;
  void add(const Input& primary, std::string_view name, const Variable& slot);
  /// The slot called `name`, made if there is none yet. Its node's name ends in `suffix`.
  Variable find_or_fill(const Input& primary, std::string_view name, double value,
                        const std::string& suffix);

  /// The variable called `name` that serves all of a graph's, or no variable.
  Variable find_shared(const Graph& graph, std::string_view name) const;
  Variable find_or_make_shared(const Variable& primary, const std::string& name,
                               const Input& value);

  /// Sorted.
  std::vector<std::string> names() const;
  std::vector<std::string> shared_names(const Graph& graph) const;
  std::vector<Variable> variables(const Graph& graph) const;

  // A language that has variable scopes or collections overrides how variables are made.

  /// Its name is "<primary>/<suffix>", made unique.
  virtual Variable make_slot(const Input& primary, const SlotStart& start,
                             const std::string& suffix);
  /// As make_slot(), for state that belongs to a slot and is not looked up again.
  virtual Variable make_companion(const Variable& primary, const SlotStart& start,
                                  const std::string& suffix);
  /// Its name is `name`, in the current name scope.
  virtual Variable make_shared(const Variable& primary, const Input& value,
                               const std::string& name);

 private:
  struct InGraph {
    Graph graph;
    /// By name, then by the primary's node id and output index.
    std::map<std::string, std::map<std::pair<int, int>, Variable>, std::less<>> slots = {};
    std::map<std::string, Variable, std::less<>> shared = {};
  };

  const InGraph* find_graph(const Graph& graph) const;
  InGraph& in_graph(const Graph& graph);

  std::vector<InGraph> graphs_;
};

}  // namespace suiro::detail

// Scopes change how this thread adds nodes, from their construction to their destruction. Each
// keeps its graph alive, and must be destroyed by the thread that made it, innermost first.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "suiro/graph.h"
#include "suiro/input.h"

namespace suiro {

namespace detail {
struct BuildState;
class FlowContext;
}  // namespace detail

#pragma GCC visibility push(default)

namespace detail {

class Scope {
 public:
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

 protected:
  explicit Scope(const Graph& graph);
  ~Scope() = default;

  Graph graph_;
  BuildState& state_;
};

}  // namespace detail

/// Makes `graph` this thread's default graph.
class GraphScope {
 public:
  explicit GraphScope(const Graph& graph);
  GraphScope(const GraphScope&) = delete;
  GraphScope& operator=(const GraphScope&) = delete;
  ~GraphScope();

 private:
  Graph graph_;
};

/// Prefixes the names of new nodes. `name` is made unique; one that ends in a slash re-enters
/// exactly that scope, and an empty one returns to the root.
class NameScope : detail::Scope {
 public:
  explicit NameScope(std::string_view name, const Graph& graph = default_graph());
  ~NameScope();

  /// "outer/inner/", or empty at the root.
  const std::string& prefix() const { return prefix_; }

 private:
  std::string outer_;
  std::string prefix_;
};

/// Opens a function that builds several nodes: selects the graph of `inputs`, opens a NameScope
/// called `name` or else `usual_name`, and credits the nodes to the caller's line.
class OpScope {
 public:
  OpScope(const Name& name, std::string_view usual_name, std::span<const Input> inputs);
  OpScope(const Name& name, std::string_view usual_name, std::initializer_list<Input> inputs = {});
  OpScope(const OpScope&) = delete;
  OpScope& operator=(const OpScope&) = delete;
  ~OpScope();

  /// Gives a node the name of the scope itself, as the function's result usually has.
  Name name() const { return {names_.prefix(), SourceLocation{}}; }

 private:
  GraphScope graph_;
  NameScope names_;
  bool sets_location_;
};

/// Makes new nodes run after `operations`, and only when those run.
class ControlDependencies : detail::Scope {
 public:
  explicit ControlDependencies(const std::vector<Operation>& operations);
  ControlDependencies(const std::vector<Operation>& operations, const Graph& graph);
  ~ControlDependencies();
};

/// Lifts new nodes out of every enclosing ControlDependencies, cond and while_loop, as a
/// variable's creation must be.
class InitScope : detail::Scope {
 public:
  explicit InitScope(const Graph& graph = default_graph());
  ~InitScope();

 private:
  std::vector<std::vector<Operation>> dependencies_;
  detail::FlowContext* context_;
};

/// Records `device` on new nodes.
class DeviceScope : detail::Scope {
 public:
  explicit DeviceScope(std::string device, const Graph& graph = default_graph());
  ~DeviceScope();

 private:
  std::string outer_;
};

/// Differentiates new nodes of type `op_type` by the rule registered as `rule`.
class GradientOverride : detail::Scope {
 public:
  GradientOverride(std::string op_type, std::string rule, const Graph& graph = default_graph());
  ~GradientOverride();
};

#pragma GCC visibility pop

}  // namespace suiro

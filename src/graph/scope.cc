#include "suiro/scope.h"

#include <algorithm>
#include <cctype>
#include <unordered_set>

#include "core/fail.h"
#include "core/mutex.h"
#include "graph/graph_state.h"

namespace suiro {
namespace {

thread_local std::vector<Graph> graph_stack;
thread_local SourceLocation scope_location;
SourceLocation (*location_provider)() = nullptr;

struct ProcessGraph {
  Mutex mutex;
  Graph graph;
};

ProcessGraph& process_graph() {
  static auto* const instance = new ProcessGraph;  // Outlives the handles in other statics.
  return *instance;
}

bool is_users(SourceLocation location) {
  // Not __FILE__, which would keep a compiler cache from sharing this file between checkouts.
  constexpr std::string_view kThisFile = SourceLocation::current().file;
  constexpr std::string_view kLibrary = kThisFile.substr(0, kThisFile.rfind("graph/scope.cc"));
  return location.file != nullptr && !std::string_view(location.file).starts_with(kLibrary);
}

bool is_valid_name(std::string_view name, bool at_root) {
  const auto can_start = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) || c == '.';
  };
  const auto allowed = [&](char c) { return can_start(c) || c == '_' || c == '-' || c == '/'; };
  return std::all_of(name.begin(), name.end(), allowed) && (!at_root || can_start(name.front()));
}

std::string describe_input(const Input& input) {
  const Output output =
      input.kind() == Input::Kind::kOutput ? input.output() : input.tensor_source()->reference();
  return output ? describe(output.op().node()) : "another input";
}

/// Finds the one graph that inputs belong to.
struct GraphFinder {
  void visit(std::span<const Input> inputs) {
    for (const Input& input : inputs) {
      if (input.kind() == Input::Kind::kList) visit(input.items());
      if (input.kind() == Input::Kind::kOutput) note(input, input.output().op().node().graph);
      if (input.kind() == Input::Kind::kSource)
        note(input, &input.tensor_source()->graph().state());
    }
  }

  void note(const Input& input, detail::GraphState* owner) {
    if (first == nullptr) {
      first = &input;
      graph = owner;
    } else if (owner != graph) {
      const std::string where = detail::describe(detail::user_location());
      fail(Code::kBadValue, "{}{}: {} must be from the same graph as {}", what,
           where.empty() ? "" : " (" + where + ")", describe_input(input), describe_input(*first));
    }
  }

  std::string_view what;
  const Input* first = nullptr;
  detail::GraphState* graph = nullptr;
};

Graph graph_of(std::span<const Input> inputs, std::string_view what) {
  GraphFinder finder{what};
  finder.visit(inputs);
  return finder.graph != nullptr ? Graph(finder.graph->shared_from_this()) : default_graph();
}

}  // namespace

void detail::set_location_provider(SourceLocation (*provider)()) { location_provider = provider; }

SourceLocation detail::user_location() {
  return location_provider != nullptr ? location_provider() : scope_location;
}

const char* detail::intern(std::string_view text) {
  static auto* const mutex = new Mutex;
  static auto* const texts = new std::unordered_set<std::string>;
  const std::lock_guard lock(*mutex);
  return texts->emplace(text).first->c_str();
}

Graph default_graph() {
  if (!graph_stack.empty()) return graph_stack.back();
  const std::lock_guard lock(process_graph().mutex);
  return process_graph().graph;
}

void reset_default_graph(const Graph& graph) {
  const std::lock_guard lock(process_graph().mutex);
  process_graph().graph = graph;
}

detail::Scope::Scope(const Graph& graph) : graph_(graph), state_(graph.state().build_state()) {}

GraphScope::GraphScope(const Graph& graph) : graph_(graph) { graph_stack.push_back(graph); }

GraphScope::~GraphScope() {
  // Python's context managers may end in any order.
  const auto entry = std::find(graph_stack.rbegin(), graph_stack.rend(), graph_);
  if (entry != graph_stack.rend()) graph_stack.erase(std::next(entry).base());
}

NameScope::NameScope(std::string_view name, const Graph& graph) : Scope(graph) {
  if (!name.empty() && !is_valid_name(name, state_.name_scope.empty())) {
    fail(Code::kBadValue,
         "'{}' is not a valid name; use letters, digits, '.', '_', '-' and '/', and start with a "
         "letter, a digit or '.'",
         name);
  }
  prefix_ = name.empty() || name.ends_with('/')
                ? std::string(name)
                : graph.state().unique_name(state_.name_scope + std::string(name), true) + '/';
  outer_ = std::exchange(state_.name_scope, prefix_);
}

NameScope::~NameScope() { state_.name_scope = std::move(outer_); }

OpScope::OpScope(const Name& name, std::string_view usual_name, std::span<const Input> inputs)
    : graph_(graph_of(inputs, usual_name)),
      names_(name.text.empty() ? usual_name : name.text),
      sets_location_(scope_location.file == nullptr) {
  if (!sets_location_) return;
  for (const Input& input : inputs) {
    if (is_users(input.location())) scope_location = input.location();
  }
  if (is_users(name.where)) scope_location = name.where;
}

OpScope::OpScope(const Name& name, std::string_view usual_name, std::initializer_list<Input> inputs)
    : OpScope(name, usual_name, std::span(inputs.begin(), inputs.size())) {}

OpScope::~OpScope() {
  if (sets_location_) scope_location = {};
}

ControlDependencies::ControlDependencies(const std::vector<Operation>& operations)
    : ControlDependencies(operations,
                          operations.empty() ? default_graph() : operations.front().graph()) {}

ControlDependencies::ControlDependencies(const std::vector<Operation>& operations,
                                         const Graph& graph)
    : Scope(graph) {
  for (const Operation op : operations) {
    if (op.node().graph != &graph.state()) {
      fail(Code::kBadValue, "{} is of another graph, so it cannot be a control dependency here",
           describe(op.node()));
    }
  }
  state_.dependencies.push_back(operations);
}

ControlDependencies::~ControlDependencies() {
  if (!state_.dependencies.empty()) state_.dependencies.pop_back();
}

InitScope::InitScope(const Graph& graph)
    : Scope(graph),
      dependencies_(std::exchange(state_.dependencies, {})),
      context_(std::exchange(state_.context, nullptr)) {}

InitScope::~InitScope() {
  state_.dependencies = std::move(dependencies_);
  state_.context = context_;
}

DeviceScope::DeviceScope(std::string device, const Graph& graph)
    : Scope(graph), outer_(std::exchange(state_.device, std::move(device))) {}

DeviceScope::~DeviceScope() { state_.device = std::move(outer_); }

GradientOverride::GradientOverride(std::string op_type, std::string rule, const Graph& graph)
    : Scope(graph) {
  state_.gradient_overrides.emplace_back(std::move(op_type), std::move(rule));
}

GradientOverride::~GradientOverride() { state_.gradient_overrides.pop_back(); }

}  // namespace suiro

#include "suiro/variable.h"

#include <utility>

#include "core/fail.h"
#include "graph/graph_state.h"
#include "suiro/array.h"
#include "suiro/control_flow.h"
#include "suiro/scope.h"
#include "train/variable_source.h"

namespace suiro {
namespace detail {
namespace {

Output convert_initial_value(const Input& value, const VariableOptions& options,
                             const OpScope& scope) {
  if (!value) fail(Code::kBadValue, "variable '{}' needs an initial value", scope.name().text);
  const Output converted = convert(value, options.dtype, {"initial_value", {}});
  if (converted.op().node().context != nullptr) {
    fail(
        Code::kBadValue,
        "the initial value of variable '{}' was made inside a cond or a loop; give a function that "
        "makes it, or an initializer",
        scope.name().text);
  }
  return converted;
}

void add_ref_nodes(VariableSource& variable, const VariableOptions& options, const Name& name) {
  const Shape& initial_shape = variable.initial_value.shape();
  if (options.validate_shape && !initial_shape.is_known()) {
    fail(Code::kBadValue,
         "the initial value '{}' of variable '{}' has shape {}, which is not fully known; set its "
         "shape, or use validate_shape=False",
         variable.initial_value.name(), name.text.substr(0, name.text.find_last_not_of('/') + 1),
         initial_shape);
  }
  const Shape shape =
      options.shape.value_or(options.validate_shape ? initial_shape : Shape::unknown());
  variable.node = call("VariableV2", {}, {{"shape", shape}, {"dtype", variable.held_dtype}}, name);
  variable.initializer =
      create_op("Assign", {variable.node, guard_initial_value(variable.initial_value, name.text)},
                {{"validate_shape", options.validate_shape}}, SourceLocation{});
  variable.snapshot = identity(variable.node, {"read", {}});
  variable.shared_read = variable.snapshot;
}

void add_resource_nodes(VariableSource& variable, const VariableOptions& options, bool shares_read,
                        const Name& name) {
  variable.node = call("VarHandleOp", {},
                       {{"shared_name", name.text.substr(0, name.text.size() - 1)},
                        {"dtype", variable.held_dtype},
                        {"shape", options.shape.value_or(variable.initial_value.shape())}},
                       name);
  {
    const NameScope scope("IsInitialized");
    create_op("VarIsInitializedOp", {variable.node});
  }
  {
    const NameScope scope("Assign");
    variable.initializer = create_op(
        "AssignVariableOp", {variable.node, guard_initial_value(variable.initial_value, name.text)},
        {}, scope.prefix());
  }
  const NameScope scope("Read");
  variable.snapshot = variable.read_resource({});
  if (shares_read) variable.shared_read = identity(variable.snapshot);
}

std::vector<Variable> variables_of(const Graph& graph, bool local) {
  std::vector<Variable> variables;
  for (const VariableEntry& entry : graph.state().variables()) {
    const Variable variable = variable_in(entry.variable);
    if (variable && variable.state().is_local == local) variables.push_back(variable);
  }
  return variables;
}

}  // namespace

Variable VariableSource::wrap(std::shared_ptr<const VariableSource> source) {
  Variable variable;
  variable.source_ = std::move(source);
  return variable;
}

Shape VariableSource::shape() const {
  return is_resource() ? info_of(node).held_shape : node.shape();
}

Output VariableSource::value(const Name& name) const {
  return shared_read ? shared_read : read_resource(name.where);
}

Output VariableSource::read_resource(const Name& name) const {
  std::optional<ControlDependencies> after;
  if (write) after.emplace(std::vector{write});
  return call("ReadVariableOp", {node}, {{"dtype", held_dtype}}, name);
}

Variable variable_in(const Input& input) {
  return VariableSource::wrap(
      std::dynamic_pointer_cast<const VariableSource>(input.tensor_source()));
}

Variable create_variable(const Input& value, FunctionRef<Input()> make_value,
                         const VariableOptions& options, bool shares_read, const Name& name) {
  const OpScope scope(name, "Variable", {value});
  const InitScope lifted;
  auto variable = std::make_shared<VariableSource>();
  {
    std::optional<NameScope> inner;
    if (!value || options.use_resource) inner.emplace("Initializer");
    variable->initial_value = convert_initial_value(value ? value : make_value(), options, scope);
  }
  variable->held_dtype = variable->initial_value.dtype();
  variable->trainable = options.trainable;
  variable->is_local = options.local;
  variable->constraint = options.constraint;
  if (options.use_resource) {
    add_resource_nodes(*variable, options, shares_read, scope.name());
  } else {
    add_ref_nodes(*variable, options, scope.name());
  }
  variable->graph().state().add_variable({variable, options.trainable});
  return VariableSource::wrap(std::move(variable));
}

Variable variable_after(const Variable& variable, Operation write) {
  auto after = std::make_shared<VariableSource>(variable.state());
  after->write = write;
  after->shared_read = {};
  after->trainable = false;
  after->snapshot = after->read_resource({});
  return VariableSource::wrap(std::move(after));
}

}  // namespace detail

Variable::Variable(const Input& initial_value, const Name& name)
    : Variable(initial_value, VariableOptions{}, name) {}

Variable::Variable(const Input& initial_value, const VariableOptions& options, const Name& name)
    : Variable(detail::create_variable(
          initial_value, [] { return Input(); }, options, false, name)) {}

Variable::Variable(const Shape& shape, const Initializer& initializer, const Name& name)
    : Variable(shape, initializer, VariableOptions{}, name) {}

Variable::Variable(const Shape& shape, const Initializer& initializer,
                   const VariableOptions& options, const Name& name) {
  if (!shape.is_known()) {
    fail(Code::kBadValue, "a variable's initializer needs a fully known shape, not {}", shape);
  }
  const auto make_value = [&] {
    return initializer ? Input(initializer(shape, options.dtype.value_or(float32))) : Input();
  };
  *this = detail::create_variable({}, make_value, options, false, name);
}

const detail::VariableSource& Variable::state() const {
  if (source_ == nullptr) fail(Code::kBadValue, "this Variable is empty");
  return *source_;
}

std::shared_ptr<const TensorSource> Variable::source() const { return {source_, &state()}; }
Graph Variable::graph() const { return state().graph(); }
const std::string& Variable::name() const { return state().node.op().name(); }
DType Variable::dtype() const { return state().held_dtype; }
Shape Variable::shape() const { return state().shape(); }
bool Variable::is_trainable() const { return state().trainable; }
bool Variable::is_resource() const { return state().is_resource(); }
Output Variable::reference() const { return state().node; }
Operation Variable::initializer() const { return state().initializer; }
Output Variable::initial_value() const { return state().initial_value; }
Output Variable::value() const { return state().value({}); }
Output Variable::fetchable() const { return state().write ? state().snapshot : state().node; }

Output Variable::read_value() const {
  if (!is_resource()) return identity(reference(), "read");
  if (state().write) return state().read_resource({});
  Output value;
  {
    const NameScope scope("Read", graph());
    value = state().read_resource({});
  }
  return identity(value);
}

Output Variable::initialized_value() const {
  const GraphScope in_graph(graph());
  const InitScope lifted;
  // What the initializer assigns is guarded in turn, so that chains of variables work.
  return cond(
      is_variable_initialized(*this), [&] { return std::vector<Input>{read_value()}; },
      [&] { return std::vector<Input>{initializer().input(1)}; })[0];
}

Output Variable::assign(const Input& value, const Name& name) const {
  return suiro::assign(*this, value, name);
}
Output Variable::assign_add(const Input& value, const Name& name) const {
  return suiro::assign_add(*this, value, name);
}
Output Variable::assign_sub(const Input& value, const Name& name) const {
  return suiro::assign_sub(*this, value, name);
}

std::vector<Variable> global_variables(const Graph& graph) {
  return detail::variables_of(graph, /*local=*/false);
}

std::vector<Variable> local_variables(const Graph& graph) {
  return detail::variables_of(graph, /*local=*/true);
}

std::vector<Variable> trainable_variables(const Graph& graph) {
  std::vector<Variable> variables = global_variables(graph);
  std::erase_if(variables, [](const Variable& variable) { return !variable.is_trainable(); });
  return variables;
}

Operation variables_initializer(const std::vector<Variable>& variables, const Name& name) {
  std::vector<Operation> initializers;
  initializers.reserve(variables.size());
  for (const Variable& variable : variables) initializers.push_back(variable.initializer());
  return group(initializers, name.value_or("init"));
}

Operation global_variables_initializer(const Name& name) {
  return variables_initializer(global_variables(), name);
}

Operation local_variables_initializer(const Name& name) {
  return variables_initializer(local_variables(), name);
}

}  // namespace suiro

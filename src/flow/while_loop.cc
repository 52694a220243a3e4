#include "core/fail.h"
#include "core/shape_math.h"
#include "graph/add_node.h"
#include "graph/flow_context.h"
#include "suiro/build.h"
#include "suiro/control_flow.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

using detail::LoopContext;
using detail::LoopVariable;

template <class... Args>
[[noreturn]] void reject(Code code, fmt::string_view format, const Args&... args) {
  fail(code, "{}: {}", detail::describe_scope("while_loop"),
       fmt::vformat(format, fmt::make_format_args(args...)));
}

bool satisfies(const Shape& shape, const Shape& invariant) {
  return common_shape(shape, invariant) == invariant;
}

Outputs values_of(const LoopContext& loop, std::size_t count, Output LoopVariable::*member) {
  Outputs values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = loop.variables()[i].*member;
  return values;
}

void add_variables(LoopContext& loop, const std::vector<Input>& initial,
                   const std::vector<Shape>& invariants) {
  if (initial.empty()) reject(Code::kBadValue, "it needs at least one loop variable");
  if (!invariants.empty() && invariants.size() != initial.size()) {
    reject(Code::kBadValue, "it has {} loop variables but {} shape invariants", initial.size(),
           invariants.size());
  }
  for (std::size_t i = 0; i < initial.size(); ++i) {
    const Output value = convert(initial[i]);
    const Shape& shape = invariants.empty() ? value.shape() : invariants[i];
    if (!satisfies(value.shape(), shape)) {
      reject(Code::kBadValue, "loop variable {} starts with shape {}, but its invariant is {}", i,
             value.shape(), shape);
    }
    loop.add_variable(value, shape);
  }
}

Output checked_next(const LoopVariable& variable, std::size_t i, const Input& given) {
  const DType dtype = variable.merged.dtype();
  const Output next = convert_preferring(given, dtype);
  if (next.dtype() != dtype) {
    reject(Code::kBadValue,
           "loop variable {} ('{}') starts as {} but is {} after one iteration; cast one of them",
           i, variable.initial.name(), dtype, next.dtype());
  }
  if (!satisfies(next.shape(), variable.merged.shape())) {
    reject(Code::kBadValue,
           "loop variable {} ('{}') enters with shape {} but has shape {} after one iteration; to "
           "let it change, give shape_invariants, with None for the sizes that vary",
           i, variable.initial.name(), variable.merged.shape(), next.shape());
  }
  return next;
}

}  // namespace

Outputs while_loop(const std::function<Input(const Outputs&)>& condition, const LoopBody& body,
                   const std::vector<Input>& initial, const LoopOptions& options,
                   const Name& name) {
  const OpScope scope(name, "while", {Input(initial), options.maximum_iterations});
  if (!condition || !body) reject(Code::kBadValue, "its condition or body is an empty function");
  if (options.parallel_iterations < 1) {
    reject(Code::kBadType, "parallel_iterations must be positive, not {}",
           options.parallel_iterations);
  }
  Output limit;
  if (options.maximum_iterations) {
    limit = convert(options.maximum_iterations, {}, "maximum_iterations");
    if (limit.shape().rank() > 0) {
      reject(Code::kBadValue, "maximum_iterations must be a scalar, not of shape {}",
             limit.shape());
    }
  }
  LoopContext& loop = LoopContext::make(options.parallel_iterations);
  loop.allows_gradient = options.back_prop;
  add_variables(loop, initial, options.shape_invariants);
  const std::size_t count = initial.size();
  if (limit) loop.add_variable(constant(0, limit.dtype(), {}, "iteration_counter"), {});

  const detail::ContextScope inside(&loop);
  Output proceed = convert(condition(values_of(loop, count, &LoopVariable::merged)));
  if (proceed.dtype() != DType::kBool) {
    reject(Code::kBadType, "its condition must be a bool, not {}", proceed.dtype());
  }
  if (limit) {
    proceed = call("LogicalAnd", {call("Less", {loop.variables()[count].merged, limit}), proceed});
  }
  loop.start_body(proceed);
  // Before the body, as in TensorFlow: its random ops are seeded by the count of earlier nodes.
  const Output counted = limit ? call("Add", {loop.variables()[count].current, 1}) : Output();

  const std::vector<Input> results = body(values_of(loop, count, &LoopVariable::current));
  if (results.size() != count) {
    reject(Code::kBadValue, "it has {} loop variables, but its body returns {} values", count,
           results.size());
  }
  Outputs next(count);
  for (std::size_t i = 0; i < count; ++i)
    next[i] = checked_next(loop.variables()[i], i, results[i]);
  if (limit) next.push_back(counted);
  for (int i = 0; i < std::ssize(next); ++i) loop.close_variable(i, next[i]);
  return values_of(loop, count, &LoopVariable::result);
}

}  // namespace suiro

// The gradient of a while loop.
#include <algorithm>

#include "autodiff/backprop.h"
#include "autodiff/tape.h"
#include "autodiff/zeros.h"
#include "core/fail.h"
#include "suiro/array.h"

namespace suiro {

using detail::ContextScope;
using detail::LoopContext;
using detail::LoopVariable;

void Backprop::differentiate_loop(LoopContext& forward, Nodes nodes) {
  forward.complete();
  std::vector<LoopVariable> variables = forward.variables();
  std::erase_if(variables, [&](const LoopVariable& v) { return !activity_.is_active(v.merged); });
  const auto seed = [&](const LoopVariable& v) {
    return activity_.flows_through(v.result) ? total(v.result) : Gradient();
  };
  if (std::none_of(variables.begin(), variables.end(),
                   [&](const LoopVariable& v) { return static_cast<bool>(seed(v)); })) {
    return;
  }
  const std::vector<Output> invariants = forward.invariants();

  const ContextScope outside(mirror(forward.outer()));
  Tape& tape = Tape::record(forward);
  LoopContext& backward = tape.backward();
  tapes_[&forward] = &tape;
  mirrors_[&forward] = &backward;

  std::vector<int> indices;
  for (const LoopVariable& variable : variables) {
    if (variable.merged.dtype() == DType::kResource) {
      fail(Code::kNoGradient, "{}: a handle cannot be differentiated as a loop variable",
           describe(variable.merged.op().node()));
    }
    const Gradient given = seed(variable);
    const Output last =
        given ? given.dense() : zero_gradient(variable.result, variable.result.dtype());
    indices.push_back(backward.add_variable(last, variable.merged.shape()));
    add(variable.next, backward.variables().back().current);
  }

  sweep(nodes, &forward);

  for (std::size_t i = 0; i < variables.size(); ++i) {
    const ContextScope inside(&backward);
    const Gradient earlier = total(variables[i].merged);
    const Output value = variables[i].current;
    backward.close_variable(indices[i],
                            earlier ? earlier.dense() : zero_gradient(value, value.dtype()));
    add(variables[i].initial, backward.variables()[indices[i]].result);
  }
  for (const Output invariant : invariants) {
    const Output source = invariant.op().input(0);
    if (const Gradient term = total(invariant)) add(source, accumulate(backward, source, term));
  }
}

Gradient Backprop::accumulate(LoopContext& backward, Output invariant, const Gradient& term) {
  const auto carry = [&](Output initial, const Shape& shape, const auto& combine) {
    const int index = backward.add_variable(initial, shape);
    const ContextScope inside(&backward);
    backward.close_variable(index, combine(backward.variables()[index].current));
    return backward.variables()[index].result;
  };
  Shape shape = gradient_shape(invariant);
  if (!term.is_sparse()) {
    return carry(zero_gradient(invariant, term.values().dtype()), shape, [&](Output sum) {
      return call("Add", {sum, term.values()});
    });
  }
  const IndexedSlices& slices = term.slices();
  const IndexedSlices none = empty_slices(invariant, slices);
  if (shape.rank() > 0) shape[0] = kUnknown;
  return IndexedSlices{carry(none.values, shape,
                             [&](Output rows) {
                               return concat({rows, slices.values}, 0);
                             }),
                       carry(none.indices, {kUnknown},
                             [&](Output rows) {
                               return concat({rows, slices.indices}, 0);
                             }),
                       gradient_shape_tensor(invariant)};
}

}  // namespace suiro

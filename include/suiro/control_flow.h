// Branches and loops inside a graph. Every function given here is called once, while building. All
// of these can be nested and differentiated; a loop's gradient cannot be differentiated again.
#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "suiro/gradients.h"
#include "suiro/graph.h"
#include "suiro/input.h"

#pragma GCC visibility push(default)

namespace suiro {

using Outputs = std::vector<Output>;

/// Builds one branch of a cond, and returns its results.
using Branch = std::function<std::vector<Input>()>;

/// The results of `if_true` or of `if_false`, as the scalar `pred` decides in each run. Nodes that
/// a branch adds run only when it is taken.
Outputs cond(const Input& pred, const Branch& if_true, const Branch& if_false,
             const Name& name = {});

/// The results of the first branch whose predicate is true, or else of `otherwise`. If that is
/// empty, the last branch's nodes fail unless its predicate is true. With `exclusive`, a run fails
/// if several predicates are true.
Outputs cases(const std::vector<std::pair<Input, Branch>>& branches, const Branch& otherwise = {},
              bool exclusive = false, const Name& name = {});

struct LoopOptions {
  /// The shape of each variable in every iteration. By default, that of its initial value.
  std::vector<Shape> shape_invariants = {};
  Input maximum_iterations = {};
  /// False lets no gradient through the loop.
  bool back_prop = true;
  /// Recorded for TensorFlow. Here iterations always run one after another.
  int parallel_iterations = 10;
};

/// Maps some tensors to others inside a loop.
using LoopBody = std::function<std::vector<Input>(const Outputs&)>;

/// Starting from `initial`, replaces the variables by `body` of them for as long as `condition` of
/// them is true, and returns their last values.
Outputs while_loop(const std::function<Input(const Outputs&)>& condition, const LoopBody& body,
                   const std::vector<Input>& initial, const LoopOptions& options = {},
                   const Name& name = {});

struct SequenceOptions {
  /// Goes from the last row to the first. Results stay in the order of the rows.
  bool reverse = false;
  bool back_prop = true;
  /// False lets the results of different rows have different static shapes.
  bool infer_shape = true;
  int parallel_iterations = 10;
};

/// Gives the next state from a state and one row of each sequence.
using Accumulator = std::function<std::vector<Input>(const Outputs& state, const Outputs& rows)>;

/// Applies `function` to each row of `sequences`, and stacks its results. Those have the types
/// `dtypes`, or if that is empty the sequences' own.
Outputs map_fn(const LoopBody& function, const std::vector<Input>& sequences,
               const std::vector<DType>& dtypes = {}, const SequenceOptions& options = {},
               const Name& name = {});

/// Accumulates over the rows of `sequences`, and stacks every state. With no `initial` state, the
/// first rows are the first state.
Outputs scan(const Accumulator& step, const std::vector<Input>& sequences,
             const std::vector<Input>& initial = {}, const SequenceOptions& options = {},
             const Name& name = {});

/// As scan(), but gives only the last state.
Outputs fold(const Accumulator& step, const std::vector<Input>& sequences,
             const std::vector<Input>& initial = {}, const SequenceOptions& options = {},
             const Name& name = {});

}  // namespace suiro

#pragma GCC visibility pop

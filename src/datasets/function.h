// A function, traced once into a part of the graph that a dataset runs for each element.
#pragma once

#include <string_view>
#include <vector>

#include "core/function_ref.h"
#include "suiro/datasets.h"

namespace suiro::datasets {

struct TracedFunction {
  /// Adds a dataset op that calls it, whose inputs before the captured tensors are `inputs`.
  Output called_by(std::string_view type, std::vector<Input> inputs, const Name& name) const;

  Outputs arguments;
  /// The older tensors that it needs. They are computed when an iterator is initialised.
  Outputs captured;
  Outputs results;
};

/// Calls `body` on placeholders for `components`, in the default graph and the name scope `name`.
TracedFunction trace(std::string_view name, const Components& components,
                     FunctionRef<Outputs(const Outputs&)> body);

/// Says that the nodes from `first_id` on were lifted out of the function that this thread is
/// tracing, if any, so that they do not run for each element.
void note_lifted(const Graph& graph, int first_id);

/// Throws unless `holds` can be a scalar bool.
Output checked_condition(Output holds);

}  // namespace suiro::datasets

#include "datasets/seeds.h"

#include <algorithm>

#include "core/fail.h"
#include "graph/graph_state.h"
#include "ops/random/random_seeds.h"
#include "suiro/math.h"

namespace suiro::datasets {

CountedAs::CountedAs(std::int64_t count, Graph graph)
    : graph_(std::move(graph)),
      end_(graph_.num_operations() + graph_.state().seed_offset + count) {}

CountedAs::~CountedAs() { graph_.state().seed_offset = end_ - graph_.num_operations(); }

int constants_for(std::initializer_list<Input> arguments) {
  return static_cast<int>(std::ranges::count_if(arguments, &Input::is_literal));
}

int nodes_for_seeds(const Input& seed, const Graph& graph) {
  if (!seed && !graph.seed()) return 2;
  return seed && !seed.is_literal() ? 8 : 9;
}

std::pair<Input, Input> seeds_for(const Input& seed, const Graph& graph) {
  if (!seed) return derive_seeds(graph, {});
  if (seed.is_literal()) {
    const Tensor value = seed.static_value();
    if (!is_integer(value.dtype()) || value.rank() != 0) {
      fail(Code::kBadType, "a seed must be one integer, not {}", value.to_string(8));
    }
    return derive_seeds(graph, value.cast(int64).item<std::int64_t>());
  }
  const std::int64_t first = derive_seeds(graph, 1).first;
  if (first != 0) return {first, seed};
  return {first, call("Select", {call("Equal", {seed, 0}), seed + INT32_MAX, seed})};
}

}  // namespace suiro::datasets

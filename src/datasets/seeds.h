// A random op with only a graph seed is seeded by the number of nodes before it. TensorFlow builds
// datasets with other nodes than ours, so these count ours as it would count its own.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>

#include "suiro/input.h"

namespace suiro::datasets {

/// The nodes that are added while it lives move later seeds on by `count`.
class CountedAs {
 public:
  CountedAs(std::int64_t count, Graph graph);
  CountedAs(const CountedAs&) = delete;
  CountedAs& operator=(const CountedAs&) = delete;
  ~CountedAs();

 private:
  Graph graph_;
  std::int64_t end_;
};

/// How many of `arguments` would become constants.
int constants_for(std::initializer_list<Input> arguments);
/// How many nodes TensorFlow makes for the seeds of a shuffle.
int nodes_for_seeds(const Input& seed, const Graph& graph);
/// The two seeds of a dataset op. Two zeros ask for an unpredictable order, so a seed that is given
/// never comes to that.
std::pair<Input, Input> seeds_for(const Input& seed, const Graph& graph);

}  // namespace suiro::datasets

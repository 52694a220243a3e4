#include <unordered_set>

#include "compile/editing.h"
#include "compile/passes.h"
#include "core/compact.h"
#include "ops/prepared_weights.h"

namespace suiro {
namespace {

// Smaller constants are not worth looking for.
constexpr std::size_t kMinSharedBytes = 4096;

}  // namespace

void share_constants(Program& program) {
  std::unordered_set<const detail::Buffer*> graphs_own;
  for (const auto& [id, node] : program.sources) {
    graphs_own.insert(program.values[id].value.buffer());
  }
  program.weights->drop_unused_constants();
  const std::vector<int> uses = count_uses(program);
  for (std::size_t id = 0; id < uses.size(); ++id) {
    Tensor& value = program.values[id].value;
    if (uses[id] == 0 || !has_value(program.values[id]) || graphs_own.contains(value.buffer())) {
      continue;
    }
    value = compact(value);
    if (value.byte_size() >= kMinSharedBytes) value = program.weights->shared(value);
  }
}

}  // namespace suiro

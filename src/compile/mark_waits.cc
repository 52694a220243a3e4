#include "compile/mark_waits.h"

#include "exec/precedence.h"

namespace suiro {

void mark_waits(const Subgraph& subgraph, Program& program) {
  std::vector<Step>& steps = program.steps;
  if (std::none_of(steps.begin(), steps.end(), may_wait)) return;
  std::vector<std::uint64_t> waits(subgraph.nodes().size());
  int count = 0;
  for (const Step& step : steps) {
    // A loop's result is late if anything in its body waits.
    if (may_wait(step) || step.kind == StepKind::kLoopTest) {
      waits[subgraph.index_of(*step.node)] = std::uint64_t{1} << count++ % 64;
    }
  }
  for (std::size_t i = 0; i < waits.size(); ++i) {
    subgraph.for_each_dependency(*subgraph.nodes()[i], [&](const detail::Node& other) {
      waits[i] |= waits[subgraph.index_of(other)];
    });
  }

  // In most runs every effect needs the input, and then the optimiser need not be held back.
  std::uint64_t begun = 0;
  std::uint64_t overtaken = 0;
  for (Step& step : steps) {
    const int index = subgraph.index_of(*step.node);
    if (index >= 0) step.waits = waits[index];
    if (step.op != nullptr && has_side_effect(*step.op)) overtaken |= begun & ~step.waits;
    if (may_wait(step)) begun |= step.waits;
  }
  for (Step& step : steps) step.waits &= overtaken;
}

}  // namespace suiro

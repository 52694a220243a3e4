#include "suiro/gradients.h"

#include "c_api/graphs.h"
#include "suiro/scope.h"

namespace suiro::c_api {
namespace {

std::string gradient_scope(const LockedGraph& graph, const char* prefix) {
  if (prefix != nullptr) {
    require(!graph.uses_name(prefix), "the graph already uses the name '{}'; choose another prefix",
            prefix);
    return prefix;
  }
  std::string name = "gradients";
  for (int n = 1; graph.uses_name(name); ++n) name = fmt::format("gradients_{}", n);
  return name;
}

}  // namespace
}  // namespace suiro::c_api

using namespace suiro;
using namespace suiro::c_api;

extern "C" {

void TF_AddGradients(TF_Graph* graph, TF_Output* y, int ny, TF_Output* x, int nx, TF_Output* dx,
                     TF_Status* status, TF_Output* dy) {
  TF_AddGradientsWithPrefix(graph, nullptr, y, ny, x, nx, dx, status, dy);
}

void TF_AddGradientsWithPrefix(TF_Graph* graph, const char* prefix, TF_Output* y, int ny,
                               TF_Output* x, int nx, TF_Output* dx, TF_Status* status,
                               TF_Output* dy) {
  guarded(status, [&] {
    const LockedGraph locked(graph);
    const std::vector<Output> ys = locked.outputs(y, ny, "y");
    const std::vector<Output> xs = locked.outputs(x, nx, "x");
    const std::vector<Output> seeds = locked.outputs(dx, dx != nullptr ? ny : 0, "dx");
    check_array(dy, nx, "dy");
    const std::vector<bool> reached = ancestors_of(ys, locked->graph);
    for (const Output source : xs) {
      require(reached[source.op().id()], "no y depends on '{}', so it has no gradient",
              source.name());
    }

    const GraphScope scope(locked->graph);
    const std::string name = gradient_scope(locked, prefix) + '/';
    const std::vector<Gradient> found = gradients({ys.begin(), ys.end()}, {xs.begin(), xs.end()},
                                                  {.grad_ys = {seeds.begin(), seeds.end()}}, name);
    const NameScope inside(name);
    std::vector<TF_Output> results;
    for (const Gradient& gradient : found) results.push_back(to_c(gradient.dense()));
    write_array(results, dy, nx);
  });
}

}  // extern "C"

// Ops that call back into the program that runs the graph.
#include "ops/flow/host_function.h"

#include <unordered_map>

#include "core/mutex.h"
#include "graph/graph_state.h"
#include "ops/forerunner.h"
#include "ops/op.h"

namespace suiro {
namespace {

struct Functions {
  Mutex mutex;
  std::int64_t made = 0;
  std::unordered_map<std::string, std::weak_ptr<HostFunction>> by_token;
};

Functions& functions() {
  static auto* const instance = new Functions;  // Graphs may outlive static objects.
  return *instance;
}

std::shared_ptr<HostFunction> find_function(const std::string& token) {
  const std::lock_guard lock(functions().mutex);
  const auto found = functions().by_token.find(token);
  auto function = found == functions().by_token.end() ? nullptr : found->second.lock();
  if (!function) fail(Code::kNotFound, "this process has no function '{}' to call", token);
  return function;
}

void call_kernel(KernelContext& c) {
  const auto& dtypes = c.attr<std::vector<DType>>("Tout");
  const std::vector<Tensor> results =
      (*find_function(c.attr<std::string>("token")))(c.inputs(), dtypes);
  require(results.size() == dtypes.size(), "the function returned {} values, but Tout lists {}",
          results.size(), dtypes.size());
  for (int i = 0; i < c.num_outputs(); ++i) {
    require(results[i].dtype() == dtypes[i],
            "value {} that the function returned is {}, but Tout says {}", i, results[i].dtype(),
            dtypes[i]);
    c.set_output(i, retain(results[i]));
  }
}

}  // namespace

std::string register_host_function(const Graph& graph, HostFunction function) {
  const auto shared = std::make_shared<HostFunction>(std::move(function));
  graph.state().keep(shared);
  const std::lock_guard lock(functions().mutex);
  auto& by_token = functions().by_token;
  if (functions().made % 1024 == 0) {
    std::erase_if(by_token, [](const auto& entry) { return entry.second.expired(); });
  }
  return by_token.emplace(fmt::format("pyfunc_{}", functions().made++), shared).first->first;
}

void register_host_function_ops(Registry& ops) {
  // Both count as stateful, so that the optimiser never calls into the program.
  for (const char* type : {"PyFunc", "PyFuncStateless"}) {
    ops.add(type, "(input: Tin; token: string, Tin: list(type), Tout: list(type)) -> output: Tout")
        .with_effect(Effect::kStateful)
        .with_trait(CallsHost{})
        .with_trait(RunsInAnyOrder{})
        .kernel(call_kernel)
        .no_gradient();
  }
}

}  // namespace suiro

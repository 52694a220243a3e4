#include "core/fail.h"
#include "graph/add_node.h"
#include "graph/flow_context.h"
#include "suiro/build.h"
#include "suiro/control_flow.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

std::vector<Output> build_branch(detail::BranchContext& context, const Branch& branch) {
  const detail::ContextScope inside(&context, true);
  std::vector<Output> results;
  for (const Input& result : branch()) results.push_back(convert(result));
  return results;
}

}  // namespace

std::vector<Output> cond(const Input& pred, const Branch& if_true, const Branch& if_false,
                         const Name& name) {
  const OpScope scope(name, "cond", {pred});
  const auto [true_context, false_context] =
      detail::BranchContext::make(convert(pred, DType::kBool));
  const std::vector<Output> trues = build_branch(*true_context, if_true);
  const std::vector<Output> falses = build_branch(*false_context, if_false);
  const std::string what = detail::describe_scope("cond");
  if (trues.size() != falses.size()) {
    fail(Code::kBadValue, "{}: the true branch gives {} results, but the false branch gives {}",
         what, trues.size(), falses.size());
  }
  std::vector<Output> results;
  for (std::size_t i = 0; i < trues.size(); ++i) {
    if (trues[i].dtype() != falses[i].dtype()) {
      fail(Code::kBadValue, "{}: result {} is {} in the true branch but {} in the false branch",
           what, i, trues[i].dtype(), falses[i].dtype());
    }
    results.push_back(true_context->merge(trues[i], falses[i]));
  }
  return results;
}

}  // namespace suiro

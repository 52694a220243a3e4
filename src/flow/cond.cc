#include "core/fail.h"
#include "graph/add_node.h"
#include "graph/flow_context.h"
#include "suiro/build.h"
#include "suiro/control_flow.h"
#include "suiro/debug.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

std::vector<Output> build_branch(detail::BranchContext& context, const Branch& branch) {
  if (!branch)
    fail(Code::kBadValue, "{}: a branch is an empty function", detail::describe_scope("cond"));
  const detail::ContextScope inside(&context, true);
  std::vector<Output> results;
  for (const Input& result : branch()) results.push_back(context.import(convert(result)));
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

Outputs cases(const std::vector<std::pair<Input, Branch>>& branches, const Branch& otherwise,
              bool exclusive, const Name& name) {
  std::vector<Input> predicates;
  predicates.reserve(branches.size());
  for (const auto& branch : branches) predicates.push_back(branch.first);
  const OpScope scope(name, "case", {Input(predicates)});
  if (branches.empty() && !otherwise) {
    fail(Code::kBadValue, "{}: it has no branch and no default", detail::describe_scope("case"));
  }

  const std::size_t tested = branches.size() - (otherwise ? 0 : 1);
  std::vector<Operation> checks;
  if (exclusive && tested > 1) {
    predicates.resize(tested);
    const Output all = convert(Input(predicates), DType::kBool, "predicates");
    const Output count = call("Sum", {call("Cast", {all}, {{"DstT", int32}}), 0});
    checks.push_back(assert_that(call("LessEqual", {count, 1}),
                                 {"more than one predicate of an exclusive case is true:", all},
                                 -1));
  }
  const ControlDependencies after(checks);

  const Branch& last = otherwise ? otherwise : branches.back().second;
  if (!last)
    fail(Code::kBadValue, "{}: a branch is an empty function", detail::describe_scope("case"));
  const std::function<Outputs(std::size_t)> from = [&](std::size_t i) {
    if (i < tested) {
      return cond(branches[i].first, branches[i].second,
                  [&] { return Input(from(i + 1)).items(); });
    }
    std::vector<Operation> requirements;
    if (!otherwise) {
      requirements.push_back(assert_that(branches.back().first,
                                         {"no predicate is true, and case has no default"}, -1));
    }
    // As in TensorFlow, the nodes that the last branch makes wait for the check, and a branch that
    // only passes on a value needs no predicate.
    const auto values = [&] {
      const ControlDependencies checked(requirements);
      return last();
    }();
    Outputs results;
    for (const Input& result : values) results.push_back(identity(result));
    return results;
  };
  return from(0);
}

}  // namespace suiro

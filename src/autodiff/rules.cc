#include "autodiff/rules.h"

#include <unordered_map>

#include "core/fail.h"
#include "core/mutex.h"
#include "graph/add_node.h"
#include "graph/registry.h"

namespace suiro {
namespace {

struct UserRules {
  Mutex mutex;
  std::unordered_map<std::string, GradientRule> by_name;
};

UserRules& user_rules() {
  // Never destroyed: a rule may hold objects of an interpreter that is gone by then.
  static auto* const rules = new UserRules;
  return *rules;
}

std::optional<GradientRule> built_in_rule(const OpDef* op) {
  if (op == nullptr || (op->gradient_function == nullptr && !op->blocks_gradient)) return {};
  return op->blocks_gradient ? GradientRule() : GradientRule(op->gradient_function);
}

}  // namespace

void register_gradient(const std::string& name, GradientRule rule) {
  const std::lock_guard lock(user_rules().mutex);
  if (built_in_rule(registry().find(name)) ||
      !user_rules().by_name.try_emplace(name, std::move(rule)).second) {
    fail(Code::kBadKey, "a gradient is already registered under the name '{}'", name);
  }
}

std::optional<GradientRule> rule_for(const detail::Node& node) {
  const Attr* named = node.attrs.find(detail::kGradientRuleAttr);
  const std::string& name = named != nullptr ? named->as<std::string>() : node.op->type;
  if (auto rule = built_in_rule(named != nullptr ? registry().find(name) : node.op)) return rule;
  const std::lock_guard lock(user_rules().mutex);
  const auto found = user_rules().by_name.find(name);
  if (found == user_rules().by_name.end()) return {};
  return found->second;
}

}  // namespace suiro

#include "graph/registry.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <unordered_map>

#include "core/fail.h"
#include "graph/signature.h"
#include "graph/user_ops.h"

namespace suiro {
namespace {

/// The list only grows, at its head, so readers need no lock.
struct UserOp {
  OpDef op;
  const UserOp* older;
};

std::atomic<const UserOp*> newest_user_op = nullptr;

}  // namespace

void add_user_op(OpDef op) { newest_user_op = new UserOp{std::move(op), newest_user_op}; }

OpDef& OpDef::shape(ShapeRule rule) {
  shape_rule = rule;
  return *this;
}

OpDef& OpDef::kernel(Kernel function) {
  kernel_function = function;
  return *this;
}

OpDef& OpDef::gradient(GradientFunction function) {
  gradient_function = function;
  return *this;
}

OpDef& OpDef::no_gradient() {
  blocks_gradient = true;
  return *this;
}

OpDef& OpDef::with_effect(Effect value) {
  effect = value;
  return *this;
}

OpDef& OpDef::with_role(Role value) {
  role = value;
  return *this;
}

OpDef& OpDef::moves_data() {
  only_moves_data = true;
  return *this;
}

OpDef& OpDef::reshapes() {
  only_reshapes = true;
  return moves_data();
}

OpDef& OpDef::exported(std::string_view name) {
  exported_name = name;
  return *this;
}

OpDef& OpDef::with_trait(std::any value) {
  traits.push_back(std::move(value));
  return *this;
}

const AttrDef* OpDef::find_attr(std::string_view name) const {
  for (const AttrDef& attr : attrs) {
    if (attr.name == name) return &attr;
  }
  return nullptr;
}

struct Registry::Table {
  std::deque<OpDef> ops;
  std::unordered_map<std::string_view, const OpDef*> by_type;
};

Registry::Registry() : table_(std::make_unique<Table>()) {}
Registry::~Registry() = default;

OpDef& Registry::add(std::string_view signature) {
  const std::size_t open = std::min(signature.find('('), signature.size());
  return add(signature.substr(0, open), signature.substr(open));
}

OpDef& Registry::add(std::string_view type, std::string_view signature) {
  if (find(type) != nullptr) fail(Code::kAlreadyExists, "the op {} is defined twice", type);
  OpDef& op = table_->ops.emplace_back(parse_signature(type, signature));
  table_->by_type[op.type] = &op;
  return op;
}

const OpDef* Registry::find(std::string_view type) const {
  const auto found = table_->by_type.find(type);
  if (found != table_->by_type.end()) return found->second;
  for (const UserOp* user = newest_user_op; user != nullptr; user = user->older) {
    if (user->op.type == type) return &user->op;
  }
  return nullptr;
}

const OpDef& Registry::at(std::string_view type) const {
  const OpDef* op = find(type);
  if (op == nullptr) fail(Code::kNotSupported, "suiro does not support the op {}", type);
  return *op;
}

std::vector<const OpDef*> Registry::all() const {
  std::vector<const OpDef*> ops;
  for (const OpDef& op : table_->ops) ops.push_back(&op);
  for (const UserOp* user = newest_user_op; user != nullptr; user = user->older) {
    ops.push_back(&user->op);
  }
  std::sort(ops.begin(), ops.end(),
            [](const OpDef* a, const OpDef* b) { return a->type < b->type; });
  return ops;
}

}  // namespace suiro

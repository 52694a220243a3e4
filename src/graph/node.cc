// Nodes, and the Operation and Output handles to them.
#include "graph/node.h"

#include <algorithm>

#include "core/fail.h"
#include "core/shape_math.h"
#include "graph/evaluate.h"
#include "graph/graph_state.h"

namespace suiro {
namespace {

/// An Output can be made with any index.
ValueInfo& checked_info(Output output) {
  return detail::info_of(output.op().output(output.index()));
}

}  // namespace

std::string detail::describe(SourceLocation location) {
  if (location.file == nullptr) return "";
  const std::string_view path = location.file;
  return fmt::format("{}:{}", path.substr(path.find_last_of('/') + 1), location.line);
}

std::string detail::describe(const Node& node) {
  const Node* origin = &node;
  while (origin->gradient_of != nullptr) origin = origin->gradient_of;
  std::string where = describe(origin->location);
  if (origin != &node) {
    where = fmt::format("gradient of '{}'{}{}", origin->name, where.empty() ? "" : ", ", where);
  }
  const std::string label = fmt::format("{} '{}'", node.op->type, node.name);
  return where.empty() ? label : fmt::format("{} ({})", label, where);
}

const ArgDef& detail::input_arg(const OpDef& op, const Attrs& attrs, int index) {
  std::int64_t remaining = index;
  for (const ArgDef& arg : op.inputs) {
    if (arg.is_type_list) {
      remaining -= std::ssize(attrs.get<std::vector<DType>>(arg.type_attr));
    } else {
      remaining -= arg.count_attr.empty() ? 1 : attrs.get<std::int64_t>(arg.count_attr);
    }
    if (remaining < 0) return arg;
  }
  fail(Code::kInternal, "{} has no input {}", op.type, index);
}

detail::Node& Operation::node() const {
  if (node_ == nullptr) fail(Code::kBadValue, "this Operation or Output refers to no node");
  return *node_;
}

Graph Operation::graph() const { return Graph(node().graph->shared_from_this()); }
int Operation::id() const { return node().id; }
const std::string& Operation::name() const { return node().name; }
const std::string& Operation::type() const { return node().op->type; }
const std::string& Operation::device() const { return node().device; }
const Attrs& Operation::attrs() const { return node().attrs; }
SourceLocation Operation::location() const { return node().location; }
int Operation::num_inputs() const { return static_cast<int>(node().inputs.size()); }
int Operation::num_outputs() const { return static_cast<int>(node().outputs.size()); }
std::vector<Output> Operation::inputs() const { return node().inputs; }

Output Operation::input(int index) const {
  if (index < 0 || index >= num_inputs()) {
    fail(Code::kBadValue, "{} has no input {}", describe(node()), index);
  }
  return node_->inputs[index];
}

std::vector<Operation> Operation::control_inputs() const {
  const auto lock = node().graph->lock();
  return {node_->control_inputs.begin(), node_->control_inputs.end()};
}

Output Operation::output(int index) const {
  if (index < 0 || index >= num_outputs()) {
    fail(Code::kBadValue, "{} has no output {}", describe(node()), index);
  }
  return {*this, index};
}

std::vector<Output> Operation::outputs() const {
  std::vector<Output> all(num_outputs());
  for (int index = 0; index < num_outputs(); ++index) all[index] = {*this, index};
  return all;
}

Graph Output::graph() const { return op_.graph(); }
std::string Output::name() const { return fmt::format("{}:{}", op_.name(), index_); }
DType Output::dtype() const { return checked_info(*this).dtype; }
bool Output::is_ref() const { return checked_info(*this).is_ref; }
const Shape& Output::shape() const { return checked_info(*this).shape; }

void Output::set_shape(const Shape& shape) const {
  const auto lock = op_.node().graph->lock();
  Shape& known = checked_info(*this).shape;
  const bool is_valid =
      std::all_of(shape.begin(), shape.end(), [](auto n) { return n >= kUnknown; });
  if (!is_valid || !known.is_compatible_with(shape)) {
    fail(Code::kBadValue, "{}: its shape is {}, so it cannot be set to {}", describe(op_.node()),
         known, shape);
  }
  // Runs read shapes without the lock, so one that gains nothing is left untouched.
  if (Shape merged = merge_shapes(known, shape); merged != known) known = std::move(merged);
}

Tensor Output::static_value() const {
  const ValueInfo& info = checked_info(*this);
  return has_value(info) ? info.value : Tensor();
}

std::vector<Operation> Output::consumers() const {
  const auto lock = op_.node().graph->lock();
  std::vector<Operation> found;
  for (detail::Node* consumer : op_.node().consumers) {
    const auto& inputs = consumer->inputs;
    if (std::find(inputs.begin(), inputs.end(), *this) != inputs.end())
      found.emplace_back(consumer);
  }
  return found;
}

}  // namespace suiro

#include "graph/add_node.h"

#include <algorithm>

#include "core/fail.h"
#include "graph/evaluate.h"

namespace suiro::detail {
namespace {

// Integers up to this many are computed as the graph is built, since shapes depend on them.
constexpr std::int64_t kMaxStaticValueSize = 64;
constexpr std::int64_t kMaxOutputs = 1 << 20;

template <class T>
void check_allowed(const AttrDef& def, const std::vector<T>& allowed, const T& value, Code code) {
  if (allowed.empty() || std::find(allowed.begin(), allowed.end(), value) != allowed.end()) return;
  fail(code, "{} cannot be {}; it must be one of {}", def.name, Attr(value).to_string(),
       Attr(allowed).to_string());
}

void check_attr(const AttrDef& def, const Attr& value) {
  if (value.value().index() != static_cast<std::size_t>(def.kind)) {
    fail(Code::kBadType, "{} is of the wrong kind for the attr {}", value.to_string(), def.name);
  }
  if (def.kind == AttrKind::kString) {
    check_allowed(def, def.allowed_strings, value.as<std::string>(), Code::kBadValue);
  } else if (def.kind == AttrKind::kType) {
    check_allowed(def, def.allowed_types, value.as<DType>(), Code::kBadType);
  } else if (def.kind == AttrKind::kTypes) {
    for (const DType dtype : value.as<std::vector<DType>>()) {
      check_allowed(def, def.allowed_types, dtype, Code::kBadType);
    }
  } else if (def.kind == AttrKind::kShape) {
    for (const std::int64_t size : value.as<Shape>()) {
      require(size >= kUnknown, "{} cannot have a size of {}", def.name, size);
    }
  }
}

void complete_attrs(const OpDef& op, Attrs& attrs) {
  for (const auto& entry : attrs) {
    if (!entry.first.starts_with('_') && op.find_attr(entry.first) == nullptr) {
      fail(Code::kBadType, "it has no attr named '{}'", entry.first);
    }
  }
  for (const AttrDef& def : op.attrs) {
    const Attr* given = attrs.find(def.name);
    if (given == nullptr) {
      if (!def.default_value) fail(Code::kBadType, "the attr {} must be given", def.name);
      attrs.set(def.name, *def.default_value);
      continue;
    }
    if (def.kind == AttrKind::kFloat && std::holds_alternative<std::int64_t>(given->value())) {
      attrs.set(def.name, static_cast<double>(given->as<std::int64_t>()));
    }
    check_attr(def, *given);
  }
}

std::vector<DType> types_of(const ArgDef& arg, const Attrs& attrs) {
  if (arg.is_type_list) return attrs.get<std::vector<DType>>(arg.type_attr);
  const std::int64_t count = arg.is_list() ? attrs.get<std::int64_t>(arg.count_attr) : 1;
  require(count >= 0 && count <= kMaxOutputs, "{} cannot be {}", arg.count_attr, count);
  std::vector<DType> types(count,
                           arg.type_attr.empty() ? arg.dtype : attrs.get<DType>(arg.type_attr));
  return types;
}

bool is_worth_knowing(const ValueInfo& output) {
  const bool is_index = output.dtype == int32 || output.dtype == int64;
  const auto is_small = [](std::int64_t size) { return size >= 0 && size <= kMaxStaticValueSize; };
  return (is_index || output.dtype == DType::kBool) &&
         std::all_of(output.shape.begin(), output.shape.end(), is_small) &&
         is_small(output.shape.size());
}

void infer_outputs(Node& node) {
  const OpDef& op = *node.op;
  for (const ArgDef& arg : op.outputs) {
    for (const DType dtype : types_of(arg, node.attrs)) {
      if (size_of(dtype) == 0) fail(Code::kBadType, "its output {} has no valid type", arg.name);
      node.outputs.push_back({.dtype = dtype, .is_ref = arg.is_ref});
    }
  }
  std::vector<const ValueInfo*> inputs(node.inputs.size());
  std::transform(node.inputs.begin(), node.inputs.end(), inputs.begin(),
                 [](Output input) { return &info_of(input); });
  infer_shapes(op, node.attrs, inputs, node.outputs);
  if (op.role == Role::kConstant) {
    node.outputs[0].value = node.attrs.get<Tensor>("value");
  } else if (op.trait<MeantToBeFed>() == nullptr &&
             std::all_of(node.outputs.begin(), node.outputs.end(), is_worth_knowing)) {
    infer_values(op, node.attrs, inputs, node.outputs);
  }
}

}  // namespace

Node draft_node(const OpDef& op) {
  Node node;
  node.graph = &default_graph().state();
  const BuildState& state = node.graph->build_state();
  node.op = &op;
  node.name = state.name_scope.substr(0, state.name_scope.size() - 1);
  node.device = state.device;
  node.location = user_location();
  node.context = state.context;
  node.gradient_of = state.gradient_of;
  for (const auto& group : state.dependencies) {
    for (const Operation dependency : group) node.control_inputs.push_back(&dependency.node());
  }
  return node;
}

Operation add_node(Node&& node) {
  GraphState& graph = *node.graph;
  const BuildState& state = graph.build_state();
  for (const auto& [op_type, rule] : state.gradient_overrides) {
    if (op_type == node.op->type) node.attrs.set(kGradientRuleAttr, rule);
  }
  if (!state.container.empty() && node.op->find_attr("container") != nullptr) {
    const Attr* given = node.attrs.find("container");
    if (given == nullptr || *given == Attr("")) node.attrs.set("container", state.container);
  }
  auto& controls = node.control_inputs;
  std::sort(controls.begin(), controls.end(), [](Node* a, Node* b) { return a->id < b->id; });
  controls.erase(std::unique(controls.begin(), controls.end()), controls.end());
  try {
    complete_attrs(*node.op, node.attrs);
    infer_outputs(node);
  } catch (const Error& error) {
    rethrow_for(node, error);
  }
  return Operation(&graph.add(std::move(node)));
}

std::string describe_scope(std::string_view function) {
  const std::string where = describe(user_location());
  return fmt::format("{} '{}'{}", function, default_graph().name_scope(),
                     where.empty() ? "" : " (" + where + ")");
}

void rethrow_for(const Node& node, const Error& error) {
  if (!error.node().empty()) throw error;
  const Code code = error.code() == Code::kInvalidArgument ? Code::kBadValue : error.code();
  throw Error(code, fmt::format("{}: {}", describe(node), error.what()), node.name);
}

}  // namespace suiro::detail

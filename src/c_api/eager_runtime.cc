#include "c_api/eager_runtime.h"

#include <algorithm>
#include <mutex>

#include "c_api/boundary.h"
#include "c_api/signatures.h"
#include "core/compact.h"
#include "core/parallel.h"
#include "exec/current_run.h"
#include "graph/evaluate.h"
#include "ops/state/variable_cell.h"
#include "session/plan_cache.h"
#include "suiro/build.h"
#include "suiro/scope.h"

namespace suiro::c_api {
namespace {

// Attrs can vary without end, so ops with no state are forgotten when there are this many.
constexpr std::size_t kMaxStateless = 4096;
// The shared name by which TensorFlow's clients ask for a resource that is shared with no other.
constexpr std::string_view kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

template <class T>
void append_number(std::string& key, T number) {
  key.append(reinterpret_cast<const char*>(&number), sizeof number);
}

std::string key_of(const OpRequest& request, std::span<const Tensor> inputs) {
  std::string key = request.def.op();
  key += '\0';
  append_number(key, static_cast<int>(inputs.size()));
  for (const Tensor& input : inputs) append_number(key, input.dtype());
  append_number(key, static_cast<int>(request.lists.size()));
  for (const OpRequest::List list : request.lists) append_number(key, list);

  std::vector<const google::protobuf::MapPair<std::string, proto::AttrValue>*> attrs;
  attrs.reserve(request.def.attr().size());
  for (const auto& entry : request.def.attr()) attrs.push_back(&entry);
  std::sort(attrs.begin(), attrs.end(), [](auto* a, auto* b) { return a->first < b->first; });
  for (const auto* entry : attrs) {
    key.append(entry->first.c_str(), entry->first.size() + 1);
    append_number(key, entry->second.ByteSizeLong());
    require(entry->second.AppendToString(&key), "the attr {} is over 2 GiB", entry->first);
  }
  return key;
}

bool has_shared_name(const detail::Node& node) {
  const Attr* name = node.attrs.find("shared_name");
  return name != nullptr && !name->as<std::string>().empty() &&
         name->as<std::string>() != kAnonymous;
}

bool is_stateless(const EagerRuntime::Prepared& op) {
  return op.state == nullptr && !op.makes_resources;
}

void require_runnable_alone(const OpDef& op) {
  const auto is_ref = [](const ArgDef& arg) { return arg.is_ref; };
  if (std::any_of(op.inputs.begin(), op.inputs.end(), is_ref) ||
      std::any_of(op.outputs.begin(), op.outputs.end(), is_ref)) {
    fail(Code::kUnimplemented,
         "{} takes or gives a ref, so it runs only in a graph; use its resource form", op.type);
  }
  const bool has_kernel = op.role == Role::kKernel && op.kernel_function != nullptr;
  if (!has_kernel && op.role != Role::kConstant && op.role != Role::kIdentity &&
      op.role != Role::kNoOp && op.role != Role::kVariable) {
    fail(Code::kUnimplemented, "{} runs only in a graph", op.type);
  }
}

}  // namespace

EagerRuntime::EagerRuntime(const SessionOptions& options)
    : options_(options),
      plans_(
          std::make_shared<PlanCache>(Graph(), false, GpuOptions{.visible = std::vector<int>()})) {}

std::shared_ptr<EagerRuntime::Prepared> EagerRuntime::build(const OpRequest& request,
                                                            std::span<const Tensor> inputs) {
  require_runnable_alone(op_named(request.def.op()));
  auto op = std::make_shared<Prepared>();
  const GraphScope scope(op->graph);
  detail::Node draft;
  draft.graph = &op->graph.state();
  draft.name = request.def.op();
  for (const Tensor& input : inputs) {
    const std::string name = fmt::format("input_{}", draft.inputs.size());
    draft.inputs.push_back(placeholder(input.dtype(), Shape::unknown(), name));
  }
  const detail::Node& node = add_requested(request.def, request.lists, std::move(draft)).node();
  op->node = &node;
  const bool is_shared = has_shared_name(node);
  if (node.op->role == Role::kVariable && is_shared) op->variable = resources_.variable(node);
  if (node.op->effect == Effect::kStateful) {
    op->state = &(is_shared ? resources_ : op->own_resources).state_of(node);
  }
  op->makes_resources =
      (node.op->role == Role::kVariable || op->state != nullptr) &&
      std::any_of(node.outputs.begin(), node.outputs.end(),
                  [](const ValueInfo& output) { return output.dtype == DType::kResource; });
  return op;
}

std::shared_ptr<const EagerRuntime::Prepared> EagerRuntime::prepare(
    const OpRequest& request, std::span<const Tensor> inputs) {
  // A constant is no quicker to look up than to make, and may be large.
  if (request.def.op() == "Const") return build(request, inputs);
  std::string key = key_of(request, inputs);
  {
    const std::shared_lock lock(mutex_);
    if (const auto found = prepared_.find(key); found != prepared_.end()) return found->second;
  }
  const std::lock_guard lock(mutex_);
  if (const auto found = prepared_.find(key); found != prepared_.end()) return found->second;
  std::shared_ptr<const Prepared> op = build(request, inputs);
  if (is_stateless(*op) && ++stateless_count_ > kMaxStateless) {
    std::erase_if(prepared_, [](const auto& entry) { return is_stateless(*entry.second); });
    stateless_count_ = 1;
  }
  prepared_.emplace(std::move(key), op);
  return op;
}

void EagerRuntime::clear() {
  const std::lock_guard lock(mutex_);
  std::erase_if(prepared_, [](const auto& entry) { return !entry.second->makes_resources; });
  stateless_count_ = 0;
}

std::vector<Tensor> EagerRuntime::run(const Prepared& op, std::span<const Tensor> inputs) {
  const detail::Node& node = *op.node;
  switch (node.op->role) {
    case Role::kConstant:
      return {node.attrs.get<Tensor>("value")};
    case Role::kIdentity:
    case Role::kNoOp:
      return {inputs.begin(), inputs.end()};
    case Role::kVariable:
      if (op.variable) return {op.variable};
      return {make_handle(std::make_shared<VariableCell>(
          node, node.attrs.get<DType>("dtype"), std::make_shared<std::atomic<std::uint64_t>>(0)))};
    default:
      break;
  }
  try {
    return run_kernel(op, inputs);
  } catch (const Error& error) {
    fail(error.code(), "{}: {}", node.op->type, error.what());
  }
}

std::vector<Tensor> EagerRuntime::run_kernel(const Prepared& op, std::span<const Tensor> inputs) {
  const detail::Node& node = *op.node;
  const OpDef& def = *node.op;
  std::vector<const Tensor*> arguments(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) arguments[i] = &inputs[i];
  std::vector<Tensor> results(node.outputs.size());
  std::vector<Tensor*> slots(results.size());
  std::vector<ValueInfo> infos(results.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    slots[i] = &results[i];
    infos[i].dtype = node.outputs[i].dtype;
    // As in a session, such a kernel checks for itself and gets the shape that its node declares.
    if (def.takes_handles) infos[i].shape = node.outputs[i].shape;
  }
  if (!def.takes_handles && def.shape_rule != nullptr) {
    ShapeContext shapes(def, node.attrs, arguments, infos);
    def.shape_rule(shapes);
  }

  const ComputeScope compute(options_.threads);
  const std::function<void()> no_poll;
  Watch watch(is_closed_, options_.timeout, no_poll);
  const CurrentRun current(watch, plans_);
  const KernelContext::Call call{&def, &node.attrs, arguments, slots, infos.data(), 0, op.state};
  KernelContext context(call);
  if (def.takes_handles || needs_kernel(def, infos)) {
    def.kernel_function(context);
  } else {
    for (int i = 0; i < context.num_outputs(); ++i) context.allocate(i);
  }
  for (Tensor& result : results) result = compact(result);
  return results;
}

}  // namespace suiro::c_api

#include "device/forms.h"

#include <algorithm>

#include "graph/evaluate.h"
#include "graph/registry.h"

namespace suiro::device {
namespace {

/// Integer results up to this size are worked out while tracing, if their inputs are known.
constexpr std::int64_t kMaxFoldedSize = 64;

/// The trait of a traced op.
struct TracedAs {
  const Form* form;
  Kernel own_kernel;
};

/// Whether the CPU's kernel had better run: on a few known numbers, or on nothing at all.
bool is_for_host(const KernelContext& c) {
  const auto is_known = [](const Tensor* input) { return input->device() == nullptr; };
  const auto is_empty = [](const Tensor* input) { return input->size() == 0; };
  if (c.op().effect != Effect::kNone || !std::ranges::all_of(c.inputs(), is_known)) return false;
  if (c.num_outputs() == 0 || std::ranges::all_of(c.inputs(), is_empty) || is_empty(c.inputs()[0]))
    return true;
  const bool is_real = is_floating(c.output_dtype()) || is_floating(c.input(0).dtype());
  const auto is_small = [&](const Shape& shape) {
    return shape.size() <= (is_real ? 1 : kMaxFoldedSize);
  };
  return is_small(c.output_shape()) && std::ranges::all_of(c.inputs(), [&](const Tensor* input) {
           return is_small(input->shape());
         });
}

void trace_kernel(KernelContext& c) {
  const TracedAs& traced = *c.op().trait<TracedAs>();
  if (is_for_host(c)) return traced.own_kernel(c);
  traced.form->describe(FormContext(c, Tracer::current()));
}

const Forms& all_forms() {
  static const Forms& forms = []() -> const Forms& {
    auto& made = *new Forms;
    for (const auto add :
         {add_math_forms, add_movement_forms, add_indexing_forms, add_network_forms,
          add_product_forms, add_convolution_forms, add_pooling_forms, add_resizing_forms,
          add_random_forms, add_variable_forms}) {
      add(made);
    }
    return made;
  }();
  return forms;
}

/// "[1,2]" for element `index` of a tensor of shape `shape`, or nothing for a scalar.
std::string position_text(std::int64_t index, Shape shape) {
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    index /= std::exchange(shape[axis], index % shape[axis]);
  }
  return shape.rank() == 0 ? "" : shape.to_string();
}

}  // namespace

bool FormContext::flag(std::string_view name) const {
  const Attr* found = attrs().find(name);
  return found != nullptr && found->as<bool>();
}

void FormContext::set_shaped_output(int i, const Array& value) const {
  kernel_.set_output(i, tracer_.tensor_of(convert(value, kernel_.output_dtype(i))));
}

void FormContext::set_zeros(int i) const {
  set_output(
      i, broadcast(literal(owner(), Tensor::zeros(kernel_.output_dtype(i), {})), output_shape(i)));
}

Shape FormContext::accept_variables(int states) const {
  std::vector<ValueInfo> inputs;
  for (int i = 0; i < num_inputs(); ++i) {
    const Tensor& input = kernel_.input(i);
    ValueInfo& info =
        inputs.emplace_back(ValueInfo{.dtype = input.dtype(), .shape = input.shape()});
    if (i >= states) {
      if (input.device() == nullptr) info.value = input;
      continue;
    }
    for (int other = 0; other < i; ++other) {
      require(&variable(other) != &variable(i), "the variable '{}' is given twice",
              variable(i).name());
    }
    const Shape held = tracer_.variable_shape(variable(i));
    info.held_shape = held.has_rank() ? held : variable(i).declared_shape();
    if (op().inputs[i].is_ref)
      info = {.dtype = variable(i).dtype(), .is_ref = true, .shape = info.held_shape};
  }
  std::vector<const ValueInfo*> pointers(inputs.size());
  std::ranges::transform(inputs, pointers.begin(), [](const ValueInfo& info) { return &info; });
  std::vector<ValueInfo> outputs(kernel_.num_outputs());
  infer_shapes(op(), attrs(), pointers, outputs);
  if (outputs.empty()) return {};
  if (op().outputs[0].is_ref) kernel_.set_output(0, kernel_.input(0));
  return outputs[0].shape;
}

void FormContext::check(const Array& is_bad, const Array& value,
                        std::function<std::string(std::int64_t, std::int64_t)> describe) const {
  if (is_bad.size() == 0) return;
  Node node{NodeKind::kCheck,
            DType::kBool,
            is_bad.size(),
            {is_bad.id, broadcast(value, is_bad.shape).id}};
  node.bits = owner().checks.size();
  owner().checks.push_back({owner().origin, std::move(describe)});
  owner().add(std::move(node));
}

Array FormContext::checked_indices(const Array& indices, std::int64_t limit, std::int64_t size,
                                   std::string_view what, bool allow_negative) const {
  const Array wide = convert(indices, int64);
  const Array is_bad = allow_negative ? wide >= limit : (wide < 0) | (wide >= limit);
  check(is_bad, wide, [shape = indices.shape, limit, what](std::int64_t at, std::int64_t value) {
    return fmt::format("{}{} = {} is not in [0, {})", what, position_text(at, shape), value, limit);
  });
  return convert(greatest(least(wide, limit - 1), allow_negative ? -1 : 0), position_dtype(size));
}

bool Form::is_host_input(const Step& step, int i) const {
  const auto count = static_cast<int>(step.inputs.size());
  return (has_host_list && i < count / 2) || std::ranges::count(host_inputs, i) > 0 ||
         std::ranges::count(host_inputs, i - count) > 0;
}

Form& Forms::add(std::string_view type, void (*describe)(const FormContext&)) {
  const OpDef& op = registry().at(type);
  Form& form = forms_[&op] = {describe};
  if (describe != nullptr) {
    form.traced = std::make_unique<OpDef>(op);
    form.traced->kernel(trace_kernel).with_trait(TracedAs{&form, op.kernel_function});
  }
  return form;
}

const Form* Forms::find(const OpDef& op) const {
  const auto found = forms_.find(&op);
  return found == forms_.end() ? nullptr : &found->second;
}

const Form* form_of(const Step& step, const Program& program) {
  const Form* form = step.kind == StepKind::kKernel ? all_forms().find(*step.op) : nullptr;
  if (form == nullptr || form->kind == Form::Kind::kMeasures) return form;
  const auto is_fit = [&](ValueId id) {
    const ValueInfo& info = program.values[id];
    if (info.dtype != DType::kResource) return is_supported(info.dtype);
    if (form->kind == Form::Kind::kHolds) return !info.value;
    const auto* cell = dynamic_cast<const VariableCell*>(resource_of(info.value));
    return step.op->takes_handles && cell != nullptr && is_supported(cell->dtype());
  };
  const bool gives_ref = !step.outputs.empty() && step.op->outputs[0].is_ref;
  const bool fits = std::ranges::all_of(step.inputs, is_fit) &&
                    (gives_ref || std::ranges::all_of(step.outputs, is_fit));
  return fits && (form->applies == nullptr || form->applies(step, program)) ? form : nullptr;
}

}  // namespace suiro::device

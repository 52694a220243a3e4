// Reading and writing variables. A write gives the variable a new node, which is stored at the end.
#include "device/forms/indexing.h"
#include "device/forms/ordering.h"
#include "device/forms/update_rules.h"
#include "device/repeated_rows.h"
#include "graph/registry.h"
#include "ops/state/variable_update.h"

namespace suiro::device {
namespace {

Array held_value(const FormContext& c, int i, DType dtype) {
  VariableCell& cell = c.variable(i);
  require(cell.dtype() == dtype, "the variable '{}' is {}, not {}", cell.name(), cell.dtype(),
          dtype);
  return c.tracer().read(cell);
}

void write_back(const FormContext& c, int i, const Array& value) {
  c.tracer().write(c.variable(i), convert(value, c.variable(i).dtype()));
}

/// A variable on a card never changes its shape.
bool keeps_shape(const Step& step, const Program& program) {
  const Attr* validates = step.attrs.find("validate_shape");
  if (validates != nullptr) return validates->as<bool>();
  return VariableCell::of(program.values[step.inputs[0]].value).declared_shape().is_known();
}

void assign_form(const FormContext& c) {
  const Array value = c.stored_input(1);
  require(value.dtype() == c.variable(0).dtype(),
          "cannot assign a {} value to the {} variable '{}'", value.dtype(), c.variable(0).dtype(),
          c.variable(0).name());
  c.accept_variables(1);
  write_back(c, 0, value);
}

template <Elementwise kFunction>
void combine_form(const FormContext& c) {
  const Array held = FormContext::widened(held_value(c, 0, c.stored_input(1).dtype()));
  c.accept_variables(1);
  write_back(c, 0, apply(kFunction, held, c.input(1)));
}

void gather_rows_form(const FormContext& c) {
  const Array table = held_value(c, 0, c.kernel().output_dtype());
  const Shape shape = c.accept_variables(1);
  const Array rows = c.checked_indices(c.input(1), table.dim(0), table.size());
  c.set_shaped_output(0, take_rows(table, rows, size_from(table.shape, 1)).as(shape));
}

void scatter_form(const FormContext& c) {
  using Rule = kernels::UpdateRule;
  const auto [rule, by_coordinates] = *c.op().trait<VariableScatter>();
  const Array target = held_value(c, 0, c.stored_input(2).dtype());
  c.accept_variables(1);
  Array indices = c.input(1);
  if (indices.size() == 0 && (c.input(2).size() == 0 || !by_coordinates)) return;
  if (by_coordinates && indices.rank() == 1) indices.shape.push_back(1);
  const Array rows = by_coordinates ? checked_coordinates(c, indices, target.shape)
                                    : c.checked_indices(indices, target.dim(0), target.size());
  const std::int64_t width =
      size_from(target.shape, by_coordinates ? static_cast<int>(indices.dim(-1)) : 1);
  const Array updates =
      c.input(2).rank() == 0 ? broadcast(c.input(2), {rows.size(), width}) : c.input(2);
  if (rule == Rule::kDiv && is_integer(updates.dtype())) {
    c.check(equals(updates, 0), updates, [](std::int64_t at, std::int64_t) {
      return fmt::format("integer division by zero: updates[{}] is 0", at);
    });
  }
  using enum Elementwise;
  // In the order of UpdateRule.
  constexpr std::array kFolds = {kAdd, kSub, kMul, kDiv, kMinimum, kMaximum};
  const auto fold = rule ? std::optional(kFolds.at(static_cast<std::size_t>(*rule))) : std::nullopt;
  const bool is_in_place = target.dtype() == updates.dtype();
  write_back(c, 0,
             fold_rows(FormContext::widened(target), rows, updates, fold,
                       is_in_place ? c.tracer().buffer_of(c.variable(0)) : kNone));
}

/// Sums the rows of a gradient that have one index into the first of them, and names the rest -1.
std::pair<Array, Array> sum_repeated_rows(const Array& rows, const Array& gradient,
                                          std::int64_t width) {
  const SortedRows sorted = sort_rows(rows);
  Computation& owner = *rows.owner;
  const Array own = coordinate(owner, {rows.size()}, 0);
  const Array is_first = !equals(sorted.rows, gather(sorted.rows, own - 1, -1));
  // Each row's leader is the greatest first place that is not after it.
  Array leaders = choose(is_first, own, 0);
  for (std::int64_t by = 1; by < rows.size(); by *= 2)
    leaders = greatest(leaders, gather(leaders, own - by, 0));
  const Array zeros = broadcast(Operand(0).beside(gradient), {rows.size(), width});
  return {choose(is_first, sorted.rows, -1),
          scatter(zeros, leaders, take_rows(gradient, sorted.places, width), Elementwise::kAdd)};
}

void step_form(const FormContext& c) {
  const StepLayout& layout = *c.op().trait<StepLayout>();
  std::vector<Array> states;
  for (int i = 0; i < layout.states; ++i)
    states.push_back(held_value(c, i, c.stored_input(layout.gradient).dtype()));
  c.accept_variables(layout.states);
  Array gradient = c.input(layout.gradient);
  if (!layout.is_sparse) {
    for (Array& state : states) state = FormContext::widened(state);
    apply_update_rule(c, layout.rule, gradient, states);
    for (int i = 0; i < layout.states; ++i) write_back(c, i, states[i]);
    return;
  }
  if (gradient.size() == 0) return;
  const std::int64_t width = size_from(gradient.shape, 1);
  const Array given =
      c.checked_indices(c.input(layout.gradient + 1), states[0].dim(0), states[0].size());
  const auto [rows, sums] = sum_repeated_rows(given, gradient, width);
  std::vector<Array> parts;
  for (const Array& state : states)
    parts.push_back(FormContext::widened(take_rows(state, greatest(rows, 0), width)));
  apply_update_rule(c, layout.rule, sums, parts);
  for (int i = 0; i < layout.states; ++i) {
    write_back(c, i,
               scatter(states[i], rows, convert(parts[i], states[i].dtype()), std::nullopt,
                       c.tracer().buffer_of(c.variable(i))));
  }
}

}  // namespace

void add_variable_forms(Forms& forms) {
  using enum Elementwise;
  forms.add("ReadVariableOp", [](const FormContext& c) {
    c.set_shaped_output(0, held_value(c, 0, c.kernel().output_dtype()));
  });
  forms.add("ResourceGather", gather_rows_form);
  for (const std::string suffix : {"", "VariableOp"}) {
    forms.add("Assign" + suffix, assign_form).only_if(keeps_shape);
    forms.add("AssignAdd" + suffix, combine_form<kAdd>);
    forms.add("AssignSub" + suffix, combine_form<kSub>);
  }
  for (const OpDef* op : registry().all()) {
    if (op->trait<VariableScatter>() != nullptr) forms.add(op->type, scatter_form);
    if (op->trait<StepLayout>() == nullptr) continue;
    // The op itself takes a repeated row again and again, one after another.
    forms.add(op->type, step_form).only_if([](const Step& step, const Program&) {
      return !step.op->trait<StepLayout>()->is_sparse || sums_repeated_rows(step);
    });
  }
}

}  // namespace suiro::device

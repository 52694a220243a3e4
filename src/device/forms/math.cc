// Elementwise functions, reductions and scans.
#include "device/forms.h"
#include "device/forms/ordering.h"
#include "device/fusion/expressions.h"
#include "graph/registry.h"
#include "ops/math/elementwise.h"
#include "ops/math/selection.h"

namespace suiro::device {
namespace {

using enum Elementwise;

void elementwise_form(const FormContext& c) {
  const ElementwiseOp& op = *c.op().trait<ElementwiseOp>();
  const Array x = c.input(0);
  if (kernels::is_unary(op.function)) return c.set_output(apply(op.function, x));
  if (op.operand_attr != nullptr) {
    return c.set_output(apply(op.function, x, c.attr<float>(op.operand_attr)));
  }
  const bool divides = op.function >= kDiv && op.function <= kFloorMod;
  if (divides && is_integer(x.dtype())) {
    const Array divisor = c.input(1);
    if (divisor.node().kind != NodeKind::kScalar || divisor.node().bits == 0) {
      c.check(equals(divisor, 0), divisor, [](auto...) { return "integer division by zero"; });
    }
  }
  c.set_output(apply(op.function, x, c.input(1)));
}

bool has_expression(const Step& step, const Program& program) {
  const DType dtype = kernels::computing_dtype(program.values[step.inputs[0]].dtype);
  return !expression_of(step.op->trait<ElementwiseOp>()->function, dtype).empty();
}

void sum_form(const FormContext& c) {
  Tensor sum = c.kernel().input(0);
  for (int i = 1; i < c.num_inputs(); ++i) sum = c.tracer().add(sum, c.kernel().input(i));
  c.forward(sum);
}

void select_form(const FormContext& c) {
  Array condition = c.input(0);
  if (!c.op().trait<SelectsElements>()->broadcasts) {
    while (condition.rank() < c.output_shape().rank()) condition.shape.push_back(1);
  }
  c.set_output(choose(condition, c.stored_input(1), c.stored_input(2)));
}

/// Input 0's shape, with size 1 along the axes that input 1 names.
Shape kept_shape(const FormContext& c) {
  Shape shape = c.input_shape(0);
  for (const std::int64_t axis : to_integers(c.host(1)))
    shape[normalize_axis(axis, shape.rank())] = 1;
  return shape;
}

template <Elementwise kFold>
void reduction_form(const FormContext& c) {
  const Array x = c.input(0);
  c.set_output(reduce_to(kFold, x.dtype() == DType::kBool ? convert(x, int32) : x, kept_shape(c)));
}

void mean_form(const FormContext& c) {
  const Array x = is_integer(c.input(0).dtype()) ? convert(c.input(0), int64) : c.input(0);
  const Array sum = reduce_to(kAdd, x, kept_shape(c));
  c.set_output(sum / scalar(c.owner(), Tensor::scalar(x.size() / sum.size()).cast(x.dtype())));
}

template <Elementwise kFold>
void arg_reduction_form(const FormContext& c) {
  Array x = c.input(0);
  // A NaN is passed over.
  if (is_floating(x.dtype()))
    x = choose(apply(kIsNan, x), literal(c.owner(), fold_identity(kFold, x.dtype())), x);
  const int axis = normalize_axis(integer_at(c.host(1)), x.rank());
  c.set_output(first_where(equals(x, reduce(kFold, x, axis)), axis));
}

/// Each round doubles the stretch that an element has folded.
template <Elementwise kFold>
void scan_form(const FormContext& c) {
  const Domain along = domain_along(c.input_shape(0),
                                    normalize_axis(integer_at(c.host(1)), c.input_shape(0).rank()));
  Array x = c.input(0).as({along.outer, along.length, along.inner});
  const bool reverse = c.flag("reverse");
  const auto shifted = [&](std::int64_t by) {
    const Array rest = slice(x, 1, reverse ? by : 0, along.length - by);
    const std::array<std::int64_t, 3> corner = {0, reverse ? 0 : by, 0};
    return embed(rest, block_layout(x.shape, rest.shape, corner), x.shape, kFold == kMul ? 1 : 0);
  };
  if (c.flag("exclusive")) x = shifted(1);
  for (std::int64_t by = 1; by < along.length; by *= 2) x = apply(kFold, shifted(by), x);
  c.set_output(x);
}

void check_numerics_form(const FormContext& c) {
  const Array x = c.input(0).flat();
  const auto any = [&](Elementwise test) {
    return reduce(kMaximum, convert(apply(test, x), int32), 0);
  };
  const Array kinds = any(kIsInf) + 2 * any(kIsNan);
  c.check(kinds > 0, kinds,
          [message = c.attr<std::string>("message")](std::int64_t, std::int64_t found) {
            return fmt::format("{} : Tensor had {} values", message,
                               found == 1   ? "Inf"
                               : found == 2 ? "NaN"
                                            : "Inf and NaN");
          });
  c.set_output(c.stored_input(0));
}

}  // namespace

void add_math_forms(Forms& forms) {
  for (const OpDef* op : registry().all()) {
    const auto* elementwise = op->trait<ElementwiseOp>();
    if (elementwise != nullptr && elementwise->applies == nullptr) {
      forms.add(op->type, elementwise->function == kAdd ? sum_form : elementwise_form)
          .only_if(has_expression);
    }
    if (op->trait<SelectsElements>() != nullptr) forms.add(op->type, select_form);
  }
  forms.add("AccumulateNV2", sum_form);
  forms.add("Cast", [](const FormContext& c) { c.set_output(c.stored_input(0)); })
      .only_if([](const Step& step, const Program&) { return !step.attrs.get<bool>("Truncate"); });
  forms.add("LeakyReluGrad", [](const FormContext& c) {
    c.set_output(c.input(0) * apply(kLeakyReluSlope, c.input(1), c.attr<float>("alpha")));
  });
  forms.add("CheckNumerics", check_numerics_form).with_kind(Form::Kind::kChecks);

  forms.add("Sum", reduction_form<kAdd>).on_host({1});
  forms.add("Prod", reduction_form<kMul>).on_host({1});
  for (const char* type : {"Max", "Any"}) forms.add(type, reduction_form<kMaximum>).on_host({1});
  for (const char* type : {"Min", "All"}) forms.add(type, reduction_form<kMinimum>).on_host({1});
  forms.add("Mean", mean_form).on_host({1});
  forms
      .add("EuclideanNorm",
           [](const FormContext& c) {
             c.set_output(root(reduce_to(kAdd, apply(kSquare, c.input(0)), kept_shape(c))));
           })
      .on_host({1});
  forms.add("L2Loss", [](const FormContext& c) {
    c.set_output(reduce(kAdd, apply(kSquare, c.input(0).flat()), 0) / 2);
  });
  forms.add("ArgMax", arg_reduction_form<kMaximum>).on_host({1});
  forms.add("ArgMin", arg_reduction_form<kMinimum>).on_host({1});
  forms.add("Cumsum", scan_form<kAdd>).on_host({1});
  forms.add("Cumprod", scan_form<kMul>).on_host({1});
}

}  // namespace suiro::device

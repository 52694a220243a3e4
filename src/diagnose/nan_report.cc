#include "diagnose/nan_report.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "diagnose/text.h"
#include "graph/graph_state.h"
#include "ops/math/elementwise.h"

namespace suiro::diagnose {
namespace {

using detail::Node;

std::string_view noun(Health health) { return health == Health::kNan ? "a NaN" : "an infinity"; }

/// As Python's tracebacks give it.
std::string quote_line(const Node& node) {
  const SourceLocation location = forward_node(node).location;
  if (location.file == nullptr) return "";
  const std::string text = source_text(location.file, location.line);
  return fmt::format("\n  File \"{}\", line {}{}", location.file, location.line,
                     text.empty() ? "" : "\n    " + shortened(text, 200));
}

std::string describe_source(const Origin& origin) {
  const std::string_view prefix = origin.is_fed                              ? "the value fed to "
                                  : origin.node->op->role == Role::kVariable ? "the variable "
                                                                             : "";
  return fmt::format("{}{}", prefix, describe(*origin.node));
}

std::string describe_operands(const Origin& origin) {
  constexpr int kMaxShown = 12;
  const Node& node = *origin.node;
  const bool is_as_built = origin.step->op == node.op;
  const int count = static_cast<int>(origin.operands.size());
  std::string text;
  for (int i = 0; i < std::min(count, kMaxShown); ++i) {
    const Operand& operand = origin.operands[i];
    if (!operand.value) continue;
    text +=
        is_as_built
            ? fmt::format("\n  input {}, '{}': ", detail::input_arg(*node.op, node.attrs, i).name,
                          node.inputs[i].op().name())
            : fmt::format("\n  input {}: ", i);
    text += describe_range(operand.value);
    if (operand.mark.origin) text += ", which came from " + describe_source(*operand.mark.origin);
  }
  if (count > kMaxShown) text += fmt::format("\n  and {} more inputs", count - kMaxShown);
  return text;
}

std::string describe_example(const Origin& origin) {
  if (origin.element < 0) return "";
  const Shape& shape = origin.result.shape();
  std::vector<std::string> arguments;
  for (const Operand& operand : origin.operands) {
    const Tensor& value = operand.value;
    arguments.push_back(
        describe_element(value, broadcast_index(value.shape(), shape, origin.element)));
  }
  Shape place = shape;
  std::int64_t rest = origin.element;
  for (int axis = shape.rank() - 1; axis >= 0; rest /= shape[axis--]) {
    place[axis] = rest % shape[axis];
  }
  return fmt::format("\n  {}{}({}) = {}", shape.rank() > 0 ? fmt::format("at {}: ", place) : "",
                     origin.node->op->type, joined(arguments, ", "),
                     describe_element(origin.result, origin.element));
}

std::string describe_iterations(const std::vector<std::int64_t>& iterations) {
  std::string text;
  for (auto pass = iterations.rbegin(); pass != iterations.rend(); ++pass) {
    text += fmt::format(", in pass {} of {}", *pass + 1,
                        text.empty() ? "its loop" : "the loop around that");
  }
  return text;
}

/// A `where` that takes the result of `start` as one of its sides, after elementwise ops at most.
const Node* select_after(const Node& start) {
  constexpr std::size_t kMaxVisited = 32;
  const auto lock = start.graph->lock();
  std::vector<const Node*> reached = {&start};
  for (std::size_t i = 0; i < std::min(reached.size(), kMaxVisited); ++i) {
    for (const Node* user : reached[i]->consumers) {
      if (user->gradient_of != nullptr) continue;
      if (user->op->type == "Select" || user->op->type == "SelectV2") return user;
      const bool is_elementwise =
          user->op->trait<ElementwiseOp>() != nullptr || user->op->role == Role::kIdentity;
      if (is_elementwise && has_fractions(user->outputs[0].dtype)) reached.push_back(user);
    }
  }
  return nullptr;
}

bool has_huge_operand(const Origin& origin) {
  return std::any_of(origin.operands.begin(), origin.operands.end(), [](const Operand& operand) {
    if (!is_floating(operand.value.dtype())) return false;
    const Tensor values = operand.value.cast(float64);
    return std::any_of(values.data<double>(), values.data<double>() + values.size(),
                       [](double value) { return std::isfinite(value) && std::abs(value) > 1e15; });
  });
}

std::string_view usual_cure(const Origin& origin) {
  static constexpr std::pair<std::string_view, std::string_view> kCures[] = {
      {" Log ",
       "Keep the argument above zero, as in log(x + 1e-8). For a cross-entropy, give the logits "
       "to softmax_cross_entropy_with_logits or sigmoid_cross_entropy_with_logits."},
      {" Sqrt Rsqrt Pow ",
       "A root of a negative number is NaN, and its slope at zero is infinite. Keep the argument "
       "above zero, as in sqrt(x + 1e-8); a norm or a distance needs that too."},
      {" Div RealDiv Reciprocal Inv ",
       "Keep the divisor away from zero, or use div_no_nan, which gives 0 there."},
      {" Exp ", "Subtract the greatest value first, or use softmax or reduce_logsumexp."},
      {" Asin Acos Atanh ", "Clip the argument to just inside -1 and 1."},
  };
  if (origin.node->op->type == "Cast") return "The value is too large for the new type.";
  if (has_huge_operand(origin)) {
    return "The inputs are huge already. If training has diverged, lower the learning rate or clip "
           "the gradients.";
  }
  const std::string type = " " + forward_node(*origin.node).op->type + " ";
  for (const auto& [types, cure] : kCures) {
    if (types.find(type) != std::string_view::npos) return cure;
  }
  return "";
}

std::string advice(const Origin& origin) {
  if (const Node* select = select_after(forward_node(*origin.node))) {
    return fmt::format(
        "\nThis is one side of {}. `where` computes both sides for every element, and the side "
        "that is not selected still spoils the gradient, as 0 times NaN or infinity is NaN. Make "
        "the argument safe as well: where(ok, f(where(ok, x, ones_like(x))), other).",
        describe(*select));
  }
  const std::string_view cure = usual_cure(origin);
  return cure.empty() ? "" : fmt::format("\n{}", cure);
}

std::string describe_making(const Origin& origin) {
  const Health health =
      origin.element < 0 ? health_of(origin.result) : health_at(origin.result, origin.element);
  const bool are_finite =
      std::none_of(origin.operands.begin(), origin.operands.end(),
                   [](const Operand& operand) { return operand.mark.health != Health::kFinite; });
  return fmt::format("{} made {}{}{}", describe(*origin.node), noun(health),
                     are_finite ? " from finite inputs" : "",
                     describe_iterations(origin.iterations));
}

}  // namespace

void report(const Origin& origin, const std::string& destination) {
  const bool is_made = origin.kind == Origin::Kind::kMade;
  std::string text =
      is_made ? describe_making(origin) : "a NaN came from " + describe_source(origin);
  if (!destination.empty()) text += ", and it reached " + destination;
  text += quote_line(*origin.node);
  if (is_made) text += describe_operands(origin);
  text += fmt::format("\n  {}: {}",
                      !origin.variable.empty() ? fmt::format("'{}' afterwards", origin.variable)
                      : is_made                ? "result"
                                               : "value",
                      describe_range(origin.result));
  if (is_made) text += describe_example(origin) + advice(origin);
  if (destination.empty() && origin.variable.empty()) {
    text +=
        "\nIf this one is intended, --find-nan=harmful (harmful_only) passes over those that "
        "reach no result and no variable.";
  }
  throw Error(Code::kInvalidArgument, text, origin.node->name);
}

}  // namespace suiro::diagnose

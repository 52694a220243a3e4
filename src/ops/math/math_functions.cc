// Operators and elementwise functions. They add the same nodes as TensorFlow's.
#include "ops/math/math_functions.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/fail.h"
#include "graph/node.h"
#include "ops/array/sequences.h"
#include "suiro/array.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

/// An operator has no Name argument, so the user's line comes with an operand.
Name unnamed_at(const Input& x, const Input& y = {}) {
  return {x.location().file != nullptr ? x.location() : y.location()};
}

/// A variable is read before its operator's scope opens.
Input read_if_variable(const Input& x) {
  return x.kind() == Input::Kind::kSource ? Input(convert(x, {}, unnamed_at(x))) : x;
}

Output build_operator(Operator op, Output x, Output y, const Name& name) {
  switch (op) {
    case Operator::kAdd:
      return call("Add", {x, y}, {}, name);
    case Operator::kSub:
      return call("Sub", {x, y}, {}, name);
    case Operator::kMul:
      return call("Mul", {x, y}, {}, name);
    case Operator::kDiv:
      return classic_divide(x, y, name);
    case Operator::kTrueDiv:
      return divide(x, y, name);
    case Operator::kFloorDiv:
      return call("FloorDiv", {x, y}, {}, name);
    case Operator::kMod:
      return call("FloorMod", {x, y}, {}, name);
    case Operator::kPow:
      return call("Pow", {x, y}, {}, name);
    case Operator::kAnd:
      return call("LogicalAnd", {x, y}, {}, name);
    case Operator::kOr:
      return call("LogicalOr", {x, y}, {}, name);
    case Operator::kXor:
      break;
  }
  return logical_xor(x, y, name);
}

Output compare(std::string_view type, const Input& x, const Input& y) {
  return call(type, {read_if_variable(x), y}, {}, unnamed_at(x, y));
}

/// Real, Imag or Angle of a complex `x`.
Output complex_part(std::string_view type, const Input& x, const Name& name) {
  return call(type, {x}, {{"Tout", real_dtype(x.dtype())}}, name);
}

/// The bits of a real type's precision, and its greatest exponent: its greatest value is
/// (1 - 2^-digits) * 2^exponent.
struct Extent {
  int digits;
  int exponent;
};

Extent extent_of(DType dtype) {
  if (dtype == float16) return {11, 16};
  if (dtype == float32) return {24, 128};
  if (dtype == float64) return {53, 1024};
  if (!is_integer(dtype)) fail(Code::kBadType, "saturate_cast needs real types, not {}", dtype);
  const int bits = static_cast<int>(size_of(dtype)) * 8 - (is_unsigned(dtype) ? 0 : 1);
  return {bits, bits};
}

/// The greatest value of type `from` that `to` can hold. Rounding to nearest would overshoot.
Tensor greatest_in_both(DType from, DType to) {
  const int exponent = extent_of(to).exponent;
  const int digits = std::min(extent_of(from).digits, extent_of(to).digits);
  if (is_integer(from)) {
    return Tensor::scalar(((std::uint64_t{1} << digits) - 1) << (exponent - digits)).cast(from);
  }
  return Tensor::scalar(std::ldexp(1 - std::ldexp(1.0, -digits), exponent)).cast(from);
}

Tensor least_in_both(DType from, DType to) {
  if (is_unsigned(to)) return Tensor::zeros(from, {});
  const Extent extent = extent_of(to);
  const double fraction = is_integer(to) ? 1 : 1 - std::ldexp(1.0, -extent.digits);
  return Tensor::scalar(-std::ldexp(fraction, extent.exponent)).cast(from);
}

/// The graph does not compute reals ahead of a run, so Range's shape rule cannot see through the
/// casts that make its bounds' types agree.
void size_range_of_casts(Output range) {
  std::array<Tensor, 3> bounds;
  for (int i = 0; i < 3; ++i) {
    const Output bound = range.op().input(i);
    bounds[i] = (bound.op().type() == "Cast" ? bound.op().input(0) : bound).static_value();
    if (!bounds[i] || !is_number(bounds[i].dtype())) return;
    bounds[i] = bounds[i].cast(range.dtype());
  }
  try {
    range.set_shape({range_size(bounds[0], bounds[1], bounds[2])});
  } catch (const Error& error) {
    fail(Code::kBadValue, "{}: {}", detail::describe(range.op().node()), error.what());
  }
}

}  // namespace

Output apply_operator(Operator op, const Input& x, const Input& y) {
  const auto is_tensor = [](const Input& input) {
    return input.kind() == Input::Kind::kOutput || input.kind() == Input::Kind::kSource;
  };
  const bool is_reflected = !is_tensor(x) && is_tensor(y);
  const Input subject = read_if_variable(is_reflected ? y : x);
  const OpScope scope(unnamed_at(x, y), kOperatorNames[static_cast<int>(op)], {x, y});
  if (is_reflected) {
    return build_operator(op, convert(x, subject.dtype(), "x"), subject.output(), scope.name());
  }
  const Output left = convert(subject, {}, "x");
  return build_operator(op, left, convert_preferring(y, left.dtype(), "y"), scope.name());
}

Output operator+(const Input& x, const Input& y) { return apply_operator(Operator::kAdd, x, y); }
Output operator-(const Input& x, const Input& y) { return apply_operator(Operator::kSub, x, y); }
Output operator*(const Input& x, const Input& y) { return apply_operator(Operator::kMul, x, y); }
Output operator/(const Input& x, const Input& y) {
  return apply_operator(Operator::kTrueDiv, x, y);
}
Output operator%(const Input& x, const Input& y) { return apply_operator(Operator::kMod, x, y); }
Output operator-(const Input& x) { return call("Neg", {read_if_variable(x)}, {}, unnamed_at(x)); }

Output operator<(const Input& x, const Input& y) { return compare("Less", x, y); }
Output operator<=(const Input& x, const Input& y) { return compare("LessEqual", x, y); }
Output operator>(const Input& x, const Input& y) { return compare("Greater", x, y); }
Output operator>=(const Input& x, const Input& y) { return compare("GreaterEqual", x, y); }

Output divide(const Input& x, const Input& y, const Name& name) {
  const OpScope scope(name, "truediv", {x, y});
  Output left = y.is_literal() ? convert(x, {}, "x") : convert_preferring(x, y.dtype(), "x");
  Output right = convert_preferring(y, left.dtype(), "y");
  if (is_integer(left.dtype()) && left.dtype() == right.dtype()) {
    const DType wide = size_of(left.dtype()) <= 2 ? float32 : float64;
    left = cast(left, wide);
    right = cast(right, wide);
  }
  return call("RealDiv", {left, right}, {}, scope.name());
}

Output classic_divide(const Input& x, const Input& y, const Name& name) {
  const OpScope scope(name, "div", {x, y});
  const Output left = convert(x, {}, "x");
  const Output right = convert_preferring(y, left.dtype(), "y");
  return call(is_integer(left.dtype()) ? "FloorDiv" : "RealDiv", {left, right}, {}, scope.name());
}

Output abs(const Input& x, const Name& name) {
  if (is_complex(x.dtype())) return complex_part("ComplexAbs", x, name.value_or("Abs"));
  return call("Abs", {x}, {}, name);
}

Output round(const Input& x, const Name& name) {
  const Output value = convert(x, {}, {"x", name.where});
  return is_integer(value.dtype()) ? value : call("Round", {value}, {}, name);
}

Output log_sigmoid(const Input& x, const Name& name) {
  const OpScope scope(name, "LogSigmoid", {x});
  return call("Neg", {call("Softplus", {-convert(x, {}, "x")})}, {}, scope.name());
}

Output logical_xor(const Input& x, const Input& y, const Name& name) {
  const Name unnamed(name.where);
  const Output either = call("LogicalOr", {x, y}, {}, unnamed);
  const Output both = call("LogicalAnd", {x, y}, {}, unnamed);
  return call("LogicalAnd", {either, call("LogicalNot", {both}, {}, unnamed)}, {},
              name.value_or("LogicalXor"));
}

Output complex(const Input& real, const Input& imag, const Name& name) {
  const Output real_part = convert(real, {}, {"real", name.where});
  const Output imag_part = convert_preferring(imag, real_part.dtype(), {"imag", name.where});
  return call("Complex", {real_part, imag_part},
              {{"Tout", real_part.dtype() == float64 ? complex128 : complex64}}, name);
}

Output real(const Input& x, const Name& name) {
  if (is_complex(x.dtype())) return complex_part("Real", x, name);
  const OpScope scope(name, "Real", {x});
  return convert(x);
}

Output imag(const Input& x, const Name& name) {
  if (is_complex(x.dtype())) return complex_part("Imag", x, name);
  const OpScope scope(name, "Imag", {x});
  return zeros_like(x);
}

Output angle(const Input& x, const Name& name) {
  if (is_complex(x.dtype())) return complex_part("Angle", x, name);
  // TensorFlow 1 gives zero for negative numbers too.
  const OpScope scope(name, "Angle", {x});
  return zeros_like(x);
}

Output conj(const Input& x, const Name& name) {
  if (!is_number(x.dtype()) || is_complex(x.dtype())) return call("Conj", {x}, {}, name);
  if (x.kind() == Input::Kind::kOutput) return x.output();
  const OpScope scope(name, "Conj", {x});
  return convert(x, {}, "x");
}

Output cast(const Input& x, DType dtype, const Name& name) {
  if (x.kind() == Input::Kind::kOutput && x.dtype() == dtype && !x.output().is_ref()) {
    return x.output();
  }
  const OpScope scope(name, "Cast", {x});
  const Output value = convert(x, {}, "x");
  return value.dtype() == dtype ? value : call("Cast", {value}, {{"DstT", dtype}}, scope.name());
}

Output saturate_cast(const Input& x, DType dtype, const Name& name) {
  const OpScope scope(name, "saturate_cast", {x});
  Output value = convert(x, {}, "value");
  const DType from = value.dtype();
  const bool is_wider = extent_of(from).exponent > extent_of(dtype).exponent;
  if (!is_unsigned(from) && (is_wider || is_unsigned(dtype))) {
    value = call("Maximum", {value, convert(least_in_both(from, dtype), from, "min")});
  }
  if (is_wider) {
    value = call("Minimum", {value, convert(greatest_in_both(from, dtype), from, "max")});
  }
  return cast(value, dtype, scope.name());
}

Output add_n(const std::vector<Input>& inputs, const Name& name) {
  if (inputs.empty()) fail(Code::kBadValue, "add_n needs at least one tensor");
  std::vector<Input> terms;
  terms.reserve(inputs.size());
  for (const Input& input : inputs) terms.emplace_back(convert(input, {}, name.where));
  if (terms.size() > 1) return call("AddN", {Input(std::move(terms))}, {}, name);
  return name.text.empty() ? terms[0].output() : call("Identity", {terms[0]}, {}, name);
}

Output range(const Input& start, const Input& limit, const Input& delta, std::optional<DType> dtype,
             const Name& name) {
  if (!limit) return range(0, start, delta, dtype, name);
  const OpScope scope(name, "range", {start, limit, delta});
  std::array bounds = {convert(start, dtype, "start"), convert(limit, dtype, "limit"),
                       convert(delta, dtype, "delta")};
  static constexpr std::array kWidening = {int32, int64, float32, float64};
  const auto* widest = kWidening.begin();
  for (const Output& bound : bounds) {
    widest = std::max(widest, std::find(kWidening.begin(), kWidening.end(), bound.dtype()));
  }
  // The op reports any other type.
  if (widest != kWidening.end()) {
    for (Output& bound : bounds) bound = cast(bound, *widest);
  }
  const Output result = call("Range", {bounds[0], bounds[1], bounds[2]}, {}, scope.name());
  if (!result.shape().is_known()) size_range_of_casts(result);
  return result;
}

}  // namespace suiro

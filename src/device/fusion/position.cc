#include "device/fusion/position.h"

#include <algorithm>
#include <utility>

#include "core/fail.h"

namespace suiro::device {
namespace {

std::int64_t most_of(const Position& x) {
  std::int64_t most = x.constant;
  for (const Position::Term& term : x.terms) {
    most += std::max<std::int64_t>(term.factor, 0) * (term.limit - 1);
  }
  return most;
}

/// `high` and `low` such that x is `high * divisor + low`. No factor may be negative.
std::pair<Position, Position> split_at(const Position& x, std::int64_t divisor) {
  Position high{x.constant / divisor};
  Position low{x.constant % divisor};
  for (const Position::Term& term : x.terms) {
    if (term.factor % divisor == 0) {
      high.terms.push_back({term.variable, term.limit, term.factor / divisor});
    } else {
      low.terms.push_back(term);
    }
  }
  return {std::move(high), std::move(low)};
}

Position divided(const Position& x, std::int64_t divisor, Position::Define define) {
  auto [high, low] = split_at(x, divisor);
  if (most_of(low) < divisor) return high;
  // What lies below a factor of the divisor cannot carry past it.
  for (const Position::Term& term : low.terms) {
    if (term.factor == 1 || divisor % term.factor != 0) continue;
    const auto [upper, lower] = split_at(low, term.factor);
    if (most_of(lower) < term.factor)
      return high.add(divided(upper, divisor / term.factor, define), 1);
  }
  const std::string quotient = define(fmt::format("(Unsigned)({}) / {}", low.text(), divisor));
  return high.add(Position::of(quotient, most_of(low) / divisor + 1), 1);
}

Position remainder_of(const Position& x, std::int64_t divisor, Position::Define define) {
  Position low = split_at(x, divisor).second;
  if (most_of(low) < divisor) return low;
  return Position::of(define(fmt::format("(Unsigned)({}) % {}", low.text(), divisor)), divisor);
}

}  // namespace

Position& Position::add(const Position& other, std::int64_t factor) {
  if (factor == 0) return *this;
  constant += other.constant * factor;
  for (const Term& term : other.terms) {
    if (term.limit > 1) terms.push_back({term.variable, term.limit, term.factor * factor});
  }
  return *this;
}

Position Position::through(const Layout& layout, Define define) const {
  const bool runs_backwards =
      std::ranges::any_of(terms, [](const Term& t) { return t.factor < 0; });
  const Position whole = runs_backwards ? of(define(text()), layout.size()) : *this;
  Position result{layout.offset};
  std::int64_t run = 1;
  for (const Layout::Axis& axis : layout.axes) {
    if (axis.stride != 0) {
      const Position steps = divided(whole, run, define);
      const bool is_outermost = &axis == &layout.axes.back();
      result.add(is_outermost ? steps : remainder_of(steps, axis.size, define), axis.stride);
    }
    run *= axis.size;
  }
  return result;
}

std::string Position::text() const {
  std::string text;
  for (const Term& term : terms) {
    text += (text.empty() ? "" : " + ") + term.variable;
    if (term.factor != 1) text += fmt::format(" * {}", term.factor);
  }
  if (text.empty()) return std::to_string(constant);
  return constant == 0 ? text : fmt::format("{} + {}", text, constant);
}

}  // namespace suiro::device

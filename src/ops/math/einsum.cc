// einsum, as a chain of batched matrix products taken from left to right.
#include <algorithm>
#include <string>

#include "core/elements.h"
#include "core/fail.h"
#include "core/shape_math.h"
#include "suiro/array.h"
#include "suiro/linalg.h"
#include "suiro/math.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

using Inputs = std::vector<Input>;

constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr std::string_view kEllipsis = "...";
constexpr std::size_t kAbsent = std::string::npos;

/// A tensor, with a letter for each of its axes.
struct Term {
  Output value;
  std::string indices;
};

/// Those of `indices` that are, or with `wanted` false are not, in `others`.
std::string filter(const std::string& indices, std::string_view others, bool wanted = true) {
  std::string kept = indices;
  std::erase_if(kept, [&](char index) { return (others.find(index) != kAbsent) != wanted; });
  return kept;
}

std::string sorted(std::string indices) {
  std::sort(indices.begin(), indices.end());
  return indices;
}

bool has_repeats(const std::string& indices) {
  const std::string ordered = sorted(indices);
  return std::adjacent_find(ordered.begin(), ordered.end()) != ordered.end();
}

class Equation {
 public:
  Equation(std::string_view given, const Inputs& inputs)
      : text_(filter(std::string(given), " ", false)) {
    const std::size_t arrow = text_.find("->");
    is_explicit = arrow != kAbsent;
    const std::string left = text_.substr(0, arrow) + ",";
    check(static_cast<std::size_t>(std::count(left.begin(), left.end(), ',')) == inputs.size(),
          fmt::format("it is not for {} inputs", inputs.size()));
    std::string all;
    std::size_t start = 0;
    for (const Input& input : inputs) {
      const std::size_t comma = left.find(',', start);
      std::string indices = expand(left.substr(start, comma - start), input.shape());
      all += indices;
      terms.push_back({convert(input), std::move(indices)});
      start = comma + 1;
    }
    if (is_explicit) {
      result = text_.substr(arrow + 2);
      if (const std::size_t at = result.find(kEllipsis); at != kAbsent)
        result.replace(at, kEllipsis.size(), broadcast_);
    } else {
      result = sorted(filter(all, broadcast_, false));
      std::erase_if(result, [&](char index) { return all.find(index) != all.rfind(index); });
      result = broadcast_ + result;
    }
    check(filter(result, all) == result && !has_repeats(result),
          "each index of the result must appear there once, and in some input");
  }

  void check(bool condition, const std::string& problem) const {
    if (!condition)
      fail(Code::kBadValue, "cannot use the einsum equation '{}': {}", text_, problem);
  }

  std::vector<Term> terms;
  std::string result;
  bool is_explicit = false;

 private:
  /// Spells out an ellipsis with the last letters that the equation does not use.
  std::string expand(const std::string& written, const Shape& shape) {
    check(shape.has_rank(), "an input's rank is unknown; use set_shape");
    std::string indices = written;
    const std::size_t rank = shape.rank();
    if (const std::size_t at = indices.find(kEllipsis); at != kAbsent) {
      const std::string unused = filter(std::string(kLetters), text_, false);
      const std::size_t named = indices.size() - kEllipsis.size();
      const std::string letters =
          unused.substr(unused.size() - std::min(unused.size(), rank - std::min(rank, named)));
      if (letters.size() > broadcast_.size()) broadcast_ = letters;
      indices.replace(at, kEllipsis.size(), letters);
    }
    check(indices.find_first_not_of(kLetters) == kAbsent, "indices must be letters");
    check(indices.size() == rank,
          fmt::format("'{}' does not fit an input of shape {}", written, shape));
    return indices;
  }

  std::string text_;
  std::string broadcast_;
};

Output arrange(const Term& term, const std::string& order) {
  std::vector<int> axes;
  for (const char index : order) axes.push_back(static_cast<int>(term.indices.find(index)));
  return transpose(term.value, axes);
}

/// Numbers where they are known, and otherwise scalar tensors.
Inputs sizes_of(Output x) {
  const Output dynamic = x.shape().is_known() ? Output() : shape(x);
  Inputs sizes;
  for (const std::int64_t size : x.shape()) {
    sizes.push_back(size != kUnknown ? Input(size)
                                     : Input(subscript(dynamic, {static_cast<int>(sizes.size())})));
  }
  return sizes;
}

Input product_of(std::span<const Input> sizes) {
  Input product = 1;
  for (const Input& size : sizes) {
    product = product.is_literal() && size.is_literal()
                  ? Input(multiply_dims(integer_at(product.static_value()),
                                        integer_at(size.static_value())))
                  : Input(product * size);
  }
  return product;
}

Output reshape_if_changed(Output x, const Inputs& sizes) {
  const auto same = [](const Input& size, std::int64_t own) {
    return size.is_literal() && integer_at(size.static_value()) == own;
  };
  return std::equal(sizes.begin(), sizes.end(), x.shape().begin(), x.shape().end(), same)
             ? x
             : reshape(x, sizes);
}

/// Keeps `batch` axes, and makes one of the next `rows` and one of the rest.
Output as_matrices(Output x, const Inputs& sizes, std::size_t batch, std::size_t rows) {
  const std::span<const Input> all(sizes);
  Inputs merged = sizes;
  merged.resize(batch);
  merged.push_back(product_of(all.subspan(batch, rows)));
  merged.push_back(product_of(all.subspan(batch + rows)));
  return reshape_if_changed(x, merged);
}

/// Multiplies two terms, and sums over the indices that they share and nothing later needs.
Term contract(const Term& a, const Term& b, const std::string& needed) {
  const std::string shared = sorted(filter(a.indices, b.indices));
  const std::string batch = filter(shared, needed);
  const std::string summed = filter(shared, needed, false);
  const std::string rows = sorted(filter(a.indices, shared, false));
  const std::string columns = sorted(filter(b.indices, shared, false));
  for (const char index : summed) {
    const auto size_in = [&](const Term& t) {
      return t.value.shape()[static_cast<int>(t.indices.find(index))];
    };
    if (!dims_compatible(size_in(a), size_in(b))) {
      fail(Code::kBadValue, "einsum's index '{}' has size {} in one operand and {} in another",
           index, size_in(a), size_in(b));
    }
  }
  Output left = arrange(a, batch + rows + summed);
  Output right = arrange(b, batch + summed + columns);
  if (summed.empty()) {
    for (std::size_t i = 0; i < columns.size(); ++i) left = call("ExpandDims", {left, -1});
    for (std::size_t i = 0; i < rows.size(); ++i)
      right = call("ExpandDims", {right, static_cast<int>(batch.size())});
    return {call("Mul", {left, right}), batch + rows + columns};
  }
  Inputs sizes = sizes_of(left);
  left = as_matrices(left, sizes, batch.size(), rows.size());
  const Inputs right_sizes = sizes_of(right);
  right = as_matrices(right, right_sizes, batch.size(), summed.size());
  const Output product = matmul(left, right);
  sizes.resize(batch.size() + rows.size());
  for (int axis = 0; axis < static_cast<int>(batch.size()); ++axis) {
    if (left.shape()[axis] == 1) sizes[axis] = right_sizes[axis];
  }
  const auto trailing = std::span(right_sizes).last(columns.size());
  sizes.insert(sizes.end(), trailing.begin(), trailing.end());
  return {reshape_if_changed(product, sizes), batch + rows + columns};
}

}  // namespace

Output einsum(std::string_view equation, const std::vector<Input>& inputs, const Name& name) {
  const OpScope scope(name, "einsum", inputs);
  const Equation parsed(equation, inputs);
  const std::vector<Term>& terms = parsed.terms;
  Term product = terms[0];
  if (terms.size() == 1 && !parsed.is_explicit && product.indices.size() == 2 &&
      has_repeats(product.indices)) {
    const OpScope trace({}, "Trace", {product.value});
    return reduce_sum(call("MatrixDiagPart", {product.value}), Inputs{-1}, false, trace.name());
  }
  for (const Term& term : terms)
    parsed.check(!has_repeats(term.indices), "an input repeats an index");

  for (std::size_t i = 1; i < terms.size(); ++i) {
    std::string needed = parsed.result;
    for (std::size_t later = i + 1; later < terms.size(); ++later) needed += terms[later].indices;
    product = contract(product, terms[i], needed);
  }
  std::vector<int> unwanted;
  for (const char index : filter(product.indices, parsed.result, false)) {
    unwanted.push_back(static_cast<int>(product.indices.find(index)));
  }
  if (!unwanted.empty())
    product = {reduce_sum(product.value, unwanted), filter(product.indices, parsed.result)};
  return arrange(product, parsed.result);
}

}  // namespace suiro

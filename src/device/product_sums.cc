#include "device/product_sums.h"

#include <algorithm>

namespace suiro::device {
namespace {

/// Fewer are not worth stacking.
constexpr std::size_t kLeastProducts = 3;

}  // namespace

std::optional<std::int64_t> ProductSums::rows_of(const Array& x) const {
  const Node& node = x.node();
  if (const auto sum = sums_.find(x.id); sum != sums_.end()) return sum->second.rows;
  if ((node.kind == NodeKind::kLiteral || node.kind == NodeKind::kScalar) && node.bits == 0)
    return 0;
  if (node.kind != NodeKind::kProduct) return std::nullopt;
  const Product& p = x.owner->products[node.call].product;
  const bool is_shallow = p.depth * (p.rows + p.columns) <= 2 * node.size;
  const bool stacks =
      p.batch == 1 && p.a.is_transposed && !p.b.is_transposed && p.operands != Operands::kBfloat16;
  return is_shallow && stacks ? std::optional(p.rows) : std::nullopt;
}

std::optional<Array> ProductSums::add(const Array& a, const Array& b) {
  const std::optional<std::int64_t> first = rows_of(a);
  const std::optional<std::int64_t> second = rows_of(b);
  if (!first || !second || a.shape != b.shape ||
      (*first == 0 ? *second == 0 : *second != 0 && first != second)) {
    return std::nullopt;
  }
  // A sum that is added to itself again and again would have too many terms to list.
  if (sums_.contains(a.id) && sums_.contains(b.id)) return std::nullopt;
  const Array sum = a + b;
  sums_.try_emplace(sum.id, Sum{a.id, b.id, std::max(*first, *second)});
  return sum;
}

Array ProductSums::settled(const Array& x, Multiply multiply) {
  const auto found = sums_.find(x.id);
  if (found == sums_.end()) return x;
  Computation& owner = *x.owner;
  NodeId& result = found->second.as_one_product;
  if (result != kNone) return {&owner, result, x.shape};

  std::vector<Array> lefts;
  std::vector<Array> rights;
  std::int64_t depth = 0;
  for (std::vector<NodeId> pending = {x.id}; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (const auto sum = sums_.find(id); sum != sums_.end()) {
      pending.insert(pending.end(), {sum->second.right, sum->second.left});
    } else if (const Node& term = owner[id]; term.kind == NodeKind::kProduct) {
      lefts.push_back({&owner, term.operands[0], {owner[term.operands[0]].size}});
      rights.push_back({&owner, term.operands[1], {owner[term.operands[1]].size}});
      depth += owner.products[term.call].product.depth;
    }
  }
  // A running sum that is read at every step would be multiplied out again each time.
  const bool continues_one_read = std::ranges::any_of(
      std::array{found->second.left, found->second.right},
      [&](NodeId id) { return sums_.contains(id) && sums_.at(id).as_one_product != kNone; });
  result = x.id;
  if (lefts.size() >= kLeastProducts && !continues_one_read) {
    const std::int64_t rows = found->second.rows;
    result =
        multiply(join(lefts, 1, {1, depth, rows}), join(rights, 1, {1, depth, x.size() / rows})).id;
  }
  return {&owner, result, x.shape};
}

}  // namespace suiro::device

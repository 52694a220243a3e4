#include "device/fusion/array.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "core/fail.h"
#include "core/memory.h"
#include "core/shape_math.h"
#include "device/fusion/expressions.h"
#include "device/fusion/threads.h"
#include "ops/integer_input.h"

namespace suiro::device {
namespace {

Array make(Computation& owner, Node node, Shape shape) {
  return {&owner, owner.add(std::move(node)), std::move(shape)};
}

std::uint64_t bits_of(const Tensor& value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, value.raw(), size_of(value.dtype()));
  return bits;
}

bool is_uniform(const Node& node) {
  return node.kind == NodeKind::kLiteral || node.kind == NodeKind::kScalar;
}

std::int64_t bytes_of(DType dtype, std::int64_t size) {
  return checked_product(size, static_cast<std::int64_t>(size_of(dtype)));
}

/// A run of a join that lies within one of its parts is read from that part.
std::optional<Array> part_of_join(const Array& x, const Layout& layout, const Shape& shape) {
  for (const NodeId id : x.node().operands) {
    const Node& part = (*x.owner)[id];
    const std::int64_t first = layout.offset - part.layout.offset;
    if (part.layout.is_contiguous() && first >= 0 && first + shape.size() <= part.size) {
      return view({x.owner, part.operands[0], {part.size}}, {first, layout.axes}, shape);
    }
  }
  return std::nullopt;
}

Array add_gather(const Array& x, const Array& positions, const Array* otherwise, bool is_light) {
  Node node{NodeKind::kGather, x.dtype(), positions.size(), {x.id, positions.id}};
  if (otherwise != nullptr) {
    const Array spread = broadcast(*otherwise, positions.shape);
    if (x.size() == 0) return spread;
    node.operands.push_back(spread.id);
  }
  node.is_light = is_light;
  return make(*x.owner, std::move(node), positions.shape);
}

/// A length for the pieces of an axis that is too long, and a divisor of it if one is near.
std::int64_t piece_length(const Domain& whole) {
  const auto fits = [&](std::int64_t piece) {
    return piece <= longest_reduction({whole.outer * (whole.length / piece), piece, whole.inner});
  };
  std::int64_t wanted = longest_reduction(whole) / 2;
  while (!fits(wanted)) wanted /= 2;
  for (std::int64_t piece = wanted; piece >= wanted / 4; --piece) {
    if (whole.length % piece == 0) return piece;
  }
  return wanted;
}

}  // namespace

Array Array::as(Shape other) const {
  if (other.size() != size()) fail(Code::kInternal, "its GPU form takes {} for {}", shape, other);
  return {owner, id, std::move(other)};
}

Array Operand::beside(const Operand& other) const {
  if (!number_) return array_;
  return literal(*other.array_.owner, number_.cast(other.array_.dtype()));
}

bool is_supported(DType dtype) {
  return is_floating(dtype) || dtype == DType::kBool || (is_integer(dtype) && dtype != uint64);
}

DType position_dtype(std::int64_t size) { return size < kMaxNarrowSize ? int32 : int64; }

Array load(Computation& owner, BufferId buffer, DType dtype, const Shape& shape) {
  return make(owner,
              {.kind = NodeKind::kLoad, .dtype = dtype, .size = shape.size(), .buffer = buffer},
              shape);
}

Array literal(Computation& owner, const Tensor& value) {
  return make(
      owner,
      {.kind = NodeKind::kLiteral, .dtype = value.dtype(), .size = 1, .bits = bits_of(value)}, {});
}

Array scalar(Computation& owner, const Tensor& value) {
  return make(
      owner, {.kind = NodeKind::kScalar, .dtype = value.dtype(), .size = 1, .bits = bits_of(value)},
      {});
}

Array full(const Array& like, double value) {
  return broadcast(Operand(value).beside(like), like.shape);
}

Array coordinate(Computation& owner, const Shape& shape, int axis, DType dtype) {
  Shape along = {shape[axis]};
  for (int inner = axis + 1; inner < shape.rank(); ++inner) along.push_back(1);
  return make(owner, {NodeKind::kIota, dtype, shape[axis]}, along);
}

Array view(const Array& x, const Layout& layout, const Shape& shape) {
  const std::int64_t size = shape.size();
  if (size == 0 || is_uniform(x.node())) {
    Node node = is_uniform(x.node()) ? x.node() : Node{NodeKind::kLiteral, x.dtype()};
    node.size = size;
    return make(*x.owner, std::move(node), shape);
  }
  if (layout.is_contiguous() && size == x.size()) return x.as(shape);
  if (x.node().kind == NodeKind::kView && x.node().layout.is_contiguous()) {
    const NodeId source = x.node().operands[0];
    return view({x.owner, source, {(*x.owner)[source].size}},
                {x.node().layout.offset + layout.offset, layout.axes}, shape);
  }
  if (x.node().kind == NodeKind::kJoin && layout.is_contiguous()) {
    if (const std::optional<Array> part = part_of_join(x, layout, shape)) return *part;
  }
  return make(*x.owner,
              {.kind = NodeKind::kView,
               .dtype = x.dtype(),
               .size = size,
               .operands = {x.id},
               .layout = layout},
              shape);
}

Array broadcast(const Array& x, const Shape& shape) {
  Layout layout;
  std::int64_t stride = 1;
  for (int axis = -1; axis >= -shape.rank(); --axis) {
    const std::int64_t size = axis >= -x.rank() ? x.dim(axis) : 1;
    layout.wrap(shape.dim(axis), size == 1 ? 0 : stride);
    stride *= size;
  }
  return view(x, layout, shape);
}

Array permute(const Array& x, std::span<const int> order) {
  Layout layout;
  Shape shape;
  for (const int axis : order) shape.push_back(x.shape[axis]);
  for (int axis = x.rank() - 1; axis >= 0; --axis) {
    layout.wrap(shape[axis], size_from(x.shape, order[axis] + 1));
  }
  return view(x, layout, shape);
}

Array slice(const Array& x, int axis, std::int64_t first, std::int64_t count, std::int64_t step) {
  const Domain along = domain_along(x.shape, axis);
  Layout layout{first * along.inner};
  layout.wrap(along.inner, 1).wrap(count, step * along.inner);
  layout.wrap(along.outer, along.length * along.inner);
  Shape shape = x.shape;
  shape[axis] = count;
  return view(x, layout, shape);
}

Layout block_layout(const Shape& whole, const Shape& block, std::span<const std::int64_t> corner) {
  Layout layout;
  for (int axis = whole.rank() - 1; axis >= 0; --axis) {
    layout.offset += corner[axis] * size_from(whole, axis + 1);
    layout.wrap(block[axis], size_from(whole, axis + 1));
  }
  return layout;
}

Array embed(const Array& x, Layout layout, const Shape& shape, const Operand& otherwise) {
  const Array filler = otherwise.beside(x);
  if (x.size() == 0) return broadcast(filler, shape);
  // An axis that runs backwards is turned round in x instead.
  Layout forwards;
  std::int64_t run = 1;
  for (Layout::Axis& axis : layout.axes) {
    if (axis.stride < 0) {
      layout.offset += (axis.size - 1) * axis.stride;
      forwards.offset += (axis.size - 1) * run;
    }
    forwards.wrap(axis.size, axis.stride < 0 ? -run : run);
    axis.stride = std::abs(axis.stride);
    run *= axis.size;
  }
  const Array source = view(x, forwards, x.shape);
  if (x.size() == shape.size()) return source.as(shape);

  const DType dtype = position_dtype(shape.size());
  Array rest = coordinate(*x.owner, {shape.size()}, 0, dtype) -
               scalar(*x.owner, Tensor::scalar(layout.offset).cast(dtype));
  Array is_inside = rest >= 0;
  Array position = Operand(0).beside(rest);
  for (auto axis = layout.axes.rbegin(); axis != layout.axes.rend(); ++axis) {
    const Array step = rest / axis->stride;
    is_inside = is_inside & (step < axis->size);
    position = position * axis->size + step;
    rest = rest % axis->stride;
  }
  return add_gather(source, choose(is_inside & equals(rest, 0), position, -1).as(shape), &filler,
                    true);
}

Array join(std::span<const Array> parts, std::int64_t rows, const Shape& shape) {
  for (const Array& part : parts) {
    if (part.size() == shape.size()) return part.as(shape);
  }
  Computation& owner = *parts[0].owner;
  const DType dtype = parts[0].dtype();
  std::vector<NodeId> ids(parts.size());
  std::ranges::transform(parts, ids.begin(), &Array::id);
  const auto [known, is_new] = owner.joins.try_emplace({std::move(ids), rows});
  if (!is_new) return {&owner, known->second, shape};
  Node whole{NodeKind::kJoin, dtype, shape.size()};
  whole.buffer = owner.add_buffer(Buffer::Kind::kScratch, bytes_of(dtype, whole.size));
  std::int64_t column = 0;
  for (const Array& part : parts) {
    if (part.size() == 0) continue;
    Node stored{NodeKind::kStore, dtype, part.size(), {part.id}};
    stored.buffer = whole.buffer;
    stored.layout = Layout{column}.wrap(part.size() / rows, 1).wrap(rows, whole.size / rows);
    column += part.size() / rows;
    whole.operands.push_back(owner.add(std::move(stored)));
  }
  known->second = owner.add(std::move(whole));
  return {&owner, known->second, shape};
}

Array gather(const Array& x, const Array& positions) {
  if (x.size() == 0) return broadcast(Operand(0).beside(x), positions.shape);
  return add_gather(x, positions, nullptr, false);
}

Array gather(const Array& x, const Array& positions, const Operand& otherwise) {
  const Array filler = otherwise.beside(x);
  return add_gather(x, positions, &filler, false);
}

Array map(std::string_view expression, DType dtype, std::span<const Array> operands,
          bool is_light) {
  Shape shape;
  for (const Array& operand : operands) shape = broadcast_shapes(shape, operand.shape);
  Node node{NodeKind::kMap, dtype, shape.size(), {}, expression};
  for (const Array& operand : operands) node.operands.push_back(broadcast(operand, shape).id);
  node.is_light = is_light;
  return make(*operands[0].owner, std::move(node), shape);
}

Array apply(Elementwise function, const Array& x) {
  return map(expression_of(function, x.dtype()),
             kernels::gives_bool(function) ? DType::kBool : x.dtype(), {x}, is_light(function));
}

Array apply(Elementwise function, const Operand& x, const Operand& y) {
  const Array first = x.beside(y);
  const Array second = y.beside(x);
  if (first.dtype() != second.dtype()) {
    fail(Code::kInternal, "its GPU form mixes {} and {}", first.dtype(), second.dtype());
  }
  return map(expression_of(function, first.dtype()),
             kernels::gives_bool(function) ? DType::kBool : first.dtype(), {first, second},
             is_light(function));
}

Array convert(const Array& x, DType dtype) {
  if (x.dtype() == dtype) return x;
  if (x.dtype() == float16) return convert(map("from_half($0)", float32, {x}, true), dtype);
  if (dtype == float16) return map("to_half($0)", float16, {convert(x, float32)});
  const bool may_not_fit = is_floating(x.dtype()) && is_integer(dtype);
  return map(may_not_fit ? "to_integer<$T>($0)" : "($T)$0", dtype, {x},
             size_of(dtype) >= size_of(x.dtype()));
}

Array choose(const Array& condition, const Operand& x, const Operand& y) {
  const Array first = x.beside(y);
  return map("$0 ? $1 : $2", first.dtype(), {condition, first, y.beside(x)});
}

Tensor fold_identity(Elementwise fold, DType dtype) {
  if (fold == Elementwise::kAdd || fold == Elementwise::kMul) {
    return Tensor::scalar(fold == Elementwise::kMul).cast(dtype);
  }
  const bool is_least = fold == Elementwise::kMaximum;
  if (is_floating(dtype)) {
    return Tensor::scalar((is_least ? -1 : 1) * std::numeric_limits<double>::infinity())
        .cast(dtype);
  }
  const std::uint64_t most =
      ~std::uint64_t{0} >> (64 - 8 * size_of(dtype) + (is_unsigned(dtype) ? 0 : 1));
  return Tensor::scalar(is_least ? ~most : most).cast(dtype);
}

Domain domain_along(const Shape& shape, int axis) {
  return {size_between(shape, 0, axis), shape[axis], size_from(shape, axis + 1)};
}

Array reduce(Elementwise fold, const Array& x, Domain domain) {
  const Shape shape = {domain.outer, 1, domain.inner};
  if (domain.length == 1) return x.as(shape);
  const Tensor start = fold_identity(fold, x.dtype());
  if (x.size() == 0) return broadcast(literal(*x.owner, start), shape);
  // A long axis is cut into pieces, for the sake of both parallelism and accuracy.
  if (domain.length > longest_reduction(domain)) {
    const std::int64_t piece = piece_length(domain);
    const std::int64_t pieces = (domain.length + piece - 1) / piece;
    const std::int64_t padded_run = pieces * piece * domain.inner;
    const Array padded =
        embed(x, Layout().wrap(domain.length * domain.inner, 1).wrap(domain.outer, padded_run),
              {domain.outer, padded_run}, literal(*x.owner, start));
    const Array partial = reduce(fold, padded, Domain{domain.outer * pieces, piece, domain.inner});
    return reduce(fold, partial, Domain{domain.outer, pieces, domain.inner});
  }
  Node node{NodeKind::kReduce, x.dtype(), domain.rows(), {x.id}, expression_of(fold, x.dtype())};
  node.bits = bits_of(start);
  node.domain = domain;
  return make(*x.owner, std::move(node), shape);
}

Array reduce(Elementwise fold, const Array& x, int axis) {
  axis = normalize_axis(axis, x.rank());
  Shape shape = x.shape;
  shape[axis] = 1;
  return reduce(fold, x, domain_along(x.shape, axis)).as(shape);
}

Array reduce_to(Elementwise fold, Array x, const Shape& shape) {
  for (int last = x.rank(); last > 0;) {
    int first = last;
    while (first > 0 && shape[first - 1] == 1) --first;
    Shape reduced = x.shape;
    for (int axis = first; axis < last; ++axis) reduced[axis] = 1;
    const Domain domain{size_between(x.shape, 0, first), size_between(x.shape, first, last),
                        size_from(x.shape, last)};
    x = reduce(fold, x, domain).as(reduced);
    last = first - 1;
  }
  return x;
}

Array scatter(const Array& base, const Array& rows, const Array& updates,
              std::optional<Elementwise> fold, BufferId variable) {
  if (updates.size() == 0 || base.size() == 0) return base;
  Node node{NodeKind::kScatter, base.dtype(), base.size(), {base.id, rows.id, updates.id}};
  node.expression = fold ? expression_of(*fold, base.dtype()) : "$1";
  node.domain = {1, rows.size(), updates.size() / rows.size()};
  node.buffer = variable;
  return make(*base.owner, std::move(node), base.shape);
}

void store(const Array& x, BufferId buffer) {
  if (x.size() == 0) return;
  Node node{NodeKind::kStore, x.dtype(), x.size(), {x.id}};
  node.layout.wrap(x.size(), 1);
  node.buffer = buffer;
  x.owner->add(std::move(node));
}

}  // namespace suiro::device

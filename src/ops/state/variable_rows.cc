// Reading and writing some rows of a variable.
#include <optional>

#include "graph/node.h"
#include "kernels/update.h"
#include "ops/array/movement.h"
#include "ops/op.h"
#include "ops/state/variable_cell.h"
#include "ops/state/variable_update.h"
#include "suiro/array.h"

namespace suiro {
namespace {

using kernels::UpdateRule;

void check_row_shapes(const Shape& variable, const Shape& indices, const Shape& updates) {
  require_min_rank(variable, 1, "the variable");
  if (!variable.has_rank() || updates.rank() == 0) return;
  const Shape wanted = indices.concat(variable.slice(1, variable.rank()));
  require(wanted.is_compatible_with(updates),
          "updates has shape {}, but indices of shape {} into a variable of shape {} need a scalar "
          "or shape {}",
          updates, indices, variable, wanted);
}

// A vector of indices is taken for a column of them.
int coordinate_axis(const Shape& indices) { return std::max(indices.rank() - 1, 1); }
std::int64_t coordinate_count(const Shape& indices) {
  return indices.rank() == 1 ? 1 : indices.dim(-1);
}

void check_coordinate_shapes(const Shape& variable, const Shape& indices, const Shape& updates) {
  require_min_rank(variable, 1, "the variable");
  require_min_rank(indices, 1, "indices");
  const std::int64_t depth = coordinate_count(indices);
  if (!variable.has_rank() || depth == kUnknown) return;
  require(depth <= variable.rank(),
          "indices of shape {} hold {} coordinates each, too many for a variable of shape {}",
          indices, depth, variable);
  const Shape wanted = indices.slice(0, coordinate_axis(indices))
                           .concat(variable.slice(static_cast<int>(depth), variable.rank()));
  require(wanted.is_compatible_with(updates),
          "updates has shape {}, but indices of shape {} into a variable of shape {} need shape {}",
          updates, indices, variable, wanted);
}

void check_shapes(const VariableScatter& scatter, const Shape& variable, const Shape& indices,
                  const Shape& updates) {
  // Empty lists say nothing of the shape of their items.
  if (indices == Shape{0} && updates == Shape{0}) return;
  (scatter.by_coordinates ? check_coordinate_shapes : check_row_shapes)(variable, indices, updates);
}

void scatter_shape(ShapeContext& c) {
  check_shapes(*c.op().trait<VariableScatter>(), c.held_shape(0), c.input(1), c.input(2));
  set_reference_shape(c, c.held_shape(0));
}

void check_divisors(const Tensor& divisors) {
  if (!is_integer(divisors.dtype())) return;
  for (std::int64_t i = 0; i < divisors.size(); ++i) {
    require(integer_at(divisors, i) != 0, "integer division by zero: updates[{}] is 0", i);
  }
}

void write_rows(const VariableScatter& scatter, std::span<const std::int64_t> rows,
                std::int64_t row_size, const Tensor& updates, Tensor& target) {
  const bool is_scalar = updates.rank() == 0;
  Tensor operand = is_scalar ? Tensor(updates.dtype(), {row_size}) : updates;
  if (is_scalar) fill_with(updates, operand);
  const std::int64_t stride = is_scalar ? 0 : row_size;
  if (!scatter.rule) {
    for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
      copy_elements(operand, i * stride, target, rows[i] * row_size, row_size);
    }
    return;
  }
  if (scatter.rule == UpdateRule::kDiv) check_divisors(updates);
  kernels::update_rows({*scatter.rule, target.dtype(), {target.raw()}, operand.raw()}, rows,
                       row_size, stride);
}

// Every index is checked before any row is written, so a bad one leaves the variable as it was.
void scatter_kernel(KernelContext& c) {
  const VariableScatter& scatter = *c.op().trait<VariableScatter>();
  const Tensor& indices = c.input(1);
  const Tensor& updates = c.input(2);
  VariableUpdate variables(c.inputs().first(1), updates.dtype());
  Tensor& target = variables[0];
  check_shapes(scatter, target.shape(), indices.shape(), updates.shape());
  forward_reference(c);
  if (indices.size() == 0 && (updates.size() == 0 || !scatter.by_coordinates)) return;

  if (scatter.by_coordinates) {
    const Tensor places = indices.rank() == 1 ? indices.reshaped({indices.size(), 1}) : indices;
    const IntegerArray rows(size_between(places.shape(), 0, places.rank() - 1));
    flatten_coordinates(places, target.shape(), rows);
    const auto depth = static_cast<int>(places.dim(-1));
    write_rows(scatter, rows.span(), size_from(target.shape(), depth), updates, target);
  } else {
    const RowNumbers rows(indices, target.dim(0));
    write_rows(scatter, rows.span(), size_from(target.shape(), 1), updates, target);
  }
}

void gather_shape(ShapeContext& c) {
  if (c.attr<std::int64_t>("batch_dims") != 0) {
    fail(Code::kNotSupported, "batch_dims is not supported here; gather from the variable's value");
  }
  c.set_output(gathered_shape(c.held_shape(0), c.input(1)));
}

void gather_kernel(KernelContext& c) {
  const Tensor table = VariableCell::of(c.input(0)).read();
  const Tensor& indices = c.input(1);
  require(table.dtype() == c.output_dtype(), "the variable is {}, not {}", table.dtype(),
          c.output_dtype());
  Tensor& result = c.allocate(0, gathered_shape(table.shape(), indices.shape()));
  gather_rows(table, 0, RowNumbers(indices, table.dim(0)).span(), result);
}

void gather_gradient(GradientContext& g) {
  const Shape& held = detail::info_of(g.input(0)).held_shape;
  const Output whole = held.is_known() ? constant(held) : call("VariableShape", {g.input(0)});
  if (g.input(1).shape().rank() == 1) return g.set(0, IndexedSlices{g.grad(), g.input(1), whole});
  const Output indices = reshape(g.input(1), {-1});
  const Output rows = concat({shape(indices), subscript(whole, {Subscript::range(1)})}, 0);
  g.set(0, IndexedSlices{reshape(g.grad(), rows), indices, whole});
}

void add_scatter(Registry& ops, const std::string& verb, VariableScatter scatter,
                 std::string_view types) {
  const auto add = [&](const std::string& type, const std::string& signature) {
    ops.add(type, signature)
        .with_effect(Effect::kWrites)
        .with_trait(scatter)
        .shape(scatter_shape)
        .kernel(scatter_kernel)
        .no_gradient();
  };
  const std::string type = (scatter.by_coordinates ? "ScatterNd" : "Scatter") + verb;
  add(type, fmt::format("(ref: ref T, indices: Tindices, updates: T; T: {}, Tindices: index,"
                        " use_locking: bool = {}) -> output_ref: ref T",
                        types, !scatter.rule));
  add("Resource" + type,
      scatter.by_coordinates
          ? fmt::format("(ref: resource, indices: Tindices, updates: T; T: {}, Tindices: index,"
                        " use_locking: bool = true)",
                        types)
          : fmt::format("(resource: resource, indices: Tindices, updates: dtype; dtype: {},"
                        " Tindices: index)",
                        types));
}

}  // namespace

void register_variable_row_ops(Registry& ops) {
  ops.add(
         "ResourceGather(resource: resource, indices: Tindices; batch_dims: int = 0,"
         " validate_indices: bool = true, dtype: type, Tindices: index) -> output: dtype")
      .with_effect(Effect::kReads)
      .shape(gather_shape)
      .kernel(gather_kernel)
      .gradient(gather_gradient);

  for (const bool by_coordinates : {false, true}) {
    add_scatter(ops, "Update", {std::nullopt, by_coordinates}, "type");
    add_scatter(ops, "Add", {UpdateRule::kAdd, by_coordinates}, "number");
    add_scatter(ops, "Sub", {UpdateRule::kSub, by_coordinates}, "number");
  }
  add_scatter(ops, "Mul", {UpdateRule::kMul}, "number");
  add_scatter(ops, "Div", {UpdateRule::kDiv}, "number");
  add_scatter(ops, "Min", {UpdateRule::kMin}, "real");
  add_scatter(ops, "Max", {UpdateRule::kMax}, "real");
}

}  // namespace suiro

#include "ops/math/accumulation.h"

#include <algorithm>
#include <vector>

#include "core/compact.h"
#include "core/dispatch.h"
#include "core/fail.h"
#include "core/parallel.h"
#include "core/shape_math.h"
#include "kernels/broadcast.h"

namespace suiro {
namespace {

// Deeper products are no faster, and their operands would leave the cache.
constexpr std::int64_t kStackedRows = 256;

/// The operands of products that have yet to be added. It changes only while one value holds it.
struct WaitingProducts final : Resource {
  std::vector<Tensor> lefts;
  std::vector<Tensor> rights;
  std::int64_t rows = 0;
};

Tensor no_waiting_products() { return make_handle(std::make_shared<WaitingProducts>()); }

WaitingProducts& waiting_products(const Tensor& handle) {
  return *static_cast<WaitingProducts*>(resource_of(handle));
}

Tensor stacked_rows(const std::vector<Tensor>& matrices, std::int64_t rows) {
  if (matrices.size() == 1) return matrices[0];
  Tensor all(matrices[0].dtype(), {rows, matrices[0].dim(1)});
  std::vector<std::int64_t> starts = {0};
  for (const Tensor& matrix : matrices) starts.push_back(starts.back() + matrix.size());
  const double nanos = 0.15 * static_cast<double>(matrices[0].size());
  parallel_for(std::ssize(matrices), nanos, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      copy_elements(matrices[i], 0, all, starts[i], matrices[i].size());
    }
  });
  return all;
}

void add_waiting_products(KernelContext& c, const WaitingProducts& waiting) {
  if (waiting.lefts.empty()) return c.set_output(0, c.input(c.num_inputs() - 1));
  const Tensor a = stacked_rows(waiting.lefts, waiting.rows);
  const Tensor b = stacked_rows(waiting.rights, waiting.rows);
  add_product(c, {a.dim(1), b.dim(1), waiting.rows, true, false}, a, b);
}

void stack_product_shape(ShapeContext& c) {
  const Shape a = with_rank(c.input(0), 2, "a");
  const Shape b = with_rank(c.input(1), 2, "b");
  require(dims_compatible(a[0], b[0]), "cannot multiply {} transposed by {}", a, b);
  set_sum_shape(c, {a[1], b[1]});
  c.set_output(1, {});
}

void stack_product_kernel(KernelContext& c) {
  const std::int64_t rows = c.input(0).dim(0);
  const Tensor handle =
      c.can_reuse(2) ? c.input(2)
                     : make_handle(std::make_shared<WaitingProducts>(waiting_products(c.input(2))));
  WaitingProducts& waiting = waiting_products(handle);
  if (rows > 0) {
    waiting.lefts.push_back(compact(c.input(0)));
    waiting.rights.push_back(compact(c.input(1)));
    waiting.rows += rows;
  }
  if (waiting.rows + rows > kStackedRows) {
    add_waiting_products(c, waiting);
    waiting.lefts.clear();
    waiting.rights.clear();
    waiting.rows = 0;
  } else {
    c.set_output(0, c.input(3));
  }
  c.set_output(1, handle);
}

}  // namespace

StacksTerms stacking_of_products() {
  static const auto* const add = new OpDef{.type = "MatMulStack",
                                           .shape_rule = stack_product_shape,
                                           .kernel_function = stack_product_kernel};
  static const auto* const finish = new OpDef{
      .type = "MatMulStackSum",
      .shape_rule = [](ShapeContext& c) { c.set_output(c.input(1)); },
      .kernel_function =
          [](KernelContext& c) { add_waiting_products(c, waiting_products(c.input(0))); }};
  const auto applies = [](const Attrs& attrs) {
    return attrs.get<bool>("transpose_a") && !attrs.get<bool>("transpose_b");
  };
  return {applies, no_waiting_products, add, finish};
}

void add_product(KernelContext& c, const kernels::GemmShape& shape, const Tensor& a,
                 const Tensor& b) {
  const int sum = c.num_inputs() - 1;
  dispatch<float, double>(c.output_dtype(), [&]<class T>() {
    if (c.can_reuse(sum) && kernels::allows_adding<T>(shape)) {
      return kernels::gemm_adding(shape, a.data<T>(), b.data<T>(), continue_sum(c).data<T>());
    }
    Tensor& product = c.allocate();
    kernels::gemm(shape, a.data<T>(), b.data<T>(), product.data<T>());
    kernels::apply_elementwise(kernels::Elementwise::kAdd, c.input(sum), product, product);
  });
}

void set_sum_shape(ShapeContext& c, const Shape& term) {
  const Shape& sum = c.input(c.num_inputs() - 1);
  require(sum.is_compatible_with(term), "cannot add terms of shapes {} and {}; all must be equal",
          sum, term);
  c.set_output(merge_shapes(sum, term));
}

Tensor& continue_sum(KernelContext& c) {
  const int last = c.num_inputs() - 1;
  const Tensor& before = c.input(last);
  const bool is_operand =
      std::any_of(c.inputs().begin(), c.inputs().end() - 1,
                  [&](const Tensor* input) { return input->raw() == before.raw(); });
  Tensor& sum = is_operand ? c.allocate() : c.allocate_reusing(0, {last});
  if (sum.raw() != before.raw()) copy_elements(before, 0, sum, 0, sum.size());
  return sum;
}

}  // namespace suiro

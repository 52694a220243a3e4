// Softmax and its cross-entropies.
#include "kernels/softmax.h"

#include "kernels/broadcast.h"
#include "kernels/workspace.h"
#include "ops/math/unbroadcast.h"
#include "ops/op.h"
#include "ops/widening.h"
#include "suiro/math.h"

namespace suiro {
namespace {

using std::int64_t;

void softmax_shape(ShapeContext& c) {
  require_min_rank(c.input(0), 1, "logits");
  c.set_output(c.input(0));
}

template <bool kGivesLogarithms>
void softmax_kernel(KernelContext& c) {
  const int64_t classes = c.input(0).dim(-1);
  const int64_t rows = c.input(0).size() / classes;
  compute_in_floats(c, [&]<class T>(Operands<T>& io) {
    kernels::softmax<T>({rows, classes, io.input(0), io.output(0, 0), kGivesLogarithms});
  });
}

/// Takes `grad`, the gradient of `probabilities`, back to their logits.
Output through_softmax(Output grad, Output probabilities) {
  return (grad - reduce_sum(grad * probabilities, -1, true)) * probabilities;
}

void log_softmax_gradient(GradientContext& g) {
  g.set(0, g.grad() - reduce_sum(g.grad(), -1, true) * call("Exp", {g.output()}));
}

void dense_loss_shape(ShapeContext& c) {
  const Shape& logits = c.input(0);
  const Shape& labels = c.input(1);
  for (int axis = -1; axis >= -std::min(logits.rank(), labels.rank()); --axis) {
    const int64_t a = logits.dim(axis);
    const int64_t b = labels.dim(axis);
    require(dims_compatible(a, b) || a == 1 || b == 1,
            "the logits have shape {}, but the labels {}; for labels that are class numbers, use "
            "sparse_softmax_cross_entropy_with_logits",
            logits, labels);
  }
  Shape both = broadcast_shapes(logits, labels);
  if (!both.has_rank() && logits.rank() == 2) both = broadcast_shapes(logits, Shape::unknown(2));
  both = with_rank(both, 2, "the logits and labels");
  c.set_output(0, {both[0]});
  c.set_output(1, both);
}

void dense_loss_kernel(KernelContext& c) {
  const Shape& shape = c.output_shape(1);
  if (shape.size() == 0) {
    for (int i = 0; i < 2; ++i) c.set_output(i, Tensor::zeros(c.output_dtype(), c.output_shape(i)));
    return;
  }
  compute_in_floats(c, [&]<class T>(Operands<T>& io) {
    Tensor stretched[2];
    const auto operand = [&](int i) -> const T* {
      if (c.input(i).shape() == shape) return io.input(i);
      stretched[i] = Tensor::zeros(dtype_of<T>(), shape);
      kernels::apply_elementwise(kernels::Elementwise::kAdd, stretched[i],
                                 c.input(i).cast(dtype_of<T>()), stretched[i]);
      return stretched[i].data<T>();
    };
    kernels::softmax<T>({.rows = shape[0],
                         .classes = shape[1],
                         .logits = operand(0),
                         .out = io.output(1),
                         .labels = operand(1),
                         .losses = io.output(0)});
  });
}

void sparse_loss_shape(ShapeContext& c) {
  const Shape logits = with_rank(c.input(0), 2, "logits");
  const Shape labels = with_rank(c.input(1), 1, "labels");
  require(dims_compatible(logits[0], labels[0]),
          "the logits have shape {} and the labels {}; there must be one label for each row",
          logits, labels);
  const int64_t rows = known_dim(logits[0], labels[0]);
  c.set_output(0, {rows});
  c.set_output(1, {rows, logits[1]});
}

void sparse_loss_kernel(KernelContext& c) {
  const int64_t rows = c.input(0).dim(0);
  const int64_t classes = c.input(0).dim(1);
  kernels::Workspace<int64_t> labels(rows);
  dispatch<std::int32_t, int64_t>(c.input(1).dtype(), [&]<class Label>() {
    const auto* given = c.input(1).data<Label>();
    for (int64_t i = 0; i < rows; ++i) {
      require(given[i] >= 0 && given[i] < classes,
              "labels[{}] = {} is not in [0, {}); number the classes from 0, and give the logits a "
              "column for each",
              i, given[i], classes);
      labels.data()[i] = given[i];
    }
  });
  compute_in_floats(c, [&]<class T>(Operands<T>& io) {
    kernels::softmax<T>({.rows = rows,
                         .classes = classes,
                         .logits = io.input(0),
                         .out = io.output(1),
                         .label_indices = labels.data(),
                         .losses = io.output(0)});
  });
}

/// The second output, probabilities less labels, is taken for the loss's derivative, as it is when
/// each row of labels sums to 1. It has a gradient of its own only in higher derivatives.
void loss_gradient(GradientContext& g) {
  const Output logits = g.input(0);
  const Output labels = g.input(1);
  const bool is_dense = is_floating(labels.dtype());
  std::vector<Input> to_logits;
  std::vector<Input> to_labels;
  const bool needs_labels = is_dense && g.needs(1);
  if (g.raw_grad(0)) {
    const Output weights = call("ExpandDims", {g.grad(0), -1});
    if (g.needs(0)) to_logits.emplace_back(weights * g.output(1));
    if (needs_labels) to_labels.emplace_back(-weights * call("LogSoftmax", {logits}));
  }
  if (g.raw_grad(1)) {
    if (g.needs(0)) to_logits.emplace_back(through_softmax(g.grad(1), call("Softmax", {logits})));
    if (needs_labels) to_labels.emplace_back(-g.grad(1));
  }
  if (!to_logits.empty()) {
    const Output sum = add_n(to_logits);
    g.set(0, is_dense ? unbroadcast(sum, logits, labels) : sum);
  }
  if (!to_labels.empty()) g.set(1, unbroadcast(add_n(to_labels), labels, logits));
}

}  // namespace

void register_softmax_ops(Registry& ops) {
  ops.add("Softmax(logits: T; T: floating) -> softmax: T")
      .shape(softmax_shape)
      .kernel(softmax_kernel<false>)
      .gradient([](GradientContext& g) { g.set(0, through_softmax(g.grad(), g.output())); });
  ops.add("LogSoftmax(logits: T; T: floating) -> logsoftmax: T")
      .shape(softmax_shape)
      .kernel(softmax_kernel<true>)
      .gradient(log_softmax_gradient);
  ops.add(
         "SoftmaxCrossEntropyWithLogits(features: T, labels: T; T: floating) -> loss: T, backprop: "
         "T")
      .shape(dense_loss_shape)
      .kernel(dense_loss_kernel)
      .gradient(loss_gradient);
  ops.add(
         "SparseSoftmaxCrossEntropyWithLogits(features: T, labels: Tlabels; T: floating,"
         " Tlabels: index = int64) -> loss: T, backprop: T")
      .shape(sparse_loss_shape)
      .kernel(sparse_loss_kernel)
      .gradient(loss_gradient);
}

}  // namespace suiro

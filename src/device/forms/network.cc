// Biases, softmax and its losses, and the normalisations.
#include "device/forms.h"

namespace suiro::device {
namespace {

using enum Elementwise;

/// The shape in which a value for each channel broadcasts against `x`.
Shape channel_shape(const FormContext& c, const Shape& x) {
  const int axis = c.attr<std::string>("data_format") == "NCHW" ? 1 : x.rank() - 1;
  Shape shape;
  for (int i = 0; i < x.rank(); ++i) shape.push_back(i == axis ? x[i] : 1);
  return shape;
}

/// Softmax along the last axis, in parts.
struct Exponentials {
  explicit Exponentials(const Array& logits)
      : shifted(logits - reduce(kMaximum, logits, -1)),
        powers(apply(kExp, shifted)),
        sums(reduce(kAdd, powers, -1)) {}

  Array probabilities() const { return powers * (1 / sums); }
  Array logarithms() const { return shifted - apply(kLog, sums); }

  Array shifted;
  Array powers;
  Array sums;
};

void dense_loss_form(const FormContext& c) {
  const Exponentials softmax(broadcast(c.input(0), c.output_shape(1)));
  const Array labels = c.input(1);
  c.set_output(0, reduce(kAdd, labels * -softmax.logarithms(), 1));
  c.set_output(1, softmax.probabilities() - labels);
}

void sparse_loss_form(const FormContext& c) {
  const Array logits = c.input(0);
  const std::int64_t classes = logits.dim(1);
  const Array labels = convert(c.input(1), int64).as({logits.dim(0), 1});
  c.check((labels < 0) | (labels >= classes), labels,
          [classes](std::int64_t at, std::int64_t label) {
            return fmt::format(
                "labels[{}] = {} is not in [0, {}); number the classes from 0, and give the "
                "logits a column for each",
                at, label, classes);
          });
  const Exponentials softmax(logits);
  const Array is_label = equals(labels, coordinate(c.owner(), logits.shape, 1, int64));
  c.set_output(0,
               apply(kLog, softmax.sums) - reduce(kAdd, choose(is_label, softmax.shifted, 0), 1));
  c.set_output(1, softmax.probabilities() - convert(is_label, logits.dtype()));
}

/// What batch normalisation and its gradient share.
struct Channels {
  Channels(const FormContext& c, const Shape& x)
      : c(c),
        shape(channel_shape(c, x)),
        dtype(kernels::computing_dtype(c.kernel().output_dtype(1))),
        rows(x.size() / std::max<std::int64_t>(shape.size(), 1)) {}

  Array image(int i) const { return convert(c.input(i), dtype); }
  Array statistic(int i) const { return c.input(i).as(shape); }
  Array number(double value) const { return scalar(c.owner(), Tensor::scalar(value).cast(dtype)); }
  Array sum(const Array& x) const { return reduce_to(kAdd, x, shape); }
  Array share(const Array& x) const { return x / number(static_cast<double>(rows)); }
  Array deviation(const Array& variance) const { return root(variance + c.attr<float>("epsilon")); }

  const FormContext& c;
  Shape shape;
  DType dtype;
  std::int64_t rows;
};

void batch_norm_form(const FormContext& c) {
  const Channels channels(c, c.input_shape(0));
  const Array x = channels.image(0);
  const bool is_training = c.flag("is_training");
  const Array mean = is_training ? channels.share(channels.sum(x)) : channels.statistic(3);
  const Array variance =
      is_training ? channels.share(channels.sum(apply(kSquare, x - mean))) : channels.statistic(4);
  const auto rows = static_cast<double>(channels.rows);
  c.set_output(0, (x - mean) * (channels.statistic(1) / channels.deviation(variance)) +
                      channels.statistic(2));
  c.set_output(1, mean);
  c.set_output(2,
               is_training && rows > 1 ? variance * channels.number(rows / (rows - 1)) : variance);
  c.set_output(3, mean);
  c.set_output(4, variance);
  if (c.kernel().num_outputs() > 5) c.set_zeros(5);
}

void batch_norm_gradient_form(const FormContext& c) {
  const Channels channels(c, c.input_shape(0));
  for (int i = channels.rows == 0 ? 0 : 3; i < 5; ++i) c.set_zeros(i);
  if (channels.rows == 0) return;
  const Array grad = channels.image(0);
  const Array centered = channels.image(1) - channels.statistic(3);
  const Array inverse = 1 / channels.deviation(channels.statistic(4));
  const Array factor = channels.statistic(2) * inverse;
  const Array scale_sum = channels.sum(grad * centered);
  const Array offset_grad = channels.sum(grad);
  const Array scale_grad = scale_sum * inverse;
  // While training, each element also moves the statistics.
  c.set_output(0, !c.flag("is_training")
                      ? grad * factor
                      : grad * factor - centered * channels.share(factor * inverse * scale_grad) -
                            channels.share(factor * offset_grad));
  c.set_output(1, scale_grad);
  c.set_output(2, offset_grad);
}

/// For each channel, the sum of x over the channels near it.
Array nearby_sums(const FormContext& c, const Array& x) {
  const std::int64_t depth = x.dim(-1);
  const std::int64_t radius = std::min(c.attr<std::int64_t>("depth_radius"), depth);
  const Shape shape = {2 * radius + 1, x.size() / depth, depth};
  const DType dtype = position_dtype(shape.size());
  const Array channel =
      coordinate(c.owner(), shape, 2, dtype) + coordinate(c.owner(), shape, 0, dtype) - radius;
  const Array position = coordinate(c.owner(), shape, 1, dtype) * depth + channel;
  return reduce(kAdd, gather(x, choose((channel >= 0) & (channel < depth), position, -1), 0), 0)
      .as(x.shape);
}

Array response_base(const FormContext& c, const Array& x) {
  return c.attr<float>("bias") + c.attr<float>("alpha") * nearby_sums(c, apply(kSquare, x));
}

void response_gradient_form(const FormContext& c) {
  const Array grad = c.input(0);
  const Array x = c.input(1);
  const Array base = response_base(c, x);
  const float beta = c.attr<float>("beta");
  const Array pull = nearby_sums(c, grad * c.input(2) / base);
  c.set_output(grad * apply(kPow, base, -beta) - 2 * c.attr<float>("alpha") * beta * x * pull);
}

}  // namespace

void add_network_forms(Forms& forms) {
  forms.add("BiasAdd", [](const FormContext& c) {
    c.set_output(c.input(0) + c.input(1).as(channel_shape(c, c.input_shape(0))));
  });
  forms.add("BiasAddGrad", [](const FormContext& c) {
    c.set_output(reduce_to(kAdd, c.input(0), channel_shape(c, c.input_shape(0))));
  });
  forms.add("Softmax",
            [](const FormContext& c) { c.set_output(Exponentials(c.input(0)).probabilities()); });
  forms.add("LogSoftmax",
            [](const FormContext& c) { c.set_output(Exponentials(c.input(0)).logarithms()); });
  forms.add("SoftmaxCrossEntropyWithLogits", dense_loss_form);
  forms.add("SparseSoftmaxCrossEntropyWithLogits", sparse_loss_form);
  for (const std::string version : {"", "V2", "V3"}) {
    forms.add("FusedBatchNorm" + version, batch_norm_form);
    forms.add("FusedBatchNormGrad" + version, batch_norm_gradient_form);
  }
  forms.add("LRN", [](const FormContext& c) {
    c.set_output(c.input(0) * apply(kPow, response_base(c, c.input(0)), -c.attr<float>("beta")));
  });
  forms.add("LRNGrad", response_gradient_form);
}

}  // namespace suiro::device

// Connectionist temporal classification (Graves et al., 2006). Logits are [time, batch, classes],
// and the last class is the blank.
#include "kernels/ctc/ctc.h"

#include <algorithm>
#include <limits>

#include "core/memory.h"
#include "core/parallel.h"
#include "kernels/reduce.h"
#include "kernels/softmax.h"
#include "ops/array/array_op.h"
#include "ops/sparse/sparse_entries.h"

namespace suiro {
namespace {

using std::int64_t;
using Labels = std::vector<int64_t>;

/// Checks the logits, and the lengths in input `lengths`. Gives the batch's size.
int64_t batch_size(const ShapeContext& c, int lengths) {
  const Shape logits = with_rank(c.input(0), 3, "the logits");
  require(logits[2] != 0, "logits of shape {} have no classes", logits);
  return merge_shapes({logits[1]}, c.input(lengths))[0];
}

/// The rows of one example in `scores`, which has the logits' shape.
kernels::CtcSteps steps_of(const KernelContext& c, const Tensor& scores, int64_t example) {
  const int64_t length = integer_at(c.input(c.num_inputs() - 1), example);
  require(length >= 0 && length <= scores.dim(0), "sequence_length[{}] is {}, not in [0, {}]",
          example, length, scores.dim(0));
  const int64_t classes = scores.dim(2);
  return {length == 0 ? nullptr : scores.data<float>() + example * classes, length, classes,
          scores.dim(1) * classes};
}

void normalize_logits(const Tensor& logits, bool gives_logarithms, Tensor& out) {
  if (logits.size() == 0) return;
  kernels::softmax<float>({logits.size() / logits.dim(2), logits.dim(2), logits.data<float>(),
                           out.data<float>(), gives_logarithms});
}

void drop_repeats(Labels& labels) {
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
}

void loss_shape(ShapeContext& c) {
  merge_shapes(c.input(1), {with_rank(c.input(2), 1, "the labels")[0], 2});
  const int64_t batch = batch_size(c, 3);
  c.set_output(0, {batch});
  c.set_output(1, with_dim(with_rank(c.input(0), 3, "the logits"), 1, batch));
}

void loss_kernel(KernelContext& c) {
  const int64_t batch = c.input(0).dim(1);
  const int64_t classes = c.input(0).dim(2);
  const Entries entries(c.input(1), Shape{batch, std::numeric_limits<std::int32_t>::max()});
  std::vector<Labels> labels(batch);
  for (const int64_t i : entries.order()) {
    const int64_t label = integer_at(c.input(2), i);
    require(label >= 0 && label < classes, "the label {} is not in [0, {})", label, classes - 1);
    labels[entries[i][0]].push_back(label);
  }
  auto* losses = c.allocate(0).data<float>();
  Tensor& gradient = c.allocate(1);
  normalize_logits(c.input(0), false, gradient);
  auto* slopes = gradient.data<float>();
  const int64_t longest = gradient.dim(0);
  const double states = 3 + static_cast<double>(c.input(2).size()) / static_cast<double>(batch);
  parallel_tasks(batch, 15 * states * static_cast<double>(longest), [&](int64_t i) {
    Labels& own = labels[i];
    while (!own.empty() && own.back() == classes - 1) own.pop_back();
    require(std::find(own.begin(), own.end(), classes - 1) == own.end(),
            "example {} has a label after the blank, {}; add a class for the blank", i,
            classes - 1);
    if (c.attr<bool>("preprocess_collapse_repeated")) drop_repeats(own);
    kernels::CtcSteps steps = steps_of(c, c.input(0), i);
    if (steps.length > 0 && std::ssize(own) > steps.length) {
      require(c.attr<bool>("ignore_longer_outputs_than_inputs"),
              "example {} has {} labels but only {} steps; see ignore_longer_outputs_than_inputs",
              i, own.size(), steps.length);
      steps.length = 0;
    }
    for (int64_t t = steps.length; t < longest; ++t) {
      std::fill_n(slopes + (t * batch + i) * classes, classes, 0.0F);
    }
    losses[i] = 0;
    if (steps.length == 0) return;
    losses[i] = static_cast<float>(
        kernels::ctc_loss(steps, own, c.attr<bool>("ctc_merge_repeated"), slopes + i * classes));
  });
}

void ctc_loss_gradient(GradientContext& g) {
  const Output slope =
      call("PreventGradient", {g.output(1)}, {{"message", "CTCLoss has no second derivative"}});
  g.set(0, call("ExpandDims", {g.grad(0), -1}) * slope);
}

/// A decoder gives the indices of each of its paths, then their values, then their shapes, and
/// last the scores.
void decoder_shape(ShapeContext& c) {
  const int paths = c.num_outputs() / 3;
  for (int i = 0; i < paths; ++i) {
    c.set_output(i, {kUnknown, 2});
    c.set_output(paths + i, {kUnknown});
    c.set_output(2 * paths + i, {2});
  }
  c.set_output(3 * paths, {batch_size(c, 1), paths});
}

void set_path(KernelContext& c, int path, const std::vector<Labels>& decoded) {
  Labels indices;
  Labels values;
  int64_t longest = 0;
  for (int64_t row = 0; row < std::ssize(decoded); ++row) {
    longest = std::max(longest, std::ssize(decoded[row]));
    for (int64_t i = 0; i < std::ssize(decoded[row]); ++i) indices.insert(indices.end(), {row, i});
    values.insert(values.end(), decoded[row].begin(), decoded[row].end());
  }
  const int paths = c.num_outputs() / 3;
  c.set_output(path, Tensor::of(indices, {std::ssize(values), 2}));
  c.set_output(paths + path, Tensor::of(values));
  c.set_output(2 * paths + path, Tensor::of<int64_t>({std::ssize(decoded), longest}));
}

void greedy_kernel(KernelContext& c) {
  std::vector<Labels> decoded(c.input(0).dim(1));
  auto* scores = c.allocate(3).data<float>();
  const Tensor& logits = c.input(0);
  const int64_t batch = logits.dim(1);
  const Scratch<int64_t> best(logits.dim(0) * batch);
  if (logits.size() > 0) {
    kernels::arg_reduce(kernels::Reduction::kMax, float32, logits.raw(),
                        {logits.dim(0) * batch, logits.dim(2), 1}, best.data());
  }
  for (int64_t i = 0; i < batch; ++i) {
    const kernels::CtcSteps steps = steps_of(c, logits, i);
    scores[i] = 0;
    for (int64_t t = 0; t < steps.length; ++t) {
      decoded[i].push_back(best[t * batch + i]);
      scores[i] -= steps[t][decoded[i].back()];
    }
    if (c.attr<bool>("merge_repeated")) drop_repeats(decoded[i]);
    std::erase(decoded[i], steps.blank());
  }
  set_path(c, 0, decoded);
}

void beam_kernel(KernelContext& c) {
  const int paths = c.num_outputs() / 3;
  const int64_t batch = c.input(0).dim(1);
  const auto width = c.attr<int64_t>("beam_width");
  require(paths > 0 && paths <= width, "cannot take {} paths from a beam of {}", paths, width);
  std::vector decoded(paths, std::vector<Labels>(batch));
  auto* scores = c.allocate(3 * paths).data<float>();
  Tensor logarithms(float32, c.input(0).shape());
  normalize_logits(c.input(0), true, logarithms);
  parallel_tasks(batch, 1e3 * static_cast<double>(logarithms.dim(0)), [&](int64_t i) {
    auto best = kernels::ctc_beam_search(steps_of(c, logarithms, i), width, paths);
    require(std::ssize(best) == paths, "example {} has only {} paths", i, best.size());
    for (int path = 0; path < paths; ++path) {
      scores[i * paths + path] = static_cast<float>(best[path].log_probability);
      decoded[path][i] = std::move(best[path].labels);
      if (c.attr<bool>("merge_repeated")) drop_repeats(decoded[path][i]);
    }
  });
  for (int path = 0; path < paths; ++path) set_path(c, path, decoded[path]);
}

}  // namespace

void register_ctc_ops(Registry& ops) {
  ops.add(
         "CTCLoss(inputs: float32, labels_indices: int64, labels_values: int32,"
         " sequence_length: int32; preprocess_collapse_repeated: bool = false,"
         " ctc_merge_repeated: bool = true, ignore_longer_outputs_than_inputs: bool = false)"
         " -> loss: float32, gradient: float32")
      .shape(loss_shape)
      .kernel(loss_kernel)
      .gradient(ctc_loss_gradient);
  ops.add(
         "CTCGreedyDecoder(inputs: float32, sequence_length: int32; merge_repeated: bool = false)"
         " -> decoded_indices: int64, decoded_values: int64, decoded_shape: int64,"
         " log_probability: float32")
      .shape(decoder_shape)
      .kernel(greedy_kernel)
      .no_gradient();
  ops.add(
         "CTCBeamSearchDecoder(inputs: float32, sequence_length: int32; beam_width: int,"
         " top_paths: int, merge_repeated: bool = true) -> decoded_indices: top_paths*int64,"
         " decoded_values: top_paths*int64, decoded_shape: top_paths*int64,"
         " log_probability: float32")
      .shape(decoder_shape)
      .kernel(beam_kernel)
      .no_gradient();
}

}  // namespace suiro

// Connectionist temporal classification (Graves et al., 2006). Logits are [time, batch, classes],
// and the last class is the blank.
#include <algorithm>
#include <cmath>
#include <map>

#include "core/parallel.h"
#include "ops/array/array_op.h"
#include "ops/sparse/sparse_entries.h"

namespace suiro {
namespace {

using std::int64_t;
using Labels = std::vector<int64_t>;

constexpr double kNever = -std::numeric_limits<double>::infinity();

double log_add(double a, double b) {
  if (a < b) std::swap(a, b);
  return b == kNever ? a : a + std::log1p(std::exp(b - a));
}

/// Checks the logits, and the lengths in input `lengths`. Gives the batch's size.
int64_t batch_size(const ShapeContext& c, int lengths) {
  const Shape logits = with_rank(c.input(0), 3, "the logits");
  require(logits[2] != 0, "logits of shape {} have no classes", logits);
  return merge_shapes({logits[1]}, c.input(lengths))[0];
}

/// The logits of one example, a row for each of its steps.
class Steps {
 public:
  Steps(const KernelContext& c, int64_t example) : classes(c.input(0).dim(2)) {
    const Tensor& logits = c.input(0);
    length = integer_at(c.input(c.num_inputs() - 1), example);
    require(length >= 0 && length <= logits.dim(0), "sequence_length[{}] is {}, not in [0, {}]",
            example, length, logits.dim(0));
    for (int64_t t = 0; t < length; ++t) {
      const float* row = logits.data<float>() + (t * logits.dim(1) + example) * classes;
      values_.insert(values_.end(), row, row + classes);
    }
  }

  /// Makes them the logarithms of probabilities.
  void normalize() {
    for (auto row = values_.begin(); row != values_.end(); row += classes) {
      const double greatest = *std::max_element(row, row + classes);
      double sum = 0;
      std::for_each(row, row + classes, [&](double x) { sum += std::exp(x - greatest); });
      const double offset = greatest + std::log(sum);
      std::for_each(row, row + classes, [&](double& x) { x -= offset; });
    }
  }

  const double* operator[](int64_t t) const { return values_.data() + t * classes; }
  int64_t blank() const { return classes - 1; }

  int64_t classes;
  int64_t length = 0;

 private:
  std::vector<double> values_;
};

void drop_repeats(Labels& labels) {
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
}

void loss_shape(ShapeContext& c) {
  merge_shapes(c.input(1), {with_rank(c.input(2), 1, "the labels")[0], 2});
  const int64_t batch = batch_size(c, 3);
  c.set_output(0, {batch});
  c.set_output(1, with_dim(with_rank(c.input(0), 3, "the logits"), 1, batch));
}

/// At [t, s], the log probability of the steps before t for the paths that are in state s at t.
/// With `backward`, that of the steps after t.
std::vector<double> sweep(const Steps& steps, const Labels& states, bool merges, bool backward) {
  const int64_t count = std::ssize(states);
  const auto time = [&](int64_t t) { return backward ? steps.length - 1 - t : t; };
  const auto state = [&](int64_t s) { return backward ? count - 1 - s : s; };
  std::vector<double> table(steps.length * count, kNever);
  const auto at = [&](int64_t t, int64_t s) -> double& {
    return table[time(t) * count + state(s)];
  };
  for (int64_t s = 0; s < std::min<int64_t>(count, 2); ++s) at(0, s) = 0;
  for (int64_t t = 1; t < steps.length; ++t) {
    const auto from = [&](int64_t s) {
      return at(t - 1, s) + steps[time(t - 1)][states[state(s)]];
    };
    for (int64_t s = 0; s < count; ++s) {
      const bool is_blank = s % 2 == 0;
      double sum = is_blank || merges ? from(s) : kNever;
      if (s > 0) sum = log_add(sum, from(s - 1));
      if (s > 1 && !is_blank && !(merges && states[state(s)] == states[state(s - 2)])) {
        sum = log_add(sum, from(s - 2));
      }
      at(t, s) = sum;
    }
  }
  return table;
}

/// Gives the loss, and writes its gradient by each step's logits `stride` apart.
double example_loss(const Steps& steps, const Labels& labels, bool merges, float* gradient,
                    int64_t stride) {
  Labels states{steps.blank()};
  for (const int64_t label : labels) states.insert(states.end(), {label, steps.blank()});
  const int64_t count = std::ssize(states);
  const std::vector<double> before = sweep(steps, states, merges, false);
  const std::vector<double> after = sweep(steps, states, merges, true);
  const auto through = [&](int64_t t, int64_t s) {
    return before[t * count + s] + steps[t][states[s]] + after[t * count + s];
  };
  double total = kNever;
  for (int64_t s = 0; s < count; ++s) total = log_add(total, through(0, s));
  for (int64_t t = 0; t < steps.length; ++t, gradient += stride) {
    std::transform(steps[t], steps[t] + steps.classes, gradient,
                   [](double x) { return std::exp(x); });
    for (int64_t s = 0; s < count && total != kNever; ++s) {
      gradient[states[s]] -= static_cast<float>(std::exp(through(t, s) - total));
    }
  }
  return -total;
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
  fill_with_zeros(gradient);
  parallel_tasks(batch, 50.0 * static_cast<double>(c.input(0).dim(0) * classes), [&](int64_t i) {
    Labels& own = labels[i];
    while (!own.empty() && own.back() == classes - 1) own.pop_back();
    require(std::find(own.begin(), own.end(), classes - 1) == own.end(),
            "example {} has a label after the blank, {}; add a class for the blank", i,
            classes - 1);
    if (c.attr<bool>("preprocess_collapse_repeated")) drop_repeats(own);
    Steps steps(c, i);
    losses[i] = 0;
    if (steps.length == 0) return;
    if (std::ssize(own) > steps.length) {
      require(c.attr<bool>("ignore_longer_outputs_than_inputs"),
              "example {} has {} labels but only {} steps; see ignore_longer_outputs_than_inputs",
              i, own.size(), steps.length);
      return;
    }
    steps.normalize();
    losses[i] =
        static_cast<float>(example_loss(steps, own, c.attr<bool>("ctc_merge_repeated"),
                                        gradient.data<float>() + i * classes, batch * classes));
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
  for (int64_t i = 0; i < std::ssize(decoded); ++i) {
    const Steps steps(c, i);
    scores[i] = 0;
    for (int64_t t = 0; t < steps.length; ++t) {
      decoded[i].push_back(std::max_element(steps[t], steps[t] + steps.classes) - steps[t]);
      scores[i] -= static_cast<float>(steps[t][decoded[i].back()]);
    }
    if (c.attr<bool>("merge_repeated")) drop_repeats(decoded[i]);
    std::erase(decoded[i], steps.blank());
  }
  set_path(c, 0, decoded);
}

/// A sequence of labels, and the log probabilities of its paths by what they end in.
struct Prefix {
  Labels labels;
  double in_blank = kNever;
  double in_label = kNever;
  double total = kNever;
};

/// The best prefixes after one more step, the very best first.
std::vector<Prefix> advance(const std::vector<Prefix>& beam, const double* step, int64_t blank,
                            int64_t width) {
  std::map<Labels, Prefix> next;
  double cutoff = std::ssize(beam) < width ? kNever : 0;
  for (const Prefix& old : beam) {
    Prefix& same = next[old.labels];
    same.in_blank = old.total + step[blank];
    if (!old.labels.empty()) same.in_label = old.in_label + step[old.labels.back()];
    cutoff = std::min(cutoff, log_add(same.in_blank, same.in_label));
  }
  for (const Prefix& old : beam) {
    Labels longer = old.labels;
    longer.push_back(0);
    for (int64_t& label = longer.back(); label < blank; ++label) {
      const bool repeats = !old.labels.empty() && old.labels.back() == label;
      const double score = (repeats ? old.in_blank : old.total) + step[label];
      const auto entry = score > cutoff ? next.try_emplace(longer).first : next.find(longer);
      if (entry != next.end()) entry->second.in_label = log_add(entry->second.in_label, score);
    }
  }
  std::vector<Prefix> best;
  for (const auto& [labels, scores] : next) {
    const double total = log_add(scores.in_blank, scores.in_label);
    if (total > kNever) best.push_back({labels, scores.in_blank, scores.in_label, total});
  }
  std::stable_sort(best.begin(), best.end(), [](auto& a, auto& b) { return a.total > b.total; });
  best.resize(std::min(std::ssize(best), width));
  return best;
}

void beam_kernel(KernelContext& c) {
  const int paths = c.num_outputs() / 3;
  const int64_t batch = c.input(0).dim(1);
  const auto width = c.attr<int64_t>("beam_width");
  require(paths > 0 && paths <= width, "cannot take {} paths from a beam of {}", paths, width);
  std::vector decoded(paths, std::vector<Labels>(batch));
  auto* scores = c.allocate(3 * paths).data<float>();
  parallel_tasks(batch, 1e5, [&](int64_t i) {
    Steps steps(c, i);
    steps.normalize();
    std::vector<Prefix> beam{{{}, 0, kNever, 0}};
    for (int64_t t = 0; t < steps.length; ++t) beam = advance(beam, steps[t], steps.blank(), width);
    require(std::ssize(beam) >= paths, "example {} has only {} paths", i, beam.size());
    for (int path = 0; path < paths; ++path) {
      scores[i * paths + path] = static_cast<float>(beam[path].total);
      decoded[path][i] = beam[path].labels;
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

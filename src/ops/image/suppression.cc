// Non-maximum suppression: choosing the best boxes that do not overlap.
#include <algorithm>
#include <array>
#include <cmath>
#include <queue>

#include "ops/image/image_op.h"

namespace suiro {
namespace {

using std::int64_t;

struct OrderedBox {
  explicit OrderedBox(const float* corners)
      : top(std::min(corners[0], corners[2])),
        left(std::min(corners[1], corners[3])),
        bottom(std::max(corners[0], corners[2])),
        right(std::max(corners[1], corners[3])),
        area((bottom - top) * (right - left)) {}

  float top, left, bottom, right, area;
};

/// Some chosen boxes, laid out so that the compiler compares with them in vectors.
struct BoxBlock {
  static constexpr std::size_t kSize = 16;
  using Numbers = std::array<float, kSize>;

  void set(std::size_t i, const OrderedBox& box) {
    top[i] = box.top;
    left[i] = box.left;
    bottom[i] = box.bottom;
    right[i] = box.right;
    area[i] = box.area;
  }

  /// Each intersection over union. Where there is no area, it is zero or NaN.
  Numbers overlaps(const OrderedBox box) const {
    const auto shared_length = [](float a_low, float a_high, float b_low, float b_high) {
      const float length = (b_high < a_high ? b_high : a_high) - (a_low < b_low ? b_low : a_low);
      return 0.5F * length + 0.5F * std::fabs(length);
    };
    Numbers ratios;
    for (std::size_t i = 0; i < kSize; ++i) {
      const float shared = shared_length(box.top, box.bottom, top[i], bottom[i]) *
                           shared_length(box.left, box.right, left[i], right[i]);
      ratios[i] = shared / (box.area + area[i] - shared);
    }
    return ratios;
  }

  Numbers top{}, left{}, bottom{}, right{}, area{};
};

void suppression_shape(ShapeContext& c) {
  box_count(c, 0);
  for (int i = 3; i < c.num_inputs(); ++i) with_rank(c.input(i), 0, c.op().inputs[i].name);
  const auto limit = scalar_input(c, 2, "max_output_size");
  require(limit.value_or(0) >= 0, "max_output_size is {}", limit.value_or(0));
  const bool is_padded = is_set(c.attrs(), "pad_to_max_output_size");
  for (int i = 0; i < c.num_outputs(); ++i) {
    const bool is_count = i > 0 && i + 1 == c.num_outputs();
    c.set_output(i, is_count ? Shape{} : Shape{is_padded ? limit.value_or(kUnknown) : kUnknown});
  }
}

struct Candidate {
  bool operator<(const Candidate& other) const {
    return score < other.score || (score == other.score && box > other.box);
  }

  float score;
  std::int32_t box;
  std::size_t compared = 0;  ///< How many of the chosen boxes its score already allows for.
};

/// With a sigma, overlap lowers a box's score, and the box waits for its turn again.
void suppression_kernel(KernelContext& c) {
  const auto number = [&](int i, float absent) {
    return i < c.num_inputs() ? c.input(i).cast(float32).item<float>() : absent;
  };
  const float most_overlap = c.num_inputs() > 3 ? number(3, 0) : c.attr<float>("iou_threshold");
  const float least_score = number(4, -std::numeric_limits<float>::infinity());
  const float sigma = number(5, 0);
  require(most_overlap >= 0 && most_overlap <= 1, "iou_threshold is {}, not in [0, 1]",
          most_overlap);
  require(sigma >= 0, "soft_nms_sigma is {}, but cannot be negative", sigma);
  const Tensor boxes = c.input(0).cast(float32);
  const Tensor scores = c.input(1).cast(float32);
  std::vector<Candidate> candidates;
  candidates.reserve(scores.size());
  for (std::int32_t i = 0; i < scores.size(); ++i) {
    if (scores.data<float>()[i] > least_score) candidates.push_back({scores.data<float>()[i], i});
  }
  std::priority_queue waiting(std::less<>(), std::move(candidates));
  std::vector<BoxBlock> blocks;
  const int64_t limit = integer_at(c.input(2));
  std::vector<std::int32_t> chosen;
  std::vector<float> chosen_scores;
  while (!waiting.empty() && std::ssize(chosen) < limit) {
    Candidate next = waiting.top();
    waiting.pop();
    const float before = next.score;
    const OrderedBox box(boxes.data<float>() + int64_t{4} * next.box);
    int is_suppressed = 0;
    while (next.compared < chosen.size() && is_suppressed == 0) {
      const BoxBlock::Numbers overlaps = blocks[next.compared / BoxBlock::kSize].overlaps(box);
      const std::size_t first = next.compared % BoxBlock::kSize;
      next.compared = std::min(next.compared - first + BoxBlock::kSize, chosen.size());
      if (sigma == 0) {
        for (const float overlap : overlaps)
          is_suppressed |= static_cast<int>(overlap > most_overlap);
        continue;
      }
      for (const float overlap : std::span(overlaps).subspan(first)) {
        if (overlap > 0) next.score *= std::exp(-0.5F / sigma * overlap * overlap);
      }
      is_suppressed = static_cast<int>(!(next.score > least_score));
    }
    if (is_suppressed != 0) continue;
    if (next.score != before) {
      waiting.push(next);
      continue;
    }
    if (chosen.size() % BoxBlock::kSize == 0) blocks.emplace_back();
    blocks.back().set(chosen.size() % BoxBlock::kSize, box);
    chosen.push_back(next.box);
    chosen_scores.push_back(next.score);
  }
  const auto count = static_cast<std::int32_t>(chosen.size());
  if (is_set(c.attrs(), "pad_to_max_output_size")) chosen.resize(limit);
  chosen_scores.resize(chosen.size());
  c.set_output(0, Tensor::of(chosen));
  if (c.num_outputs() > 2) c.set_output(1, Tensor::of(chosen_scores).cast(c.output_dtype(1)));
  if (c.num_outputs() > 1) c.set_output(c.num_outputs() - 1, Tensor::scalar(count));
}

}  // namespace

void register_suppression_ops(Registry& ops) {
  const auto add = [&](const std::string& version, std::string_view rest, std::string_view more) {
    ops.add("NonMaxSuppression" + version,
            fmt::format("(boxes: T, scores: T, max_output_size: int32{}, T: floating = float32)"
                        " -> selected_indices: int32{}",
                        rest, more))
        .shape(suppression_shape)
        .kernel(suppression_kernel)
        .no_gradient();
  };
  const std::string thresholds =
      ", iou_threshold: T_threshold, score_threshold: T_threshold; T_threshold: floating = float32";
  add("", "; iou_threshold: float = 0.5", "");
  add("V2", ", iou_threshold: T_threshold; T_threshold: floating = float32", "");
  add("V3", thresholds, "");
  add("V4", thresholds + ", pad_to_max_output_size: bool = false", ", valid_outputs: int32");
  add("V5",
      ", iou_threshold: T, score_threshold: T, soft_nms_sigma: T;"
      " pad_to_max_output_size: bool = false",
      ", selected_scores: T, valid_outputs: int32");
}

}  // namespace suiro

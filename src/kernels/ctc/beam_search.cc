// Prefix beam search. The prefixes form a tree, so extending one copies nothing.
#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "kernels/ctc/ctc.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

constexpr double kNever = -std::numeric_limits<double>::infinity();

double log_add(double a, double b) {
  if (a < b) std::swap(a, b);
  return b == kNever ? a : a + std::log1p(std::exp(b - a));
}

class Beam {
 public:
  Beam(int64_t width, int64_t classes) : width_(width), blank_(classes - 1) {}

  void advance(const float* step) {
    keep_prefixes(step);
    extend_prefixes(step);
    for (const Entry& entry : entries_) nodes_[entry.node].place = kAbsent;
    std::erase_if(next_, [](const Entry& entry) { return !(entry.total > kNever); });
    keep_best();
    std::sort(next_.begin(), next_.end(), IsBetter{this});
    entries_.swap(next_);
    for (int64_t i = 0; i < std::ssize(entries_); ++i) {
      Entry& entry = entries_[i];
      if (entry.node == kAbsent) entry.node = node_of(entry.parent, entry.label);
      nodes_[entry.node].place = i;
    }
  }

  std::vector<CtcPath> best(int64_t count) const {
    std::vector<CtcPath> paths;
    for (int64_t i = 0; i < std::min(count, std::ssize(entries_)); ++i) {
      paths.push_back({labels_of(entries_[i]), entries_[i].total});
    }
    return paths;
  }

 private:
  static constexpr int64_t kAbsent = -1;

  struct Node {
    int64_t parent = kAbsent;
    int64_t label = kAbsent;
    int64_t place = kAbsent;  ///< In the beam.
  };

  /// A prefix, and the log probabilities of its paths by what they end in.
  struct Entry {
    int64_t node;  ///< Looked up only if it enters the beam.
    int64_t parent;
    int64_t label;
    double in_blank;
    double in_label;
    double total;
  };

  struct IsBetter {
    const Beam* beam;

    bool operator()(const Entry& a, const Entry& b) const {
      return a.total != b.total ? a.total > b.total : beam->labels_of(a) < beam->labels_of(b);
    }
  };

  std::vector<int64_t> labels_of(const Entry& entry) const {
    std::vector<int64_t> labels;
    for (Node node = {entry.parent, entry.label}; node.parent != kAbsent;
         node = nodes_[node.parent]) {
      labels.push_back(node.label);
    }
    std::reverse(labels.begin(), labels.end());
    return labels;
  }

  int64_t node_of(int64_t parent, int64_t label) {
    const auto [found, is_new] = children_.try_emplace(parent * blank_ + label, nodes_.size());
    if (is_new) nodes_.push_back({parent, label});
    return found->second;
  }

  static double extended(const Entry& entry, int64_t label, const float* step) {
    return (entry.label == label ? entry.in_blank : entry.total) + step[label];
  }

  void keep_prefixes(const float* step) {
    next_ = entries_;
    taken_.clear();
    for (Entry& entry : next_) {
      entry.in_blank = entry.total + step[blank_];
      if (entry.parent != kAbsent) {
        entry.in_label += step[entry.label];
        if (const int64_t place = nodes_[entry.parent].place; place != kAbsent) {
          entry.in_label = log_add(entry.in_label, extended(entries_[place], entry.label, step));
          taken_.emplace_back(place, entry.label);
        }
      }
      entry.total = log_add(entry.in_blank, entry.in_label);
      if (std::isnan(entry.total)) entry.total = kNever;
    }
    std::sort(taken_.begin(), taken_.end());
  }

  /// Tries the likely labels first, and stops at those that could not enter the beam.
  void extend_prefixes(const float* step) {
    if (entries_.empty()) return;
    double cutoff = keep_best();
    likely_.clear();
    for (int64_t label = 0; label < blank_; ++label) {
      if (entries_[0].total + step[label] > cutoff) likely_.push_back(label);
    }
    std::sort(likely_.begin(), likely_.end(), [&](auto a, auto b) { return step[a] > step[b]; });
    const double least_kept = cutoff;
    for (int64_t place = 0; place < std::ssize(entries_); ++place) {
      const Entry& entry = entries_[place];
      for (const int64_t label : likely_) {
        if (entry.total + step[label] < cutoff) break;
        const double score = extended(entry, label, step);
        if (!(score > least_kept) ||
            std::binary_search(taken_.begin(), taken_.end(), std::pair(place, label))) {
          continue;
        }
        next_.push_back({kAbsent, entry.node, label, kNever, score, score});
        if (std::ssize(next_) / 2 > width_) cutoff = keep_best();
      }
    }
  }

  /// Cuts the next entries to the beam's width, and gives the least score of a full beam.
  double keep_best() {
    if (std::ssize(next_) < width_) return kNever;
    std::nth_element(next_.begin(), next_.begin() + (width_ - 1), next_.end(), IsBetter{this});
    next_.resize(width_);
    return next_.back().total;
  }

  int64_t width_;
  int64_t blank_;
  std::vector<Node> nodes_ = {{kAbsent, kAbsent, 0}};
  std::unordered_map<int64_t, int64_t> children_;
  std::vector<Entry> entries_ = {{0, kAbsent, kAbsent, 0, kNever, 0}};
  std::vector<Entry> next_;
  std::vector<int64_t> likely_;
  /// The places and labels whose extensions are in the beam already.
  std::vector<std::pair<int64_t, int64_t>> taken_;
};

}  // namespace

std::vector<CtcPath> ctc_beam_search(const CtcSteps& log_probabilities, int64_t width,
                                     int64_t count) {
  Beam beam(width, log_probabilities.classes);
  for (int64_t t = 0; t < log_probabilities.length; ++t) beam.advance(log_probabilities[t]);
  return beam.best(count);
}

}  // namespace suiro::kernels

// From a graph to boxes and arrows.
#pragma once

#include <map>
#include <set>
#include <span>
#include <tuple>

#include "view/picture.h"
#include "view/selection.h"

namespace suiro::view {

/// Ops get their boxes first. Constants, variables and inputs, the leaves, then join those boxes
/// or get their own, and arrows come last.
class Composer {
 public:
  Composer(const Graph& graph, const DrawOptions& options);
  Picture run() &&;

 private:
  /// The links between two boxes, by those boxes and their kind.
  using Bundles = std::map<std::tuple<int, int, Arrow::Kind>, std::vector<const Link*>>;

  /// What is in the box of a Part.
  struct Contents {
    Part part;
    std::vector<const Node*> ops = {};
    int variables = 0;
    std::int64_t weights = 0;
    int settings = 0;
    /// It is a whole scope of gradients or of an optimizer, or holds only such.
    bool is_sealed = false;
  };

  int add(Box box) {
    picture_.boxes.push_back(std::move(box));
    return static_cast<int>(picture_.boxes.size()) - 1;
  }

  std::string_view frame_name(int frame) const {
    return frame < 0 ? std::string_view() : picture_.frames[frame].name;
  }

  bool is_folded(int box) const {
    return box < std::ssize(contents_) && contents_[box].ops.size() > 1;
  }

  bool is_sealed(int box) const { return is_folded(box) && contents_[box].is_sealed; }

  bool trains(const Node& node) const {
    return survey_.duty(node) == Duty::kGradient || survey_.duty(node) == Duty::kOptimizer;
  }

  std::string name_for(Output output) const {
    for (const auto& [name, named] : options_.names) {
      if (named == output) return name;
    }
    return output.index() > 0 ? output.name() : output.op().name();
  }

  // In picture.cc.
  Folding folding() const;
  void add_ops();
  Box box_for(const Contents& contents) const;
  void add_totals(const Contents& contents, Box& box) const;
  int box_of(Output output) const;
  void add_results();

  // In leaves.cc.
  /// The box that a leaf belongs in, or -1. `users` leaves out training, unless that is all of
  /// them.
  int home_of(const Node& leaf, const std::set<int>& users, bool is_crowded) const;
  /// Writes a constant in the box of the single op that reads it.
  void add_setting(const Link& link, const Node& leaf);
  void add_leaves();
  Box box_for(std::span<const Node* const> leaves, const std::set<int>& users) const;
  void add_feeds();

  // In arrows.cc.
  /// The newest node that the gradients in `box` are named for, or that they read. It is the loss,
  /// or what comes just before a loss that is not computed.
  const Node* last_differentiated(int box) const;
  /// Whether a link is one of the many by which gradients and optimizers read the model.
  bool is_training_traffic(const Link& link, int from, int to) const;
  void add_arrows();
  std::string label_for(std::span<const Link* const> links, int from) const;
  /// These two put words in the boxes in place of fans of arrows.
  void count_variable_traffic(Bundles& bundles);
  void name_popular_leaves(Bundles& bundles);
  /// Drops each such arrow whose end is reached from its start anyway, and counts them.
  int drop_implied(Arrow::Kind kind);
  /// Marks, for each box of ops, the arrow from the box that comes last before it.
  void mark_spine();

  const DrawOptions& options_;
  const Survey survey_;
  const Selection selection_;
  std::set<std::string, std::less<>> sealed_;
  Picture picture_;
  /// For the first boxes, which are those of Parts.
  std::vector<Contents> contents_;
  /// By node id; -1 for a node that is in no box.
  std::vector<int> box_of_;
  std::map<std::string, int> fed_boxes_;
};

}  // namespace suiro::view

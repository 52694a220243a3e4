// Which nodes a picture shows, and how they are connected once the plumbing is passed over.
#pragma once

#include <string>
#include <vector>

#include "suiro/view.h"
#include "view/picture.h"
#include "view/survey.h"

namespace suiro::view {

/// An edge of the graph, traced back through the nodes that only pass a value on.
struct Link {
  /// Its index is -1 for a control edge.
  Output from;
  const Node* to = nullptr;
  /// Which input of `to` it is, or -1.
  int position = -1;
  Arrow::Kind kind = Arrow::Kind::kValue;
};

class Selection {
 public:
  Selection(const Survey& survey, const DrawOptions& options);

  /// Whether the graph is small enough to show its constants, Identities and initialisers.
  bool is_small() const { return is_small_; }
  /// The nodes that compute, by id.
  const std::vector<const Node*>& ops() const { return ops_; }
  /// Constants, variables and placeholders, by id.
  const std::vector<const Node*>& leaves() const { return leaves_; }
  const std::vector<Link>& links() const { return links_; }
  /// The fetches, or else the likely outputs.
  const std::vector<Fetch>& results() const { return results_; }
  /// How many nodes were left out for being upkeep.
  int upkeep_count() const { return upkeep_count_; }

  bool is_fed(Output output) const;
  /// Where the value of `output` comes from.
  Output origin(Output output) const;

 private:
  void choose(const Survey& survey);
  void pass_over_plumbing(const Survey& survey);
  void link(const Node& node);

  const DrawOptions& options_;
  std::vector<bool> is_shown_;
  std::vector<bool> is_passed_;
  bool is_small_ = true;
  int upkeep_count_ = 0;
  std::vector<const Node*> ops_;
  std::vector<const Node*> leaves_;
  std::vector<Link> links_;
  std::vector<Fetch> results_;
};

}  // namespace suiro::view

#include "view/folding.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "view/crowd.h"
#include "view/survey.h"

namespace suiro::view {
namespace {

/// A scope is large if its share of the boxes would be this many.
constexpr int kLargeShare = 8;
/// A scope with fewer layers than this is itself a layer.
constexpr int kFewestLayers = 3;
/// How many times the usual number of boxes a scope may have when it is asked for by name.
constexpr int kRoomWhenAsked = 3;

/// Opens scopes from the outside in. Large ones open, and the rest stay shut, as layers should.
class Folder {
 public:
  Folder(const Wiring& wiring, const FoldingRules& rules) : wiring_(wiring), rules_(rules) {
    for (std::string_view scope : wiring.names) {
      while (!scope.empty() && !rules.sealed.contains(scope)) scope = scope_of(scope);
      counts_.push_back(scope.empty());
    }
    total_ = static_cast<int>(std::ranges::count(counts_, true));
    total_layers_ = static_cast<int>(std::ranges::count(wiring.is_layer, true));
  }

  Folding run() && {
    Part root{Part::Kind::kScope, "", std::vector<int>(wiring_.names.size())};
    std::iota(root.ops.begin(), root.ops.end(), 0);
    parts_ = thinned(children_of(root), rules_.boxes, true);
    for (std::vector<int> family; !(family = next_family()).empty();) open(family);
    return {std::move(parts_), std::move(frames_)};
  }

 private:
  int weight_of(const Part& part) const {
    return static_cast<int>(std::ranges::count_if(part.ops, [&](int op) { return counts_[op]; }));
  }

  int layers_in(const Part& part) const {
    return static_cast<int>(
        std::ranges::count_if(part.ops, [&](int op) { return wiring_.is_layer[op]; }));
  }

  /// Size is measured in layers where there are any, since a loss or one cell may have most ops.
  bool is_large(const Part& part) const {
    const std::int64_t boxes = rules_.boxes;
    if (total_layers_ == 0) {
      const int weight = weight_of(part);
      return weight * boxes > std::int64_t{total_} * kLargeShare && weight > kLargeShare;
    }
    const int layers = layers_in(part);
    return is_dominant(part) ||
           (layers * boxes > std::int64_t{total_layers_} * kLargeShare && layers >= kFewestLayers);
  }

  bool is_dominant(const Part& part) const {
    const bool has_most_ops = weight_of(part) * 3 > total_ * 2;
    const int layers = layers_in(part);
    if (total_layers_ < kFewestLayers) return has_most_ops && layers == total_layers_;
    return layers * 3 > total_layers_ * 2;
  }

  bool is_asked_for(const Part& part) const {
    return std::ranges::any_of(
        rules_.expand, [&](const std::string& wanted) { return is_within(wanted, part.name); });
  }

  bool must_stay_apart(const Part& part) const {
    return is_large(part) || rules_.sealed.contains(part.name) || is_asked_for(part) ||
           std::ranges::any_of(rules_.expand, [&](std::string_view wanted) {
             return wanted.ends_with('*') &&
                    part.name.starts_with(wanted.substr(0, wanted.size() - 1));
           });
  }

  /// The name of `op` up to the end of the part that follows `scope`.
  std::string_view child_name(int op, std::string_view scope) const {
    const std::string_view name = wiring_.names[op];
    return name.substr(0, name.find('/', scope.size() + 1));
  }

  /// A scope that holds only another is passed over.
  std::string innermost_scope(std::string_view scope, const std::vector<int>& ops) const {
    while (!rules_.sealed.contains(scope)) {
      const std::string_view inner = child_name(ops[0], scope);
      const auto is_inside = [&](int op) { return child_name(op, scope) == inner; };
      if (inner == scope || !std::ranges::all_of(ops, is_inside)) break;
      scope = inner;
    }
    return std::string(scope);
  }

  std::vector<Part> children_of(const Part& scope) const {
    std::vector<Part> children;
    std::map<std::string_view, std::vector<int>> members;
    for (const int op : scope.ops) {
      if (wiring_.names[op] == scope.name) {
        children.push_back({Part::Kind::kOp, scope.name, {op}});
      } else {
        members[child_name(op, scope.name)].push_back(op);
      }
    }
    for (auto& [name, ops] : members) {
      if (ops.size() == 1) {
        children.push_back({Part::Kind::kOp, std::string(name), ops});
      } else {
        children.push_back({Part::Kind::kScope, innermost_scope(name, ops), ops});
      }
    }
    return children;
  }

  std::vector<Part> thinned(std::vector<Part> parts, int room, bool must_fit) const {
    if (std::ssize(parts) <= room) return parts;
    std::vector<bool> is_fixed;
    is_fixed.reserve(parts.size());
    for (const Part& part : parts) is_fixed.push_back(must_stay_apart(part));
    // What the user wants to see comes on top.
    if (!rules_.expand.empty()) room += static_cast<int>(std::ranges::count(is_fixed, true));
    const Crowd crowd(wiring_, std::move(parts), std::move(is_fixed));
    Crowd by_name = crowd;
    by_name.join_by_prefix(room);
    if (by_name.size() <= room) return std::move(by_name).take();
    Crowd joined = crowd;
    joined.join_alike();
    if (joined.size() > room) joined.join_by_prefix(room);
    if (joined.size() > room && must_fit) joined.join_stretches(std::max(room * 2 / 3, 1));
    return std::move(joined).take();
  }

  /// The largest scope that may yet open, and its siblings of the same stem, which open with it.
  std::vector<int> next_family() {
    int best = -1;
    for (int i = 0; i < std::ssize(parts_); ++i) {
      const Part& part = parts_[i];
      if (part.kind != Part::Kind::kScope || declined_.contains(part.name)) continue;
      if (is_asked_for(part)) return {i};
      const bool may_open = is_large(part) || (all_fit() && weight_of(part) > 0);
      if (may_open && (best < 0 || weight_of(part) > weight_of(parts_[best]))) best = i;
    }
    std::vector<int> family;
    for (int i = 0; best >= 0 && i < std::ssize(parts_); ++i) {
      const Part& part = parts_[i];
      const bool is_kin = part.kind == Part::Kind::kScope && weight_of(part) > 0 &&
                          stem_of(part.name) == stem_of(parts_[best].name);
      if (i == best || (is_kin && !is_dominant(parts_[best]))) family.push_back(i);
    }
    return family;
  }

  bool all_fit() const { return total_ <= rules_.boxes / 3; }

  /// What `scope` would open into, or nothing if it reads better shut.
  std::vector<Part> contents_of(const Part& scope, int room) const {
    std::vector<Part> parts = children_of(scope);
    if (is_asked_for(scope)) return thinned(std::move(parts), rules_.boxes * kRoomWhenAsked, true);
    const auto is_op = [&](const Part& part) {
      return part.name == wiring_.names[part.ops[0]] && part.ops.size() == 1;
    };
    const bool is_loose = std::ranges::count_if(parts, is_op) * 2 > std::ssize(parts);
    if (is_dominant(scope)) {
      room = std::max(room, rules_.boxes / 2);
      if (total_layers_ == 0 || layers_in(scope) >= kFewestLayers)
        return thinned(std::move(parts), room, true);
    } else if (is_loose && !all_fit()) {
      return {};
    }
    parts = thinned(std::move(parts), room, false);
    if (std::ssize(parts) > room) parts.clear();
    return parts;
  }

  void open(const std::vector<int>& family) {
    const int spare = rules_.boxes - static_cast<int>(parts_.size());
    const int room = std::max(spare, 0) / static_cast<int>(family.size()) + 1;
    std::vector<std::vector<Part>> contents;
    for (const int i : family) {
      if (!contents.emplace_back(contents_of(parts_[i], room)).empty()) continue;
      for (const int member : family) declined_.insert(parts_[member].name);
      return;
    }
    for (int k = static_cast<int>(family.size()) - 1; k >= 0; --k) {
      const auto at = parts_.begin() + family[k];
      frames_.push_back({at->name, at->frame});
      for (Part& part : contents[k]) part.frame = static_cast<int>(frames_.size()) - 1;
      parts_.insert(parts_.erase(at), contents[k].begin(), contents[k].end());
    }
  }

  const Wiring& wiring_;
  const FoldingRules& rules_;
  /// By op, whether it lies outside the sealed scopes.
  std::vector<bool> counts_;
  int total_ = 0;
  int total_layers_ = 0;
  std::vector<Part> parts_;
  std::vector<Frame> frames_;
  std::set<std::string> declined_;
};

}  // namespace

std::string_view stem_of(std::string_view name) {
  return name.substr(0, name.find_last_not_of("_0123456789") + 1);
}

Folding fold(const Wiring& wiring, const FoldingRules& rules) {
  Folding folding = Folder(wiring, rules).run();
  std::ranges::sort(folding.parts, {}, [](const Part& part) { return part.ops[0]; });
  return folding;
}

}  // namespace suiro::view

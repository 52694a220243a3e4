// Which of a graph's edges become arrows, and what they say.
#include <algorithm>

#include "core/fail.h"
#include "graph/graph_state.h"
#include "view/captions.h"
#include "view/composer.h"

namespace suiro::view {
namespace {

/// An input or a variable with more readers than this is named in their boxes, and gets no arrows.
constexpr int kMostArrowsFromLeaf = 5;
/// A box that writes or reads the variables of more boxes than this says so, and gets no arrows.
constexpr int kMostVariableArrows = 3;
/// With more arrows for each box allowed, those that skip over boxes are left out. They would hide
/// the rest, and take Graphviz minutes.
constexpr int kMostArrowsPerBox = 4;

bool is_of_variable(const Link* link) {
  return link->position >= 0 && producer(link->from).op->role == Role::kVariable;
}

std::int64_t variables_in(std::span<const Link* const> links) {
  std::set<int> ids;
  for (const Link* link : links) ids.insert(link->from.op().id());
  return std::ssize(ids);
}

}  // namespace

const Node* Composer::last_differentiated(int box) const {
  const Node* last = nullptr;
  const auto consider = [&](const Node* node) {
    const bool is_op = node != nullptr && !trains(*node) && box_of_[node->id] >= 0 &&
                       survey_.source(*node) == nullptr && node->context == nullptr;
    if (is_op && (last == nullptr || node->id > last->id)) last = node;
  };
  for (const Node* op : contents_[box].ops) {
    if (survey_.duty(*op) != Duty::kGradient) continue;
    const std::size_t start = gradient_scope(op->name).size() + 1;
    consider(op->graph->find(op->name.substr(start, op->name.find("_grad/", start) - start)));
    for (const Output input : op->inputs) consider(&producer(input));
  }
  return last;
}

bool Composer::is_training_traffic(const Link& link, int from, int to) const {
  if (is_sealed(from) && link.kind == Arrow::Kind::kControl) return !trains(*link.to);
  if (!is_sealed(to) || link.kind == Arrow::Kind::kWrite || is_sealed(from)) return false;
  return survey_.duty(*link.to) == Duty::kGradient ? !trains(producer(link.from))
                                                   : survey_.source(link.from) != nullptr;
}

void Composer::add_arrows() {
  Bundles bundles;
  for (const Link& link : selection_.links()) {
    const int from = box_of(link.from);
    const int to = box_of_[link.to->id];
    if (from < 0 || to < 0 || from == to || is_training_traffic(link, from, to)) continue;
    bundles[{from, to, link.kind}].push_back(&link);
  }
  if (!options_.all) count_variable_traffic(bundles);
  if (!options_.all && !selection_.is_small()) name_popular_leaves(bundles);
  for (const auto& [key, links] : bundles) {
    const auto [from, to, kind] = key;
    const bool is_each = !is_folded(from) && !is_folded(to) && selection_.is_small();
    for (std::size_t i = 0; i < (is_each ? links.size() : 1); ++i) {
      const auto own = std::span(links).subspan(i, is_each ? 1 : links.size());
      const bool repeats = producer(own[0]->from).op->role == Role::kNextIteration;
      picture_.arrows.push_back(repeats ? Arrow{to, from, Arrow::Kind::kRepeat, "next"}
                                        : Arrow{from, to, kind, label_for(own, from)});
    }
  }
  for (int box = 0; box < std::ssize(contents_); ++box) {
    const Node* last = is_sealed(box) ? last_differentiated(box) : nullptr;
    if (last != nullptr) picture_.arrows.push_back({box_of_[last->id], box, {}, "differentiate"});
  }
  if (options_.all || selection_.is_small()) return;
  drop_implied(Arrow::Kind::kControl);
  if (std::ssize(picture_.arrows) > std::int64_t{kMostArrowsPerBox} * options_.boxes) {
    if (const int count = drop_implied(Arrow::Kind::kValue); count > 0) {
      picture_.notes.push_back(
          fmt::format("Not shown: {} skipping over other boxes", counted(count, "arrow")));
    }
  }
}

std::string Composer::label_for(std::span<const Link* const> links, int from) const {
  const Link& first = *links[0];
  if (first.kind == Arrow::Kind::kWrite) return "writes";
  if (first.kind == Arrow::Kind::kControl) return {};
  const Box::Kind kind = picture_.boxes[from].kind;
  if (kind == Box::Kind::kVariable || kind == Box::Kind::kConstant) return {};
  if (std::ranges::all_of(links, is_of_variable)) return counted(variables_in(links), "variable");
  std::map<std::string, std::string> forms;
  for (const Link* link : links) {
    const Output value = link->to->inputs[link->position];
    forms[link->from.name()] = form_text(value.dtype(), value.shape());
  }
  if (forms.size() > 2) {
    return counted(std::ssize(forms), is_sealed(from) ? "gradient" : "tensor");
  }
  const std::string& one = forms.begin()->second;
  const std::string& other = forms.rbegin()->second;
  if (forms.size() == 1) return one;
  if (is_sealed(from)) return "2 gradients";
  return one.empty() || other.empty() ? "2 tensors" : one + ", " + other;
}

void Composer::count_variable_traffic(Bundles& bundles) {
  std::map<std::pair<int, Arrow::Kind>, std::vector<Bundles::iterator>> arriving;
  for (auto at = bundles.begin(); at != bundles.end(); ++at) {
    const auto [from, to, kind] = at->first;
    // A variable's own box stands beside an op that reads it.
    const bool is_far = kind == Arrow::Kind::kWrite || from < std::ssize(contents_);
    if (is_far && std::ranges::all_of(at->second, is_of_variable))
      arriving[{to, kind}].push_back(at);
  }
  for (const auto& [end, entries] : arriving) {
    const bool is_many = std::ssize(entries) > kMostVariableArrows;
    if (!is_many && !is_sealed(end.first)) continue;
    std::int64_t count = 0;
    for (const auto entry : entries) {
      count += variables_in(entry->second);
      if (is_many) bundles.erase(entry);
    }
    const char* verb = end.second == Arrow::Kind::kWrite ? "updates " : "reads ";
    picture_.boxes[end.first].lines.push_back(verb + counted(count, "variable"));
  }
}

void Composer::name_popular_leaves(Bundles& bundles) {
  std::map<int, std::vector<int>> readers;
  for (const auto& entry : bundles) {
    const auto [from, to, kind] = entry.first;
    if (kind == Arrow::Kind::kValue && from >= std::ssize(contents_)) readers[from].push_back(to);
  }
  std::map<int, std::string> lists;
  for (const auto& [leaf, boxes] : readers) {
    if (std::ssize(boxes) <= kMostArrowsFromLeaf) continue;
    picture_.boxes[leaf].lines.push_back(
        fmt::format("read by the {} boxes that name it", boxes.size()));
    for (const int box : boxes) {
      lists[box] += (lists[box].empty() ? "reads " : ", ") + picture_.boxes[leaf].title;
      bundles.erase({leaf, box, Arrow::Kind::kValue});
    }
  }
  for (auto& [box, list] : lists) picture_.boxes[box].lines.push_back(std::move(list));
}

int Composer::drop_implied(Arrow::Kind kind) {
  std::vector<Arrow>& arrows = picture_.arrows;
  std::vector<std::set<int>> leaving(picture_.boxes.size());
  for (int i = 0; i < std::ssize(arrows); ++i) leaving[arrows[i].from].insert(i);
  std::vector<Arrow> kept;
  for (int i = 0; i < std::ssize(arrows); ++i) {
    std::vector<bool> is_reached(leaving.size());
    if (arrows[i].kind == kind) {
      leaving[arrows[i].from].erase(i);
      for (std::vector<int> pending = {arrows[i].from}; !pending.empty();) {
        const int box = pending.back();
        pending.pop_back();
        for (const int next : leaving[box]) {
          if (!is_reached[arrows[next].to]) pending.push_back(arrows[next].to);
          is_reached[arrows[next].to] = true;
        }
      }
    }
    if (is_reached[arrows[i].to]) continue;
    leaving[arrows[i].from].insert(i);
    kept.push_back(arrows[i]);
  }
  const auto dropped = static_cast<int>(arrows.size() - kept.size());
  arrows = std::move(kept);
  return dropped;
}

void Composer::mark_spine() {
  std::map<int, Arrow*> best;
  const auto rank = [&](const Arrow& arrow) {
    if (arrow.from < std::ssize(contents_)) return contents_[arrow.from].ops.back()->id;
    return picture_.boxes[arrow.from].kind == Box::Kind::kInput ? -1 : -2;
  };
  for (Arrow& arrow : picture_.arrows) {
    if (arrow.kind != Arrow::Kind::kValue || rank(arrow) < -1) continue;
    Arrow*& held = best[arrow.to];
    if (held == nullptr || rank(arrow) > rank(*held)) held = &arrow;
  }
  for (const auto& entry : best) entry.second->is_spine = true;
}

}  // namespace suiro::view

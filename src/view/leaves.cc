// Where a picture puts constants, variables and inputs.
#include <algorithm>

#include "core/fail.h"
#include "view/captions.h"
#include "view/composer.h"

namespace suiro::view {
namespace {

/// This many leaves with the same users share a box.
constexpr int kFewestJoinedLeaves = 4;
constexpr int kMostSettings = 4;

}  // namespace

int Composer::home_of(const Node& leaf, const std::set<int>& users, bool is_crowded) const {
  if (is_input(leaf) || options_.all) return -1;
  for (const int box : users) {
    if (is_folded(box) && leaf.name.starts_with(contents_[box].part.name) &&
        (contents_[box].part.kind != Part::Kind::kScope ||
         is_within(leaf.name, contents_[box].part.name))) {
      return box;
    }
  }
  if (users.size() != 1) return -1;
  const int box = *users.begin();
  // A constant of another type than the result is a setting, such as an axis.
  const std::vector<ValueInfo>& results = contents_[box].ops.back()->outputs;
  const bool is_operand = results.empty() || results[0].dtype == leaf.outputs[0].dtype;
  const bool stands_out =
      leaf.op->role == Role::kVariable ? !is_crowded : selection_.is_small() && is_operand;
  const bool is_layer =
      is_folded(box) || contents_[box].part.name != plain_name(contents_[box].ops[0]->name);
  if (is_layer) return selection_.is_small() && !is_sealed(box) && stands_out ? -1 : box;
  return stands_out ? -1 : box;
}

void Composer::add_setting(const Link& link, const Node& leaf) {
  const int box = box_of_[link.to->id];
  if (is_folded(box) || leaf.op->role != Role::kConstant) return;
  if (const int count = contents_[box].settings++; count >= kMostSettings) {
    if (count == kMostSettings) picture_.boxes[box].lines.emplace_back("…");
    return;
  }
  const Node& user = *link.to;
  const std::string argument = user.op->inputs.empty()
                                   ? "input"
                                   : detail::input_arg(*user.op, user.attrs, link.position).name;
  picture_.boxes[box].lines.push_back(fmt::format("{} = {}", argument, constant_text(leaf)));
}

void Composer::add_leaves() {
  std::map<int, std::vector<const Link*>> uses;
  for (const Link& link : selection_.links()) {
    if (link.position >= 0 && !selection_.is_fed(link.from)) {
      uses[link.from.op().id()].push_back(&link);
    }
  }
  std::set<int> results;
  for (const Fetch& result : selection_.results()) {
    results.insert(selection_.origin({result.op(), result.index()}).op().id());
  }
  std::map<int, std::set<int>> users;
  int loose_variables = 0;
  for (const Node* leaf : selection_.leaves()) {
    std::vector<const Link*>& links = uses[leaf->id];
    const auto is_training = [&](const Link* link) { return trains(*link->to); };
    if (!std::ranges::all_of(links, is_training)) std::erase_if(links, is_training);
    for (const Link* link : links) users[leaf->id].insert(box_of_[link->to->id]);
    loose_variables += leaf->op->role == Role::kVariable && !links.empty() && !options_.all &&
                       !is_folded(*users[leaf->id].begin());
  }
  const auto inputs =
      std::ranges::count_if(selection_.leaves(), [](const Node* leaf) { return is_input(*leaf); });
  const bool is_crowded = loose_variables > options_.boxes / 2;

  std::map<std::tuple<bool, std::string_view, std::set<int>>, std::vector<const Node*>> homeless;
  for (const Node* leaf : selection_.leaves()) {
    if (selection_.is_fed({Operation(survey_.nodes()[leaf->id]), 0})) continue;
    const std::set<int>& own = users[leaf->id];
    const bool is_result = results.contains(leaf->id);
    const int home = is_result ? -1 : home_of(*leaf, own, is_crowded);
    const bool is_minor =
        leaf->op->role == Role::kConstant && !is_result && !options_.all &&
        (!selection_.is_small() ? !holds_weights(*leaf) || own.empty()
                                : survey_.duty(*leaf) != Duty::kModel && own.empty());
    if (home < 0 && !is_minor) {
      const bool keeps_name = is_input(*leaf) && inputs <= options_.boxes / 2;
      homeless[{is_input(*leaf), keeps_name ? stem_of(leaf->name) : leaf->op->type, own}].push_back(
          leaf);
      continue;
    }
    for (const Link* link : uses[leaf->id]) add_setting(*link, *leaf);
    if (home < 0 || !holds_weights(*leaf)) continue;
    box_of_[leaf->id] = home;
    contents_[home].variables += leaf->op->role == Role::kVariable;
    contents_[home].weights += std::max<std::int64_t>(held_shape(*leaf).size(), 0);
  }
  std::map<int, std::span<const Node* const>> in_order;
  for (const auto& [key, leaves] : homeless) {
    const bool joins = std::ssize(leaves) >= kFewestJoinedLeaves && !selection_.is_small();
    for (std::size_t i = 0; i < (joins ? 1 : leaves.size()); ++i) {
      in_order[leaves[i]->id] = std::span(leaves).subspan(i, joins ? leaves.size() : 1);
    }
  }
  for (const auto& [id, leaves] : in_order) {
    const int box = add(box_for(leaves, users[id]));
    for (const Node* leaf : leaves) box_of_[leaf->id] = box;
  }
}

Box Composer::box_for(std::span<const Node* const> leaves, const std::set<int>& users) const {
  const Node& first = *leaves[0];
  const bool is_variable = first.op->role == Role::kVariable;
  Box box{is_input(first) ? Box::Kind::kInput
          : is_variable   ? Box::Kind::kVariable
                          : Box::Kind::kConstant,
          "",
          {},
          first.name};
  for (int frame = 0; frame < std::ssize(picture_.frames) && !is_input(first); ++frame) {
    if (is_within(first.name, frame_name(frame))) box.frame = frame;
  }
  if (users.size() == 1 && !is_input(first) && !options_.all) {
    box.frame = picture_.boxes[*users.begin()].frame;
  }
  const std::string_view noun = is_input(first) ? "placeholder"
                                : is_variable   ? "variable"
                                                : "constant";
  box.title =
      short_name(name_for({Operation(survey_.nodes()[first.id]), 0}), frame_name(box.frame));
  if (leaves.size() > 1) {
    box.title += " … " + short_name(leaves.back()->name, frame_name(box.frame));
    box.lines = {counted(std::ssize(leaves), noun)};
  } else if (box.kind == Box::Kind::kConstant) {
    box.lines = {options_.all || holds_weights(first) ? box.title : "constant"};
    box.title = constant_text(first);
  } else if (!first.outputs.empty()) {
    box.lines = {
        fmt::format("{}, {}", noun, form_text(held_dtype(first), held_shape(first), true))};
  }
  return box;
}

void Composer::add_feeds() {
  for (const Output feed : options_.feeds) {
    const auto uses = [&](const Link& link) { return link.from == feed; };
    if (std::ranges::none_of(selection_.links(), uses)) continue;
    fed_boxes_[feed.name()] = add({Box::Kind::kInput,
                                   name_for(feed),
                                   {"input, " + form_text(feed.dtype(), feed.shape(), true)},
                                   feed.name()});
  }
}

}  // namespace suiro::view

// From a graph to boxes and arrows.
#include "view/picture.h"

#include <algorithm>
#include <map>

#include "core/fail.h"
#include "graph/graph_state.h"
#include "graph/unsupported.h"
#include "view/captions.h"
#include "view/selection.h"

namespace suiro::view {
namespace {

/// A flag or a variable with more users than this is named in their boxes, and gets no arrows.
constexpr int kMostArrowsFromLeaf = 5;
/// An optimizer that updates more boxes than this says so, and gets no arrows.
constexpr int kMostUpdateArrows = 3;
/// This many leaves with the same users share a box.
constexpr int kFewestJoinedLeaves = 4;
constexpr int kMostSettings = 4;

std::string expanded_name(std::string_view scope) {
  return plain_name(scope.substr(0, scope.find_last_not_of('/') + 1));
}

class Composer {
 public:
  Composer(const Graph& graph, const DrawOptions& options)
      : options_(options),
        survey_(graph),
        selection_(survey_, options),
        box_of_(survey_.nodes().size(), -1) {
    for (const std::string& scope : survey_.training_scopes()) sealed_.insert(plain_name(scope));
  }

  Picture run() && {
    add_ops();
    add_leaves();
    add_feeds();
    add_arrows();
    add_results();
    mark_spine();
    for (int i = 0; i < std::ssize(contents_); ++i) add_totals(contents_[i], picture_.boxes[i]);
    if (selection_.upkeep_count() > 0) {
      picture_.note = fmt::format("Not shown: {} for initialising, saving and restoring",
                                  counted(selection_.upkeep_count(), "node"));
    }
    return std::move(picture_);
  }

 private:
  /// What is in the box of a Part.
  struct Contents {
    Part part;
    std::vector<const Node*> ops = {};
    int variables = 0;
    std::int64_t weights = 0;
    int settings = 0;
    std::set<int> updated = {};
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

  bool is_sealed(int box) const {
    return is_folded(box) && sealed_.contains(contents_[box].part.name);
  }

  bool trains(const Node& node) const {
    return survey_.duty(node) == Duty::kGradient || survey_.duty(node) == Duty::kOptimizer;
  }

  std::string name_for(Output output) const {
    for (const auto& [name, named] : options_.names) {
      if (named == output) return name;
    }
    return output.index() > 0 ? output.name() : output.op().name();
  }

  Folding folding() const {
    Wiring wiring;
    std::set<const Node*> matrices;
    std::vector<int> positions(box_of_.size(), -1);
    for (const Node* op : selection_.ops()) {
      positions[op->id] = static_cast<int>(wiring.names.size());
      wiring.names.push_back(options_.all ? op->name : plain_name(op->name));
      const Node* matrix = trains(*op) ? nullptr : survey_.matrix_of(*op);
      wiring.is_layer.push_back(matrix != nullptr && matrices.insert(matrix).second);
    }
    if (options_.all) {
      Folding flat;
      for (const Node* op : selection_.ops())
        flat.parts.push_back({{}, op->name, {positions[op->id]}});
      return flat;
    }
    wiring.users.resize(wiring.names.size());
    for (const Link& link : selection_.links()) {
      const int from = positions[link.from.op().id()];
      if (from >= 0 && trains(producer(link.from)) == trains(*link.to)) {
        wiring.users[from].push_back(positions[link.to->id]);
      }
    }
    FoldingRules rules{options_.boxes, sealed_};
    for (const std::string& scope : options_.expand) rules.expand.push_back(expanded_name(scope));
    return fold(wiring, rules);
  }

  void add_ops() {
    Folding folded = folding();
    picture_.frames = std::move(folded.frames);
    for (Part& part : folded.parts) {
      Contents& contents = contents_.emplace_back(Contents{std::move(part)});
      for (const int position : contents.part.ops) {
        contents.ops.push_back(selection_.ops()[position]);
        box_of_[contents.ops.back()->id] = static_cast<int>(picture_.boxes.size());
      }
      add(box_for(contents));
    }
  }

  Box box_for(const Contents& contents) const {
    const Part& part = contents.part;
    const auto& ops = contents.ops;
    Box box{Box::Kind::kOp, title_of(part, frame_name(part.frame)), {}, part.name, part.frame};
    if (ops.size() == 1) box.tooltip = ops[0]->name;
    if (ops.size() == 1 && selection_.is_small() && !options_.all)
      box.title = short_name(plain_name(ops[0]->name), frame_name(part.frame));
    const std::string types = main_types(ops, survey_);
    const bool is_gradient = ops.size() > 1 && gradient_scope(part.name + "/") == part.name;
    if (!tells_type(box.title, types) && !is_gradient) box.lines.push_back(types);
    if (ops.size() > 1) box.kind = Box::Kind::kFolded;
    if (std::ranges::all_of(ops, [&](const Node* op) { return trains(*op); }))
      box.kind = Box::Kind::kTraining;
    const auto lacking = std::ranges::find_if(
        ops, [](const Node* op) { return op->op->trait<Unsupported>() != nullptr; });
    if (lacking != ops.end()) {
      box.kind = Box::Kind::kUnsupported;
      box.lines.push_back("cannot run " + (*lacking)->op->type);
    }
    return box;
  }

  void add_totals(const Contents& contents, Box& box) const {
    if (!contents.updated.empty()) {
      box.lines.push_back("updates " + counted(std::ssize(contents.updated), "variable"));
    }
    const std::string weights =
        counted(contents.weights, "weight") +
        (contents.variables > 0 ? " in " + counted(contents.variables, "variable") : "");
    if (contents.ops.size() == 1) {
      if (contents.variables > 0) box.lines.push_back(weights);
      return;
    }
    const auto has = [&](Role role) {
      return box.kind != Box::Kind::kTraining &&
             std::ranges::any_of(contents.ops,
                                 [&](const Node* op) { return op->op->role == role; });
    };
    std::string line = counted(std::ssize(contents.ops), "op");
    line += has(Role::kLoopCond) ? " with a loop" : has(Role::kMerge) ? " with a branch" : "";
    if (contents.weights > 0 && box.kind != Box::Kind::kTraining) line += " · " + weights;
    box.lines.push_back(line);
  }

  /// The box that a leaf belongs in, or -1. `users` leaves out training, unless that is all of
  /// them.
  int home_of(const Node& leaf, const std::set<int>& users, bool is_crowded) const {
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

  /// Writes a constant in the box of the single op that reads it.
  void add_setting(const Link& link, const Node& leaf) {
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

  void add_leaves() {
    std::map<int, std::vector<const Link*>> uses;
    for (const Link& link : selection_.links()) {
      if (link.position >= 0 && !selection_.is_fed(link.from))
        uses[link.from.op().id()].push_back(&link);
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
    const bool is_crowded = loose_variables > options_.boxes / 2;

    std::map<std::tuple<bool, std::string_view, std::set<int>>, std::vector<const Node*>> homeless;
    for (const Node* leaf : selection_.leaves()) {
      if (selection_.is_fed(selection_.origin(Output(Operation(survey_.nodes()[leaf->id]), 0))))
        continue;
      const std::set<int>& own = users[leaf->id];
      const bool is_result = results.contains(leaf->id);
      const int home = is_result ? -1 : home_of(*leaf, own, is_crowded);
      const bool is_minor =
          leaf->op->role == Role::kConstant && !is_result && !options_.all &&
          (!selection_.is_small() ? !holds_weights(*leaf) || own.empty()
                                  : survey_.duty(*leaf) != Duty::kModel && own.empty());
      if (home < 0 && !is_minor) {
        homeless[{is_input(*leaf), is_input(*leaf) ? stem_of(leaf->name) : leaf->op->type, own}]
            .push_back(leaf);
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

  Box box_for(std::span<const Node* const> leaves, const std::set<int>& users) const {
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
    if (users.size() == 1 && !is_input(first) && !options_.all)
      box.frame = picture_.boxes[*users.begin()].frame;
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

  void add_feeds() {
    for (const Output feed : options_.feeds) {
      const auto uses = [&](const Link& link) { return link.from == feed; };
      if (std::ranges::none_of(selection_.links(), uses)) continue;
      fed_boxes_[feed.name()] = add({Box::Kind::kInput,
                                     name_for(feed),
                                     {"input, " + form_text(feed.dtype(), feed.shape(), true)},
                                     feed.name()});
    }
  }

  int box_of(Output output) const {
    if (!selection_.is_fed(output)) return box_of_[output.op().id()];
    const auto found = fed_boxes_.find(output.name());
    return found == fed_boxes_.end() ? -1 : found->second;
  }

  /// The newest node that the gradients in `box` are named for, or that they read. It is the loss,
  /// or what comes just before a loss that is not computed.
  const Node* last_differentiated(int box) const {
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

  /// Whether a link is one of the many by which gradients and optimizers read the model.
  bool is_training_traffic(const Link& link, int from, int to) const {
    if (is_sealed(from) && link.kind == Arrow::Kind::kControl) return !trains(*link.to);
    if (!is_sealed(to) || link.kind == Arrow::Kind::kWrite || is_sealed(from)) return false;
    return survey_.duty(*link.to) == Duty::kGradient ? !trains(producer(link.from))
                                                     : survey_.source(link.from) != nullptr;
  }

  void add_arrows() {
    std::map<std::tuple<int, int, Arrow::Kind>, std::vector<const Link*>> bundles;
    for (const Link& link : selection_.links()) {
      const int from = box_of(link.from);
      const int to = box_of_[link.to->id];
      if (from < 0 || to < 0 || from == to || is_training_traffic(link, from, to)) continue;
      bundles[{from, to, link.kind}].push_back(&link);
      if (link.kind == Arrow::Kind::kWrite && is_sealed(to)) {
        contents_[to].updated.insert(link.from.op().id());
      }
    }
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
    if (options_.all) return;
    replace_fans_with_words(bundles);
    if (!selection_.is_small()) drop_implied_orders();
  }

  std::string label_for(std::span<const Link* const> links, int from) const {
    const Link& first = *links[0];
    if (first.kind == Arrow::Kind::kWrite) return "writes";
    if (first.kind == Arrow::Kind::kControl) return {};
    const Box::Kind kind = picture_.boxes[from].kind;
    if (kind == Box::Kind::kVariable || kind == Box::Kind::kConstant) return {};
    std::map<std::string, std::string> forms;
    for (const Link* link : links) {
      const Output value = link->to->inputs[link->position];
      forms[link->from.name()] = form_text(value.dtype(), value.shape());
    }
    if (forms.size() > 2)
      return counted(std::ssize(forms), is_sealed(from) ? "gradient" : "tensor");
    const std::string& one = forms.begin()->second;
    const std::string& other = forms.rbegin()->second;
    if (forms.size() == 1) return one;
    if (is_sealed(from)) return "2 gradients";
    return one.empty() || other.empty() ? "2 tensors" : one + ", " + other;
  }

  template <class Bundles>
  void replace_fans_with_words(const Bundles& bundles) {
    std::map<int, std::set<int>> readers;
    std::map<int, int> update_arrows;
    for (const auto& [key, links] : bundles) {
      const auto [from, to, kind] = key;
      const Output value = links[0]->from;
      if (kind == Arrow::Kind::kWrite && is_sealed(to)) ++update_arrows[to];
      if (kind == Arrow::Kind::kValue && from >= std::ssize(contents_) &&
          (survey_.source(producer(value)) != nullptr || value.shape().rank() <= 0)) {
        readers[from].insert(to);
      }
    }
    std::erase_if(readers, [&](const auto& entry) {
      return selection_.is_small() || std::ssize(entry.second) <= kMostArrowsFromLeaf;
    });
    std::erase_if(picture_.arrows, [&](const Arrow& arrow) {
      return arrow.kind == Arrow::Kind::kWrite ? update_arrows[arrow.to] > kMostUpdateArrows
                                               : readers.contains(arrow.from);
    });
    std::map<int, std::string> lists;
    for (const auto& [leaf, boxes] : readers) {
      picture_.boxes[leaf].lines.push_back(
          fmt::format("read by the {} boxes that name it", boxes.size()));
      for (const int box : boxes) {
        lists[box] += (lists[box].empty() ? "reads " : ", ") + picture_.boxes[leaf].title;
      }
    }
    for (auto& [box, list] : lists) picture_.boxes[box].lines.push_back(std::move(list));
  }

  /// Drops each control arrow whose end is reached from its start anyway.
  void drop_implied_orders() {
    std::vector<Arrow>& arrows = picture_.arrows;
    std::vector<std::set<int>> leaving(picture_.boxes.size());
    for (int i = 0; i < std::ssize(arrows); ++i) leaving[arrows[i].from].insert(i);
    std::vector<Arrow> kept;
    for (int i = 0; i < std::ssize(arrows); ++i) {
      std::vector<bool> is_reached(leaving.size());
      if (arrows[i].kind == Arrow::Kind::kControl) {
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
    arrows = std::move(kept);
  }

  /// Marks, for each box of ops, the arrow from the box that comes last before it.
  void mark_spine() {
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

  void add_results() {
    const std::string word =
        options_.fetches.empty() || !options_.names.empty() ? "output" : "fetched";
    std::set<std::string> seen;
    for (const Fetch& result : selection_.results()) {
      const Output output(result.op(), result.index());
      const int from = box_of(selection_.origin(output));
      const std::string name = name_for(output);
      if (from < 0 || !seen.insert(name).second) continue;
      const bool is_named_so =
          from < std::ssize(contents_) &&
          (is_folded(from) ? result.index() < 0 && contents_[from].part.name == name
                           : contents_[from].ops[0]->name == name);
      std::string line = word;
      if (result.index() >= 0) {
        const Node& node = producer(output);
        line += ", " + (node.op->role == Role::kVariable
                            ? form_text(held_dtype(node), held_shape(node), true)
                            : form_text(output.dtype(), output.shape(), true));
      }
      if (is_named_so) {
        Box& box = picture_.boxes[from];
        if (box.kind == Box::Kind::kOp) box.kind = Box::Kind::kOutput;
        if (!is_folded(from)) box.title = short_name(name, frame_name(box.frame));
        box.lines.push_back(line);
      } else {
        const int to = add({Box::Kind::kOutput, plain_name(name), {line}, result.op().name()});
        picture_.arrows.push_back(
            {from, to, result.index() < 0 ? Arrow::Kind::kControl : Arrow::Kind::kValue});
      }
    }
  }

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

void check_options(const Graph& graph, const DrawOptions& options) {
  if (options.boxes < 1) fail(Code::kBadValue, "boxes must be 1 or more, not {}", options.boxes);
  const auto check = [&](Operation op) {
    if (op.graph() != graph) fail(Code::kBadValue, "'{}' is of another graph", op.name());
  };
  for (const Fetch& fetch : options.fetches) check(fetch.op());
  for (const Output feed : options.feeds) check(feed.op());
  if (!options.feeds.empty() && options.fetches.empty()) {
    fail(Code::kBadValue, "feeds describe a run, so give its fetches too");
  }
  if (options.expand.empty()) return;
  std::vector<std::string> names;
  for (const Operation op : graph.operations()) names.push_back(plain_name(op.name()));
  for (const std::string& given : options.expand) {
    const std::string scope = expanded_name(given);
    const bool is_known = std::ranges::any_of(names, [&](const std::string& name) {
      return scope.ends_with('*') ? name.starts_with(scope.substr(0, scope.size() - 1))
                                  : is_within(name, scope);
    });
    if (is_known) continue;
    const std::string inner =
        "/" + (scope.ends_with('*') ? scope.substr(0, scope.size() - 1) : scope + "/");
    std::string cure;
    for (const std::string& name : names) {
      const std::size_t at = name.find(inner);
      if (at == std::string::npos || !cure.empty()) continue;
      cure = fmt::format("; give its whole name, such as '{}/{}'", name.substr(0, at), scope);
    }
    fail(Code::kBadKey, "the graph has no scope '{}'{}", given, cure);
  }
}

}  // namespace

Picture picture_of(const Graph& graph, const DrawOptions& options) {
  const auto lock = graph.state().lock();
  check_options(graph, options);
  return Composer(graph, options).run();
}

}  // namespace suiro::view

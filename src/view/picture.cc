// A picture's ops and results.
#include "view/picture.h"

#include <algorithm>
#include <map>

#include "core/fail.h"
#include "graph/flow_context.h"
#include "graph/unsupported.h"
#include "view/captions.h"
#include "view/composer.h"

namespace suiro::view {
namespace {

std::string expanded_name(std::string_view scope) {
  return plain_name(scope.substr(0, scope.find_last_not_of('/') + 1));
}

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

Composer::Composer(const Graph& graph, const DrawOptions& options)
    : options_(options),
      survey_(graph),
      selection_(survey_, options),
      box_of_(survey_.nodes().size(), -1) {
  for (const std::string& scope : survey_.training_scopes()) sealed_.insert(plain_name(scope));
}

Picture Composer::run() && {
  add_ops();
  add_leaves();
  add_feeds();
  add_arrows();
  add_results();
  mark_spine();
  for (int i = 0; i < std::ssize(contents_); ++i) add_totals(contents_[i], picture_.boxes[i]);
  if (selection_.upkeep_count() > 0) {
    picture_.notes.push_back(fmt::format("Not shown: {} for initialising, saving and restoring",
                                         counted(selection_.upkeep_count(), "node")));
  }
  return std::move(picture_);
}

Folding Composer::folding() const {
  Wiring wiring;
  std::set<const void*> layers;
  std::vector<int> positions(box_of_.size(), -1);
  for (const Node* op : selection_.ops()) {
    positions[op->id] = static_cast<int>(wiring.names.size());
    wiring.names.push_back(options_.all ? op->name : plain_name(op->name));
    const Node* matrix = trains(*op) ? nullptr : survey_.matrix_of(*op);
    // A loop counts as one layer, since its inside is mostly plumbing.
    const void* loop = op->context == nullptr ? nullptr : op->context->loop();
    wiring.is_layer.push_back(matrix != nullptr &&
                              layers.insert(loop != nullptr ? loop : matrix).second);
  }
  if (options_.all) {
    Folding flat;
    for (const Node* op : selection_.ops()) {
      flat.parts.push_back({{}, op->name, {positions[op->id]}});
    }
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

void Composer::add_ops() {
  Folding folded = folding();
  picture_.frames = std::move(folded.frames);
  for (Part& part : folded.parts) {
    Contents& contents = contents_.emplace_back(Contents{std::move(part)});
    for (const int position : contents.part.ops) {
      contents.ops.push_back(selection_.ops()[position]);
      box_of_[contents.ops.back()->id] = static_cast<int>(picture_.boxes.size());
    }
    const int box = add(box_for(contents));
    contents.is_sealed = picture_.boxes[box].kind == Box::Kind::kTraining &&
                         contents.part.kind == Part::Kind::kScope &&
                         std::ranges::any_of(sealed_, [&](const std::string& scope) {
                           return is_within(scope, contents.part.name);
                         });
  }
}

Box Composer::box_for(const Contents& contents) const {
  const Part& part = contents.part;
  const auto& ops = contents.ops;
  Box box{Box::Kind::kOp, title_of(part, frame_name(part.frame)), {}, part.name, part.frame};
  if (ops.size() == 1) box.tooltip = ops[0]->name;
  if (ops.size() == 1 && selection_.is_small() && !options_.all) {
    box.title = short_name(plain_name(ops[0]->name), frame_name(part.frame));
  }
  const std::string types = main_types(ops, survey_);
  const bool is_gradient = ops.size() > 1 && gradient_scope(part.name + "/") == part.name;
  if (!tells_type(box.title, types) && !is_gradient) box.lines.push_back(types);
  if (ops.size() > 1) box.kind = Box::Kind::kFolded;
  const auto is_training = [&](const Node* op) { return trains(*op); };
  const auto is_no_model = [&](const Node* op) {
    return trains(*op) || op->op->role == Role::kNoOp;
  };
  if (std::ranges::any_of(ops, is_training) && std::ranges::all_of(ops, is_no_model)) {
    box.kind = Box::Kind::kTraining;
  }
  const auto lacking = std::ranges::find_if(
      ops, [](const Node* op) { return op->op->trait<Unsupported>() != nullptr; });
  if (lacking != ops.end()) {
    box.kind = Box::Kind::kUnsupported;
    box.lines.push_back("cannot run " + (*lacking)->op->type);
  }
  return box;
}

void Composer::add_totals(const Contents& contents, Box& box) const {
  const std::string weights =
      counted(contents.weights, "weight") +
      (contents.variables > 0 ? " in " + counted(contents.variables, "variable") : "");
  if (contents.ops.size() == 1) {
    if (contents.variables > 0) box.lines.push_back(weights);
    return;
  }
  const auto has = [&](Role role) {
    return box.kind != Box::Kind::kTraining &&
           std::ranges::any_of(contents.ops, [&](const Node* op) { return op->op->role == role; });
  };
  std::string line = counted(std::ssize(contents.ops), "op");
  line += has(Role::kLoopCond) ? " with a loop" : has(Role::kMerge) ? " with a branch" : "";
  if (contents.weights > 0 && box.kind != Box::Kind::kTraining) line += " · " + weights;
  box.lines.push_back(line);
}

int Composer::box_of(Output output) const {
  if (!selection_.is_fed(output)) return box_of_[output.op().id()];
  const auto found = fed_boxes_.find(output.name());
  return found == fed_boxes_.end() ? -1 : found->second;
}

void Composer::add_results() {
  const std::string word =
      options_.fetches.empty() || !options_.names.empty() ? "output" : "fetched";
  std::set<std::string> seen;
  std::map<std::pair<int, Arrow::Kind>, std::vector<Box>> ends;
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
      ends[{from, result.index() < 0 ? Arrow::Kind::kControl : Arrow::Kind::kValue}].push_back(
          {Box::Kind::kOutput, plain_name(name), {line}, result.op().name()});
    }
  }
  const bool is_crowded = std::ssize(seen) > options_.boxes / 4;
  for (auto& [start, boxes] : ends) {
    if (is_crowded && boxes.size() > 1) {
      boxes[0].title += " … " + boxes.back().title;
      boxes[0].lines = {counted(std::ssize(boxes), "output")};
      boxes.resize(1);
    }
    for (Box& box : boxes)
      picture_.arrows.push_back({start.first, add(std::move(box)), start.second});
  }
}

Picture picture_of(const Graph& graph, const DrawOptions& options) {
  const auto lock = graph.state().lock();
  check_options(graph, options);
  return Composer(graph, options).run();
}

}  // namespace suiro::view

#include "compile/lower.h"

#include <algorithm>
#include <iterator>

#include "compile/basic_ops.h"
#include "compile/mark_waits.h"
#include "compile/order.h"
#include "compile/split_collectives.h"
#include "core/fail.h"

namespace suiro {
namespace {

using detail::Node;

constexpr ValueId kNoValue = -1;

// Guards are kept sorted here. That is a safe order to test them in, since a predicate is
// numbered after those that guard it.
void conjoin(Guard& guard, const Guard& other) {
  if (other.empty() || guard == other) return;
  Guard both;
  std::set_union(guard.begin(), guard.end(), other.begin(), other.end(), std::back_inserter(both));
  guard = std::move(both);
}

Guard common_conditions(const std::vector<Guard>& guards) {
  Guard common = guards.front();
  for (const Guard& guard : guards) {
    std::erase_if(common, [&](Condition condition) { return !contains(guard, condition); });
  }
  return common;
}

/// Whether one of `cases` must hold.
bool is_exhaustive(const std::vector<Guard>& cases) {
  return std::any_of(cases.begin(), cases.end(), [&](const Guard& guard) {
    if (guard.size() != 1) return guard.empty();
    const Guard opposite = {{guard[0].predicate, !guard[0].expected}};
    return std::find(cases.begin(), cases.end(), opposite) != cases.end();
  });
}

/// What an output of a node has become.
struct Lowered {
  ValueId value = kNoValue;
  /// When it exists.
  Guard guard;
  /// It names a ref variable, whose handle is `value`; each user reads it as that user runs.
  bool is_alias = false;
  /// An alias that decides a branch is read once, so that the branch may write to it.
  ValueId as_predicate = kNoValue;
};

struct LoweredNode {
  std::vector<Lowered> outputs;
  /// When it runs.
  Guard guard;
};

struct OpenLoop {
  Guard guard;
  /// The Merge nodes that are the loop's variables.
  std::vector<const Node*> merges;
  const Node* test = nullptr;
  /// Stands for the loop's condition in guards, until the steps that it guards become the body.
  ValueId marker = kNoValue;
  ValueId first_variable = kNoValue;
};

bool is_loop_variable(const Node& node) {
  return node.op->role == Role::kMerge &&
         std::any_of(node.inputs.begin(), node.inputs.end(), Subgraph::is_back_edge);
}

class Lowerer {
 public:
  Lowerer(std::span<const Fetch> fetches, std::span<const Output> feeds, Resources& resources)
      : subgraph_(fetches, feeds),
        frames_(order_nodes(subgraph_, fetches)),
        resources_(resources),
        lowered_(subgraph_.nodes().size()) {
    for (const Output feed : feeds) {
      program_.feeds.push_back(program_.add_value({.dtype = feed.dtype()}));
      fed_.push_back({credited(program_.feeds.back(), feed.op().node())});
    }
    for (const Unit& unit : frames_.front().units) lower_unit(unit);
    for (const Fetch& fetch : fetches) {
      if (fetch.index() >= 0) add_result({fetch.op(), fetch.index()});
    }
    mark_waits(subgraph_, program_);
  }

  Program take() { return std::move(program_); }

 private:
  LoweredNode& of(const Node& node) { return lowered_[subgraph_.index_of(node)]; }

  Lowered& of(Output output) {
    const int feed = subgraph_.feed_index(output);
    if (feed >= 0) return fed_[feed];
    std::vector<Lowered>& outputs = of(output.op().node()).outputs;
    require(!outputs.empty(), "'{}' is used before its loop has computed it", output.op().name());
    return outputs[output.index()];
  }

  ValueId credited(ValueId value, const Node& source) {
    program_.sources.emplace_back(value, &source);
    return value;
  }

  Guard control_guard(const Node& node) {
    Guard guard = loops_.empty() ? Guard{} : loops_.back().guard;
    if (node.op->role == Role::kControlTrigger) return guard;
    for (const Node* dependency : node.control_inputs) conjoin(guard, of(*dependency).guard);
    return guard;
  }

  Guard guard_of(const Node& node) {
    Guard guard = control_guard(node);
    for (const Output input : node.inputs) conjoin(guard, of(input).guard);
    return guard;
  }

  ValueId read_variable(ValueId handle, DType dtype, const Guard& guard, const Node& reader) {
    const OpDef& read_op = basic_ops().read_variable;
    const ValueId value = program_.add_value({.dtype = dtype});
    program_.steps.push_back({.op = &read_op,
                              .attrs = {{"dtype", dtype}},
                              .node = &reader,
                              .inputs = {handle},
                              .outputs = {value},
                              .guard = guard});
    return value;
  }

  /// The value of `output` at this point of the run.
  ValueId value_now(Output output, const Guard& guard, const Node& reader) {
    const Lowered& source = of(output);
    return source.is_alias ? read_variable(source.value, output.dtype(), guard, reader)
                           : source.value;
  }

  void lower_unit(const Unit& unit) {
    if (unit.node == nullptr) {
      lower_loop(frames_[unit.frame]);
    } else {
      lower_node(*unit.node);
    }
  }

  void lower_node(const Node& node) {
    if (node.op->role == Role::kMerge) {
      lower_merge(node);
      return;
    }
    LoweredNode& result = of(node);
    result.guard = guard_of(node);
    const auto yield = [&](ValueId value, bool is_alias = false) {
      result.outputs.push_back({value, result.guard, is_alias});
    };
    switch (node.op->role) {
      case Role::kKernel:
        lower_kernel(node, result);
        break;
      case Role::kConstant:
        yield(credited(program_.add_constant(node.attrs.get<Tensor>("value")), node));
        break;
      case Role::kVariable:
        yield(credited(program_.add_constant(resources_.variable(node)), node),
              node.outputs[0].is_ref);
        break;
      case Role::kIdentity:
      case Role::kEnter:
        for (const Output input : node.inputs) yield(of(input).value, of(input).is_alias);
        break;
      case Role::kNextIteration:
        yield(value_now(node.inputs[0], result.guard, node));
        break;
      case Role::kSwitch:
        lower_switch(node, result);
        break;
      case Role::kLoopCond:
        require(!loops_.empty() && loops_.back().test == nullptr,
                "'{}' must be the only LoopCond of a while loop", node.name);
        loops_.back().test = &node;
        loops_.back().marker = program_.add_value({.dtype = DType::kBool});
        yield(loops_.back().marker);
        break;
      case Role::kExit:
        lower_exit(node, result);
        break;
      default:
        break;
    }
  }

  void lower_kernel(const Node& node, LoweredNode& result) {
    Step step{.op = node.op, .attrs = node.attrs, .node = &node, .guard = result.guard};
    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      const Output input = node.inputs[i];
      if (!node.op->takes_handles || !detail::input_arg(*node.op, node.attrs, i).is_ref) {
        step.inputs.push_back(value_now(input, result.guard, node));
      } else if (of(input).is_alias) {
        step.inputs.push_back(of(input).value);
      } else {
        fail("{}: it needs the variable '{}' itself, which therefore cannot be fed in this run",
             describe(node), input.op().name());
      }
    }
    for (const ValueInfo& output : node.outputs) {
      step.outputs.push_back(
          program_.add_value({.dtype = output.is_ref ? DType::kResource : output.dtype}));
      const ValueId value = output.is_ref ? step.inputs.front() : step.outputs.back();
      result.outputs.push_back({value, result.guard, output.is_ref});
    }
    if (node.op->effect == Effect::kStateful) step.state = &resources_.state_of(node);
    program_.steps.push_back(std::move(step));
  }

  void lower_switch(const Node& node, LoweredNode& result) {
    Lowered& predicate = of(node.inputs[1]);
    if (predicate.as_predicate == kNoValue) {
      predicate.as_predicate = value_now(node.inputs[1], predicate.guard, node);
    }
    const Lowered& data = of(node.inputs[0]);
    for (const bool expected : {false, true}) {
      Guard guard = result.guard;
      conjoin(guard, {{predicate.as_predicate, expected}});
      result.outputs.push_back({data.value, std::move(guard), data.is_alias});
    }
  }

  void lower_merge(const Node& node) {
    require(!is_loop_variable(node), "'{}' is not inside a while loop", node.name);
    Step step{.kind = StepKind::kMerge, .node = &node};
    for (const Output input : node.inputs) {
      Guard& guard = step.cases.emplace_back(control_guard(node));
      conjoin(guard, of(input).guard);
      step.inputs.push_back(value_now(input, guard, node));
    }
    step.guard = common_conditions(step.cases);
    for (Guard& guard : step.cases) {
      std::erase_if(guard, [&](Condition condition) { return contains(step.guard, condition); });
    }
    step.outputs = {program_.add_value({.dtype = node.outputs[0].dtype}),
                    program_.add_value({.dtype = int32}),
                    program_.add_value({.dtype = DType::kBool})};
    LoweredNode& result = of(node);
    result.guard = step.guard;
    if (!is_exhaustive(step.cases)) result.guard.push_back({step.outputs[2], true});
    result.outputs = {{step.outputs[0], result.guard}, {step.outputs[1], result.guard}};
    program_.steps.push_back(std::move(step));
  }

  void lower_exit(const Node& node, LoweredNode& result) {
    const OpenLoop& loop = loops_.back();
    const ValueId value = of(node.inputs[0]).value;
    const bool is_variable =
        value >= loop.first_variable && value < loop.first_variable + std::ssize(loop.merges);
    if (!is_variable || !contains(result.guard, {loop.marker, false})) {
      fail(Code::kUnimplemented, "{}: only a loop's variables can leave it", describe(node));
    }
    result.guard = loop.guard;
    result.outputs = {{value, loop.guard}};
  }

  static Output merge_input(const Node& merge, bool back_edge) {
    require(merge.inputs.size() == 2 &&
                Subgraph::is_back_edge(merge.inputs[0]) != Subgraph::is_back_edge(merge.inputs[1]),
            "'{}' must join one Enter and one NextIteration", merge.name);
    return merge.inputs[Subgraph::is_back_edge(merge.inputs[0]) == back_edge ? 0 : 1];
  }

  void begin_loop(const Frame& frame) {
    OpenLoop loop;
    for (const Unit& unit : frame.units) {
      if (unit.node == nullptr) continue;
      if (unit.node->op->role == Role::kEnter) lower_node(*unit.node);
      if (!is_loop_variable(*unit.node)) continue;
      loop.merges.push_back(unit.node);
      conjoin(loop.guard, of(merge_input(*unit.node, false)).guard);
    }
    Step begin{.kind = StepKind::kLoopBegin, .node = frame.first_enter, .guard = loop.guard};
    for (const Node* merge : loop.merges) {
      begin.inputs.push_back(value_now(merge_input(*merge, false), loop.guard, *merge));
    }
    loop.first_variable = static_cast<ValueId>(program_.values.size());
    for (const Node* merge : loop.merges) {
      begin.outputs.push_back(program_.add_value({.dtype = merge->outputs[0].dtype}));
    }
    for (std::size_t i = 0; i < loop.merges.size(); ++i) {
      of(*loop.merges[i]) = {{{begin.outputs[i], loop.guard}, {}}, loop.guard};
    }
    program_.steps.push_back(std::move(begin));
    loops_.push_back(std::move(loop));
  }

  void lower_loop(const Frame& frame) {
    begin_loop(frame);
    const auto first_step = std::ssize(program_.steps);
    Step test{.kind = StepKind::kLoopTest};
    for (const Unit& unit : frame.units) {
      const Node* node = unit.node;
      if (node != nullptr && (node->op->role == Role::kEnter || is_loop_variable(*node))) continue;
      lower_unit(unit);
      if (node == nullptr || node != loops_.back().test) continue;
      test.node = node;
      test.guard = of(*node).guard;
      test.inputs = {value_now(node->inputs[0], test.guard, *node)};
    }
    const OpenLoop loop = std::move(loops_.back());
    loops_.pop_back();
    require(loop.test != nullptr, "the loop of '{}' has no condition", frame.first_enter->name);

    Step end{.kind = StepKind::kLoopEnd, .node = loop.test, .guard = loop.guard};
    for (const Node* merge : loop.merges) {
      const Lowered& next = of(merge_input(*merge, true));
      end.inputs.push_back(next.value);
      conjoin(end.guard, next.guard);
    }
    std::vector<Step>& steps = program_.steps;
    const Condition in_body{loop.marker, true};
    const auto body =
        std::stable_partition(steps.begin() + first_step, steps.end(),
                              [&](auto& step) { return !contains(step.guard, in_body); });
    steps.insert(body, std::move(test));
    steps.push_back(std::move(end));
    for (auto step = steps.begin() + first_step; step != steps.end(); ++step) {
      std::erase(step->guard, in_body);
      Step::for_each_use(*step, [&](ValueId used) {
        if (used != loop.marker && used != kNoValue) return;
        fail(Code::kUnimplemented, "{}: it is not part of a well-formed while loop",
             describe(*step->node));
      });
    }
  }

  void add_result(Output output) {
    const Node& node = output.op().node();
    const Guard guard = of(output).guard;
    ValueId value = value_now(output, guard, node);
    if (output.dtype() == DType::kResource && node.op->role == Role::kVariable) {
      value = read_variable(value, node.attrs.get<DType>("dtype"), guard, node);
    }
    program_.steps.push_back(
        {.kind = StepKind::kResult, .node = &node, .inputs = {value}, .guard = guard});
  }

  Subgraph subgraph_;
  std::vector<Frame> frames_;
  Resources& resources_;
  std::vector<LoweredNode> lowered_;
  std::vector<Lowered> fed_;
  std::vector<OpenLoop> loops_;
  Program program_;
};

}  // namespace

Program lower(std::span<const Fetch> fetches, std::span<const Output> feeds, Resources& resources) {
  Program program = Lowerer(fetches, feeds, resources).take();
  program.weights = resources.weights();
  split_collectives(program);
  return program;
}

}  // namespace suiro

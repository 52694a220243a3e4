#include "op_trial.h"

#include "core/elements.h"
#include "core/fail.h"
#include "suiro/build.h"
#include "suiro/gradients.h"
#include "suiro/scope.h"
#include "suiro/session.h"

namespace suiro::trials {
namespace {

// A repeated run gets an optimised plan, and the run after it reuses that plan's buffers.
constexpr int kRuns = 3;
// For ops that wait, as a dequeue does.
constexpr std::chrono::milliseconds kPatience{20};

/// How much the graph is told of an input.
enum class Known : std::uint8_t { kNothing, kRank, kSomeSizes, kShape, kValue };

/// The results of successive runs, up to the first error.
struct Outcome {
  std::vector<std::vector<Tensor>> runs;
  std::optional<Error> error;
};

class Trial {
 public:
  /// With a `maker`, it chooses what is known of each input.
  Trial(const OpCase& c, Known known, CaseMaker* maker)
      : case_(c),
        known_(known),
        maker_(maker),
        session_(graph_, {.threads = 2, .optimize = maker != nullptr, .timeout = kPatience}) {}

  Outcome run(int runs) {
    Outcome outcome;
    try {
      build();
      if (!initializers_.empty()) session_.run(initializers_, feeds_);
      while (std::ssize(outcome.runs) < runs) outcome.runs.push_back(run_once());
    } catch (const Error& error) {
      outcome.error = checked(error);
    }
    return outcome;
  }

  /// Gradients need not exist, but those that do must have their inputs' shapes.
  void differentiate() {
    std::vector<Input> ys;
    for (const Output output : node_.outputs()) {
      if (is_floating(output.dtype())) ys.emplace_back(output);
    }
    try {
      const std::vector<Gradient> found = gradients(ys, {sources_.begin(), sources_.end()});
      for (std::size_t i = 0; i < found.size(); ++i) {
        if (!found[i] || case_.op->takes_handles) continue;
        const Fetch gradient = found[i].dense();
        for (int run = 0; run < 2; ++run) {
          const Shape shape = session_.run({&gradient, 1}, feeds_)[0].shape();
          if (shape == source_shapes_[i]) continue;
          throw Fault{fmt::format("an input of shape {} has a gradient of shape {}",
                                  source_shapes_[i], shape)};
        }
      }
    } catch (const Error& error) {
      checked(error);
    }
  }

 private:
  static const Error& checked(const Error& error) {
    if (error.code() == Code::kInternal) throw Fault{error.what()};
    return error;
  }

  Shape declared_shape(const Tensor& value, Known known) {
    if (known == Known::kNothing) return Shape::unknown();
    Shape shape = value.shape();
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (known == Known::kRank || (known == Known::kSomeSizes && maker_->one_in(2))) {
        shape[axis] = kUnknown;
      }
    }
    return shape;
  }

  Output add_input(const OpCase& c, const ArgDef& arg, const Tensor& value) {
    const bool is_resource = arg.dtype == DType::kResource;
    if (is_resource && !c.resource_maker.empty()) return add_node(c.resource_maker[0]).output();
    const Known known =
        maker_ != nullptr && maker_->one_in(2) ? static_cast<Known>(maker_->below(5)) : known_;
    const Shape shape = declared_shape(value, known);
    if (is_resource || arg.is_ref) {
      const Output variable = call(is_resource ? "VarHandleOp" : "VariableV2", {},
                                   {{"shape", shape}, {"dtype", value.dtype()}});
      initializers_.emplace_back(
          create_op(is_resource ? "AssignVariableOp" : "Assign", {variable, value}));
      fetches_.emplace_back(variable);
      return variable;
    }
    const Output input =
        known == Known::kValue ? constant(value) : placeholder(value.dtype(), shape);
    if (known != Known::kValue) feeds_.emplace_back(input, value);
    sources_.push_back(input);
    source_shapes_.push_back(value.shape());
    return input;
  }

  Operation add_node(const OpCase& c) {
    std::vector<Input> arguments;
    for (std::size_t i = 0; i < c.inputs.size(); ++i) {
      const ArgDef& arg = c.op->inputs[i];
      std::vector<Output> items;
      for (const Tensor& value : c.inputs[i]) items.push_back(add_input(c, arg, value));
      arguments.push_back(arg.is_list() ? Input(items) : Input(items[0]));
    }
    return create_op(c.op->type, arguments, c.attrs);
  }

  void build() {
    const GraphScope scope(graph_);
    node_ = add_node(case_);
    first_result_ = fetches_.size();
    for (const Output output : node_.outputs()) {
      if (output.dtype() == DType::kResource || output.index() > 8) continue;
      fetches_.emplace_back(output);
      // This gives the optimiser something to fuse the op with.
      if (output.dtype() == float32 || output.dtype() == int32) {
        fetches_.emplace_back(call("Neg", {output}));
      }
    }
    fetches_.emplace_back(node_);
  }

  std::vector<Tensor> run_once() {
    std::vector<Tensor> results = session_.run(fetches_, feeds_);
    for (std::size_t i = first_result_; i + 1 < results.size(); ++i) {
      const Output output(fetches_[i].op(), fetches_[i].index());
      const Tensor& result = results[i];
      if (result.dtype() == output.dtype() && output.shape().is_compatible_with(result.shape())) {
        continue;
      }
      throw Fault{fmt::format("{} is declared {}{}, but is {}{}", output.name(), output.dtype(),
                              output.shape(), result.dtype(), result.shape())};
    }
    return results;
  }

  const OpCase& case_;
  Known known_;
  CaseMaker* maker_;
  Graph graph_;
  Session session_;
  Operation node_;
  std::vector<Fetch> initializers_;
  std::vector<Fetch> fetches_;
  std::size_t first_result_ = 0;
  std::vector<Feed> feeds_;
  std::vector<Output> sources_;
  std::vector<Shape> source_shapes_;
};

/// Whether the error says more about this machine than about the case.
bool is_circumstantial(const std::optional<Error>& error) {
  return error &&
         (error->code() == Code::kResourceExhausted || error->code() == Code::kDeadlineExceeded);
}

void compare(const Outcome& fed, const Outcome& optimised) {
  if (is_circumstantial(fed.error) || is_circumstantial(optimised.error)) return;
  if (fed.runs.size() != optimised.runs.size()) {
    const bool fed_fails = fed.runs.size() < optimised.runs.size();
    const Outcome& failed = fed_fails ? fed : optimised;
    throw Fault{fmt::format("run {} fails only when {}: {}", failed.runs.size(),
                            fed_fails ? "fed" : "optimised", failed.error->what())};
  }
  for (std::size_t run = 0; run < fed.runs.size(); ++run) {
    for (std::size_t i = 0; i < fed.runs[run].size(); ++i) {
      const Tensor& expected = fed.runs[run][i];
      const Tensor& actual = optimised.runs[run][i];
      if (identical(expected, actual)) continue;
      throw Fault{fmt::format("result {} of run {} is {} {} when fed, but {} {} when optimised", i,
                              run, expected.shape(), expected.to_string(8), actual.shape(),
                              actual.to_string(8))};
    }
  }
}

}  // namespace

std::optional<Error> refusal(const OpCase& c) {
  return Trial(c, Known::kValue, nullptr).run(1).error;
}

std::optional<Error> try_both_ways(const OpCase& c, CaseMaker& maker) {
  const Outcome fed = Trial(c, Known::kNothing, nullptr).run(kRuns);
  Trial trial(c, maker.one_in(2) ? Known::kValue : Known::kShape, &maker);
  const Outcome optimised = trial.run(kRuns);
  // A variable whose shape is declared accepts less than one whose shape is not.
  const bool is_stricter = c.op->takes_handles && optimised.runs.empty();
  if (c.op->effect != Effect::kStateful && !is_stricter) compare(fed, optimised);
  if (!optimised.error && c.op->gradient_function != nullptr) trial.differentiate();
  return fed.runs.empty() ? fed.error : std::nullopt;
}

}  // namespace suiro::trials

#include "device/region.h"

#include <algorithm>
#include <list>

#include "device/cards.h"
#include "device/executable.h"
#include "device/forms.h"
#include "device/partition.h"
#include "exec/current_run.h"
#include "exec/precedence.h"
#include "ops/random/random_stream.h"

namespace suiro::device {
namespace {

constexpr std::size_t kMaxSignatures = 512;
/// What the libraries ask of an array's address.
constexpr Address kInputAlignment = 16;

thread_local std::vector<Tensor>* collected = nullptr;

/// The last step of a region's program. Unlike a result, it lets a value be missing or on a device.
const OpDef& collect_op() {
  static const auto* const op = new OpDef{.type = "Collect",
                                          .kernel_function =
                                              [](KernelContext& c) {
                                                for (const Tensor* input : c.inputs())
                                                  collected->push_back(*input);
                                              },
                                          .effect = Effect::kStateful};
  return *op;
}

std::vector<Tensor> run_and_collect(const std::shared_ptr<const Plan>& plan,
                                    std::span<const Tensor> feeds, StepObserver* observer) {
  std::vector<Tensor> values;
  std::vector<Tensor> no_results;
  Executor executor(plan);
  for (int i = 0; i < std::ssize(feeds); ++i) executor.feed(i, feeds[i]);
  const std::unique_ptr<std::vector<Tensor>, void (*)(std::vector<Tensor>*)> restore(
      std::exchange(collected, &values), [](std::vector<Tensor>* outer) { collected = outer; });
  if (observer != nullptr) {
    // Tracing is bounded and holds locks, so it must not wait for a caller's poll.
    const std::atomic<bool> is_closed = false;
    const std::function<void()> no_poll;
    Watch watch(is_closed, {}, no_poll);
    executor.run(watch, no_results, *observer);
  } else {
    executor.run(CurrentRun::watch(), no_results);
  }
  return values;
}

void append_shape(std::string& key, const Shape& shape) {
  key += static_cast<char>(shape.rank());
  key.append(reinterpret_cast<const char*>(shape.begin()),
             sizeof(std::int64_t) * shape.dims().size());
}

void append_value(std::string& key, const Tensor& value) {
  if (value.size() == 0) return;
  if (is_plain(value.dtype()))
    return void(key.append(static_cast<const char*>(value.raw()), value.byte_size()));
  for (const std::string& text : value.to_vector<std::string>())
    key += fmt::format("{}:{}", text.size(), text);
}

/// A region, for one set of shapes and keys.
struct Compiled {
  struct Output {
    BufferId buffer = kNone;
    DType dtype = DType::kInvalid;
    Shape shape;
    /// Without a buffer, what tracing gave.
    Tensor known;
  };

  std::string signature;
  /// Null if the region's loops are too long to unroll.
  std::unique_ptr<Executable> executable;
  Interface interface;
  /// For each input; kNone if it is a key, or is empty or missing.
  std::vector<BufferId> inputs;
  std::vector<Output> outputs;
  std::vector<std::pair<BufferId, std::shared_ptr<const Tensor>>> constants;
};

class Region final : public Resource {
 public:
  explicit Region(RegionSource source)
      : source_(std::move(source)), card_(open_card(source_.card)) {
    Program& program = source_.program;
    for (const ValueInfo& value : program.values) {
      auto* cell = dynamic_cast<VariableCell*>(resource_of(value.value));
      if (cell != nullptr) cells_.push_back(cell);
    }
    std::ranges::sort(cells_);
    cells_.erase(std::unique(cells_.begin(), cells_.end()), cells_.end());
    program.steps.push_back({.op = &collect_op(),
                             .node = program.steps.back().node,
                             .inputs = source_.outputs,
                             .is_checked = true});
    Program traced = program;
    for (std::size_t at = 0; at < source_.is_on_card.size(); ++at) {
      Step& step = traced.steps[at];
      const Form* form = source_.is_on_card[at] ? form_of(step, program) : nullptr;
      if (form != nullptr && form->traced) step.op = form->traced.get();
    }
    traced_ = std::make_shared<const Plan>(std::move(traced));
    card_.add_user();
  }

  ~Region() override {
    try {
      const Card::Turn turn(card_);
      compiled_.clear();
    } catch (const Error&) {
      // A forked child leaves alone what its parent made on the card.
      for (Compiled& compiled : compiled_) static_cast<void>(compiled.executable.release());
    }
    card_.remove_user();
  }

  void run(KernelContext& c) {
    std::vector<Tensor> inputs;
    for (const Tensor* input : c.inputs().first(source_.is_key.size())) {
      const bool stays = input->device() == &card_ && !source_.is_key[inputs.size()];
      inputs.push_back(stays ? *input : to_host(*input));
    }
    if (run_compiled(inputs, c)) return;
    const std::vector<Tensor> outputs = run_and_collect(rolled_plan(), inputs, nullptr);
    for (int i = 0; i < std::ssize(outputs); ++i) c.set_output(i, outputs[i]);
  }

 private:
  /// The same steps, with the host driving their loops.
  std::shared_ptr<const Plan> rolled_plan() {
    const std::lock_guard lock(rolled_mutex_);
    if (!rolled_) {
      Program program = source_.program;
      partition(program, {.cards = {source_.card},
                          .precision = source_.precision,
                          .unrolls_loops = false,
                          .has_feeds_on_card = true});
      rolled_ = std::make_shared<const Plan>(std::move(program));
    }
    return rolled_;
  }

  bool run_compiled(std::vector<Tensor>& inputs, KernelContext& c) {
    const ResidentVariables variables(cells_, card_);
    const Card::Turn turn(card_);
    Compiled& compiled = compiled_for(inputs, variables);
    if (!compiled.executable) return false;
    try {
      execute(compiled, inputs, variables, c);
    } catch (const Error& error) {
      if (error.code() != Code::kResourceExhausted) throw;
      throw Error(error.code(), error.what() + compiled.executable->describe_largest_tensors(),
                  source_.program.steps.back().node->name);
    }
    return true;
  }

  Compiled& compiled_for(const std::vector<Tensor>& inputs, const ResidentVariables& variables) {
    std::string signature;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      signature += !inputs[i] ? 'm' : inputs[i].device() != nullptr ? 'd' : 'h';
      if (inputs[i]) append_shape(signature, inputs[i].shape());
      if (source_.is_key[i]) append_value(signature, inputs[i]);
    }
    for (const VariableCell* cell : cells_) append_shape(signature, variables.shape(*cell));
    const auto known = std::ranges::find(compiled_, signature, &Compiled::signature);
    if (known != compiled_.end()) {
      compiled_.splice(compiled_.begin(), compiled_, known);
      return *known;
    }
    Compiled made;
    try {
      made = compile(inputs, variables);
    } catch (const TraceTooLong&) {
      made = {};
    }
    made.signature = std::move(signature);
    if (compiled_.size() == kMaxSignatures) compiled_.pop_back();
    return compiled_.emplace_front(std::move(made));
  }

  Compiled compile(const std::vector<Tensor>& inputs, const ResidentVariables& variables) {
    Compiled compiled;
    const auto shape_of = [&](const VariableCell& cell) { return variables.shape(cell); };
    Tracer tracer(card_, source_.precision, shape_of);
    Computation& computation = tracer.computation;
    std::vector<Tensor> feeds;
    for (const Tensor& input : inputs) {
      BufferId& buffer = compiled.inputs.emplace_back(kNone);
      if (!input || source_.is_key[feeds.size()]) {
        feeds.push_back(input.clone());
        continue;
      }
      const auto kind = input.device() != nullptr ? Buffer::Kind::kBound : Buffer::Kind::kFeed;
      buffer = computation.add_buffer(kind, static_cast<std::int64_t>(input.byte_size()));
      feeds.push_back(tracer.tensor_of(load(computation, buffer, input.dtype(), input.shape())));
    }
    for (const Tensor& value : run_and_collect(traced_, feeds, &tracer)) {
      const bool is_fetched = source_.is_fetched[compiled.outputs.size()];
      Compiled::Output& output =
          compiled.outputs.emplace_back(Compiled::Output{kNone, value.dtype(), value.shape()});
      if (value.device() == nullptr || value.size() == 0) {
        output.known = value.device() == nullptr ? value : Tensor(value.dtype(), value.shape());
        continue;
      }
      const Array array = tracer.array_of(value);
      computation.origin = array.node().origin;
      output.buffer =
          computation.add_buffer(is_fetched ? Buffer::Kind::kFetch : Buffer::Kind::kBound,
                                 static_cast<std::int64_t>(value.byte_size()));
      store(array, output.buffer);
    }
    tracer.store_variables();
    compiled.interface = std::move(tracer.interface);
    compiled.executable = std::make_unique<Executable>(card_, std::move(computation));
    for (const auto& [buffer, value] : std::exchange(compiled.interface.constants, {})) {
      if (compiled.executable->uses(buffer))
        compiled.constants.emplace_back(buffer, card_.constant(value));
    }
    return compiled;
  }

  void execute(Compiled& compiled, std::vector<Tensor>& inputs, const ResidentVariables& variables,
               KernelContext& c) {
    Executable& executable = *compiled.executable;
    std::vector<Executable::Binding> bindings;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (compiled.inputs[i] == kNone) continue;
      Tensor& input = inputs[i];
      if (input.device() != nullptr && address_of(input) % kInputAlignment != 0)
        input = card_.upload(input);
      bindings.push_back({compiled.inputs[i], input.raw()});
    }
    for (const auto& [buffer, value] : compiled.constants)
      bindings.push_back({buffer, value->raw()});
    for (int i = 0; i < c.num_outputs(); ++i) {
      const Compiled::Output& output = compiled.outputs[i];
      Tensor value = output.buffer == kNone  ? output.known
                     : source_.is_fetched[i] ? Tensor(output.dtype, output.shape)
                                             : card_.allocate(output.dtype, output.shape);
      if (output.buffer != kNone) bindings.push_back({output.buffer, value.raw()});
      c.set_output(i, std::move(value));
    }

    std::vector<std::pair<VariableCell*, Tensor>> first_values;
    for (const Interface::Variable& variable : compiled.interface.variables) {
      if (!variable.had_value && variable.is_written) {
        first_values.emplace_back(variable.cell,
                                  card_.allocate(variable.cell->dtype(), variable.shape));
        bindings.push_back({variable.buffer, first_values.back().second.raw()});
      } else if (executable.uses(variable.buffer)) {
        const auto upload = [&](const Tensor& value) { return card_.upload(value); };
        bindings.push_back(
            {variable.buffer, variables.bring(*variable.cell, variable.is_written, upload)});
      }
    }
    std::vector<kernels::Philox> draws;
    draws.reserve(compiled.interface.draws.size());
    for (const auto& [step, blocks, buffer] : compiled.interface.draws) {
      const KernelContext::Call call{.op = step->op, .attrs = &step->attrs, .state = step->state};
      KernelContext context(call);
      bindings.push_back({buffer, &draws.emplace_back(take_blocks(context, blocks))});
    }
    executable.run(bindings);
    for (auto& [cell, value] : first_values) variables.initialize(*cell, std::move(value));
  }

  RegionSource source_;
  Card& card_;
  /// In the order that they are locked.
  std::vector<VariableCell*> cells_;
  std::shared_ptr<const Plan> traced_;
  /// The most recently used first. The card's turn guards it.
  std::list<Compiled> compiled_;
  Mutex rolled_mutex_;
  std::shared_ptr<const Plan> rolled_;
};

void region_kernel(KernelContext& c) {
  static_cast<Region*>(resource_of(*c.inputs().back()))->run(c);
}

}  // namespace

Step region_step(RegionSource source, Tensor& handle) {
  static const auto* const op = new OpDef{.type = "Gpu",
                                          .kernel_function = region_kernel,
                                          .effect = Effect::kStateful,
                                          .traits = {HoldsSteps{}}};
  Step step{.op = op, .node = source.program.steps.back().node, .is_checked = true};
  handle = make_handle(std::make_shared<Region>(std::move(source)));
  return step;
}

const OpDef& copy_to_host_op() {
  static const auto* const op =
      new OpDef{.type = "CopyToHost",
                .kernel_function = [](KernelContext& c) { c.set_output(0, to_host(c.input(0))); }};
  return *op;
}

const OpDef& copy_to_gpu_op() {
  constexpr Kernel kCopy = [](KernelContext& c) {
    const Tensor& value = c.input(0);
    const bool stays = value.size() == 0 || value.device() != nullptr;
    c.set_output(
        0, stays ? value : open_card(static_cast<int>(c.attr<std::int64_t>("card"))).upload(value));
  };
  static const auto* const op = new OpDef{.type = "CopyToGpu", .kernel_function = kCopy};
  return *op;
}

}  // namespace suiro::device

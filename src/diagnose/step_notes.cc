#include "diagnose/step_notes.h"

#include <algorithm>
#include <atomic>

#include "core/fail.h"
#include "core/memory_use.h"
#include "ops/math/elementwise.h"
#include "ops/math/selection.h"

namespace suiro::diagnose {
namespace {

/// A rough cost for each element, which shares out the time of a fused step. A product
/// comes first in its step, and dwarfs what it has absorbed.
double weight_of(const OpDef& op, bool is_first) {
  using enum kernels::Elementwise;
  constexpr double kProduct = 1e9;
  if (op.only_reshapes) return 0;
  const auto* elementwise = op.trait<ElementwiseOp>();
  const bool is_cheap =
      op.trait<ConvertsType>() != nullptr || op.trait<SelectsElements>() != nullptr;
  if (elementwise == nullptr) return is_first && !is_cheap ? kProduct : 1;
  const auto is_among = [&](std::initializer_list<kernels::Elementwise> functions) {
    return std::find(functions.begin(), functions.end(), elementwise->function) != functions.end();
  };
  if (is_among({kDiv, kDivNoNan, kReciprocal, kSqrt, kRsqrt, kSqrtGrad, kSoftsign})) return 2;
  const bool is_transcendental = is_among(
      {kPow,   kExp,   kExpm1,   kLog,     kLog1p, kSin,  kCos,      kTan,         kAsin,  kAcos,
       kAtan,  kSinh,  kCosh,    kTanh,    kErf,   kErfc, kLgamma,   kXlogy,       kAtan2, kAsinh,
       kAcosh, kAtanh, kDigamma, kSigmoid, kElu,   kSelu, kSoftplus, kSoftplusGrad});
  return is_transcendental ? 5 : 1;
}

int this_thread_number() {
  static std::atomic<int> count = 0;
  thread_local const int number = count++;
  return number;
}

bool has_outputs(const TraceEvent& event, const KernelContext::Call& call) {
  return std::equal(
      event.outputs.begin(), event.outputs.end(), call.outputs.begin(),
      [](const auto& known, const Tensor* now) { return known.shape == now->shape(); });
}

}  // namespace

std::vector<Share> shares_of(const Step& step) {
  std::vector<Share> shares;
  double total = 0;
  for (const auto [op, node] : step.all_parts()) {
    const SourceLocation location = forward_node(*node).location;
    shares.push_back({op->type, location.file == nullptr ? "" : location.file, location.line,
                      node->gradient_of != nullptr, weight_of(*op, shares.empty())});
    total += shares.back().fraction;
  }
  for (Share& share : shares) {
    share.fraction = total > 0 ? share.fraction / total : 1.0 / static_cast<double>(shares.size());
  }
  return shares;
}

EventMaker::EventMaker(const Program& program)
    : producers_(program.values.size()), descriptions_(program.steps.size()) {
  for (const auto& [id, node] : program.sources) producers_[id] = node;
  for (const Step& step : program.steps) {
    for (const ValueId id : step.outputs) producers_[id] = step.node;
  }
}

const std::shared_ptr<const TraceEvent>& EventMaker::describe(const Program& program,
                                                              const Step& step,
                                                              const KernelContext::Call& call) {
  std::shared_ptr<const TraceEvent>& known = descriptions_[&step - program.steps.data()];
  if (known && has_outputs(*known, call)) return known;
  TraceEvent event{.name = step.node->name,
                   .op = step.op->type,
                   .source = detail::describe(forward_node(*step.node).location)};
  for (const ValueId id : step.inputs) {
    if (producers_[id] != nullptr) event.inputs.push_back(producers_[id]->name);
  }
  // A ref variable is read on behalf of its user, whose name would be taken for a second call.
  if (step.op->effect == Effect::kReads && step.op != step.node->op && !event.inputs.empty()) {
    event.name = event.inputs[0];
  }
  for (const auto [op, node] : step.parts) event.fused.push_back(op->type + " " + node->name);
  for (const Tensor* output : call.outputs) {
    event.outputs.push_back({output->dtype(), output->shape()});
  }
  return known = std::make_shared<const TraceEvent>(std::move(event));
}

EventMaker::Event EventMaker::event(std::shared_ptr<const TraceEvent> description,
                                    Clock::time_point start, Clock::time_point end) {
  return {std::move(description), start, end - start, this_thread_number(),
          static_cast<std::int64_t>(memory_in_use())};
}

TraceEvent EventMaker::Event::expanded() const {
  using std::chrono::nanoseconds;
  static const nanoseconds clock_to_calendar =
      std::chrono::system_clock::now().time_since_epoch() - Clock::now().time_since_epoch();
  TraceEvent event = *description;
  event.start_nanoseconds = nanoseconds(start.time_since_epoch() + clock_to_calendar).count();
  event.nanoseconds = nanoseconds(duration).count();
  event.thread = thread;
  event.bytes_in_use = bytes_in_use;
  return event;
}

}  // namespace suiro::diagnose

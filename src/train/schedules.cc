// Where both operands of an operator add nodes, one is named first, to keep TensorFlow's order.
#include "suiro/schedules.h"

#include <numbers>

#include "core/fail.h"
#include "suiro/array.h"
#include "suiro/control_flow.h"
#include "suiro/math.h"
#include "suiro/random.h"
#include "suiro/scope.h"
#include "train/literal.h"

namespace suiro::train {
namespace {

using Results = std::vector<Input>;

/// Opens a schedule's scope, and converts its settings to the type of its rate.
class Schedule {
 public:
  Schedule(const Name& name, std::string_view usual, const Input& initial_rate, const Input& step)
      : scope_(name, usual, {initial_rate, step}) {
    if (!step) fail(Code::kBadValue, "{} needs a global step", usual);
    rate_ = convert(initial_rate, {}, "initial_learning_rate");
    if (!is_floating(rate_.dtype())) {
      fail(Code::kBadType, "the learning rate must be floating-point, but is {}", rate_.dtype());
    }
  }

  Output rate() const { return rate_; }
  Name name() const { return scope_.name(); }
  Output real(const Input& setting) const { return cast(setting, rate_.dtype()); }
  Output times(Output factor) const { return call("Mul", {rate_, factor}, {}, name()); }

  Output progress(const Input& step, Output period, bool staircase) const {
    const Output periods = real(step) / period;
    return staircase ? call("Floor", {periods}) : periods;
  }

  /// 1 + cos(pi * fraction)
  Output wave(Output fraction) const {
    return 1.0 + call("Cos", {constant(std::numbers::pi, rate_.dtype()) * fraction});
  }

 private:
  OpScope scope_;
  Output rate_;
};

/// Absent variances mean no noise.
Output linear_cosine(const Schedule& schedule, const Input& step, const Input& decay_steps,
                     const Input& initial_variance, const Input& variance_decay,
                     const LinearCosineOptions& options) {
  const Output length = schedule.real(decay_steps);
  const Output first_variance = initial_variance ? schedule.real(initial_variance) : Output();
  const Output variance_power = initial_variance ? schedule.real(variance_decay) : Output();
  const Output periods = schedule.real(options.num_periods);
  const Output alpha = schedule.real(options.alpha);
  const Output beta = schedule.real(options.beta);
  const Output done = call("Minimum", {schedule.real(step), length});
  Output line = (length - done) / length;
  if (first_variance) {
    const Output deviation =
        call("Sqrt", {first_variance / call("Pow", {1.0 + done, variance_power})});
    line = line + random_normal(line.shape().is_known() ? Input(line.shape()) : Input(shape(line)),
                                0.0, deviation, line.dtype());
  }
  const Output fraction = done / length;
  const Output wave = 0.5 * schedule.wave(2.0 * periods * fraction);
  return schedule.times((alpha + line) * wave + beta);
}

Output boundary_for(const Input& boundary, DType step_type) {
  const Output converted = boundary.is_untyped() && !is_integer(step_type)
                               ? convert(boundary, step_type)
                               : convert(boundary);
  if (converted.dtype() == step_type) return converted;
  if (converted.dtype() == int32 && step_type == int64) return cast(converted, int64);
  fail(Code::kBadValue, "the boundaries are {} but the step is {}; they must have one type",
       converted.dtype(), step_type);
}

}  // namespace

Output exponential_decay(const Input& rate, const Input& step, const Input& decay_steps,
                         const Input& decay_rate, bool staircase, const Name& name) {
  const Schedule schedule(name, "ExponentialDecay", rate, step);
  const Output period = schedule.real(decay_steps);
  const Output base = schedule.real(decay_rate);
  return schedule.times(call("Pow", {base, schedule.progress(step, period, staircase)}));
}

Output natural_exp_decay(const Input& rate, const Input& step, const Input& decay_steps,
                         const Input& decay_rate, bool staircase, const Name& name) {
  const Graph graph = [&] {
    const OpScope of_inputs({}, {}, {rate, step});
    return default_graph();
  }();
  const GraphScope in_graph(graph);
  const Output base = call("Exp", {call("Neg", {decay_rate})});
  return exponential_decay(rate, step, decay_steps, base, staircase, name);
}

Output inverse_time_decay(const Input& rate, const Input& step, const Input& decay_steps,
                          const Input& decay_rate, bool staircase, const Name& name) {
  const Schedule schedule(name, "InverseTimeDecay", rate, step);
  const Output period = schedule.real(decay_steps);
  const Output slope = schedule.real(decay_rate);
  const Output progress = schedule.progress(step, period, staircase);
  const Output divisor = call("Add", {schedule.real(constant(1)), call("Mul", {slope, progress})});
  return call("RealDiv", {schedule.rate(), divisor}, {}, schedule.name());
}

Output polynomial_decay(const Input& rate, const Input& step, const Input& decay_steps,
                        const Input& end_rate, const Input& power, bool cycle, const Name& name) {
  const Schedule schedule(name, "PolynomialDecay", rate, step);
  const Output end = schedule.real(end_rate);
  const Output exponent = schedule.real(power);
  Output done = schedule.real(step);
  Output length = schedule.real(decay_steps);
  const Input period = decay_steps.is_untyped() ? decay_steps : length;
  if (cycle) {
    const Output cycles = cond(
        call("Equal", {done, 0}), [&] { return Results{constant(1.0, done.dtype())}; },
        [&] { return Results{call("Ceil", {done / period})}; })[0];
    length = call("Mul", {length, cycles});
  } else {
    done = call("Minimum", {done, period});
  }
  const Output fraction = call("RealDiv", {done, length}, {}, "div");
  const Output rest = call("Mul", {schedule.rate() - end, call("Pow", {1 - fraction, exponent})});
  return call("Add", {rest, end}, {}, schedule.name());
}

Output piecewise_constant(const Input& step, const std::vector<Input>& boundaries,
                          const std::vector<Input>& values, const Name& name) {
  if (values.size() != boundaries.size() + 1) {
    fail(Code::kBadValue, "{} boundaries need {} values, but there are {}", boundaries.size(),
         boundaries.size() + 1, values.size());
  }
  for (std::size_t i = 1; i < boundaries.size(); ++i) {
    const auto before = detail::literal_number(boundaries[i - 1]);
    const auto after = detail::literal_number(boundaries[i]);
    if (before && after && *after < *before) {
      fail(Code::kBadValue, "the boundaries must rise, but {} follows {}", *after, *before);
    }
  }
  const OpScope scope(name, "PiecewiseConstant", {step, boundaries, values});
  const Output now = convert(step);
  Output result = convert(values.back());
  for (std::size_t i = boundaries.size(); i-- > 0;) {
    const Output value = convert(values[i]);
    if (value.dtype() != result.dtype()) {
      fail(Code::kBadValue, "the values must have one type, but are {} and {}", value.dtype(),
           result.dtype());
    }
    result = where(now <= boundary_for(boundaries[i], now.dtype()), value, result);
  }
  return identity(result, scope.name());
}

Output cosine_decay(const Input& rate, const Input& step, const Input& decay_steps,
                    const Input& alpha, const Name& name) {
  const Schedule schedule(name, "CosineDecay", rate, step);
  const Output length = schedule.real(decay_steps);
  const Output wave = 0.5 * schedule.wave(call("Minimum", {schedule.real(step), length}) / length);
  return call("Mul", {schedule.rate(), detail::one_minus(alpha) * wave + alpha});
}

Output cosine_decay_restarts(const Input& rate, const Input& step, const Input& first_decay_steps,
                             const Input& t_mul, const Input& m_mul, const Input& alpha,
                             const Name& name) {
  const Schedule schedule(name, "SGDRDecay", rate, step);
  const Output first_length = schedule.real(first_decay_steps);
  const Output floor = schedule.real(alpha);
  const Output stretch = schedule.real(t_mul);
  const Output shrink = schedule.real(m_mul);
  const Output periods = schedule.real(step) / first_length;
  const auto power = [](Output x, Output y) { return call("Pow", {x, y}, {}, "pow"); };

  // Each gives the number of restarts, and the fraction of the current period that has passed.
  const auto equal_periods = [&] {
    const Output restarts = call("Floor", {periods});
    return Results{restarts, periods - restarts};
  };
  const auto growing_periods = [&] {
    const Output growth = call("Log", {1.0 - periods * (1.0 - stretch)});
    const Output restarts = call("Floor", {growth / call("Log", {stretch})});
    const Output series = 1.0 - power(stretch, restarts);
    const Output since_restart = periods - series / (1.0 - stretch);
    return Results{restarts, since_restart / power(stretch, restarts)};
  };
  const std::vector<Output> place =
      cond(call("Equal", {stretch, 1.0}), equal_periods, growing_periods);

  const Output height = 0.5 * power(shrink, place[0]);
  const Output wave = height * schedule.wave(place[1]);
  return schedule.times((1 - floor) * wave + floor);
}

Output linear_cosine_decay(const Input& rate, const Input& step, const Input& decay_steps,
                           const LinearCosineOptions& options, const Name& name) {
  return linear_cosine({name, "LinearCosineDecay", rate, step}, step, decay_steps, {}, {}, options);
}

Output noisy_linear_cosine_decay(const Input& rate, const Input& step, const Input& decay_steps,
                                 const Input& initial_variance, const Input& variance_decay,
                                 const LinearCosineOptions& options, const Name& name) {
  return linear_cosine({name, "NoisyLinearCosineDecay", rate, step}, step, decay_steps,
                       initial_variance, variance_decay, options);
}

}  // namespace suiro::train

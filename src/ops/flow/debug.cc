// Ops that show or check values as a graph runs.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>

#include "ops/forerunner.h"
#include "ops/op.h"

namespace suiro {
namespace {

/// Inputs from 1 on, each in brackets.
std::string summarize_data(const KernelContext& c, std::string_view separator) {
  std::string text;
  for (int i = 1; i < c.num_inputs(); ++i) {
    const Tensor& value = c.input(i);
    const std::string shown = value.to_string(c.attr<std::int64_t>("summarize"));
    if (i > 1) text += separator;
    text += value.rank() == 0 ? "[" + shown + "]" : shown;
  }
  return text;
}

struct CallCount final : Resource {
  std::atomic<std::int64_t> calls = 0;
};

void print_kernel(KernelContext& c) {
  c.set_output(0, c.input(0));
  const auto first_n = c.attr<std::int64_t>("first_n");
  auto& count = c.node_state<CallCount>([] { return std::make_shared<CallCount>(); });
  if (first_n >= 0 && count.calls++ >= first_n) return;
  const std::string line = c.attr<std::string>("message") + summarize_data(c, "") + "\n";
  static_cast<void>(std::fwrite(line.data(), 1, line.size(), stderr));
}

void assert_shape(ShapeContext& c) {
  require(dims_compatible(c.input(0).size(), 1),
          "the condition must be one bool, but has shape {}; reduce it with reduce_all",
          c.input(0));
}

void assert_kernel(KernelContext& c) {
  if (!c.input(0).item<bool>()) fail("assertion failed: {}", summarize_data(c, " "));
}

void check_numerics_kernel(KernelContext& c) {
  const Tensor values = c.input(0).dtype() == float16 ? c.input(0).cast(float32) : c.input(0);
  bool has_nan = false;
  bool has_infinity = false;
  dispatch<float, double>(values.dtype(), [&]<class T>() {
    for (const T value : std::span(values.data<T>(), values.size())) {
      has_nan |= std::isnan(value);
      has_infinity |= std::isinf(value);
    }
  });
  require(!has_nan && !has_infinity, "{} : Tensor had {} values", c.attr<std::string>("message"),
          !has_nan       ? "Inf"
          : has_infinity ? "Inf and NaN"
                         : "NaN");
  c.set_output(0, c.input(0));
}

void check_numerics_gradient(GradientContext& g) {
  const std::string message = "the gradient of " + g.attr<std::string>("message");
  g.set(0, call("CheckNumerics", {g.grad()}, {{"message", message}}));
}

void timestamp_kernel(KernelContext& c) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  *c.allocate().data<double>() = now.count();
}

}  // namespace

void register_debug_ops(Registry& ops) {
  ops.add(
         "Print(input: T, data: U; T: type, U: list(type), message: string = '',"
         " first_n: int = -1, summarize: int = 3) -> output: T")
      .with_effect(Effect::kStateful)
      .shape(unchanged_shape)
      .kernel(print_kernel)
      .gradient([](GradientContext& g) { g.set(0, g.raw_grad()); })
      .exported("print");
  ops.add("Assert(condition: bool, data: T; T: list(type), summarize: int = 3)")
      .with_effect(Effect::kStateful)
      .with_trait(RunsInAnyOrder{})
      .shape(assert_shape)
      .kernel(assert_kernel)
      .no_gradient();
  // Stateful, so that a check whose result is unused still runs.
  ops.add("CheckNumerics(tensor: T; T: floating, message: string) -> output: T")
      .with_effect(Effect::kStateful)
      .with_trait(RunsInAnyOrder{})
      .shape(unchanged_shape)
      .kernel(check_numerics_kernel)
      .gradient(check_numerics_gradient)
      .exported("check_numerics");
  ops.add("Timestamp() -> ts: float64")
      .with_effect(Effect::kStateful)
      .shape(scalar_shape)
      .kernel(timestamp_kernel)
      .no_gradient();
}

}  // namespace suiro

#include "suiro/derivatives.h"

#include <atomic>

#include "core/fail.h"
#include "suiro/array.h"
#include "suiro/control_flow.h"
#include "suiro/math.h"
#include "suiro/scope.h"

namespace suiro {

std::vector<Output> hessians(const std::vector<Input>& ys, const std::vector<Input>& xs,
                             const Name& name) {
  const OpScope scope(name, "hessians", {Input(ys), Input(xs)});
  const GradientOptions or_zeros{.zeros_if_unconnected = true};
  const std::vector<Gradient> slopes = gradients(ys, xs, or_zeros);
  std::vector<Output> results;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    const Output slope = slopes[i].dense();
    const Output flat = reshape(slope, {-1});
    const auto row = [&](const Outputs& index) -> std::vector<Input> {
      return {gradients({gather(flat, index[0])}, {xs[i]}, or_zeros)[0]};
    };
    const Output rows = map_fn(row, {range(size(flat))}, {flat.dtype()})[0];
    results.push_back(reshape(rows, concat({shape(slope), shape(slope)}, 0)));
  }
  return results;
}

std::vector<Output> custom_gradient(const std::vector<Input>& results,
                                    const std::vector<Input>& inputs, CustomGradient rule,
                                    const Name& name) {
  const OpScope scope(name, "IdentityN", {Input(results), Input(inputs)});
  const int result_count = static_cast<int>(results.size());
  static std::atomic<int> rules_made = 0;
  const std::string rule_name = fmt::format("CustomGradient-{}", ++rules_made);
  register_gradient(rule_name, [result_count, rule = std::move(rule)](GradientContext& g) {
    std::vector<Output> by_results(result_count);
    for (int i = 0; i < result_count; ++i) by_results[i] = g.grad(i);
    const std::vector<Gradient> by_inputs = rule(by_results);
    const int input_count = g.op().num_inputs() - result_count;
    require(std::ssize(by_inputs) == input_count,
            "its custom gradient must give {} gradients, one for each input, but gave {}",
            input_count, by_inputs.size());
    for (int i = 0; i < input_count; ++i) g.set(result_count + i, by_inputs[i]);
  });

  std::vector<Input> all = results;
  all.insert(all.end(), inputs.begin(), inputs.end());
  const GradientOverride use_rule("IdentityN", rule_name);
  std::vector<Output> outputs = create_op("IdentityN", {Input(all)}, {}, scope.name()).outputs();
  outputs.resize(result_count);
  return outputs;
}

}  // namespace suiro

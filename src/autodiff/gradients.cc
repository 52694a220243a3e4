#include "suiro/gradients.h"

#include "autodiff/backprop.h"
#include "autodiff/zeros.h"
#include "core/fail.h"
#include "suiro/array.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

Output differentiation_target(const Input& x) {
  const bool is_source = x.kind() == Input::Kind::kSource;
  const Output reference = is_source ? x.tensor_source()->reference() : Output();
  return reference ? reference : convert(x, {}, "x");
}

Output seed_for(Output y, const Input& given) {
  if (!given) {
    if (is_complex(y.dtype())) {
      fail(Code::kBadType, "{} is complex, so its gradient must be given in grad_ys",
           describe(y.op().node()));
    }
    const Output one = constant(1, y.dtype(), {}, "grad_ys");
    return call("Fill", {gradient_shape_tensor(y), one});
  }
  const Output seed = convert_preferring(given, y.dtype(), "grad_ys");
  if (seed.dtype() != y.dtype()) {
    fail(Code::kBadType, "{} is {}, but its entry in grad_ys is {}", describe(y.op().node()),
         y.dtype(), seed.dtype());
  }
  if (y.shape().is_known() && seed.shape() == y.shape()) return identity(seed, "grad_ys");
  // Rules may take a gradient to have its tensor's shape, so one that only broadcasts is widened.
  return call("BroadcastTo", {seed, gradient_shape_tensor(y)}, {}, "grad_ys");
}

}  // namespace

std::vector<Gradient> gradients(const std::vector<Input>& ys, const std::vector<Input>& xs,
                                const GradientOptions& options, const Name& name) {
  if (!options.grad_ys.empty() && options.grad_ys.size() != ys.size()) {
    fail(Code::kBadValue, "gradients was given {} ys but {} grad_ys", ys.size(),
         options.grad_ys.size());
  }
  const OpScope scope(name, "gradients", {Input(ys), Input(xs), Input(options.grad_ys)});
  std::vector<Output> sources(xs.size());
  std::vector<Output> targets(ys.size());
  for (std::size_t i = 0; i < ys.size(); ++i) targets[i] = convert(ys[i], {}, "y");
  for (std::size_t i = 0; i < xs.size(); ++i) sources[i] = differentiation_target(xs[i]);

  const detail::FlowContext* caller = detail::current_context();
  for (const auto* values : {&targets, &sources}) {
    for (const Output value : *values) {
      if (encloses(loop_of(detail::context_of(value)), caller)) continue;
      fail(Code::kBadValue, "{} is inside a while_loop, so gradients must be called there too",
           describe(value.op().node()));
    }
  }

  const Activity activity(targets, sources, options.stop_gradients, caller);
  Backprop backprop(activity);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (!activity.is_active(targets[i])) continue;
    backprop.add(targets[i],
                 seed_for(targets[i], options.grad_ys.empty() ? Input() : options.grad_ys[i]));
  }
  backprop.run();

  std::vector<Gradient> results;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    results.push_back(backprop.total(sources[i]));
    if (!results.back() && options.zeros_if_unconnected) {
      results.back() = zero_gradient(sources[i], xs[i].dtype());
    }
  }
  return results;
}

}  // namespace suiro

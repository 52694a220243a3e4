#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "suiro/graph.h"
#include "suiro/input.h"

#pragma GCC visibility push(default)

namespace suiro {

/// Some rows of a tensor that is zero elsewhere: row `indices[i]` is `values[i]`, and repeated
/// rows add up. `dense_shape` may be absent.
struct IndexedSlices {
  Output values;
  Output indices;
  Output dense_shape;
};

/// A gradient: none, a dense tensor, or IndexedSlices.
class Gradient {
 public:
  Gradient() = default;
  Gradient(Output dense) : slices_{dense, {}, {}} {}
  Gradient(IndexedSlices slices) : slices_(slices) {}

  explicit operator bool() const { return static_cast<bool>(slices_.values); }
  bool is_sparse() const { return static_cast<bool>(slices_.indices); }
  /// The dense tensor, or the slices' values.
  Output values() const { return slices_.values; }
  const IndexedSlices& slices() const { return slices_; }
  /// The gradient as one tensor, adding nodes if it is sparse. No output if there is none.
  Output dense(const Name& name = {}) const;

  /// Lets a Gradient be an op's Input, as dense().
  std::shared_ptr<const TensorSource> source() const;

 private:
  IndexedSlices slices_;
};

/// What a gradient rule is given, and where it leaves its results. It is valid until the rule
/// returns.
class GradientContext {
 public:
  GradientContext(Operation op, std::vector<Gradient> of_outputs, std::vector<bool> needed);

  Operation op() const { return op_; }
  Output input(int index) const { return op_.input(index); }
  Output output(int index = 0) const { return op_.output(index); }
  template <class T>
  const T& attr(std::string_view name) const {
    return op_.attrs().get<T>(name);
  }

  /// The gradient of an output, dense, and zeros if nothing depends on that output.
  Output grad(int index = 0);
  /// The gradient of an output as it arrived: it may be none or sparse.
  const Gradient& raw_grad(int index = 0) const { return of_outputs_.at(index); }

  /// Whether the gradient of an input will be used. A rule may skip those that will not.
  bool needs(int index) const { return needed_.at(index); }
  /// Sets the gradient of an input. Those never set are none.
  void set(int index, Gradient gradient) { of_inputs_.at(index) = gradient; }
  const std::vector<Gradient>& results() const { return of_inputs_; }

 private:
  Operation op_;
  std::vector<Gradient> of_outputs_;
  std::vector<bool> needed_;
  std::vector<Gradient> of_inputs_;
};

using GradientRule = std::function<void(GradientContext&)>;

/// Registers `rule` for the op type `name`, or under a new name for GradientOverride. An empty
/// rule means that no gradient flows. Throws kBadKey if `name` has a rule already. The rule is
/// kept until the process ends, and is called by whichever threads call gradients().
void register_gradient(const std::string& name, GradientRule rule);

struct GradientOptions {
  /// The gradient of each y. Absent entries, or none at all, mean ones.
  std::vector<Input> grad_ys = {};
  /// Tensors to treat as constants.
  std::vector<Output> stop_gradients = {};
  /// Gives zeros rather than none for an x that the ys do not depend on.
  bool zeros_if_unconnected = false;
};

/// Adds the nodes that compute the derivative of the sum of `ys` by each of `xs`, which are
/// Outputs or Variables. The results can be differentiated in turn. Throws kNoGradient if a node on
/// the way has no rule.
std::vector<Gradient> gradients(const std::vector<Input>& ys, const std::vector<Input>& xs,
                                const GradientOptions& options = {}, const Name& name = {});

/// The sum of gradients of one tensor. It is sparse if all of them are.
Gradient add_gradients(const std::vector<Gradient>& terms);

}  // namespace suiro

#pragma GCC visibility pop

// Ops of your own. Once registered, an op is built with call() or create_op(), and is optimised,
// differentiated, saved and imported as a built-in one is. docs/cpp.md describes signatures.
//
//   register_op({
//       .signature = "Cube(x: float32) -> y: float32",
//       .shape = [](OpShapes& c) { c.set_output(0, c.input(0)); },
//       .kernel = [](OpCall& c) {
//         const float* x = c.input(0).data<float>();
//         std::transform(x, x + c.input(0).size(), c.allocate().data<float>(), cube);
//       },
//       .gradient = [](GradientContext& g) { g.set(0, 3 * square(g.input(0)) * g.grad()); },
//   });
//   Output y = call("Cube", {x});
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "suiro/attr.h"
#include "suiro/gradients.h"
#include "suiro/tensor.h"

namespace suiro {

namespace detail {
struct OpShapesState;
struct OpCallState;
}  // namespace detail

#pragma GCC visibility push(default)

/// What a shape rule sees. It, and all that it returns, is valid until the rule returns. Inputs and
/// outputs are numbered with lists flattened, and a number out of range throws.
class OpShapes {
 public:
  OpShapes(const OpShapes&) = delete;
  OpShapes& operator=(const OpShapes&) = delete;

  const Attrs& attrs() const;
  template <class T>
  const T& attr(std::string_view name) const {
    return attrs().get<T>(name);
  }

  int num_inputs() const;
  /// Sizes, or the rank, may be unknown before a run.
  const Shape& input(int index) const;
  DType input_dtype(int index) const;
  /// The value of an input. Before a run, it is null unless the input is a constant.
  const Tensor* value(int index) const;

  int num_outputs() const;
  /// An output that is never set has an unknown shape.
  void set_output(int index, Shape shape);

  /// For the library's own use.
  explicit OpShapes(detail::OpShapesState& state) : state_(state) {}

 private:
  detail::OpShapesState& state_;
};

/// What a kernel sees, numbered as in OpShapes. It is for the kernel's own thread, and is valid
/// until the kernel returns.
class OpCall {
 public:
  OpCall(const OpCall&) = delete;
  OpCall& operator=(const OpCall&) = delete;

  const Attrs& attrs() const;
  template <class T>
  const T& attr(std::string_view name) const {
    return attrs().get<T>(name);
  }

  int num_inputs() const;
  /// Never write to its elements, and clone() it to keep it: it may be a view of a feed.
  const Tensor& input(int index) const;

  int num_outputs() const;
  DType output_dtype(int index = 0) const;
  /// Makes an output, uninitialised, of the shape that the rule gave.
  Tensor& allocate(int index = 0);
  /// Makes an output whose shape the rule left unknown, in whole or in part.
  Tensor& allocate(int index, const Shape& shape);
  /// Makes an existing tensor an output, such as a view of an input. A borrowed one is copied.
  void set_output(int index, Tensor value);

  /// Calls `body(begin, end)` on ranges that together cover [0, count), on the session's threads if
  /// `count` items of `nanoseconds_each` are worth that. An exception from `body` is rethrown here.
  void parallel_for(std::int64_t count, double nanoseconds_each,
                    const std::function<void(std::int64_t, std::int64_t)>& body) const;

  /// For the library's own use.
  explicit OpCall(detail::OpCallState& state) : state_(state) {}

 private:
  detail::OpCallState& state_;
};

/// The functions are kept until the process ends, and may be called by several threads at once. The
/// rule and the kernel fail by throwing any std::exception. It reaches the caller as an Error that
/// names the node, with its own code if it is an Error and kUnknown if not.
struct CustomOp {
  /// "Name(inputs; attrs) -> outputs". Refs and resources cannot be arguments.
  std::string signature;
  /// Checks the inputs and gives the outputs' shapes, both as the node is added and in a run, so
  /// the kernel sees only what it accepted. If it is empty, all shapes are unknown.
  std::function<void(OpShapes&)> shape = {};
  /// Makes every output. It is skipped if the op has no state and all its outputs are empty.
  std::function<void(OpCall&)> kernel = {};
  /// If it is empty, differentiating the op is an error until register_gradient() gives it a rule.
  GradientRule gradient = {};
  /// True if the results can differ for the same inputs, or the kernel does more than give them.
  /// Otherwise a node may be computed ahead of the run, merged with a twin, or dropped.
  bool is_stateful = false;
};

/// Adds an op for the whole process. Any thread may call it at any time, but a graph that was
/// imported earlier cannot run its nodes of this type. Throws kBadValue if `op` is ill formed and
/// kBadKey if its name is taken, and then registers nothing.
void register_op(CustomOp op);

#pragma GCC visibility pop

}  // namespace suiro

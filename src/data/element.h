// What queues, readers and datasets share.
#pragma once

#include <span>
#include <vector>

#include "core/mutex.h"
#include "exec/current_run.h"
#include "kernels/philox.h"
#include "ops/op.h"

namespace suiro::data {

/// One item of a queue or a dataset: a tensor for each of its components.
using Element = std::vector<Tensor>;

/// The inputs from `first` on, in a form that may outlive the run.
Element retained_inputs(const KernelContext& c, int first);
void set_outputs(KernelContext& c, Element element);
/// The shape rule of an op whose outputs are an element, with the attr `output_shapes`.
void element_shapes(ShapeContext& c);
/// set_outputs() for such an op. Throws unless the element has the declared types and shapes.
void set_checked_outputs(KernelContext& c, Element element);

/// The length of the first axis, which all components must share.
std::int64_t count_rows(const Element& rows);
/// Sets `row` to views of each component at `index` of its first axis.
void take_row(const Element& rows, std::int64_t index, Element& row);

/// Copies the components that are small views, for an element that may outlast its source.
void compact_all(Element& element);

/// One component of `elements`, which are not none and agree in shape, along a new first axis.
Tensor stack_component(std::span<const Element> elements, std::size_t component);
/// The same, with each padded by the scalar `padding` to `shape`, or where that is unknown to the
/// longest.
Tensor pad_component(std::span<const Element> elements, std::size_t component, const Shape& shape,
                     const Tensor& padding);

/// Input `i`, which `what` names and which must be a scalar.
const Tensor& scalar_at(const KernelContext& c, int i, std::string_view what);
/// The same for an integer that must be at least `least`.
std::int64_t integer_from(const KernelContext& c, int i, std::string_view what, std::int64_t least);

/// What input `i` refers to, which must be a T; `what` names that kind.
template <class T>
T& resource_at(const KernelContext& c, int i, std::string_view what) {
  auto* resource = dynamic_cast<T*>(resource_of(c.input(i)));
  require(resource != nullptr, "input {} is not {}", i, what);
  return *resource;
}

/// Sets output 0 to the handle of the one resource that this node has in this session.
void publish(KernelContext& c, FunctionRef<std::shared_ptr<Resource>()> make);

/// Waits for `is_ready()`, and throws if the run must stop first. `lock` is held again either way,
/// but not while the run is checked, which may call into Python.
void wait_until(ConditionVariable& changed, std::unique_lock<Mutex>& lock,
                FunctionRef<bool()> is_ready);

/// Takes a turn whose holder may be waiting, and throws if the run must stop first.
std::unique_lock<Turn> take_turn(Turn& turn);

/// Sets a flag while a turn's holder reads. A fork tries to wait for that; if the next holder finds
/// the flag set, it did not, and what was being read is half changed.
class ReadingMark {
 public:
  explicit ReadingMark(bool& flag) : flag_(flag) { flag_ = true; }
  ReadingMark(const ReadingMark&) = delete;
  ReadingMark& operator=(const ReadingMark&) = delete;
  ~ReadingMark() { flag_ = false; }

 private:
  const LongWork work_;
  bool& flag_;
};

/// The words of a Philox stream, one at a time.
class RandomWords {
 public:
  /// Two zeros ask for an unpredictable stream.
  RandomWords(std::uint64_t seed, std::uint64_t seed2);

  std::uint32_t next() {
    if (taken_ % 4 == 0) block_ = start_.skipping(taken_ / 4).block();
    return block_[taken_++ % 4];
  }

 private:
  kernels::Philox start_;
  kernels::Philox::Block block_ = {};
  std::uint64_t taken_ = 0;
};

/// Defines an op that has state and no gradient.
OpDef& add_stateful(Registry& ops, std::string_view type, std::string_view signature, Kernel kernel,
                    ShapeRule rule = scalar_shape);

}  // namespace suiro::data

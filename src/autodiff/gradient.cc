// Gradients as values: making them dense, and adding them up.
#include <algorithm>

#include "core/fail.h"
#include "graph/node.h"
#include "suiro/array.h"
#include "suiro/gradients.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

class GradientSource final : public TensorSource {
 public:
  explicit GradientSource(Gradient gradient) : gradient_(gradient) {}

  Graph graph() const override { return gradient_.values().graph(); }
  DType dtype() const override { return gradient_.values().dtype(); }
  Shape shape() const override {
    Shape known = gradient_.values().shape();
    if (gradient_.is_sparse() && known.rank() > 0) known[0] = kUnknown;
    return known;
  }
  Output value(const Name& name) const override { return gradient_.dense(name); }

 private:
  Gradient gradient_;
};

IndexedSlices concatenate(const std::vector<Gradient>& terms) {
  const bool is_wide = std::any_of(terms.begin(), terms.end(), [](const Gradient& term) {
    return term.slices().indices.dtype() == int64;
  });
  std::vector<Input> values;
  std::vector<Input> indices;
  for (const Gradient& term : terms) {
    const Output rows = term.slices().indices;
    values.emplace_back(term.values());
    indices.emplace_back(is_wide && rows.dtype() != int64 ? call("Cast", {rows}, {{"DstT", int64}})
                                                          : rows);
  }
  return {concat(values, 0), concat(indices, 0), terms.front().slices().dense_shape};
}

}  // namespace

Output Gradient::dense(const Name& name) const {
  if (!is_sparse()) return slices_.values;
  if (!slices_.dense_shape) {
    fail(Code::kBadValue, "IndexedSlices of {} cannot be made dense, as they have no dense_shape",
         describe(slices_.values.op().node()));
  }
  const OpScope scope(name, "dense", {slices_.values});
  const Output rows =
      call("StridedSlice", {slices_.dense_shape, {0}, {1}, {1}}, {{"shrink_axis_mask", 1}});
  return call("UnsortedSegmentSum", {slices_.values, slices_.indices, rows}, {}, scope.name());
}

std::shared_ptr<const TensorSource> Gradient::source() const {
  return *this ? std::make_shared<GradientSource>(*this) : nullptr;
}

Gradient add_gradients(const std::vector<Gradient>& terms) {
  std::vector<Gradient> present = terms;
  std::erase_if(present, [](const Gradient& term) { return !term; });
  if (present.size() <= 1) return present.empty() ? Gradient() : present.front();
  const auto is_sparse = [](const Gradient& term) { return term.is_sparse(); };
  if (std::all_of(present.begin(), present.end(), is_sparse)) return concatenate(present);
  std::vector<Output> dense(present.size());
  std::transform(present.begin(), present.end(), dense.begin(),
                 [](const Gradient& term) { return term.dense(); });
  return call("AddN", {dense});
}

// GCC takes a class's visibility from its first declaration, which may be graph/op_def.h's.
[[gnu::visibility("default")]] GradientContext::GradientContext(Operation op,
                                                                std::vector<Gradient> of_outputs,
                                                                std::vector<bool> needed)
    : op_(op),
      of_outputs_(std::move(of_outputs)),
      needed_(std::move(needed)),
      of_inputs_(op.num_inputs()) {}

[[gnu::visibility("default")]] Output GradientContext::grad(int index) {
  Gradient& gradient = of_outputs_.at(index);
  gradient = gradient ? gradient.dense() : zeros_like(op_.output(index));
  return gradient.values();
}

}  // namespace suiro

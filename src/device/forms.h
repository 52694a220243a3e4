// What each op is on a GPU.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/fail.h"
#include "core/shape_math.h"
#include "device/trace.h"
#include "ops/integer_input.h"

namespace suiro::device {

/// What a form sees. The op's shape rule has accepted its inputs.
class FormContext {
 public:
  FormContext(KernelContext& kernel, Tracer& tracer) : kernel_(kernel), tracer_(tracer) {}

  const KernelContext& kernel() const { return kernel_; }
  Tracer& tracer() const { return tracer_; }
  Computation& owner() const { return tracer_.computation; }
  const OpDef& op() const { return kernel_.op(); }
  const Attrs& attrs() const { return kernel_.attrs(); }
  template <class T>
  const T& attr(std::string_view name) const {
    return kernel_.attr<T>(name);
  }
  /// False if the op has no such attr.
  bool flag(std::string_view name) const;
  int num_inputs() const { return kernel_.num_inputs(); }

  /// In the type that arithmetic on it is done in.
  Array input(int i) const { return widened(stored_input(i)); }
  Array stored_input(int i) const { return tracer_.array_of(kernel_.input(i)); }
  /// One of the form's host inputs.
  const Tensor& host(int i) const { return kernel_.input(i); }
  const Shape& input_shape(int i) const { return kernel_.input(i).shape(); }
  VariableCell& variable(int i) const { return VariableCell::of(kernel_.input(i)); }

  const Shape& output_shape(int i = 0) const { return kernel_.output_shape(i); }
  /// Converts to the output's type, and takes the shape that the rule gave.
  void set_output(int i, const Array& value) const {
    set_shaped_output(i, value.as(output_shape(i)));
  }
  void set_output(const Array& value) const { set_output(0, value); }
  void set_shaped_output(int i, const Array& value) const;
  void set_zeros(int i) const;
  void forward(const Tensor& value) const { kernel_.set_output(0, value); }
  /// Applies the shape rule of an op on variables, gives its ref output, and returns the shape of
  /// its first output, if it has one. It may write to `states` variables.
  Shape accept_variables(int states) const;

  /// Makes the run fail where `is_bad` is true. `describe` gets the first such position, and the
  /// element of `value` there.
  void check(const Array& is_bad, const Array& value,
             std::function<std::string(std::int64_t, std::int64_t)> describe) const;
  /// `indices` in a type for positions in an array of `size`, checked to be in [0, limit).
  Array checked_indices(const Array& indices, std::int64_t limit, std::int64_t size,
                        std::string_view what = "indices", bool allow_negative = false) const;

  static Array widened(const Array& x) { return convert(x, kernels::computing_dtype(x.dtype())); }

 private:
  KernelContext& kernel_;
  Tracer& tracer_;
};

struct Form {
  enum class Kind : std::uint8_t {
    kComputes,
    /// A product or a convolution, which alone can make a GPU worth starting.
    kMultiplies,
    /// The op's own kernel serves, since it only hands tensors on.
    kPasses,
    /// The same, and its results are known to the host.
    kMeasures,
    /// The same, on a stack or a TensorArray.
    kHolds,
    /// It must stay before the writes that follow it.
    kChecks,
  };

  Form& with_kind(Kind value) {
    kind = value;
    return *this;
  }
  /// These inputs decide shapes, so the host must know them. Negative numbers count from the end.
  Form& on_host(std::initializer_list<int> inputs) {
    host_inputs = inputs;
    return *this;
  }
  Form& only_if(bool (*test)(const Step&, const Program&)) {
    applies = test;
    return *this;
  }
  Form& counting(double (*operations)(std::span<const Shape>, const Shape&)) {
    arithmetic = operations;
    return with_kind(Kind::kMultiplies);
  }

  bool is_host_input(const Step& step, int i) const;

  void (*describe)(const FormContext&) = nullptr;
  Kind kind = Kind::kComputes;
  std::vector<int> host_inputs;
  /// Set if the first half of the inputs are host inputs.
  bool has_host_list = false;
  bool (*applies)(const Step&, const Program&) = nullptr;
  /// For kMultiplies, the operations for inputs and an output of these shapes.
  double (*arithmetic)(std::span<const Shape> inputs, const Shape& output) = nullptr;
  /// The op, with a kernel that calls `describe`.
  std::unique_ptr<OpDef> traced;
};

class Forms {
 public:
  /// With no `describe`, the op's own kernel runs while tracing.
  Form& add(std::string_view type, void (*describe)(const FormContext&));
  const Form* find(const OpDef& op) const;

 private:
  std::unordered_map<const OpDef*, Form> forms_;
};

/// Null unless a GPU can do this step.
const Form* form_of(const Step& step, const Program& program);

void add_math_forms(Forms& forms);
void add_movement_forms(Forms& forms);
void add_indexing_forms(Forms& forms);
void add_network_forms(Forms& forms);
void add_product_forms(Forms& forms);
void add_convolution_forms(Forms& forms);
void add_pooling_forms(Forms& forms);
void add_resizing_forms(Forms& forms);
void add_random_forms(Forms& forms);
void add_variable_forms(Forms& forms);

}  // namespace suiro::device

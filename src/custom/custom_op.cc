// Adapts a user's rule and kernel to the registry. The engine trusts built-in ops to keep their
// contract; here each part of it is checked.
#include "suiro/custom_op.h"

#include <algorithm>
#include <cctype>
#include <new>
#include <set>

#include "core/fail.h"
#include "core/mutex.h"
#include "core/parallel.h"
#include "graph/kernel_context.h"
#include "graph/registry.h"
#include "graph/signature.h"
#include "graph/user_ops.h"

namespace suiro {

struct detail::OpShapesState {
  ShapeContext& context;
};

struct detail::OpCallState {
  struct Result {
    bool is_made = false;
    /// What allocate() returned, which the kernel could assign to.
    Tensor* allocated = nullptr;
  };

  KernelContext& context;
  std::vector<Result> results;
};

namespace {

struct UserFunctions {
  std::function<void(OpShapes&)> shape;
  std::function<void(OpCall&)> kernel;
};

int checked_index(std::string_view kind, int index, int count) {
  require(index >= 0 && index < count, "it has no {} {}; it has {}", kind, index, count);
  return index;
}

/// The engine adds the node to an Error, and knows no other exception.
template <class Context>
void call_user(const std::function<void(Context&)>& function, Context&& context) {
  try {
    function(context);
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    fail(Code::kResourceExhausted, "there is not enough memory");
  } catch (const std::exception& error) {
    throw Error(Code::kUnknown, error.what());
  }
}

void check_result(const KernelContext& c, int index, const Tensor& value) {
  require(static_cast<bool>(value), "its kernel gave no tensor for output {}", index);
  require(value.dtype() == c.output_dtype(index), "its kernel gave {} for output {}, which is {}",
          value.dtype(), index, c.output_dtype(index));
  require(c.output_shape(index).is_compatible_with(value.shape()),
          "its kernel gave shape {} for output {}, but its shape rule gave {}", value.shape(),
          index, c.output_shape(index));
}

void user_shape_rule(ShapeContext& c) {
  detail::OpShapesState state{c};
  call_user(c.op().trait<UserFunctions>()->shape, OpShapes(state));
}

void user_kernel(KernelContext& c) {
  detail::OpCallState state{c, std::vector<detail::OpCallState::Result>(c.num_outputs())};
  call_user(c.op().trait<UserFunctions>()->kernel, OpCall(state));
  for (int i = 0; i < c.num_outputs(); ++i) {
    const auto [is_made, allocated] = state.results[i];
    require(is_made, "its kernel did not make output {}; call allocate or set_output", i);
    if (allocated == nullptr) continue;
    check_result(c, i, *allocated);
    if (allocated->is_borrowed()) *allocated = allocated->clone();
  }
}

bool is_op_name(std::string_view name) {
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && name[0] >= 'A' && name[0] <= 'Z' &&
         std::all_of(name.begin(), name.end(), is_letter);
}

void check_arguments(const OpDef& op) {
  std::set<std::string_view> names;
  const auto claim = [&](std::string_view name) {
    if (!names.insert(name).second) {
      fail(Code::kBadValue, "the signature of {} uses the name {} twice", op.type, name);
    }
  };
  for (const AttrDef& attr : op.attrs) claim(attr.name);
  for (const auto* args : {&op.inputs, &op.outputs}) {
    for (const ArgDef& arg : *args) {
      claim(arg.name);
      if (arg.is_ref || arg.dtype == DType::kResource) {
        fail(Code::kBadValue,
             "{} of {} is a ref or a resource, which a custom op cannot have; take the "
             "variable's value, and assign the result",
             arg.name, op.type);
      }
    }
    names.clear();  // An output may be called as an input is.
  }
}

OpDef define_op(CustomOp& custom) {
  const std::string_view signature = custom.signature;
  const std::string_view type = signature.substr(0, signature.find('('));
  if (!is_op_name(type)) {
    fail(Code::kBadValue,
         "the signature \"{}\" must start with a capitalised name and a parenthesis, as in "
         "\"Cube(x: float32) -> y: float32\"",
         signature);
  }
  OpDef op = parse_signature(type, signature.substr(type.size()));
  check_arguments(op);
  if (!custom.kernel) fail(Code::kBadValue, "the op {} needs a kernel", type);
  if (op.outputs.empty() && !custom.is_stateful) {
    fail(Code::kBadValue, "the op {} has no outputs, so it would never run; set is_stateful", type);
  }
  return op.shape(custom.shape ? user_shape_rule : nullptr)
      .kernel(user_kernel)
      .with_effect(custom.is_stateful ? Effect::kStateful : Effect::kNone)
      .with_trait(UserFunctions{std::move(custom.shape), std::move(custom.kernel)})
      .with_trait(DefinedByUser{});
}

}  // namespace

const Attrs& OpShapes::attrs() const { return state_.context.attrs(); }
int OpShapes::num_inputs() const { return state_.context.num_inputs(); }
int OpShapes::num_outputs() const { return state_.context.num_outputs(); }

const Shape& OpShapes::input(int index) const {
  return state_.context.input(checked_index("input", index, num_inputs()));
}

DType OpShapes::input_dtype(int index) const {
  return state_.context.input_dtype(checked_index("input", index, num_inputs()));
}

const Tensor* OpShapes::value(int index) const {
  return state_.context.value(checked_index("input", index, num_inputs()));
}

void OpShapes::set_output(int index, Shape shape) {
  for (const std::int64_t size : shape) {
    require(size >= kUnknown,
            "its shape rule gave the size {} for output {}; a rule must give kUnknown for a size "
            "that depends on an unknown one",
            size, index);
  }
  state_.context.set_output(checked_index("output", index, num_outputs()), std::move(shape));
}

const Attrs& OpCall::attrs() const { return state_.context.attrs(); }
int OpCall::num_inputs() const { return state_.context.num_inputs(); }
int OpCall::num_outputs() const { return state_.context.num_outputs(); }

const Tensor& OpCall::input(int index) const {
  return state_.context.input(checked_index("input", index, num_inputs()));
}

DType OpCall::output_dtype(int index) const {
  return state_.context.output_dtype(checked_index("output", index, num_outputs()));
}

Tensor& OpCall::allocate(int index) {
  const Shape& shape = state_.context.output_shape(checked_index("output", index, num_outputs()));
  require(shape.is_known(), "its shape rule gave {} for output {}, so allocate needs a shape",
          shape, index);
  return allocate(index, shape);
}

Tensor& OpCall::allocate(int index, const Shape& shape) {
  Tensor& output = state_.context.allocate(checked_index("output", index, num_outputs()), shape);
  state_.results[index] = {true, &output};
  return output;
}

void OpCall::set_output(int index, Tensor value) {
  check_result(state_.context, checked_index("output", index, num_outputs()), value);
  state_.context.set_output(index, value.is_borrowed() ? value.clone() : std::move(value));
  state_.results[index].is_made = true;
}

void OpCall::parallel_for(std::int64_t count, double nanoseconds_each,
                          const std::function<void(std::int64_t, std::int64_t)>& body) const {
  require(count >= 0, "parallel_for cannot cover {} items", count);
  suiro::parallel_for(count, nanoseconds_each, body);
}

void register_op(CustomOp op) {
  OpDef definition = define_op(op);
  static Mutex mutex;
  const std::lock_guard lock(mutex);
  if (registry().find(definition.type) != nullptr) {
    fail(Code::kBadKey, "an op is already registered under the name '{}'", definition.type);
  }
  // First, since it can fail, and so that no thread finds the op without its gradient.
  if (op.gradient) register_gradient(definition.type, std::move(op.gradient));
  add_user_op(std::move(definition));
}

}  // namespace suiro

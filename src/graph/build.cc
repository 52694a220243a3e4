#include "suiro/build.h"

#include <algorithm>

#include "core/elements.h"
#include "core/fail.h"
#include "graph/add_node.h"
#include "graph/empty_lists.h"
#include "graph/flow_context.h"
#include "graph/literal.h"
#include "graph/registry.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

/// " (model.py:41)", for errors that have no node to name.
std::string at_users_line() {
  const std::string where = detail::describe(detail::user_location());
  return where.empty() ? "" : " (" + where + ")";
}

Tensor typed_literal(const Input& input, std::optional<DType> dtype) {
  const Input flat = flatten_literal(input);
  Tensor value = literal_as(flat, dtype.value_or(flat.dtype()));
  if (!value) {
    fail(Code::kBadType, "expected {}, but got the {} value {}", dtype.value_or(flat.dtype()),
         flat.dtype(), flat.literal().to_string(8));
  }
  return value;
}

/// `value` under `shape`, with its last element repeated if it has too few.
Tensor padded(const Tensor& value, const Shape& shape) {
  require(shape.is_known(), "a constant's shape must be fully known, not {}", shape);
  if (value.size() == shape.size()) return value.reshaped(shape);
  if (shape.size() == 0) return {value.dtype(), shape};
  require(value.size() < shape.size(), "{} values are too many for the shape {}", value.size(),
          shape);
  if (value.size() == 0) return Tensor::zeros(value.dtype(), shape);
  Tensor result(value.dtype(), shape);
  copy_elements(value, 0, result, 0, value.size());
  const std::int64_t last = value.size() - 1;
  for (std::int64_t filled = value.size(); filled < result.size();) {
    const std::int64_t count = std::min(filled - last, result.size() - filled);
    copy_elements(result, last, result, filled, count);
    filled += count;
  }
  return result;
}

Output stack_list(const Input& list, DType dtype, const Name& name) {
  const OpScope scope(name, "packed", {list});
  std::vector<Input> items;
  for (const Input& item : list.items()) {
    const Name item_name = std::to_string(items.size());
    if (item.is_literal() || item.kind() == Input::Kind::kList) {
      items.emplace_back(convert(item, dtype, item_name));
    } else if (item.dtype() != dtype) {
      items.emplace_back(call("Cast", {item}, {{"DstT", dtype}}));
    } else {
      items.emplace_back(item);
    }
  }
  return call("Pack", {Input(std::move(items))}, {}, scope.name());
}

/// The tensors of an argument that is a list.
std::vector<Input> list_items(const Input& input, const ArgDef& arg) {
  if (input.kind() == Input::Kind::kList) return input.items();
  if (input.kind() != Input::Kind::kLiteral || input.literal().rank() == 0) {
    fail(Code::kBadType, "{} must be a list of tensors", arg.name);
  }
  const Tensor& all = input.literal();
  const Shape shape = all.shape().slice(1, all.rank());
  std::vector<Input> items;
  for (std::int64_t i = 0; i < all.dim(0); ++i) {
    const Tensor row = all.view(i * shape.size(), shape);
    items.push_back(input.is_untyped() ? Input::untyped(row) : Input(row));
  }
  return items;
}

/// Turns the arguments of one op into a node's inputs, and sets the attrs that follow from them.
class ArgumentBinder {
 public:
  ArgumentBinder(detail::Node& node, std::span<const Input> arguments)
      : node_(node), op_(*node.op), arguments_(arguments) {}

  void bind() {
    if (arguments_.size() != op_.inputs.size()) {
      fail(Code::kBadType, "it takes {} inputs, not {}", op_.inputs.size(), arguments_.size());
    }
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      const ArgDef& arg = op_.inputs[i];
      if (!arguments_[i]) fail(Code::kBadValue, "its input {} is missing (None)", arg.name);
      if (arg.is_list()) {
        bind_list(arg, list_items(arguments_[i], arg));
      } else {
        add_input(arg, arguments_[i], type_for(arg, arguments_[i]), arg.name);
      }
    }
  }

 private:
  /// The type that the first real tensor gives `attr`, so that literals may come before it.
  std::optional<DType> type_from_tensors(const std::string& attr) const {
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      const Input& argument = arguments_[i];
      if (op_.inputs[i].type_attr == attr && argument && !argument.is_literal()) {
        return argument.dtype();
      }
    }
    return std::nullopt;
  }

  DType type_for(const ArgDef& arg, const Input& input) {
    if (arg.type_attr.empty()) return arg.dtype;
    if (const Attr* known = node_.attrs.find(arg.type_attr)) return known->as<DType>();
    std::optional<DType> dtype = type_from_tensors(arg.type_attr);
    if (!dtype) {
      const Input flat = flatten_literal(input);
      const auto& usual = op_.find_attr(arg.type_attr)->default_value;
      const bool takes_usual =
          usual && literal_as(Input::untyped(flat.literal()), usual->as<DType>());
      dtype = takes_usual ? usual->as<DType>() : flat.dtype();
    }
    node_.attrs.set(arg.type_attr, *dtype);
    return *dtype;
  }

  template <class T>
  void settle_attr(const ArgDef& arg, const std::string& name, const T& value) {
    const Attr* known = node_.attrs.find(name);
    if (known != nullptr && known->as<T>() != value) {
      fail(Code::kBadValue, "{} needs {} to be {}, but it is {}", arg.name, name,
           Attr(value).to_string(), known->to_string());
    }
    node_.attrs.set(name, value);
  }

  void bind_list(const ArgDef& arg, const std::vector<Input>& items) {
    // A count that has a default may be zero.
    require(arg.is_type_list || !items.empty() || op_.find_attr(arg.count_attr)->default_value ||
                op_.trait<TakesEmptyLists>() != nullptr,
            "{} must hold at least one tensor", arg.name);
    const Attr* given = arg.is_type_list ? node_.attrs.find(arg.type_attr) : nullptr;
    const auto given_types = given ? given->as<std::vector<DType>>() : std::vector<DType>{};
    std::vector<DType> types;
    for (const Input& item : items) {
      const std::size_t i = types.size();
      if (!arg.is_type_list) {
        types.push_back(type_for(arg, item));
      } else {
        types.push_back(i < given_types.size() ? given_types[i] : item.dtype());
      }
      add_input(arg, item, types.back(), fmt::format("{}_{}", arg.name, i));
    }
    if (arg.is_type_list) {
      settle_attr(arg, arg.type_attr, types);
    } else {
      settle_attr<std::int64_t>(arg, arg.count_attr, std::ssize(items));
    }
  }

  void add_input(const ArgDef& arg, const Input& input, DType dtype, const std::string& name) {
    Output output;
    if (input.kind() == Input::Kind::kSource && (arg.is_ref || dtype == DType::kResource)) {
      output = input.tensor_source()->reference();
    }
    if (!output && input.is_literal()) output = constant(typed_literal(input, dtype), {}, {}, name);
    if (!output) output = convert_preferring(input, dtype, name);
    if (arg.is_ref && !output.is_ref()) {
      fail(Code::kBadType, "{} must be a ref variable, but '{}' is not one", arg.name,
           output.name());
    }
    if (output.dtype() != dtype) fail_type(arg, output, dtype);
    node_.inputs.push_back(output);
  }

  [[noreturn]] void fail_type(const ArgDef& arg, Output given, DType wanted) const {
    std::string reason;
    for (const Output earlier : node_.inputs) {
      if (!arg.type_attr.empty() && earlier.dtype() == wanted) {
        reason = fmt::format(" like '{}'", earlier.name());
      }
    }
    fail(Code::kBadType, "{} ('{}') is {}, but must be {}{}; convert it with cast", arg.name,
         given.name(), given.dtype(), wanted, reason);
  }

  detail::Node& node_;
  const OpDef& op_;
  std::span<const Input> arguments_;
};

}  // namespace

Operation create_op(std::string_view type, std::span<const Input> inputs, Attrs attrs,
                    const Name& name) {
  const OpDef& op = registry().at(type);
  const OpScope scope(name, type, inputs);
  detail::Node node = detail::draft_node(op);
  node.attrs = std::move(attrs);
  try {
    ArgumentBinder(node, inputs).bind();
    detail::admit(node);
  } catch (const Error& error) {
    detail::rethrow_for(node, error);
  }
  return detail::add_node(std::move(node));
}

Operation create_op(std::string_view type, std::initializer_list<Input> inputs, Attrs attrs,
                    const Name& name) {
  return create_op(type, std::span(inputs.begin(), inputs.size()), std::move(attrs), name);
}

Output call(std::string_view type, std::initializer_list<Input> inputs, Attrs attrs,
            const Name& name) {
  return create_op(type, inputs, std::move(attrs), name).output();
}

Output convert(const Input& input, std::optional<DType> dtype, const Name& name) {
  if (input.is_literal()) return constant(input, dtype, {}, name);
  if (!input) fail(Code::kBadValue, "a tensor is needed{}, but None was given", at_users_line());
  if (input.kind() == Input::Kind::kList) {
    return stack_list(input, dtype.value_or(input.dtype()), name);
  }
  const Output output =
      input.kind() == Input::Kind::kOutput ? input.output() : input.tensor_source()->value(name);
  if (dtype && output.dtype() != *dtype) {
    fail(Code::kBadValue, "a {} tensor is needed{}, but {} is {}; convert it with cast", *dtype,
         at_users_line(), describe(output.op().node()), output.dtype());
  }
  return output;
}

Output convert_preferring(const Input& input, DType dtype, const Name& name) {
  if (input.is_literal()) {
    const Tensor value = literal_as(flatten_literal(input), dtype);
    if (value) return constant(value, {}, {}, name);
  }
  // As in TensorFlow, tensors stacked into an index vector are cast to the index type.
  const bool is_indices =
      input.kind() == Input::Kind::kList && is_integer(dtype) && is_integer(input.dtype());
  return convert(input, is_indices ? std::optional(dtype) : std::nullopt, name);
}

Output constant(const Input& value, std::optional<DType> dtype, const std::optional<Shape>& shape,
                const Name& name) {
  const OpScope scope(name, "Const");
  detail::Node node = detail::draft_node(registry().at("Const"));
  try {
    require(static_cast<bool>(value), "a constant cannot be None");
    if (!value.is_literal()) {
      fail(Code::kBadType, "a constant cannot be made of tensors; use convert_to_tensor or stack");
    }
    Tensor tensor = typed_literal(value, dtype);
    const std::int64_t given = tensor.size();
    if (shape) tensor = padded(tensor, *shape);
    node.attrs = {{"value", tensor}, {"dtype", tensor.dtype()}};
    if (given <= 1 && tensor.size() > 1) node.attrs.set(kFilledAttr, true);
    detail::admit(node);
  } catch (const Error& error) {
    detail::rethrow_for(node, error);
  }
  return detail::add_node(std::move(node)).output();
}

Output placeholder(DType dtype, const Shape& shape, const Name& name) {
  return call("Placeholder", {}, {{"dtype", dtype}, {"shape", shape}}, name);
}

Output identity(const Input& input, const Name& name) {
  return call("Identity", {input}, {}, name);
}

Operation group(const std::vector<Operation>& operations, const Name& name) {
  const GraphScope graph(operations.empty() ? default_graph() : operations.front().graph());
  const ControlDependencies after(operations);
  return create_op("NoOp", {}, {}, name.value_or("group_deps"));
}

}  // namespace suiro

// Adding nodes: a function for every registered op, and constants.
#include "suiro/build.h"

#include "attrs.h"
#include "bridge.h"
#include "core/fail.h"
#include "graph/registry.h"

namespace suiro::python {
namespace {

/// Adds nodes of one type.
class OpBuilder {
 public:
  explicit OpBuilder(std::string_view type) : op_(registry().at(type)) {}

  const OpDef& op() const { return op_; }

  /// Inputs are given by position or by name, and attrs by name; None means the default.
  Operation create(const nb::args& args, const nb::kwargs& kwargs) const {
    if (args.size() > op_.inputs.size()) {
      fail(Code::kBadType, "{} takes {} inputs, but was given {}; pass attrs by name", op_.type,
           op_.inputs.size(), args.size());
    }
    std::vector<Input> inputs(op_.inputs.size());
    Attrs attrs;
    Name name(SourceLocation{});
    for (std::size_t i = 0; i < args.size(); ++i) inputs[i] = input(op_.inputs[i], args[i]);

    for (const auto [keyword, value] : kwargs) {
      std::string_view key = to_text(keyword);
      if (key.ends_with('_')) key.remove_suffix(1);  // As in `lambda_`.
      if (key == "name") {
        name = to_name(value);
      } else if (const AttrDef* definition = op_.find_attr(key)) {
        if (!value.is_none()) attrs.set(key, attr(*definition, value));
      } else {
        const std::size_t index = input_index(key);
        if (index < args.size()) fail(Code::kBadType, "{} was given '{}' twice", op_.type, key);
        inputs[index] = input(op_.inputs[index], value);
      }
    }
    return create_op(op_.type, inputs, std::move(attrs), name);
  }

  /// The Operation if it has no outputs, its only output, or a tuple with an item for each.
  nb::object results(Operation node) const {
    if (op_.outputs.empty()) return to_python(node);
    int next = 0;
    if (op_.outputs.size() == 1) return result(node, op_.outputs[0], next);
    nb::list items;
    for (const ArgDef& arg : op_.outputs) items.append(result(node, arg, next));
    return bridge().module.attr("named_outputs")(op_.type, items);
  }

 private:
  std::size_t input_index(std::string_view name) const {
    for (std::size_t i = 0; i < op_.inputs.size(); ++i) {
      if (op_.inputs[i].name == name) return i;
    }
    fail(Code::kBadType, "{} has no input or attr called '{}'", op_.type, name);
  }

  Input input(const ArgDef& arg, nb::handle value) const {
    try {
      return arg.is_list() && !value.is_none() ? Input(to_inputs(value)) : to_input(value);
    } catch (const Error& error) {
      fail(error.code(), "{}, input '{}': {}", op_.type, arg.name, error.what());
    }
  }

  Attr attr(const AttrDef& definition, nb::handle value) const {
    try {
      return to_attr(value, definition.kind);
    } catch (const Error& error) {
      fail(error.code(), "{}, attr '{}': {}", op_.type, definition.name, error.what());
    }
  }

  static nb::object result(Operation node, const ArgDef& arg, int& next) {
    if (!arg.is_list()) return to_python(node.output(next++));
    const std::int64_t count = arg.is_type_list
                                   ? std::ssize(node.attrs().get<std::vector<DType>>(arg.type_attr))
                                   : node.attrs().get<std::int64_t>(arg.count_attr);
    nb::list outputs;
    for (std::int64_t i = 0; i < count; ++i) outputs.append(to_python(node.output(next++)));
    return outputs;
  }

  const OpDef& op_;
};

/// For each argument: its name, and what gives its length if it is a list.
nb::list describe_args(const std::vector<ArgDef>& args) {
  nb::list described;
  for (const ArgDef& arg : args) {
    described.append(nb::make_tuple(arg.name, arg.is_type_list ? arg.type_attr : arg.count_attr));
  }
  return described;
}

/// For each attr that the inputs do not decide: its name, and whether it has a default.
nb::list describe_attrs(const std::vector<AttrDef>& attrs) {
  nb::list described;
  for (const AttrDef& attr : attrs) {
    if (attr.is_inferred) continue;
    described.append(nb::make_tuple(attr.name, attr.default_value.has_value()));
  }
  return described;
}

void bind_builder(nb::module_& module) {
  using Self = const OpBuilder&;
  nb::class_<OpBuilder>(module, "OpBuilder")
      .def(nb::init<std::string_view>())
      .def("__call__",
           [](Self self, const nb::args& args, const nb::kwargs& kwargs) {
             return self.results(self.create(args, kwargs));
           })
      .def("create", &OpBuilder::create)
      .def_prop_ro("inputs", [](Self self) { return describe_args(self.op().inputs); })
      .def_prop_ro("attrs", [](Self self) { return describe_attrs(self.op().attrs); })
      .def_prop_ro("outputs", [](Self self) { return describe_args(self.op().outputs); });
  module.def("op_types", [] {
    nb::list types;
    for (const OpDef* op : registry().all()) types.append(op->type);
    return types;
  });
}

}  // namespace

void bind_build(nb::module_& module) {
  bind_builder(module);
  module.def("convert", &convert);
  module.def("convert_preferring", &convert_preferring);
  module.def("constant", &constant);
  module.def("placeholder", &placeholder);
  module.def("identity", &identity);
  module.def("group", &group);
  module.def("static_shape", [](const Input& input) { return input.shape(); });
}

}  // namespace suiro::python

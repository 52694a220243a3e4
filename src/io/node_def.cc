#include "io/node_def.h"

#include <algorithm>
#include <array>

#include "core/fail.h"
#include "core/shape_math.h"
#include "formats/tensor_proto.h"
#include "graph/add_node.h"
#include "graph/literal.h"
#include "graph/registry.h"
#include "graph/unsupported.h"
#include "io/attr_value.h"

namespace suiro::io {
namespace {

using detail::Node;

constexpr std::int64_t kMaxOutputs = 1 << 16;
// Up to this version, a Placeholder's empty shape stands for an unknown one.
constexpr int kLastProducerWithoutScalarPlaceholders = 21;
constexpr const char* kShapesAttr = "_output_shapes";
// Followed by an attr's name: its types as the file had them, since variants become resources.
constexpr std::string_view kDeclaredPrefix = "_declared_";

/// A trait of the op of a node that is only kept: what to write out again.
struct Original {
  std::shared_ptr<const proto::NodeDef> def;
  std::shared_ptr<const proto::FunctionDefLibrary> library;
  /// No signature told the outputs' types, so the nodes that use them do.
  bool types_are_guessed = false;
};

/// Whether a node means the same without this attr, which its op lacks here. TensorFlow gives a new
/// attr the default that keeps the old behaviour, and that is nearly always zero, empty or,
/// for the type of an index, int32. An op that gained a T was for floats.
bool is_dispensable(const proto::NodeDef& def, const std::string& name,
                    const proto::AttrValue& value) {
  constexpr std::array<std::string_view, 10> kHints = {
      "grad_a",          "grad_b",         "grad_x",           "grad_y",           "debug_name",
      "allowed_devices", "validate_shape", "validate_indices", "use_cudnn_on_gpu", "use_locking"};
  if (std::find(kHints.begin(), kHints.end(), name) != kHints.end()) return true;
  if (name == "incompatible_shape_error") return value.b();
  if (name == "exponential_avg_factor") {
    const auto is_training = def.attr().find("is_training");
    return value.f() == 1 || (is_training != def.attr().end() && !is_training->second.b());
  }
  if (name == "blank_index") return value.i() == -1;
  if (value.has_type()) return value.type() == (name == "T" ? proto::DT_FLOAT : proto::DT_INT32);
  return !value.b() && value.i() == 0 && value.f() == 0 && value.s().empty() &&
         value.list().ByteSizeLong() == 0 && !value.has_shape() && !value.has_tensor() &&
         !value.has_func();
}

template <class T>
bool allows(const std::vector<T>& allowed, const T& value) {
  return allowed.empty() || std::find(allowed.begin(), allowed.end(), value) != allowed.end();
}

bool is_supported(const AttrDef& def, const Attr& attr) {
  const auto is_usable = [&](DType t) { return size_of(t) > 0 && allows(def.allowed_types, t); };
  if (const auto* text = std::get_if<std::string>(&attr.value())) {
    return allows(def.allowed_strings, *text);
  }
  if (const auto* dtype = std::get_if<DType>(&attr.value())) return is_usable(*dtype);
  const auto* types = std::get_if<std::vector<DType>>(&attr.value());
  return types == nullptr || std::all_of(types->begin(), types->end(), is_usable);
}

void note_variants(const std::string& name, const proto::AttrValue& value, Attrs& attrs) {
  std::vector<std::int64_t> types(value.list().type().begin(), value.list().type().end());
  if (value.type() == proto::DT_VARIANT) types = {proto::DT_VARIANT};
  if (std::find(types.begin(), types.end(), proto::DT_VARIANT) == types.end()) return;
  attrs.set(std::string(kDeclaredPrefix) + name, std::move(types));
}

bool is_filled(const proto::AttrValue& value, const Attr& attr) {
  return value.has_tensor() && value.tensor().tensor_content().empty() &&
         attr.as<Tensor>().size() > 1;
}

/// Copies the attrs that the engine can hold. Returns what keeps `op` from running, or nothing.
std::string read_attrs(const proto::NodeDef& def, const OpDef* op, Attrs& attrs) {
  std::string obstacle;
  for (const auto& [name, value] : def.attr()) {
    if (name == kShapesAttr || attrs.find(name) != nullptr) continue;
    const AttrDef* attr_def = op != nullptr ? op->find_attr(name) : nullptr;
    const bool is_free = op == nullptr || name.starts_with('_');
    if (!is_free && attr_def == nullptr && is_dispensable(def, name, value)) continue;
    std::optional<Attr> attr = attr_from_proto(value, attr_def);
    if (!is_free && (attr_def == nullptr || !attr || !is_supported(*attr_def, *attr))) {
      obstacle = fmt::format("{} = {}", name,
                             value.has_tensor() ? proto::DataType_Name(value.tensor().dtype())
                             : value.has_type() ? proto::DataType_Name(value.type())
                             : attr             ? attr->to_string()
                                                : "a function");
    }
    if (attr && def.op() == "Const" && is_filled(value, *attr)) attrs.set(kFilledAttr, true);
    if (attr) attrs.set(name, *std::move(attr));
    note_variants(name, value, attrs);
  }
  return obstacle;
}

/// A file's signature of an op, as far as it tells the outputs' types.
OpDef signature_from_proto(const proto::OpDef& signature) {
  OpDef op;
  for (const auto& arg : signature.output_arg()) {
    const bool is_list = !arg.type_list_attr().empty();
    op.outputs.push_back({arg.name(), engine_dtype(arg.type()),
                          is_list ? arg.type_list_attr() : arg.type_attr(), arg.number_attr(),
                          is_list, arg.is_ref()});
  }
  for (const auto& attr : signature.attr()) {
    AttrDef& def = op.attrs.emplace_back(AttrDef{attr.name(), AttrKind::kTypes});
    if (attr.has_default_value()) def.default_value = attr_from_proto(attr.default_value(), &def);
  }
  return op;
}

/// The type of each tensor that `args` stand for. No list may be longer than `longest`.
std::vector<ValueInfo> expand(const std::vector<ArgDef>& args, const OpDef& op, const Attrs& attrs,
                              std::int64_t longest = kMaxOutputs) {
  const auto attr = [&](const std::string& name) -> const Attr& {
    if (const Attr* given = attrs.find(name)) return *given;
    const AttrDef* def = op.find_attr(name);
    require(def != nullptr && def->default_value, "the attr {} is missing", name);
    return *def->default_value;
  };
  std::vector<ValueInfo> infos;
  for (const ArgDef& arg : args) {
    if (arg.is_type_list) {
      const auto* types = std::get_if<std::vector<DType>>(&attr(arg.type_attr).value());
      for (const DType t : types ? *types : std::vector<DType>{}) infos.push_back({t, arg.is_ref});
      continue;
    }
    const std::int64_t count = arg.is_list() ? attr(arg.count_attr).as<std::int64_t>() : 1;
    require(count >= 0 && count <= longest, "{} cannot be {}", arg.count_attr, count);
    const DType dtype = arg.type_attr.empty() ? arg.dtype : attr(arg.type_attr).as<DType>();
    infos.insert(infos.end(), count, {dtype, arg.is_ref});
  }
  return infos;
}

bool is_guessed(Output output) {
  const auto* original = output.op().node().op->trait<Original>();
  return original != nullptr && original->types_are_guessed;
}

/// An absent type that an input tells is taken from there, whatever the default.
void infer_absent_types(Node& node) {
  const std::vector<ArgDef>& args = node.op->inputs;
  for (std::size_t i = 0; i < std::min(args.size(), node.inputs.size()); ++i) {
    const std::string& name = args[i].type_attr;
    if (!name.empty() && !args[i].is_type_list && node.attrs.find(name) == nullptr) {
      const AttrDef& def = *node.op->find_attr(name);
      const DType dtype = node.inputs[i].dtype();
      if (is_supported(def, dtype) && !(def.default_value && is_guessed(node.inputs[i]))) {
        node.attrs.set(name, dtype);
      }
    }
    if (args[i].is_list()) return;
  }
}

/// suiro's datasets have TensorFlow's names, but not always its signatures.
bool has_own_signature(const OpDef& op) { return op.type.find("Dataset") != std::string::npos; }

/// Returns what keeps the node from running, or nothing.
std::string check_inputs(const Node& node) {
  const std::vector<ValueInfo> wanted =
      expand(node.op->inputs, *node.op, node.attrs,
             std::max<std::int64_t>(kMaxOutputs, std::ssize(node.inputs)));
  if (wanted.size() != node.inputs.size() && has_own_signature(*node.op)) {
    return "TensorFlow's inputs";
  }
  require(wanted.size() == node.inputs.size(), "it takes {} inputs, but has {}", wanted.size(),
          node.inputs.size());
  require(!wanted.empty() || node.op->inputs.empty() || node.op->inputs[0].is_type_list,
          "it needs at least one input");
  std::string obstacle;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const Output input = node.inputs[i];
    ValueInfo& given = detail::info_of(input);
    if (is_guessed(input)) {
      if (input.consumers().empty()) given.dtype = wanted[i].dtype;
      given.is_ref |= wanted[i].is_ref;
    }
    require(given.dtype == wanted[i].dtype, "input {} ('{}') is {}, but must be {}", i,
            input.name(), given.dtype, wanted[i].dtype);
    if (!wanted[i].is_ref || given.is_ref) continue;
    require(input.op().type().starts_with("Ref"), "input {} ('{}') must be a ref variable", i,
            input.name());
    obstacle = "a variable that comes through " + input.op().type();
  }
  return obstacle;
}

std::vector<ValueInfo> guess_outputs(const proto::NodeDef& def, const Attrs& attrs,
                                     std::int64_t used) {
  std::vector<ValueInfo> outputs;
  DType usual = float32;
  for (const char* name : {"T", "dtype", "out_type", "Tout", "output_types", "component_types"}) {
    const Attr* attr = attrs.find(name);
    if (attr == nullptr) continue;
    if (const auto* dtype = std::get_if<DType>(&attr->value())) usual = *dtype;
    if (const auto* types = std::get_if<std::vector<DType>>(&attr->value())) {
      outputs.clear();
      for (const DType dtype : *types) outputs.push_back({dtype});
    }
  }
  const auto shapes = def.attr().find(kShapesAttr);
  const int count = shapes != def.attr().end() ? shapes->second.list().shape_size()
                                               : std::max<int>(1, static_cast<int>(outputs.size()));
  require(used <= kMaxOutputs, "it cannot have {} outputs", used);
  outputs.resize(std::max<std::int64_t>(count, used), {usual});
  return outputs;
}

/// Code that knows a node by its type counts on these edges, even if the node cannot run.
void check_least_edges(const OpDef& op, const Node& node) {
  const auto singles = [](const std::vector<ArgDef>& args) {
    return std::ranges::count_if(args, [](const ArgDef& arg) { return !arg.is_list(); });
  };
  require(std::ssize(node.inputs) >= singles(op.inputs), "it takes {} inputs, but has {}",
          singles(op.inputs), node.inputs.size());
  require(std::ssize(node.outputs) >= singles(op.outputs), "it gives {} outputs, not {}",
          singles(op.outputs), node.outputs.size());
}

/// Gives `node` an op of its own, which cannot run.
void keep_as_it_is(const proto::NodeDef& def, std::string obstacle, std::int64_t outputs_used,
                   NodeSource& source, Node& node) {
  Original original{std::make_shared<proto::NodeDef>(def)};
  const auto listed = source.signatures.find(def.op());
  if (listed != source.signatures.end()) {
    const OpDef signature = signature_from_proto(*listed->second);
    node.outputs = expand(signature.outputs, signature, node.attrs);
  } else if (const OpDef* known = registry().find(def.op())) {
    node.outputs = expand(known->outputs, *known, node.attrs);
  } else {
    node.outputs = guess_outputs(def, node.attrs, outputs_used);
    original.types_are_guessed = true;
  }
  if (node.op != nullptr && !has_own_signature(*node.op)) check_least_edges(*node.op, node);
  if (source.library->function_size() > 0 && !source.kept_library) {
    source.kept_library = std::make_shared<proto::FunctionDefLibrary>(*source.library);
  }
  original.library = source.kept_library;
  OpDef& op = node.graph->keep(std::make_shared<OpDef>());
  op.type = def.op();
  op.with_effect(Effect::kStateful)
      .with_trait(Unsupported{std::move(obstacle)})
      .with_trait(std::move(original));
  node.op = &op;
}

void upgrade_placeholder(int producer, Node& node) {
  const Attr* shape = node.attrs.find("shape");
  if (node.op->role == Role::kPlaceholder && producer <= kLastProducerWithoutScalarPlaceholders &&
      shape != nullptr && shape->as<Shape>().rank() == 0) {
    node.attrs.set("shape", Shape::unknown());
  }
}

/// suiro 0.1.0 had defaults for these required attrs, so its exports may lack them.
void add_stripped_attrs(Node& node) {
  const auto add = [&](std::string_view type, std::string_view name, Attr value) {
    if (node.op->type == type && node.attrs.find(name) == nullptr) {
      node.attrs.set(name, std::move(value));
    }
  };
  add("ParseExample", "Nsparse", 0);
  add("ParseExample", "Ndense", 0);
  add("SparseCross", "N", 0);
  add("IteratorV2", "container", "");
  add("IteratorV2", "shared_name", "");
}

void check_attrs(Node& node) {
  for (const AttrDef& def : node.op->attrs) {
    const Attr* given = node.attrs.find(def.name);
    require(given != nullptr || def.default_value, "the attr {} is missing", def.name);
    if (given == nullptr) {
      node.attrs.set(def.name, *def.default_value);
    } else if (given->value().index() != static_cast<std::size_t>(def.kind)) {
      fail("{} is of the wrong kind for the attr {}", given->to_string(), def.name);
    }
  }
}

/// TensorFlow 1.14 refuses the attrs that came after it, so those are written only if they matter.
bool is_needless_addition(const OpDef& op, const std::string& name, const Attr& value) {
  constexpr std::array<std::string_view, 8> kAdditions = {
      "Treal",  "Tcomplex",        "T_threshold",         "Tsegmentids",
      "offset", "sparse_gradient", "allow_missing_files", "resize_if_index_out_of_bounds"};
  const bool is_addition =
      std::find(kAdditions.begin(), kAdditions.end(), name) != kAdditions.end() ||
      (name == "T" && op.type == "NonMaxSuppression");
  return is_addition && op.find_attr(name)->default_value == value;
}

void restore_variants(std::string_view name, const Attr& types, proto::NodeDef& def) {
  const auto* numbers = std::get_if<std::vector<std::int64_t>>(&types.value());
  const auto found = def.mutable_attr()->find(std::string(name));
  if (numbers == nullptr || found == def.mutable_attr()->end()) return;
  proto::AttrValue& value = found->second;
  if (value.has_type()) return value.set_type(proto::DT_VARIANT);
  value.mutable_list()->mutable_type()->Assign(numbers->begin(), numbers->end());
}

}  // namespace

Node& add_node_from(const proto::NodeDef& def, Node node, std::int64_t outputs_used,
                    NodeSource& source) {
  node.op = registry().find(def.op());
  try {
    std::string obstacle = read_attrs(def, node.op, node.attrs);
    if (node.op != nullptr && obstacle.empty()) {
      infer_absent_types(node);
      add_stripped_attrs(node);
      check_attrs(node);
      upgrade_placeholder(source.producer, node);
      obstacle = check_inputs(node);
    }
    if (node.op != nullptr && obstacle.empty()) {
      try {
        return detail::add_node(Node(node)).node();
      } catch (const Error& error) {
        const bool is_lacking =
            error.code() == Code::kUnimplemented || error.code() == Code::kNotSupported;
        if (!source.keeps_unsupported) throw;
        if (!is_lacking && (error.code() != Code::kBadValue || !source.defers_shape_errors)) throw;
        obstacle = error.what();
      }
    }
    require(source.keeps_unsupported, "suiro cannot run it with {}", obstacle);
    keep_as_it_is(def, std::move(obstacle), outputs_used, source, node);
  } catch (const Error& error) {
    if (!error.node().empty() || error.code() == Code::kBadState) throw;
    const bool is_fault = error.code() == Code::kInvalidArgument || error.code() == Code::kBadType;
    throw Error(is_fault ? Code::kBadValue : error.code(),
                fmt::format("{} '{}': {}", def.op(), node.name, error.what()), node.name);
  }
  detail::GraphState& graph = *node.graph;
  return graph.add(std::move(node));
}

void apply_recorded_shapes(const proto::NodeDef& def, Node& node) {
  const auto recorded = def.attr().find(kShapesAttr);
  if (recorded == def.attr().end()) return;
  const auto& shapes = recorded->second.list().shape();
  for (int i = 0; i < std::min<std::int64_t>(shapes.size(), std::ssize(node.outputs)); ++i) {
    Shape& known = node.outputs[i].shape;
    const auto& dims = shapes[i].dim();
    if (known.is_known() || dims.size() > kMaxRank ||
        std::any_of(dims.begin(), dims.end(), [](const auto& d) { return d.size() < kUnknown; })) {
      continue;
    }
    const Shape shape = shape_from_proto(shapes[i]);
    if (known.is_compatible_with(shape)) known = merge_shapes(known, shape);
  }
}

void node_to_proto(const Node& node, bool add_shapes, proto::NodeDef& def) {
  def.set_name(node.name);
  def.set_op(node.op->type);
  def.set_device(node.device);
  for (const Output input : node.inputs) {
    def.add_input(input.index() == 0 ? input.op().name() : input.name());
  }
  for (const Node* dependency : node.control_inputs) def.add_input('^' + dependency->name);

  auto& attrs = *def.mutable_attr();
  if (const auto* original = node.op->trait<Original>()) {
    attrs = original->def->attr();
    if (const Attr* colocation = node.attrs.find("_class")) {
      attr_to_proto(*colocation, attrs["_class"]);
    }
  } else {
    for (const auto& [name, attr] : node.attrs) {
      if (name.starts_with(kDeclaredPrefix) || name == kFilledAttr ||
          is_needless_addition(*node.op, name, attr)) {
        continue;
      }
      if (node.op->role == Role::kConstant && name == "value" &&
          node.attrs.find(kFilledAttr) != nullptr) {
        tensor_to_brief_proto(attr.as<Tensor>(), *attrs[name].mutable_tensor());
      } else {
        attr_to_proto(attr, attrs[name]);
      }
    }
    for (const auto& [name, attr] : node.attrs) {
      if (!name.starts_with(kDeclaredPrefix)) continue;
      restore_variants(std::string_view(name).substr(kDeclaredPrefix.size()), attr, def);
    }
  }
  if (!add_shapes || node.outputs.empty() || node.op->trait<Original>() != nullptr) return;
  auto& shapes = *attrs[kShapesAttr].mutable_list();
  for (const ValueInfo& output : node.outputs) shape_to_proto(output.shape, *shapes.add_shape());
}

const proto::FunctionDefLibrary* library_of(const Node& node) {
  const auto* original = node.op->trait<Original>();
  return original != nullptr ? original->library.get() : nullptr;
}

}  // namespace suiro::io

#include "io/flat_graph.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/fail.h"
#include "formats/tensor_proto.h"
#include "graph/registry.h"
#include "io/function_gradient.h"
#include "io/tensor_name.h"

namespace suiro::io {
namespace {

constexpr std::size_t kMaxCallDepth = 100;
constexpr std::size_t kMaxInlinedNodes = 2'000'000;

using AttrMap = google::protobuf::Map<std::string, proto::AttrValue>;
using Names = std::vector<std::string>;
using Types = std::vector<proto::DataType>;

const proto::AttrValue& attr_of(const AttrMap& attrs, const std::string& name) {
  const auto found = attrs.find(name);
  return found == attrs.end() ? proto::AttrValue::default_instance() : found->second;
}

Names joined(Names first, const Names& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Names outputs_of(const std::string& node, std::size_t count) {
  Names names(count);
  for (std::size_t i = 0; i < count; ++i) names[i] = fmt::format("{}:{}", node, i);
  return names;
}

/// A function, with the values of its attrs.
struct Callee {
  Types types_of(const google::protobuf::RepeatedPtrField<proto::OpDef::ArgDef>& args) const {
    Types types;
    for (const auto& arg : args) {
      types.push_back(arg.type_attr().empty() ? arg.type()
                                              : attr_of(*attrs, arg.type_attr()).type());
    }
    return types;
  }
  Types input_types() const { return types_of(function->signature().input_arg()); }
  Types output_types() const { return types_of(function->signature().output_arg()); }

  const proto::FunctionDef* function = nullptr;
  const AttrMap* attrs = nullptr;
};

/// Translates the names that a function's nodes use, "argument" and "node:output_arg:index".
class BodyNames {
 public:
  BodyNames(const proto::FunctionDef& function, const std::string& scope, const std::string& entry,
            const std::unordered_map<std::string_view, const proto::FunctionDef*>& functions)
      : function_(function), scope_(scope), entry_(entry), functions_(functions) {
    for (const auto& node : function.node_def()) nodes_[node.name()] = &node;
    const auto& args = function.signature().input_arg();
    for (int i = 0; i < args.size(); ++i) arguments_[args[i].name()] = i;
  }

  bool is_argument(std::string_view name) const { return argument(name) >= 0; }

  std::string translate(std::string_view name) {
    const bool is_control = name.starts_with('^');
    if (const int index = argument(name); index >= 0) {
      return is_control ? '^' + entry_ : fmt::format("{}:{}", entry_, index);
    }
    if (is_control) return fmt::format("^{}{}", scope_, name.substr(1));
    const TensorName whole(name);
    const std::size_t colon = whole.node.find(':');
    const proto::NodeDef& node = node_named(whole.node.substr(0, colon));
    const std::int64_t first =
        colon == std::string_view::npos ? 0 : first_output(node, whole.node.substr(colon + 1));
    return fmt::format("{}{}:{}", scope_, node.name(), first + whole.index);
  }

  /// The argument that `name` is, or is a copy of; otherwise -1.
  int source_argument(std::string_view name) const {
    for (std::size_t step = 0; step < nodes_.size() && !is_argument(name); ++step) {
      const proto::NodeDef& node = node_named(name.substr(0, name.find(':')));
      if (node.op() != "Identity" || node.input_size() == 0) break;
      name = node.input(0);
    }
    return argument(name);
  }

 private:
  int argument(std::string_view name) const {
    const auto found = arguments_.find(TensorName(name).node);
    return found == arguments_.end() ? -1 : found->second;
  }

  const proto::NodeDef& node_named(std::string_view name) const {
    const auto found = nodes_.find(name);
    if (found == nodes_.end()) {
      fail(Code::kBadValue, "the function {} uses '{}', which it does not define",
           function_.signature().name(), name);
    }
    return *found->second;
  }

  std::int64_t first_output(const proto::NodeDef& node, std::string_view arg_name) {
    std::int64_t first = 0;
    if (const auto called = functions_.find(node.op()); called != functions_.end()) {
      for (const auto& arg : called->second->signature().output_arg()) {
        if (arg.name() == arg_name) return first;
        ++first;
      }
    } else if (const OpDef* op = registry().find(node.op())) {
      for (const ArgDef& arg : op->outputs) {
        if (arg.name == arg_name || op->outputs.size() == 1) return first;
        first += arg.is_type_list ? attr_of(node.attr(), arg.type_attr).list().type_size()
                 : arg.is_list()  ? static_cast<int>(attr_of(node.attr(), arg.count_attr).i())
                                  : 1;
      }
    } else {
      // Calls have one list of outputs. Other unknown ops never run, so any numbering serves.
      std::map<std::string, int, std::less<>>& seen = unknown_outputs_[&node];
      return seen.emplace(arg_name, static_cast<int>(seen.size())).first->second;
    }
    fail(Code::kBadValue, "{} '{}' of the function {} has no output named {}", node.op(),
         node.name(), function_.signature().name(), arg_name);
  }

  const proto::FunctionDef& function_;
  const std::string& scope_;
  const std::string& entry_;
  const std::unordered_map<std::string_view, const proto::FunctionDef*>& functions_;
  std::unordered_map<std::string_view, const proto::NodeDef*> nodes_;
  std::unordered_map<std::string_view, int> arguments_;
  std::map<const proto::NodeDef*, std::map<std::string, int, std::less<>>> unknown_outputs_;
};

class Flattener {
 public:
  explicit Flattener(const proto::GraphDef& graph)
      : limit_(graph.node_size() + kMaxInlinedNodes), library_(graph.library()) {
    for (const auto& function : graph.library().function()) {
      functions_[function.signature().name()] = &function;
    }
    for (const auto& gradient : library_.gradient()) {
      gradients_[gradient.function_name()] = gradient.gradient_func();
    }
    flat_.nodes.reserve(graph.node_size());
    for (const proto::NodeDef& node : graph.node()) {
      add({node.name(), {node.input().begin(), node.input().end()}, &node});
    }
  }

  FlatGraph take() { return std::move(flat_); }

 private:
  struct Body {
    Names results;
    /// Control inputs on all that must have run when the function returns.
    Names effects;
  };

  Callee callee(const std::string& name, const AttrMap& attrs) const {
    const auto found = functions_.find(name);
    if (found == functions_.end() || calls_.size() >= kMaxCallDepth ||
        std::find(calls_.begin(), calls_.end(), found->second) != calls_.end()) {
      return {};
    }
    const proto::OpDef& signature = found->second->signature();
    for (const auto* args : {&signature.input_arg(), &signature.output_arg()}) {
      for (const auto& arg : *args) {
        if (!arg.number_attr().empty() || !arg.type_list_attr().empty()) return {};
      }
    }
    return {found->second, &attrs};
  }

  /// The functions that `def` calls, if all can be inlined.
  std::vector<Callee> callees(const proto::NodeDef& def) const {
    std::vector<Callee> all;
    const auto note = [&](const proto::NameAttrList& f) {
      all.push_back(callee(f.name(), f.attr()));
    };
    const auto attr = [&](const char* name) -> auto& { return attr_of(def.attr(), name); };
    const std::string_view op = kind_of(def);
    if (op == "PartitionedCall") {
      note(attr("f").func());
    } else if (op == "SymbolicGradient") {
      const auto gradient = gradients_.find(attr("f").func().name());
      if (gradient != gradients_.end())
        all.push_back(callee(gradient->second, attr("f").func().attr()));
    } else if (op == "While") {
      note(attr("cond").func());
      note(attr("body").func());
    } else if (op == "If" && attr("Tcond").type() == proto::DT_BOOL) {
      note(attr("else_branch").func());
      note(attr("then_branch").func());
    } else if (op == "Case") {
      for (const auto& branch : attr("branches").list().func()) note(branch);
    } else if (functions_.contains(def.op())) {
      all.push_back(callee(def.op(), def.attr()));
    }
    const bool lacks_one =
        std::any_of(all.begin(), all.end(), [](Callee c) { return c.function == nullptr; });
    return lacks_one ? std::vector<Callee>{} : all;
  }

  static std::string_view kind_of(const proto::NodeDef& def) {
    std::string_view op = def.op();
    for (const std::string_view prefix : {"Stateless", "Stateful"}) {
      if (op.starts_with(prefix)) op.remove_prefix(prefix.size());
    }
    return op;
  }

  void add(FlatNode node) {
    const std::vector<Callee> called =
        functions_.empty() ? std::vector<Callee>{} : callees(*node.def);
    if (called.empty()) return append(std::move(node));
    const std::string_view kind = kind_of(*node.def);
    const Body body = kind == "While" ? add_loop(node, called[0], called[1])
                      : kind == "If" || kind == "Case"
                          ? add_branches(node, called)
                          : add_call(called[0], node.name + "/_call/", node.inputs);
    proto::NodeDef& whole =
        add_gate(node.name, called.back().output_types(), joined(body.results, body.effects));
    if (const auto shapes = node.def->attr().find("_output_shapes");
        shapes != node.def->attr().end()) {
      (*whole.mutable_attr())["_output_shapes"] = shapes->second;
    }
  }

  void append(FlatNode node) {
    if (flat_.nodes.size() >= limit_) {
      fail(Code::kBadValue, "its functions expand to over {} nodes", kMaxInlinedNodes);
    }
    flat_.nodes.push_back(std::move(node));
  }

  proto::NodeDef& make(const char* op, const std::string& name, Names inputs,
                       proto::DataType type = proto::DT_INVALID) {
    proto::NodeDef& def = flat_.made.emplace_back();
    def.set_op(op);
    if (type != proto::DT_INVALID) (*def.mutable_attr())["T"].set_type(type);
    append({name, std::move(inputs), &def, true});
    return def;
  }

  /// A node that passes `inputs` on once all of them, control inputs too, are there.
  proto::NodeDef& add_gate(const std::string& name, const Types& types, Names inputs) {
    proto::NodeDef& def = make(types.empty() ? "NoOp" : "IdentityN", name, std::move(inputs));
    for (const auto type : types) (*def.mutable_attr())["T"].mutable_list()->add_type(type);
    return def;
  }

  proto::NodeDef& add_merge(const std::string& name, const Names& inputs, proto::DataType type) {
    proto::NodeDef& def = make("Merge", name, inputs, type);
    (*def.mutable_attr())["N"].set_i(std::ssize(inputs));
    return def;
  }

  /// `def`, with the caller's values for the attrs that it leaves open.
  const proto::NodeDef& specialized(const proto::NodeDef& def, const AttrMap& values) {
    proto::NodeDef* copy = nullptr;
    for (const auto& [name, value] : def.attr()) {
      if (value.value_case() != proto::AttrValue::kPlaceholder) continue;
      if (copy == nullptr) copy = &flat_.made.emplace_back(def);
      (*copy->mutable_attr())[name] = attr_of(values, value.placeholder());
    }
    return copy != nullptr ? *copy : def;
  }

  /// Functions older than `control_ret` run all their nodes that have effects.
  static Names effects_of(const proto::FunctionDef& function) {
    Names names;
    for (const auto& entry : function.control_ret()) names.push_back(entry.second);
    std::sort(names.begin(), names.end());
    if (!names.empty()) return names;
    for (const proto::NodeDef& node : function.node_def()) {
      const OpDef* op = registry().find(node.op());
      if (op != nullptr && op->role == Role::kSwitch) return {};
      if (op != nullptr && (op->effect == Effect::kWrites ||
                            (op->effect == Effect::kStateful && op->outputs.empty()))) {
        names.push_back(node.name());
      }
    }
    return names;
  }

  static const std::string& result_name(const proto::FunctionDef& function, int index) {
    const std::string& name = function.signature().output_arg(index).name();
    const auto found = function.ret().find(name);
    if (found == function.ret().end()) {
      fail(Code::kBadValue, "the function {} does not return its output {}",
           function.signature().name(), name);
    }
    return found->second;
  }

  Body add_body(Callee callee, const std::string& scope, const Names& inputs) {
    const proto::FunctionDef& function = *callee.function;
    const std::string entry = scope + "_inputs";
    add_gate(entry, callee.input_types(), inputs);
    BodyNames names(function, scope, entry, functions_);
    calls_.push_back(&function);
    for (const proto::NodeDef& def : function.node_def()) {
      FlatNode node{scope + def.name(), {}, &specialized(def, *callee.attrs), true};
      for (const std::string& input : def.input()) node.inputs.push_back(names.translate(input));
      if (node.inputs.empty()) node.inputs.push_back('^' + entry);
      add(std::move(node));
    }
    calls_.pop_back();
    Body body{{}, {'^' + entry}};
    for (int i = 0; i < function.signature().output_arg_size(); ++i) {
      body.results.push_back(names.translate(result_name(function, i)));
    }
    for (const std::string& name : effects_of(function)) body.effects.push_back('^' + scope + name);
    return body;
  }

  /// The body, which takes its gradient from the library if that gives it one.
  Body add_call(Callee callee, const std::string& scope, const Names& inputs) {
    Body body = add_body(callee, scope, inputs);
    const auto gradient = gradients_.find(callee.function->signature().name());
    if (gradient == gradients_.end() || body.results.empty()) return body;
    const Types arguments = callee.input_types();
    Types types = callee.output_types();
    types.insert(types.end(), arguments.begin(), arguments.end());
    proto::NodeDef call;
    call.set_op(gradient->second);
    for (const auto& [name, value] : *callee.attrs) {
      if (!name.starts_with('_')) (*call.mutable_attr())[name] = value;
    }
    const std::string gate = scope + "_outputs";
    const Names passed = joined(body.results, outputs_of(scope + "_inputs", arguments.size()));
    attach_gradient(add_gate(gate, types, passed), static_cast<int>(body.results.size()),
                    std::move(call), library_);
    body.results = outputs_of(gate, body.results.size());
    return body;
  }

  /// Whether a Case takes branch `k` of `count`. Any index out of range takes the last.
  std::string add_case_test(const std::string& scope, const std::string& entry, int k, int count) {
    const auto compare = [&](const char* op, int bound) {
      const std::string name = scope + op;
      AttrMap& attrs = *make("Const", name + "/y", {'^' + entry}).mutable_attr();
      attrs["dtype"].set_type(proto::DT_INT32);
      tensor_to_proto(Tensor::scalar(bound), *attrs["value"].mutable_tensor());
      make(op, name, {entry, name + "/y"}, proto::DT_INT32);
      return name;
    };
    if (k + 1 < count) return compare("Equal", k);
    make("LogicalOr", scope + "LogicalOr", {compare("Less", 0), compare("GreaterEqual", k)});
    return scope + "LogicalOr";
  }

  Body add_branches(const FlatNode& node, const std::vector<Callee>& branches) {
    const bool is_if = kind_of(*node.def) == "If";
    const std::string entry = node.name + "/_inputs";
    Types types = branches[0].input_types();
    types.insert(types.begin(), is_if ? proto::DT_BOOL : proto::DT_INT32);
    add_gate(entry, types, node.inputs);
    // The predicate is one more result, so that a branch with no others still has its effects.
    Types result_types = branches.back().output_types();
    result_types.push_back(proto::DT_BOOL);

    std::vector<Names> candidates(result_types.size());
    const int count = static_cast<int>(branches.size());
    for (int k = 0; k < count; ++k) {
      const std::string scope = fmt::format("{}/_branch_{}/", node.name, k);
      const std::string predicate = is_if ? entry : add_case_test(scope + "_", entry, k, count);
      const auto route = [&](std::size_t i, const std::string& value, proto::DataType type) {
        const std::string name = fmt::format("{}_Switch_{}", scope, i);
        make("Switch", name, {value, predicate}, type);
        return fmt::format("{}:{}", name, is_if ? k : 1);
      };
      const std::string pivot = scope + "_pivot";
      make("Identity", pivot, {route(0, predicate, proto::DT_BOOL)}, proto::DT_BOOL);
      Names inputs;
      for (std::size_t i = 1; i < types.size(); ++i) {
        inputs.push_back(route(i, fmt::format("{}:{}", entry, i), types[i]));
      }
      Body body = add_body(branches[k], scope, joined(inputs, {'^' + pivot}));
      body.results.push_back(pivot);
      add_gate(scope + "_outputs", result_types, joined(body.results, body.effects));
      const Names results = outputs_of(scope + "_outputs", result_types.size());
      for (std::size_t i = 0; i < results.size(); ++i) candidates[i].push_back(results[i]);
    }
    Body whole;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      whole.results.push_back(fmt::format("{}/_Merge_{}", node.name, i));
      add_merge(whole.results.back(), candidates[i], result_types[i]);
    }
    whole.effects = {'^' + whole.results.back()};
    whole.results.pop_back();
    return whole;
  }

  Body add_loop(const FlatNode& node, Callee condition, Callee body) {
    const Types types = body.input_types();
    const int count = static_cast<int>(types.size());
    if (count == 0 || body.output_types() != types || condition.output_types().size() != 1) {
      fail(Code::kBadValue, "{} '{}': its functions do not make a loop", node.def->op(), node.name);
    }
    const std::string scope = node.name + "/_";
    const auto name = [&](const char* op, int i) { return fmt::format("{}{}_{}", scope, op, i); };
    add_gate(scope + "inputs", types, node.inputs);
    Names results = outputs_of(scope + "inputs", count);
    const auto& shapes = attr_of(node.def->attr(), "output_shapes").list().shape();

    // What the body returns unchanged is no variable. The first always is, to carry the effects.
    const BodyNames body_names(*body.function, scope, scope, functions_);
    std::vector<int> variables;
    Names values;
    for (int i = 0; i < count; ++i) {
      const bool is_constant =
          i > 0 && body_names.source_argument(result_name(*body.function, i)) == i;
      AttrMap& attrs = *make("Enter", name("Enter", i), {results[i]}, types[i]).mutable_attr();
      attrs["frame_name"].set_s(scope + "frame");
      attrs["is_constant"].set_b(is_constant);
      values.push_back(name(is_constant ? "Enter" : "Merge", i));
      if (is_constant) continue;
      variables.push_back(i);
      proto::NodeDef& merge =
          add_merge(values[i], {name("Enter", i), name("NextIteration", i)}, types[i]);
      if (shapes.size() == count) {
        *(*merge.mutable_attr())["_output_shapes"].mutable_list()->add_shape() = shapes[i];
      }
    }
    const Body test = add_body(condition, scope + "cond/", values);
    make("LoopCond", scope + "LoopCond", joined(test.results, test.effects));
    for (const int i : variables) {
      make("Switch", name("Switch", i), {values[i], scope + "LoopCond"}, types[i]);
      values[i] = name("Identity", i);
      make("Identity", values[i], {name("Switch", i) + ":1"}, types[i]);
    }
    const Body step = add_body(body, scope + "body/", values);
    add_gate(scope + "next", types, joined(step.results, step.effects));
    for (const int i : variables) {
      make("NextIteration", name("NextIteration", i), {fmt::format("{}next:{}", scope, i)},
           types[i]);
    }
    for (const int i : variables) {
      results[i] = name("Exit", i);
      make("Exit", results[i], {name("Switch", i)}, types[i]);
    }
    return {results, {}};
  }

  std::size_t limit_;
  const proto::FunctionDefLibrary& library_;
  std::unordered_map<std::string_view, std::string> gradients_;
  std::unordered_map<std::string_view, const proto::FunctionDef*> functions_;
  std::vector<const proto::FunctionDef*> calls_;
  FlatGraph flat_;
};

}  // namespace

FlatGraph flatten(const proto::GraphDef& graph) { return Flattener(graph).take(); }

}  // namespace suiro::io

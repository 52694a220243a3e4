// Functions: parts of graphs, written out as FunctionDefs.
#include <algorithm>
#include <cctype>
#include <map>
#include <memory>
#include <set>

#include "c_api/graphs.h"
#include "c_api/signatures.h"
#include "graph/registry.h"
#include "io/node_def.h"

struct TF_Function {
  suiro::proto::FunctionDef def;
};

namespace suiro::c_api {
namespace {

class FunctionWriter {
 public:
  FunctionWriter(std::vector<Operation> body, proto::FunctionDef& function)
      : body_(std::move(body)), function_(function), signature_(*function.mutable_signature()) {
    for (const Operation op : body_) {
      ids_.insert(op.id());
      used_names_.insert(op.name());
    }
  }

  void add_argument(Output input) {
    const std::string name = new_name(input);
    require(arguments_.emplace(input.name(), name).second, "'{}' is an input twice", input.name());
    describe_arg(name, input, *signature_.add_input_arg());
  }

  void add_result(Output output, const char* given_name) {
    const std::string name = given_name != nullptr ? given_name : new_name(output);
    require(!function_.ret().contains(name), "two outputs have the name '{}'", name);
    (*function_.mutable_ret())[name] = reference_to(output);
    describe_arg(name, output, *signature_.add_output_arg());
  }

  void add_control_result(Operation op, const char* given_name) {
    require(ids_.contains(op.id()), "the control output '{}' is not in the function", op.name());
    const std::string name = given_name != nullptr ? given_name : op.name();
    (*function_.mutable_control_ret())[name] = op.name();
    signature_.add_control_output(name);
  }

  void add_nodes() {
    for (const Operation op : body_) {
      proto::NodeDef& def = *function_.add_node_def();
      io::node_to_proto(op.node(), false, def);
      def.mutable_attr()->erase("_class");
      def.clear_input();
      for (const Output input : op.inputs()) def.add_input(reference_to(input));
      for (const Operation before : op.control_inputs()) {
        def.add_input('^' + (ids_.contains(before.id()) ? before.name() : argument(before, 0)));
      }
      if (op.node().op->effect != Effect::kNone) signature_.set_is_stateful(true);
    }
  }

 private:
  static void describe_arg(const std::string& name, Output value, proto::OpDef::ArgDef& arg) {
    require(!value.is_ref(), "a function cannot take or give the ref '{}'", value.name());
    arg.set_name(name);
    arg.set_type(static_cast<proto::DataType>(value.dtype()));
  }

  /// An argument's name holds only small letters, digits and underscores.
  std::string new_name(Output value) {
    std::string stem;
    for (const unsigned char c : value.op().name()) {
      if (stem.empty() && std::isalpha(c) == 0) continue;
      stem += std::isalnum(c) != 0 ? static_cast<char>(std::tolower(c)) : '_';
    }
    if (stem.empty()) stem = "value";
    std::string name = stem;
    for (int n = 0; !used_names_.insert(name).second; ++n) name = fmt::format("{}_{}", stem, n);
    return name;
  }

  const std::string& argument(Operation op, int index) const {
    const auto found = arguments_.find(Output(op, index).name());
    require(found != arguments_.end(),
            "the function needs '{}', which is neither one of its inputs nor one of its nodes",
            op.name());
    return found->second;
  }

  /// "argument", or "node:output_arg:index".
  std::string reference_to(Output value) const {
    const Operation op = value.op();
    if (arguments_.contains(value.name()) || !ids_.contains(op.id())) {
      return argument(op, value.index());
    }
    int index = value.index();
    for (const ArgDef& arg : op_named(op.type()).outputs) {
      const int length = length_of(arg, op.attrs());
      if (index < length) return fmt::format("{}:{}:{}", op.name(), arg.name, index);
      index -= length;
    }
    fail(Code::kUnimplemented, "suiro cannot put {} in a function", describe(op.node()));
  }

  std::vector<Operation> body_;
  proto::FunctionDef& function_;
  proto::OpDef& signature_;
  std::set<int> ids_;
  std::set<std::string> used_names_;
  std::map<std::string, std::string> arguments_;
};

std::vector<Operation> function_body(const LockedGraph& graph, int count,
                                     const TF_Operation* const* opers,
                                     const std::vector<Output>& inputs) {
  std::vector<Operation> body;
  if (count == -1) {
    body = graph->graph.operations();
    for (const Output input : inputs) std::erase(body, input.op());
    return body;
  }
  for (const TF_Operation* oper : given_array(opers, count, "the array of operations")) {
    body.push_back(graph.operation(oper));
  }
  return body;
}

}  // namespace
}  // namespace suiro::c_api

using namespace suiro;
using namespace suiro::c_api;

extern "C" {

TF_Function* TF_GraphToFunction(const TF_Graph* body, const char* name, unsigned char append_hash,
                                int num_opers, const TF_Operation* const* opers, int num_inputs,
                                const TF_Output* inputs, int num_outputs, const TF_Output* outputs,
                                const char* const* output_names, const TF_FunctionOptions* options,
                                const char* description, TF_Status* status) {
  return TF_GraphToFunctionWithControlOutputs(body, name, append_hash, num_opers, opers, num_inputs,
                                              inputs, num_outputs, outputs, output_names, 0,
                                              nullptr, nullptr, options, description, status);
}

TF_Function* TF_GraphToFunctionWithControlOutputs(
    const TF_Graph* body, const char* name, unsigned char append_hash, int num_opers,
    const TF_Operation* const* opers, int num_inputs, const TF_Output* inputs, int num_outputs,
    const TF_Output* outputs, const char* const* output_names, int num_controls,
    const TF_Operation* const* controls, const char* const* control_names,
    const TF_FunctionOptions* /*options*/, const char* description, TF_Status* status) {
  return guarded(status, [&] {
    const LockedGraph graph(const_cast<TF_Graph*>(body));
    const std::vector<Output> arguments = graph.outputs(inputs, num_inputs, "the array of inputs");
    auto function = std::make_unique<TF_Function>();
    FunctionWriter writer(function_body(graph, num_opers, opers, arguments), function->def);
    for (const Output argument : arguments) writer.add_argument(argument);
    writer.add_nodes();
    for (const Output output : graph.outputs(outputs, num_outputs, "the array of outputs")) {
      writer.add_result(output, output_names != nullptr ? *output_names++ : nullptr);
    }
    for (const TF_Operation* control :
         given_array(controls, num_controls, "the array of controls")) {
      writer.add_control_result(graph.operation(control),
                                control_names != nullptr ? *control_names++ : nullptr);
    }
    std::string full_name(given_text(name, "the function's name"));
    if (append_hash != 0) {
      full_name +=
          fmt::format("_{:x}", std::hash<std::string>()(formats::message_bytes(function->def)));
    }
    function->def.mutable_signature()->set_name(full_name);
    if (description != nullptr) function->def.mutable_signature()->set_description(description);
    return function.release();
  });
}

TF_Function* TF_FunctionImportFunctionDef(const void* proto, size_t length, TF_Status* status) {
  return guarded(status, [&] {
    auto function = std::make_unique<TF_Function>();
    parse(given_bytes(proto, length, "the FunctionDef"), function->def);
    return function.release();
  });
}

void TF_DeleteFunction(TF_Function* function) { delete function; }

const char* TF_FunctionName(TF_Function* function) {
  return function != nullptr ? function->def.signature().name().c_str() : nullptr;
}

void TF_FunctionToFunctionDef(TF_Function* function, TF_Buffer* function_def, TF_Status* status) {
  guarded(status, [&] { fill_buffer(function_def, given(function, "the function").def); });
}

void TF_FunctionSetAttrValueProto(TF_Function* function, const char* name, const void* proto,
                                  size_t length, TF_Status* status) {
  guarded(status, [&] {
    proto::AttrValue value;
    parse(given_bytes(proto, length, "the AttrValue"), value);
    const std::string key(given_text(name, "the attr's name"));
    (*given(function, "the function").def.mutable_attr())[key].Swap(&value);
  });
}

void TF_FunctionGetAttrValueProto(TF_Function* function, const char* name, TF_Buffer* value,
                                  TF_Status* status) {
  guarded(status, [&] {
    const auto& attrs = given(function, "the function").def.attr();
    const auto found = attrs.find(std::string(given_text(name, "the attr's name")));
    require(found != attrs.end(), "the function has no attr named '{}'", name);
    fill_buffer(value, found->second);
  });
}

void TF_GraphCopyFunction(TF_Graph* graph, const TF_Function* function, const TF_Function* gradient,
                          TF_Status* status) {
  guarded(status, [&] {
    const LockedGraph locked(graph);
    const proto::FunctionDef& def = given(function, "the function").def;
    const std::string& name = def.signature().name();
    if (gradient != nullptr) {
      fail(Code::kUnimplemented, "suiro does not support a gradient function for '{}'", name);
    }
    require(!name.empty() && registry().find(name) == nullptr, "a function cannot be named '{}'",
            name);
    const proto::FunctionDef* earlier = locked.function(name);
    if (earlier == nullptr) {
      *locked->library.add_function() = def;
    } else {
      require(formats::message_bytes(*earlier) == formats::message_bytes(def),
              "the graph already has another function named '{}'", name);
    }
  });
}

int TF_GraphNumFunctions(TF_Graph* graph) {
  return guarded(nullptr, [&] { return LockedGraph(graph)->library.function_size(); });
}

int TF_GraphGetFunctions(TF_Graph* graph, TF_Function** functions, int room, TF_Status* status) {
  return guarded(status, [&] {
    const LockedGraph locked(graph);
    check_array(functions, room, "the array for the functions");
    const int count = std::min(room, locked->library.function_size());
    for (int i = 0; i < count; ++i) functions[i] = new TF_Function{locked->library.function(i)};
    return count;
  });
}

}  // extern "C"

// Prints include/suiro/ops.h: a C++ function for each op that the registry marks as exported.
#include <algorithm>
#include <array>
#include <iostream>
#include <string>
#include <vector>

#include "core/fail.h"
#include "graph/registry.h"

namespace suiro {
namespace {

std::string joined(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : ", ") + item;
  return text;
}

std::string_view parameter_type(AttrKind kind) {
  constexpr std::array kTypes = {"std::int64_t",
                                 "float",
                                 "bool",
                                 "const std::string&",
                                 "DType",
                                 "const Shape&",
                                 "const Tensor&",
                                 "const std::vector<std::int64_t>&",
                                 "const std::vector<float>&",
                                 "const std::vector<std::string>&",
                                 "const std::vector<DType>&",
                                 "const std::vector<Shape>&"};
  return kTypes.at(static_cast<std::size_t>(kind));
}

std::string literal(const Attr& value, AttrKind kind) {
  std::string text = value.to_string();
  if (text == "<unknown>") return "Shape::unknown()";
  if (kind == AttrKind::kFloat) return text + (text.find_first_of(".e") == text.npos ? ".0F" : "F");
  for (const char* swap : {"'\"", "[{", "]}"})
    std::replace(text.begin(), text.end(), swap[0], swap[1]);
  return text;
}

std::string identifier(std::string name) {
  for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return name;
}

std::string function_for(const OpDef& op) {
  std::vector<std::string> parameters;
  std::vector<std::string> inputs;
  std::vector<std::string> attrs;
  for (const ArgDef& arg : op.inputs) {
    const std::string name = identifier(arg.name);
    parameters.push_back((arg.is_list() ? "const std::vector<Input>& " : "const Input& ") + name);
    inputs.push_back(arg.is_list() ? "Input(" + name + ")" : name);
  }
  for (const bool is_optional : {false, true}) {
    for (const AttrDef& attr : op.attrs) {
      if (attr.is_inferred || attr.default_value.has_value() != is_optional) continue;
      const std::string name = identifier(attr.name);
      parameters.push_back(fmt::format("{} {}", parameter_type(attr.kind), name));
      if (is_optional) parameters.back() += " = " + literal(*attr.default_value, attr.kind);
      attrs.push_back(fmt::format("{{\"{}\", {}}}", attr.name, name));
    }
  }
  parameters.emplace_back("const Name& name = {}");

  std::vector<std::string> outputs;
  for (const ArgDef& arg : op.outputs) outputs.push_back(arg.name);
  const bool is_single = outputs.size() == 1 && !op.outputs[0].is_list();
  return fmt::format(
      "{}inline {} {}({}) {{ return create_op(\"{}\", {{{}}}, {{{}}}, name){}; }}\n\n",
      outputs.size() > 1 ? "/// Returns " + joined(outputs) + ".\n" : "",
      outputs.empty() ? "Operation"
      : is_single     ? "Output"
                      : "std::vector<Output>",
      op.exported_name, joined(parameters), op.type, joined(inputs), joined(attrs),
      outputs.empty() ? ""
      : is_single     ? ".output()"
                      : ".outputs()");
}

}  // namespace
}  // namespace suiro

int main() {
  std::cout
      << "// Functions that each add one node, with TensorFlow's meaning for its op. Any other\n"
         "// op is reached by create_op. Generated from the op registry by `make ops`.\n"
         "#pragma once\n\n#include <cstdint>\n#include <string>\n#include <vector>\n\n"
         "#include \"suiro/build.h\"\n\n"
         "#pragma GCC visibility push(default)\n\nnamespace suiro {\n\n";
  for (const suiro::OpDef* op : suiro::registry().all()) {
    if (!op->exported_name.empty()) std::cout << suiro::function_for(*op);
  }
  std::cout << "}  // namespace suiro\n\n#pragma GCC visibility pop\n";
}

#include "graph/signature.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/fail.h"

namespace suiro {
namespace {

constexpr std::array kAllTypes = {float16,    float32,      float64,        complex64,
                                  complex128, int8,         int16,          int32,
                                  int64,      uint8,        uint16,         uint32,
                                  uint64,     DType::kBool, DType::kString, DType::kResource};

DType dtype_named(std::string_view name) {
  for (const DType dtype : kAllTypes) {
    if (name_of(dtype) == name) return dtype;
  }
  return DType::kInvalid;
}

bool is_in_class(DType dtype, std::string_view name) {
  if (name == "number") return is_number(dtype);
  if (name == "real") return is_floating(dtype) || is_integer(dtype);
  if (name == "floating") return is_floating(dtype);
  if (name == "complex") return is_complex(dtype);
  if (name == "integer") return is_integer(dtype);
  if (name == "index") return dtype == int32 || dtype == int64;
  return name == name_of(dtype);
}

class Parser {
 public:
  Parser(std::string_view type, std::string_view text) : rest_(text) { op_.type = type; }

  OpDef parse() && {
    expect("(");
    if (!at(";") && !at(")")) op_.inputs = arguments();
    if (accept(";") && !at(")")) {
      do {
        op_.attrs.push_back(attr());
      } while (accept(","));
    }
    expect(")");
    if (accept("->")) op_.outputs = arguments();
    if (!rest_.empty()) reject("the end");
    for (ArgDef& arg : op_.inputs) {
      link(arg, true);
      op_.takes_handles |= arg.is_ref || arg.dtype == DType::kResource;
    }
    for (ArgDef& arg : op_.outputs) link(arg, false);
    return std::move(op_);
  }

 private:
  [[noreturn]] void reject(std::string_view wanted) const {
    fail(Code::kBadValue, "the signature of {} needs {} before \"{}\"", op_.type, wanted, rest_);
  }

  bool at(std::string_view token) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    return rest_.starts_with(token);
  }

  bool accept(std::string_view token) {
    if (!at(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) reject(token);
  }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view word() {
    const std::size_t length = at("") ? rest_.find_first_of(" ,;:()[]|*=") : 0;
    if (length == 0 || rest_.empty()) reject("a word");
    return take(length);
  }

  std::string quoted() {
    expect("'");
    std::string text(take(rest_.find('\'')));
    expect("'");
    return text;
  }

  template <class T>
  T number() {
    const std::string_view text = word();
    T value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end()) reject("a number");
    return value;
  }

  template <class Item>
  auto list(Item item) {
    std::vector<decltype(item())> items;
    expect("[");
    while (!accept("]")) {
      items.push_back(item());
      accept(",");
    }
    return items;
  }

  std::vector<ArgDef> arguments() {
    std::vector<ArgDef> args;
    do {
      ArgDef& arg = args.emplace_back();
      arg.name = word();
      expect(":");
      arg.is_ref = accept("ref ");
      std::string_view type = word();
      if (accept("*")) arg.count_attr = std::exchange(type, word());
      arg.dtype = dtype_named(type);
      if (arg.dtype == DType::kInvalid) arg.type_attr = type;
    } while (accept(","));
    return args;
  }

  void item_kind(AttrDef& def) {
    if (at("'")) {
      def.kind = AttrKind::kString;
      do {
        def.allowed_strings.push_back(quoted());
      } while (accept("|"));
      return;
    }
    constexpr std::array<std::string_view, 7> kKinds = {"int",  "float", "bool",  "string",
                                                        "type", "shape", "tensor"};
    std::string_view name = word();
    const auto* kind = std::find(kKinds.begin(), kKinds.end(), name);
    if (kind != kKinds.end() && !at("|")) {
      def.kind = static_cast<AttrKind>(kind - kKinds.begin());
      return;
    }
    def.kind = AttrKind::kType;
    for (;; name = word()) {
      const std::size_t before = def.allowed_types.size();
      for (const DType dtype : kAllTypes) {
        if (is_in_class(dtype, name)) def.allowed_types.push_back(dtype);
      }
      if (def.allowed_types.size() == before) reject("a type");
      if (!accept("|")) return;
    }
  }

  AttrKind list_of(AttrKind item) const {
    switch (item) {
      case AttrKind::kInt:
        return AttrKind::kInts;
      case AttrKind::kFloat:
        return AttrKind::kFloats;
      case AttrKind::kString:
        return AttrKind::kStrings;
      case AttrKind::kType:
        return AttrKind::kTypes;
      case AttrKind::kShape:
        return AttrKind::kShapes;
      default:
        reject("a kind that has lists");
    }
  }

  Attr default_value(AttrKind kind) {
    const auto integer = [&] { return number<std::int64_t>(); };
    const auto type = [&] {
      const DType dtype = dtype_named(word());
      if (dtype == DType::kInvalid) reject("a type");
      return dtype;
    };
    const auto shape = [&] { return accept("?") ? Shape::unknown() : Shape(list(integer)); };
    switch (kind) {
      case AttrKind::kInt:
        return integer();
      case AttrKind::kFloat:
        return number<double>();
      case AttrKind::kBool:
        if (accept("true")) return true;
        if (!accept("false")) reject("true or false");
        return false;
      case AttrKind::kString:
        return quoted();
      case AttrKind::kType:
        return type();
      case AttrKind::kShape:
        return shape();
      case AttrKind::kTensor: {
        const DType dtype = type();
        return Tensor::of(list(integer)).cast(dtype);
      }
      case AttrKind::kInts:
        return list(integer);
      case AttrKind::kFloats:
        return list([&] { return number<float>(); });
      case AttrKind::kStrings:
        return list([&] { return quoted(); });
      case AttrKind::kTypes:
        return list(type);
      case AttrKind::kShapes:
        return list(shape);
      default:
        reject("no default");
    }
  }

  AttrDef attr() {
    AttrDef def;
    def.name = word();
    expect(":");
    const bool is_list = accept("list(");
    item_kind(def);
    if (is_list) {
      expect(")");
      def.kind = list_of(def.kind);
    }
    if (accept("=")) def.default_value = default_value(def.kind);
    return def;
  }

  /// Ties an argument to the attrs that it names.
  void link(ArgDef& arg, bool is_input) {
    for (const std::string& name : {arg.type_attr, arg.count_attr}) {
      if (name.empty()) continue;
      const auto def = std::find_if(op_.attrs.begin(), op_.attrs.end(),
                                    [&](const AttrDef& attr) { return attr.name == name; });
      const bool is_count = name == arg.count_attr;
      const bool fits = def != op_.attrs.end() &&
                        (is_count ? def->kind == AttrKind::kInt
                                  : def->kind == AttrKind::kType ||
                                        (def->kind == AttrKind::kTypes && arg.count_attr.empty()));
      if (!fits) {
        fail(Code::kBadValue, "in the signature of {}, {} needs {} to be {}", op_.type, arg.name,
             name, is_count ? "an int attr" : "a dtype or a type attr");
      }
      def->is_inferred |= is_input;
      arg.is_type_list |= def->kind == AttrKind::kTypes;
    }
  }

  std::string_view rest_;
  OpDef op_;
};

}  // namespace

OpDef parse_signature(std::string_view type, std::string_view signature) {
  return Parser(type, signature).parse();
}

}  // namespace suiro

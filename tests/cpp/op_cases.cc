#include "op_cases.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/elements.h"
#include "core/fail.h"

namespace suiro::trials {
namespace {

using Integers = std::vector<std::int64_t>;

constexpr std::int64_t kInt32Max = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t kInt64Max = std::numeric_limits<std::int64_t>::max();
constexpr double kMaxElements = 20000;

const std::vector<std::string>& texts() {
  static const std::vector<std::string> all = {"",  "a",    "b",    "1",     "2.5",     "a b,c",
                                               "*", "SAME", "NHWC", "2 0,1", "\xff\x80"};
  return all;
}

/// Whether a tensor can have this shape, and is empty or small.
bool is_affordable(const Shape& shape) {
  double product = 1;
  for (const std::int64_t size : shape) product *= std::max(static_cast<double>(size), 1.0);
  return product <= kMaxElements || (product < 0x1p63 && shape.size() == 0);
}

/// The elements of `tensor`, cut short or repeated to fill `shape`.
Tensor refilled(const Tensor& tensor, const Shape& shape) {
  if (!is_affordable(shape)) return tensor;
  Tensor result = Tensor::zeros(tensor.dtype(), shape);
  for (std::int64_t at = 0; at < result.size() && tensor.size() > 0; at += tensor.size()) {
    copy_elements(tensor, 0, result, at, std::min(tensor.size(), result.size() - at));
  }
  return result;
}

/// The type of the values that the case's variables hold.
DType variable_type(const OpCase& c) {
  for (const char* name : {"dtype", "T"}) {
    const Attr* attr = c.attrs.find(name);
    if (attr != nullptr && std::holds_alternative<DType>(attr->value())) return attr->as<DType>();
  }
  return float32;
}

}  // namespace

std::string OpCase::to_string() const {
  std::string text = op->type + "(";
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    text += op->inputs[i].name + ":";
    for (const Tensor& tensor : inputs[i]) {
      text += fmt::format(" {}{}", tensor.dtype(), tensor.shape());
      if (tensor.size() > 0) text += "=" + tensor.to_string(8);
    }
    text += "; ";
  }
  for (const Attrs::Entry& entry : attrs)
    text += entry.first + "=" + entry.second.to_string() + " ";
  return text + (resource_maker.empty() ? ")" : ") on " + resource_maker[0].to_string());
}

DType CaseMaker::any_type(const AttrDef* def) {
  if (def != nullptr && !def->allowed_types.empty()) {
    const auto& allowed = def->allowed_types;
    const bool has_float = std::count(allowed.begin(), allowed.end(), float32) > 0;
    return has_float && one_in(2) ? float32 : pick(allowed);
  }
  return pick<DType>({float32, float32, float32, float32, float64, float16, int32, int32, int64,
                      int8, uint16, uint64, complex128, DType::kBool, DType::kString});
}

DType CaseMaker::usual_type(const OpCase& c, const AttrDef& def) {
  const auto& allowed = def.allowed_types;
  const bool fits = allowed.empty() || std::count(allowed.begin(), allowed.end(), c.dtype) > 0;
  return fits && !one_in(5) ? c.dtype : any_type(&def);
}

std::int64_t CaseMaker::extreme_integer() {
  return pick(Integers{0, -1, -1, -2, 1, 2, 3, 5, 65, -65, 65536, kInt32Max / 2 + 1, kInt32Max,
                       -kInt32Max - 1, kInt32Max + 1, 2 * kInt32Max + 2, kInt64Max / 2 + 1,
                       kInt64Max, -kInt64Max - 1});
}

Shape CaseMaker::usual_shape(const OpCase& c, DType dtype) {
  const Shape full(Integers(c.rank, c.size));
  if (dtype == int32 || dtype == int64) {
    return pick<Shape>({{},
                        {},
                        {c.rank},
                        {c.rank},
                        {c.size},
                        {c.size},
                        full,
                        {c.rank, 2},
                        {c.size, c.rank},
                        {1},
                        {2}});
  }
  if (dtype == DType::kString) return pick<Shape>({{}, {}, {1}, {c.size}, full});
  return pick<Shape>({full,
                      full,
                      full,
                      full,
                      {},
                      {},
                      {c.size},
                      {c.size},
                      {c.size, c.rank},
                      Integers(below(5), c.size)});
}

Tensor CaseMaker::usual_tensor(const OpCase& c, DType dtype, const Shape& shape) {
  if (dtype == DType::kString) {
    std::vector<std::string> values(shape.size());
    for (std::string& value : values) value = texts()[below(one_in(2) ? 2 : texts().size())];
    return Tensor::of(values, shape);
  }
  const std::size_t pattern = is_floating(dtype) || is_complex(dtype) ? 5 + below(3) : below(5);
  std::vector<double> values(shape.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto whole = [](auto number) { return static_cast<double>(number); };
    const double fraction = whole(below(64) + 1) / 64;
    const std::array choices = {0.0,      1.0,      whole(c.size),   whole(i), whole(below(c.size)),
                                fraction, fraction, 1 - 3 * fraction};
    values[i] = choices[pattern];
  }
  return Tensor::of(values, shape).cast(dtype);
}

Attr CaseMaker::usual_attr(const OpCase& c, const AttrDef& def) {
  const std::size_t count = one_in(2) ? 1 : below(3);
  switch (def.kind) {
    case AttrKind::kInt:
      return pick(Integers{0, 1, 1, 2, c.size});
    case AttrKind::kFloat:
      return pick<double>({0, 0.5, 1, 2});
    case AttrKind::kBool:
      return one_in(2);
    case AttrKind::kString:
      return pick(def.allowed_strings.empty() ? texts() : def.allowed_strings);
    case AttrKind::kType:
      return usual_type(c, def);
    case AttrKind::kShape:
      return usual_shape(c, float32);
    case AttrKind::kTensor:
      return usual_tensor(c, float32, usual_shape(c, float32));
    case AttrKind::kInts: {
      Integers values(one_in(4) ? below(6) : c.rank, 1);
      for (std::size_t i = 1; i + 1 < values.size(); ++i) values[i] = one_in(4) ? 2 : 1;
      return values;
    }
    case AttrKind::kFloats:
      return std::vector<float>(count, 1);
    case AttrKind::kStrings:
      return std::vector<std::string>(count, pick(texts()));
    case AttrKind::kTypes:
      return std::vector<DType>(count, usual_type(c, def));
    case AttrKind::kShapes:
      break;
  }
  return std::vector<Shape>(count, usual_shape(c, float32));
}

void CaseMaker::guess_input(OpCase& c, std::size_t index) {
  const ArgDef& arg = c.op->inputs[index];
  std::vector<DType> types = {arg.dtype};
  if (arg.is_type_list) {
    types = c.attrs.get<std::vector<DType>>(arg.type_attr);
  } else if (!arg.type_attr.empty()) {
    types = {c.attrs.get<DType>(arg.type_attr)};
  }
  if (!arg.count_attr.empty()) {
    types.resize(c.attrs.get<std::int64_t>(arg.count_attr), DType{types[0]});
  }
  c.inputs[index].clear();
  Shape shape;
  for (DType dtype : types) {
    if (dtype == DType::kResource) dtype = variable_type(c);
    if (c.inputs[index].empty() || one_in(8)) shape = usual_shape(c, dtype);
    const bool is_a_shape = (dtype == int32 || dtype == int64) && one_in(6);
    c.inputs[index].push_back(is_a_shape ? Tensor::of(Integers(c.rank, c.size)).cast(dtype)
                                         : usual_tensor(c, dtype, shape));
  }
}

OpCase CaseMaker::guess(const OpDef& op) {
  return guess(op, {.size = pick(Integers{1, 2, 2, 3, 3, 4}),
                    .rank = pick<int>({0, 1, 1, 2, 2, 2, 3, 3, 4, 4, 4, 5}),
                    .dtype = any_type(nullptr)});
}

OpCase CaseMaker::guess(const OpDef& op, const OpCase& like) {
  OpCase c{.op = &op, .size = like.size, .rank = like.rank, .dtype = like.dtype};
  for (const AttrDef& def : op.attrs) {
    const bool is_left_out = def.default_value && !def.is_inferred && !one_in(3);
    c.attrs.set(def.name, is_left_out ? *def.default_value : usual_attr(c, def));
  }
  c.inputs.resize(op.inputs.size());
  for (std::size_t i = 0; i < c.inputs.size(); ++i) guess_input(c, i);
  return c;
}

void CaseMaker::repair(OpCase& c, std::string_view complaint) {
  std::vector<std::size_t> suspects;
  const auto suspect = [&](std::size_t index, const std::string& name) {
    const bool is_named = complaint.find(" " + name + " ") != std::string_view::npos;
    suspects.insert(suspects.end(), is_named ? 30 : index < c.inputs.size() ? 3 : 1, index);
  };
  for (std::size_t i = 0; i < c.inputs.size(); ++i) suspect(i, c.op->inputs[i].name);
  for (std::size_t i = 0; i < c.op->attrs.size(); ++i) {
    if (!c.op->attrs[i].is_inferred) suspect(c.inputs.size() + i, c.op->attrs[i].name);
  }
  if (suspects.empty()) return;
  const std::size_t index = pick(suspects);
  if (index < c.inputs.size()) {
    guess_input(c, index);
  } else {
    const AttrDef& def = c.op->attrs[index - c.inputs.size()];
    c.attrs.set(def.name, def.default_value && one_in(2) ? *def.default_value : usual_attr(c, def));
  }
}

Shape CaseMaker::spoiled_shape(const Shape& shape) {
  Integers dims(shape.begin(), shape.end());
  const auto somewhere = [&](std::size_t extra) {
    return dims.begin() + static_cast<std::ptrdiff_t>(below(dims.size() + extra));
  };
  const std::int64_t size = pick(Integers{0, 0, 0, 1, 1, 2, 5, 17, 70});
  if (dims.empty() || one_in(5)) {
    dims.insert(somewhere(1), one_in(6) ? pick<std::size_t>({4, 9, 40}) : 1, one_in(2) ? 1 : size);
  } else if (one_in(4)) {
    dims.erase(somewhere(0));
  } else if (dims.size() > 1 && one_in(3)) {
    *somewhere(0) = pick(Integers{kInt32Max, std::int64_t{1} << 40, kInt64Max / 64});
    *somewhere(0) = 0;
  } else {
    *somewhere(0) = size;
  }
  return dims;
}

void CaseMaker::spoil_element(Tensor& tensor) {
  if (tensor.size() == 0) return;
  Tensor element = Tensor::scalar(extreme_integer());
  if (tensor.dtype() == DType::kString) {
    element = Tensor::scalar(pick(texts()));
  } else if (!is_integer(tensor.dtype()) && !one_in(3)) {
    element = Tensor::scalar(pick<double>({NAN, INFINITY, -INFINITY, -0.0, 1e-42, 3e38, -3e38}));
  }
  element = element.cast(tensor.dtype());
  tensor = tensor.clone();
  const bool spoils_all = one_in(3);
  const auto chosen = static_cast<std::int64_t>(below(tensor.size()));
  for (std::int64_t i = 0; i < tensor.size(); ++i) {
    if (spoils_all || i == chosen) copy_elements(element, 0, tensor, i, 1);
  }
}

/// Changes the shape `model`, and what resembles it in other inputs, so that they still fit.
void CaseMaker::resize_everywhere(OpCase& c, const Shape& model) {
  const Shape changed = spoiled_shape(model);
  const bool changes_others = changed.rank() == model.rank() && !one_in(3);
  const bool aligns_ends = one_in(2);
  for (std::vector<Tensor>& tensors : c.inputs) {
    for (Tensor& tensor : tensors) {
      Shape shape = tensor.shape() == model ? changed : tensor.shape();
      const int shift = aligns_ends ? model.rank() - shape.rank() : 0;
      for (int axis = 0; changes_others && axis < shape.rank(); ++axis) {
        const int like = axis + shift;
        if (like >= 0 && like < model.rank() && shape[axis] == model[like]) {
          shape[axis] = changed[like];
        }
      }
      const bool lists_model = changes_others && is_integer(tensor.dtype()) && tensor.rank() == 1 &&
                               Shape(to_integers(tensor)) == model;
      tensor = lists_model
                   ? Tensor::of(Integers(changed.begin(), changed.end())).cast(tensor.dtype())
                   : refilled(tensor, shape);
    }
  }
}

Attr CaseMaker::spoiled_attr(const OpCase& c, const AttrDef& def) {
  if (one_in(20)) return usual_attr(c, pick(c.op->attrs));
  const auto any_shape = [&] {
    return pick<Shape>({Shape::unknown(),
                        {extreme_integer()},
                        {kInt64Max, kInt64Max},
                        spoiled_shape(usual_shape(c, float32))});
  };
  switch (def.kind) {
    case AttrKind::kInt: {
      // So many outputs would be legal, and slow.
      const std::int64_t value = extreme_integer();
      return value == 65536 ? 300 : value;
    }
    case AttrKind::kFloat:
      return pick<double>({NAN, INFINITY, -1, 0, 3e38});
    case AttrKind::kType:
      return one_in(4) ? pick<DType>({DType::kResource, DType::kInvalid}) : any_type(&def);
    case AttrKind::kShape:
      return any_shape();
    case AttrKind::kShapes:
      return std::vector<Shape>(below(3), any_shape());
    case AttrKind::kInts: {
      const auto* old = std::get_if<Integers>(&c.attrs.at(def.name).value());
      Integers values = old != nullptr ? *old : Integers{};
      if (values.empty() || one_in(5)) values.resize(below(9), 1);
      if (!values.empty()) values[below(values.size())] = extreme_integer();
      return values;
    }
    default:
      return usual_attr(c, def);
  }
}

void CaseMaker::spoil(OpCase& c) {
  if (!c.resource_maker.empty() && one_in(4)) {
    spoil(c.resource_maker[0]);
    return;
  }
  if (!c.op->attrs.empty() && (c.inputs.empty() || one_in(4))) {
    const AttrDef& def = c.op->attrs[below(c.op->attrs.size())];
    if (!def.is_inferred || one_in(4)) {
      c.attrs.set(def.name, spoiled_attr(c, def));
      return;
    }
  }
  if (c.inputs.empty()) return;
  std::vector<Tensor>& tensors = c.inputs[below(c.inputs.size())];
  if (tensors.empty()) return;
  Tensor& tensor = tensors[below(tensors.size())];
  if (one_in(30) && is_plain(tensor.dtype())) {
    tensor = tensor.cast(pick<DType>({float64, int64, uint8, DType::kBool}));
  } else if (one_in(is_integer(tensor.dtype()) ? 2 : 4)) {
    spoil_element(tensor);
  } else if (one_in(2)) {
    tensor = refilled(tensor, spoiled_shape(tensor.shape()));
  } else {
    resize_everywhere(c, Shape(tensor.shape()));
  }
}

}  // namespace suiro::trials

// Tensors put into a template, laid out as NumPy prints them.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "ops/op.h"

namespace suiro {
namespace {

std::string quoted_text(std::string_view bytes) {
  constexpr std::string_view kSpecial = "\n\r\t\"'\\";
  constexpr std::string_view kEscapes = "nrt\"'\\";
  std::string text = "\"";
  for (const char c : bytes) {
    const auto code = static_cast<unsigned char>(c);
    if (const std::size_t special = kSpecial.find(c); special != std::string_view::npos) {
      text += {'\\', kEscapes[special]};
    } else if (code < ' ' || code == 0x7f) {
      text += fmt::format("\\{:03o}", code);
    } else {
      text += c;
    }
  }
  return text + '"';
}

/// With the digits that every T has, or if those lose something, with all that it can need.
template <class T>
std::string real_text(T value) {
  std::array<char, 32> digits;
  const auto print = [&](int count) {
    char* const first = digits.data();
    return std::string_view(
        first,
        std::to_chars(first, first + digits.size(), value, std::chars_format::general, count).ptr);
  };
  const std::string_view brief = print(std::numeric_limits<T>::digits10);
  T parsed = 0;
  std::from_chars(brief.data(), brief.data() + brief.size(), parsed);
  return std::string(parsed == value ? brief : print(std::numeric_limits<T>::max_digits10));
}

std::string formatted_element(const Tensor& element) {
  const DType dtype = element.dtype();
  if (dtype == DType::kString) return quoted_text(element.item<std::string>());
  if (dtype == DType::kBool) return element.item<bool>() ? "1" : "0";
  if (dtype == float64) return real_text(element.item<double>());
  if (is_floating(dtype)) return real_text(element.cast(float32).item<float>());
  return element.to_string();
}

/// Shows the first and last `edge` entries along each axis. `depth` brackets are open.
void append_formatted(const Tensor& tensor, std::int64_t edge, int depth, std::string& text) {
  if (tensor.rank() == 0) {
    text += edge > 0 ? formatted_element(tensor) : "...";
    return;
  }
  const Shape row = tensor.shape().slice(1, tensor.rank());
  const std::string gap =
      row.rank() == 0 ? " " : std::string(row.rank(), '\n') + std::string(depth + 1, ' ');
  const std::int64_t count = tensor.dim(0);
  text += '[';
  for (std::int64_t i = 0; i < count; ++i) {
    if (i == edge && count - edge > edge) {
      text += gap + "...";
      i = count - edge - 1;
      continue;
    }
    if (i > 0) text += gap;
    append_formatted(tensor.view(i * row.size(), row), edge, depth + 1, text);
  }
  text += ']';
}

/// The parts of the template around its placeholders. An empty one stands between any two bytes.
std::vector<std::string_view> template_parts(const Attrs& attrs) {
  std::string_view rest = attrs.get<std::string>("template");
  const std::string& mark = attrs.get<std::string>("placeholder");
  std::vector<std::string_view> parts;
  while (true) {
    const std::size_t at = rest.find(mark, mark.empty() ? 1 : 0);
    if (at >= rest.size()) break;
    parts.push_back(rest.substr(0, at));
    rest.remove_prefix(at + mark.size());
  }
  parts.push_back(rest);
  return parts;
}

void string_format_shape(ShapeContext& c) {
  const std::int64_t places = std::ssize(template_parts(c.attrs())) - 1;
  require(places == c.num_inputs(), "the template has {} placeholders, but there are {} inputs",
          places, c.num_inputs());
  scalar_shape(c);
}

void string_format_kernel(KernelContext& c) {
  const std::vector<std::string_view> parts = template_parts(c.attrs());
  const auto summarize = c.attr<std::int64_t>("summarize");
  std::string text(parts[0]);
  for (int i = 0; i < c.num_inputs(); ++i) {
    const std::int64_t size = c.input(i).size();
    append_formatted(c.input(i), summarize < 0 ? size : std::min(summarize, size), 0, text);
    text += parts[i + 1];
  }
  *c.allocate().data<std::string>() = std::move(text);
}

}  // namespace

void register_string_format_ops(Registry& ops) {
  ops.add(
         "StringFormat(inputs: T; T: list(type), template: string = '%s',"
         " placeholder: string = '%s', summarize: int = 3) -> output: string")
      .shape(string_format_shape)
      .kernel(string_format_kernel)
      .no_gradient();
}

}  // namespace suiro

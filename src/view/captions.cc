#include "view/captions.h"

#include <algorithm>
#include <map>

#include "core/fail.h"
#include "formats/text_file.h"

namespace suiro::view {
namespace {

constexpr int kMostTypes = 3;
constexpr std::size_t kLongestValue = 24;

/// How much an op tells of what its layer does.
int interest_of(const Node& node, const Survey& survey) {
  static const std::set<std::string_view> kRoutine = {
      "Add", "AddN", "AddV2", "BiasAdd", "Cast", "Mul", "Neg", "RealDiv", "Rsqrt", "Sub", "Sum"};
  const std::string& type = node.op->type;
  if (node.op->role != Role::kKernel || type.starts_with("Tensor") || type.starts_with("Shape") ||
      type == "ReadVariableOp") {
    return 0;
  }
  const bool is_bookkeeping = node.outputs.empty() || node.outputs[0].dtype == DType::kBool ||
                              type == "Select" || type == "Fill" || type.ends_with("Like");
  const bool is_index = !node.outputs.empty() && !is_floating(node.outputs[0].dtype) &&
                        node.outputs[0].shape.has_rank() && node.outputs[0].shape.rank() <= 1;
  if (node.op->only_moves_data || kRoutine.contains(type)) return is_index ? 1 : 2;
  if (type.find("Apply") != std::string::npos) return 5;
  if (survey.matrix_of(node) != nullptr || type.starts_with("Conv") || type.ends_with("MatMul"))
    return 4;
  return is_index || is_bookkeeping ? 2 : 3;
}

}  // namespace

std::string counted(std::int64_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

std::string form_text(DType dtype, const Shape& shape, bool names_type) {
  const std::string sizes = !shape.has_rank()   ? ""
                            : shape.rank() == 0 ? "scalar"
                                                : shape.to_string();
  if (dtype == DType::kResource || dtype == DType::kInvalid) return {};
  if (dtype == float32 && !names_type) return sizes;
  return fmt::format("{}{}{}", dtype, sizes.empty() ? "" : " ", sizes);
}

std::string constant_text(const Node& node) {
  const auto& value = node.attrs.get<Tensor>("value");
  if (value.size() <= 6) {
    std::string text = value.to_string();
    if (text.size() <= kLongestValue) return text;
  }
  return form_text(value.dtype(), value.shape(), true);
}

std::string plain_name(std::string_view name) {
  std::string text = "/" + std::string(name);
  for (const char* call : {"/StatefulPartitionedCall/", "/PartitionedCall/", "/_call/"}) {
    while (text.find(call) != std::string::npos) text = formats::replace_all(text, call, "/");
  }
  return text.substr(1);
}

std::string short_name(std::string_view name, std::string_view scope) {
  if (!scope.empty() && is_within(name, scope)) {
    name.remove_prefix(name.size() > scope.size() ? scope.size() + 1 : scope.rfind('/') + 1);
  }
  return std::string(name);
}

bool tells_type(std::string_view title, std::string_view type) {
  const auto is_same = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  const std::size_t suffix = title.rfind('_');
  const bool is_numbered = suffix != std::string_view::npos && stem_of(title).size() <= suffix;
  return std::ranges::equal(is_numbered ? title.substr(0, suffix) : title, type, is_same);
}

std::string title_of(const Part& part, std::string_view scope) {
  std::string first = short_name(part.name, scope);
  if (part.kind == Part::Kind::kPrefix) return first + "*";
  if (part.joined == 1) return first;
  return first + " … " + short_name(part.last, scope);
}

std::string main_types(std::span<const Node* const> ops, const Survey& survey) {
  struct Tally {
    std::string_view type;
    int first = 0;
    int interest = 0;
    int count = 0;
  };
  std::map<std::string_view, Tally> by_type;
  int most = 0;
  for (const Node* op : ops) {
    Tally& tally = by_type.try_emplace(op->op->type, Tally{op->op->type, op->id}).first->second;
    tally.interest = std::max(tally.interest, interest_of(*op, survey));
    most = std::max(most, tally.interest);
    ++tally.count;
  }
  std::vector<Tally> tallies;
  for (const auto& entry : by_type) {
    if (entry.second.interest >= std::min(most, most > 4 ? 5 : 2)) tallies.push_back(entry.second);
  }
  std::ranges::sort(tallies, {},
                    [](const Tally& t) { return std::tuple(-t.interest, -t.count, t.first); });
  tallies.resize(std::min<std::size_t>(tallies.size(), kMostTypes));
  std::ranges::sort(tallies, {}, &Tally::first);
  std::string text;
  for (const Tally& tally : tallies) {
    text += fmt::format("{}{}", text.empty() ? "" : ", ", tally.type);
    if (tally.count > 1) text += fmt::format(" ×{}", tally.count);
  }
  return text;
}

}  // namespace suiro::view

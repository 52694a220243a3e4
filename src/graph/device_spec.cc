#include "suiro/device_spec.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "core/fail.h"

namespace suiro {
namespace {

std::vector<std::string_view> pieces_between(char separator, std::string_view text) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    pieces.push_back(text.substr(0, end));
  }
  return pieces;
}

/// False unless `text` is an integer or "*".
bool read_device_number(std::string_view text, std::optional<std::int64_t>& number) {
  if (text == "*") return true;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number.emplace());
  return result.ec == std::errc() && result.ptr == end;
}

/// "CPU" or "GPU", if `text` is that in any case.
std::optional<std::string> usual_device_type(std::string_view text) {
  for (const std::string_view type : {"CPU", "GPU"}) {
    const auto is_letter = [](char given, char upper) { return (given & ~0x20) == upper; };
    if (std::ranges::equal(text, type, is_letter)) return std::string(type);
  }
  return std::nullopt;
}

/// Reads what lies between two slashes.
bool read_device_part(std::string_view part, DeviceSpec& spec) {
  std::vector<std::string_view> words = pieces_between(':', part);
  if (words.size() == 2 && words[0] == "job") {
    spec.job = words[1];
    return true;
  }
  if (words.size() == 2 && words[0] == "replica") return read_device_number(words[1], spec.replica);
  if (words.size() == 2 && words[0] == "task") return read_device_number(words[1], spec.task);
  if (words[0] == "device") {
    words.erase(words.begin());
  } else if (!usual_device_type(words[0])) {
    return false;
  }
  if (spec.type || words.empty() || words.size() > 2) return false;
  spec.type = usual_device_type(words[0]).value_or(std::string(words[0]));
  return words.size() == 1 || read_device_number(words[1], spec.index);
}

}  // namespace

std::optional<DeviceSpec> DeviceSpec::try_parse(std::string_view name) {
  DeviceSpec spec;
  for (const std::string_view part : pieces_between('/', name)) {
    if (!part.empty() && !read_device_part(part, spec)) return std::nullopt;
  }
  return spec;
}

DeviceSpec DeviceSpec::parse(std::string_view name) {
  if (const std::optional<DeviceSpec> spec = try_parse(name)) return *spec;
  fail(Code::kBadValue, "'{}' is not a device name, such as '/cpu:0' or '/job:worker/task:1/gpu:0'",
       name);
}

DeviceSpec DeviceSpec::merged_with(const DeviceSpec& inner) const {
  return {inner.job ? inner.job : job, inner.replica ? inner.replica : replica,
          inner.task ? inner.task : task, inner.type ? inner.type : type,
          inner.index ? inner.index : index};
}

std::string DeviceSpec::to_string() const {
  std::string name;
  if (job) name += "/job:" + *job;
  if (replica) name += fmt::format("/replica:{}", *replica);
  if (task) name += fmt::format("/task:{}", *task);
  if (type) name += fmt::format("/device:{}:{}", *type, index ? std::to_string(*index) : "*");
  return name;
}

}  // namespace suiro

// Device names, such as "/job:worker/task:1/gpu:0".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)

namespace suiro {

/// The parts of a device's name, of which any may be left open.
struct DeviceSpec {
  /// Takes "/gpu:0" and "/device:GPU:0" alike, and "*" for an open number. Throws kBadValue for
  /// what is no device's name.
  static DeviceSpec parse(std::string_view name);
  /// The same, but gives nothing in place of throwing.
  static std::optional<DeviceSpec> try_parse(std::string_view name);

  /// These parts, but for those that `inner` has, as when its scope is opened within this one's.
  DeviceSpec merged_with(const DeviceSpec& inner) const;
  /// The usual form, such as "/task:1/device:GPU:0".
  std::string to_string() const;

  friend bool operator==(const DeviceSpec&, const DeviceSpec&) = default;

  std::optional<std::string> job = {};
  std::optional<std::int64_t> replica = {};
  std::optional<std::int64_t> task = {};
  /// "CPU", "GPU" or another.
  std::optional<std::string> type = {};
  std::optional<std::int64_t> index = {};
};

}  // namespace suiro

#pragma GCC visibility pop

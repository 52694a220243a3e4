// What a session takes from TensorFlow's ConfigProto, and the devices that it then has.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "suiro/session.h"

namespace suiro {

inline constexpr const char* kCpuName = "/job:localhost/replica:0/task:0/device:CPU:0";

/// Numbers of formats/proto/config.proto.
namespace config_fields {
inline constexpr int kDeviceCount = 1;
inline constexpr int kThreads = 2;
inline constexpr int kGpuOptions = 6;
inline constexpr int kLogPlacement = 8;
inline constexpr int kGraphOptions = 10;
inline constexpr int kSessionTimeout = 11;
inline constexpr int kMemoryFraction = 1;
inline constexpr int kAllowGrowth = 4;
inline constexpr int kVisibleList = 5;
inline constexpr int kRewriteOptions = 10;
inline constexpr int kMixedPrecision = 23;
inline constexpr int kRunTimeout = 2;
}  // namespace config_fields

/// From the bytes of a ConfigProto. `gpu` and `mixed_precision` hold where it says nothing.
SessionOptions parse_config(std::string_view bytes, const GpuOptions& gpu = {},
                            bool mixed_precision = false);
/// From the bytes of TensorFlow's RunOptions.
RunOptions parse_run_options(std::string_view bytes);

struct DeviceDescription {
  std::string name;
  std::string type;
  std::int64_t memory_bytes = 0;
  /// In TensorFlow's words, which programs parse. The CPU has none.
  std::string physical_device;
  /// The place in list_gpus(), or -1 for the CPU.
  int card = -1;
};

/// The CPU, and then the GPUs of a session with these options.
std::vector<DeviceDescription> list_devices(const GpuOptions& options);

}  // namespace suiro

// The settings of sessions and contexts, and their one device.
#pragma once

#include <string>
#include <string_view>

#include "suiro/session.h"
#include "tensorflow/c/c_api.h"

struct TF_SessionOptions {
  suiro::SessionOptions engine;
  bool has_target = false;
};

namespace suiro::c_api {

inline constexpr const char* kDeviceName = "/job:localhost/replica:0/task:0/device:CPU:0";

/// From the bytes of a ConfigProto.
SessionOptions parse_config(std::string_view bytes);
/// The two may be null.
SessionOptions given_options(const TF_SessionOptions* options);
RunOptions given_run_options(const TF_Buffer* bytes);

TF_DeviceList* new_device_list();

}  // namespace suiro::c_api

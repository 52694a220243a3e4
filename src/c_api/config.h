// The settings of sessions and contexts, and their devices.
#pragma once

#include "session/config_proto.h"
#include "tensorflow/c/c_api.h"

struct TF_SessionOptions {
  suiro::SessionOptions engine;
  bool has_target = false;
};

namespace suiro::c_api {

/// The two may be null.
SessionOptions given_options(const TF_SessionOptions* options);
RunOptions given_run_options(const TF_Buffer* bytes);

TF_DeviceList* new_device_list(const GpuOptions& options);

}  // namespace suiro::c_api

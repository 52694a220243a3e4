#include "c_api/config.h"

#include <google/protobuf/unknown_field_set.h>
#include <unistd.h>

#include "c_api/boundary.h"
#include "tensorflow/c/c_api_experimental.h"

struct TF_DeviceList {
  std::vector<suiro::DeviceDescription> devices;
};

namespace suiro::c_api {
namespace {

using Fields = google::protobuf::UnknownFieldSet;

std::string bytes_of(const Fields& fields) {
  std::string bytes;
  require(fields.SerializeToString(&bytes), "the options are over 2 GiB");
  return bytes;
}

const DeviceDescription& given_device(const TF_DeviceList* list, int index) {
  const auto& devices = given(list, "the device list").devices;
  require(index >= 0 && index < std::ssize(devices), "there is no device {} in a list of {}", index,
          devices.size());
  return devices[index];
}

}  // namespace

SessionOptions given_options(const TF_SessionOptions* options) {
  if (options == nullptr) return {};
  if (options->has_target) {
    fail(Code::kUnimplemented, "suiro does not support a session's target; leave it empty");
  }
  return options->engine;
}

RunOptions given_run_options(const TF_Buffer* bytes) {
  if (bytes == nullptr || bytes->length == 0) return {};
  return parse_run_options(given_bytes(bytes, "the RunOptions"));
}

TF_DeviceList* new_device_list(const GpuOptions& options) {
  return new TF_DeviceList{list_devices(options)};
}

}  // namespace suiro::c_api

using namespace suiro;
using namespace suiro::c_api;

extern "C" {

TF_SessionOptions* TF_NewSessionOptions() { return new (std::nothrow) TF_SessionOptions; }
void TF_DeleteSessionOptions(TF_SessionOptions* options) { delete options; }

void TF_SetTarget(TF_SessionOptions* options, const char* target) {
  if (options != nullptr) options->has_target = target != nullptr && *target != '\0';
}

void TF_SetConfig(TF_SessionOptions* options, const void* proto, size_t length, TF_Status* status) {
  guarded(status, [&] {
    given(options, "the options").engine =
        parse_config(given_bytes(proto, length, "the ConfigProto"));
  });
}

TF_Buffer* TF_CreateConfig(unsigned char /*enable_xla*/, unsigned char allow_gpu_memory_growth,
                           unsigned int num_cpu_devices) {
  return guarded(nullptr, [&] {
    Fields cpu_count;
    cpu_count.AddLengthDelimited(1, "CPU");
    cpu_count.AddVarint(2, num_cpu_devices);
    Fields gpu_options;
    gpu_options.AddVarint(config_fields::kAllowGrowth, allow_gpu_memory_growth != 0 ? 1 : 0);
    Fields config;
    config.AddLengthDelimited(config_fields::kDeviceCount, bytes_of(cpu_count));
    config.AddLengthDelimited(config_fields::kGpuOptions, bytes_of(gpu_options));
    return new_buffer(bytes_of(config));
  });
}

void TF_DeleteDeviceList(TF_DeviceList* list) { delete list; }
int TF_DeviceListCount(const TF_DeviceList* list) {
  return list != nullptr ? static_cast<int>(list->devices.size()) : 0;
}

const char* TF_DeviceListName(const TF_DeviceList* list, int index, TF_Status* status) {
  return guarded(status, [&] { return given_device(list, index).name.c_str(); });
}

const char* TF_DeviceListType(const TF_DeviceList* list, int index, TF_Status* status) {
  return guarded(status, [&] { return given_device(list, index).type.c_str(); });
}

int64_t TF_DeviceListMemoryBytes(const TF_DeviceList* list, int index, TF_Status* status) {
  return guarded(status, -1, [&] { return given_device(list, index).memory_bytes; });
}

// A device lasts as long as the process.
uint64_t TF_DeviceListIncarnation(const TF_DeviceList* list, int index, TF_Status* status) {
  return guarded(status, [&] {
    const auto card = static_cast<std::uint64_t>(given_device(list, index).card) + 1;
    return card << 32 | static_cast<std::uint64_t>(getpid());
  });
}

}  // extern "C"

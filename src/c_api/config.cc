#include "c_api/config.h"

#include <google/protobuf/unknown_field_set.h>
#include <unistd.h>

#include <algorithm>
#include <limits>

#include "c_api/boundary.h"
#include "tensorflow/c/c_api_experimental.h"

struct TF_DeviceList {};

namespace suiro::c_api {
namespace {

// So few fields of formats/proto/config.proto matter that they are read by number, which saves
// compiling its messages into the library.
using Fields = google::protobuf::UnknownFieldSet;
constexpr int kDeviceCountField = 1;
constexpr int kThreadsField = 2;
constexpr int kGpuOptionsField = 6;
constexpr int kAllowGrowthField = 4;
constexpr int kSessionTimeoutField = 11;
constexpr int kRunTimeoutField = 2;

/// 0 if the field is absent or negative.
std::int64_t count_field(std::string_view bytes, const char* message, int number) {
  Fields fields;
  require(bytes.size() <= std::numeric_limits<int>::max() &&
              fields.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())),
          "the {} bytes are not a {}", bytes.size(), message);
  std::int64_t value = 0;
  for (int i = 0; i < fields.field_count(); ++i) {
    const auto& field = fields.field(i);
    if (field.number() == number && field.type() == google::protobuf::UnknownField::TYPE_VARINT) {
      value = static_cast<std::int64_t>(field.varint());
    }
  }
  return std::max<std::int64_t>(value, 0);
}

std::string bytes_of(const Fields& fields) {
  std::string bytes;
  fields.SerializeToString(&bytes);
  return bytes;
}

void check_device(const TF_DeviceList* list, int index) {
  given(list, "the device list");
  require(index == 0, "there is one device, so there is no device {}", index);
}

}  // namespace

SessionOptions parse_config(std::string_view bytes) {
  const std::int64_t threads = count_field(bytes, "ConfigProto", kThreadsField);
  return {
      .threads = static_cast<int>(std::min<std::int64_t>(threads, std::numeric_limits<int>::max())),
      .timeout =
          std::chrono::milliseconds(count_field(bytes, "ConfigProto", kSessionTimeoutField))};
}

SessionOptions given_options(const TF_SessionOptions* options) {
  if (options == nullptr) return {};
  if (options->has_target) {
    fail(Code::kUnimplemented, "suiro does not support a session's target; leave it empty");
  }
  return options->engine;
}

RunOptions given_run_options(const TF_Buffer* bytes) {
  if (bytes == nullptr || bytes->length == 0) return {};
  return {.timeout = std::chrono::milliseconds(
              count_field(given_bytes(bytes, "the RunOptions"), "RunOptions", kRunTimeoutField))};
}

TF_DeviceList* new_device_list() { return new TF_DeviceList; }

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
    gpu_options.AddVarint(kAllowGrowthField, allow_gpu_memory_growth != 0 ? 1 : 0);
    Fields config;
    config.AddLengthDelimited(kDeviceCountField, bytes_of(cpu_count));
    config.AddLengthDelimited(kGpuOptionsField, bytes_of(gpu_options));
    return new_buffer(bytes_of(config));
  });
}

void TF_DeleteDeviceList(TF_DeviceList* list) { delete list; }
int TF_DeviceListCount(const TF_DeviceList* list) { return list != nullptr ? 1 : 0; }

const char* TF_DeviceListName(const TF_DeviceList* list, int index, TF_Status* status) {
  return guarded(status, [&] {
    check_device(list, index);
    return kDeviceName;
  });
}

const char* TF_DeviceListType(const TF_DeviceList* list, int index, TF_Status* status) {
  return guarded(status, [&] {
    check_device(list, index);
    return "CPU";
  });
}

int64_t TF_DeviceListMemoryBytes(const TF_DeviceList* list, int index, TF_Status* status) {
  return guarded(status, -1, [&] {
    check_device(list, index);
    return std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  });
}

// The device lasts as long as the process.
uint64_t TF_DeviceListIncarnation(const TF_DeviceList* list, int index, TF_Status* status) {
  return guarded(status, [&] {
    check_device(list, index);
    return static_cast<std::uint64_t>(getpid());
  });
}

}  // extern "C"

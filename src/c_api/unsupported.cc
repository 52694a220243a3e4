// Calls that only say that they are not supported. Language bindings need them in order to link.
#include <algorithm>

#include "c_api/boundary.h"
#include "tensorflow/c/c_api_experimental.h"

namespace suiro::c_api {
namespace {

constexpr const char* kNoPartialRuns = "partial runs; use TF_SessionRun";
constexpr const char* kNoPlugins = "TensorFlow's op libraries and device plugins";
constexpr const char* kNoKernelLists = "lists of kernels; TF_GetAllOpList gives its ops";
constexpr const char* kNoApiDefs = "ApiDefs";

std::nullptr_t refuse(TF_Status* status, const char* feature) {
  guarded(status, [&] { fail(Code::kUnimplemented, "suiro does not support {}", feature); });
  return nullptr;
}

}  // namespace
}  // namespace suiro::c_api

using namespace suiro;
using namespace suiro::c_api;

extern "C" {

void TF_SessionPRunSetup(TF_Session*, const TF_Output*, int, const TF_Output*, int,
                         const TF_Operation* const*, int, const char** handle, TF_Status* status) {
  if (handle != nullptr) *handle = nullptr;
  refuse(status, kNoPartialRuns);
}

void TF_SessionPRun(TF_Session*, const char*, const TF_Output*, TF_Tensor* const*, int,
                    const TF_Output*, TF_Tensor** output_values, int num_outputs,
                    const TF_Operation* const*, int, TF_Status* status) {
  if (output_values != nullptr) std::fill_n(output_values, num_outputs, nullptr);
  refuse(status, kNoPartialRuns);
}

void TF_DeletePRunHandle(const char*) {}

TF_Library* TF_LoadLibrary(const char*, TF_Status* status) { return refuse(status, kNoPlugins); }
TF_Buffer TF_GetOpList(TF_Library*) { return {}; }
void TF_DeleteLibraryHandle(TF_Library*) {}

TF_Library* TF_LoadPluggableDeviceLibrary(const char*, TF_Status* status) {
  return refuse(status, kNoPlugins);
}

void TF_DeletePluggableDeviceLibraryHandle(TF_Library*) {}

TF_Buffer* TF_GetAllRegisteredKernels(TF_Status* status) { return refuse(status, kNoKernelLists); }

TF_Buffer* TF_GetRegisteredKernelsForOp(const char*, TF_Status* status) {
  return refuse(status, kNoKernelLists);
}

TF_ApiDefMap* TF_NewApiDefMap(TF_Buffer*, TF_Status* status) { return refuse(status, kNoApiDefs); }

void TF_ApiDefMapPut(TF_ApiDefMap*, const char*, size_t, TF_Status* status) {
  refuse(status, kNoApiDefs);
}

TF_Buffer* TF_ApiDefMapGet(TF_ApiDefMap*, const char*, size_t, TF_Status* status) {
  return refuse(status, kNoApiDefs);
}

void TF_DeleteApiDefMap(TF_ApiDefMap*) {}

}  // extern "C"

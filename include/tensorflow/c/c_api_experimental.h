// The few experimental calls that common clients make.
#ifndef TENSORFLOW_C_C_API_EXPERIMENTAL_H_
#define TENSORFLOW_C_C_API_EXPERIMENTAL_H_

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/eager/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A ConfigProto for TF_SetConfig, for the caller to delete. suiro needs none of these settings.
TF_CAPI_EXPORT TF_Buffer* TF_CreateConfig(unsigned char enable_xla,
                                          unsigned char allow_gpu_memory_growth,
                                          unsigned int num_cpu_devices);

/// Fails with TF_UNIMPLEMENTED.
TF_CAPI_EXPORT TF_Library* TF_LoadPluggableDeviceLibrary(const char* path, TF_Status* status);
TF_CAPI_EXPORT void TF_DeletePluggableDeviceLibraryHandle(TF_Library* library);

#ifdef __cplusplus
}
#endif

#endif

// libnvrtc.so.13.
#include <algorithm>
#include <array>
#include <cstdio>
#include <string_view>

#include "stand_in.h"

namespace suiro::cuda {

struct ProgramState {
  std::string text;
  std::string log = {};
  std::string cubin = {};
  std::string ptx = {};
};

namespace {

constexpr std::array kArchitectures = {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};

bool parse(const char* option, stand_in::Options& options) {
  const std::string_view text = option;
  if (text == "--fmad=false") {
    options.fuses = false;
  } else if (text == "--ftz=true") {
    options.flushes_denormals = true;
  } else if (std::sscanf(option, "-arch=compute_%d", &options.architecture) == 1) {
    options.is_ptx = true;
  } else if (std::sscanf(option, "-arch=sm_%d", &options.architecture) != 1) {
    return text == "-std=c++20" || text == "-default-device";
  }
  return true;
}

Status size_of(const std::string& bytes, std::size_t* size) {
  *size = bytes.size();
  return NVRTC_SUCCESS;
}

Status copy_out(const std::string& bytes, char* to) {
  bytes.copy(to, bytes.size());
  return NVRTC_SUCCESS;
}

}  // namespace

SUIRO_NVRTC_CALLS(SUIRO_EXPORT_CALL)

const char* nvrtcGetErrorString(Status status) {
  if (status == NVRTC_SUCCESS) return "NVRTC_SUCCESS";
  return status == NVRTC_ERROR_COMPILATION ? "NVRTC_ERROR_COMPILATION"
                                           : "NVRTC_ERROR_INVALID_OPTION";
}

Status nvrtcGetNumSupportedArchs(int* count) {
  *count = kArchitectures.size();
  return NVRTC_SUCCESS;
}

Status nvrtcGetSupportedArchs(int* architectures) {
  std::ranges::copy(kArchitectures, architectures);
  return NVRTC_SUCCESS;
}

Status nvrtcCreateProgram(Program* program, const char* text, const char*, int, const char* const*,
                          const char* const*) {
  *program = new ProgramState{text};
  return NVRTC_SUCCESS;
}

Status nvrtcDestroyProgram(Program* program) {
  delete *program;
  *program = nullptr;
  return NVRTC_SUCCESS;
}

Status nvrtcCompileProgram(Program program, int count, const char* const* given) {
  stand_in::Options options;
  if (!std::all_of(given, given + count, [&](const char* one) { return parse(one, options); }) ||
      std::ranges::count(kArchitectures, options.architecture) == 0) {
    return NVRTC_ERROR_INVALID_OPTION;
  }
  const auto [succeeded, result] = stand_in::compile(program->text, options);
  (!succeeded ? program->log : options.is_ptx ? program->ptx : program->cubin) = result;
  program->log += '\0';
  return succeeded ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

Status nvrtcGetProgramLogSize(Program program, std::size_t* size) {
  return size_of(program->log, size);
}
Status nvrtcGetProgramLog(Program program, char* to) { return copy_out(program->log, to); }
Status nvrtcGetCUBINSize(Program program, std::size_t* size) {
  return size_of(program->cubin, size);
}
Status nvrtcGetCUBIN(Program program, char* to) { return copy_out(program->cubin, to); }
Status nvrtcGetPTXSize(Program program, std::size_t* size) { return size_of(program->ptx, size); }
Status nvrtcGetPTX(Program program, char* to) { return copy_out(program->ptx, to); }

}  // namespace suiro::cuda

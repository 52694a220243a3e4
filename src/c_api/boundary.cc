// Statuses, buffers and the checks of arguments.
#include "c_api/boundary.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <system_error>

#include "formats/tensor_proto.h"

namespace suiro::c_api {
namespace {

TF_Code status_code(Code code) {
  switch (code) {
    case Code::kBadValue:
    case Code::kBadType:
      return TF_INVALID_ARGUMENT;
    case Code::kBadState:
      return TF_FAILED_PRECONDITION;
    case Code::kBadKey:
    case Code::kNoGradient:
      return TF_NOT_FOUND;
    case Code::kNotSupported:
      return TF_UNIMPLEMENTED;
    default:
      return static_cast<TF_Code>(code);
  }
}

TF_Code errno_code(int number) {
  switch (number) {
    case 0:
      return TF_OK;
    case EINVAL:
    case ENAMETOOLONG:
    case E2BIG:
    case EDOM:
    case EFAULT:
    case EILSEQ:
    case ESPIPE:
      return TF_INVALID_ARGUMENT;
    case ETIMEDOUT:
      return TF_DEADLINE_EXCEEDED;
    case ENOENT:
    case ENODEV:
    case ENXIO:
    case ESRCH:
      return TF_NOT_FOUND;
    case EEXIST:
    case EALREADY:
      return TF_ALREADY_EXISTS;
    case EPERM:
    case EACCES:
    case EROFS:
      return TF_PERMISSION_DENIED;
    case ENOTEMPTY:
    case EISDIR:
    case ENOTDIR:
    case EBADF:
    case EBUSY:
    case EPIPE:
      return TF_FAILED_PRECONDITION;
    case ENOSPC:
    case EDQUOT:
    case EMFILE:
    case ENFILE:
    case ENOMEM:
      return TF_RESOURCE_EXHAUSTED;
    case EFBIG:
    case EOVERFLOW:
    case ERANGE:
      return TF_OUT_OF_RANGE;
    case ENOSYS:
    case ENOTSUP:
    case EXDEV:
      return TF_UNIMPLEMENTED;
    case EAGAIN:
    case EINTR:
      return TF_UNAVAILABLE;
    case ECANCELED:
      return TF_CANCELLED;
    default:
      return TF_UNKNOWN;
  }
}

}  // namespace

void report_success(TF_Status* status) noexcept {
  if (status == nullptr || status->code == TF_OK) return;
  status->code = TF_OK;
  status->message.clear();
  status->payloads.clear();
}

void report_exception(TF_Status* status) noexcept {
  try {
    throw;
  } catch (const Error& error) {
    TF_SetStatus(status, status_code(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "there is not enough memory");
  } catch (const std::length_error&) {
    TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "there is not enough memory");
  } catch (const std::exception& error) {
    TF_SetStatus(status, TF_INTERNAL, error.what());
  } catch (...) {
    TF_SetStatus(status, TF_UNKNOWN, "a callback threw an exception");
  }
}

void fail_null(const char* what) { fail("{} is null", what); }

void check_array(const void* items, std::int64_t count, const char* what) {
  require(count >= 0, "{} cannot have {} items", what, count);
  if (items == nullptr && count > 0) fail_null(what);
}

std::string_view given_bytes(const void* bytes, std::size_t length, const char* what) {
  check_array(bytes, static_cast<std::int64_t>(length), what);
  return {static_cast<const char*>(bytes), length};
}

std::string_view given_bytes(const TF_Buffer* buffer, const char* what) {
  const TF_Buffer& whole = given(buffer, what);
  return given_bytes(whole.data, whole.length, what);
}

Shape given_shape(const std::int64_t* dims, int rank) {
  if (rank < 0) return Shape::unknown();
  require(rank <= kMaxRank, "a shape cannot have {} dimensions; the most is {}", rank, kMaxRank);
  const std::span sizes = given_array(dims, rank, "the array of dimensions");
  for (const std::int64_t size : sizes) {
    require(size >= kUnknown, "a shape cannot have a size of {}", size);
  }
  return Shape(sizes);
}

void parse(std::string_view bytes, formats::Message& message) {
  try {
    formats::parse_message(bytes, message);
  } catch (const Error& error) {
    throw Error(Code::kInvalidArgument, error.what());
  }
}

void check_fillable(const TF_Buffer* buffer) {
  require(given(buffer, "the buffer for the result").data == nullptr,
          "the buffer for the result is not empty; pass one from TF_NewBuffer");
}

void fill_buffer(TF_Buffer* buffer, std::string_view bytes) {
  check_fillable(buffer);
  char* copy = static_cast<char*>(std::malloc(bytes.size() + 1));
  if (copy == nullptr) throw std::bad_alloc();
  copy[bytes.copy(copy, bytes.size())] = '\0';
  *buffer = {copy, bytes.size(), [](void* data, std::size_t) { std::free(data); }};
}

void fill_buffer(TF_Buffer* buffer, const formats::Message& message) {
  fill_buffer(buffer, formats::message_bytes(message));
}

TF_Buffer* new_buffer(std::string_view bytes) {
  auto buffer = std::make_unique<TF_Buffer>();
  fill_buffer(buffer.get(), bytes);
  return buffer.release();
}

}  // namespace suiro::c_api

using namespace suiro;
using namespace suiro::c_api;

extern "C" {

const char* TF_Version() { return SUIRO_C_API_VERSION; }

TF_Status* TF_NewStatus() { return new (std::nothrow) TF_Status; }
void TF_DeleteStatus(TF_Status* status) { delete status; }

TF_Code TF_GetCode(const TF_Status* status) {
  return status != nullptr ? status->code : TF_INVALID_ARGUMENT;
}

const char* TF_Message(const TF_Status* status) {
  return status != nullptr ? status->message.c_str() : "the status is null";
}

void TF_SetStatus(TF_Status* status, TF_Code code, const char* message) {
  if (status == nullptr) return;
  status->code = code;
  status->payloads.clear();
  try {
    status->message = code == TF_OK || message == nullptr ? "" : message;
  } catch (const std::bad_alloc&) {
    status->message.clear();
  }
}

void TF_SetStatusFromIOError(TF_Status* status, int error_number, const char* context) {
  guarded(nullptr, [&] {
    const std::string message = fmt::format("{}; {}", context != nullptr ? context : "",
                                            std::generic_category().message(error_number));
    TF_SetStatus(status, errno_code(error_number), message.c_str());
  });
}

void TF_SetPayload(TF_Status* status, const char* key, const char* value) {
  if (status == nullptr || status->code == TF_OK || key == nullptr || value == nullptr) return;
  guarded(nullptr, [&] { status->payloads[key] = value; });
}

void TF_ForEachPayload(const TF_Status* status, TF_PayloadVisitor visitor, void* capture) {
  if (status == nullptr || visitor == nullptr) return;
  for (const auto& [key, value] : status->payloads) visitor(key.c_str(), value.c_str(), capture);
}

TF_Buffer* TF_NewBuffer() { return new (std::nothrow) TF_Buffer{}; }

TF_Buffer* TF_NewBufferFromString(const void* bytes, size_t length) {
  return guarded(nullptr, [&] { return new_buffer(given_bytes(bytes, length, "the string")); });
}

void TF_DeleteBuffer(TF_Buffer* buffer) {
  if (buffer != nullptr && buffer->data_deallocator != nullptr) {
    buffer->data_deallocator(const_cast<void*>(buffer->data), buffer->length);
  }
  delete buffer;
}

TF_Buffer TF_GetBuffer(TF_Buffer* buffer) { return buffer != nullptr ? *buffer : TF_Buffer{}; }

}  // extern "C"

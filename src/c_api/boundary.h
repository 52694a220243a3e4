// What every exported function uses to check its arguments and to keep exceptions inside.
#pragma once

#include <exception>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/fail.h"
#include "formats/message_file.h"
#include "tensorflow/c/c_api.h"

struct TF_Status {
  TF_Code code = TF_OK;
  std::string message;
  std::map<std::string, std::string> payloads;
};

namespace suiro::c_api {

/// Both take a null status. The second is for a catch block.
void report_success(TF_Status* status) noexcept;
void report_exception(TF_Status* status) noexcept;

/// The result of `body`, or `failed` if it throws. Sets `status`, unless that is null.
template <class Body, class Result = std::invoke_result_t<Body>>
Result guarded(TF_Status* status, std::type_identity_t<Result> failed, const Body& body) noexcept {
  try {
    report_success(status);
    return body();
  } catch (...) {
    report_exception(status);
    return failed;
  }
}

/// The same where a failure gives null, zero or nothing.
template <class Body>
auto guarded(TF_Status* status, const Body& body) noexcept -> decltype(body()) {
  try {
    report_success(status);
    return body();
  } catch (...) {
    report_exception(status);
    return decltype(body())();
  }
}

[[noreturn]] void fail_null(const char* what);

template <class T>
T& given(T* pointer, const char* what) {
  if (pointer == nullptr) fail_null(what);
  return *pointer;
}

inline std::string_view given_text(const char* text, const char* what) {
  return &given(text, what);
}

void check_array(const void* items, std::int64_t count, const char* what);

/// An empty array may be null.
template <class T>
std::span<T> given_array(T* items, std::int64_t count, const char* what) {
  check_array(items, count, what);
  return {items, static_cast<std::size_t>(count)};
}

std::string_view given_bytes(const void* bytes, std::size_t length, const char* what);
std::string_view given_bytes(const TF_Buffer* buffer, const char* what);
/// A negative `rank` is an unknown one.
Shape given_shape(const std::int64_t* dims, int rank);

/// Copies as many items as there is room for, and returns how many there are.
template <class Items, class T>
int write_array(const Items& items, T* out, int room) {
  auto item = items.begin();
  for (T& place : given_array(out, room, "the array for the results")) {
    if (item == items.end()) break;
    place = static_cast<T>(*item++);
  }
  return static_cast<int>(items.size());
}

/// Throws kInvalidArgument unless `bytes` is such a message.
void parse(std::string_view bytes, formats::Message& message);
/// Throws unless `buffer` is there and empty.
void check_fillable(const TF_Buffer* buffer);
void fill_buffer(TF_Buffer* buffer, std::string_view bytes);
void fill_buffer(TF_Buffer* buffer, const formats::Message& message);
TF_Buffer* new_buffer(std::string_view bytes);

}  // namespace suiro::c_api

#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

#pragma GCC visibility push(default)

namespace suiro {

/// The kind of a failure. Values below 100 are TensorFlow's status codes and come from running a
/// graph; the rest are mistakes in building one or in calling the library.
enum class Code : std::uint8_t {
  kCancelled = 1,
  kUnknown = 2,
  kInvalidArgument = 3,
  kDeadlineExceeded = 4,
  kNotFound = 5,
  kAlreadyExists = 6,
  kPermissionDenied = 7,
  kResourceExhausted = 8,
  kFailedPrecondition = 9,
  kAborted = 10,
  kOutOfRange = 11,
  kUnimplemented = 12,
  kInternal = 13,
  kUnavailable = 14,
  kDataLoss = 15,
  kUnauthenticated = 16,
  kBadValue = 100,      ///< Python's ValueError.
  kBadType = 101,       ///< Python's TypeError.
  kBadState = 102,      ///< Python's RuntimeError: a closed session, a finalized graph.
  kBadKey = 103,        ///< Python's KeyError.
  kNoGradient = 104,    ///< Python's LookupError.
  kNotSupported = 105,  ///< Python's NotImplementedError.
};

/// How the library reports a failure. What a callback throws passes through as it is, except from
/// a custom op, and std::bad_alloc is possible outside a run.
class Error : public std::runtime_error {
 public:
  Error(Code code, const std::string& message, std::string node = {})
      : std::runtime_error(message), code_(code), node_(std::move(node)) {}

  Code code() const { return code_; }
  /// The name of the node that failed, or empty.
  const std::string& node() const { return node_; }

 private:
  Code code_;
  std::string node_;
};

}  // namespace suiro

#pragma GCC visibility pop

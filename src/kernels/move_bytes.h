// Copying many short runs of one length, where a call to memcpy would cost more than the copy.
#pragma once

#include <cstdint>
#include <cstring>

namespace suiro::kernels {

template <int kBytes>
struct MoveExactly {
  static void move(const char* from, char* to, std::int64_t) { std::memcpy(to, from, kBytes); }
};

/// For kBytes to 2 * kBytes: the two halves may overlap each other.
template <int kBytes>
struct MoveEnds {
  static void move(const char* from, char* to, std::int64_t bytes) {
    std::memcpy(to, from, kBytes);
    std::memcpy(to + bytes - kBytes, from + bytes - kBytes, kBytes);
  }
};

struct MoveAny {
  static void move(const char* from, char* to, std::int64_t bytes) { std::memcpy(to, from, bytes); }
};

/// Returns `choose<Mover>()` for the mover that suits runs of `bytes`.
template <class Choose>
auto with_mover(std::int64_t bytes, const Choose& choose) {
  if (bytes == 4) return choose.template operator()<MoveExactly<4>>();
  if (bytes == 8) return choose.template operator()<MoveExactly<8>>();
  if (bytes == 1) return choose.template operator()<MoveExactly<1>>();
  if (bytes > 128 || bytes == 0) return choose.template operator()<MoveAny>();
  if (bytes > 64) return choose.template operator()<MoveEnds<64>>();
  if (bytes > 32) return choose.template operator()<MoveEnds<32>>();
  if (bytes >= 16) return choose.template operator()<MoveEnds<16>>();
  if (bytes > 8) return choose.template operator()<MoveEnds<8>>();
  if (bytes > 4) return choose.template operator()<MoveEnds<4>>();
  return choose.template operator()<MoveEnds<2>>();
}

/// Roughly what copying a byte takes, for parallel_for.
inline constexpr double kNanosPerByte = 0.03;

}  // namespace suiro::kernels

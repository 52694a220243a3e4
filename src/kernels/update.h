// Updating variables in place, in one pass: `+=` and its kin, and the optimizers' steps.
#pragma once

#include <cstdint>
#include <span>

#include "suiro/dtype.h"

namespace suiro::kernels {

/// The rules up to kMax combine a variable of any number type with an operand (kMin and kMax need
/// a real type). The rest take a gradient, and floating-point state in the order of their op's
/// inputs.
enum class UpdateRule : std::uint8_t {
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMin,
  kMax,
  kGradientDescent,
  kMomentum,
  kAdam,
  kRmsProp,
  kCenteredRmsProp,
  kAdagrad,
  kAdagradDa,
  kAdadelta,
  kFtrl,
  kProximalGradientDescent,
  kProximalAdagrad,
  kKerasMomentum,
  kAmsgrad,
  kAdamax,
};

/// Each rule reads only its own.
template <class T>
struct BasicUpdateSettings {
  T lr = 0;
  T momentum = 0;
  T rho = 0;
  T epsilon = 0;
  T beta1 = 0;
  T beta2 = 0;
  T beta1_power = 0;
  T beta2_power = 0;
  T l1 = 0;
  T l2 = 0;
  T l2_shrinkage = 0;
  T lr_power = 0;
  T global_step = 0;
  bool use_nesterov = false;
  bool update_slots = true;
};
using UpdateSettings = BasicUpdateSettings<double>;

struct Update {
  static constexpr int kMaxStates = 4;

  UpdateRule rule;
  DType dtype;
  /// The variable and then its slots, all of one size; null after the last.
  void* states[kMaxStates] = {};
  /// An integer divisor must hold no zero.
  const void* operand = nullptr;
  UpdateSettings settings = {};
};

/// Updates `count` elements, each with the operand's element at the same place.
void update_all(const Update& update, std::int64_t count);

/// Updates row `rows[i]` with the operand's elements from `i * operand_stride` on. A repeated row
/// is updated again each time, in order.
void update_rows(const Update& update, std::span<const std::int64_t> rows, std::int64_t row_size,
                 std::int64_t operand_stride);

/// Updates `count` elements of the states from `offset` on, with the operand's from
/// `operand_offset` on.
using RunUpdate = void (*)(const Update& update, std::int64_t offset, std::int64_t operand_offset,
                           std::int64_t count);

/// The vector loop for a rule, for float32 or float64.
RunUpdate vector_update(UpdateRule rule, DType dtype);

}  // namespace suiro::kernels

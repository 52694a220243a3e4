// The update rules, on vectors. They use only exactly rounded operations, so every processor gives
// the same bits.
#include "kernels/simd_targets.h"

#include <cmath>

#include "kernels/update.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/update_rules.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// One step on one vector. A rule changes `w`, the variable, and `a`, `b` and `c`, its slots.
template <class D>
struct Step {
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;

  static HWY_INLINE V all(T value) { return hn::Set(D(), value); }

  /// NaN if either is.
  static HWY_INLINE V larger(V x, V y) { return hn::IfThenElse(hn::Or(y > x, hn::IsNaN(y)), y, x); }

  /// `x` moved towards zero by `amount`, stopping there.
  static HWY_INLINE V shrink(V x, V amount) {
    const V rest = hn::Abs(x) - amount;
    return hn::IfThenZeroElse(rest < all(0), hn::CopySign(rest, x));
  }

  static HWY_INLINE V power(V x, T exponent) {
    if (exponent == T{0.5}) return hn::Sqrt(x);
    HWY_ALIGN T lanes[hn::MaxLanes(D())];
    hn::Store(x, D(), lanes);
    for (T& lane : lanes) lane = std::pow(lane, exponent);
    return hn::Load(D(), lanes);
  }

  static HWY_INLINE V proximal(const BasicUpdateSettings<T>& k, V w, V g, V rate) {
    V moved = w - g * rate;
    if (k.l1 > 0) moved = shrink(moved, rate * all(k.l1));
    return moved / (all(1) + all(k.l2) * rate);
  }

  template <UpdateRule kRule>
  static HWY_INLINE void apply(const BasicUpdateSettings<T>& k, V g, V& w, V& a, V& b, V& c) {
    using R = UpdateRule;
    const V lr = all(k.lr);
    if constexpr (kRule == R::kAdd) {
      w = w + g;
    } else if constexpr (kRule == R::kSub) {
      w = w - g;
    } else if constexpr (kRule == R::kMul) {
      w = w * g;
    } else if constexpr (kRule == R::kDiv) {
      w = w / g;
    } else if constexpr (kRule == R::kMin) {
      w = hn::IfThenElse(hn::Or(g < w, hn::IsNaN(g)), g, w);
    } else if constexpr (kRule == R::kMax) {
      w = larger(w, g);
    } else if constexpr (kRule == R::kGradientDescent) {
      w = w - g * lr;
    } else if constexpr (kRule == R::kMomentum) {
      V& velocity = a;
      velocity = velocity * all(k.momentum) + g;
      w = w - (k.use_nesterov ? g * lr + velocity * all(k.momentum) * lr : velocity * lr);
    } else if constexpr (kRule == R::kKerasMomentum) {
      V& velocity = a;
      velocity = velocity * all(k.momentum) - g * lr;
      w = w + (k.use_nesterov ? velocity * all(k.momentum) - g * lr : velocity);
    } else if constexpr (kRule == R::kAdamax) {
      V& mean = a;
      V& peak = b;
      mean = mean + (g - mean) * all(1 - k.beta1);
      peak = larger(all(k.beta2) * peak, hn::Abs(g));
      w = w - lr * (mean / (peak + all(k.epsilon)));
    } else if constexpr (kRule == R::kAdam || kRule == R::kAmsgrad) {
      V& mean = a;
      V& mean_square = b;
      mean = mean + (g - mean) * all(1 - k.beta1);
      mean_square = mean_square + (g * g - mean_square) * all(1 - k.beta2);
      const V direction = k.use_nesterov ? g * all(1 - k.beta1) + all(k.beta1) * mean : mean;
      V& peak = c;
      if constexpr (kRule == R::kAmsgrad) peak = larger(peak, mean_square);
      const V spread = hn::Sqrt(kRule == R::kAmsgrad ? peak : mean_square);
      w = w - direction * lr / (spread + all(k.epsilon));
    } else if constexpr (kRule == R::kRmsProp) {
      V& mean_square = a;
      V& velocity = b;
      mean_square = mean_square + (g * g - mean_square) * all(1 - k.rho);
      velocity = velocity * all(k.momentum) + g * lr / hn::Sqrt(mean_square + all(k.epsilon));
      w = w - velocity;
    } else if constexpr (kRule == R::kCenteredRmsProp) {
      V& mean = a;
      V& mean_square = b;
      V& velocity = c;
      mean = mean + (g - mean) * all(1 - k.rho);
      mean_square = mean_square + (g * g - mean_square) * all(1 - k.rho);
      const V variance = mean_square - mean * mean + all(k.epsilon);
      velocity = velocity * all(k.momentum) + g * lr / hn::Sqrt(variance);
      w = w - velocity;
    } else if constexpr (kRule == R::kAdagrad) {
      V& squares = a;
      if (k.update_slots) squares = squares + g * g;
      w = w - g * lr / (hn::Sqrt(squares) + all(k.epsilon));
    } else if constexpr (kRule == R::kAdagradDa) {
      V& sum = a;
      V& squares = b;
      sum = sum + g;
      squares = squares + g * g;
      const V pull = k.l1 > 0 ? shrink(sum, all(k.global_step * k.l1)) : sum;
      w = hn::Neg(lr * pull) / (all(k.l2 * (k.global_step * k.lr)) + hn::Sqrt(squares));
    } else if constexpr (kRule == R::kAdadelta) {
      V& mean_square = a;
      V& mean_square_step = b;
      mean_square = mean_square * all(k.rho) + g * g * all(1 - k.rho);
      const V step =
          hn::Sqrt((mean_square_step + all(k.epsilon)) / (mean_square + all(k.epsilon))) * g;
      w = w - step * lr;
      mean_square_step = mean_square_step * all(k.rho) + step * step * all(1 - k.rho);
    } else if constexpr (kRule == R::kFtrl) {
      V& squares = a;
      V& linear = b;
      const V old_scale = power(squares, -k.lr_power);
      squares = squares + g * g;
      const V scale = power(squares, -k.lr_power);
      linear = linear + (g + all(2 * k.l2_shrinkage) * w - (scale - old_scale) / lr * w);
      const V solution = (hn::CopySign(all(k.l1), linear) - linear) / (scale / lr + all(2 * k.l2));
      w = hn::IfThenElseZero(hn::Abs(linear) > all(k.l1), solution);
    } else if constexpr (kRule == R::kProximalGradientDescent) {
      w = proximal(k, w, g, lr);
    } else {
      static_assert(kRule == R::kProximalAdagrad);
      V& squares = a;
      squares = squares + g * g;
      w = proximal(k, w, g, lr / hn::Sqrt(squares));
    }
  }

  /// Updates whole vectors from element `i` on, and returns where they end.
  template <UpdateRule kRule, int kSlots>
  static HWY_INLINE std::int64_t run(const BasicUpdateSettings<T>& k, T* const* states,
                                     const T* operand, std::int64_t i, std::int64_t count) {
    const D d;
    const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
    for (; i + lanes <= count; i += lanes) {
      V w = hn::LoadU(d, states[0] + i);
      V a = kSlots > 0 ? hn::LoadU(d, states[1] + i) : w;
      V b = kSlots > 1 ? hn::LoadU(d, states[2] + i) : w;
      V c = kSlots > 2 ? hn::LoadU(d, states[3] + i) : w;
      apply<kRule>(k, hn::LoadU(d, operand + i), w, a, b, c);
      hn::StoreU(w, d, states[0] + i);
      if constexpr (kSlots > 0) hn::StoreU(a, d, states[1] + i);
      if constexpr (kSlots > 1) hn::StoreU(b, d, states[2] + i);
      if constexpr (kSlots > 2) hn::StoreU(c, d, states[3] + i);
    }
    return i;
  }
};

template <class T>
HWY_INLINE BasicUpdateSettings<T> narrow(const UpdateSettings& k) {
  return {T(k.lr),           T(k.momentum),    T(k.rho),         T(k.epsilon),   T(k.beta1),
          T(k.beta2),        T(k.beta1_power), T(k.beta2_power), T(k.l1),        T(k.l2),
          T(k.l2_shrinkage), T(k.lr_power),    T(k.global_step), k.use_nesterov, k.update_slots};
}

template <class T, UpdateRule kRule, int kSlots = 0>
void run_update(const Update& update, std::int64_t offset, std::int64_t operand_offset,
                std::int64_t count) {
  BasicUpdateSettings<T> k = narrow<T>(update.settings);
  if constexpr (kRule == UpdateRule::kAdam || kRule == UpdateRule::kAmsgrad ||
                kRule == UpdateRule::kAdamax) {
    // Corrects the means for having started at zero. Adamax has no beta2_power, so it is zero.
    k.lr = k.lr * std::sqrt(1 - k.beta2_power) / (1 - k.beta1_power);
  }
  const auto state = [&](int s) {
    return s <= kSlots ? static_cast<T*>(update.states[s]) + offset : nullptr;
  };
  T* const states[] = {state(0), state(1), state(2), state(3)};
  const T* operand = static_cast<const T*>(update.operand) + operand_offset;
  const std::int64_t rest =
      Step<hn::ScalableTag<T>>::template run<kRule, kSlots>(k, states, operand, 0, count);
  Step<hn::CappedTag<T, 1>>::template run<kRule, kSlots>(k, states, operand, rest, count);
}

/// In the order of UpdateRule.
template <class T, class R = UpdateRule>
constexpr RunUpdate kUpdates[] = {
    run_update<T, R::kAdd>,
    run_update<T, R::kSub>,
    run_update<T, R::kMul>,
    run_update<T, R::kDiv>,
    run_update<T, R::kMin>,
    run_update<T, R::kMax>,
    run_update<T, R::kGradientDescent>,
    run_update<T, R::kMomentum, 1>,
    run_update<T, R::kAdam, 2>,
    run_update<T, R::kRmsProp, 2>,
    run_update<T, R::kCenteredRmsProp, 3>,
    run_update<T, R::kAdagrad, 1>,
    run_update<T, R::kAdagradDa, 2>,
    run_update<T, R::kAdadelta, 2>,
    run_update<T, R::kFtrl, 2>,
    run_update<T, R::kProximalGradientDescent>,
    run_update<T, R::kProximalAdagrad, 1>,
    run_update<T, R::kKerasMomentum, 1>,
    run_update<T, R::kAmsgrad, 3>,
    run_update<T, R::kAdamax, 2>,
};

}  // namespace

RunUpdate select_update(UpdateRule rule, DType dtype) {
  return (dtype == float32 ? kUpdates<float> : kUpdates<double>)[static_cast<int>(rule)];
}

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(select_update);

RunUpdate vector_update(UpdateRule rule, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(select_update)(rule, dtype);
}

}  // namespace suiro::kernels
#endif

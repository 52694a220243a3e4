#include "kernels/fourier/plans.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <list>
#include <numbers>

#include "core/mutex.h"
#include "core/parallel.h"
#include "kernels/fourier/fourier.h"
#include "kernels/interval.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

/// Divides `length` by all the radices that it has, and gives them.
std::vector<int> radices_of(int64_t& length) {
  std::vector<int> radices;
  for (; length % 4 == 0; length /= 4) radices.push_back(4);
  for (int radix = 2; radix <= kMaxRadix; ++radix) {
    for (; length % radix == 0; length /= radix) radices.push_back(radix);
  }
  // The last stage has no twiddles, which saves most at a great radix.
  std::sort(radices.begin(), radices.end());
  return radices;
}

template <class T>
Butterflies<T> butterflies_for(int64_t length) {
  const UnitRoots roots(length);
  const auto root = [&](int64_t turn, int64_t order) {
    return std::complex<T>(roots[turn * (length / order)]);
  };
  Butterflies<T> plan = {.length = length, .places = {0}};
  int64_t rest = length;
  int64_t run = length;
  for (const int radix : radices_of(rest)) {
    auto& stage = plan.stages.emplace_back();
    stage.radix = radix;
    stage.span = run / radix;
    for (int64_t j = 0; j < stage.span; ++j) {
      for (int k = 1; k < radix; ++k) stage.twiddles.push_back(root(j * k, run));
    }
    for (int k = 0; k < radix; ++k) stage.roots.push_back(root(k, radix));
    const int64_t count = length / run;
    for (int64_t k = count; k < count * radix; ++k) {
      plan.places.push_back(static_cast<std::int32_t>(plan.places[k - count] + stage.span));
    }
    run = stage.span;
  }
  return plan;
}

template <class T>
void prepare_split(FourierPlan<T>& plan) {
  const int64_t length = plan.length;
  for (int64_t side = 2; side * side <= length && side <= kMaxDirectLength; ++side) {
    if (length % side == 0) plan.height = side;
  }
  plan.width = length / plan.height;
  const int64_t lanes = plan.lanes;
  plan.twiddles = Tensor::zeros(dtype_of<T>(), {round_up(plan.width, lanes), 2 * plan.height});
  T* table = plan.twiddles.template data<T>();
  const UnitRoots roots(length);
  parallel_for(ceil_div(plan.width, lanes), 30 * static_cast<double>(plan.height),
               [&](int64_t begin, int64_t end) {
                 for (int64_t j = begin * lanes; j < std::min(end * lanes, plan.width); ++j) {
                   T* lane = table + j / lanes * lanes * 2 * plan.height + j % lanes;
                   for (int64_t k = 0; k < plan.height; ++k, lane += 2 * lanes) {
                     const std::complex<T> root(roots[j * k]);
                     lane[0] = root.real();
                     lane[lanes] = root.imag();
                   }
                 }
               });
}

template <class T>
void prepare_chirp(FourierPlan<T>& plan) {
  const int64_t length = plan.length;
  auto padded = static_cast<int64_t>(std::bit_ceil<std::uint64_t>(2 * length - 1));
  for (const int64_t eighths : {5, 6, 8}) {
    if (padded / 8 * eighths < 2 * length - 1) continue;
    padded = padded / 8 * eighths;
    break;
  }
  Tensor space = Tensor::zeros(complex128, {padded});
  auto* filter = space.data<std::complex<double>>();
  const UnitRoots roots(2 * length);
  for (int64_t i = 0, square = 0; i < length; square = (square + 2 * i++ + 1) % (2 * length)) {
    plan.chirp.emplace_back(roots[square]);
    filter[i] = filter[(padded - i) % padded] = std::conj(roots[square]);
  }
  fourier_transform(filter, 1, padded, 1, false, filter);
  plan.filter = std::vector<std::complex<T>>(filter, filter + padded);
}

}  // namespace

UnitRoots::UnitRoots(int64_t order)
    : shift_(static_cast<int>(std::bit_width<std::uint64_t>(order)) / 2) {
  const auto root = [&](int64_t turn) {
    // Quarter turns are exact.
    const long double quarters = static_cast<long double>(4 * turn % order) / order;
    std::complex<long double> z = std::polar(1.0L, -quarters * std::numbers::pi_v<long double> / 2);
    for (int64_t i = 0; i < 4 * turn / order; ++i) z = {z.imag(), -z.real()};
    return z;
  };
  for (int64_t i = 0; i < int64_t{1} << shift_; ++i) fine_.push_back(root(i));
  for (int64_t i = 0; i < order; i += int64_t{1} << shift_) coarse_.push_back(root(i));
}

template <class T>
std::shared_ptr<const FourierPlan<T>> FourierPlan<T>::of(int64_t length) {
  constexpr std::size_t kMostPlans = 32;
  constexpr int64_t kMostPoints = (32 << 20) / sizeof(std::complex<T>);
  static auto& mutex = *new Mutex;
  static auto& recent = *new std::list<std::shared_ptr<const FourierPlan>>;
  const int64_t lanes = fourier_kernels<T>().lanes;
  {
    const std::scoped_lock lock(mutex);
    for (auto kept = recent.begin(); kept != recent.end(); ++kept) {
      if ((*kept)->length != length || (*kept)->lanes != lanes) continue;
      recent.splice(recent.begin(), recent, kept);
      return recent.front();
    }
  }
  const auto plan = std::make_shared<FourierPlan>();
  plan->length = length;
  plan->lanes = lanes;
  int64_t rest = length;
  radices_of(rest);
  plan->method = rest > 1                    ? Method::kChirp
                 : length > kMaxDirectLength ? Method::kSplit
                                             : Method::kDirect;
  if (plan->method == Method::kDirect) plan->butterflies = butterflies_for<T>(length);
  if (plan->method == Method::kSplit) prepare_split(*plan);
  if (plan->method == Method::kChirp) prepare_chirp(*plan);
  const UnitRoots roots(2 * length);
  for (int64_t k = 0; 2 * k <= length; ++k) plan->butterflies.half_roots.emplace_back(roots[k]);

  const auto points_of = [](const auto& some) { return some->length + std::ssize(some->filter); };
  if (points_of(plan) > kMostPoints) return plan;
  const std::scoped_lock lock(mutex);
  recent.push_front(plan);
  int64_t points = 0;
  for (const auto& kept : recent) points += points_of(kept);
  for (; points > kMostPoints || recent.size() > kMostPlans; recent.pop_back()) {
    points -= points_of(recent.back());
  }
  return plan;
}

template struct FourierPlan<float>;
template struct FourierPlan<double>;

}  // namespace suiro::kernels

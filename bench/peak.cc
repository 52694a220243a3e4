// Prints the machine's peak rate of float arithmetic in GFLOP/s: every thread runs independent
// multiply-adds on registers alone. It is compiled for the machine that runs it.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>
#include <vector>

namespace {

#if defined(__AVX512F__)
constexpr int kLanes = 16;
#elif defined(__AVX__)
constexpr int kLanes = 8;
#else
constexpr int kLanes = 4;
#endif
using Vector [[gnu::vector_size(kLanes * sizeof(float))]] = float;

// Enough to hide the latency of one multiply-add, and few enough to stay in registers.
constexpr int kChains = 14;
constexpr int kIterations = 10'000'000;
constexpr int kTrials = 15;

void multiply_add() {
  volatile float opaque = 0.5F;
  const Vector factor = Vector{} + opaque;
  Vector sums[kChains];
  for (Vector& sum : sums) sum = Vector{} + opaque;
  for (int i = 0; i < kIterations; ++i) {
#pragma GCC unroll 16
    for (Vector& sum : sums) sum = sum * factor + factor;
  }
  Vector total = {};
  for (const Vector& sum : sums) total += sum;
  for (int lane = 0; lane < kLanes; ++lane) opaque = total[lane];
}

}  // namespace

int main() {
  const unsigned count = std::max(1U, std::thread::hardware_concurrency());
  double best = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    std::vector<std::thread> threads(count);
    for (std::thread& thread : threads) thread = std::thread(multiply_add);
    for (std::thread& thread : threads) thread.join();
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    best = std::max(best, 2.0 * kLanes * kChains * kIterations * count / time.count());
  }
  std::printf("%.1f\n", best);
}

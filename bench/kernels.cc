// The rate of matrix products and convolutions, in floating-point operations a second.
// SUIRO_BENCH_AVX2=1 turns AVX-512 off.
#include <benchmark/benchmark.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "core/memory.h"
#include "core/parallel.h"
#include "kernels/convolution.h"
#include "kernels/gemm.h"

namespace suiro::kernels {
namespace {

using std::int64_t;
using std::to_string;

template <class T>
struct Operand : Scratch<T> {
  explicit Operand(int64_t size) : Scratch<T>(size) {
    for (int64_t i = 0; i < size; ++i) (*this)[i] = static_cast<T>(i % 17 - 8) / 8;
  }
};

template <class Work>
void measure(benchmark::State& state, int64_t multiply_adds, const Work& work) {
  const ComputeScope scope(static_cast<int>(state.range(0)));
  while (state.KeepRunning()) work();
  state.counters["flops"] = benchmark::Counter(2 * static_cast<double>(multiply_adds),
                                               benchmark::Counter::kIsIterationInvariantRate);
}

template <class Body>
void add(const std::string& name, const Body& body) {
  for (const int threads : {1, thread_count()}) {
    auto* entry = benchmark::RegisterBenchmark(name.c_str(), body);
    entry->ArgName("threads")->Arg(threads)->Unit(benchmark::kMicrosecond);
    if (threads > 1) entry->UseRealTime();
  }
}

template <class T>
void add_product(const std::string& kind, const GemmShape& s, int64_t batch = 1) {
  const std::string name = kind + "/" + (batch > 1 ? to_string(batch) + "*" : "") +
                           to_string(s.rows) + "x" + to_string(s.depth) + "x" +
                           to_string(s.columns) + (s.transpose_a ? "_T" : "_N") +
                           (s.transpose_b ? "T" : "N");
  add(name, [=](benchmark::State& state) {
    const Operand<T> a(batch * s.rows * s.depth);
    const Operand<T> b(batch * s.depth * s.columns);
    const Operand<T> c(batch * s.rows * s.columns);
    measure(state, batch * s.rows * s.depth * s.columns,
            [&] { gemm(s, a.data(), b.data(), c.data(), {}, {batch}); });
  });
}

/// A dense layer's product, and those of its two gradients.
void add_layer(int64_t rows, int64_t inputs, int64_t outputs, int64_t batch = 1) {
  add_product<float>("sgemm", {rows, outputs, inputs}, batch);
  add_product<float>("sgemm", {rows, inputs, outputs, false, true}, batch);
  add_product<float>("sgemm", {inputs, outputs, rows, true, false}, batch);
}

struct Layer {
  int64_t batch;
  int64_t side;
  int64_t taps;
  int64_t stride;
  int64_t channels;
  int64_t filters;  ///< 0 for a depthwise convolution.
};

void add_convolution(const Layer& layer) {
  const int64_t side = (layer.side + layer.stride - 1) / layer.stride;
  const int64_t padding = std::max<int64_t>((side - 1) * layer.stride + layer.taps - layer.side, 0);
  const WindowAxis axis = {layer.side, side, layer.taps, layer.stride, 1, padding / 2};
  const Window w = {layer.batch, axis, axis, layer.channels};
  const bool dense = layer.filters > 0;
  const int64_t filters = dense ? layer.filters : 1;
  const std::string name = (dense ? "conv/" : "depthwise/") + to_string(layer.batch) + "x" +
                           to_string(layer.side) + "^2x" + to_string(layer.channels) + "_k" +
                           to_string(layer.taps) + "_s" + to_string(layer.stride) + "_f" +
                           to_string(filters);
  const std::array<std::string, 3> passes = {"/forward", "/input", "/filter"};
  for (int pass = 0; pass < 3; ++pass) {
    add(name + passes[pass], [=](benchmark::State& state) {
      const int64_t weights = w.taps() * w.channels * filters;
      const Operand<float> x(w.batch * w.input_pixels() * w.channels);
      const Operand<float> f(weights);
      const Operand<float> y(w.batch * w.output_pixels() * (dense ? filters : w.channels));
      const auto forward = dense ? convolve<float> : depthwise<float>;
      const auto to_input =
          dense ? convolve_input_gradient<float> : depthwise_input_gradient<float>;
      const auto to_filter =
          dense ? convolve_filter_gradient<float> : depthwise_filter_gradient<float>;
      measure(state, w.batch * w.output_pixels() * weights, [&] {
        if (pass == 0) forward(w, filters, x.data(), f.data(), y.data(), {});
        if (pass == 1) to_input(w, filters, f.data(), y.data(), x.data());
        if (pass == 2) to_filter(w, filters, x.data(), y.data(), f.data());
      });
    });
  }
}

void add_all() {
  add_layer(1024, 1024, 1024);
  add_layer(1024, 128, 512);
  add_layer(333, 517, 211);
  add_layer(128, 784, 256);
  add_layer(50, 3136, 1024);
  add_layer(32, 156, 512);
  add_layer(25, 512, 512);
  add_layer(100, 784, 10);
  add_layer(2000, 20, 20);
  add_layer(64, 32, 64, 64);
  add_layer(1, 512, 1000);
  add_layer(8, 512, 1000);
  add_layer(2000, 200, 1);
  add_layer(8, 4, 16);
  add_product<double>("dgemm", {512, 512, 512});
  for (const Layer& layer : std::initializer_list<Layer>{{50, 28, 5, 1, 1, 32},
                                                         {50, 14, 5, 1, 32, 64},
                                                         {32, 32, 3, 1, 16, 16},
                                                         {16, 16, 3, 2, 64, 128},
                                                         {8, 7, 3, 1, 256, 256},
                                                         {32, 16, 3, 1, 64, 64},
                                                         {1, 28, 3, 1, 128, 128},
                                                         {16, 14, 3, 1, 256, 256},
                                                         {16, 32, 3, 1, 32, 3},
                                                         {1, 160, 3, 2, 3, 16},
                                                         {1, 80, 3, 1, 16, 0},
                                                         {1, 40, 3, 2, 64, 0},
                                                         {1, 10, 3, 1, 256, 0},
                                                         {8, 28, 5, 1, 48, 0}}) {
    add_convolution(layer);
  }
}

}  // namespace
}  // namespace suiro::kernels

int main(int argc, char** argv) {
  if (std::getenv("SUIRO_BENCH_AVX2") != nullptr) hwy::DisableTargets(HWY_AVX3 | HWY_AVX3_DL);
  benchmark::Initialize(&argc, argv);
  suiro::kernels::add_all();
  benchmark::RunSpecifiedBenchmarks();
}

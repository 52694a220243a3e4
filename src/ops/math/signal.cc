// Fourier transforms, and reading and describing sound.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/dispatch.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "formats/wav.h"
#include "kernels/elementwise.h"
#include "kernels/fourier/fourier.h"
#include "kernels/gemm.h"
#include "kernels/interval.h"
#include "ops/array/array_op.h"

namespace suiro {
namespace {

using std::int64_t;
using Complex = std::complex<double>;

/// A transform of the last `axes` axes.
struct Fourier {
  int axes;
  bool is_inverse;
};

/// Transforms some axes of a complex tensor. `out` may be `in`.
void transform_axes(const Tensor& in, int first, int last, bool is_inverse, Tensor& out) {
  dispatch<float, double>(in.dtype() == complex64 ? float32 : float64, [&]<class T>() {
    const auto* from = in.data<std::complex<T>>();
    auto* to = static_cast<std::complex<T>*>(out.raw());
    for (int axis = last - 1; axis >= first; --axis, from = to) {
      kernels::fourier_transform(from, size_between(in.shape(), 0, axis), in.dim(axis),
                                 size_from(in.shape(), axis + 1), is_inverse, to);
    }
  });
}

/// `tensor`, cut or padded with zeros to `shape`.
Tensor fitted(const Tensor& tensor, const Shape& shape) {
  if (tensor.shape() == shape) return tensor;
  Tensor result = Tensor::zeros(tensor.dtype(), shape);
  StridedCopy copy;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    copy.wrap(std::min(shape[axis], tensor.dim(axis)), size_from(tensor.shape(), axis + 1),
              size_from(shape, axis + 1));
  }
  copy_strided(copy, tensor, result);
  return result;
}

void complex_transform_shape(ShapeContext& c) {
  require_min_rank(c.input(0), c.op().trait<Fourier>()->axes, "the input");
  c.set_output(c.input(0));
}

void complex_kernel(KernelContext& c) {
  const Fourier kind = *c.op().trait<Fourier>();
  const int rank = c.output_shape().rank();
  transform_axes(c.input(0), rank - kind.axes, rank, kind.is_inverse, c.allocate());
}

void real_shape(ShapeContext& c) {
  const Fourier kind = *c.op().trait<Fourier>();
  Shape shape = c.input(0);
  require_min_rank(shape, kind.axes, "the input");
  const IntegerInput lengths(c, 1, "fft_length");
  require(dims_compatible(lengths.size(), kind.axes), "fft_length is {}, but must have {} sizes",
          lengths.to_string(), kind.axes);
  for (int i = 0; i < kind.axes && shape.has_rank(); ++i) {
    const int64_t length = lengths[i].value_or(kUnknown);
    require(!lengths[i] || length >= 0, "fft_length is {}", lengths.to_string());
    const bool is_halved = !kind.is_inverse && i + 1 == kind.axes && length > 0;
    shape[shape.rank() - kind.axes + i] = is_halved ? length / 2 + 1 : length;
  }
  c.set_output(shape);
}

/// Input 0, fitted to the output in all but its last axis.
Tensor fitted_rows(const KernelContext& c) {
  const Shape& shape = c.output_shape();
  return fitted(c.input(0), with_dim(shape, shape.rank() - 1, c.input(0).dim(-1)));
}

void real_forward_kernel(KernelContext& c) {
  const int axes = c.op().trait<Fourier>()->axes;
  const int last = c.output_shape().rank() - 1;
  const Tensor rows = fitted_rows(c).cast(c.output_dtype() == complex64 ? float32 : float64);
  Tensor& out = c.allocate();
  dispatch<float, double>(rows.dtype(), [&]<class T>() {
    kernels::real_fourier_transform(rows.data<T>(), out.size() / out.dim(last), rows.dim(last),
                                    integer_at(c.input(1), axes - 1), out.data<std::complex<T>>());
  });
  transform_axes(out, last + 1 - axes, last, false, out);
}

void real_inverse_kernel(KernelContext& c) {
  const int axes = c.op().trait<Fourier>()->axes;
  const int last = c.output_shape().rank() - 1;
  Tensor rows = fitted_rows(c).cast(c.output_dtype() == float32 ? complex64 : complex128);
  if (axes > 1) {
    const Tensor given = std::exchange(rows, Tensor(rows.dtype(), rows.shape()));
    transform_axes(given, last + 1 - axes, last, true, rows);
  }
  Tensor& out = c.allocate();
  dispatch<float, double>(out.dtype(), [&]<class T>() {
    kernels::inverse_real_fourier_transform(std::as_const(rows).data<std::complex<T>>(),
                                            out.size() / out.dim(last), rows.dim(last),
                                            out.dim(last), out.data<T>());
  });
}

std::string fourier_type(Fourier kind, bool is_real) {
  return fmt::format("{}{}FFT{}", kind.is_inverse ? "I" : "", is_real ? "R" : "",
                     kind.axes > 1 ? fmt::format("{}D", kind.axes) : "");
}

Fourier kind_of(const GradientContext& g) { return *registry().at(g.op().type()).trait<Fourier>(); }

/// The adjoint of a transform is its inverse, scaled by the number of points.
void complex_transform_gradient(GradientContext& g) {
  const Fourier kind = kind_of(g);
  const Output points = cast(reduce_prod(part_of(shape(g.grad()), -kind.axes)), g.grad().dtype());
  const Output back = call(fourier_type({kind.axes, !kind.is_inverse}, false), {g.grad()});
  g.set(0, back * (kind.is_inverse ? 1 / points : points));
}

/// `x`, cut or padded with zeros to the shape `dims`.
Output fitted(Output x, Output dims) {
  const Output missing = call("Maximum", {dims - shape(x), 0});
  const Output none = zeros_like(dims);
  return call("Slice", {pad(x, stack({none, missing}, 1)), none, dims});
}

/// Each frequency but the first and the middle one stands for its mirror image too.
void real_transform_gradient(GradientContext& g) {
  const Fourier kind = kind_of(g);
  const Output lengths = g.input(1);
  const Output spectrum = kind.is_inverse ? g.input(0) : g.output();
  const DType precision = spectrum.dtype() == complex64 ? float32 : float64;
  const Output length = subscript(lengths, {-1});
  const Output twice = 2 * range(call("Minimum", {call("FloorDiv", {length, 2}) + 1, length}));
  const Output uses = 1 + cast(call("LogicalAnd", {twice > 0, twice < length}), precision);
  const Output points = cast(reduce_prod(lengths), precision);
  const Output weights = cast(kind.is_inverse ? uses / points : points / uses, spectrum.dtype());
  const auto back = [&](Output x) {
    return call(fourier_type({kind.axes, !kind.is_inverse}, true), {x, lengths}, g.op().attrs());
  };
  const Output whole = kind.is_inverse ? back(g.grad()) * weights : back(g.grad() * weights);
  const Shape& given = g.input(0).shape();
  set_shaped(g, 0,
             given.is_known() && whole.shape() == given ? whole : fitted(whole, shape(g.input(0))));
}

template <class T>
void apply_in_place(kernels::Elementwise f, T* values, int64_t count) {
  kernels::span_kernel(f, dtype_of<T>())
      .function(values, values, values, count, kernels::Scalars::kNeither);
}

/// Calls `body(first, count)` on a few frames at a time, using threads.
void for_blocks_of_frames(int64_t frames, int64_t frame_size,
                          FunctionRef<void(int64_t, int64_t)> body) {
  constexpr int64_t kBlock = 16;
  parallel_for(kernels::ceil_div(frames, kBlock), static_cast<double>(2 * kBlock * frame_size),
               [&](int64_t begin, int64_t end) {
                 for (int64_t i = begin; i < end; ++i) {
                   body(i * kBlock, std::min(kBlock, frames - i * kBlock));
                 }
               });
}

void spectrogram_shape(ShapeContext& c) {
  const Shape audio = with_rank(c.input(0), 2, "the audio");
  const auto window = c.attr<int64_t>("window_size");
  const auto stride = c.attr<int64_t>("stride");
  require(window > 1 && window <= 1 << 30 && stride > 0,
          "cannot take windows of {} samples every {}", window, stride);
  const int64_t frames = audio[0] < window ? 0 : (audio[0] - window) / stride + 1;
  const auto bins = static_cast<int64_t>(std::bit_ceil<std::uint64_t>(window) / 2 + 1);
  c.set_output({audio[1], audio[0] == kUnknown ? kUnknown : frames, bins});
}

void spectrogram_kernel(KernelContext& c) {
  Tensor& out = c.allocate();
  const int64_t channels = out.dim(0);
  const int64_t frames = out.dim(1);
  const int64_t bins = out.dim(2);
  const int64_t length = 2 * (bins - 1);
  const auto window = c.attr<int64_t>("window_size");
  const auto stride = c.attr<int64_t>("stride");
  const bool is_squared = c.attr<bool>("magnitude_squared");
  const auto* audio = c.input(0).data<float>();
  auto* powers = out.data<float>();
  const Scratch<double> hann(window);
  for (int64_t i = 0; i < window; ++i) {
    hann[i] = 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(window);
  }
  apply_in_place(kernels::Elementwise::kCos, hann.data(), window);
  for (int64_t i = 0; i < window; ++i) hann[i] = 0.5 - 0.5 * hann[i];
  for_blocks_of_frames(channels * frames, length, [&](int64_t first, int64_t count) {
    const Scratch<double> lines(count * window);
    for (int64_t line = first; line < first + count; ++line) {
      const float* samples = audio + line % frames * stride * channels + line / frames;
      double* to = &lines[(line - first) * window];
      for (int64_t i = 0; i < window; ++i) to[i] = hann[i] * samples[i * channels];
    }
    const Scratch<Complex> spectra(count * bins);
    kernels::real_fourier_transform(lines.data(), count, window, length, spectra.data());
    float* to = powers + first * bins;
    for (int64_t i = 0; i < count * bins; ++i) to[i] = static_cast<float>(std::norm(spectra[i]));
    if (!is_squared) apply_in_place(kernels::Elementwise::kSqrt, to, count * bins);
  });
}

void mfcc_shape(ShapeContext& c) {
  const Shape spectrogram = with_rank(c.input(0), 3, "the spectrogram");
  with_rank(c.input(1), 0, "sample_rate");
  const auto bands = c.attr<int64_t>("filterbank_channel_count");
  const auto count = c.attr<int64_t>("dct_coefficient_count");
  require(count > 0 && count <= bands, "cannot take {} coefficients of {} bands", count, bands);
  c.set_output(with_dim(spectrogram, 2, count));
}

/// Where each bin of a spectrum lies among triangular bands that are evenly spaced in mels: it is
/// shared between the two bands on either side. 0 and `bands + 1` are the limits.
std::vector<std::pair<int64_t, double>> mel_positions(const KernelContext& c, int64_t bands) {
  const double low = c.attr<float>("lower_frequency_limit");
  const double high = c.attr<float>("upper_frequency_limit");
  const int64_t bins = c.input(0).dim(2);
  const double nyquist = 0.5 * c.input(1).item<std::int32_t>();
  const double hertz_per_bin = nyquist / static_cast<double>(bins - 1);
  require(bins > 1 && low >= 0 && low < high && high < nyquist + hertz_per_bin,
          "cannot take the range from {} to {} Hz of {} bins that end at {} Hz", low, high, bins,
          nyquist);
  const auto mel = [](double hertz) { return std::log1p(hertz / 700); };
  const double spacing = (mel(high) - mel(low)) / static_cast<double>(bands + 1);
  const auto last = std::min(static_cast<int64_t>(high / hertz_per_bin), bins - 1);
  std::vector<std::pair<int64_t, double>> positions;
  for (auto bin = static_cast<int64_t>(1.5 + low / hertz_per_bin); bin <= last; ++bin) {
    positions.emplace_back(bin,
                           (mel(static_cast<double>(bin) * hertz_per_bin) - mel(low)) / spacing);
  }
  return positions;
}

void mfcc_kernel(KernelContext& c) {
  const auto bands = c.attr<int64_t>("filterbank_channel_count");
  const auto positions = mel_positions(c, bands);
  Tensor& out = c.allocate();
  const int64_t count = out.dim(2);
  const auto width = static_cast<double>(bands);
  const Scratch<double> cosines(checked_product(bands, count));
  for (int64_t band = 0; band < bands; ++band) {
    for (int64_t k = 0; k < count; ++k) {
      cosines[band * count + k] =
          std::numbers::pi * static_cast<double>(k * (2 * band + 1)) / (2 * width);
    }
  }
  apply_in_place(kernels::Elementwise::kCos, cosines.data(), bands * count);
  const int64_t bins = c.input(0).dim(2);
  const int64_t used = std::ssize(positions);
  const float* powers = c.input(0).data<float>() + (used > 0 ? positions[0].first : 0);
  auto* results = out.data<float>();
  for_blocks_of_frames(out.size() / count, used + bands, [&](int64_t first, int64_t frames) {
    // The frames lie side by side, so that their sums do not wait for one another.
    const Scratch<double> magnitudes(used * frames);
    for (int64_t frame = 0; frame < frames; ++frame) {
      const float* power = powers + (first + frame) * bins;
      for (int64_t i = 0; i < used; ++i) magnitudes[i * frames + frame] = power[i];
    }
    apply_in_place(kernels::Elementwise::kSqrt, magnitudes.data(), used * frames);
    std::vector<double> levels((bands + 2) * frames);
    for (int64_t i = 0; i < used; ++i) {
      const int64_t below = std::min(static_cast<int64_t>(positions[i].second), bands);
      const double share = positions[i].second - static_cast<double>(below);
      for (int64_t frame = 0; frame < frames; ++frame) {
        const double magnitude = magnitudes[i * frames + frame];
        levels[below * frames + frame] += magnitude * (1 - share);
        levels[(below + 1) * frames + frame] += magnitude * share;
      }
    }
    for (double& level : levels) level = std::max(level, 1e-12);
    apply_in_place(kernels::Elementwise::kLog, levels.data(), std::ssize(levels));
    const Scratch<double> sums(frames * count);
    kernels::gemm({frames, count, bands, true}, levels.data() + frames, cosines.data(),
                  sums.data());
    const double scale = std::sqrt(2 / width);
    for (int64_t i = 0; i < frames * count; ++i) {
      results[first * count + i] = static_cast<float>(scale * sums[i]);
    }
  });
}

void decode_wav_shape(ShapeContext& c) {
  with_rank(c.input(0), 0, "the contents");
  const auto samples = c.attr<int64_t>("desired_samples");
  const auto channels = c.attr<int64_t>("desired_channels");
  require(std::min(samples, channels) >= -1, "cannot give {} samples of {} channels", samples,
          channels);
  c.set_output(0, {samples, channels});
  c.set_output(1, {});
}

void decode_wav_kernel(KernelContext& c) {
  formats::Sound sound = formats::decode_wav(*c.input(0).data<std::string>(), c.output_shape());
  c.set_output(0, std::move(sound.samples));
  c.set_output(1, Tensor::scalar(static_cast<std::int32_t>(sound.rate)));
}

void encode_wav_shape(ShapeContext& c) {
  with_rank(c.input(0), 2, "the audio");
  c.set_output(with_rank(c.input(1), 0, "sample_rate"));
}

void encode_wav_kernel(KernelContext& c) {
  const auto rate = c.input(1).item<std::int32_t>();
  require(rate > 0, "a WAV file cannot hold audio at {} Hz", rate);
  const formats::Sound sound{c.input(0), static_cast<std::uint32_t>(rate)};
  c.set_output(0, Tensor::scalar(formats::encode_wav(sound, INT16_MIN)));
}

void register_fourier_ops(Registry& ops, Fourier kind) {
  ops.add(fourier_type(kind, false),
          "(input: Tcomplex; Tcomplex: complex = complex64) -> output: Tcomplex")
      .with_trait(kind)
      .shape(complex_transform_shape)
      .kernel(complex_kernel)
      .gradient(complex_transform_gradient);
  ops.add(fourier_type(kind, true),
          fmt::format("(input: {}, fft_length: int32; Treal: float32|float64 = float32,"
                      " Tcomplex: complex = complex64) -> output: {}",
                      kind.is_inverse ? "Tcomplex" : "Treal",
                      kind.is_inverse ? "Treal" : "Tcomplex"))
      .with_trait(kind)
      .shape(real_shape)
      .kernel(kind.is_inverse ? real_inverse_kernel : real_forward_kernel)
      .gradient(real_transform_gradient);
}

}  // namespace

void register_signal_ops(Registry& ops) {
  for (int axes = 1; axes <= 3; ++axes) {
    for (const bool is_inverse : {false, true}) register_fourier_ops(ops, {axes, is_inverse});
  }
  ops.add(
         "AudioSpectrogram(input: float32; window_size: int, stride: int,"
         " magnitude_squared: bool = false) -> spectrogram: float32")
      .shape(spectrogram_shape)
      .kernel(spectrogram_kernel);
  ops.add(
         "Mfcc(spectrogram: float32, sample_rate: int32; upper_frequency_limit: float = 4000,"
         " lower_frequency_limit: float = 20, filterbank_channel_count: int = 40,"
         " dct_coefficient_count: int = 13) -> output: float32")
      .shape(mfcc_shape)
      .kernel(mfcc_kernel);
  ops.add(
         "DecodeWav(contents: string; desired_channels: int = -1, desired_samples: int = -1)"
         " -> audio: float32, sample_rate: int32")
      .shape(decode_wav_shape)
      .kernel(decode_wav_kernel)
      .no_gradient();
  ops.add("EncodeWav(audio: float32, sample_rate: int32) -> contents: string")
      .shape(encode_wav_shape)
      .kernel(encode_wav_kernel)
      .no_gradient();
}

}  // namespace suiro

// Fourier transforms, and reading and describing sound.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

#include "formats/wav.h"
#include "kernels/fourier.h"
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

void transform_axis(Tensor& data, int axis, bool inverse) {
  kernels::fourier_transform(data.data<Complex>(), size_between(data.shape(), 0, axis),
                             data.dim(axis), size_from(data.shape(), axis + 1), inverse);
}

/// A copy of `tensor`, cut or padded with zeros to `shape`.
Tensor fitted(const Tensor& tensor, const Shape& shape) {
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
  Tensor data = c.input(0).cast(complex128).clone();
  for (int i = 1; i <= kind.axes; ++i) transform_axis(data, data.rank() - i, kind.is_inverse);
  c.set_output(0, data.cast(c.output_dtype()));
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

void real_forward_kernel(KernelContext& c) {
  const int axes = c.op().trait<Fourier>()->axes;
  const int last = c.output_shape().rank() - 1;
  const Shape full = with_dim(c.output_shape(), last, integer_at(c.input(1), axes - 1));
  Tensor data = fitted(c.input(0), full).cast(complex128);
  transform_axis(data, last, false);
  data = fitted(data, c.output_shape());
  for (int i = 1; i < axes; ++i) transform_axis(data, last - i, false);
  c.set_output(0, data.cast(c.output_dtype()));
}

void real_inverse_kernel(KernelContext& c) {
  const int last = c.output_shape().rank() - 1;
  const int64_t length = c.output_shape()[last];
  Tensor data = fitted(c.input(0), c.output_shape()).cast(complex128);
  for (int i = 1; i < c.op().trait<Fourier>()->axes; ++i) transform_axis(data, last - i, true);
  for (int64_t start = 0; start < data.size(); start += length) {
    Complex* line = data.data<Complex>() + start;
    for (int64_t i = length / 2 + 1; i < length; ++i) line[i] = std::conj(line[length - i]);
  }
  transform_axis(data, last, true);
  c.set_output(0, data.cast(c.output_dtype()));
}

std::string fourier_type(Fourier kind, bool is_real) {
  return fmt::format("{}{}FFT{}", kind.is_inverse ? "I" : "", is_real ? "R" : "",
                     kind.axes > 1 ? fmt::format("{}D", kind.axes) : "");
}

Fourier kind_of(const GradientContext& g) { return *registry().at(g.op().type()).trait<Fourier>(); }

/// The adjoint of a transform is its inverse, scaled by the number of points.
Output adjoint(Fourier kind, Output x) {
  const Output points = cast(reduce_prod(part_of(shape(x), -kind.axes)), x.dtype());
  const Output back = call(fourier_type({kind.axes, !kind.is_inverse}, false), {x});
  return kind.is_inverse ? back / points : back * points;
}

/// `x`, cut or padded with zeros to the shape `dims`.
Output fitted(Output x, Output dims) {
  const Output missing = call("Maximum", {dims - shape(x), 0});
  const Output none = zeros_like(dims);
  return call("Slice", {pad(x, stack({none, missing}, 1)), none, dims});
}

void real_forward_gradient(GradientContext& g) {
  const Fourier kind = kind_of(g);
  const Output full = concat({part_of(shape(g.grad()), 0, -kind.axes), g.input(1)}, 0);
  set_shaped(g, 0, fitted(real(adjoint(kind, fitted(g.grad(), full))), shape(g.input(0))));
}

/// Each frequency but the first and the middle one was used twice, and those past it not at all.
void real_inverse_gradient(GradientContext& g) {
  const DType dtype = g.input(0).dtype();
  const Output length = subscript(g.input(1), {-1});
  const Output twice = 2 * range(length);
  const Output uses =
      cast(twice <= length, dtype) + cast(call("LogicalAnd", {twice > 0, twice < length}), dtype);
  const Output spectrum = adjoint(kind_of(g), cast(g.grad(), dtype));
  set_shaped(g, 0, fitted(spectrum * uses, shape(g.input(0))));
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
  Tensor spectra = Tensor::zeros(complex128, {channels * frames, length});
  auto* lines = spectra.data<Complex>();
  const auto* audio = c.input(0).data<float>();
  for (int64_t i = 0; i < window; ++i) {
    const double turn = static_cast<double>(i) / static_cast<double>(window);
    const double hann = 0.5 - 0.5 * std::cos(2 * std::numbers::pi * turn);
    for (int64_t line = 0; line < channels * frames; ++line) {
      lines[line * length + i] =
          hann * audio[(line % frames * stride + i) * channels + line / frames];
    }
  }
  transform_axis(spectra, 1, false);
  const bool is_squared = c.attr<bool>("magnitude_squared");
  for (int64_t i = 0; i < out.size(); ++i) {
    const auto power = static_cast<float>(std::norm(lines[i / bins * length + i % bins]));
    out.data<float>()[i] = is_squared ? power : std::sqrt(power);
  }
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
  std::vector<double> cosines(checked_product(count, bands));
  for (int64_t k = 0; k < count; ++k) {
    for (int64_t band = 0; band < bands; ++band) {
      const double turn = static_cast<double>(k * (2 * band + 1)) / (2 * width);
      cosines[k * bands + band] = std::sqrt(2 / width) * std::cos(std::numbers::pi * turn);
    }
  }
  for (int64_t frame = 0; frame < out.size() / count; ++frame) {
    const float* power = c.input(0).data<float>() + frame * c.input(0).dim(2);
    std::vector<double> levels(bands + 2);
    for (const auto& [bin, position] : positions) {
      const int64_t below = std::min(static_cast<int64_t>(position), bands);
      const double magnitude = std::sqrt(static_cast<double>(power[bin]));
      const double share = position - static_cast<double>(below);
      levels[below] += magnitude * (1 - share);
      levels[below + 1] += magnitude * share;
    }
    for (double& level : levels) level = std::log(std::max(level, 1e-12));
    for (int64_t k = 0; k < count; ++k) {
      double sum = 0;
      for (int64_t band = 0; band < bands; ++band)
        sum += cosines[k * bands + band] * levels[band + 1];
      out.data<float>()[frame * count + k] = static_cast<float>(sum);
    }
  }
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
      .gradient([](GradientContext& g) { g.set(0, adjoint(kind_of(g), g.grad())); });
  ops.add(fourier_type(kind, true),
          fmt::format("(input: {}, fft_length: int32; Treal: float32|float64 = float32,"
                      " Tcomplex: complex = complex64) -> output: {}",
                      kind.is_inverse ? "Tcomplex" : "Treal",
                      kind.is_inverse ? "Treal" : "Tcomplex"))
      .with_trait(kind)
      .shape(real_shape)
      .kernel(kind.is_inverse ? real_inverse_kernel : real_forward_kernel)
      .gradient(kind.is_inverse ? real_inverse_gradient : real_forward_gradient);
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

#include "formats/wav.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "core/fail.h"
#include "core/parallel.h"
#include "formats/coding.h"

namespace suiro::formats {
namespace {

/// The body of a WAV file's "fmt " chunk.
struct WavFormat {
  std::uint16_t coding = 0;
  std::uint16_t channels = 0;
  std::uint32_t sample_rate = 0;
  std::uint32_t bytes_per_second = 0;
  std::uint16_t bytes_per_frame = 0;
  std::uint16_t bits_per_sample = 0;
};

constexpr std::uint16_t kPcm = 1;
constexpr float kFullScale = 32768;

template <class T>
T read_as(std::string_view bytes) {
  T value;
  require(bytes.size() >= sizeof value, "the WAV file is cut short");
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

std::string_view wav_chunk(std::string_view file, std::string_view name) {
  require(file.size() >= 12 && file.starts_with("RIFF") && file.substr(8, 4) == "WAVE",
          "the contents are not a WAV file");
  bool is_cut = false;
  // A chunk of odd size should be padded, but not every writer does that.
  for (const std::size_t padding : {1, 0}) {
    for (std::size_t at = 12; at + 8 <= file.size();) {
      const std::size_t size = read_as<std::uint32_t>(file.substr(at + 4));
      const bool is_whole = size - size % 2 <= file.size() - at - 8;
      if (is_whole && file.substr(at, 4) == name) return file.substr(at + 8, size);
      is_cut |= !is_whole;
      at += 8 + size + size % 2 * padding;
    }
  }
  require(!is_cut, "the WAV file is cut short");
  fail("the WAV file has no '{}' chunk", name);
}

/// Rounds halves away from zero.
std::int16_t to_level(float sample, float nan_level) {
  const float scaled = std::isnan(sample) ? nan_level : sample * kFullScale;
  const double level = std::min(std::max(scaled, -kFullScale), kFullScale - 1);
  return static_cast<std::int16_t>(level + std::copysign(0.5, level));
}

}  // namespace

Sound decode_wav(std::string_view file, const Shape& shape) {
  const auto format = read_as<WavFormat>(wav_chunk(file, "fmt "));
  require(format.coding == kPcm && format.bits_per_sample == 16 && format.channels > 0,
          "only 16-bit PCM can be read, but the WAV file has coding {}, {} bits and {} channels",
          format.coding, format.bits_per_sample, format.channels);
  const std::string_view data = wav_chunk(file, "data");
  const std::int64_t own = format.channels;
  const std::int64_t stored = std::ssize(data) / 2 / own;
  Tensor samples(float32,
                 {shape[0] == kUnknown ? stored : shape[0], shape[1] == kUnknown ? own : shape[1]});
  const std::int64_t channels = samples.dim(1);
  const std::int64_t frames = std::min(samples.dim(0), stored);
  auto* out = samples.data<float>();
  const auto sample = [bytes = data.data()](std::int64_t i) {
    return static_cast<float>(fixed_at<std::int16_t>(bytes + 2 * i)) / kFullScale;
  };
  parallel_for(frames, static_cast<double>(channels), [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      const std::int64_t source = std::min(channel, own - 1);
      for (std::int64_t i = first; i < last; ++i)
        out[i * channels + channel] = sample(i * own + source);
    }
  });
  std::fill(out + frames * channels, out + samples.size(), 0.0F);
  return {std::move(samples), format.sample_rate};
}

std::string encode_wav(const Sound& sound, float nan_level) {
  const Tensor& samples = sound.samples;
  require(samples.dim(1) > 0 && samples.dim(1) < 1 << 15 && samples.size() < 1 << 30,
          "a WAV file cannot hold audio of shape {}", samples.shape());
  WavFormat format{kPcm, static_cast<std::uint16_t>(samples.dim(1)), sound.rate};
  format.bytes_per_frame = 2 * format.channels;
  format.bytes_per_second = format.sample_rate * format.bytes_per_frame;
  format.bits_per_sample = 16;
  const auto size = static_cast<std::uint32_t>(2 * samples.size());
  std::string file = "RIFF";
  file.append(bytes_of(size + 36))
      .append("WAVEfmt ")
      .append(bytes_of(std::uint32_t{sizeof format}));
  file.append(bytes_of(format)).append("data").append(bytes_of(size));
  file.resize(file.size() + size);
  parallel_for(samples.size(), 1.5, [&](std::int64_t first, std::int64_t last) {
    const auto* in = samples.data<float>();
    char* out = file.data() + file.size() - size;
    for (std::int64_t i = first; i < last; ++i) {
      const std::int16_t level = to_level(in[i], nan_level);
      std::memcpy(out + 2 * i, &level, sizeof level);
    }
  });
  return file;
}

}  // namespace suiro::formats

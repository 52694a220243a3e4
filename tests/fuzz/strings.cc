// Ops that decode a string: Examples, tensors, images and WAV.
#include <zlib.h>

#include "formats/coding.h"
#include "formats/message_text.h"
#include "parser.h"
#include "suiro/suiro.h"

namespace suiro::fuzz {
namespace {

/// Ways to decode one fed string. Each is run alone, since the others may refuse it.
class Decoders {
 public:
  using Builder = std::vector<Operation> (*)(Output bytes);

  explicit Decoders(Builder build) : session_(Graph(), {.threads = 1}) {
    const GraphScope scope(session_.graph());
    bytes_ = placeholder(DType::kString, {});
    decoders_ = build(bytes_);
  }

  void run(std::string_view input) {
    const Feed feed(bytes_, Tensor::scalar(std::string(input)));
    for (const Operation op : decoders_) attempt([&] { session_.run(op.output(), {feed}); });
  }

 private:
  Session session_;
  Output bytes_;
  std::vector<Operation> decoders_;
};

std::string bytes_from(Output encoded) { return Session().run(encoded).item<std::string>(); }

Samples sample_examples() {
  std::string example;
  formats::text_to_bytes("SequenceExample",
                         R"(context { feature { key: "f" value { float_list { value: [1, 2] } } }
                   feature { key: "i" value { int64_list { value: [3, -4, 5, 6] } } }
                   feature { key: "s" value { bytes_list { value: "text" } } } }
         feature_lists { feature_list { key: "f" value { feature { float_list { value: [1, 2] } } } }
                         feature_list { key: "s" value { feature { bytes_list { value: "a" } } } } })",
                         example);
  const GraphScope scope{Graph()};
  return {example, bytes_from(call("SerializeTensor", {ones({2, 2})}))};
}

void parse_examples(std::string_view input) {
  static Decoders decoders([](Output bytes) {
    const Features lists = {{"f", {float32, {2}}},
                            {"s", {DType::kString, {}, Feature::Kind::kVariable}}};
    Features features = lists;
    features["f"].default_value = constant({0.0, 0.0});
    const Output batch = stack({bytes, bytes});
    const Features padded = {{"i", {int64, {2}, Feature::Kind::kSequence}}};
    return std::vector{
        parse_example(batch, features).at("f").values.op(),
        parse_example(batch, padded).at("i").values.op(),
        parse_single_example(bytes, features).at("f").values.op(),
        parse_sequence_example(batch, features, lists).lists.at("f").values.op(),
        parse_single_sequence_example(bytes, features, lists).lists.at("f").values.op(),
        create_op("ParseTensor", {bytes}, {{"out_type", float32}}),
        create_op("ParseTensor", {bytes}, {{"out_type", DType::kString}})};
  });
  decoders.run(input);
}

/// Two rows of one pixel.
std::string sample_bmp(char bits, const std::string& palette) {
  std::string header(54, '\0');
  header.replace(0, 2, "BM");
  header[10] = static_cast<char>(header.size() + palette.size());
  header[14] = 40;
  header[18] = header[26] = 1;
  header[22] = 2;
  header[28] = bits;
  return header + palette + std::string(8, '\1');
}

Samples sample_images() {
  using namespace std::string_literals;
  const GraphScope scope{Graph()};
  // One pixel, after a block that names a transparent colour.
  const std::string frame = "!\xf9\4\1\0\0\1\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0"s;
  Samples samples = {"GIF89a\1\0\1\0\x80\0\0rgbRGB"s + frame + frame + ";",
                     sample_bmp(8, "bgr BGR "), sample_bmp(24, ""), sample_bmp(32, "")};
  for (const int channels : {1, 2, 3, 4}) {
    const Output image = cast(reshape(range(0, 90 * channels), {9, 10, channels}), uint8);
    samples.push_back(bytes_from(call("EncodePng", {image})));
    samples.push_back(bytes_from(call("EncodePng", {cast(image, uint16)})));
    if (channels % 2 == 0) continue;
    for (const bool progressive : {false, true}) {
      samples.push_back(bytes_from(call("EncodeJpeg", {image}, {{"progressive", progressive}})));
    }
  }
  return samples;
}

/// Mends the checksum of each chunk.
std::string sealed_png(std::string bytes) {
  for (std::uint64_t at = 8; bytes.starts_with("\x89PNG") && at + 12 <= bytes.size();) {
    const std::uint64_t size = __builtin_bswap32(formats::fixed_at<std::uint32_t>(&bytes[at]));
    if (at + size + 12 > bytes.size()) break;
    const auto* chunk = reinterpret_cast<const Bytef*>(&bytes[at + 4]);
    const std::uint32_t sum = __builtin_bswap32(crc32_z(0, chunk, size + 4));
    bytes.replace(at + 8 + size, sizeof sum, formats::bytes_of(sum));
    at += size + 12;
  }
  return bytes;
}

void parse_image(std::string_view input) {
  static Decoders decoders([](Output bytes) {
    return std::vector{create_op("DecodePng", {bytes}),
                       create_op("DecodePng", {bytes}, {{"channels", 1}}),
                       create_op("DecodePng", {bytes}, {{"channels", 4}, {"dtype", uint16}}),
                       create_op("DecodeGif", {bytes}),
                       create_op("DecodeJpeg", {bytes},
                                 {{"channels", 3}, {"ratio", 2}, {"try_recover_truncated", true}})};
  });
  decoders.run(sealed_png(std::string(input)));
}

Samples sample_sounds() {
  using namespace std::string_literals;
  // Two frames of two 16-bit channels at 8 kHz.
  const std::string format = "fmt \x10\0\0\0\1\0\2\0\x40\x1f\0\0\0\x7d\0\0\4\0\x10\0"s;
  const std::string data = "data\x08\0\0\0\1\2\3\4\5\6\7\x08"s;
  return {"RIFF\x2c\0\0\0WAVE"s + format + data,
          "RIFF\x36\0\0\0WAVE"s + format + "LIST\2\0\0\0ab"s + data};
}

void parse_sound(std::string_view input) {
  static Decoders decoders([](Output bytes) {
    return std::vector{
        create_op("DecodeWav", {bytes}),
        create_op("DecodeWav", {bytes}, {{"desired_channels", 3}, {"desired_samples", 5}})};
  });
  decoders.run(input);
}

}  // namespace

Parser example_parser() { return {"example", sample_examples, parse_examples, "SequenceExample"}; }
Parser image_parser() { return {"image", sample_images, parse_image}; }
Parser wav_parser() { return {"wav", sample_sounds, parse_sound}; }

}  // namespace suiro::fuzz

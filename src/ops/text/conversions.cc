// Strings to and from numbers, hashes and Base64.
#include <farmhash.h>

#include <array>
#include <charconv>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstring>

#include "core/text.h"
#include "formats/numbers.h"
#include "ops/text/text_op.h"

namespace suiro {
namespace {

using std::int64_t;
using std::string;
using std::string_view;

/// The printf format for AsString's attrs.
string number_format(const Attrs& attrs, DType dtype) {
  constexpr int64_t kWidest = 1 << 20;
  const auto width = attrs.get<int64_t>("width");
  const auto precision = attrs.get<int64_t>("precision");
  const auto& fill = attrs.get<string>("fill");
  const bool scientific = attrs.get<bool>("scientific");
  const bool shortest = attrs.get<bool>("shortest");
  const bool is_real = is_floating(dtype) || is_complex(dtype);
  require(is_real || !(scientific || shortest || precision >= 0),
          "precision, scientific and shortest do not apply to {}", dtype);
  require(!(scientific && shortest), "choose only one of scientific and shortest");
  require(fill.size() <= 1 && fill.find_first_not_of(" +-0#") == string::npos,
          "fill is '{}', but must be empty or one of the characters ' +-0#'", fill);
  require(std::max(width, precision) < kWidest, "the width {} or precision {} is too great", width,
          precision);
  string format = "%";
  if (width >= 0) format += fill + std::to_string(width);
  if (precision >= 0) format += "." + std::to_string(precision);
  if (!is_real) return format + (is_unsigned(dtype) ? "llu" : "lld");
  return format + (shortest ? "g" : scientific ? "e" : "f");
}

/// Writes numbers as printf does with AsString's attrs.
class NumberPrinter {
 public:
  NumberPrinter(const Attrs& attrs, DType dtype)
      : format_(number_format(attrs, dtype)),
        width_(attrs.get<int64_t>("width")),
        precision_(static_cast<int>(std::max<int64_t>(attrs.get<int64_t>("precision"), -1))),
        style_(format_.back() == 'g'   ? std::chars_format::general
               : format_.back() == 'e' ? std::chars_format::scientific
                                       : std::chars_format::fixed),
        has_flag_(width_ >= 0 && !attrs.get<string>("fill").empty()) {}

  /// T is double, long long or unsigned long long.
  template <class T>
  string operator()(T value) const {
    std::array<char, 64> digits;
    char* const first = digits.data();
    if (!has_flag_) {
      const auto [last, status] = to_digits(first, first + digits.size(), value);
      if (status == std::errc()) {
        string text(first, last);
        if (std::ssize(text) < width_) text.insert(0, width_ - text.size(), ' ');
        return text;
      }
    }
    const formats::ClassicLocale classic;
    const std::size_t size = std::snprintf(first, digits.size(), format_.c_str(), value);
    if (size < digits.size()) return {first, size};
    string text(size, '\0');
    std::snprintf(text.data(), size + 1, format_.c_str(), value);
    return text;
  }

 private:
  template <class T>
  std::to_chars_result to_digits(char* first, char* last, T value) const {
    if constexpr (std::is_integral_v<T>) {
      return std::to_chars(first, last, value);
    } else {
      return std::to_chars(first, last, value, style_, precision_ < 0 ? 6 : precision_);
    }
  }

  string format_;
  int64_t width_;
  int precision_;
  std::chars_format style_;
  bool has_flag_;
};

void as_string_kernel(KernelContext& c) {
  const DType dtype = c.input(0).dtype();
  if (dtype == DType::kString) return c.set_output(0, c.input(0));
  const NumberPrinter print(c.attrs(), dtype);
  const DType wide = is_complex(dtype) ? complex128 : is_floating(dtype) ? float64 : int64;
  const Tensor input = c.input(0).cast(wide);
  auto* out = c.allocate().data<string>();
  for_each_text(input.size(),
                dtype == DType::kBool ? 0
                : wide == int64       ? 20
                                      : 80,
                [&](int64_t i) {
                  if (dtype == DType::kBool) {
                    set_string(out[i],
                               input.data<int64_t>()[i] != 0 ? string_view("true") : "false");
                  } else if (is_unsigned(dtype)) {
                    out[i] = print(static_cast<unsigned long long>(input.data<int64_t>()[i]));
                  } else if (wide == int64) {
                    out[i] = print(static_cast<long long>(input.data<int64_t>()[i]));
                  } else if (wide == float64) {
                    out[i] = print(input.data<double>()[i]);
                  } else {
                    const auto z = input.data<std::complex<double>>()[i];
                    out[i] = fmt::format("({},{})", print(z.real()), print(z.imag()));
                  }
                });
}

void to_number_kernel(KernelContext& c) {
  dispatch<float, double, std::int32_t, int64_t>(c.output_dtype(), [&]<class T>() {
    map_strings<T>(c, {25}, [](const string& text) {
      T value{};
      require(formats::parse_number(text, value), "cannot read '{}' as {}", text, dtype_of<T>());
      return value;
    });
  });
}

/// MurmurHash64A, with the seed that TensorFlow's first hashing op uses.
std::uint64_t murmur_hash(const char* bytes, std::size_t size) {
  constexpr std::uint64_t kFactor = 0xc6a4a7935bd1e995;
  const auto folded = [](std::uint64_t x) { return x ^ x >> 47; };
  std::uint64_t hash = 0xDECAFCAFFE ^ size * kFactor;
  for (std::size_t at = 0; at < size; at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes + at, std::min<std::size_t>(8, size - at));
    hash = (hash ^ (size - at < 8 ? word : folded(word * kFactor) * kFactor)) * kFactor;
  }
  return folded(folded(hash) * kFactor);
}

void bucket_shape(ShapeContext& c) {
  const auto buckets = c.attr<int64_t>("num_buckets");
  require(buckets > 0, "num_buckets is {}, but must be positive", buckets);
  c.set_output(c.input(0));
}

template <std::uint64_t (*kHash)(const char*, std::size_t)>
void bucket_kernel(KernelContext& c) {
  const std::uint64_t buckets = c.attr<int64_t>("num_buckets");
  map_strings<int64_t>(c, {12, 0.1},
                       [&](const string& s) { return kHash(s.data(), s.size()) % buckets; });
}

constexpr string_view kBase64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/// The two digits of each number of 12 bits.
constexpr auto kBase64Pairs = [] {
  std::array<std::array<char, 2>, 4096> pairs{};
  for (int i = 0; i < 4096; ++i) pairs[i] = {kBase64Digits[i / 64], kBase64Digits[i % 64]};
  return pairs;
}();

/// -1 for a byte that is no digit.
constexpr auto kBase64Values = [] {
  std::array<std::int8_t, 256> values{};
  values.fill(-1);
  for (std::int8_t i = 0; i < 64; ++i) values[kBase64Digits[i]] = i;
  return values;
}();

void encode_base64_kernel(KernelContext& c) {
  const bool pads = c.attr<bool>("pad");
  map_strings(c, {30, 0.4}, [&](string_view bytes) {
    const std::size_t digits = (bytes.size() * 4 + 2) / 3;
    string text((digits + 3) / 4 * 4, '\0');
    char* out = text.data();
    const auto encode = [&](const char* three) {
      const auto byte = [&](int i) { return static_cast<std::uint8_t>(three[i]); };
      const unsigned bits = byte(0) << 16 | byte(1) << 8 | byte(2);
      std::memcpy(out, &kBase64Pairs[bits >> 12], 2);
      std::memcpy(out + 2, &kBase64Pairs[bits & 0xfff], 2);
      out += 4;
    };
    for (; bytes.size() >= 3; bytes.remove_prefix(3)) encode(bytes.data());
    if (std::array<char, 3> last{}; bytes.copy(last.data(), 2) > 0) encode(last.data());
    text.replace(digits, string::npos, pads ? text.size() - digits : 0, '=');
    return text;
  });
}

void decode_base64_kernel(KernelContext& c) {
  map_strings(c, {30, 0.4}, [&](const string& given) {
    const auto number = &given - c.input(0).data<string>();
    string_view text = given;
    if (text.size() % 4 == 0) text.remove_suffix(text.ends_with("==") ? 2 : text.ends_with('='));
    require(text.size() % 4 != 1, "string {} has a length that Base64 cannot have", number);
    const std::size_t size = text.size() * 3 / 4;
    string bytes(size + 2, '\0');
    char* out = bytes.data();
    int all_bits = 0;
    const auto decode = [&](const char* four) {
      const auto value = [&](int i) { return kBase64Values[static_cast<std::uint8_t>(four[i])]; };
      const int bits = value(0) << 18 | value(1) << 12 | value(2) << 6 | value(3);
      all_bits |= bits;
      out[0] = static_cast<char>(bits >> 16);
      out[1] = static_cast<char>(bits >> 8);
      out[2] = static_cast<char>(bits);
      out += 3;
    };
    for (; text.size() >= 4; text.remove_prefix(4)) decode(text.data());
    if (std::array last{'A', 'A', 'A', 'A'}; text.copy(last.data(), 3) > 0) decode(last.data());
    require(all_bits >= 0,
            "string {} is not web-safe Base64, which has - and _ in place of + and /", number);
    bytes.resize(size);
    return bytes;
  });
}

}  // namespace

void register_string_conversion_ops(Registry& ops) {
  add_text_op(
      ops,
      "AsString(input: T; T: number|bool|string, precision: int = -1, scientific: bool = false,"
      " shortest: bool = false, width: int = -1, fill: string = '') -> output: string",
      as_string_kernel);
  add_text_op(ops,
              "StringToNumber(string_tensor: string; out_type: float32|float64|index = float32)"
              " -> output: out_type",
              to_number_kernel);
  add_text_op(ops, "StringToHashBucket(string_tensor: string; num_buckets: int) -> output: int64",
              bucket_kernel<murmur_hash>, bucket_shape);
  add_text_op(ops, "StringToHashBucketFast(input: string; num_buckets: int) -> output: int64",
              bucket_kernel<util::Fingerprint64>, bucket_shape);
  add_text_op(ops, "EncodeBase64(input: string; pad: bool = false) -> output: string",
              encode_base64_kernel);
  add_text_op(ops, "DecodeBase64(input: string) -> output: string", decode_base64_kernel);
}

}  // namespace suiro

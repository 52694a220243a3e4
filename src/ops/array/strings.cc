// Joining, cutting, converting, hashing and matching strings.
#include <farmhash.h>
#include <re2/re2.h>

#include <algorithm>
#include <complex>
#include <cstdio>
#include <cstring>

#include "formats/numbers.h"
#include "ops/integer_input.h"
#include "ops/op.h"
#include "ops/sparse/sparse_rows.h"

namespace suiro {
namespace {

using std::int64_t;
using std::string;
using std::string_view;

constexpr string_view kSpaces = " \t\n\v\f\r";

/// Sets each element of output 0 to `function` of the same element of input 0.
template <class Result = string, class Function>
void map_strings(KernelContext& c, const Function& function) {
  const auto* in = c.input(0).data<string>();
  std::transform(in, in + c.input(0).size(), c.allocate().data<Result>(), function);
}

/// Output 0 has the shape of input 0, and the other inputs are scalars.
void mapped_shape(ShapeContext& c) {
  for (int i = 1; i < c.num_inputs(); ++i) with_rank(c.input(i), 0, c.op().inputs[i].name);
  c.set_output(c.input(0));
}

string_view stripped(string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

void join_shape(ShapeContext& c) {
  Shape shape = Shape::unknown();
  bool all_scalars = true;
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (c.input(i).rank() == 0) continue;
    all_scalars = false;
    shape = merge_shapes(shape, c.input(i));
  }
  c.set_output(all_scalars ? Shape{} : shape);
}

void join_kernel(KernelContext& c) {
  const auto& separator = c.attr<string>("separator");
  Tensor& out = c.allocate();
  for (int64_t at = 0; at < out.size(); ++at) {
    string joined;
    for (int i = 0; i < c.num_inputs(); ++i) {
      if (i > 0) joined += separator;
      joined += c.input(i).data<string>()[c.input(i).rank() == 0 ? 0 : at];
    }
    out.data<string>()[at] = std::move(joined);
  }
}

std::vector<int> joined_axes(const std::vector<int64_t>& given, int rank) {
  std::vector<int> axes;
  for (const int64_t entry : given) {
    const int axis = normalize_axis(entry, rank);
    require(std::find(axes.begin(), axes.end(), axis) == axes.end(), "axis {} is repeated", axis);
    axes.push_back(axis);
  }
  return axes;
}

void reduce_join_shape(ShapeContext& c) {
  const Shape& input = c.input(0);
  const auto given = c.integers(1);
  if (!given || !input.has_rank()) return;
  const std::vector<int> axes = joined_axes(*given, input.rank());
  Shape shape;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (std::find(axes.begin(), axes.end(), axis) == axes.end()) {
      shape.push_back(input[axis]);
    } else if (c.attr<bool>("keep_dims")) {
      shape.push_back(1);
    }
  }
  c.set_output(shape);
}

/// The axis that is listed first varies fastest within a result.
void reduce_join_kernel(KernelContext& c) {
  const Tensor& input = c.input(0);
  std::vector<int> order = joined_axes(to_integers(c.input(1)), input.rank());
  for (int axis = input.rank() - 1; axis >= 0; --axis) {
    if (std::find(order.begin(), order.end(), axis) == order.end()) order.push_back(axis);
  }
  Tensor& out = c.allocate();
  auto* joined = out.data<string>();
  std::fill_n(joined, out.size(), string());
  const int64_t each = input.size() / out.size();
  for (int64_t position = 0; position < input.size(); ++position) {
    int64_t rest = position;
    int64_t offset = 0;
    for (const int axis : order) {
      offset += rest % input.dim(axis) * size_from(input.shape(), axis + 1);
      rest /= input.dim(axis);
    }
    if (position % each > 0) joined[position / each] += c.attr<string>("separator");
    joined[position / each] += input.data<string>()[offset];
  }
}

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

template <class T>
string printed(const string& format, T value) {
  string text(std::snprintf(nullptr, 0, format.c_str(), value), '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), value);
  return text;
}

void as_string_kernel(KernelContext& c) {
  const DType dtype = c.input(0).dtype();
  if (dtype == DType::kString) return c.set_output(0, c.input(0));
  const formats::ClassicLocale classic;
  const string format = number_format(c.attrs(), dtype);
  const DType wide = is_complex(dtype) ? complex128 : is_floating(dtype) ? float64 : int64;
  const Tensor input = c.input(0).cast(wide);
  auto* out = c.allocate().data<string>();
  for (int64_t i = 0; i < input.size(); ++i) {
    if (dtype == DType::kBool) {
      out[i] = input.data<int64_t>()[i] != 0 ? "true" : "false";
    } else if (wide == int64) {
      out[i] = printed(format, static_cast<long long>(input.data<int64_t>()[i]));
    } else if (wide == float64) {
      out[i] = printed(format, input.data<double>()[i]);
    } else {
      const auto z = input.data<std::complex<double>>()[i];
      out[i] = fmt::format("({},{})", printed(format, z.real()), printed(format, z.imag()));
    }
  }
}

template <class T>
T parsed(const string& text) {
  T value{};
  require(formats::parse_number(text, value), "cannot read '{}' as {}", text, dtype_of<T>());
  return value;
}

void to_number_kernel(KernelContext& c) {
  dispatch<float, double, std::int32_t, int64_t>(c.output_dtype(),
                                                 [&]<class T>() { map_strings<T>(c, parsed<T>); });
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
  map_strings<int64_t>(c, [&](const string& s) { return kHash(s.data(), s.size()) % buckets; });
}

void split_shape(ShapeContext& c) {
  with_rank(c.input(0), 1, "the input");
  with_rank(c.input(1), 0, "the delimiter");
  set_sparse_shapes(c, 2);
}

/// Makes the outputs a sparse matrix, with a row of what `split(text, add)` finds in each input.
template <class Split>
void set_tokens(KernelContext& c, const Split& split) {
  std::vector<string> tokens;
  std::vector<int64_t> lengths(c.input(0).size());
  for (std::size_t row = 0; row < lengths.size(); ++row) {
    split(c.input(0).data<string>()[row], [&](string_view token) {
      tokens.emplace_back(token);
      ++lengths[row];
    });
  }
  set_sparse_rows(c, Tensor::of(tokens), lengths);
}

void split_at_characters_kernel(KernelContext& c) {
  const auto delimiters = c.input(1).item<string>();
  const bool skip_empty = c.attr<bool>("skip_empty");
  set_tokens(c, [&](string_view text, const auto& add) {
    if (delimiters.empty()) {
      for (const char& byte : text) add({&byte, 1});
      return;
    }
    for (std::size_t start = 0; !text.empty() && start <= text.size();) {
      const std::size_t end = std::min(text.find_first_of(delimiters, start), text.size());
      if (end > start || !skip_empty) add(text.substr(start, end - start));
      start = end + 1;
    }
  });
}

void split_at_separator_kernel(KernelContext& c) {
  const auto separator = c.input(1).item<string>();
  const auto limit = c.attr<int64_t>("maxsplit") > 0 ? c.attr<int64_t>("maxsplit") : -1;
  set_tokens(c, [&](string_view text, const auto& add) {
    for (int64_t count = 0;; ++count) {
      if (separator.empty()) {
        text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
        if (text.empty() && count != limit) return;
      }
      const auto end = separator.empty() ? std::min(text.find_first_of(kSpaces), text.size())
                                         : text.find(separator);
      if (end == string::npos || count == limit) return add(text);
      add(text.substr(0, end));
      text.remove_prefix(end + separator.size());
    }
  });
}

void ngrams_shape(ShapeContext& c) {
  with_rank(c.input(0), 1, "the data");
  c.set_output(0, {kUnknown});
  c.set_output(1, with_rank(c.input(1), 1, "data_splits"));
  for (const int64_t width : c.attr<std::vector<int64_t>>("ngram_widths")) {
    require(width > 0 && width <= 1 << 16, "an n-gram cannot have width {}", width);
  }
}

void ngrams_kernel(KernelContext& c) {
  const auto& separator = c.attr<string>("separator");
  const auto& left = c.attr<string>("left_pad");
  const auto& right = c.attr<string>("right_pad");
  const auto pad_width = c.attr<int64_t>("pad_width");
  const std::vector<int64_t> splits = to_integers(c.input(1));
  require(splits.empty() || (splits[0] == 0 && splits.back() == c.input(0).size() &&
                             std::is_sorted(splits.begin(), splits.end())),
          "data_splits is {}, but must rise from 0 to {}", c.input(1).to_string(),
          c.input(0).size());
  std::vector<string> grams;
  std::vector<int64_t> ends(splits.size());
  for (std::size_t row = 1; row < splits.size(); ++row) {
    const string* words = c.input(0).data<string>() + splits[row - 1];
    const int64_t length = splits[row] - splits[row - 1];
    const auto add_grams = [&](int64_t width, int64_t padding) {
      for (int64_t start = -padding; start + width <= length + padding; ++start) {
        string& gram = grams.emplace_back();
        for (int64_t i = start; i < start + width; ++i) {
          if (i > start) gram += separator;
          gram += i < 0 ? left : i < length ? words[i] : right;
        }
      }
    };
    for (const int64_t width : c.attr<std::vector<int64_t>>("ngram_widths")) {
      add_grams(width, pad_width < 0 ? width - 1 : std::min(pad_width, width - 1));
    }
    if (c.attr<bool>("preserve_short_sequences") && grams.size() == ends[row - 1] && length > 0) {
      require(pad_width >= 0 && pad_width < 1 << 16,
              "pad_width cannot be {} where short sequences are preserved", pad_width);
      add_grams(length + 2 * pad_width, pad_width);
    }
    ends[row] = std::ssize(grams);
  }
  c.set_output(0, Tensor::of(grams));
  c.set_output(1, from_integers(ends, c.output_dtype(1)));
}

/// Where each byte or UTF-8 character of `text` starts, and then where the last one ends.
std::vector<std::size_t> boundaries(string_view text, const string& unit) {
  const bool by_byte = unit == "BYTE";
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (by_byte || (text[i] & 0xC0) != 0x80) starts.push_back(i);
  }
  starts.push_back(text.size());
  return starts;
}

void length_kernel(KernelContext& c) {
  const auto& unit = c.attr<string>("unit");
  map_strings<std::int32_t>(c, [&](const string& text) {
    return unit == "BYTE" ? text.size() : boundaries(text, unit).size() - 1;
  });
}

void substring_shape(ShapeContext& c) {
  c.set_output(broadcast_shapes(c.input(0), merge_shapes(c.input(1), c.input(2))));
}

void substring_kernel(KernelContext& c) {
  Tensor& out = c.allocate();
  for (int64_t i = 0; i < out.size(); ++i) {
    const string& text = c.input(0).data<string>()[broadcast_offset(i, out.shape(), c.input(0))];
    const int64_t at = broadcast_offset(i, out.shape(), c.input(1));
    const int64_t position = integer_at(c.input(1), at);
    const int64_t length = integer_at(c.input(2), at);
    const std::vector<std::size_t> starts = boundaries(text, c.attr<string>("unit"));
    const int64_t size = std::ssize(starts) - 1;
    require(position >= -size && position <= size, "position {} is outside '{}'", position, text);
    const int64_t first = position < 0 ? position + size : position;
    const int64_t last = length < 0 ? size : first + std::min(length, size - first);
    out.data<string>()[i] = text.substr(starts[first], starts[last] - starts[first]);
  }
}

template <char kFrom, char kTo>
void change_case_kernel(KernelContext& c) {
  const bool is_unicode = !c.attr<string>("encoding").empty();
  map_strings(c, [&](string text) {
    for (char& byte : text) {
      if (is_unicode && (byte & 0x80) != 0) {
        fail(Code::kUnimplemented, "suiro changes the case of ASCII alone, not of '{}'", text);
      }
      if (byte >= kFrom && byte < kFrom + 26) byte = static_cast<char>(byte - kFrom + kTo);
    }
    return text;
  });
}

/// A setting that one version of an op has as an attr, and another as input `i`.
string setting(const KernelContext& c, int i, string_view name) {
  return c.num_inputs() > i ? c.input(i).item<string>() : c.attr<string>(name);
}

class Pattern : public RE2 {
 public:
  explicit Pattern(const KernelContext& c) : RE2(setting(c, 1, "pattern"), RE2::Quiet) {
    require(ok(), "the pattern '{}' is invalid: {}", pattern(), error());
  }
};

void match_kernel(KernelContext& c) {
  const Pattern pattern(c);
  map_strings<bool>(c, [&](const string& text) { return RE2::FullMatch(text, pattern); });
}

void replace_kernel(KernelContext& c) {
  const Pattern pattern(c);
  const string rewrite = setting(c, 2, "rewrite");
  const bool everywhere = c.attr<bool>("replace_global");
  map_strings(c, [&](string text) {
    if (everywhere) {
      RE2::GlobalReplace(&text, pattern, rewrite);
    } else {
      RE2::Replace(&text, pattern, rewrite);
    }
    return text;
  });
}

}  // namespace

void register_string_ops(Registry& ops) {
  const auto add = [&](string_view signature, Kernel kernel,
                       ShapeRule rule = mapped_shape) -> OpDef& {
    return ops.add(signature).shape(rule).kernel(kernel).no_gradient();
  };
  add("StringJoin(inputs: N*string; N: int, separator: string = '') -> output: string", join_kernel,
      join_shape)
      .exported("string_join");
  add("ReduceJoin(inputs: string, reduction_indices: int32; keep_dims: bool = false,"
      " separator: string = '') -> output: string",
      reduce_join_kernel, reduce_join_shape);
  add("AsString(input: T; T: number|bool|string, precision: int = -1, scientific: bool = false,"
      " shortest: bool = false, width: int = -1, fill: string = '') -> output: string",
      as_string_kernel);
  add("StringToNumber(string_tensor: string; out_type: float32|float64|index = float32)"
      " -> output: out_type",
      to_number_kernel);
  add("StringToHashBucket(string_tensor: string; num_buckets: int) -> output: int64",
      bucket_kernel<murmur_hash>, bucket_shape);
  add("StringToHashBucketFast(input: string; num_buckets: int) -> output: int64",
      bucket_kernel<util::Fingerprint64>, bucket_shape);
  add("StringSplit(input: string, delimiter: string; skip_empty: bool = true)"
      " -> indices: int64, values: string, shape: int64",
      split_at_characters_kernel, split_shape);
  add("StringSplitV2(input: string, sep: string; maxsplit: int = -1)"
      " -> indices: int64, values: string, shape: int64",
      split_at_separator_kernel, split_shape);
  add("StringNGrams(data: string, data_splits: Tsplits; separator: string, ngram_widths: list(int),"
      " left_pad: string, right_pad: string, pad_width: int, preserve_short_sequences: bool,"
      " Tsplits: index = int64) -> ngrams: string, ngrams_splits: Tsplits",
      ngrams_kernel, ngrams_shape);
  add("StringLength(input: string; unit: 'BYTE'|'UTF8_CHAR' = 'BYTE') -> output: int32",
      length_kernel);
  add("Substr(input: string, pos: T, len: T; T: index, unit: 'BYTE'|'UTF8_CHAR' = 'BYTE')"
      " -> output: string",
      substring_kernel, substring_shape);
  add("StringStrip(input: string) -> output: string", [](KernelContext& c) {
    map_strings(c, [](const string& text) { return string(stripped(text)); });
  });
  add("StringLower(input: string; encoding: ''|'utf-8' = '') -> output: string",
      change_case_kernel<'A', 'a'>);
  add("StringUpper(input: string; encoding: ''|'utf-8' = '') -> output: string",
      change_case_kernel<'a', 'A'>);
  add("RegexFullMatch(input: string, pattern: string) -> output: bool", match_kernel);
  add("StaticRegexFullMatch(input: string; pattern: string) -> output: bool", match_kernel);
  add("RegexReplace(input: string, pattern: string, rewrite: string; replace_global: bool = true)"
      " -> output: string",
      replace_kernel);
  add("StaticRegexReplace(input: string; pattern: string, rewrite: string,"
      " replace_global: bool = true) -> output: string",
      replace_kernel);
}

}  // namespace suiro

// Joining strings, and cutting or changing each by itself.
#include <algorithm>
#include <array>
#include <cstring>

#include "core/text.h"
#include "formats/coding.h"
#include "ops/integer_input.h"
#include "ops/sparse/sparse_rows.h"
#include "ops/text/text_op.h"

namespace suiro {
namespace {

using std::int64_t;
using std::string;
using std::string_view;

string_view stripped(string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// `part(0)` to `part(count - 1)`, with one allocation.
template <class Part>
string joined_parts(int64_t count, const string& separator, const Part& part) {
  // A string has room for this many bytes however short it is. Copying them all saves a call,
  // and a branch on the length that cannot be predicted.
  constexpr std::size_t kAlwaysThere = 16;
  std::size_t size = count > 0 ? (count - 1) * separator.size() : 0;
  for (int64_t i = 0; i < count; ++i) size += part(i).size();
  std::array<char, 512> nearby;
  const bool is_short = size + kAlwaysThere <= nearby.size();
  string text(is_short ? 0 : size + kAlwaysThere, '\0');
  char* out = is_short ? nearby.data() : text.data();
  const auto append = [&](const string& piece) {
    if (piece.size() <= kAlwaysThere && piece.capacity() >= kAlwaysThere - 1) {
      std::memcpy(out, piece.data(), kAlwaysThere);
    } else {
      piece.copy(out, piece.size());
    }
    out += piece.size();
  };
  for (int64_t i = 0; i < count; ++i) {
    if (i > 0) append(separator);
    append(part(i));
  }
  if (is_short) return {nearby.data(), size};
  text.resize(size);
  return text;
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
  auto* out = c.allocate().data<string>();
  for_each_text(c.output_shape().size(), 20 + 10 * c.num_inputs(), [&](int64_t at) {
    out[at] = joined_parts(c.num_inputs(), separator, [&](int64_t i) -> const string& {
      const Tensor& input = *c.inputs()[i];
      return input.data<string>()[input.rank() == 0 ? 0 : at];
    });
  });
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

/// The offsets of the elements along `axes`, of which the first varies fastest.
std::vector<int64_t> offsets_along(const Shape& shape, const std::vector<int>& axes) {
  std::vector<int64_t> offsets = {0};
  for (const int axis : axes) {
    const int64_t inner = std::ssize(offsets);
    const int64_t stride = size_from(shape, axis + 1);
    offsets.resize(inner * shape[axis]);
    for (int64_t i = inner; i < std::ssize(offsets); ++i) offsets[i] = offsets[i - inner] + stride;
  }
  return offsets;
}

/// The axis that is listed first varies fastest within a result.
void reduce_join_kernel(KernelContext& c) {
  const Tensor& input = c.input(0);
  auto* out = c.allocate().data<string>();
  if (input.size() == 0) return void(std::fill_n(out, c.output_shape().size(), string()));
  const std::vector<int> axes = joined_axes(to_integers(c.input(1)), input.rank());
  std::vector<int> kept;
  for (int axis = input.rank() - 1; axis >= 0; --axis) {
    if (std::ranges::count(axes, axis) == 0) kept.push_back(axis);
  }
  const std::vector<int64_t> parts = offsets_along(input.shape(), axes);
  const std::vector<int64_t> starts = offsets_along(input.shape(), kept);
  const auto& separator = c.attr<string>("separator");
  for_each_text(std::ssize(starts), 20 + 10 * static_cast<double>(parts.size()), [&](int64_t at) {
    const string* first = input.data<string>() + starts[at];
    out[at] = joined_parts(std::ssize(parts), separator,
                           [&](int64_t i) -> const string& { return first[parts[i]]; });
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
  const auto& widths = c.attr<std::vector<int64_t>>("ngram_widths");
  const bool preserves_short = c.attr<bool>("preserve_short_sequences");
  // Calls `visit(width, padding, count)` for each kind of n-gram in a row.
  const auto for_each_kind = [&](int64_t length, const auto& visit) {
    bool has_any = false;
    for (const int64_t width : widths) {
      const int64_t padding = pad_width < 0 ? width - 1 : std::min(pad_width, width - 1);
      const int64_t count = std::max<int64_t>(length + 2 * padding - width + 1, 0);
      visit(width, padding, count);
      has_any |= count > 0;
    }
    if (has_any || !preserves_short || length == 0) return;
    require(pad_width >= 0 && pad_width < 1 << 16,
            "pad_width cannot be {} where short sequences are preserved", pad_width);
    visit(length + 2 * pad_width, pad_width, 1);
  };
  std::vector<int64_t> ends(splits.size());
  for (std::size_t row = 1; row < splits.size(); ++row) {
    ends[row] = ends[row - 1];
    for_each_kind(splits[row] - splits[row - 1],
                  [&](int64_t, int64_t, int64_t count) { ends[row] += count; });
  }
  const int64_t total = ends.empty() ? 0 : ends.back();
  auto* grams = c.allocate(0, {total}).data<string>();
  c.set_output(1, from_integers(ends, c.output_dtype(1)));
  if (total == 0) return;
  const int64_t rows = std::ssize(splits) - 1;
  for_each_text(rows, 50 * static_cast<double>(total) / static_cast<double>(rows),
                [&](int64_t row) {
                  const string* words = c.input(0).data<string>() + splits[row];
                  const int64_t length = splits[row + 1] - splits[row];
                  string* gram = grams + ends[row];
                  for_each_kind(length, [&](int64_t width, int64_t padding, int64_t count) {
                    for (int64_t start = -padding; start < count - padding; ++start) {
                      *gram++ = joined_parts(width, separator, [&](int64_t i) -> const string& {
                        return start + i < 0 ? left : start + i < length ? words[start + i] : right;
                      });
                    }
                  });
                });
}

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

int64_t count_characters(string_view text) {
  std::size_t count = text.size();
  for (; text.size() >= 8; text.remove_prefix(8)) {
    const auto word = formats::fixed_at<std::uint64_t>(text.data());
    const std::uint64_t continuing = word >> 7 & ~word >> 6 & 0x0101010101010101;
    count -= continuing * 0x0101010101010101 >> 56;
  }
  for (const char byte : text) count -= static_cast<int>(!starts_character(byte));
  return static_cast<int64_t>(count);
}

/// Where the UTF-8 character that is `count` on from the first at or after `at` starts, or the end.
std::size_t skip_characters(string_view text, std::size_t at, int64_t count) {
  while (at < text.size() && !(starts_character(text[at]) && count-- == 0)) ++at;
  return at;
}

void length_kernel(KernelContext& c) {
  const bool by_byte = c.attr<string>("unit") == "BYTE";
  map_strings<std::int32_t>(c, {1, by_byte ? 0 : 0.3}, [&](const string& text) {
    return by_byte ? std::ssize(text) : count_characters(text);
  });
}

void substring_shape(ShapeContext& c) {
  c.set_output(broadcast_shapes(c.input(0), merge_shapes(c.input(1), c.input(2))));
}

void substring_kernel(KernelContext& c) {
  Tensor& out = c.allocate();
  const bool by_byte = c.attr<string>("unit") == "BYTE";
  const Tensor positions = c.input(1).cast(int64);
  const Tensor lengths = c.input(2).cast(int64);
  const auto place_in = [&](const Tensor& part, int64_t i) -> int64_t {
    if (part.size() == out.size()) return i;
    return part.size() == 1 ? 0 : broadcast_offset(i, out.shape(), part);
  };
  for_each_text(out.size(), by_byte ? 0 : 50, [&](int64_t i) {
    const string_view text = c.input(0).data<string>()[place_in(c.input(0), i)];
    const int64_t position = positions.data<int64_t>()[place_in(positions, i)];
    const int64_t length = lengths.data<int64_t>()[place_in(lengths, i)];
    const int64_t size = by_byte ? std::ssize(text) : count_characters(text);
    require(position >= -size && position <= size, "position {} is outside '{}'", position, text);
    const int64_t first = position < 0 ? position + size : position;
    const int64_t count = length < 0 ? size - first : std::min(length, size - first);
    const std::size_t begin = by_byte ? first : skip_characters(text, 0, first);
    const std::size_t end = by_byte ? first + count : skip_characters(text, begin, count);
    set_string(out.data<string>()[i], text.substr(begin, end - begin));
  });
}

template <char kFrom, char kTo>
void change_case_kernel(KernelContext& c) {
  const bool is_unicode = !c.attr<string>("encoding").empty();
  map_strings(c, {20, 0.3}, [&](const string& given) {
    if (is_unicode && std::ranges::any_of(given, [](char byte) { return (byte & 0x80) != 0; })) {
      fail(Code::kUnimplemented, "suiro changes the case of ASCII alone, not of '{}'", given);
    }
    const auto changed = [](char byte) {
      return static_cast<char>(static_cast<std::uint8_t>(byte - kFrom) < 26 ? byte - kFrom + kTo
                                                                            : byte);
    };
    string text = given;
    char* at = text.data();
    char* const end = at + text.size();
    // The compiler vectorises a loop of fixed length.
    for (; end - at >= 16; at += 16) {
      for (int i = 0; i < 16; ++i) at[i] = changed(at[i]);
    }
    std::transform(at, end, at, changed);
    return text;
  });
}

}  // namespace

void register_string_ops(Registry& ops) {
  add_text_op(ops, "StringJoin(inputs: N*string; N: int, separator: string = '') -> output: string",
              join_kernel, join_shape)
      .exported("string_join");
  add_text_op(ops,
              "ReduceJoin(inputs: string, reduction_indices: int32; keep_dims: bool = false,"
              " separator: string = '') -> output: string",
              reduce_join_kernel, reduce_join_shape);
  add_text_op(
      ops,
      "StringNGrams(data: string, data_splits: Tsplits; separator: string, ngram_widths: list(int),"
      " left_pad: string, right_pad: string, pad_width: int, preserve_short_sequences: bool,"
      " Tsplits: index = int64) -> ngrams: string, ngrams_splits: Tsplits",
      ngrams_kernel, ngrams_shape);
  add_text_op(ops,
              "StringLength(input: string; unit: 'BYTE'|'UTF8_CHAR' = 'BYTE') -> output: int32",
              length_kernel);
  add_text_op(ops,
              "Substr(input: string, pos: T, len: T; T: index, unit: 'BYTE'|'UTF8_CHAR' = 'BYTE')"
              " -> output: string",
              substring_kernel, substring_shape);
  add_text_op(ops, "StringStrip(input: string) -> output: string", [](KernelContext& c) {
    map_strings(c, {25, 0.1}, [](const string& text) { return string(stripped(text)); });
  });
  add_text_op(ops, "StringLower(input: string; encoding: ''|'utf-8' = '') -> output: string",
              change_case_kernel<'A', 'a'>);
  add_text_op(ops, "StringUpper(input: string; encoding: ''|'utf-8' = '') -> output: string",
              change_case_kernel<'a', 'A'>);
}

}  // namespace suiro

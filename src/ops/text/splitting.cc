// Splitting strings into sparse rows of tokens.
#include <algorithm>
#include <array>
#include <numeric>

#include "core/text.h"
#include "ops/sparse/sparse_rows.h"
#include "ops/text/text_op.h"

namespace suiro {
namespace {

using std::int64_t;
using std::string;
using std::string_view;

void split_shape(ShapeContext& c) {
  with_rank(c.input(0), 1, "the input");
  with_rank(c.input(1), 0, "the delimiter");
  set_sparse_shapes(c, 2);
}

/// Makes the outputs a sparse matrix, with a row of what `split(text, add)` finds in each input.
template <class Split>
void set_tokens(KernelContext& c, const Split& split) {
  constexpr int64_t kBlockRows = 32;
  const int64_t rows = c.input(0).size();
  const auto* texts = c.input(0).data<string>();
  const int64_t blocks = (rows + kBlockRows - 1) / kBlockRows;
  const double nanos_each = kBlockRows * TextCost{10, 2}.of(c.input(0));
  std::vector<std::vector<string_view>> found(blocks);
  std::vector<int64_t> lengths(rows);
  for_each_text(blocks, nanos_each, [&](int64_t block) {
    std::vector<string_view> tokens;
    tokens.reserve(2 * kBlockRows);
    for (int64_t row = block * kBlockRows; row < std::min(rows, (block + 1) * kBlockRows); ++row) {
      const int64_t before = std::ssize(tokens);
      split(texts[row], [&](string_view token) { tokens.push_back(token); });
      lengths[row] = std::ssize(tokens) - before;
    }
    found[block] = std::move(tokens);
  });
  std::vector<int64_t> starts(blocks + 1);
  for (int64_t i = 0; i < blocks; ++i) starts[i + 1] = starts[i] + std::ssize(found[i]);
  Tensor values(DType::kString, {starts.back()});
  for_each_text(blocks, nanos_each, [&](int64_t block) {
    string* out = values.data<string>() + starts[block];
    for (const string_view token : found[block]) set_string(*out++, token);
  });
  set_sparse_rows(c, values, lengths);
}

void split_at_characters_kernel(KernelContext& c) {
  const string& delimiters = *c.input(1).data<string>();
  const bool skip_empty = c.attr<bool>("skip_empty");
  std::array<bool, 256> is_delimiter{};
  for (const std::uint8_t byte : delimiters) is_delimiter[byte] = true;
  set_tokens(c, [&](string_view text, const auto& add) {
    if (delimiters.empty()) {
      for (const char& byte : text) add({&byte, 1});
      return;
    }
    for (std::size_t start = 0, end = 0; !text.empty() && start <= text.size(); start = ++end) {
      while (end < text.size() && !is_delimiter[static_cast<std::uint8_t>(text[end])]) ++end;
      if (end > start || !skip_empty) add({text.data() + start, end - start});
    }
  });
}

void split_at_separator_kernel(KernelContext& c) {
  const string& separator = *c.input(1).data<string>();
  const auto limit = c.attr<int64_t>("maxsplit") > 0 ? c.attr<int64_t>("maxsplit") : -1;
  const auto find_end = [&](string_view text) -> std::size_t {
    if (separator.size() == 1) return text.find(separator[0]);
    if (!separator.empty()) return text.find(separator);
    return std::ranges::find_if(text, [](char byte) { return is_space(byte); }) - text.begin();
  };
  set_tokens(c, [&](string_view text, const auto& add) {
    for (int64_t count = 0;; ++count) {
      if (separator.empty()) {
        while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
        if (text.empty() && count != limit) return;
      }
      const std::size_t end = find_end(text);
      if (end == string::npos || count == limit) return add(text);
      add(text.substr(0, end));
      text.remove_prefix(end + separator.size());
    }
  });
}

}  // namespace

void register_string_splitting_ops(Registry& ops) {
  add_text_op(ops,
              "StringSplit(input: string, delimiter: string; skip_empty: bool = true)"
              " -> indices: int64, values: string, shape: int64",
              split_at_characters_kernel, split_shape);
  add_text_op(ops,
              "StringSplitV2(input: string, sep: string; maxsplit: int = -1)"
              " -> indices: int64, values: string, shape: int64",
              split_at_separator_kernel, split_shape);
}

}  // namespace suiro

// Regular expressions.
#include <re2/re2.h>

#include <algorithm>
#include <memory>

#include "ops/text/text_op.h"

namespace suiro {
namespace {

using std::string;
using std::string_view;

/// A setting that one version of an op has as an attr, and another as input `i`.
const string& setting(const KernelContext& c, int i, string_view name) {
  return c.num_inputs() > i ? *c.input(i).data<string>() : c.attr<string>(name);
}

/// Each thread keeps its own recent patterns, since threads that share one contend for its locks.
/// The result lasts until the thread's next call.
const RE2& compiled(const string& pattern) {
  constexpr std::size_t kMostKept = 32;
  thread_local std::vector<std::unique_ptr<const RE2>> recent;
  auto found =
      std::ranges::find_if(recent, [&](const auto& each) { return each->pattern() == pattern; });
  if (found == recent.end()) {
    auto fresh = std::make_unique<const RE2>(pattern, RE2::Quiet);
    require(fresh->ok(), "the pattern '{}' is invalid: {}", pattern, fresh->error());
    if (recent.size() == kMostKept) recent.pop_back();
    found = recent.insert(recent.end(), std::move(fresh));
  }
  std::rotate(recent.begin(), found, found + 1);
  return *recent.front();
}

void match_kernel(KernelContext& c) {
  const string& pattern = setting(c, 1, "pattern");
  map_strings<bool>(c, {60, 2},
                    [&](const string& text) { return RE2::FullMatch(text, compiled(pattern)); });
}

void replace_kernel(KernelContext& c) {
  const string& pattern = setting(c, 1, "pattern");
  const string& rewrite = setting(c, 2, "rewrite");
  const bool everywhere = c.attr<bool>("replace_global");
  map_strings(c, {150, 8}, [&](string text) {
    if (everywhere) {
      RE2::GlobalReplace(&text, compiled(pattern), rewrite);
    } else {
      RE2::Replace(&text, compiled(pattern), rewrite);
    }
    return text;
  });
}

}  // namespace

void register_pattern_ops(Registry& ops) {
  add_text_op(ops, "RegexFullMatch(input: string, pattern: string) -> output: bool", match_kernel);
  add_text_op(ops, "StaticRegexFullMatch(input: string; pattern: string) -> output: bool",
              match_kernel);
  add_text_op(
      ops,
      "RegexReplace(input: string, pattern: string, rewrite: string; replace_global: bool = true)"
      " -> output: string",
      replace_kernel);
  add_text_op(ops,
              "StaticRegexReplace(input: string; pattern: string, rewrite: string,"
              " replace_global: bool = true) -> output: string",
              replace_kernel);
}

}  // namespace suiro

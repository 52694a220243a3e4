// What reports share in writing for people and in JSON.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "suiro/profile.h"

namespace suiro::diagnose {

std::string joined(const std::vector<std::string>& items, std::string_view separator);

/// At most `width` bytes, ending in "..." if it was cut.
std::string shortened(std::string_view text, std::size_t width);

/// The first few names.
std::string describe_fetches(std::span<const Fetch> fetches);

/// "float32[2,3], int32[]"
std::string describe_results(const std::vector<TraceEvent::Result>& results);

/// The text of a line, without its indentation; empty if it cannot be read.
std::string source_text(const std::string& file, int line);

/// In quotes. Bytes that are not UTF-8 become question marks.
std::string json_string(std::string_view text);

}  // namespace suiro::diagnose

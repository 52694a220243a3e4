// What libFuzzer feeds. A parser may throw an Error or run out of memory; anything else is a fault.
#pragma once

#include <new>
#include <string>
#include <string_view>
#include <vector>

#include "formats/message_file.h"
#include "suiro/error.h"

namespace suiro::fuzz {

using Samples = std::vector<std::string>;

struct Parser {
  std::string_view name;
  /// Sound inputs to start from.
  Samples (*samples)();
  void (*parse)(std::string_view input);
  /// If the input is a protobuf message, the name of its type.
  std::string_view message_type;
};

Parser graph_parser();
Parser saved_model_parser();
Parser checkpoint_parser();
Parser records_parser();
Parser example_parser();
Parser image_parser();
Parser wav_parser();

/// A name in a folder that this process has to itself.
std::string scratch_path(std::string_view name);
/// Writes `bytes` to scratch_path(name), which it returns.
std::string scratch_file(std::string_view name, std::string_view bytes);

/// Runs `step`, which may refuse its input.
template <class Step>
void attempt(const Step& step) {
  try {
    step();
  } catch (const Error&) {
  } catch (const std::bad_alloc&) {
  }
}

}  // namespace suiro::fuzz

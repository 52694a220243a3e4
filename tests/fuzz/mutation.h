#pragma once

#include <cstddef>
#include <cstdint>

#include "formats/message_text.h"

/// libFuzzer's own change to some bytes. It gives their new size.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace suiro::fuzz {

/// Changes a few fields, at any depth. Changes to its bytes would seldom leave a message that
/// parses.
void mutate_message(google::protobuf::Message& message, unsigned seed);

}  // namespace suiro::fuzz

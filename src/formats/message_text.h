// The text form of protobuf messages.
//
// The generated classes are lite ones, which register nothing with the protobuf library: a process
// may hold several copies of the engine, and a second registration would abort it. What needs
// reflection works on dynamic messages, from a pool of our own.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace google::protobuf {
class Message;
}

namespace suiro::formats {

/// An empty message of the type with that name, such as "GraphDef".
std::unique_ptr<google::protobuf::Message> new_dynamic_message(std::string_view type);

/// What to do with a field that the text gives twice.
enum class Repeats : std::uint8_t { kRefuse, kTakeLast };

/// Sets `bytes` to the binary form of `text`. Gives the first fault, or nothing.
std::string text_to_bytes(std::string_view type, const std::string& text, std::string& bytes,
                          Repeats repeats = Repeats::kRefuse);
/// Throws kDataLoss unless `bytes` is such a message.
std::string bytes_to_text(std::string_view type, std::string_view bytes);

}  // namespace suiro::formats

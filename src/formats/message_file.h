// Protobuf messages as bytes, as text and in files. Binary messages are limited to 2 GiB, and both
// forms to 100 levels of nesting.
#pragma once

#include <string>
#include <string_view>

namespace google::protobuf {
class MessageLite;
}

namespace suiro::formats {

using Message = google::protobuf::MessageLite;

/// Throws kDataLoss unless `bytes` is such a message.
void parse_message(std::string_view bytes, Message& message);
/// Equal messages give equal bytes.
std::string message_bytes(const Message& message);
std::string message_text(const Message& message);

/// Reads a GraphDef, MetaGraphDef or SavedModel, binary or text whatever the file's name. Throws
/// kDataLoss, with the file and the cause, if it is damaged or something else.
void read_message(const std::string& path, Message& message);
/// Makes the file's folder if need be, and replaces the file in one step.
void write_message(const std::string& path, const Message& message, bool as_text);

/// The same for the bytes of a message whose type has the name `type`, such as "GraphDef".
std::string read_message_bytes(const std::string& path, std::string_view type);
void write_message_bytes(const std::string& path, std::string_view type, std::string_view bytes,
                         bool as_text);

}  // namespace suiro::formats

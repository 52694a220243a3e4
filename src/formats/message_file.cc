#include "formats/message_file.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/message.h>

#include <algorithm>
#include <limits>

#include "core/fail.h"
#include "formats/file.h"
#include "formats/message_text.h"
#include "formats/proto/meta_graph.pb.h"
#include "formats/text_file.h"

namespace suiro::formats {
namespace {

constexpr std::size_t kMaxBytes = std::numeric_limits<int>::max();
constexpr std::string_view kTableMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";

/// Without its package.
std::string type_of(const Message& message) {
  const std::string name(message.GetTypeName());
  return name.substr(name.rfind('.') + 1);
}

std::unique_ptr<Message> new_message(std::string_view type) {
  if (type == "GraphDef") return std::make_unique<proto::GraphDef>();
  if (type == "MetaGraphDef") return std::make_unique<proto::MetaGraphDef>();
  if (type == "SavedModel") return std::make_unique<proto::SavedModel>();
  return new_dynamic_message(type);
}

bool parse_binary(std::string_view bytes, Message& message) {
#if GOOGLE_PROTOBUF_VERSION < 4022000
  const google::protobuf::LogSilencer quiet;
#endif
  return bytes.size() <= kMaxBytes &&
         message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

/// The tags of a binary message's first fields are control characters.
bool is_text(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 1024);
  return std::none_of(start.begin(), start.end(),
                      [](unsigned char c) { return c < ' ' && (c < '\t' || c > '\r'); });
}

bool has_nodes(const proto::GraphDef& graph) {
  return graph.node_size() > 0 && !graph.node(0).name().empty() && !graph.node(0).op().empty() &&
         is_text(graph.node(0).op());
}

/// Protobuf takes many a message for another, so this asks whether the expected parts are there.
bool is_plausible(const Message& message) {
  const std::string type = type_of(message);
  if (type == "GraphDef") {
    const auto& graph = static_cast<const proto::GraphDef&>(message);
    return has_nodes(graph) || (graph.node_size() == 0 && graph.has_versions());
  }
  if (type == "MetaGraphDef") {
    return is_plausible(static_cast<const proto::MetaGraphDef&>(message).graph_def());
  }
  if (type != "SavedModel") return true;
  const auto& model = static_cast<const proto::SavedModel&>(message);
  return model.meta_graphs_size() > 0 && is_plausible(model.meta_graphs(0));
}

std::string parse_either(const std::string& bytes, Message& message) {
  if (is_text(bytes)) {
    std::string binary;
    std::string fault = text_to_bytes(type_of(message), bytes, binary);
    if (!fault.empty()) return fault;
    if (!parse_binary(binary, message)) return "it has a name that is not UTF-8, or nests too deep";
  } else if (!parse_binary(bytes, message)) {
    return "it is cut off or damaged";
  }
  return is_plausible(message) ? "" : "it holds no graph";
}

std::string_view other_kind(const std::string& bytes) {
  if (const std::string_view kind = guess_kind(bytes); !kind.empty()) return kind;
  if (bytes.ends_with(kTableMagic)) return "part of a checkpoint, which holds values but no graph";
  if (bytes.substr(0, 64).find("brain.Event:") != std::string::npos) return "an event file";
  if (bytes.size() > 8 && bytes.substr(4, 4) == "TFL3") return "a TensorFlow Lite model";
  constexpr std::pair<std::string_view, std::string_view> kKinds[] = {
      {"SavedModel", "a SavedModel; load its folder as one"},
      {"MetaGraphDef", "a MetaGraphDef; use import_meta_graph"},
      {"GraphDef", "a GraphDef; use import_graph_def"}};
  for (const auto& [type, kind] : kKinds) {
    if (parse_either(bytes, *new_message(type)).empty()) return kind;
  }
  return {};
}

void write_with_folder(const std::string& path, std::string_view contents) {
  if (const std::string folder = folder_of(path); !folder.empty()) make_folders(folder);
  write_file(path, contents);
}

}  // namespace

void parse_message(std::string_view bytes, Message& message) {
  if (parse_binary(bytes, message)) return;
  fail(Code::kDataLoss, "these {} bytes are not a {}", bytes.size(), type_of(message));
}

std::string message_bytes(const Message& message) {
  const std::size_t size = message.ByteSizeLong();
  if (size > kMaxBytes) {
    fail(Code::kBadValue,
         "the {} takes {} bytes, and the limit is 2 GiB; keep large values in variables",
         type_of(message), size);
  }
  std::string bytes(size, '\0');
  {
    google::protobuf::io::ArrayOutputStream array(bytes.data(), static_cast<int>(size));
    google::protobuf::io::CodedOutputStream out(&array);
    out.SetSerializationDeterministic(true);
    message.SerializeWithCachedSizes(&out);
  }
  return bytes;
}

std::string message_text(const Message& message) {
  return bytes_to_text(type_of(message), message_bytes(message));
}

void read_message(const std::string& path, Message& message) {
  const std::string type = type_of(message);
  if (is_folder(path)) fail(Code::kDataLoss, "'{}' is not a {}: it is a folder", path, type);
  if (File::to_read(path).size() > kMaxBytes) {
    fail(Code::kDataLoss, "'{}' is not a {}: it is over the limit of 2 GiB", path, type);
  }
  std::string bytes = read_file(path);
  if (is_text(bytes) || bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    bytes = normalized_text(bytes);
  }
  const std::string fault = parse_either(bytes, message);
  if (fault.empty()) return;
  const std::string_view kind = other_kind(bytes);
  fail(Code::kDataLoss, "'{}' is not a {}: {}", path, type,
       kind.empty() ? fault : "it is " + std::string(kind));
}

void write_message(const std::string& path, const Message& message, bool as_text) {
  write_with_folder(path, as_text ? message_text(message) : message_bytes(message));
}

std::string read_message_bytes(const std::string& path, std::string_view type) {
  const std::unique_ptr<Message> message = new_message(type);
  read_message(path, *message);
  return message_bytes(*message);
}

void write_message_bytes(const std::string& path, std::string_view type, std::string_view bytes,
                         bool as_text) {
  if (!as_text) return write_with_folder(path, bytes);
  write_with_folder(path, bytes_to_text(type, bytes));
}

}  // namespace suiro::formats

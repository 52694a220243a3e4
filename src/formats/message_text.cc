#include "formats/message_text.h"

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/empty.pb.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include "core/fail.h"
#include "formats/message_file.h"

namespace suiro::formats {
namespace {

namespace pb = google::protobuf;

constexpr int kMaxNesting = 100;

struct Schema {
  Schema() {
    static constexpr unsigned char kDescriptors[] = {
#include "formats/proto/descriptors.inc"
    };
    pb::FileDescriptorSet files;
    require(files.ParseFromArray(kDescriptors, sizeof kDescriptors), "the schema is damaged");
    for (const pb::FileDescriptorProto& file : files.file()) pool.BuildFile(file);
  }

  const pb::Descriptor* find(std::string_view type) const {
    return pool.FindMessageTypeByName("suiro.proto." + std::string(type));
  }

  pb::DescriptorPool pool;
  pb::DynamicMessageFactory factory;
};

/// It is never destroyed, since threads may use it while the process exits.
Schema& schema() {
  static auto* const instance = new Schema;
  return *instance;
}

/// Keeps the first fault, and knows TensorFlow's types by our names for them.
class TextReader final : pb::io::ErrorCollector, pb::TextFormat::Finder {
 public:
  /// The first fault, or empty.
  std::string parse(const std::string& text, pb::Message& message, Repeats repeats) && {
    pb::TextFormat::Parser parser;
    parser.RecordErrorsTo(this);
    parser.SetFinder(this);
    parser.SetRecursionLimit(kMaxNesting);
    parser.AllowUnknownField(true);
    const bool is_parsed = repeats == Repeats::kTakeLast ? parser.MergeFromString(text, &message)
                                                         : parser.ParseFromString(text, &message);
    return !is_parsed && fault_.empty() ? "it cannot be parsed" : fault_;
  }

 private:
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(int line, int column, absl::string_view cause) override {
    note(line, column, {cause.data(), cause.size()});
  }
  void RecordWarning(int line, int column, absl::string_view cause) override {
    note_unknown(line, column, {cause.data(), cause.size()});
  }
#else
  void AddError(int line, int column, const std::string& cause) override {
    note(line, column, cause);
  }
  void AddWarning(int line, int column, const std::string& cause) override {
    note_unknown(line, column, cause);
  }
#endif

  void note(int line, int column, std::string_view cause) {
    if (fault_.empty()) fault_ = fmt::format("line {}, column {}: {}", line + 1, column + 1, cause);
  }

  /// Only the fields that the schema leaves out on purpose may be unknown.
  void note_unknown(int line, int column, std::string_view cause) {
    for (const char* spared :
         {"\"object_graph_def\"", "\"debug_info\"", "\"type_spec\"", "\"google.protobuf.Empty\""}) {
      if (cause.find(spared) != std::string::npos) return;
    }
    note(line, column, cause);
  }

  const pb::Descriptor* FindAnyType(const pb::Message& /*message*/, const std::string& /*prefix*/,
                                    const std::string& name) const override {
    const pb::Descriptor* type = schema().find(name.substr(name.find('.') + 1));
    return type != nullptr ? type : pb::Empty::descriptor();
  }

  std::string fault_;
};

}  // namespace

std::unique_ptr<pb::Message> new_dynamic_message(std::string_view type) {
  const pb::Descriptor* descriptor = schema().find(type);
  if (descriptor == nullptr) fail(Code::kBadType, "a {} cannot be read or written here", type);
  return std::unique_ptr<pb::Message>(schema().factory.GetPrototype(descriptor)->New());
}

std::string text_to_bytes(std::string_view type, const std::string& text, std::string& bytes,
                          Repeats repeats) {
  const std::unique_ptr<pb::Message> message = new_dynamic_message(type);
  std::string fault = TextReader().parse(text, *message, repeats);
  if (fault.empty()) bytes = message_bytes(*message);
  return fault;
}

std::string bytes_to_text(std::string_view type, std::string_view bytes) {
  const std::unique_ptr<pb::Message> message = new_dynamic_message(type);
  parse_message(bytes, *message);
  pb::TextFormat::Printer printer;
  printer.SetHideUnknownFields(true);
  std::string text;
  require(printer.PrintToString(*message, &text), "the {} cannot be printed", type);
  return text;
}

}  // namespace suiro::formats

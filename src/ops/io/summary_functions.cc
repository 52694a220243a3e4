#include <cctype>

#include "core/fail.h"
#include "formats/proto/event.pb.h"
#include "suiro/scope.h"
#include "suiro/summary.h"

namespace suiro::summary {
namespace {

std::string cleaned(std::string_view name) {
  std::string text(name.substr(std::min(name.find_first_not_of('/'), name.size())));
  for (char& letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_allowed =
        std::isalnum(code) != 0 || letter == '-' || letter == '/' || letter == '.';
    if (code >= 0x80 || !is_allowed) letter = '_';
  }
  return text;
}

/// Adds a node whose inputs are its tag and then `values`.
Output add_summary(std::string_view type, const Name& name, std::string_view family,
                   std::vector<Input> values, Attrs attrs = {}) {
  const std::string group = family.empty() ? "" : cleaned(family) + "/";
  const OpScope scope({group + cleaned(name.text), name.where}, type, values);
  if (type == "AudioSummaryV2") values[1] = convert(values[1], float32, "sample_rate");
  const std::string scoped = scope.name().text;
  values.insert(values.begin(), group + scoped.substr(0, scoped.size() - 1));
  return create_op(type, values, std::move(attrs), scope.name()).output();
}

}  // namespace

Output scalar(const Name& name, const Input& value, std::string_view family) {
  return add_summary("ScalarSummary", name, family, {value});
}

Output histogram(const Name& name, const Input& values, std::string_view family) {
  return add_summary("HistogramSummary", name, family, {values});
}

Output image(const Name& name, const Input& images, int max_outputs, std::string_view family) {
  return add_summary("ImageSummary", name, family, {images}, {{"max_images", max_outputs}});
}

Output audio(const Name& name, const Input& sounds, const Input& sample_rate, int max_outputs,
             std::string_view family) {
  return add_summary("AudioSummaryV2", name, family, {sounds, sample_rate},
                     {{"max_outputs", max_outputs}});
}

Output text(const Name& name, const Input& strings) {
  if (strings.dtype() != DType::kString) {
    fail(Code::kBadValue, "the text summary '{}' needs strings, not {}", name.text,
         strings.dtype());
  }
  proto::SummaryMetadata metadata;
  metadata.mutable_plugin_data()->set_plugin_name("text");
  return tensor(name, strings, metadata.SerializeAsString());
}

Output tensor(const Name& name, const Input& value, const std::string& metadata,
              std::string_view family) {
  return add_summary("TensorSummaryV2", name, family, {value, metadata});
}

Output merge(const std::vector<Input>& summaries, const Name& name) {
  const Name clean(cleaned(name.text), name.where);
  const OpScope scope(clean, "Merge", summaries);
  return call("MergeSummary", {summaries}, {}, clean);
}

}  // namespace suiro::summary

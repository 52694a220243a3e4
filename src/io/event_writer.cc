#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <optional>

#include "core/fail.h"
#include "core/mutex.h"
#include "formats/file.h"
#include "formats/proto/event.pb.h"
#include "suiro/graph_def.h"
#include "suiro/records.h"
#include "suiro/summary.h"

namespace suiro::summary {
namespace {

proto::Event event_at(std::int64_t step) {
  proto::Event event;
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  event.set_wall_time(std::chrono::duration<double>(now).count());
  event.set_step(step);
  return event;
}

/// Creates an empty file with a name that TensorBoard looks for. Names have the time in seconds, so
/// the later of two writers in one second takes the next.
std::string claim_path(const std::string& folder, const std::string& suffix) {
  char host[256] = {};
  ::gethostname(host, sizeof host - 1);
  formats::make_folders(folder);
  require(suffix.find('\0') == std::string::npos, "the file name's suffix contains a NUL byte");
  for (auto time = static_cast<std::int64_t>(event_at(0).wall_time());; ++time) {
    std::string path = formats::join_path(
        folder, fmt::format("events.out.tfevents.{:010}.{}{}", time, &host[0], suffix));
    if (formats::File(
            ::open(formats::system_path(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666),
            path)) {
      return path;
    }
    if (errno != EEXIST) formats::fail_on_file("create", path);
  }
}

}  // namespace

struct FileWriter::State {
  /// Starts another file if the last was removed or could not be written.
  void open() {
    if (records && formats::is_file(path)) return;
    path = claim_path(folder, suffix);
    records.emplace(path);
    proto::Event first = event_at(0);
    first.set_file_version("brain.Event:2");
    write(first.SerializeAsString());
  }

  void write(std::string_view event) {
    try {
      records->write(event);
      records->flush();
    } catch (const Error&) {
      records.reset();
      throw;
    }
  }

  Mutex mutex;
  std::string folder;
  std::string suffix;
  std::string path;
  std::optional<RecordWriter> records;
};

FileWriter::FileWriter(const std::string& folder, std::string filename_suffix)
    : state_(std::make_unique<State>()) {
  // The program may change its folder later.
  std::error_code ignored;
  const bool is_url = folder.find("://") != std::string::npos;
  state_->folder =
      formats::join_path(is_url ? "" : std::filesystem::current_path(ignored).string(), folder);
  state_->suffix = std::move(filename_suffix);
  state_->open();
}
FileWriter::FileWriter(FileWriter&& other) noexcept = default;
FileWriter& FileWriter::operator=(FileWriter&& other) noexcept = default;
FileWriter::~FileWriter() = default;

void FileWriter::add_summary(const Tensor& summary, std::int64_t step) {
  add_summary(summary.item<std::string>(), step);
}

void FileWriter::add_summary(std::string_view summary, std::int64_t step) {
  proto::Event event = event_at(step);
  if (!event.mutable_summary()->ParseFromString(std::string(summary))) {
    fail(Code::kBadValue, "these {} bytes are not a serialized Summary", summary.size());
  }
  add_event(event.SerializeAsString());
}

void FileWriter::add_scalar(const std::string& tag, double value, std::int64_t step) {
  proto::Event event = event_at(step);
  proto::Summary::Value& entry = *event.mutable_summary()->add_value();
  entry.set_tag(tag);
  entry.set_simple_value(static_cast<float>(value));
  add_event(event.SerializeAsString());
}

void FileWriter::add_graph(const Graph& graph, std::int64_t step) {
  proto::Event event = event_at(step);
  event.set_graph_def(GraphDef(graph, true).to_bytes());
  add_event(event.SerializeAsString());
}

void FileWriter::add_event(std::string_view event) {
  if (!state_) fail(Code::kBadState, "this FileWriter was moved from");
  const std::lock_guard lock(state_->mutex);
  state_->open();
  state_->write(event);
}

}  // namespace suiro::summary

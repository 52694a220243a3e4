// The `checkpoint` file, which people edit and carry between machines.
#include <algorithm>
#include <filesystem>

#include "core/fail.h"
#include "formats/file.h"
#include "formats/message_file.h"
#include "formats/message_text.h"
#include "formats/proto/checkpoint.pb.h"
#include "formats/text_file.h"
#include "suiro/checkpoint.h"

namespace suiro::train {
namespace {

using formats::join_path;
using formats::replace_all;

constexpr std::uint64_t kLargestFile = std::uint64_t{64} << 20;

constexpr std::string_view kStateType = "RawCheckpointState";

/// Gives the fault, or nothing.
std::string parse(const std::string& text, proto::RawCheckpointState& state) {
  std::string bytes;
  // A line that was added at the end overrides an earlier one.
  std::string fault = formats::text_to_bytes(kStateType, text, bytes, formats::Repeats::kTakeLast);
  if (!fault.empty()) return fault;
  formats::parse_message(bytes, state);
  const std::string& path = state.model_checkpoint_path();
  const bool has_control =
      std::any_of(path.begin(), path.end(), [](unsigned char c) { return c < ' '; });
  return has_control ? "its path has a control character" : "";
}

proto::RawCheckpointState read_state(const std::string& path) {
  constexpr std::string_view kKind = "a list of checkpoints";
  const formats::File file = formats::File::to_read(path);
  if (file.size() > kLargestFile) formats::fail_wrong_kind(file, kKind, "it has over 64 MiB");
  const std::string bytes = file.read_at(0, file.size());
  std::string text = formats::normalized_text(bytes);
  proto::RawCheckpointState state;
  const std::string fault = parse(text, state);
  if (fault.empty()) return state;

  // What word processors and input methods make of quotes, spaces and colons.
  constexpr std::pair<std::string_view, std::string_view> kLookAlikes[] = {
      {"\u201c", "\""}, {"\u201d", "\""}, {"\u00a0", " "}, {"\u3000", " "}, {"\uff1a", ":"}};
  for (const auto& [typed, meant] : kLookAlikes) text = replace_all(text, typed, meant);
  if (parse(text, state).empty()) return state;
  // A Windows path that was pasted in has single backslashes.
  if (parse(replace_all(replace_all(text, "\\\\", "\\"), "\\", "\\\\"), state).empty())
    return state;
  if (bytes.starts_with("model_")) fail(Code::kDataLoss, "'{}' is damaged: {}", path, fault);
  formats::fail_wrong_kind(file, kKind, fault);
}

/// Where the checkpoint that a file in `folder` calls `written` is now.
std::string locate(const std::string& folder, const std::string& written) {
  const std::string as_written = join_path(folder, written);
  if (!written.starts_with('/') && checkpoint_exists(as_written)) return as_written;
  const std::string path = replace_all(written, "\\", "/");
  for (std::size_t start = 0; start < path.size(); ++start) {
    if (path[start] == '/' || (start > 0 && path[start - 1] != '/')) continue;
    const std::string here = join_path(folder, path.substr(start));
    if (!checkpoint_exists(here)) continue;
    const bool is_unmoved =
        formats::base_name(here) == formats::base_name(as_written) &&
        formats::is_same_folder(formats::folder_of(here), formats::folder_of(as_written));
    return is_unmoved ? as_written : here;
  }
  return as_written;
}

std::string relative_to(const std::string& folder, const std::string& path) {
  std::error_code ignored;
  const auto full = [&](const std::string& part) {
    return std::filesystem::absolute(formats::system_path(part), ignored).lexically_normal();
  };
  // A prefix may end in a slash or a dot, so only its folder is treated as a path.
  const std::string between = full(join_path(formats::folder_of(path), "."))
                                  .lexically_relative(full(join_path(folder, ".")))
                                  .string();
  const std::string_view name = formats::base_name(path);
  return between != "." ? join_path(between, name) : name.empty() ? "./" : std::string(name);
}

}  // namespace

std::optional<CheckpointState> get_checkpoint_state(const std::string& folder,
                                                    std::string_view file_name) {
  const std::string path = join_path(folder, file_name);
  if (!formats::is_file(path)) return std::nullopt;
  const proto::RawCheckpointState stored = read_state(path);
  if (stored.model_checkpoint_path().empty()) {
    fail(Code::kBadValue,
         "'{}' names no checkpoint; it needs a line such as model_checkpoint_path: \"model-100\"",
         path);
  }
  const auto without_scheme = [](const std::string& written) -> std::string {
    return written.starts_with("file:///") ? formats::system_path(written) : written;
  };
  const std::string latest = without_scheme(stored.model_checkpoint_path());
  CheckpointState state{locate(folder, latest)};
  // The latest's neighbours have moved with it, even those that the copy lacks: a Saver that takes
  // them on must not remove the original's.
  const std::string written_folder = formats::folder_of(latest);
  for (const std::string& listed : stored.all_model_checkpoint_paths()) {
    const std::string written = without_scheme(listed);
    const bool is_neighbour =
        written.starts_with('/') && formats::folder_of(written) == written_folder;
    state.all.push_back(
        is_neighbour ? join_path(formats::folder_of(state.latest), formats::base_name(written))
                     : locate(folder, written));
  }
  const auto& timestamps = stored.all_model_checkpoint_timestamps();
  state.timestamps.assign(timestamps.begin(), timestamps.end());
  state.last_preserved_timestamp = stored.last_preserved_timestamp();
  return state;
}

void update_checkpoint_state(const std::string& folder, CheckpointState state,
                             std::string_view file_name, bool relative_paths) {
  const std::string path = join_path(folder, file_name);
  if (path == state.latest) {
    fail(Code::kBadState, "'{}' cannot be both a checkpoint and the list of them", path);
  }
  if (state.all.empty() || state.all.back() != state.latest) state.all.push_back(state.latest);
  if (!state.timestamps.empty() && state.timestamps.size() != state.all.size()) {
    fail(Code::kBadValue, "there are {} timestamps for {} checkpoints", state.timestamps.size(),
         state.all.size());
  }
  const auto written = [&](const std::string& prefix) {
    const bool stays = !relative_paths && (prefix.starts_with('/') || folder.starts_with('/'));
    return stays ? prefix : relative_to(folder, prefix);
  };
  proto::RawCheckpointState stored;
  stored.set_model_checkpoint_path(written(state.latest));
  for (const std::string& prefix : state.all)
    stored.add_all_model_checkpoint_paths(written(prefix));
  for (const double time : state.timestamps) stored.add_all_model_checkpoint_timestamps(time);
  stored.set_last_preserved_timestamp(state.last_preserved_timestamp);
  formats::write_file(path, formats::message_text(stored));
}

std::optional<std::string> latest_checkpoint(const std::string& folder,
                                             std::string_view file_name) {
  const std::optional<CheckpointState> state = get_checkpoint_state(folder, file_name);
  if (!state || !checkpoint_exists(state->latest)) return std::nullopt;
  return state->latest;
}

}  // namespace suiro::train

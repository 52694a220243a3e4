// Telling what a path holds.
#include <algorithm>

#include "core/fail.h"
#include "formats/file.h"
#include "formats/message_file.h"
#include "formats/stored_checkpoint.h"
#include "suiro/checkpoint.h"
#include "suiro/view.h"

namespace suiro {
namespace {

using formats::is_file;
using formats::join_path;

constexpr std::string_view kAnyShard = "-????\?-of-?????";

/// `path` less its ending, if that is `pattern` with a digit for each '?'; otherwise empty.
std::string without_ending(const std::string& path, std::string_view pattern) {
  if (path.size() <= pattern.size()) return {};
  const bool matches =
      std::equal(pattern.rbegin(), pattern.rend(), path.rbegin(),
                 [](char p, char c) { return p == '?' ? c >= '0' && c <= '9' : p == c; });
  return matches ? path.substr(0, path.size() - pattern.size()) : std::string();
}

/// The name by which the checkpoint `prefix` is opened, or empty if there is none.
std::string checkpoint_at(const std::string& prefix) {
  for (const std::string& name : {prefix, prefix + std::string(kAnyShard)}) {
    if (train::checkpoint_exists(name)) return name;
  }
  return {};
}

std::optional<ModelFiles> at_prefix(const std::string& prefix) {
  const std::string checkpoint = checkpoint_at(prefix);
  const std::string meta = prefix.substr(0, prefix.rfind("-????\?-of-")) + ".meta";
  if (is_file(meta)) return ModelFiles{FileKind::kMetaGraph, meta, checkpoint};
  if (checkpoint.empty()) return std::nullopt;
  return ModelFiles{FileKind::kCheckpoint, checkpoint};
}

bool is_table(const formats::File& file) {
  constexpr std::string_view kMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";
  return file.size() >= kMagic.size() &&
         file.read_at(file.size() - kMagic.size(), kMagic.size()) == kMagic;
}

/// A record's length has a checksum, so no other file passes for one.
std::optional<ModelFiles> as_records(const std::string& path) {
  for (const Compression compression :
       {Compression::kNone, Compression::kGzip, Compression::kZlib}) {
    try {
      const std::optional<std::string> first = RecordReader(path, compression).next();
      if (!first) continue;
      const bool is_event = first->substr(0, 64).find("brain.Event:") != std::string::npos;
      return ModelFiles{is_event ? FileKind::kEvents : FileKind::kRecords, path, {}, compression};
    } catch (const Error& error) {
      if (error.code() != Code::kDataLoss) throw;
    }
  }
  return std::nullopt;
}

ModelFiles as_message(const std::string& path) {
  std::vector<std::pair<std::string_view, ModelFiles>> kinds = {
      {"GraphDef", {FileKind::kGraphDef, path}},
      {"MetaGraphDef", {FileKind::kMetaGraph, path}},
      {"SavedModel", {FileKind::kSavedModel, path}}};
  if (const std::string prefix = without_ending(path, ".meta"); !prefix.empty()) {
    kinds[1].second.checkpoint = checkpoint_at(prefix);
  }
  kinds[2].second.checkpoint =
      checkpoint_at(join_path(formats::folder_of(path), "variables/variables"));
  // The kind that the name suggests goes first, and its fault is the one to report.
  if (path.ends_with(".meta")) std::swap(kinds[0], kinds[1]);
  if (formats::base_name(path).starts_with("saved_model.")) std::swap(kinds[0], kinds[2]);
  std::string fault;
  for (const auto& [type, files] : kinds) {
    try {
      formats::read_message_bytes(path, type);
      return files;
    } catch (const Error& error) {
      if (error.code() != Code::kDataLoss) throw;
      if (fault.empty()) fault = error.what();
    }
  }
  throw Error(Code::kDataLoss, fault);
}

std::optional<ModelFiles> listed_checkpoint(const std::string& folder) {
  const std::optional<train::CheckpointState> state = train::get_checkpoint_state(folder);
  return state ? at_prefix(state->latest) : std::nullopt;
}

ModelFiles in_file(const std::string& path) {
  const formats::File file = formats::File::to_read(path);
  for (const std::string_view ending : {".index", ".data-????\?-of-?????"}) {
    const std::string prefix = without_ending(path, ending);
    if (prefix.empty()) continue;
    if (is_file(formats::index_path(prefix))) return at_prefix(prefix).value();
    fail(Code::kNotFound, "{}", formats::describe_absence(prefix));
  }
  if (is_table(file)) {
    const std::string stem = without_ending(path, kAnyShard);
    return at_prefix(stem.empty() ? path : stem).value_or(ModelFiles{FileKind::kCheckpoint, path});
  }
  if (formats::base_name(path) == "checkpoint") {
    if (const auto listed = listed_checkpoint(formats::folder_of(path))) return *listed;
    fail(Code::kNotFound, "'{}' lists a checkpoint that is not there", path);
  }
  if (const auto records = as_records(path)) return *records;
  if (!formats::guess_kind(file.read_at(0, std::min<std::uint64_t>(file.size(), 64))).empty()) {
    formats::fail_wrong_kind(file, "a model", "");
  }
  return as_message(path);
}

std::string saved_model_in(const std::string& folder) {
  for (const char* name : {"saved_model.pb", "saved_model.pbtxt"}) {
    if (is_file(join_path(folder, name))) return join_path(folder, name);
  }
  return {};
}

/// The names in `folder` that may be models, with one name for all the files of a checkpoint.
std::vector<std::string> candidates_in(const std::string& folder) {
  std::vector<std::string> models;
  std::vector<std::string> logs;
  for (const std::string& name : formats::list_folder(folder)) {
    std::string prefix = without_ending(name, ".index");
    if (prefix.empty()) prefix = without_ending(name, ".meta");
    if (!prefix.empty()) {
      if (std::ranges::find(models, prefix) == models.end()) models.push_back(prefix);
    } else if (name.ends_with(".pb") || name.ends_with(".pbtxt") ||
               !saved_model_in(join_path(folder, name)).empty()) {
      models.push_back(name);
    } else if (name.find("tfevents") != std::string::npos ||
               name.find(".tfrecord") != std::string::npos) {
      logs.push_back(name);
    }
  }
  return models.empty() ? logs : models;
}

ModelFiles in_folder(const std::string& folder) {
  if (const std::string file = saved_model_in(folder); !file.empty()) return in_file(file);
  if (const auto listed = listed_checkpoint(folder)) return *listed;
  const std::vector<std::string> names = candidates_in(folder);
  if (names.size() == 1) return find_model(join_path(folder, names[0]));
  if (names.empty()) {
    fail(Code::kNotFound, "the folder '{}' holds no SavedModel, checkpoint, graph or event file",
         folder);
  }
  constexpr std::size_t kMostListed = 10;
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), kMostListed); ++i) {
    list += "\n  " + join_path(folder, names[i]);
  }
  fail(Code::kNotFound, "the folder '{}' holds {} models; name one:{}{}", folder, names.size(),
       list, names.size() > kMostListed ? "\n  ..." : "");
}

}  // namespace

ModelFiles find_model(const std::string& path) {
  if (is_file(path)) return in_file(path);
  if (formats::is_folder(path) && !is_file(formats::index_path(path))) return in_folder(path);
  if (const auto files = at_prefix(path)) return *files;
  fail(Code::kNotFound, "'{}' is no file or folder, and {}", path, formats::describe_absence(path));
}

}  // namespace suiro

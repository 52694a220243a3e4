#include "formats/stored_checkpoint.h"

#include <algorithm>
#include <set>

#include "core/fail.h"
#include "formats/file.h"
#include "formats/proto/tensor.pb.h"
#include "formats/tensor_proto.h"

namespace suiro::formats {
namespace {

/// Finding the closest key compares with every key, so it is done for only so many.
constexpr std::size_t kMostSuggestions = 500;

/// A name's pairs of neighbouring letters, sorted.
std::vector<int> letter_pairs(std::string_view name) {
  std::vector<int> pairs;
  int last = 0;
  for (const unsigned char letter : name)
    pairs.push_back(std::exchange(last, letter) << 8 | letter);
  pairs.push_back(last << 8);
  std::sort(pairs.begin(), pairs.end());
  return pairs;
}

double likeness(const std::vector<int>& a, const std::vector<int>& b) {
  int shared = 0;
  for (std::size_t i = 0, k = 0; i < a.size() && k < b.size();) {
    const int order = a[i] - b[k];
    shared += static_cast<int>(order == 0);
    i += static_cast<int>(order <= 0);
    k += static_cast<int>(order >= 0);
  }
  return 2.0 * shared / static_cast<double>(a.size() + b.size());
}

/// The prefix of which `path` is the index, a data file or the MetaGraph; otherwise empty.
std::string prefix_of_part(const std::string& path) {
  for (const std::string_view suffix : {".index", ".meta", ".data-"}) {
    const std::size_t at = path.rfind(suffix);
    if (at == std::string::npos || path.find('/', at) != std::string::npos) continue;
    if (is_file(index_path(path.substr(0, at)))) return path.substr(0, at);
  }
  return {};
}

std::vector<std::string> v1_files(const std::string& pattern) {
  if (is_file(pattern)) return {pattern};
  // Only the last part is a pattern: a folder's name may have brackets.
  std::string escaped;
  for (const char letter : pattern.substr(0, pattern.size() - base_name(pattern).size())) {
    if (std::string_view("[]*?\\").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  if (base_name(pattern).find_first_of("*?") == std::string_view::npos) return {};
  std::vector<std::string> paths = matching_files(escaped.append(base_name(pattern)));
  std::erase_if(paths, [](const std::string& path) { return !is_file(path); });
  return paths;
}

}  // namespace

std::vector<std::string> checkpoint_files(const std::string& prefix) {
  if (!is_file(index_path(prefix))) return v1_files(prefix);
  std::vector<std::string> paths = {index_path(prefix)};
  const std::string start = fmt::format("{}.data-", base_name(prefix));
  for (const std::string& name : list_folder(folder_of(prefix))) {
    if (name.starts_with(start) && name.size() == data_path(base_name(prefix), 0, 1).size()) {
      paths.push_back(join_path(folder_of(prefix), name));
    }
  }
  return paths;
}

void sync_checkpoint(const std::string& prefix, std::string_view meta_graph_suffix) {
  for (const std::string& path : checkpoint_files(prefix)) File::to_read(path).sync();
  const std::string stem = prefix.substr(0, prefix.rfind("-????\?-of-"));
  const auto meta_graph = File::to_read_if_present(fmt::format("{}.{}", stem, meta_graph_suffix));
  if (meta_graph) meta_graph->sync();
  sync_folder(folder_of(prefix));
}

std::string describe_absence(const std::string& prefix) {
  std::string message = fmt::format("there is no checkpoint '{}'", prefix);
  const bool is_a_folder = is_folder(prefix);
  const std::string folder = is_a_folder ? prefix : folder_of(prefix);
  if (is_a_folder) message += "; that is a folder, so give latest_checkpoint(folder) instead";
  if (!folder.empty() && !is_folder(folder)) return message + ": its folder does not exist";
  if (is_file(data_path(prefix, 0, 1))) return message + ": its .index file is missing";
  int shown = 0;
  for (const std::string& name : list_folder(folder)) {
    if (!name.ends_with(".index") || shown++ >= 10) continue;
    message += fmt::format("{} '{}'", shown == 1 ? "; the folder has" : ",",
                           name.substr(0, name.rfind('.')));
  }
  return shown > 10 ? message + ", ..." : message;
}

std::unique_ptr<StoredCheckpoint> StoredCheckpoint::open(const std::string& prefix) {
  if (is_file(index_path(prefix))) return open_bundle(prefix);
  const std::vector<std::string> paths = v1_files(prefix);
  if (paths.empty()) fail(Code::kNotFound, "{}", describe_absence(prefix));
  if (const std::string meant = prefix_of_part(paths.front()); !meant.empty()) {
    fail(Code::kDataLoss, "'{}' is only one file of a checkpoint; give the prefix '{}'",
         paths.front(), meant);
  }
  return open_v1(prefix, paths);
}

StoredCheckpoint::Entry& StoredCheckpoint::declare(const std::string& key, int type_number,
                                                   const proto::TensorShapeProto& shape) {
  require(shape.dim_size() <= kMaxRank, "'{}' has {} axes", key, shape.dim_size());
  Entry wanted{type_number};
  std::int64_t size = 1;
  for (const auto& dim : shape.dim()) {
    const bool overflows =
        __builtin_mul_overflow(size, std::max<std::int64_t>(dim.size(), 1), &size);
    require(dim.size() >= 0 && !overflows, "'{}' has an impossible size, {}", key, dim.size());
    wanted.shape.push_back(dim.size());
  }
  Entry& entry = entries_.try_emplace(key, wanted).first->second;
  require(entry.shape == wanted.shape && entry.type_number == type_number,
          "the parts of '{}' disagree on its type or shape", key);
  return entry;
}

const StoredCheckpoint::Entry& StoredCheckpoint::at(std::string_view key) const {
  const auto found = entries_.find(key);
  if (found == entries_.end()) fail_missing(std::vector<TensorRequest>{{std::string(key)}});
  return found->second;
}

DType StoredCheckpoint::dtype(std::string_view key) const {
  const int number = at(key).type_number;
  const DType dtype = number > 0 && number < 100 ? static_cast<DType>(number) : DType::kInvalid;
  if (dtype == DType::kInvalid || size_of(dtype) == 0 || dtype == DType::kResource) {
    fail(Code::kUnimplemented, "'{}' in the checkpoint '{}' has type {}, which suiro lacks", key,
         prefix_,
         proto::DataType_IsValid(number) ? proto::DataType_Name(number) : std::to_string(number));
  }
  return dtype;
}

void StoredCheckpoint::fail_missing(std::span<const TensorRequest> requests) const {
  std::set<std::string_view> wanted;
  std::set<std::string_view> missing;
  for (const TensorRequest& request : requests) {
    (entries_.contains(request.key) ? wanted : missing).insert(request.key);
  }
  // A variable that was renamed is among the keys that nothing asks for.
  std::vector<std::pair<const Entries::value_type*, std::vector<int>>> candidates;
  for (const auto& entry : entries_) {
    if (wanted.size() == entries_.size() || !wanted.contains(entry.first)) {
      candidates.emplace_back(&entry, letter_pairs(entry.first));
    }
  }
  std::string message =
      missing.size() == 1
          ? fmt::format("Key {} not found in checkpoint '{}':", *missing.begin(), prefix_)
          : fmt::format("{} keys not found in checkpoint '{}':", missing.size(), prefix_);
  std::size_t suggestions = 0;
  for (const std::string_view key : missing) {
    message += fmt::format("\n  {}", key);
    if (suggestions++ >= kMostSuggestions) continue;
    const std::vector<int> pairs = letter_pairs(key);
    std::vector<std::pair<double, std::size_t>> ranked;
    for (const auto& candidate : candidates) {
      ranked.emplace_back(-likeness(pairs, candidate.second), ranked.size());
    }
    const auto shown = std::min<std::ptrdiff_t>(std::ssize(ranked), 2);
    std::partial_sort(ranked.begin(), ranked.begin() + shown, ranked.end());
    for (int i = 0; i < shown && ranked[i].first <= 0.9 * ranked[0].first; ++i) {
      const auto& entry = *candidates[ranked[i].second].first;
      message +=
          fmt::format("{}{} {}", i == 0 ? "  closest: " : ", ", entry.first, entry.second.shape);
    }
  }
  message += fmt::format(
      "\nIt has {} keys, which list_variables shows. A Saver's var_list can "
      "leave variables out, or give them other keys.",
      entries_.size());
  if (entries_.contains("_CHECKPOINTABLE_OBJECT_GRAPH")) {
    message += " This checkpoint is object-based: its keys are not the variables' names.";
  }
  throw Error(Code::kNotFound, message);
}

void StoredCheckpoint::check(std::span<const TensorRequest> requests) const {
  std::string faults;
  for (const TensorRequest& request : requests) {
    if (!entries_.contains(request.key)) fail_missing(requests);
    const Shape& shape = at(request.key).shape;
    if (dtype(request.key) != request.dtype) {
      faults +=
          fmt::format("\n  {} is {} there, not {}", request.key, dtype(request.key), request.dtype);
    } else if (request.slice && request.slice->full_shape() != shape) {
      faults += fmt::format("\n  {} has shape {} there, not {}", request.key, shape,
                            request.slice->full_shape());
    }
  }
  require(faults.empty(), "the checkpoint '{}' does not match the graph:{}", prefix_, faults);
}

Slice StoredCheckpoint::region_of(const TensorRequest& request) const {
  return request.slice ? *request.slice : Slice(at(request.key).shape);
}

Shape StoredCheckpoint::shape_of(const TensorRequest& request) const {
  return request.slice ? request.slice->shape() : at(request.key).shape;
}

std::vector<const StoredCheckpoint::Piece*> StoredCheckpoint::pieces_for(
    const TensorRequest& request) const {
  const Slice region = region_of(request);
  std::vector<const Piece*> pieces;
  std::int64_t covered = 0;
  for (const Piece& piece : at(request.key).pieces) {
    if (region.overlap(piece.slice) == 0) continue;
    for (const Piece* other : pieces) {
      if (other->slice.overlap(piece.slice) == 0) continue;
      fail(Code::kDataLoss, "the checkpoint '{}' is corrupt: parts of '{}' overlap", prefix_,
           request.key);
    }
    check_size(request.key, piece, request.dtype);
    covered += region.overlap(piece.slice);
    pieces.push_back(&piece);
  }
  if (covered != region.shape().size()) {
    fail(Code::kNotFound, "the checkpoint '{}' has only {} of the {} wanted elements of '{}'",
         prefix_, covered, region.shape().size(), request.key);
  }
  return pieces;
}

Tensor StoredCheckpoint::read(const TensorRequest& request) const {
  pieces_for(request);
  Tensor out(request.dtype, shape_of(request));
  read_into(request, out);
  return out;
}

void StoredCheckpoint::read_into(const TensorRequest& request, Tensor& out) const {
  const Slice region = region_of(request);
  Tensor whole = out.reshaped(region.shape());
  for (const Piece* piece : pieces_for(request)) {
    const bool is_exact = piece->slice.covers_same_as(region);
    Tensor part = is_exact ? whole : Tensor(request.dtype, piece->slice.shape());
    read_piece(request.key, *piece, request.dtype, &part);
    if (!is_exact) Slice::copy_overlap(part, piece->slice, whole, region);
  }
}

void StoredCheckpoint::verify(const TensorRequest& request) const {
  for (const Piece* piece : pieces_for(request)) {
    read_piece(request.key, *piece, request.dtype, nullptr);
  }
}

void check_tensors_to_save(std::span<const TensorToSave> tensors) {
  std::map<std::string_view, std::vector<const TensorToSave*>> by_key;
  for (const TensorToSave& tensor : tensors) {
    require(!tensor.key.empty() && tensor.key.front() != '\0', "a tensor to save has no name");
    require(tensor.value && tensor.value.dtype() != DType::kResource,
            "'{}' is not a value that can be saved", tensor.key);
    if (tensor.slice) {
      require(tensor.slice->shape() == tensor.value.shape(),
              "'{}' has shape {}, but its slice has shape {}", tensor.key, tensor.value.shape(),
              tensor.slice->shape());
    }
    for (const TensorToSave* other : by_key[tensor.key]) {
      require(tensor.slice && other->slice && tensor.value.dtype() == other->value.dtype() &&
                  tensor.slice->full_shape() == other->slice->full_shape() &&
                  tensor.slice->overlap(*other->slice) == 0,
              "'{}' is given twice, and not as separate slices of one tensor", tensor.key);
    }
    by_key[tensor.key].push_back(&tensor);
  }
}

}  // namespace suiro::formats

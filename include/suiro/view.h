// Looking at models: telling what a file holds, and drawing graphs. docs/tools.md has examples.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "suiro/graph.h"
#include "suiro/records.h"
#include "suiro/session.h"

#pragma GCC visibility push(default)

namespace suiro {

enum class FileKind : std::uint8_t {
  kGraphDef,
  kMetaGraph,
  kSavedModel,
  kCheckpoint,
  kEvents,
  kRecords,
};

struct ModelFiles {
  FileKind kind = FileKind::kGraphDef;
  /// The file of that kind. For kCheckpoint, the prefix.
  std::string path;
  /// The prefix of the checkpoint that goes with a MetaGraph or a SavedModel, or empty.
  std::string checkpoint = {};
  /// For kEvents and kRecords.
  Compression compression = Compression::kNone;
};

/// Tells what `path` is by its contents. It may be a file, a checkpoint's prefix or any of its
/// files, or a folder that holds one model. A checkpoint with a ".meta" file is a kMetaGraph.
/// Throws kNotFound or kDataLoss, with the cause.
ModelFiles find_model(const std::string& path);

struct DrawOptions {
  /// If there are any, only what a run of them would compute is drawn.
  std::vector<Fetch> fetches = {};
  /// Tensors that such a run is given. They are drawn as inputs.
  std::vector<Output> feeds = {};
  /// Names to show for inputs and fetches in place of their own, such as a signature's.
  std::vector<std::pair<std::string, Output>> names = {};
  /// Scopes to open. One that ends in '*' keeps the names that start so from being joined.
  std::vector<std::string> expand = {};
  /// Scopes are folded to leave about this many boxes at most.
  int boxes = 48;
  /// Draws every node and edge, and folds nothing.
  bool all = false;
};

/// A picture of `graph` in Graphviz's DOT language.
std::string to_dot(const Graph& graph, const DrawOptions& options = {});

/// Lays `dot` out as "svg", "png" or "pdf" with Graphviz's `dot` program. Throws kUnavailable if
/// that is not on the PATH.
std::string render_dot(std::string_view dot, std::string_view format);

/// Writes a picture of `graph`, in the format that `path` ends in: .svg, .png, .pdf or .dot.
void draw(const Graph& graph, const std::string& path, const DrawOptions& options = {});

}  // namespace suiro

#pragma GCC visibility pop

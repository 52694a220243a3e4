// Summaries of a graph's values, and the event files from which TensorBoard shows them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "suiro/build.h"

#pragma GCC visibility push(default)

namespace suiro::summary {

// Each gives a string for FileWriter::add_summary. Its tag is `name` under the current name scope,
// with underscores for letters that a name cannot have. TensorBoard groups the tags of a `family`.

Output scalar(const Name& name, const Input& value, std::string_view family = {});
/// Running it fails if a value is not finite.
Output histogram(const Name& name, const Input& values, std::string_view family = {});
/// `images` is [batch, height, width, channels]. Reals are stretched to each image's own range.
Output image(const Name& name, const Input& images, int max_outputs = 3,
             std::string_view family = {});
/// `sounds` is [batch, frames] or [batch, frames, channels], from -1 to 1.
Output audio(const Name& name, const Input& sounds, const Input& sample_rate, int max_outputs = 3,
             std::string_view family = {});
/// Strings, shown as Markdown.
Output text(const Name& name, const Input& strings);
/// Any tensor. `metadata` is a serialized SummaryMetadata, which names the plugin that shows it.
Output tensor(const Name& name, const Input& value, const std::string& metadata = {},
              std::string_view family = {});

Output merge(const std::vector<Input>& summaries, const Name& name = {});

/// Writes an event file. Each event reaches the file before the call that adds it returns, so there
/// is nothing to flush. Threads may share a writer.
class FileWriter {
 public:
  /// Makes `folder` if it is missing, and a new file in it.
  explicit FileWriter(const std::string& folder, std::string filename_suffix = {});
  FileWriter(FileWriter&& other) noexcept;
  FileWriter& operator=(FileWriter&& other) noexcept;
  ~FileWriter();

  /// The value of a summary.
  void add_summary(const Tensor& summary, std::int64_t step = 0);
  /// A serialized Summary.
  void add_summary(std::string_view summary, std::int64_t step = 0);
  /// A number from outside the graph.
  void add_scalar(const std::string& tag, double value, std::int64_t step = 0);
  /// The nodes that `graph` has now, with their shapes.
  void add_graph(const Graph& graph = default_graph(), std::int64_t step = 0);
  /// A serialized Event.
  void add_event(std::string_view event);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace suiro::summary

#pragma GCC visibility pop

// Saving a Session's variables to checkpoints, and restoring them.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "suiro/checkpoint.h"
#include "suiro/session.h"
#include "suiro/variable.h"

#pragma GCC visibility push(default)

namespace suiro::train {

/// One of the tensors that stand for a state in a checkpoint.
struct SavedTensor {
  std::string key;
  Output value;
  /// As a Saveable's.
  std::string slice = {};
};

/// A variable or another state, and its key in a checkpoint.
struct Saveable {
  /// The key is the variable's name.
  Saveable(const Variable& variable) : key(variable.name()), variable(variable) {}
  Saveable(std::string key, Input variable, std::string slice = {})
      : key(std::move(key)), variable(std::move(variable)), slice(std::move(slice)) {}
  /// A state of any other kind. `restore` adds the op that sets it, given the stored `tensors`.
  Saveable(std::string key, std::vector<SavedTensor> tensors,
           std::function<Operation(const std::vector<Output>&)> restore)
      : key(std::move(key)), tensors(std::move(tensors)), restore(std::move(restore)) {}

  std::string key;
  /// A Variable, its ref output or handle, or a mutable table's handle.
  Input variable;
  /// Where it lies in a larger tensor: "4 2 0,2:-" is rows 0 and 1 of a [4,2]. Empty for all of it.
  std::string slice;
  std::vector<SavedTensor> tensors;
  std::function<Operation(const std::vector<Output>&)> restore;
};

struct SaverOptions {
  /// How many of the checkpoints that this Saver wrote remain on disk; 0 keeps all.
  int max_to_keep = 5;
  /// One checkpoint from each such period is never removed.
  double keep_checkpoint_every_n_hours = 10000;
  /// Keeps absolute paths out of the `checkpoint` file.
  bool save_relative_paths = false;
  /// Writes the global step with eight digits.
  bool pad_step_number = false;
  /// Restores a tensor to a variable of another shape but the same size.
  bool reshape = false;
  /// Adds the nodes that TensorFlow needs to save from several devices. There is still one shard.
  bool sharded = false;
  /// 2, or 1 for the single file of TensorFlow before 0.12.
  int version = 2;
  /// The path that the nodes use when none is fed.
  std::string filename = "model";
};

/// The nodes that save and restore.
struct SaverNodes {
  /// Takes the prefix.
  Output filename;
  /// Saves, and gives the prefix.
  Output save;
  Operation restore;
};

/// Copies share their list of checkpoints. Threads may share a Saver.
class Saver {
 public:
  /// For all the variables that the default graph has now, and its imported mutable tables.
  explicit Saver(const SaverOptions& options = {}, const Name& name = {});
  /// For these alone: `Saver({w, b})`, `Saver({{"weights", w}})`, or a vector of either kind.
  explicit Saver(std::initializer_list<Saveable> variables, const SaverOptions& options = {},
                 const Name& name = {})
      : Saver(add_nodes(variables, options, name), options) {}
  template <std::convertible_to<Saveable> T>
  explicit Saver(const std::vector<T>& variables, const SaverOptions& options = {},
                 const Name& name = {})
      : Saver(add_nodes({variables.begin(), variables.end()}, options, name), options) {}
  /// Uses nodes that exist, such as those of an imported graph.
  explicit Saver(const SaverNodes& nodes, const SaverOptions& options = {});

  const SaverNodes& nodes() const { return nodes_; }
  const SaverOptions& options() const { return options_; }

  /// write(), then record().
  std::string save(Session& session, const std::string& path,
                   std::optional<std::int64_t> global_step = {}) const;
  /// Writes the checkpoint "<path>-<global_step>" and gives its prefix. Whatever interrupts it, the
  /// prefix names the old checkpoint or the new one.
  std::string write(Session& session, const std::string& path,
                    std::optional<std::int64_t> global_step = {}) const;
  /// Lists `prefix` as the latest in its folder, then removes the checkpoints beyond max_to_keep.
  void record(const std::string& prefix, std::string_view state_file = "checkpoint",
              std::string_view meta_graph_suffix = "meta") const;

  /// Sets the variables, which need not be initialised. If it throws, none has changed. A
  /// checkpoint that has the variables may lack tables: those stay as they are, and it gives their
  /// names.
  std::vector<std::string> restore(Session& session, const std::string& prefix) const;

  /// The checkpoints that may yet be removed, oldest first, each with its time in seconds since
  /// 1970.
  using Checkpoints = std::vector<std::pair<std::string, double>>;
  Checkpoints last_checkpoints() const;
  void set_last_checkpoints(Checkpoints checkpoints) const;
  /// Takes on those of `prefixes` that exist, such as an earlier run's.
  void recover_last_checkpoints(const std::vector<std::string>& prefixes) const;

 private:
  struct History;

  static SaverNodes add_nodes(std::vector<Saveable> saveables, const SaverOptions& options,
                              const Name& name);

  SaverNodes nodes_;
  SaverOptions options_;
  std::shared_ptr<History> history_;
};

/// Makes each variable's initializer read its key from the checkpoint.
void init_from_checkpoint(const std::string& prefix, const std::vector<Saveable>& variables);

}  // namespace suiro::train

#pragma GCC visibility pop

#include "suiro/saver.h"

#include <algorithm>
#include <chrono>
#include <map>

#include "core/fail.h"
#include "core/mutex.h"
#include "formats/file.h"
#include "formats/stored_checkpoint.h"
#include "suiro/scope.h"
#include "train/restore.h"
#include "train/saved_tables.h"
#include "train/variable_source.h"

namespace suiro::train {
namespace {

constexpr double kSecondsPerHour = 3600;

double now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// The ref output or handle of what is to be saved.
Output reference_of(const Saveable& saveable) {
  const Input& variable = saveable.variable;
  const Output reference = variable.kind() == Input::Kind::kSource
                               ? variable.tensor_source()->reference()
                           : variable.kind() == Input::Kind::kOutput ? variable.output()
                                                                     : Output();
  if (!reference || !(reference.is_ref() || reference.op().type() == "VarHandleOp")) {
    fail(Code::kBadType, "'{}' is not a variable, so a Saver cannot restore it", saveable.key);
  }
  return reference;
}

DType held_dtype(Output reference) {
  return reference.is_ref() ? reference.dtype() : reference.op().attrs().get<DType>("dtype");
}

Shape held_shape(Output reference) {
  return reference.is_ref() ? reference.shape() : reference.op().attrs().get<Shape>("shape");
}

Output value_of(const Saveable& saveable) {
  const Output reference = reference_of(saveable);
  if (reference.is_ref()) return reference;
  const Variable variable = detail::variable_in(saveable.variable);
  if (variable && variable.state().snapshot) return variable.state().snapshot;
  return call("ReadVariableOp", {reference}, {{"dtype", held_dtype(reference)}});
}

/// The keys or the slices of all that is saved.
template <class Text>
Tensor column(const std::vector<Saveable>& saveables, const Text& text_of) {
  std::vector<std::string> texts;
  texts.reserve(saveables.size());
  for (const Saveable& saveable : saveables) {
    if (!saveable.restore) texts.push_back(text_of(saveable));
    for (const SavedTensor& tensor : saveable.tensors) texts.push_back(text_of(tensor));
  }
  return Tensor::of(texts);
}

Tensor key_column(const std::vector<Saveable>& saveables) {
  return column(saveables, [](const auto& saved) { return saved.key; });
}

Tensor slice_column(const std::vector<Saveable>& saveables) {
  return column(saveables, [](const auto& saved) { return saved.slice; });
}

Operation add_read(const Input& filename, const std::vector<Saveable>& saveables,
                   const Name& name = {}) {
  std::vector<DType> dtypes;
  dtypes.reserve(saveables.size());
  for (const Saveable& saveable : saveables) {
    if (!saveable.restore) dtypes.push_back(held_dtype(reference_of(saveable)));
    for (const SavedTensor& tensor : saveable.tensors) dtypes.push_back(tensor.value.dtype());
  }
  return create_op("RestoreV2", {filename, key_column(saveables), slice_column(saveables)},
                   {{"dtypes", dtypes}}, name);
}

Operation add_assignment(Output reference, Output value, bool reshape) {
  const Shape shape = held_shape(reference);
  if (reshape) {
    const char* query = reference.is_ref() ? "Shape" : "VariableShape";
    value = call("Reshape", {value, shape.is_known() ? Input(shape) : call(query, {reference})});
  }
  if (!reference.is_ref()) return create_op("AssignVariableOp", {reference, identity(value)});
  return create_op("Assign", {reference, value},
                   {{"validate_shape", !reshape && shape.is_known()}});
}

/// `value`, once `operations` have run.
Output after(const std::vector<Operation>& operations, Output value, const Name& name) {
  const ControlDependencies dependencies(operations);
  return identity(value, name);
}

Output add_save(Output filename, const std::vector<Saveable>& saveables, int version) {
  std::vector<Output> values;
  values.reserve(saveables.size());
  for (const Saveable& saveable : saveables) {
    if (!saveable.restore) values.push_back(value_of(saveable));
    for (const SavedTensor& tensor : saveable.tensors) values.push_back(tensor.value);
  }
  const Operation save =
      create_op(version == 1 ? "SaveSlices" : "SaveV2",
                {filename, key_column(saveables), slice_column(saveables), values}, {},
                version == 1 ? "save" : "");
  return after({save}, filename, "control_dependency");
}

Output add_sharded_save(Output filename, const std::vector<Saveable>& saveables, int version) {
  Output base = filename;
  if (version == 2) {
    const auto stamp = std::chrono::system_clock::now().time_since_epoch().count();
    base = call("StringJoin", {{filename, fmt::format("_temp_{:x}/part", stamp)}});
  }
  const Output count = constant(1, int32, {}, "num_shards");
  const Output part = call("ShardedFilename", {base, 0, count});
  const Output saved = add_save(part, saveables, version);
  const ControlDependencies dependencies({saved.op()});
  if (version == 1) return call("ShardedFilespec", {filename, count});
  return after({create_op("MergeV2Checkpoints", {std::vector{part}, filename})}, filename, {});
}

void check_distinct(const std::vector<Saveable>& sorted) {
  if (sorted.empty()) fail(Code::kBadValue, "No variables to save");
  std::map<int, std::string_view> keys;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const Saveable& saveable = sorted[i];
    if (i > 0 && saveable.key == sorted[i - 1].key &&
        (saveable.slice.empty() || sorted[i - 1].slice.empty())) {
      fail(Code::kBadValue, "At least two variables have the same name: {}", saveable.key);
    }
    if (saveable.restore) {
      if (saveable.tensors.empty()) fail(Code::kBadValue, "'{}' saves no tensor", saveable.key);
      continue;
    }
    const auto [place, is_new] = keys.emplace(reference_of(saveable).op().id(), saveable.key);
    if (!is_new) {
      fail(Code::kBadValue, "one variable cannot be restored from both '{}' and '{}'",
           place->second, saveable.key);
    }
  }
}

}  // namespace

SaverNodes Saver::add_nodes(std::vector<Saveable> saveables, const SaverOptions& options,
                            const Name& name) {
  if (options.version != 1 && options.version != 2) {
    fail(Code::kBadValue, "a checkpoint's version is 1 or 2, not {}", options.version);
  }
  expand_tables(saveables);
  std::stable_sort(saveables.begin(), saveables.end(),
                   [](const Saveable& a, const Saveable& b) { return a.key < b.key; });
  check_distinct(saveables);
  const Saveable& first = saveables.front();
  const OpScope scope(name, "save", {first.restore ? first.tensors[0].value : reference_of(first)});
  const Attrs scalar = {{"shape", Shape{}}};
  const Output usual = call("PlaceholderWithDefault", {options.filename}, scalar, "filename");
  SaverNodes nodes{call("PlaceholderWithDefault", {usual}, scalar, "Const")};
  nodes.save =
      (options.sharded ? add_sharded_save : add_save)(nodes.filename, saveables, options.version);
  const Operation read = add_read(nodes.filename, saveables);
  std::vector<Operation> writes;
  writes.reserve(saveables.size());
  int next = 0;
  for (const Saveable& saveable : saveables) {
    std::vector<Output> restored(saveable.restore ? saveable.tensors.size() : 1);
    for (Output& value : restored) value = read.output(next++);
    writes.push_back(saveable.restore
                         ? saveable.restore(restored)
                         : add_assignment(reference_of(saveable), restored[0], options.reshape));
  }
  if (options.sharded) writes = {group(writes, "restore_shard")};
  nodes.restore = group(writes, "restore_all");
  return nodes;
}

void check_graph(const Session& session, Operation op) {
  if (session.graph() == op.graph()) return;
  fail(Code::kBadValue,
       "this Saver was made for another graph than the session's; make it "
       "after the variables, in their graph");
}

struct Saver::History {
  Mutex mutex;
  Checkpoints checkpoints;
  /// A checkpoint made after this time is kept for good.
  double next_preserved = 0;
};

Saver::Saver(const SaverOptions& options, const Name& name)
    : Saver(global_saveables(default_graph()), options, name) {}

Saver::Saver(const SaverNodes& nodes, const SaverOptions& options)
    : nodes_(nodes), options_(options), history_(std::make_shared<History>()) {
  history_->next_preserved = now() + options.keep_checkpoint_every_n_hours * kSecondsPerHour;
}

std::string Saver::save(Session& session, const std::string& path,
                        std::optional<std::int64_t> global_step) const {
  std::string prefix = write(session, path, global_step);
  record(prefix);
  return prefix;
}

std::string Saver::write(Session& session, const std::string& path,
                         std::optional<std::int64_t> global_step) const {
  check_graph(session, nodes_.save.op());
  const std::string prefix =
      global_step ? fmt::format("{}-{:0{}}", path, *global_step, options_.pad_step_number ? 8 : 1)
                  : path;
  return session.run(nodes_.save, {{nodes_.filename, Tensor::scalar(prefix)}}).item<std::string>();
}

void Saver::record(const std::string& prefix, std::string_view state_file,
                   std::string_view meta_graph_suffix) const {
  const std::lock_guard lock(history_->mutex);
  // Another spelling of the same path must not count as an older checkpoint, to be removed.
  const auto is_this_one = [&](const auto& earlier) {
    return formats::base_name(earlier.first) == formats::base_name(prefix) &&
           formats::is_same_folder(formats::folder_of(earlier.first), formats::folder_of(prefix));
  };
  Checkpoints kept = history_->checkpoints;
  std::erase_if(kept, is_this_one);
  if (options_.max_to_keep > 0) kept.emplace_back(prefix, now());
  std::optional<Checkpoints::value_type> oldest;
  if (options_.max_to_keep > 0 && std::ssize(kept) > options_.max_to_keep) {
    oldest = kept.front();
    kept.erase(kept.begin());
    // Not even a power cut may take the new checkpoint once an old one is gone.
    formats::sync_checkpoint(prefix, meta_graph_suffix);
  }
  CheckpointState state{prefix};
  for (const auto& checkpoint : kept) state.all.push_back(checkpoint.first);
  update_checkpoint_state(formats::folder_of(prefix), state, state_file,
                          options_.save_relative_paths);
  history_->checkpoints = std::move(kept);
  if (!oldest) return;
  const double period = options_.keep_checkpoint_every_n_hours * kSecondsPerHour;
  if (oldest->second > history_->next_preserved) {
    history_->next_preserved += period;
  } else {
    formats::sync_folder(formats::folder_of(prefix));
    remove_checkpoint(oldest->first, meta_graph_suffix);
  }
}

std::vector<std::string> Saver::restore(Session& session, const std::string& prefix) const {
  check_graph(session, nodes_.restore);
  if (!checkpoint_exists(prefix)) fail(Code::kBadValue, "{}", formats::describe_absence(prefix));
  return restore_all_or_nothing(session, nodes_, prefix);
}

Saver::Checkpoints Saver::last_checkpoints() const {
  const std::lock_guard lock(history_->mutex);
  return history_->checkpoints;
}

void Saver::set_last_checkpoints(Checkpoints checkpoints) const {
  const std::lock_guard lock(history_->mutex);
  history_->checkpoints = std::move(checkpoints);
}

void Saver::recover_last_checkpoints(const std::vector<std::string>& prefixes) const {
  Checkpoints found;
  for (const std::string& prefix : prefixes) {
    const std::vector<std::string> files = formats::checkpoint_files(prefix);
    if (!files.empty())
      found.emplace_back(prefix, formats::modification_time(files[0]).value_or(0));
  }
  set_last_checkpoints(std::move(found));
}

void init_from_checkpoint(const std::string& prefix, const std::vector<Saveable>& variables) {
  const auto checkpoint = formats::StoredCheckpoint::open(prefix);
  std::vector<formats::TensorRequest> requests;
  for (const Saveable& saveable : variables) {
    if (!detail::variable_in(saveable.variable)) {
      fail(Code::kBadType, "what '{}' is to initialise is not a Variable", saveable.key);
    }
    requests.push_back(
        {saveable.key, formats::Slice::parse(saveable.slice), held_dtype(reference_of(saveable))});
  }
  try {
    checkpoint->check(requests);
    for (std::size_t i = 0; i < requests.size(); ++i) {
      const Output reference = reference_of(variables[i]);
      require(held_shape(reference).is_compatible_with(checkpoint->shape_of(requests[i])),
              "'{}' has shape {} in the checkpoint '{}', but the variable '{}' has shape {}",
              requests[i].key, checkpoint->shape_of(requests[i]), prefix, reference.op().name(),
              held_shape(reference));
    }
  } catch (const Error& error) {
    throw Error(Code::kBadValue, error.what());
  }
  for (const Saveable& saveable : variables) {
    const Output reference = reference_of(saveable);
    const GraphScope graph(reference.graph());
    const InitScope outside;
    const Output value = add_read(prefix, {saveable}, "checkpoint_initializer").output();
    value.set_shape(held_shape(reference));
    // Every copy of the Variable is to see the change.
    auto& state =
        const_cast<detail::VariableSource&>(detail::variable_in(saveable.variable).state());
    state.initializer = add_assignment(reference, value, false);
    state.initial_value = value;
  }
}

}  // namespace suiro::train

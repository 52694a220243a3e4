// Checkpoints and the Saver.

#include "formats/file.h"
#include "formats/stored_checkpoint.h"
#include "gil.h"
#include "paths.h"
#include "suiro/saver.h"
#include "train/saved_tables.h"

namespace suiro::python {
namespace {

using train::CheckpointReader;
using train::Saver;

std::vector<Path> as_paths(const std::vector<std::string>& paths) {
  return {paths.begin(), paths.end()};
}

std::vector<std::string> to_paths(nb::handle values) {
  std::vector<std::string> paths;
  for (const nb::handle value : values) paths.push_back(to_path(value));
  return paths;
}

/// From a SaveableObject, whose `restore` gives one op. It must not outlive the call.
train::Saveable to_saveable_object(std::string key, nb::handle object) {
  std::vector<train::SavedTensor> tensors;
  for (const nb::handle spec : object.attr("specs")) {
    tensors.push_back({to_path(spec.attr("name")), to_output(spec.attr("tensor")),
                       to_path(spec.attr("slice_spec"))});
  }
  return {std::move(key), std::move(tensors), [object](const std::vector<Output>& restored) {
            return nb::cast<Operation>(object.attr("restore")(restored, nb::none()));
          }};
}

/// From tuples of a key, a variable or a table's handle or a SaveableObject, and a slice.
std::vector<train::Saveable> to_saveables(nb::handle values) {
  std::vector<train::Saveable> saveables;
  for (const nb::handle value : values) {
    if (nb::hasattr(value[1], "specs")) {
      saveables.push_back(to_saveable_object(to_path(value[0]), value[1]));
    } else {
      saveables.emplace_back(to_path(value[0]), to_input(value[1]), to_path(value[2]));
    }
  }
  return saveables;
}

void bind_saver(nb::module_& module) {
  nb::class_<train::SaverOptions>(module, "SaverOptions")
      .def(nb::init<int, double, bool, bool, bool, bool, int, Path>());
  nb::class_<Saver>(module, "Saver")
      .def_static("create",
                  [](nb::handle saveables, const train::SaverOptions& options, const Name& name) {
                    return Saver(to_saveables(saveables), options, name);
                  })
      .def_static(
          "existing",
          [](Output filename, Output save, Operation restore, const train::SaverOptions& options) {
            return Saver(train::SaverNodes{filename, save, restore}, options);
          })
      .def("nodes",
           [](const Saver& self) {
             return nb::make_tuple(self.nodes().filename, self.nodes().save, self.nodes().restore);
           })
      .def(
          "write",
          [](const Saver& self, Session& session, const Path& path,
             std::optional<std::int64_t> step) {
            const WithoutGil released;
            return Path(self.write(session, path, step));
          },
          "session"_a, "path"_a, "step"_a.none())
      .def("record",
           [](const Saver& self, const Path& prefix, const Path& state_file, const Path& suffix) {
             const WithoutGil released;
             self.record(prefix, state_file, suffix);
           })
      .def("restore",
           [](const Saver& self, Session& session, const Path& prefix) {
             const WithoutGil released;
             return self.restore(session, prefix);
           })
      .def("last_checkpoints",
           [](const Saver& self) {
             nb::list list;
             for (const auto& [prefix, time] : self.last_checkpoints()) {
               list.append(nb::make_tuple(Path(prefix), time));
             }
             return list;
           })
      .def("set_last_checkpoints",
           [](const Saver& self, nb::handle pairs) {
             Saver::Checkpoints checkpoints;
             for (const nb::handle pair : pairs) {
               checkpoints.emplace_back(to_path(pair[0]), nb::cast<double>(pair[1]));
             }
             self.set_last_checkpoints(std::move(checkpoints));
           })
      .def("recover_last_checkpoints", [](const Saver& self, nb::handle prefixes) {
        self.recover_last_checkpoints(to_paths(prefixes));
      });
  module.def("table_key", [](Operation table) { return Path(train::table_key(table)); });
  module.def("init_from_checkpoint", [](const Path& prefix, nb::handle saveables) {
    train::init_from_checkpoint(prefix, to_saveables(saveables));
  });
}

void bind_state(nb::module_& module) {
  module.def("get_checkpoint_state", [](const Path& folder, const Path& file_name) -> nb::object {
    const auto state = train::get_checkpoint_state(folder, file_name);
    if (!state) return nb::none();
    return nb::make_tuple(Path(state->latest), to_python(as_paths(state->all)), state->timestamps,
                          state->last_preserved_timestamp);
  });
  module.def("update_checkpoint_state", [](const Path& folder, const Path& latest, nb::handle all,
                                           const std::vector<double>& timestamps, double preserved,
                                           const Path& file_name, bool relative_paths) {
    train::update_checkpoint_state(folder, {latest, to_paths(all), timestamps, preserved},
                                   file_name, relative_paths);
  });
  module.def("checkpoint_files", [](const Path& prefix) {
    return to_python(as_paths(formats::checkpoint_files(prefix)));
  });
  module.def("sync_checkpoint", [](const Path& prefix) {
    const WithoutGil released;
    formats::sync_checkpoint(prefix, "meta");
  });
  module.def("sync_folder", [](const Path& folder) {
    const WithoutGil released;
    formats::sync_folder(folder);
  });
  module.def("checkpoint_exists",
             [](const Path& prefix) { return train::checkpoint_exists(prefix); });
  module.def("remove_checkpoint", [](const Path& prefix, const Path& suffix) {
    train::remove_checkpoint(prefix, suffix);
  });
}

}  // namespace

void bind_checkpoints(nb::module_& module) {
  nb::class_<CheckpointReader>(module, "CheckpointReader")
      .def(nb::init<const Path&>())
      .def("keys", [](const CheckpointReader& self) { return to_python(as_paths(self.keys())); })
      .def("contains",
           [](const CheckpointReader& self, const Path& key) { return self.contains(key); })
      .def("dtype", [](const CheckpointReader& self, const Path& key) { return self.dtype(key); })
      .def("shape", [](const CheckpointReader& self, const Path& key) { return self.shape(key); })
      .def("read", [](const CheckpointReader& self, const Path& key) {
        Tensor value;
        {
          const WithoutGil released;
          value = self.read(key);
        }
        return to_result(std::move(value));
      });
  bind_saver(module);
  bind_state(module);
}

}  // namespace suiro::python

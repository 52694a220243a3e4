// Record files, and what they hold: examples and summaries.
#include "suiro/records.h"

#include <cerrno>

#include "bridge.h"
#include "formats/file.h"
#include "paths.h"
#include "suiro/parsing.h"
#include "suiro/summary.h"

namespace suiro::python {
namespace {

/// From a dict of tuples of Feature's fields.
Features to_features(const nb::dict& specs) {
  Features features;
  for (const auto [key, spec] : specs) {
    features[std::string(to_text(key))] = {to_dtype(spec[0]), to_shape(spec[1]),
                                           static_cast<Feature::Kind>(nb::cast<int>(spec[2])),
                                           to_input(spec[3]), nb::cast<bool>(spec[4])};
  }
  return features;
}

/// A dict of tuples of ParsedFeature's fields, with the keys of `specs`.
nb::dict to_dict(const ParsedFeatures& parsed, const nb::dict& specs) {
  nb::dict result;
  for (const auto [key, spec] : specs) {
    const ParsedFeature& feature = parsed.at(std::string(to_text(key)));
    result[key] =
        nb::make_tuple(feature.values, feature.indices, feature.dense_shape, feature.lengths);
  }
  return result;
}

void bind_parsing(nb::module_& module) {
  module.def("parse_example",
             [](const Input& serialized, bool is_batch, const nb::dict& specs, const Name& name) {
               const auto parse = is_batch ? parse_example : parse_single_example;
               return to_dict(parse(serialized, to_features(specs), name), specs);
             });
  module.def(
      "parse_sequence_example", [](const Input& serialized, bool is_batch, const nb::dict& context,
                                   const nb::dict& lists, const Name& name) {
        const auto parse = is_batch ? parse_sequence_example : parse_single_sequence_example;
        const ParsedSequences parsed =
            parse(serialized, to_features(context), to_features(lists), name);
        return nb::make_tuple(to_dict(parsed.context, context), to_dict(parsed.lists, lists));
      });
}

void bind_summaries(nb::module_& module) {
  using summary::FileWriter;
  module.def("scalar_summary", &summary::scalar);
  module.def("histogram_summary", &summary::histogram);
  module.def("image_summary", &summary::image);
  module.def("audio_summary", &summary::audio);
  module.def("text_summary", &summary::text);
  module.def("tensor_summary", [](const Name& name, const Input& value, const nb::bytes& metadata,
                                  std::string_view family) {
    return summary::tensor(name, value, std::string(to_text(metadata)), family);
  });
  module.def("merge_summaries", &summary::merge);
  nb::class_<FileWriter>(module, "FileWriter")
      .def(nb::init<const Path&, const Path&>())
      .def("add_summary", [](FileWriter& self, nb::handle summary,
                             std::int64_t step) { self.add_summary(to_text(summary), step); })
      .def("add_graph", &FileWriter::add_graph)
      .def("add_event", [](FileWriter& self, nb::handle event) { self.add_event(to_text(event)); });
}

}  // namespace

void bind_records(nb::module_& module) {
  nb::class_<RecordReader>(module, "RecordReader")
      .def_static("open",
                  [](const Path& path, int compression) {
                    return RecordReader(path, static_cast<Compression>(compression));
                  })
      .def("next", [](RecordReader& self) -> nb::object {
        const std::optional<std::string> record = self.next();
        if (!record) return nb::none();
        return nb::bytes(record->data(), record->size());
      });
  nb::class_<RecordWriter>(module, "RecordWriter")
      .def_static("open",
                  [](const Path& path, int compression, int level) {
                    return RecordWriter(path, static_cast<Compression>(compression), level);
                  })
      .def("write", [](RecordWriter& self, nb::handle record) { self.write(to_text(record)); })
      .def("flush", &RecordWriter::flush)
      .def("close", &RecordWriter::close);
  module.def("matching_files", [](const Path& pattern) {
    const std::vector<std::string> paths = formats::glob_files(pattern);
    return to_python(std::vector<Path>(paths.begin(), paths.end()));
  });
  module.def("local_path", [](const Path& path) { return Path(formats::system_path(path)); });
  module.def("fail_on_file", [](int error, std::string_view action, const Path& path) {
    errno = error;
    formats::fail_on_file(action, path);
  });
  bind_parsing(module);
  bind_summaries(module);
}

}  // namespace suiro::python

// The datasets that start a pipeline.
#include <array>

#include "core/fail.h"
#include "core/shape_math.h"
#include "datasets/building.h"
#include "datasets/seeds.h"
#include "suiro/array.h"
#include "suiro/debug.h"
#include "suiro/math.h"
#include "suiro/scope.h"

namespace suiro::datasets {
namespace {

Outputs element_of(const std::vector<Input>& tensors, const Name& name) {
  if (tensors.empty()) fail(Code::kBadValue, "an element needs at least one tensor");
  Outputs element;
  for (const Input& tensor : tensors) {
    element.push_back(
        convert(tensor, {}, {fmt::format("component_{}", element.size()), name.where}));
  }
  return element;
}

struct Listing {
  Dataset names;
  Output count;
};

Listing listing_of(const Input& patterns, const Name& name) {
  const OpScope scope(name, "list_files", {patterns});
  const CountedAs counted(15 + constants_for({patterns}), default_graph());
  const Output wanted = convert(patterns, DType::kString);
  const Output names = call("MatchingFiles", {wanted});
  const Output count = size(names, int64);
  const ControlDependencies checked({assert_that(count > 0, {"no file matches", wanted})});
  return {from_tensor_slices({identity(names)}), count};
}

const char* text_of(Compression compression) {
  constexpr std::array kNames = {"", "ZLIB", "GZIP"};
  return kNames.at(static_cast<int>(compression));
}

}  // namespace

Dataset from_tensors(const std::vector<Input>& tensors, const Name& name) {
  const Outputs element = element_of(tensors, name);
  return {call("TensorDataset", {element}, {}, name), components_of(element)};
}

Dataset from_tensor_slices(const std::vector<Input>& tensors, const Name& name) {
  const Outputs element = element_of(tensors, name);
  const Components rows = rows_of(components_of(element), "from_tensor_slices");
  std::int64_t count = kUnknown;
  for (const Output tensor : element) {
    if (!dims_compatible(count, tensor.shape().dim(0))) {
      fail(Code::kBadValue, "all components must have as many rows, but they are {}",
           describe(components_of(element)));
    }
    count = known_dim(count, tensor.shape().dim(0));
  }
  return {call("TensorSliceDataset", {element}, {}, name), rows};
}

Dataset range(const Input& start, const Input& stop, const Input& step, const Name& name) {
  return {call("RangeDataset", {stop ? start : Input(0), stop ? stop : start, step}, {}, name),
          {{int64, {}}}};
}

Dataset zip(const std::vector<Dataset>& datasets, const Name& name) {
  Outputs handles;
  Components all;
  for (const Dataset& dataset : datasets) {
    handles.push_back(dataset.handle());
    all.insert(all.end(), dataset.components().begin(), dataset.components().end());
  }
  return {call("ZipDataset", {handles}, {}, name), all};
}

Dataset list_files(const Input& patterns, const Name& name) {
  return listing_of(patterns, name).names;
}

Dataset shuffled_files(const Input& patterns, const Input& seed) {
  const Listing listing = listing_of(patterns, {});
  const Output buffer_size = [&] {
    const CountedAs counted(7, listing.count.graph());
    return call("Maximum", {listing.count, 1});
  }();
  return listing.names.shuffle(buffer_size, {.seed = seed});
}

Dataset filenames_in(const Input& names) {
  return from_tensor_slices({reshape(convert(names, DType::kString), std::vector{-1})});
}

Dataset read_files(std::string_view type, const Dataset& filenames,
                   const std::vector<Input>& settings, const Input& parallel_reads,
                   const Name& name) {
  const Components& given = filenames.components();
  if (given.size() != 1 || given[0].dtype != DType::kString) {
    fail(Code::kBadType, "a dataset of file names must hold one string, not {}", describe(given));
  }
  const auto read = [&](const Outputs& filename) {
    std::vector<Input> inputs = settings;
    inputs.insert(inputs.begin(), filename[0]);
    return Dataset(create_op(type, inputs, {}, name).output(), {{DType::kString, {}}});
  };
  if (!parallel_reads) return filenames.flat_map(read, name.where);
  const CountedAs counted(2 + constants_for({parallel_reads}), filenames.handle().graph());
  return filenames.interleave(read, parallel_reads, {.parallel_calls = parallel_reads}, name.where);
}

Dataset tfrecords(const Input& filenames, const FileOptions& options, const Name& name) {
  return tfrecords(filenames_in(filenames), options, name);
}

Dataset tfrecords(const Dataset& filenames, const FileOptions& options, const Name& name) {
  return read_files("TFRecordDataset", filenames, {text_of(options.compression)},
                    options.parallel_reads, name);
}

Dataset text_lines(const Input& filenames, const FileOptions& options, const Name& name) {
  return text_lines(filenames_in(filenames), options, name);
}

Dataset text_lines(const Dataset& filenames, const FileOptions& options, const Name& name) {
  return read_files("TextLineDataset", filenames, {text_of(options.compression)},
                    options.parallel_reads, name);
}

Dataset fixed_length_records(const Input& filenames, const RecordLayout& layout,
                             const FileOptions& options, const Name& name) {
  return fixed_length_records(filenames_in(filenames), layout, options, name);
}

Dataset fixed_length_records(const Dataset& filenames, const RecordLayout& layout,
                             const FileOptions& options, const Name& name) {
  return read_files(
      "FixedLengthRecordDatasetV2", filenames,
      {text_of(options.compression), layout.header_bytes, layout.record_bytes, layout.footer_bytes},
      options.parallel_reads, name);
}

}  // namespace suiro::datasets

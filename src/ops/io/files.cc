// Ops that read and write checkpoints and whole files.
#include <unistd.h>

#include "formats/file.h"
#include "formats/stored_checkpoint.h"
#include "ops/forerunner.h"
#include "ops/op.h"

namespace suiro {
namespace {

const std::string& text_at(const KernelContext& c, int input, std::int64_t i = 0) {
  return c.input(input).data<std::string>()[i];
}

void require_strings(const ShapeContext& c, int input, std::int64_t count) {
  require(dims_compatible(c.input(input).size(), count),
          "{} must hold {} string{}, but has shape {}", c.op().inputs[input].name, count,
          count == 1 ? "" : "s", c.input(input));
}

void scalar_inputs(ShapeContext& c) {
  for (int i = 0; i < c.num_inputs(); ++i) with_rank(c.input(i), 0, c.op().inputs[i].name);
  scalar_shape(c);
}

/// The inputs of a save are a path, the keys, their slices if it has any, and the data.
int first_saved_input(const OpDef& op) { return static_cast<int>(op.inputs.size()) - 1; }

void save_shape(ShapeContext& c) {
  const int first = first_saved_input(c.op());
  require_strings(c, 0, 1);
  for (int i = 1; i < first; ++i) require_strings(c, i, c.num_inputs() - first);
}

template <auto kWrite>
void save_kernel(KernelContext& c) {
  const int first = first_saved_input(c.op());
  std::vector<formats::TensorToSave> tensors;
  tensors.reserve(c.num_inputs());
  for (int i = 0; i < c.num_inputs() - first; ++i) {
    tensors.push_back({text_at(c, 1, i), formats::Slice::parse(first > 2 ? text_at(c, 2, i) : ""),
                       c.input(first + i)});
  }
  kWrite(text_at(c, 0), tensors);
}

void restore_shape(ShapeContext& c) {
  require_strings(c, 0, 1);
  for (int i = 1; i < c.num_inputs(); ++i) require_strings(c, i, c.num_outputs());
  const Tensor* slices = c.num_inputs() > 2 ? c.value(2) : nullptr;
  for (int i = 0; slices != nullptr && i < c.num_outputs(); ++i) {
    const auto slice = formats::Slice::parse(slices->data<std::string>()[i]);
    if (slice) c.set_output(i, slice->shape());
  }
}

void restore_kernel(KernelContext& c) {
  std::vector<formats::TensorRequest> requests;
  requests.reserve(c.num_outputs());
  for (int i = 0; i < c.num_outputs(); ++i) {
    requests.push_back({text_at(c, 1, i),
                        formats::Slice::parse(c.num_inputs() > 2 ? text_at(c, 2, i) : ""),
                        c.output_dtype(i)});
  }
  const auto checkpoint = formats::StoredCheckpoint::open(text_at(c, 0));
  checkpoint->check(requests);
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, checkpoint->read(requests[i]));
}

void merge_kernel(KernelContext& c) {
  const std::vector<std::string> parts = c.input(0).to_vector<std::string>();
  formats::merge_bundles(parts, text_at(c, 1));
  if (!c.attr<bool>("delete_old_dirs")) return;
  // Only a folder that is now empty goes.
  for (const std::string& part : parts) ::rmdir(formats::system_path(formats::folder_of(part)));
}

void set_text(KernelContext& c, std::string text) {
  *c.allocate().data<std::string>() = std::move(text);
}

void sharded_filename_kernel(KernelContext& c) {
  set_text(c, fmt::format("{}-{:05}-of-{:05}", text_at(c, 0), c.input(1).item<int>(),
                          c.input(2).item<int>()));
}

void sharded_filespec_kernel(KernelContext& c) {
  set_text(c, fmt::format("{}-????\?-of-{:05}", text_at(c, 0), c.input(1).item<int>()));
}

void write_file_kernel(KernelContext& c) {
  formats::make_folders(formats::folder_of(text_at(c, 0)));
  formats::write_file(text_at(c, 0), text_at(c, 1));
}

void matching_files_kernel(KernelContext& c) {
  std::vector<std::string> paths;
  for (std::int64_t i = 0; i < c.input(0).size(); ++i) {
    for (std::string& path : formats::glob_files(text_at(c, 0, i))) {
      paths.push_back(std::move(path));
    }
  }
  std::sort(paths.begin(), paths.end());
  c.set_output(0, Tensor::of(paths));
}

/// Files may change between runs, so none of these is folded or merged.
OpDef& add_file_op(Registry& ops, std::string_view signature) {
  return ops.add(signature).with_effect(Effect::kStateful).no_gradient();
}

}  // namespace

void register_file_ops(Registry& ops) {
  add_file_op(ops,
              "SaveV2(prefix: string, tensor_names: string, shape_and_slices: string,"
              " tensors: dtypes; dtypes: list(type))")
      .shape(save_shape)
      .kernel(save_kernel<formats::write_bundle>);
  add_file_op(ops, "Save(filename: string, tensor_names: string, data: T; T: list(type))")
      .shape(save_shape)
      .kernel(save_kernel<formats::write_v1>);
  add_file_op(ops,
              "SaveSlices(filename: string, tensor_names: string, shapes_and_slices: string,"
              " data: T; T: list(type))")
      .shape(save_shape)
      .kernel(save_kernel<formats::write_v1>);
  add_file_op(ops,
              "RestoreV2(prefix: string, tensor_names: string, shape_and_slices: string;"
              " dtypes: list(type)) -> tensors: dtypes")
      .shape(restore_shape)
      .kernel(restore_kernel);
  add_file_op(ops,
              "Restore(file_pattern: string, tensor_name: string; dt: type,"
              " preferred_shard: int = -1) -> tensor: dt")
      .shape(restore_shape)
      .kernel(restore_kernel);
  add_file_op(ops,
              "RestoreSlice(file_pattern: string, tensor_name: string, shape_and_slice: string;"
              " dt: type, preferred_shard: int = -1) -> tensor: dt")
      .shape(restore_shape)
      .kernel(restore_kernel);
  add_file_op(ops,
              "MergeV2Checkpoints(checkpoint_prefixes: string, destination_prefix: string;"
              " delete_old_dirs: bool = true)")
      .shape([](ShapeContext& c) { require_strings(c, 1, 1); })
      .kernel(merge_kernel);
  ops.add("ShardedFilename(basename: string, shard: int32, num_shards: int32) -> filename: string")
      .shape(scalar_inputs)
      .kernel(sharded_filename_kernel)
      .no_gradient();
  ops.add("ShardedFilespec(basename: string, num_shards: int32) -> filename: string")
      .shape(scalar_inputs)
      .kernel(sharded_filespec_kernel)
      .no_gradient();

  add_file_op(ops, "ReadFile(filename: string) -> contents: string")
      .with_trait(RunsInAnyOrder{})
      .shape(scalar_inputs)
      .kernel([](KernelContext& c) { set_text(c, formats::read_file(text_at(c, 0))); })
      .exported("read_file");
  add_file_op(ops, "WriteFile(filename: string, contents: string)")
      .shape(scalar_inputs)
      .kernel(write_file_kernel)
      .exported("write_file");
  add_file_op(ops, "MatchingFiles(pattern: string) -> filenames: string")
      .with_trait(RunsInAnyOrder{})
      .shape([](ShapeContext& c) { c.set_output(Shape::unknown(1)); })
      .kernel(matching_files_kernel)
      .exported("matching_files");
}

}  // namespace suiro

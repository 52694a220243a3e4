#include "io/saved_model_writer.h"

#include <utility>

#include "core/fail.h"
#include "formats/file.h"
#include "formats/message_file.h"
#include "formats/proto/meta_graph.pb.h"
#include "formats/tensor_proto.h"
#include "io/meta_graph_writer.h"
#include "suiro/scope.h"
#include "train/saved_tables.h"

namespace suiro {
namespace io {
namespace {

using InfosByKey = google::protobuf::Map<std::string, proto::TensorInfo>;

void check_infos(const std::string& signature, const InfosByKey& infos) {
  for (const auto& [key, info] : infos) {
    if (info.encoding_case() != proto::TensorInfo::ENCODING_NOT_SET && info.dtype() != 0) continue;
    fail(Code::kFailedPrecondition, "'{}' of the signature '{}' needs a name and a dtype", key,
         signature);
  }
}

/// The "x" of which `key` is a part, if `tensors` has all three of a sparse tensor's.
std::optional<std::string> sparse_key(const std::string& key,
                                      const std::map<std::string, Output>& tensors) {
  const std::string stem = key.substr(0, key.rfind('/'));
  bool is_part = false;
  for (const char* part : {"/indices", "/values", "/dense_shape"}) {
    if (!tensors.contains(stem + part)) return std::nullopt;
    is_part = is_part || key == stem + part;
  }
  return is_part && !tensors.contains(stem) ? std::optional(stem) : std::nullopt;
}

void write_infos(const std::map<std::string, Output>& tensors, const Graph& graph,
                 InfosByKey& infos) {
  for (const auto& [key, tensor] : tensors) {
    if (tensor.graph() != graph) {
      fail(Code::kBadValue, "the signature's '{}' is not of the session's graph", key);
    }
    const std::optional<std::string> sparse = sparse_key(key, tensors);
    if (sparse && !key.ends_with("/values")) continue;
    proto::TensorInfo& info = infos[sparse.value_or(key)];
    info.set_dtype(static_cast<proto::DataType>(tensor.dtype()));
    shape_to_proto(sparse ? Shape::unknown() : tensor.shape(), *info.mutable_tensor_shape());
    if (!sparse) {
      info.set_name(tensor.name());
      continue;
    }
    auto& parts = *info.mutable_coo_sparse();
    parts.set_values_tensor_name(tensor.name());
    parts.set_indices_tensor_name(tensors.at(*sparse + "/indices").name());
    parts.set_dense_shape_tensor_name(tensors.at(*sparse + "/dense_shape").name());
  }
}

ServingParts serving_parts(const Graph& graph, const SavedGraph& saved) {
  ServingParts parts = {{saved.tags.begin(), saved.tags.end()}, {}, saved.assets, saved.main_op};
  for (const auto& [key, signature] : saved.signatures) {
    proto::SignatureDef def;
    write_infos(signature.inputs, graph, *def.mutable_inputs());
    write_infos(signature.outputs, graph, *def.mutable_outputs());
    def.set_method_name(signature.method);
    parts.signatures[key] = formats::message_bytes(def);
  }
  std::vector<Operation> others;
  for (const Output asset : saved.assets) others.push_back(asset.op());
  if (saved.main_op) others.push_back(saved.main_op);
  for (const Operation op : others) {
    if (op.graph() != graph) fail(Code::kBadValue, "'{}' is not of the saved graph", op.name());
  }
  return parts;
}

/// Saves the variables too, unless `session` is null.
void add_graph(SavedModelWriter& writer, const Graph& graph, const SavedGraph& saved,
               Session* session) {
  const std::string prefix = session != nullptr ? writer.variables_prefix() : "";
  const ServingParts parts = serving_parts(graph, saved);
  std::optional<train::Saver> saver = saved.saver;
  if (const auto saveables = train::global_saveables(graph); !saver && !saveables.empty()) {
    const GraphScope scope(graph);
    saver.emplace(saveables);
  }
  if (saver && session != nullptr) saver->write(*session, prefix);
  proto::MetaGraphDef meta;
  write_whole_meta_graph(
      graph, saver ? &*saver : nullptr, saved.collections,
      {.clear_devices = saved.clear_devices, .strip_default_attrs = saved.strip_default_attrs},
      meta);
  writer.add(std::move(meta), parts);
}

}  // namespace

SavedModelWriter::SavedModelWriter(std::string folder)
    : folder_(std::move(folder)), model_(std::make_shared<proto::SavedModel>()) {
  if (!formats::list_folder(folder_).empty()) {
    fail(Code::kAlreadyExists,
         "Export directory already exists, and is not empty: '{}'; choose another, or remove it",
         folder_);
  }
  formats::make_folders(folder_);
  model_->set_saved_model_schema_version(1);
}

std::string SavedModelWriter::variables_prefix() const {
  if (model_->meta_graphs_size() > 0) {
    fail(Code::kFailedPrecondition, "the variables are saved already; use add_meta_graph");
  }
  return formats::join_path(folder_, kVariablesPrefix);
}

void SavedModelWriter::require_variables() const {
  if (model_->meta_graphs_size() == 0) {
    fail(Code::kFailedPrecondition, "call add_meta_graph_and_variables first");
  }
}

void SavedModelWriter::add(proto::MetaGraphDef meta, const ServingParts& parts) {
  for (const std::string& tag : parts.tags) meta.mutable_meta_info_def()->add_tags(tag);
  for (const auto& [key, bytes] : parts.signatures) {
    proto::SignatureDef& def = (*meta.mutable_signature_def())[key];
    formats::parse_message(bytes, def);
    check_infos(key, def.inputs());
    check_infos(key, def.outputs());
  }
  auto& collections = *meta.mutable_collection_def();
  if (parts.main_op) {
    collections.erase(kMainOpKey);
    collections[kMainOpKey].mutable_node_list()->add_value(parts.main_op.name());
  }
  if (!parts.assets.empty()) collections.erase(kAssetsKey);
  for (const Output asset : parts.assets) {
    proto::AssetFileDef def;
    def.mutable_tensor_info()->set_name(asset.name());
    def.set_filename(copy_asset(asset));
    auto& packed = *collections[kAssetsKey].mutable_any_list()->add_value();
    packed.set_type_url("type.googleapis.com/tensorflow.AssetFileDef");
    packed.set_value(formats::message_bytes(def));
  }
  // TensorFlow makes this folder even for a model with no variables.
  formats::make_folders(formats::folder_of(formats::join_path(folder_, kVariablesPrefix)));
  *model_->add_meta_graphs() = std::move(meta);
}

void SavedModelWriter::add_bytes(std::string_view meta, const ServingParts& parts) {
  proto::MetaGraphDef parsed;
  formats::parse_message(meta, parsed);
  add(std::move(parsed), parts);
}

/// Gives the copy's name, which has a number if another file has taken its own.
std::string SavedModelWriter::copy_asset(Output asset) const {
  if (asset.op().type() != "Const" || asset.dtype() != DType::kString ||
      asset.shape().rank() != 0) {
    fail(Code::kBadType, "an asset must be a constant path, but '{}' is a {} of {} with shape {}",
         asset.name(), asset.op().type(), asset.dtype(), asset.shape());
  }
  const auto source = asset.op().attrs().get<Tensor>("value").item<std::string>();
  const std::string contents = formats::read_file(source);
  const std::string folder = formats::join_path(folder_, kAssetsFolder);
  formats::make_folders(folder);
  for (int number = 0;; ++number) {
    std::string name(formats::base_name(source));
    if (number > 0) name += fmt::format("_{}", number);
    const std::string target = formats::join_path(folder, name);
    if (!formats::is_file(target)) {
      formats::write_file(target, contents);
      return name;
    }
    if (formats::read_file(target) == contents) return name;
  }
}

std::string SavedModelWriter::save(bool as_text) const {
  std::string path = formats::join_path(folder_, as_text ? "saved_model.pbtxt" : "saved_model.pb");
  formats::write_message(path, *model_, as_text);
  return path;
}

}  // namespace io

SavedModelBuilder::SavedModelBuilder(const std::string& folder)
    : writer_(std::make_shared<io::SavedModelWriter>(folder)) {}

void SavedModelBuilder::add_meta_graph_and_variables(Session& session, const SavedGraph& saved) {
  io::add_graph(*writer_, session.graph(), saved, &session);
}

void SavedModelBuilder::add_meta_graph(const Graph& graph, const SavedGraph& saved) {
  writer_->require_variables();
  io::add_graph(*writer_, graph, saved, nullptr);
}

std::string SavedModelBuilder::save(bool as_text) const { return writer_->save(as_text); }

void write_saved_model(const std::string& folder, Session& session,
                       const std::map<std::string, Signature>& signatures,
                       const std::set<std::string>& tags) {
  SavedModelBuilder builder(folder);
  builder.add_meta_graph_and_variables(session, {.signatures = signatures, .tags = tags});
  builder.save();
}

}  // namespace suiro

#include "suiro/saved_model.h"

#include <algorithm>

#include "core/fail.h"
#include "formats/file.h"
#include "formats/message_file.h"
#include "formats/proto/meta_graph.pb.h"
#include "formats/tensor_proto.h"
#include "graph/node.h"
#include "io/meta_graph.h"
#include "io/tensor_name.h"
#include "suiro/scope.h"
#include "train/saved_tables.h"

namespace suiro {
namespace {

using formats::join_path;
using io::NodeFinder;

constexpr const char* kInitSignature = "__saved_model_init_op";
constexpr const char* kVariablesPrefix = "variables/variables";

template <class Items, class Text>
std::string listed(const Items& items, const Text& text_of) {
  std::string list;
  for (const auto& item : items) list += (list.empty() ? "" : ", ") + text_of(item);
  return "[" + list + "]";
}

template <class Map>
std::string keys_of(const Map& map) {
  return listed(map, [](const auto& entry) { return entry.first; });
}

std::string model_file(const std::string& folder) {
  for (const char* name : {"saved_model.pb", "saved_model.pbtxt"}) {
    if (formats::is_file(join_path(folder, name))) return join_path(folder, name);
  }
  std::string cure = formats::is_file(folder)      ? "; it is a file, so give its folder"
                     : !formats::is_folder(folder) ? "; there is no such folder"
                                                   : "";
  for (const std::string& name : formats::list_folder(folder)) {
    const std::string inner = join_path(folder, name);
    if (formats::is_file(join_path(inner, "saved_model.pb"))) cure = "; try '" + inner + "'";
  }
  fail(Code::kNotFound, "SavedModel file does not exist at '{}': it has no saved_model.pb{}",
       folder, cure);
}

proto::MetaGraphDef read_meta_graph(const std::string& folder, const std::set<std::string>& tags) {
  proto::SavedModel model;
  formats::read_message(model_file(folder), model);
  for (proto::MetaGraphDef& meta : *model.mutable_meta_graphs()) {
    const auto& own = meta.meta_info_def().tags();
    if (std::set<std::string>(own.begin(), own.end()) == tags) return std::move(meta);
  }
  const auto text_of = [](const auto& some) {
    return listed(some, [](const std::string& tag) { return tag; });
  };
  fail(Code::kBadState, "the SavedModel '{}' has no graph with the tags {}; its graphs have {}",
       folder, text_of(tags), listed(model.meta_graphs(), [&](const proto::MetaGraphDef& meta) {
         return text_of(meta.meta_info_def().tags());
       }));
}

std::vector<Feed> asset_feeds(const proto::MetaGraphDef& meta, const std::string& folder,
                              NodeFinder find) {
  std::vector<proto::AssetFileDef> assets(meta.asset_file_def().begin(),
                                          meta.asset_file_def().end());
  const auto packed = meta.collection_def().find("saved_model_assets");
  if (assets.empty() && packed != meta.collection_def().end()) {
    for (const auto& any : packed->second.any_list().value()) {
      formats::parse_message(any.value(), assets.emplace_back());
    }
  }
  std::vector<Feed> feeds;
  for (const proto::AssetFileDef& asset : assets) {
    const std::string& name = asset.filename();
    if (name.starts_with('/') || ("/" + name + "/").find("/../") != std::string::npos ||
        name.find('\0') != std::string::npos) {
      fail(Code::kBadValue, "the SavedModel '{}' names the asset '{}', which is outside its folder",
           folder, name);
    }
    const Output target = io::find_output(find, asset.tensor_info().name());
    std::erase_if(feeds, [&](const Feed& feed) { return feed.target == target; });
    feeds.emplace_back(target, Tensor::scalar(join_path(join_path(folder, "assets"), name)));
  }
  return feeds;
}

/// Empty if there is none.
std::string init_op_name(const proto::MetaGraphDef& meta) {
  if (const auto init = meta.signature_def().find(kInitSignature);
      init != meta.signature_def().end() && !init->second.outputs().empty()) {
    return init->second.outputs().begin()->second.name();
  }
  for (const char* key : {"saved_model_main_op", "legacy_init_op"}) {
    const auto found = meta.collection_def().find(key);
    if (found != meta.collection_def().end() && found->second.node_list().value_size() > 0) {
      return found->second.node_list().value(0);
    }
  }
  return "";
}

void start(const proto::MetaGraphDef& meta, const std::string& folder, NodeFinder find,
           Session& session) {
  const std::vector<Feed> assets = asset_feeds(meta, folder, find);
  std::optional<train::Saver> saver = io::saver_of(meta, find);
  if (!saver && meta.collection_def().contains("variables")) {
    saver.emplace(train::global_saveables(session.graph()));
  }
  const std::string prefix = join_path(folder, kVariablesPrefix);
  const auto& nodes = meta.graph_def().node();
  const bool has_variables = std::any_of(nodes.begin(), nodes.end(), [&](const auto& node) {
    return find(node.name()).node().op->role == Role::kVariable;
  });
  if (saver && (has_variables || train::checkpoint_exists(prefix))) saver->restore(session, prefix);
  if (const std::string init = init_op_name(meta); !init.empty()) {
    const Fetch fetch = find(io::TensorName(init).node);
    session.run(std::span(&fetch, 1), assets);
  }
}

using TensorInfos = google::protobuf::Map<std::string, proto::TensorInfo>;

std::map<std::string, Output> outputs_of(const TensorInfos& infos, const ImportedGraph& nodes) {
  std::map<std::string, Output> outputs;
  for (const auto& [key, info] : infos) {
    if (info.has_coo_sparse()) {
      outputs[key + "/indices"] = nodes.output(info.coo_sparse().indices_tensor_name());
      outputs[key + "/values"] = nodes.output(info.coo_sparse().values_tensor_name());
      outputs[key + "/dense_shape"] = nodes.output(info.coo_sparse().dense_shape_tensor_name());
    } else if (info.has_composite_tensor()) {
      const auto& parts = info.composite_tensor().components();
      for (int i = 0; i < parts.size(); ++i) {
        outputs[fmt::format("{}/{}", key, i)] = nodes.output(parts[i].name());
      }
    } else if (info.name().find(':') != std::string::npos) {  // Otherwise it names a node to run.
      outputs[key] = nodes.output(info.name());
    }
  }
  return outputs;
}

void describe(const std::map<std::string, Output>& outputs, const Graph& graph,
              TensorInfos& infos) {
  for (const auto& [key, output] : outputs) {
    if (output.graph() != graph) {
      fail(Code::kBadValue, "the signature's '{}' is not of the session's graph", key);
    }
    infos[key].set_name(output.name());
    infos[key].set_dtype(static_cast<proto::DataType>(output.dtype()));
    shape_to_proto(output.shape(), *infos[key].mutable_tensor_shape());
  }
}

}  // namespace

std::string io::read_saved_model(const std::string& folder, const std::set<std::string>& tags) {
  return formats::message_bytes(read_meta_graph(folder, tags));
}

void io::start_saved_model(std::string_view bytes, const std::string& folder, NodeFinder find,
                           Session& session) {
  proto::MetaGraphDef meta;
  formats::parse_message(bytes, meta);
  start(meta, folder, find, session);
}

SavedModel::SavedModel(const std::string& folder, const std::set<std::string>& tags,
                       const SessionOptions& options)
    : session_(Graph(), options) {
  const proto::MetaGraphDef meta = read_meta_graph(folder, tags);
  const GraphScope scope(session_.graph());
  const ImportedGraph nodes = io::import_meta_graph(meta, {}).nodes;
  start(
      meta, folder, [&](std::string_view name) { return nodes.operation(name); }, session_);
  for (const auto& [key, def] : meta.signature_def()) {
    if (key.starts_with("__saved_model_")) continue;
    signatures_[key] = {outputs_of(def.inputs(), nodes), outputs_of(def.outputs(), nodes),
                        def.method_name()};
  }
}

std::map<std::string, Tensor> SavedModel::run(const std::map<std::string, Tensor>& inputs,
                                              const std::string& signature) {
  const auto found = signatures_.find(signature);
  if (found == signatures_.end()) {
    fail(Code::kBadKey, "the model has no signature '{}'; it has {}", signature,
         keys_of(signatures_));
  }
  std::vector<Feed> feeds;
  for (const auto& [key, value] : inputs) {
    const auto target = found->second.inputs.find(key);
    if (target == found->second.inputs.end()) {
      fail(Code::kBadKey, "the signature '{}' has no input '{}'; it has {}", signature, key,
           keys_of(found->second.inputs));
    }
    feeds.emplace_back(target->second, value);
  }
  std::vector<Fetch> fetches;
  for (const auto& entry : found->second.outputs) fetches.emplace_back(entry.second);
  std::vector<Tensor> values = session_.run(fetches, feeds);
  std::map<std::string, Tensor> results;
  auto value = values.begin();
  for (const auto& entry : found->second.outputs) results[entry.first] = std::move(*value++);
  return results;
}

void write_saved_model(const std::string& folder, Session& session,
                       const std::map<std::string, Signature>& signatures,
                       const std::set<std::string>& tags) {
  if (!formats::list_folder(folder).empty()) {
    fail(Code::kAlreadyExists, "cannot write a SavedModel to '{}', which is not empty", folder);
  }
  const Graph graph = session.graph();
  proto::SavedModel model;
  model.set_saved_model_schema_version(1);
  proto::MetaGraphDef& meta = *model.add_meta_graphs();
  for (const auto& [key, signature] : signatures) {
    proto::SignatureDef& def = (*meta.mutable_signature_def())[key];
    describe(signature.inputs, graph, *def.mutable_inputs());
    describe(signature.outputs, graph, *def.mutable_outputs());
    def.set_method_name(signature.method);
  }
  std::optional<train::Saver> saver;
  if (const auto saveables = train::global_saveables(graph); !saveables.empty()) {
    const GraphScope scope(graph);
    saver.emplace(saveables).write(session, join_path(folder, kVariablesPrefix));
  }
  io::meta_graph_to_proto(graph, saver ? &*saver : nullptr, meta);
  for (const std::string& tag : tags) meta.mutable_meta_info_def()->add_tags(tag);
  // Last, so that a folder with this file is whole.
  formats::write_message(join_path(folder, "saved_model.pb"), model, false);
}

}  // namespace suiro

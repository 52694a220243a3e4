#include "suiro/saved_model.h"

#include <algorithm>

#include "core/fail.h"
#include "formats/file.h"
#include "formats/message_file.h"
#include "formats/proto/meta_graph.pb.h"
#include "graph/node.h"
#include "io/meta_graph.h"
#include "io/saved_model_writer.h"
#include "io/tensor_name.h"
#include "suiro/scope.h"
#include "train/saved_tables.h"

namespace suiro {
namespace {

using formats::join_path;
using io::NodeFinder;

constexpr const char* kInitSignature = "__saved_model_init_op";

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
  const auto packed = meta.collection_def().find(io::kAssetsKey);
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
    feeds.emplace_back(target,
                       Tensor::scalar(join_path(join_path(folder, io::kAssetsFolder), name)));
  }
  return feeds;
}

/// Empty if there is none.
std::string init_op_name(const proto::MetaGraphDef& meta) {
  if (const auto init = meta.signature_def().find(kInitSignature);
      init != meta.signature_def().end() && !init->second.outputs().empty()) {
    return init->second.outputs().begin()->second.name();
  }
  for (const char* key : {io::kMainOpKey, "legacy_init_op"}) {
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
  const std::string prefix = join_path(folder, io::kVariablesPrefix);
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

}  // namespace suiro

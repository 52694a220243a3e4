#include <algorithm>
#include <atomic>
#include <memory>
#include <set>

#include "c_api/config.h"
#include "c_api/graphs.h"
#include "c_api/tensors.h"
#include "formats/proto/meta_graph.pb.h"
#include "io/meta_graph.h"
#include "session/session_state.h"
#include "suiro/scope.h"

struct TF_Session {
  TF_Session(const suiro::Graph& graph, const suiro::SessionOptions& options)
      : session(graph, options) {
    // TensorFlow checks them only in Python, and C clients feed images of any size.
    session.state().checks_feed_shapes = false;
  }

  suiro::Session session;
  std::atomic<bool> is_closed = false;
};

namespace suiro::c_api {
namespace {

std::string read_model(const std::string& folder, std::span<const char* const> tags) {
  std::set<std::string> wanted;
  for (const char* tag : tags) wanted.emplace(given_text(tag, "a tag"));
  try {
    return io::read_saved_model(folder, wanted);
  } catch (const Error& error) {
    if (error.code() != Code::kBadState) throw;
    throw Error(Code::kNotFound, error.what());  // No graph has those tags.
  }
}

Feed given_feed(TF_Output input, const TF_Tensor* tensor) {
  const Output target = given_output(input);
  if (tensor == nullptr) fail("the value for '{}' is null", target.name());
  Tensor value = borrow_tensor(tensor);
  // The engine would convert numbers, but in C another type is a mistake.
  if (value.dtype() != target.dtype()) {
    fail("Cannot feed a {} value to {}, which is {}", value.dtype(), describe(target.op().node()),
         target.dtype());
  }
  return {target, std::move(value)};
}

/// Sets all of `places`, which are null, or none.
void hand_over(std::vector<Tensor>& values, std::span<TF_Tensor*> places) {
  try {
    for (std::size_t i = 0; i < places.size(); ++i) {
      places[i] = to_c_tensor(std::move(values[i])).release();
    }
  } catch (...) {
    for (TF_Tensor*& place : places) delete std::exchange(place, nullptr);
    throw;
  }
}

}  // namespace
}  // namespace suiro::c_api

using namespace suiro;
using namespace suiro::c_api;

extern "C" {

TF_Session* TF_NewSession(TF_Graph* graph, const TF_SessionOptions* options, TF_Status* status) {
  return guarded(status, [&] {
    const LockedGraph locked(graph);
    locked->has_had_session = true;
    return new TF_Session(locked->graph, given_options(options));
  });
}

TF_Session* TF_LoadSessionFromSavedModel(const TF_SessionOptions* options,
                                         const TF_Buffer* run_options, const char* folder,
                                         const char* const* tags, int num_tags, TF_Graph* graph,
                                         TF_Buffer* meta_graph_def, TF_Status* status) {
  return guarded(status, [&] {
    const LockedGraph locked(graph);
    require(locked->graph.num_operations() == 0,
            "a SavedModel needs an empty graph, but this one has {} nodes",
            locked->graph.num_operations());
    if (meta_graph_def != nullptr) check_fillable(meta_graph_def);
    given_run_options(run_options);
    // If it can be, the model is built apart, so that a failure leaves the caller's graph empty.
    const Graph target = locked->has_had_session ? locked->graph : Graph();
    auto session = std::make_unique<TF_Session>(target, given_options(options));

    const std::string path(given_text(folder, "the SavedModel's folder"));
    const std::string bytes = read_model(path, given_array(tags, num_tags, "the array of tags"));
    proto::MetaGraphDef meta;
    parse(bytes, meta);
    const GraphScope scope(target);
    const ImportedGraph nodes = io::import_meta_graph(meta, {}).nodes;
    io::start_saved_model(
        bytes, path, [&](std::string_view name) { return nodes.operation(name); },
        session->session);

    if (meta_graph_def != nullptr) fill_buffer(meta_graph_def, bytes);
    locked->graph = target;
    locked->has_had_session = true;
    locked.adopt_functions(*meta.mutable_graph_def()->mutable_library());
    return session.release();
  });
}

void TF_CloseSession(TF_Session* session, TF_Status* status) {
  guarded(status, [&] {
    given(session, "the session").is_closed = true;
    session->session.close();
  });
}

void TF_DeleteSession(TF_Session* session, TF_Status* status) {
  guarded(status, [&] { delete session; });
}

void TF_SessionRun(TF_Session* session, const TF_Buffer* run_options, const TF_Output* inputs,
                   TF_Tensor* const* input_values, int num_inputs, const TF_Output* outputs,
                   TF_Tensor** output_values, int num_outputs, const TF_Operation* const* targets,
                   int num_targets, TF_Buffer* /*run_metadata*/, TF_Status* status) {
  guarded(status, [&] {
    const std::span places = given_array(output_values, num_outputs, "the array for the results");
    std::fill(places.begin(), places.end(), nullptr);
    given(session, "the session");

    check_array(input_values, num_inputs, "the array of input values");
    std::vector<Feed> feeds;
    feeds.reserve(num_inputs);
    for (const TF_Output input : given_array(inputs, num_inputs, "the array of inputs")) {
      feeds.push_back(given_feed(input, input_values[feeds.size()]));
    }
    std::vector<Fetch> fetches;
    fetches.reserve(num_outputs);
    for (const TF_Output output : given_array(outputs, num_outputs, "the array of outputs")) {
      fetches.emplace_back(given_output(output));
    }
    for (const TF_Operation* target : given_array(targets, num_targets, "the array of targets")) {
      fetches.emplace_back(given_operation(target));
    }

    try {
      std::vector<Tensor> values =
          session->session.run(fetches, feeds, given_run_options(run_options));
      hand_over(values, places);
    } catch (const Error& error) {
      if (error.code() != Code::kBadState || !session->is_closed) throw;
      fail(Code::kCancelled, "the session has been closed");
    }
  });
}

TF_DeviceList* TF_SessionListDevices(TF_Session* session, TF_Status* status) {
  return guarded(status, [&] {
    return new_device_list(given(session, "the session").session.state().options().gpu);
  });
}

}  // extern "C"

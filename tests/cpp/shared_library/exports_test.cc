// MetaGraphs, SavedModels and device names.
#include <fstream>

#include "support.h"

namespace suiro::test {
namespace {

using Exports = Model;

TEST_F(Exports, ASavedModelHasAssetsAMainOpAndSeveralGraphs) {
  std::ofstream(path("words")) << "kept";
  const Output asset = constant(path("words"));
  const Variable words("", {.trainable = false, .local = true});
  const Variable weight(2.0, "weight");
  const Output x = placeholder(float32, {});
  const Signature signature = {{{"x", x}}, {{"y", x * weight}, {"words", words.value()}}};
  Session session = started();

  SavedModelBuilder builder(path("model"));
  expect_error(Code::kFailedPrecondition, "first", [&] { builder.add_meta_graph(graph_, {}); });
  builder.add_meta_graph_and_variables(session, {.signatures = {{"serving_default", signature}},
                                                 .assets = {asset},
                                                 .main_op = words.assign(read_file(asset)).op()});
  {
    const GraphScope other{Graph()};
    const Variable same(0.0, "weight");
    builder.add_meta_graph(default_graph(), {{{"get", {{}, {{"w", same.value()}}}}}, {"small"}});
  }
  EXPECT_EQ(builder.save(/*as_text=*/true), path("model/saved_model.pbtxt"));
  std::filesystem::remove(path("words"));

  const auto results = SavedModel(path("model")).run({{"x", Tensor::scalar(3.F)}});
  expect_near(results.at("y"), {6});
  EXPECT_EQ(results.at("words").item<std::string>(), "kept");
  expect_near(SavedModel(path("model"), {"small"}).run({}, "get").at("w"), {2});
  expect_error(Code::kAlreadyExists, "not empty", [&] { SavedModelBuilder{path("model")}; });
}

TEST_F(Exports, ASignatureKeepsASparseTensorWhole) {
  const Output values = placeholder(float32, {-1});
  const Signature signature = {{{"x/indices", placeholder(int64, {-1, 1})},
                                {"x/values", values},
                                {"x/dense_shape", placeholder(int64, {1})}},
                               {{"sum", reduce_sum(values)}}};
  Session session;
  SavedModelBuilder builder(path("model"));
  builder.add_meta_graph_and_variables(session, {{{"serving_default", signature}}});
  std::string text;
  std::getline(std::ifstream(builder.save(/*as_text=*/true)), text, '\0');
  EXPECT_NE(text.find("coo_sparse"), std::string::npos);
  expect_near(SavedModel(path("model")).run({{"x/values", Tensor::of({1.F, 2.F})}}).at("sum"), {3});
}

TEST_F(Exports, AMetaGraphKeepsCollectionsAndDropsWhatItIsAskedTo) {
  const Output x = placeholder(float32, {}, "x");
  const Output y = [&] {
    const NameScope inner("inner");
    const DeviceScope device("/cpu:0");
    return multiply(x, Variable(2.0, "w"), "y");
  }();
  metrics::mean(y);
  const train::Saver other(train::SaverOptions{}, "other");
  const train::Saver saver;
  const CollectionValues sizes = std::vector<std::int64_t>{3, 4};
  const Collections outputs = {{"outputs", {x.name(), y.name()}}};
  export_meta_graph(
      path("all.meta"), saver, outputs,
      {.clear_devices = true, .clear_extraneous_savers = true, .values = {{"sizes", sizes}}});
  export_meta_graph(path("inner.meta"), saver, outputs, {.scope = "inner"});
  expect_error(Code::kBadValue, "'outputs' would mix", [&] {
    export_meta_graph(path("mixed.meta"), saver, outputs, {.values = {{"outputs", sizes}}});
  });
  {
    const GraphScope whole{Graph()};
    const MetaGraph meta = import_meta_graph(path("all.meta"));
    EXPECT_EQ(meta.collections, outputs);
    EXPECT_EQ(meta.values.at("sizes"), sizes);
    EXPECT_EQ(names_of(local_variables()), (Names{"mean/total", "mean/count"}));
    EXPECT_EQ(meta.nodes.operation("inner/y").device(), "");
    EXPECT_TRUE(default_graph().find("save/SaveV2"));
    EXPECT_FALSE(default_graph().find("other/SaveV2"));
  }
  const GraphScope part{Graph()};
  const MetaGraph meta =
      import_meta_graph(path("inner.meta"), {.input_map = {{"$unbound_inputs_x", constant(5.0)}}});
  EXPECT_EQ(meta.collections.at("outputs"), Names{"y:0"});
  Session session;
  session.run(global_variables_initializer());
  expect_near(session.run(meta.nodes.output("y")), {10});
}

TEST(DeviceNames, AreParsedMergedAndWritten) {
  const DeviceSpec outer = DeviceSpec::parse("/job:worker/task:1/gpu:2");
  EXPECT_EQ(outer, (DeviceSpec{"worker", {}, 1, "GPU", 2}));
  EXPECT_EQ(outer.merged_with(DeviceSpec::parse("task:0/device:cpu:*")).to_string(),
            "/job:worker/task:0/device:CPU:2");
  EXPECT_EQ(DeviceSpec::parse("/device:TPU").to_string(), "/device:TPU:*");
  EXPECT_EQ(DeviceSpec::parse(""), DeviceSpec());
  for (const char* name : {"/tpu:0", "/gpu:x", "/gpu:", "/cpu:0/gpu:0", "/device", "/task:1:2"}) {
    expect_error(Code::kBadValue, name, [&] { DeviceSpec::parse(name); });
  }
}

}  // namespace
}  // namespace suiro::test

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>

#include "suiro/error.h"
#include "suiro/optimizers.h"
#include "suiro/saved_model.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

/// y = w * x, where w starts as 3.
class ModelFolder : public testing::Test {
 protected:
  ModelFolder() {
    std::filesystem::remove_all(folder);
    session.run(global_variables_initializer());
  }
  ~ModelFolder() override { std::filesystem::remove_all(folder); }

  const std::string folder = testing::TempDir() + "suiro_model_files_" + std::to_string(getpid());
  const Graph graph;
  const GraphScope scope{graph};
  const Output x = placeholder(float32, {}, "x");
  const Output y = call("Mul", {Variable(3.0F, "w"), x}, {}, "y");
  const Operation step = train::GradientDescent(0.5).minimize(y);
  Session session{graph};
};

TEST_F(ModelFolder, AFrozenGraphRunsInEitherForm) {
  for (const std::string name : {"/frozen.pb", "/frozen.pbtxt"}) {
    freeze(session, {y}).write(folder + name);
    const ImportedGraph nodes =
        import_graph_def(GraphDef::read(folder + name), {.scope = "copy", .input_map = {{"x", y}}});
    EXPECT_EQ(session.run(nodes.output("y"), {{x, 2}}).item<float>(), 18);
    EXPECT_THROW(nodes.output("y:1"), Error);
  }
}

TEST_F(ModelFolder, TrainingResumesFromAMetaGraph) {
  const train::Saver saver;
  const std::string prefix = saver.save(session, folder + "/model");
  export_meta_graph(prefix + ".meta", saver, {{"train_op", {step.name()}}});

  const GraphScope fresh{Graph()};
  const MetaGraph meta = import_meta_graph(prefix + ".meta");
  Session resumed;
  meta.saver->restore(resumed, prefix);
  resumed.run(meta.nodes.operation(meta.collections.at("train_op")[0]),
              {{meta.nodes.output("x"), 2}});
  EXPECT_EQ(resumed.run(trainable_variables().at(0)).item<float>(), 2);
}

TEST_F(ModelFolder, OneCallServesASavedModel) {
  write_saved_model(folder, session, {{"serving_default", {{{"in", x}}, {{"out", y}}}}});
  EXPECT_EQ(SavedModel(folder).run({{"in", Tensor::scalar(5.0F)}}).at("out").item<float>(), 15);
  EXPECT_THROW(SavedModel(folder).run({{"x", Tensor::scalar(5.0F)}}), Error);
  EXPECT_THROW(write_saved_model(folder, session, {}), Error);
  EXPECT_THROW(GraphDef::read(folder + "/saved_model.pb"), Error);
}

}  // namespace
}  // namespace suiro

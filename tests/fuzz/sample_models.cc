#include "sample_models.h"

#include <filesystem>

#include "formats/file.h"
#include "formats/proto/meta_graph.pb.h"
#include "suiro/suiro.h"

namespace suiro::fuzz {
namespace {

Output convolving(Output x) {
  const Output image = conv2d(reshape(x, {1, 2, 3, 1}), ones({2, 2, 1, 2}));
  return softmax(reshape(max_pool(relu(image), 2), {1, -1}));
}

Output indexing(Output x) {
  const Output rows = gather(transpose(concat({x, x}, 0)), {2, 0});
  return reduce_max(tile(subscript(rows, {1}), {2}), {0});
}

Output looping(Output x) {
  const Accumulator add = [](const Outputs& state, const Outputs& rows) {
    return std::vector<Input>{tanh(state[0] + rows[0])};
  };
  return scan(add, {x})[0];
}

Output branching(Output x) {
  const Branch squared = [&] { return std::vector<Input>{x * x}; };
  const Branch negated = [&] { return std::vector<Input>{-x}; };
  return gradients({cond(reduce_sum(x) > 0, squared, negated)[0]}, {x})[0].dense();
}

Output training(Output x) {
  const Variable weights(ones({3, 2}), "trained");
  const Output loss = reduce_mean(square(matmul(x, weights)));
  train::Momentum(0.1, 0.9).minimize(loss);
  return loss;
}

Output spelling(Output x) {
  return call("StringToHashBucketFast", {call("AsString", {x})}, {{"num_buckets", 3}});
}

/// As TensorFlow 2 writes graphs: calls, branches and loops are nodes that name functions.
constexpr std::string_view kWithFunctions = R"(
  node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
         attr { key: "shape" value { shape {} } } }
  node { name: "call" op: "StatefulPartitionedCall" input: "x"
         attr { key: "f" value { func { name: "next" } } }
         attr { key: "Tin" value { list { type: DT_FLOAT } } }
         attr { key: "Tout" value { list { type: DT_FLOAT } } } }
  node { name: "branch" op: "If" input: ["x", "call"]
         attr { key: "then_branch" value { func { name: "next" } } }
         attr { key: "else_branch" value { func { name: "next" } } }
         attr { key: "Tcond" value { type: DT_FLOAT } }
         attr { key: "Tin" value { list { type: DT_FLOAT } } }
         attr { key: "Tout" value { list { type: DT_FLOAT } } } }
  node { name: "y" op: "While" input: "branch"
         attr { key: "cond" value { func { name: "finite" } } }
         attr { key: "body" value { func { name: "next" } } }
         attr { key: "T" value { list { type: DT_FLOAT } } } }
  library {
    function {
      signature { name: "next" input_arg { name: "a" type: DT_FLOAT }
                  output_arg { name: "b" type: DT_FLOAT } }
      node_def { name: "e" op: "Exp" input: "a" attr { key: "T" value { type: DT_FLOAT } } }
      ret { key: "b" value: "e:y:0" } }
    function {
      signature { name: "finite" input_arg { name: "a" type: DT_FLOAT }
                  output_arg { name: "b" type: DT_BOOL } }
      node_def { name: "f" op: "IsFinite" input: "a" attr { key: "T" value { type: DT_FLOAT } } }
      ret { key: "b" value: "f:y:0" } } }
  versions { producer: 1000 }
)";

}  // namespace

Samples sample_graphs() {
  Samples samples;
  for (const auto model : {convolving, indexing, looping, branching, training, spelling}) {
    const GraphScope scope{Graph()};
    identity(model(placeholder(float32, {2, 3}, "x")), "y");
    samples.push_back(GraphDef(default_graph()).to_bytes());
  }
  samples.emplace_back(kWithFunctions);
  samples.push_back(GraphDef::read(scratch_file("text", kWithFunctions)).to_bytes());
  return samples;
}

Samples sample_saved_models(const std::string& folder) {
  Samples samples;
  for (const auto model : {indexing, looping, spelling}) {
    const GraphScope scope{Graph()};
    const Variable scale(ones({3}), "scale");
    const Variable shift(1.0, {.use_resource = true}, "shift");
    const Output x = placeholder(float32, {-1, 3}, "x");
    const Output y = model(x * scale + shift);
    Session session;
    session.run(global_variables_initializer());
    std::filesystem::remove_all(folder);
    write_saved_model(folder, session, {{"serving_default", {{{"x", x}}, {{"y", y}}}}});
    samples.push_back(formats::read_file(folder + "/saved_model.pb"));
  }

  proto::SavedModel with_functions;
  formats::parse_message(samples[0], with_functions);
  proto::MetaGraphDef& meta = *with_functions.mutable_meta_graphs(0);
  const GraphDef functions = GraphDef::read(scratch_file("text", kWithFunctions));
  *meta.mutable_graph_def()->mutable_library() = functions.message().library();
  for (proto::NodeDef node : functions.message().node()) {
    if (node.name() != "x") *meta.mutable_graph_def()->add_node() = std::move(node);
  }
  meta.add_asset_file_def()->set_filename("words.txt");
  meta.mutable_asset_file_def(0)->mutable_tensor_info()->set_name("save/Const:0");
  samples.push_back(formats::message_bytes(with_functions));
  return samples;
}

}  // namespace suiro::fuzz

// Classifies a PNG or JPEG image with a frozen graph.
//
//   classify GRAPH INPUT OUTPUT IMAGE
//   classify run/frozen.pb images probabilities run/sample.png    (after `train run 200`)
//
// The input is [batch, height, width, channels], from 0 to 1, and the output is [batch, classes].

#include <iostream>
#include <string>
#include <vector>

#include <suiro/suiro.h>

using namespace suiro;

namespace {

/// A batch of one image, made to fit `shape`.
Output load_image(const std::string& path, const Shape& shape) {
  const Output pixels = call("DecodePng", {read_file(path)}, {{"channels", shape.dim(3)}});
  const Output batch = expand_dims(cast(pixels, float32) / 255, 0);
  if (shape.dim(1) == kUnknown || shape.dim(2) == kUnknown) return batch;
  return call("ResizeBilinear", {batch, {shape.dim(1), shape.dim(2)}});
}

void classify(const std::string& graph, const std::string& input_name,
              const std::string& output_name, const std::string& path) {
  const ImportedGraph model = import_graph_def(GraphDef::read(graph));
  const Output input = model.output(input_name);

  // Imported nodes are like any others, so more can be built on them.
  const Output scores = reshape(model.output(output_name), {-1});
  const std::vector<Output> best = top_k(scores, minimum(size(scores), 5));

  Session session;
  const Tensor image = session.run(load_image(path, input.shape()));
  const auto results = session.run({best[0], best[1]}, {{input, image}});
  for (int i = 0; i < results[0].size(); ++i) {
    std::cout << "Class " << results[1].data<int>()[i] << ": " << results[0].data<float>()[i]
              << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) {
    std::cerr << "usage: classify GRAPH INPUT OUTPUT IMAGE\n";
    return 2;
  }
  try {
    classify(argv[1], argv[2], argv[3], argv[4]);
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

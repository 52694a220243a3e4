// Trains a convolutional network from TFRecords, tests it, and exports it for serving.
//
//   convnet FOLDER
//
// It first writes train.tfrecord and test.tfrecord there: Examples of a PNG "image" of a ring, a
// cross or a bar, and its "label". It leaves a checkpoint and saved_model/ beside them.

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <random>
#include <string>

#include <suiro/suiro.h>

using namespace suiro;

namespace {

constexpr int kSide = 16;
constexpr int kClasses = 3;

/// A shape of class `label`, somewhere on noise.
Tensor draw(int label, std::mt19937& random) {
  std::uniform_int_distribution<int> noise(0, 100);
  std::uniform_int_distribution<int> place(4, kSide - 5);
  const int row = place(random);
  const int column = place(random);
  Tensor image(uint8, {kSide, kSide, 1});
  for (int i = 0; i < kSide * kSide; ++i) {
    const int down = i / kSide - row;
    const int across = i % kSide - column;
    const long distance = std::lround(std::hypot(down, across));
    const bool is_arm = distance <= 3 && (down == 0 || (label == 1 && across == 0));
    const bool is_inked = label == 0 ? distance == 3 : is_arm;
    image.data<std::uint8_t>()[i] = is_inked ? 255 : noise(random);
  }
  return image;
}

void write_records(const std::string& path, int count, unsigned seed) {
  const GraphScope own_graph{Graph()};
  const Output pixels = placeholder(uint8, {kSide, kSide, 1});
  const Output png = call("EncodePng", {pixels});
  Session session;
  std::mt19937 random(seed);
  RecordWriter writer(path);
  for (int i = 0; i < count; ++i) {
    const Tensor image = session.run(png, {{pixels, draw(i % kClasses, random)}});
    writer.write(serialize_example({{"image", image}, {"label", Tensor::scalar(i % kClasses)}}));
  }
  writer.close();
}

/// From a record to its image, with values from 0 to 1, and its label.
Outputs parse(const Outputs& record) {
  const ParsedFeatures features =
      parse_single_example(record[0], {{"image", {DType::kString}}, {"label", {int64}}});
  const Output pixels = call("DecodePng", {features.at("image").values}, {{"channels", 1}});
  pixels.set_shape({kSide, kSide, 1});
  return {cast(pixels, float32) / 255, features.at("label").values};
}

/// Every call of one Network shares its weights.
struct Network {
  Output operator()(Output x, bool training) const {
    x = max_pool(relu(normalize(first(x), training)), 2);
    x = max_pool(relu(second(x)), 2);
    return scores(drop(layers::flatten(x), training));
  }

  layers::Conv2D first{8, 3, {.use_bias = false}};
  layers::BatchNormalization normalize{{.momentum = 0.9}};
  layers::Conv2D second{16, 3};
  layers::Dropout drop{0.2};
  layers::Dense scores{kClasses};
};

/// Runs `fetch` until its dataset ends.
void run_to_the_end(Session& session, const Fetch& fetch) {
  try {
    while (true) session.run(fetch);
  } catch (const Error& error) {
    if (error.code() != Code::kOutOfRange) throw;
  }
}

/// Gives the checkpoint's prefix.
std::string train_and_test(const std::string& folder) {
  const GraphScope own_graph{Graph()};
  default_graph().set_seed(1);
  const Network network;

  const datasets::Iterator epoch = datasets::tfrecords(folder + "/train.tfrecord")
                                       .map(parse)
                                       .shuffle(500)
                                       .batch(32)
                                       .prefetch()
                                       .initializable_iterator();
  const Outputs batch = epoch.get_next();
  const Output loss = losses::sparse_softmax_cross_entropy(batch[1], network(batch[0], true));
  const metrics::Metric mean_loss = metrics::mean(loss);
  const Operation step = group({train::Adam(0.01).minimize(loss), mean_loss.update.op()});

  const datasets::Iterator test =
      datasets::tfrecords(folder + "/test.tfrecord").map(parse).batch(100).initializable_iterator();
  const Outputs unseen = test.get_next();
  const metrics::Metric accuracy =
      metrics::accuracy(unseen[1], argmax(network(unseen[0], false), 1));

  const Operation reset_metrics = local_variables_initializer();
  const train::Saver saver;
  Session session;
  session.run(global_variables_initializer());
  for (int number = 1; number <= 4; ++number) {
    session.run({reset_metrics, epoch.initializer(), test.initializer()});
    run_to_the_end(session, step);
    run_to_the_end(session, accuracy.update);
    std::cout << "Epoch " << number << ": loss " << session.run(mean_loss.value)
              << ", test accuracy " << session.run(accuracy.value) << '\n';
  }
  return saver.save(session, folder + "/model");
}

/// A graph of its own keeps the input pipeline and the optimizer out of the model.
void export_model(const std::string& checkpoint, const std::string& folder) {
  const GraphScope own_graph{Graph()};
  const Output images = placeholder(float32, {-1, kSide, kSide, 1}, "images");
  const Output probabilities = softmax(Network()(images, false));
  Session session;
  train::Saver().restore(session, checkpoint);
  const Signature signature{{{"images", images}}, {{"probabilities", probabilities}}};
  std::filesystem::remove_all(folder);
  write_saved_model(folder, session, {{"serving_default", signature}});
}

void classify_a_cross(const std::string& model) {
  std::mt19937 random(3);
  Tensor image = draw(1, random).cast(float32).reshaped({1, kSide, kSide, 1});
  for (int i = 0; i < kSide * kSide; ++i) image.data<float>()[i] /= 255;
  const Tensor probabilities = SavedModel(model).run({{"images", image}}).at("probabilities");
  std::cout << "Served: a cross has probability " << probabilities.data<float>()[1] << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: convnet FOLDER\n";
    return 2;
  }
  try {
    const std::string folder = argv[1];
    std::filesystem::create_directories(folder);
    write_records(folder + "/train.tfrecord", 960, 1);
    write_records(folder + "/test.tfrecord", 300, 2);
    export_model(train_and_test(folder), folder + "/saved_model");
    classify_a_cross(folder + "/saved_model");
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

// Trains a convolutional network to tell lines apart by their direction, with checkpoints.
//
//   train FOLDER STEPS
//
// It goes on from the folder's latest checkpoint, if there is one. It leaves there frozen.pb and
// sample.png for classify.cc, and saved_model/ for serve.cc.

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include <suiro/suiro.h>

using namespace suiro;

namespace {

constexpr int kSide = 12;
constexpr int kLength = 6;
constexpr int kClasses = 3;  // Horizontal, vertical and diagonal.

struct Batch {
  Tensor images;
  Tensor labels;
};

/// Lines on noise. Image i is of class i % kClasses.
Batch draw(int count, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> noise(0, 0.5F);
  std::uniform_int_distribution<int> corner(0, kSide - kLength);
  Batch batch{Tensor(float32, {count, kSide, kSide, 1}), Tensor(int32, {count})};
  float* pixels = batch.images.data<float>();
  for (int i = 0; i < count; ++i, pixels += kSide * kSide) {
    const int label = batch.labels.data<int>()[i] = i % kClasses;
    for (int k = 0; k < kSide * kSide; ++k) pixels[k] = noise(random);
    const int top = corner(random);
    const int left = corner(random);
    const int stride = label == 0 ? 1 : label == 1 ? kSide : kSide + 1;
    for (int k = 0; k < kLength; ++k) pixels[top * kSide + left + k * stride] = 1;
  }
  return batch;
}

Output network(Output images) {
  const Variable filter({3, 3, 1, 16}, initializers::he_normal(), "filter");
  const Variable weights({16, kClasses}, initializers::glorot_uniform(), "weights");
  const Variable bias(zeros({kClasses}), "bias");
  const Output features = reduce_max(relu(conv2d(images - 0.5, filter)), {1, 2});
  return matmul(features, weights) + bias;
}

void train_until(int steps, const std::string& folder) {
  default_graph().set_seed(1);
  const Output images = placeholder(float32, {-1, kSide, kSide, 1}, "images");
  const Output labels = placeholder(int32, {-1}, "labels");
  const Output logits = network(images);
  const Output probabilities = identity(softmax(logits), "probabilities");
  const Output loss = reduce_mean(sparse_softmax_cross_entropy_with_logits(labels, logits));
  const Variable global_step(0, {.trainable = false}, "global_step");
  const Operation descend = train::Adam(0.02).minimize(loss, {.global_step = global_step});

  // Made last, so that it saves the optimizer's variables too.
  const train::Saver saver;
  Session session;
  if (const auto latest = train::latest_checkpoint(folder)) {
    saver.restore(session, *latest);
    std::cout << "Resumed at step " << session.run(global_step) << '\n';
  } else {
    session.run(global_variables_initializer());
  }

  for (int step = session.run(global_step).item<int>() + 1; step <= steps; ++step) {
    const Batch batch = draw(48, step);
    const auto results =
        session.run({loss, descend}, {{images, batch.images}, {labels, batch.labels}});
    if (step % 50 == 0 || step == steps) {
      const std::string prefix = saver.save(session, folder + "/model", step);
      std::cout << "Step " << step << ": loss " << results[0] << ", saved " << prefix << '\n';
    }
  }

  freeze(session, {probabilities}).write(folder + "/frozen.pb");
  const Signature signature{{{"images", images}}, {{"probabilities", probabilities}}};
  std::filesystem::remove_all(folder + "/saved_model");
  write_saved_model(folder + "/saved_model", session, {{"serving_default", signature}});

  const Output diagonal = subscript(draw(kClasses, 0).images, {2});
  session.run(write_file(folder + "/sample.png", call("EncodePng", {cast(diagonal * 255, uint8)})));
}

}  // namespace

int main(int argc, char** argv) {
  const int steps = argc == 3 ? std::atoi(argv[2]) : 0;
  if (steps <= 0) {
    std::cerr << "usage: train FOLDER STEPS\n";
    return 2;
  }
  try {
    train_until(steps, argv[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

// Serves a SavedModel from several threads, which share it with no lock.
//
//   serve FOLDER
//   serve run/saved_model    (after `train run 200`)
//
// The requests are made up, for a default signature whose inputs are numbers of known rank.

#include <algorithm>
#include <atomic>
#include <future>
#include <iostream>
#include <map>
#include <random>
#include <string>
#include <vector>

#include <suiro/suiro.h>

using namespace suiro;

namespace {

constexpr int kThreads = 4;
constexpr int kRequests = 400;

using Tensors = std::map<std::string, Tensor>;

Tensors make_request(const Signature& signature, std::mt19937& random) {
  const int batch = std::uniform_int_distribution(1, 4)(random);
  Tensors request;
  for (const auto& [name, input] : signature.inputs) {
    Shape shape;
    for (const std::int64_t size : input.shape()) shape.push_back(size == kUnknown ? batch : size);
    std::vector<float> values(shape.size());
    for (float& value : values) value = std::uniform_real_distribution<float>()(random);
    request[name] = Tensor::of(values, shape).cast(input.dtype());
  }
  return request;
}

bool are_equal(const Tensors& a, const Tensors& b) {
  return std::ranges::all_of(a, [&](const auto& entry) {
    return entry.second.to_string(-1) == b.at(entry.first).to_string(-1);
  });
}

bool serve(const std::string& folder) {
  // With a thread for each request, splitting an op among more threads gains nothing.
  SavedModel model(folder, {"serve"}, {.threads = 1});

  std::mt19937 random(1);
  std::vector<Tensors> requests(kRequests);
  for (Tensors& request : requests) {
    request = make_request(model.signatures().at("serving_default"), random);
  }

  std::vector<Tensors> replies(kRequests);
  std::atomic<int> next = 0;
  std::vector<std::future<void>> workers(kThreads);
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (int i = next++; i < kRequests; i = next++) replies[i] = model.run(requests[i]);
    });
  }
  for (auto& worker : workers) worker.get();  // Rethrows a worker's Error.

  int same = 0;
  for (int i = 0; i < kRequests; ++i) same += are_equal(replies[i], model.run(requests[i]));
  for (const auto& [name, value] : replies[0]) std::cout << name << ": " << value << '\n';
  std::cout << kThreads << " threads answered " << kRequests << " requests, " << same
            << " of them as one thread does\n";
  return same == kRequests;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: serve FOLDER\n";
    return 2;
  }
  try {
    return serve(argv[1]) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

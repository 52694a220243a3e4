// What the shared library costs a C++ program: the time from its start to its first answer from a
// frozen graph, and the time of a warm run. It fails if either misses its target.

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include <suiro/suiro.h>

using namespace suiro;

namespace {

using Clock = std::chrono::steady_clock;

constexpr double kFirstAnswerTarget = 30e-3;
constexpr double kWarmRunTarget = 1e-6;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

template <class Measure>
double median_of(int count, const Measure& measure) {
  std::vector<double> times(count);
  std::ranges::generate(times, measure);
  std::ranges::sort(times);
  return times[count / 2];
}

/// Two convolutions and two dense layers, for images of 28 by 28.
void write_model(const std::string& path) {
  const GraphScope scope{Graph()};
  default_graph().set_seed(1);
  const auto weights = [](const Shape& shape) {
    return Variable(shape, initializers::he_normal());
  };
  Output x = placeholder(float32, {-1, 28, 28, 1}, "image");
  x = max_pool(relu(conv2d(x, weights({5, 5, 1, 16}))), 2);
  x = max_pool(relu(conv2d(x, weights({5, 5, 16, 32}))), 2);
  x = relu(matmul(reshape(x, {-1, 1568}), weights({1568, 128})));
  const Output label = identity(argmax(matmul(x, weights({128, 10})), 1, int32), "label");
  Session session;
  session.run(global_variables_initializer());
  freeze(session, {label}).write(path);
}

int classify(const std::string& path) {
  const ImportedGraph model = import_graph_def(GraphDef::read(path));
  const Tensor image = Tensor::of(std::vector<float>(784, 0.5F), {1, 28, 28, 1});
  return Session().run(model.output("label"), {{model.output("image"), image}}).item<int>();
}

/// Starts this program again, and waits for the answer that it prints.
double time_first_answer(std::string path, int expected) {
  int ends[2];
  if (pipe(ends) != 0) throw std::runtime_error("cannot make a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  std::string self = std::filesystem::read_symlink("/proc/self/exe");
  std::string flag = "--classify";
  char* const arguments[] = {self.data(), flag.data(), path.data(), nullptr};

  const Clock::time_point start = Clock::now();
  pid_t child = 0;
  const bool started =
      posix_spawn(&child, self.c_str(), &actions, nullptr, arguments, environ) == 0;
  close(ends[1]);
  char answer = 0;
  const bool answered = started && read(ends[0], &answer, 1) == 1;
  const double seconds = seconds_since(start);

  if (started) waitpid(child, nullptr, 0);
  close(ends[0]);
  posix_spawn_file_actions_destroy(&actions);
  if (!answered || answer != '0' + expected)
    throw std::runtime_error("the child's answer is wrong");
  return seconds;
}

/// A scalar is fed, has one added to it, and is fetched.
double time_warm_run() {
  constexpr int kRuns = 100000;
  const Output x = placeholder(float32, {});
  const Output y = x + 1;
  Session session;
  return median_of(15, [&] {
    const Clock::time_point start = Clock::now();
    float count = 0;
    for (int i = 0; i < kRuns; ++i) count = session.run(y, {{x, count}}).item<float>();
    if (count != kRuns) throw std::runtime_error("the count is wrong");
    return seconds_since(start) / kRuns;
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 3 && std::string_view(argv[1]) == "--classify") {
    std::printf("%d\n", classify(argv[2]));
    return std::fflush(stdout);
  }

  const std::string path = std::filesystem::temp_directory_path() /
                           ("suiro_latency_" + std::to_string(getpid()) + ".pb");
  write_model(path);
  const int expected = classify(path);
  const double first = median_of(21, [&] { return time_first_answer(path, expected); });
  std::printf("Start to first answer, from a frozen graph of %.0f kB: %.1f ms (target %.0f)\n",
              static_cast<double>(std::filesystem::file_size(path)) / 1e3, first * 1e3,
              kFirstAnswerTarget * 1e3);
  std::filesystem::remove(path);

  const double warm = time_warm_run();
  std::printf("Warm run of x + 1: %.0f ns (target %.0f)\n", warm * 1e9, kWarmRunTarget * 1e9);
  return first <= kFirstAnswerTarget && warm < kWarmRunTarget ? 0 : 1;
}

// Machines that only the stand-in can play, and the mistakes that it must catch. Each case runs in
// a new process, since the driver starts once and a fault breaks a card for good.
#include <csignal>
#include <functional>
#include <iostream>

#include "plugin.h"

namespace suiro::device {
namespace {

using Settings = std::vector<std::pair<const char*, std::string>>;

/// What `body` returns or throws, and what the libraries print, must match the pattern.
void expect_alone(const Settings& settings, const std::function<std::string()>& body,
                  const std::string& pattern) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    setenv("SUIRO_CACHE_MIB", "0", 1);
    for (const auto& [name, value] : settings) setenv(name, value.c_str(), 1);
    try {
      std::cerr << body();
    } catch (const Error& error) {
      std::cerr << "code " << static_cast<int>(error.code()) << ": " << error.what();
    }
    _exit(0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), pattern);
}

std::string list_cards() {
  std::string cards = "[";
  for (const Gpu& gpu : platform().list()) cards += " " + gpu.pci_bus_id;
  return cards + " ]";
}

std::string loaded_libraries() {
  std::string names = "loaded:";
  for (const char* name : {"libnvrtc.so.13", "libcublas.so.13", "libcudnn.so.9"}) {
    if (dlopen(name, RTLD_LAZY | RTLD_NOLOAD) != nullptr) names += std::string(" ") + name;
  }
  return names + ".";
}

/// Runs a block of 64 threads, given 64 floats on its own card and 64 on the other.
std::function<std::string()> running(const std::string& body) {
  return [body] {
    const auto other = platform().open(1);
    const Address foreign = other->allocate(256);
    const auto card = platform().open(0);
    const KernelText text = kernel_text(
        "float *x = array<float>(words.at[0]), *far = array<float>(words.at[1]);" + body);
    const std::array<std::uint64_t, 3> words = {card->allocate(256), foreign, 0};
    card->launch(card->load(kPrelude, {&text, 1})[0], 1, 64, words);
    float first = 0;
    card->download(&first, words[0], 4);
    card->wait();
    return "first " + std::to_string(first);
  };
}

std::string plan_twice() {
  const auto card = platform().open(0);
  const Convolution::Axis axis = {4, 4, 1, 1, 1, 0, 0};
  Convolution convolution = {.batch = 1, .channels = 1, .filters = 1, .axes = {axis, axis}};
  const bool has_first = card->plan(convolution) != nullptr;
  ++convolution.batch;
  return std::to_string(has_first + (card->plan(convolution) != nullptr)) + " plans";
}

class StandIn : public testing::Test {
 protected:
  void SetUp() override {
    void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (driver == nullptr || dlsym(driver, "suiro_stand_in") == nullptr) GTEST_SKIP();
  }
};

TEST_F(StandIn, ListsTheVisibleCards) {
  expect_alone({}, list_cards, R"(\[ 0000:01:00.0 0000:02:00.0 \])");
  expect_alone({{"CUDA_VISIBLE_DEVICES", "1,-1,0"}}, list_cards, R"(\[ 0000:02:00.0 \])");
  expect_alone({{"CUDA_VISIBLE_DEVICES", ""}}, list_cards, R"(\[ \])");
  expect_alone({{"SUIRO_STAND_IN_ARCHITECTURE", "70"}}, list_cards, R"(\[ \])");
}

TEST_F(StandIn, AnOldDriverGetsItsCure) {
  expect_alone({{"SUIRO_STAND_IN_DRIVER", "11080"}}, list_cards, "code 14.*CUDA 11.8.*525");
  // Unless this machine has libraries for CUDA 12 too.
  expect_alone({{"SUIRO_STAND_IN_DRIVER", "12040"}}, list_cards,
               R"(code 14: .* is newer than .*suiro\[cuda12\]|^\[ 0000)");
}

TEST_F(StandIn, LoadsNoLibraryBeforeItIsNeeded) {
  const std::string cache = testing::TempDir() + "suiro_warm_cache_" + std::to_string(getpid());
  // The new processes have other ids, so they get the folder through the environment.
  setenv("SUIRO_CACHE_DIR", cache.c_str(), std::getenv("SUIRO_TEST_WARM") == nullptr);
  setenv("SUIRO_TEST_WARM", "1", 1);
  const auto run = [] {
    running("x[i] = 1;")();
    return loaded_libraries();
  };
  expect_alone({{"SUIRO_CACHE_MIB", "9"}}, run, R"(loaded: libnvrtc.so.13\.$)");
  expect_alone({{"SUIRO_CACHE_MIB", "9"}}, run, R"(loaded:\.$)");
  std::filesystem::remove_all(cache);
}

TEST_F(StandIn, ACardNewerThanNvrtcRuns) {
  expect_alone({{"SUIRO_STAND_IN_ARCHITECTURE", "107"}}, running("x[i] = 2;"), "first 2");
  expect_alone({{"SUIRO_STAND_IN_ARCHITECTURE", "150"}}, running("x[i] = 2;"), "first 2");
}

TEST_F(StandIn, AFullCardExhaustsCublas) {
  const auto prepare = [] {
    platform().open(0)->prepare_products();
    return "prepared";
  };
  expect_alone({{"SUIRO_STAND_IN_MIB", "1"}}, prepare, "code 8.*smaller batch");
}

TEST_F(StandIn, ConvolutionsMayHaveNoPlan) {
  expect_alone({}, plan_twice, "^2 plans");
  expect_alone({{"SUIRO_STAND_IN_NO_ENGINE", "1"}}, plan_twice, "^0 plans");
  expect_alone({{"SUIRO_STAND_IN_CUDNN_CUDA", "14000"}}, plan_twice,
               "^suiro: [^\n]*without cuDNN[^\n]*pip install[^\n]*\n0 plans");
}

TEST_F(StandIn, StartsMemoryAsNaN) {
  expect_alone({}, running(""), "first -?nan");
  expect_alone({}, running("__shared__ float s[65]; s[i] = 1; __syncthreads(); x[i] = s[64 - i];"),
               "first -?nan");
}

TEST_F(StandIn, CatchesWhatWouldBreakACard) {
  for (const char* no_keys : {"0", "1"}) {
    const Settings settings = {{"SUIRO_STAND_IN_NO_KEYS", no_keys}};
    expect_alone(settings, running("x[i] = 3;"), "first 3");
    expect_alone(settings, running("x[i + 1] = 1;"), "thread 63.*ILLEGAL_ADDRESS");
    expect_alone(settings, running("x[i] = far[i];"), "ILLEGAL_ADDRESS");
  }
  expect_alone({}, running("*(double*)(x + 1) = 1;"), "MISALIGNED_ADDRESS");
  expect_alone({}, running("x[i] = i / int(words.at[2]);"), "division by zero");
  expect_alone({}, running("if (i < 32) __syncthreads();"), "only some threads");
  expect_alone({}, running("if (i % 2) x[i] = __shfl_xor_sync(~0u, i, 1);"), "only some threads");
}

TEST_F(StandIn, KeepsTheHostAndTheCardApart) {
  const auto pass_host_address = [] {
    const auto card = platform().open(0);
    const KernelText text = kernel_text("");
    const std::array<std::uint64_t, 3> words = {reinterpret_cast<Address>(&text)};
    card->launch(card->load(kPrelude, {&text, 1})[0], 1, 1, words);
    return "launched";
  };
  expect_alone({}, pass_host_address, "host address");
  EXPECT_EXIT(_exit(*reinterpret_cast<volatile char*>(platform().open(0)->allocate(1))),
              testing::KilledBySignal(SIGSEGV), "");
}

TEST_F(StandIn, RunsNothingUntilItIsWaitedFor) {
  const auto download = [] {
    const auto card = platform().open(0);
    int value = 0;
    card->download(&value, card->allocate(4), 4);
    const std::string before = std::to_string(value);
    card->wait();
    return before + " then " + std::to_string(value);
  };
  expect_alone({}, download, "0 then -1");
}

}  // namespace
}  // namespace suiro::device

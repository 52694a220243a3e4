// What the tests of the plugin share. They run on the stand-in, or on a card where there is one.
#pragma once

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "device/backend.h"

namespace suiro::device {

/// Found through this program's run path.
inline Platform* platform_of_version(int version) {
  void* plugin = dlopen("libsuiro.cuda.so", RTLD_NOW);
  if (plugin == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Platform* (*)(int)>(dlsym(plugin, "suiro_platform"))(version);
}

inline Platform& platform() { return *platform_of_version(Platform::kVersion); }

inline constexpr const char* kPrelude = R"(
template <int N> struct Words { unsigned long long at[N]; };
template <class T> __device__ __forceinline__ T* array(unsigned long long word) { return (T*)word; }
)";

/// A kernel of three words, in which `i` counts the grid's threads.
inline KernelText kernel_text(const std::string& body) {
  const std::string name = "k" + std::to_string(std::hash<std::string>()(kPrelude + body));
  return {name, "extern \"C\" __global__ void __launch_bounds__(256) " + name +
                    "(Words<3> words) {\nconst int i = blockIdx.x * blockDim.x + threadIdx.x;\n" +
                    body + "\n}\n"};
}

template <class Body>
Error error_of(const Body& body) {
  try {
    body();
  } catch (const Error& error) {
    return error;
  }
  return {Code::kUnknown, "nothing was thrown"};
}

inline bool mentions(const Error& error, std::string_view part) {
  return std::string_view(error.what()).find(part) != std::string_view::npos;
}

/// The first card, with a cache of its own on disk.
class OnCard : public testing::Test {
 protected:
  void SetUp() override {
    std::string folder = testing::TempDir() + "suiro_cache_XXXXXX";
    cache = mkdtemp(folder.data());
    setenv("SUIRO_CACHE_DIR", cache.c_str(), 1);
    reopen();
  }

  void TearDown() override {
    close();
    std::filesystem::remove_all(cache);
  }

  void close() {
    for (const Address block : blocks_) card->free(block);
    blocks_.clear();
    card.reset();
  }

  void reopen() {
    close();
    card = platform().open(0);
    card->enter();
  }

  Address allocate(std::size_t bytes) { return blocks_.emplace_back(card->allocate(bytes)); }

  template <class T>
  Address upload(const std::vector<T>& values) {
    const Address block = allocate(values.size() * sizeof(T));
    card->upload(block, values.data(), values.size() * sizeof(T));
    return block;
  }

  template <class T>
  std::vector<T> download(Address block, std::size_t count) {
    std::vector<T> values(count);
    card->download(values.data(), block, count * sizeof(T));
    card->wait();
    return values;
  }

  KernelHandle load(const std::string& body) {
    const KernelText text = kernel_text(body);
    return card->load(kPrelude, {&text, 1}).at(0);
  }

  void launch(KernelHandle kernel, std::uint32_t blocks, std::uint32_t threads,
              std::array<std::uint64_t, 3> words) {
    card->launch(kernel, blocks, threads, words);
  }

  /// Numbers that the operands' type holds exactly. TF32's are float32's.
  std::vector<double> sample(std::int64_t count, Operands operands) {
    std::vector<double> values(count);
    for (double& value : values) {
      value = std::uniform_real_distribution<double>(-1, 1)(bits);
      const std::uint32_t kept = operands == Operands::kBfloat16 ? 0xFFFF0000 : 0xFFFFFFFF;
      const auto narrow = std::bit_cast<std::uint32_t>(static_cast<float>(value)) & kept;
      if (operands != Operands::kFloat64) value = std::bit_cast<float>(narrow);
    }
    return values;
  }

  Address upload_as(const std::vector<double>& values, Operands operands) {
    if (operands == Operands::kFloat64) return upload(values);
    const std::vector<float> floats(values.begin(), values.end());
    if (operands != Operands::kBfloat16) return upload(floats);
    std::vector<std::uint16_t> halves;
    for (const float value : floats) halves.push_back(std::bit_cast<std::uint32_t>(value) >> 16);
    return upload(halves);
  }

  static Operands result_of(Operands operands) {
    return operands == Operands::kFloat64 ? operands : Operands::kFloat32;
  }

  /// Compares a result of sums over numbers of at most 1.
  void expect_sums(Address result, const std::vector<double>& wanted, Operands operands) {
    std::vector<double> got;
    if (operands == Operands::kFloat64) {
      got = download<double>(result, wanted.size());
    } else {
      for (const float value : download<float>(result, wanted.size())) got.push_back(value);
    }
    const double tolerance = operands == Operands::kFloat64         ? 1e-12
                             : operands == Operands::kTensorFloat32 ? 3e-2
                                                                    : 3e-5;
    for (std::size_t i = 0; i < wanted.size(); ++i) ASSERT_NEAR(got[i], wanted[i], tolerance) << i;
  }

  std::vector<Operands> operand_types() const {
    std::vector types = {Operands::kFloat32, Operands::kFloat64, Operands::kTensorFloat32};
    if (platform().list()[0].major >= 8) types.push_back(Operands::kBfloat16);
    return types;
  }

  int between(int least, int most) { return std::uniform_int_distribution(least, most)(bits); }

  std::filesystem::path cache;
  std::unique_ptr<Backend> card;
  std::mt19937 bits;

 private:
  std::vector<Address> blocks_;
};

}  // namespace suiro::device

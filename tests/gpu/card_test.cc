// Memory, kernels, recordings and the cache on disk.
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <numeric>
#include <thread>

#include "plugin.h"

namespace suiro::device {
namespace {

namespace fs = std::filesystem;
using Card = OnCard;
using Cache = OnCard;
using Ints = std::vector<int>;

std::string adding(int amount) {
  return "array<int>(words.at[0])[i] += " + std::to_string(amount) + ";";
}

TEST(Plugin, RefusesAnotherVersion) {
  EXPECT_EQ(platform_of_version(Platform::kVersion + 1), nullptr);
}

TEST_F(Card, CopiesEachWay) {
  const Address from = upload(Ints{1, 2, 3}), to = upload(Ints{0, 0, 0});
  card->copy(to, from + 4, 8);
  card->copy(0, 0, 0);
  EXPECT_EQ(from % 256, 0U);
  EXPECT_EQ(download<int>(to, 3), (Ints{2, 3, 0}));
}

TEST_F(Card, GoesOnAfterRunningOutOfMemory) {
  EXPECT_EQ(card->allocate(std::size_t{1} << 44), 0U);
  EXPECT_NE(allocate(0), 0U);
  EXPECT_EQ(download<int>(upload(Ints{7}), 1), Ints{7});
}

TEST_F(Card, FreesABlockOnlyAfterItsQueuedWork) {
  const Address block = card->allocate(4), kept = allocate(4);
  const int value = 5;
  card->upload(block, &value, 4);
  card->copy(kept, block, 4);
  card->free(block);
  EXPECT_EQ(download<int>(kept, 1), Ints{5});
}

TEST_F(Card, ServesAnotherThreadThatEnters) {
  const Address block = upload(Ints{1});
  std::thread([&] {
    card->enter();
    launch(load(adding(2)), 1, 1, {block});
  }).join();
  EXPECT_EQ(download<int>(block, 1), Ints{3});
}

TEST_F(Card, LoadsManyKernelsInTheOrderAsked) {
  std::vector<KernelText> texts;
  Ints wanted;
  for (int i = 0; i < 150; ++i) texts.push_back(kernel_text(adding(wanted.emplace_back(i % 140))));
  const std::vector<KernelHandle> kernels = card->load(kPrelude, texts);
  const Address block = upload(Ints(150));
  for (std::size_t i = 0; i < 150; ++i) launch(kernels.at(i), 1, 1, {block + 4 * i});
  EXPECT_EQ(download<int>(block, 150), wanted);
}

TEST_F(Card, ReducesWithShufflesAndBarriers) {
  KernelHandle sum_rows = load(R"(
    __shared__ double warps[8];
    for (int round = 0; round < 2; ++round) {
      double sum = array<double>(words.at[0])[i] + round;
      for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
      __syncthreads();
      if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
      __syncthreads();
      if (threadIdx.x >= 32) continue;
      long long total = threadIdx.x < 8 ? (long long)warps[threadIdx.x] : 0;
      for (int d = 4; d > 0; d /= 2) total += __shfl_xor_sync(~0u, total, d);
      if (threadIdx.x == 0) array<int>(words.at[1])[2 * blockIdx.x + round] = total;
    })");
  std::vector<double> rows(12 * 256);
  std::iota(rows.begin(), rows.end(), 0);
  Ints wanted(24);
  for (int i = 0; i < 12 * 256; ++i) wanted[i / 256 * 2] += i, wanted[i / 256 * 2 + 1] += i + 1;
  const Address sums = allocate(24 * 4);
  launch(sum_rows, 12, 256, {upload(rows), sums});
  EXPECT_EQ(download<int>(sums, 24), wanted);
}

TEST_F(Card, NeitherFusesProductsNorKeepsDenormals) {
  const Address x = upload(std::vector{1 + 0x1p-12F, 1 + 0x1p-11F, 1e-39F});
  launch(load("float* x = array<float>(words.at[0]); x[0] = x[0] * x[0] - x[1]; x[1] = x[2] > 0;"),
         1, 1, {x});
  EXPECT_EQ(download<float>(x, 2), (std::vector{0.0F, 0.0F}));
}

TEST_F(Card, SaturatesConversionsToIntegers) {
  const Address x = upload(std::vector{-2.5F, 3e9F, -1e30F, INFINITY}), y = allocate(4 * 4 * 8);
  launch(load(R"(
    const float x = array<float>(words.at[0])[i];
    long long* y = array<long long>(words.at[1]) + 4 * i;
    y[0] = int(x), y[1] = (long long)x, y[2] = int(x + 0.25), y[3] = (long long)(x + 0.25);)"),
         1, 4, {x, y});
  EXPECT_EQ(download<std::int64_t>(y, 16),
            (std::vector<std::int64_t>{-2, -2, -2, -2, INT32_MAX, 3000000000, INT32_MAX, 3000000000,
                                       INT32_MIN, INT64_MIN, INT32_MIN, INT64_MIN, INT32_MAX,
                                       INT64_MAX, INT32_MAX, INT64_MAX}));
}

TEST_F(Card, HasTheMathsOfBothWidths) {
  std::string body = "int at = 0; double* y = array<double>(words.at[0]); const double x = y[0];";
  std::vector<double> wanted;
  const double x = 0.625;
  const std::pair<const char*, double> calls[] = {
      {"exp(v)", std::exp(x)},
      {"expm1(v)", std::expm1(x)},
      {"log(v)", std::log(x)},
      {"log1p(v)", std::log1p(x)},
      {"sin(v) + cos(v)", std::sin(x) + std::cos(x)},
      {"tan(v)", std::tan(x)},
      {"asin(v)", std::asin(x)},
      {"acos(v)", std::acos(x)},
      {"atan(v)", std::atan(x)},
      {"atan2(v, -v)", std::atan2(x, -x)},
      {"sinh(v)", std::sinh(x)},
      {"cosh(v)", std::cosh(x)},
      {"tanh(v)", std::tanh(x)},
      {"asinh(v)", std::asinh(x)},
      {"acosh(v + v)", std::acosh(2 * x)},
      {"atanh(v)", std::atanh(x)},
      {"erf(v)", std::erf(x)},
      {"erfc(v)", std::erfc(x)},
      {"lgamma(v)", std::lgamma(x)},
      {"sqrt(v)", std::sqrt(x)},
      {"rsqrt(v)", 1 / std::sqrt(x)},
      {"pow(v, v)", std::pow(x, x)},
      {"fmod(v, v * v)", std::fmod(x, x * x)},
      {"floor(v) - ceil(v)", -1},
      {"rint(4 * v) - round(4 * v)", -1},
      {"trunc(-v) + fabs(-v)", x},
      {"copysign(v, -v)", -x},
      {"fma(v, v, v)", x * x + x},
      {"v * (isnan(sqrt(-v)) + isinf(v / (v - v)) + isfinite(v))", 3 * x}};
  for (const auto& [call, value] : calls) {
    for (const std::string type : {"float", "double"}) {
      body += "{ const " + type + " v = x; static_assert(sizeof(" + call +
              ") == sizeof v); y[at++] = " + call + "; }\n";
      wanted.push_back(value);
    }
  }
  const Address y = upload(std::vector(wanted.size(), x));
  launch(load(body), 1, 1, {y});
  const std::vector<double> got = download<double>(y, wanted.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    EXPECT_NEAR(got[i], wanted[i], i % 2 == 0 ? 2e-6 : 1e-14) << calls[i / 2].first;
  }
}

TEST_F(Card, ReportsTheCompilersMessage) {
  const Error error = error_of([&] { load("undeclared_name = 1;"); });
  EXPECT_EQ(error.code(), Code::kInternal);
  EXPECT_TRUE(mentions(error, "undeclared_name")) << error.what();
}

TEST_F(Card, ReplaysARecordingWithFreshPinnedMemory) {
  const Address block = upload(Ints{0});
  auto* pinned = static_cast<int*>(card->allocate_pinned(8));
  KernelHandle add = load(adding(1));
  const auto recording = card->record([&] {
    card->upload(block, pinned, 4);
    launch(add, 1, 1, {block});
    card->download(pinned + 1, block, 4);
  });
  ASSERT_NE(recording, nullptr);
  EXPECT_EQ(download<int>(block, 1), Ints{0});
  for (const int value : {10, 20}) {
    pinned[0] = value;
    recording->replay();
    card->wait();
    EXPECT_EQ(pinned[1], value + 1);
  }
  card->free_pinned(pinned);
}

TEST_F(Card, GoesOnAfterARecordingFails) {
  EXPECT_EQ(card->record([&] { card->wait(); }), nullptr);
  const Error error = error_of([&] { card->record([] { throw Error(Code::kAborted, "mine"); }); });
  EXPECT_EQ(error.code(), Code::kAborted);
  EXPECT_EQ(download<int>(upload(Ints{7}), 1), Ints{7});
}

TEST_F(Card, GivesAForkedChildTheCure) {
  const pid_t child = fork();
  if (child == 0) {
    const Error error = error_of([&] { card->enter(); });
    close();
    _exit(error.code() == Code::kFailedPrecondition && mentions(error, "spawn") ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(Cache, GivesKernelsWithoutCompilingThem) {
  std::vector texts = {kernel_text(adding(1)), kernel_text(adding(2))};
  card->load(kPrelude, texts);
  reopen();
  for (KernelText& kernel : texts) kernel.text = "no program";
  texts.insert(texts.begin(), kernel_text(adding(4)));
  const Address block = upload(Ints{0});
  for (KernelHandle kernel : card->load(kPrelude, texts)) launch(kernel, 1, 1, {block});
  EXPECT_EQ(download<int>(block, 1), Ints{7});
}

TEST_F(Cache, ReplacesDamagedFiles) {
  load(adding(1));
  const fs::path file = fs::directory_iterator(cache / "kernels")->path();
  const std::uintmax_t size = fs::file_size(file);
  for (const std::uintmax_t kept : {size, size / 2, std::uintmax_t{3}, std::uintmax_t{0}}) {
    std::fstream(file).seekp(static_cast<std::streamoff>(size / 2)) << "damage";
    fs::resize_file(file, kept);
    reopen();
    const Address block = upload(Ints{0});
    launch(load(adding(1)), 1, 1, {block});
    EXPECT_EQ(download<int>(block, 1), Ints{1});
    EXPECT_EQ(fs::file_size(file), size);
  }
}

TEST_F(Cache, IsDoneWithoutIfItCannotBeWritten) {
  std::ofstream(cache / "kernels") << "a file, where the folder should be";
  const Address block = upload(Ints{0});
  launch(load(adding(1)), 1, 1, {block});
  EXPECT_EQ(download<int>(block, 1), Ints{1});
}

TEST_F(Cache, DropsItsOldestFilesAndNoOthers) {
  const fs::path folder = cache / "kernels";
  fs::create_directory(folder);
  int hours = 0;
  for (const char* name : {"newer.suiro-kernel", "older.suiro-kernel", "notes.txt"}) {
    std::ofstream(folder / name) << std::string(600 << 10, 'x');
    fs::last_write_time(folder / name,
                        fs::file_time_type::clock::now() - std::chrono::hours(++hours));
  }
  setenv("SUIRO_CACHE_MIB", "1", 1);
  reopen();
  unsetenv("SUIRO_CACHE_MIB");
  load(adding(1));
  EXPECT_FALSE(fs::exists(folder / "older.suiro-kernel"));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 3);
}

TEST_F(Cache, TakesOnlyAWholeNumberForItsLimit) {
  setenv("SUIRO_CACHE_MIB", "1G", 1);
  EXPECT_EQ(error_of([&] { reopen(); }).code(), Code::kInvalidArgument);
  setenv("SUIRO_CACHE_MIB", "0", 1);
  reopen();
  unsetenv("SUIRO_CACHE_MIB");
  load(adding(1));
  EXPECT_TRUE(fs::is_empty(cache));
}

}  // namespace
}  // namespace suiro::device

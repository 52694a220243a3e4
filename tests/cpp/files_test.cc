#include <gtest/gtest.h>
#include <snappy.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <random>

#include "core/elements.h"
#include "formats/bundle_index.h"
#include "formats/coding.h"
#include "formats/crc32c.h"
#include "formats/png.h"
#include "formats/slice.h"
#include "kernels/histogram.h"
#include "suiro/error.h"
#include "suiro/parsing.h"
#include "suiro/records.h"
#include "suiro/saver.h"
#include "suiro/scope.h"
#include "suiro/summary.h"

namespace suiro {
namespace {

using namespace std::string_literals;

class Files : public testing::Test {
 protected:
  Files() { std::filesystem::create_directories(folder); }
  ~Files() override { std::filesystem::remove_all(folder); }

  const std::string folder = testing::TempDir() + "suiro-files-" + std::to_string(getpid());
  const std::string prefix = folder + "/net";
  const GraphScope graph{Graph()};
};

template <class Action>
Code code_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code();
  }
  return Code{};
}

TEST(Crc32c, GoesOnFromEarlierBytes) {
  EXPECT_EQ(formats::crc32c("123456789"), 0xe3069283);
  std::mt19937 random(1);  // NOLINT: seeded
  std::string bytes(80000, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  for (const std::size_t size : {0, 1, 7, 8, 9, 24575, 24576, 24577, 79999}) {
    const std::string_view part = std::string_view(bytes).substr(1, size);
    EXPECT_EQ(formats::crc32c(part.substr(size / 9), formats::crc32c(part.substr(0, size / 9))),
              formats::crc32c(part));
  }
}

TEST(Slice, KeysAreTensorFlows) {
  EXPECT_EQ(formats::Slice::parse("9000 3 100,8192:-")->table_key("w"),
            "\0w\0\1\1\2\xc0\x64\xe0\x20\0\x80\x7f"s);
  for (const char* text : {"4", "4 0,5", "4 2 0,1", "4 -1,2", "4 0", "x 0,1", "4 0,1,2"}) {
    EXPECT_EQ(code_of([&] { formats::Slice::parse(text); }), Code::kInvalidArgument) << text;
  }
}

TEST(Histogram, FindsTheBucketsThatASearchDoes) {
  const std::vector<double>& limits = kernels::Histogram::limits();
  std::vector<double> values;
  for (std::size_t i = 1; i + 1 < limits.size(); ++i) {
    values.insert(values.end(), {limits[i], std::nextafter(limits[i], -1e99), limits[i] * 1.05});
  }
  std::vector<std::int64_t> expected(limits.size());
  for (const double value : values) {
    ++expected[std::upper_bound(limits.begin(), limits.end(), value) - limits.begin()];
  }
  kernels::Histogram histogram;
  histogram.add<double>(values);
  EXPECT_EQ(histogram.counts, expected);
}

TEST(Png, RoundTripsAndConverts) {
  for (const DType dtype : {uint8, uint16}) {
    for (const std::int64_t channels : {1, 2, 3, 4}) {
      std::vector<int> values(6 * channels);
      for (int i = 0; i < std::ssize(values); ++i) values[i] = i * 2531;
      const Tensor image = Tensor::of(values, {2, 3, channels}).cast(dtype);
      const std::string png = formats::encode_png(image);
      EXPECT_TRUE(identical(formats::decode_png(png, 0, dtype), image));
      for (const int wanted : {1, 2, 3, 4}) {
        EXPECT_EQ(formats::decode_png(png, wanted).shape(), Shape({2, 3, wanted}));
      }
      for (std::size_t size = 0; size < png.size(); ++size) {
        EXPECT_EQ(code_of([&] { formats::decode_png(png.substr(0, size)); }),
                  Code::kInvalidArgument);
      }
    }
  }
  const std::string grey = formats::encode_png(Tensor::of<std::uint8_t>({9}, {1, 1, 1}));
  EXPECT_EQ(formats::decode_png(grey, 4).to_string(), "[[[9 9 9 255]]]");
}

TEST_F(Files, ASaverOfEverythingStoresTables) {
  const Output table = call(
      "MutableHashTableV2", {},
      {{"key_dtype", int64}, {"value_dtype", int64}, {"use_node_name_sharing", true}}, "table");
  const Output keys = constant({4, 5}, int64);
  const train::Saver saver;
  Session first;
  first.run(create_op("LookupTableInsertV2", {table, keys, keys}));
  Session second;
  EXPECT_TRUE(saver.restore(second, saver.save(first, prefix)).empty());
  EXPECT_EQ(second.run(call("LookupTableSizeV2", {table})).item<std::int64_t>(), 2);
  EXPECT_EQ(train::CheckpointReader(prefix).keys(), (std::vector{"table-keys"s, "table-values"s}));
}

TEST_F(Files, ASaverRestoresItsLatestCheckpoint) {
  const Variable count(0, "count");
  const Output increment = count.assign_add(1);
  const train::Saver saver({.max_to_keep = 1});
  Session session;
  session.run(global_variables_initializer());
  for (int step = 0; step < 3; ++step)
    saver.save(session, prefix, session.run(increment).item<int>());
  EXPECT_FALSE(train::checkpoint_exists(prefix + "-2"));

  Session later;
  saver.restore(later, train::latest_checkpoint(folder).value());
  EXPECT_EQ(later.run(count).item<int>(), 3);
}

TEST_F(Files, ASaverTakesItsVariablesInBraces) {
  const Variable first(1, "first");
  const Variable second(2, "second");
  Session session;
  session.run(global_variables_initializer());
  train::Saver({first, second}, {.max_to_keep = 1}).save(session, prefix);
  train::Saver({{"first", second}, {"second", first}}).restore(session, prefix);
  EXPECT_EQ(session.run(first).item<int>(), 2);
  train::Saver({first}).restore(session, prefix);
  EXPECT_EQ(session.run(first).item<int>(), 1);
  EXPECT_EQ(session.run(second).item<int>(), 1);
}

TEST_F(Files, ASaverRestoresASliceOfATensor) {
  train::write_checkpoint(prefix, {{"w", Tensor::of<std::string>({"a", "b", "c", "d"}, {2, 2})}});
  const Variable column(Tensor(DType::kString, {2, 1}));
  Session session;
  train::Saver({train::Saveable("w", column, "2 2 -:1,1")}).restore(session, prefix);
  EXPECT_EQ(session.run(column).to_vector<std::string>(), std::vector({"b"s, "d"s}));
}

TEST_F(Files, FalseSizesInASoundIndexAllocateNothing) {
  for (const std::int64_t bytes : {std::int64_t{4}, std::int64_t{4} << 50, std::int64_t{-4}}) {
    train::write_checkpoint(prefix, {{"v", Tensor::of({1.0F})}});
    auto index =
        formats::BundleIndex::read({formats::File::to_read(prefix + ".index"), "an index"});
    index.entries["v"].mutable_shape()->mutable_dim(0)->set_size(std::int64_t{1} << 50);
    index.entries["v"].set_size(bytes);
    formats::write_file(prefix + ".index", index.to_bytes());
    EXPECT_EQ(code_of([&] { train::CheckpointReader(prefix).read("v"); }), Code::kDataLoss);
  }
}

TEST_F(Files, TablesMayBeCompressedWithSnappy) {
  std::string file;
  const auto add_block = [&](const std::string& entry) {
    std::string block;
    const std::string plain = entry + "\0\0\0\0\1\0\0\0"s;
    snappy::Compress(plain.data(), plain.size(), &block);
    std::string handle = {static_cast<char>(file.size()), static_cast<char>(block.size())};
    block += '\1';
    file.append(block).append(formats::bytes_of(formats::masked(formats::crc32c(block))));
    return handle;
  };
  const std::string data = add_block("\0\1\x50k"s + std::string(0x50, 'v'));
  std::string footer = add_block("");
  footer += add_block("\0\1\2k"s + data);
  footer.resize(40);
  formats::write_file(prefix, file + footer + "\x57\xfb\x80\x8b\x24\x75\x47\xdb");
  std::string found;
  formats::TableReader(formats::File::to_read(prefix), "a table")
      .find("k", [&](std::string_view /*key*/, std::string_view value) { found = value; });
  EXPECT_EQ(found, std::string(0x50, 'v'));
}

TEST_F(Files, ARecordIsParsed) {
  RecordWriter(prefix, Compression::kGzip).write("\n\x0c\n\n\n\1x\x12\5\x1a\3\n\1\7");
  RecordReader reader(prefix, Compression::kGzip);
  const ParsedFeatures parsed = parse_single_example(reader.next().value(), {{"x", {int64}}});
  EXPECT_EQ(Session().run(parsed.at("x").values).item<std::int64_t>(), 7);
  EXPECT_FALSE(reader.next());
}

TEST_F(Files, EventsAreWrittenAtOnce) {
  summary::FileWriter writer(folder);
  writer.add_summary(Session().run(summary::scalar("loss", 0.5)), 1);
  writer.add_scalar("rate", 2, 1);
  RecordReader reader(formats::matching_files(folder + "/events.*").at(0));
  for (const char* text : {"brain.Event:2", "loss", "rate"}) {
    EXPECT_NE(reader.next().value().find(text), std::string::npos);
  }
}

}  // namespace
}  // namespace suiro

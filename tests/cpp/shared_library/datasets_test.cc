#include <algorithm>
#include <fstream>

#include "support.h"

namespace suiro::test {
namespace {

using Datasets = Model;
using datasets::Dataset;
using Numbers = std::vector<double>;

/// The first component of every element.
std::vector<Tensor> drain(Session& session, const datasets::Iterator& iterator) {
  const Output next = iterator.get_next()[0];
  std::vector<Tensor> elements;
  expect_error(Code::kOutOfRange, "End of sequence", [&] {
    while (true) elements.push_back(session.run(next));
  });
  return elements;
}

Numbers joined(const std::vector<Tensor>& elements) {
  Numbers all;
  for (const Tensor& element : elements) std::ranges::copy(numbers(element), back_inserter(all));
  return all;
}

Numbers all_of(const Dataset& dataset) {
  Session session;
  return joined(drain(session, dataset.one_shot_iterator()));
}

TEST_F(Datasets, Transform) {
  const Dataset six = datasets::range(6);
  const auto squared = [](const Outputs& x) { return Outputs{x[0] * x[0]}; };
  const auto is_odd = [](const Outputs& x) { return equal(x[0] % 2, 1); };
  const auto twice = [](const Outputs& x) { return datasets::from_tensors({x[0]}).repeat(2); };
  EXPECT_EQ(all_of(six.filter(is_odd).map(squared, 2).prefetch()), (Numbers{1, 9, 25}));
  EXPECT_EQ(all_of(six.skip(1).take(2).cache().repeat(2)), (Numbers{1, 2, 1, 2}));
  EXPECT_EQ(all_of(six.shard(3, 1).concatenate(six.take(1))), (Numbers{1, 4, 0}));
  EXPECT_EQ(all_of(six.take(2).flat_map(twice)), (Numbers{0, 0, 1, 1}));
  EXPECT_EQ(all_of(six.take(2).interleave(twice, 2)), (Numbers{0, 1, 0, 1}));
  EXPECT_EQ(all_of(six.batch(4, true).unbatch()), (Numbers{0, 1, 2, 3}));
  EXPECT_EQ(six.batch(4, true).components()[0].shape, Shape{4});
  EXPECT_EQ(six.batch(4).components()[0].shape, Shape{-1});

  const auto sum = [](const Outputs& x) { return Outputs{cast(x[0], float32) + x[1] + x[2]}; };
  const Dataset rows = datasets::from_tensor_slices({{10.0, 20.0}, {100.0, 200.0}});
  EXPECT_EQ(all_of(datasets::zip({six, rows}).map(sum)), (Numbers{110, 221}));
  const Dataset ragged = datasets::range(1, 3).map([](auto x) { return Outputs{range(x[0])}; });
  EXPECT_EQ(all_of(ragged.padded_batch(2, {.values = {-1}})), (Numbers{0, -1, 0, 1}));
  EXPECT_EQ(all_of(ragged.padded_batch(2, {.shapes = {Shape{3}}})), (Numbers{0, 0, 0, 0, 1, 0}));
}

TEST_F(Datasets, ShuffleAlikeForOneSeed) {
  const auto order = [](int seed) { return all_of(datasets::range(20).shuffle(20, {seed})); };
  EXPECT_EQ(order(1), order(1));
  EXPECT_NE(order(1), order(2));
  EXPECT_TRUE(std::ranges::is_permutation(order(1), all_of(datasets::range(20))));
}

TEST_F(Datasets, CaptureFeedsAndRunEffects) {
  const Output offset = placeholder(int64, {});
  const Variable calls(0);
  const Dataset shifted = datasets::range(3).map([&](const Outputs& x) {
    calls.assign_add(1);
    return Outputs{x[0] + offset};
  });
  const datasets::Iterator iterator = shifted.initializable_iterator();
  const datasets::Iterator general(shifted.components());
  Session session = started();
  session.run(iterator.initializer(), {{offset, 10}});
  const Output handle = iterator.string_handle();
  EXPECT_EQ(joined(drain(session, datasets::Iterator::from_string_handle(handle, {{int64, {}}}))),
            (Numbers{10, 11, 12}));
  EXPECT_EQ(session.run(calls).item<int>(), 3);
  session.run(general.make_initializer(datasets::range(2)));
  EXPECT_EQ(joined(drain(session, general)), (Numbers{0, 1}));
}

TEST_F(Datasets, ReadFiles) {
  for (const int file : {0, 1}) {
    RecordWriter writer(path(std::to_string(file) + ".gz"), Compression::kGzip);
    for (const int i : {0, 1}) {
      writer.write(serialize_example({{"x", Tensor::of({file + 0.5, i + 0.5})},
                                      {"n", Tensor::scalar(i)},
                                      {"s", Tensor::scalar(std::string("ab"))}}));
    }
  }
  const auto parse = [](const Outputs& records) {
    const ParsedFeatures parsed = parse_example(
        records[0], {{"x", {float32, {2}}}, {"n", {int64, {1}}}, {"s", {DType::kString}}});
    return Outputs{parsed.at("x").values + cast(parsed.at("n").values, float32)};
  };
  const Dataset records =
      datasets::tfrecords(datasets::list_files(path("*.gz")), {Compression::kGzip, 2});
  EXPECT_EQ(all_of(records.batch(3).map(parse)), (Numbers{.5, .5, 1.5, .5, 1.5, 2.5, 2.5, 2.5}));

  std::ofstream(path("lines")) << "ab\ncd\n";
  Session session;
  const auto texts = [&](const Dataset& dataset) {
    return drain(session, dataset.batch(9).one_shot_iterator())[0].to_vector<std::string>();
  };
  EXPECT_EQ(texts(datasets::text_lines(path("lines"))), (Names{"ab", "cd"}));
  EXPECT_EQ(texts(datasets::fixed_length_records(path("lines"), {2, 1, 1})), (Names{"b\n", "cd"}));
}

TEST_F(Datasets, NameWhatDoesNotFit) {
  const Dataset six = datasets::range(6);
  expect_error(Code::kBadValue, "(int32 [2], int32 [3])", [] {
    datasets::from_tensor_slices({{1, 2}, {1, 2, 3}});
  });
  expect_error(Code::kBadValue, "is a scalar", [&] { six.unbatch(); });
  expect_error(Code::kBadValue, "a scalar bool", [&] { six.filter([](auto x) { return x[0]; }); });
  expect_error(Code::kBadValue, "an empty function", [&] { six.map({}); });
  expect_error(Code::kBadValue, "at least one",
               [&] { all_of(six.map([](auto) { return Outputs{}; })); });
  expect_error(Code::kBadType, "types differ",
               [&] { six.concatenate(datasets::from_tensors({1.0})); });
  expect_error(Code::kBadType, "must hold one string", [&] { datasets::tfrecords(six); });
  expect_error(Code::kBadValue, "no initializer", [&] { six.one_shot_iterator().initializer(); });
  expect_error(Code::kBadType, "the dataset's are (int64 [?])",
               [&] { datasets::Iterator(six.components()).make_initializer(six.batch(2)); });
}

}  // namespace
}  // namespace suiro::test

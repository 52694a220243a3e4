// Drawing classes to set against the true ones, for the sampled losses.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "ops/array/movement.h"
#include "ops/op.h"
#include "ops/random/random_stream.h"

namespace suiro {
namespace {

using std::int64_t;

/// Reads a Philox stream two words at a time.
class Draws {
 public:
  explicit Draws(kernels::Philox start) : next_(start) {}

  /// Without bias: the few lowest values that would cause it are drawn again.
  std::uint64_t below(std::uint64_t limit) {
    const std::uint64_t least = std::has_single_bit(limit) ? 0 : ~std::uint64_t{0} % limit + 1;
    std::uint64_t bits = words();
    while (bits < least) bits = words();
    return bits % limit;
  }

  double fraction() {
    constexpr std::uint64_t kScale = std::uint64_t{1} << 52;
    return static_cast<double>(std::rotl(words(), 32) % kScale) / kScale;
  }

 private:
  std::uint64_t words() {
    if (used_ == 0)
      kernels::philox_words(std::exchange(next_, next_.skipping(kWords / 4)), kWords,
                            words_.data());
    const std::uint64_t pair = words_[used_] | std::uint64_t{words_[used_ + 1]} << 32;
    used_ = (used_ + 2) % kWords;
    return pair;
  }

  static constexpr int kWords = 128;

  kernels::Philox next_;
  std::array<std::uint32_t, kWords> words_ = {};
  int used_ = 0;
};

/// Holds up to a given number of classes, by open addressing.
class ClassSet {
 public:
  explicit ClassSet(int64_t most)
      : slots_(std::bit_ceil(static_cast<std::uint64_t>(4 * most)), -1) {}

  /// Whether it is new.
  bool insert(int64_t id) {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    std::size_t at = id * kGoldenRatio >> 32;
    while (slots_[at &= slots_.size() - 1] >= 0 && slots_[at] != id) ++at;
    return std::exchange(slots_[at], id) < 0;
  }

 private:
  std::vector<int64_t> slots_;
};

void sampler_shape(ShapeContext& c) {
  const Shape labels = with_rank(c.input(0), 2, "true_classes");
  const auto num_true = c.attr<int64_t>("num_true");
  const auto num_sampled = c.attr<int64_t>("num_sampled");
  require(num_true > 0 && num_sampled > 0,
          "num_true is {} and num_sampled {}; both must be positive", num_true, num_sampled);
  require(dims_compatible(labels[1], num_true), "true_classes has shape {}, but num_true is {}",
          labels, num_true);
  c.set_output(0, {num_sampled});
  c.set_output(1, {labels[0], num_true});
  c.set_output(2, {num_sampled});
}

/// `possible` is the number of classes that `draw` can give.
void sample(KernelContext& c, int64_t possible, FunctionRef<int64_t(Draws&)> draw,
            FunctionRef<double(int64_t)> probability) {
  constexpr int kBlocksReservedPerSample = 512;
  const int64_t count = c.output_shape(0)[0];
  const bool is_unique = c.attr<bool>("unique");
  require(possible >= (is_unique ? count : 1), "cannot draw {} candidates from {} classes", count,
          possible);
  auto* sampled = c.allocate(0).data<int64_t>();
  Draws draws(take_blocks(c, count * kBlocksReservedPerSample));
  ClassSet seen(is_unique ? count : 0);

  int64_t tries = 0;
  for (int64_t found = 0; found < count; ++tries) {
    require(tries < (1 << 24) + 1024 * count, "{} draws gave only {} of {} different classes",
            tries, found, count);
    sampled[found] = draw(draws);
    if (!is_unique || seen.insert(sampled[found])) ++found;
  }
  const auto expected_count = [&](int64_t id) {
    const auto p = static_cast<float>(probability(id));
    const auto times = static_cast<float>(tries);
    return tries == count ? p * times : -std::expm1(times * std::log1p(-p));
  };
  const auto* labels = c.input(0).data<int64_t>();
  std::transform(labels, labels + c.input(0).size(), c.allocate(1).data<float>(), expected_count);
  std::transform(sampled, sampled + count, c.allocate(2).data<float>(), expected_count);
}

void uniform_sampler_kernel(KernelContext& c) {
  const auto range = c.attr<int64_t>("range_max");
  sample(
      c, range, [&](Draws& draws) { return static_cast<int64_t>(draws.below(range)); },
      [&](int64_t) { return 1 / static_cast<double>(range); });
}

void log_uniform_kernel(KernelContext& c) {
  const auto range = c.attr<int64_t>("range_max");
  const double span = std::log1p(static_cast<double>(range));
  sample(
      c, range,
      [&](Draws& draws) {
        return (static_cast<int64_t>(std::exp(draws.fraction() * span)) - 1) % range;
      },
      [&](int64_t id) { return std::log1p(1 / (static_cast<double>(id) + 1)) / span; });
}

/// The running sums of the classes' weights, from 0.
struct Unigrams final : Resource {
  explicit Unigrams(const Attrs& attrs) : sums{0} {
    if (!attrs.get<std::string>("vocab_file").empty() || attrs.get<int64_t>("num_shards") != 1) {
      fail(Code::kUnimplemented, "suiro does not support vocab_file or shards; give unigrams");
    }
    const auto& counts = attrs.get<std::vector<float>>("unigrams");
    const auto reserved = attrs.get<int64_t>("num_reserved_ids");
    const auto range = attrs.get<int64_t>("range_max");
    require(reserved >= 0 && range >= reserved && range - reserved == std::ssize(counts),
            "range_max is {}, but there are {} unigrams and {} reserved ids", range, counts.size(),
            reserved);
    sums.resize(reserved + 1);
    const auto distortion = attrs.get<float>("distortion");
    for (const float count : counts) {
      const double weight = std::pow(count, distortion);
      require(weight >= 0 && std::isfinite(weight), "a unigram cannot have the count {}", count);
      if (weight > 0) ++possible;
      sums.push_back(sums.back() + weight);
    }
    starts.resize(std::bit_ceil(sums.size()) + 1);
    const auto parts = static_cast<double>(starts.size() - 1);
    for (int64_t part = 0, id = 0; part < std::ssize(starts); ++part) {
      const double point = static_cast<double>(part) / parts * sums.back();
      while (id + 2 < std::ssize(sums) && sums[id + 1] <= point) ++id;
      starts[part] = id;
    }
  }

  int64_t class_at(double fraction) const {
    const auto part = static_cast<int64_t>(fraction * static_cast<double>(starts.size() - 1));
    const double* first = sums.data() + 1;
    return std::upper_bound(first + starts[part], first + starts[part + 1],
                            fraction * sums.back()) -
           first;
  }

  std::vector<double> sums;
  /// The class at each of some equal steps through the total, which shortens a search.
  std::vector<int64_t> starts;

  int64_t possible = 0;
};

void unigram_kernel(KernelContext& c) {
  const auto& unigrams = static_cast<const Unigrams&>(distribution_of(
      c, [&]() -> std::shared_ptr<Resource> { return std::make_shared<Unigrams>(c.attrs()); }));
  const std::vector<double>& sums = unigrams.sums;
  const RowNumbers checked(c.input(0), std::ssize(sums) - 1, "true_classes");
  sample(
      c, unigrams.possible, [&](Draws& draws) { return unigrams.class_at(draws.fraction()); },
      [&](int64_t id) { return (sums[id + 1] - sums[id]) / sums.back(); });
}

void all_kernel(KernelContext& c) {
  Tensor& sampled = c.allocate(0);
  std::iota(sampled.data<int64_t>(), sampled.data<int64_t>() + sampled.size(), 0);
  for (const int i : {1, 2}) fill_with(Tensor::scalar(1.0F), c.allocate(i));
}

void hits_shape(ShapeContext& c) {
  merge_shapes(c.input(0), {kUnknown, c.attr<int64_t>("num_true")});
  with_rank(c.input(1), 1, "sampled_candidates");
  for (int i = 0; i < 3; ++i) c.set_output(i, {kUnknown});
}

void hits_kernel(KernelContext& c) {
  std::unordered_map<int64_t, int64_t> places;
  for (int64_t i = 0; i < c.input(1).size(); ++i) places[c.input(1).data<int64_t>()[i]] = i;
  std::vector<std::int32_t> rows;
  std::vector<int64_t> hits;
  for (int64_t i = 0; i < c.input(0).size(); ++i) {
    const auto place = places.find(c.input(0).data<int64_t>()[i]);
    if (place == places.end()) continue;
    rows.push_back(static_cast<std::int32_t>(i / c.input(0).dim(1)));
    hits.push_back(place->second);
  }
  c.set_output(0, Tensor::of(rows));
  c.set_output(1, Tensor::of(hits));
  c.set_output(2, Tensor::of(std::vector(hits.size(), std::numeric_limits<float>::lowest())));
}

}  // namespace

void register_candidate_ops(Registry& ops) {
  const auto add = [&](const std::string& kind, std::string_view attrs, Kernel kernel) {
    ops.add(kind + "CandidateSampler",
            fmt::format("(true_classes: int64; num_true: int, num_sampled: int, unique: bool{},"
                        " seed: int = 0, seed2: int = 0) -> sampled_candidates: int64,"
                        " true_expected_count: float32, sampled_expected_count: float32",
                        attrs))
        .with_effect(Effect::kStateful)
        .shape(sampler_shape)
        .kernel(kernel)
        .no_gradient();
  };
  add("Uniform", ", range_max: int", uniform_sampler_kernel);
  add("LogUniform", ", range_max: int", log_uniform_kernel);
  add("FixedUnigram",
      ", range_max: int, vocab_file: string = '', distortion: float = 1, num_reserved_ids: int = 0,"
      " num_shards: int = 1, shard: int = 0, unigrams: list(float) = []",
      unigram_kernel);
  add("All", "", all_kernel);
  ops.add(
         "ComputeAccidentalHits(true_classes: int64, sampled_candidates: int64; num_true: int,"
         " seed: int = 0, seed2: int = 0) -> indices: int32, ids: int64, weights: float32")
      .shape(hits_shape)
      .kernel(hits_kernel)
      .no_gradient();
}

}  // namespace suiro

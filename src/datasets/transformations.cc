// The datasets that are made from another.
#include <algorithm>
#include <optional>
#include <utility>

#include "core/elements.h"
#include "core/fail.h"
#include "core/shape_math.h"
#include "datasets/building.h"
#include "datasets/function.h"
#include "datasets/seeds.h"
#include "suiro/array.h"
#include "suiro/math.h"
#include "suiro/scope.h"

namespace suiro::datasets {
namespace {

/// The op `type` of `input` and `arguments`, whose elements are like those of `input`.
Dataset followed_by(const Dataset& input, std::string_view type, std::vector<Input> arguments,
                    const Name& name, Attrs attrs = {}) {
  arguments.insert(arguments.begin(), input.handle());
  return {create_op(type, arguments, std::move(attrs), name).output(), input.components()};
}

template <class Function>
const Function& given_function(const Function& function, std::string_view transformation) {
  if (!function) fail(Code::kBadValue, "{} was given an empty function", transformation);
  return function;
}

/// An op that calls `function` on each element of `input`, and reads the dataset that it gives.
Dataset reading(const Dataset& input, std::string_view scope,
                const std::function<Dataset(const Outputs&)>& function, std::string_view type,
                std::vector<Input> arguments, const Name& name) {
  Components components;
  const TracedFunction traced = trace(scope, input.components(), [&](const Outputs& element) {
    const Dataset result = function(element);
    components = result.components();
    return Outputs{result.handle()};
  });
  arguments.insert(arguments.begin(), input.handle());
  return {traced.called_by(type, std::move(arguments), name), components};
}

/// A number of calls may be a tensor of any integer type.
Input count_of(const Input& calls) {
  return calls.is_literal() ? calls : Input(cast(calls, int64));
}

/// The first axis of a batch.
Shape batch_axis(const Input& size, const Input& drop_remainder) {
  const Tensor known = size.static_value();
  const Tensor drops = drop_remainder.static_value();
  const auto is_scalar = [](const Tensor& value) {
    return value && value.rank() == 0 && value.dtype() != DType::kString;
  };
  if (!is_scalar(known) || !is_scalar(drops) || !drops.cast(DType::kBool).item<bool>()) {
    return {kUnknown};
  }
  const auto count = known.cast(int64).item<std::int64_t>();
  if (count < 0) fail(Code::kBadValue, "the batch size is {}, but must be positive", count);
  return {count};
}

struct PaddedShape {
  /// With -1 for those that each batch decides.
  Output sizes;
  Shape known;
};

PaddedShape padded_shape(const Input& wanted, const Component& component) {
  Shape known = component.shape;
  if (const Tensor value = wanted.static_value()) {
    known = value.size() == 0 ? Shape{} : Shape(to_integers(value));
  } else if (wanted.kind() == Input::Kind::kList) {
    std::vector<Input> sizes;
    for (const Input& size : wanted.items()) sizes.emplace_back(cast(size, int64));
    return {stack(sizes), Shape::unknown(static_cast<int>(sizes.size()))};
  } else if (wanted) {
    const std::int64_t rank = wanted.shape().dim(0);
    return {cast(wanted, int64),
            rank == kUnknown ? Shape::unknown() : Shape::unknown(static_cast<int>(rank))};
  }
  if (!known.has_rank() || (component.shape.has_rank() && component.shape.rank() != known.rank())) {
    fail(Code::kBadValue,
         "a component of shape {} cannot be padded to {}; give a shape of its rank",
         component.shape, known);
  }
  return {constant(known, int64, Shape{known.rank()}), known};
}

Output padding_value(const Input& given, const Component& component) {
  if (!given) return constant(Tensor::zeros(component.dtype, {}));
  const Output value = convert_preferring(given, component.dtype);
  if (value.dtype() != component.dtype) {
    fail(Code::kBadType, "a component of type {} cannot be padded with a value of type {}",
         component.dtype, value.dtype());
  }
  if (!value.shape().is_compatible_with({})) {
    fail(Code::kBadValue, "a padding value must be a scalar, not of shape {}", value.shape());
  }
  return value;
}

std::vector<Input> one_for_each(std::vector<Input> given, const Components& components,
                                std::string_view what) {
  if (!given.empty() && given.size() != components.size()) {
    fail(Code::kBadValue, "padded_batch was given {} {}, but the elements are {}", given.size(),
         what, describe(components));
  }
  given.resize(components.size());
  return given;
}

}  // namespace

Components components_of(const Outputs& tensors) {
  Components components;
  for (const Output tensor : tensors) components.push_back({tensor.dtype(), tensor.shape()});
  return components;
}

std::string describe(const Components& components) {
  std::string text;
  for (const auto& [dtype, shape] : components) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", dtype, shape);
  }
  return "(" + text + ")";
}

Components rows_of(Components components, std::string_view function) {
  if (std::ranges::any_of(components, [](const auto& each) { return each.shape.rank() == 0; })) {
    fail(Code::kBadValue, "{} needs tensors that have rows, but one of {} is a scalar", function,
         describe(components));
  }
  for (Component& each : components) each.shape = each.shape.slice(1, each.shape.rank());
  return components;
}

Dataset::Dataset(Output handle, Components components)
    : handle_(handle), components_(std::move(components)) {
  if (handle.dtype() != DType::kResource) {
    fail(Code::kBadType, "'{}' is {}, and not a dataset's handle", handle.name(), handle.dtype());
  }
}

Dataset Dataset::map(const std::function<Outputs(const Outputs&)>& function,
                     const Input& parallel_calls, const Name& name) const {
  const GraphScope graph(handle_.graph());
  const CountedAs counted(1 + constants_for({parallel_calls}), handle_.graph());
  const TracedFunction traced = trace("Dataset_map", components_, given_function(function, "map"));
  const Output mapped = parallel_calls ? traced.called_by("ParallelMapDataset",
                                                          {handle_, count_of(parallel_calls)}, name)
                                       : traced.called_by("MapDataset", {handle_}, name);
  return {mapped, components_of(traced.results)};
}

Dataset Dataset::filter(const std::function<Output(const Outputs&)>& predicate,
                        const Name& name) const {
  const GraphScope graph(handle_.graph());
  const TracedFunction traced = trace("Dataset_filter", components_, [&](const Outputs& element) {
    return Outputs{checked_condition(given_function(predicate, "filter")(element))};
  });
  return {traced.called_by("FilterDataset", {handle_}, name), components_};
}

Dataset Dataset::flat_map(const std::function<Dataset(const Outputs&)>& function,
                          const Name& name) const {
  const GraphScope graph(handle_.graph());
  const CountedAs counted(1, handle_.graph());
  return reading(*this, "Dataset_flat_map", given_function(function, "flat_map"),
                 "InterleaveDataset", {1, 1}, name);
}

Dataset Dataset::interleave(const std::function<Dataset(const Outputs&)>& function,
                            const Input& cycle_length, const InterleaveOptions& options,
                            const Name& name) const {
  const GraphScope graph(handle_.graph());
  const CountedAs counted(
      1 + constants_for({cycle_length, options.block_length, options.parallel_calls}),
      handle_.graph());
  std::vector<Input> arguments = {cycle_length, options.block_length};
  if (options.parallel_calls) arguments.push_back(count_of(options.parallel_calls));
  return reading(*this, "Dataset_interleave", given_function(function, "interleave"),
                 options.parallel_calls ? "ParallelInterleaveDatasetV2" : "InterleaveDataset",
                 std::move(arguments), name);
}

Dataset Dataset::shuffle(const Input& buffer_size, const ShuffleOptions& options,
                         const Name& name) const {
  const Graph graph = handle_.graph();
  const GraphScope in_graph(graph);
  const Output size = convert(buffer_size, int64, {"buffer_size", name.where});
  const CountedAs counted(nodes_for_seeds(options.seed, graph) + 1, graph);
  const auto [first, second] = seeds_for(options.seed, graph);
  return followed_by(*this, "ShuffleDataset", {size, first, second}, name,
                     {{"reshuffle_each_iteration", options.reshuffle_each_iteration}});
}

Dataset Dataset::repeat(const Input& count, const Name& name) const {
  const Operation last = handle_.op();
  if (last.type() != "ShuffleDataset" || !last.attrs().get<bool>("reshuffle_each_iteration")) {
    return followed_by(*this, "RepeatDataset", {count}, name);
  }
  // TensorFlow merges the two, and that decides the seeded order.
  return followed_by({last.input(0), components_}, "ShuffleAndRepeatDataset",
                     {last.input(1), last.input(2), last.input(3), count}, name);
}

Dataset shuffle_and_repeat(const Dataset& dataset, const Input& buffer_size, const Input& count,
                           const Input& seed) {
  const Graph graph = dataset.handle().graph();
  const int constants = constants_for({buffer_size, count});
  const CountedAs whole(constants + nodes_for_seeds(seed, graph) + 1, graph);
  const Output size = [&] {
    const GraphScope in_graph(graph);
    const CountedAs before_seeds(constants, graph);
    return convert(buffer_size, int64);
  }();
  return dataset.shuffle(size, {.seed = seed}).repeat(count);
}

Dataset Dataset::take(const Input& count, const Name& name) const {
  return followed_by(*this, "TakeDataset", {count}, name);
}

Dataset Dataset::skip(const Input& count, const Name& name) const {
  return followed_by(*this, "SkipDataset", {count}, name);
}

Dataset Dataset::shard(const Input& num_shards, const Input& index, const Name& name) const {
  return followed_by(*this, "ShardDataset", {num_shards, index}, name);
}

Dataset Dataset::concatenate(const Dataset& other, const Name& name) const {
  if (!std::ranges::equal(components_, other.components_, {}, &Component::dtype,
                          &Component::dtype)) {
    fail(Code::kBadType, "cannot concatenate datasets of {} and {}, whose types differ",
         describe(components_), describe(other.components_));
  }
  Components both = components_;
  for (std::size_t i = 0; i < both.size(); ++i) {
    both[i].shape = common_shape(both[i].shape, other.components_[i].shape);
  }
  return {call("ConcatenateDataset", {handle_, other.handle_}, {}, name), both};
}

Dataset Dataset::batch(const Input& size, const Input& drop_remainder, const Name& name) const {
  const Shape leading = batch_axis(size, drop_remainder);
  Components batches = components_;
  for (Component& each : batches) each.shape = leading.concat(each.shape);
  return {call("BatchDatasetV2", {handle_, size, drop_remainder}, {}, name), batches};
}

Dataset Dataset::padded_batch(const Input& size, const PaddingOptions& options,
                              const Name& name) const {
  const GraphScope graph(handle_.graph());
  const std::vector<Input> wanted = one_for_each(options.shapes, components_, "shapes");
  const std::vector<Input> values = one_for_each(options.values, components_, "values");
  const Shape leading = batch_axis(size, options.drop_remainder);
  Components batches = components_;
  Outputs shapes;
  Outputs paddings;
  for (std::size_t i = 0; i < batches.size(); ++i) {
    const PaddedShape padded = padded_shape(wanted[i], components_[i]);
    batches[i].shape = leading.concat(padded.known);
    shapes.push_back(padded.sizes);
    paddings.push_back(padding_value(values[i], components_[i]));
  }
  return {call("PaddedBatchDatasetV2", {handle_, size, options.drop_remainder, shapes, paddings},
               {}, name),
          batches};
}

Dataset Dataset::unbatch(const Name& name) const {
  const Components rows = rows_of(components_, "unbatch");
  const CountedAs counted(2, handle_.graph());
  return {call("UnbatchDataset", {handle_}, {}, name), rows};
}

Dataset Dataset::cache(const Input& filename, const Name& name) const {
  return cache_in_files(*this, filename, {}, name);
}

Dataset cache_in_files(const Dataset& dataset, const Input& filename,
                       const std::vector<std::int64_t>& sparse_starts, const Name& name) {
  const Input path = filename ? filename : Input("");
  const CountedAs counted(1 + constants_for({path}), dataset.handle().graph());
  if (path.is_literal() && path.dtype() == DType::kString && path.shape().rank() == 0 &&
      path.static_value().item<std::string>().empty()) {
    return followed_by(dataset, "CacheDataset", {}, name);
  }
  std::vector<DType> dtypes;
  for (const Component& component : dataset.components()) dtypes.push_back(component.dtype);
  return followed_by(dataset, "FileCacheDataset", {path}, name,
                     {{"output_types", dtypes}, {"sparse_starts", sparse_starts}});
}

Dataset Dataset::prefetch(const Input& buffer_size, const Name& name) const {
  return followed_by(*this, "PrefetchDataset", {buffer_size}, name);
}

}  // namespace suiro::datasets

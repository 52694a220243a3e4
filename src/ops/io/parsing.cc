// Ops that turn serialized Examples, tensors and raw bytes into tensors.
#include <algorithm>
#include <climits>
#include <cstring>

#include "core/parallel.h"
#include "formats/features.h"
#include "formats/proto/example.pb.h"
#include "formats/proto/tensor.pb.h"
#include "formats/tensor_proto.h"
#include "graph/empty_lists.h"
#include "ops/op.h"

namespace suiro {
namespace {

using formats::FeatureColumn;
using Keys = std::vector<std::string>;
using Types = std::vector<DType>;

/// Where an op keeps the description of some features. Its outputs for them are the sparse ones'
/// indices, values and shapes, then the dense ones.
struct Group {
  const char* sparse_keys;
  const char* dense_keys;
  const char* sparse_types;
  const char* dense_types;
  const char* dense_shapes;
};

constexpr Group kPlain = {"sparse_keys", "dense_keys", "sparse_types", "Tdense", "dense_shapes"};
constexpr Group kContext = {"context_sparse_keys", "context_dense_keys", "context_sparse_types",
                            "Tcontext_dense", "context_dense_shapes"};
constexpr Group kLists = {"feature_list_sparse_keys", "feature_list_dense_keys",
                          "feature_list_sparse_types", "feature_list_dense_types",
                          "feature_list_dense_shapes"};

std::int64_t length_of(const ArgDef& arg, const Attrs& attrs) {
  if (arg.is_type_list) return std::ssize(attrs.get<Types>(arg.type_attr));
  return arg.is_list() ? attrs.get<std::int64_t>(arg.count_attr) : 1;
}

/// The strings of the attr, or of all the tensors of the input, with that name.
Keys keys_in(const KernelContext& c, std::string_view name) {
  if (const Attr* attr = c.attrs().find(name)) return attr->as<Keys>();
  Keys keys;
  int input = 0;
  for (const ArgDef& arg : c.op().inputs) {
    for (std::int64_t left = length_of(arg, c.attrs()); left > 0; --left, ++input) {
      if (arg.name != name) continue;
      for (std::string& key : c.input(input).to_vector<std::string>())
        keys.push_back(std::move(key));
    }
  }
  return keys;
}

int first_default(const KernelContext& c) {
  std::int64_t input = 0;
  for (const ArgDef& arg : c.op().inputs) {
    if (arg.name.ends_with("dense_defaults")) break;
    input += length_of(arg, c.attrs());
  }
  return static_cast<int>(input);
}

bool is_padded(const Shape& shape) { return shape.rank() > 0 && shape[0] == kUnknown; }

/// Gives the output after the group's.
int set_shapes(ShapeContext& c, const Group& group, const Shape& rows, int output) {
  const auto sparse = static_cast<int>(c.attr<Types>(group.sparse_types).size());
  const auto& shapes = c.attr<std::vector<Shape>>(group.dense_shapes);
  require(shapes.size() == c.attr<Types>(group.dense_types).size(),
          "there must be a shape for each dense feature");
  for (const ArgDef& arg : c.op().outputs) {
    const std::string_view stem(group.sparse_keys, std::strlen(group.sparse_keys) - 4);
    require(!arg.name.starts_with(stem) || length_of(arg, c.attrs()) == sparse,
            "there must be a type for each sparse feature");
  }
  const std::int64_t rank = rows.has_rank() ? rows.rank() + 1 : kUnknown;
  for (int i = 0; i < sparse; ++i) {
    c.set_output(output + i, {kUnknown, rank});
    c.set_output(output + sparse + i, {kUnknown});
    c.set_output(output + 2 * sparse + i, {rank});
  }
  output += 3 * sparse;
  for (const Shape& shape : shapes) {
    const bool may_pad = &group == &kPlain && is_padded(shape);
    require(shape.slice(may_pad ? 1 : 0, shape.rank()).is_known(),
            "a dense feature's shape must be known, but one is {}", shape);
    c.set_output(output++, rows.concat(shape));
  }
  return output;
}

/// The shape of input 0 as a batch. `kRank` is 0 for one example, or -1 for one or a vector.
template <int kRank>
Shape batch_shape(const Shape& serialized) {
  if (kRank >= 0) return with_rank(serialized, kRank, "serialized");
  require(serialized.rank() <= 1, "serialized must be a scalar or a vector, not {}", serialized);
  return serialized;
}

template <int kRank>
void example_shape(ShapeContext& c) {
  const int first_ragged = set_shapes(c, kPlain, batch_shape<kRank>(c.input(0)), 0);
  for (int i = first_ragged; i < c.num_outputs(); ++i) c.set_output(i, {kUnknown});
}

template <int kRank>
void sequence_shape(ShapeContext& c) {
  const Shape batch = batch_shape<kRank>(c.input(0));
  const int first_length =
      set_shapes(c, kLists, batch.concat({kUnknown}), set_shapes(c, kContext, batch, 0));
  const auto dense = std::ssize(c.attr<Types>(kLists.dense_types));
  require(c.num_outputs() - first_length == kRank * dense, "Nfeature_list_dense must be {}", dense);
  for (int i = first_length; i < c.num_outputs(); ++i) c.set_output(i, batch);
}

/// Entries of one key keep their order.
template <class Entries>
void sort_by_key(Entries& entries) {
  std::stable_sort(entries.mutable_entry()->pointer_begin(), entries.mutable_entry()->pointer_end(),
                   [](const auto* a, const auto* b) { return a->key() < b->key(); });
}

/// The last value of `key` among sorted entries, or null.
template <class Entries>
auto* value_in(const Entries& entries, const std::string& key) {
  const auto after =
      std::upper_bound(entries.entry().begin(), entries.entry().end(), key,
                       [](const std::string& a, const auto& b) { return a < b.key(); });
  const bool is_found = after != entries.entry().begin() && std::prev(after)->key() == key;
  return is_found ? &std::prev(after)->value() : nullptr;
}

template <class Message>
std::vector<Message> parse_all(const Tensor& serialized) {
  constexpr bool kIsPlain = std::is_same_v<Message, proto::RawExample>;
  std::vector<Message> messages(serialized.size());
  const auto* bytes = serialized.data<std::string>();
  const double nanos_each = messages.empty() ? 0 : 1000 + static_cast<double>(bytes[0].size());
  parallel_for(serialized.size(), nanos_each, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      require(bytes[i].size() <= INT_MAX && messages[i].ParseFromString(bytes[i]),
              "Could not parse example input: the {} bytes at index {} are not a serialized {}",
              bytes[i].size(), i, kIsPlain ? "Example" : "SequenceExample");
      if constexpr (kIsPlain) {
        sort_by_key(*messages[i].mutable_features());
      } else {
        sort_by_key(*messages[i].mutable_context());
        sort_by_key(*messages[i].mutable_feature_lists());
      }
    }
  });
  return messages;
}

/// Calls `column(key, dtype)` for each feature of the group, and `dense(column, i, shape)` for the
/// dense ones. Gives the output after the group's.
template <class Column, class Dense>
int yield_group(KernelContext& c, const Group& group, int output, const Column& column,
                const Dense& dense) {
  const Keys sparse_keys = keys_in(c, group.sparse_keys);
  const Keys dense_keys = keys_in(c, group.dense_keys);
  const auto& shapes = c.attr<std::vector<Shape>>(group.dense_shapes);
  const auto count = static_cast<int>(sparse_keys.size());
  require(count == c.attr<Types>(group.sparse_types).size() && dense_keys.size() == shapes.size(),
          "there must be one key for each feature");
  for (int i = 0; i < count; ++i) {
    auto sparse = column(sparse_keys[i], c.output_dtype(output + count + i)).to_sparse();
    c.set_output(output + i, std::move(sparse.indices));
    c.set_output(output + count + i, std::move(sparse.values));
    c.set_output(output + 2 * count + i, std::move(sparse.shape));
  }
  output += 3 * count;
  for (int i = 0; i < std::ssize(shapes); ++i, ++output) {
    c.set_output(output, dense(column(dense_keys[i], c.output_dtype(output)), i, shapes[i]));
  }
  return output;
}

int yield_features(KernelContext& c, const Group& group,
                   const std::vector<const proto::RawExample::Entries*>& examples) {
  const auto column = [&](const std::string& key, DType dtype) {
    FeatureColumn result{key, dtype, c.input(0).shape()};
    for (const auto* features : examples) result.rows.push_back(value_in(*features, key));
    return result;
  };
  const auto dense = [&](const FeatureColumn& values, int i, const Shape& shape) {
    const Tensor& fallback = c.input(first_default(c) + i);
    return is_padded(shape) ? values.to_padded(shape.slice(1, shape.rank()), fallback)
                            : values.to_dense(shape, fallback);
  };
  const int output = yield_group(c, group, 0, column, dense);
  const Keys ragged = keys_in(c, "ragged_keys");
  const auto count = static_cast<int>(ragged.size());
  if (c.attrs().find("ragged_value_types") == nullptr) return output;
  require(count == c.attr<Types>("ragged_value_types").size() &&
              count == c.attr<Types>("ragged_split_types").size(),
          "there must be a key and two types for each ragged feature");
  for (int i = 0; i < count; ++i) {
    const FeatureColumn values = column(ragged[i], c.output_dtype(output + i));
    c.set_output(output + i, values.to_sparse().values);
    c.set_output(output + count + i,
                 from_integers(values.row_splits(), c.output_dtype(output + count + i)));
  }
  return output + 2 * count;
}

void example_kernel(KernelContext& c) {
  const auto examples = parse_all<proto::RawExample>(c.input(0));
  std::vector<const proto::RawExample::Entries*> features;
  features.reserve(examples.size());
  for (const proto::RawExample& example : examples) features.push_back(&example.features());
  yield_features(c, kPlain, features);
}

/// Null if there is none.
const proto::FeatureList* list_in(const proto::RawSequenceExample& example,
                                  const std::string& key) {
  return value_in(example.feature_lists(), key);
}

std::int64_t steps_in(const proto::RawSequenceExample& example, const std::string& key) {
  const proto::FeatureList* list = list_in(example, key);
  return list == nullptr ? 0 : list->feature_size();
}

void sequence_kernel(KernelContext& c) {
  const auto examples = parse_all<proto::RawSequenceExample>(c.input(0));
  std::vector<const proto::RawExample::Entries*> contexts;
  contexts.reserve(examples.size());
  for (const auto& example : examples) contexts.push_back(&example.context());
  const auto column = [&](const std::string& key, DType dtype) {
    std::int64_t longest = 0;
    for (const auto& example : examples) longest = std::max(longest, steps_in(example, key));
    FeatureColumn result{key, dtype, c.input(0).shape().concat({longest})};
    for (const auto& example : examples) {
      const std::size_t end = result.rows.size() + longest;
      if (const proto::FeatureList* list = list_in(example, key)) {
        for (const proto::Feature& step : list->feature()) result.rows.push_back(&step);
      }
      result.rows.resize(end);
    }
    return result;
  };
  const Keys optional = keys_in(c, "feature_list_dense_missing_assumed_empty");
  std::vector<Tensor> lengths;
  const auto dense = [&](const FeatureColumn& values, int /*i*/, const Shape& shape) {
    const std::string key(values.key);
    std::vector<std::int64_t> steps;
    for (const auto& example : examples) {
      require(
          list_in(example, key) != nullptr || std::count(optional.begin(), optional.end(), key) > 0,
          "the feature list '{}' is required but could not be found; use allow_missing=True", key);
      steps.push_back(steps_in(example, key));
    }
    lengths.push_back(Tensor::of(steps));
    for (const proto::Feature* step : values.rows) {
      require(step == nullptr || step->kind_case() != proto::Feature::KIND_NOT_SET,
              "a step of the feature list '{}' is empty, but must have shape {}", key, shape);
    }
    return values.to_dense(shape, Tensor::zeros(values.dtype, shape));
  };
  const int output = yield_group(c, kLists, yield_features(c, kContext, contexts), column, dense);
  for (int i = output; i < c.num_outputs(); ++i) c.set_output(i, lengths[i - output]);
}

void decode_raw_kernel(KernelContext& c) {
  const std::span strings(c.input(0).data<std::string>(), c.input(0).size());
  const DType dtype = c.output_dtype();
  const std::size_t length = strings.empty() ? 0 : strings[0].size();
  for (const std::string& bytes : strings) {
    require(bytes.size() == length, "the strings must be equally long, but have {} and {} bytes",
            length, bytes.size());
  }
  require(length % size_of(dtype) == 0, "{} bytes are not a whole number of {} values, of {} each",
          length, dtype, size_of(dtype));
  Tensor& output = c.allocate(
      0, c.input(0).shape().concat({static_cast<std::int64_t>(length / size_of(dtype))}));
  char* const first = static_cast<char*>(output.raw());
  char* last = first;
  for (const std::string& bytes : strings) last = std::copy(bytes.begin(), bytes.end(), last);
  if (dtype == DType::kBool)
    std::transform(first, last, first, [](char byte) { return byte != 0; });
  if (c.attr<bool>("little_endian")) return;
  const std::size_t width = size_of(dtype) / (is_complex(dtype) ? 2 : 1);
  for (char* number = first; number != last; number += width) std::reverse(number, number + width);
}

void parse_tensor_kernel(KernelContext& c) {
  proto::TensorProto message;
  require(message.ParseFromString(c.input(0).item<std::string>()),
          "its input is not a serialized TensorProto");
  Tensor value = tensor_from_proto(message);
  require(value.dtype() == c.output_dtype(), "the serialized tensor is {}, but out_type is {}",
          value.dtype(), c.output_dtype());
  c.set_output(0, std::move(value));
}

void serialize_tensor_kernel(KernelContext& c) {
  proto::TensorProto message;
  tensor_to_proto(c.input(0), message);
  require(message.SerializeToString(c.allocate().data<std::string>()), "the tensor is over 2 GiB");
}

/// In `signature`, each $ stands for a list of the types that a feature can have.
OpDef& add_parser(Registry& ops, std::string signature) {
  for (std::size_t at = 0; (at = signature.find('$')) != std::string::npos;) {
    signature.replace(at, 1, "list(float32|int64|string)");
  }
  return ops.add(signature).no_gradient();
}

}  // namespace

void register_parsing_ops(Registry& ops) {
  const std::string features =
      "sparse_types: $, Tdense: $, dense_shapes: list(shape)) -> sparse_indices: num_sparse*int64,"
      " sparse_values: sparse_types, sparse_shapes: num_sparse*int64, dense_values: Tdense";
  add_parser(ops,
             "ParseExample(serialized: string, names: string, sparse_keys: Nsparse*string,"
             " dense_keys: Ndense*string, dense_defaults: Tdense; Nsparse: int, Ndense: int,"
             " sparse_types: $, Tdense: $, dense_shapes: list(shape)) -> sparse_indices:"
             " Nsparse*int64, sparse_values: sparse_types, sparse_shapes: Nsparse*int64,"
             " dense_values: Tdense")
      .with_trait(TakesEmptyLists{})
      .shape(example_shape<1>)
      .kernel(example_kernel);
  add_parser(ops,
             "ParseSingleExample(serialized: string, dense_defaults: Tdense; num_sparse: int,"
             " sparse_keys: list(string), dense_keys: list(string), " +
                 features)
      .shape(example_shape<0>)
      .kernel(example_kernel);
  add_parser(ops,
             "ParseExampleV2(serialized: string, names: string, sparse_keys: string, dense_keys:"
             " string, ragged_keys: string, dense_defaults: Tdense; num_sparse: int,"
             " ragged_value_types: $, ragged_split_types: list(index), " +
                 features +
                 ", ragged_values: ragged_value_types, ragged_row_splits: ragged_split_types")
      .shape(example_shape<-1>)
      .kernel(example_kernel);

  const std::string sequences =
      "Ncontext_sparse: int = 0, Ncontext_dense: int = 0, Nfeature_list_sparse: int = 0,"
      " Nfeature_list_dense: int = 0, context_sparse_types: $ = [], Tcontext_dense: $ = [],"
      " feature_list_dense_types: $ = [], context_dense_shapes: list(shape) = [],"
      " feature_list_sparse_types: $ = [], feature_list_dense_shapes: list(shape) = []) ->"
      " context_sparse_indices: Ncontext_sparse*int64, context_sparse_values: context_sparse_types,"
      " context_sparse_shapes: Ncontext_sparse*int64, context_dense_values: Tcontext_dense,"
      " feature_list_sparse_indices: Nfeature_list_sparse*int64, feature_list_sparse_values:"
      " feature_list_sparse_types, feature_list_sparse_shapes: Nfeature_list_sparse*int64,"
      " feature_list_dense_values: feature_list_dense_types";
  add_parser(ops,
             "ParseSingleSequenceExample(serialized: string,"
             " feature_list_dense_missing_assumed_empty: string, context_sparse_keys:"
             " Ncontext_sparse*string, context_dense_keys: Ncontext_dense*string,"
             " feature_list_sparse_keys: Nfeature_list_sparse*string, feature_list_dense_keys:"
             " Nfeature_list_dense*string, context_dense_defaults: Tcontext_dense, debug_name:"
             " string; " +
                 sequences)
      .shape(sequence_shape<0>)
      .kernel(sequence_kernel);
  add_parser(ops,
             "ParseSequenceExample(serialized: string, debug_name: string, context_dense_defaults:"
             " Tcontext_dense; feature_list_dense_missing_assumed_empty: list(string),"
             " context_sparse_keys: list(string), context_dense_keys: list(string),"
             " feature_list_sparse_keys: list(string), feature_list_dense_keys: list(string), " +
                 sequences + ", feature_list_dense_lengths: Nfeature_list_dense*int64")
      .shape(sequence_shape<1>)
      .kernel(sequence_kernel);

  ops.add(
         "DecodeRaw(bytes: string; out_type: number|bool, little_endian: bool = true) -> output: "
         "out_type")
      .shape([](ShapeContext& c) { c.set_output(c.input(0).concat({kUnknown})); })
      .kernel(decode_raw_kernel)
      .no_gradient()
      .exported("decode_raw");
  ops.add("ParseTensor(serialized: string; out_type: type) -> output: out_type")
      .shape([](ShapeContext& c) { with_rank(c.input(0), 0, "serialized"); })
      .kernel(parse_tensor_kernel)
      .no_gradient()
      .exported("parse_tensor");
  ops.add("SerializeTensor(tensor: T; T: type) -> serialized: string")
      .shape(scalar_shape)
      .kernel(serialize_tensor_kernel)
      .no_gradient()
      .exported("serialize_tensor");
}

}  // namespace suiro

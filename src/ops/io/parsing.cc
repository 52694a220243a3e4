// Ops that turn serialized Examples, tensors and raw bytes into tensors.
#include <algorithm>
#include <cstring>

#include "core/parallel.h"
#include "formats/coding.h"
#include "formats/features.h"
#include "formats/tensor_proto.h"
#include "graph/empty_lists.h"
#include "ops/op.h"

namespace suiro {
namespace {

using formats::ExampleTable;
using formats::FeatureColumn;
using formats::FeatureValues;
using KeyViews = std::vector<std::string_view>;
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

std::span<const std::string> strings_of(const Tensor& tensor) {
  return {tensor.data<std::string>(), static_cast<std::size_t>(tensor.size())};
}

/// Adds the strings of the attr, or of all the tensors of the input, with that name. Counts them.
int add_keys(const KernelContext& c, std::string_view name, KeyViews& keys) {
  const std::size_t before = keys.size();
  const auto add = [&](std::span<const std::string> more) {
    keys.insert(keys.end(), more.begin(), more.end());
  };
  if (const Attr* attr = c.attrs().find(name)) add(attr->as<std::vector<std::string>>());
  int input = 0;
  for (const ArgDef& arg : c.op().inputs) {
    const auto length = static_cast<int>(length_of(arg, c.attrs()));
    if (arg.name == name) {
      for (int i = 0; i < length; ++i) add(strings_of(c.input(input + i)));
    }
    input += length;
  }
  return static_cast<int>(keys.size() - before);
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

/// The group's sparse keys, and then its dense ones.
KeyViews keys_of(const KernelContext& c, const Group& group) {
  KeyViews keys;
  keys.reserve(c.num_outputs());
  const int sparse = add_keys(c, group.sparse_keys, keys);
  const int dense = add_keys(c, group.dense_keys, keys);
  require(sparse == std::ssize(c.attr<Types>(group.sparse_types)) &&
              dense == std::ssize(c.attr<std::vector<Shape>>(group.dense_shapes)),
          "there must be one key for each feature");
  return keys;
}

/// Calls `column(number of the key, dtype)` for each feature of the group, and then
/// `dense(column, i, shape)` for the dense ones. Gives the output after the group's.
template <class Column, class Dense>
int yield_group(KernelContext& c, const Group& group, int output, const Column& column,
                const Dense& dense) {
  const auto& shapes = c.attr<std::vector<Shape>>(group.dense_shapes);
  const auto count = static_cast<int>(c.attr<Types>(group.sparse_types).size());
  for (int i = 0; i < count; ++i) {
    auto sparse = column(i, c.output_dtype(output + count + i)).to_sparse();
    c.set_output(output + i, std::move(sparse.indices));
    c.set_output(output + count + i, std::move(sparse.values));
    c.set_output(output + 2 * count + i, std::move(sparse.shape));
  }
  output += 3 * count;
  for (int i = 0; i < std::ssize(shapes); ++i, ++output) {
    c.set_output(output, dense(column(count + i, c.output_dtype(output)), i, shapes[i]));
  }
  return output;
}

int yield_features(KernelContext& c, const Group& group, ExampleTable::Part part) {
  KeyViews keys = keys_of(c, group);
  const std::size_t first_ragged = keys.size();
  const bool has_ragged = c.attrs().find("ragged_value_types") != nullptr;
  const int ragged = has_ragged ? add_keys(c, "ragged_keys", keys) : 0;
  require(!has_ragged || (ragged == std::ssize(c.attr<Types>("ragged_value_types")) &&
                          ragged == std::ssize(c.attr<Types>("ragged_split_types"))),
          "there must be a key and two types for each ragged feature");
  const ExampleTable table(strings_of(c.input(0)), part, keys);
  const auto column = [&](std::size_t key, DType dtype) {
    return FeatureColumn{keys[key], dtype, c.input(0).shape(), table.column(key)};
  };
  const auto dense = [&c, first = first_default(c)](const FeatureColumn& values, int i,
                                                    const Shape& shape) {
    const Tensor& fallback = c.input(first + i);
    return is_padded(shape) ? values.to_padded(shape.slice(1, shape.rank()), fallback)
                            : values.to_dense(shape, fallback);
  };
  const int output = yield_group(c, group, 0, column, dense);
  for (int i = 0; i < ragged; ++i) {
    const FeatureColumn values = column(first_ragged + i, c.output_dtype(output + i));
    c.set_output(output + i, values.to_sparse().values);
    c.set_output(output + ragged + i,
                 from_integers(values.row_splits(), c.output_dtype(output + ragged + i)));
  }
  return output + 2 * ragged;
}

void example_kernel(KernelContext& c) { yield_features(c, kPlain, ExampleTable::Part::kFeatures); }

void sequence_kernel(KernelContext& c) {
  const int first_list = yield_features(c, kContext, ExampleTable::Part::kContext);
  const KeyViews keys = keys_of(c, kLists);
  const ExampleTable table(strings_of(c.input(0)), ExampleTable::Part::kFeatureLists, keys);
  // Those of the latest column.
  std::span<const FeatureValues> lists;
  std::vector<FeatureValues> steps;
  const auto column = [&](std::size_t key, DType dtype) {
    lists = table.column(key);
    std::int32_t longest = 0;
    for (const FeatureValues& list : lists) longest = std::max(longest, list.count);
    steps = formats::steps_of(lists, longest);
    return FeatureColumn{keys[key], dtype, c.input(0).shape().concat({longest}), steps};
  };
  KeyViews optional;
  add_keys(c, "feature_list_dense_missing_assumed_empty", optional);
  std::vector<Tensor> lengths;
  const auto dense = [&](const FeatureColumn& values, int /*i*/, const Shape& shape) {
    const bool is_optional = std::ranges::count(optional, values.key) > 0;
    auto* length = lengths.emplace_back(int64, Shape{std::ssize(lists)}).data<std::int64_t>();
    const FeatureValues* first_step = steps.data();
    for (const FeatureValues& list : lists) {
      require(list.bytes.data() != nullptr || is_optional,
              "the feature list '{}' is required but could not be found; use allow_missing=True",
              values.key);
      require(std::none_of(first_step, first_step + list.count,
                           [](const FeatureValues& step) { return step.is_missing(); }),
              "a step of the feature list '{}' is empty, but must have shape {}", values.key,
              shape);
      first_step += values.rows_shape.dim(-1);
      *length++ = list.count;
    }
    return values.to_dense(shape, Tensor::zeros(values.dtype, shape));
  };
  const int output = yield_group(c, kLists, first_list, column, dense);
  for (int i = output; i < c.num_outputs(); ++i) c.set_output(i, lengths[i - output]);
}

template <class Word>
void copy_swapping_bytes(std::string_view bytes, char* out) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Word)) {
    const std::uint64_t swapped = __builtin_bswap64(formats::fixed_at<Word>(&bytes[at]));
    const auto word = static_cast<Word>(swapped >> (64 - 8 * sizeof(Word)));
    std::memcpy(out + at, &word, sizeof word);
  }
}

void decode_raw_kernel(KernelContext& c) {
  const std::span strings = strings_of(c.input(0));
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
  const std::size_t swapped_width =
      c.attr<bool>("little_endian") ? 1 : size_of(dtype) / (is_complex(dtype) ? 2 : 1);
  const auto decode = [&](std::string_view bytes, char* out) {
    if (swapped_width == 2) return copy_swapping_bytes<std::uint16_t>(bytes, out);
    if (swapped_width == 4) return copy_swapping_bytes<std::uint32_t>(bytes, out);
    if (swapped_width == 8) return copy_swapping_bytes<std::uint64_t>(bytes, out);
    if (dtype == DType::kBool) {
      std::ranges::transform(bytes, out, [](char byte) { return byte != 0; });
    } else {
      bytes.copy(out, length);
    }
  };
  const double nanos_each = 5 + 0.05 * static_cast<double>(length);
  parallel_for(std::ssize(strings), nanos_each, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      decode(strings[i], static_cast<char*>(output.raw()) + i * length);
    }
  });
}

void parse_tensor_kernel(KernelContext& c) {
  Tensor value = parse_tensor_proto(*c.input(0).data<std::string>());
  require(value.dtype() == c.output_dtype(), "the serialized tensor is {}, but out_type is {}",
          value.dtype(), c.output_dtype());
  c.set_output(0, std::move(value));
}

void serialize_tensor_kernel(KernelContext& c) {
  *c.allocate().data<std::string>() = serialize_tensor_proto(c.input(0));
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

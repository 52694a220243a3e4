#include <cctype>

#include "core/fail.h"
#include "suiro/parsing.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

using Keys = std::vector<std::string>;

Output default_for(const std::string& key, const Feature& feature) {
  const bool pads = feature.kind == Feature::Kind::kSequence;
  const Input& value = feature.default_value;
  if (!value) return constant(Tensor::zeros(feature.dtype, pads ? Shape{} : Shape{0}));
  std::string name = (pads ? "padding_" : "key_") + key;
  for (char& letter : name) {
    const bool is_kept = letter == '.' || letter == '-' || letter == '/';
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && !is_kept) letter = '_';
  }
  if (!pads && !value.is_literal()) return convert(value, feature.dtype);
  const Output converted = convert(value, feature.dtype, name);
  return call("Reshape", {converted, pads ? Shape{} : feature.shape});
}

/// Features as the ops list them: the sparse apart from the dense, each in key order.
struct Listing {
  /// The steps of a feature list need no padding axis, and have no defaults.
  Listing(const Features& features, bool are_lists) {
    for (const auto& [key, feature] : features) {
      if (feature.kind == Feature::Kind::kVariable) {
        sparse_keys.push_back(key);
        sparse_types.push_back(feature.dtype);
        continue;
      }
      if (!feature.shape.is_known()) {
        fail(Code::kBadValue,
             "the feature '{}' has shape {}, which must be fully known; if its length varies, use "
             "FixedLenSequenceFeature or VarLenFeature",
             key, feature.shape);
      }
      const bool pads = !are_lists && feature.kind == Feature::Kind::kSequence;
      dense_keys.push_back(key);
      dense_types.push_back(feature.dtype);
      dense_shapes.push_back(pads ? Shape{kUnknown}.concat(feature.shape) : feature.shape);
      if (!are_lists) defaults.push_back(default_for(key, feature));
      if (feature.allow_missing) optional_keys.push_back(key);
      if (are_lists && feature.default_value) {
        fail(Code::kBadValue, "the feature list '{}' cannot have a default_value", key);
      }
    }
  }

  /// Takes its outputs of `op` from `output` on, and moves that past them.
  ParsedFeatures take(Operation op, int& output) const {
    ParsedFeatures parsed;
    const auto count = static_cast<int>(sparse_keys.size());
    for (const std::string& key : sparse_keys) {
      parsed[key] = {op.output(output + count), op.output(output), op.output(output + 2 * count)};
      ++output;
    }
    output += 2 * count;
    for (const std::string& key : dense_keys) parsed[key] = {op.output(output++)};
    return parsed;
  }

  Keys sparse_keys;
  Keys dense_keys;
  Keys optional_keys;
  std::vector<DType> sparse_types;
  std::vector<DType> dense_types;
  std::vector<Shape> dense_shapes;
  std::vector<Output> defaults;
};

Input as_list(const Keys& keys) { return std::vector<Input>(keys.begin(), keys.end()); }

ParsedFeatures parse_features(std::string_view type, const Input& serialized,
                              const Features& features, const Name& name) {
  if (features.empty()) fail(Code::kBadValue, "there are no features to parse");
  const OpScope scope(name, type, {serialized});
  const Listing all(features, false);
  Attrs attrs = {{"sparse_types", all.sparse_types}, {"dense_shapes", all.dense_shapes}};
  std::vector<Input> inputs = {serialized, all.defaults};
  if (type == "ParseExample") {
    inputs.insert(inputs.begin() + 1,
                  {Tensor::of(Keys{}), as_list(all.sparse_keys), as_list(all.dense_keys)});
  } else {
    attrs.set("num_sparse", std::ssize(all.sparse_keys));
    attrs.set("sparse_keys", all.sparse_keys);
    attrs.set("dense_keys", all.dense_keys);
  }
  int output = 0;
  return all.take(create_op(type, inputs, std::move(attrs), name), output);
}

ParsedSequences parse_sequences(std::string_view type, const Input& serialized,
                                const Features& context_features, const Features& list_features,
                                const Name& name) {
  if (context_features.empty() && list_features.empty()) {
    fail(Code::kBadValue, "there are no features to parse");
  }
  const OpScope scope(name, type, {serialized});
  const Listing context(context_features, false);
  const Listing lists(list_features, true);
  Attrs attrs = {{"Ncontext_sparse", std::ssize(context.sparse_keys)},
                 {"Ncontext_dense", std::ssize(context.dense_keys)},
                 {"Nfeature_list_sparse", std::ssize(lists.sparse_keys)},
                 {"Nfeature_list_dense", std::ssize(lists.dense_keys)},
                 {"context_sparse_types", context.sparse_types},
                 {"context_dense_shapes", context.dense_shapes},
                 {"feature_list_sparse_types", lists.sparse_types},
                 {"feature_list_dense_types", lists.dense_types},
                 {"feature_list_dense_shapes", lists.dense_shapes}};
  const bool is_batch = type == "ParseSequenceExample";
  Operation op;
  if (is_batch) {
    attrs.set("feature_list_dense_missing_assumed_empty", lists.optional_keys);
    attrs.set("context_sparse_keys", context.sparse_keys);
    attrs.set("context_dense_keys", context.dense_keys);
    attrs.set("feature_list_sparse_keys", lists.sparse_keys);
    attrs.set("feature_list_dense_keys", lists.dense_keys);
    op = create_op(type, {serialized, Tensor::of(Keys{}), context.defaults}, attrs, name);
  } else {
    op = create_op(type,
                   {serialized, Tensor::of(lists.optional_keys), as_list(context.sparse_keys),
                    as_list(context.dense_keys), as_list(lists.sparse_keys),
                    as_list(lists.dense_keys), context.defaults, ""},
                   attrs, name);
  }
  int output = 0;
  ParsedSequences parsed{context.take(op, output), lists.take(op, output)};
  for (const std::string& key : is_batch ? lists.dense_keys : Keys{}) {
    parsed.lists[key].lengths = op.output(output++);
  }
  return parsed;
}

}  // namespace

ParsedFeatures parse_example(const Input& serialized, const Features& features, const Name& name) {
  return parse_features("ParseExample", serialized, features, name);
}

ParsedFeatures parse_single_example(const Input& serialized, const Features& features,
                                    const Name& name) {
  return parse_features("ParseSingleExample", serialized, features, name);
}

ParsedSequences parse_sequence_example(const Input& serialized, const Features& context,
                                       const Features& lists, const Name& name) {
  return parse_sequences("ParseSequenceExample", serialized, context, lists, name);
}

ParsedSequences parse_single_sequence_example(const Input& serialized, const Features& context,
                                              const Features& lists, const Name& name) {
  return parse_sequences("ParseSingleSequenceExample", serialized, context, lists, name);
}

}  // namespace suiro

// Turning serialized Examples and SequenceExamples into tensors, and tensors into Examples.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "suiro/build.h"

#pragma GCC visibility push(default)

namespace suiro {

/// What to expect under one key.
struct Feature {
  enum class Kind : std::uint8_t {
    kFixed,     ///< A tensor of `shape`.
    kSequence,  ///< Any number of them, padded to the longest in the batch.
    kVariable,  ///< Any number of values, as a sparse tensor.
  };

  /// float32, int64 or string.
  DType dtype = float32;
  Shape shape = {};
  Kind kind = Kind::kFixed;
  /// Stands in for a missing kFixed feature, which is otherwise an error, or pads a kSequence.
  Input default_value = {};
  /// Whether a missing feature list counts as empty.
  bool allow_missing = false;
};

struct ParsedFeature {
  Output values;
  /// For a kVariable feature only.
  Output indices = {};
  Output dense_shape = {};
  /// For a dense feature list in a batch only: each example's number of steps.
  Output lengths = {};
};

using Features = std::map<std::string, Feature>;
using ParsedFeatures = std::map<std::string, ParsedFeature>;

struct ParsedSequences {
  ParsedFeatures context;
  ParsedFeatures lists;
};

/// `serialized` is a vector, and each result has that batch axis first.
ParsedFeatures parse_example(const Input& serialized, const Features& features,
                             const Name& name = {});
ParsedFeatures parse_single_example(const Input& serialized, const Features& features,
                                    const Name& name = {});

/// Each of `lists` has an axis of steps before its own shape.
ParsedSequences parse_sequence_example(const Input& serialized, const Features& context,
                                       const Features& lists, const Name& name = {});
ParsedSequences parse_single_sequence_example(const Input& serialized, const Features& context,
                                              const Features& lists, const Name& name = {});

/// The bytes of an Example, for a RecordWriter. It keeps no shapes, and holds reals as float32, and
/// integers and bools as int64.
std::string serialize_example(const std::map<std::string, Tensor>& features);

}  // namespace suiro

#pragma GCC visibility pop

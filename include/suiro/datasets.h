// Input pipelines, which run inside the graph as those of tf.data do:
//
//   const Outputs batch = datasets::tfrecords("train.tfrecord")
//                             .shuffle(1000).repeat().batch(32).map(parse).prefetch()
//                             .one_shot_iterator().get_next();
//
// An element is a list of tensors. Each function given here is called once, while building, and the
// nodes that it adds then run for each element. A number of type Input may be a scalar tensor.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "suiro/build.h"
#include "suiro/control_flow.h"
#include "suiro/records.h"

#pragma GCC visibility push(default)

namespace suiro::datasets {

/// Lets suiro choose a buffer's size or a number of parallel calls.
inline constexpr int kAutotune = -1;

/// One tensor of an element.
struct Component {
  DType dtype;
  Shape shape;
};
using Components = std::vector<Component>;

class Iterator;

struct ShuffleOptions {
  /// With neither this nor Graph::set_seed(), the order is unpredictable.
  Input seed = {};
  /// False gives every pass one order.
  bool reshuffle_each_iteration = true;
};

struct PaddingOptions {
  /// For each component, a vector of sizes with -1 for the longest in the batch. An absent one, or
  /// all if this is empty, is the component's own shape.
  std::vector<Input> shapes = {};
  /// For each component, a scalar. An absent one, or all if this is empty, is zero or "".
  std::vector<Input> values = {};
  Input drop_remainder = false;
};

struct InterleaveOptions {
  /// How many elements to take from each dataset in its turn.
  Input block_length = 1;
  /// How many of the datasets to read at once. The order stays the same.
  Input parallel_calls = {};
};

/// A recipe for a sequence of elements. It never changes: each transformation gives a new one. It
/// is valid while its graph lives.
class Dataset {
 public:
  /// For a dataset that some op gives.
  Dataset(Output handle, Components components);

  Output handle() const { return handle_; }
  const Components& components() const { return components_; }

  /// With `parallel_calls`, that many elements are mapped at once. The order stays the same.
  Dataset map(const std::function<Outputs(const Outputs&)>& function,
              const Input& parallel_calls = {}, const Name& name = {}) const;
  /// The elements for which `predicate` builds a true scalar.
  Dataset filter(const std::function<Output(const Outputs&)>& predicate,
                 const Name& name = {}) const;
  /// The elements of the dataset that `function` makes of each element, one after another.
  Dataset flat_map(const std::function<Dataset(const Outputs&)>& function,
                   const Name& name = {}) const;
  /// As flat_map(), taking turns among `cycle_length` datasets.
  Dataset interleave(const std::function<Dataset(const Outputs&)>& function,
                     const Input& cycle_length, const InterleaveOptions& options = {},
                     const Name& name = {}) const;

  /// Draws each element at random from the next `buffer_size`.
  Dataset shuffle(const Input& buffer_size, const ShuffleOptions& options = {},
                  const Name& name = {}) const;
  /// For these three, -1 means no limit.
  Dataset repeat(const Input& count = -1, const Name& name = {}) const;
  Dataset take(const Input& count, const Name& name = {}) const;
  Dataset skip(const Input& count, const Name& name = {}) const;
  /// Every `num_shards`-th element, from `index` on.
  Dataset shard(const Input& num_shards, const Input& index, const Name& name = {}) const;
  /// These elements, then those of `other`, which have the same types.
  Dataset concatenate(const Dataset& other, const Name& name = {}) const;

  /// Stacks runs of `size` elements. The last may be shorter, unless it is dropped.
  Dataset batch(const Input& size, const Input& drop_remainder = false,
                const Name& name = {}) const;
  Dataset padded_batch(const Input& size, const PaddingOptions& options = {},
                       const Name& name = {}) const;
  /// The rows of each element.
  Dataset unbatch(const Name& name = {}) const;

  /// Keeps the elements once a pass is complete: in memory, or in files whose names start with
  /// `filename`.
  Dataset cache(const Input& filename = {}, const Name& name = {}) const;
  /// Makes up to `buffer_size` elements ahead, on another thread.
  Dataset prefetch(const Input& buffer_size = kAutotune, const Name& name = {}) const;

  /// It needs no initialising, and makes one pass in each Session.
  Iterator one_shot_iterator(const Name& name = {}) const;
  /// Its initializer() starts a pass, and takes the feeds that the dataset needs.
  Iterator initializable_iterator(const Name& name = {}) const;

 private:
  Output handle_;
  Components components_;
};

/// A position in a dataset, which each Session keeps for itself. It is valid while its graph lives.
class Iterator {
 public:
  /// One that make_initializer() can point at any dataset whose elements fit.
  explicit Iterator(const Components& components, const Name& name = {});
  /// For an iterator that some op gives.
  Iterator(Output handle, Components components, Operation initializer = {});
  /// Whichever iterator's string_handle() has the value of `handle` in each run.
  static Iterator from_string_handle(const Input& handle, const Components& components,
                                     const Name& name = {});

  Output handle() const { return handle_; }
  const Components& components() const { return components_; }

  /// Tensors that are the next element in each run. Past the last, a run throws kOutOfRange.
  Outputs get_next(const Name& name = {}) const;
  /// Throws unless initializable_iterator() made this.
  Operation initializer() const;
  /// A node that starts a pass over `dataset`.
  Operation make_initializer(const Dataset& dataset, const Name& name = {}) const;
  Output string_handle(const Name& name = {}) const;

 private:
  Output handle_;
  Components components_;
  Operation initializer_;
};

/// A dataset of one element.
Dataset from_tensors(const std::vector<Input>& tensors, const Name& name = {});
/// A dataset of the rows of `tensors`, which have as many.
Dataset from_tensor_slices(const std::vector<Input>& tensors, const Name& name = {});
/// int64 numbers. With no `stop`, they count from 0 up to `start`.
Dataset range(const Input& start, const Input& stop = {}, const Input& step = 1,
              const Name& name = {});
/// The components of one element of each, side by side, until one ends.
Dataset zip(const std::vector<Dataset>& datasets, const Name& name = {});
/// The sorted names that match shell patterns. If none does, reading it fails.
Dataset list_files(const Input& patterns, const Name& name = {});

struct FileOptions {
  Compression compression = Compression::kNone;
  /// How many files to read at once, taking records from each in turn. If absent, one is read after
  /// another.
  Input parallel_reads = {};
};

// These give each record as a string. `filenames` is one name, or a vector or a dataset of them.

Dataset tfrecords(const Input& filenames, const FileOptions& options = {}, const Name& name = {});
Dataset tfrecords(const Dataset& filenames, const FileOptions& options = {}, const Name& name = {});
/// Without their line breaks.
Dataset text_lines(const Input& filenames, const FileOptions& options = {}, const Name& name = {});
Dataset text_lines(const Dataset& filenames, const FileOptions& options = {},
                   const Name& name = {});

struct RecordLayout {
  Input record_bytes;
  /// Skipped in each file.
  Input header_bytes = 0;
  Input footer_bytes = 0;
};
Dataset fixed_length_records(const Input& filenames, const RecordLayout& layout,
                             const FileOptions& options = {}, const Name& name = {});
Dataset fixed_length_records(const Dataset& filenames, const RecordLayout& layout,
                             const FileOptions& options = {}, const Name& name = {});

}  // namespace suiro::datasets

#pragma GCC visibility pop

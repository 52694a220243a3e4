// The sources and transformations of datasets. Each kernel makes a recipe: a function that returns
// the function that advances one pass.
#include <deque>
#include <map>

#include "data/dataset.h"

namespace suiro::data {
namespace {

void tensors_kernel(KernelContext& c) {
  set_dataset(c, [only = retained_inputs(c, 0)] {
    return [only, is_fresh = true](Element& element) mutable {
      if (is_fresh) element = only;
      return std::exchange(is_fresh, false);
    };
  });
}

void slices_kernel(KernelContext& c) {
  const Element rows = retained_inputs(c, 0);
  set_dataset(c, [rows, count = count_rows(rows)] {
    return [rows, count, at = std::int64_t{0}](Element& element) mutable {
      if (at == count) return false;
      take_row(rows, at++, element);
      return true;
    };
  });
}

void range_kernel(KernelContext& c) {
  const std::int64_t start = integer_from(c, 0, "start", kAny);
  const std::int64_t stop = integer_from(c, 1, "stop", kAny);
  const std::int64_t step = integer_from(c, 2, "step", kAny);
  require(step != 0, "the step cannot be 0");
  set_dataset(c, [=] {
    return [at = start, stop, step](Element& element) mutable {
      if (step > 0 ? at >= stop : at <= stop) return false;
      element = {Tensor::scalar(at)};
      if (__builtin_add_overflow(at, step, &at)) at = stop;
      return true;
    };
  });
}

void zip_kernel(KernelContext& c) {
  std::vector<Dataset> inputs;
  for (const Tensor* handle : c.inputs()) inputs.push_back(Dataset::of(*handle));
  set_dataset(c, [inputs, key = node_key(c)] {
    std::vector<Cursor> cursors;
    for (int i = 0; i < std::ssize(inputs); ++i) cursors.push_back(inputs[i].open_as_input(key, i));
    return [cursors = std::move(cursors), part = Element()](Element& element) mutable {
      element.clear();
      for (Cursor& cursor : cursors) {
        if (!cursor.next(part)) return false;
        std::move(part.begin(), part.end(), std::back_inserter(element));
      }
      return true;
    };
  });
}

void concatenate_kernel(KernelContext& c) {
  set_dataset(c, [first = input_of(c), second = input_of(c, 1), key = node_key(c)] {
    return [first = first.open(), second = second.open_as_input(key, 1)](Element& element) mutable {
      return first.next(element) || second.next(element);
    };
  });
}

/// A negative `count` is for ever, or until a pass is empty.
Cursor::Advance repeating(const Dataset& input, std::int64_t count) {
  return [input, count, pass = Cursor()](Element& element) mutable {
    if (pass.next(element)) return true;
    if (count == 0) return false;
    if (count > 0) --count;
    pass = input.open();
    return pass.next(element);
  };
}

void repeat_kernel(KernelContext& c) {
  set_dataset(c, [input = input_of(c), count = integer_from(c, 1, "count", kAny)] {
    return repeating(input, count);
  });
}

void take_kernel(KernelContext& c) {
  set_dataset(c, [input = input_of(c), count = integer_from(c, 1, "count", kAny)] {
    return [input = input.open(), left = count](Element& element) mutable {
      if (left == 0 || !input.next(element)) return false;
      if (left > 0) --left;
      return true;
    };
  });
}

void skip_kernel(KernelContext& c) {
  set_dataset(c, [input = input_of(c), count = integer_from(c, 1, "count", kAny)] {
    return [input = input.open(), left = count](Element& element) mutable {
      while (left > 0 && input.next(element)) --left;
      return left >= 0 && input.next(element);
    };
  });
}

void shard_kernel(KernelContext& c) {
  const std::int64_t shards = integer_from(c, 1, "num_shards", 1);
  const std::int64_t index = integer_from(c, 2, "index", 0);
  require(index < shards, "there is no shard {} among {}", index, shards);
  set_dataset(c, [input = input_of(c), shards, index] {
    return [input = input.open(), shards, index, at = std::int64_t{0}](Element& element) mutable {
      while (input.next(element)) {
        if (at++ % shards == index) return true;
      }
      return false;
    };
  });
}

Cursor::Advance shuffling(const Dataset& input, std::int64_t size,
                          const std::shared_ptr<RandomWords>& random) {
  return [input = input.open(), size, random, held = std::deque<Element>()](Element& out) mutable {
    while (std::ssize(held) < size && input.next(out)) held.push_back(std::move(out));
    if (held.empty()) return false;
    std::swap(held[random->next() % held.size()], held.front());
    out = std::move(held.front());
    held.pop_front();
    return true;
  };
}

RandomWords seeded_by_inputs(const KernelContext& c) {
  return RandomWords(integer_from(c, 2, "seed", kAny), integer_from(c, 3, "seed2", kAny));
}

void shuffle_kernel(KernelContext& c) {
  const std::int64_t size = integer_from(c, 1, "buffer_size", 1);
  const auto seeds = std::make_shared<RandomWords>(seeded_by_inputs(c));
  set_dataset(c, [input = input_of(c), size, seeds, mutex = std::make_shared<Mutex>(),
                  reshuffles = c.attr<bool>("reshuffle_each_iteration")] {
    if (!reshuffles) return shuffling(input, size, std::make_shared<RandomWords>(*seeds));
    const std::lock_guard lock(*mutex);
    const std::uint32_t seed = seeds->next();
    return shuffling(input, size, std::make_shared<RandomWords>(seed, seeds->next()));
  });
}

/// One stream of random words runs through all the passes.
void shuffle_and_repeat_kernel(KernelContext& c) {
  set_dataset(c, [input = input_of(c), size = integer_from(c, 1, "buffer_size", 1),
                  start = seeded_by_inputs(c), count = integer_from(c, 4, "count", kAny)] {
    const auto random = std::make_shared<RandomWords>(start);
    return repeating(Dataset([=] { return shuffling(input, size, random); }), count);
  });
}

/// Copies large components into their batch as they arrive, while they are in the cache, so that
/// their memory serves the next element.
class EarlyStack {
 public:
  explicit EarlyStack(std::int64_t size) : size_(size) {}

  /// Such components of `row` become views of the batch.
  void add(Element& row, std::int64_t index) {
    if (index == 0) start(row);
    for (std::size_t i = 0; i < batch_.size(); ++i) {
      Tensor& all = batch_[i];
      if (!all) continue;
      if (row.size() != batch_.size() || row[i].dtype() != all.dtype() ||
          row[i].shape() != all.shape().slice(1, all.rank())) {
        all.reset();
        continue;
      }
      copy_elements(row[i], 0, all, index * row[i].size(), row[i].size());
      row[i] = all.view(index * row[i].size(), row[i].shape());
    }
  }

  /// No tensor unless the component was stacked here, and there were all `count` rows.
  Tensor take(std::size_t i, std::int64_t count) {
    return count == size_ && i < batch_.size() ? std::move(batch_[i]) : Tensor();
  }

 private:
  static constexpr std::size_t kLeastRowBytes = std::size_t{64} << 10;
  /// A batch size may be far more than there are elements.
  static constexpr std::size_t kMostBatchBytes = std::size_t{256} << 20;

  void start(const Element& row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::size_t bytes = row[i].byte_size();
      if (!is_plain(row[i].dtype()) || bytes < kLeastRowBytes || size_ > kMostBatchBytes / bytes) {
        continue;
      }
      batch_.resize(row.size());
      batch_[i] = Tensor(row[i].dtype(), Shape{size_}.concat(row[i].shape()));
    }
  }

  std::int64_t size_;
  Element batch_;
};

using Join = std::function<Tensor(std::span<const Element>, std::size_t component)>;

/// Inputs 1 and 2 are the batch size and whether to drop a smaller last batch.
void set_batches(KernelContext& c, bool only_stacks, const Join& join) {
  const std::int64_t size = integer_from(c, 1, "batch_size", 1);
  const std::int64_t least = scalar_at(c, 2, "drop_remainder").item<bool>() ? size : 1;
  set_dataset(c, [input = input_of(c), size, least, only_stacks, join] {
    return [input = input.open(), size, least, only_stacks, join,
            rows = std::vector<Element>()](Element& batch) mutable {
      EarlyStack early(size);
      std::int64_t count = 0;
      for (; count < size; ++count) {
        if (count == std::ssize(rows)) rows.emplace_back();
        if (!input.next(rows[count])) break;
        if (only_stacks) early.add(rows[count], count);
      }
      if (count < least) return false;
      const auto taken = std::span(rows).first(count);
      batch.resize(rows[0].size());
      for (std::size_t i = 0; i < batch.size(); ++i) {
        batch[i] = early.take(i, count);
        if (!batch[i]) batch[i] = join(taken, i);
      }
      for (Element& row : taken) row.clear();
      return true;
    };
  });
}

void padded_batch_kernel(KernelContext& c) {
  const int count = static_cast<int>(c.attr<std::int64_t>("N"));
  require(c.num_inputs() == 3 + 2 * count, "each padded shape needs one padding value");
  std::vector<Shape> shapes(count);
  for (int i = 0; i < count; ++i) {
    for (const std::int64_t size : to_integers(c.input(3 + i))) {
      shapes[i].push_back(std::max(size, kUnknown));
    }
    scalar_at(c, 3 + count + i, "a padding value");
  }
  set_batches(c, /*only_stacks=*/false,
              [shapes, padding = retained_inputs(c, 3 + count)](std::span<const Element> rows,
                                                                std::size_t i) {
                require(rows[0].size() == shapes.size(),
                        "there are {} padded shapes for {} components", shapes.size(),
                        rows[0].size());
                return pad_component(rows, i, shapes[i], padding[i]);
              });
}

void unbatch_kernel(KernelContext& c) {
  set_dataset(c, [input = input_of(c)] {
    return [input = input.open(), rows = Element(), at = std::int64_t{0},
            count = std::int64_t{0}](Element& element) mutable {
      while (at == count) {
        if (!input.next(rows)) return false;
        count = count_rows(rows);
        at = 0;
      }
      take_row(rows, at++, element);
      compact_all(element);
      return true;
    };
  });
}

void ignore_errors_kernel(KernelContext& c) {
  set_dataset(c, [input = input_of(c)] {
    return [input = input.open()](Element& element) mutable {
      while (true) {
        try {
          return input.next(element);
        } catch (const LostPlace&) {
          throw;
        } catch (const Error& error) {
          if (error.code() == Code::kCancelled || error.code() == Code::kDeadlineExceeded) throw;
        }
      }
    };
  });
}

/// Gathers elements by key, and makes a dataset of each full window, and at the end of the rest.
/// An element's first two components are its key and the size of that key's windows.
struct Grouper {
  bool operator()(Element& element) {
    while (!current.next(element)) {
      auto group = groups.end();
      while (group == groups.end() && input.next(element)) group = add(element);
      if (group == groups.end()) group = groups.begin();
      if (group == groups.end()) return false;
      auto window = groups.extract(group);
      current =
          reduce->dataset({Tensor::scalar(window.key()), dataset_of(std::move(window.mapped()))})
              .open();
    }
    compact_all(element);
    return true;
  }

  using Groups = std::map<std::int64_t, std::vector<Element>>;

  /// The element's group, if that is now full.
  Groups::iterator add(const Element& element) {
    require(element.size() > 2, "an element must start with its key and its window's size");
    const auto size = scalar_result<std::int64_t>({element[1]});
    require(size > 0, "the size of a window must be positive, not {}", size);
    const auto group = groups.try_emplace(scalar_result<std::int64_t>({element[0]})).first;
    group->second.emplace_back(element.begin() + 2, element.end());
    return std::ssize(group->second) >= size ? group : groups.end();
  }

  Cursor input;
  std::shared_ptr<const Function> reduce;
  Groups groups = {};
  Cursor current = {};
};

void group_kernel(KernelContext& c) {
  set_dataset(c, [input = input_of(c), reduce = function_of(c, 1)] {
    return Grouper{input.open(), reduce};
  });
}

}  // namespace
}  // namespace suiro::data

namespace suiro {

void register_dataset_ops(Registry& ops) {
  using namespace data;
  const auto add = [&](std::string_view type, std::string_view signature, Kernel kernel) {
    add_dataset(ops, type, signature, kernel);
  };
#define SUIRO_SOURCE(arguments) "(" arguments ") -> handle: resource"
#define SUIRO_STAGE(arguments) SUIRO_SOURCE("input_dataset: resource" arguments)
  add("TensorDataset", SUIRO_SOURCE("components: T; T: list(type)"), tensors_kernel);
  add("TensorSliceDataset", SUIRO_SOURCE("components: T; T: list(type)"), slices_kernel);
  add("RangeDataset", SUIRO_SOURCE("start: int64, stop: int64, step: int64"), range_kernel);
  add("ZipDataset", SUIRO_SOURCE("input_datasets: N*resource; N: int"), zip_kernel);
  add("ConcatenateDataset", SUIRO_STAGE(", another_dataset: resource"), concatenate_kernel);
  add("RepeatDataset", SUIRO_STAGE(", count: int64"), repeat_kernel);
  add("TakeDataset", SUIRO_STAGE(", count: int64"), take_kernel);
  add("SkipDataset", SUIRO_STAGE(", count: int64"), skip_kernel);
  add("ShardDataset", SUIRO_STAGE(", num_shards: int64, index: int64"), shard_kernel);
  add("ShuffleDataset",
      SUIRO_STAGE(", buffer_size: int64, seed: int64, seed2: int64;"
                  " reshuffle_each_iteration: bool = true"),
      shuffle_kernel);
  add("ShuffleAndRepeatDataset",
      SUIRO_STAGE(", buffer_size: int64, seed: int64, seed2: int64, count: int64"),
      shuffle_and_repeat_kernel);
  add("BatchDatasetV2", SUIRO_STAGE(", batch_size: int64, drop_remainder: bool"),
      [](KernelContext& c) { set_batches(c, /*only_stacks=*/true, stack_component); });
  add("PaddedBatchDatasetV2",
      SUIRO_STAGE(", batch_size: int64, drop_remainder: bool, padded_shapes: N*int64,"
                  " padding_values: T; T: list(type), N: int"),
      padded_batch_kernel);
  add("UnbatchDataset", SUIRO_STAGE(""), unbatch_kernel);
  add("IgnoreErrorsDataset", SUIRO_STAGE(""), ignore_errors_kernel);
  add("GroupByWindowDataset",
      SUIRO_STAGE(", other_arguments: Targuments; Targuments: list(type),"
                  " arguments: list(string), results: list(string)"),
      group_kernel);
#undef SUIRO_STAGE
#undef SUIRO_SOURCE
  register_cache_ops(ops);
  register_mapping_ops(ops);
  register_prefetch_op(ops);
}

}  // namespace suiro

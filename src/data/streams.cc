// Datasets that remember earlier elements or choose among inputs, and reading a dataset whole.
#include <deque>

#include "data/dataset.h"
#include "ops/flow/host_function.h"

namespace suiro::data {
namespace {

/// The function takes the state and an element, and gives the next state and an element.
void scan_kernel(KernelContext& c) {
  const auto count = std::ssize(c.attr<std::vector<DType>>("Tstate"));
  Element start = retained_inputs(c, 1);
  start.resize(count);
  set_dataset(c, [input = input_of(c), start, step = function_of(c, 1 + static_cast<int>(count))] {
    return [input = input.open(), state = start, step](Element& element) mutable {
      if (!input.next(element)) return false;
      element.insert(element.begin(), state.begin(), state.end());
      element = (*step)(std::move(element));
      require(element.size() > state.size(), "the function must return a state and an element");
      std::move(element.begin(), element.begin() + std::ssize(state), state.begin());
      element.erase(element.begin(), element.begin() + std::ssize(state));
      return true;
    };
  });
}

void take_while_kernel(KernelContext& c) {
  set_dataset(c, [input = input_of(c), holds = function_of(c, 1)] {
    return [input = input.open(), holds](Element& element) mutable {
      return input.next(element) && scalar_result<bool>((*holds)(element));
    };
  });
}

/// Each window is a dataset for each component, of `size` elements that lie `stride` apart.
struct Windower {
  bool operator()(Element& element) {
    const std::int64_t dropped = std::min(behind, std::ssize(held));
    held.erase(held.begin(), held.begin() + dropped);
    behind -= dropped;
    while (behind > 0 && input.next(element)) --behind;
    while (count() < size && input.next(element)) held.push_back(element);
    if (count() < least) return false;
    behind = shift;
    element.resize(held[0].size());
    for (std::size_t i = 0; i < element.size(); ++i) {
      std::vector<Element> column;
      column.reserve(count());
      for (std::int64_t k = 0; k < count(); ++k) {
        require(held[k * stride].size() == element.size(), "the elements differ in structure");
        column.push_back({held[k * stride][i]});
      }
      element[i] = dataset_of(std::move(column));
    }
    return true;
  }

  std::int64_t count() const { return held.empty() ? 0 : (std::ssize(held) - 1) / stride + 1; }

  Cursor input;
  std::int64_t size;
  std::int64_t shift;
  std::int64_t stride;
  std::int64_t least;
  std::int64_t behind = 0;  ///< How many elements come before the next window.
  std::deque<Element> held = {};
};

void window_kernel(KernelContext& c) {
  const std::int64_t size = integer_from(c, 1, "size", 1);
  const std::int64_t least = scalar_at(c, 4, "drop_remainder").item<bool>() ? size : 1;
  set_dataset(c, [input = input_of(c), size, shift = integer_from(c, 2, "shift", 1),
                  stride = integer_from(c, 3, "stride", 1), least] {
    return Windower{input.open(), size, shift, stride, least};
  });
}

void random_words_kernel(KernelContext& c) {
  const RandomWords start(integer_from(c, 0, "seed", kAny), integer_from(c, 1, "seed2", kAny));
  set_dataset(c, [start] {
    return [words = start](Element& element) mutable {
      element = {Tensor::scalar<std::int64_t>(words.next())};
      return true;
    };
  });
}

/// Input 0 gives the number of the input to take each element from. One that has ended is skipped.
void directed_kernel(KernelContext& c) {
  std::vector<Dataset> inputs;
  for (int i = 1; i < c.num_inputs(); ++i) inputs.push_back(input_of(c, i));
  set_dataset(c, [choices = input_of(c), inputs, key = node_key(c)] {
    std::vector<Cursor> cursors;
    cursors.reserve(inputs.size());
    for (int i = 0; i < std::ssize(inputs); ++i) cursors.push_back(inputs[i].open_as_input(key, i));
    return [choices = choices.open(), cursors = std::move(cursors)](Element& element) mutable {
      while (!std::ranges::all_of(cursors, &Cursor::has_ended) && choices.next(element)) {
        const auto choice = scalar_result<std::int64_t>(element);
        require(choice >= 0 && choice < std::ssize(cursors), "there is no dataset {} among {}",
                choice, cursors.size());
        if (cursors[choice].next(element)) return true;
      }
      return false;
    };
  });
}

template <bool kIsOnly>
void last_element_kernel(KernelContext& c) {
  prepare_for_exceptions();
  Cursor cursor = input_of(c).open_afresh();
  Element last;
  require(cursor.next(last), "the dataset is empty");
  for (Element next; cursor.next(next); last.swap(next)) {
    require(!kIsOnly, "the dataset has more than one element");
  }
  set_checked_outputs(c, std::move(last));
}

}  // namespace
}  // namespace suiro::data

namespace suiro {

void register_stream_ops(Registry& ops) {
  using namespace data;
  const auto add = [&](std::string_view type, const std::string& arguments, Kernel kernel) {
    add_dataset(ops, type, "(" + arguments + ") -> handle: resource", kernel);
  };
  const std::string calling =
      "other_arguments: Targuments; Targuments: list(type), arguments: list(string),"
      " results: list(string)";
  add("ScanDataset",
      "input_dataset: resource, initial_state: Tstate, " + calling + ", Tstate: list(type)",
      scan_kernel);
  add("TakeWhileDataset", "input_dataset: resource, " + calling, take_while_kernel);
  add("WindowDataset",
      "input_dataset: resource, size: int64, shift: int64, stride: int64, drop_remainder: bool",
      window_kernel);
  add("RandomDataset", "seed: int64, seed2: int64", random_words_kernel);
  add("DirectedInterleaveDataset",
      "selector_input_dataset: resource, data_input_datasets: N*resource; N: int", directed_kernel);
  constexpr std::string_view kReading =
      "(dataset: resource; output_types: list(type), output_shapes: list(shape))"
      " -> components: output_types";
  add_stateful(ops, "DatasetToSingleElement", kReading, last_element_kernel<true>, element_shapes)
      .with_trait(CallsHost{});
  add_stateful(ops, "DatasetToLastElement", kReading, last_element_kernel<false>, element_shapes)
      .with_trait(CallsHost{});
}

}  // namespace suiro

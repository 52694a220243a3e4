// Loops over the rows of tensors: map_fn, scan and fold.
#include "core/fail.h"
#include "core/shape_math.h"
#include "graph/add_node.h"
#include "suiro/array.h"
#include "suiro/control_flow.h"
#include "suiro/math.h"
#include "suiro/scope.h"
#include "suiro/tensor_array.h"

namespace suiro {
namespace {

/// One pass over some sequences, carrying a state and collecting results.
class Sweep {
 public:
  /// Gives the next state and then the results to collect.
  using Step = std::function<std::vector<Input>(const Outputs& state, const Outputs& rows)>;

  Sweep(std::string_view function, bool has_step, const std::vector<Input>& sequences,
        const SequenceOptions& options)
      : what_(detail::describe_scope(function)), options_(options) {
    if (!has_step) fail(Code::kBadValue, "{}: its function is empty", what_);
    if (sequences.empty()) fail(Code::kBadValue, "{}: it needs a sequence", what_);
    Outputs values;
    for (const Input& sequence : sequences) {
      const Shape& shape = values.emplace_back(convert(sequence, {}, "elem")).shape();
      if (shape.rank() == 0) fail(Code::kBadValue, "{}: a scalar has no rows to go over", what_);
      if (!dims_compatible(static_length_, shape.dim(0))) {
        fail(Code::kBadValue, "{}: its sequences have {} and {} rows", what_, static_length_,
             shape.dim(0));
      }
      static_length_ = known_dim(static_length_, shape.dim(0));
    }
    length_ = static_length_ != kUnknown ? constant(static_length_) : gather(shape(values[0]), 0);
    for (const Output value : values) {
      sources_.push_back(TensorArray(value.dtype(), length_).unstack(value));
    }
  }

  /// The first state: `initial`, or else the first rows, which the loop then skips.
  Outputs start(const std::vector<Input>& initial) {
    Outputs state;
    for (const Input& value : initial) state.push_back(convert(value));
    skipped_ = initial.empty() ? 1 : 0;
    return initial.empty() ? rows_at(position(constant(0))) : state;
  }

  void collect(DType dtype, Output first_row) {
    const TensorArray sink(dtype, length_, {.infer_shape = options_.infer_shape});
    sinks_.push_back(skipped_ > 0 ? sink.write(position(constant(0)), first_row) : sink);
  }

  /// Returns the last state.
  Outputs run(const Outputs& state, const Step& step) {
    const auto first_flow = std::ssize(state) + 1;
    std::vector<Input> initial = {skipped_};
    initial.insert(initial.end(), state.begin(), state.end());
    for (const TensorArray& sink : sinks_) initial.emplace_back(sink.flow());

    const auto body = [&](const Outputs& now) {
      const Output at = position(now[0]);
      std::vector<Input> next = step({now.begin() + 1, now.begin() + first_flow}, rows_at(at));
      next.insert(next.begin(), now[0] + 1);
      for (std::size_t i = 0; i < sinks_.size(); ++i) {
        Input& result = next[first_flow + i];
        result = sinks_[i].with_flow(now[first_flow + i]).write(at, result).flow();
      }
      return next;
    };
    const Outputs last = while_loop(
        [&](const Outputs& now) {
          return call("Less", {now[0], length_});
        },
        body, initial,
        {.back_prop = options_.back_prop, .parallel_iterations = options_.parallel_iterations});
    for (std::size_t i = 0; i < sinks_.size(); ++i) {
      sinks_[i] = sinks_[i].with_flow(last[first_flow + i]);
    }
    return {last.begin() + 1, last.begin() + first_flow};
  }

  Outputs collected() const {
    Outputs results;
    for (const TensorArray& sink : sinks_) results.push_back(sink.stack());
    return results;
  }

  std::vector<Input> expect(std::size_t count, std::vector<Input> results) const {
    if (results.size() != count) {
      fail(Code::kBadValue, "{}: its function must return {} values, not {}", what_, count,
           results.size());
    }
    return results;
  }

 private:
  Output position(Output step) const { return options_.reverse ? length_ - 1 - step : step; }

  Outputs rows_at(Output at) const {
    Outputs rows;
    for (const TensorArray& source : sources_) rows.push_back(source.read(at));
    return rows;
  }

  std::string what_;
  SequenceOptions options_;
  std::int64_t static_length_ = kUnknown;
  Output length_;
  int skipped_ = 0;
  std::vector<TensorArray> sources_;
  std::vector<TensorArray> sinks_;
};

}  // namespace

Outputs map_fn(const LoopBody& function, const std::vector<Input>& sequences,
               const std::vector<DType>& dtypes, const SequenceOptions& options, const Name& name) {
  const OpScope scope(name, "map", sequences);
  Sweep sweep("map_fn", function != nullptr, sequences, options);
  const std::size_t count = dtypes.empty() ? sequences.size() : dtypes.size();
  for (std::size_t i = 0; i < count; ++i) {
    sweep.collect(dtypes.empty() ? sequences[i].dtype() : dtypes[i], {});
  }
  sweep.run({}, [&](const Outputs& /*state*/, const Outputs& rows) {
    return sweep.expect(count, function(rows));
  });
  return sweep.collected();
}

Outputs scan(const Accumulator& step, const std::vector<Input>& sequences,
             const std::vector<Input>& initial, const SequenceOptions& options, const Name& name) {
  const OpScope scope(name, "scan", sequences);
  Sweep sweep("scan", step != nullptr, sequences, options);
  const Outputs first = sweep.start(initial);
  for (const Output value : first) sweep.collect(value.dtype(), value);
  sweep.run(first, [&](const Outputs& state, const Outputs& rows) {
    const std::vector<Input> next = sweep.expect(state.size(), step(state, rows));
    std::vector<Input> both(2 * next.size());
    for (std::size_t i = 0; i < next.size(); ++i) {
      both[i] = both[next.size() + i] = convert_preferring(next[i], state[i].dtype());
    }
    return both;
  });
  return sweep.collected();
}

Outputs fold(const Accumulator& step, const std::vector<Input>& sequences,
             const std::vector<Input>& initial, const SequenceOptions& options, const Name& name) {
  const std::string_view function = options.reverse ? "foldr" : "foldl";
  const OpScope scope(name, function, sequences);
  Sweep sweep(function, step != nullptr, sequences, options);
  return sweep.run(sweep.start(initial), [&](const Outputs& state, const Outputs& rows) {
    return sweep.expect(state.size(), step(state, rows));
  });
}

}  // namespace suiro

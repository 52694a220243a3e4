// The arithmetic of layers and cells, and dynamic_rnn's loop.
#include "bridge.h"
#include "core/fail.h"
#include "handles.h"
#include "layers/arithmetic.h"
#include "layers/recurrence.h"

namespace suiro::python {
namespace {

using layers::Extent;

DataFormat channel_order(bool channels_first) {
  return channels_first ? DataFormat::kChannelsFirst : DataFormat::kChannelsLast;
}

/// `function` must outlive it.
layers::Nonlinearity nonlinearity(nb::handle function) {
  return [function](Output x) { return to_output(function(x)); };
}

/// From an integer, None, a shape, a tensor or a variable.
Extent to_extent(nb::handle size) {
  if (output_handle(size) != nullptr || nb::hasattr(size, "_tensor_source")) {
    return Extent(to_input(size));
  }
  const bool is_shape = is_list_or_tuple(size) || nb::isinstance(size, bridge().shape_class);
  return Extent(is_shape ? to_shape(size) : to_shape(nb::make_tuple(size)));
}

void bind_layer_arithmetic(nb::module_& m) {
  m.def("dense", &layers::apply_dense);
  m.def("flatten", [](const Input& x, bool channels_first) {
    return layers::apply_flatten(x, channel_order(channels_first));
  });
  m.def("known_flag", &layers::known_flag);
  m.def("standardize", &layers::standardize);
  m.def("average_step", &layers::average_step);
  m.def("normalize_images",
        [](const Input& x, const Input& scale, const Input& offset, const Input& moving_mean,
           const Input& moving_variance, const Input& training, const Input& momentum,
           double epsilon, bool channels_first) {
          const auto result =
              layers::normalize_images(x, {scale, offset, moving_mean, moving_variance}, training,
                                       momentum, epsilon, channel_order(channels_first));
          return nb::make_tuple(result.y, result.mean, result.variance, result.momentum);
        });
}

void bind_cell_steps(nb::module_& m) {
  using Inputs = std::vector<Input>;
  m.def("basic_rnn_step", [](const Input& x, const Input& state, const Input& kernel,
                             const Input& bias, nb::handle activation) {
    return layers::basic_rnn_step(x, state, {kernel, bias}, nonlinearity(activation));
  });
  m.def("gru_step",
        [](const Input& x, const Input& state, const Input& gate_kernel, const Input& gate_bias,
           const Input& candidate_kernel, const Input& candidate_bias, nb::handle activation) {
          return layers::gru_step(x, state, {gate_kernel, gate_bias},
                                  {candidate_kernel, candidate_bias}, nonlinearity(activation));
        });
  m.def("basic_lstm_step", [](const Input& x, const Inputs& state, const Input& kernel,
                              const Input& bias, const Input& forget_bias, nb::handle activation) {
    return layers::basic_lstm_step(x, state, {kernel, bias}, forget_bias, nonlinearity(activation));
  });
  m.def("lstm_step",
        [](const Input& x, const Inputs& state, const Input& kernel, const Input& bias,
           const Input& forget_bias, nb::handle activation, const Inputs& peepholes,
           const Input& cell_clip, const Input& projection, const Input& projection_clip) {
          return layers::lstm_step(x, state,
                                   {{kernel, bias},
                                    forget_bias,
                                    peepholes.at(0),
                                    peepholes.at(1),
                                    peepholes.at(2),
                                    cell_clip,
                                    projection,
                                    projection_clip},
                                   nonlinearity(activation));
        });
}

void bind_recurrence(nb::module_& m) {
  const auto size = nb::arg().none();
  m.def(
      "known_extent", [](nb::handle given) { return to_extent(given).known; }, size);
  m.def(
      "batched_shape",
      [](nb::handle batch, nb::handle each) {
        return layers::batched_shape(to_extent(batch), to_extent(each));
      },
      size, size);
  m.def(
      "static_batched_shape",
      [](nb::handle batch, nb::handle each) {
        return layers::static_batched_shape(to_extent(batch), to_extent(each));
      },
      size, size);
  m.def(
      "batched_zeros",
      [](nb::handle batch, nb::handle each, DType dtype) {
        return layers::batched_zeros(to_extent(batch), to_extent(each), dtype);
      },
      size, size, nb::arg());
  m.def("run_recurrence",
        [](const std::vector<Input>& sequences, const nb::list& output_sizes, nb::handle start,
           nb::handle step, const Input& lengths, bool time_major, int parallel_iterations) {
          std::vector<Extent> sizes;
          for (const nb::handle each : output_sizes) sizes.push_back(to_extent(each));
          const auto first = [start](const Input& batch) {
            const nb::object pair = batch.is_literal() ? start(batch.literal().item<std::int64_t>())
                                                       : start(batch.output());
            return layers::Recurrence::Start{to_inputs(pair[0]), to_dtype(pair[1])};
          };
          const auto next = [step](const Outputs& rows, const Outputs& state) {
            return to_inputs(step(rows, state));
          };
          return layers::run_recurrence(
              {sizes, first, next, lengths, time_major, parallel_iterations}, sequences);
        });
}

}  // namespace

void bind_layers(nb::module_& module) {
  bind_layer_arithmetic(module);
  bind_cell_steps(module);
  bind_recurrence(module);
}

}  // namespace suiro::python

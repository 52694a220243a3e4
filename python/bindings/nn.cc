// Products, convolutions, losses and layers.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

#include "casters.h"
#include "ops/nn/nn_functions.h"
#include "suiro/linalg.h"

namespace suiro::python {
namespace {

DataFormat format_of(bool channels_first) {
  return channels_first ? DataFormat::kChannelsFirst : DataFormat::kChannelsLast;
}

void bind_products(nb::module_& m) {
  m.def("matmul", [](const Input& a, const Input& b, bool transpose_a, bool transpose_b,
                     bool adjoint_a, bool adjoint_b, const Name& name) {
    return matmul(a, b, {transpose_a, transpose_b, adjoint_a, adjoint_b}, name);
  });
  m.def("tensordot_by_count",
        nb::overload_cast<const Input&, const Input&, int, const Name&>(tensordot));
  m.def("tensordot",
        nb::overload_cast<const Input&, const Input&, const Input&, const Input&, const Name&>(
            tensordot));
  m.def("einsum", einsum);
  m.def("conv1d", conv1d_with_attrs);
  m.def("depthwise_conv2d", depthwise_conv2d_with_attrs);
  m.def("separable_conv2d", separable_conv2d_with_attrs);
}

void bind_cross_entropies(nb::module_& m) {
  m.def("softmax", softmax);
  m.def("log_softmax", log_softmax);
  m.def("softmax_cross_entropy_with_logits", softmax_cross_entropy_with_logits);
  m.def("softmax_cross_entropy_with_fixed_labels", softmax_cross_entropy_with_fixed_labels);
  m.def("sparse_softmax_cross_entropy_with_logits", sparse_softmax_cross_entropy_with_logits);
  m.def("sigmoid_cross_entropy_with_logits", sigmoid_cross_entropy_with_logits);
  m.def("weighted_cross_entropy_with_logits", weighted_cross_entropy_with_logits);
}

void bind_layer_functions(nb::module_& m) {
  m.def("bias_add", [](const Input& x, const Input& bias, bool channels_first, const Name& name) {
    return bias_add(x, bias, format_of(channels_first), name);
  });
  m.def("xw_plus_b", xw_plus_b);
  m.def("dropout", [](const Input& x, const Input& rate, const Input& noise_shape, Seed seed,
                      const Name& name) {
    return dropout(x, rate, {noise_shape, seed}, name);
  });
  m.def("embedding_lookup", [](const std::vector<Input>& shards, const Input& ids, bool by_runs,
                               const Input& max_norm, const Name& name) {
    return embedding_lookup(shards, ids,
                            {by_runs ? Partitioning::kDiv : Partitioning::kMod, max_norm}, name);
  });
  m.def("moments", [](const Input& x, const Input& axes, bool keep_dims, const Name& name) {
    const Moments result = moments(x, axes, keep_dims, name);
    return std::pair(result.mean, result.variance);
  });
  m.def("batch_normalization", batch_normalization);
  m.def("fused_batch_norm",
        [](const Input& x, const Input& scale, const Input& offset, const Input& mean,
           const Input& variance, double epsilon, bool channels_first, const Name& name) {
          const BatchNorm result = fused_batch_norm(
              x, scale, offset, {mean, variance, epsilon, format_of(channels_first)}, name);
          return std::tuple(result.y, result.mean, result.variance);
        });
  m.def("zero_fraction", zero_fraction);
}

}  // namespace

void bind_nn(nb::module_& m) {
  bind_products(m);
  bind_cross_entropies(m);
  bind_layer_functions(m);
}

}  // namespace suiro::python

// Reducing many tensors at once, as an optimizer does with its gradients.
#include "distributed/buckets.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <map>

#include "core/fail.h"
#include "ops/collective_op.h"
#include "suiro/scope.h"

namespace suiro::distributed {
namespace {

/// The positions of the tensors that one collective takes.
using Bucket = std::vector<int>;

/// A run computes nodes in the order that they were made.
int time_of(const Gradient& tensor) {
  const int values = tensor.values().op().id();
  return tensor.is_sparse() ? std::max(values, tensor.slices().indices.op().id()) : values;
}

bool is_dense_real(const Gradient& tensor) {
  return !tensor.is_sparse() && is_floating(tensor.values().dtype());
}

/// In the order in which they become ready to send. A large tensor has a bucket to itself, and so
/// is never copied.
std::vector<Bucket> fill_buckets(const std::vector<Gradient>& tensors, std::int64_t bucket_bytes) {
  std::vector<int> order;
  for (int i = 0; i < std::ssize(tensors); ++i) {
    if (tensors[i]) order.push_back(i);
  }
  const auto is_earlier = [&](int a, int b) { return time_of(tensors[a]) < time_of(tensors[b]); };
  std::stable_sort(order.begin(), order.end(), is_earlier);

  struct Open {
    std::size_t bucket = 0;
    std::int64_t room = -1;  ///< In elements.
  };
  std::vector<Bucket> buckets;
  std::map<DType, Open> open_by_type;
  for (const int i : order) {
    const Output values = tensors[i].values();
    const std::int64_t size = values.shape().size();
    const std::int64_t capacity = bucket_bytes / static_cast<std::int64_t>(size_of(values.dtype()));
    if (!is_dense_real(tensors[i]) || size == kUnknown || size >= capacity) {
      buckets.push_back({i});
      continue;
    }
    Open& open = open_by_type[values.dtype()];
    if (size > open.room) {
      open = {buckets.size(), capacity};
      buckets.emplace_back();
    }
    buckets[open.bucket].push_back(i);
    open.room -= size;
  }
  std::stable_sort(buckets.begin(), buckets.end(), [&](const Bucket& a, const Bucket& b) {
    return is_earlier(a.back(), b.back());
  });
  return buckets;
}

/// The ranks must agree on the tensors' `labels`, and errors show them.
std::vector<Gradient> allreduce_in_buckets(const std::vector<Gradient>& tensors,
                                           const std::vector<std::string>& labels,
                                           const horovod::GroupOptions& options, const Name& name) {
  std::vector<Input> present;
  for (const Gradient& tensor : tensors) {
    if (tensor) present.emplace_back(tensor.values());
  }
  const OpScope scope(name, "HorovodGroupedAllreduce", present);
  std::vector<Gradient> results = tensors;
  std::map<std::size_t, horovod::Compressed> compressed;
  for (std::size_t i = 0; i < results.size(); ++i) {
    Gradient& tensor = results[i];
    if (options.sparse_as_dense && tensor.is_sparse()) tensor = tensor.dense();
    if (options.allreduce.compressor && tensor && !tensor.is_sparse()) {
      compressed[i] = options.allreduce.compressor(tensor.values());
      tensor = compressed[i].tensor;
    }
  }

  for (const Bucket& bucket : fill_buckets(results, options.bucket_bytes)) {
    Gradient& first = results[bucket[0]];
    if (first.is_sparse()) {
      first = horovod::allreduce(first.slices(), options.allreduce);
    } else if (!is_dense_real(first)) {
      first = horovod::allreduce(first.values(), uncompressed(options.allreduce));
    } else {
      std::vector<Input> members;
      std::vector<std::string> own_labels;
      for (const int i : bucket) {
        members.emplace_back(results[i].values());
        own_labels.push_back(labels.at(i));
      }
      Attrs attrs = allreduce_attrs(options.allreduce);
      attrs.set(kMemberLabelsAttr, own_labels);
      const Operation op = create_op("HorovodGroupedAllreduce", {Input(members)}, attrs, "bucket");
      for (int i = 0; i < op.num_outputs(); ++i) results[bucket[i]] = op.output(i);
    }
  }
  for (const auto& [i, sent] : compressed) results[i] = sent.decompress(results[i].values());
  return results;
}

}  // namespace

Attrs allreduce_attrs(const horovod::AllreduceOptions& options) {
  return {{"reduce_op", static_cast<int>(options.op)},
          {"compress", options.compress},
          {"prescale_factor", options.prescale},
          {"postscale_factor", options.postscale}};
}

horovod::AllreduceOptions uncompressed(horovod::AllreduceOptions options) {
  options.compressor = {};
  return options;
}

std::vector<Gradient> combine_gradients(const std::vector<Gradient>& gradients,
                                        const std::vector<std::string>& names,
                                        const horovod::GroupOptions& options,
                                        const Name& optimizer) {
  if (horovod::size() == 1) return gradients;
  return allreduce_in_buckets(gradients, names, options,
                              {optimizer.text + "_Allreduce", optimizer.where});
}

}  // namespace suiro::distributed

namespace suiro::horovod {

std::int64_t default_bucket_bytes() {
  const char* text = std::getenv("HOROVOD_FUSION_THRESHOLD");
  if (text == nullptr) return 4 << 20;
  std::int64_t bytes = 0;
  const auto result = std::from_chars(text, text + std::strlen(text), bytes);
  if (result.ec != std::errc() || *result.ptr != '\0') {
    fail(Code::kBadValue, "HOROVOD_FUSION_THRESHOLD is '{}', but must be a number of bytes", text);
  }
  return bytes;
}

std::vector<Gradient> grouped_allreduce(const std::vector<Gradient>& tensors,
                                        const GroupOptions& options, const Name& name) {
  std::vector<std::string> labels(tensors.size());
  for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = fmt::format("tensor {}", i);
  return distributed::allreduce_in_buckets(tensors, labels, options, name);
}

Operation DistributedOptimizer::minimize(const Input& loss, const train::MinimizeOptions& options,
                                         const Name& name) {
  return apply_gradients(compute_gradients(loss, options.variables, name.where),
                         options.global_step, name);
}

std::vector<train::VariableGradient> DistributedOptimizer::compute_gradients(
    const Input& loss, const std::optional<std::vector<Variable>>& variables,
    SourceLocation where) const {
  auto pairs = train::Optimizer::compute_gradients(loss, variables, where);
  std::vector<Gradient> gradients;
  std::vector<std::string> labels;
  for (const auto& [gradient, variable] : pairs) {
    gradients.push_back(gradient);
    labels.push_back(variable.name());
  }
  gradients = distributed::combine_gradients(gradients, labels, options_,
                                             {"Distributed" + optimizer_->name(), where});
  for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i].gradient = gradients[i];
  return pairs;
}

Operation DistributedOptimizer::apply_gradients(
    const std::vector<train::VariableGradient>& gradients, const Input& global_step,
    const Name& name) {
  return optimizer_->apply_gradients(gradients, global_step, name);
}

}  // namespace suiro::horovod

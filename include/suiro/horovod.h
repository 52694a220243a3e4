// Data-parallel training with Horovod's API, on MPI. Each rank is a process that builds the same
// graph and feeds it different data:
//
//   horovod::init();
//   Operation step = horovod::DistributedOptimizer(train::Adam(1e-3)).minimize(loss);
//   session.run(global_variables_initializer());
//   session.run(horovod::broadcast_global_variables(0));
//
// All ranks must run the same collectives in the same order. Where they disagree on a name, type or
// shape, each one's run throws kFailedPrecondition. Once a rank has left, runs throw kUnknown.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "suiro/gradients.h"
#include "suiro/optimizers.h"

#pragma GCC visibility push(default)

namespace suiro::horovod {

/// Joins the job that mpirun started, or without mpirun makes a job of one rank. Ranks on one host
/// divide its cores. Throws kNotFound if MPI is not installed. Calling it again does nothing.
void init();
/// Leaves the job, and waits for the other ranks to learn of it. A process that exits with status 0
/// calls this; any other exit ends the whole job.
void shutdown();
bool is_initialized();

// These throw kBadValue before init().

int rank();
int size();
/// Among the ranks on this host.
int local_rank();
int local_size();
/// Among the ranks that have this one's local_rank().
int cross_rank();
int cross_size();
/// Whether every host has as many ranks.
bool is_homogeneous();

enum class ReduceOp : std::uint8_t { kAverage = 0, kSum = 1, kMin = 3, kMax = 4, kProduct = 5 };

struct Compressed {
  /// What to reduce in place of a tensor.
  Output tensor;
  /// Adds the nodes that turn the result back.
  std::function<Output(Output)> decompress;
};

struct AllreduceOptions {
  /// The average of integers is real, as their quotient is.
  ReduceOp op = ReduceOp::kAverage;
  /// Dense reals travel as float16.
  bool compress = false;
  /// Multiply each rank's reals before they are combined, and the result.
  float prescale = 1;
  float postscale = 1;
  /// A compression of your own, for each dense tensor.
  std::function<Compressed(Output)> compressor = {};
};

/// HOROVOD_FUSION_THRESHOLD, or 4 MiB if the environment lacks that.
std::int64_t default_bucket_bytes();

struct GroupOptions {
  AllreduceOptions allreduce = {};
  /// Makes IndexedSlices dense first, which moves less if they cover most rows.
  bool sparse_as_dense = false;
  /// Smaller tensors travel together, in buckets of up to this size.
  std::int64_t bucket_bytes = default_bucket_bytes();
};

// The gradient that a collective gives each rank is that of the sum of all ranks' losses.

/// Combines the ranks' tensors, in the order of the ranks. All get the same bits.
Output allreduce(const Input& tensor, const AllreduceOptions& options = {}, const Name& name = {});
/// Sums or averages by gathering every rank's rows.
IndexedSlices allreduce(const IndexedSlices& slices, const AllreduceOptions& options = {},
                        const Name& name = {});
/// An allreduce of each entry that is not none. A run sends each bucket as soon as it has computed
/// what goes in it.
std::vector<Gradient> grouped_allreduce(const std::vector<Gradient>& tensors,
                                        const GroupOptions& options = {}, const Name& name = {});

/// Joins the ranks' tensors along their first axis, on which alone they may differ.
Output allgather(const Input& tensor, const Name& name = {});

/// The tensor of `root_rank`. The other ranks give one of the same shape and type.
Output broadcast(const Input& tensor, int root_rank, const Name& name = {});
/// Gives each variable the value that it has on `root_rank`.
Operation broadcast_variables(const std::vector<Input>& variables, int root_rank,
                              const Name& name = {});
/// The same, for the variables that the default graph has now.
Operation broadcast_global_variables(int root_rank, const Name& name = {});

/// Steps along the average of all ranks' gradients. With one rank, it adds just the nodes that
/// `optimizer` would.
class DistributedOptimizer {
 public:
  template <std::derived_from<train::Optimizer> Optimizer>
  explicit DistributedOptimizer(Optimizer optimizer, const GroupOptions& options = {})
      : optimizer_(std::make_shared<Optimizer>(std::move(optimizer))), options_(options) {}

  Operation minimize(const Input& loss, const train::MinimizeOptions& options = {},
                     const Name& name = {});
  /// The gradients, combined over the ranks.
  std::vector<train::VariableGradient> compute_gradients(
      const Input& loss, const std::optional<std::vector<Variable>>& variables = {},
      SourceLocation where = SourceLocation::current()) const;
  /// Applies them as they are.
  Operation apply_gradients(const std::vector<train::VariableGradient>& gradients,
                            const Input& global_step = {}, const Name& name = {});

  /// The wrapped optimizer, which has the slots.
  const train::Optimizer& optimizer() const { return *optimizer_; }

 private:
  std::shared_ptr<train::Optimizer> optimizer_;
  GroupOptions options_;
};

}  // namespace suiro::horovod

#pragma GCC visibility pop

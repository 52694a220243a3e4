// The functions of suiro/horovod.h that join the job or add a single collective.
#include "suiro/horovod.h"

#include <algorithm>
#include <cctype>

#include "core/fail.h"
#include "distributed/buckets.h"
#include "distributed/world.h"
#include "suiro/math.h"
#include "suiro/scope.h"

namespace suiro::horovod {
namespace {

using distributed::World;

/// As in Horovod, a collective is named after its input, so the ranks must agree on that too.
Name named_after(const Name& name, std::string_view type, Output tensor) {
  std::string input = tensor.name();
  std::replace_if(
      input.begin(), input.end(), [](unsigned char letter) { return !std::isalnum(letter); }, '_');
  return name.value_or(fmt::format("{}_{}", type, input));
}

}  // namespace

void init() { World::join(); }
void shutdown() { World::leave(); }
bool is_initialized() { return World::current() != nullptr; }

int rank() { return World::joined()->channel().rank(); }
int size() { return World::joined()->channel().size(); }
int local_rank() { return World::joined()->placement().local_rank; }
int local_size() { return World::joined()->placement().local_size; }
int cross_rank() { return World::joined()->placement().cross_rank; }
int cross_size() { return World::joined()->placement().cross_size; }
bool is_homogeneous() { return World::joined()->placement().is_homogeneous; }

Output allreduce(const Input& tensor, const AllreduceOptions& options, const Name& name) {
  const Output value = convert(tensor, {}, name.where);
  if (options.compressor) {
    const Compressed sent = options.compressor(value);
    return sent.decompress(allreduce(sent.tensor, distributed::uncompressed(options), name));
  }
  const Name own = named_after(name, "HorovodAllreduce", value);
  if (options.op == ReduceOp::kAverage && is_integer(value.dtype())) {
    AllreduceOptions summing = options;
    summing.op = ReduceOp::kSum;
    return allreduce(value, summing, own) / size();
  }
  return call("HorovodAllreduce", {value}, distributed::allreduce_attrs(options), own);
}

IndexedSlices allreduce(const IndexedSlices& slices, const AllreduceOptions& options,
                        const Name& name) {
  if (options.op != ReduceOp::kAverage && options.op != ReduceOp::kSum) {
    fail(Code::kNotSupported, "IndexedSlices can only be summed or averaged; make them dense");
  }
  const OpScope scope(named_after(name, "HorovodAllreduce", slices.values), "", {slices.values});
  Output values = slices.values;
  if (options.prescale != 1) values = values * options.prescale;
  values = allgather(values, "values");
  const Output indices = allgather(slices.indices, "indices");
  if (options.op == ReduceOp::kAverage) values = values / size();
  if (options.postscale != 1) values = values * options.postscale;
  return {values, indices, slices.dense_shape};
}

Output allgather(const Input& tensor, const Name& name) {
  const Output value = convert(tensor, {}, name.where);
  return call("HorovodAllgather", {value}, {}, named_after(name, "HorovodAllgather", value));
}

Output broadcast(const Input& tensor, int root_rank, const Name& name) {
  const Output value = convert(tensor, {}, name.where);
  return call("HorovodBroadcast", {value}, {{"root_rank", root_rank}},
              named_after(name, "HorovodBroadcast", value));
}

Operation broadcast_variables(const std::vector<Input>& variables, int root_rank,
                              const Name& name) {
  const OpScope scope(name, "broadcast_variables", variables);
  std::vector<Operation> writes;
  writes.reserve(variables.size());
  for (const Input& variable : variables) {
    const bool is_source = variable.kind() == Input::Kind::kSource;
    const Output reference = is_source ? variable.tensor_source()->reference() : variable.output();
    const Name own = reference ? named_after({}, "HorovodBroadcast", reference) : Name();
    writes.push_back(assign(variable, broadcast(variable, root_rank, own)).op());
  }
  return group(writes, scope.name());
}

Operation broadcast_global_variables(int root_rank, const Name& name) {
  const std::vector<Variable> variables = global_variables();
  return broadcast_variables({variables.begin(), variables.end()}, root_rank, name);
}

}  // namespace suiro::horovod

// Horovod's ops, and the steps that a program runs in their place.
#include "distributed/world.h"
#include "exec/current_run.h"
#include "graph/signature.h"
#include "ops/collective_op.h"
#include "ops/op.h"
#include "suiro/array.h"
#include "suiro/math.h"

namespace suiro {
namespace {

using distributed::Collective;
using distributed::World;
using horovod::ReduceOp;

horovod::AllreduceOptions allreduce_options(const Attrs& attrs) {
  constexpr std::int64_t kAdasum = 2;
  const auto op = attrs.get<std::int64_t>("reduce_op");
  if (op == kAdasum) fail(Code::kNotSupported, "suiro does not support Adasum; use Average");
  require(op >= 0 && op <= static_cast<int>(ReduceOp::kProduct), "reduce_op cannot be {}", op);
  const horovod::AllreduceOptions options{static_cast<ReduceOp>(op), attrs.get<bool>("compress"),
                                          attrs.get<float>("prescale_factor"),
                                          attrs.get<float>("postscale_factor")};
  const DType dtype = attrs.get<DType>("T");
  require(is_floating(dtype) ||
              (options.op != ReduceOp::kAverage && options.prescale == 1 && options.postscale == 1),
          "a tensor of type {} cannot be averaged or scaled; cast it to a real type", dtype);
  return options;
}

Shape result_shape(Collective::Kind kind, Shape input) {
  if (kind != Collective::Kind::kAllgather || !input.has_rank()) return input;
  require(input.rank() > 0, "a scalar has no first axis to be gathered along; give [value]");
  input[0] = kUnknown;
  return input;
}

template <Collective::Kind Kind>
void collective_shape(ShapeContext& c) {
  for (int i = 0; i < c.num_inputs(); ++i) c.set_output(i, result_shape(Kind, c.input(i)));
}

template <Collective::Kind Kind>
void start_shape(ShapeContext& c) {
  for (int i = 0; i < c.num_inputs(); ++i) {
    c.set_output(i, {});
    c.set_held_shape(i, result_shape(Kind, c.input(i)));
  }
}

/// One output of a collective that has been started.
struct PendingValue final : Resource {
  std::shared_ptr<World> world;
  std::shared_ptr<distributed::Ticket> ticket;
  int member = 0;
  std::int64_t offset = 0;
};

/// The inputs end to end, in memory that the run has no further use for.
Tensor packed_inputs(const KernelContext& c) {
  if (c.num_inputs() == 1 && c.can_reuse(0)) return c.input(0);
  std::int64_t size = 0;
  for (const Tensor* input : c.inputs()) size += input->size();
  Tensor packed(c.attr<DType>("T"), {size});
  std::int64_t offset = 0;
  for (const Tensor* input : c.inputs()) {
    copy_elements(*input, 0, packed, offset, input->size());
    offset += input->size();
  }
  return packed;
}

template <Collective::Kind Kind>
void start_kernel(KernelContext& c) {
  const std::shared_ptr<World> world = World::current();
  if (!world) {
    fail(Code::kFailedPrecondition, "Horovod has not been initialized; call init() first");
  }
  if (c.attr<std::int64_t>("process_set_id") != 0) {
    fail(Code::kUnimplemented, "suiro does not support Horovod's process sets");
  }
  Collective collective{.kind = Kind, .data = packed_inputs(c)};
  if (Kind == Collective::Kind::kAllreduce) collective.options = allreduce_options(c.attrs());
  if (Kind == Collective::Kind::kBroadcast) {
    const auto root = c.attr<std::int64_t>("root_rank");
    require(root >= 0 && root < world->channel().size(),
            "root_rank is {}, but the ranks are 0 to {}", root, world->channel().size() - 1);
    collective.root_rank = static_cast<int>(root);
  }
  const auto& names = c.attr<std::vector<std::string>>("names");
  for (int i = 0; i < c.num_inputs(); ++i) {
    collective.members.push_back({names[i], c.input(i).shape()});
  }

  PendingValue pending;
  pending.world = world;
  pending.ticket = world->submit(std::move(collective));
  for (; pending.member < c.num_inputs(); ++pending.member) {
    c.set_output(pending.member, make_handle(std::make_shared<PendingValue>(pending)));
    pending.offset += c.input(pending.member).size();
  }
}

void finish_kernel(KernelContext& c) {
  const auto& pending = static_cast<const PendingValue&>(*resource_of(c.input(0)));
  pending.world->wait(*pending.ticket, [] { CurrentRun::watch().check(); });
  const Collective& done = pending.ticket->collective;
  c.set_output(0, done.data.view(pending.offset, done.members[pending.member].shape));
}

/// These are no nodes of a graph, so they are not registered.
template <Collective::Kind Kind>
CollectiveOp steps_of(std::string_view type) {
  auto* start =
      new OpDef(parse_signature(type, "(tensors: N*T; N: int, T: type) -> handles: N*resource"));
  start->shape(start_shape<Kind>).kernel(start_kernel<Kind>).with_effect(Effect::kStateful);
  auto* finish =
      new OpDef(parse_signature("FinishCollective", "(handle: resource; T: type) -> output: T"));
  finish->shape([](ShapeContext& c) { c.set_output(c.held_shape(0)); })
      .kernel(finish_kernel)
      .with_effect(Effect::kStateful);
  return {start, finish};
}

void allreduce_gradient(GradientContext& g) {
  const ReduceOp op = allreduce_options(g.op().attrs()).op;
  if (op != ReduceOp::kSum && op != ReduceOp::kAverage) {
    fail(Code::kNoGradient, "only a sum or an average over the ranks has a gradient");
  }
  Attrs attrs;
  for (const char* name : {"reduce_op", "compress", "prescale_factor", "postscale_factor"}) {
    attrs.set(name, g.op().attrs().at(name));
  }
  std::vector<Input> by_outputs(g.op().num_outputs());
  for (int i = 0; i < g.op().num_outputs(); ++i) by_outputs[i] = g.grad(i);
  const Operation reduced = create_op("HorovodGroupedAllreduce", {Input(by_outputs)}, attrs);
  for (int i = 0; i < reduced.num_outputs(); ++i) g.set(i, reduced.output(i));
}

void allgather_gradient(GradientContext& g) {
  const Output rows = call("Slice", {shape(g.input(0), int64), {0}, {1}});
  const Output ends = call("Cumsum", {call("HorovodAllgather", {rows}), 0});
  const Output end = call("Slice", {ends, {horovod::rank()}, {1}});
  const Output total = call("HorovodAllreduce", {g.grad()});
  g.set(0, call("StridedSlice", {total, end - rows, end, constant({1}, int64)}));
}

void broadcast_gradient(GradientContext& g) {
  const Output total = call("HorovodAllreduce", {g.grad()});
  const bool is_root = horovod::rank() == g.attr<std::int64_t>("root_rank");
  // Every rank must take part in the sum, though only the root uses it.
  g.set(0, call("Select", {is_root, total, zeros_like(total)}));
}

}  // namespace

void register_collective_ops(Registry& ops) {
  using enum Collective::Kind;
  // Horovod's ops have all these attrs but `compress`.
  const std::string common = "ignore_name_scope: bool = false, process_set_id: int = 0";
  const std::string reducing =
      "T: floating|int8|uint8|int16|uint16|int32|int64, reduce_op: int = 1, compress: bool = false,"
      " prescale_factor: float = 1, postscale_factor: float = 1, " +
      common;
  const std::string moving = "T: number|bool, " + common;
  const auto add = [&](std::string_view type, const std::string& signature, ShapeRule rule,
                       CollectiveOp steps, GradientFunction gradient) {
    ops.add(type, signature)
        .shape(rule)
        .with_effect(Effect::kStateful)
        .with_trait(steps)
        .gradient(gradient);
  };
  const CollectiveOp allreduce = steps_of<kAllreduce>("StartAllreduce");
  add("HorovodAllreduce", "(tensor: T; " + reducing + ") -> sum: T", collective_shape<kAllreduce>,
      allreduce, allreduce_gradient);
  add("HorovodGroupedAllreduce",
      "(tensors: num_tensors*T; num_tensors: int, " + reducing + ") -> sum: num_tensors*T",
      collective_shape<kAllreduce>, allreduce, allreduce_gradient);
  add("HorovodAllgather", "(tensor: T; " + moving + ") -> output: T", collective_shape<kAllgather>,
      steps_of<kAllgather>("StartAllgather"), allgather_gradient);
  add("HorovodBroadcast", "(tensor: T; root_rank: int, " + moving + ") -> output: T",
      collective_shape<kBroadcast>, steps_of<kBroadcast>("StartBroadcast"), broadcast_gradient);
}

}  // namespace suiro

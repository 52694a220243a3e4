#include "device/trace.h"

#include <bit>

#include "core/fail.h"
#include "core/memory.h"
#include "device/forms/products.h"

namespace suiro::device {
namespace {

/// An unrolled loop may add this many nodes, which are some 20,000 launches.
constexpr std::size_t kMaxUnrolledNodes = 300'000;
constexpr std::int64_t kMaxIterations = 20'000;
/// Where the first element of a traced tensor claims to be. A view lies further on.
constexpr Address kTracedStart = 4096;

struct TracedBuffer : detail::Buffer {
  NodeId node = kNone;
};

thread_local Tracer* current_tracer = nullptr;

bool repeats_one_element(const Tensor& tensor) {
  const Shape rest = {tensor.size() - 1};
  return identical(tensor.view(0, rest), tensor.view(1, rest));
}

}  // namespace

Tracer::Tracer(Card& card, GpuPrecision precision,
               std::function<Shape(const VariableCell&)> shape_of)
    : card_(card),
      precision_(precision),
      shape_of_(std::move(shape_of)),
      outer_(std::exchange(current_tracer, this)) {}

Tracer::~Tracer() { current_tracer = outer_; }

Tracer& Tracer::current() { return *current_tracer; }

Tensor Tracer::tensor_of(const Array& array) {
  if (array.size() == 0) return {array.dtype(), array.shape};
  auto* buffer = new TracedBuffer;
  buffer->dtype = array.dtype();
  buffer->count = array.size();
  buffer->device = this;
  buffer->node = array.id;
  return Tensor::adopt(buffer, std::bit_cast<void*>(kTracedStart), array.shape);
}

Array Tracer::whole_of(const Tensor& traced) {
  const auto& buffer = static_cast<const TracedBuffer&>(*traced.buffer());
  return {&computation, buffer.node, {buffer.count}};
}

Array Tracer::sum_of(const Tensor& a, const Tensor& b) {
  const auto as_it_is = [&](const Tensor& x) {
    return x.device() == this && x.size() == x.buffer()->count ? whole_of(x).as(x.shape())
                                                               : array_of(x);
  };
  if (const std::optional<Array> sum = product_sums_.add(as_it_is(a), as_it_is(b))) return *sum;
  const DType wide = kernels::computing_dtype(a.dtype());
  return convert(array_of(a), wide) + convert(array_of(b), wide);
}

Array Tracer::array_of(const Tensor& tensor) {
  if (tensor.device() == this) {
    const Array whole = product_sums_.settled(
        whole_of(tensor),
        [&](const Array& a, const Array& b) { return multiply(*this, a, true, b, false); });
    const auto first =
        static_cast<std::int64_t>((address_of(tensor) - kTracedStart) / size_of(tensor.dtype()));
    return view(whole, Layout{first}.wrap(tensor.size(), 1), tensor.shape());
  }
  if (tensor.size() == 0)
    return broadcast(literal(computation, Tensor::zeros(tensor.dtype(), {})), tensor.shape());
  if (tensor.size() == 1) return scalar(computation, tensor).as(tensor.shape());
  const auto [known, is_new] =
      constants_.try_emplace({tensor.raw(), tensor.size(), tensor.dtype()});
  if (is_new) {
    seen_.push_back(tensor);
    if (repeats_one_element(tensor)) {
      known->second = broadcast(scalar(computation, tensor), tensor.shape()).id;
    } else {
      const BufferId buffer =
          computation.add_buffer(Buffer::Kind::kBound, std::int64_t(tensor.byte_size()));
      interface.constants.emplace_back(buffer, retain(tensor));
      known->second = load(computation, buffer, tensor.dtype(), tensor.shape()).id;
    }
  }
  return {&computation, known->second, tensor.shape()};
}

std::size_t Tracer::variable_index(VariableCell& cell) {
  const auto [found, is_new] = variable_indices_.try_emplace(&cell, values_.size());
  if (is_new) {
    const Shape shape = shape_of_(cell);
    const BufferId buffer = computation.add_buffer(Buffer::Kind::kVariable, 0);
    interface.variables.push_back({&cell, buffer, shape, shape.has_rank()});
    values_.emplace_back();
    if (shape.has_rank()) {
      values_.back() = load(computation, buffer, cell.dtype(), shape);
      computation.buffers[buffer].bytes = shape.size() * std::int64_t(size_of(cell.dtype()));
    }
  }
  return found->second;
}

Shape Tracer::variable_shape(VariableCell& cell) {
  return interface.variables[variable_index(cell)].shape;
}

BufferId Tracer::buffer_of(VariableCell& cell) {
  return interface.variables[variable_index(cell)].buffer;
}

Array Tracer::read(VariableCell& cell) {
  const std::size_t index = variable_index(cell);
  const std::optional<Array>& value = values_[index];
  if (!value) cell.fail_uninitialized();
  return *value;
}

void Tracer::write(VariableCell& cell, const Array& value) {
  const std::size_t index = variable_index(cell);
  Interface::Variable& variable = interface.variables[index];
  variable.shape = value.shape;
  variable.is_written = true;
  computation.buffers[variable.buffer].bytes =
      checked_product(value.size(), std::int64_t(size_of(value.dtype())));
  values_[index] = value;
}

void Tracer::store_variables() {
  std::vector<std::pair<Array, BufferId>> stores;
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const Interface::Variable& variable = interface.variables[i];
    const std::optional<Array>& value = values_[i];
    if (!variable.is_written || !value) continue;
    // Another variable's own buffer may change before this one is stored.
    const BufferId home = value->node().buffer;
    const bool is_borrowed = home != kNone && home != variable.buffer &&
                             computation.buffers[home].kind == Buffer::Kind::kVariable;
    stores.emplace_back(is_borrowed ? map("$0", value->dtype(), {*value}) : *value,
                        variable.buffer);
  }
  std::ranges::stable_sort(stores, {}, [](const auto& stored) { return stored.first.id; });
  for (const auto& [value, buffer] : stores) store(value, buffer);
}

Array Tracer::draw(std::uint64_t blocks) {
  const BufferId buffer = computation.add_buffer(Buffer::Kind::kFeed, 3 * sizeof(std::uint64_t));
  interface.draws.push_back({step_, blocks, buffer});
  return load(computation, buffer, int64, {3});
}

void Tracer::release(detail::Buffer* buffer) noexcept { delete static_cast<TracedBuffer*>(buffer); }

Tensor Tracer::download(const Tensor& /*tensor*/) {
  fail(Code::kInternal, "it needs a value that the GPU has yet to compute");
}

Tensor Tracer::join(std::span<const Tensor> pieces, const Shape& shape) {
  std::vector<Array> parts;
  for (const Tensor& piece : pieces) parts.push_back(array_of(piece));
  return tensor_of(device::join(parts, 1, shape));
}

Tensor Tracer::add(const Tensor& a, const Tensor& b) {
  return tensor_of(convert(sum_of(a, b), a.dtype()));
}

void Tracer::before(const Step& step, const KernelContext::Call& call) {
  step_ = &step;
  computation.origin = step.node;
  if (step.kind == StepKind::kLoopBegin && open_loops_++ == 0)
    nodes_before_loop_ = computation.nodes.size();
  if (step.kind != StepKind::kLoopTest) return;
  const Tensor& goes_on = *call.inputs[0];
  if (goes_on.size() == 1 && !goes_on.item<bool>()) --open_loops_;
  if (++iterations_ > kMaxIterations ||
      computation.nodes.size() - nodes_before_loop_ > kMaxUnrolledNodes) {
    throw TraceTooLong{};
  }
}

}  // namespace suiro::device

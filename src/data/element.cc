#include "data/element.h"

#include <chrono>
#include <random>

#include "core/compact.h"
#include "ops/array/movement.h"

namespace suiro::data {
namespace {

constexpr std::chrono::milliseconds kCheckInterval{20};

/// Copies the part of `from` at `from_at` into the corner of the part of `to` at `to_at`, both of
/// which span the axes from `axis` on. `to` has one more axis, in front.
void copy_into_corner(const Tensor& from, std::int64_t from_at, Tensor& to, std::int64_t to_at,
                      int axis) {
  const std::int64_t from_step = size_from(from.shape(), axis + 1);
  const std::int64_t to_step = size_from(to.shape(), axis + 2);
  if (from_step == to_step) {
    copy_elements(from, from_at, to, to_at, size_from(from.shape(), axis));
    return;
  }
  for (std::int64_t i = 0; i < from.dim(axis); ++i) {
    copy_into_corner(from, from_at + i * from_step, to, to_at + i * to_step, axis + 1);
  }
}

}  // namespace

Element retained_inputs(const KernelContext& c, int first) {
  Element element;
  for (const Tensor* input : c.inputs().subspan(first)) element.push_back(retain_compact(*input));
  return element;
}

void set_outputs(KernelContext& c, Element element) {
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, std::move(element[i]));
}

void element_shapes(ShapeContext& c) {
  const auto& shapes = c.attr<std::vector<Shape>>("output_shapes");
  require(std::ssize(shapes) == c.num_outputs(), "there are {} types but {} shapes",
          c.num_outputs(), shapes.size());
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, shapes[i]);
}

void set_checked_outputs(KernelContext& c, Element element) {
  require(std::ssize(element) == c.num_outputs(), "the dataset has {} components, not {}",
          element.size(), c.num_outputs());
  const auto& shapes = c.attr<std::vector<Shape>>("output_shapes");
  for (int i = 0; i < c.num_outputs(); ++i) {
    const Tensor& part = element[i];
    require(part.dtype() == c.output_dtype(i) && shapes[i].is_compatible_with(part.shape()),
            "component {} must be a {} of shape {}, but the dataset gave a {} of shape {}", i,
            c.output_dtype(i), shapes[i], part.dtype(), part.shape());
  }
  set_outputs(c, std::move(element));
}

std::int64_t count_rows(const Element& rows) {
  require(!rows.empty(), "there must be at least one component");
  for (const Tensor& component : rows) {
    require(component.rank() > 0, "a scalar cannot be cut into rows");
    require(component.dim(0) == rows[0].dim(0),
            "all components must have as many rows, but their shapes include {} and {}",
            rows[0].shape(), component.shape());
  }
  return rows[0].dim(0);
}

void take_row(const Element& rows, std::int64_t index, Element& row) {
  row.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Tensor& all = rows[i];
    row[i] = all.view(all.size() / all.dim(0) * index, all.shape().slice(1, all.rank()));
  }
}

void compact_all(Element& element) {
  for (Tensor& component : element) {
    if (is_small_view(component)) component = component.clone();
  }
}

Tensor stack_component(std::span<const Element> elements, std::size_t component) {
  const Tensor& first = elements[0].at(component);
  Tensor batch(first.dtype(), Shape{std::ssize(elements)}.concat(first.shape()));
  std::int64_t at = 0;
  for (const Element& element : elements) {
    require(element.size() == elements[0].size() && element[component].dtype() == first.dtype(),
            "cannot batch elements of different types");
    require(element[component].shape() == first.shape(),
            "cannot batch the shapes {} and {} in component {}; pad them, as padded_batch does",
            first.shape(), element[component].shape(), component);
    copy_elements(element[component], 0, batch, at, first.size());
    at += first.size();
  }
  return batch;
}

Tensor pad_component(std::span<const Element> elements, std::size_t component, const Shape& shape,
                     const Tensor& padding) {
  Shape padded = shape;
  for (const Element& element : elements) {
    const Tensor& part = element.at(component);
    require(part.dtype() == padding.dtype(), "component {} is {}, but its padding is {}", component,
            part.dtype(), padding.dtype());
    bool fits = part.rank() == shape.rank();
    for (int axis = 0; fits && axis < part.rank(); ++axis) {
      fits = shape[axis] == kUnknown || part.dim(axis) <= shape[axis];
      padded[axis] = std::max(padded[axis], part.dim(axis));
    }
    if (!fits) {
      fail(part.rank() == shape.rank() ? Code::kDataLoss : Code::kInvalidArgument,
           "component {} has shape {}, which cannot be padded to {}", component, part.shape(),
           shape);
    }
  }
  if (shape.rank() == 0) return stack_component(elements, component);
  Tensor batch(padding.dtype(), Shape{std::ssize(elements)}.concat(padded));
  if (batch.size() == 0) return batch;
  fill_with(padding, batch);
  for (std::int64_t i = 0; i < std::ssize(elements); ++i) {
    const Tensor& part = elements[i][component];
    if (part.size() > 0) copy_into_corner(part, 0, batch, i * padded.size(), 0);
  }
  return batch;
}

const Tensor& scalar_at(const KernelContext& c, int i, std::string_view what) {
  require(c.input(i).rank() == 0, "{} must be a scalar, but has shape {}", what,
          c.input(i).shape());
  return c.input(i);
}

std::int64_t integer_from(const KernelContext& c, int i, std::string_view what,
                          std::int64_t least) {
  const std::int64_t value = integer_at(scalar_at(c, i, what));
  require(value >= least, "{} must be at least {}, not {}", what, least, value);
  return value;
}

void publish(KernelContext& c, FunctionRef<std::shared_ptr<Resource>()> make) {
  struct Published final : Resource {
    explicit Published(Tensor handle) : handle(std::move(handle)) {}
    Tensor handle;
  };
  const auto wrap = [&]() -> std::shared_ptr<Resource> {
    return std::make_shared<Published>(make_handle(make()));
  };
  c.set_output(0, c.node_state<Published>(wrap).handle);
}

void wait_until(ConditionVariable& changed, std::unique_lock<Mutex>& lock,
                FunctionRef<bool()> is_ready) {
  if (is_ready()) return;
  const Waiting waiting(CurrentRun::watch());
  for (changed.wait_for(lock, kCheckInterval); !is_ready();) {
    lock.unlock();
    try {
      CurrentRun::watch().check();
    } catch (const std::exception&) {
      lock.lock();
      throw;
    }
    lock.lock();
    if (!is_ready()) changed.wait_for(lock, kCheckInterval);
  }
}

std::unique_lock<Turn> take_turn(Turn& turn) {
  std::unique_lock taken(turn, std::try_to_lock);
  if (taken) return taken;
  const Waiting waiting(CurrentRun::watch());
  while (!taken.try_lock_for(kCheckInterval)) CurrentRun::watch().check();
  return taken;
}

RandomWords::RandomWords(std::uint64_t seed, std::uint64_t seed2) : start_{seed, seed2} {
  if (seed != 0 || seed2 != 0) return;
  std::random_device device;
  std::uniform_int_distribution<std::uint64_t> any;
  start_ = {any(device), any(device)};
}

OpDef& add_stateful(Registry& ops, std::string_view type, std::string_view signature, Kernel kernel,
                    ShapeRule rule) {
  return ops.add(type, signature)
      .with_effect(Effect::kStateful)
      .shape(rule)
      .kernel(kernel)
      .no_gradient();
}

}  // namespace suiro::data

#include <algorithm>
#include <utility>

#include "core/fail.h"
#include "datasets/building.h"
#include "suiro/scope.h"

namespace suiro::datasets {

Attrs element_attrs(const Components& components) {
  if (components.empty()) {
    fail(Code::kBadValue, "an element needs at least one tensor; have each function return some");
  }
  std::vector<DType> dtypes;
  std::vector<Shape> shapes;
  for (const auto& [dtype, shape] : components) {
    if (dtype == DType::kResource) {
      fail(Code::kBadType,
           "a window is a dataset, so it cannot be fetched; use "
           "dataset.flat_map(lambda window: window.batch(size))");
    }
    dtypes.push_back(dtype);
    shapes.push_back(shape);
  }
  return {{"output_types", dtypes}, {"output_shapes", shapes}};
}

Output iterator_handle(const Components& components, const std::string& shared_name,
                       const Name& name) {
  Attrs attrs = element_attrs(components);
  attrs.set("shared_name", shared_name);
  attrs.set("container", "");
  return call("IteratorV2", {}, std::move(attrs), name);
}

Iterator Dataset::one_shot_iterator(const Name& name) const {
  using Names = std::vector<std::string>;
  const GraphScope graph(handle_.graph());
  const Attrs function = {{"arguments", Names{}}, {"results", Names{handle_.name()}}};
  return {call("OneShotIterator", {}, function, name), components_};
}

Iterator Dataset::initializable_iterator(const Name& name) const {
  const GraphScope graph(handle_.graph());
  const Output iterator = iterator_handle(components_, "", name);
  return {iterator, components_, create_op("MakeIterator", {handle_, iterator}, {}, name.where)};
}

Iterator::Iterator(const Components& components, const Name& name)
    : Iterator(iterator_handle(components, "", name), components) {}

Iterator::Iterator(Output handle, Components components, Operation initializer)
    : handle_(handle), components_(std::move(components)), initializer_(initializer) {}

Iterator Iterator::from_string_handle(const Input& handle, const Components& components,
                                      const Name& name) {
  return {call("IteratorFromStringHandleV2", {handle}, element_attrs(components), name),
          components};
}

Outputs Iterator::get_next(const Name& name) const {
  return create_op("IteratorGetNext", {handle_}, element_attrs(components_), name).outputs();
}

Operation Iterator::initializer() const {
  if (!initializer_) {
    fail(Code::kBadValue,
         "the iterator '{}' has no initializer of its own; use initializable_iterator() or "
         "make_initializer()",
         handle_.op().name());
  }
  return initializer_;
}

Operation Iterator::make_initializer(const Dataset& dataset, const Name& name) const {
  const auto fits = [](const Component& own, const Component& given) {
    return own.dtype == given.dtype && own.shape.is_compatible_with(given.shape);
  };
  if (!std::ranges::equal(components_, dataset.components(), fits)) {
    fail(Code::kBadType, "the iterator '{}' is for elements {}, but the dataset's are {}",
         handle_.op().name(), describe(components_), describe(dataset.components()));
  }
  return create_op("MakeIterator", {dataset.handle(), handle_}, {},
                   name.value_or("make_initializer"));
}

Output Iterator::string_handle(const Name& name) const {
  return call("IteratorToStringHandle", {handle_}, {}, name);
}

}  // namespace suiro::datasets

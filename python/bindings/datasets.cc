// Datasets and iterators of flat elements. Python nests their tensors, and keeps their graph alive.
#include "suiro/datasets.h"

#include <nanobind/stl/pair.h>

#include "casters.h"
#include "datasets/building.h"
#include "datasets/function.h"
#include "datasets/seeds.h"
#include "suiro/scope.h"

namespace suiro::python {
namespace {

using datasets::Components;
using datasets::Dataset;

/// From pairs of a dtype and a shape.
Components to_components(nb::handle pairs) {
  Components components;
  for (const nb::handle pair : pairs) components.push_back({to_dtype(pair[0]), to_shape(pair[1])});
  return components;
}

// `function` must outlive what these two give.

auto giving_tensors(nb::handle function) {
  return [function](const Outputs& element) { return to_outputs(function(element)); };
}

auto giving_dataset(nb::handle function) {
  return [function](const Outputs& element) { return nb::cast<Dataset>(function(element)); };
}

void bind_sources(nb::class_<Dataset>& api) {
  api.def_static("from_tensors", &datasets::from_tensors)
      .def_static("from_tensor_slices", &datasets::from_tensor_slices)
      .def_static("range", &datasets::range)
      .def_static("zip", &datasets::zip)
      .def_static("list_files", &datasets::list_files)
      .def_static("shuffled_files", &datasets::shuffled_files)
      .def_static("filenames_in", &datasets::filenames_in)
      .def_static("read_files", &datasets::read_files);
}

void bind_transformations(nb::class_<Dataset>& api) {
  using Self = const Dataset&;
  using Inputs = std::vector<Input>;
  api.def("map",
          [](Self self, nb::handle function, const Input& parallel_calls) {
            return self.map(giving_tensors(function), parallel_calls);
          })
      .def("filter",
           [](Self self, nb::handle predicate) {
             return self.filter(
                 [&](const Outputs& element) { return to_output(predicate(element)); });
           })
      .def("flat_map",
           [](Self self, nb::handle function) { return self.flat_map(giving_dataset(function)); })
      .def("interleave",
           [](Self self, nb::handle function, const Input& cycle_length, const Input& block_length,
              const Input& parallel_calls) {
             return self.interleave(giving_dataset(function), cycle_length,
                                    {block_length, parallel_calls});
           })
      .def("shuffle",
           [](Self self, const Input& buffer_size, const Input& seed, bool reshuffle) {
             return self.shuffle(buffer_size, {seed, reshuffle});
           })
      .def("shuffle_and_repeat", &datasets::shuffle_and_repeat)
      .def("repeat", &Dataset::repeat)
      .def("take", &Dataset::take)
      .def("skip", &Dataset::skip)
      .def("shard", &Dataset::shard)
      .def("concatenate", &Dataset::concatenate)
      .def("batch", &Dataset::batch)
      .def("padded_batch",
           [](Self self, const Input& size, const Inputs& shapes, const Inputs& values,
              const Input& drop_remainder) {
             return self.padded_batch(size, {shapes, values, drop_remainder});
           })
      .def("unbatch", &Dataset::unbatch)
      .def("cache", &datasets::cache_in_files)
      .def("prefetch", &Dataset::prefetch);
}

/// For the datasets that only Python has.
void bind_tracing(nb::class_<Dataset>& api) {
  api.def_static("call_traced", [](std::string_view type, const std::vector<Input>& inputs,
                                   std::string_view scope, nb::handle arguments, nb::handle body) {
    const GraphScope graph(inputs.at(0).output().graph());
    return datasets::trace(scope, to_components(arguments), giving_tensors(body))
        .called_by(type, inputs, {});
  });
  api.def_static("checked_condition", &datasets::checked_condition);
  api.def_static("note_lifted", &datasets::note_lifted);
  api.def_static("seeds_for", &datasets::seeds_for);
  api.def_static("element_attrs",
                 [](nb::handle parts) { return datasets::element_attrs(to_components(parts)); });
}

void bind_iterators(nb::module_& module) {
  using datasets::Iterator;
  nb::class_<Iterator>(module, "Iterator")
      .def("__init__", [](Iterator* self, Output handle,
                          nb::handle parts) { new (self) Iterator(handle, to_components(parts)); })
      .def_static("new_handle",
                  [](nb::handle parts, const std::string& shared_name) {
                    return datasets::iterator_handle(to_components(parts), shared_name, {});
                  })
      .def_static("one_shot_handle",
                  [](const Dataset& dataset) { return dataset.one_shot_iterator().handle(); })
      .def_static("handle_from_string",
                  [](const Input& handle, nb::handle parts) {
                    return Iterator::from_string_handle(handle, to_components(parts)).handle();
                  })
      .def("get_next", &Iterator::get_next)
      .def("make_initializer", &Iterator::make_initializer)
      .def("string_handle", &Iterator::string_handle);
}

}  // namespace

void bind_datasets(nb::module_& module) {
  nb::class_<Dataset> api(module, "Dataset");
  api.def("__init__", [](Dataset* self, Output handle,
                         nb::handle parts) { new (self) Dataset(handle, to_components(parts)); })
      .def("handle", &Dataset::handle)
      .def("shapes", [](const Dataset& self) {
        std::vector<Shape> shapes;
        for (const auto& component : self.components()) shapes.push_back(component.shape);
        return shapes;
      });
  bind_sources(api);
  bind_transformations(api);
  bind_tracing(api);
  bind_iterators(module);
}

}  // namespace suiro::python

// What the builders of datasets share, and the forms of them that the bindings need.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "suiro/datasets.h"

namespace suiro::datasets {

Components components_of(const Outputs& tensors);
/// "(float32 [?,3], int64 [])"
std::string describe(const Components& components);
/// The attrs `output_types` and `output_shapes`. Throws for elements that cannot be fetched.
Attrs element_attrs(const Components& components);
/// The components of one row of each. Throws for a scalar, naming `function`.
Components rows_of(Components components, std::string_view function);

/// An IteratorV2 node.
Output iterator_handle(const Components& components, const std::string& shared_name,
                       const Name& name);

/// Dataset::cache() in files, where a sparse tensor's three components begin at each of
/// `sparse_starts`.
Dataset cache_in_files(const Dataset& dataset, const Input& filename,
                       const std::vector<std::int64_t>& sparse_starts, const Name& name);
/// shuffle() and then repeat(), counted as TensorFlow's function of this name.
Dataset shuffle_and_repeat(const Dataset& dataset, const Input& buffer_size, const Input& count,
                           const Input& seed);
/// list_files(), in a new order for each pass.
Dataset shuffled_files(const Input& patterns, const Input& seed);

/// A dataset of the strings in `names`, whatever its shape.
Dataset filenames_in(const Input& names);
/// The records of each file, which the op `type` reads given its name and then `settings`.
Dataset read_files(std::string_view type, const Dataset& filenames,
                   const std::vector<Input>& settings, const Input& parallel_reads,
                   const Name& name);

}  // namespace suiro::datasets

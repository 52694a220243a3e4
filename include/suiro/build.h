// Adding nodes to a graph. Everything here throws kBadType or kBadValue, with the node's name and
// the caller's line, for arguments that do not fit.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "suiro/attr.h"
#include "suiro/graph.h"
#include "suiro/input.h"

#pragma GCC visibility push(default)

namespace suiro {

/// Adds a node of any registered type. `inputs` has one entry for each of the op's arguments; an
/// argument that is a list takes a list. Attrs that follow from the inputs may be left out.
Operation create_op(std::string_view type, std::span<const Input> inputs, Attrs attrs = {},
                    const Name& name = {});
Operation create_op(std::string_view type, std::initializer_list<Input> inputs, Attrs attrs = {},
                    const Name& name = {});

/// create_op's first output.
Output call(std::string_view type, std::initializer_list<Input> inputs, Attrs attrs = {},
            const Name& name = {});

/// `input` as an Output, adding a constant or a read if it takes one. With a `dtype`, a literal is
/// converted to it and anything else must already have it.
Output convert(const Input& input, std::optional<DType> dtype = {}, const Name& name = {});
/// As convert(), but where `input` cannot have type `dtype` it keeps its own.
Output convert_preferring(const Input& input, DType dtype, const Name& name = {});

/// A Const node holding the literal `value`. With a `shape`, too few values are padded with the
/// last one.
Output constant(const Input& value, std::optional<DType> dtype = {},
                const std::optional<Shape>& shape = {}, const Name& name = {});

/// A value that each run must feed.
Output placeholder(DType dtype, const Shape& shape = Shape::unknown(), const Name& name = {});

Output identity(const Input& input, const Name& name = {});

/// A node that does nothing but run `operations`.
Operation group(const std::vector<Operation>& operations, const Name& name = {});

}  // namespace suiro

#pragma GCC visibility pop

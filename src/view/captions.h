// The words in a picture.
#pragma once

#include <span>
#include <string>

#include "view/folding.h"
#include "view/survey.h"

namespace suiro::view {

/// "1 node", "2,048 nodes".
std::string counted(std::int64_t count, std::string_view noun);
/// "[?,10]" or "int32 scalar". float32 goes without saying unless `names_type`.
std::string form_text(DType dtype, const Shape& shape, bool names_type = false);
/// The value of a constant if that is short, or else its form.
std::string constant_text(const Node& node);
/// `name` without the scopes that TensorFlow 2's calls and their inlining add.
std::string plain_name(std::string_view name);
/// Whether `title` is `type`, but for its case and a number: "add_1" and "Add".
bool tells_type(std::string_view title, std::string_view type);
/// `name` as seen from inside `scope`.
std::string short_name(std::string_view name, std::string_view scope = {});
std::string title_of(const Part& part, std::string_view scope);
/// The few op types that say most about `ops`, in order: "Conv2D ×2, Relu".
std::string main_types(std::span<const Node* const> ops, const Survey& survey);

}  // namespace suiro::view

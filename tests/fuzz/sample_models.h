#pragma once

#include "parser.h"

namespace suiro::fuzz {

/// Small GraphDefs with convolution, indexing, loops, branches, training, strings and functions.
Samples sample_graphs();
/// The saved_model.pb of each of a few models. All fit the variables that this leaves in `folder`.
Samples sample_saved_models(const std::string& folder);

}  // namespace suiro::fuzz
